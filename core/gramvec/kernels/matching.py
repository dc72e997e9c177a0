"""The items that best match a text.

    score = (1 - meaning) * cosine of the spellings + meaning * cosine of the vectors

Every score that is returned is this one. What is approximate is the choice of the items to score.
Each item gets an estimate: of its spelling from the lists of the query's weightiest terms, and of
its meaning from its sketch. Those with the best estimates are scored.

Items are numbered by slot here, and by their place in the catalogue in the results.
"""

from typing import NamedTuple

import numpy as np

from ..store.arrays import Words
from ..store.items import Items
from ..store.matrices import Array
from .blocks import lowest_bit
from .catalogue import records_room
from .jit import inline, kernel, subroutine
from .keys import LINE_FEED, next_of
from .likeness import TermSums, pull_terms, term_sums
from .lists import add_list, bounds, cut_off, fetch_list, list_dot
from .rows import fetch_row, length_of, rescale, scale_of
from .scan import beats, replace_worst, sort_heap
from .simd import prefetch, products, span
from .sketches import RUN, add_meaning, reaching

# The vectors' share of the score: for a query of codes alone, and for one of known words alone.
LEAST_MEANING, MOST_MEANING = 0.25, 0.5
LEAST_SCORE = 1e-6  # an item that has nothing in common with the query is no hit
GROUPS = 4  # of items for each candidate, whose best estimates set the cut
AHEAD = 8  # items whose rows are on their way from memory


class Effort(NamedTuple):
    """How far a search looks."""

    postings: int  # entries of the terms' lists that go into the estimates
    sketches: int  # that are read
    candidates: int  # items that are scored; 0 for all


class Scratch(NamedTuple):
    """One thread's."""

    pulls: TermSums
    shared: TermSums
    estimates: Array  # float32: N + 1 rounded up to a multiple of RUN; zeros between queries
    slots: Array  # uint32, as long
    values: Array  # float32[max(T, N) + RUN]
    costs: Array  # float32, as long


