"""How a typed word differs from a known one, in the terms that tell typos from new words."""

import unicodedata

import numpy as np

from ..store.hash_table import SEED
from ..store.matrices import Array
from .jit import inline
from .keys import character_at, mix
from .table import cell_of

MAX_LETTERS = 40

SLIP_VIEWS, SLIP_CELLS = 3, 2048

# Places in a feature vector. The first SLIP_VIEWS hold cells of a table of slips: by the letters
# alone, with the letter before, and with the one after. Then the kinds of edit, and their places.
UNACCENTED = 3  # 1 if the only fault is that several accents are left out, and all of them
DOUBLED, UNDOUBLED, EXTRA_VOWEL, EXTRA, MISSING_VOWEL, MISSING = range(4, 10)
ACCENT, OTHER_VOWEL, OTHER, SWAPPED = range(10, 14)
AT_START, AT_END, NEAR_END, ADDED_AT_END, FROM_START, FROM_END, WIDE = range(14, 21)
EDIT_FEATURES = 21

_TABULATED = 0x2000  # the alphabets end here
_BASE = np.array([ord(unicodedata.normalize("NFD", chr(c))[0]) for c in range(_TABULATED)])
_VOWEL = np.isin(_BASE, [ord(c) for c in "aeiouyıаеиоуыэюяіαεηιουω"])
_DIGIT = np.array([chr(c).isdigit() for c in range(_TABULATED)])
_BASE[ord("ı")] = ord("i")  # Turkish is often typed without it, and its capital is I
_BASE = _BASE.astype(np.int16)


@inline
def is_vowel(letter: int) -> bool:
    return letter < _TABULATED and _VOWEL[letter]


@inline
def base_of(letter: int) -> int:
    """The letter without its accent."""
    return _BASE[letter] if letter < _TABULATED else letter


@inline
def decode(word: Array, letters: Array) -> int:
    """Write a word's code points and count them; 0 if it is too long or holds a digit."""
    count = place = 0
    while place < len(word):
        letter, place = character_at(word, place)
        if count == MAX_LETTERS or (letter < _TABULATED and _DIGIT[np.uint64(letter)]):
            return 0
        letters[np.uint64(count)], count = letter, count + 1
    return count


@inline
def _is_double(word: Array, i: int) -> bool:
    before: bool = i > 0 and word[i - 1] == word[i]
    return before or (i + 1 < len(word) and word[i + 1] == word[i])


@inline
def _kind(typed: Array, i: int, meant: Array, j: int, shape: int) -> int:
    """The edit of a shape (extra, missing, other, swapped) at these places, or -1."""
    if shape == 0:
        return DOUBLED if _is_double(typed, i) else EXTRA_VOWEL if is_vowel(typed[i]) else EXTRA
    if shape == 1:
        vowel = is_vowel(meant[j])
        return UNDOUBLED if _is_double(meant, j) else MISSING_VOWEL if vowel else MISSING
    if shape == 3:
        return SWAPPED if typed[i] == meant[j + 1] and typed[i + 1] == meant[j] else -1
    if base_of(typed[i]) == base_of(meant[j]):
        return ACCENT
    return OTHER_VOWEL if is_vowel(typed[i]) and is_vowel(meant[j]) else OTHER


_TYPED = (1, 0, 1, 2, 0)  # letters that each shape takes; the last shape is no edit
_MEANT = (0, 1, 1, 2, 0)


@inline
def _name_slip(typed: Array, meant: Array, start: int, i: int, j: int, features: Array) -> None:
    """``typed[start:i]`` stands for ``meant[start:j]``. Of two edits apart, each gets a view."""
    if max(i, j) - start > 2:
        alone = 0
        before = mix(mix(mix(SEED, 4), typed[start]), meant[start])
        after = mix(mix(mix(SEED, 5), typed[i - 1]), meant[j - 1])
    else:
        alone = SEED
        for place in range(start, i):
            alone = mix(alone, typed[place])
        alone = mix(alone, 1)
        for place in range(start, j):
            alone = mix(alone, meant[place])
        before = mix(mix(alone, 2), typed[start - 1] if start else 0)
        after = mix(mix(alone, 3), typed[i] if i < len(typed) else 0)
    for view, key in enumerate((alone, before, after)):
        features[view] = cell_of(key, SLIP_CELLS)


@inline
def _accents_left_out(typed: Array, meant: Array) -> int:
    """How many, if `typed` is `meant` without any accent; otherwise 0."""
    if len(typed) != len(meant):
        return 0
    count = 0
    for i in range(len(typed)):
        if typed[i] != base_of(meant[i]):
            return 0
        count += typed[i] != meant[i]
    return count


@inline
def describe(typed: Array, meant: Array, features: Array) -> bool:
    """Count the edits into `features`, if one or two turn `meant` into `typed`.

    With the common start and end set aside, one edit opens what is left and the other closes it.
    """
    if _accents_left_out(typed, meant) > 1:  # a keyboard that lacks them: one fault, however many
        features[UNACCENTED] = features[ACCENT] = 1
        return True
    start, i, j = 0, len(typed), len(meant)
    while start < min(i, j) and typed[start] == meant[start]:
        start += 1
    while min(i, j) > start and typed[i - 1] == meant[j - 1]:
        i, j = i - 1, j - 1
    for shapes in range(19, -1, -1):
        last, first = shapes >> 2, shapes & 3
        a, b = start + _TYPED[first], start + _MEANT[first]
        a_end, b_end = i - _TYPED[last], j - _MEANT[last]
        if a_end < a or a_end - a != b_end - b:
            continue
        while a < a_end and typed[a] == meant[b]:
            a, b = a + 1, b + 1
        opening = _kind(typed, start, meant, start, first) if a == a_end else -1
        closing = _kind(typed, a, meant, b, last) if opening >= 0 and last < 4 else opening
        if closing >= 0:
            features[opening] += 1
            features[closing] += last < 4
            features[AT_START] = start == 0
            features[AT_END] = i == len(typed) and closing != SWAPPED
            features[NEAR_END] = i == len(typed) - 1
            features[ADDED_AT_END] = start == len(meant)
            features[FROM_START] = min(start, 6) / 3 - 1
            features[FROM_END] = min(len(typed) - i, 6) / 3 - 1
            features[WIDE] = max(i, j) - start > 1
            _name_slip(typed, meant, start, i, j, features)
            return True
    return False
