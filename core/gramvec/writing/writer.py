"""From a draft to its file, with all the tables that queries need."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from ..errors import BadInput
from ..files.output import replacing
from ..kernels import spelling
from ..parallel.workers import meanwhile
from ..query.composer import Composer
from ..query.engine import Engine
from ..store import container
from ..store.arrays import Lexicon
from ..store.matrices import Array, frozen, slices, unit
from ..store.metadata import MAX_PHRASE, Metadata
from ..store.patterns import learn_patterns
from ..store.rare import no_rare_words
from ..store.rows import Rows, quantise
from ..store.schema import Tables, flatten
from ..store.words import letter_flags
from . import search_index
from .draft import END_OF_LINE, Draft
from .hashing import near_spellings, searchable
from .invented_words import invented

MAX_CORRECTIONS = 300_000  # rarer words than these are not offered as corrections
TRIAL_QUERIES = 300


def write_model(
    path: Path,
    draft: Draft,
    precision: str = "float32",
    scratch: Path | None = None,
    threads: int = 1,
) -> None:
    """Build the look-up tables and the search index, and write the file."""
    tables, metadata = _tables(draft, precision, threads)
    if draft.items is not None:
        from .item_index import build_items  # SciPy is slow to import

        items = build_items(draft.items, Composer(_whole(tables), metadata))
        tables = tables._replace(items=items)
    arrays = flatten(tables)
    if draft.contexts is not None:
        arrays["contexts"] = draft.contexts
    with replacing(path, scratch) as file:
        container.write(file, arrays, dataclasses.asdict(metadata))


def _tables(draft: Draft, precision: str, threads: int) -> tuple[Tables, Metadata]:
    listed = _has_length(draft.vectors)
    _has_length(draft.ngram_rows)
    if END_OF_LINE in draft.words:
        listed[draft.words.index(END_OF_LINE)] = False
    if not listed.any():
        raise BadInput("no word has a vector other than zeros")
    words = searchable([word.encode() for word in draft.words], draft.counts)
    vectors = Rows(*map(frozen, quantise(draft.vectors, precision)))
    stored_rows = quantise(draft.ngram_rows, precision)
    # A padded matrix is written as it is; kernels need it in one piece only for `_whole`.
    ngrams = meanwhile(threads, draft.ngrams, Rows(*(frozen(array[:0]) for array in stored_rows)))
    patterns = meanwhile(threads, learn_patterns, words, vectors)
    index = meanwhile(threads, search_index.build_index, vectors, np.flatnonzero(listed))
    pairs = meanwhile(threads, draft.pairs.tables, draft.words, vectors.values.nbytes)
    tokens = max(1, min(int(draft.counts.sum(dtype=np.float64)), 1 << 62))

    offered = np.flatnonzero(listed)[:MAX_CORRECTIONS]
    weights = frozen(np.asarray(() if draft.weights is None else draft.weights, np.float32))
    rare = draft.rare or no_rare_words(vectors.values.shape[1])
    spellings = near_spellings(words, offered)
    flags, matrix = letter_flags(draft.words), draft.context_matrix
    lexicon = Lexicon(
        words, vectors, weights, ngrams.result(), spellings, patterns.result(), rare, tokens, 0.0
    )
    suggestions = _twins(lexicon, threads)
    lexicon = lexicon._replace(
        dropped=draft.pairs.dropped_from(draft.words),
        spellings=near_spellings(words, offered[suggestions[offered] < 0]),
        ngrams=lexicon.ngrams._replace(rows=stored_rows),
    )
    tables = Tables(
        lexicon, index.result(), flags, suggestions, pairs.result(), context_matrix=matrix
    )
    reach = _tune(tables, draft.words) if vectors.values.size > search_index.EXACT_CELLS else None
    keyed = len(draft.keys().keys)
    longest = min(1 + max(word.count(" ") for word in draft.words), MAX_PHRASE)
    return tables, dataclasses.replace(
        draft.metadata, longest_phrase=longest, tokens=tokens, ngrams=keyed, reach=reach
    )


def _has_length(matrix: Array) -> Array:
    """Which rows are not all zeros. A value that no cosine can be taken of is refused."""
    squares = np.empty(len(matrix), np.float32)
    for part in slices(*matrix.shape):
        squares[part] = np.einsum("ij,ij->i", matrix[part], matrix[part])
    if not np.isfinite(squares).all():
        raise BadInput("the vectors hold NaN, infinity or values too large to use")
    return squares > 0


def _twins(lexicon: Lexicon, threads: int) -> Array:
    twins = np.empty(len(lexicon.words.counts), np.int32)

    def find(part: slice) -> None:
        vectors = frozen(lexicon.vectors.floats(part))
        spelling.find_twins(lexicon, part.start, vectors, twins)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(find, slices(len(twins), lexicon.vectors.values.shape[1], 1 << 18)))
    return twins


def _whole(tables: Tables) -> Tables:
    """With the n-grams' rows in one piece, as kernels need them."""
    ngrams = tables.lexicon.ngrams
    ngrams = ngrams._replace(rows=Rows(*map(frozen, ngrams.rows)))
    return tables._replace(lexicon=tables.lexicon._replace(ngrams=ngrams))


def _tune(tables: Tables, words: list[str]) -> float:
    """The reach that is enough for common words, for rare ones and for unseen ones."""
    engine = Engine(_whole(tables))
    rng = np.random.default_rng(0)
    common = [words[int(len(words) ** share) - 1] for share in rng.random(TRIAL_QUERIES)]
    rare = [words[i] for i in rng.integers(len(words), size=TRIAL_QUERIES)]
    unseen = invented(common + rare, TRIAL_QUERIES, seed=0)
    reach = 0.0
    for trial in (common, rare, unseen):
        queries = unit(engine.words("\n".join(trial).encode(), len(trial), means=0))
        if len(queries := queries[queries.any(axis=1)]):
            # Eleven, because a known word finds itself first.
            found = [engine.nearest(query[None], 11) for query in queries]
            ids, scores = map(np.concatenate, zip(*found, strict=True))
            reach = max(reach, search_index.needed_reach(tables.search, queries, ids, scores))
    return reach
