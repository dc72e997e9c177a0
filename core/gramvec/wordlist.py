"""A model's vocabulary as Python strings, decoded only when they are asked for."""

from collections.abc import Iterable
from functools import cached_property

from .arrays import Words


class WordList:
    def __init__(self, words: Words) -> None:
        self._text = words.text.data
        self._offsets = words.offsets.data.cast("B").cast("I")

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, rank: int) -> str:
        return self.at([rank])[0]

    def at(self, ranks: Iterable[int]) -> list[str]:
        """A rank of -1 is skipped."""
        text, ends = self._text, self._offsets
        return [str(text[ends[i] : ends[i + 1] - 1], "utf-8", "replace") for i in ranks if i >= 0]

    @cached_property
    def all(self) -> list[str]:
        return str(self._text, "utf-8", "replace").split("\n")[:-1]
