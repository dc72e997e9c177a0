"""One request, and the sending of its reply."""

import asyncio
from collections.abc import Iterable

from starlette.types import Message, Receive, Send

from ..api.context import Context
from .admission import Buffers
from .connection import Connection

MODEL_HEADER = b"x-gramvec-model"
ONE_WRITE = 1 << 16  # a larger reply goes out a piece at a time, as the client reads it

Header = tuple[bytes, bytes]


class Exchange:
    __slots__ = ("asked", "buffers", "connection", "context", "receive", "send", "status")

    def __init__(
        self,
        context: Context,
        connection: Connection,
        buffers: Buffers,
        receive: Receive,
        send: Send,
    ) -> None:
        self.context, self.connection, self.buffers = context, connection, buffers
        self.receive, self.send = receive, send
        self.asked = b""  # the body, or the query string
        self.status = 0  # until the reply starts

    async def reply(
        self, status: int, content_type: bytes, pieces: list[bytes], more: Iterable[Header] = ()
    ) -> None:
        size = sum(map(len, pieces))
        headers = [(b"content-type", content_type), (b"content-length", b"%d" % size), *more]
        if size <= ONE_WRITE:
            await self._start(status, headers)
            await self.send({"type": "http.response.body", "body": b"".join(pieces)})
            return
        self.buffers.hold(self.connection, size)
        try:
            async with asyncio.timeout(self.context.settings.timeout):
                await self._start(status, headers)
                for piece in pieces:
                    self.connection.require_client()
                    await self.send(
                        {"type": "http.response.body", "body": piece, "more_body": True}
                    )
                    await asyncio.sleep(0)
                await self.send({"type": "http.response.body"})
        except TimeoutError:
            await self.connection.drop()

    async def relay(self, message: Message) -> None:
        """The `send` for a reply that FastAPI makes."""
        if message["type"] == "http.response.start":
            await self._start(message["status"], list(message["headers"]))
        else:
            await self.send(message)

    async def _start(self, status: int, headers: list[Header]) -> None:
        self.status = status
        headers.append((MODEL_HEADER, self.context.model.fingerprint.encode()))
        await self.send({"type": "http.response.start", "status": status, "headers": headers})
