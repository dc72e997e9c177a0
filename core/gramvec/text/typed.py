"""A query as it was typed: which stretches are plain words, and how to write over one."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .folding import fold_words, unicode_pattern

MAX_ACRONYM = 5  # letters


def _pattern(letter: str, opening: str, closing: str) -> str:
    """Words of letters alone, set off by spaces and punctuation; or else anything up to a space.

    So a code, an address or a file's name is never taken for words.
    """
    words = f"{letter}++(?:[-,;]{letter}++)*+"
    return rf"{opening}*+({words}){closing}*+(?!\S)|\S+"


_ASCII_CHUNKS = re.compile(_pattern("[a-zA-Z]", r"""[("'\[*]""", r"""[)"'\]*.,;:!?]"""))
_CHUNKS = _pattern(
    # Not the scripts that are written without spaces: there, no run of letters is one word.
    letter=r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}])[\p{L}\p{M}\u200c\u200d])",
    opening=r"[\p{Quotation_Mark}\p{Ps}¿¡*]",
    closing=r"[\p{Quotation_Mark}\p{Pe}\p{Terminal_Punctuation}…*]",
)
_PARTS = re.compile("[^-,;]+").finditer
_LAST_SIGMA = re.compile(r"σ\b").sub


class Stretch(NamedTuple):
    start: int
    end: int
    plain: bool  # whether it is letters alone, and no part of something else


def stretches(text: str, is_kept_whole: Callable[[str], bool]) -> Iterator[Stretch]:
    """`is_kept_whole` is asked about words with a hyphen or a comma between them."""
    chunks = _ASCII_CHUNKS if text.isascii() else unicode_pattern(_CHUNKS)
    for chunk in chunks.finditer(text):
        words = chunk[1]
        if words is None:
            yield Stretch(*chunk.span(), False)
        elif words.isalpha():
            yield Stretch(*chunk.span(1), True)
        else:
            parts = list(_PARTS(text, *chunk.span(1)))
            whole = len(parts) > 1 and (
                min(len(part[0]) for part in parts) < 3 or is_kept_whole(words)
            )
            if whole:
                yield Stretch(*chunk.span(1), False)
            else:
                yield from (Stretch(*part.span(), True) for part in parts)


def capitals_mark_names(text: str) -> bool:
    """They do not where most words have them, as in a title."""
    if text.islower():
        return False
    words = text.split()
    return 2 * sum(word[0].islower() for word in words) >= len(words) - 1


def is_code(word: str, shouting: bool) -> bool:
    """Whether its capitals mark an acronym or a brand, as in GFCI and iRobot."""
    if word.islower():
        return False
    if word.isupper():
        return not shouting and 1 < len(word) <= MAX_ACRONYM
    return word[1:] != word[1:].lower()


def _shared(typed: str, meant: str, at_end: bool) -> tuple[int, int]:
    """How many characters of each, from one end, spell the same once they are folded."""
    order = -1 if at_end else 1
    meant, typed_size, meant_size = meant[::order], 0, 0
    for character in typed[::order]:
        folded = fold_words(character)[::order]
        if not meant.startswith(folded, meant_size):
            break
        typed_size, meant_size = typed_size + 1, meant_size + len(folded)
    return typed_size, meant_size


def written_as(typed: str, meant: str) -> str:
    """A model's spelling of some words, in the capitals and letter forms that were typed."""
    if typed.isascii() and typed.islower():
        return meant.lower()
    typed = unicodedata.normalize("NFC", typed)
    typed_head, meant_head = _shared(typed, meant, at_end=False)
    typed_tail, meant_tail = _shared(typed[typed_head:], meant[meant_head:], at_end=True)
    head, tail = typed[:typed_head], typed[len(typed) - typed_tail :]
    middle = meant[meant_head : len(meant) - meant_tail]
    if typed.islower():
        middle = middle.lower()
    elif typed.isupper():
        return head + (middle.replace("i", "İ") if "İ" in typed else middle).upper() + tail
    if meant.islower():
        tail = tail.replace("İ", "i").lower()
    written = _LAST_SIGMA("ς", (head + middle + tail).replace("ς", "σ"))  # folding loses it
    if typed.istitle() and " " in typed:
        return " ".join(map(_with_capital, written.split(" ")))
    return _with_capital(written) if typed[0].isupper() else written


def _with_capital(word: str) -> str:
    return word[:1].title() + word[1:]
