"""How gramvec compiles kernels.

Kernels never allocate: they run without Numba's reference counting and without the GIL, and take
their scratch space from the caller or from the stack. NUMBA_BOUNDSCHECK=1 checks their
indexing, except inside intrinsics.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import extending

from .cache import KernelCache
from .helpers_pipeline import HELPER_PIPELINE

F = TypeVar("F", bound=Callable[..., Any])

# Not the whole of fastmath: NaN and infinity must keep their meaning in comparisons.
FASTMATH = ("reassoc", "contract", "arcp", "nsz")
OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": set(FASTMATH)}
INLINE_OPTIONS = OPTIONS | {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": HELPER_PIPELINE,
}


def kernel(function: F) -> F:
    """A function that Python calls. It is compiled on its first call, then cached on disk."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    KernelCache.attach(dispatcher, function)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """A function that only kernels call."""
    return cast(F, numba.njit(forceinline=True, **INLINE_OPTIONS)(function))


def subroutine(function: F) -> F:
    """Like `inline`, for a function so large that copying it into its callers gains nothing."""
    return cast(F, numba.njit(**INLINE_OPTIONS)(function))


def macro(function: F) -> F:
    """Like `inline`, for a function that returns a view, which only its caller may own."""
    return cast(F, numba.njit(inline="always", **INLINE_OPTIONS)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function that kernels call and that is written in LLVM IR."""
    return cast(Callable[..., Any], extending.intrinsic(typer))


def specialised(function: F, *arguments: Any) -> F:
    """The kernel for exactly these types, without the microseconds of Numba's dispatch."""
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))
