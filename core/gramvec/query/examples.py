"""A word's vector from sentences that use it, with no training."""

import itertools
import math
import reprlib
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..errors import BadInput
from ..kernels.records import FACTS, Means
from ..store.matrices import Array, unit
from ..store.metadata import Oov
from ..store.ragged import Ragged
from ..store.rows import float_rows
from ..store.schema import Tables
from ..text.query_text import text_line, word_line
from .composer import Composer
from .results import Lookup

if TYPE_CHECKING:
    from .contexts import ContextFormula

MAX_EXAMPLES = 100
MAX_CHARACTERS = 100_000  # of all the examples of a word
USE_WEIGHT = 3.0  # of one use, where all that the spelling says weighs 1

# These stand among an example's tokens, none of which is empty or holds white space.
_USE, _END = b"", b"\n"


class Examples:
    def __init__(self, composer: Composer, tables: Tables) -> None:
        self._composer, self._tables = composer, tables

    @cached_property
    def _formula(self) -> "ContextFormula":
        from .contexts import ContextFormula  # it loads Numba

        lexicon = self._tables.lexicon
        return ContextFormula(lexicon.vectors, lexicon.words.counts, self._tables.context_matrix)

    def lookup(
        self, word: str, examples: Iterable[str], oov: Oov | None, normalize: bool = False
    ) -> Lookup:
        """With an empty list, the word is looked up as it would be without one."""
        composer = self._composer
        if not (texts := _checked(examples)):
            return composer.lookup(word, oov, normalize)
        lines = self._marked(word, texts)
        # An example that is given twice is no more evidence.
        tokens = [token for line in dict.fromkeys(lines) for token in line]
        context, uses = self._context(tokens), tokens.count(_USE)
        if not context.any():
            raise BadInput(f"the examples hold no known word near {word!r}")

        # The examples show that the word is meant as it is spelt, so it is never repaired.
        leaning = composer.means(oov) & Means.LEAN
        before: Lookup = composer.lookups([word], "parts" if leaning else "ngrams")[0]
        vector = context
        if before.vector is not None:
            earlier_uses = composer.count(word) if before.in_vocab else before.seen or 0
            weight = 1 / (USE_WEIGHT * math.sqrt(uses)) + earlier_uses / uses
            blend = unit(weight * unit(before.vector) + context)
            vector = blend if normalize else blend * np.linalg.norm(before.vector)
        seen = sum(line.count(_USE) for line in lines)
        return before._replace(vector=vector, source="examples", seen=seen, suggestion=None)

    def warm(self) -> None:
        self._context([_USE, _END])

    def _marked(self, word: str, texts: list[str]) -> list[tuple[bytes, ...]]:
        """Each example's tokens, with one _USE for each use of the word, and then _END."""
        tokenizer = self._composer.tokenizer
        if not (wanted := _spaced(word_line(word, tokenizer))).strip():
            raise BadInput(f"{word!r} has no letters or digits, so no example can use it")
        lines = []
        for number, text in enumerate(texts, 1):
            first, *rest = _spaced(text_line(text, tokenizer)).split(wanted)
            if not rest:
                raise BadInput(f"example {number} lacks the word {word!r}: {reprlib.repr(text)}")
            tokens = first.split()
            for after_use in rest:
                tokens += [_USE, *after_use.split()]
            lines.append((*tokens, _END))
        return lines

    def _context(self, tokens: list[bytes]) -> Array:
        """What the known words around the uses say, as a unit vector; or zeros."""
        words = [token for token in dict.fromkeys(tokens) if token not in (_USE, _END)]
        facts = np.empty(len(words), FACTS)
        self._composer.engine.words(b"\n".join(words), len(words), 0, facts)
        is_known = facts["word_id"] >= 0
        rows = {word: i for i, word in enumerate(itertools.compress(words, is_known))} | {_END: -1}
        numbers = np.array([rows.get(token, len(words)) for token in tokens], np.int32)
        places = np.flatnonzero([token == _USE for token in tokens])
        hints = float_rows(self._formula.hints(facts["word_id"][is_known]))
        sums = self._formula.sums(hints, numbers, Ragged(places, np.array([0, len(places)])))
        context: Array = self._formula.vectors(sums)[0]
        return context


def _spaced(line: bytes) -> bytes:
    """Each token between spaces of its own, so that a search for bytes finds whole tokens."""
    return b" " + b"  ".join(line.split()) + b" "


def _checked(examples: Iterable[str]) -> list[str]:
    if isinstance(examples, str) or not isinstance(examples, Iterable):
        raise BadInput(f"examples must be a list of strings, not {reprlib.repr(examples)}")
    texts = list(itertools.islice(examples, MAX_EXAMPLES + 1))
    if len(texts) > MAX_EXAMPLES:
        raise BadInput(f"a word may have {MAX_EXAMPLES} examples at most")
    for text in texts:
        if not isinstance(text, str):
            raise BadInput(f"an example must be a string, not {reprlib.repr(text)}")
    if (length := sum(map(len, texts))) > MAX_CHARACTERS:
        raise BadInput(f"examples may have {MAX_CHARACTERS:,} characters in all, not {length:,}")
    return texts
