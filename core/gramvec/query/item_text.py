"""Texts as the search of items reads them, whether they are items or queries."""

from typing import NamedTuple

from ..store.matrices import Array
from .composer import Composer
from .tokenizing import token_lines


class ItemText(NamedTuple):
    lines: bytes  # each text's tokens, with spaces between them and line feeds between texts
    vectors: Array  # float32[texts, dim], of any length; zeros for a text with no vector


def read_texts(composer: Composer, texts: list[str]) -> ItemText:
    pooler = composer.engine.pooler(composer.tokenizer, composer.means(None), weighted=True)
    vectors = pooler.vectors(texts, False, None)[0]
    # Spelling is never matched by case or punctuation.
    lines = token_lines(
        texts, "words" if composer.tokenizer == "whitespace" else composer.tokenizer
    )
    return ItemText(lines, vectors)
