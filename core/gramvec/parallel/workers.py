"""Running work on other threads."""

import collections
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from ..errors import BadInput

Item = TypeVar("Item")
Result = TypeVar("Result")


def meanwhile(threads: int, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
    """Start work whose result is needed later. A caller that may use one thread waits for it."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, *arguments)
    pool.shutdown(wait=threads == 1)
    return future


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`Workers.map`, with the first item alone, or every thread would load the same kernels."""
    items = iter(items)
    yield from map(work, itertools.islice(items, 1 if threads > 1 else None))
    if threads > 1:
        with Workers(threads) as workers:
            yield from workers.map(work, items)


class Workers:
    """A context manager. Work that takes long should end once `stopping` is set."""

    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self.stopping = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        self._pool.shutdown(cancel_futures=True)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], most_held: int = 0
    ) -> Iterator[Result]:
        """The results in order. Items are taken only as threads come free.

        The error raised is that of the first item. While one item is slow, up to `most_held` later
        results wait for it: by default, a few.
        """
        if self._threads == 1 or (isinstance(items, list | range) and len(items) == 1):
            yield from map(work, items)
            return
        room, most_held = threading.Semaphore(self._threads + 2), most_held or self._threads + 4
        futures: collections.deque[Future[Result]] = collections.deque()
        items = iter(items)
        while True:
            try:
                taken = list(itertools.islice(items, 1))
            except BadInput:
                for future in futures:  # an earlier item's error comes first
                    future.result()
                raise
            if not taken:
                break
            room.acquire()
            futures.append(self._pool.submit(work, taken[0]))
            futures[-1].add_done_callback(lambda _: room.release())
            while futures and (futures[0].done() or len(futures) >= most_held):
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
