"""Matrices as they are stored: float32, or float16 or int8 with a scale for each row."""

from typing import Any, NamedTuple

import numpy as np

from .matrices import Array, frozen, slices


class Rows(NamedTuple):
    """A matrix: float32 values, or float16 or int8 values with a scale for each row."""

    values: Array  # float16 is viewed as uint16, because Numba has no such type
    scales: Array

    def floats(self, which: Any = slice(None)) -> Array:
        """The chosen rows as float32."""
        values: Array = self.values[which]
        if values.dtype == np.float32:
            return values
        if values.dtype == np.uint16:
            values = values.view(np.float16)
        scaled: Array = values * self.scales[which][..., None]
        return scaled


def quantise(matrix: Array, precision: str) -> Rows:
    """Store a matrix as float32, float16 or int8."""
    if precision == "float32":
        return Rows(matrix, np.empty(0, np.float32))
    values = np.empty(matrix.shape, precision)
    scales = np.empty(len(matrix), np.float32)
    for part in slices(*matrix.shape):
        peaks = np.abs(matrix[part]).max(axis=1)
        scales[part] = np.where(peaks > 1e-30, peaks / 127, 1)
        scaled = matrix[part] / scales[part, None]
        values[part] = np.rint(scaled) if precision == "int8" else scaled
    return Rows(values if precision == "int8" else values.view(np.uint16), scales)


def float_rows(matrix: Array) -> Rows:
    return Rows(frozen(matrix), frozen(np.empty(0, np.float32)))
