"""The memory and the disk that a run takes."""

import ctypes
import shutil
import sys
from pathlib import Path

import psutil

from gramvec.errors import BadInput

_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ADVICE = "lower --dim or --max-ngrams, or raise --min-count"


def check_memory(needed: float) -> None:
    free = psutil.virtual_memory().available + psutil.swap_memory().free
    if _CGROUP_LIMIT.exists() and (limit := _CGROUP_LIMIT.read_text().strip()).isdigit():
        free = min(free, int(limit))
    if needed > free:
        raise BadInput(
            f"this model needs about {needed / 1e6:,.0f} MB of memory and {free / 1e6:,.0f} MB "
            f"is free: {_ADVICE}"
        )


def check_disk(folder: Path, needed: float) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise BadInput(
            f"this model and its checkpoints need about {needed / 1e6:,.0f} MB of disk and "
            f"{free / 1e6:,.0f} MB is free: make room, {_ADVICE}"
        )


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread, so the stages' peaks would add up."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
