"""What the service answers. The routes build these shapes as plain dicts, which is faster."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gramvec.layout import Oov, Pooling
from gramvec.results import Source
from gramvec.tokens import Tokenizer

Vector = list[float] | str


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class WordReply(Reply):
    word: str
    in_vocab: bool
    source: Source
    coverage: float = Field(description="The share of the word's n-grams that the model knows.")
    corrected: str | None = Field(None, description="The word that spelling repair blended in.")
    suggestion: str | None = Field(None, description="A far commoner near-twin of a known word.")


class VectorReply(WordReply):
    vector: Vector


class VectorResult(WordReply):
    vector: Vector | None


class VectorsReply(Reply):
    results: list[VectorResult]


class TextResult(Reply):
    vector: Vector | None


class EmbedReply(Reply):
    results: list[TextResult]


class Neighbor(Reply):
    word: str
    score: float = Field(description="The cosine.")


class SearchReply(Reply):
    exact: bool = Field(description="False when the approximate index answered.")
    neighbors: list[Neighbor]


class NeighborsReply(SearchReply, WordReply):
    pass


class BatchReply(Reply):
    results: list[NeighborsReply]


class SimilarityReply(Reply):
    similarity: float


class Piece(Reply):
    ngram: str
    known: bool
    contribution: float = Field(description="Its part in the vector, before any spelling repair.")


class ExplainReply(WordReply):
    ngrams: list[Piece]


class HealthReply(Reply):
    status: Literal["ok"]


class InfoReply(Reply):
    fingerprint: str
    words: int
    ngrams: int
    dim: int
    precision: Literal["float32", "float16", "int8"]
    bytes: int
    exact_search: bool
    tokenizer: Tokenizer
    minn: int
    maxn: int
    buckets: int
    repeats: bool
    oov: Oov
    pooling: Pooling
    tokens: int
    origin: dict[str, Any] = Field(description="How the model was made.")
    limits: dict[str, int]


class Error(Reply):
    code: str
    message: str
    param: str | None = Field(None, description="The field at fault.")
    word: str | None = Field(None, description="The word that has no vector.")
    limit: int | None = None


class ErrorReply(Reply):
    error: Error
