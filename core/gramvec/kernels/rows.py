"""Arithmetic between a float32 vector and a stored row of any precision."""

import math

import numpy as np

from ..store.matrices import Array
from ..store.rows import Rows
from .jit import inline, kernel, macro
from .simd import accumulate, prefetch, products


@inline
def fetch_row(rows: Rows, row: int) -> None:
    dim = rows.values.shape[1]
    for line in range((dim * rows.values.itemsize + 63) >> 6):
        prefetch(rows.values, row * dim + line * (64 // rows.values.itemsize))
    prefetch(rows.values, row * dim + dim - 1)
    prefetch(rows.scales, row if len(rows.scales) else 0)


@inline
def scale_of(rows: Rows, row: int) -> np.float32:
    return np.float32(rows.scales[row] if len(rows.scales) else np.float32(1))


@inline
def add_row(rows: Rows, row: int, weight: float, out: Array) -> None:
    values, factor = _weighted(rows, row, weight)
    accumulate(out, (values,), (factor,))


@inline
def add_rows(rows: Rows, which: Array, weight: float, out: Array) -> None:
    """Four at a time, because reading and writing `out` costs as much as reading a row."""
    last = len(which) - 1
    for j in range(0, len(which), 4):
        a, fa = _weighted(rows, which[j], weight)
        b, fb = _weighted(rows, which[min(j + 1, last)], weight * (j + 1 <= last))
        c, fc = _weighted(rows, which[min(j + 2, last)], weight * (j + 2 <= last))
        d, fd = _weighted(rows, which[min(j + 3, last)], weight * (j + 3 <= last))
        accumulate(out, (a, b, c, d), (fa, fb, fc, fd))


@macro
def _weighted(rows: Rows, row: int, weight: float) -> tuple[Array, np.float32]:
    return rows.values[np.uint64(row)], np.float32(weight) * scale_of(rows, row)


@inline
def row_products(rows: Rows, row: int, vector: Array) -> tuple[float, float]:
    """The row's dot product with `vector`, and its length."""
    dot, square = products(rows.values[row], vector)
    scale = float(scale_of(rows, row))
    return float(dot) * scale, math.sqrt(square) * scale


@inline
def length_of(vector: Array) -> float:
    return math.sqrt(products(vector, vector)[0])


@inline
def clear(vector: Array) -> None:
    for i in range(len(vector)):
        vector[i] = 0


@inline
def rescale(vector: Array, factor: float) -> None:
    for i in range(len(vector)):
        vector[i] *= np.float32(factor)


@kernel
def sum_rows(rows: Rows, members: Array, starts: Array, out: Array) -> None:
    """Add to ``out[i]`` the rows ``members[starts[i]:starts[i + 1]]``, skipping -1."""
    for i in range(len(out)):
        for j in range(starts[i], starts[i + 1]):
            if j + 8 < len(members):
                fetch_row(rows, max(0, members[j + 8]))
            if members[j] >= 0:
                add_row(rows, members[j], 1.0, out[i])
