"""Calling a FastAPI route's function directly.

Most of the time that FastAPI spends on a request goes to its layers of middleware, to matching
routes, to solving dependencies, and to checking and re-encoding the reply. Our routes all have the
form ``function(call, query)``, so none of that is needed: their declarations give the OpenAPI
schema, and this module parses the query with the same pydantic class and calls the function.
"""

import codecs
import typing
import urllib.parse
from typing import Annotated, Any, NamedTuple

from fastapi import Depends
from fastapi.routing import APIRoute

from gramvec import BadInput, Model

from . import encoding, limits
from .metrics import Metrics
from .queries import Query
from .settings import Settings

_MAX_PARAMETERS = 2000


class Context(NamedTuple):
    model: Model
    metrics: Metrics
    settings: Settings


Call = Annotated[Context, Depends(lambda: None)]  # the dependency keeps it out of the schema


class Direct:
    def __init__(self, route: APIRoute) -> None:
        self._function = route.endpoint
        self._schema: type[Query] | None = typing.get_type_hints(route.endpoint).get("query")
        self.has_body = "POST" in (route.methods or ())
        media = getattr(route.response_class, "media_type", None)
        self.content_type = (f"{media}; charset=utf-8" if media else "application/json").encode()
        fields = self._schema.model_fields if self._schema else {}
        self._lists = {
            name for name in fields if typing.get_origin(fields[name].annotation) is list
        }

    def parse(self, raw: bytes, settings: Settings) -> Query | None:
        """`raw` is the body, whatever its Content-Type, or the query string."""
        if not self._schema:
            return None
        if self.has_body:
            query = self._schema.model_validate_json(raw.removeprefix(codecs.BOM_UTF8), strict=True)
        else:
            query = self._schema.model_validate(self._parameters(raw))
        limits.check(query, settings)
        return query

    def _parameters(self, raw: bytes) -> dict[str, Any]:
        try:
            pairs = urllib.parse.parse_qsl(
                raw.decode(), True, False, "utf-8", "strict", _MAX_PARAMETERS
            )
        except ValueError:
            raise BadInput("the query string is not UTF-8, or has too many parameters") from None
        found: dict[str, Any] = {}
        for name, value in pairs:
            if name in self._lists:
                found.setdefault(name, []).append(value)
            elif name in found:
                raise BadInput(f"{name[:40]!r} is given more than once")
            else:
                found[name] = value
        return found

    def answer(self, context: Context, query: Query | None) -> list[bytes]:
        reply = self._function(context) if query is None else self._function(context, query)
        return [encoding.dumps(reply)] if type(reply) is dict else list(reply)
