"""The nearest words to unit vectors, exactly or nearly. scan.py has the reasoning."""

from typing import NamedTuple

import numpy as np

from ..store.arrays import BLOCK_WORDS, Index, Words
from ..store.matrices import Array
from ..store.rows import Rows
from .blocks import GROUP, block_hits, can_shuffle, group_hits, lowest_bit, sign_hits
from .jit import inline, kernel, subroutine
from .records import ScanFilters
from .rows import fetch_row, row_products
from .scan import beats, passes, replace_worst, sort_heap, tabulate_codes, tabulate_signs
from .simd import span, stack

FIRST_CLUSTERS = 8  # the nearest go first, so that the k-th best score rises early
FIRST_TOGETHER = 3  # fewer, because a cluster costs more alone than in a group
QUEUE = 8  # words whose vectors are on their way from memory
SLACK = 1e-5  # for rounding in the bounds


class Searched(NamedTuple):
    codes: Index
    vectors: Rows
    words: Words
    letters: Array


class Queries(NamedTuple):
    """Q queries, and the state of their searches."""

    vectors: Array  # float32[Q, dim]
    closeness: Array  # float32[Q, clusters]: to each centroid, or -inf once it has been scanned
    ids: Array  # int64[Q, k]: heaps
    scores: Array  # float32[Q, k]
    weights: Array  # int8: `w` of each query
    terms: Array  # float32[Q * 4]: of `block_hits` or `sign_hits`


@inline
def _closest(closeness: Array) -> int:
    best, most = 0, closeness[0]
    for cluster in range(len(closeness)):
        if closeness[cluster] > most:
            best, most = cluster, closeness[cluster]
    return best


@inline
def _enqueue(
    searched: Searched, filters: ScanFilters, block: int, hits: int, queue: Array, queued: int
) -> int:
    """Add the hits that pass the filters, and start to fetch their vectors."""
    while hits:
        word_id = searched.codes.ids[block, lowest_bit(hits)]
        hits &= hits - 1
        if passes(filters, searched.words, searched.letters, word_id):
            fetch_row(searched.vectors, word_id)
            queue[queued] = word_id
            queued += 1
    return queued


@inline
def _score(vectors: Rows, queries: Queries, q: int, queue: Array, queued: int) -> None:
    ids, scores = queries.ids[q], queries.scores[q]
    for i in range(queued):
        dot, length = row_products(vectors, queue[i], queries.vectors[q])
        score = float(np.float32(dot / length))  # as the heap holds it
        if beats(score, queue[i], scores[0], ids[0]):
            replace_worst(ids, scores, queue[i], score)


@subroutine
def _scan_together(
    searched: Searched, filters: ScanFilters, queries: Queries, first: int, cluster: int
) -> None:
    """One cluster, exactly, for the GROUP queries from `first` on."""
    index, width = searched.codes, len(queries.weights) // len(queries.vectors)
    weights = span(queries.weights, first * width, (first + GROUP) * width)
    terms = span(queries.terms, first * 4, (first + GROUP) * 4)
    room = QUEUE + BLOCK_WORDS
    queues, queued = stack(GROUP * room, np.int64), stack(GROUP, np.int64)
    floors = stack(GROUP, np.float32)
    for i in range(GROUP):
        floors[i] = queries.scores[first + i, 0] - queries.closeness[first + i, cluster] - SLACK
        queued[i] = 0
    end = min(index.starts[cluster + 1], len(index.ids))
    for block in range(max(0, index.starts[cluster]), end):
        hits = group_hits(index.codes[block], index.bounds[block], weights, terms, floors)
        if block < end - 1 and not hits[0] | hits[1] | hits[2] | hits[3]:
            continue
        for i in range(GROUP):
            q, queue = first + i, queues[i * room : (i + 1) * room]
            queued[i] = _enqueue(searched, filters, block, hits[i], queue, queued[i])
            if queued[i] >= QUEUE or (queued[i] and block == end - 1):
                _score(searched.vectors, queries, q, queue, queued[i])
                floors[i] = queries.scores[q, 0] - queries.closeness[q, cluster] - SLACK
                queued[i] = 0


@kernel
def find_nearest(
    searched: Searched,
    by_signs: bool | None,
    together: bool | None,
    vectors: Array,
    filters: ScanFilters,
    reach: float,
    closeness: Array,
    ids: Array,
    scores: Array,
) -> None:
    """Fill a row of `ids` and `scores` for each vector: best first, then -1 if too few words pass.

    The queries take turns at each cluster while the CPU's cache holds it, and none bears on
    another. An infinite `reach` is exact; then a multiple of GROUP queries may go `together`. The
    two flags are None in place of False, which spares compiling their parts.
    """
    index, count, k = searched.codes, len(vectors), ids.shape[1]
    clusters, width, sign_width = (
        len(index.radii),
        (len(index.steps) + 3) // 4 * 4,
        index.signs.shape[1],
    )
    weights, terms = stack(count * width, np.int8), stack(count * 4, np.float32)
    sums, queue = stack(count * sign_width, np.uint8), stack(QUEUE + BLOCK_WORDS, np.int64)
    queries = Queries(vectors, closeness, ids, scores, weights, terms)
    for q in range(count):
        if by_signs is not None and can_shuffle():
            table = sums[q * sign_width : (q + 1) * sign_width]
            terms[4 * q], terms[4 * q + 1] = tabulate_signs(vectors[q], index.steps, table)
        else:
            w = weights[q * width : (q + 1) * width]
            tabulate_codes(vectors[q], index.steps, reach, w, terms[4 * q : 4 * q + 4])
        for i in range(k):
            ids[q, i], scores[q, i] = -1, filters.min_score
        for cluster in range(clusters):
            closeness[q, cluster] = row_products(index.centroids, cluster, vectors[q])[0]

    first_clusters = (FIRST_CLUSTERS if together is None else FIRST_TOGETHER) + k // 16
    for turn in range(-min(clusters, first_clusters), clusters):
        if together is not None and turn >= 0:
            for first in range(0, count, GROUP):
                _scan_together(searched, filters, queries, first, turn)
            continue
        for q in range(count):
            cluster = turn if turn >= 0 else _closest(closeness[q])
            base, closeness[q, cluster] = closeness[q, cluster], -np.inf
            if base == -np.inf or base + reach * index.radii[cluster] < scores[q, 0]:
                continue
            own = span(terms, 4 * q, 4 * q + 4)
            queued, end = 0, min(index.starts[cluster + 1], len(index.ids))
            for block in range(max(0, index.starts[cluster]), end):
                floor, bounds = scores[q, 0] - base - SLACK, index.bounds[block]
                if by_signs is not None and can_shuffle():
                    own_sums = span(sums, q * sign_width, (q + 1) * sign_width)
                    hits = sign_hits(index.signs[block], bounds, own_sums, (own[0], own[1]), floor)
                else:
                    own_weights = span(weights, q * width, (q + 1) * width)
                    own_terms = (int(own[0]), own[1], own[2], own[3])
                    hits = block_hits(index.codes[block], bounds, own_weights, own_terms, floor)
                queued = _enqueue(searched, filters, block, hits, queue, queued)
                if queued >= QUEUE or block == end - 1:
                    _score(searched.vectors, queries, q, queue, queued)
                    queued = 0
    for q in range(count):
        sort_heap(ids[q], scores[q])
