"""Turning old words towards the sense that a small new text gives them.

Descent weighs a text by its size, so a shop's few lines cannot move `apple` away from Wikipedia's
computers. Larger steps are no answer: they throw the text's commonest words far from any other.
So each word is blended with those around it in the new text, as if that were as long as the old.
"""

import numpy as np

from gramvec.store.matrices import Array, unit

from ..kernels.lines import BREAK
from ..text.numbering import NumberedText

HALF_TRUSTED_TOKENS = 500  # a new text of this size weighs half of what the old one does
HALF_TRUSTED_USES = 3  # of a word in it
MOST = 0.7  # the new sense's share in a blend
WINDOW = 5
STRETCH, MAX_STRETCHES = 1 << 12, 256  # a longer text is sampled evenly


def pulls(counts: Array, old_counts: Array, old_tokens: float) -> Array:
    """The share of each word's new sense, beyond what descent has given it. 0 for a new word."""
    scale = old_tokens / (counts.sum() + HALF_TRUSTED_TOKENS)
    trust = (counts - 1) / (counts - 1 + HALF_TRUSTED_USES)  # one use may be chance
    scaled = counts * scale * trust
    as_an_equal, as_it_is = (
        scaled / np.maximum(scaled + old_counts, 1),
        counts / (counts + old_counts),
    )
    shares: Array = MOST * trust * np.maximum(as_an_equal**2 - as_it_is, 0)
    return shares


def turned(vectors: Array, shares: Array, text: NumberedText, centre: Array) -> Array:
    """The vectors of the text's words, blended so far with their senses. Lengths stay.

    `centre` is the mean unit vector of the old words, which says nothing about any of them.
    """
    units, moving = unit(vectors), np.flatnonzero(shares > 0)
    senses = unit(_neighbours(text)[moving] @ (units - centre))
    senses = senses * np.sqrt(max(0, 1 - centre @ centre)) + np.outer(senses.any(axis=1), centre)
    blends = unit(units[moving] + shares[moving, None] * (senses - units[moving]))
    result = vectors.copy()
    result[moving] = blends * np.linalg.norm(vectors[moving], axis=1, keepdims=True)
    return result


def _neighbours(text: NumberedText) -> Array:
    """A sparse matrix of how much each other word around a word tells of it."""
    from scipy import sparse  # slow to import

    size, stretches = len(text.words), -(-len(text.tokens) // STRETCH)
    starts = np.unique(np.arange(MAX_STRETCHES) * stretches // MAX_STRETCHES) * STRETCH
    tokens = np.concatenate([text.tokens[start : start + STRETCH] for start in starts])
    lines, met = np.cumsum(tokens == BREAK), sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, WINDOW + 1):
        left, right = tokens[:-distance], tokens[distance:]
        near = (lines[:-distance] == lines[distance:]) & (left != BREAK) & (left != right)
        weights = np.full(np.count_nonzero(near), 1 / distance, np.float32)
        met += sparse.csr_array((weights, (left[near], right[near])), (size, size))
    met = (met + met.T).tocoo()
    totals = met.sum(axis=1)
    by_chance = totals[met.row] * totals[met.col] / max(totals.sum(), 1)
    met.data = met.data * np.log1p(met.data / by_chance)
    return met.tocsr()  # type: ignore[no-any-return]
