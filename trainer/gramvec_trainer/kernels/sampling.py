"""Drawing lines, words, windows and negatives.

Random numbers are hashes of a seed and a place, so they need no state: any thread can take any
chunk of the text, and a resumed run draws what an unbroken one would have.
"""

from typing import NamedTuple

import numpy as np

from gramvec.kernels.jit import inline, kernel, macro
from gramvec.kernels.simd import prefetch
from gramvec.store.matrices import Array

from .lines import BREAK
from .row import BATCH
from .scrambling import GOLDEN, scrambled

SPAN = 64  # a span of the text owns the lines that start in it; spans are what is shuffled


class Sampler(NamedTuple):
    noise: Array  # uint32: word ids in proportion to count ** power, shuffled
    window: int
    negatives: int  # for each positive target
    drawn: float  # negatives really drawn for each positive target; they are weighted up
    pool: int  # a word takes its negatives from this many places of `noise`...
    fresh: int  # ...which slide on by this many for the next word


class Spans(NamedTuple):
    """So many spans, a stride apart, counted round the end of the text."""

    first: int
    stride: int
    number: int


class Chunk(NamedTuple):
    """A piece of one epoch, for one thread."""

    text: Array  # int32: subsampled lines of word ids, with a BREAK on each side of each
    seed: int
    first_lr: float
    last_lr: float


class Window(NamedTuple):
    """Places in a chunk's text. Both belong to the window."""

    first: int
    last: int


class Targets(NamedTuple):
    """The words whose context rows one step scores."""

    ids: Array  # uint32, a multiple of BATCH of them: the positives, then the negatives
    positives: int
    weight: np.float32  # of each negative, so that they count as the number that was asked for


@inline
def lr_at(chunk: Chunk, place: int) -> np.float32:
    return np.float32(chunk.first_lr + (chunk.last_lr - chunk.first_lr) * (place / len(chunk.text)))


@inline
def draw(seed: int, place: int) -> int:
    """31 random bits."""
    bits = scrambled(np.uint64(seed) + np.uint64(place) * GOLDEN)
    return np.int64(bits >> np.uint64(33))  # type: ignore[return-value]


@kernel
def gather(tokens: Array, spans: Spans, keep: Array, seed: int, text: Array) -> int:
    """Copy the spans' lines from `tokens` to `text`, both int32, and return the length.

    Each word stays with its chance in `keep`, float32[V].
    """
    text[0], length = BREAK, 1
    span, total = spans.first, (len(tokens) + SPAN - 1) // SPAN
    for _ in range(spans.number):
        i, end = span * SPAN, min((span + 1) * SPAN, len(tokens))
        span = (span + spans.stride) % total
        for line in range(-1, 8):
            prefetch(tokens, span * SPAN + 16 * line)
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
def window(chunk: Chunk, sampler: Sampler, centre: int) -> Window:
    """A window of random radius that stays inside its line."""
    radius = 1 + (draw(chunk.seed + 1, centre) * sampler.window >> 31)
    first = last = centre
    while first > centre - radius and chunk.text[first - 1] != BREAK:
        first -= 1
    while last < centre + radius and chunk.text[last + 1] != BREAK:
        last += 1
    return Window(first, last)


@inline
def pool_start(chunk: Chunk, sampler: Sampler, centre: int) -> int:
    """Where in `noise` a place's pool of negatives begins. Its rows are mostly in cache already."""
    room = len(sampler.noise) - sampler.pool - 3 * sampler.fresh
    return np.uint32(draw(chunk.seed, -1) + centre * sampler.fresh) % np.uint32(room)  # type: ignore[return-value]


@macro
def with_negatives(
    chunk: Chunk, sampler: Sampler, centre: int, ids: Array, positives: int
) -> Targets:
    """Draw negatives into `ids`, after the positives that it starts with."""
    wanted = int(positives * (1 + sampler.drawn) + BATCH / 2)
    count = max(wanted, positives + BATCH) // BATCH * BATCH
    negatives = count - positives
    start = pool_start(chunk, sampler, centre)
    start += draw(chunk.seed + 3, centre) * (sampler.pool - negatives + 1) >> 31
    for i in range(negatives):
        ids[positives + i] = sampler.noise[np.uint64(start + i)]
    return Targets(ids[:count], positives, np.float32(sampler.negatives * positives / negatives))
