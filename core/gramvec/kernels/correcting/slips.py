"""How unlikely it is to type one word for another. A cost is minus the log of a chance."""

import numpy as np

from ...store.matrices import Array
from ..edits import MAX_LETTERS, base_of, is_vowel
from ..jit import inline, subroutine
from ..simd import stack

MISSING, UNDOUBLED = 5.3, 3.8
EXTRA, LIKELY_EXTRA, DOUBLED = 9.5, 7.5, 5.5  # a vowel is likely, and so is the next key
OTHER, NEARBY, OTHER_VOWEL, ACCENT = 10.0, 7.3, 6.2, 3.5
SWAPPED = 6.0
AT_START = 1.5  # more, because first letters are seldom wrong

_KEYBOARDS = (("qwertyuiop", "asdfghjkl", "zxcvbnm"), ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"))
_SOUNDING_ALIKE = ("ck", "cs", "sz", "kq", "gj", "dt", "bp", "fv", "gk", "vw")
_LETTER_BITS = 7  # these alphabets differ in their low bits


def _nearby_letters() -> Array:
    """For a letter's low bits, a row of the letters that are easily typed in its place."""
    pairs = [(a, b) for a, b in _SOUNDING_ALIKE]  # type: ignore[str-unpack]
    for rows in _KEYBOARDS:
        for row, below in zip(rows, [*rows[1:], ""], strict=True):
            for others in (row[1:], below, " " + below):
                pairs += zip(row, others, strict=False)
    near = np.zeros((1 << _LETTER_BITS, 1 << _LETTER_BITS), np.int16)
    for a, b in pairs:
        for x, y in ((ord(a), ord(b)), (ord(b), ord(a))):
            near[x % len(near), y % len(near)] = x
    return near


_NEARBY = _nearby_letters()


@inline
def _is_nearby(a: int, b: int) -> bool:
    nearby: bool = _NEARBY[a % len(_NEARBY), b % len(_NEARBY)] == a
    return nearby


@inline
def _extra(typed: Array, i: int) -> float:
    before = typed[i - 1] if i else 0
    after = typed[i + 1] if i + 1 < len(typed) else 0
    if typed[i] == before:
        return DOUBLED
    likely = is_vowel(typed[i]) or _is_nearby(typed[i], before) or _is_nearby(typed[i], after)
    return (LIKELY_EXTRA if likely else EXTRA) + AT_START * (i == 0)


@inline
def _other(typed: int, meant: int) -> float:
    if base_of(typed) == base_of(meant):
        return ACCENT
    if is_vowel(typed) and is_vowel(meant):
        return OTHER_VOWEL
    return NEARBY if _is_nearby(typed, meant) else OTHER


@subroutine
def slip_cost(typed: Array, meant: Array) -> float:
    """The cheapest way from one word to the other (int64 code points), by Damerau's distance."""
    costs, missing = stack((MAX_LETTERS + 1) ** 2, np.float64), stack(MAX_LETTERS, np.float64)
    width, costs[0] = len(meant) + 1, 0.0
    for j in range(len(meant)):
        doubled = j > 0 and meant[j] == meant[j - 1]
        missing[j] = UNDOUBLED if doubled else MISSING + AT_START * (j == 0)
        costs[j + 1] = costs[j] + missing[j]
    for i in range(len(typed)):
        extra, above, row = _extra(typed, i), i * width, (i + 1) * width
        costs[row] = costs[above] + extra
        for j in range(len(meant)):
            cost = costs[above + j]
            if typed[i] != meant[j]:
                cost += _other(typed[i], meant[j]) + AT_START * (i == 0)
                if i and j and typed[i] == meant[j - 1] and typed[i - 1] == meant[j]:
                    cost = min(cost, costs[above - width + j - 1] + SWAPPED)
            costs[row + j + 1] = min(
                cost, costs[above + j + 1] + extra, costs[row + j] + missing[j]
            )
    return np.float64(costs[len(typed) * width + len(meant)])


@inline
def letter_set(letters: Array) -> int:
    """A bit for each letter. A slip sets at most one, and clears at most one."""
    bits = 0
    for letter in letters:
        bits |= 1 << base_of(letter) % 31
    return bits


@inline
def within(a: int, b: int, slips: int) -> bool:
    """Whether two words with these sets of letters may be so few slips apart."""
    only_a, only_b = a & ~b, b & ~a
    for slip in range(3):
        only_a &= only_a - (slip < slips)  # clears the lowest bit
        only_b &= only_b - (slip < slips)
    return only_a | only_b == 0
