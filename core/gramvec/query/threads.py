"""How much of the machine one call may take: its threads, and the caches of texts."""

import dataclasses
from collections.abc import Callable, Sequence

from ..parallel.cpus import cpu_count
from ..parallel.workers import Item, Result, in_threads


@dataclasses.dataclass
class Limits:
    threads: int | None = None  # None is every CPU that the process may use
    cache_bytes: int = 128 << 20  # for each model and thread


LIMITS = Limits()  # of this process; one that is a worker among many sets its own


def thread_count() -> int:
    return LIMITS.threads or cpu_count()


def in_parts(
    work: Callable[[list[Item]], list[Result]], items: Sequence[Item], size: int
) -> list[Result]:
    """A result for each item, from parts of this size. There is a thread for every two parts."""
    starts = range(0, len(items), size)
    threads = min(thread_count(), len(starts) // 2) if len(starts) > 3 else 1
    parts = (list(items[start : start + size]) for start in starts)
    return [result for found in in_threads(work, parts, threads) for result in found]
