"""Giving numbers to the pieces of a text between white space, and rewriting numbered text."""

from typing import NamedTuple

from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.keys import mix, starts_with
from gramvec.kernels.simd import span
from gramvec.store.hash_table import SEED
from gramvec.store.matrices import Array

from .lines import BREAK, MAX_LINE


class Pieces(NamedTuple):
    """Room for C byte strings."""

    slots: Array  # int64[2 * C], a power of two: key << 32 | id + 1, or 0 when free
    keys: Array  # int32[C]: each piece's hash
    offsets: Array  # int64[C + 1], into `text`
    text: Array  # uint8: a line feed after each piece


class Interned(NamedTuple):
    size: int  # pieces known now
    bytes_read: int
    ids_written: int


class Expanded(NamedTuple):
    chunks_read: int
    tokens_written: int
    in_line: int  # tokens so far in the line that is still open


@inline
def _holds(pieces: Pieces, entry: int, key: int, piece: Array) -> bool:
    if entry >> 32 != key:
        return False
    after = entry & 0xFFFFFFFF
    stored = span(pieces.text, pieces.offsets[after - 1], pieces.offsets[after] - 1)
    return len(stored) == len(piece) and starts_with(stored, piece)


@kernel
def intern(pieces: Pieces, size: int, text: Array, ids: Array) -> Interned:
    """Write each piece's id, and BREAK for each line feed, until the text ends or `pieces` is full.

    `size` pieces are known so far. `text` is uint8[N], and `ids` int32[N + 1].
    """
    count = i = 0
    mask = len(pieces.slots) - 1
    while i < len(text):
        start, key = i, SEED
        while i < len(text) and (text[i] > 32 or not (text[i] == 32 or 9 <= text[i] <= 13)):
            key = mix(key, text[i])
            i += 1
        if i == start:
            ids[count] = BREAK
            count, i = count + (text[i] == 10), i + 1
            continue
        piece, key = span(text, start, i), (key ^ key >> 15) & 0x7FFFFFFF
        slot = key * 0x61C88647 >> 16 & mask
        while pieces.slots[slot] and not _holds(pieces, pieces.slots[slot], key, piece):
            slot = slot + 1 & mask
        if not pieces.slots[slot]:
            end = pieces.offsets[size]
            if size == len(pieces.keys) or end + len(piece) >= len(pieces.text):
                return Interned(size, start, count)
            for j in range(len(piece)):
                pieces.text[end + j] = piece[j]
            pieces.text[end + len(piece)] = 10
            pieces.keys[size], pieces.offsets[size + 1] = key, end + len(piece) + 1
            size += 1
            pieces.slots[slot] = key << 32 | size
        ids[count] = (pieces.slots[slot] & 0xFFFFFFFF) - 1
        count += 1
    return Interned(size, i, count)


@kernel
def expand(chunks: Array, words: Array, starts: Array, in_line: int, out: Array) -> Expanded:
    """Replace each chunk by its words, until they end or `out` is full. No line is left empty or
    longer than MAX_LINE.

    Chunk i has ``words[starts[i]:starts[i + 1]]``. `starts` is int64, and the other arrays int32.
    """
    count = 0
    for i in range(len(chunks)):
        if chunks[i] == BREAK:
            out[count] = BREAK
            count, in_line = count + (in_line > 0), 0
            continue
        start, end = starts[chunks[i]], starts[chunks[i] + 1]
        if count + 2 * (end - start) + 2 > len(out):
            return Expanded(i, count, in_line)
        for j in range(start, end):
            if in_line == MAX_LINE:
                out[count] = BREAK
                count, in_line = count + 1, 0
            out[count] = words[j]
            count, in_line = count + 1, in_line + 1
    return Expanded(len(chunks), count, in_line)
