"""How far the vectors of texts move from one model to another."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..query.model import Model
from ..store.matrices import Array

SAMPLE_TEXTS = 1000
MAX_CHARACTERS = 5000  # of a sampled text
DRAWN_WORDS = 12  # in a made-up text


class TextSample:
    """An even sample of any number of texts, in bounded memory. Blank ones are left out."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.texts: list[str] = []
        self._seen, self._rng = 0, random.Random(0)
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        if not text or text.isspace():
            return
        self._seen += 1
        if len(self.texts) < SAMPLE_TEXTS:
            self.texts.append(_shortened(text))
        elif (place := int(self._rng.random() * self._seen)) < SAMPLE_TEXTS:
            self.texts[place] = _shortened(text)


def _shortened(text: str) -> str:
    """Cut between words where there are any."""
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS].rsplit(" ", 1)[0]


def drawn_texts(words: list[str], counts: Array) -> list[str]:
    """Stand-ins for real texts: words drawn by their frequency."""
    rng, weights = np.random.default_rng(0), np.maximum(counts, 1).astype(np.float64)
    ids = rng.choice(len(words), (SAMPLE_TEXTS, DRAWN_WORDS), p=weights / weights.sum())
    return [" ".join(words[i] for i in row) for row in ids.tolist()]


def text_drift(old: Model, new: Model, texts: list[str]) -> dict[str, dict[str, Any]]:
    """The cosine of each text's two vectors, summed up for all the texts, and for those whose
    words the old model all knew. A text that had no vector cannot have moved, and is left out."""
    before, after = (model.embed(texts, missing="zeros") for model in (old, new))
    cosines, had_vector = np.vecdot(before, after), before.any(axis=1)
    vocabulary = set(old.words)
    known = np.array([vocabulary.issuperset(old.tokens(text)) for text in texts], bool)
    return {
        "all_texts": _summary(cosines[had_vector]),
        "texts_of_old_words": _summary(cosines[had_vector & known]),
    }


def _summary(cosines: Array) -> dict[str, Any]:
    summary: dict[str, Any] = {"count": len(cosines)}
    if len(cosines):
        summary["mean_cosine"] = round(float(cosines.mean()), 4)
        summary["least_cosine"] = round(float(cosines.min()), 4)
    return summary