def new_scratch(items: int, terms: int) -> Scratch:
    slots, values = (items // RUN + 1) * RUN, max(items, terms) + RUN
    return Scratch(
        pulls=term_sums(terms),
        shared=term_sums(terms),
        estimates=np.zeros(slots, np.float32),
        slots=np.zeros(slots, np.uint32),
        values=np.zeros(values, np.float32),
        costs=np.zeros(values, np.float32),
    )


class Query(NamedTuple):
    vector: Array  # scaled in place to a length of 1
    allowed: Array  # uint8[N]: 1 for the slots that pass the filters; empty when all do
    ids: Array  # with `scores`, a heap of the best items so far
    scores: Array


@inline
def _add_spelling(items: Items, terms: Array, share: float, budget: int, scratch: Scratch) -> None:
    """Add to the estimates the lists of the terms that gain an item most."""
    lists, rarities, pulls = items.spelling.term_items, items.spelling.rarities, scratch.pulls.sums
    gains, costs, most = scratch.values[: len(terms)], scratch.costs, np.float32(0)
    for i in range(len(terms)):
        term = min(terms[i], len(rarities) - 1)
        start, end = bounds(lists, term)
        gains[i], costs[i] = np.sqrt(pulls[term] * rarities[term]), end - start
        most = max(most, gains[i])
    # The list that passes the budget may be that of "the", so it is left out, unless it is first.
    cut = cut_off(gains, costs, budget, 0.0, most)
    cut = min(most, cut + most / 1000)
    chosen, count = scratch.shared.touched, 0
    for i in range(len(terms)):
        chosen[count] = min(terms[i], len(rarities) - 1)
        count += gains[i] >= cut
    for i in range(count):
        fetch_list(lists, chosen[min(i + AHEAD, count - 1)])
        add_list(lists, chosen[i], share * pulls[chosen[i]], scratch.estimates)


@inline
def _best_slots(size: int, wanted: int, scratch: Scratch) -> int:
    """List at least the `wanted` slots with the best estimates, if so many are above zero.

    The best estimates of a few groups of slots give the cut. Returns the count.
    """
    estimates, slots = scratch.estimates, scratch.slots
    groups = min(size, -(-GROUPS * wanted // 64) * 64)
    best, costs = scratch.values[:groups], scratch.costs
    for i in range(groups):
        best[i], costs[i] = 0, 1
    for start in range(0, size, groups):
        part = span(estimates, start, min(size, start + groups))
        for i in range(len(part)):
            best[i] = part[i] if part[i] > best[i] else best[i]
    cut, count = cut_off(best, costs, wanted, LEAST_SCORE, 1.0), 0
    for start in range(0, len(estimates), RUN):
        hits = reaching(estimates, start, cut)
        for i in range(RUN):
            estimates[np.uint64(start + i)] = 0
        while hits:
            slots[count] = start + lowest_bit(hits)
            count += slots[count] < size
            hits &= hits - 1
    return count


@inline
def _score(items: Items, query: Query, meaning: float, pulls: Array, slots: Array) -> None:
    vectors, lists = items.vectors, items.spelling.item_terms
    for i in range(-AHEAD, len(slots) if len(slots) else -AHEAD):
        prefetch(lists.starts, slots[min(i + 2 * AHEAD, len(slots) - 1)])
        ahead = slots[min(i + AHEAD, len(slots) - 1)]
        fetch_row(vectors, ahead)
        fetch_list(lists, ahead)
        if i < 0:
            continue
        slot = slots[i]
        cosine = products(vectors.values[slot], query.vector)[0] * scale_of(vectors, slot)
        spelling = min(float(list_dot(lists, slot, pulls)), 1.0)
        score = float(np.float32(meaning * cosine + (1 - meaning) * spelling))
        if score >= query.scores[0]:
            place = items.places[slot]
            if beats(score, place, query.scores[0], query.ids[0]):
                replace_worst(query.ids, query.scores, place, score)


@subroutine
def _match(
    items: Items, known: Words, line: Array, query: Query, effort: Effort, scratch: Scratch
) -> None:
    pulls, size, allowed = scratch.pulls, len(items.places), query.allowed
    pulled, in_words = pull_terms(items.spelling, known, line, scratch.shared, pulls)
    terms, meaning = pulls.touched[:pulled], 0.0  # a text with no vector has only its spelling
    length = length_of(query.vector)
    if length > 0:
        rescale(query.vector, 1 / length)
        meaning = LEAST_MEANING + (MOST_MEANING - LEAST_MEANING) * in_words
    if effort.candidates:
        estimates = scratch.estimates
        _add_spelling(items, terms, 1 - meaning, effort.postings, scratch)
        if meaning:
            add_meaning(items.sketches, query.vector, meaning, effort.sketches, estimates)
        for slot in range(len(allowed)):
            estimates[slot] *= np.float32(allowed[slot])
        count = _best_slots(size, effort.candidates, scratch)
    else:
        count, slots = 0, scratch.slots
        for slot in range(size):
            slots[count] = slot
            count += not len(allowed) or allowed[slot] != 0
    _score(items, query, meaning, pulls.sums, scratch.slots[:count])
    for term in terms:
        pulls.sums[term] = 0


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
) -> int:
    """For each line of tokens and row of `vectors`, fill a row of `ids` and of `scores`.

    Best first, then -1 if too few items score over `floor`. `known` is the model's vocabulary.
    Returns the room that `copy_records` needs for them.
    """
    lines, start = span(text, 0, len(text)), 0
    for i in range(len(ids)):
        end = next_of(lines, start, LINE_FEED)
        query = Query(vectors[i], allowed, ids[i], scores[i])
        for j in range(ids.shape[1]):
            ids[i, j], scores[i, j] = -1, floor
        _match(items, known, span(lines, start, end), query, effort, scratch)
        sort_heap(query.ids, query.scores)
        start = min(end + 1, len(lines))
    return records_room(items.catalogue, ids)
