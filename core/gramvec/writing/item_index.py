"""Building the tables that kernels/matching.py searches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import BadInput
from ..kernels import item_terms, likeness
from ..kernels.pinning import pinned
from ..query.composer import Composer
from ..query.item_text import read_texts
from ..store import hash_table
from ..store.arrays import Words
from ..store.items import Catalogue, Items, Lists, Spelling
from ..store.matrices import Array, frozen, slices, unit
from ..store.rows import Rows, quantise
from .catalogue import grouped, numbering
from .hashing import near_spellings, ngram_keys, searchable
from .item_sketches import build_sketches

BATCH_BYTES = 1 << 20
BATCH_ITEMS = 8192
MAX_GRAM_TERMS = 300  # an n-gram of more terms is ignored, which bounds the time to compare one


def build_items(catalogue: Catalogue, composer: Composer) -> Items:
    """Index a catalogue with a model's tokeniser and vectors."""
    size = len(catalogue.offsets) - 1
    vectors = Rows(np.empty((size, composer.engine.dim), np.int8), np.empty(size, np.float32))
    numbers, counts = numbering(), []
    for part in _batches(catalogue):
        text = read_texts(composer, catalogue.values(part)[1::3])
        vectors.values[part], vectors.scales[part] = _unit_rows(text.vectors)
        counts.append(_count_terms(text.lines, part.stop - part.start, numbers))
    if not numbers:
        raise BadInput("no item has a letter or a digit to be found by")
    if sum(batch.nnz for batch in counts) >= 1 << 31:
        raise BadInput("the items are too many: they may hold two billion words in all")
    for batch in counts:
        batch.resize(batch.shape[0], len(numbers))
    counts = sparse.vstack(counts, format="csr")
    sketches, places = build_sketches(vectors)
    counts, vectors = counts[places], Rows(*(frozen(array[places]) for array in vectors))
    spelling = _spelling(counts, list(numbers), composer.engine.word_kernels.lexicon.words)
    places, slots = (frozen(order.astype(np.uint32)) for order in (places, np.argsort(places)))
    return Items(catalogue, places, slots, spelling, vectors, sketches)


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


def _spelling(counts: Any, names: list[bytes], known: Words) -> Spelling:
    """From a sparse matrix of slots × terms, whose counts are turned into weights."""
    size, holders = counts.shape[0], np.bincount(counts.indices, minlength=len(names))
    terms, rarities = searchable(names, holders), likeness.rarity(holders, size).astype(np.float32)
    found = ngram_keys(names, likeness.GRAMS)
    (keys, grams), owners = np.unique(found.items, return_inverse=True), found.owners()
    # An item that has an n-gram in two terms counts twice, which saves a pass over the items.
    gram_rarities = likeness.rarity(np.minimum(np.bincount(grams, holders[owners]), size), size)
    gram_rarities[np.bincount(grams) > MAX_GRAM_TERMS] = 0
    squares = rarities**2 + np.bincount(owners, gram_rarities[grams] ** 2, len(names))
    listed, worded = gram_rarities[grams] > 0, np.empty(len(names), np.uint8)
    likeness.mark_words(terms, known, worded)
    by_slot = _lists(counts)
    spelling = Spelling(
        terms=terms,
        rarities=frozen(rarities),
        worded=frozen(worded),
        lengths=frozen(np.sqrt(squares).astype(np.float32)),
        near=near_spellings(terms, np.argsort(-holders, kind="stable")),
        grams=hash_table.build(keys, np.arange(len(keys)), "i8"),
        gram_rarities=frozen(gram_rarities.astype(np.float32)),
        gram_terms=grouped(grams[listed], owners[listed], len(keys)),
        like=by_slot,  # this and the next hold the places of lists that are built below
        term_items=by_slot,
        item_terms=by_slot,
    )
    like = _like_lists(spelling)
    for part in slices(counts.nnz, 1):
        weights = likeness.count_weight(counts.data[part])
        counts.data[part] = weights * rarities[counts.indices[part]]
    writable = by_slot._replace(weights=counts.data)
    likeness.normalise_items(pinned(like), pinned(writable), np.zeros(len(names) + 1, np.float32))
    return spelling._replace(like=like, term_items=_lists(counts.tocsc()))


def _like_lists(spelling: Spelling) -> Lists:
    size, sizes, members, weights = len(spelling.rarities), [np.zeros(1, np.int64)], [], []
    tables, shared = pinned(spelling), pinned(likeness.term_sums(size))
    for part in slices(size, likeness.MAX_LIKE):
        shape = (part.stop - part.start, likeness.MAX_LIKE)
        ids, cosines = np.empty(shape, np.int32), np.empty(shape, np.float32)
        likeness.all_like_terms(tables, part.start, shared, ids, cosines)
        sizes.append((ids >= 0).sum(axis=1))
        members.append(ids[ids >= 0].view(np.uint32))
        weights.append(cosines[ids >= 0])
    starts = np.concatenate(sizes).cumsum().astype(np.uint32)
    return Lists(*map(frozen, (starts, np.concatenate(members), np.concatenate(weights))))


def _lists(matrix: Any) -> Lists:
    starts, members = (
        array.astype(np.int32, copy=False).view(np.uint32)
        for array in (matrix.indptr, matrix.indices)
    )
    return Lists(frozen(starts), frozen(members), frozen(matrix.data))
