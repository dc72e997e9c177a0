"""Pooling texts on one thread, with a memory of each distinct chunk and unseen token.

What is remembered is exactly what would be worked out again, so it changes no result.
"""

import random
from typing import NamedTuple

import numpy as np

from ..kernels.chunks import FULL, PADDING, SLOT, STEP, ChunkTable
from ..kernels.jit import specialised
from ..kernels.pinning import pinned
from ..kernels.pooling import NEW_CHUNKS, RUN, Batch, text_vectors
from ..kernels.records import FACTS, NO_FACTS, Source
from ..kernels.terms import END, PAUSED, TERM, UNCOUNTED, Memory, Phrases, learn_chunks
from ..store.matrices import Array, aligned_zeros
from ..store.rows import Rows
from ..text.tokens import PAUSE, Tokenizer
from .tokenizing import tokenize_bytes
from .word_kernels import WordKernels

BETWEEN_TEXTS = b" \xff "  # no UTF-8 has that byte
AFTER_TEXTS = BETWEEN_TEXTS + PADDING

MEAN_CHUNK_BYTES = 24  # that there is room for
BATCH_CHUNKS = 1 << 17  # that even the smallest cache has room to pool at once


class Recipe(NamedTuple):
    """All that decides a text's vector."""

    kernels: WordKernels
    tokenizer: Tokenizer
    phrases: Phrases | None
    means: int
    weighted: bool


class TextCache:
    """Room for so many chunks, a power of two, and unseen tokens. When it is full, it is spent."""

    def __init__(self, recipe: Recipe, chunks: int, unseen: int) -> None:
        self.recipe, self.room = recipe, chunks
        self._lexicon, self._phrases = recipe.kernels.lexicon, recipe.phrases
        words, dim = self._lexicon.vectors.values.shape
        self._pauses = recipe.phrases is not None and recipe.tokenizer != "whitespace"
        self._chunks, self._unseen = _chunk_table(chunks), _chunk_table(unseen)
        self._rows = aligned_zeros(unseen * dim, np.float32).reshape(unseen, dim)
        memory = Memory(
            self._chunks,
            np.zeros(chunks + 1, np.int32),
            np.zeros(4 * chunks, np.int32),
            self._unseen,
            Rows(self._rows, np.empty(0, np.float32)),
            np.zeros(words + unseen, TERM),
            recipe.weighted,
            ord(PAUSE) if self._pauses else -1,
        )
        batch = Batch(
            np.empty(max(chunks, BATCH_CHUNKS), np.int32),
            np.empty(2 * max(chunks, BATCH_CHUNKS), np.int32),
            np.zeros(RUN + 3, np.uint32),
            np.zeros(1, np.int64),
            np.zeros(len(Source), np.int64),
            np.zeros(1, np.float64),
        )
        self.sources, self.weight = batch.sources, batch.weight  # of the last call of `pool`
        self._memory, self._batch = pinned(memory), pinned(batch)
        fixed = (self._memory, self._lexicon)
        self._pool = specialised(
            text_vectors, *fixed, self._phrases, self._batch, b"", 0, 0, self._rows, NO_FACTS
        )
        self._learn = specialised(learn_chunks, *fixed, 0, b"", np.empty(0, np.uint8))

        # Chunk 0 is the end of a text. That and a pause take the first places of unseen tokens.
        self._learnt, self._composed = 0, PAUSED + 1
        self._call(AFTER_TEXTS, 0, self._rows[:0], NO_FACTS)
        memory.starts[1], memory.chunk_terms[0], self._learnt = 1, words + END, 1
        memory.terms["source"][[words + END, words + PAUSED]] = UNCOUNTED
        self._unseen.size[0] = self._composed

    @property
    def is_new(self) -> bool:
        return self._learnt == 1

    def pool(self, texts: bytes, scaling: int, out: Array) -> int:
        """Write the texts' vectors and count those that get zeros, or return FULL.

        `texts` are joined by BETWEEN_TEXTS and end with AFTER_TEXTS.
        """
        unanswered = self._call(texts, scaling, out, NO_FACTS)
        if unanswered != NEW_CHUNKS:
            return unanswered
        chunks, size = _lines_from(self._chunks, self._learnt)
        lines = tokenize_bytes(chunks, self.recipe.tokenizer, self._pauses)
        scratch = np.empty(len(lines) + STEP, np.uint8)
        if self._learn(self._memory, self._lexicon, self._learnt, lines, scratch) == FULL:
            return FULL
        unanswered = self._call(b"", scaling, out, self._compose_unseen())
        if unanswered != FULL:
            self._learnt = size
        return unanswered

    def _call(self, texts: bytes, scaling: int, out: Array, facts: Array) -> int:
        return self._pool(
            self._memory,
            self._lexicon,
            self._phrases,
            self._batch,
            texts,
            self._learnt,
            scaling,
            out,
            facts,
        )

    def _compose_unseen(self) -> Array:
        """Write the rows of the new unseen tokens, and return their FACTS."""
        first = self._composed
        if self._unseen.size.item() == first:
            return NO_FACTS
        tokens, self._composed = _lines_from(self._unseen, first)
        facts = np.empty(self._composed - first, FACTS)
        rows = self._rows[first : self._composed].ravel()
        self.recipe.kernels.compose(tokens, self.recipe.means, rows, facts)
        return facts


def _chunk_table(room: int) -> ChunkTable:
    slots = 1 << (2 * room - 1).bit_length()
    return ChunkTable(
        aligned_zeros(slots * SLOT, np.int64),
        np.empty(room * MEAN_CHUNK_BYTES, np.uint8),
        np.zeros(room + 1, np.int64),
        np.zeros(1, np.int64),
        random.SystemRandom().getrandbits(63) | 1,
    )


def _lines_from(table: ChunkTable, first: int) -> tuple[bytes, int]:
    """The chunks from `first` on, and the number of all."""
    size = table.size.item()
    return table.text[table.offsets.item(first) : table.offsets.item(size)].tobytes(), size
