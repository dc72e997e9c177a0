"""A word's vector from the words around its uses. Rare words and examples both get theirs here.

Each known word nearby says how it differs from the words of an average text. The sum of that goes
through one matrix, which training fits on known words (à la carte: Khodak et al. 2018), and gives
the direction in which the word differs from a typical word. Without a matrix, the sum itself does.
"""

import math

import numpy as np

from ..kernels.records import frequency_weight
from ..kernels.surroundings import add_surroundings
from ..store.matrices import Array, frozen, slices, unit
from ..store.ragged import Ragged
from ..store.rows import Rows

AVERAGED_WORDS = 50_000  # the commonest


class ContextFormula:
    """For one vocabulary. Only `matrix` (float32[D, D]) is stored: the rest follows from rows."""

    def __init__(self, vectors: Rows, counts: Array, matrix: Array | None) -> None:
        self._vectors, self._counts, self.matrix = vectors, counts, matrix
        self._tokens = max(1.0, counts.sum(dtype=np.float64))
        size, dim = min(len(counts), AVERAGED_WORDS), vectors.values.shape[1]
        shares = counts[:size] * self._weights(slice(size))
        shares /= max(shares.sum(), 1e-30)
        self._centre, self.typical = np.zeros((2, dim), np.float32)
        for part in slices(size, dim):
            units = unit(vectors.floats(part))
            self._centre += shares[part] @ units
            self.typical += units.sum(axis=0) / size
        # How far a word's unit vector usually lies from the typical one.
        self._spread = math.sqrt(max(0.0, 1 - float(self.typical @ self.typical)))

    def _weights(self, ids: Array | slice) -> Array:
        weights: Array = frequency_weight(self._counts[ids], self._tokens)
        return weights

    def hints(self, ids: Array | slice) -> Array:
        """What each of these known words says of a word near it. Common words say less."""
        hints: Array = unit(self._vectors.floats(ids)) - self._centre
        hints *= self._weights(ids)[:, None]
        return hints

    @staticmethod
    def sums(hints: Rows, tokens: Array, uses: Ragged) -> Array:
        """For each word of `uses`, the sum of the hints around its places in `tokens`.

        A token is a row of `hints`. A larger one says nothing, and a negative one ends a line.
        """
        sums = np.zeros((len(uses.starts) - 1, hints.values.shape[1]), np.float32)
        add_surroundings(hints, frozen(tokens), frozen(uses.items), frozen(uses.starts), sums)
        return sums

    def vectors(self, sums: Array) -> Array:
        """Unit vectors from `sums`. Zeros stay zeros."""
        directions = unit(sums if self.matrix is None else sums @ self.matrix)
        vectors: Array = unit(self.typical + self._spread * directions)
        vectors[~sums.any(axis=1)] = 0
        return vectors
