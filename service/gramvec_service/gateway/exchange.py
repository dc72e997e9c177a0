"""The ASGI side of one request: receiving its body and sending its reply, within the limits."""

import asyncio

from starlette.types import Receive, Send

from .. import limits
from ..errors import Refusal
from .admission import LIGHT_BYTES, Buffers
from .connection import Connection
from .keys import OPEN_PATHS
from .messages import ONE_WRITE, Reply, Request


class Exchange:
    def __init__(
        self,
        request: Request,
        connection: Connection,
        buffers: Buffers,
        receive: Receive,
        send: Send,
    ) -> None:
        self.request, self.connection = request, connection
        self._buffers, self._receive, self._send = buffers, receive, send
        self._settings = request.context.settings
        self.status = 0  # until the reply starts

    async def read_body(self) -> bytes:
        stated_size = int(self.request.headers.get(b"content-length", 0))
        limits.within("the body", stated_size, self._settings, "max_body")
        try:
            async with asyncio.timeout(self._settings.timeout):
                return await self._collect()
        except TimeoutError:
            raise Refusal("timeout", "the request did not arrive in time") from None

    async def _collect(self) -> bytes:
        body = bytearray()  # a list of a slow sender's tiny parts would be many times their size
        while True:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ConnectionAbortedError
            body += message["body"]
            limits.within("the body", len(body), self._settings, "max_body")
            if len(body) > LIGHT_BYTES:
                self._buffers.hold(self.connection, len(message["body"]))
            if not message["more_body"]:
                return bytes(body)

    async def reply(self, reply: Reply) -> None:
        size = sum(map(len, reply.pieces))
        if size <= ONE_WRITE:
            await self._start(reply, size)
            await self._send({"type": "http.response.body", "body": b"".join(reply.pieces)})
            return
        # All clients share a page's bytes. If they counted, anyone could fill the buffers.
        if self.request.path not in OPEN_PATHS:
            self._buffers.hold(self.connection, size)
        try:
            async with asyncio.timeout(self._settings.timeout):
                await self._start(reply, size)
                await self._send_slowly(reply.pieces)
        except TimeoutError:
            await self.connection.drop()

    async def _start(self, reply: Reply, size: int) -> None:
        self.status, headers = reply.status, self.request.headers_of(reply, size)
        await self._send({"type": "http.response.start", "status": self.status, "headers": headers})

    async def _send_slowly(self, pieces: list[bytes]) -> None:
        """No faster than the client reads, and with turns for the other clients.

        The last piece ends the reply, or the client's next request would seem to come too early.
        """
        for piece in pieces[:-1]:
            self.connection.require_client()
            await self._send({"type": "http.response.body", "body": piece, "more_body": True})
            await asyncio.sleep(0)
        await self._send({"type": "http.response.body", "body": pieces[-1]})
