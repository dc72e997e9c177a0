"""Lists of different lengths, in two flat arrays."""

from typing import NamedTuple

import numpy as np

from .matrices import Array


class Ragged(NamedTuple):
    """Word i has ``items[starts[i]:starts[i + 1]]``."""

    items: Array
    starts: Array

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def owners(self) -> Array:
        """The word of each item."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), self.lengths)

    def known(self) -> "Ragged":
        """Without the items that are -1."""
        kept = self.items >= 0
        return Ragged(self.items[kept], np.concatenate([[0], np.cumsum(kept)])[self.starts])
