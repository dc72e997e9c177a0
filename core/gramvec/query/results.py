"""What queries return."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

import numpy as np

from ..store.matrices import Array

SourceName = Literal["vocabulary", "examples", "rare", "parts", "ngrams", "spelling", "none"]
SOURCES: tuple[SourceName, ...] = get_args(SourceName)


class Lookup(NamedTuple):
    """A word's vector and where it came from. The service's schema is made from these fields."""

    word: str
    vector: Array | None
    in_vocab: bool
    source: SourceName
    coverage: Annotated[float, "The share of the word's n-grams that the model knows."]
    corrected: Annotated[str | None, "The known word that spelling repair blended in."] = None
    suggestion: Annotated[str | None, "A word that may have been meant, and was not used."] = None
    confidence: Annotated[float | None, "In `corrected` or `suggestion`, from 0 to 1."] = None
    parts: Annotated[list[str] | None, "The known words inside it that it leans on."] = None
    seen: Annotated[
        int | None, "The contexts that the vector draws on, outside the vocabulary."
    ] = None
    tokens: Annotated["list[Lookup] | None", "Of several words: what was done with each."] = None

    def as_dict(self, vector: bool = True) -> dict[str, Any]:
        """As HTTP and `--json` give it: without the optional fields that do not apply."""
        reply: dict[str, Any] = {
            "word": self.word,
            "vector": self.vector,
            "in_vocab": self.in_vocab,
            "source": self.source,
            "coverage": self.coverage,
        }
        if self[_REQUIRED:] != _NO_OPTIONAL:
            for name, value in zip(_OPTIONAL, self[_REQUIRED:]):  # noqa: B905 - strict is slow
                if value is not None:
                    reply[name] = value
        if not vector:
            del reply["vector"]
        if self.tokens:
            reply["tokens"] = [token.as_dict(vector=False) for token in self.tokens]
        return reply


_OPTIONAL = tuple(Lookup._field_defaults)
_REQUIRED, _NO_OPTIONAL = len(Lookup._fields) - len(_OPTIONAL), (None,) * len(_OPTIONAL)


class Embeddings(NamedTuple):
    """The vectors of texts."""

    vectors: Array  # unit rows; NaN for a text with no vector
    source_counts: list[int]  # the texts' tokens, in the order of SOURCES

    @property
    def missing(self) -> Array:
        return np.isnan(self.vectors[:, 0])


class Neighbor(NamedTuple):
    word: str
    score: float


class Neighbors(list[Neighbor]):
    """Best first. `query` is set when the search was for a single word."""

    def __init__(
        self,
        found: Iterable[Neighbor],
        exact: bool,
        query: Lookup | None = None,
        asked: Sequence[Lookup] = (),
    ) -> None:
        super().__init__(found)
        self.exact = exact
        self.query = query
        self.asked = asked  # every word of the query

    @property
    def source_counts(self) -> list[int]:
        """The query's words, in the order of SOURCES."""
        sources = [lookup.source for lookup in self.asked]
        return [sources.count(source) for source in SOURCES]

    def as_dict(self) -> dict[str, Any]:
        reply = self.query.as_dict(vector=False) if self.query else {}
        reply["exact"] = self.exact
        reply["neighbors"] = [{"word": word, "score": score} for word, score in self]
        return reply


class Piece(NamedTuple):
    """An n-gram's part in a word's vector. The parts add up to 1, less that of a known word's
    own row."""

    ngram: str
    known: bool
    contribution: float


class Explanation(list[Piece]):
    def __init__(self, pieces: Iterable[Piece], query: Lookup) -> None:
        super().__init__(pieces)
        self.query = query

    def as_dict(self) -> dict[str, Any]:
        return self.query.as_dict(vector=False) | {"ngrams": [piece._asdict() for piece in self]}
