"""What the query kernels need from the CPU and Python cannot say. LLVM lowers it for any CPU."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ..arrays import BLOCK
from .jit import FASTMATH, intrinsic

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
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line of an array's `index`-th item, counted over all its axes."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        first = data(context, builder, array, arguments[0])
        emit_prefetch(builder, builder.gep(first, [arguments[1]]))

    return types.void(array, types.intp), emit


@intrinsic
def widen(_: Any, value: Any) -> Any:
    """A stored value as float32: a float32, an int8, or the bits of a float16."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if value != types.uint16:
            return context.cast(builder, arguments[0], value, types.float32)
        # Without F16C, LLVM's own conversion calls a library that Numba does not link.
        bits = builder.shl(builder.sext(arguments[0], I32), I32(13))
        small = builder.bitcast(builder.and_(bits, I32(-0x70000001)), F32)
        return builder.fmul(small, F32(2.0**112))

    return types.float32(value), emit


def _pair_products(builder: Any, codes: Any, weights: Any) -> Any:
    """Sums of adjacent uint8 × int8 products, in the form that LLVM turns into pmaddubsw."""
    wide, narrow = ir.VectorType(I32, BLOCK), ir.VectorType(I16, BLOCK)
    products = []
    for parity in (0, 1):
        lanes = wide(list(range(parity, 2 * BLOCK, 2)))
        left = builder.zext(builder.shuffle_vector(codes, codes, lanes), wide)
        right = builder.sext(builder.shuffle_vector(weights, weights, lanes), wide)
        products.append(builder.mul(left, right))
    total = builder.add(*products)
    total = call(builder, f"llvm.smax.v{BLOCK}i32", wide, total, wide([-32768] * BLOCK))
    total = call(builder, f"llvm.smin.v{BLOCK}i32", wide, total, wide([32767] * BLOCK))
    return builder.trunc(total, narrow)


@intrinsic
def block_hits(_: Any, codes: Any, bounds: Any, weights: Any, terms: Any, floor: Any) -> Any:
    """A bit for each word of a block with ``scale * (a * dot + b) + error * c >= floor``.

    `terms` is ``(start, a, b, c)``, and ``dot = start + Σ weight * code`` in int16 that may wrap
    on the way. Each 64 bytes of `codes` hold four dimensions of the block's words, two bytes a
    word: dimensions 0 and 1 in the low nibbles, 2 and 3 in the high ones.
    """
    nibbles = ir.VectorType(I8, 2 * BLOCK)
    floats = ir.VectorType(F32, BLOCK)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        block = context.make_array(codes)(context, builder, arguments[0])
        pairs = data(context, builder, weights, arguments[2])
        start, *factors = cgutils.unpack_tuple(builder, arguments[3])
        dot = cgutils.alloca_once_value(builder, splat(builder, builder.trunc(start, I16), BLOCK))
        index = block.nitems.type
        with cgutils.for_range(builder, builder.udiv(block.nitems, index(2 * BLOCK))) as loop:
            packed = load_vector(builder, block.data, nibbles, loop.index)
            emit_prefetch(builder, builder.gep(block.data, [_ahead(builder, loop.index)]))
            for half in (0, 1):
                place = builder.add(builder.shl(loop.index, index(1)), index(half))
                pair = splat(builder, load_vector(builder, pairs, I16, place), BLOCK)
                shifted = builder.lshr(packed, nibbles([4 * half] * 2 * BLOCK))
                code = builder.and_(shifted, nibbles([15] * 2 * BLOCK))
                products = _pair_products(builder, code, builder.bitcast(pair, nibbles))
                builder.store(builder.add(builder.load(dot), products), dot)
        a, b, c = (splat(builder, factor, BLOCK) for factor in factors)
        first = data(context, builder, bounds, arguments[1])
        scale, error = (load_vector(builder, first, floats, I32(half)) for half in (0, 1))
        inner = builder.fadd(builder.fmul(a, builder.sitofp(builder.load(dot), floats)), b)
        bound = builder.fadd(builder.fmul(scale, inner), builder.fmul(error, c), flags=FASTMATH)
        hits = builder.fcmp_ordered(">=", bound, splat(builder, arguments[4], BLOCK))
        return builder.zext(builder.bitcast(hits, ir.IntType(BLOCK)), index)

    return types.intp(codes, bounds, weights, terms, types.float32), emit


def _ahead(builder: Any, step: Any) -> Any:
    return builder.add(builder.mul(step, step.type(2 * BLOCK)), step.type(1024))


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit."""

    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return bits(bits), emit
