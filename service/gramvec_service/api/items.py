"""Searching a model's items: the queries, the replies and the routes."""

from collections.abc import Iterator
from typing import Annotated, Any

import fastapi
from pydantic import Field

from gramvec import BadInput, Model
from gramvec.query.hits import Hit, Hits, parse_where

from .. import limits
from . import serializing
from .context import Call
from .queries import Query, Texts, example, in_turns
from .replies import Reply, fields_of, reply_of

router = fastapi.APIRouter()


class Matching(Query):
    k: int = Field(10, ge=1, description="How many.")
    min_score: float | None = Field(None, ge=0, le=1, description="Only items that score this.")
    exact: bool = Field(False, description="Score every item.")

    def filters(self) -> dict[str, list[Any]]:
        """The values that each field may have."""
        raise NotImplementedError

    def keywords(self, call: Call) -> dict[str, Any]:
        """For `Model.search` and `Model.search_batch`."""
        where = self.filters()
        values = sum(map(len, where.values()))
        limits.within("the number of values in where", values, call.settings, "max_batch")
        return {"k": self.k, "min_score": self.min_score, "where": where, "exact": self.exact}

    def searching_time(self, model: Model, texts: list[str]) -> float:
        """Microseconds. A narrow filter has every item that passes it scored."""
        size = len(model.tables.items.vectors.values) if model.tables.items else 0
        scoring = size / (20 if self.exact or "where" in self.model_fields_set else 1500)
        return len(texts) * (50 + 3 * self.k + scoring) + sum(map(len, texts))


class ItemsQuery(Matching):
    text: str | None = Field(None, examples=["red shoes"])
    like: str | None = Field(None, description="An item's id, in place of a text.")
    where: Texts = Field([], description="FIELD=VALUE. Repeat a field to allow several values.")

    def filters(self) -> dict[str, list[Any]]:
        return parse_where(self.where)

    def microseconds(self, model: Model) -> float:
        return self.searching_time(model, [self.text or ""])


class ItemsBodyQuery(Matching):
    """Give one of: `text`, `like`, `texts`."""

    model_config = example(text="red shoes", k=5)
    text: str | None = None
    like: str | int | float | None = Field(None, description="An item's id.")
    texts: Texts | None = None
    where: dict[str, Any] | None = Field(
        None, description="For each kept field, the value that it must have, or a list of such."
    )

    def filters(self) -> dict[str, list[Any]]:
        given = (self.where or {}).items()
        return {field: value if type(value) is list else [value] for field, value in given}

    def microseconds(self, model: Model) -> float:
        return self.searching_time(model, self.texts or [self.text or ""])


Item: Any = reply_of("Item", fields_of(Hit))


class ItemsReply(Reply):
    exact: bool = Field(description="Whether every item was scored.")
    items: list[Item]


class ItemsBatchReply(Reply):
    results: list[ItemsReply]


@router.get("/search", response_model=ItemsReply)
def search(call: Call, query: Annotated[ItemsQuery, fastapi.Query()]) -> Any:
    """The items that best match a text, best first. `gramvec index` adds items to a model."""
    return _single(call, query)


@router.post("/search", response_model=ItemsReply | ItemsBatchReply)
def search_by_post(call: Call, query: ItemsBodyQuery) -> Any:
    """As `GET /search`. With `texts`, `results` has such a reply for each."""
    if [query.text, query.like, query.texts].count(None) != 2:
        raise BadInput("give one of: text, like, texts")
    if query.texts is None:
        return _single(call, query)
    limits.within("texts times k", len(query.texts) * query.k, call.settings, "max_results")
    return _batch(call, query, query.texts)


def _single(call: Call, query: ItemsQuery | ItemsBodyQuery) -> dict[str, Any]:
    return _reply(call, call.model.search(query.text, like=query.like, **query.keywords(call)))


def _batch(call: Call, query: ItemsBodyQuery, texts: list[str]) -> Iterator[bytes]:
    keywords, size = query.keywords(call), 0
    turns = in_turns(texts, query.microseconds(call.model))
    found = (call.model.search_batch(turn, **keywords) for turn in turns)
    replies = ([_reply(call, hits) for hits in turn] for turn in found)
    for piece in serializing.joined("results", replies):
        size += len(piece)  # items may be long, so no limit on the request bounds the reply
        limits.within("the reply", size, call.settings, "max_buffer")
        yield piece


def _reply(call: Call, hits: Hits) -> dict[str, Any]:
    call.metrics.texts("matched" if hits else "unmatched")
    return hits.as_dict()
