"""The routes that tell of the service itself."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import PlainTextResponse

from gramvec import Model

from ..exposition import Exposition
from . import queries, replies
from .context import Call

router = APIRouter()

ENGLISH_SAMPLE = ["man", "king", "woman"]


@router.get("/health", response_model=replies.HealthReply)
def health(call: Call, query: Annotated[queries.AboutQuery, Query()]) -> Any:
    """A worker answers only once its models are checked and warm."""
    return {"status": "ok"}


@router.get("/info", response_model=replies.InfoReply)
def info(call: Call, query: Annotated[queries.AboutQuery, Query()]) -> Any:
    """Facts about a model, the names of all the models, and the service's limits."""
    stated = {name: value for name, value in vars(call.settings).items() if name.startswith("max_")}
    service = {"name": call.name, "models": call.names, "limits": stated}
    return call.model.info() | service | {"sample": _sample(call.model)}


def _sample(model: Model) -> list[str]:
    """The classic analogy if the model is English, else words that are common but not empty."""
    if all(model.count(word) for word in ENGLISH_SAMPLE) and "the" in _commonest(model, 0, 20):
        return ENGLISH_SAMPLE
    words = _commonest(model, min(200, len(model) // 10), 100)
    words.sort(key=lambda word: not (word.isalpha() and len(word) > 3))
    return words[:3]


def _commonest(model: Model, start: int, count: int) -> list[str]:
    return [model.word(rank) for rank in range(start, min(start + count, len(model)))]


@router.get("/metrics", response_class=PlainTextResponse, response_model=None)
def metrics(call: Call) -> Any:
    """Prometheus metrics, summed over the workers."""
    return [Exposition(call.metrics).render()]
