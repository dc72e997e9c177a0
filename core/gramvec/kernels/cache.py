"""Compiled kernels on disk: one file each, named by all that went into it.

Numba's own cache goes stale when a callee in another file changes, races between processes, and
refuses a folder that it cannot write to. This one takes its place through Numba's internals, which
only `KernelCache` touches. Where they differ, each process compiles its kernels afresh.
"""

import contextlib
import functools
import hashlib
import importlib.util
import logging
import os
import pickle
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np

from ..files.output import cache_folder, replacing

MAX_IDLE_SECONDS = 30 * 24 * 3600
MAX_BYTES = 256 << 20

# Those of `numba.config` that change the code. The CPU comes from the code generator itself.
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "DISABLE_INTEL_SVML",
    "ENABLE_AVX",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)
# A kernel sees only its module's globals, so only imports at the margin count. Parsing the files
# would add over ten milliseconds to every start.
_IMPORT = re.compile(r"^(?:from (\S+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_ENTRY = re.compile(r".+-[0-9a-f]{24}")


@functools.cache
def _source(module: str) -> str:
    file = getattr(sys.modules[module], "__file__", None)  # a namespace package has none
    return Path(file).read_text("utf-8") if file else ""


@functools.cache
def _imports(module: str) -> set[str]:
    """The modules of gramvec's packages that this one imports."""
    found: set[str] = set()
    for origin, listed in _IMPORT.findall(_source(module)):
        names = re.findall(r"[\w.]+", listed)
        if origin:
            try:
                parent = importlib.util.resolve_name(origin, sys.modules[module].__package__)
            except ImportError:  # a line in a string that only looks like an import
                continue
            names = [parent, *(f"{parent}.{name}" for name in names)]
        found.update(name for name in names if name.startswith("gramvec") and name in sys.modules)
    return found


def source_modules(module: str) -> list[str]:
    """All that a kernel in `module` can have been compiled from."""
    found, waiting = {__name__}, [module]  # what the cache itself imports reaches no kernel
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _imports(name)
    return sorted(found)


@functools.cache
def _source_digest(module: str) -> str:
    return hashlib.sha256("\0".join(map(_source, source_modules(module))).encode()).hexdigest()


@functools.cache
def _announce_compiling() -> None:
    message = "Compiling for this machine. This takes some seconds, and happens only once."
    logging.getLogger("gramvec").warning(message)


def evict(folder: Path) -> None:
    """Delete the kernels that have long been unused, and the least recently used past a size."""
    entries = {path: path.stat() for path in folder.iterdir() if _ENTRY.fullmatch(path.name)}
    total, oldest = 0, time.time() - MAX_IDLE_SECONDS
    for path in sorted(entries, key=lambda path: -entries[path].st_mtime):
        total += entries[path].st_size
        if total > MAX_BYTES or entries[path].st_mtime < oldest:
            path.unlink(missing_ok=True)


class KernelCache:
    """What a Numba dispatcher asks before it compiles, and tells afterwards.

    Any failure, from a damaged file to a Numba that works otherwise, only costs a compilation.
    """

    def __init__(self, function: Callable[..., Any], numbas_own: Any) -> None:
        self._function, self._numbas_own = function, numbas_own
        # Now, at import: by the first call, an upgrade may have replaced the files.
        self._sources = _source_digest(function.__module__)

    @classmethod
    def attach(cls, dispatcher: Any, function: Callable[..., Any]) -> None:
        with contextlib.suppress(AttributeError, OSError):  # no such hook, or no source files
            dispatcher._cache = cls(function, dispatcher._cache)

    def __getattr__(self, name: str) -> Any:
        """Whatever else Numba asks is answered by its own cache, which is switched off."""
        return getattr(self._numbas_own, name)

    def _path(self, argument_types: Any, context: Any) -> Path:
        key = [
            self._function.__module__,
            self._sources,  # with jit.py, and so with the options given there, such as fastmath
            [str(type_) for type_ in argument_types],
            [sys.version, numba.__version__, llvmlite.__version__, np.__version__],
            [getattr(numba.config, name, None) for name in _SETTINGS],
            context.codegen().magic_tuple(),  # the platform, the CPU and its features
        ]
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return cache_folder() / "kernels" / f"{self._function.__name__}-{digest[:24]}"

    def load_overload(self, signature: Any, context: Any, *_: Any, **__: Any) -> Any:
        try:
            path = self._path(signature, context)
            parts = pickle.loads(path.read_bytes())
            result = numba.core.compiler.CompileResult._rebuild(context, *parts)
        except Exception:
            _announce_compiling()
            return None
        with contextlib.suppress(OSError):  # read-only
            os.utime(path)  # `evict` goes by this
        return result

    def save_overload(self, signature: Any, result: Any, *_: Any, **__: Any) -> None:
        with contextlib.suppress(Exception):
            path = self._path(result.signature.args, result.target_context)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(numba.core.serialize.dumps(result._reduce()))
            evict(path.parent)
