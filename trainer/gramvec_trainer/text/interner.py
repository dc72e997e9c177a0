"""A growing set of byte strings, each with a number."""

import numpy as np

from gramvec.store.matrices import Array, frozen

from ..kernels.intern import Pieces, intern


class Interner:
    def __init__(self) -> None:
        self.size = 0
        self._pieces = self._empty(1 << 16)

    @staticmethod
    def _empty(capacity: int, room: int = 0) -> Pieces:
        return Pieces(
            np.zeros(2 * capacity, np.int64),
            np.empty(capacity, np.int32),
            np.zeros(capacity + 1, np.int64),
            np.empty(16 * capacity + room, np.uint8),
        )

    @property
    def text(self) -> Array:
        """The pieces in the order of their numbers, a line each."""
        return self._pieces.text[: self._pieces.offsets[self.size]]

    @property
    def keys(self) -> Array:
        return self._pieces.keys[: self.size]

    @property
    def lengths(self) -> Array:
        return np.diff(self._pieces.offsets[: self.size + 1]) - 1

    def add(self, text: bytes | Array) -> Array:
        """The number of each piece between white space, and BREAK for each line feed."""
        rest = frozen(np.frombuffer(text, np.uint8))
        ids, count = np.empty(len(rest) + 1, np.int32), 0
        while True:
            done = intern(self._pieces, self.size, rest, ids[count:])
            self.size, rest, count = done.size, rest[done.bytes_read :], count + done.ids_written
            if not len(rest):
                return ids[:count]
            kept, capacity = self.text, len(self._pieces.keys)
            capacity *= 2 if self.size == capacity else 1
            self.size, self._pieces = 0, self._empty(capacity, 2 * len(kept) + len(rest))
            self.add(kept)
