"""Choosing the basis in which cosines are taken.

The objective sees only the products z·v, so rows z·A with context rows v·A⁻¹ fit the text equally
well for any symmetric A. Descent leaves a few directions, mostly of frequency, much longer than
the rest, and they blur every cosine. A shortens those, part of the way, which changes
every cosine. benchmarks/whitening.py measures what that gains.
"""

import dataclasses

import numpy as np

from gramvec.store.matrices import Array, slices, unit
from gramvec.writing.draft import Draft

STRENGTH = 0.15  # 0.5 would give every direction the same variance
COUNT_POWER = 0.25  # of a word's count, which scales its unit vector in the moments
FLOOR = 0.01  # of the mean variance: an empty direction is not stretched without end


def whiten(draft: Draft) -> None:
    """In place. The model's origin records it."""
    dim = draft.vectors.shape[1]
    moments = np.zeros((dim, dim))
    for part in slices(*draft.vectors.shape):
        units = unit(draft.vectors[part]) * draft.counts[part, None].astype("f4") ** COUNT_POWER
        moments += units.T @ units
    variances, axes = np.linalg.eigh(moments)
    factors = (variances / (variances.mean() + 1e-30) + FLOOR) ** -STRENGTH
    for matrix, power in ((draft.vectors, 1), (draft.ngram_rows, 1), (draft.contexts, -1)):
        if matrix is not None:
            _multiply(matrix, ((axes * factors**power) @ axes.T).astype(np.float32))
    origin = draft.metadata.origin | {"whitening": STRENGTH}
    draft.metadata = dataclasses.replace(draft.metadata, origin=origin)


def _multiply(matrix: Array, by: Array) -> None:
    for part in slices(*matrix.shape):
        matrix[part] = matrix[part] @ by
