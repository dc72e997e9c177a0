"""The items that best match a text.

    score = (1 - MEANING) * cosine of the spellings + MEANING * cosine of the vectors

Every score that is returned is this one. What is approximate is the choice of the items to score:

1. The query's features give each term its *pull*, so that the cosine of the spellings is the sum
   over an item's terms of pull × weight.
2. The terms that pull most add to the *estimates* of their items, and the best of those are scored.
3. The nearest clusters of the vectors' codes are scanned, for items that could still enter the
   list with a spelling no better than that of the items which step 2 passed over.
"""

import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import BLOCK_WORDS, Words
from ..store.items import Items, Lists
from ..store.matrices import Array
from .blocks import block_hits, can_shuffle, lowest_bit, sign_hits
from .item_terms import line_end, most_features, query_features
from .jit import inline, kernel, subroutine
from .keys import find_word
from .rows import clear, fetch_row, length_of, rescale, row_products, scale_of
from .scan import SIGN_DIM, beats, quantise_query, replace_worst, sort_heap, tabulate_signs
from .simd import at, prefetch, products, span, stack

MEANING = 0.45
LEAST_GAIN = 0.004  # a term that adds less to a usual item's cosine is left out of the estimates
LEVELS = 128  # of the histograms that find a cut-off, over values from 0 to 1
AHEAD = 6  # items whose rows are on their way from memory


class Effort(NamedTuple):
    """How far a search looks."""

    postings: int  # entries of the terms' lists that go into the estimates
    candidates: int  # items scored for their estimates; 0 scores every item
    scanned: int  # items whose codes are read


class Scratch(NamedTuple):
    """One thread's. Each array has a last, spare place, where a damaged file's numbers lead."""

    pulls: Array  # float32[T + 1]; zeros between queries
    terms: Array  # uint32[T + 1]: those with a pull
    estimates: Array  # float32[N + 1]; zeros between queries
    items: Array  # uint32[N + 1]: those with an estimate
    values: Array  # float32[max(T, N) + 1]


class Query(NamedTuple):
    vector: Array  # of length 1, or zeros
    meaning: float  # the vectors' share of the score
    pulls: Array
    allowed: Array  # uint8[N]: 1 for the items that pass the filters; empty when all do
    ids: Array  # with `scores`, a heap of the best items so far
    scores: Array


