"""A lock for each word. No thread waits for one: what it guards can always be left for later."""

from typing import Any

import numpy as np
from numba import types

from gramvec.kernels.jit import intrinsic
from gramvec.kernels.simd import I8, data
from gramvec.store.matrices import Array

LOCK = np.dtype({"names": ["held"], "formats": ["u1"], "itemsize": 64})  # a cache line each


def new_locks(count: int) -> Array:
    return np.zeros(count, LOCK)


def _address(context: Any, builder: Any, locks: Any, array: Any, index: Any) -> Any:
    record = builder.gep(data(context, builder, locks, array), [index])
    return builder.bitcast(record, I8.as_pointer())


@intrinsic
def try_lock(_: Any, locks: Any, index: Any) -> Any:
    """Whether the lock was free. If so, the caller has it now."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = _address(context, builder, locks, *arguments)
        was_held = builder.atomic_rmw("xchg", address, I8(1), "acquire")
        return builder.icmp_unsigned("==", was_held, I8(0))

    return types.boolean(locks, types.intp), emit


@intrinsic
def unlock(_: Any, locks: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store_atomic(I8(0), _address(context, builder, locks, *arguments), "release", 1)

    return types.void(locks, types.intp), emit
