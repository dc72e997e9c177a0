"""Reading a request's body, within the limits on its size and on its time."""

import asyncio

from .. import limits
from ..errors import Refusal
from ..settings import Settings
from .admission import LIGHT_BYTES
from .exchange import Exchange


async def read_body(exchange: Exchange, stated_size: int, settings: Settings) -> bytes:
    limits.within("the body", stated_size, settings, "max_body")
    try:
        async with asyncio.timeout(settings.timeout):
            return await _collect(exchange, settings)
    except TimeoutError:
        raise Refusal("timeout", "the request did not arrive in time") from None


async def _collect(exchange: Exchange, settings: Settings) -> bytes:
    body = bytearray()  # a list of a slow sender's tiny parts would be many times their size
    while True:
        message = await exchange.receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body += message["body"]
        limits.within("the body", len(body), settings, "max_body")
        if len(body) > LIGHT_BYTES:
            exchange.buffers.hold(exchange.connection, len(message["body"]))
        if not message["more_body"]:
            return bytes(body)
