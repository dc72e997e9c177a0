"""One client's connection: uvicorn's HTTP/1.1, with bounds on what a client can hold.

uvicorn alone waits for a request for ever, takes headers and pipelined requests without end, and
loses the body of a request that offers an upgrade.
"""

import asyncio
import time
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ..settings import Settings

MAX_HEAD = 80_000  # bytes of the request line and the headers; httptools takes a URL of 64 kB
MAX_HEADERS = 100
MAX_PIPELINED = 32  # requests sent ahead of their turn; together they too may have MAX_HEAD bytes
SLICE = 8192  # the bounds are checked after each, since one read can be far larger
HEAD_TOO_LARGE = f"A request may have {MAX_HEADERS} headers, and {MAX_HEAD:,} bytes with its URL."


class Connection(HttpToolsProtocol):
    def __init__(self, settings: Settings, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self._settings = settings
        self.receiving = True  # a request is owed: the first, or the rest of one
        self._lost = False
        self._running: Any = None  # the request being answered; `cycle` is the last one parsed
        self._since = time.monotonic()  # the last start of a request or end of a reply
        self._unread_since: float | None = None
        self._head_bytes = 0
        self._pipelined_bytes = 0
        self._ignoring_input = False
        self._check_seconds = min(1, settings.timeout / 4, settings.keep_alive / 4)

    def require_client(self) -> None:
        if self._lost:
            raise ConnectionAbortedError

    async def drop(self) -> None:
        """Close without sending the rest, and let uvicorn hear of it before the request ends."""
        self.transport.abort()
        await asyncio.sleep(0)

    # Opening and closing

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(self._check_seconds, self._check_time)
        if len(self.connections) > self._settings.max_connections:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost = True
        self._timer.cancel()
        self.pipeline.clear()
        self.cycle = self._running  # uvicorn tells only the last request of a pipeline
        super().connection_lost(exc)

    @property
    def _answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    @property
    def _waiting_for_client(self) -> bool:
        return self.receiving or not self._answering or self._unread_since is not None

    def _make_room(self) -> None:
        """Close the connection that has kept us waiting longest. That may be this one."""
        waiting = [
            other
            for other in self.connections
            if isinstance(other, Connection) and other._waiting_for_client
        ]
        longest = min(waiting, key=lambda other: other._since)
        self.connections.discard(longest)
        longest.transport.abort()

    def _check_time(self) -> None:
        """A slow, regular look is much cheaper than a timer for each request."""
        now, settings = time.monotonic(), self._settings
        if self.transport.get_write_buffer_size():
            self._unread_since = self._unread_since or now
            overdue = now - self._unread_since > settings.timeout
        else:
            self._unread_since = None
            allowed = settings.timeout if self.receiving else settings.keep_alive
            # A late body is the gateway's to refuse, with a 408.
            overdue = not self._answering and now - self._since > allowed
        if overdue:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(self._check_seconds, self._check_time)

    # Parsing

    def data_received(self, data: bytes) -> None:
        start = 0
        while start < len(data) and not self._ignoring_input:
            piece = data[start : start + SLICE]
            start += SLICE
            self._head_bytes += len(piece)
            self._parse(piece)
            if self.receiving and self._head_too_large():
                self._refuse(HEAD_TOO_LARGE)
            elif self.pipeline:
                self._pipelined_bytes += len(piece)
                if len(self.pipeline) > MAX_PIPELINED or self._pipelined_bytes > MAX_HEAD:
                    self._end_pipeline()

    def _parse(self, data: bytes) -> None:
        while data:
            try:
                self.parser.feed_data(data)
                return
            except httptools.HttpParserUpgrade as upgrade:
                data = self._decline_upgrade() + data[upgrade.args[0] :]
            except httptools.HttpParserError:
                self._refuse(HEAD_TOO_LARGE if self._head_too_large() else "Invalid HTTP request.")
                return

    def _decline_upgrade(self) -> bytes:
        """The request's head again, without its offer, for a new parser.

        Java's client and `curl --http2` offer h2c, and httptools then skips the body.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (method, self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does
        return b"\r\n".join(lines) + b"\r\n\r\n"

    def _head_too_large(self) -> bool:
        return self._head_bytes > MAX_HEAD or len(self.headers or ()) > MAX_HEADERS

    def _refuse(self, message: str) -> None:
        if not self._ignoring_input:
            self._ignoring_input = True
            self.send_400_response(message)

    def _end_pipeline(self) -> None:
        """Answer the whole requests, then close. HTTP has the client send the others again."""
        self._ignoring_input = True
        while self.pipeline and (self.cycle.more_body or len(self.pipeline) > MAX_PIPELINED):
            self.pipeline.popleft()
            self.cycle = self.pipeline[0][0] if self.pipeline else self._running
        self.cycle.keep_alive = False

    # httptools and uvicorn call these

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self.scope["connection"] = self  # type: ignore[typeddict-unknown-key]
        self.receiving = True
        self._since = time.monotonic()

    def on_headers_complete(self) -> None:
        if self._head_too_large() or self.parser.get_method() == b"CONNECT":
            raise ValueError  # httptools makes it a parser's error
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            self.begin_request()

    def begin_request(self) -> None:
        """The head is here, and within the bounds."""
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0  # what follows may be a trailer, which has the same bound
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            self.receiving, self._head_bytes = False, 0
            self.end_request()

    def end_request(self) -> None:
        super().on_message_complete()
        if self.flow.read_paused and not self.pipeline:
            self.flow.resume_reading()  # or we would not see the client leave

    def _start_asgi_task(self, cycle: Any, app: Any) -> None:
        self._running = cycle
        super()._start_asgi_task(cycle, app)

    def on_response_complete(self) -> None:
        """As uvicorn's, without its timer for keep-alive."""
        self._since, self._unread_since = time.monotonic(), None
        if self.transport.is_closing():
            return
        self.flow.resume_reading()
        if self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
        if not self.pipeline:
            self._pipelined_bytes = 0
