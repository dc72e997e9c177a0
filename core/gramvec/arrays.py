"""The named groups of arrays that kernels take. docs/model.md gives their shapes in the file."""

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK = 32  # words whose search codes are scored side by side


class Origin(enum.IntEnum):
    """Where a vector comes from, the surest first. In lower case, these are `results.SOURCES`."""

    VOCABULARY = 0
    NGRAMS = 1
    SPELLING = 2
    NONE = 3
    SEVERAL = 4  # tokens, still to be pooled; users never see it


# What kernels report of a word: the fields of `kernels.compose.Found`.
FACTS = np.dtype([(name, "i4") for name in ("origin", "word_id", "suggestion", "known", "total")])
NO_FACTS = np.empty(0, FACTS)


class Rows(NamedTuple):
    """A matrix: float32 values, or float16 or int8 values with a scale for each row."""

    values: Array  # float16 is viewed as uint16, because Numba has no such type
    scales: Array

    def floats(self, which: Any = slice(None)) -> Array:
        """The chosen rows as float32."""
        values: Array = self.values[which]
        if values.dtype == np.float32:
            return values
        if values.dtype == np.uint16:
            values = values.view(np.float16)
        scaled: Array = values * self.scales[which][..., None]
        return scaled


class Words(NamedTuple):
    """The vocabulary, most frequent first. A word's id is its place in it."""

    text: Array  # UTF-8, a line feed after each word
    offsets: Array
    table: Array  # key of a word -> id
    counts: Array


class Cut(NamedTuple):
    """How a word is cut into the keys of its n-grams."""

    minn: int
    maxn: int
    buckets: int  # 0 keeps the whole hash as the key
    repeats: bool  # whether a repeated n-gram counts again


def mean_divisor(buckets: int, known: Any, total: Any) -> Any:
    """How many rows a word's n-grams stand for. With buckets, a key without a row counts as a
    row of zeros, as it does once exported."""
    return total if buckets else known


class Ngrams(NamedTuple):
    table: Array  # key -> row, which keys may share; empty when the key is the row
    rows: Rows
    cut: Cut


class Lexicon(NamedTuple):
    """All that it takes to turn a word into a vector."""

    words: Words
    vectors: Rows
    weights: Array  # of each word in a text; empty when they follow from the counts
    ngrams: Ngrams
    spellings: Array  # key of a near spelling -> ids
    tokens: int  # the sum of the counts
    caution: float  # the log odds of a typo that spelling repair asks for


class Index(NamedTuple):
    """Unit word vectors as ``centroid + scale * steps * (code - 7.5) + error``, by cluster."""

    centroids: Rows
    radii: Array  # typical distance of a cluster's words from its centroid
    starts: Array  # first block of each cluster
    steps: Array
    codes: Array  # [block, 4-bit codes of BLOCK words]
    signs: Array  # [block, 1-bit codes of BLOCK words]; no columns unless the model is large
    bounds: Array  # [block, BLOCK scales then BLOCK lengths of errors]
    ids: Array  # [block, BLOCK]; -1 pads a cluster's last block


class Sieve(NamedTuple):
    """The filters that the scan applies itself."""

    min_score: float
    min_count: int
    letters_only: bool
    prefix: bytes


def slices(rows: int, width: int, cells: int = 1 << 21) -> Iterator[slice]:
    """Cut a matrix's rows into pieces that are cheap to hold in memory."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(rows, start + step)) for start in range(0, rows, step))


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length 1. Zeros stay zeros."""
    scaled: Array = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-37)[..., None]
    return scaled


def frozen(array: Array) -> Array:
    """A read-only view. Numba would compile a kernel again for a writable array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def quantise(matrix: Array, precision: str) -> Rows:
    """Store a matrix as float32, float16 or int8."""
    if precision == "float32":
        return Rows(matrix, np.empty(0, np.float32))
    values = np.empty(matrix.shape, precision)
    scales = np.empty(len(matrix), np.float32)
    for part in slices(*matrix.shape):
        peaks = np.abs(matrix[part]).max(axis=1)
        scales[part] = np.where(peaks > 1e-30, peaks / 127, 1)
        scaled = matrix[part] / scales[part, None]
        values[part] = np.rint(scaled) if precision == "int8" else scaled
    return Rows(values if precision == "int8" else values.view(np.uint16), scales)
