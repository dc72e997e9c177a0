"""Arithmetic between a float32 vector and a stored row of any precision."""

import math

import numpy as np

from ..arrays import Array, Rows
from .jit import inline, kernel
from .simd import prefetch, widen


@inline
def fetch_row(rows: Rows, row: int) -> None:
    dim = rows.values.shape[1]
    for i in range(0, dim, 64 // rows.values.itemsize):
        prefetch(rows.values, row * dim + i)
    prefetch(rows.values, row * dim + dim - 1)
    prefetch(rows.scales, row if len(rows.scales) else 0)


@inline
def scale_of(rows: Rows, row: int) -> np.float32:
    return np.float32(rows.scales[row] if len(rows.scales) else np.float32(1))


@inline
def add_row(rows: Rows, row: int, weight: float, out: Array) -> None:
    factor = np.float32(weight) * scale_of(rows, row)
    values = rows.values[row]
    for i in range(len(values)):
        out[i] += factor * widen(values[i])


@inline
def row_products(rows: Rows, row: int, vector: Array) -> tuple[float, float]:
    """The row's dot product with `vector`, and its length."""
    values = rows.values[row]
    dot = square = np.float32(0)
    for i in range(len(values)):
        value = widen(values[i])
        dot += value * vector[i]
        square += value * value
    scale = float(scale_of(rows, row))
    return float(dot) * scale, math.sqrt(square) * scale


@inline
def length_of(vector: Array) -> float:
    square = np.float32(0)
    for i in range(len(vector)):
        square += vector[i] * vector[i]
    return math.sqrt(square)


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
