"""`gramvec correct`."""

from pathlib import Path
from typing import Any

import click

from ..errors import BadInput
from ..files.input_file import STDIN, InputFile
from ..query.corrections import Correcting
from ..query.model import load
from .flags import encoding_flag, flags, json_flag, model_flag, print_json


@click.command()
@click.argument("texts", nargs=-1, required=True, metavar="TEXT...")
@model_flag
@flags(Correcting)
@encoding_flag
@json_flag
def correct(
    texts: tuple[str, ...], model: Path | None, encoding: str, as_json: bool, **options: Any
) -> None:
    """Print each text with its typos mended, a line each. With -, read lines of input."""
    opened, piped = load(model), texts == (str(STDIN),)
    Correcting(**options)  # refuses bad ones even if no line comes
    lines = (line for batch in InputFile(STDIN, encoding).line_batches() for line in batch)
    for number, text in enumerate(lines if piped else texts, 1):
        try:
            found = opened.correct(text, **options)
        except BadInput as error:
            raise BadInput(f"{'line' if piped else 'text'} {number}: {error}") from None
        if as_json:
            print_json(found.as_dict())
        else:
            click.echo(found.text, color=True)  # or click strips what looks like colour codes
