"""From what the kernels report of a word to the fields of its `Lookup`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..kernels.records import Source
from ..store.matrices import Array
from ..store.words import WordList
from .results import SOURCES

COLUMNS_FROM = 30  # words; with fewer, NumPy's overhead is more than it saves

# Reading an enum's member takes as long as finding a word.
_VOCABULARY, _SPELLING = int(Source.VOCABULARY), int(Source.SPELLING)


class Describer:
    def __init__(self, words: WordList, twins: Array) -> None:
        """`twins` has, for each known word, the id of the word that it may stand for, or -1."""
        self._words, self._size = words, len(words)
        self._twins, self._twin_of = twins, twins.data.cast("B").cast("i")

    def one(self, word: str, vector: Any, facts: Any) -> dict[str, Any]:
        """The fields that apply. `facts` is a row of FACTS, as a tuple."""
        source, word_id, known, total, seen, head, tail, suggestion, confidence = facts
        in_vocab = source == _VOCABULARY and word_id >= 0
        fields = {
            "word": word,
            "vector": vector,
            "in_vocab": in_vocab,
            "source": SOURCES[source],
            "coverage": known / total if total else float(source == _VOCABULARY),
        }
        if in_vocab:
            suggestion = self._twin_of[word_id]
        elif word_id >= 0 and source == _SPELLING:
            fields["corrected"] = self._words[word_id]
        elif head >= 0 or tail >= 0:
            fields["parts"] = self._words.at((head, tail))
        if 0 <= suggestion < self._size:
            fields["suggestion"] = self._words[suggestion]
        if confidence:
            fields["confidence"] = int(confidence * 1e4 + 0.5) / 1e4  # `round` is much slower
        if seen:
            fields["seen"] = seen
        return fields

    def many(self, words: list[str], vectors: Sequence[Any], facts: Array) -> list[dict[str, Any]]:
        """`one` for each word. Most are known words with no twin, which are made from columns."""
        if len(words) < COLUMNS_FROM:
            return list(map(self.one, words, vectors, facts.tolist()))
        coverages = (facts["known"] / np.maximum(facts["total"], 1)).tolist()
        replies = [
            {"word": word, "vector": v, "in_vocab": True, "source": "vocabulary", "coverage": share}
            for word, v, share in zip(words, vectors, coverages, strict=True)
        ]
        ids = facts["word_id"]
        plain = (facts["source"] == _VOCABULARY) & (ids >= 0) & (facts["total"] > 0)
        plain[plain] = self._twins[ids[plain]] < 0
        others = np.flatnonzero(~plain)
        for i, row in zip(others.tolist(), facts[others].tolist(), strict=True):
            replies[i] = self.one(words[i], vectors[i], row)
        return replies
