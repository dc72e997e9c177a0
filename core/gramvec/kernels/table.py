"""A read-only hash table from 32-bit keys to numbers, in one integer array.

Item 0 is the number of home slots and item 1 the bits that a value takes. Each later item is 0 or
``key << bits | value + 1``, cut to the item's width: an int64 table keeps whole keys, an int32
table a few check bits. Probing runs forward and never wraps, so it ends even in a damaged table.
"""

from typing import Any

from llvmlite import ir
from numba import types

from ..store import hash_table
from ..store.matrices import Array
from .blocks import lowest_bit
from .jit import inline, intrinsic
from .simd import I32, at, data, load_vector, prefetch, splat

LINE_BYTES = 64

cell_of = inline(hash_table.cell_of)


@inline
def home(table: Array, key: int) -> int:
    """The slot where the search for a key starts. It is fetched meanwhile."""
    capacity = table[0] & 0x7FFFFFFF if len(table) > 2 else 0
    slot: int = 2 + cell_of(key, capacity)
    prefetch(table, slot)
    prefetch(table, slot + LINE_BYTES // 2 // table.itemsize)  # a search often runs on so far
    return slot


@intrinsic
def _stops(_: Any, table: Any, first: Any, wanted: Any, bits: Any) -> Any:
    """A bit for each slot of the cache line from `first` on: whether it is free, or is `wanted`
    but for its value's `bits`."""
    item = ir.IntType(table.dtype.bitwidth)
    lanes = ir.VectorType(item, 8 * LINE_BYTES // item.width)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = builder.gep(data(context, builder, table, arguments[0]), [arguments[1]])
        slots, zeros = load_vector(builder, address, lanes, I32(0)), lanes(None)
        pattern, shift = (
            splat(builder, builder.trunc(each, item), lanes.count) for each in arguments[2:]
        )
        signless = builder.shl(builder.xor(slots, pattern), lanes([1] * lanes.count))
        checks = builder.lshr(builder.lshr(signless, lanes([1] * lanes.count)), shift)
        stops = builder.or_(*(builder.icmp_unsigned("==", each, zeros) for each in (slots, checks)))
        return builder.zext(builder.bitcast(stops, ir.IntType(lanes.count)), ir.IntType(64))

    return types.int64(table, types.intp, types.int64, types.int64), emit


@inline
def probe(table: Array, key: int, slot: int, limit: int) -> tuple[int, int]:
    """The next value below `limit` that may be this key's, or -1; and the slot to go on from.

    It passes other keys' slots a cache line at a time: the CPU cannot foresee how many there are.
    """
    line = LINE_BYTES // table.itemsize
    while slot < len(table):
        bits, first = table[1] & 31, slot & -line
        if first + line < len(table):
            slot += lowest_bit(
                (_stops(table, first, key << bits, bits) | 1 << line) >> slot - first
            )
        if at(table, slot) == 0:
            break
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
