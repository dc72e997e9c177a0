"""A model as its makers see it: words and plain matrices, before any table is built."""

import dataclasses

import numpy as np

from ..kernels.records import frequency_weight
from ..query.model import Model
from ..store import hash_table
from ..store.arrays import Ngrams, RareWords
from ..store.items import Catalogue
from ..store.matrices import Array
from ..store.metadata import Metadata
from ..store.ragged import Ragged
from ..store.rare import moved_rare
from ..store.rows import Rows, float_rows
from ..store.schema import checked
from . import hashing
from .pair_counts import DraftPairs

END_OF_LINE = "</s>"  # fastText's and word2vec's word for it: no n-grams, and no one's neighbour


@dataclasses.dataclass
class Draft:
    """The matrices may be views or memory maps: they are read in slices."""

    metadata: Metadata
    words: list[str]  # most frequent first
    counts: Array
    vectors: Array  # composed: the mean of a word's own row and its n-grams' rows
    ngram_keys: hashing.Keys | None  # None when the key is the row
    ngram_rows: Array
    contexts: Array | None = None  # for continued training
    weights: Array | None = None  # of each word in a text; None when they follow from the counts
    rare: RareWords | None = None
    pairs: DraftPairs = dataclasses.field(default_factory=DraftPairs)
    items: Catalogue | None = None  # the writer indexes them anew, with the vectors that it writes
    context_matrix: Array | None = None  # fitted to these vectors: see query/contexts.py

    def text_weights(self) -> Array:
        """Each word's weight in a text."""
        if self.weights is not None:
            return self.weights
        tokens = self.metadata.tokens if self.metadata.tokens > 1 else self.counts.sum(dtype="f8")
        weights: Array = frequency_weight(self.counts, tokens)
        return weights

    def ngrams(self, rows: Rows | None = None) -> Ngrams:
        rows = rows or float_rows(self.ngram_rows)
        return Ngrams(hashing.ngram_table(self.ngram_keys), rows, self.metadata.rule)

    def keys(self) -> hashing.Keys:
        places = np.arange(len(self.ngram_rows))
        return self.ngram_keys or hashing.Keys(places, places)

    def moved(self, matrix: Array) -> "Draft":
        """In another space: every vector times a matrix whose columns are orthonormal."""
        fitted = self.context_matrix
        return dataclasses.replace(
            self,
            vectors=self.vectors @ matrix,
            ngram_rows=self.ngram_rows @ matrix,
            contexts=None if self.contexts is None else self.contexts @ matrix,
            rare=self.rare and moved_rare(self.rare, lambda rows: rows @ matrix),
            context_matrix=None if fitted is None else matrix.T @ fitted @ matrix,
        )

    @classmethod
    def of(cls, model: Model) -> "Draft":
        lexicon, arrays = model.tables.lexicon, model.file.arrays
        rows, keys, contexts = lexicon.ngrams.rows.floats(), None, None
        model.verify()
        if len(lexicon.ngrams.table):
            keys = hashing.Keys(*hash_table.entries(lexicon.ngrams.table))
        if "contexts" in arrays:
            contexts = checked(arrays, "contexts", "f4", len(model), model.dim)
        counts, vectors = lexicon.words.counts, lexicon.vectors.floats()
        weights = lexicon.weights if len(lexicon.weights) else None
        rare = lexicon.rare if len(lexicon.rare.marks) else None
        pairs = DraftPairs.of(model.tables, model.words)
        # Whatever becomes of the vocabulary, spelling repair stays at least as careful.
        metadata = dataclasses.replace(model.metadata, typo_margin=lexicon.typo_margin)
        draft = cls(
            metadata, model.words, counts, vectors, keys, rows, contexts, weights, rare, pairs
        )
        draft.context_matrix = model.tables.context_matrix
        draft.items = model.tables.items.catalogue if model.tables.items else None
        return draft


def members(words: list[bytes], ngrams: Ngrams) -> Ragged:
    """The n-gram rows that vocabulary words are composed from."""
    found = hashing.ngram_rows(words, ngrams)
    if END_OF_LINE.encode() not in words:
        return found
    place = words.index(END_OF_LINE.encode())
    start, end = found.starts[place : place + 2]
    found.starts[place + 1 :] -= end - start
    return Ragged(np.delete(found.items, slice(start, end)), found.starts)
