"""OpenAI's embeddings API, so that its clients work unchanged."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path
from pydantic import ConfigDict, Field, field_validator

from gramvec import BadInput, Model

from . import serializing
from .context import Call
from .queries import Encoding, Query, Texts, example
from .replies import Reply, Vector

router = APIRouter(prefix="/v1")

NAME = "gramvec"
_LISTED = {"id": NAME, "object": "model", "created": 0, "owned_by": NAME}
_NEEDS_TEXT = "gramvec needs the text itself. In LangChain, pass check_embedding_ctx_length=False"


class EmbeddingsQuery(Query):
    model_config = ConfigDict(extra="ignore") | example(model=NAME, input=["a whole text"])
    advice_on_size = f". If these are token ids, {_NEEDS_TEXT}"
    input: str | Texts
    model: str = Field(NAME, description="Any name: the service has one model.")
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(None, description="Only the model's own.")

    @field_validator("input", mode="before")
    @classmethod
    def _is_text(cls, value: Any) -> Any:
        if isinstance(value, list) and value and isinstance(value[0], int | list):
            raise ValueError(f"these are token ids, and {_NEEDS_TEXT}")
        return value

    @property
    def texts(self) -> list[str]:
        return [self.input] if isinstance(self.input, str) else self.input

    def microseconds(self, model: Model) -> float:
        return len(self.texts) * model.dim / 20


class Embedding(Reply):
    object: Literal["embedding"]
    index: int
    embedding: Vector


class Usage(Reply):
    prompt_tokens: int
    total_tokens: int


class EmbeddingsReply(Reply):
    object: Literal["list"]
    model: str
    usage: Usage
    data: list[Embedding]


class ListedModel(Reply):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class ModelsReply(Reply):
    object: Literal["list"]
    data: list[ListedModel]


@router.post("/embeddings", response_model=EmbeddingsReply)
def embeddings(call: Call, query: EmbeddingsQuery) -> Any:
    """As `POST /embed`, except that a text with no vector is an error: this API has no `null`."""
    model = call.model
    if query.dimensions not in (None, model.dim):
        raise BadInput(f"dimensions must be {model.dim}. For fewer, use: gramvec shrink --dim")
    found = model.embeddings(query.texts)
    call.metrics.words(found.source_counts)
    if (missing := found.missing).any():
        raise BadInput(
            f"input {missing.argmax()} has no vector: the model knows no part of it. Leave it out, "
            "or use POST /embed, which gives it null"
        )
    rows = serializing.vectors(found.vectors, missing, query.encoding_format or "float")
    data = ({"object": "embedding", "index": i, "embedding": row} for i, row in enumerate(rows))
    tokens = sum(found.source_counts)
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return serializing.listing("data", data, model.dim, object="list", model=NAME, usage=usage)


@router.get("/models", response_model=ModelsReply)
def models(call: Call) -> Any:
    """The one model."""
    return {"object": "list", "data": [_LISTED]}


@router.get("/models/{name:path}", response_model=ListedModel)
def named_model(call: Call, name: Annotated[str, Path(examples=[NAME])]) -> Any:
    """The one model, by any name."""
    return _LISTED
