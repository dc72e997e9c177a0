"""From words to vectors, and to what is known of each."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import BadInput, NoVector
from ..kernels.records import FACTS, NO_FACTS, Source
from ..options import choice
from ..store.matrices import Array, unit
from ..store.metadata import Metadata, Oov
from ..store.schema import Tables
from ..store.words import WordList
from ..text.query_text import word_line, word_lines
from ..text.variants import Variants
from .lookups import Lookups
from .results import SOURCES, Lookup

if TYPE_CHECKING:
    from .engine import Engine

_VOCABULARY, _SPELLING, _NONE, _SEVERAL = map(
    int, (Source.VOCABULARY, Source.SPELLING, Source.NONE, Source.SEVERAL)
)  # reading an enum's member takes as long as finding a word


class Composer:
    """Turns words into vectors."""

    def __init__(self, tables: Tables, metadata: Metadata) -> None:
        self._tables, self.tokenizer = tables, metadata.tokenizer
        self.words = WordList(tables.lexicon.words)
        self._twins = tables.suggestions.data.cast("B").cast("i")
        self._repairs = {None: metadata.oov == "spelling", "ngrams": False, "spelling": True}

    @cached_property
    def engine(self) -> "Engine":
        from .engine import Engine

        return Engine(self._tables)

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.words.at(range(min(len(self.words), 20_000))))

    def repairs(self, oov: Oov | None) -> bool:
        return choice("oov", oov, self._repairs)

    @cached_property
    def vector(self) -> Callable[[str, Oov | None], Array]:
        """A closure, because looking up attributes takes as long as composing a word."""
        kernel, lexicon, repairs = self.engine.word_kernel, self.engine.lexicon, self._repairs
        empty, dim, float32 = np.empty, self.engine.dim, np.dtype(np.float32)
        tokenizer = self.tokenizer

        def vector(word: str, oov: Oov | None) -> Array:
            out = empty(dim, float32)
            repair = repairs[oov] if oov in repairs else self.repairs(oov)
            if kernel(lexicon, word_line(word, tokenizer), repair, out, NO_FACTS):
                out = self.vectors([word], oov)[0]  # it may be several tokens
                if not out.any():
                    raise NoVector(word)
            return out

        return vector

    def vectors(self, words: list[str], oov: Oov | None) -> Array:
        """Zeros for a word with no vector."""
        return self.engine.words(word_lines(words, self.tokenizer), len(words), self.repairs(oov))

    def lookup(self, word: str, oov: Oov | None, normalize: bool = False) -> Lookup:
        engine, line = self.engine, word_line(word, self.tokenizer)
        out, facts = np.empty(engine.dim, np.float32), np.empty(1, FACTS)
        if not engine.word_kernel(engine.lexicon, line, self.repairs(oov), out, facts):
            return Lookup(**self._describe(word, unit(out) if normalize else out, facts.item(0)))
        found: Lookup = self.lookups([word], oov, normalize)[0]  # it may be several tokens
        if found.vector is None:
            raise NoVector(word)
        return found

    def lookups(self, words: list[str], oov: Oov | None, normalize: bool = False) -> Lookups:
        lines, repair = word_lines(words, self.tokenizer), self.repairs(oov)
        facts = np.empty(len(words), FACTS)
        rows = self.engine.words(lines, len(words), repair, facts)
        if b" " in lines:
            self._sum_up_tokens(lines.split(b"\n"), repair, facts)
        return Lookups(words, unit(rows) if normalize else rows, facts, self._describe)

    def _sum_up_tokens(self, lines: list[bytes], repair: bool, facts: Array) -> None:
        """A word of several tokens has the n-grams of all, and the source of the least sure."""
        for i in np.flatnonzero(facts["source"] == _SEVERAL).tolist():
            tokens = np.empty(lines[i].count(b" ") + 1, FACTS)
            self.engine.words(lines[i].replace(b" ", b"\n"), len(tokens), repair, tokens)
            sources = [source for source, *_ in tokens.tolist()]
            answered = [Source.NGRAMS if source == _NONE else source for source in sources]
            facts["source"][i] = _NONE if min(sources) == _NONE else max(answered)
            facts["known"][i], facts["total"][i] = tokens["known"].sum(), tokens["total"].sum()

    def word_id(self, word: str) -> int:
        """A known word's rank; -1 for anything else."""
        engine, facts = self.engine, np.empty(1, FACTS)
        try:
            line = word_line(word, self.tokenizer)
        except BadInput:
            return -1
        engine.word_kernel(engine.lexicon, line, False, np.empty(engine.dim, np.float32), facts)
        return int(facts["word_id"][0])

    def count(self, word: str) -> int:
        word_id = self.word_id(word)
        return int(self._tables.lexicon.words.counts[word_id]) if word_id >= 0 else 0

    def _describe(self, word: str, vector: Any, facts: Any) -> dict[str, Any]:
        """The fields of a `Lookup`, less those that do not apply."""
        source, word_id, suggestion, known, total = facts
        in_vocab = source == _VOCABULARY and word_id >= 0
        fields = {
            "word": word,
            "vector": vector,
            "in_vocab": in_vocab,
            "source": SOURCES[source],
            "coverage": known / total if total else float(source == _VOCABULARY),
        }
        if in_vocab:
            suggestion = self._twins[word_id]
        elif source == _SPELLING and word_id >= 0:
            fields["corrected"] = self.words[word_id]
        if suggestion >= 0 and suggestion < len(self.words):
            fields["suggestion"] = self.words[suggestion]
        return fields
