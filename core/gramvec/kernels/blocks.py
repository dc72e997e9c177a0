"""Scoring a block of search codes at once, in SIMD. scan.py says what the numbers mean."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ..store.arrays import BLOCK_WORDS
from .jit import intrinsic
from .simd import F32, I8, I16, I32, call, data, emit_prefetch, load_vector, multiply_add, splat

_FLOATS = ir.VectorType(F32, BLOCK_WORDS)


def _has_avx2(context: Any) -> bool:
    _, cpu, features = context.codegen().magic_tuple()
    return "+avx2" in features if features else cpu in ("haswell", "x86-64-v3", "x86-64-v4")


def _pair_products(context: Any, builder: Any, codes: Any, weights: Any) -> Any:
    """In each 16-bit lane, the sum of its two uint8 codes times its two int8 weights."""
    lanes = codes.type
    if not _has_avx2(context):
        eight = lanes([8] * BLOCK_WORDS)
        low = (
            builder.and_(codes, lanes([255] * BLOCK_WORDS)),
            builder.ashr(builder.shl(weights, eight), eight),
        )
        high = builder.lshr(codes, eight), builder.ashr(weights, eight)
        return builder.add(builder.mul(*low), builder.mul(*high))
    halves = []  # AVX2 has an instruction for it, which LLVM does not find by itself
    for start in (0, 16):
        mask = ir.VectorType(I32, 16)(list(range(start, start + 16)))
        parts = (builder.shuffle_vector(x, x, mask) for x in (codes, weights))
        both = (builder.bitcast(part, ir.VectorType(I8, 32)) for part in parts)
        halves.append(call(builder, "llvm.x86.avx2.pmadd.ub.sw", ir.VectorType(I16, 16), *both))
    return builder.shuffle_vector(
        *halves, ir.VectorType(I32, BLOCK_WORDS)(list(range(BLOCK_WORDS)))
    )


@intrinsic
def block_hits(_: Any, codes: Any, bounds: Any, weights: Any, terms: Any, floor: Any) -> Any:
    """A bit for each word of a block with ``scale * (a * dot + b) + error * c >= floor``.

    `terms` is ``(start, a, b, c)``, and ``dot = start + Σ weight * code`` in int16 that may wrap
    on the way. Each 64 bytes of `codes` hold four dimensions of the block's words, two bytes a
    word: dimensions 0 and 1 in the low nibbles, 2 and 3 in the high ones.
    """
    nibbles = ir.VectorType(I16, BLOCK_WORDS)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        block = context.make_array(codes)(context, builder, arguments[0])
        pairs = data(context, builder, weights, arguments[2])
        start, *factors = cgutils.unpack_tuple(builder, arguments[3])
        dot = cgutils.alloca_once_value(
            builder, splat(builder, builder.trunc(start, I16), BLOCK_WORDS)
        )
        index = block.nitems.type
        with cgutils.for_range(builder, builder.udiv(block.nitems, index(2 * BLOCK_WORDS))) as loop:
            packed = load_vector(builder, block.data, nibbles, loop.index)
            _fetch_ahead(builder, block.data, loop.index, 2 * BLOCK_WORDS)
            for half in (0, 1):
                place = builder.add(builder.shl(loop.index, index(1)), index(half))
                pair = splat(builder, load_vector(builder, pairs, I16, place), BLOCK_WORDS)
                shifted = builder.lshr(packed, nibbles([4 * half] * BLOCK_WORDS))
                code = builder.and_(shifted, nibbles([0x0F0F] * BLOCK_WORDS))
                products = _pair_products(context, builder, code, pair)
                builder.store(builder.add(builder.load(dot), products), dot)
        (a, b, c), first = factors, data(context, builder, bounds, arguments[1])
        scale, error = (load_vector(builder, first, _FLOATS, I32(half)) for half in (0, 1))
        estimate = builder.fmul(scale, _affine(builder, a, builder.load(dot), b))
        return _reaching(builder, multiply_add(builder, c, error, estimate), arguments[4])

    return types.intp(codes, bounds, weights, terms, types.float32), emit


@intrinsic
def can_shuffle(_: Any) -> Any:
    """Whether the CPU has the byte shuffle that `sign_hits` is built on."""
    return types.boolean(), lambda context, *_: ir.IntType(1)(int(_has_avx2(context)))


@intrinsic
def sign_hits(_: Any, signs: Any, bounds: Any, sums: Any, terms: Any, floor: Any) -> Any:
    """A bit for each word of a block with ``scale * (a * total + b) >= floor``.

    `terms` is ``(a, b)``. A byte of `signs` holds eight dimensions of a word. Each of its nibbles
    picks one of 16 bytes of `sums`, and `total` adds up the picks.
    """
    octets, shorts = ir.VectorType(I8, BLOCK_WORDS), ir.VectorType(I16, BLOCK_WORDS // 2)
    twice = ir.VectorType(I32, BLOCK_WORDS)(list(range(16)) * 2)

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        block = context.make_array(signs)(context, builder, arguments[0])
        index, tables = block.nitems.type, data(context, builder, sums, arguments[2])
        if not _has_avx2(context):
            return index(0)
        both, odd = (cgutils.alloca_once_value(builder, shorts(None)) for _ in range(2))
        with cgutils.for_range(builder, builder.udiv(block.nitems, index(BLOCK_WORDS))) as loop:
            packed, picks = load_vector(builder, block.data, octets, loop.index), []
            _fetch_ahead(builder, block.data, loop.index, BLOCK_WORDS)
            for half in (0, 1):
                place = builder.add(builder.shl(loop.index, index(1)), index(half))
                table = load_vector(builder, tables, ir.VectorType(I8, 16), place)
                nibbles = builder.and_(
                    builder.lshr(packed, octets([4 * half] * BLOCK_WORDS)),
                    octets([15] * BLOCK_WORDS),
                )
                table = builder.shuffle_vector(table, table, twice)
                picks.append(call(builder, "llvm.x86.avx2.pshuf.b", octets, table, nibbles))
            pairs = builder.bitcast(builder.add(*picks), shorts)  # an even and an odd word a lane
            builder.store(builder.add(builder.load(both), pairs), both)
            builder.store(
                builder.add(builder.load(odd), builder.lshr(pairs, shorts([8] * 16))), odd
            )
        even = builder.sub(builder.load(both), builder.shl(builder.load(odd), shorts([8] * 16)))
        woven = ir.VectorType(I32, BLOCK_WORDS)([i // 2 + i % 2 * 16 for i in range(BLOCK_WORDS)])
        total = builder.shuffle_vector(even, builder.load(odd), woven)
        scale = load_vector(builder, data(context, builder, bounds, arguments[1]), _FLOATS, I32(0))
        a, b = cgutils.unpack_tuple(builder, arguments[3])
        return _reaching(builder, builder.fmul(scale, _affine(builder, a, total, b)), arguments[4])

    return types.intp(signs, bounds, sums, terms, types.float32), emit


def _affine(builder: Any, a: Any, totals: Any, b: Any) -> Any:
    return multiply_add(builder, a, builder.sitofp(totals, _FLOATS), splat(builder, b, BLOCK_WORDS))


def _reaching(builder: Any, bounds: Any, floor: Any) -> Any:
    hits = builder.fcmp_ordered(">=", bounds, splat(builder, floor, BLOCK_WORDS))
    return builder.zext(builder.bitcast(hits, ir.IntType(BLOCK_WORDS)), ir.IntType(64))


def _fetch_ahead(builder: Any, first: Any, step: Any, size: int) -> None:
    place = builder.add(builder.mul(step, step.type(size)), step.type(512))
    emit_prefetch(builder, builder.gep(first, [place]))


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit."""

    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return bits(bits), emit
