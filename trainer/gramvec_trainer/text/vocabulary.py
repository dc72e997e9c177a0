"""Merging the volumes' counts into a vocabulary and its rare words: exactly, in bounded memory.

A volume's entries are sorted by mark, so they can be added up for one range of marks at a time, and
the ranges side by side.
"""

import itertools
from typing import NamedTuple

import numpy as np

from gramvec.parallel.workers import Workers
from gramvec.store.matrices import Array

from .interner import number_strings
from .shelf import Shelf, Shelved
from .volumes import ENTRY, Volume, marks_of, spell

RANGE_ENTRIES = 1 << 17  # added up at once, unless that takes more than MAX_RANGES
MAX_RANGES = 256

_RANGE_STARTS = np.arange(-MAX_RANGES // 2, MAX_RANGES // 2) * ((1 << 64) // MAX_RANGES)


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


class _Totals(NamedTuple):
    """Of some words, by ascending mark. All are int64."""

    marks: Array
    counts: Array
    firsts: Array  # a word's first volume << 32 | its number there, which sorts as the text does

    def at(self, chosen: Array) -> "_Totals":
        return _Totals(*(array[chosen] for array in self))

    @classmethod
    def joined(cls, parts: list["_Totals"]) -> "_Totals":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def merge(
    volumes: list[Counted], min_count: int, known: list[str], max_rare: int, workers: Workers
) -> Vocabulary:
    """`volumes` are in the text's order. The `known` words are kept however rare they are here."""
    single_words = "\n".join(word for word in known if " " not in word)
    known_marks = np.sort(marks_of(number_strings(single_words.encode(), len(known))))

    def split(ranges: tuple[int, int]) -> tuple[_Totals, _Totals]:
        totals = _add_up(volumes, *ranges)
        kept = (totals.counts >= min_count) | _among(known_marks, totals.marks)
        return totals.at(kept), _most_seen(totals.at(~kept), max_rare)

    entries = sum(volume.entries.length for volume in volumes)
    steps = min(MAX_RANGES, 1 + entries // RANGE_ENTRIES)
    edges = [MAX_RANGES * step // steps for step in range(steps + 1)]
    frequent_parts, rare_parts = [], []
    for frequent, rare in workers.map(split, list(itertools.pairwise(edges))):
        frequent_parts.append(frequent)
        rare_parts.append(rare)
        if sum(len(part.marks) for part in rare_parts) > 2 * max_rare:
            rare_parts = [_most_seen(_Totals.joined(rare_parts), max_rare)]
    rare = _most_seen(_Totals.joined(rare_parts), max_rare)
    return _ranked(volumes, _Totals.joined(frequent_parts), rare, workers)


def _ranked(
    volumes: list[Counted], frequent: _Totals, rare: _Totals, workers: Workers
) -> Vocabulary:
    in_text_order = np.argsort(frequent.firsts)
    words = _spelt(volumes, frequent.firsts[in_text_order], workers)
    size, counts = len(words), frequent.counts[in_text_order]
    order = _descending(counts)
    ids = np.arange(size + len(rare.marks), dtype=np.int32)
    ids[in_text_order[order]] = np.arange(size)
    marks = np.concatenate([frequent.marks, rare.marks])
    by_mark = np.argsort(marks, kind="stable")  # which only has to merge the two
    return Vocabulary(
        np.array(words, object)[order].tolist(),
        counts[order],
        Tally(rare.marks, rare.counts),
        WordIds(marks[by_mark], ids[by_mark]),
    )


def _add_up(volumes: list[Counted], low: int, high: int) -> _Totals:
    """The totals of the words in these ranges."""
    parts = [volume.entries.read(volume.edges[low], volume.edges[high]) for volume in volumes]
    # As bytes, because NumPy joins records a field at a time, and holds the GIL.
    entries = np.concatenate([part.view(np.uint8) for part in parts]).view(ENTRY)
    places = np.repeat(np.arange(len(parts)) << 32, list(map(len, parts))) | entries["number"]
    order = np.argsort(np.ascontiguousarray(entries["mark"]))
    marks = entries["mark"][order]
    starts = np.flatnonzero(np.diff(marks, prepend=~marks[:1]))
    counts = np.add.reduceat(entries["count"][order].astype(np.int64), starts)
    return _Totals(marks[starts], counts, np.minimum.reduceat(places[order], starts))


def _descending(counts: Array) -> Array:
    """A stable argsort, as a plain sort of count and place together, which is much faster."""
    bits = len(counts).bit_length()
    return np.sort(-counts << bits | np.arange(len(counts))) & (1 << bits) - 1


def _among(ascending: Array, marks: Array) -> Array:
    return np.searchsorted(ascending, marks, "right") > np.searchsorted(ascending, marks)


def _most_seen(totals: _Totals, most: int) -> _Totals:
    """Ties go to the lower mark."""
    if len(totals.marks) <= most:
        return totals
    return totals.at(np.sort(_descending(totals.counts)[:most]))


def _spelt(volumes: list[Counted], firsts: Array, workers: Workers) -> list[str]:
    """The words at these ascending places."""
    groups = np.split(firsts, np.flatnonzero(np.diff(firsts >> 32)) + 1) if len(firsts) else []

    def spell_group(places: Array) -> list[str]:
        return spell(volumes[places[0] >> 32].spellings.read(), places & 0xFFFFFFFF)

    return list(itertools.chain.from_iterable(workers.map(spell_group, groups)))
