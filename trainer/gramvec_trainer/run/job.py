"""All that a method of training is given, beside its text."""

from typing import NamedTuple

from gramvec.files.progress import Reporter
from gramvec.writing.draft import Draft

from ..options import Options, Running
from .workspace import Workspace


class Base(NamedTuple):
    """The model of --from."""

    draft: Draft
    fingerprint: str


class Job(NamedTuple):
    options: Options
    running: Running
    threads: int
    space: Workspace
    reporter: Reporter
    base: Base | None
    unset: tuple[str, ...] = ()  # the options that follow the size of the corpus
