"""Commands that ask a model something."""

import itertools
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import orjson

from ..errors import BadInput, NoVector
from ..files.output import check_output, replacing
from ..files.read_options import ReadOptions
from ..query.filters import Filters
from ..query.model import Model, load
from ..query.results import Lookup
from ..store.matrices import decimals
from ..store.metadata import Oov
from ..tools.coverage import coverage
from .flags import (
    example_flag,
    flags,
    given,
    json_flag,
    model_flag,
    oov_flag,
    print_facts,
    print_json,
)
from .neighbor_table import search_all, table_lines
from .texts import named_texts


def _mention(lookup: Lookup | None) -> None:
    """Say what was done with a word, where that is more than looking it up or composing it."""
    if lookup is None:
        return
    notes = []
    if lookup.corrected:
        notes.append(f"is read as a misspelling of {lookup.corrected!r}")
    if lookup.suggestion:
        notes.append(f"may be a misspelling of {lookup.suggestion!r}")
    if lookup.seen:
        notes.append(f"draws on {lookup.seen} context(s)")
    if lookup.parts:
        notes.append(f"leans on {' and '.join(map(repr, lookup.parts))}")
    for note in notes:
        click.echo(f"{lookup.word!r} {note}", err=True)
    for token in lookup.tokens or ():
        _mention(token)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@model_flag
@oov_flag
@example_flag
@click.option("--normalize", is_flag=True, help="Scale to length 1.")
@json_flag
def vector(
    words: list[str], model: Path | None, examples: list[str], as_json: bool, **options: Any
) -> None:
    """Print each word's vector, a line each. Fails if a word has none."""
    opened = load(model)
    if examples:
        lookups = [opened.lookup(word, examples=examples, **options) for word in words]
    else:
        lookups = list(opened.lookups(words, **options))
    for lookup in lookups:
        if as_json:
            print_json(lookup.as_dict())
        elif lookup.vector is not None:
            _mention(lookup)
            click.echo(f"{lookup.word} {decimals(lookup.vector).decode()}")
    for lookup in lookups:
        if lookup.vector is None:
            raise NoVector(lookup.word)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.strip("[] \n").replace(",", " ").split()]


@click.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@model_flag
@click.option("--file", type=Path, metavar="FILE", help="Words, a line each, or a table; or -.")
@click.option("-o", "--output", type=Path, metavar="FILE", help="Write a table: .csv, or else TSV.")
@click.option("-k", "--k", default=10, show_default=True, help="How many.")
@click.option("--positive", multiple=True, help="A word to add. May be repeated.")
@click.option("--negative", multiple=True, help="A word to subtract. May be repeated.")
@click.option("--text", help="Search by a text.")
@click.option("--vector", type=_numbers, metavar="NUMBERS", help="Search by a vector.")
@click.option("--among", multiple=True, help="A candidate to rank. May be repeated.")
@oov_flag
@example_flag
@flags(Filters)
@flags(ReadOptions)
@json_flag
def neighbors(
    words: tuple[str, ...],
    model: Path | None,
    file: Path | None,
    output: Path | None,
    as_json: bool,
    **query: Any,
) -> None:
    """Print the words nearest to a word, an analogy, a text or a vector.

    Several words, or a file of them, give a table; with --json, a line each.
    """
    opened, query = load(model), given(query)
    listed = named_texts("--file", file, query, filter(None, [output]))
    if len(words) > 1 or listed or output:
        _tabulate(opened, itertools.chain(words, listed or ()), output, as_json, query)
        return
    found = opened.neighbors(words[0] if words else None, **query)
    if as_json:
        print_json(found.as_dict())
        return
    _mention(found.query)
    for word, score in found:
        click.echo(f"{word}\t{score:.4f}")


def _tabulate(
    model: Model, words: Iterable[str], output: Path | None, as_json: bool, query: dict[str, Any]
) -> None:
    if single := query.keys() & {"positive", "negative", "text", "vector", "examples"}:
        flag = min(single).removesuffix("s")
        raise BadInput(
            f"each of several words gets its own neighbours: leave out --{flag}, "
            "or combine the words by giving each after --positive"
        )
    results = search_all(model, words, **query)
    if as_json:
        lines: Iterable[str] = (orjson.dumps(found.as_dict()).decode() + "\n" for found in results)
    else:
        lines = table_lines(model, results, "," if output and output.suffix == ".csv" else "\t")
    if output is None:
        sys.stdout.writelines(lines)
        return
    with replacing(check_output(output, [model.path])) as table:
        table.writelines(line.encode() for line in lines)


@click.command()
@click.argument("a")
@click.argument("b")
@model_flag
@oov_flag
@json_flag
def similarity(a: str, b: str, model: Path | None, oov: Oov | None, as_json: bool) -> None:
    """Print the cosine of two words."""
    opened = load(model)
    cosine = opened.similarity(a, b, oov=oov)
    for lookup in opened.lookups([a, b], oov=oov):
        _mention(lookup)
    if as_json:
        print_json({"similarity": cosine})
    else:
        click.echo(f"{cosine:.4f}")


@click.command()
@click.argument("word")
@model_flag
@example_flag
@json_flag
def explain(word: str, model: Path | None, examples: list[str], as_json: bool) -> None:
    """Print a word's n-grams and each one's part in its vector."""
    found = load(model).explain(word, examples=examples)
    if as_json:
        print_json(found.as_dict())
        return
    _mention(found.query)
    for ngram, known, contribution in found:
        click.echo(f"{ngram}\t{contribution:.4f}" if known else f"{ngram}\tunknown")


@click.command()
@model_flag
@click.option("--verify", is_flag=True, help="Check the content against the fingerprint.")
@click.option("--text", type=Path, metavar="FILE", help="Say how well the model covers this text.")
@flags(ReadOptions)
@json_flag
def info(
    model: Path | None, verify: bool, text: Path | None, as_json: bool, **reading: Any
) -> None:
    """Print facts about a model."""
    opened, texts = load(model), named_texts("--text", text, given(reading))
    facts = opened.info()
    if verify:
        opened.verify()
        facts["verified"] = True
    if texts:
        facts["text"] = coverage(opened, texts)
    print_facts(facts, as_json)


COMMANDS = [vector, neighbors, similarity, explain, info]
