"""The table of rare words, as its makers handle it."""

from collections.abc import Callable

import numpy as np

from . import hash_table
from .arrays import RareWords
from .matrices import Array, frozen, slices
from .rows import Rows, quantise

RARE_BYTES = 20  # of a rare word in the file, beside one for each dimension


def rare_words(marks: Array, counts: Array, vectors: Rows) -> RareWords:
    """The marks are distinct, and the vectors are int8. Put the most useful words first."""
    table = hash_table.build(marks >> 32 & 0xFFFFFFFF, np.arange(len(marks)), "i4", load=0.6)
    counts = np.minimum(counts, 255).astype(np.uint8)
    return RareWords(table, frozen(marks), frozen(counts), Rows(*map(frozen, vectors)))


def no_rare_words(dim: int) -> RareWords:
    nothing = np.empty(0, np.int64)
    return rare_words(nothing, nothing, quantise(np.empty((0, dim), np.float32), "int8"))


def chosen_rare(rare: RareWords, which: Array | slice) -> RareWords:
    vectors = Rows(rare.vectors.values[which], rare.vectors.scales[which])
    return rare_words(rare.marks[which], rare.counts[which], vectors)


def moved_rare(rare: RareWords, move: Callable[[Array], Array]) -> RareWords:
    """With each vector passed through a function of float32 rows."""
    parts = slices(*rare.vectors.values.shape) if len(rare.marks) else [slice(0)]
    moved = [quantise(move(rare.vectors.floats(part)), "int8") for part in parts]
    arrays = (frozen(np.concatenate(column)) for column in zip(*moved, strict=True))
    return rare._replace(vectors=Rows(*arrays))
