"""Commands that write a file. Each imports its machinery only when it runs."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from ..errors import BadInput
from ..files.compression import plain_suffix
from ..files.read_options import ReadOptions
from ..options import split_options
from ..query.model import load
from ..store.metadata import Pooling
from ..tools.shrink_options import Shrinking
from .flags import (
    encoding_flag,
    flags,
    given,
    id_field_flag,
    json_flag,
    model_flag,
    oov_flag,
    output_flag,
    print_facts,
)

_EMBED_FORMATS = {".npy": "npy", ".jsonl": "jsonl", ".ndjson": "jsonl", ".tsv": "pgvector"}
_EXPORT_FORMATS = {".bin": "fasttext", ".vec": "vec", ".txt": "vec", ".w2v": "word2vec"}


def _format(output: Path, chosen: str | None, by_suffix: dict[str, str]) -> str:
    if not (chosen := chosen or by_suffix.get(plain_suffix(output))):
        raise BadInput(f"give --format, or an output that ends in {', '.join(by_suffix)}")
    return chosen


@click.command()
@click.argument("texts", type=Path)
@output_flag
@model_flag
@click.option(
    "--format", type=click.Choice(["npy", "jsonl", "pgvector"]), help="Default: by the ending."
)
@flags(ReadOptions)
@id_field_flag
@click.option("--pooling", type=click.Choice(get_args(Pooling)), help="Default: the model's.")
@oov_flag
@click.option("--ray", metavar="ADDRESS", help="Embed on the Ray cluster at this HOST:PORT.")
def embed(
    texts: Path, output: Path, model: Path | None, format: str | None, **options: Any
) -> None:
    """Write a vector for each line or record of a file or a folder. Either file may be -."""
    from ..tools.embed import STDOUT, embed_file

    reading = ReadOptions(**split_options(options, ReadOptions))
    format = _format(output, format or ("jsonl" if output == STDOUT else None), _EMBED_FORMATS)
    embed_file(model, texts, output, format, reading, **options)


@click.command("import")
@click.argument("file", type=Path)
@output_flag
@click.option("--fit-ngrams", is_flag=True, help="Learn n-grams from a file that has only words.")
@encoding_flag
@json_flag
def import_(file: Path, output: Path, as_json: bool, **options: Any) -> None:
    """Convert a fastText .bin or .vec, word2vec or GloVe file."""
    from ..compat import import_model

    print_facts(import_model(file, output, **options), as_json)


@click.command()
@model_flag
@output_flag
@click.option(
    "--format", type=click.Choice(["fasttext", "vec", "word2vec"]), help="Default: by the ending."
)
@click.option("--buckets", type=int, help="To fold n-grams into, for fasttext.")
@json_flag
def export(
    model: Path | None, output: Path, format: str | None, buckets: int | None, as_json: bool
) -> None:
    """Write a model for fastText or gensim."""
    from ..compat import export_model

    format = _format(output, format, _EXPORT_FORMATS)
    print_facts(export_model(load(model), output, format, buckets), as_json)


def _size(text: str) -> int:
    if not (match := re.fullmatch(r"(\d+\.?\d*) *(?:([kmg])(i?))?b?", text.strip().lower())):
        raise ValueError(f"{text!r} is not a size such as 10MB")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** " kmg".index(match[2] or " "))


@click.command()
@model_flag
@output_flag
@flags(Shrinking, max_size=_size)
@json_flag
def shrink(model: Path | None, output: Path, as_json: bool, **options: Any) -> None:
    """Write a smaller copy of a model, and print what it loses."""
    from ..tools import shrinking

    print_facts(shrinking.shrink(load(model), output, **given(options)), as_json)


COMMANDS = [embed, import_, export, shrink]
