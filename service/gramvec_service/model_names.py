"""Which models a service has, and what each is called."""

import os
import re
import reprlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from gramvec import BadInput

from .errors import Refusal

UNNAMED = "gramvec"  # the name of a model that was given none

_NAME = r"\w[\w.-]*"  # without a slash, so that runs/lr=0.1/m.gramvec is a path
_NAMED = re.compile(f"({_NAME})=(.*)", re.DOTALL)
_BEFORE_A_NAME = re.compile(rf"[,\s]\s*(?={_NAME}=)")


def model_paths(given: Iterable[str]) -> dict[str, Path | None]:
    """Each model's file by its name, the default first. None is the starter model.

    A value is PATH, NAME=PATH, or several of the latter with commas between.
    """
    paths: dict[str, Path | None] = {}
    for value in given:
        for name, path in _entries(value):
            if not path:
                raise BadInput(f"the model {name!r} has no path: give it as NAME=PATH")
            if name in paths:
                what = "have no name" if name == UNNAMED else f"are called {name!r}"
                raise BadInput(f"two models {what}: give each its own, as -m NAME=PATH")
            paths[name] = Path(path).expanduser()  # shells leave the ~ of NAME=~/PATH alone
    return paths or {UNNAMED: None}


def _entries(value: str) -> list[tuple[str, str]]:
    """What names a file is that file, whatever it looks like."""
    if os.path.lexists(value):
        return [(UNNAMED, value)]
    if (named := _NAMED.fullmatch(value)) and os.path.lexists(named[2]):
        return [(named[1], named[2])]
    entries = []
    for part in _BEFORE_A_NAME.split(value):
        named = _NAMED.fullmatch(part)
        entries.append((named[1], named[2]) if named else (UNNAMED, part))
    return entries


def described(name: str, fingerprint: str) -> str:
    """For the log."""
    return f"the model {fingerprint}" + ("" if name == UNNAMED else f" as {name}")


def is_one_unnamed(names: Sequence[str]) -> bool:
    return list(names) == [UNNAMED]


def served_name(asked: str, names: Sequence[str], lenient: bool = False) -> str:
    """If `lenient`, a service with one unnamed model answers to any name."""
    if asked in names:
        return asked
    if lenient and is_one_unnamed(names):
        return UNNAMED
    message = f"no model is called {reprlib.repr(asked)}: this service has {', '.join(names)}"
    raise Refusal("model_not_found", message, param="model")
