"""The objective, and one step up its gradient. Skip-gram and CBOW share it.

With `h` the mean of a word's rows and `v` the context rows, a step raises

    Σ_positive log σ(h·v_t)  +  weight · Σ_negative log σ(−h·v_t)

Every row has its own multiple of the learning rate (see rates.py). With all of them 1, and one
positive target, this is fastText's update. Threads share the matrix and take no locks.

A gradient moves a word's mean by a known multiple of itself. So a frequent word is *lazy*: it keeps
its mean in one row and steps that. Now and then it *settles*: it passes on to its rows how far the
mean has moved, and composes the mean afresh.
"""

import math
from typing import NamedTuple

import numpy as np

from gramvec.arrays import Array
from gramvec.kernels.jit import inline, kernel, macro

from .row import BATCH, Row, add, axpy, dots, fetch, load, step_rows, store, zeros
from .sampling import Chunk, Sampler, draw

_LIMIT, _STEPS = 8, 64
_SIGMOID = 1 / (1 + np.exp(-np.arange(-_LIMIT * _STEPS, _LIMIT * _STEPS + 1) / _STEPS))
_SIGMOID = _SIGMOID.astype(np.float32)


LOSS_EVERY = 64  # places; the loss is only sampled

WORD = np.dtype(
    [
        ("start", "u4"),  # the word's rows are members[start:end]
        ("end", "u4"),
        ("share", "f4"),  # the mean is this times their sum
        ("gain", "f4"),  # and moves by this times a gradient
        ("settling", "u4"),  # for a lazy word, the chance of settling, out of 2**31
    ],
    align=True,
)


class Network(NamedTuple):
    rows: Array  # a word's context row is at its id
    context_rates: Array
    words: Array  # of WORD
    members: Array
    member_rates: Array
    lazy: int  # words with an id below this are lazy
    means: int  # from this row on: each lazy word's mean, and that mean when it last settled


class Step(NamedTuple):
    lr: np.float32
    negatives: int  # how many the drawn negatives stand for, for each positive target
    measured: bool
    scratch: Array  # two floats for each target


@macro
def step_at(chunk: Chunk, sampler: Sampler, centre: int, scratch: Array) -> Step:
    lr = chunk.first_lr + (chunk.last_lr - chunk.first_lr) * (centre / len(chunk.text))
    return Step(np.float32(lr), sampler.negatives, centre % LOSS_EVERY == 1, scratch)


@inline
def sigmoid(x: float) -> np.float32:
    place = np.float32(x * np.float32(_STEPS)) + np.float32(_LIMIT * _STEPS + 0.5)
    place = place if place > np.float32(0) else np.float32(0)  # NaN too
    top = np.float32(2 * _LIMIT * _STEPS)
    return np.float32(_SIGMOID[np.uint32(place if place < top else top)])


@inline
def compose(network: Network, word: int) -> Row:
    """The mean of a word's rows."""
    about, h = network.words[word], zeros(network.rows)
    for i in range(about.start, about.end):
        h = axpy(about.share, load(network.rows, network.members[i]), h)
    return h


@inline
def spread(network: Network, word: int, gradient: Row) -> None:
    """Give every row of a word the whole gradient."""
    for i in range(network.words[word].start, network.words[word].end):
        add(network.rows, network.members[i], network.member_rates[i], gradient)


@inline
def settles(network: Network, chunk: Chunk, place: int) -> bool:
    """Whether the word at this place touches its own rows."""
    word = chunk.text[place]
    return bool(word >= network.lazy or draw(chunk.seed + 2, place) < network.words[word].settling)


@inline
def read(network: Network, word: int, settle: bool) -> Row:
    """A word's mean."""
    rows, mean = network.rows, network.means + 2 * word
    if word < network.lazy:
        h = load(rows, mean)
        if not settle:
            return h
        moved = axpy(-1.0, load(rows, mean + 1), h)
        spread(network, word, axpy(1 / max(network.words[word].gain, 1e-9), moved, zeros(rows)))
    h = compose(network, word)
    if word < network.lazy:
        store(rows, mean, h)
        store(rows, mean + 1, h)
    return h


@inline
def write(network: Network, word: int, gradient: Row) -> None:
    if word < network.lazy:
        add(network.rows, network.means + 2 * word, network.words[word].gain, gradient)
    else:
        spread(network, word, gradient)


@kernel
def compose_all(network: Network, vectors: Array) -> None:
    """Settle every lazy word, then write every word's mean."""
    for i in range(network.lazy + len(vectors)):
        word = i if i < network.lazy else i - network.lazy
        store(vectors, word, read(network, word, True))


@inline
def contrast(
    network: Network, hidden: Array, targets: Array, positives: int, step: Step, ahead: Array
) -> tuple[Row, float]:
    """Step the context rows of the targets, positives first, against ``h = hidden[0]``.

    Returns the step for `h`, and the loss for each positive target if it is measured. The rows
    `ahead` are fetched a few at a time, so that memory works while the arithmetic does.
    """
    rows, count, fetched, loss = network.rows, len(targets), 0, 0.0
    scores, moves = step.scratch, step.scratch[count:]
    for t in range(0, count, BATCH):
        dots(rows, targets, t, hidden, scores)
        while fetched * 3 * count < (t + BATCH) * len(ahead):
            fetch(rows, ahead[fetched])
            fetched += 1
    weight = np.float32(step.negatives * positives / (count - positives))
    if step.measured:
        for t in range(count):
            x = -scores[t] if t < positives else scores[t]
            loss += (max(x, 0) + math.log1p(math.exp(-abs(x)))) * (
                1 if t < positives else float(weight)
            )
    for t in range(count):
        label, scale = np.float32(t < positives), step.lr if t < positives else step.lr * weight
        scores[t] = scale * (label - sigmoid(scores[t]))
        moves[t] = scores[t] * network.context_rates[targets[t]]
    store(hidden, 1, zeros(rows))
    for t in range(0, count, BATCH):
        step_rows(rows, targets, t, hidden, scores, moves)
        while fetched * 3 * count < (count + 2 * (t + BATCH)) * len(ahead):
            fetch(rows, ahead[fetched])
            fetched += 1
    return load(hidden, 1), loss / positives
