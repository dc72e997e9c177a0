"""The parts of a scan of short codes: bounds on scores, filters, and a heap of the best.

A unit word vector is stored as ``x = centroid + scale * steps * code + e``, with codes centred on
zero. Write ``q * steps = t * w + r`` with ``w`` in int8. By Cauchy-Schwarz,

    q·x  ≤  q·centroid + scale * (t * w·code + |r| * |code|) + |e|

Only words whose bound reaches the k-th best score so far are scored from their real vectors, so
the result is exact.

The approximate search skips clusters that are out of reach, and takes the errors at a few standard
deviations instead of their worst case. Where it can, it reads only the sign of each dimension,
which is a quarter of the memory.
"""

import math

import numpy as np

from ..store.arrays import Words
from ..store.matrices import Array
from .jit import inline, kernel
from .keys import starts_with, word_at
from .records import ScanFilters
from .simd import span, stack

DEVIATIONS = 4.0
SIGN_DEVIATIONS = 2.6
SIGN_DIM = 64  # with fewer dimensions, signs let too many words through
SIGN_SIZE = 1.25 / 0.335  # a sign stands for this many scales, if dimensions are Gaussian...
SIGN_ERROR = 0.6  # ...and is wrong by this share of that


@inline
def quantise_query(query: Array, steps: Array, weights: Array) -> tuple[float, float, int]:
    """Write ``w``. Returns ``t``, ``|r|`` and the sum of ``w``."""
    dim, peak, square = len(steps), 1e-30, 0.0
    for i in range(dim):
        peak = max(peak, abs(query[i] * steps[i]))
        square += (query[i] * steps[i]) ** 2
    room = 32767 / (4 * math.sqrt(dim))  # |code| < 4 √dim, and w·code must fit in an int16
    t = max(peak / 127, math.sqrt(square) / max(room - math.sqrt(dim) / 2, room / 2))
    rest, total = 0.0, 0
    for i in range(len(weights)):
        exact = query[i] * steps[i] if i < dim else 0.0
        weights[i] = math.floor(exact / t + 0.5)
        rest += (exact - t * weights[i]) ** 2
        total += weights[i]
    return t, math.sqrt(rest), total


@inline
def tabulate_signs(query: Array, steps: Array, sums: Array) -> tuple[np.float32, np.float32]:
    """Write the sums of `w` over each choice of four dimensions, and return `sign_hits`' terms."""
    w, peak, total, square = stack(len(sums) // 4, np.float32), 1e-30, 0.0, 0.0
    for i in range(len(w)):
        w[i] = query[i] * steps[i] if i < len(steps) else 0
        square += w[i] ** 2
    for i in range(0, len(w), 4):
        size = abs(w[i]) + abs(w[i + 1]) + abs(w[i + 2]) + abs(w[i + 3])
        peak, total = max(peak, size), total + size
    t = max(peak / 126, total / 25_000)  # two sums must fit in a byte, and all in an int16
    for i in range(len(sums)):
        agreement = 0.0
        for bit in range(4):
            agreement += max(0.0, w[(i >> 4 << 2) + bit] * (2 * (i >> bit & 1) - 1))
        sums[i] = int(agreement / t + 0.5)
    slack = SIGN_DEVIATIONS * SIGN_ERROR * math.sqrt(square)
    return np.float32(SIGN_SIZE * 2 * t), np.float32(SIGN_SIZE * (slack - total))


@inline
def beats(score: float, word_id: int, other_score: float, other_id: int) -> bool:
    """A tie goes to the commoner word, so that a longer list only adds to a shorter one."""
    return score > other_score or (score == other_score and word_id < other_id)


@inline
def replace_worst(ids: Array, scores: Array, word_id: int, score: float) -> None:
    """Put a word in place of the root of a heap that has the worst on top."""
    i = 0
    while 2 * i + 1 < len(ids):
        child = 2 * i + 1
        if child + 1 < len(ids):
            child += beats(scores[child], ids[child], scores[child + 1], ids[child + 1])
        if not beats(score, word_id, scores[child], ids[child]):
            break
        ids[i], scores[i] = ids[child], scores[child]
        i = child
    ids[i], scores[i] = word_id, score


@inline
def sort_heap(ids: Array, scores: Array) -> None:
    """Best first, and with no rounding past a cosine's range."""
    for last in range(len(ids) - 1, -1, -1):
        worst_id, worst = ids[0], scores[0]
        if last:
            replace_worst(ids[:last], scores[:last], ids[last], scores[last])
        ids[last], scores[last] = worst_id, max(-1, min(1, worst))


@inline
def passes(filters: ScanFilters, words: Words, letters: Array, word_id: int) -> bool:
    prefix = span(filters.prefix, 0, len(filters.prefix))
    return (
        0 <= word_id < len(letters)
        and (filters.min_count == 0 or words.counts[word_id] >= filters.min_count)
        and (not filters.letters_only or letters[word_id] != 0)
        and (len(prefix) == 0 or starts_with(word_at(words, word_id), prefix))
    )


@kernel
def mark_passing(filters: ScanFilters, words: Words, letters: Array, kept: Array) -> None:
    for word_id in range(len(kept)):
        kept[word_id] = passes(filters, words, letters, word_id)


@inline
def tabulate_codes(query: Array, steps: Array, reach: float, weights: Array, terms: Array) -> None:
    """Write ``w`` and the terms of `block_hits`."""
    dim = len(steps)
    t, rest, total = quantise_query(query, steps, weights)
    doubt = 1.0 if reach == np.inf else min(1.0, DEVIATIONS / math.sqrt(dim))
    terms[0], terms[1] = -8 * total, t
    terms[2], terms[3] = t * total / 2 + doubt * rest * 4 * math.sqrt(dim), doubt
