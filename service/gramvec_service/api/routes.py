"""The routes for words and texts. Each calls the model, and returns a dict or bytes."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query

from .. import limits
from . import queries, replies, serializing
from .context import Call

router = APIRouter()

SEARCHES_AT_ONCE = 128


@router.post("/vector", response_model=replies.VectorReply)
def vector(call: Call, query: queries.VectorQuery) -> Any:
    """The vector of any word, known or not."""
    found = call.model.lookup(
        query.word, oov=query.oov, normalize=query.normalize, examples=query.examples
    )
    call.metrics.word(found)
    reply = found.as_dict()
    reply["vector"] = serializing.vector(reply["vector"], query.encoding_format)
    return reply


@router.post("/vectors", response_model=replies.VectorsReply)
def vectors(call: Call, query: queries.VectorsQuery) -> Any:
    """The vectors of many words, in order. A word of which nothing is known gets `null`."""
    found = call.model.lookups(query.words, oov=query.oov, normalize=query.normalize)
    call.metrics.words(found.source_counts())
    results = found.as_dicts(
        serializing.vectors(found.vectors, query.encoding_format, found.missing)
    )
    return serializing.listing("results", results, call.model.dim)


@router.post("/embed", response_model=replies.EmbedReply)
def embed(call: Call, query: queries.EmbedQuery) -> Any:
    """A unit vector for each text, or `null` for a text with no known piece."""
    found = call.model.embeddings(query.texts, oov=query.oov, pooling=query.pooling)
    call.metrics.words(found.source_counts)
    rows = serializing.vectors(found.vectors, query.encoding_format, found.missing)
    return serializing.listing("results", ({"vector": row} for row in rows), call.model.dim)


@router.get("/neighbors", response_model=replies.NeighborsReply)
def neighbors(call: Call, query: Annotated[queries.NeighborsQuery, Query()]) -> Any:
    """The words nearest to a word, best first."""
    return search(call, query)


@router.post("/neighbors", response_model=replies.NeighborsReply | replies.SearchReply)
def search(call: Call, query: queries.SearchQuery) -> Any:
    """The words nearest to an analogy, a vector or a text, best first."""
    found = call.model.neighbors(**query.keywords())
    for asked in found.asked:
        call.metrics.word(asked)
    return found.as_dict()


@router.post("/neighbors/batch", response_model=replies.BatchReply)
def neighbors_batch(call: Call, query: queries.BatchQuery) -> Any:
    """The neighbours of many words. A word of which nothing is known gets none."""
    work = len(query.words) * (query.k + len(query.exclude))
    limits.within("words times (k and excluded words)", work, call.settings, "max_results")
    return serializing.listing("results", _searches(call, query), 30 * query.k)


def _searches(call: Call, query: queries.BatchQuery) -> Iterator[dict[str, Any]]:
    """A few at a time, so that the work ends soon after its client has gone."""
    keywords = query.keywords()
    for start in range(0, len(query.words), SEARCHES_AT_ONCE):
        keywords["words"] = query.words[start : start + SEARCHES_AT_ONCE]
        for found in call.model.neighbors_batch(**keywords):
            call.metrics.word(found.query)
            yield found.as_dict()


@router.get("/similarity", response_model=replies.SimilarityReply)
def similarity(call: Call, query: Annotated[queries.SimilarityQuery, Query()]) -> Any:
    """The cosine of two words."""
    for word in (query.a, query.b):
        call.metrics.word(call.model.lookup(word, oov=query.oov))
    return {"similarity": call.model.similarity(query.a, query.b, oov=query.oov)}


@router.get("/explain", response_model=replies.ExplainReply)
def explain(call: Call, query: Annotated[queries.ExplainQuery, Query()]) -> Any:
    """A word's n-grams, which of them are known, and what each contributes."""
    found = call.model.explain(query.word, oov=query.oov)
    call.metrics.word(found.query)
    return found.as_dict()
