"""Options are declared once, as dataclass fields of the form ``Annotated[type, help, Range]``."""

import dataclasses
import functools
import numbers
import reprlib
import types
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from .errors import BadInput

T = TypeVar("T")


class Range(NamedTuple):
    low: float
    high: float


class Option(NamedTuple):
    name: str
    kind: Any  # bool, int, float, str, or tuple for several strings
    choices: tuple[str, ...]
    default: Any
    help: str
    range: Range | None


@functools.cache
def options_of(group: Any) -> list[Option]:
    found = []
    for field in dataclasses.fields(group):
        kind, text, *limits = get_args(field.type)
        if get_origin(kind) in (types.UnionType, Union):
            kind = get_args(kind)[0]
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        kind = str if choices else get_origin(kind) or kind
        found.append(
            Option(field.name, kind, choices, field.default, text, next(iter(limits), None))
        )
    return found


_ACCEPTED = {int: numbers.Integral, float: numbers.Real, tuple: (list, tuple, set, str)}


def check_options(group: Any) -> None:
    """Refuse impossible values, and give the others their plain Python types."""
    for name, kind, choices, default, _, limits in options_of(group.__class__):
        value = getattr(group, name)
        if value is default:
            continue
        if choices and value not in choices:
            wanted = " or ".join(choices)
        elif not isinstance(value, _ACCEPTED.get(kind, kind)):  # type: ignore[arg-type]
            wanted = {int: "a whole number", float: "a number"}.get(kind, f"a {kind.__name__}")
        elif limits and not limits.low <= value <= limits.high:
            wanted = f"from {limits.low:,} to {limits.high:,}"
        else:
            one = kind is tuple and isinstance(value, str)
            object.__setattr__(group, name, (value,) if one else kind(value))
            continue
        raise BadInput(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def split_options(given: dict[str, Any], group: Any) -> dict[str, Any]:
    """Take a group's options out of `given`."""
    return {o.name: given.pop(o.name) for o in options_of(group) if o.name in given}


def choice(name: str, value: Any, choices: dict[Any, T]) -> T:
    """What one of a keyword's few values stands for."""
    if value not in choices:
        raise BadInput(f"{name} must be {' or '.join(filter(None, choices))}, not {value!r}")
    return choices[value]


def checked_k(k: int) -> int:
    """The number of results that a query asks for."""
    if not (type(k) is int or isinstance(k, numbers.Integral)) or k < 1:
        raise BadInput(f"k must be a whole number of 1 or more, not {reprlib.repr(k)}")
    return int(k)
