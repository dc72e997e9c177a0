"""Helpers for vectors and large matrices."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

Array = NDArray[Any]


def slices(rows: int, width: int, cells: int = 1 << 21) -> Iterator[slice]:
    """Cut a matrix's rows into pieces that are cheap to hold in memory."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(rows, start + step)) for start in range(0, rows, step))


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length 1. Zeros stay zeros."""
    scaled: Array = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-37)[..., None]
    return scaled


def frozen(array: Array) -> Array:
    """A read-only view. Numba would compile a kernel again for a writable array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def aligned_zeros(size: int, dtype: type[np.generic]) -> Array:
    """Starting at a cache line, so that a row spans no more lines than it must."""
    array = np.zeros(size + 64, dtype)
    start = -array.ctypes.data % 64 // array.itemsize
    return array[start : start + size]


def decimals(vector: Array) -> bytes:
    """The shortest numbers that read back as the same float32, with spaces between them."""
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", b" ")
