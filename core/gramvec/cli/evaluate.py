"""`gramvec eval`"""

from pathlib import Path
from typing import Any

import click

from ..query.model import load
from .flags import encoding_flag, json_flag, model_flag, oov_flag, print_json


@click.command("eval")
@click.argument("files", nargs=-1, required=True, type=Path, metavar="FILE...")
@model_flag
@oov_flag
@encoding_flag
@json_flag
def eval_(files: list[Path], model: Path | None, as_json: bool, **options: Any) -> None:
    """Score a model on files of word pairs, sentence pairs, analogies and misspellings."""
    from ..tools.evaluate import evaluate

    opened = load(model)
    reports = [evaluate(opened, file, **options) for file in files]
    if as_json:
        print_json(reports)
        return
    width = max(len(file.name) for file in files)
    click.echo(f"{'':{width}}   items  score  coverage  unseen items  unseen score")
    for file, report in zip(files, reports, strict=True):
        shown = {name: "-" if value is None else value for name, value in report.items()}
        line = "{items:8,} {score:>6} {coverage:9.1%} {unseen_items:13,} {unseen_score:>13}"
        line += "  (semantic {semantic}, syntactic {syntactic})" * ("semantic" in report)
        click.echo(f"{file.name:{width}}{line.format(**shown)}")
