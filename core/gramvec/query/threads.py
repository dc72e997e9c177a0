"""How much of the machine one call may take: its threads, and the caches of texts."""

import dataclasses
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..cpus import cpu_count

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclasses.dataclass
class Limits:
    threads: int | None = None  # None is every CPU that the process may use
    cache_bytes: int = 128 << 20  # for each model and thread


LIMITS = Limits()  # of this process; one that is a worker among many sets its own


def thread_count() -> int:
    return LIMITS.threads or cpu_count()


def in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[Result]:
    """`map` on several threads. Only a few jobs are taken ahead of the result that is due."""
    if threads == 1:
        yield from map(work, jobs)
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import

    jobs = iter(jobs)
    for first in itertools.islice(jobs, 1):
        yield work(first)  # alone, or every thread would load the same kernels and tables
    pool = ThreadPoolExecutor(threads, "gramvec")
    try:
        running: deque[Future[Result]] = deque()
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
