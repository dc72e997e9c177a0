"""How good the vectors of unseen words are, beside fastText's.

A reference model without n-grams has read far more text. A model's unit vectors are mapped onto
its, centred, by least squares over the commonest words. The score is the mean cosine on the words
that the model lacks and the reference knows well.
"""

import numpy as np

from gramvec.store.matrices import unit

from .typos import dictionary

ANCHORS, WELL_KNOWN = 20_000, 25
ENDINGS = ("less", "ly", "er")


class Yardstick:
    """`vectors` is a model's function from words to rows, with zeros for no vector."""

    def __init__(self, reference, vocabulary, vectors):
        known = set(vocabulary)
        anchors = [word for word in vocabulary[:ANCHORS] if word in reference]
        ours, theirs = unit(vectors(anchors)), reference.vectors(anchors, normalize=True)
        self._centre, their_centre = ours.mean(axis=0), theirs.mean(axis=0)
        self._map = np.linalg.lstsq(ours - self._centre, theirs - their_centre)[0]
        lacking = (word for word in reference.words if word.isalpha() and word not in known)
        self.words = [word for word in lacking if reference.count(word) >= WELL_KNOWN]
        self._truth = unit(reference.vectors(self.words, normalize=True) - their_centre)

    def cosines(self, rows):
        """For a row for each of `words`."""
        mapped = unit((unit(rows) - self._centre) @ self._map)
        return np.vecdot(mapped, self._truth) * rows.any(axis=1)


def derived_words(vocabulary):
    """A dictionary's words that are a known word and an ending, and are not known themselves."""
    known = set(vocabulary)
    pairs = ((word, word.removesuffix(ending)) for word in dictionary() for ending in ENDINGS)
    return {w: stem for w, stem in pairs if stem in known and len(stem) > 2 and w not in known}
