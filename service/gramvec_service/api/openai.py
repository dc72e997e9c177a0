"""OpenAI's embeddings API, so that its clients work unchanged."""

import hashlib
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Path
from pydantic import ConfigDict, Field, field_validator

from gramvec import BadInput, Model
from gramvec.store.matrices import Array, unit

from ..model_names import UNNAMED, served_name
from . import serializing
from .context import Call
from .queries import Encoding, Query, Texts, example
from .replies import Reply, Vector

router = APIRouter(prefix="/v1")

_NEEDS_TEXT = "gramvec needs the text itself. In LangChain, pass check_embedding_ctx_length=False"


class EmbeddingsQuery(Query):
    model_config = ConfigDict(extra="ignore") | example(input=["a whole text"])
    advice_on_size = f". If these are token ids, {_NEEDS_TEXT}"
    takes_any_name = True
    input: str | Texts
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
    placeholder: bool = Field(False, description="The vector says nothing of the text's meaning.")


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
    """As `POST /embed`, except that a text with no vector gets a `placeholder`, and not `null`."""
    model, texts = call.model, query.texts
    if query.dimensions not in (None, model.dim):
        raise BadInput(f"dimensions must be {model.dim}. For fewer, use: gramvec shrink --dim")
    found = model.embeddings(texts)
    missing = np.flatnonzero(found.missing).tolist()
    for i in missing:
        found.vectors[i] = placeholder(texts[i], model.dim)
    call.metrics.words(found.source_counts)
    call.metrics.texts("placeholder", len(missing))

    rows = serializing.vectors(found.vectors, query.encoding_format or "float")
    data = [{"object": "embedding", "index": i, "embedding": row} for i, row in enumerate(rows)]
    for i in missing:
        data[i]["placeholder"] = True
    tokens = sum(found.source_counts)
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    about = {"object": "list", "model": call.name, "usage": usage}
    return serializing.listing("data", data, model.dim, **about)


def placeholder(text: str, dim: int) -> Array:
    """A unit vector that matches the same text, and is as far from all others as chance has it.

    This API has no `null`, an error would stop a whole ingestion job, and zeros make cosines NaN.
    People store these vectors, so the recipe must never change.
    """
    spaced = " ".join(text.split())  # clients differ in what they do to line breaks
    noise = np.frombuffer(hashlib.shake_256(spaced.encode()).digest(2 * dim), "<i2")
    return unit(noise + 0.5).astype(np.float32)


@router.get("/models", response_model=ModelsReply)
def models(call: Call) -> Any:
    """The models, the default first."""
    return {"object": "list", "data": [_listed(name) for name in call.names]}


@router.get("/models/{name:path}", response_model=ListedModel)
def named_model(call: Call, name: Annotated[str, Path(examples=[UNNAMED])]) -> Any:
    """One model. A service with a single unnamed model takes any name for it."""
    return _listed(served_name(name, call.names, lenient=True))


def _listed(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "gramvec"}
