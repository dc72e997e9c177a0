"""Counting which words follow which, for `correct`."""

import numpy as np

from gramvec.store.matrices import Array
from gramvec.writing.draft import Draft
from gramvec.writing.pair_counts import DraftPairs, PairCounts

from .text.numbering import NumberedText

WORD_BITS = 16  # only the text's commonest words are paired, so that a pair is a uint32
STRETCH = 1 << 16  # tokens
MAX_STRETCHES = 256  # a longer text is sampled evenly
MAX_PAIRS = 1_000_000


def learn_pairs(text: NumberedText, base: Draft | None) -> DraftPairs:
    """A text that is smaller than its base's is counted apart, so that it is not drowned."""
    counted = count_pairs(text.words, text.counts, text.tokens)
    if base is None:
        return DraftPairs(counted)
    old = base.pairs
    if text.counts.sum() < base.counts.sum(dtype=np.float64):
        return old._replace(own=old.own.plus(counted).best(MAX_PAIRS))
    return old._replace(general=old.general.plus(counted).best(MAX_PAIRS))


def count_pairs(words: list[str], counts: Array, tokens: Array) -> PairCounts:
    stretches = -(-len(tokens) // STRETCH)
    sampled = min(stretches, MAX_STRETCHES)
    # A phrase stands between its own words, which are paired all the same.
    is_phrase = np.array([*(" " in word for word in words), False])
    has_phrases = is_phrase.any()
    keys, size = np.empty(sampled * STRETCH, np.uint32), 0
    for i in range(sampled):
        start = i * stretches // sampled * STRETCH
        ids = tokens[start : start + STRETCH + 1].view(np.uint32)  # so a line's end is a large id
        ids = ids[~is_phrase.take(ids, mode="clip")] if has_phrases else ids
        paired = (ids[:-1] | ids[1:]) < 1 << WORD_BITS
        found = (ids[:-1] << WORD_BITS | ids[1:])[paired]
        keys[size : size + len(found)] = found
        size += len(found)
    keys = keys[:size]
    keys.sort()

    # np.unique would copy the keys, and list the millions that occur once.
    opens = np.ones(size + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=opens[1:-1])
    starts, ends = opens[:-1], opens[1:]
    if np.count_nonzero(starts) > MAX_PAIRS:
        starts, ends = starts & ~ends, ends & ~starts
    places = np.flatnonzero(starts)
    times = (np.flatnonzero(ends) + 1 - places).astype(np.float32) * (stretches / sampled)
    firsts, seconds = np.divmod(keys[places], 1 << WORD_BITS)
    return PairCounts(words, counts, firsts, seconds, times).best(MAX_PAIRS)
