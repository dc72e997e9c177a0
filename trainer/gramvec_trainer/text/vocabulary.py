"""Merging the volumes' counts into a vocabulary and its rare words: exactly, in bounded memory.

A volume's entries are sorted by mark, so they can be added up for one range of marks at a time, and
the ranges side by side.
"""

import itertools
from typing import NamedTuple

import numpy as np

from gramvec.store.matrices import Array

from .interner import number_strings
from .shelf import Shelf, Shelved
from .volumes import Volume, marks_of, spell
from .workers import Workers

RANGE_ENTRIES = 1 << 16  # added up at once, unless that takes more than MAX_RANGES
MAX_RANGES = 256

_RANGE_STARTS = np.arange(-MAX_RANGES // 2, MAX_RANGES // 2) * ((1 << 64) // MAX_RANGES)
# `first` is a word's first volume << 32 | its number there, so it sorts as the text does.
_TOTAL = np.dtype([("mark", "i8"), ("count", "i8"), ("first", "i8")])


class Counted(NamedTuple):
    """What merging needs of a volume, on a shelf."""

    entries: Shelved
    spellings: Shelved
    edges: Array  # int32[MAX_RANGES + 1]: where each range of marks starts in `entries`
    tokens: int

    @classmethod
    def of(cls, volume: Volume, shelf: Shelf) -> "Counted":
        entries = volume.entries
        edges = np.append(np.searchsorted(entries["mark"], _RANGE_STARTS), len(entries))
        tokens = int(entries["count"].sum()) + volume.too_long
        return cls(shelf.put(entries), shelf.put(volume.spellings), edges.astype(np.int32), tokens)


class WordIds(NamedTuple):
    """All that encoding a volume needs to know of the others."""

    marks: Array  # int64, ascending
    ids: Array  # int32: a rare word's is its place among them, after the vocabulary's ids

    def of_volume(self, entries: Array, distinct: int) -> Array:
        """The id of each of a volume's words by its number, or -1."""
        marks = np.ascontiguousarray(entries["mark"])
        places = np.minimum(np.searchsorted(self.marks, marks), len(self.marks) - 1)
        ids = np.full(distinct, -1, np.int32)
        ids[entries["number"]] = np.where(self.marks[places] == marks, self.ids[places], -1)
        return ids


class Tally(NamedTuple):
    """Rare words, which are known only by their marks."""

    marks: Array  # int64, ascending
    counts: Array  # int64


class Vocabulary(NamedTuple):
    words: list[str]  # most frequent first, and then in the order of the text
    counts: Array  # int64
    rare: Tally
    ids: WordIds


def merge(
    volumes: list[Counted], min_count: int, known: list[str], max_rare: int, workers: Workers
) -> Vocabulary:
    """`volumes` are in the text's order. The `known` words are kept however rare they are here."""
    single_words = "\n".join(word for word in known if " " not in word)
    known_marks = np.sort(marks_of(number_strings(single_words.encode(), len(known))))

    def split(ranges: tuple[int, int]) -> tuple[Array, Array]:
        totals = _add_up(volumes, *ranges)
        kept = (totals["count"] >= min_count) | _among(known_marks, totals["mark"])
        return totals[kept], _most_seen(totals[~kept], max_rare)

    entries = sum(volume.entries.length for volume in volumes)
    steps = min(MAX_RANGES, 1 + entries // RANGE_ENTRIES)
    edges = [MAX_RANGES * step // steps for step in range(steps + 1)]
    frequent_parts, rare_parts = [], []
    for frequent, rare in workers.map(split, list(itertools.pairwise(edges))):
        frequent_parts.append(frequent)
        rare_parts.append(rare)
        if sum(map(len, rare_parts)) > 2 * max_rare:
            rare_parts = [_most_seen(np.concatenate(rare_parts), max_rare)]
    frequent = np.concatenate(frequent_parts)
    rare = _most_seen(np.concatenate(rare_parts), max_rare)

    frequent = frequent[np.argsort(frequent["first"])]
    words = _spelt(volumes, frequent["first"], workers)
    order = np.argsort(-frequent["count"], kind="stable")
    marks = np.concatenate([frequent["mark"][order], rare["mark"]])
    by_mark = np.argsort(marks)
    return Vocabulary(
        [words[i] for i in order.tolist()],
        frequent["count"][order],
        Tally(rare["mark"].copy(), rare["count"].copy()),
        WordIds(marks[by_mark], by_mark.astype(np.int32)),
    )


def _add_up(volumes: list[Counted], low: int, high: int) -> Array:
    """The totals of the words in these ranges, by ascending mark."""
    parts = [volume.entries.read(volume.edges[low], volume.edges[high]) for volume in volumes]
    entries = np.concatenate(parts)
    places = np.repeat(np.arange(len(parts)) << 32, list(map(len, parts))) | entries["number"]
    order = np.argsort(entries["mark"])
    marks = entries["mark"][order]
    starts = np.flatnonzero(np.diff(marks, prepend=~marks[:1]))
    totals = np.empty(len(starts), _TOTAL)
    totals["mark"] = marks[starts]
    totals["count"] = np.add.reduceat(entries["count"][order], starts, dtype=np.int64)
    totals["first"] = np.minimum.reduceat(places[order], starts)
    return totals


def _among(ascending: Array, marks: Array) -> Array:
    return np.searchsorted(ascending, marks, "right") > np.searchsorted(ascending, marks)


def _most_seen(totals: Array, most: int) -> Array:
    """Still by ascending mark. Ties go to the lower mark."""
    if len(totals) <= most:
        return totals
    return totals[np.sort(np.argsort(-totals["count"], kind="stable")[:most])]


def _spelt(volumes: list[Counted], firsts: Array, workers: Workers) -> list[str]:
    """The words at these ascending places."""
    groups = np.split(firsts, np.flatnonzero(np.diff(firsts >> 32)) + 1) if len(firsts) else []

    def spell_group(places: Array) -> list[str]:
        return spell(volumes[places[0] >> 32].spellings.read(), places & 0xFFFFFFFF)

    return list(itertools.chain.from_iterable(workers.map(spell_group, groups)))
