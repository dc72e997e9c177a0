"""The chance of a known word, alone and after another.

One's own text speaks first. What it keeps spare, by absolute discounting, is shared out as the
general text and the vectors have it.
"""

import math

import numpy as np

from ...store.arrays import Lexicon
from ...store.matrices import Array
from ...store.pairs import DISCOUNT, LEVEL_BITS, TIMES, PairTable
from ..jit import inline, subroutine
from ..rows import add_row, clear, length_of, rescale, row_products
from .records import TOPIC_POWER, Language


@inline
def share_of(lexicon: Lexicon, word_id: int) -> float:
    """Of all the model's text."""
    return np.float64(max(1, lexicon.words.counts[word_id]) / lexicon.tokens)


@inline
def _count(table: PairTable, word_id: int) -> float:
    return np.float64(table.counts[word_id]) if len(table.counts) else 0.0


@inline
def _mixed(language: Language, own_count: float, by_topic: float, share: float) -> float:
    doubt, seen = language.weights.own_doubt, max(own_count - DISCOUNT, 0.0)
    return (seen + language.own_spare * by_topic + doubt * share) / (language.own_tokens + doubt)


@subroutine
def word_chance(lexicon: Lexicon, language: Language, word_id: int) -> float:
    share, topic = share_of(lexicon, word_id), language.topic
    if not language.own_tokens > 0:
        return share
    dot, length = row_products(lexicon.vectors, word_id, topic.direction)
    by_topic = topic.scale * math.exp(TOPIC_POWER * math.log(share) + dot / max(length, 1e-30))
    return _mixed(language, _count(language.pairs.own, word_id), by_topic, share)


@inline
def unseen_chance(language: Language, share: float) -> float:
    """Of a word outside the vocabulary, from the share that it would have of the general text."""
    return _mixed(language, 0.0, language.topic.novelty * share / language.unseen, share)


@inline
def _times(table: PairTable, first: int, second: int) -> float:
    """How often the pair was seen, less the discount."""
    low, end = np.int64(table.starts[first]), min(table.starts[first + 1], len(table.followers))
    high = np.int64(end)
    while low < high:
        middle = (low + high) >> 1
        follower = np.int64(table.followers[middle])
        if follower >> LEVEL_BITS == second:
            return np.float64(TIMES[follower & len(TIMES) - 1] - DISCOUNT)
        if follower >> LEVEL_BITS < second:
            low = middle + 1
        else:
            high = middle
    return 0.0


@inline
def direction_of(lexicon: Lexicon, word_id: int, out: Array) -> None:
    """A word's unit vector; zeros for -1."""
    clear(out)
    if word_id >= 0:
        add_row(lexicon.vectors, word_id, 1.0, out)
        rescale(out, 1 / max(length_of(out), 1e-30))


@subroutine
def log_chance_after(
    lexicon: Lexicon, language: Language, first: int, second: int, chance: float, direction: Array
) -> float:
    """Of the word `second`, given its `chance` alone and its `direction`. -1 is an unseen word."""
    if first < 0:
        return math.log(chance)
    general, own, weights = language.pairs.general, language.pairs.own, language.weights
    doubt, lift = weights.pair_doubt, 0.0
    if _count(general, first) > 0:
        seen = _times(general, first, second) / share_of(lexicon, second) if second >= 0 else 0.0
        ratio = (seen + general.spare[first] + doubt) / (general.counts[first] + doubt)
        lift += weights.pairs * math.log(ratio)
    if second >= 0:
        dot, length = row_products(lexicon.vectors, first, direction)
        lift += weights.cosine * (dot / length - language.usual_cosine) if length > 0 else 0.0
    if _count(own, first) > 0:
        seen = _times(own, first, second) if second >= 0 else 0.0
        spared = (own.spare[first] + doubt) * chance * math.exp(lift)
        return math.log((seen + spared) / (own.counts[first] + doubt))
    return math.log(chance) + lift
