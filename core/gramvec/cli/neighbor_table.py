"""The neighbours of many words as a table, for someone to review."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from ..query.model import Model
from ..query.results import Neighbors

WORDS_AT_ONCE = 1024
HEADER = ("word", "neighbor", "score", "neighbor_count", "source", "corrected")


def search_all(model: Model, words: Iterable[str], **options: Any) -> Iterator[Neighbors]:
    """Blank lines are skipped."""
    asked = filter(None, map(str.strip, words))
    while batch := list(itertools.islice(asked, WORDS_AT_ONCE)):
        yield from model.neighbors_batch(batch, **options)


def table_lines(model: Model, results: Iterable[Neighbors], delimiter: str) -> Iterator[str]:
    """A row for each neighbour. A word that has none keeps one row, so that it is not missed."""
    yield delimiter.join(HEADER) + "\n"
    for found in results:
        assert found.query is not None
        about = (found.query.source, found.query.corrected)
        rows: list[Any] = [(word, f"{score:.4f}", model.count(word)) for word, score in found]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        writer.writerows((found.query.word, *row, *about) for row in rows or [("", "", "")])
        yield text.getvalue()
