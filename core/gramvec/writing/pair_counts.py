"""Counts of word pairs as a model's makers handle them.

They carry their own list of words, so they stay right when a draft's words are cut or reordered.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from ..kernels.keys import all_word_keys
from ..store import pairs
from ..store.arrays import COUNT_BITS, NONE_DROPPED
from ..store.matrices import Array, frozen
from ..store.pairs import DISCOUNT, LEVEL_BITS, NO_TABLE, Pairs, PairTable
from ..store.schema import Tables
from ..store.words import pack
from ..text.tokens import letters_only

VECTOR_BYTES_PER_PAIR = 16  # so a text's pairs take at most a quarter of the vectors' room...
ALWAYS_ALLOWED = 10_000  # ...unless there are only so many
DROPPED_PER_WORD = 4


@dataclasses.dataclass(frozen=True)
class PairCounts:
    words: list[str]
    counts: Array  # of each word
    firsts: Array  # of each pair, as places in `words`
    seconds: Array
    times: Array

    @classmethod
    def of(cls, table: PairTable, words: list[str]) -> "PairCounts":
        firsts = np.repeat(np.arange(len(table.counts), dtype=np.int32), np.diff(table.starts))
        seconds = (table.followers >> LEVEL_BITS).astype(np.int32)
        times = pairs.TIMES[table.followers & len(pairs.TIMES) - 1]
        return cls(words[: len(table.counts)], table.counts, firsts, seconds, times)

    def chosen(self, which: Array) -> "PairCounts":
        return PairCounts(
            self.words, self.counts, self.firsts[which], self.seconds[which], self.times[which]
        )

    def best(self, most: int) -> "PairCounts":
        """The pairs that tell most: those that are frequent, and more so than chance has it."""
        if len(self.times) <= most:
            return self
        counts = np.maximum(self.counts, 1).astype(np.float32)
        times = (self.times - DISCOUNT).astype(np.float32)
        by_chance = counts[self.firsts] * (counts[self.seconds] / counts.sum())
        worth = times * np.log1p(times / by_chance)
        return self.chosen(np.sort(np.argpartition(-worth, most)[:most]))

    def among(self, words: list[str]) -> "PairCounts":
        """Numbered by another list, and without the words that it lacks."""
        if words[: len(self.words)] == self.words:
            counts = np.pad(self.counts, (0, len(words) - len(self.words)))
            return dataclasses.replace(self, words=words, counts=counts)
        places = {word: i for i, word in enumerate(words[: pairs.MAX_WORDS])}
        ids = np.array([places.get(word, -1) for word in self.words], np.int32)
        counts = np.bincount(ids[ids >= 0], self.counts[ids >= 0], len(words))
        moved = PairCounts(words, counts, ids[self.firsts], ids[self.seconds], self.times)
        return moved.chosen((moved.firsts >= 0) & (moved.seconds >= 0))

    def keys(self) -> Array:
        keys: Array = self.firsts.astype(np.int64) << 32 | self.seconds
        return keys

    def plus(self, other: "PairCounts") -> "PairCounts":
        words = list(dict.fromkeys(self.words + other.words))
        a, b = self.among(words), other.among(words)
        keys, places = np.unique(np.append(a.keys(), b.keys()), return_inverse=True)
        times = np.bincount(places, np.append(a.times, b.times), len(keys))
        return PairCounts(words, a.counts + b.counts, keys >> 32, keys & 0xFFFFFFFF, times)

    def table(self, words: list[str], most: int) -> PairTable:
        if not self.words:
            return NO_TABLE
        kept = self.among(words).best(most)
        kept = kept.chosen(np.argsort(kept.keys(), kind="stable"))
        levels = np.rint(np.log2(kept.times) * pairs.LEVELS_PER_DOUBLING)
        levels = np.clip(levels, 0, len(pairs.TIMES) - 1).astype(np.uint32)
        taken = np.bincount(kept.firsts, kept.times - DISCOUNT, len(words))
        sizes = np.bincount(kept.firsts, minlength=len(words))
        return PairTable(
            counts=frozen(kept.counts.astype(np.float32)),
            spare=frozen(np.maximum(kept.counts - taken, DISCOUNT * sizes).astype(np.float32)),
            starts=frozen(np.append(0, sizes.cumsum()).astype(np.uint32)),
            followers=frozen(kept.seconds.astype(np.uint32) << LEVEL_BITS | levels),
        )


NO_COUNTS = PairCounts.of(NO_TABLE, [])


class DraftPairs(NamedTuple):
    """As `store.pairs.Pairs`, with the words that were dropped before: see `Lexicon.dropped`."""

    general: PairCounts = NO_COUNTS
    own: PairCounts = NO_COUNTS
    dropped: Array = NONE_DROPPED

    @classmethod
    def of(cls, tables: Tables, words: list[str]) -> "DraftPairs":
        stored = tables.pairs
        general, own = PairCounts.of(stored.general, words), PairCounts.of(stored.own, words)
        return cls(general, own, tables.lexicon.dropped)

    def tables(self, words: list[str], vector_bytes: int) -> Pairs:
        most = max(ALWAYS_ALLOWED, vector_bytes // VECTOR_BYTES_PER_PAIR)
        general, own = self.general.table(words, most), self.own.table(words, most)
        return Pairs(general, own)

    def dropped_from(self, words: list[str]) -> Array:
        """Those from before, and the counted words that are not among these: the commonest."""
        counted, kept, low_bits = self.general, set(words), (1 << COUNT_BITS) - 1
        lost = [
            i for i, word in enumerate(counted.words) if word not in kept and letters_only(word)
        ]
        if not lost:
            return self.dropped
        keys = np.empty(len(lost), np.int64)
        all_word_keys(pack([counted.words[i].encode() for i in lost]), keys)
        levels = np.rint(np.log2(np.clip(counted.counts[lost], 1, 1 << low_bits))).astype(np.int64)
        items = np.append(self.dropped, keys & ~low_bits | levels)
        commonest = np.argsort(-(items & low_bits), kind="stable")[: DROPPED_PER_WORD * len(words)]
        return frozen(np.sort(items[commonest]).astype(np.uint32))
