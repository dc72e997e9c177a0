"""What crosses between Python and the query kernels. Importing this does not load Numba."""

import enum
from typing import NamedTuple

import numpy as np


class Source(enum.IntEnum):
    """Where a vector comes from, the surest first. In lower case, these are `results.SOURCES`."""

    VOCABULARY = 0
    NGRAMS = 1
    SPELLING = 2
    NONE = 3
    SEVERAL = 4  # tokens, still to be pooled; users never see it


# What kernels report of a word: the fields of `kernels.compose.Found`.
FACTS = np.dtype([(name, "i4") for name in ("source", "word_id", "suggestion", "known", "total")])
NO_FACTS = np.empty(0, FACTS)


class ScanFilters(NamedTuple):
    """The filters that the scan applies itself."""

    min_score: float
    min_count: int
    letters_only: bool
    prefix: bytes
