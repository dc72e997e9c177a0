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


def word_line(word: str, tokenizer: Tokenizer) -> bytes:
    if isinstance(word, str):
        if len(word) > MAX_WORD:
            raise BadInput(f"a word may have {MAX_WORD:,} characters, not {len(word):,}")
        if word.isascii() and word.isalnum():
            return (word if tokenizer == "whitespace" else word.lower()).encode()
        if not word.strip(" \t\r\n"):
            raise BadInput("a word must not be empty")
    return b" ".join(text_line(word, tokenizer).split())


def word_lines(words: list[str], tokenizer: Tokenizer) -> bytes:
    """`word_line` for each word, with line feeds between them."""
    try:
        glued = "".join(words)
    except TypeError:
        glued = ""
    if glued.isascii() and glued.isalnum() and all(words) and max(map(len, words)) <= MAX_WORD:
        lines = "\n".join(words)
        return (lines if tokenizer == "whitespace" else lines.lower()).encode()
    return b"\n".join([word_line(word, tokenizer) for word in words])
