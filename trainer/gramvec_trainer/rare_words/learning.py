"""At the end of training: the matrix of `ContextFormula`, and the table of rare words."""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import threadpoolctl

from gramvec.query.contexts import ContextFormula
from gramvec.store.arrays import RareWords
from gramvec.store.matrices import Array, slices, unit
from gramvec.store.ragged import Ragged
from gramvec.store.rare import RARE_BYTES, rare_words
from gramvec.store.rows import Rows, float_rows, quantise
from gramvec.writing.draft import Draft

from ..run.job import Job
from ..text.numbering import NumberedText
from .merging import merged, without_words

DEFAULT_MOST = 1_000_000
FILE_SHARE = 0.3  # of the file's largest arrays: what the table may add by default
_KEY_BYTES = 16  # of an n-gram in its hash table

MOST_USES = 12  # of a rare word that are read, on average
FIT_USES = 6  # of a known word: about as few as the matrix will be given
FIT_COUNT = 20  # a word that was seen so often has a vector worth imitating
FIT_WORDS = 15_000
FIT_WORDS_PER_DIMENSION = 4  # with fewer, no matrix is fitted
RIDGE = 10.0  # pulls the matrix towards changing nothing, as so many words for each dimension do
_SCAN_TOKENS = 1 << 19
_PART_CELLS = 1 << 19


def most_rare(max_rare: int | None) -> int:
    """How many rare words numbering has to keep."""
    return DEFAULT_MOST if max_rare is None else max_rare


def add_rare_words(draft: Draft, text: NumberedText, job: Job) -> None:
    """Give a trained draft its `context_matrix` and its `rare` table, in place."""
    base = job.base.draft if job.base else None
    old = without_words(base.rare, text.words) if base and base.rare else None
    room = _room(draft, job.options.max_rare, len(old.marks) if old else 0)
    matrix = base.context_matrix if base else None  # --from stays in its space
    formula = ContextFormula(float_rows(draft.vectors), draft.counts, matrix)
    # Each thread multiplies its own small matrices.
    with ThreadPoolExecutor(job.threads) as pool, threadpoolctl.threadpool_limits(1):
        reader = _Reader(draft, text, formula, pool)
        if formula.matrix is None:
            formula.matrix = reader.fitted_matrix()
        new = reader.rare_words(room)
    text.release()
    rare = merged(old, new, room, job.options.freeze) if old else new
    draft.context_matrix, draft.rare = formula.matrix, rare if len(rare.marks) else None
    if draft.rare:
        job.reporter.note(f"Kept {len(rare.marks):,} rare words, by their contexts")
    if 0 < room < len(text.rare.marks):
        job.reporter.note(f"The text has more than {room:,} rare words: --max-rare keeps more")


def _room(draft: Draft, max_rare: int | None, inherited: int) -> int:
    if max_rare is not None:
        return max_rare
    matrices = (draft.vectors, draft.ngram_rows, draft.contexts)
    size = sum(matrix.nbytes for matrix in matrices if matrix is not None)
    size += _KEY_BYTES * len(draft.ngram_keys.keys) if draft.ngram_keys else 0
    fitting = int(FILE_SHARE * size / (draft.vectors.shape[1] + RARE_BYTES))
    return max(inherited, min(fitting, DEFAULT_MOST))


class _Reader:
    """Reads the contexts of chosen words in the text. The result does not depend on the threads."""

    def __init__(
        self, draft: Draft, text: NumberedText, formula: ContextFormula, pool: Executor
    ) -> None:
        self._draft, self._text, self._formula, self._pool = draft, text, formula, pool
        self._dim = draft.vectors.shape[1]
        ranks = {word: i for i, word in enumerate(draft.words)}
        self._ranks = np.array([ranks[word] for word in text.words])  # they differ with --from
        hints = np.empty((len(text.words), self._dim), np.float32)
        for part in slices(*hints.shape):
            hints[part] = formula.hints(self._ranks[part])
        self._hints = float_rows(hints)

    def fitted_matrix(self) -> Array | None:
        """By ridge regression, from a few contexts of a known word to its vector."""
        counts, dim = self._text.counts, self._dim
        least = FIT_WORDS_PER_DIMENSION * dim
        ids = np.flatnonzero(counts >= FIT_COUNT)[-max(FIT_WORDS, least) :]
        if len(ids) < least:
            return None
        uses = self._uses(ids, FIT_USES / counts[ids])

        def moments(part: slice) -> Array:
            said = unit(self._sums(uses, part))
            wanted = unit(self._draft.vectors[self._ranks[ids[part]]]) - self._formula.typical
            return np.array([said.T @ said, said.T @ wanted], np.float64)

        parts = slices(len(ids), dim, max(_PART_CELLS, dim * dim))
        gram, crossed = sum(self._pool.map(moments, parts), np.zeros((2, dim, dim)))
        if (agreement := np.trace(crossed)) <= 0:  # contexts say nothing in this text
            return None
        ridge, scale = RIDGE * np.eye(dim), agreement / np.trace(gram)
        return np.linalg.solve(gram + ridge, crossed / scale + ridge).astype(np.float32)

    def rare_words(self, room: int) -> RareWords:
        """The most seen first. A word that has no known word near it is left out."""
        marks, counts = self._text.rare
        chosen = np.argsort(-counts, kind="stable")[:room]
        uses = self._uses(len(self._text.words) + chosen, MOST_USES / counts[chosen])
        values = np.empty((len(chosen), self._dim), np.int8)
        scales, answered = np.empty(len(chosen), np.float32), np.empty(len(chosen), bool)

        def learn(part: slice) -> None:
            vectors = self._formula.vectors(self._sums(uses, part))
            values[part], scales[part] = quantise(vectors, "int8")
            answered[part] = values[part].any(axis=1)

        list(self._pool.map(learn, slices(len(chosen), self._dim, _PART_CELLS)))
        chosen = chosen[answered]
        return rare_words(marks[chosen], counts[chosen], Rows(values[answered], scales[answered]))

    def _sums(self, uses: Ragged, part: slice) -> Array:
        uses = Ragged(uses.items, uses.starts[part.start : part.stop + 1])
        return self._formula.sums(self._hints, self._text.tokens_with_rare, uses)

    def _uses(self, ids: Array, chances: Array) -> Ragged:
        """The places of each of these ids in the text. Each is kept by its word's chance."""
        tokens = self._text.tokens_with_rare
        # BREAK is -1, and so reads the spare last place.
        slots = np.full(len(self._text.words) + len(self._text.rare.marks) + 1, -1, np.int32)
        slots[ids] = np.arange(len(ids))
        is_wanted = slots >= 0

        def scan(start: int) -> Array:
            """Each use as one number that sorts by word, and then by place."""
            places = start + np.flatnonzero(is_wanted.take(tokens[start : start + _SCAN_TOKENS]))
            owners = slots[tokens[places]].astype(np.int64)
            kept = np.random.default_rng(start).random(len(places)) < chances[owners]
            return owners[kept] * len(tokens) + places[kept]

        uses = np.concatenate(list(self._pool.map(scan, range(0, len(tokens), _SCAN_TOKENS))))
        uses.sort()
        starts = np.searchsorted(uses, np.arange(len(ids) + 1) * len(tokens))
        uses %= len(tokens)
        return Ragged(uses, starts)
