"""What the readers of foreign formats share."""

import dataclasses
import mmap
from typing import IO, NamedTuple

import numpy as np

from ..errors import BadInput
from ..files.progress import Reporter
from ..store.matrices import Array
from ..store.metadata import Metadata
from ..store.schema import MAX_DIM

MAX_WORDS = 100_000_000
MAX_WORD_BYTES = 1 << 16


class Job(NamedTuple):
    name: str  # of the file, for messages
    data: mmap.mmap  # all of it, unpacked
    spill: IO[bytes]  # an empty file for the word vectors, which may not fit in memory
    reporter: Reporter

    def refuse(self, reason: str) -> BadInput:
        return BadInput(f"cannot import {self.name}: {reason}")

    def check_size(self, words: int, dim: int) -> None:
        if not (0 <= words <= MAX_WORDS and 0 < dim <= MAX_DIM):
            raise self.refuse(f"it claims {words:,} words of {dim:,} dimensions, which cannot be")

    def spilt(self, dim: int) -> Array:
        """The vectors that were written to `spill`."""
        if not self.spill.tell():
            raise self.refuse("it holds no vectors")
        self.spill.flush()
        return np.asarray(np.memmap(self.spill, np.float32, "r+")).reshape(-1, dim)


@dataclasses.dataclass
class Foreign:
    """A model as its file has it: the words may repeat, and may be in any encoding."""

    metadata: Metadata
    words: list[bytes]
    vectors: Array
    counts: Array | None = None
    ngram_rows: Array | None = None
    contexts: Array | None = None
