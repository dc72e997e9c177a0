"""Embedding a whole file of texts, a batch at a time."""

import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import orjson

from .arrays import Array
from .errors import BadInput
from .model import Model
from .records import Source, Table, lines

BATCH_TEXTS, BATCH_CHARACTERS = 2048, 1 << 22
_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class Batch(NamedTuple):
    ids: list[Any]
    vectors: Array  # NaN for a text with no vector

    @property
    def missing(self) -> Array:
        return np.isnan(self.vectors[:, 0])

    def rows(self) -> Iterator[tuple[Any, Array | None]]:
        for id_, vector, absent in zip(self.ids, self.vectors, self.missing, strict=True):
            yield id_, None if absent else vector


def items(source: Source, fields: Sequence[str], id_field: str | None) -> Iterator[tuple[Any, str]]:
    """Each text with its id: its `id_field`, or its field "id", or its number counted from 1."""
    content = source.read(fields, id_field or "id")
    if not isinstance(content, Table):
        if fields or id_field:
            raise BadInput(f"{source} is read as a text a line, so it has no fields")
        yield from enumerate(lines(content), 1)
        return
    for number, record in enumerate(content, 1):
        id_field = "id" if number == 1 and not id_field and "id" in record else id_field
        if id_field and record.get(id_field) in (None, ""):
            raise BadInput(f"{source}, record {number:,}: no {id_field!r} to use as its id")
        yield record[id_field] if id_field else number, content.text(record)


def batches(model: Model, texts: Iterator[tuple[Any, str]], **options: Any) -> Iterator[Batch]:
    while True:
        taken, characters = [], 0
        for item in itertools.islice(texts, BATCH_TEXTS):
            taken.append(item)
            if (characters := characters + len(item[1])) > BATCH_CHARACTERS:
                break
        if not taken:
            return
        ids, batch = map(list, zip(*taken, strict=True))
        yield Batch(ids, model.embed(batch, **options))


def _json(value: Any) -> bytes:
    return orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY)


def write_jsonl(file: BinaryIO, found: Iterable[Batch]) -> None:
    for batch in found:
        file.writelines(_json({"id": id_, "vector": row}) + b"\n" for id_, row in batch.rows())


def write_pgvector(file: BinaryIO, found: Iterable[Batch]) -> None:
    """PostgreSQL's text format for ``COPY table (id, embedding) FROM``."""
    for batch in found:
        for id_, row in batch.rows():
            vector = b"\\N" if row is None else _json(row)
            file.write(b"%b\t%b\n" % (str(id_).translate(_COPY_ESCAPES).encode(), vector))


def write_npy(file: BinaryIO, ids: BinaryIO, found: Iterable[Batch], dim: int) -> None:
    """`ids` gets each row's id as a line of JSON."""

    def header(rows: int) -> bytes:  # NumPy pads it, so that the number of rows can grow
        about = {"descr": "<f4", "fortran_order": False, "shape": (rows, dim)}
        np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), about)
        return buffer.getvalue()

    file.write(header(rows := 0))
    for batch in found:
        file.write(batch.vectors.data)
        ids.writelines(_json(id_) + b"\n" for id_ in batch.ids)
        rows += len(batch.ids)
    file.seek(0)
    file.write(header(rows))
