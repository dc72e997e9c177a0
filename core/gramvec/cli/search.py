"""Commands that index the user's items, and search them."""

import sys
from pathlib import Path
from typing import Any

import click
import orjson

from ..errors import BadInput
from ..files.folders import list_files
from ..files.progress import Reporter
from ..files.read_options import ReadOptions
from ..files.tables import read_records
from ..options import split_options
from ..query.hits import Hit, parse_where
from ..query.model import Model, load
from .flags import flags, given, id_field_flag, json_flag, model_flag, output_flag, print_json

BATCH = 1024  # queries whose hits are held at once


@click.command()
@click.argument("items", type=Path)
@output_flag
@model_flag
@flags(ReadOptions)
@id_field_flag
@click.option("--keep", multiple=True, help="A field to return and filter by. May be repeated.")
def index(items: Path, output: Path, **options: Any) -> None:
    """Write a copy of a model with a file's lines or records in it, for `search`."""
    from ..tools import indexing

    indexed = indexing.index(items, output, **options)
    Reporter().note(f"Wrote {output} with {indexed.info()['items']:,} items")


def _cell(value: Any) -> str:
    """On one line, and without tabs."""
    return " ".join(str(value).replace("\t", " ").splitlines())


def _row(hit: Hit) -> str:
    return f"{_cell(hit.id)}\t{hit.score:.4f}\t{_cell(hit.text)}"


@click.command()
@click.argument("words", nargs=-1, metavar="[TEXT]")
@model_flag
@click.option("-k", "--k", default=10, show_default=True, help="How many.")
@click.option("--like", metavar="ID", help="Search for items like this one.")
@click.option("--queries", type=Path, metavar="FILE", help="Search for each line or record; or -.")
@click.option("--min-score", type=float, help="Only items with at least this score, from 0 to 1.")
@click.option(
    "--where",
    multiple=True,
    metavar="FIELD=VALUE",
    help="Only items with this value in a kept field. May be repeated.",
)
@click.option("--exact", is_flag=True, help="Score every item.")
@flags(ReadOptions)
@id_field_flag
@json_flag
def search(
    words: tuple[str, ...],
    model: Path | None,
    like: str | None,
    queries: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print the id, score and text of the items that best match a text.

    With --queries, each line starts with the id of its query. A query without a match gets a line
    with nothing after that.
    """
    if words == ("-",) and queries is None:
        words, queries = (), Path("-")
    if bool(words) + (like is not None) + (queries is not None) != 1:
        raise BadInput("give one of: a text, --like, --queries")
    reading, id_field = given(split_options(options, ReadOptions)), options.pop("id_field")
    options["where"] = parse_where(options["where"])
    if queries is not None:
        _match_file(load(model), queries, ReadOptions(**reading), id_field, as_json, options)
        return
    if reading or id_field:
        raise BadInput("--field, --id-field and the like say how to read --queries")
    hits = load(model).search(" ".join(words) if words else None, like=like, **options)
    if as_json:
        print_json(hits.as_dict())
    elif hits:
        click.echo("\n".join(map(_row, hits)))


def _match_file(
    model: Model,
    queries: Path,
    reading: ReadOptions,
    id_field: str | None,
    as_json: bool,
    options: dict[str, Any],
) -> None:
    model.search_batch([], **options)  # refuses wrong options, even if the file is empty
    paths = list_files([queries], reading, Reporter().note)
    for ids, texts, _ in read_records(paths, reading, id_field):
        for start in range(0, len(texts), BATCH):
            part, lines = slice(start, start + BATCH), []
            found = model.search_batch(texts[part], **options)
            for query_id, text, hits in zip(ids[part], texts[part], found, strict=True):
                if as_json:
                    reply = {"id": query_id, "text": text} | hits.as_dict()
                    lines.append(orjson.dumps(reply, default=str))
                else:
                    rows = map(_row, hits) if hits else ["\t\t"]
                    lines += [f"{_cell(query_id)}\t{row}".encode() for row in rows]
            sys.stdout.buffer.write(b"\n".join([*lines, b""]))
        sys.stdout.buffer.flush()


COMMANDS = [index, search]
