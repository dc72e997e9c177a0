"""The files that `embed` writes: NumPy's, JSON Lines, and PostgreSQL's COPY text."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import orjson

from ..store.matrices import Array
from ..text.query_text import utf8

_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class Embedded(NamedTuple):
    """A batch of records' vectors."""

    ids: Sequence[Any]
    vectors: Array  # float32 [records, dim]; NaN for a text with no vector

    @property
    def missing(self) -> Array:
        return np.isnan(self.vectors[:, 0])

    def vectors_as_json(self, absent: bytes) -> Iterator[bytes]:
        for vector, missing in zip(self.vectors, self.missing.tolist(), strict=True):
            yield absent if missing else orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)

    def id_lines(self) -> bytes:
        if isinstance(self.ids, range):  # several times as fast
            return orjson.dumps(list(self.ids))[1:-1].replace(b",", b"\n") + b"\n"
        return b"\n".join(self.ids_as_json()) + b"\n"

    def ids_as_json(self) -> list[bytes]:
        try:
            return list(map(orjson.dumps, self.ids))
        except TypeError:
            return list(map(_any_id_as_json, self.ids))


def _any_id_as_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=str)
    except TypeError:  # orjson writes no integer of over 64 bits
        return json.dumps(value, default=str).encode()


class Encoded(NamedTuple):
    """A batch as it is written."""

    vectors: bytes | memoryview
    ids: bytes  # for npy, whose ids have a file of their own
    records: int
    missing: int


def encoder(format: str, fingerprint: str) -> Callable[[Embedded], Encoded]:
    """For npy, jsonl or pgvector. It may run on any thread."""

    def encode(batch: Embedded) -> Encoded:
        counts = len(batch.ids), int(batch.missing.sum())
        if format == "npy":
            return Encoded(batch.vectors.data, batch.id_lines(), *counts)
        lines = _jsonl(batch, fingerprint) if format == "jsonl" else _pgvector(batch)
        return Encoded(lines, b"", *counts)

    return encode


def _jsonl(batch: Embedded, fingerprint: str) -> bytes:
    line = b'{"id":%b,"vector":%b,"fingerprint":"' + fingerprint.encode() + b'"}\n'
    rows = zip(batch.ids_as_json(), batch.vectors_as_json(b"null"), strict=True)
    return b"".join([line % row for row in rows])


def _pgvector(batch: Embedded) -> bytes:
    """For ``COPY table (id, embedding) FROM``."""
    ids = [utf8(str(value).translate(_COPY_ESCAPES)) for value in batch.ids]
    rows = zip(ids, batch.vectors_as_json(b"\\N"), strict=True)
    return b"".join([b"%b\t%b\n" % row for row in rows])


def write_npy(file: BinaryIO, ids: BinaryIO, batches: Iterable[Encoded], dim: int) -> None:
    """`ids` gets each row's id as a line of JSON."""
    rows = 0
    file.write(_npy_header(rows, dim))
    for batch in batches:
        file.write(batch.vectors)
        ids.write(batch.ids)
        rows += batch.records
    file.seek(0)
    file.write(_npy_header(rows, dim))


def _npy_header(rows: int, dim: int) -> bytes:
    """NumPy pads it, so that its length does not change with the number of rows."""
    buffer = io.BytesIO()
    about = {"descr": "<f4", "fortran_order": False, "shape": (rows, dim)}
    np.lib.format.write_array_header_1_0(buffer, about)
    return buffer.getvalue()
