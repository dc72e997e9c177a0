"""How many CPUs this process can keep busy."""

import math
import os
from pathlib import Path, PurePosixPath

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def cpu_count() -> int:
    """The CPUs that it may run on, or fewer where a cgroup, such as a container, has a quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *_quotas()])


def _quotas() -> list[int]:
    """In whole CPUs, rounded up. Each quota is a time and its period, with "max" or -1 for none."""
    version_1 = _words(CGROUPS / "cpu/cpu.cfs_quota_us") + _words(CGROUPS / "cpu/cpu.cfs_period_us")
    version_2 = [_words(folder / "cpu.max") for folder in _own_cgroups()]
    return [
        math.ceil(int(quota[0]) / int(quota[1]))
        for quota in [version_1, *version_2]
        if len(quota) == 2 and quota[0].isdigit()
    ]


def _own_cgroups() -> list[Path]:
    """The folders of this process's cgroup and of those above it, whose quotas bind it too."""
    paths = [line.removeprefix("0::/") for line in _words(MEMBERSHIP) if line.startswith("0::/")]
    own = PurePosixPath(*paths)
    return [CGROUPS / path for path in (own, *own.parents)]


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
