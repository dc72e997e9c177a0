"""A model as its makers see it, and the way from there to a file with all its look-up tables."""

import dataclasses
from pathlib import Path

import numpy as np

from . import container, indexing, vocabulary
from .arrays import Array, Lexicon, Ngrams, Rows, Words, frozen, quantise, slices, unit
from .engine import Engine
from .errors import BadInput
from .kernels import spelling, table
from .kernels.pooling import frequency_weight
from .layout import Metadata, Tables, checked, flatten
from .model import Model
from .output import replacing

END_OF_LINE = "</s>"  # fastText's and word2vec's word for it: no n-grams, and no one's neighbour
MAX_CORRECTIONS = 300_000  # rarer words than these are not offered as corrections
TRIAL_QUERIES = 300


@dataclasses.dataclass
class Contents:
    """The matrices may be views or memory maps: they are read in slices."""

    metadata: Metadata
    words: list[str]  # most frequent first
    counts: Array
    vectors: Array  # composed: the mean of a word's own row and its n-grams' rows
    ngram_keys: vocabulary.Keys | None  # None when the key is the row
    ngram_rows: Array
    contexts: Array | None = None  # for continued training
    weights: Array | None = None  # of each word in a text; None when they follow from the counts

    def text_weights(self) -> Array:
        """Each word's weight in a text."""
        if self.weights is not None:
            return self.weights
        tokens = self.metadata.tokens if self.metadata.tokens > 1 else self.counts.sum(dtype="f8")
        weights: Array = frequency_weight.py_func(self.counts, tokens)  # type: ignore[attr-defined]
        return weights

    def ngrams(self, rows: Rows | None = None) -> Ngrams:
        rows = rows or vocabulary.float_rows(self.ngram_rows)
        return Ngrams(vocabulary.ngram_table(self.ngram_keys), rows, self.metadata.cut)

    def keys(self) -> vocabulary.Keys:
        places = np.arange(len(self.ngram_rows))
        return self.ngram_keys or vocabulary.Keys(places, places)

    @classmethod
    def of(cls, model: Model) -> "Contents":
        lexicon, arrays = model.tables.lexicon, model.file.arrays
        rows, keys, contexts = lexicon.ngrams.rows.floats(), None, None
        model.verify()
        if len(lexicon.ngrams.table):
            keys = vocabulary.Keys(*table.entries(lexicon.ngrams.table))
        if "contexts" in arrays:
            contexts = checked(arrays, "contexts", "f4", len(model), model.dim)
        counts, vectors = lexicon.words.counts, lexicon.vectors.floats()
        weights = lexicon.weights if len(lexicon.weights) else None
        return cls(model.metadata, model.words, counts, vectors, keys, rows, contexts, weights)


def members(words: list[bytes], ngrams: Ngrams) -> vocabulary.Ragged:
    """The n-gram rows that vocabulary words are composed from."""
    found = vocabulary.ngram_rows(words, ngrams)
    if END_OF_LINE.encode() not in words:
        return found
    place = words.index(END_OF_LINE.encode())
    start, end = found.starts[place : place + 2]
    found.starts[place + 1 :] -= end - start
    return vocabulary.Ragged(np.delete(found.items, slice(start, end)), found.starts)


def write_model(
    path: Path, contents: Contents, precision: str = "float32", scratch: Path | None = None
) -> None:
    """Build the look-up tables and the search index, and write the file."""
    tables, metadata = _tables(contents, precision)
    arrays = flatten(tables)
    if contents.contexts is not None:
        arrays["contexts"] = contents.contexts
    with replacing(path, scratch) as file:
        container.write(file, arrays, dataclasses.asdict(metadata))


