"""Giving text one spelling: NFKC, folded case, and none of the marks that writers may leave out."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import regex

_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}\u0640]+"  # with Arabic tatweel

# NFKC would glue "TM" to a brand.
_BEFORE = [("\u200b", " "), ("™", " "), ("®", " "), ("©", " "), ("´", "'")]
# Case folding leaves a dot on the i of "İstanbul", and NFKC takes a Thai vowel apart.
_AFTER_1 = [("’", "'"), ("ʼ", "'"), ("‐", "-"), ("i\u0307", "i"), ("\u0e4d\u0e32", "\u0e33")]
_AFTER = [
    *_AFTER_1,
    ("\u0ecd\u0eb2", "\u0eb3"),  # the same vowel in Lao
    ("\u0eab\u0e99", "\u0edc"),  # and two Lao ligatures
    ("\u0eab\u0ea1", "\u0edd"),
    ("\u05f3", "'"),  # Hebrew geresh and gershayim are mostly typed as quotes
    ("\u05f4", '"'),
    ("”", '"'),
    ("\u0671", "\u0627"),  # Arabic alef wasla is an alef with a reading mark
]

# In decomposed text. Acutes on Cyrillic consonants (ѓ) and final graves (ѝ) are spelling.
_OPTIONAL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points and accents
    "\u0640\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed]"  # Arabic, but for hamza
)
_DOTTED_I = re.compile("i\u0307+")
_STRESS = re.compile("([аеиоуыэюяєі]\u0308?)(?:[\u0300\u0301]*\u0301|\u0300+(?=[а-я]))")

# A full stop with no space after it, as in "the end.Then". It joins "node.js" and "ASP.NET".
_ASCII_SENTENCE_END = re.compile(r"\.(?<=[a-z]{2}\.)(?=[A-Z](?![A-Z]))")
_SENTENCE_END = r"\.(?<=\p{Ll}{2}\.)(?=\p{Lu}(?!\p{Lu}))"

_WITH_CAPITAL_I = re.compile(r"(?<![^\W\d_])[^\W\d_I]*+I[^\W\d_]*")
TURKISH_HINTS = "ıİğĞəƏşŞ"
_TURKISH_ONLY = re.compile("[ıİğĞəƏ]")
# Romanian is often typed with ş too, but it does not keep to back vowels as words with ı do.
_NOT_BACK_VOWELS = re.compile("[eEiăĂâÂîÎţŢ]|I[aA]")


@functools.cache
def unicode_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex  # slow to import, and ASCII text does not need it

    return regex.compile(pattern)


def substituted(pattern: str, replacement: Any, text: str) -> str:
    """It keeps the GIL: letting go of it for each match costs far more than the match."""
    return unicode_pattern(pattern).sub(replacement, text, concurrent=False)


def _replaced(text: str, pairs: list[tuple[str, str]]) -> str:
    for old, new in pairs:
        text = text.replace(old, new)
    return text


def _with_dotless_i(match: re.Match[str]) -> str:
    """I is the capital of ı in a word whose other letters show it to be Turkish or Azeri."""
    word = match[0]
    harmonious = "ş" in word.lower() and len(word) > 2 and not _NOT_BACK_VOWELS.search(word)
    return word.replace("I", "ı") if harmonious or _TURKISH_ONLY.search(word) else word


def fold_words(text: str) -> str:
    if text.isascii():
        return _ASCII_SENTENCE_END.sub(". ", text).lower()
    text = _replaced(unicodedata.normalize("NFC", text), _BEFORE)
    text = unicodedata.normalize("NFKC", substituted(_INVISIBLE, "", text))
    if "." in text:
        text = substituted(_SENTENCE_END, ". ", text)
    if "I" in text and any(letter in text for letter in TURKISH_HINTS):
        text = _WITH_CAPITAL_I.sub(_with_dotless_i, text)
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", text).casefold())
    text = _DOTTED_I.sub("i", text)
    if "\u0301" in text or "\u0300" in text:
        text = _STRESS.sub(r"\1", text)
    return unicodedata.normalize("NFC", _replaced(text, _AFTER))


def fold_words_1(text: str) -> str:
    """For the tokeniser `words-1`. Stored models depend on every detail of it."""
    if text.isascii():
        return text.lower()
    text = substituted(_INVISIBLE, "", _replaced(text, _BEFORE))
    text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold())
    return _replaced(text, _AFTER_1)
