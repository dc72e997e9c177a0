"""Tokenisers. A model stores the name of its own, and queries go through the same code."""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import Literal, NamedTuple

Tokenizer = Literal["words", "whitespace"]

_SPACES = str.maketrans("\t\v\f\r\0", "     ")  # with " " and "\n", where fastText splits


def _token_pattern(letter: str, digit: str, extra: str = "") -> str:
    """Runs of letters and digits, with what joins them in usb-c, don't, at&t, 3.5mm and c++."""
    run = f"[{letter}{digit}]++"
    joint = rf"(?:[-'&]|(?<=[{digit}])[.,](?=[{digit}]))"
    return rf"{run}(?:{joint}{run})*+(?:(?<=[a-z])(?:\+\+|\#)(?![{letter}]))?|\n{extra}"


_ASCII_TOKENS = re.compile(_token_pattern("a-z", "0-9")).findall


class _UnicodeRules(NamedTuple):
    invisible: Callable[[str, str], str]
    unspaced: Callable[[Callable[..., str], str], str]
    tokens: Callable[[str], list[str]]


@functools.cache
def _unicode_rules() -> _UnicodeRules:
    import regex  # slow to import, and ASCII text does not need it

    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+"
    token = _token_pattern(r"\p{L}\p{M}", r"\p{N}", r"|\p{Extended_Pictographic}")
    return _UnicodeRules(
        regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640]+").sub,  # with Arabic tatweel
        regex.compile(unspaced).sub,
        regex.compile(token).findall,
    )


# NFKC would glue "TM" to a brand.
_BEFORE = [("\u200b", " "), ("™", " "), ("®", " "), ("©", " "), ("´", "'")]
# Case folding leaves a dot on the i of "İstanbul", and NFKC takes a Thai vowel apart.
_AFTER = [("’", "'"), ("ʼ", "'"), ("‐", "-"), ("i\u0307", "i"), ("\u0e4d\u0e32", "\u0e33")]


def fold(text: str) -> str:
    """Give text one spelling: NFKC, folded case, no invisible characters."""
    if text.isascii():
        return text.lower()
    for old, new in _BEFORE:
        text = text.replace(old, new)
    text = _unicode_rules().invisible("", text)
    text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold())
    for old, new in _AFTER:
        text = text.replace(old, new)
    return text


def _segment(run: re.Match[str]) -> str:
    """Chinese and Japanese have no spaces, so ICU's dictionary finds their words."""
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(run[0], 'und'))} "


def tokenize(text: str, tokenizer: Tokenizer) -> str:
    """The text's tokens with spaces between them. Line feeds stay where they were."""
    if tokenizer == "whitespace":
        return text.translate(_SPACES)
    text = fold(text)
    if text.isascii():
        return " ".join(_ASCII_TOKENS(text))
    rules = _unicode_rules()
    return " ".join(rules.tokens(rules.unspaced(_segment, text)))


def letters_only(word: str) -> bool:
    """Whether a word is all letters, counting the vowel signs and accents on them."""
    return word.isalpha() or all(unicodedata.category(char)[0] in "LM" for char in word)
