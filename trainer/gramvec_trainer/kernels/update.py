"""The objective, and one step up its gradient. Skip-gram and CBOW share it.

With `h` the mean of a word's rows and `v_t` the context rows of the targets, a step raises

    Σ_positive log σ(h·v_t)  +  weight · Σ_negative log σ(−h·v_t)

Its derivative by a score h·v_t is ``weight_t · (label_t − σ(h·v_t))``, where a positive target has
label 1 and weight 1, and a negative one label 0. So a step is

    score_t = h·v_t                                         for all targets, before any row moves
    slope_t = lr · weight_t · (label_t − σ(score_t))
    g      += slope_t · v_t                                 the step for `h`
    v_t    += rate_t · slope_t · h                          the rates are in descent/rates.py

network.py passes `g` on to the word's rows. Threads share the matrix, and a step takes no lock.
"""

import math
from typing import NamedTuple

import numpy as np

from gramvec.kernels.jit import inline, macro
from gramvec.kernels.simd import stack
from gramvec.store.matrices import Array

from .network import Network, context_row
from .prefetching import keep_pace
from .row import BATCH, Row, dots, load, step_rows, store, zeros
from .sampling import Targets

LOSS_EVERY = 64  # places; the loss is only sampled

_LIMIT, _STEPS = 8, 64
_SIGMOID = 1 / (1 + np.exp(-np.arange(-_LIMIT * _STEPS, _LIMIT * _STEPS + 1) / _STEPS))
_SIGMOID = _SIGMOID.astype(np.float32)


class Scratch(NamedTuple):
    """One thread's room for the terms of a step."""

    hidden: Array  # row[2]: h, then g
    rows: Array  # uint32[most targets]: where each target's context row is
    scores: Array  # float32[most targets]
    slopes: Array  # likewise
    moves: Array  # likewise: rate_t · slope_t


class Losses(NamedTuple):
    """Of the places that were sampled."""

    total: float
    samples: int


@macro
def new_scratch(hidden: Array, most: int) -> Scratch:
    rows, scores = stack(most, np.uint32), stack(most, np.float32)
    return Scratch(hidden, rows, scores, stack(most, np.float32), stack(most, np.float32))


@inline
def update(
    network: Network, h: Row, targets: Targets, lr: np.float32, scratch: Scratch, upcoming: Array
) -> Row:
    """Step the targets' context rows, and return `g`. The scores stay in `scratch`.

    `upcoming` (uint32) lists rows to fetch meanwhile, for later steps. It changes no result.
    """
    rows = scratch.rows[: len(targets.ids)]
    for t in range(len(rows)):
        rows[t] = context_row(network, targets.ids[t])
    early = len(upcoming) // 3  # scoring takes about a third of the time
    _score_targets(network.rows, h, rows, scratch, upcoming[:early])
    for t in range(len(targets.ids)):
        positive = t < targets.positives
        label, weighted_lr = np.float32(positive), lr if positive else lr * targets.weight
        slope = weighted_lr * (label - sigmoid(scratch.scores[t]))
        scratch.slopes[t] = slope
        scratch.moves[t] = slope * network.context_rates[targets.ids[t]]
    return _step_targets(network.rows, rows, scratch, upcoming[early:])


@inline
def _score_targets(rows: Array, h: Row, ids: Array, scratch: Scratch, upcoming: Array) -> None:
    """``scores[t] = h·v_t``"""
    store(scratch.hidden, 0, h)
    fetched = 0
    for t in range(0, len(ids), BATCH):
        dots(rows, ids, t, scratch.hidden, scratch.scores)
        fetched = keep_pace(rows, upcoming, fetched, t + BATCH, len(ids))


@inline
def _step_targets(rows: Array, ids: Array, scratch: Scratch, upcoming: Array) -> Row:
    """``g += slopes[t] · v_t``, then ``v_t += moves[t] · h``. Returns `g`."""
    store(scratch.hidden, 1, zeros(rows))
    fetched = 0
    for t in range(0, len(ids), BATCH):
        step_rows(rows, ids, t, scratch.hidden, scratch.slopes, scratch.moves)
        fetched = keep_pace(rows, upcoming, fetched, t + BATCH, len(ids))
    return load(scratch.hidden, 1)


@inline
def sigmoid(x: float) -> np.float32:
    """The nearest entry of a table."""
    place = np.float32(x * np.float32(_STEPS)) + np.float32(_LIMIT * _STEPS + 0.5)
    place = place if place > np.float32(0) else np.float32(0)  # NaN too
    top = np.float32(2 * _LIMIT * _STEPS)
    return np.float32(_SIGMOID[np.uint32(place if place < top else top)])


@inline
def sample_loss(losses: Losses, centre: int, targets: Targets, scores: Array) -> Losses:
    """At one place in LOSS_EVERY, add the negated objective for each positive target."""
    if centre % LOSS_EVERY != 1:
        return losses
    loss = 0.0
    for t in range(len(targets.ids)):
        if t < targets.positives:
            loss += _softplus(-scores[t])
        else:
            loss += _softplus(scores[t]) * float(targets.weight)
    return Losses(losses.total + loss / targets.positives, losses.samples + 1)


@inline
def _softplus(x: float) -> float:
    """``−log σ(−x)``, without overflow."""
    return max(x, 0) + math.log1p(math.exp(-abs(x)))
