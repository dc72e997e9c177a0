"""Correcting queries: what is asked, the replies and the routes."""

from typing import Annotated, Any

import fastapi
from pydantic import Field

from gramvec import Model
from gramvec.query.corrections import MAX_TEXT, Change, Correcting, Correction

from . import serializing
from .context import Call
from .queries import Query, example, in_turns, with_options
from .replies import Reply, fields_of, reply_of

router = fastapi.APIRouter()

MICROSECONDS_A_TEXT, MICROSECONDS_A_CHARACTER = 30, 6

Typed = Annotated[str, Field(max_length=MAX_TEXT)]
_Correcting: Any = with_options(Query, Correcting)


class CorrectQuery(_Correcting):  # type: ignore[misc]
    text: Typed = Field(examples=["the hisotry of teh world"])

    def microseconds(self, model: Model) -> float:
        return _correcting_time([self.text, *self.leave])


class CorrectBatchQuery(_Correcting):  # type: ignore[misc]
    model_config = example(texts=["the hisotry of teh world", "red shoes"])
    texts: list[Typed] = Field(fail_fast=True)

    def microseconds(self, model: Model) -> float:
        return _correcting_time([*self.texts, *self.leave])


def _correcting_time(texts: list[str]) -> float:
    return MICROSECONDS_A_TEXT * len(texts) + MICROSECONDS_A_CHARACTER * sum(map(len, texts))


ChangeReply: Any = reply_of("ChangeReply", fields_of(Change))


class CorrectionReply(Reply):
    text: str = Field(description="With the changes made.")
    changes: list[ChangeReply]


class CorrectionsReply(Reply):
    results: list[CorrectionReply]


@router.get("/correct", response_model=CorrectionReply)
def correct(call: Call, query: Annotated[CorrectQuery, fastapi.Query()]) -> Any:
    """A query with its typos mended, and each change."""
    found = call.model.correct(query.text, threshold=query.threshold, leave=query.leave)
    return _reply(call, found)


@router.post("/correct", response_model=CorrectionsReply)
def correct_batch(call: Call, query: CorrectBatchQuery) -> Any:
    """As `GET /correct`, for each text."""
    options = {"threshold": query.threshold, "leave": query.leave}
    turns = in_turns(query.texts, _correcting_time(query.texts), _correcting_time(query.leave))
    found = (call.model.correct_batch(turn, **options) for turn in turns)
    replies = ([_reply(call, correction) for correction in turn] for turn in found)
    return serializing.joined("results", replies)


def _reply(call: Call, correction: Correction) -> dict[str, Any]:
    call.metrics.texts("corrected" if correction.changes else "unchanged")
    return correction.as_dict()
