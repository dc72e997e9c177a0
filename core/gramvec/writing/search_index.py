"""Building the search index that kernels/scan.py reads."""

import math
from collections.abc import Iterator

import numpy as np

from ..store.arrays import BLOCK_WORDS, Index
from ..store.matrices import Array, frozen, slices, unit
from ..store.ragged import Ragged
from ..store.rows import Rows, float_rows, quantise
from .hashing import sums

EXACT_CELLS = 30_000_000  # words × dimensions up to which every search is exact
RECALL = 0.995  # aimed at for each kind of trial query, to leave a margin over 0.99
_STEP = 0.335  # of a 16-level quantiser with the least error on a unit Gaussian


def build_index(vectors: Rows, ids: Array) -> Index:
    """Cluster the words `ids` and encode each one's difference from its centroid."""
    dim = vectors.values.shape[1]
    rng = np.random.default_rng(0)
    large = vectors.values.size > EXACT_CELLS
    clusters = max(1, min(int(math.sqrt(len(ids)) * (2 if large else 0.4)), len(ids) // 128))
    sample = unit(vectors.floats(np.sort(rng.permutation(ids)[: max(40 * clusters, 4000)])))
    centroids = quantise(k_means(sample, clusters, rng), "int8")
    centres = centroids.floats()
    spread = np.sqrt(np.mean((sample - centres[assign(sample, centres)]) ** 2, axis=0))
    steps = (spread + 0.05 * spread.mean() + 1e-6).astype(np.float32)

    owners = np.concatenate([assign(part, centres) for _, part in _units(vectors, ids)])
    sizes = np.bincount(owners, minlength=clusters)
    starts = np.concatenate([[0], np.cumsum(-(-sizes // BLOCK_WORDS))])
    places = np.empty(len(ids), np.int64)
    gaps = np.repeat(starts[:-1] * BLOCK_WORDS - (np.cumsum(sizes) - sizes), sizes)
    places[np.argsort(owners, kind="stable")] = np.arange(len(ids)) + gaps

    groups = -(-dim // 4)
    codes = np.zeros((starts[-1], groups, BLOCK_WORDS), np.uint16)
    signs = np.zeros((starts[-1], -(-dim // 8) * large, BLOCK_WORDS), np.uint8)
    bounds = np.zeros((starts[-1], 2, BLOCK_WORDS), np.float32)
    squares = np.empty(len(ids))
    for part, units in _units(vectors, ids):
        residuals = units - centres[owners[part]]
        squares[part] = np.einsum("ij,ij->i", residuals, residuals)
        block, lane = np.divmod(places[part], BLOCK_WORDS)
        codes[block, :, lane], bounds[block, :, lane] = _encode(residuals, steps)
        if large:
            signs[block, :, lane] = np.packbits(residuals > 0, axis=1, bitorder="little")
    slots = np.full(starts[-1] * BLOCK_WORDS, -1, np.int32)
    slots[places] = ids
    radii = np.sqrt(np.bincount(owners, squares, clusters) / np.maximum(sizes, 1)) + 0.01
    arrays = (
        radii.astype(np.float32),
        starts.astype(np.int32),
        steps,
        codes.view(np.uint8).reshape(starts[-1], -1),
        signs.reshape(starts[-1], -1),
        bounds.reshape(-1, 2 * BLOCK_WORDS),
        slots.reshape(-1, BLOCK_WORDS),
    )
    return Index(Rows(*map(frozen, centroids)), *map(frozen, arrays))


def _units(vectors: Rows, ids: Array) -> Iterator[tuple[slice, Array]]:
    for part in slices(len(ids), vectors.values.shape[1], cells=1 << 18):
        yield part, unit(vectors.floats(ids[part]))


def assign(points: Array, centres: Array) -> Array:
    bias = 0.5 * np.einsum("ij,ij->i", centres, centres)
    owners = np.empty(len(points), np.int64)
    for part in slices(len(points), len(centres)):
        closeness = points[part] @ centres.T
        closeness -= bias
        owners[part] = closeness.argmax(axis=1)
    return owners


def k_means(points: Array, clusters: int, rng: np.random.Generator) -> Array:
    centres = points[rng.choice(len(points), clusters, replace=False)]
    for _ in range(6):
        owners = assign(points, centres)
        sizes = np.bincount(owners, minlength=clusters)
        members = Ragged(np.argsort(owners, kind="stable"), np.concatenate([[0], sizes.cumsum()]))
        centres[sizes > 0] = sums(float_rows(points), members)[sizes > 0] / sizes[sizes > 0, None]
    return centres


def _encode(residuals: Array, steps: Array) -> tuple[Array, Array]:
    """Each residual's codes, four to a uint16, and its scale and the length of its error."""
    count, dim = residuals.shape
    scaled = residuals / steps
    scales = _STEP * np.sqrt(np.einsum("ij,ij->i", scaled, scaled) / dim)[:, None] + 1e-12
    levels = np.clip(np.floor(scaled / scales + 8), 0, 15)
    errors = np.linalg.norm(residuals - (levels - 7.5) * scales * steps, axis=1)
    padded = np.zeros((count, -(-dim // 4) * 4), np.uint16)
    padded[:, :dim] = levels
    codes = padded[:, 0::4] | padded[:, 1::4] << 8 | padded[:, 2::4] << 4 | padded[:, 3::4] << 12
    return codes, np.column_stack([scales, errors])


def needed_reach(index: Index, queries: Array, ids: Array, scores: Array) -> float:
    """The reach at which the scan visits the clusters of nearly all these true neighbours."""
    cluster_of = np.zeros(index.ids.max() + 2, np.int64)
    cluster_of[index.ids] = np.repeat(np.arange(len(index.radii)), np.diff(index.starts))[:, None]
    clusters = cluster_of[ids]
    closeness = np.take_along_axis(queries @ index.centroids.floats().T, clusters, axis=1)
    needed = (scores.min(axis=1, keepdims=True) - closeness) / index.radii[clusters]
    return float(np.quantile(needed, RECALL))
