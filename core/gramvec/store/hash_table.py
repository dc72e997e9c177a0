"""Building the hash tables that kernels/table.py reads."""

from typing import Any

import numpy as np

from .matrices import Array, frozen

SEED = 2166136261  # the key of nothing
GOLDEN = 0x61C88647


def mix(key: Any, value: Any) -> Any:
    """A step of 32-bit FNV-1a, for numbers or arrays. Kernels compile this too."""
    return (key ^ value) * 16777619 & 0xFFFFFFFF


def cell_of(key: Any, cells: int) -> Any:
    return (key * GOLDEN & 0xFFFFFFFF) * cells >> 32


def build(keys: Array, values: Array, dtype: str, load: float = 0.5) -> Array:
    """Equal keys are found in the order in which they are given."""
    if not len(keys):
        return frozen(np.zeros(2, dtype))
    keys = keys.astype(np.int64)
    capacity = int(len(keys) / load) + 1
    bits = (int(values.max()) + 1).bit_length()
    places = np.arange(len(keys))
    ordered = np.sort(cell_of(keys, capacity) << 32 | places)
    order = ordered & 0xFFFFFFFF
    slots = 2 + places + np.maximum.accumulate((ordered >> 32) - places)
    table = np.zeros(max(2 + capacity, slots[-1] + 1), dtype)
    table[:2] = capacity, bits
    table[slots] = (keys[order] << bits | values[order] + 1) & np.iinfo(dtype).max
    return frozen(table)


def entries(table: Array) -> tuple[Array, Array]:
    """The keys and values of an int64 table."""
    items, bits = table[2:][table[2:] > 0], int(table[1]) & 31
    return items >> bits, (items & (1 << bits) - 1) - 1
