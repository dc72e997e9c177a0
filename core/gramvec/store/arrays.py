"""The named groups of arrays that kernels take.

Shapes are for V words, D dimensions, C clusters and B blocks. The arrays are read-only.
"""

import enum
from typing import Any, NamedTuple

import numpy as np

from .matrices import Array, frozen
from .rows import Rows

BLOCK_WORDS = 32  # words whose search codes are scored side by side
UTF_8 = frozen(np.empty(0, np.uint32))  # as a charset: words are hashed as they are stored
# An item of `Lexicon.dropped` is a word's key, with its lowest bits set to the log2 of its count.
COUNT_BITS = 4
NONE_DROPPED = frozen(np.empty(0, np.uint32))


class Words(NamedTuple):
    """The vocabulary, most frequent first. A word's id is its place in it."""

    text: Array  # uint8: UTF-8, a line feed after each word
    offsets: Array  # uint32[V + 1], into `text`
    table: Array  # int32 hash table: key of a word -> id
    counts: Array  # int64[V]


class NgramRule(NamedTuple):
    """How a word is cut into the keys of its n-grams."""

    minn: int
    maxn: int
    buckets: int  # 0 keeps the whole hash as the key
    repeats: bool  # whether a repeated n-gram counts again
    charset: Array = UTF_8  # uint32: each character's bytes as they are hashed, the first lowest


def most_ngrams(rule: NgramRule, size: int) -> int:
    """Room for the n-grams of so many bytes of UTF-8, the marks around words included."""
    return size * max(0, rule.maxn - rule.minn + 1) * (4 if len(rule.charset) else 1)


def mean_divisor(buckets: int, known: Any, total: Any) -> Any:
    """How many rows a word's n-grams stand for. With buckets, a key without a row counts as a
    row of zeros, as it does once exported."""
    return total if buckets else known


class Ngrams(NamedTuple):
    table: (
        Array  # int64 hash table: key -> row, which keys may share; empty when the key is the row
    )
    rows: Rows
    rule: NgramRule


class Patterns(NamedTuple):
    """How the vocabulary's words are built. store/patterns.py learns them."""

    letter_counts: Array  # uint16: words that hold a run of letters, by the run's hash
    priors: Array  # float32[2 sides, 2, PART_BYTES, REST_BYTES]: a part's usual closeness
    affix_table: Array  # int64 hash table: key of an affix -> its places in `affixes`
    affixes: Array  # float32[A, 3]: see Affix


class Affix(enum.IntEnum):
    """The columns of `Patterns.affixes`."""

    BONUS = 0  # to the closeness of a word and its stem, when this is the rest
    SUPPORT = 1  # the log of how many words have it
    DROPPED = 2  # the last letter that it takes from the stem, as UTF-8 with the first byte lowest


class RareWords(NamedTuple):
    """Words seen too seldom for the vocabulary. Only their hashes are kept, never their text."""

    table: Array  # int32 hash table: the high half of a mark -> its place
    marks: Array  # int64[R]: `kernels.keys.word_mark` of each
    counts: Array  # uint8[R]
    vectors: Rows  # int8[R, D]: what each one's contexts say of it


class Lexicon(NamedTuple):
    """All that it takes to turn a word into a vector."""

    words: Words
    vectors: Rows  # [V, D]
    weights: Array  # float32[V]: of each word in a text; empty when they follow from the counts
    ngrams: Ngrams
    spellings: Array  # int32 hash table: key of a near spelling -> ids
    patterns: Patterns
    rare: RareWords
    tokens: int  # the sum of the counts
    typo_margin: float  # more log odds of a typo that spelling repair asks for in this model
    dropped: Array = NONE_DROPPED  # uint32, rising: real words that `shrink` cut, so no typos


class Index(NamedTuple):
    """Unit word vectors as ``centroid + scale * steps * (code - 7.5) + error``, by cluster."""

    centroids: Rows  # [C, D]
    radii: Array  # float32[C]: typical distance of a cluster's words from its centroid
    starts: Array  # int32[C + 1]: first block of each cluster
    steps: Array  # float32[D]
    codes: Array  # uint8[B, ...]: 4-bit codes of a block's words
    signs: Array  # uint8[B, ...]: 1-bit codes; no columns unless the model is large
    bounds: Array  # float32[B, 2 * BLOCK_WORDS]: scales, then lengths of errors
    ids: Array  # int32[B, BLOCK_WORDS]; -1 pads a cluster's last block
