"""Texts as the search of items reads them, whether they are items or queries."""

from typing import NamedTuple

from ..store.matrices import Array
from ..text.query_text import text_line
from .composer import Composer


class ItemText(NamedTuple):
    lines: bytes  # each text's tokens, with spaces between them and line feeds between texts
    vectors: Array  # float32[texts, dim], of any length; zeros for a text with no vector


def read_texts(composer: Composer, texts: list[str]) -> ItemText:
    lines = b"\n".join([text_line(text, composer.tokenizer) for text in texts])
    vectors = composer.engine.texts(lines, len(texts), composer.means(None), True).vectors
    if composer.tokenizer == "whitespace":  # spelling is never matched by case or punctuation
        lines = b"\n".join([text_line(text, "words") for text in texts])
    return ItemText(lines, vectors)
