"""Choosing the rare words that were seen most: exactly, and in bounded memory.

A word is known here only by its 64-bit mark. Counts go to disk in runs that are sorted by mark, so
they can be added up for one range of marks at a time.
"""

import bisect
import itertools
from typing import IO, NamedTuple

import numpy as np

from gramvec.kernels.keys import all_word_marks
from gramvec.store.matrices import Array, frozen
from gramvec.store.words import pack

RANGE_ENTRIES = 1 << 20  # added up at once

_ENTRY = np.dtype([("mark", "i8"), ("count", "i8")])
_LOWEST, _HIGHEST = -(1 << 63), (1 << 63) - 1


class Tally(NamedTuple):
    marks: Array  # int64, ascending
    counts: Array  # int64

    @classmethod
    def of(cls, marks: Array, counts: Array) -> "Tally":
        order = np.argsort(marks)
        return cls(marks[order], counts[order])

    def places(self, marks: Array) -> Array:
        """Where each of these marks is, or -1."""
        if not len(self.marks):
            return np.full(len(marks), -1)
        places = np.minimum(np.searchsorted(self.marks, marks), len(self.marks) - 1)
        return np.where(self.marks[places] == marks, places, -1)


def line_marks(text: Array) -> Array:
    """The mark of each line of UTF-8 (uint8). Every line ends in a line feed."""
    offsets = np.append(0, np.flatnonzero(text == ord("\n")) + 1).astype(np.uint32)
    marks = np.empty(len(offsets) - 1, np.int64)
    all_word_marks(pack([])._replace(text=frozen(text), offsets=frozen(offsets)), marks)
    return marks


class Census:
    """`file` is empty, and is the census's own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._runs: list[tuple[int, int]] = []  # each one's place in the file, and its entries

    def add(self, marks: Array, counts: Array) -> None:
        """The counts of one part of the text."""
        entries = np.empty(len(marks), _ENTRY)
        entries["mark"], entries["count"] = Tally.of(marks, counts)
        if len(entries):
            self._runs.append((self._file.seek(0, 2), len(entries)))
            self._file.write(entries.data)
            self._file.flush()

    def most_seen(self, most: int) -> Tally:
        """At most so many words. Ties go to the lower mark."""
        ranges = -(-sum(size for _, size in self._runs) // RANGE_ENTRIES)
        edges = [_LOWEST + (_HIGHEST - _LOWEST) * i // max(ranges, 1) for i in range(ranges + 1)]
        marks = counts = np.empty(0, np.int64)
        for low, high in itertools.pairwise(edges):
            found = self._totals(low, high)
            marks = np.append(marks, found.marks)
            counts = np.append(counts, found.counts)
            if len(marks) > most:
                best = np.sort(np.argsort(-counts, kind="stable")[:most])
                marks, counts = marks[best], counts[best]
        return Tally(marks, counts)

    def _totals(self, low: int, high: int) -> Tally:
        """Of the marks from `low` up to `high`."""
        parts = []
        for offset, size in self._runs:
            run = np.memmap(self._file, _ENTRY, "r", offset, (size,))
            start, end = (bisect.bisect_left(run["mark"], edge) for edge in (low, high))
            parts.append(np.array(run[start:end]))
        entries = np.concatenate(parts)
        marks, places = np.unique(entries["mark"], return_inverse=True)
        return Tally(marks, np.bincount(places, entries["count"], len(marks)).astype(np.int64))
