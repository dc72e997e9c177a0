"""Answering a light request straight from the parser.

A task, an event, a scope's messages and their checks take longer than a word's vector does. So a
small request on a quiet connection is held back from uvicorn, and answered as its last byte comes.
If anything about it is unusual, it is handed over and goes on as an ASGI request.
"""

from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE

from ..settings import Settings
from .admission import LIGHT_BYTES
from .connection import Connection
from .messages import ONE_WRITE, Reply, Request
from .pipeline import Gateway

_METHODS = {b"GET": "GET", b"POST": "POST"}


class ShortcutConnection(Connection):
    def __init__(self, settings: Settings, **uvicorn_arguments: Any) -> None:
        super().__init__(settings, **uvicorn_arguments)
        self._gateway: Gateway = self.config.loaded_app
        self._held: Request | None = None
        self._small_body = min(LIGHT_BYTES, settings.max_body)
        self._has_cors = bool(settings.origins)
        self._answered_in_this_read = False  # the rest of a pipeline takes turns with other clients

    def data_received(self, data: bytes) -> None:
        self._answered_in_this_read = False
        super().data_received(data)

    def begin_request(self) -> None:
        headers, method = dict(self.headers), _METHODS.get(self.parser.get_method())
        url = httptools.parse_url(self.url)
        if method and self._is_quiet() and self._is_plain(headers) and b"%" not in url.path:
            path = url.path.decode("ascii")
            self._held = self._gateway.begin(method, path, url.query or b"", headers)
        else:
            super().begin_request()

    def _is_quiet(self) -> bool:
        return not (
            self._answering
            or self._answered_in_this_read
            or self.server_state.lame_duck
            or self.transport.is_closing()
            or self.transport.get_write_buffer_size()
        )

    def _is_plain(self, headers: dict[bytes, bytes]) -> bool:
        return (
            self.parser.should_keep_alive()
            and self.parser.get_http_version() == "1.1"
            and not self.expect_100_continue
            and b"transfer-encoding" not in headers
            and int(headers.get(b"content-length", 0)) <= self._small_body
            and not (self._has_cors and b"origin" in headers)
        )

    def on_body(self, body: bytes) -> None:
        if self._held is None:
            super().on_body(body)
        else:
            self._held.body += body

    def end_request(self) -> None:
        if (request := self._held) is not None:
            reply = self._gateway.answer_at_once(request)
            if reply and (size := sum(map(len, reply.pieces))) <= ONE_WRITE:
                self._write(request, reply, size)
                return
            if reply:
                self.scope.update(request=request, reply=reply)  # type: ignore[call-arg]
            self._hand_over()
        super().end_request()

    def _write(self, request: Request, reply: Reply, size: int) -> None:
        """No header holds anything that a client sent, so none needs checking."""
        headers = self.server_state.default_headers + request.headers_of(reply, size)
        if self._has_cors:
            headers.append((b"vary", b"Origin"))
        head = b"\r\n".join(map(b": ".join, headers))
        parts = [STATUS_LINE[reply.status], head, b"\r\n\r\n", *reply.pieces]
        self.transport.write(b"".join(parts))
        self._held, self._answered_in_this_read = None, True
        self._gateway.record(request, reply.status)
        self.on_response_complete()

    def _hand_over(self) -> None:
        if (request := self._held) is not None:
            self._held = None
            super().begin_request()
            super().on_body(request.body)

    # A request that is still arriving needs uvicorn for a 408, and for a graceful stop.

    def _check_time(self) -> None:
        self._hand_over()
        super()._check_time()

    def retire(self, within: float) -> None:
        self._hand_over()
        super().retire(within)

    def shutdown(self) -> None:
        self._hand_over()
        super().shutdown()
