"""A model's tables joined to the kernels that were compiled for their types."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..kernels.blocks import GROUP
from ..kernels.jit import specialised
from ..kernels.nearest import Searched, find_nearest
from ..kernels.pinning import pinned
from ..kernels.records import NO_FACTS, ScanFilters
from ..kernels.scan import SIGN_DIM, mark_passing
from ..store.matrices import Array, frozen
from ..store.schema import Tables
from ..store.words import WordList, letter_flags, pack
from ..text.tokens import Tokenizer
from .phrases import PhraseBook
from .text_cache import Recipe
from .texts import Pooler
from .word_kernels import WordKernels

LEAST_TOGETHER = 8  # queries; fewer are not worth the compiling of another kernel
NO_SCAN_FILTERS = ScanFilters(-2.0, 0, False, b"")
_FLOAT32, _INT64 = np.dtype(np.float32), np.dtype(np.int64)


class Engine:
    """Nothing checks the types of the arguments after this point, so only core calls it."""

    def __init__(self, tables: Tables, longest_phrase: int = 1) -> None:
        self._longest_phrase = longest_phrase
        self._poolers: dict[tuple[Tokenizer, int, bool], Pooler] = {}
        lexicon = tables.lexicon
        self.word_kernels = WordKernels(lexicon)
        self.dim = lexicon.vectors.values.shape[1]
        self._scan_kernels: dict[tuple[bool | None, bool | None], Callable[..., None]] = {}
        self._clusters = len(tables.search.radii)
        self._searched = pinned(
            Searched(tables.search, lexicon.vectors, lexicon.words, tables.letters)
        )

    @cached_property
    def phrases(self) -> PhraseBook | None:
        if self._longest_phrase == 1:
            return None
        return PhraseBook(WordList(self.word_kernels.lexicon.words).all, self._longest_phrase)

    def words(self, lines: bytes, count: int, means: int, facts: Array = NO_FACTS) -> Array:
        """A row for each line, or zeros. A line of several tokens is pooled as a text."""
        rows = np.empty((count, self.dim), np.float32)
        if self.word_kernels.compose(lines, means, rows.ravel(), facts) and b" " in lines:
            words = lines.split(b"\n")
            several = [i for i in np.flatnonzero(~rows.any(axis=1)).tolist() if b" " in words[i]]
            pooler = self.pooler("whitespace", means, weighted=True)  # they are tokens already
            rows[several] = pooler.vectors([words[i].decode() for i in several], False, None)[0]
        return rows

    def pooler(self, tokenizer: Tokenizer, means: int, weighted: bool) -> Pooler:
        key = (tokenizer, means, weighted)
        if key not in self._poolers:
            tree = self.phrases.tree if self.phrases else None
            recipe = Recipe(self.word_kernels, tokenizer, tree, means, weighted)
            self._poolers[key] = Pooler(recipe, self._poolers.values())
        return self._poolers[key]

    def nearest(
        self,
        queries: Array,
        k: int,
        filters: ScanFilters = NO_SCAN_FILTERS,
        reach: float = math.inf,
    ) -> tuple[Array, Array]:
        """Ids and scores of the k words nearest to each unit float32 row, best first.

        It takes a few dozen rows at most, and is faster than for one after another.
        """
        count, exact = len(queries), reach == math.inf
        by_signs = True if not exact and self.dim >= SIGN_DIM else None
        together = True if exact and count >= LEAST_TOGETHER else None
        if together and count % GROUP:
            filled = queries[np.arange(count + -count % GROUP) % count]
            ids, scores = self.nearest(filled, k, filters, reach)
            return ids[:count], scores[:count]
        ids, scores = np.empty((count, k), _INT64), np.empty((count, k), _FLOAT32)
        closeness = np.empty((count, self._clusters), _FLOAT32)
        way = (by_signs, together)
        if way not in self._scan_kernels:
            typical = (closeness, NO_SCAN_FILTERS, 0.0, closeness, ids, scores)
            self._scan_kernels[way] = specialised(find_nearest, self._searched, *way, *typical)
        self._scan_kernels[way](
            self._searched, *way, queries, filters, reach, closeness, ids, scores
        )
        return ids, scores

    @staticmethod
    def passing(words: list[str], counts: Array, filters: ScanFilters) -> Array:
        """Which of any words the filters keep: those of the scan, on a vocabulary of their own."""
        packed = pack([word.encode() for word in words])
        packed = packed._replace(counts=frozen(counts.astype(np.int64)))
        kept = np.empty(len(words), bool)
        mark_passing(filters, packed, letter_flags(words), kept)
        return kept
