"""What `correct` takes and returns."""

import dataclasses
from typing import Annotated, Any, NamedTuple

from ..options import Range, check_options

THRESHOLD = 0.6
MAX_TEXT = 10_000  # characters


@dataclasses.dataclass(frozen=True)
class Correcting:
    threshold: Annotated[float, "The least confidence in a change.", Range(0, 1)] = THRESHOLD
    leave: Annotated[tuple[str, ...], "A word to leave as it is typed."] = ()

    def __post_init__(self) -> None:
        check_options(self)


class Change(NamedTuple):
    typed: str
    corrected: str
    start: Annotated[int, "Of `typed` in the query, in characters."]
    end: int
    confidence: Annotated[float, "That just this was meant, from 0 to 1."]


class Correction(NamedTuple):
    text: str
    changes: list[Change]

    def as_dict(self) -> dict[str, Any]:
        return {"text": self.text, "changes": [change._asdict() for change in self.changes]}
