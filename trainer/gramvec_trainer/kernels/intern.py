"""Giving numbers to the strings between a text's white space, and rewriting numbered text."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from gramvec.kernels.jit import inline, intrinsic, kernel
from gramvec.kernels.simd import I8, at, call, eight_bytes, prefetch, stack
from gramvec.store.matrices import Array

from .key_table import KeyTable, extended, number_in, put, slot_of
from .lines import BREAK, MAX_LINE

_SPACE, _LINE_FEED = b" \n"
_EIGHT_SPACES = 0x2020202020202020
_BATCH = 64  # strings whose slots are fetched from memory together
_I64 = ir.IntType(64)


class Strings(NamedTuple):
    """Room for C distinct strings."""

    table: KeyTable
    counts: Array  # int32[C]
    offsets: Array  # uint32[C + 1], into `text`, starting with 0
    text: Array  # uint8: a line feed after each string


class Interned(NamedTuple):
    distinct: int  # -1 when there was no room for them
    ids_written: int


@intrinsic
def _before_space(_: Any, eight: Any) -> Any:
    """How many of eight bytes come before the first that is ASCII white space."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        vector = ir.VectorType(I8, 8)
        each = builder.bitcast(arguments[0], vector)
        spaces = builder.icmp_unsigned("==", each, vector([_SPACE] * 8))
        controls = builder.icmp_unsigned("<", builder.sub(each, vector([9] * 8)), vector([5] * 8))
        bits = builder.bitcast(builder.or_(spaces, controls), I8)
        return builder.zext(call(builder, "llvm.cttz.i8", I8, bits, ir.IntType(1)(0)), _I64)

    return types.int64(types.int64), emit


@inline
def _eight_at(text: Array, place: int) -> int:
    """With spaces for what lies past the end."""
    if place + 8 <= len(text):
        return eight_bytes(text, place)  # type: ignore[no-any-return]
    eight = _EIGHT_SPACES
    for i in range(len(text) - 1, place - 1, -1):
        eight = eight << 8 | at(text, i)
    return eight


@inline
def _scan(text: Array, start: int) -> tuple[int, int]:
    """The end and the key of the string that starts here. It may be empty."""
    end, key = start, 0
    while True:
        eight = _eight_at(text, end)
        length = _before_space(eight)
        end += length
        if length < 8:
            after = -1 << 8 * length
            return end, extended(key, eight & ~after | _EIGHT_SPACES & after)
        key = extended(key, eight)


@kernel
def intern(text: Array, strings: Strings, ids: Array) -> Interned:
    """Write each string's number, and BREAK for each line feed.

    `text` is uint8[N], and `ids` int32[N + 1]. `strings` is empty, and its text has N + 1 bytes.
    """
    table, distinct, count, place = strings.table, 0, 0, 0
    starts, ends, keys = stack(_BATCH, np.int64), stack(_BATCH, np.int64), stack(_BATCH, np.int64)
    while place < len(text):
        batch = 0
        while batch < _BATCH and place < len(text):
            end, key = _scan(text, place)
            prefetch(table.slots, key & len(table.slots) - 1)
            starts[batch], ends[batch], keys[batch] = place, end, key
            batch, place = batch + 1, end + 1
        for i in range(batch):
            if ends[i] > starts[i]:
                slot = slot_of(table, keys[i])
                if number_in(table, slot) < 0:
                    if distinct == len(table.keys):
                        return Interned(-1, 0)
                    put(table, slot, keys[i], distinct)
                    _keep(strings, distinct, text, starts[i], ends[i])
                    distinct += 1
                number = number_in(table, slot)
                strings.counts[np.uint64(number)] += 1
                ids[np.uint64(count)] = number
                count += 1
            if ends[i] < len(text):
                ids[np.uint64(count)] = BREAK
                count += at(text, ends[i]) == _LINE_FEED
    return Interned(distinct, count)


@inline
def _keep(strings: Strings, number: int, text: Array, start: int, end: int) -> None:
    place = at(strings.offsets, number)
    for i in range(start, end):
        strings.text[np.uint64(place)] = at(text, i)
        place += 1
    strings.text[place] = _LINE_FEED
    strings.offsets[number + 1], strings.counts[number] = place + 1, 0


@kernel
def count_words(chunk_counts: Array, chunk_words: Array, starts: Array, counts: Array) -> int:
    """Add up how often each word occurs, and return how long the text is once it is expanded.

    `chunk_words` has each chunk's words, and BREAK after them. `starts` gets where each chunk's
    begin. All are int32.
    """
    chunk = length = starts[0] = 0
    for i, word in enumerate(chunk_words):
        if word == BREAK:
            chunk += 1
            starts[chunk] = i + 1
            continue
        length += chunk_counts[chunk]
        counts[word] += chunk_counts[chunk]
    return length


@kernel
def expand(chunks: Array, chunk_words: Array, starts: Array, out: Array) -> int:
    """Replace each chunk by its words, end the last line, and return the length."""
    count = 0
    for chunk in chunks:
        if chunk == BREAK:
            out[count] = BREAK
            count += 1
            continue
        i = at(starts, chunk)
        while at(chunk_words, i) != BREAK:
            out[np.uint64(count)] = at(chunk_words, i)
            count, i = count + 1, i + 1
    out[count] = BREAK
    return count + 1


@kernel
def renumber(tokens: Array, ids: Array, limit: int, out: Array) -> int:
    """Replace each token by its id, if that is from 0 to below `limit`, and return the length.

    No line is left empty or longer than MAX_LINE. All are int32, and `tokens` ends with BREAK.
    """
    count = line_start = 0
    for token in tokens:
        if token == BREAK:
            out[count] = BREAK
            count = line_start = count + (count > line_start)
        else:
            word = at(ids, token)
            kept = np.uint64(word) < np.uint64(limit)
            if count - line_start == MAX_LINE and kept:
                out[count] = BREAK
                count = line_start = count + 1
            out[np.uint64(count)] = word
            count += int(kept)
    return count
