"""Numbering well-mixed 64-bit keys, in the order in which they first come.

A key stands for its text. Two of a million texts share one about once in 30 million such sets.
"""

from typing import NamedTuple

import numpy as np

from gramvec.kernels.jit import inline
from gramvec.kernels.simd import at
from gramvec.store.matrices import Array

from .scrambling import GOLDEN, scrambled


class KeyTable(NamedTuple):
    """Room for C keys."""

    slots: Array  # int32[2 * C], a power of two: a key's number + 1, or 0 when free
    keys: Array  # int64[C], by number

    @classmethod
    def with_room(cls, keys: int) -> "KeyTable":
        room = 1 << max(keys - 1, 1).bit_length()
        return cls(np.zeros(2 * room, np.int32), np.empty(room, np.int64))


@inline
def extended(key: int, more: int) -> int:
    """The key of a sequence with one more number."""
    return np.int64(scrambled((np.uint64(key) ^ np.uint64(more)) + GOLDEN))  # type: ignore[return-value]


@inline
def slot_of(table: KeyTable, key: int) -> int:
    """The slot that holds a key, or the free one where it belongs."""
    mask = len(table.slots) - 1
    slot = key & mask
    while at(table.slots, slot) and at(table.keys, at(table.slots, slot) - 1) != key:
        slot = slot + 1 & mask
    return slot


@inline
def number_in(table: KeyTable, slot: int) -> int:
    """-1 for a free slot."""
    return at(table.slots, slot) - 1


@inline
def put(table: KeyTable, slot: int, key: int, number: int) -> None:
    table.slots[slot], table.keys[number] = number + 1, key
