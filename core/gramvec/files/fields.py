"""What every kind of table shares: finding the fields that a user asks for."""

import reprlib
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from ..errors import BadInput
from .input_file import InputFile

MAX_LISTED = 50

Columns = dict[str, list[Any]]  # a batch of records: each field's values, by the name asked for


class Wanted(NamedTuple):
    """The fields to take from a table."""

    required: tuple[str, ...]
    id: str | None = None  # left out of the columns if the table has no such field

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.required, self.id])))


def matching_name(field: str, names: Collection[str]) -> str | None:
    """The name that is `field`, or else the only one that differs from it just in case."""
    if field in names:
        return field
    alike = {name for name in names if name.strip().casefold() == field.casefold()}
    return alike.pop() if len(alike) == 1 else None


def value_at(record: Any, field: str, absent: Any = None) -> Any:
    """A field of a nested record. Dots lead into objects, and into each object of a list."""
    if isinstance(record, list):
        values = [value_at(item, field, absent) for item in record]
        return [value for value in values if value is not absent] or absent
    if not isinstance(record, dict):
        return absent
    if (name := matching_name(field, record)) is not None:
        return record[name]
    outer, dot, inner = field.partition(".")
    if dot and (name := matching_name(outer, record)) is not None:
        return value_at(record[name], inner, absent)
    return absent


def field_names(record: dict[str, Any]) -> list[str]:
    """What can be asked of a record, down to one level of nesting."""
    names = []
    for name, value in record.items():
        names += [f"{name}.{inner}" for inner in value] if isinstance(value, dict) else [name]
    return names


def wrong_fields(file: InputFile, missing: Iterable[str], names: Iterable[str]) -> BadInput:
    """The error for a table that lacks a field, or of which none was asked."""
    first = next(iter(missing), None)
    problem = "holds records, not prose" if first is None else f"has no field {first!r}"
    listed = ", ".join(map(reprlib.repr, list(names)[:MAX_LISTED]))
    return BadInput(f"{file} {problem}: choose with --field among {listed}")
