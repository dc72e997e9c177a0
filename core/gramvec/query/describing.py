"""From what the kernels report of words to their `Lookup`s, or to the same as dicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..kernels.records import Source
from ..store.matrices import Array
from ..store.words import WordList
from .results import SOURCES, Lookup

COLUMNS_FROM = 40  # words; with fewer, NumPy's overhead is more than it saves

# Reading an enum's member takes as long as finding a word.
_VOCABULARY, _SPELLING = int(Source.VOCABULARY), int(Source.SPELLING)
_STEPS = 1e4  # that a confidence is rounded to; `round` is much slower
_SOURCES = np.array(SOURCES, object)


class Describer:
    def __init__(self, words: WordList, twins: Array) -> None:
        """`twins` has, for each known word, the id of the word that it may stand for, or -1."""
        self._words, self._size = words, len(words)
        self._twins, self._twin_of = twins, twins.data.cast("B").cast("i")

    def one(self, word: str, vector: Any, facts: Any) -> Lookup:
        """`facts` is a row of FACTS, as a tuple."""
        source, word_id, known, total, seen, head, tail, guess, confidence = facts
        in_vocab = source == _VOCABULARY and word_id >= 0
        guess = self._twin_of[word_id] if in_vocab else guess
        coverage = known / total if total else float(source == _VOCABULARY)
        corrected = self._words[word_id] if source == _SPELLING and word_id >= 0 else None
        suggestion = self._words[guess] if 0 <= guess < self._size else None
        parts = self._words.at((head, tail)) if head >= 0 or tail >= 0 else None
        confidence = int(confidence * _STEPS + 0.5) / _STEPS if confidence else None
        required = (word, vector, in_vocab, SOURCES[source], coverage)
        optional = (corrected, suggestion, confidence, parts, seen or None, None)
        return tuple.__new__(Lookup, required + optional)  # Lookup() takes twice as long

    def dicts(self, words: list[str], vectors: Sequence[Any], facts: Array) -> list[dict[str, Any]]:
        """`Lookup.as_dict` for each word. Working a column at a time is several times as fast."""
        if len(words) < COLUMNS_FROM:
            return [each.as_dict() for each in map(self.one, words, vectors, facts.tolist())]
        sources, ids, totals = facts["source"], facts["word_id"], facts["total"]
        in_vocab = (sources == _VOCABULARY) & (ids >= 0)
        coverages = np.where(totals, facts["known"] / np.maximum(totals, 1), sources == _VOCABULARY)
        columns = (in_vocab.tolist(), _SOURCES[sources].tolist(), coverages.tolist())
        replies = [
            {"word": word, "vector": vector, "in_vocab": known, "source": source, "coverage": share}
            for word, vector, known, source, share in zip(words, vectors, *columns, strict=True)
        ]

        def add(name: str, where: Array, values: list[Any]) -> None:
            for i, value in zip(np.flatnonzero(where).tolist(), values, strict=True):
                replies[i][name] = value

        corrected = (sources == _SPELLING) & (ids >= 0)
        add("corrected", corrected, self._words.at(ids[corrected].tolist()))
        guesses = np.where(in_vocab, self._twins[ids], facts["suggestion"])
        suggested = (guesses >= 0) & (guesses < self._size)
        add("suggestion", suggested, self._words.at(guesses[suggested].tolist()))
        confidences = np.floor(facts["confidence"].astype(np.float64) * _STEPS + 0.5) / _STEPS
        add("confidence", confidences > 0, confidences[confidences > 0].tolist())
        pairs = np.column_stack([facts["head"], facts["tail"]])
        has_parts = (facts["head"] >= 0) | (facts["tail"] >= 0)
        add("parts", has_parts, list(map(self._words.at, pairs[has_parts].tolist())))
        add("seen", facts["seen"] > 0, facts["seen"][facts["seen"] > 0].tolist())
        return replies
