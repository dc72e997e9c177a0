"""What the teacher is asked about: short texts, and the words that they are made of."""

import collections
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gramvec import Model
from gramvec.text.query_text import MAX_WORD

ASKED_WORDS = 100_000  # the commonest are asked about, even if no text has them
LEAST_USES = 3  # in the texts, of an unseen word that is asked about


class Lesson(NamedTuple):
    words: list[str]  # the vocabulary's first, in its order, and then unseen ones
    ids: list[int]  # in the vocabulary, of those first words
    texts: list[str]
    uses: sparse.csr_array  # float32[texts, words]: how often a text has a word


def plan_lesson(model: Model, vocabulary: list[str], texts: list[str]) -> Lesson:
    """`vocabulary` is the model's words, or some of them. A text that has none is left out."""
    known = set(vocabulary)
    cut = {text: _terms(model.tokens(text), known, model.metadata.longest_phrase) for text in texts}
    cut = {text: terms for text, terms in cut.items() if not known.isdisjoint(terms)}
    counts = collections.Counter(term for terms in cut.values() for term in terms)
    ids = [i for i, word in enumerate(vocabulary) if i < ASKED_WORDS or word in counts]
    unseen = [
        term
        for term, count in counts.items()
        if count >= LEAST_USES and term not in known and len(term) <= MAX_WORD
    ]
    words = [vocabulary[i] for i in ids] + unseen
    places = {word: place for place, word in enumerate(words)}
    rows = [[places[term] for term in terms if term in places] for terms in cut.values()]
    columns = np.array([place for row in rows for place in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    uses = sparse.csr_array((np.ones(len(columns), "f4"), columns, starts), (len(rows), len(words)))
    uses.sum_duplicates()
    return Lesson(words, ids, list(cut), uses)


def _terms(tokens: list[str], known: set[str], longest_phrase: int) -> list[str]:
    """With the longest phrase in place of its words, from the left, as in a text's vector."""
    if longest_phrase == 1:
        return tokens
    terms, start = [], 0
    while start < len(tokens):
        end = min(len(tokens), start + longest_phrase)
        while end > start + 1 and " ".join(tokens[start:end]) not in known:
            end -= 1
        terms.append(" ".join(tokens[start:end]))
        start = end
    return terms
