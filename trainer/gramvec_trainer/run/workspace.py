"""The hidden folder beside a run's output: its lock, its scratch files and its checkpoint."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from gramvec import container
from gramvec.arrays import Array
from gramvec.errors import BadInput, BadModel
from gramvec.output import replacing

from ..descent.epochs import Position


class Workspace:
    def __init__(self, output: Path) -> None:
        self.folder = output.with_name(f".{output.name}.run")
        self.checkpoint = self.folder / "checkpoint"

    def save(self, run: dict[str, Any], matrix: Array, position: Position) -> None:
        """`run` is all that must be the same for a later run to go on from here."""
        about = {"run": run, "spans": position.spans, "losses": position.losses.tolist()}
        with replacing(self.checkpoint) as file:
            container.write(file, {"matrix": matrix}, about)

    def restore(self, run: dict[str, Any], matrix: Array) -> Position:
        try:
            saved = container.read(self.checkpoint)
        except BadModel:
            saved = None
        if not saved or not saved.is_intact():
            raise BadInput(f"cannot resume: {self.checkpoint} is damaged. Leave out --resume")
        about = saved.metadata
        for name, value in run.items():
            if (before := about["run"].get(name)) != value:
                change = f"{name} was {before!r} and is now {value!r}"
                change = f"the {name} has changed" if name in ("corpus", "base model") else change
                raise BadInput(f"cannot resume: {change}. Leave out --resume to start afresh")
        matrix[:] = saved.arrays["matrix"]
        return Position(about["spans"], np.array(about["losses"]))


@contextlib.contextmanager
def workspace(output: Path) -> Iterator[Workspace]:
    """Only an unfinished run's checkpoint outlasts it."""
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
        space.checkpoint.unlink(missing_ok=True)
    finally:
        if not space.checkpoint.exists():
            shutil.rmtree(space.folder, ignore_errors=True)
        lock.release()
