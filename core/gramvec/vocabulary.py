"""Work on a whole list of words at once: packing them, and finding their n-grams' rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array, Cut, Ngrams, Rows, Words, frozen
from .errors import BadInput
from .kernels import keys, table
from .kernels.rows import sum_rows
from .tokens import letters_only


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


class Keys(NamedTuple):
    """Keys of n-grams, and the row of each."""

    keys: Array
    rows: Array


def pack(words: Sequence[bytes]) -> Words:
    """Words as kernels read them, without a table or counts."""
    offsets = np.cumsum([0, *(len(word) + 1 for word in words)])
    if offsets[-1] >= 1 << 32:
        raise BadInput("the words of a model may take 4 GB in all")
    text = np.frombuffer(b"\n".join([*words, b""]), np.uint8)
    blank = frozen(np.empty(0, np.int32)), frozen(np.empty(0, np.int64))
    return Words(text, frozen(offsets.astype(np.uint32)), *blank)


def letter_flags(words: Sequence[str]) -> Array:
    """1 for each word of letters only."""
    return frozen(np.array([letters_only(word) for word in words], np.uint8))


def searchable(words: Sequence[str], counts: Array) -> Words:
    packed = pack([word.encode() for word in words])
    word_keys = np.empty(len(words), np.int64)
    keys.all_word_keys(packed, word_keys)
    ids = table.build(word_keys, np.arange(len(words)), "i4")
    return packed._replace(table=ids, counts=frozen(counts.astype(np.int64)))


def ngram_keys(words: Sequence[bytes], cut: Cut) -> Ragged:
    packed = pack(words)
    found = np.empty((len(packed.text) + len(words)) * max(0, cut.maxn - cut.minn + 1), np.int64)
    starts = np.zeros(len(words) + 1, np.int64)
    keys.all_ngram_keys(packed, cut, found, starts)
    return Ragged(found[: starts[-1]], starts)


def ngram_table(found: Keys | None) -> Array:
    """The table that finds each key's row. With None, a key is its own row."""
    if found is None:
        return frozen(np.empty(0, np.int64))
    return table.build(found.keys, found.rows, "i8", load=0.6)


def numbered(ngram_keys: Array, cut: Cut) -> Ngrams:
    """N-grams without values, whose rows are the places of their keys."""
    table = ngram_table(Keys(ngram_keys, np.arange(len(ngram_keys))))
    return Ngrams(table, float_rows(np.empty((len(ngram_keys), 0), np.float32)), cut)


def key_rows(ngram_keys: Array, ngrams: Ngrams) -> Array:
    """The row of each key, or -1."""
    rows = ngram_keys.astype(np.int64)
    keys.all_rows(ngrams, rows)
    return rows


def ngram_rows(words: Sequence[bytes], ngrams: Ngrams) -> Ragged:
    """The row of each n-gram of each word, or -1."""
    found = ngram_keys(words, ngrams.cut)
    return Ragged(key_rows(found.items, ngrams), found.starts)


def float_rows(matrix: Array) -> Rows:
    return Rows(frozen(matrix), frozen(np.empty(0, np.float32)))


def sums(rows: Rows, members: Ragged) -> Array:
    """For each word, the sum of its members' rows."""
    out = np.zeros((len(members.starts) - 1, rows.values.shape[1]), np.float32)
    sum_rows(rows, members.items.astype(np.int64, copy=False), members.starts, out)
    return out


def invented(words: Sequence[str], count: int, seed: int) -> list[str]:
    """Stand-ins for unseen words: real ones with another's ending, or with a letter changed."""
    rng, made = np.random.default_rng(seed), []
    pairs, shares = rng.integers(len(words), size=(count, 2)).tolist(), rng.random(count).tolist()
    for i, ((one, other), share) in enumerate(zip(pairs, shares, strict=True)):
        a, b = words[one][:100], words[other][:100]
        at = int(share * len(a))
        ending, typo = a[: len(a) - i % 3] + b[-2 - at % 4 :], a[:at] + b[-1:] + a[at + i % 3 :]
        made.append(ending if i % 2 else typo)
    return made
