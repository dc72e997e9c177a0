"""How much of the machine one call may take: its threads, and the caches of texts."""

import dataclasses

from ..parallel.cpus import cpu_count


@dataclasses.dataclass
class Limits:
    threads: int | None = None  # None is every CPU that the process may use
    cache_bytes: int = 128 << 20  # for each model and thread


LIMITS = Limits()  # of this process; one that is a worker among many sets its own


def thread_count() -> int:
    return LIMITS.threads or cpu_count()
