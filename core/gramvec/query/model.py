"""A model, opened for queries."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..errors import BadInput, BadModel
from ..files.output import PathLike
from ..store import container
from ..store.items import item_facts
from ..store.matrices import Array, unit
from ..store.metadata import Metadata, Oov, Pooling
from ..store.schema import assemble
from ..text.query_text import MAX_WORD, as_list, text_line
from .composer import Composer
from .corrections import THRESHOLD, Correcting, Correction
from .embedder import Embedder, Missing, filled
from .examples import Examples
from .filters import NO_FILTERS, Filters
from .hits import Hits
from .lookups import Lookups
from .neighbors import Candidates, Search
from .results import Embeddings, Explanation, Lookup, Neighbors
from .targets import Target, analogy_target, vector_target, word_target

if TYPE_CHECKING:
    from .corrector import Corrector
    from .item_search import ItemSearch

STARTER = Path(__file__).parent.parent / "starter.gramvec"

_TUNING = ("reach", "typo_margin", "encoding")  # of the search, of spelling repair and of hashing


def load(path: PathLike | None = None) -> "Model":
    """Open a model file, or the starter model. Nothing is read until it is asked for."""
    return Model(STARTER if path is None else Path(path))


def _reopen(path: Path | None, fingerprint: str) -> "Model":
    model = load(path)
    if model.fingerprint != fingerprint:
        raise BadModel(f"{model.path} has been replaced by another model since it was opened")
    return model


class Model:
    """Safe to share between threads. It pickles as its path, so it works in process pools.

    `oov` chooses how unseen words are built: from their "ngrams" alone, with "spelling" repair,
    with known "parts" and contexts, or with all of these, "full". None is the model's default.
    `examples` are sentences that use a word, and its vector draws on them.
    """

    def __init__(self, path: Path, content: Array | None = None) -> None:
        self.file = container.read(path, content)
        try:
            self.metadata = Metadata.read(self.file.metadata)
            self.tables = assemble(self.file.arrays, self.metadata)
        except (LookupError, TypeError, ValueError) as error:
            raise BadModel(f"{path} is damaged or not a model: {error}") from None
        self.path = path.resolve()
        self.fingerprint = self.file.fingerprint
        self.dim: int = self.tables.lexicon.vectors.values.shape[1]
        self._composer = Composer(self.tables, self.metadata)
        self._embedder = Embedder(self._composer, self.metadata)
        self._examples = Examples(self._composer, self.tables)

    def __reduce__(self) -> tuple[Any, ...]:
        # The starter is wherever gramvec is installed.
        return _reopen, (None if self.path == STARTER.resolve() else self.path, self.fingerprint)

    def __repr__(self) -> str:
        return f"<gramvec.Model {self.path.name}: {len(self):,} words, dim {self.dim}>"

    def __len__(self) -> int:
        return len(self._composer.words)

    def __contains__(self, word: str) -> bool:
        return self._composer.word_id(word) >= 0

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        """`vector` of a word, or `vectors` of a list."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return self.vector(words)
        return self.vectors(words)

    @property
    def words(self) -> list[str]:
        """The vocabulary, most frequent first."""
        return self._composer.words.all

    def word(self, rank: int) -> str:
        """One of `words`, without decoding the rest."""
        return self._composer.words[rank]

    def count(self, word: str) -> int:
        """How often a known word was seen in training; 0 for any other."""
        return self._composer.count(word)

    def tokens(self, text: str) -> list[str]:
        """A text as the model's tokeniser cuts it."""
        return list(filter(None, text_line(text, self.metadata.tokenizer).decode().split(" ")))

    def vector(
        self,
        word: str,
        *,
        oov: Oov | None = None,
        normalize: bool = False,
        examples: Iterable[str] | None = None,
    ) -> Array:
        """The vector of any word, known or not. Raises `NoVector` if nothing of it is known."""
        if examples is not None:
            return cast(Array, self._examples.lookup(word, examples, oov, normalize).vector)
        vector = self._composer.vector(word, oov)
        return unit(vector) if normalize else vector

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
        rows = filled(self._composer.vectors(words, oov), words, missing)
        return unit(rows) if normalize else rows

    def lookup(
        self,
        word: str,
        *,
        oov: Oov | None = None,
        normalize: bool = False,
        examples: Iterable[str] | None = None,
    ) -> Lookup:
        """A word's vector and where it came from. Raises `NoVector` if nothing of it is known."""
        if examples is not None:
            return self._examples.lookup(word, examples, oov, normalize)
        return self._composer.lookup(word, oov, normalize)

    def lookups(
        self, words: Iterable[str], *, oov: Oov | None = None, normalize: bool = False
    ) -> Lookups:
        """Each word's vector, or None, and where it came from."""
        return self._composer.lookups(as_list(words, "words"), oov, normalize)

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
        return self._embedder.embed(texts, oov, pooling, normalize, missing)

    def embeddings(
        self,
        texts: Iterable[str],
        *,
        oov: Oov | None = None,
        pooling: Pooling | None = None,
        normalize: bool = True,
        missing: Missing = "nan",
    ) -> Embeddings:
        """As `embed`, with a count of where the vectors of the texts' tokens came from."""
        return self._embedder.embeddings(texts, oov, pooling, normalize, missing)

    def similarity(self, a: str, b: str, *, oov: Oov | None = None) -> float:
        """The cosine of two words."""
        x, y = self.vector(a, oov=oov), self.vector(b, oov=oov)
        return max(-1.0, min(1.0, float(x.dot(y)) / math.sqrt(float(x.dot(x)) * float(y.dot(y)))))

    def neighbors(
        self,
        word: str | None = None,
        k: int = 10,
        *,
        positive: Iterable[str] = (),
        negative: Iterable[str] = (),
        vector: Any = None,
        text: str | None = None,
        examples: Iterable[str] | None = None,
        among: Iterable[str] | None = None,
        oov: Oov | None = None,
        **filters: Any,
    ) -> Neighbors:
        """The k words nearest to a word, an analogy, a vector or a text, best first.

        `among` ranks the caller's candidates instead of the vocabulary. `filters` are the fields
        of `gramvec.Filters`.
        """
        composer = self._composer
        positive, negative = as_list(positive, "positive"), as_list(negative, "negative")
        analogy = bool(positive or negative)
        if (word is not None) + analogy + (vector is not None) + (text is not None) != 1:
            raise BadInput("give one of: a word, positive and negative words, a vector, a text")
        if word is not None:
            target = word_target(self.lookup(word, oov=oov, examples=examples))
        elif examples:
            raise BadInput("examples go with a single word")
        elif analogy:
            target = analogy_target(composer, positive, negative, oov)
        elif text is not None:
            target = self._text_target(text, oov)
        else:
            target = vector_target(vector, self.dim)
        search = self._search(k, filters)
        if among is None:
            return search.in_vocabulary(target)
        candidates = Candidates(composer, as_list(among, "among"), oov)
        # A label that a text happens to hold is the one that fits it best.
        return search.among(target, candidates, keep_own=text is not None)

    def neighbors_batch(
        self,
        words: Iterable[str],
        k: int = 10,
        *,
        among: Iterable[str] | None = None,
        oov: Oov | None = None,
        **filters: Any,
    ) -> list[Neighbors]:
        """`neighbors` of each word. A word with no vector gets an empty list."""
        search, candidates = self._search(k, filters), None
        if among is not None:
            candidates = Candidates(self._composer, as_list(among, "among"), oov)
        return search.for_each(self.lookups(words, oov=oov), candidates)

    def _search(self, k: int, filters: dict[str, Any]) -> Search:
        chosen = Filters(**filters) if filters else NO_FILTERS
        return Search(self._composer, self.metadata.reach, k, chosen)

    def _text_target(self, text: str, oov: Oov | None) -> Target:
        direction = self.embed([text], oov=oov, missing="raise")[0]
        tokens, phrases = self.tokens(text), self._composer.engine.phrases
        own = tokens + phrases.within(tokens) if phrases else tokens
        words = [word for word in dict.fromkeys(own) if len(word) <= MAX_WORD]
        return Target(direction, list(self.lookups(words, oov=oov)))

    def search(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        like: str | float | None = None,
        min_score: float | None = None,
        where: Mapping[str, Any] | None = None,
        exact: bool = False,
    ) -> Hits:
        """The k items that best match a text, or are most `like` the item with an id.

        `where` maps kept fields to the value that each must have, or to a list of such values.
        """
        return self._items.search(text, like, k, min_score, where, exact)

    def search_batch(
        self,
        texts: Iterable[str],
        k: int = 10,
        *,
        min_score: float | None = None,
        where: Mapping[str, Any] | None = None,
        exact: bool = False,
    ) -> list[Hits]:
        """`search` for each text."""
        return self._items.search_batch(as_list(texts, "texts"), k, min_score, where, exact)

    @cached_property
    def _items(self) -> "ItemSearch":
        from .item_search import ItemSearch

        return ItemSearch(self.tables.items, self._composer, self.tables.lexicon.words)

    def explain(
        self, word: str, *, oov: Oov | None = None, examples: Iterable[str] | None = None
    ) -> Explanation:
        """A word's n-grams, which of them the model knows, and each one's part in the vector."""
        from .explain import pieces

        query, ngrams = self.lookups([word], oov=oov)[0], self.tables.lexicon.ngrams
        if examples:
            query = self.lookup(word, oov=oov, examples=examples)
        tokens = self.lookups(self.tokens(word), oov="ngrams")
        return Explanation((piece for token in tokens for piece in pieces(ngrams, token)), query)

    def correct(
        self, text: str, *, threshold: float = THRESHOLD, leave: Iterable[str] = ()
    ) -> Correction:
        """A query with its typos mended, and each change that has a confidence of `threshold` or
        more. The words in `leave` stay as they are typed."""
        return self.correct_batch([text], threshold=threshold, leave=leave)[0]

    def correct_batch(
        self, texts: Iterable[str], *, threshold: float = THRESHOLD, leave: Iterable[str] = ()
    ) -> list[Correction]:
        """`correct` for each text."""
        options = Correcting(threshold, tuple(as_list(leave, "leave")))
        return self._corrector.correct(as_list(texts, "texts"), options)

    @cached_property
    def _corrector(self) -> "Corrector":
        from .corrector import Corrector

        return Corrector(self.tables, self._composer)

    def warm(self) -> None:
        """Load or compile now all that queries need, so that none has to wait for it."""
        self.neighbors(vector=np.ones(self.dim))
        self.neighbors(vector=np.ones(self.dim), exact=True)
        self.neighbors_batch([self.word(0)] * 8, exact=True)
        self.neighbors(vector=np.ones(self.dim), among=["a b"], letters_only=True)
        self.explain("é汉字")
        self.embed(["a", "é汉字"])
        self.lookups(["\u2603" * 9], oov="full")  # no model knows it
        self._examples.warm()
        self.correct("é")
        self._composer.variants.related("a", "b")
        if self.tables.items:
            self.search("é汉字")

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
            **item_facts(self.tables.items),
            **{name: value for name, value in vars(about).items() if name not in _TUNING},
        }

    def verify(self) -> None:
        """Check the content against the fingerprint. Reads the whole file."""
        if not self.file.is_intact():
            raise BadModel(f"{self.path} is damaged: its content does not match its fingerprint")
