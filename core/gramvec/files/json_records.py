"""JSON: an object a line, an array of objects, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from ..errors import BadInput
from .fields import MAX_LISTED, Columns, Wanted, field_names, value_at, wrong_fields
from .input_file import InputFile

Record = dict[str, Any]

_OBJECT_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_NOT_LINES = re.compile(r"\s*(\[|\{[ \t]*\n)")
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_ABSENT = object()

# Unlike orjson, it keeps integers of any length, and reads the NaN that Python writes for no value.
_EXACT = json.JSONDecoder(parse_constant=lambda _: None)


def looks_like_json(head: str) -> bool:
    """Whether a text starts as records do, and not as prose that quotes some JSON."""
    if not _OBJECT_START.match(head):
        return False
    line, ended, _ = head.lstrip().partition("\n")
    return not ended or line.rstrip().endswith(("{", "}", "[", "]", ","))


def read_columns(file: InputFile, wanted: Wanted) -> Iterator[Columns]:
    read = _document_batches(file) if _NOT_LINES.match(file.head()) else _line_batches(file, wanted)
    unseen, names = list(wanted.required), dict[str, None]()
    for records in filter(None, read):
        unseen = [field for field in unseen if not _any_has(records, field)]
        if unseen or not wanted.required:
            for record in records[:MAX_LISTED]:
                if len(names) < MAX_LISTED:
                    names |= dict.fromkeys(field_names(record))
        if not wanted.required:
            break
        fields = [f for f in wanted.names if f in wanted.required or _any_has(records, f)]
        yield {field: _column(records, field) for field in fields}
    if names and (unseen or not wanted.required):
        raise wrong_fields(file, unseen, names)


def _any_has(records: list[Record], field: str) -> bool:
    if field in records[0]:
        return True
    if "." not in field:  # one look at all their keys is enough
        return value_at(dict.fromkeys(set().union(*records)), field, _ABSENT) is not _ABSENT
    return any(value_at(record, field, _ABSENT) is not _ABSENT for record in records)


def _column(records: list[Record], field: str) -> list[Any]:
    return [record[field] if field in record else value_at(record, field) for record in records]


def _line_batches(file: InputFile, wanted: Wanted) -> Iterator[list[Record]]:
    first = 1
    for lines in file.line_batches():
        records = _quick_records(lines, wanted)
        if records is None:
            numbered = enumerate(lines, first)
            records = [_exact_record(file, n, line) for n, line in numbered if line.strip()]
        yield records
        first += len(lines)


def _quick_records(lines: list[str], wanted: Wanted) -> list[Record] | None:
    """None if orjson cannot read the lines, or may have rounded a long integer to a float."""
    try:
        records = list(map(orjson.loads, filter(None, lines)))
    except orjson.JSONDecodeError:
        return None
    if set(map(type, records)) != {dict}:
        return None
    for field in wanted.names:
        if _any_has(records, field) and {float, dict} & set(map(type, _column(records, field))):
            return None
    return records


def _exact_record(file: InputFile, number: int, line: str) -> Record:
    reason = ""
    try:
        record = _EXACT.decode(line)
        if isinstance(record, dict):
            return record
    except (ValueError, RecursionError) as error:
        reason = f" ({getattr(error, 'msg', error)})"
    raise BadInput(f"{file}, line {number:,}: expected one JSON object a line{reason}")


def _document_batches(file: InputFile) -> Iterator[list[Record]]:
    """Objects that may span lines, without holding the whole file."""
    pieces = file.pieces()
    text, line = next(pieces), 1
    in_array = text.lstrip().startswith("[")
    if in_array:
        text = text.replace("[", " ", 1)
    while True:
        records, used, error = _leading_records(text)
        yield records
        line += text.count("\n", 0, used)
        text = text[used:]
        more = _at_least(pieces, len(text))  # doubling, so that a long record is parsed few times
        if not more:
            break
        text += more
    if text.rstrip() == ("]" if in_array else ""):
        return
    reason = error if text else "the array is not closed, so the file was cut short"
    raise BadInput(f"{file}, line {line:,}: expected a JSON object ({reason})")


def _leading_records(text: str) -> tuple[list[Record], int, str]:
    """The whole objects that a text starts with, where they end, and why no more were read."""
    records: list[Record] = []
    at = 0
    while True:
        between = _BETWEEN_RECORDS.match(text, at)
        at = between.end() if between else at
        if not text.startswith("{", at):
            return records, at, f"found {text[at : at + 20]!r}"
        try:
            record, at = _EXACT.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            return records, at, str(getattr(error, "msg", error))
        records.append(record)


def _at_least(pieces: Iterator[str], characters: int) -> str:
    taken = []
    for piece in pieces:
        taken.append(piece)
        characters -= len(piece)
        if characters < 0:
            break
    return "".join(taken)
