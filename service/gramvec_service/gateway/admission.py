"""What a worker takes on: heavy work, and bytes held for clients. Past either bound it says 503.

Light requests run on the event loop. Heavy ones take turns on one thread, so they cannot stall the
light ones, and only one at a time needs working memory.
"""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from ..errors import Refusal
from ..settings import Settings
from .connection import Connection

LIGHT_BYTES = 4096  # a request past either of these is heavy
LIGHT_MICROSECONDS = 1500


class Buffers:
    """Counts the bytes of large bodies and replies, from their arrival until the reply is read."""

    def __init__(self, settings: Settings) -> None:
        self._limit = settings.max_buffer
        self._total = 0
        self._held: dict[Connection, int] = {}

    def require_room(self, connection: Connection) -> None:
        """Only the others' bytes count, so that any request within the limits can be answered."""
        if self._total - self._held.get(connection, 0) > self._limit:
            raise Refusal("overloaded", "too many large requests are under way: try again")

    def hold(self, connection: Connection, size: int) -> None:
        self.require_room(connection)
        self._held[connection] = self._held.get(connection, 0) + size
        self._total += size

    def release(self, connection: Connection) -> None:
        self._total -= self._held.pop(connection, 0)


class HeavyQueue:
    """Only whole requests enter it, so a slow sender takes nobody's place."""

    def __init__(self, settings: Settings, buffers: Buffers) -> None:
        self._limit, self._buffers = settings.max_pending, buffers
        self._pending = 0
        self._turn = asyncio.Lock()
        self._thread = ThreadPoolExecutor(1)

    async def run(self, connection: Connection, work: Callable[[], Iterable[bytes]]) -> list[bytes]:
        if self._pending >= self._limit:
            raise Refusal("overloaded", "too many heavy requests are waiting: try again")
        self._pending += 1
        try:
            async with self._turn:
                connection.require_client()
                self._buffers.require_room(connection)
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._thread, _while_wanted, connection, work)
        finally:
            self._pending -= 1


def _while_wanted(connection: Connection, work: Callable[[], Iterable[bytes]]) -> list[bytes]:
    pieces = []
    for piece in work():
        connection.require_client()
        pieces.append(piece)
    return pieces
