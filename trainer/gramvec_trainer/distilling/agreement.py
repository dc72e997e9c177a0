"""How well a model agrees with its teacher. Both measures hold across different spaces."""

from typing import NamedTuple

import numpy as np

from gramvec import Model
from gramvec.store.matrices import Array, unit

NEAREST = 10


class Agreement(NamedTuple):
    correlation: float  # Pearson's, between the two cosines of every pair of texts
    nearest: float  # the share of the teacher's nearest texts that are among the model's


def agreement(model: Model, texts: list[str], answers: Array) -> Agreement:
    """`answers` has the teacher's vector for each of three texts or more."""
    ours, theirs = model.embed(texts, missing="zeros"), unit(answers.astype(np.float32))
    ours, theirs = ours @ ours.T, theirs @ theirs.T
    pairs = np.triu_indices(len(texts), 1)
    a, b = (unit(cosines[pairs] - cosines[pairs].mean()) for cosines in (ours, theirs))
    count = max(1, min(NEAREST, len(texts) // 10))
    shared = _nearest(ours, count)[:, :, None] == _nearest(theirs, count)[:, None, :]
    return Agreement(float(a @ b), float(shared.any(axis=2).mean()))


def _nearest(cosines: Array, count: int) -> Array:
    np.fill_diagonal(cosines, -np.inf)
    return np.argpartition(-cosines, count, axis=1)[:, :count]
