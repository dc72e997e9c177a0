"""The one shape of an error, and the status of each kind."""

import logging
import reprlib
from typing import Any

import orjson
import pydantic

from gramvec import BadInput, NoVector

STATUSES = {
    "invalid_json": 400,
    "unauthorized": 401,
    "no_vector": 404,
    "not_found": 404,
    "model_not_found": 404,
    "method_not_allowed": 405,
    "timeout": 408,
    "model_changed": 412,
    "too_large": 413,
    "invalid_request": 422,
    "internal": 500,
    "overloaded": 503,
}
_TYPES = {401: "authentication_error", 500: "server_error", 503: "server_error"}  # OpenAI's
_HEADERS = {
    401: [(b"www-authenticate", b"Bearer")],
    408: [(b"connection", b"close")],
    503: [(b"retry-after", b"1")],
}

log = logging.getLogger("gramvec")


class Refusal(Exception):
    def __init__(self, code: str, message: str, **facts: Any) -> None:
        self.status = STATUSES[code]
        self.headers = list(_HEADERS.get(self.status, ()))
        kind = _TYPES.get(self.status, "invalid_request_error")
        self.body = orjson.dumps(
            {"error": {"code": code, "type": kind, "message": message, **facts}}
        )


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, NoVector):
        return Refusal(error.code, str(error), word=error.word[:1000])
    if isinstance(error, BadInput):
        return Refusal(error.code, str(error))
    if isinstance(error, pydantic.ValidationError):
        return _first_fault(error)
    log.error("A request failed", exc_info=error)
    return Refusal("internal", "the service failed: its log has the cause")


def _first_fault(error: pydantic.ValidationError) -> Refusal:
    first = error.errors(include_url=False, include_input=False)[0]
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] == "json_invalid":
        return Refusal("invalid_json", message)
    place = ".".join(str(part)[:40] for part in first["loc"])
    if first["type"] == "extra_forbidden":
        return Refusal("invalid_request", f"unknown field {reprlib.repr(place)}", param=place)
    return Refusal("invalid_request", f"{place or 'the body'}: {message}", param=place)
