"""The fit: a row for each word, such that a text's rows add up to the teacher's direction.

A row's direction becomes the word's vector, and its length the word's weight in a text. With `uses`
[texts, words] and each text's `scale` one over the length of its sum, the fit minimises

    |scale * (uses @ rows) - targets|² + RIDGE * |rows - guess|²

The guess, which is all that a word in no text gets, comes from the teacher's vector of the word
alone and the model's own. The constants were chosen on STS-B's dev pairs.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gramvec.store.matrices import Array, unit
from gramvec.writing.fitting import ridge_solver

CENTRING = 0.5  # the share of the texts' mean vector that is taken from each
WHITENING = 0.3  # 0 keeps the teacher's variance along each axis, and 1 evens it out
OWN_SHARE = 0.25  # of the model's own vector in the result, where the fitted one has 1
HALF_WEIGHT = 2e-4  # a word with this share of the corpus weighs half in the guess
RIDGE = 0.6
MAP_RIDGE = 10.0
ROUNDS, STEPS = 3, 4  # new scales for each round, and steps of conjugate gradients in it
SAMPLE = 40_000  # texts that the small dense fits look at
AXIS_WORDS = 5000  # they keep room for what the texts do not speak of


class Evidence(NamedTuple):
    """Vectors are unit ones, or zeros where there is none."""

    uses: sparse.csr_array  # [texts, words]
    texts: Array  # [texts, the teacher's dim]
    words: Array  # [words, the teacher's dim]
    own: Array  # [words, the model's dim]
    shares: Array  # [words]: of the model's corpus


def solve(evidence: Evidence, dim: int) -> Array:
    """float32[words, dim]. `dim` is at most the teacher's."""
    answered = np.flatnonzero(evidence.texts.any(axis=1))
    uses, texts = evidence.uses[answered], evidence.texts[answered]
    taught, own = _centred(evidence.words), _centred(evidence.own)
    mean = texts.mean(axis=0, dtype=np.float32)
    axes = _axes(np.vstack([texts[:SAMPLE] - mean, taught[:AXIS_WORDS]]), dim)
    targets = unit(texts @ axes - CENTRING * mean @ axes)

    weights = (HALF_WEIGHT / (HALF_WEIGHT + evidence.shares)).astype(np.float32)[:, None]
    guess = weights * unit(taught @ axes)
    features = weights * np.hstack([taught, own])
    guess += _shared_change(uses[:SAMPLE], targets[:SAMPLE], guess, features)

    rows = guess.copy()
    for _ in range(ROUNDS):
        scaled, misses = _misses(uses, targets, rows)
        solve_ridge = ridge_solver(scaled, RIDGE, STEPS)
        rows += solve_ridge(scaled.T @ misses - RIDGE * (rows - guess))
    return _blended(rows, own)


def linear_map(sources: Array, targets: Array, ridge: float) -> Array:
    """The matrix that takes rows of `sources` nearest to those of `targets`."""
    gram = (sources.T @ sources).astype(np.float64) + ridge * np.eye(sources.shape[1])
    return np.linalg.solve(gram, sources.T @ targets).astype(np.float32)


def _centred(vectors: Array) -> Array:
    present = vectors.any(axis=1, keepdims=True)
    mean = vectors.sum(axis=0, dtype=np.float32) / np.float32(max(1, present.sum()))
    return unit((vectors - mean) * present)


def _axes(vectors: Array, dim: int) -> Array:
    """The directions of most variance, as columns, partly whitened."""
    variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    variances, axes = variances[::-1][:dim], axes[:, ::-1][:, :dim]
    floor = 0.01 * variances.mean() + 1e-12  # an axis of mere rounding errors must stay small
    scaled: Array = axes * np.maximum(variances, floor) ** (-WHITENING / 2)
    return scaled.astype(np.float32)


def _blended(rows: Array, own: Array) -> Array:
    """A teacher of texts blurs the offsets that analogies use, and takes a rare word for its
    pieces. Some of the model's own vector mends both, at a small cost to the agreement."""
    directions = unit(rows)
    directions = unit(directions + OWN_SHARE * own @ _rotation(own, directions))
    blended: Array = directions * np.linalg.norm(rows, axis=1, keepdims=True)
    return blended


def _rotation(sources: Array, targets: Array) -> Array:
    """Orthogonal Procrustes, between spaces of any two sizes."""
    left, _, right = np.linalg.svd(sources.T @ targets, full_matrices=False)
    rotation: Array = left @ right
    return rotation


def _misses(uses: sparse.csr_array, targets: Array, rows: Array) -> tuple[sparse.csr_array, Array]:
    """`uses` scaled so that each text's sum is about a unit vector, and what each sum lacks."""
    sums = uses @ rows
    scales = 1 / (np.linalg.norm(sums, axis=1) + np.float32(0.01))
    sums *= scales[:, None]
    # A least-squares fit is shorter than its targets, which would shrink the rows in every round.
    stretch = 1 / max(0.3, float(np.vecdot(sums, targets).mean()))
    return sparse.diags_array(scales) @ uses, stretch * targets - sums


def _shared_change(uses: sparse.csr_array, targets: Array, rows: Array, features: Array) -> Array:
    """The best change that is one linear function of each word's features. Unlike a change to
    single rows, it carries what the texts teach over to the words that they lack."""
    scaled, misses = _misses(uses, targets, rows)
    change: Array = features @ linear_map(scaled @ features, misses, MAP_RIDGE)
    return change
