"""`gramvec train`"""

from pathlib import Path
from typing import Any

import click

from gramvec.cli.flags import flags, given, output_flag
from gramvec.files.read_options import ReadOptions

from .options import Options, Running


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=Path)
@output_flag
@click.option("--from", "from_model", metavar="MODEL", type=Path, help="Go on from this model.")
@flags(Options)
@flags(ReadOptions)
@flags(Running)
def train(corpus: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Train a model on files, folders or standard input (-)."""
    from . import training

    training.train(corpus, output, **given(options))
