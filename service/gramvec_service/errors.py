"""The one shape of an error, and the status of each kind."""

import reprlib
from typing import Any

import orjson
import pydantic

from gramvec import GramvecError, NoVector

STATUSES = {
    "invalid_json": 400,
    "unauthorized": 401,
    "no_vector": 404,
    "not_found": 404,
    "method_not_allowed": 405,
    "timeout": 408,
    "model_changed": 412,
    "too_large": 413,
    "invalid_request": 422,
    "internal": 500,
    "overloaded": 503,
}
_HEADERS = {401: [(b"www-authenticate", b"Bearer")], 503: [(b"retry-after", b"1")]}


class Refusal(Exception):
    def __init__(self, code: str, message: str, **facts: Any) -> None:
        self.status = STATUSES[code]
        self.headers = list(_HEADERS.get(self.status, ()))
        self.body = orjson.dumps({"error": {"code": code, "message": message, **facts}})


def refusal(error: GramvecError | pydantic.ValidationError) -> Refusal:
    if isinstance(error, NoVector):
        return Refusal(error.code, str(error), word=error.word[:1000])
    if isinstance(error, GramvecError):
        return Refusal(error.code, str(error))
    first = error.errors(include_url=False, include_input=False)[0]
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] == "json_invalid":
        return Refusal("invalid_json", message)
    place = ".".join(str(part)[:40] for part in first["loc"])
    if first["type"] == "extra_forbidden":
        return Refusal("invalid_request", f"unknown field {reprlib.repr(place)}", param=place)
    return Refusal("invalid_request", f"{place or 'the body'}: {message}", param=place)
