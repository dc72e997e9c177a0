"""`gramvec align`"""

from pathlib import Path
from typing import Any

import click

from ..files.read_options import ReadOptions
from ..query.model import load
from .flags import flags, given, json_flag, model_flag, output_flag, print_facts
from .texts import named_texts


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
    from ..tools import alignment

    lines = named_texts("--texts", texts, given(options), [output])
    print_facts(alignment.align(load(model), load(to), output, lines), as_json)
