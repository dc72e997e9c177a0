"""The tables that the kernels draw words and negatives from."""

import math

import numpy as np

from gramvec.store.matrices import Array

from ..kernels.row import BATCH
from ..kernels.sampling import Sampler
from ..options import Options

MIN_THRESHOLD = 100  # occurrences: subsampling a tiny corpus by shares would leave nothing of it
DRAWN_SHARE = {"skipgram": 0.5, "cbow": 1.0}  # the pairs of a window share their negatives
REUSES = {"skipgram": 7.5, "cbow": 2.5}  # words in a row that meet a negative, while it is in cache


def keep_chances(counts: Array, sample: float) -> Array:
    """fastText's formula for the chance that an occurrence of each word is kept."""
    threshold = (
        max(sample * counts.sum(), MIN_THRESHOLD) / counts if sample else np.ones(len(counts))
    )
    chances: Array = np.minimum(1, np.sqrt(threshold) + threshold).astype(np.float32)
    return chances


def noise_table(counts: Array, power: float, rng: np.random.Generator) -> Array:
    """Word ids in proportion to ``count ** power``, in random order."""
    weights = np.cumsum(counts.astype(np.float64) ** power)
    size = max(1 << 20, 32 * len(counts))
    ends = (weights * (size / weights[-1]) + rng.random()).astype(np.int64)
    noise = np.repeat(np.arange(len(counts), dtype=np.uint32), np.diff(ends, prepend=0))
    rng.shuffle(noise)
    return noise


def new_sampler(counts: Array, options: Options) -> Sampler:
    noise = noise_table(counts, options.negative_power, np.random.default_rng([options.seed, 1]))
    drawn = options.negatives * DRAWN_SHARE[options.method]
    usual, most = (1, 1) if options.method == "cbow" else (options.window + 1, 2 * options.window)
    pool, fresh = int(most * drawn) + BATCH, math.ceil(usual * drawn / REUSES[options.method])
    return Sampler(noise, options.window, options.negatives, drawn, pool, fresh)
