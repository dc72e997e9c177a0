"""What the query kernels need from the CPU and Python cannot say. LLVM lowers it for any CPU."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from .jit import FASTMATH, inline, intrinsic

I8, I16, I32, F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()


def data(context: Any, builder: Any, type_: Any, array: Any) -> Any:
    """The address of an array's first item."""
    return context.make_array(type_)(context, builder, array).data


def splat(builder: Any, value: Any, lanes: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, I32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(I32, lanes)(None))


def load_vector(builder: Any, pointer: Any, type_: Any, index: Any) -> Any:
    """The `index`-th vector of this type from `pointer` on."""
    return builder.load(builder.gep(builder.bitcast(pointer, type_.as_pointer()), [index]), align=1)


def call(builder: Any, name: str, returns: Any, *arguments: Any, **options: Any) -> Any:
    """Call one of LLVM's own intrinsics."""
    type_ = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, type_, name)
    return builder.call(function, arguments, **options)


def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    a = splat(builder, a, b.type.count) if a.type == F32 else a
    return call(builder, f"llvm.fmuladd.v{b.type.count}f32", b.type, a, b, c)


def emit_prefetch(builder: Any, address: Any, write: bool = False) -> None:
    pointer = builder.bitcast(address, I8.as_pointer())
    call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, I32(int(write)), I32(3), I32(1))


def _array_at(context: Any, builder: Any, type_: Any, address: Any, length: Any) -> Any:
    array = context.make_array(type_)(context, builder)
    size = context.get_constant(types.intp, context.get_abi_sizeof(address.type.pointee))
    context.populate_array(
        array, data=address, shape=[length], strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()


@intrinsic
def stack(_: Any, length: Any, dtype: Any) -> Any:
    """``stack(n, np.float32)``: an uninitialised array that lives until the function returns."""
    result = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = builder.alloca(context.get_data_type(result.dtype), arguments[0])
        address.align = 64
        return _array_at(context, builder, result, address, arguments[0])

    return result(types.intp, dtype), emit


@intrinsic
def span(_: Any, text: Any, start: Any, end: Any) -> Any:
    """``text[start:end]`` as a read-only array, whatever buffer holds it. Checks no bounds."""
    result = types.Array(text.dtype, 1, "C", readonly=True)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = builder.gep(data(context, builder, text, arguments[0]), [arguments[1]])
        length = builder.sub(arguments[2], arguments[1])
        return _array_at(context, builder, result, address, length)

    return result(text, types.intp, types.intp), emit


@intrinsic
def eight_bytes(_: Any, text: Any, place: Any) -> Any:
    """Eight bytes as one number, the first lowest. Checks no bounds."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address = builder.gep(data(context, builder, text, arguments[0]), [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.int64(text, types.intp), emit


@inline
def at(array: Any, index: int) -> int:
    """``array[index]``, without the test for an index that counts from the end."""
    return np.int64(array[np.uint64(index)])  # type: ignore[return-value]


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line of an array's `index`-th item, counted over all its axes."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        first = data(context, builder, array, arguments[0])
        emit_prefetch(builder, builder.gep(first, [arguments[1]]))

    return types.void(array, types.intp), emit


def _widened(builder: Any, stored: Any) -> Any:
    """A vector of stored values as float32: float32, int8, or the bits of float16."""
    floats, ints = (ir.VectorType(type_, stored.type.count) for type_ in (F32, I32))
    if stored.type.element != I16:
        return stored if stored.type == floats else builder.sitofp(stored, floats)
    # Without F16C, LLVM's own conversion calls a library that Numba does not link.
    bits = builder.shl(builder.sext(stored, ints), ints([13] * ints.count))
    small = builder.bitcast(builder.and_(bits, ints([-0x70000001] * ints.count)), floats)
    return builder.fmul(small, floats([2.0**112] * ints.count))


def _sweep(builder: Any, length: Any) -> Iterator[tuple[Any, int]]:
    """Loops over a vector in steps of 32, 4 and 1 items: the place, and the step.

    LLVM's own loops spend as long on their checks and remainders as on 100 items.
    """
    start = length.type(0)
    for lanes in (32, 4, 1):
        end = builder.and_(length, length.type(-lanes))
        with cgutils.for_range_slice(builder, start, end, length.type(lanes)) as (place, _):
            yield place, lanes
        start = end


def _items(builder: Any, first: Any, place: Any, lanes: int) -> Any:
    """The address of so many items, as one vector."""
    vector = ir.VectorType(first.type.pointee, lanes)
    return builder.bitcast(builder.gep(first, [place]), vector.as_pointer())


def _emit_sum(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    sums = context.make_array(signature.args[0])(context, builder, arguments[0])
    rows, factors, *scaled = (cgutils.unpack_tuple(builder, each) for each in arguments[1:])
    firsts = [data(context, builder, signature.args[1][0], row) for row in rows]
    for place, lanes in _sweep(builder, sums.nitems):
        total = builder.load(address := _items(builder, sums.data, place, lanes), align=1)
        for i, first in enumerate(firsts):
            row = _widened(builder, builder.load(_items(builder, first, place, lanes), align=1))
            if scaled and first.type.pointee != F32:
                row = builder.fmul(row, splat(builder, scaled[0][i], lanes))
            total = multiply_add(builder, factors[i], row, total)
        builder.store(total, address, align=1)


@intrinsic
def accumulate(_: Any, out: Any, rows: Any, factors: Any) -> Any:
    """``out += Σ factors[i] * rows[i]``, for tuples of stored rows and of float32 factors."""
    return types.void(out, rows, factors), _emit_sum


@intrinsic
def accumulate_scaled(_: Any, out: Any, rows: Any, factors: Any, scales: Any) -> Any:
    """``out += Σ factors[i] * (scales[i] * rows[i])``: to the last bit what float32 copies of the
    rows would give, which `--freeze` relies on."""
    return types.void(out, rows, factors, scales), _emit_sum


@intrinsic
def products(_: Any, row: Any, vector: Any) -> Any:
    """A stored row's dot products with a float32 vector and with itself."""
    result = types.UniTuple(types.float32, 2)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        stored = context.make_array(row)(context, builder, arguments[0])
        other, totals = data(context, builder, vector, arguments[1]), {}
        for lanes in (32, 4, 1):
            totals[lanes] = [
                cgutils.alloca_once_value(builder, ir.VectorType(F32, lanes)(None)) for _ in "ab"
            ]
        for place, lanes in _sweep(builder, stored.nitems):
            x = _widened(builder, builder.load(_items(builder, stored.data, place, lanes), align=1))
            y = builder.load(_items(builder, other, place, lanes), align=1)
            for total, factor in zip(totals[lanes], (y, x), strict=True):
                builder.store(multiply_add(builder, factor, x, builder.load(total)), total)
        sums = [F32(-0.0), F32(-0.0)]
        for lanes, pair in totals.items():
            for i, total in enumerate(pair):
                name = f"llvm.vector.reduce.fadd.v{lanes}f32"
                sums[i] = call(builder, name, F32, sums[i], builder.load(total), fastmath=FASTMATH)
        return context.make_tuple(builder, result, sums)

    return result(row, vector), emit
