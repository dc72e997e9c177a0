"""Between Python's strings and a vocabulary's arrays."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..errors import BadInput
from ..text.tokens import letters_only
from .arrays import Words
from .matrices import Array, frozen


class WordList:
    def __init__(self, words: Words) -> None:
        self._text = words.text.data
        self._offsets = words.offsets.data.cast("B").cast("I")

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, rank: int) -> str:
        return self.at((rank,))[0]

    def at(self, ranks: Iterable[int]) -> list[str]:
        """A rank of -1 is skipped."""
        text, ends = self._text, self._offsets
        return [str(text[ends[i] : ends[i + 1] - 1], "utf-8", "replace") for i in ranks if i >= 0]

    @cached_property
    def all(self) -> list[str]:
        return str(self._text, "utf-8", "replace").split("\n")[:-1]


def pack(words: Sequence[bytes]) -> Words:
    """Words as kernels read them, without a table or counts."""
    offsets = np.cumsum([0, *(len(word) + 1 for word in words)])
    if offsets[-1] >= 1 << 32:
        raise BadInput("the words of a model may take 4 GB in all")
    text = np.frombuffer(b"\n".join([*words, b""]), np.uint8)
    blank = frozen(np.empty(0, np.int32)), frozen(np.empty(0, np.int64))
    return Words(text, frozen(offsets.astype(np.uint32)), *blank)


def letter_flags(words: Sequence[str]) -> Array:
    """1 for each word of letters only."""
    return frozen(np.array([letters_only(word) for word in words], np.uint8))
