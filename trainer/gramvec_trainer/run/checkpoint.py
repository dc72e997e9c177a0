"""A run's rows and position on disk, so that the same command can go on from them.

Each command has a checkpoint of its own, and never removes another's.
"""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from gramvec.errors import BadInput, BadModel
from gramvec.files.output import replacing
from gramvec.files.progress import Reporter
from gramvec.store import container
from gramvec.store.matrices import Array

PATTERN = "checkpoint*"

Identity = dict[str, Any]  # all that must be the same for a run to go on from a checkpoint


@dataclasses.dataclass
class Position:
    """All that a run needs, beside its rows, to go on."""

    spans: int  # handed out so far, over all epochs
    losses: Array  # float64[epochs, 2]: a sum of sampled losses, and their number

    def epoch_losses(self) -> list[float]:
        return [round(total / max(1, samples), 4) for total, samples in self.losses.tolist()]


class Checkpoint:
    def __init__(self, folder: Path, identity: Identity) -> None:
        self._identity = identity
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        self.path = folder / f"checkpoint-{digest[:12]}"
        self._others: dict[Path, str] = {}  # and why each is not this run's
        for path in sorted(folder.glob(PATTERN)):
            if path != self.path and (difference := self._difference(path)):
                self._others[path] = difference
            else:
                self.path = path

    def _difference(self, path: Path) -> str | None:
        try:
            saved = container.read(path).metadata["run"]
        except (BadModel, KeyError):
            return "the checkpoint is damaged"
        for name, value in self._identity.items():
            if saved.get(name) != value:
                if name in ("corpus", "base model"):
                    return f"the {name} has changed"
                return f"{name} was {saved.get(name)!r} and is now {value!r}"
        return None

    def save(self, matrix: Array, position: Position) -> None:
        about = {"run": self._identity, "spans": position.spans, "losses": position.losses.tolist()}
        with replacing(self.path) as file:
            container.write(file, {"matrix": matrix}, about)

    def restore(self, matrix: Array, insist: bool, reporter: Reporter) -> Position | None:
        """Fill `matrix`, if there is anything to go on from.

        With `insist`, a checkpoint that is there and cannot be used is an error.
        """
        if self.path.exists():
            if position := self._read(matrix):
                self._mention_others(reporter)
                return position
            if insist:
                raise BadInput(f"cannot resume: {self.path} is damaged. Leave out --resume")
            reporter.note(f"{self.path} is damaged: starting from the beginning")
        elif insist and self._others:
            latest = max(self._others, key=lambda path: path.stat().st_mtime)
            raise BadInput(
                f"cannot resume: {self._others[latest]}. Leave out --resume to start afresh"
            )
        elif insist:
            reporter.note("There is no checkpoint to resume from: starting from the beginning")
        self._mention_others(reporter)
        return None

    def _read(self, matrix: Array) -> Position | None:
        try:
            saved = container.read(self.path)
        except BadModel:
            return None
        if not saved.is_intact() or saved.arrays["matrix"].shape != matrix.shape:
            return None
        matrix[:] = saved.arrays["matrix"]
        return Position(saved.metadata["spans"], np.array(saved.metadata["losses"]))

    def _mention_others(self, reporter: Reporter) -> None:
        for path, difference in self._others.items():
            reporter.note(
                f"Keeping the checkpoint of another run ({difference}). Repeat that run's command "
                f"to go on with it, or delete {path} ({path.stat().st_size / 1e6:,.1f} MB)"
            )

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
