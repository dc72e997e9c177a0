"""Giving numbers to the strings between a text's white space, and rewriting numbered text."""

from typing import NamedTuple

import numpy as np

from gramvec.kernels.chunks import EDGES, SCAN_START, STEP, scan_on, up_to_eight
from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.keys import LINE_FEED
from gramvec.kernels.simd import at, prefetch, stack
from gramvec.store.matrices import Array

from .key_table import KeyTable, extended, number_in, put, slot_of
from .lines import BREAK, MAX_LINE


class Strings(NamedTuple):
    """Room for C distinct strings."""

    table: KeyTable
    counts: Array  # int32[C]
    offsets: Array  # uint32[C + 1], into `text`, starting with 0
    text: Array  # uint8: a line feed after each string


class Interned(NamedTuple):
    distinct: int  # -1 when there was no room for them
    ids_written: int


@inline
def _key_of(text: Array, start: int, end: int) -> int:
    key = extended(0, up_to_eight(text, start, end))
    for rest in range(start + 8, end, 8):
        key = extended(key, up_to_eight(text, rest, end))
    return key


@inline
def _note_line_ends(text: Array, start: int, end: int, ids: Array, count: int) -> int:
    """Add a BREAK for each line feed in this white space, and return the new count."""
    while start < end:
        ids[np.uint64(count)] = BREAK
        count, start = count + (at(text, start) == LINE_FEED), start + 1
    return count


@kernel
def intern(text: Array, strings: Strings, ids: Array) -> Interned:
    """Write each string's number, and BREAK for each line feed.

    `text` is uint8[N], and ends with PADDING. `ids` is int32[N]. `strings` is empty, and its text
    has N bytes.
    """
    table, edges, keys = strings.table, stack(EDGES, np.int64), stack(EDGES // 2, np.int64)
    scan, distinct, count, end = SCAN_START, 0, 0, 0
    while scan.place + STEP <= len(text):
        scan = scan_on(text, scan, edges)
        for i in range(scan.edges >> 1):
            keys[i] = _key_of(text, at(edges, 2 * i), at(edges, 2 * i + 1))
            prefetch(table.slots, keys[i] & len(table.slots) - 1)
        for i in range(scan.edges >> 1):
            count = _note_line_ends(text, end, at(edges, 2 * i), ids, count)
            end, slot = at(edges, 2 * i + 1), slot_of(table, keys[i])
            if number_in(table, slot) < 0:
                if distinct == len(table.keys):
                    return Interned(-1, 0)
                put(table, slot, keys[i], distinct)
                _keep(strings, distinct, text, at(edges, 2 * i), end)
                distinct += 1
            number = number_in(table, slot)
            strings.counts[np.uint64(number)] += 1
            ids[np.uint64(count)] = number
            count += 1
    return Interned(distinct, _note_line_ends(text, end, len(text), ids, count))


@inline
def _keep(strings: Strings, number: int, text: Array, start: int, end: int) -> None:
    place = at(strings.offsets, number)
    for i in range(start, end):
        strings.text[np.uint64(place)] = at(text, i)
        place += 1
    strings.text[place] = LINE_FEED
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
