"""Cutting UTF-8 text at white space, and numbering the distinct chunks."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from ..store.matrices import Array
from .blocks import lowest_bit
from .jit import inline, intrinsic, subroutine
from .keys import LINE_FEED
from .simd import I8, at, data, eight_bytes, prefetch, span, stack

STEP = 64  # bytes that are read at once, so a text must end with this many spaces
PADDING = b" " * STEP
SLOT = 4  # int64 numbers: three that hold the start of a chunk, then its id + 1, or 0 when free
KEY_BYTES = 24
WINDOW = 128  # chunks whose slots are fetched from memory together
EDGES = 2 * WINDOW + STEP
FULL = -1

_I64 = ir.IntType(64)


class ChunkTable(NamedTuple):
    """Room for C chunks. An id is a chunk's place in the order of first sight."""

    slots: Array  # int64[2 * C * SLOT], a power of two
    text: Array  # uint8: a line feed after each chunk
    offsets: Array  # int64[C + 1], into `text`
    size: Array  # int64[1]: the chunks so far
    multiplier: int  # of the hash: odd, and random so that no text can be made to collide


class Scan(NamedTuple):
    """How far `scan_on` has come in a text."""

    place: int  # of the first byte not yet read
    after_space: int  # 1 if the byte before it is white space
    edges: int  # that were listed last time; an odd one starts a chunk that has not ended


SCAN_START = Scan(0, 1, 0)


@intrinsic
def _white_space(_: Any, text: Any, place: Any) -> Any:
    """A bit for each of STEP bytes: whether it is NUL, a space, or from tab to carriage return."""
    lanes = ir.VectorType(I8, STEP)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = builder.gep(data(context, builder, text, arguments[0]), [arguments[1]])
        octets = builder.load(builder.bitcast(address, lanes.as_pointer()), align=1)
        after_tab = builder.sub(octets, lanes([9] * STEP))
        controls = builder.icmp_unsigned("<", after_tab, lanes([5] * STEP))
        spaces = builder.icmp_unsigned(
            "==", builder.or_(octets, lanes([32] * STEP)), lanes([32] * STEP)
        )
        return builder.bitcast(builder.or_(controls, spaces), _I64)

    return types.int64(text, types.intp), emit


@inline
def scan_on(text: Array, scan: Scan, edges: Array) -> Scan:
    """List the start and the end of the next chunks in `edges`, int64[EDGES]. They are some WINDOW.

    `text` is uint8, and ends with PADDING.
    """
    place, after_space, found = scan
    edges[0], found = edges[max(found - 1, 0)], found & 1
    while place + STEP <= len(text) and found < 2 * WINDOW:
        spaces = _white_space(text, place)
        changes = spaces ^ (spaces << 1 | after_space)
        while changes:
            edges[np.uint64(found)] = place + lowest_bit(changes)
            found, changes = found + 1, changes & changes - 1
        place, after_space = place + STEP, spaces >> 63 & 1
    return Scan(place, after_space, found)


@inline
def up_to_eight(text: Array, start: int, end: int) -> int:
    """The bytes from `start` on as a number, with zeros from `end` on."""
    half_shift = 4 * min(max(end - start, 0), 8)  # a shift by all 64 bits is undefined
    bytes_read: int = eight_bytes(text, start)
    return bytes_read & ~(-1 << half_shift << half_shift)


@inline
def _stirred(key: int, more: int, multiplier: int) -> int:
    return (key ^ key >> 32 ^ more) * multiplier


@inline
def _has_tail(table: ChunkTable, chunk_id: int, text: Array, start: int, end: int) -> bool:
    """Whether a stored chunk goes on as this one does, past what its slot holds."""
    stored = at(table.offsets, chunk_id)
    if at(table.offsets, chunk_id + 1) - 1 - stored != end - start:
        return False
    same = KEY_BYTES
    while start + same < end and at(table.text, stored + same) == at(text, start + same):
        same += 1
    return start + same == end


@inline
def _add(table: ChunkTable, text: Array, start: int, end: int) -> int:
    chunk_id = at(table.size, 0)
    place = at(table.offsets, chunk_id) - start
    if chunk_id + 1 == len(table.offsets) or place + end >= len(table.text):
        return FULL
    for i in range(start, end):
        table.text[np.uint64(place + i)] = at(text, i)
    table.text[place + end] = LINE_FEED
    table.offsets[chunk_id + 1] = place + end + 1
    table.size[0] = chunk_id + 1
    return chunk_id


@inline
def _id_of(table: ChunkTable, key: Array, text: Array, start: int, end: int) -> int:
    """`key` is like a slot, but ends with the place where the search starts."""
    slots, slot = table.slots, key[3]
    while at(slots, slot + 3):
        differences = at(slots, slot) ^ key[0] | at(slots, slot + 1) ^ key[1]
        if not differences | at(slots, slot + 2) ^ key[2]:
            chunk_id = at(slots, slot + 3) - 1
            if end - start < KEY_BYTES or _has_tail(table, chunk_id, text, start, end):
                return chunk_id
        slot = slot + SLOT & len(slots) - 1
    chunk_id = _add(table, text, start, end)
    for i in range(SLOT):
        slots[np.uint64(slot + i)] = key[i] if i < 3 else chunk_id + 1
    return chunk_id


@subroutine
def number_chunks(table: ChunkTable, text: Array, ids: Array) -> int:
    """Write each chunk's id (int32) and count them, or return FULL if `table` or `ids` is.

    `text` is uint8, and ends with PADDING.
    """
    edges, keys = stack(EDGES, np.int64), stack(SLOT * EDGES // 2, np.int64)
    scan, count = SCAN_START, 0
    while scan.place + STEP <= len(text):
        scan = scan_on(text, scan, edges)
        chunks = scan.edges >> 1
        if count + chunks > len(ids):
            return FULL

        for i in range(chunks):
            start, end, key = at(edges, 2 * i), at(edges, 2 * i + 1), 0
            for j in range(3):
                part = up_to_eight(text, start + 8 * j, end)
                keys[np.uint64(SLOT * i + j)] = part
                key = _stirred(key, part, table.multiplier)
            for rest in range(start + KEY_BYTES, end, 8):
                key = _stirred(key, up_to_eight(text, rest, end), table.multiplier)
            slot = key >> 32 & len(table.slots) - SLOT
            keys[np.uint64(SLOT * i + 3)] = slot
            prefetch(table.slots, slot)

        for i in range(chunks):
            sought = span(keys, SLOT * i, SLOT * i + SLOT)
            chunk_id = _id_of(table, sought, text, at(edges, 2 * i), at(edges, 2 * i + 1))
            if chunk_id == FULL:
                return FULL
            ids[np.uint64(count + i)] = chunk_id
        count += chunks
    return count
