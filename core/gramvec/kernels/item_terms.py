"""The terms by which a text's spelling is matched.

A token gives itself without its punctuation and, if it has several, its runs of letters and of
digits. So "kx-tg1032" meets "kxtg1032", and "16gb" meets "16 gb".
"""

import numpy as np

from ..store.matrices import Array
from .jit import inline, kernel
from .keys import LINE_FEED, SPACE, continues, next_of
from .simd import at, span

MAX_TERM = 64  # bytes; the rest of a longer one is dropped

_BREAK, _SILENT, _POINT, _LETTER, _DIGIT, _IDEOGRAPH = range(6)
_KINDS = np.full(256, _BREAK, np.uint8)  # of each byte
_KINDS[list(b"abcdefghijklmnopqrstuvwxyz+#")] = _KINDS[0x80:] = _LETTER
_KINDS[list(b"0123456789")] = _DIGIT
_KINDS[list(b".,")] = _POINT
_KINDS[ord("'")] = _SILENT
_KINDS[0xE4:0xEA] = _IDEOGRAPH  # each is a run of its own, as it is often a word


@inline
def _write_token(token: Array, apart: bool, out: Array, size: int) -> tuple[int, int]:
    """Write a token as one term, or its runs `apart`. Returns the new size, and the runs."""
    runs, last, length = 0, _BREAK, 0
    for i in range(len(token)):
        kind = at(_KINDS, token[i])
        if kind == _POINT:
            decimal = last == _DIGIT and i + 1 < len(token) and _KINDS[token[i + 1]] == _DIGIT
            kind = _DIGIT if decimal else _BREAK
        if kind == _BREAK:
            last = _BREAK
        if kind < _LETTER:
            continue
        if not continues(token, i):
            if kind != last or kind == _IDEOGRAPH:
                if apart and length:
                    out[np.uint64(size)], size, length = SPACE, size + 1, 0
                runs += 1
            last = kind
        if length < MAX_TERM:
            out[np.uint64(size)], size, length = token[i], size + 1, length + 1
    out[np.uint64(size)] = SPACE
    return size + (length > 0), runs


@inline
def token_end(line: Array, start: int) -> int:
    while start < len(line) and at(line, start) != SPACE and at(line, start) != LINE_FEED:
        start += 1
    return start


@inline
def write_terms(line: Array, out: Array, size: int) -> int:
    """Add a line's terms to `out`, a space after each. They take up to ``3 * len(line) + 2``."""
    start = 0
    while start < len(line):
        end = token_end(line, start)
        size, runs = _write_token(span(line, start, end), False, out, size)
        if runs > 1:
            size, _ = _write_token(span(line, start, end), True, out, size)
        start = end + 1
    return size


@kernel
def all_terms(text: bytes, out: Array, counts: Array) -> int:
    """`write_terms` for each line of tokens, with how many it has. Returns the bytes written."""
    lines, start, size = span(text, 0, len(text)), 0, 0
    for i in range(len(counts)):
        end, before = next_of(lines, start, LINE_FEED), size
        size = write_terms(span(lines, start, end), out, size)
        counts[i] = 0
        for j in range(before, size):
            counts[i] += out[j] == SPACE
        start = min(end + 1, len(lines))
    return size
