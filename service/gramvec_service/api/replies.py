"""What the service answers. The routes build these shapes as plain dicts, which is faster."""

from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

from gramvec.query.results import Lookup
from gramvec.store.metadata import Oov, Pooling
from gramvec.text.tokens import Tokenizer

Vector = list[float] | str


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


def fields_of(record: Any) -> dict[str, Any]:
    """The fields of one of core's named tuples, as pydantic takes them."""
    fields, defaults = {}, record._field_defaults
    for name, hint in get_type_hints(record, include_extras=True).items():
        kind, text = get_args(hint) if get_origin(hint) is Annotated else (hint, None)
        fields[name] = (kind, Field(defaults.get(name, ...), description=text))
    return fields


def reply_of(name: str, fields: dict[str, Any]) -> type[Reply]:
    return create_model(name, __base__=Reply, **fields)


_FIELDS = fields_of(Lookup)
del _FIELDS["vector"]
_, _TOKENS = _FIELDS.pop("tokens")
TokenReply: Any = reply_of("TokenReply", _FIELDS)
WordReply: Any = create_model(
    "WordReply", __base__=TokenReply, tokens=(list[TokenReply] | None, _TOKENS)
)


class VectorReply(WordReply):  # type: ignore[misc]
    vector: Vector


class VectorResult(WordReply):  # type: ignore[misc]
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


class NeighborsReply(SearchReply, WordReply):  # type: ignore[misc]
    pass


class BatchReply(Reply):
    results: list[NeighborsReply]


class SimilarityReply(Reply):
    similarity: float


class Piece(Reply):
    ngram: str
    known: bool
    contribution: float = Field(description="Its part in the vector, before any spelling repair.")


class ExplainReply(WordReply):  # type: ignore[misc]
    ngrams: list[Piece]


class HealthReply(Reply):
    status: Literal["ok"]


class InfoReply(Reply):
    name: str
    models: list[str] = Field(description="The names of all the models, the default first.")
    sample: list[str] = Field(description="Up to three of its words, to try it with.")
    fingerprint: str
    words: int
    ngrams: int
    dim: int
    precision: Literal["float32", "float16", "int8"]
    bytes: int
    exact_search: bool
    items: int = Field(description="That /search looks through.")
    item_fields: list[str] = Field(description="That /search can filter by.")
    tokenizer: Tokenizer
    minn: int
    maxn: int
    buckets: int
    repeats: bool
    oov: Oov
    pooling: Pooling
    tokens: int
    longest_phrase: int = Field(description="The most tokens in a word of the vocabulary.")
    origin: dict[str, Any] = Field(description="How the model was made.")
    limits: dict[str, int]


class Error(Reply):
    code: str
    type: str = Field(description="The broad kind, by OpenAI's names.")
    message: str
    param: str | None = Field(None, description="The field at fault.")
    word: str | None = Field(None, description="The word that has no vector.")
    limit: int | None = None


class ErrorReply(Reply):
    error: Error
