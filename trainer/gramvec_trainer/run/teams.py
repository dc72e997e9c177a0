"""Which CPUs share a last-level cache, and so may share rows cheaply."""

import ctypes
import os
import sys
import threading
from pathlib import Path

CPUS = Path("/sys/devices/system/cpu")
MOST_TEAMS = 8  # more copies of the hot rows would have to be merged more often than pays


class Teams:
    """The CPUs in teams, one for each L3 cache. No thread is pinned: it asks where it is.

    There are two teams at least, because a virtual machine's CPUs may lie further apart than it
    is told, and even under one L3 the cores gain from having rows to themselves.
    """

    def __init__(self) -> None:
        allowed = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        groups = _sharing(allowed, "cache/index3/shared_cpu_list")
        if len(groups) < 2:
            groups = _sharing(allowed, "topology/thread_siblings_list")
            self.count = 2
        else:
            self.count = min(len(groups), MOST_TEAMS)
        # Neighbouring groups are joined, since they tend to be on one socket.
        self._of_cpu = {
            cpu: i * self.count // len(groups) for i, group in enumerate(groups) for cpu in group
        }
        # PyDLL keeps the GIL, which takes longer to get back than the call takes.
        self._current_cpu = ctypes.PyDLL(None).sched_getcpu if allowed else threading.get_native_id

    def current(self) -> int:
        """The calling thread's team."""
        return self.of_cpu(self._current_cpu())

    def of_cpu(self, cpu: int) -> int:
        return self._of_cpu.get(cpu, cpu % self.count)


def _sharing(cpus: list[int], list_name: str) -> list[list[int]]:
    """Group the CPUs by what this file of each says. Those that lack it are in no group."""
    groups: dict[str, list[int]] = {}
    for cpu in cpus:
        path = CPUS / f"cpu{cpu}" / list_name
        if path.exists():
            groups.setdefault(path.read_text(), []).append(cpu)
    return list(groups.values())
