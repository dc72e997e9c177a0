"""Clustering the items' vectors, and making the sketches that kernels/sketches.py reads."""

import math

import numpy as np

from ..store.items import SKETCH_BITS, Sketches
from ..store.matrices import Array, frozen, slices
from ..store.rows import Rows, quantise
from .search_index import assign, k_means

SAMPLED = 60  # items for each cluster, from which the centroids are found


def build_sketches(vectors: Rows) -> tuple[Sketches, Array]:
    """Returns the place of the item in each slot too."""
    (size, dim), rng = vectors.values.shape, np.random.default_rng(0)
    clusters = max(1, min(math.isqrt(size), size // 256))
    sample = vectors.floats(np.sort(rng.permutation(size)[: max(SAMPLED * clusters, 4000)]))
    centroids = quantise(k_means(sample, clusters, rng), "int8")
    centres = centroids.floats()
    owners = np.concatenate([assign(vectors.floats(part), centres) for part in slices(size, dim)])
    places = np.argsort(owners, kind="stable")

    axes = np.linalg.qr(rng.standard_normal((max(dim, SKETCH_BITS), min(dim, SKETCH_BITS))))[0]
    frame = quantise(axes if dim > SKETCH_BITS else axes.T, "int8")
    signs, scales = np.empty((SKETCH_BITS // 64, size), np.int64), np.empty(size, np.float32)
    for part in slices(size, max(dim, SKETCH_BITS), cells=1 << 19):
        rests = vectors.floats(places[part]) - centres[owners[places[part]]]
        turned = rests @ frame.floats()
        signs[:, part] = np.packbits(turned > 0, axis=1, bitorder="little").view(np.int64).T
        # With this scale, the estimate of a rest's product with itself is right.
        scales[part] = np.vecdot(rests, rests) / (np.abs(turned).sum(axis=1) + 1e-30)
    starts = np.concatenate([[0], np.bincount(owners, minlength=clusters).cumsum()])
    return Sketches(
        Rows(*map(frozen, centroids)),
        frozen(starts.astype(np.int32)),
        Rows(*map(frozen, frame)),
        frozen(signs),
        frozen(scales),
    ), places
