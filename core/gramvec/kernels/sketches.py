"""Estimating a query's cosine with every item's vector, from SKETCH_BITS bits of each.

An item's vector is its cluster's centroid plus a rest. A random tight frame turns the rest into
SKETCH_BITS numbers, of which the signs are kept (as in RaBitQ: Gao and Long 2024). The query goes
through the same frame and is rounded to PLANES bits a number, so that its product with the signs
takes only counts of differing bits.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ..store.items import SKETCH_BITS, Sketches
from ..store.matrices import Array
from .jit import inline, intrinsic, subroutine
from .lists import cut_off
from .rows import add_row, clear, length_of, row_products
from .simd import F32, I32, data, splat, stack

PLANES = 3
STEP = 0.586  # of an 8-level quantiser with the least error on a unit Gaussian
WORDS = SKETCH_BITS // 64
RUN = 32  # estimates that are compared at once
# Where sketches are not read, an item's spelling says this much of its rest's cosine.
SPELLING_AS_MEANING = 0.8


@intrinsic
def _ones(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _context, builder, _, arguments: builder.ctpop(arguments[0])


@intrinsic
def reaching(_: Any, values: Any, start: Any, floor: Any) -> Any:
    """A bit for each of the RUN float32 from `start` on that is `floor` or more."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        first = builder.gep(data(context, builder, values, arguments[0]), [arguments[1]])
        run = builder.load(builder.bitcast(first, ir.VectorType(F32, RUN).as_pointer()), align=4)
        hits = builder.fcmp_ordered(">=", run, splat(builder, arguments[2], RUN))
        return builder.zext(builder.bitcast(hits, I32), ir.IntType(64))

    return types.intp(values, types.intp, types.float32), emit


@inline
def _sketch_query(sketches: Sketches, vector: Array, planes: Array) -> float:
    """Write bit p of each rounded number to ``planes[p * WORDS:]``, and return the step."""
    turned, levels = stack(SKETCH_BITS, np.float32), stack(SKETCH_BITS, np.uint8)
    clear(turned)
    for i in range(len(vector)):
        add_row(sketches.frame, i, vector[i], turned)
    step = STEP * length_of(turned) / math.sqrt(SKETCH_BITS) + 1e-30
    half, inverse = np.float32(1 << PLANES - 1), np.float32(1 / step)
    for i in range(SKETCH_BITS):
        level = np.int32(turned[i] * inverse + half)
        levels[i] = max(0, min((1 << PLANES) - 1, level))
    for plane in range(PLANES):
        for word in range(WORDS):
            bits = np.int64(0)
            for i in range(64):
                bits |= (np.int64(levels[64 * word + i]) >> plane & 1) << i
            planes[plane * WORDS + word] = bits
    return step


@subroutine
def _add_sketched(
    sketches: Sketches, planes: Array, start: int, end: int, base: float, step: float, out: Array
) -> None:
    signs, scales = sketches.signs, sketches.scales
    middle = np.float32(SKETCH_BITS * ((1 << PLANES) - 1) / 2)
    for i in range(np.uint64(start), np.uint64(end)):
        differing = 0
        for word in range(WORDS):
            for plane in range(PLANES):
                differing += _ones(signs[word, i] ^ planes[plane * WORDS + word]) << plane
        agreement = middle - np.float32(np.int32(differing))
        out[i] += np.float32(base) + np.float32(step) * scales[i] * agreement


@subroutine
def add_meaning(sketches: Sketches, vector: Array, share: float, budget: int, out: Array) -> None:
    """Add `share` times each item's estimated cosine to its estimate from spelling.

    The sketches of about `budget` items are read, in the nearest clusters.
    """
    clusters, size = len(sketches.starts) - 1, len(sketches.scales)
    closeness, sizes = stack(clusters, np.float32), stack(clusters, np.float32)
    for cluster in range(clusters):
        closeness[cluster] = row_products(sketches.centroids, cluster, vector)[0]
        sizes[cluster] = sketches.starts[cluster + 1] - sketches.starts[cluster]
    nearest = cut_off(closeness, sizes, budget, -1.0, 1.0)
    planes = stack(PLANES * WORDS, np.int64)
    step = share * _sketch_query(sketches, vector, planes)
    boost = np.float32(1 + SPELLING_AS_MEANING * share / (1 - share))
    for cluster in range(clusters):
        start = max(0, sketches.starts[cluster])
        end = max(start, min(sketches.starts[cluster + 1], size))
        base = share * closeness[cluster]
        if closeness[cluster] >= nearest:
            _add_sketched(sketches, planes, start, end, base, step, out)
        else:
            for i in range(np.uint64(start), np.uint64(end)):
                out[i] = np.float32(base) + boost * out[i]
