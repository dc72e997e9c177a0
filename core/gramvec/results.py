"""What queries return."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args

from .arrays import Array

Source = Literal["vocabulary", "ngrams", "spelling", "none"]
SOURCES: tuple[Source, ...] = get_args(Source)


class Lookup(NamedTuple):
    """A word's vector and where it came from."""

    word: str
    vector: Array | None
    in_vocab: bool
    source: Source
    coverage: float  # share of the word's n-grams that the model knows
    corrected: str | None = None  # the known word that spelling repair blended in
    suggestion: str | None = None  # a far commoner near-twin of a rare known word

    def as_dict(self, vector: bool = True) -> dict[str, Any]:
        """As HTTP and `--json` give it."""
        word, values, in_vocab, source, coverage, corrected, suggestion = self
        reply: dict[str, Any] = {"word": word, "vector": values} if vector else {"word": word}
        reply["in_vocab"], reply["source"], reply["coverage"] = in_vocab, source, coverage
        if corrected:
            reply["corrected"] = corrected
        if suggestion:
            reply["suggestion"] = suggestion
        return reply


class Neighbor(NamedTuple):
    word: str
    score: float


class Neighbors(list[Neighbor]):
    """Best first. `query` is set when the search was for a single word."""

    def __init__(self, found: Iterable[Neighbor], exact: bool, query: Lookup | None = None) -> None:
        super().__init__(found)
        self.exact = exact
        self.query = query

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
