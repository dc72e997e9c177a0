"""Tokenising the chunks that need no rule but a table of characters: most of any European text.

A plain chunk is words and punctuation, where the characters on either side of each mark settle
whether it joins them.
"""

import numpy as np

from ..store.matrices import Array
from ..text.characters import DROPPED, ODD
from ..text.tokens import PAUSE
from .jit import inline, kernel
from .simd import at, span

_SPACE, _LINE_FEED, _PERCENT, _B = b" \n%b"
_HYPHEN, _AMPERSAND, _APOSTROPHE, _POINT, _COMMA, _UNDERSCORE = b"-&'.,_"
_ZERO, _NINE = b"09"
_ENDINGS = tuple(b"stdlmrv")  # after which an apostrophe always joins: it's, don't, we'll
_CURLY_APOSTROPHE, _EN_DASH, _EM_DASH = (int.from_bytes(mark.encode(), "big") for mark in "’–—")
_PARTS, _UNSURE = 0, -1
_PAUSE = ord(PAUSE)


@inline
def is_white(byte: int) -> bool:
    return byte | _SPACE == _SPACE or 9 <= byte <= 13


@inline
def _character(characters: Array, text: Array, place: int) -> tuple[int, int]:
    """The table's entry for the character here, and its size. What is not UTF-8 is odd."""
    code, size = at(text, place), 1
    if code >= 0x80:
        size = 2 if code < 0xE0 else 3
        if not (0xC2 <= code <= 0xDF or code == 0xE2) or place + size > len(text):
            return ODD, 1
        code &= 0x1F
        for i in range(place + 1, place + size):
            if at(text, i) & 0xC0 != 0x80:
                return ODD, 1
            code = code << 6 | at(text, i) & 0x3F
    return (at(characters, code) if code < len(characters) else ODD), size


@inline
def _put(out: Array, size: int, byte: int) -> int:
    out[np.uint64(size)] = byte
    return size + 1


@inline
def _joint(gap: Array, marks: int, before: int, after: int) -> int:
    """The byte with which so many punctuation marks join two characters, _PARTS or _UNSURE."""
    mark = 0
    for i in range(len(gap)):
        if at(gap, i) == _UNDERSCORE:
            return _UNSURE
        mark = (mark << 8 | at(gap, i)) & 0xFFFFFF
    if marks > 1:
        return _PARTS
    digits = (_ZERO <= before <= _NINE) + (_ZERO <= after <= _NINE)
    if mark in (_HYPHEN, _AMPERSAND) or (mark in (_POINT, _COMMA) and digits == 2):
        return mark
    if mark in (_APOSTROPHE, _CURLY_APOSTROPHE):
        return _APOSTROPHE if after in _ENDINGS else _UNSURE
    if mark == _POINT:
        return _PARTS if digits else _UNSURE
    return _PARTS if mark < 0x80 or mark in (_EN_DASH, _EM_DASH) else _UNSURE


@inline
def _put_plain(characters: Array, chunk: Array, pauses: bool, out: Array, size: int) -> int:
    """Write a chunk's tokens at `size`, and return the new size; or -1 if the chunk is odd."""
    place = dropped = gap_start = 0
    before = 0  # the entry of the last letter or digit
    while place < len(chunk):
        entry, step = _character(characters, chunk, place)
        if entry == ODD:
            return -1
        if entry == DROPPED:
            dropped += 1
        else:
            joint = _PARTS
            if dropped and before:
                joint = _joint(span(chunk, gap_start, place), dropped, before, entry)
                if joint == _UNSURE:
                    return -1
                size = _put(out, size, _SPACE if joint == _PARTS else joint)
            if dropped and pauses and joint == _PARTS:
                size = _put(out, _put(out, size, _PAUSE), _SPACE)
            before, dropped, gap_start = entry, 0, place + step
            while entry:
                size, entry = _put(out, size, entry & 0xFF), entry >> 8
        place += step
    if dropped and pauses:
        size = _put(out, _put(out, size, _SPACE), _PAUSE)
    return size


@kernel
def cut_plain(
    characters: Array, data: bytes, pauses: bool, out: Array, odd: Array
) -> tuple[int, int]:
    """Write the text's tokens into `out` with ``%b`` for each odd chunk, and those chunks into
    `odd`, each with a line feed. Returns the two sizes.

    Both are uint8. `out` has twice the text's length and 2 more, and `odd` its length and 1.
    """
    text = span(data, 0, len(data))
    start = size = odd_size = 0
    while start < len(text):
        if is_white(at(text, start)):
            size = _put(out, size, _LINE_FEED if at(text, start) == _LINE_FEED else _SPACE)
            start += 1
            continue
        end = start + 1
        while end < len(text) and not is_white(at(text, end)):
            end += 1
        plain_size = _put_plain(characters, span(text, start, end), pauses, out, size)
        if plain_size >= 0:
            size = plain_size
        else:
            size = _put(out, _put(out, size, _PERCENT), _B)
            for i in range(start, end):
                odd_size = _put(odd, odd_size, at(text, i))
            odd_size = _put(odd, odd_size, _LINE_FEED)
        start = end
    return size, odd_size
