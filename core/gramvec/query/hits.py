"""What a search of items returns."""

from typing import Annotated, Any, NamedTuple


class Hit(NamedTuple):
    id: Annotated[str | int | float, "As it was given."]
    score: Annotated[float, "From 0 to 1, where 1 is the same words."]
    text: str
    fields: Annotated[dict[str, Any], "Those that the index keeps."]

    def as_dict(self) -> dict[str, Any]:
        reply = {"id": self.id, "score": self.score, "text": self.text}
        return reply | {"fields": self.fields} if self.fields else reply


class Hits(list[Hit]):
    """Best first. `exact` says that every item was scored."""

    exact = False

    def as_dict(self) -> dict[str, Any]:
        return {"exact": self.exact, "items": [hit.as_dict() for hit in self]}
