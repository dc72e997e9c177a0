"""Finding a request's route, and calling its function.

Most of the time that FastAPI spends on a request goes to its layers of middleware, to matching
routes, to solving dependencies, and to checking and re-encoding the reply. Our routes all have the
form ``function(call, query)``, so none of that is needed: their declarations give the OpenAPI
schema, and this module parses the query with the same pydantic class and calls the function.
"""

import codecs
import inspect
import re
import typing
import urllib.parse
from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute, iter_route_contexts

from gramvec import BadInput

from .. import limits
from ..api import serializing
from ..api.context import Context, given_by_gateway
from ..api.queries import Query
from ..errors import Refusal
from ..settings import Settings

MAX_PARAMETERS = 2000
_ONE_PLAIN_PAIR = re.compile(rb"(\w+)=(\w*)").fullmatch


class Route:
    """A declared route, ready to be called without FastAPI."""

    def __init__(self, declared: Any) -> None:
        _require_plain(declared)
        self.path: str = declared.path_format
        self.methods: set[str] = declared.methods
        self.pattern = declared.path_regex
        self.has_body = "POST" in self.methods
        media = getattr(declared.response_class, "media_type", None)
        self.content_type = (f"{media}; charset=utf-8" if media else "application/json").encode()
        self._function = declared.endpoint
        self._query: type[Query] | None = typing.get_type_hints(declared.endpoint).get("query")
        fields = self._query.model_fields if self._query else {}
        self._lists = {
            name for name in fields if typing.get_origin(fields[name].annotation) is list
        }

    def parse(self, body: bytes, query_string: bytes, settings: Settings) -> Query | None:
        """The body is JSON, whatever its Content-Type."""
        if not self._query:
            return None
        validator = self._query.__pydantic_validator__  # as `model_validate`, less its overhead
        if not self.has_body:
            parameters = self._parameters(query_string)
            return typing.cast(Query, validator.validate_python(parameters))
        limits.check_json(body, settings, self._query.advice_on_size)
        query: Query = validator.validate_json(body.removeprefix(codecs.BOM_UTF8), strict=True)
        # Ignoring a name in the URL would give another model's vectors.
        if query_string and (name := self._parameters(query_string).get("model")) is not None:
            if query.model not in (None, name):
                raise BadInput("the URL and the body name different models")
            query.model = name
        return query

    def _parameters(self, raw: bytes) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in _pairs(raw):
            if name in self._lists:
                found.setdefault(name, []).append(value)
            elif name in found:
                raise BadInput(f"{name[:40]!r} is given more than once")
            else:
                found[name] = value
        return found

    def answer(self, context: Context, query: Query | None, path: str) -> Iterable[bytes]:
        """The reply's body, in pieces that may be worked out only as they are taken."""
        arguments = (context,) if query is None else (context, query)
        if self.pattern.groups:
            reply = self._function(*arguments, **self.pattern.match(path).groupdict())
        else:
            reply = self._function(*arguments)
        return [serializing.dumps(reply)] if type(reply) is dict else reply


def _pairs(query_string: bytes) -> list[tuple[str, str]]:
    if plain := _ONE_PLAIN_PAIR(query_string):  # as most are; `parse_qsl` is slow to find that out
        return [(plain[1].decode(), plain[2].decode())]
    try:
        return urllib.parse.parse_qsl(
            query_string.decode(),
            keep_blank_values=True,
            errors="strict",
            max_num_fields=MAX_PARAMETERS,
        )
    except ValueError:
        raise BadInput("the query string is not UTF-8, or has too many parameters") from None


def _require_plain(declared: Any) -> None:
    """Refuse a declaration that only FastAPI would honour, since it would be skipped unseen."""
    dependencies = {dependency.call for dependency in declared.dependant.dependencies}
    parameters = set(inspect.signature(declared.endpoint).parameters)
    if (
        dependencies != {given_by_gateway}
        or parameters - {"call", "query", *declared.param_convertors}
        or inspect.iscoroutinefunction(declared.endpoint)
    ):
        raise TypeError(
            f"the route {declared.path} must be a plain function of `call`, `query` and its path's "
            "parts, with no dependency: the gateway calls it without FastAPI"
        )


class Router:
    def __init__(self, api: FastAPI) -> None:
        self._routes = [
            Route(declared)
            for declared in iter_route_contexts(api.routes)
            if isinstance(declared.original_route, APIRoute)
        ]
        self.paths = {route.path for route in self._routes}
        self._fixed = {
            (method, route.path): route
            for route in self._routes
            for method in route.methods
            if not route.pattern.groups
        }

    def find(self, method: str, path: str) -> Route:
        method = "GET" if method == "HEAD" else method
        if fixed := self._fixed.get((method, path)):
            return fixed
        allowed: list[str] = []
        for route in self._routes:
            if route.pattern.fullmatch(path):
                if method in route.methods:
                    return route
                allowed += route.methods
        if not allowed:
            raise Refusal("not_found", "no such route: /docs lists them")
        refusal = Refusal("method_not_allowed", f"this route takes {' or '.join(allowed)}")
        refusal.headers.append((b"allow", ", ".join(allowed).encode()))
        raise refusal

    def label(self, path: str) -> str | None:
        """The path as it was declared, which holds nothing that a user sent."""
        if path in self.paths:
            return path
        return next((route.path for route in self._routes if route.pattern.fullmatch(path)), None)
