"""What the tokenisers do with single characters, as a table for kernels/plain_chunks.py."""

import functools
import unicodedata

import numpy as np
from numpy.typing import NDArray

from .folding import TURKISH_HINTS
from .tokens import PAUSE, Tokenizer, fold, tokenize

ODD = 0  # only the tokeniser can say what becomes of a chunk that has it
DROPPED = 1  # punctuation
# Any other entry is a letter or a digit, as its token has it: UTF-8, with the first byte lowest.

_LETTERS = ("Lu", "Ll", "Nd")
_ASCII = range(0x21, 0x7F)
_ALPHABETS = range(0xA1, 0x530)  # Latin, Greek and Cyrillic
_PUNCTUATION = range(0x2010, 0x2028)


@functools.cache
def character_table(tokenizer: Tokenizer, ascii_only: bool) -> NDArray[np.uint32]:
    """By code point. The one for ASCII spares the import of Unicode's patterns."""
    codes = _ASCII if ascii_only else (*_ASCII, *_ALPHABETS, *_PUNCTUATION)
    letters = [chr(code) for code in codes if unicodedata.category(chr(code)) in _LETTERS]
    marks = [chr(code) for code in codes if unicodedata.category(chr(code))[0] in "PS"]
    table = np.full(_PUNCTUATION.stop, ODD, np.uint32)

    # A letter is tried at the end of a word and inside one, where ѐ loses its accent.
    following = "a" if ascii_only else "я"
    trials = "\n".join(f"{letter} {letter}{following}" for letter in letters)
    for letter, result in zip(letters, fold(trials, tokenizer).split("\n"), strict=True):
        folded, inside = result.split(" ", 1)
        fits = folded.isalnum() and len(folded.encode()) <= len(letter.encode())
        if fits and inside == folded + following and letter not in TURKISH_HINTS:
            table[ord(letter)] = int.from_bytes(folded.encode(), "little")

    # A mark is tried around a word, and twice after one, as in c++.
    trials = "\n".join(f"{mark}a{mark} a{mark}{mark}" for mark in marks)
    for mark, result in zip(marks, tokenize(trials, tokenizer, True).split("\n"), strict=True):
        if result.split() == [PAUSE, "a", PAUSE, "a", PAUSE]:
            table[ord(mark)] = DROPPED
    return table
