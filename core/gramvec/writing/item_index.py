"""Building the tables that kernels/matching.py searches."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import BadInput
from ..kernels import item_terms
from ..query.composer import Composer
from ..query.item_text import read_texts
from ..store import hash_table
from ..store.arrays import Words
from ..store.items import Catalogue, Items, Lists, Spelling
from ..store.matrices import Array, frozen, slices, unit
from ..store.rows import Rows, quantise
from .catalogue import grouped, numbering, stored_texts
from .hashing import near_spellings, searchable
from .search_index import build_index

BATCH_BYTES = 1 << 20
BATCH_ITEMS = 8192


def build_items(catalogue: Catalogue, composer: Composer) -> Items:
    """Index a catalogue with a model's tokeniser and vectors."""
    size = len(catalogue.offsets) - 1
    vectors = Rows(np.empty((size, composer.engine.dim), np.int8), np.empty(size, np.float32))
    numbers, counts = numbering(), []
    for part in _batches(catalogue):
        text = read_texts(composer, stored_texts(catalogue, part))
        vectors.values[part], vectors.scales[part] = _unit_rows(text.vectors)
        counts.append(_count_terms(text.lines, part.stop - part.start, numbers))
    if not numbers:
        raise BadInput("no item has a letter or a digit to be found by")
    if sum(batch.nnz for batch in counts) >= 1 << 31:
        raise BadInput("the items are too many: they may hold two billion words in all")
    for batch in counts:
        batch.resize(batch.shape[0], len(numbers))
    counts = sparse.vstack(counts, format="csr")
    spelling = _spelling(counts, list(numbers))
    vectors = Rows(*map(frozen, vectors))
    # An index needs a member. One without a vector is never found by it.
    listed = np.flatnonzero(vectors.scales) if vectors.scales.any() else np.zeros(1, np.int64)
    clusters = int(0.5 * math.sqrt(len(listed)))
    return Items(catalogue, spelling, vectors, build_index(vectors, listed, clusters, signed=True))


def _batches(catalogue: Catalogue) -> Iterator[slice]:
    offsets, start = catalogue.offsets, 0
    while start < len(offsets) - 1:
        end = int(np.searchsorted(offsets, offsets[start] + BATCH_BYTES))
        end = min(end, start + BATCH_ITEMS, len(offsets) - 1)
        yield slice(start, end)
        start = end


def _unit_rows(vectors: Array) -> Rows:
    """As int8, scaled so that the rounded rows have a length of 1."""
    values = quantise(unit(vectors), "int8").values
    lengths = np.linalg.norm(values.astype(np.float32), axis=1)
    return Rows(values, np.where(lengths > 0, 1 / np.maximum(lengths, 1), 0))


def _count_terms(lines: bytes, count: int, numbers: dict[bytes, int]) -> Any:
    """A sparse matrix of how often each line has each term. New terms are numbered."""
    text, lengths = np.empty(3 * (len(lines) + count), np.uint8), np.empty(count, np.int64)
    found = text[: item_terms.all_terms(lines, text, lengths)].tobytes().split(b" ")[:-1]
    columns = np.fromiter(map(numbers.__getitem__, found), np.int32, len(found))
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    ones = np.ones(len(columns), np.float32)
    matrix = sparse.csr_array((ones, columns, starts), (count, max(1, len(numbers))))
    matrix.sum_duplicates()
    return matrix


def _spelling(counts: Any, names: list[bytes]) -> Spelling:
    """From a sparse matrix of items × terms, whose counts are turned into weights."""
    size, holders = counts.shape[0], np.bincount(counts.indices, minlength=len(names))
    words = searchable(names, holders)
    keys, starts = _feature_keys(words)
    distinct, features = np.unique(keys, return_inverse=True)
    owners = np.repeat(np.arange(len(names)), np.diff(starts))
    # An item that has a feature in two terms counts twice, which saves a pass over the items.
    rarities = _plain(item_terms.rarity)(
        np.minimum(np.bincount(features, holders[owners]), size), size
    )
    shares = rarities[features].astype(np.float32)
    shares[starts[:-1]] *= item_terms.WHOLE
    by_term = sparse.csr_array((shares, features.astype(np.int32), starts.astype(np.int32)))

    scales = _plain(item_terms.term_scale)(np.diff(starts)).astype(np.float32)
    for part in slices(size, 1 + counts.nnz // size, cells=1 << 19):
        rows = counts[part]
        rows.data = _plain(item_terms.count_weight)(rows.data) * scales[rows.indices]
        spelt = rows @ by_term
        spelt.data **= 2
        rows.data /= np.repeat(np.sqrt(spelt.sum(axis=1)), np.diff(rows.indptr))
        counts.data[counts.indptr[part.start] : counts.indptr[part.stop]] = rows.data
    by_item, inverted = _lists(counts), counts.tocsc()

    # A whole term is listed WHOLE times under its own feature, so that the lists need no weights.
    repeats = np.ones(len(keys), np.int64)
    repeats[starts[:-1]] = item_terms.WHOLE
    return Spelling(
        terms=words,
        near=near_spellings(words, np.argsort(-holders, kind="stable")),
        features=hash_table.build(distinct, np.arange(len(distinct)), "i8"),
        rarities=frozen(rarities.astype(np.float32)),
        feature_terms=grouped(features.repeat(repeats), owners.repeat(repeats), len(distinct)),
        term_items=_lists(inverted),
        item_terms=by_item,
        usual_weights=frozen((inverted.sum(axis=0) / holders).astype(np.float32)),
    )


def _plain(formula: Any) -> Any:
    """A kernel's formula, for NumPy's arrays."""
    return formula.py_func


def _feature_keys(words: Words) -> tuple[Array, Array]:
    keys, starts = np.empty(len(words.text), np.int64), np.zeros(len(words.offsets), np.int64)
    item_terms.all_feature_keys(words, keys, starts)
    return keys[: starts[-1]], starts


def _lists(matrix: Any) -> Lists:
    starts, members = (
        array.astype(np.int32, copy=False).view(np.uint32)
        for array in (matrix.indptr, matrix.indices)
    )
    return Lists(frozen(starts), frozen(members), frozen(matrix.data))
