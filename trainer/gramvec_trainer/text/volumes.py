"""Counting and encoding one piece of a corpus, with nothing shared with any other.

A block of text becomes a *volume*, whose words have numbers of its own. A kernel numbers the chunks
between white space, so the tokeniser sees each of a volume's distinct chunks only once.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gramvec.kernels.keys import all_word_marks
from gramvec.query.tokenizing import Memo, tokenize_bytes
from gramvec.store.matrices import Array, frozen
from gramvec.store.words import pack
from gramvec.text.tokens import PAUSE, Tokenizer

from ..kernels.intern import count_words, expand, renumber
from ..kernels.lines import MAX_LINE
from .interner import Numbered, number_strings
from .pieces import Block, Piece

MAX_TOKEN_BYTES = 200

# A mark is a word's 64-bit hash, which stands for it in every volume.
ENTRY = np.dtype([("mark", "i8"), ("count", "i4"), ("number", "i4")])


class Volume(NamedTuple):
    """Plain arrays. Words are numbered in the order in which they first come."""

    tokens: Array  # int32: the words' numbers, with BREAK after each line
    entries: Array  # ENTRY for each word that is not too long, by ascending mark
    spellings: Array  # uint8: all the words, by number, a line each
    distinct: int  # words, with those that are too long
    too_long: int  # tokens
    pause: int  # the number that stands for punctuation, which has no entry; or -1


def count_piece(
    piece: Piece, tokenizer: Tokenizer, pauses: bool = False, memo: Memo | None = None
) -> Iterator[Volume]:
    """Read a piece, and count and number the words of each of its blocks.

    With `pauses`, the places of punctuation are kept, for finding phrases. A `memo`, at
    first empty, only saves time: calls with the same arguments may share one.
    """
    for block in piece.blocks():
        yield _count_block(block, tokenizer, pauses, memo)


def _count_block(block: Block, tokenizer: Tokenizer, pauses: bool, memo: Memo | None) -> Volume:
    chunks = number_strings(block.text)
    lines = tokenize_bytes(block.checked(chunks.text.tobytes()), tokenizer, pauses, memo)
    words = number_strings(lines, room=len(chunks.counts))

    starts = np.empty(len(chunks.counts) + 1, np.int32)
    counts = np.zeros(len(words.counts), np.int32)
    length = count_words(chunks.counts, words.ids, starts, counts)
    tokens = np.empty(length + len(chunks.ids) + 1, np.int32)
    tokens = tokens[: expand(chunks.ids, words.ids, starts, tokens)]

    fits = np.diff(words.offsets) - 1 <= MAX_TOKEN_BYTES
    marks = marks_of(words)
    is_pause = (marks == _pause_mark()) & (tokenizer != "whitespace")
    order = np.argsort(marks)
    order = order[(fits & ~is_pause)[order]]
    entries = np.empty(len(order), ENTRY)
    entries["mark"], entries["count"], entries["number"] = marks[order], counts[order], order
    too_long = int(counts[~fits].sum())
    pause = int(is_pause.argmax()) if is_pause.any() else -1
    return Volume(tokens, entries, words.text, len(counts), too_long, pause)


@functools.cache
def _pause_mark() -> int:
    return int(marks_of(number_strings(PAUSE.encode()))[0])


def marks_of(words: Numbered) -> Array:
    marks = np.empty(len(words.counts), np.int64)
    packed = pack([])._replace(text=frozen(words.text), offsets=frozen(words.offsets))
    all_word_marks(packed, marks)
    return marks


def spell(spellings: Array, numbers: Array) -> list[str]:
    """Some of a volume's words, given their ascending numbers."""
    offsets = np.append(0, np.flatnonzero(spellings == ord("\n")) + 1)
    starts, lengths = offsets[numbers], offsets[numbers + 1] - offsets[numbers]
    shifts = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return str(spellings[np.arange(len(shifts)) + shifts].data, "utf-8").split("\n")[:-1]


def encode(tokens: Array, ids: Array, limit: int = 1 << 31) -> Array:
    """A volume's tokens as `ids` has them, less those that are negative, or `limit` and over.

    It has whole lines, so the encoded corpus is its encoded volumes, one after another.
    """
    out = np.empty(len(tokens) + len(tokens) // MAX_LINE + 1, np.int32)
    return out[: renumber(tokens, ids, limit, out)]
