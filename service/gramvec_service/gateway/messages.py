"""A request and its reply, whichever way they travel."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from ..api.context import Context

MODEL_HEADER = b"x-gramvec-model"
JSON = b"application/json"
ONE_WRITE = 1 << 16  # a larger reply goes out a piece at a time, as the client reads it

Header = tuple[bytes, bytes]


class Reply(NamedTuple):
    status: int
    content_type: bytes
    pieces: list[bytes]
    headers: Sequence[Header] = ()  # besides the type, the length and the model


class Request:
    __slots__ = ("body", "context", "headers", "method", "path", "query_string", "started")

    def __init__(
        self,
        method: str,
        path: str,
        query_string: bytes,
        headers: dict[bytes, bytes],
        context: Context,
    ) -> None:
        self.method, self.path, self.query_string = method, path, query_string
        self.headers = headers
        self.context = context  # the default model's, until the query has named another
        self.body = b""  # until it is read
        self.started = time.perf_counter()

    @property
    def asked(self) -> bytes:
        return self.body if self.method == "POST" else self.query_string

    def headers_of(self, reply: Reply, size: int) -> list[Header]:
        return [
            (b"content-type", reply.content_type),
            (b"content-length", b"%d" % size),
            (MODEL_HEADER, self.context.fingerprint),
            *reply.headers,
        ]
