"""What a search of items returns, and its filters as a shell or a URL gives them."""

import reprlib
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from ..errors import BadInput


class Hit(NamedTuple):
    id: Annotated[str | int | float, "As it was given."]
    score: Annotated[float, "From 0 to 1, where 1 is the same words."]
    text: str
    fields: Annotated[dict[str, Any] | None, "Those that the index keeps, if any."] = None

    def as_dict(self) -> dict[str, Any]:
        reply = {"id": self.id, "score": self.score, "text": self.text}
        return reply | {"fields": self.fields} if self.fields else reply


class Hits(list[Hit]):
    """Best first. `exact` says that every item was scored."""

    exact = False

    def as_dict(self) -> dict[str, Any]:
        return {"exact": self.exact, "items": [hit.as_dict() for hit in self]}


def parse_where(conditions: Iterable[str]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for condition in conditions:
        field, equals, value = condition.partition("=")
        if not equals:
            raise BadInput(f"where takes FIELD=VALUE, not {reprlib.repr(condition)}")
        where.setdefault(field, []).append(value)
    return where
