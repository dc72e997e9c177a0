"""A model, opened for queries."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import container
from .arrays import NO_FACTS, Array, unit
from .errors import BadInput, BadModel, NoVector
from .layout import Metadata, Oov, Pooling, assemble
from .lines import as_list, text_line, word_line, word_lines
from .lookups import FACTS, Lookups, lookup
from .neighbors import NO_FILTERS, Filters, Search, direction
from .output import PathLike
from .results import Explanation, Lookup, Neighbors
from .variants import Variants

if TYPE_CHECKING:
    from .engine import Engine

STARTER = Path(__file__).with_name("starter.gramvec")

_POOLINGS = {"weighted": 1, "fasttext": 2}
_FILLERS = {"raise": None, "nan": np.nan, "zeros": 0}
_TUNING = ("reach", "caution")  # of the search and of spelling repair

Missing = Literal["raise", "nan", "zeros"]


def load(path: PathLike | None = None) -> "Model":
    """Open a model file, or the starter model. Nothing is read until it is asked for."""
    return Model(STARTER if path is None else Path(path))


def _reopen(path: Path, fingerprint: str) -> "Model":
    model = Model(path)
    if model.fingerprint != fingerprint:
        raise BadModel(f"{path} has been replaced by another model since it was opened")
    return model


def _choice(name: str, value: Any, choices: dict[Any, Any]) -> Any:
    if value not in choices:
        raise BadInput(f"{name} must be {' or '.join(filter(None, choices))}, not {value!r}")
    return choices[value]


class Model:
    """Safe to share between threads. It pickles as its path, so it works in process pools.

    `oov` chooses how unseen words are built, "ngrams" or "spelling". None is the model's default.
    """

    def __init__(self, path: Path) -> None:
        self.file = container.read(path)
        try:
            self.metadata = Metadata(**self.file.metadata)
            self.tables = assemble(self.file.arrays, self.metadata)
        except (KeyError, TypeError, ValueError) as error:
            raise BadModel(f"{path} is damaged or not a model: {error}") from None
        self.path = path.resolve()
        self._tokenizer = self.metadata.tokenizer
        self.fingerprint = self.file.fingerprint
        self.dim: int = self.tables.lexicon.vectors.values.shape[1]
        words = self.tables.lexicon.words
        self._text, self._offsets = words.text.data, words.offsets.data.cast("B").cast("I")
        self._repairs = {None: self.metadata.oov == "spelling", "ngrams": False, "spelling": True}

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, self.fingerprint)

    def __repr__(self) -> str:
        return f"<gramvec.Model {self.path.name}: {len(self):,} words, dim {self.dim}>"

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __contains__(self, word: str) -> bool:
        return self._id(word) >= 0

    @cached_property
    def engine(self) -> "Engine":
        from .engine import Engine

        return Engine(self.tables)

    @cached_property
    def _write_vector(self) -> Callable[[bytes, Oov | None, Array], Array | None]:
        """A closure, because looking up attributes takes as long as composing a word."""
        kernel, lexicon, repairs = self.engine.line_vectors, self.engine.lexicon, self._repairs
        empty, dim, float32 = np.empty, self.dim, np.dtype(np.float32)

        def write(line: bytes, oov: Oov | None, facts: Array) -> Array | None:
            out = empty(dim, float32)
            repair = repairs[oov] if oov in repairs else _choice("oov", oov, repairs)
            return None if kernel(lexicon, line, repair, 0, out, facts) else out

        return write

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.words_at(range(min(len(self), 20_000))))

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, most frequent first."""
        return str(self._text, "utf-8", "replace").split("\n")[:-1]

    def words_at(self, ranks: Iterable[int]) -> list[str]:
        """Some of `words`, without decoding the rest. A rank of -1 is skipped."""
        text, ends = self._text, self._offsets
        return [str(text[ends[i] : ends[i + 1] - 1], "utf-8", "replace") for i in ranks if i >= 0]

    def word(self, rank: int) -> str:
        return self.words_at([rank])[0]

    def _id(self, word: str) -> int:
        facts = np.empty(FACTS, np.int64)
        try:
            self.engine.vectors(word_line(word, self._tokenizer), 1, False, 0, facts)
        except BadInput:
            return -1
        return int(facts[1]) if facts[4] == 1 else -1

    def count(self, word: str) -> int:
        """How often a known word was seen in training; 0 for any other."""
        word_id = self._id(word)
        return int(self.tables.lexicon.words.counts[word_id]) if word_id >= 0 else 0

    def vector(self, word: str, *, oov: Oov | None = None, normalize: bool = False) -> Array:
        """The vector of any word, known or not. Raises `NoVector` if nothing of it is known."""
        out = self._write_vector(word_line(word, self._tokenizer), oov, NO_FACTS)
        if out is None:
            raise NoVector(word)
        return unit(out) if normalize else out

    def vectors(
        self,
        words: Iterable[str],
        *,
        oov: Oov | None = None,
        normalize: bool = False,
        missing: Missing = "raise",
    ) -> Array:
        """A row for each word. `missing` says what a word with no vector does."""
        words = as_list(words, "words")
        lines = word_lines(words, self._tokenizer)
        return self._rows(words, lines, oov, 0, normalize, missing)

    def embed(
        self,
        texts: Iterable[str],
        *,
        oov: Oov | None = None,
        pooling: Pooling | None = None,
        normalize: bool = True,
        missing: Missing = "nan",
    ) -> Array:
        """A unit vector for each text. Words with no vector are skipped."""
        texts = as_list(texts, "texts")
        method = _choice("pooling", pooling or self.metadata.pooling, _POOLINGS)
        lines = b"\n".join([text_line(text, self._tokenizer) for text in texts])
        return self._rows(texts, lines, oov, method, normalize, missing)

    def tokens(self, text: str) -> list[str]:
        """A text as the model's tokeniser cuts it."""
        return list(filter(None, text_line(text, self._tokenizer).decode().split(" ")))

    def _rows(
        self,
        items: list[str],
        lines: bytes,
        oov: Oov | None,
        pooling: int,
        norm: bool,
        missing: str,
    ) -> Array:
        filler = _choice("missing", missing, _FILLERS)
        repair = _choice("oov", oov, self._repairs)
        rows, absent = self.engine.vectors(lines, len(items), repair, pooling)
        if absent:
            empty = ~rows.any(axis=1)
            if filler is None:
                raise NoVector(items[int(empty.argmax())])
            rows[empty] = filler
        return unit(rows) if norm else rows

    def lookups(
        self, words: Iterable[str], *, oov: Oov | None = None, normalize: bool = False
    ) -> Lookups:
        """Each word's vector, or None, and where it came from."""
        words, repair = as_list(words, "words"), _choice("oov", oov, self._repairs)
        lines = word_lines(words, self._tokenizer)
        facts = np.empty(FACTS * len(words), "i8")
        rows = self.engine.vectors(lines, len(words), repair, 0, facts)[0]
        return Lookups(self, words, unit(rows) if normalize else rows, facts)

    def lookup(self, word: str, *, oov: Oov | None = None, normalize: bool = False) -> Lookup:
        """A word's vector and where it came from. Raises `NoVector` if nothing of it is known."""
        facts = np.empty(FACTS, np.int64)
        if (out := self._write_vector(word_line(word, self._tokenizer), oov, facts)) is None:
            raise NoVector(word)
        return lookup(self, word, unit(out) if normalize else out, *facts.tolist())

    def similarity(self, a: str, b: str, *, oov: Oov | None = None) -> float:
        """The cosine of two words."""
        x, y = self.vector(a, oov=oov), self.vector(b, oov=oov)
        return max(-1.0, min(1.0, float(x.dot(y)) / math.sqrt(float(x.dot(x)) * float(y.dot(y)))))

    def neighbors(
        self,
        word: str | None = None,
        k: int = 10,
        *,
        positive: Sequence[str] = (),
        negative: Sequence[str] = (),
        vector: Any = None,
        text: str | None = None,
        among: Iterable[str] | None = None,
        oov: Oov | None = None,
        **filters: Any,
    ) -> Neighbors:
        """The k words nearest to a word, an analogy, a vector or a text, best first.

        `among` ranks the caller's candidates instead of the vocabulary. `filters` are the fields
        of `gramvec.neighbors.Filters`.
        """
        own, found = as_list(positive, "positive") + as_list(negative, "negative"), None
        if (word is not None) + bool(own) + (vector is not None) + (text is not None) != 1:
            raise BadInput("give one of: a word, positive and negative words, a vector, a text")
        if word is not None:
            own, found = [word], self.lookup(word, oov=oov)
            assert found.vector is not None
            query = found.vector / math.sqrt(found.vector.dot(found.vector))
        elif own:
            units = self.vectors(own, oov=oov, normalize=True)
            total = units[: len(positive)].sum(axis=0) - units[len(positive) :].sum(axis=0)
            if np.linalg.norm(total) < 1e-5:
                raise BadInput("the positive and negative words cancel out")
            query = unit(total)
        elif text is not None:
            query = self.embed([text], oov=oov, missing="raise")[0]
        else:
            query = direction(vector, self.dim)
        search = Search(self, k, Filters(**filters) if filters else NO_FILTERS, own)
        if among is not None:
            return search.among(query, among, oov, found)
        return search.in_vocabulary(query, found)

    def neighbors_batch(self, words: Iterable[str], k: int = 10, **options: Any) -> list[Neighbors]:
        """`neighbors` of each word. A word with no vector gets an empty list."""
        results = []
        for word in as_list(words, "words"):
            try:
                results.append(self.neighbors(word, k, **options))
            except NoVector:
                results.append(Neighbors([], True, Lookup(word, None, False, "none", 0.0)))
        return results

    def explain(self, word: str, *, oov: Oov | None = None) -> Explanation:
        """A word's n-grams, which of them the model knows, and each one's part in the vector."""
        from .explain import pieces

        query, ngrams = self.lookups([word], oov=oov)[0], self.tables.lexicon.ngrams
        tokens = self.lookups(self.tokens(word), oov="ngrams")
        return Explanation((piece for token in tokens for piece in pieces(ngrams, token)), query)

    def warm(self) -> None:
        """Load or compile now all that queries need, so that none has to wait for it."""
        self.neighbors(vector=np.ones(self.dim), exclude_variants=True)
        self.explain("é汉字")
        self.variants.related("a", "b")

    def info(self) -> dict[str, Any]:
        """Facts about the model, ready for JSON."""
        about, lexicon = self.metadata, self.tables.lexicon
        precision = {"f": "float32", "H": "float16", "b": "int8"}[lexicon.vectors.values.dtype.char]
        return {
            "fingerprint": self.fingerprint,
            "words": len(self),
            "dim": self.dim,
            "precision": precision,
            "bytes": len(self.file.content),
            "exact_search": about.reach is None,
            **{name: value for name, value in vars(about).items() if name not in _TUNING},
        }

    def verify(self) -> None:
        """Check the content against the fingerprint. Reads the whole file."""
        if not self.file.is_intact():
            raise BadModel(f"{self.path} is damaged: its content does not match its fingerprint")
