"""The routes: each takes its checked query, calls the model, and returns a dict or bytes."""

from importlib import resources
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, PlainTextResponse

from gramvec import NoVector

from . import encoding, limits, queries, replies
from .direct import Call

router = APIRouter()

_PAGE = resources.files(__package__).joinpath("explorer.html").read_bytes()


@router.post("/vector", response_model=replies.VectorReply)
def vector(call: Call, query: queries.VectorQuery) -> Any:
    """The vector of any word, known or not."""
    try:
        found = call.model.lookup(query.word, oov=query.oov, normalize=query.normalize)
    except NoVector:
        call.metrics.words([0, 0, 0, 1])
        raise
    call.metrics.word(found)
    reply = found.as_dict()
    reply["vector"] = encoding.vector(reply["vector"], query.encoding_format)
    return reply


@router.post("/vectors", response_model=replies.VectorsReply)
def vectors(call: Call, query: queries.VectorsQuery) -> Any:
    """The vectors of many words, in order. A word of which nothing is known gets `null`."""
    found = call.model.lookups(query.words, oov=query.oov, normalize=query.normalize)
    call.metrics.words(found.source_counts())
    results = found.as_dicts(encoding.vectors(found.vectors, found.missing, query.encoding_format))
    return encoding.listing("results", results, call.model.dim)


@router.post("/embed", response_model=replies.EmbedReply)
def embed(call: Call, query: queries.EmbedQuery) -> Any:
    """A unit vector for each text, or `null` for a text with no known piece."""
    rows = call.model.embed(query.texts, oov=query.oov, pooling=query.pooling)
    found = encoding.vectors(rows, np.isnan(rows[:, 0]), query.encoding_format)
    return encoding.listing("results", ({"vector": row} for row in found), call.model.dim)


@router.get("/neighbors", response_model=replies.NeighborsReply)
def neighbors(call: Call, query: Annotated[queries.NeighborsQuery, Query()]) -> Any:
    """The words nearest to a word, best first."""
    return search(call, query)


@router.post("/neighbors", response_model=replies.NeighborsReply | replies.SearchReply)
def search(call: Call, query: queries.SearchQuery) -> Any:
    """The words nearest to an analogy, a vector or a text, best first."""
    found = call.model.neighbors(**query.keywords())
    call.metrics.word(found.query)
    return found.as_dict()


@router.post("/neighbors/batch", response_model=replies.BatchReply)
def neighbors_batch(call: Call, query: queries.BatchQuery) -> Any:
    """The neighbours of many words. A word of which nothing is known gets none."""
    work = len(query.words) * (query.k + len(query.exclude))
    limits.within("words times (k and excluded words)", work, call.settings, "max_results")
    found = call.model.neighbors_batch(**query.keywords())
    for result in found:
        call.metrics.word(result.query)
    return encoding.listing("results", (result.as_dict() for result in found), 30 * query.k)


@router.get("/similarity", response_model=replies.SimilarityReply)
def similarity(call: Call, query: Annotated[queries.SimilarityQuery, Query()]) -> Any:
    """The cosine of two words."""
    return {"similarity": call.model.similarity(query.a, query.b, oov=query.oov)}


@router.get("/explain", response_model=replies.ExplainReply)
def explain(call: Call, query: Annotated[queries.ExplainQuery, Query()]) -> Any:
    """A word's n-grams, which of them are known, and what each contributes."""
    return call.model.explain(query.word, oov=query.oov).as_dict()


@router.get("/health", response_model=replies.HealthReply)
def health(call: Call) -> Any:
    """A worker answers only once its model is checked and warm."""
    return {"status": "ok"}


@router.get("/info", response_model=replies.InfoReply)
def info(call: Call) -> Any:
    """Facts about the model, and the service's limits."""
    stated = {name: value for name, value in vars(call.settings).items() if name.startswith("max_")}
    return call.model.info() | {"limits": stated}


@router.get("/metrics", response_class=PlainTextResponse, response_model=None)
def metrics(call: Call) -> Any:
    """Prometheus metrics, summed over the workers."""
    return [call.metrics.render()]


@router.get("/", response_class=HTMLResponse, response_model=None)
def explorer(call: Call) -> Any:
    """A page for trying the model."""
    return [_PAGE]
