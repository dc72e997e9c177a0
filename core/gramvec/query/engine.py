"""A model's tables joined to the kernels that were compiled for their types."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels.jit import specialised
from ..kernels.pinning import pinned
from ..kernels.pooling import text_vectors
from ..kernels.records import NO_FACTS, ScanFilters, Source
from ..kernels.scan import mark_passing, nearest
from ..store.arrays import Lexicon
from ..store.matrices import Array, frozen
from ..store.schema import Tables
from ..store.words import letter_flags, pack
from .word_kernels import WordKernels

NO_SCAN_FILTERS = ScanFilters(-2.0, 0, False, b"")
_FLOATS, _INTEGERS = np.empty(0, np.float32), np.empty(0, np.int64)


class Pooled(NamedTuple):
    vectors: Array  # float32[texts, dim]; zeros for a text with no vector
    unanswered: int  # texts with no vector
    sources: Array  # int64[len(Source)]: tokens by where their vectors came from


class Engine:
    """Nothing checks the types of the arguments after this point, so only core calls it."""

    def __init__(self, tables: Tables) -> None:
        lexicon = tables.lexicon
        self.word_kernels = WordKernels(lexicon)
        self.dim = lexicon.vectors.values.shape[1]
        self._clusters = len(tables.search.radii)
        groups = (tables.search, lexicon.vectors, lexicon.words)
        self._searched = (*map(pinned, groups), tables.letters)

    @cached_property
    def _text_kernel(self) -> Callable[..., int]:
        return specialised(text_vectors, self.lexicon_for(0), b"", 0, True, _FLOATS, _INTEGERS)

    @cached_property
    def _scan_kernel(self) -> Callable[..., None]:
        scratch = (_FLOATS, _INTEGERS, _FLOATS)
        return specialised(nearest, *self._searched, _FLOATS, NO_SCAN_FILTERS, 0.0, *scratch)

    def lexicon_for(self, means: int) -> Lexicon:
        return self.word_kernels.whole_lexicon() if means else self.word_kernels.lexicon

    def words(self, lines: bytes, count: int, means: int, facts: Array = NO_FACTS) -> Array:
        """A row for each line, or zeros. A line of several tokens is pooled as a text."""
        rows = np.empty((count, self.dim), np.float32)
        if self.word_kernels.compose(lines, means, rows.ravel(), facts) and b" " in lines:
            words = lines.split(b"\n")
            several = [i for i in np.flatnonzero(~rows.any(axis=1)).tolist() if b" " in words[i]]
            texts = b"\n".join([words[i] for i in several])
            rows[several] = self.texts(texts, len(several), means, True).vectors
        return rows

    def texts(self, lines: bytes, count: int, means: int, weighted: bool) -> Pooled:
        rows, sources = np.empty((count, self.dim), np.float32), np.zeros(len(Source), np.int64)
        unanswered = self._text_kernel(
            self.lexicon_for(means), lines, means, weighted, rows.ravel(), sources
        )
        return Pooled(rows, unanswered, sources)

    def nearest(
        self, query: Array, k: int, filters: ScanFilters = NO_SCAN_FILTERS, reach: float = math.inf
    ) -> tuple[Array, Array]:
        """Ids and scores of the k words nearest to a unit float32 vector, best first."""
        ids, scores = np.empty(k, np.int64), np.empty(k, np.float32)
        closeness = np.empty(self._clusters, np.float32)
        self._scan_kernel(*self._searched, query, filters, reach, closeness, ids, scores)
        return ids, scores

    @staticmethod
    def passing(words: list[str], counts: Array, filters: ScanFilters) -> Array:
        """Which of any words the filters keep: those of the scan, on a vocabulary of their own."""
        packed = pack([word.encode() for word in words])
        packed = packed._replace(counts=frozen(counts.astype(np.int64)))
        kept = np.empty(len(words), bool)
        mark_passing(filters, packed, letter_flags(words), kept)
        return kept
