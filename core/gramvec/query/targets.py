"""From what was asked to the direction that a search looks in."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import BadInput, NoVector
from ..store.matrices import Array, unit
from ..store.metadata import Oov
from .composer import Composer
from .results import Lookup


class Target(NamedTuple):
    """What a search looks for."""

    direction: Array  # float32[dim], of length 1
    asked: Sequence[Lookup] = ()  # the words that it was made from
    query: Lookup | None = None  # if that was a single word


def word_target(found: Lookup) -> Target:
    if found.vector is None:
        raise NoVector(found.word)
    return Target(found.vector / math.sqrt(found.vector.dot(found.vector)), [found], found)


def analogy_target(
    composer: Composer, positive: list[str], negative: list[str], oov: Oov | None
) -> Target:
    found, total = [], np.zeros(composer.engine.dim, np.float32)
    for sign, words in ((1, positive), (-1, negative)):
        for word in words:
            found.append(composer.lookup(word, oov))
            total += sign * word_target(found[-1]).direction
    if (length := math.sqrt(total.dot(total))) < 1e-5:
        raise BadInput("the positive and negative words cancel out")
    return Target(total / length, found)


def vector_target(vector: Any, dim: int) -> Target:
    try:
        values = np.asarray(vector, np.float64)
    except (TypeError, ValueError):
        raise BadInput("a vector must be a list of numbers") from None
    if values.shape != (dim,):
        raise BadInput(f"a vector must be a list of {dim} numbers, not {values.size}")
    peak = np.abs(values).max()
    if not 0 < peak < math.inf:
        raise BadInput("a vector must be finite and not all zeros")
    return Target(unit((values / peak).astype(np.float32)))
