"""OpenAI's embeddings API, so that its clients work unchanged."""

from typing import Any, Literal

import numpy as np
from fastapi import APIRouter
from pydantic import ConfigDict, Field, field_validator

from gramvec import BadInput, Model

from . import encoding
from .direct import Call
from .queries import Encoding, Query, example
from .replies import Reply, Vector

router = APIRouter(prefix="/v1")

NAME = "gramvec"


class EmbeddingsQuery(Query):
    model_config = ConfigDict(extra="ignore") | example(model=NAME, input=["a whole text"])
    input: str | list[str]
    model: str = Field(NAME, description="Any name: the service has one model.")
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(None, description="Only the model's own.")

    @field_validator("input", mode="before")
    @classmethod
    def _is_text(cls, value: Any) -> Any:
        if isinstance(value, list) and value and isinstance(value[0], int | list):
            raise ValueError(
                "these are token ids, and gramvec needs the text itself. In LangChain, pass "
                "check_embedding_ctx_length=False"
            )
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
    rows, tokens = model.embed(query.texts), sum(len(model.tokens(text)) for text in query.texts)
    if (missing := np.isnan(rows[:, 0])).any():
        raise BadInput(
            f"input {missing.argmax()} has no vector: the model knows no part of it. Leave it out, "
            "or use POST /embed, which gives it null"
        )
    found = encoding.vectors(rows, missing, query.encoding_format or "float")
    data = ({"object": "embedding", "index": i, "embedding": row} for i, row in enumerate(found))
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return encoding.listing("data", data, model.dim, object="list", model=NAME, usage=usage)


@router.get("/models", response_model=ModelsReply)
def models(call: Call) -> Any:
    """The one model."""
    listed = {"id": NAME, "object": "model", "created": 0, "owned_by": NAME}
    return {"object": "list", "data": [listed]}
