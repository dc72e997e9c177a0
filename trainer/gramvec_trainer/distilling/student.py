"""From the fitted rows to a whole model: all else that lay in the old space follows them."""

import dataclasses

import numpy as np

from gramvec.store.matrices import Array, unit
from gramvec.store.rare import moved_rare
from gramvec.writing import fitting
from gramvec.writing.draft import Draft

from .lesson import Lesson
from .solving import linear_map

NGRAM_RIDGE = 0.01
MAP_RIDGE = 0.1


def with_words(base: Draft, wanted: set[str]) -> Draft:
    """Only these words. Rare words go too, being rarer than any word that is dropped."""
    ids = [i for i, word in enumerate(base.words) if word in wanted]
    return dataclasses.replace(
        base,
        words=[base.words[i] for i in ids],
        counts=base.counts[ids],
        vectors=base.vectors[ids],
        contexts=None,
        weights=None,
        rare=None,
    )


def refitted(base: Draft, lesson: Lesson, rows: Array) -> Draft:
    """`rows` has one for each of the lesson's words: its length is the word's weight."""
    known, directions = len(lesson.ids), unit(rows)
    old = base.vectors[lesson.ids]
    to_new = linear_map(unit(old), directions[:known], MAP_RIDGE)

    # Training with --from takes steps that suit the old vectors' length, so the new ones keep it.
    length = float(np.median(np.linalg.norm(old[old.any(axis=1)], axis=1)))
    vectors = length * unit(base.vectors @ to_new)
    vectors[lesson.ids] = length * directions[:known]
    ngram_rows = base.ngram_rows @ to_new
    fitting.fit(lesson.words, length * directions, base.ngrams(), ngram_rows, NGRAM_RIDGE)

    # An unseen word weighs 1, and should count as much as the rarer half of the words do.
    lengths = np.linalg.norm(rows[:known], axis=1)
    weights = np.ones(len(vectors), np.float32)
    weights[lesson.ids] = lengths / max(float(np.median(lengths[known // 2 :])), 1e-6)
    return dataclasses.replace(
        base,
        metadata=dataclasses.replace(base.metadata, pooling="weighted"),
        vectors=vectors,
        ngram_rows=ngram_rows,
        weights=weights,
        rare=base.rare and moved_rare(base.rare, lambda rare: unit(rare @ to_new)),
        contexts=None,
        context_matrix=None,
    )
