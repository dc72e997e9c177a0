"""All that a method of training is given, beside its text."""

from typing import NamedTuple

from gramvec.contents import Contents
from gramvec.progress import Reporter

from ..options import Options, Running
from .workspace import Workspace


class Base(NamedTuple):
    """The model of --from."""

    contents: Contents
    fingerprint: str


class Job(NamedTuple):
    options: Options
    running: Running
    threads: int
    space: Workspace
    reporter: Reporter
    base: Base | None
