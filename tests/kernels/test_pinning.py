"""A pinned tuple reads as the tuple does."""

import gc
from typing import NamedTuple

import numpy as np

from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.pinning import pinned


class Inner(NamedTuple):
    cube: np.ndarray
    flag: bool


class Outer(NamedTuple):
    count: int
    inner: Inner
    share: float
    empty: np.ndarray


@inline
def corner(inner):
    return inner.cube[1, 2, 3] * (2 if inner.flag else 1) + inner.cube[1].shape[0]


@kernel
def read(outer):
    return outer.count + corner(outer.inner) + outer.share + len(outer.empty)


def test_fields_of_every_kind():
    for flag, expected in ((True, 41.5), (False, 18.5)):
        outer = Outer(-8, Inner(np.arange(24, dtype="i2").reshape(2, 3, 4), flag), 0.5, np.empty(0))
        assert read(outer) == expected
        address = pinned(outer)
        del outer
        gc.collect()
        assert read(address) == expected and address.share == 0.5
