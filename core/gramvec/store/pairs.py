"""Which words follow which in the training text: the tables that `correct` reads."""

from typing import NamedTuple

import numpy as np

from .matrices import Array, frozen

# An item of `followers` is ``id << LEVEL_BITS | level``, and its level is a place in TIMES.
LEVEL_BITS, LEVELS_PER_DOUBLING = 8, 8
TIMES = 2 ** (np.arange(1 << LEVEL_BITS) / LEVELS_PER_DOUBLING)
MAX_WORDS = 1 << 32 - LEVEL_BITS
DISCOUNT = 0.75  # of each count: it is kept for what the text happens to lack


class PairTable(NamedTuple):
    """The pairs of one text, for a vocabulary of V words. Without a text, V is 0."""

    counts: Array  # float32[V]: of each word in this text
    spare: Array  # float32[V]: the part of that count which its followers do not take
    starts: Array  # uint32[V + 1], into `followers`
    followers: Array  # uint32, rising for each word


class Pairs(NamedTuple):
    general: PairTable
    own: PairTable  # of the smaller texts that were added with --from


NO_TABLE = PairTable(
    counts=frozen(np.empty(0, np.float32)),
    spare=frozen(np.empty(0, np.float32)),
    starts=frozen(np.zeros(1, np.uint32)),
    followers=frozen(np.empty(0, np.uint32)),
)
NO_PAIRS = Pairs(NO_TABLE, NO_TABLE)
