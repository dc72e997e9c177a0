"""The named groups of arrays that kernels take. docs/model.md gives their shapes in the file."""

from typing import Any, NamedTuple

from .matrices import Array
from .rows import Rows

BLOCK_WORDS = 32  # words whose search codes are scored side by side


class Words(NamedTuple):
    """The vocabulary, most frequent first. A word's id is its place in it."""

    text: Array  # UTF-8, a line feed after each word
    offsets: Array
    table: Array  # key of a word -> id
    counts: Array


class NgramRule(NamedTuple):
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
    rule: NgramRule


class Lexicon(NamedTuple):
    """All that it takes to turn a word into a vector."""

    words: Words
    vectors: Rows
    weights: Array  # of each word in a text; empty when they follow from the counts
    ngrams: Ngrams
    spellings: Array  # key of a near spelling -> ids
    tokens: int  # the sum of the counts
    typo_margin: float  # the log odds of a typo that spelling repair asks for


class Index(NamedTuple):
    """Unit word vectors as ``centroid + scale * steps * (code - 7.5) + error``, by cluster."""

    centroids: Rows
    radii: Array  # typical distance of a cluster's words from its centroid
    starts: Array  # first block of each cluster
    steps: Array
    codes: Array  # [block, 4-bit codes of BLOCK_WORDS words]
    signs: Array  # [block, 1-bit codes of BLOCK_WORDS words]; no columns unless the model is large
    bounds: Array  # [block, BLOCK_WORDS scales then BLOCK_WORDS lengths of errors]
    ids: Array  # [block, BLOCK_WORDS]; -1 pads a cluster's last block
