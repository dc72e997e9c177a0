"""`gramvec distill`"""

from pathlib import Path
from typing import Any

import click

from gramvec.cli.flags import flags, given, model_flag, output_flag
from gramvec.files.read_options import ReadOptions

from .options import Distilling


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=Path)
@model_flag
@click.option(
    "--teacher",
    required=True,
    multiple=True,
    metavar="NAME",
    help="A sentence-transformers model, by name or folder. May be repeated.",
)
@output_flag
@click.option("--words", type=Path, metavar="FILE", help="Keep only these words, one a line.")
@flags(Distilling)
@flags(ReadOptions)
def distill(corpus: tuple[Path, ...], output: Path, model: Path | None, **options: Any) -> None:
    """Refit a model so that its text vectors agree with a teacher's."""
    from . import distillation

    distillation.distill(corpus, output, model=model, **given(options))
