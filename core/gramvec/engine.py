"""A model's tables joined to the kernels that were compiled for their types."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from .arrays import NO_FACTS, Array, Sieve
from .kernels.compose import line_vectors
from .kernels.jit import specialised
from .kernels.scan import nearest
from .layout import Tables

NO_SIEVE = Sieve(-2.0, 0, False, b"")


class Engine:
    """Nothing checks the types of the arguments after this point, so only core calls it."""

    def __init__(self, tables: Tables) -> None:
        self.lexicon = lexicon = tables.lexicon
        self.dim = lexicon.vectors.values.shape[1]
        self._searched = (tables.search, lexicon.vectors, lexicon.words, tables.letters)

    @cached_property
    def line_vectors(self) -> Callable[..., int]:
        out = np.empty(0, np.float32)
        return specialised(line_vectors, self.lexicon, b"", True, 0, out, NO_FACTS)

    @cached_property
    def _nearest(self) -> Callable[..., None]:
        floats, ids = np.empty(0, np.float32), np.empty(0, np.int64)
        return specialised(nearest, *self._searched, floats, NO_SIEVE, 0.0, floats, ids, floats)

    def vectors(
        self, lines: bytes, count: int, repair: bool, pooling: int = 0, facts: Array = NO_FACTS
    ) -> tuple[Array, int]:
        """A row for each line, and how many of them are no vector."""
        out = np.empty((count, self.dim), np.float32)
        return out, self.line_vectors(self.lexicon, lines, repair, pooling, out.ravel(), facts)

    def nearest(
        self, query: Array, k: int, sieve: Sieve = NO_SIEVE, reach: float = math.inf
    ) -> tuple[Array, Array]:
        """Ids and scores of the k words nearest to a unit float32 vector, best first."""
        ids, scores = np.empty(k, np.int64), np.empty(k, np.float32)
        closeness = np.empty(len(self._searched[0].radii), np.float32)
        self._nearest(*self._searched, query, sieve, reach, closeness, ids, scores)
        return ids, scores
