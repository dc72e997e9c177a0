"""A read-only hash table from 32-bit keys to numbers, in one integer array.

Item 0 is the number of home slots and item 1 the bits that a value takes. Each later item is 0 or
``key << bits | value + 1``, cut to the item's width: an int64 table keeps whole keys, an int32
table a few check bits. Probing runs forward and never wraps, so it ends even in a damaged table.
"""

from ..store import hash_table
from ..store.matrices import Array
from .jit import inline
from .simd import at, prefetch

cell_of = inline(hash_table.cell_of)


@inline
def home(table: Array, key: int) -> int:
    """The slot where the search for a key starts. It is fetched meanwhile."""
    capacity = table[0] & 0x7FFFFFFF if len(table) > 2 else 0
    slot: int = 2 + cell_of(key, capacity)
    prefetch(table, slot)
    return slot


@inline
def probe(table: Array, key: int, slot: int, limit: int) -> tuple[int, int]:
    """The next value below `limit` that may be this key's, or -1; and the slot to go on from."""
    while slot < len(table) and at(table, slot) != 0:
        bits = table[1] & 31
        value = (at(table, slot) ^ key << bits) & (1 << 8 * table.itemsize - 1) - 1
        slot += 1
        if value >> bits == 0 and 0 < value <= limit:
            return value - 1, slot
    return -1, slot


@inline
def find(table: Array, key: int, slot: int, limit: int) -> int:
    """`probe` for an int64 table, whose keys are distinct. It looks at four slots at once,
    because a guess at where the search ends is wrong too often."""
    if slot + 4 > len(table):
        return probe(table, key, slot, limit)[0]
    bits = table[1] & 31
    value, full = 0, True
    for i in range(4):
        item = at(table, slot + i) ^ key << bits
        value |= item if item >> bits == 0 else 0
        full &= at(table, slot + i) != 0
    if full & (value == 0):
        return probe(table, key, slot + 4, limit)[0]
    return value - 1 if value <= limit else -1
