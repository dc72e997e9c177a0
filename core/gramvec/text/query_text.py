"""Checking the words and texts of a query, and putting them in the form that kernels read."""

import re
import reprlib
from collections.abc import Iterable

from ..errors import BadInput
from .tokens import Tokenizer, tokenize

MAX_WORD = 1000  # characters

# The tokeniser holds a string for each token, so it gets a long text in pieces.
PIECE_CHARACTERS = 1 << 18
_PIECES = re.compile(f".{{1,{PIECE_CHARACTERS}}}[^ ]*").finditer


def as_list(items: Iterable[str], what: str) -> list[str]:
    if isinstance(items, str):
        raise BadInput(f"{what} must be a list of strings, not one string")
    return list(items)


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise BadInput(f"not valid Unicode: a lone surrogate, {text[error.start]!a}") from None


def check_text(text: str) -> None:
    if not isinstance(text, str):
        raise BadInput(f"expected a string, not {reprlib.repr(text)}")
    if not text.isascii():
        utf8(text)


def text_line(text: str, tokenizer: Tokenizer) -> bytes:
    """A text's tokens in UTF-8, with spaces between them."""
    check_text(text)
    text = text.replace("\n", " ")
    if len(text) < PIECE_CHARACTERS:
        return tokenize(text, tokenizer).encode()
    return b" ".join([tokenize(piece[0], tokenizer).encode() for piece in _PIECES(text)])


def _check_word(word: str) -> None:
    if isinstance(word, str) and len(word) > MAX_WORD:
        raise BadInput(f"a word may have {MAX_WORD:,} characters, not {len(word):,}")
    check_text(word)
    if not word.strip(" \t\r\n"):
        raise BadInput("a word must not be empty")


def word_line(word: str, tokenizer: Tokenizer) -> bytes:
    """A word's tokens in UTF-8, with one space between them."""
    if type(word) is str and word.isascii() and word.isalnum() and len(word) <= MAX_WORD:
        return (word if tokenizer == "whitespace" else word.lower()).encode()
    _check_word(word)
    return b" ".join(text_line(word, tokenizer).split())


def word_lines(words: list[str], tokenizer: Tokenizer) -> bytes:
    """`word_line` for each word, with line feeds between them."""
    try:
        glued = "".join(words)
    except TypeError:
        glued = ""
    if not (glued.isascii() and glued.isalnum() and all(words)):
        words = _with_odd_ones_cut(words, tokenizer)
    elif max(map(len, words)) > MAX_WORD:
        _check_word(max(words, key=len))
    lines = "\n".join(words).encode()
    return lines if tokenizer == "whitespace" else lines.lower()  # it changes only A to Z


def _with_odd_ones_cut(words: list[str], tokenizer: Tokenizer) -> list[str]:
    """Only some words need the tokeniser, which takes them faster all at once."""
    odd = [
        i
        for i, word in enumerate(words)
        if not (type(word) is str and word.isascii() and word.isalnum() and len(word) <= MAX_WORD)
    ]
    for i in odd:
        _check_word(words[i])
    tokens = tokenize("\n".join([words[i].replace("\n", " ") for i in odd]), tokenizer)
    cut = words.copy()
    for i, line in zip(odd, tokens.split("\n"), strict=False):
        cut[i] = " ".join(filter(None, line.split(" ")))
    return cut