def _tables(contents: Contents, precision: str) -> tuple[Tables, Metadata]:
    listed = _has_length(contents.vectors)
    _has_length(contents.ngram_rows)
    if END_OF_LINE in contents.words:
        listed[contents.words.index(END_OF_LINE)] = False
    if not listed.any():
        raise BadInput("no word has a vector other than zeros")
    words = vocabulary.searchable(contents.words, contents.counts)
    vectors = Rows(*map(frozen, quantise(contents.vectors, precision)))
    stored_rows = quantise(contents.ngram_rows, precision)
    # A padded matrix is written as it is; kernels need it in one piece only to tune the index.
    ngrams = contents.ngrams(Rows(*(frozen(array[:0]) for array in stored_rows)))
    tokens = max(1, min(int(contents.counts.sum(dtype=np.float64)), 1 << 62))

    offered = np.flatnonzero(listed)[:MAX_CORRECTIONS]
    weights = frozen(np.asarray(() if contents.weights is None else contents.weights, np.float32))
    spellings, caution = _spellings(words, offered), contents.metadata.caution
    lexicon = Lexicon(words, vectors, weights, ngrams, spellings, tokens, caution)
    suggestions = _twins(lexicon)
    lexicon = lexicon._replace(
        spellings=_spellings(words, offered[suggestions[offered] < 0]),
        ngrams=ngrams._replace(rows=stored_rows),
    )
    index = indexing.build_index(vectors, np.flatnonzero(listed))
    tables = Tables(lexicon, index, vocabulary.letter_flags(contents.words), suggestions)
    reach = _tune(tables, contents.words) if vectors.values.size > indexing.EXACT_CELLS else None
    keyed = len(contents.keys().keys)
    return tables, dataclasses.replace(contents.metadata, tokens=tokens, ngrams=keyed, reach=reach)


def _has_length(matrix: Array) -> Array:
    """Which rows are not all zeros. A value that no cosine can be taken of is refused."""
    squares = np.empty(len(matrix), np.float32)
    for part in slices(*matrix.shape):
        squares[part] = np.einsum("ij,ij->i", matrix[part], matrix[part])
    if not np.isfinite(squares).all():
        raise BadInput("the vectors hold NaN, infinity or values too large to use")
    return squares > 0


def _spellings(words: Words, ids: Array) -> Array:
    most = int(np.minimum(np.diff(words.offsets)[ids] + 1, spelling.MAX_KEYS).sum())
    keys, owners = np.empty((2, most), np.int64)
    count = spelling.all_near_keys(words, ids, keys, owners)
    return table.build(keys[:count], owners[:count], "i4", load=0.7)


def _twins(lexicon: Lexicon) -> Array:
    twins = np.empty(len(lexicon.words.counts), np.int32)
    for part in slices(*lexicon.vectors.values.shape):
        vectors = frozen(lexicon.vectors.floats(part))
        spelling.find_twins(lexicon, part.start, vectors, twins)
    return twins


def _tune(tables: Tables, words: list[str]) -> float:
    """The reach that is enough for common words, for rare ones and for unseen ones."""
    ngrams = tables.lexicon.ngrams
    ngrams = ngrams._replace(rows=Rows(*map(frozen, ngrams.rows)))
    engine = Engine(tables._replace(lexicon=tables.lexicon._replace(ngrams=ngrams)))
    rng = np.random.default_rng(0)
    common = [words[int(len(words) ** share) - 1] for share in rng.random(TRIAL_QUERIES)]
    rare = [words[i] for i in rng.integers(len(words), size=TRIAL_QUERIES)]
    unseen = vocabulary.invented(common + rare, TRIAL_QUERIES, seed=0)
    reach = 0.0
    for trial in (common, rare, unseen):
        queries = unit(engine.words("\n".join(trial).encode(), len(trial), repair=False))
        if len(queries := queries[queries.any(axis=1)]):
            # Eleven, because a known word finds itself first.
            ids, scores = map(np.array, zip(*(engine.nearest(q, 11) for q in queries), strict=True))
            reach = max(reach, indexing.needed_reach(tables.search, queries, ids, scores))
    return reach
