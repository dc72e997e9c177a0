"""From words to vectors, and to what is known of each."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..errors import BadInput, NoVector
from ..kernels.records import FACTS, NO_FACTS, Means, Source
from ..options import choice
from ..store.matrices import Array, unit
from ..store.metadata import Metadata, Oov
from ..store.schema import Tables
from ..store.words import WordList
from ..text.query_text import word_line, word_lines
from ..text.variants import Variants
from .describing import Describer
from .lookups import Lookups
from .results import Lookup

if TYPE_CHECKING:
    from .engine import Engine

# Reading an enum's member takes as long as finding a word.
_NONE, _SEVERAL = int(Source.NONE), int(Source.SEVERAL)

_MEANS: dict[Oov | None, int] = {
    "ngrams": 0,
    "spelling": int(Means.REPAIR),
    "parts": int(Means.LEAN),
    "full": Means.REPAIR | Means.LEAN,
}


class Composer:
    """Turns words into vectors."""

    def __init__(self, tables: Tables, metadata: Metadata) -> None:
        self._tables, self.tokenizer = tables, metadata.tokenizer
        self._longest_phrase = metadata.longest_phrase
        self.words = WordList(tables.lexicon.words)
        self._describer = Describer(self.words, tables.suggestions)
        self._means = _MEANS | {None: _MEANS[metadata.oov]}

    @cached_property
    def engine(self) -> "Engine":
        from .engine import Engine

        return Engine(self._tables, self._longest_phrase)

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.words.at(range(min(len(self.words), 20_000))))

    def means(self, oov: Oov | None) -> int:
        return choice("oov", oov, self._means)

    @cached_property
    def vector(self) -> Callable[[str, Oov | None], Array]:
        """A closure, because looking up attributes takes as long as composing a word."""
        compose, empty, dim = self.engine.word_kernels.compose, np.empty, self.engine.dim
        float32, tokenizer, choices = np.dtype(np.float32), self.tokenizer, self._means

        def vector(word: str, oov: Oov | None) -> Array:
            out, means = empty(dim, float32), choices[oov] if oov in choices else self.means(oov)
            if compose(word_line(word, tokenizer), means, out, NO_FACTS):
                out = self.vectors([word], oov)[0]  # it may be several tokens
                if not out.any():
                    raise NoVector(word)
            return out

        return vector

    def vectors(self, words: list[str], oov: Oov | None) -> Array:
        """Zeros for a word with no vector."""
        return self.engine.words(word_lines(words, self.tokenizer), len(words), self.means(oov))

    def lookup(self, word: str, oov: Oov | None, normalize: bool = False) -> Lookup:
        engine, line, means = self.engine, word_line(word, self.tokenizer), self.means(oov)
        out, facts = np.empty(engine.dim, np.float32), np.empty(1, FACTS)
        if not engine.word_kernels.compose(line, means, out, facts):
            vector = unit(out) if normalize else out
            return self._describer.one(word, vector, facts.item(0))
        found: Lookup = self.lookups([word], oov, normalize)[0]  # it may be several tokens
        if found.vector is None:
            raise NoVector(word)
        return found

    def lookups(self, words: list[str], oov: Oov | None, normalize: bool = False) -> Lookups:
        lines, means = word_lines(words, self.tokenizer), self.means(oov)
        facts = np.empty(len(words), FACTS)
        rows = self.engine.words(lines, len(words), means, facts)
        tokens = self._sum_up_tokens(lines.split(b"\n"), means, facts) if b" " in lines else {}
        return Lookups(words, unit(rows) if normalize else rows, facts, self._describer, tokens)

    def _sum_up_tokens(self, lines: list[bytes], means: int, facts: Array) -> dict[int, Lookups]:
        """A word of several tokens has the n-grams of all, and the source of the least sure.

        Returns the tokens of each such word, by its place.
        """
        found = {}
        for i in np.flatnonzero(facts["source"] == _SEVERAL).tolist():
            tokens = lines[i].decode().split(" ")
            each = np.empty(len(tokens), FACTS)
            rows = self.engine.words(lines[i].replace(b" ", b"\n"), len(tokens), means, each)
            sources = each["source"].tolist()
            answered = [Source.NGRAMS if source == _NONE else source for source in sources]
            facts["source"][i] = _NONE if min(sources) == _NONE else max(answered)
            facts["known"][i], facts["total"][i] = each["known"].sum(), each["total"].sum()
            found[i] = Lookups(tokens, rows, each, self._describer, {})
        return found

    def word_id(self, word: str) -> int:
        """A known word's rank; -1 for anything else."""
        engine, facts = self.engine, np.empty(1, FACTS)
        try:
            line = word_line(word, self.tokenizer)
        except BadInput:
            return -1
        engine.word_kernels.compose(line, 0, np.empty(engine.dim, np.float32), facts)
        return int(facts["word_id"][0])

    def count(self, word: str) -> int:
        word_id = self.word_id(word)
        return int(self._tables.lexicon.words.counts[word_id]) if word_id >= 0 else 0
