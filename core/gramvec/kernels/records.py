"""What crosses between Python and the query kernels. Importing this does not load Numba."""

import enum
import math
from typing import Any, NamedTuple

import numpy as np

HALF_WEIGHT_SHARE = 1e-3  # a word with this share of the corpus weighs half in a text


class Source(enum.IntEnum):
    """Where a vector comes from, the surest first. In lower case, these are `results.SOURCES`."""

    VOCABULARY = 0
    EXAMPLES = 1
    RARE = 2
    PARTS = 3
    NGRAMS = 4
    SPELLING = 5
    NONE = 6
    SEVERAL = 7  # tokens, still to be pooled; users never see it
    DEFERRED = 8  # to the kernel that has the code for unseen words; nor this


class Means(enum.IntEnum):
    """Bits for what an unseen word's vector may draw on, beside its n-grams."""

    REPAIR = 1  # a known word of which it is a misspelling
    LEAN = 2  # the known words inside it, and the contexts that it was seen in


def context_weight(times: float) -> float:
    """How much so many contexts count in a word's vector, where its n-grams count 1.

    More would suit names, but would drown the stem of a derived word that was seen once.
    """
    return 1.5 * math.sqrt(times)


def frequency_weight(count: Any, tokens: float) -> Any:
    """A word's weight in a text, for numbers or arrays."""
    return np.float32(HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + count / tokens))


# What kernels report of a word: the fields of `compose.Found`.
_NUMBERS = ("source", "word_id", "known", "total", "seen", "head", "tail", "suggestion")
FACTS = np.dtype([*((name, "i4") for name in _NUMBERS), ("confidence", "f4")])
NO_FACTS = np.empty(0, FACTS)


class ScanFilters(NamedTuple):
    """The filters that the scan applies itself."""

    min_score: float
    min_count: int
    letters_only: bool
    prefix: bytes
