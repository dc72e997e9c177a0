"""Work on a whole list of words at once: finding their n-grams' keys and rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels import keys, near_words
from ..kernels.rows import sum_rows
from ..store import hash_table
from ..store.arrays import NgramRule, Ngrams, Words, most_ngrams
from ..store.matrices import Array, frozen
from ..store.ragged import Ragged
from ..store.rows import Rows, float_rows
from ..store.words import pack


class Keys(NamedTuple):
    """Keys of n-grams, and the row of each."""

    keys: Array
    rows: Array


def ngram_keys(words: Sequence[bytes], rule: NgramRule) -> Ragged:
    packed = pack(words)
    found = np.empty(most_ngrams(rule, len(packed.text) + len(words)), np.int64)
    starts = np.zeros(len(words) + 1, np.int64)
    keys.all_ngram_keys(packed, rule, found, starts)
    return Ragged(found[: starts[-1]], starts)


def ngram_table(found: Keys | None) -> Array:
    """The table that finds each key's row. With None, a key is its own row."""
    if found is None:
        return frozen(np.empty(0, np.int64))
    return hash_table.build(found.keys, found.rows, "i8", load=0.6)


def numbered(ngram_keys: Array, rule: NgramRule) -> Ngrams:
    """N-grams without values, whose rows are the places of their keys."""
    table = ngram_table(Keys(ngram_keys, np.arange(len(ngram_keys))))
    return Ngrams(table, float_rows(np.empty((len(ngram_keys), 0), np.float32)), rule)


def key_rows(ngram_keys: Array, ngrams: Ngrams) -> Array:
    """The row of each key, or -1."""
    rows = ngram_keys.astype(np.int64)
    keys.all_rows(ngrams, rows)
    return rows


def ngram_rows(words: Sequence[bytes], ngrams: Ngrams) -> Ragged:
    """The row of each n-gram of each word, or -1."""
    found = ngram_keys(words, ngrams.rule)
    return Ragged(key_rows(found.items, ngrams), found.starts)


def sums(rows: Rows, members: Ragged) -> Array:
    """For each word, the sum of its members' rows."""
    out = np.zeros((len(members.starts) - 1, rows.values.shape[1]), np.float32)
    sum_rows(rows, members.items.astype(np.int64, copy=False), members.starts, out)
    return out


def searchable(words: Sequence[bytes], counts: Array) -> Words:
    """Words with the table that finds them."""
    packed = pack(words)
    word_keys = np.empty(len(words), np.int64)
    keys.all_word_keys(packed, word_keys)
    ids = hash_table.build(word_keys, np.arange(len(words)), "i4")
    return packed._replace(table=ids, counts=frozen(counts.astype(np.int64)))


def near_spellings(words: Words, ids: Array) -> Array:
    """The table that finds the words `ids` by a typo of them, the first ones first."""
    most = int(np.minimum(np.diff(words.offsets)[ids] + 2, near_words.MAX_KEYS).sum())
    found, owners = np.empty((2, most), np.int64)
    count = near_words.all_near_keys(words, ids, found, owners)
    return hash_table.build(found[:count], owners[:count], "i4", load=0.7)
