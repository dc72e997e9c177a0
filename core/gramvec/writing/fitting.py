"""Finding, by least squares, n-gram rows that compose given vectors."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ..store.arrays import Ngrams, mean_divisor
from ..store.matrices import Array, slices, unit
from . import hashing
from .draft import Draft
from .invented_words import invented

MAX_WORDS = 300_000  # that a fit looks at, the commonest
ITERATIONS = 12


def composer(words: list[str], ngrams: Ngrams) -> sparse.csr_array:
    """The matrix that takes n-gram rows to these words' vectors, as if they were all unseen."""
    found = hashing.ngram_rows([word.encode() for word in words], ngrams)
    known = found.known()
    shares = 1 / np.maximum(1, mean_divisor(ngrams.rule.buckets, known.lengths, found.lengths))
    parts = (shares.astype(np.float32).repeat(known.lengths), known.items, known.starts)
    return sparse.csr_array(parts, (len(words), len(ngrams.rows.values)))


def composed(words: list[str], draft: Draft) -> Array:
    vectors: Array = composer(words, draft.ngrams()) @ draft.ngram_rows
    return vectors


def fit(words: list[str], targets: Array, ngrams: Ngrams, rows: Array, ridge: float) -> None:
    """Move `rows` so that the words compose their targets. `ridge` holds each row back."""
    full = composer(words, ngrams)
    used, places = np.unique(full.indices, return_inverse=True)
    if not len(used):
        return
    matrix = sparse.csr_array((full.data, places, full.indptr), (len(words), len(used)))
    solve = ridge_solver(matrix, ridge, ITERATIONS)
    for part in slices(targets.shape[1], len(used), cells=1 << 23):  # columns are independent
        wanted = matrix.T @ (targets[:, part] - matrix @ rows[used, part])
        rows[used, part] += solve(wanted)


def ridge_solver(matrix: sparse.csr_array, ridge: float, steps: int) -> Callable[[Array], Array]:
    """What nearly solves ``(matrix.T @ matrix + ridge) @ x = wanted``, by conjugate gradients."""
    transposed = matrix.T.tocsr()
    diagonal = (matrix.power(2).sum(axis=0) + ridge).astype(np.float32)[:, None]

    def normal(flat: Array) -> Array:
        x = flat.reshape(len(diagonal), -1)
        product: Array = transposed @ (matrix @ x) + np.float32(ridge) * x
        return product.ravel()

    def scaled(flat: Array) -> Array:
        quotient: Array = flat.reshape(len(diagonal), -1) / diagonal
        return quotient

    def solve(wanted: Array) -> Array:
        shape = (wanted.size, wanted.size)
        system, scaling = (linalg.LinearOperator(shape, f, dtype="f4") for f in (normal, scaled))
        solution: Array = linalg.cg(system, wanted.ravel(), maxiter=steps, M=scaling)[0]
        return solution.reshape(wanted.shape)

    return solve


def imitate(source: Draft, copy: Draft) -> None:
    """Adjust the rows of a copy with fewer or folded n-grams, so that it composes as the source
    does. A word that the copy has lost aims at the vector that it had."""
    real = source.words[:MAX_WORDS]
    words = real + invented(real, len(real), seed=1)
    targets = composed(words, source)
    targets[len(copy.words) : len(real)] = source.vectors[len(copy.words) : len(real)]
    fit(words, targets, copy.ngrams(), copy.ngram_rows, ridge=0.01)


def mean_cosine(a: Array, b: Array) -> float | None:
    """Over the rows of `a` that are not zeros."""
    cosines = np.einsum("ij,ij->i", unit(a), unit(b))[a.any(axis=1)]
    return round(float(cosines.mean()), 4) if len(cosines) else None
