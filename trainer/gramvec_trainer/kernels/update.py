"""The objective, and one step up its gradient. Skip-gram and CBOW share it.

With `h` the mean of a word's rows and `v` the context rows, a step raises

    Σ_positive log σ(h·v_t)  +  weight · Σ_negative log σ(−h·v_t)

Every row has its own multiple of the learning rate (see rates.py). With all of them 1, and one
positive target, this is fastText's update. Threads share the matrix and take no locks.
"""

import math
from typing import NamedTuple

import numpy as np

from gramvec.arrays import Array
from gramvec.kernels.jit import inline

from .row import Row, add, axpy, dot, fetch, load, store, trade, zeros

_LIMIT, _STEPS = 8, 64
_SIGMOID = 1 / (1 + np.exp(-np.arange(-_LIMIT * _STEPS, _LIMIT * _STEPS + 1) / _STEPS))
_SIGMOID = _SIGMOID.astype(np.float32)


class Network(NamedTuple):
    rows: Array  # context rows by word id, then the words' own rows, n-gram rows, and the means
    context_rates: Array
    starts: Array  # word w is composed of members[starts[w]:starts[w + 1]]
    members: Array
    member_rates: Array
    gains: Array
    settling: Array
    means: int


@inline
def sigmoid(x: float) -> np.float32:
    place = np.float32(x * np.float32(_STEPS)) + np.float32(_LIMIT * _STEPS + 0.5)
    place = place if place > np.float32(0) else np.float32(0)  # NaN too
    top = np.float32(2 * _LIMIT * _STEPS)
    return np.float32(_SIGMOID[np.uint32(place if place < top else top)])


@inline
def compose(network: Network, word: int) -> Row:
    """The mean of a word's rows."""
    start, end = network.starts[word], network.starts[word + 1]
    share, h = np.float32(1 / (end - start)), zeros(network.rows)
    for i in range(np.uint64(start), np.uint64(end)):
        h = axpy(share, load(network.rows, network.members[i]), h)
    return h


@inline
def spread(network: Network, word: int, gradient: Row) -> None:
    """Give every row of a word the whole gradient."""
    for i in range(np.uint64(network.starts[word]), np.uint64(network.starts[word + 1])):
        add(network.rows, network.members[i], network.member_rates[i], gradient)


@inline
def read(network: Network, word: int, settle: bool) -> Row:
    rows, mean = network.rows, network.means + 2 * word
    lazy = word < len(network.settling)
    if lazy:
        h = load(rows, mean)
        if not settle:
            return h
        moved = axpy(-1.0, load(rows, mean + 1), h)
        spread(network, word, axpy(1 / max(network.gains[word], 1e-9), moved, zeros(rows)))
    h = compose(network, word)
    if lazy:
        store(rows, mean, h)
        store(rows, mean + 1, h)
    return h


@inline
def write(network: Network, word: int, gradient: Row) -> None:
    if word < len(network.settling):
        add(network.rows, network.means + 2 * word, network.gains[word], gradient)
    else:
        spread(network, word, gradient)


@inline
def contrast(
    network: Network,
    hidden: Array,
    targets: Array,
    positives: int,
    weight: float,
    lr: float,
    steps: Array,
    ahead: Array,
) -> Row:
    """Step the context rows of the targets, positives first, and return the step for `h`.

    The rows `ahead` are fetched one at a time, so that memory works while the arithmetic does.
    """
    rows, count, h = network.rows, len(targets), load(hidden, 0)
    for t in range(count):
        steps[t] = dot(h, load(rows, targets[t]))
    for t in range(positives):
        steps[t] = np.float32(lr) * (np.float32(1) - sigmoid(steps[t]))
    for t in range(np.uint64(positives), np.uint64(count)):
        steps[t] = np.float32(-lr * weight) * sigmoid(steps[t])
    gradient = zeros(rows)
    for t in range(count):
        rate = network.context_rates[targets[t]]
        gradient = trade(rows, targets[t], steps[t] * rate, hidden, steps[t], gradient)
        if t < len(ahead):
            fetch(rows, ahead[t])
    for i in range(count, len(ahead)):
        fetch(rows, ahead[i])
    return gradient


@inline
def loss(network: Network, hidden: Array, targets: Array, positives: int, weight: float) -> float:
    """Minus the objective, for each positive target."""
    total = 0.0
    for t in range(len(targets)):
        x = dot(load(hidden, 0), load(network.rows, targets[t])) * (-1 if t < positives else 1)
        total += (max(x, 0.0) + math.log1p(math.exp(-abs(x)))) * (1.0 if t < positives else weight)
    return total / positives
