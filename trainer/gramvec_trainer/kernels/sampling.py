"""Drawing lines, words, windows and negatives.

Random numbers are hashes of a seed and a place, so they need no state: any thread can take any
chunk of the text, and a resumed run draws what an unbroken one would have.
"""

from typing import NamedTuple

import numpy as np

from gramvec.arrays import Array
from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.simd import prefetch

BREAK = -1  # ends a line in encoded text
MAX_LINE = 1000  # tokens; the encoder breaks longer lines
SPAN = 64  # a span of the text owns the lines that start in it; spans are what is shuffled


class Sampler(NamedTuple):
    keep: Array  # the chance that subsampling keeps each word
    noise: Array  # word ids in proportion to count ** power, shuffled; read in order
    window: int
    negatives: int  # for each positive target
    drawn: float  # negatives really drawn for each positive target; they are weighted up
    pool: int
    fresh: int


class Chunk(NamedTuple):
    """A piece of one epoch, for one thread."""

    text: Array
    seed: int
    first_lr: float
    last_lr: float
    stop: Array  # becomes non-zero when the run is to end; never written otherwise


@inline
def draw(seed: int, place: int) -> int:
    """31 random bits: SplitMix64's finaliser."""
    x = np.uint64(seed) + np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(x >> np.uint64(33))  # type: ignore[return-value]


@kernel
def gather(tokens: Array, spans: Array, keep: Array, seed: int, text: Array) -> int:
    """Copy the spans' lines, subsampled, with a break on each side of each. Returns the length."""
    text[0], length = BREAK, 1
    for s in range(len(spans)):
        prefetch(tokens, spans[min(s + 2, len(spans) - 1)] * SPAN)
        i, end = spans[s] * SPAN, min((spans[s] + 1) * SPAN, len(tokens))
        while 0 < i < end and tokens[i - 1] != BREAK:
            i += 1
        while i < end:
            while tokens[i] != BREAK:
                text[length] = tokens[i]
                length += draw(seed, i) < keep[tokens[i]] * 2.0**31
                i += 1
            text[length] = BREAK
            length, i = length + 1, i + 1
    return length


@inline
def window(chunk: Chunk, sampler: Sampler, centre: int) -> tuple[int, int]:
    """The first and last place of a window of random radius that stays inside its line."""
    radius = 1 + (draw(chunk.seed + 1, centre) * sampler.window >> 31)
    first = last = centre
    while first > centre - radius and chunk.text[first - 1] != BREAK:
        first -= 1
    while last < centre + radius and chunk.text[last + 1] != BREAK:
        last += 1
    return first, last


@inline
def learning_rate(chunk: Chunk, done: float) -> float:
    return chunk.first_lr + (chunk.last_lr - chunk.first_lr) * done
