"""Choosing the basis in which cosines are taken.

The objective sees only the products z·v, so rows z·A with context rows v·A⁻¹ fit the text equally
well for any symmetric A. Descent leaves a few directions, mostly of frequency, much longer than
the rest, and they blur every cosine. A shortens those, part of the way, which changes
every cosine. benchmarks/whitening.py measures what that gains.

With more dimensions than the text can fill, the weakest directions hold little but the noise of the
steps. Those are *faded*. Context rows do not make up for that, because training that goes on from
them would then move mostly in those directions.
"""

import dataclasses

import numpy as np

from gramvec.store.matrices import Array, slices, unit
from gramvec.writing.draft import Draft

STRENGTH = 0.15  # 0.5 would give every direction the same variance
COUNT_POWER = 0.25  # of a word's count, which scales its unit vector in the moments
FLOOR = 0.01  # of the mean variance: an empty direction is not stretched without end

FILLED_DIM = 100  # nothing is faded up to this dimension
MOST_FADING = 0.8  # the power of a weak direction's variance that scales it...
FADED_DIM = 300  # ...from this dimension on
# By tokens, the variance below which a direction is weak, over the mean variance. More text fills
# more directions, and in very little, the weak ones are what tells rare words apart.
WEAK = {100_000: FLOOR, 1_000_000: 1.5, 4_000_000: 1.5, 17_000_000: 1.0, 1_000_000_000: 0.3}


def whiten(draft: Draft) -> None:
    """In place. The model's origin records it."""
    dim = draft.vectors.shape[1]
    moments = np.zeros((dim, dim))
    for part in slices(*draft.vectors.shape):
        units = unit(draft.vectors[part]) * draft.counts[part, None].astype("f4") ** COUNT_POWER
        moments += units.T @ units
    variances, axes = np.linalg.eigh(moments)
    variances = variances / (variances.mean() + 1e-30) + FLOOR
    factors = variances**-STRENGTH
    faded = factors * _fading(variances, draft.counts.sum())
    scalings = ((draft.vectors, faded), (draft.ngram_rows, faded), (draft.contexts, 1 / factors))
    for matrix, scales in scalings:
        if matrix is not None:
            _multiply(matrix, ((axes * scales) @ axes.T).astype(np.float32))
    origin = draft.metadata.origin | {"whitening": STRENGTH}
    draft.metadata = dataclasses.replace(draft.metadata, origin=origin)


def _fading(variances: Array, tokens: int) -> Array:
    """A factor of at most 1 for each direction."""
    weak = np.interp(np.log(tokens), np.log(list(WEAK)), list(WEAK.values()))
    power = np.interp(np.log(len(variances)), np.log([FILLED_DIM, FADED_DIM]), [0, MOST_FADING])
    factors: Array = np.minimum(1, variances / weak) ** power
    return factors


def _multiply(matrix: Array, by: Array) -> None:
    for part in slices(*matrix.shape):
        matrix[part] = matrix[part] @ by
