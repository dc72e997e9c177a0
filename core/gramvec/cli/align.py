"""`gramvec align`"""

from pathlib import Path
from typing import Any

import click

from ..errors import BadInput
from ..files.output import check_output
from ..files.progress import Reporter
from ..files.read_options import ReadOptions
from ..query.model import load
from .flags import flags, given, json_flag, model_flag, output_flag, print_facts


@click.command()
@model_flag
@click.option("--to", required=True, type=Path, metavar="MODEL", help="The older model.")
@output_flag
@click.option("--texts", type=Path, metavar="FILE", help="Report how far these texts move.")
@flags(ReadOptions)
@json_flag
def align(
    model: Path | None, to: Path, output: Path, texts: Path | None, as_json: bool, **options: Any
) -> None:
    """Rotate a retrained model into an older one's space."""
    from ..files.folders import list_files
    from ..files.tables import read_records
    from ..tools import alignment

    reading, lines = ReadOptions(**given(options)), None
    if texts:
        paths = list_files([texts], reading, Reporter().note)
        check_output(output, paths)
        lines = (text for batch in read_records(paths, reading) for text in batch.texts)
    elif given(options):
        raise BadInput(f"--{next(iter(given(options))).replace('_', '-')} needs --texts")
    print_facts(alignment.align(load(model), load(to), output, lines), as_json)
