"""Choosing the basis in which cosines are taken.

The objective sees only the products z·v, so rows z·A with context rows v·A⁻¹ fit the text equally
well for any symmetric A. Descent leaves a few directions, mostly of frequency, much longer than
the rest, and they blur every cosine. A shortens those, part of the way, which changes
every cosine. benchmarks/whitening.py measures what that gains.
"""

import dataclasses

import numpy as np

from gramvec.arrays import Array, slices, unit
from gramvec.contents import Contents

STRENGTH = 0.15  # 0.5 would give every direction the same variance
COUNT_POWER = 0.25  # of a word's count, which scales its unit vector in the moments
FLOOR = 0.01  # of the mean variance: an empty direction is not stretched without end


def whiten(contents: Contents) -> None:
    """In place. The model's origin records it."""
    dim = contents.vectors.shape[1]
    moments = np.zeros((dim, dim))
    for part in slices(*contents.vectors.shape):
        units = (
            unit(contents.vectors[part]) * contents.counts[part, None].astype("f4") ** COUNT_POWER
        )
        moments += units.T @ units
    variances, axes = np.linalg.eigh(moments)
    factors = (variances / (variances.mean() + 1e-30) + FLOOR) ** -STRENGTH
    for matrix, power in ((contents.vectors, 1), (contents.ngram_rows, 1), (contents.contexts, -1)):
        if matrix is not None:
            _multiply(matrix, ((axes * factors**power) @ axes.T).astype(np.float32))
    origin = contents.metadata.origin | {"whitening": STRENGTH}
    contents.metadata = dataclasses.replace(contents.metadata, origin=origin)


def _multiply(matrix: Array, by: Array) -> None:
    for part in slices(*matrix.shape):
        matrix[part] = matrix[part] @ by
