"""Texts with their ids, from a table of any format or from lines of prose."""

import math
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import BadInput
from . import delimited, json_records, parquet
from .fields import Columns, Wanted
from .input_file import STDIN, InputFile
from .read_options import ReadOptions

JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
TABLE_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".parquet"}
USUAL_ID = "id"


class Records(NamedTuple):
    """A batch. Every list has an entry for each record."""

    ids: Sequence[Any]
    texts: list[str]
    kept: Columns  # further fields, as the file has them


class RecordIds:
    """Follows the records of several files. Either all have ids, or all get their numbers."""

    def __init__(self, name: str) -> None:
        self._name, self._done = name, 0
        self._given: bool | None = None

    def of(self, file: object, ids: Sequence[Any] | None, count: int) -> Sequence[Any]:
        """For the next `count` records."""
        if self._given not in (None, ids is not None):
            raise BadInput(f"{file}: some records have a field {self._name!r}, and others do not")
        self._given, self._done = ids is not None, self._done + count
        return ids or range(self._done - count + 1, self._done + 1)


def is_table(file: InputFile, fields: Sequence[str] = ()) -> bool:
    """By its ending, by starting as JSON does, or by a first line that names the fields."""
    if file.suffix in TABLE_SUFFIXES or json_records.looks_like_json(file.head()):
        return True
    first_line = file.head().lstrip("\n").partition("\n")[0]
    return bool(fields) and (
        file.path == STDIN or not delimited.Header.of(first_line).lacks(fields)
    )


def read_texts(file: InputFile, options: ReadOptions) -> Iterator[list[str]]:
    """Batches of a table's texts, for those who need no ids."""
    for columns in _read_columns(file, Wanted(options.field), options):
        yield _texts(file, columns, options.field)


def read_records(
    paths: Iterable[Path],
    options: ReadOptions,
    id_field: str | None = None,
    keep: Sequence[str] = (),
) -> Iterator[Records]:
    """A record for each row of a table or line of prose, in batches that are never empty.

    Its id is its `id_field`, or its field "id", or its number counted from 1 through all files.
    """
    required = (*options.field, *keep, *filter(None, [id_field])) if options.field else ()
    id_name = id_field or USUAL_ID
    record_ids = RecordIds(id_name)
    for path in paths:
        file, done = InputFile(path, options.encoding), 0
        if options.field or is_table(file):
            batches = _table_batches(file, Wanted(required, id_name), options)
        elif id_field or keep:
            raise BadInput(f"{file} is read as a text a line. If it is a table, give --field")
        else:
            batches = ((lines, Columns()) for lines in file.line_batches())
        for texts, columns in batches:
            if not texts:
                continue
            ids = record_ids.of(file, columns.get(id_name), len(texts))
            _check_ids(file, ids, id_name, done)
            yield Records(ids, texts, {field: columns[field] for field in keep})
            done += len(texts)


def _table_batches(
    file: InputFile, wanted: Wanted, options: ReadOptions
) -> Iterator[tuple[list[str], Columns]]:
    for columns in _read_columns(file, wanted, options):
        yield _texts(file, columns, options.field), columns


def _read_columns(file: InputFile, wanted: Wanted, options: ReadOptions) -> Iterator[Columns]:
    if file.suffix == ".parquet":
        return parquet.read_columns(file, wanted)
    if file.suffix in JSON_SUFFIXES or json_records.looks_like_json(file.head()):
        return json_records.read_columns(file, wanted)
    return delimited.read_columns(file, wanted, options.quoting)


def _check_ids(file: InputFile, ids: Sequence[Any], name: str, done: int) -> None:
    if all(ids):
        return
    for number, value in enumerate(ids, done + 1):
        if value in (None, ""):
            raise BadInput(f"{file}, record {number:,}: no {name!r} to use as its id")


def _texts(file: InputFile, columns: Columns, fields: Sequence[str]) -> list[str]:
    """Each record's chosen fields, a line each."""
    parts = []
    for field in fields:
        values = columns[field]
        if set(map(type, values)) != {str}:
            values = [field_text(file, field, value) for value in values]
        parts.append(values)
    return parts[0] if len(parts) == 1 else list(map("\n".join, zip(*parts, strict=True)))


def field_text(file: object, field: str, value: Any) -> str:
    if isinstance(value, list):
        return " ".join(field_text(file, field, item) for item in value)
    if isinstance(value, dict | bytes):
        raise BadInput(f"{file}: the field {field!r} holds {reprlib.repr(value)}, not text")
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value)
