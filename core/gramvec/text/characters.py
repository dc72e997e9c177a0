"""What the tokenisers do with single characters, as a table for kernels/plain_chunks.py."""

import functools
import unicodedata

import numpy as np
from numpy.typing import NDArray

from .folding import TURKISH_HINTS
from .tokens import PAUSE, Tokenizer, fold, tokenize

ODD = 0  # only the tokeniser can say what becomes of a chunk that has it
DROPPED = 1  # at either end of a chunk
# Any other entry is a letter or a digit, as its token has it: UTF-8, with the first byte lowest.

_ASCII = range(0x21, 0x7F)
_ALPHABETS = range(0xA1, 0x530)  # Latin, Greek and Cyrillic
_PUNCTUATION = range(0x2010, 0x2028)


@functools.cache
def character_table(tokenizer: Tokenizer, ascii_only: bool) -> NDArray[np.uint32]:
    """By code point. The one for ASCII spares the import of Unicode's patterns."""
    table = np.full(_PUNCTUATION.stop, ODD, np.uint32)
    for code in _ASCII if ascii_only else (*_ASCII, *_ALPHABETS, *_PUNCTUATION):
        table[code] = _entry(chr(code), tokenizer)
    return table


def _entry(character: str, tokenizer: Tokenizer) -> int:
    category = unicodedata.category(character)
    if category in ("Lu", "Ll", "Nd"):
        folded = fold(character, tokenizer)
        fits = folded.isalnum() and len(folded.encode()) <= len(character.encode())
        stressed = fold(character + "я", tokenizer) != folded + "я"  # ѐ, inside a word
        if fits and not stressed and character not in TURKISH_HINTS:
            return int.from_bytes(folded.encode(), "little")
    elif category[0] in "PS":
        twice = 2 * character  # for c++
        is_pause = tokenize(character, tokenizer, pauses=True) == PAUSE  # © is only a space
        if is_pause and tokenize(f"{character}a{character} a{twice}", tokenizer) == "a a":
            return DROPPED
    return ODD
