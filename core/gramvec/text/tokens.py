"""Tokenisers. A model stores the name of its own, and queries go through the same code.

No rule looks across ASCII white space, so a text's tokens are those of its chunks, one after
another. The trainer and `embed` rely on that to tokenise each distinct chunk only once.
"""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import Literal

from .folding import fold_words, fold_words_1, substituted, unicode_pattern

Tokenizer = Literal["words", "words-1", "whitespace"]  # "words-1" is format version 1's "words"

PAUSE = "."  # stands for punctuation, which no phrase may cross; only "whitespace" has such a token

_SPACES = str.maketrans("\t\v\f\r\0", "     ")  # with " " and "\n", where fastText splits


def _token_pattern(letter: str, digit: str, joints: str = "", symbols: str = "") -> str:
    """Runs of letters and digits, with what joins them in usb-c, don't, at&t, 3.5mm and c++."""
    run = f"[{letter}{digit}]++"
    joint = rf"(?:[-'&]|(?<=[{digit}])[.,](?=[{digit}]){joints})"
    return rf"{run}(?:{joint}{run})*+(?:(?<=[a-z])(?:\+\+|\#)(?![{letter}]))?|\n{symbols}"


_ASCII_TOKEN_1 = _token_pattern("a-z", "0-9")
_TOKEN_1 = _token_pattern(r"\p{L}\p{M}", r"\p{N}", symbols=r"|\p{Extended_Pictographic}")
_UNSPACED_1 = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+"

# As in Unicode's word boundaries (UAX 29): hard_drive, node.js, col·lecció, צה"ל, and flags.
_ASCII_TOKEN = _token_pattern("a-z", "0-9", r"|_++|(?<=[a-z])\.(?=[a-z])")
_TOKEN = _token_pattern(
    r"\p{L}\p{M}",
    r"\p{N}",
    joints=r'|_++|(?<=\p{Ll})[.·](?=\p{Ll})|(?<=[א-ת])"(?=[א-ת])',
    symbols=r"|\p{Regional_Indicator}{2}|\p{Extended_Pictographic}",
)
_UNSPACED = _UNSPACED_1 + r"|\p{Line_Break=Complex_Context}+"  # Thai, Lao, Khmer, Burmese

# An apostrophe between a consonant and a vowel stands for a dropped vowel, and ends a word. What
# follows must be long enough to tell it from an ending (İzmir'e), unless no word could come before.
_VOWEL = "[aeiouyhàâäæéèêëíìîïóòôöœúùûü]"
_CONSONANT = "[b-df-hj-np-tv-xzç]"
_ELISION = re.compile(
    rf"""'(?={_VOWEL})(?:
        (?<=qu')                                            # qu'il, jusqu'à
      | (?<={_CONSONANT}')(?<![^\W_]{{2}}')                 # l'homme, j'ai
      | (?<={_CONSONANT}')(?<![^\W_]{{7}}')(?=[^\W\d_]{{3}})  # dell'arte, but not aujourd'hui
    )""",
    re.VERBOSE,
)


def fold(text: str, tokenizer: Tokenizer) -> str:
    """The text spelt as its tokens are, but not cut."""
    if tokenizer == "whitespace":
        return text
    return fold_words(text) if tokenizer == "words" else fold_words_1(text)


def tokenize(text: str, tokenizer: Tokenizer, pauses: bool = False) -> str:
    """The text's tokens with spaces between them. Line feeds stay where they were.

    With `pauses`, each run of punctuation that is dropped leaves a PAUSE.
    """
    if tokenizer == "whitespace":
        return text.translate(_SPACES)
    text = _separated(text) if tokenizer == "words" else _separated_1(text)
    found = _finder(tokenizer, text.isascii(), pauses)(text)
    return " ".join([token or PAUSE for token in found] if pauses else found)


@functools.cache
def _finder(tokenizer: Tokenizer, ascii_only: bool, pauses: bool) -> Callable[[str], list[str]]:
    """Finds the tokens, and an empty string for each pause."""
    for_ascii, for_any = (
        (_ASCII_TOKEN, _TOKEN) if tokenizer == "words" else (_ASCII_TOKEN_1, _TOKEN_1)
    )
    token = for_ascii if ascii_only else for_any
    gap = r"[^ \t-\r\0]"
    pattern = f"({token})|{gap}(?:(?!{token}){gap})*+" if pauses else token
    if ascii_only:
        return re.compile(pattern).findall
    return functools.partial(unicode_pattern(pattern).findall, concurrent=False)


def _separated(text: str) -> str:
    """Folded, and with spaces between words that are written without."""
    text = fold_words(text)
    if not text.isascii():
        text = substituted(_UNSPACED, lambda run: f" {_settled(run[0])} ", text)
    return _ELISION.sub(" ", text)


def _separated_1(text: str) -> str:
    text = fold_words_1(text)
    if text.isascii():
        return text
    return substituted(_UNSPACED_1, lambda run: f" {' '.join(_segments(run[0]))} ", text)


def _segments(run: str) -> list[str]:
    """The words of a script that has no spaces, from ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, "und"))


def _settled(run: str) -> str:
    """ICU may cut a word further when it stands alone, and a token must be its own token."""
    words = _segments(run)
    if len(words) == 1:
        return run
    return " ".join([(_settled_short if len(word) < 30 else _settled)(word) for word in words])


_settled_short = functools.lru_cache(20_000)(_settled)


def letters_only(word: str) -> bool:
    """Whether a word is all letters, counting the vowel signs and accents on them."""
    return word.isalpha() or all(unicodedata.category(char)[0] in "LM" for char in word)
