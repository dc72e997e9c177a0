"""Replies as bytes."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
import pybase64

from gramvec.store.matrices import Array

PIECE_NUMBERS = 30_000  # orjson keeps the GIL, so it gets a long list about a millisecond at a time


def dumps(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def vector(values: Array, encoding_format: str) -> Array | str:
    return values if encoding_format == "float" else pybase64.b64encode_as_string(values.data)


def vectors(rows: Array, encoding_format: str, missing: Array | None = None) -> list[Any]:
    """Each row as `vector` gives it, or None where it is missing."""
    encoded: list[Any] = list(rows)
    if encoding_format == "base64":
        encoded = list(map(pybase64.b64encode_as_string, encoded))
    if missing is not None:
        for i in missing.nonzero()[0].tolist():
            encoded[i] = None
    return encoded


def listing(name: str, items: Iterable[Any], width: int, **rest: Any) -> Iterator[bytes]:
    """``{**rest, name: items}`` in pieces. Each item holds about `width` numbers."""
    items, at_once = iter(items), 1 + PIECE_NUMBERS // (width + 10)
    runs = iter(lambda: list(itertools.islice(items, at_once)), [])
    return joined(name, runs, **rest)


def joined(name: str, runs: Iterable[list[Any]], **rest: Any) -> Iterator[bytes]:
    """As `listing`, with a piece for each run of items."""
    yield dumps(rest | {name: []})[:-2]
    comma = b""
    for run in filter(None, runs):
        yield comma + dumps(run)[1:-1]
        comma = b","
    yield b"]}"
