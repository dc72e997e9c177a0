"""How gramvec compiles kernels, and where it keeps the compiled code.

Kernels never allocate: they run without Numba's reference counting and without the GIL, and take
their scratch space from the caller or from the stack.
"""

import contextlib
import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import compiler, serialize

from ..output import cache_folder, replacing

F = TypeVar("F", bound=Callable[..., Any])

# Not the whole of fastmath: NaN and infinity must keep their meaning in comparisons.
FASTMATH = ("reassoc", "contract", "arcp", "nsz")
OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": set(FASTMATH)}
INLINE_OPTIONS = OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@functools.cache
def _source_digest(folder: Path) -> str:
    """A hash of every file that a kernel in `folder` can have been compiled from."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "arrays.py", *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


class _Cache:
    """One file for each compiled kernel, named by all that went into it.

    Numba's own cache goes stale when a callee in another file changes, races between processes,
    and refuses a folder that it cannot write to.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _path(self, signature: Any, context: Any) -> Path:
        sources = _source_digest(Path(inspect.getfile(self._function)).parent)
        cpu = context.codegen().magic_tuple()
        key = repr([self._function.__module__, sources, numba.__version__, sys.version, cpu])
        digest = hashlib.sha256(f"{key} {[str(type_) for type_ in signature]}".encode())
        return cache_folder() / "kernels" / f"{self._function.__name__}-{digest.hexdigest()[:24]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            parts = pickle.loads(self._path(signature, context).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return compiler.CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(tuple(result.signature.args), result.target_context)
        with contextlib.suppress(OSError):  # read-only: the next process compiles again
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(serialize.dumps(result._reduce()))


def kernel(function: F) -> F:
    """A function that Python calls. It is compiled on its first call, then cached on disk."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """A function that only kernels call."""
    return cast(F, numba.njit(forceinline=True, **INLINE_OPTIONS)(function))


def macro(function: F) -> F:
    """Like `inline`, for a function that returns a view, which only its caller may own."""
    return cast(F, numba.njit(inline="always", **INLINE_OPTIONS)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function that kernels call and that is written in LLVM IR."""
    return cast(Callable[..., Any], extending.intrinsic(typer))


def specialised(function: F, *arguments: Any) -> F:
    """The kernel for exactly these types, without the microseconds of Numba's dispatch."""
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))
