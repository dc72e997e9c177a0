"""The hidden folder beside a run's output: its lock, its scratch files and its checkpoints."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

from gramvec.errors import BadInput

from .checkpoint import PATTERN, Checkpoint


class Workspace:
    def __init__(self, output: Path) -> None:
        self.folder = output.with_name(f".{output.name}.run")
        self.checkpoint: Checkpoint | None = None  # this run's, if its method keeps one


@contextlib.contextmanager
def workspace(output: Path) -> Iterator[Workspace]:
    """Only the checkpoints of unfinished runs outlast it."""
    space = Workspace(output)
    space.folder.mkdir(exist_ok=True)
    lock = filelock.FileLock(space.folder / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BadInput(f"another run is training {output}: wait, or name another output") from None
    try:
        for leftover in space.folder.glob("*.tmp"):  # of a run that was killed
            leftover.unlink()
        yield space
        if space.checkpoint:
            space.checkpoint.remove()
    finally:
        if not any(space.folder.glob(PATTERN)):
            shutil.rmtree(space.folder, ignore_errors=True)
        lock.release()