@inline
def _bounds(lists: Lists, i: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(at(lists.starts, i)), np.uint64(
        min(at(lists.starts, i + 1), len(lists.members))
    )


@inline
def _fetch_list(lists: Lists, i: int) -> None:
    prefetch(lists.members, at(lists.starts, i))
    prefetch(lists.members, at(lists.starts, i) + 16)
    prefetch(lists.weights, at(lists.starts, i))
    prefetch(lists.weights, at(lists.starts, i) + 16)


@inline
def _spread(lists: Lists, i: int, amount: float, sums: Array, touched: Array, count: int) -> int:
    """Add to the sum of each member of a list, and note in `touched` those that were zero."""
    members, weights, spare = lists.members, lists.weights, np.uint64(len(sums) - 1)
    start, end = _bounds(lists, i)
    place = np.uint64(count)
    for j in range(start, end):
        member = min(np.uint64(members[j]), spare)
        before = sums[member]
        sums[member] = before + np.float32(amount) * (weights[j] if len(weights) else np.float32(1))
        touched[min(place, spare)] = member
        place += np.uint64(before == 0)
    return np.int64(min(place, spare))  # type: ignore[return-value]


@inline
def _level(value: float) -> np.uint64:
    """Finer among small values, where most are."""
    return min(np.uint64(np.uint32(math.sqrt(np.float32(value)) * LEVELS)), np.uint64(LEVELS - 1))


@inline
def _cut_off(histogram: Array, least: int, most: int) -> int:
    """The lowest level to take, for a total of at least `least`, and then at most `most`."""
    level, total = LEVELS, 0
    while level > 0 and (total < least or total + histogram[level - 1] <= most):
        level -= 1
        total += histogram[level]
    return level


@inline
def _pull_terms(items: Items, known: Words, line: Array, scratch: Scratch) -> int:
    features = stack(most_features(line), np.int64)
    weights, lists = stack(len(features), np.float32), items.spelling.feature_terms
    found, count = query_features(items.spelling, known, line, features, weights), 0
    for i in range(found):
        prefetch(lists.members, at(lists.starts, features[i]))
    for i in range(found):
        count = _spread(lists, features[i], weights[i], scratch.pulls, scratch.terms, count)
    return count


@inline
def _estimate(items: Items, scratch: Scratch, terms: Array, effort: Effort) -> int:
    """Add up the estimates from the terms that gain most, and count the items that have one."""
    lists, usual, pulls = items.spelling.term_items, items.spelling.usual_weights, scratch.pulls
    gains, strong = scratch.values, 0
    for i in range(len(terms)):  # the strong ones move to the front
        term = min(terms[i], np.uint32(len(usual) - 1))
        gains[np.uint64(strong)] = gain = pulls[term] * usual[term]
        if gain >= LEAST_GAIN:
            terms[i], terms[strong] = terms[strong], term
            strong += 1
    postings = stack(LEVELS, np.int64)
    clear(postings)
    for i in range(strong):
        start, end = _bounds(lists, terms[i])
        postings[_level(gains[i])] += np.int64(end - start)
        _fetch_list(lists, terms[i])
    lowest, count = _cut_off(postings, effort.candidates, effort.postings), 0
    for i in range(strong):
        if _level(gains[i]) >= lowest:
            term = terms[i]
            count = _spread(lists, term, pulls[term], scratch.estimates, scratch.items, count)
    return count


@inline
def _choose(scratch: Scratch, count: int, allowed: Array, wanted: int) -> tuple[int, float]:
    """Keep the items with the best estimates at the front, and clear the estimates.

    Returns how many are kept, and the estimate that none of the others reaches.
    """
    listed, estimates, values = scratch.items, scratch.estimates, scratch.values
    histogram, spare = stack(LEVELS, np.int64), len(estimates) - 1
    clear(histogram)
    for i in range(count):
        item = listed[i]
        passes = item < spare and (not len(allowed) or allowed[item] != 0)
        values[i], estimates[item] = estimates[item] if passes else 0, 0
    for i in range(count):
        histogram[_level(values[i])] += 1
    lowest, kept = max(1, _cut_off(histogram, wanted, wanted)), 0
    floor = np.float32((lowest / LEVELS) ** 2)
    for i in range(count):
        listed[np.uint64(kept)] = listed[i]
        kept += values[i] >= floor
    return kept, float(floor)


@inline
def _offer(items: Items, query: Query, item: int, most_spelling: float) -> None:
    """Score an item, unless it could not enter the list with a spelling as good as that."""
    vectors, lists, pulls = items.vectors, items.spelling.item_terms, query.pulls
    cosine = products(vectors.values[np.uint64(item)], query.vector)[0] * scale_of(vectors, item)
    if query.meaning * cosine + (1 - query.meaning) * most_spelling < query.scores[0]:
        return
    members, weights, spare = lists.members, lists.weights, np.uint64(len(pulls) - 1)
    spelling = np.float32(0)
    start, end = _bounds(lists, item)
    for j in range(start, end):
        spelling += pulls[min(np.uint64(members[j]), spare)] * weights[j]
    score = float(np.float32(query.meaning * cosine + (1 - query.meaning) * spelling))
    if beats(score, item, query.scores[0], query.ids[0]):
        replace_worst(query.ids, query.scores, item, score)


@inline
def _offer_each(items: Items, query: Query, listed: Array) -> None:
    for i in range(len(listed)):
        prefetch(items.spelling.item_terms.starts, listed[min(i + 2 * AHEAD, len(listed) - 1)])
        ahead = listed[min(i + AHEAD, len(listed) - 1)]
        fetch_row(items.vectors, ahead)
        _fetch_list(items.spelling.item_terms, ahead)
        _offer(items, query, listed[i], np.inf)


@subroutine
def _scan(items: Items, query: Query, scored: Array, most_spelling: float, budget: int) -> None:
    """Offer the items that are near in meaning, but for those with a mark in `scored`."""
    index, vector, allowed = items.clusters, query.vector, query.allowed
    dim, clusters = len(index.steps), len(index.radii)
    by_signs = dim >= SIGN_DIM and can_shuffle()
    sums = stack(index.signs.shape[1] * by_signs, np.uint8)
    weights = stack((dim + 3) // 4 * 4 * (not by_signs), np.int8)
    sign_terms = tabulate_signs(vector, index.steps, sums)
    t, _, total = quantise_query(vector, index.steps, weights)
    doubt = np.float32(2 / math.sqrt(dim))
    terms = (-8 * total, np.float32(t), np.float32(t * total / 2), doubt)
    closeness, queue = stack(clusters, np.float32), stack(AHEAD + BLOCK_WORDS, np.int64)
    for cluster in range(clusters):
        closeness[cluster] = row_products(index.centroids, cluster, vector)[0]

    for _ in range(clusters):
        cluster = 0
        for other in range(clusters):
            cluster = other if closeness[other] > closeness[cluster] else cluster
        base, closeness[cluster] = closeness[cluster], -np.inf
        needed = (query.scores[0] - (1 - query.meaning) * most_spelling) / query.meaning
        if budget <= 0 or needed > min(1.0, base + index.radii[cluster]):
            break
        queued, end = 0, min(index.starts[cluster + 1], len(index.ids))
        for block in range(max(0, index.starts[cluster]), end):
            budget -= BLOCK_WORDS
            floor = needed - base
            if by_signs:
                hits = sign_hits(index.signs[block], index.bounds[block], sums, sign_terms, floor)
            else:
                hits = block_hits(index.codes[block], index.bounds[block], weights, terms, floor)
            while hits:
                item = index.ids[block, lowest_bit(hits)]
                hits &= hits - 1
                new = 0 <= item < len(scored) - 1 and scored[item] == 0
                if new and (not len(allowed) or allowed[item] != 0):
                    fetch_row(items.vectors, item)
                    queue[queued] = item
                    queued += 1
            if queued >= AHEAD or block == end - 1:
                for i in range(queued):
                    _offer(items, query, queue[i], most_spelling)
                queued = 0
                needed = (query.scores[0] - (1 - query.meaning) * most_spelling) / query.meaning


@subroutine
def _match(
    items: Items, known: Words, line: Array, query: Query, effort: Effort, scratch: Scratch
) -> None:
    terms = scratch.terms[: _pull_terms(items, known, line, scratch)]
    if effort.candidates:
        count = _estimate(items, scratch, terms, effort)
        count, passed_over = _choose(scratch, count, query.allowed, effort.candidates)
        listed, scored = scratch.items[:count], scratch.estimates
        _offer_each(items, query, listed)
        if query.meaning:
            for item in listed:
                scored[item] = 1
            _scan(items, query, scored, passed_over, effort.scanned)
            for item in listed:
                scored[item] = 0
    else:
        count = 0
        for item in range(len(items.vectors.values)):
            scratch.items[count] = item
            count += not len(query.allowed) or query.allowed[item] != 0
        _offer_each(items, query, scratch.items[:count])
    for term in terms:
        scratch.pulls[term] = 0


@kernel
def place_of(words: Words, word: bytes) -> int:
    """Of an id or a label, or -1."""
    return find_word(words, span(word, 0, len(word)))


@kernel
def best_items(
    items: Items,
    known: Words,
    text: bytes,
    vectors: Array,
    allowed: Array,
    effort: Effort,
    floor: float,
    scratch: Scratch,
    ids: Array,
    scores: Array,
) -> None:
    """For each line of tokens and row of `vectors`, fill a row of `ids` and of `scores`.

    Best first, then -1 if too few items score over `floor`. `known` is the model's vocabulary.
    """
    lines, start = span(text, 0, len(text)), 0
    for i in range(len(ids)):
        end, length = line_end(lines, start), length_of(vectors[i])
        rescale(vectors[i], 1 / length if length > 0 else 0)
        # A text of which the model knows nothing is scored by its spelling alone.
        meaning = MEANING if length > 0 else 0.0
        query = Query(vectors[i], meaning, scratch.pulls, allowed, ids[i], scores[i])
        for j in range(ids.shape[1]):
            ids[i, j], scores[i, j] = -1, floor
        _match(items, known, span(lines, start, end), query, effort, scratch)
        sort_heap(query.ids, query.scores)
        start = min(end + 1, len(lines))
