"""Scoring a block of search codes at once, in SIMD. scan.py says what the numbers mean."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ..store.arrays import BLOCK_WORDS
from .jit import intrinsic
from .simd import F32, I8, I16, I32, call, data, emit_prefetch, load_vector, multiply_add, splat

GROUP = 4  # queries that are scored together

_FLOATS = ir.VectorType(F32, BLOCK_WORDS)


def _has(context: Any, feature: str) -> bool:
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def _has_avx2(context: Any) -> bool:
    _, cpu, features = context.codegen().magic_tuple()
    return "+avx2" in features if features else cpu in ("haswell", "x86-64-v3", "x86-64-v4")


def _pair_products(context: Any, builder: Any, codes: Any, weights: Any) -> Any:
    """In each 16-bit lane, the sum of its two uint8 codes times its two int8 weights.

    x86 has an instruction for it, which LLVM does not find by itself.
    """
    lanes = codes.type
    if not _has_avx2(context):
        eight = lanes([8] * BLOCK_WORDS)
        low = (
            builder.and_(codes, lanes([255] * BLOCK_WORDS)),
            builder.ashr(builder.shl(weights, eight), eight),
        )
        high = builder.lshr(codes, eight), builder.ashr(weights, eight)
        return builder.add(builder.mul(*low), builder.mul(*high))
    if _has(context, "avx512bw"):
        both = (builder.bitcast(x, ir.VectorType(I8, 2 * BLOCK_WORDS)) for x in (codes, weights))
        return call(builder, "llvm.x86.avx512.pmaddubs.w.512", lanes, *both)
    halves = []
    for start in (0, 16):
        parts = (_picked(builder, x, x, range(start, start + 16)) for x in (codes, weights))
        both = (builder.bitcast(part, ir.VectorType(I8, 32)) for part in parts)
        halves.append(call(builder, "llvm.x86.avx2.pmadd.ub.sw", ir.VectorType(I16, 16), *both))
    return _picked(builder, halves[0], halves[1], range(BLOCK_WORDS))


def _quad_products(builder: Any, totals: Any, low: Any, high: Any, weights: Any) -> Any:
    """`totals` plus each word's four codes times four weights, by AVX-512's instruction for it."""
    half_type, halves = ir.VectorType(I32, BLOCK_WORDS // 2), []
    for start in (0, BLOCK_WORDS // 2):
        own = range(start, start + BLOCK_WORDS // 2)
        codes = _picked(builder, low, high, [i + side for i in own for side in (0, BLOCK_WORDS)])
        arguments = (
            _picked(builder, totals, totals, own),
            builder.bitcast(codes, half_type),
            splat(builder, weights, half_type.count),
        )
        halves.append(call(builder, "llvm.x86.avx512.vpdpbusd.512", half_type, *arguments))
    return _picked(builder, halves[0], halves[1], range(BLOCK_WORDS))


def _picked(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))(list(lanes)))


def _dots(context: Any, builder: Any, block: Any, all_weights: list[Any]) -> list[Any]:
    """For each query, ``Σ weight * code`` of each word: int32, or int16 that may have wrapped."""
    nibbles, index = ir.VectorType(I16, BLOCK_WORDS), block.nitems.type
    by_quads = len(all_weights) > 1 and _has(context, "avx512vnni")  # for one, it waits too long
    zeros = ir.VectorType(I32 if by_quads else I16, BLOCK_WORDS)(None)
    dots = [cgutils.alloca_once_value(builder, zeros) for _ in all_weights]
    with cgutils.for_range(builder, builder.udiv(block.nitems, index(2 * BLOCK_WORDS))) as loop:
        packed = load_vector(builder, block.data, nibbles, loop.index)
        _fetch_ahead(builder, block.data, loop.index, 2 * BLOCK_WORDS)
        shifted = (builder.lshr(packed, nibbles([bits] * BLOCK_WORDS)) for bits in (0, 4))
        low, high = (builder.and_(each, nibbles([0x0F0F] * BLOCK_WORDS)) for each in shifted)
        for dot, weights in zip(dots, all_weights, strict=True):
            total = builder.load(dot)
            if by_quads:
                quad = load_vector(builder, weights, I32, loop.index)
                total = _quad_products(builder, total, low, high, quad)
            else:
                for half, codes in enumerate((low, high)):
                    place = builder.add(builder.shl(loop.index, index(1)), index(half))
                    pair = splat(builder, load_vector(builder, weights, I16, place), BLOCK_WORDS)
                    total = builder.add(total, _pair_products(context, builder, codes, pair))
            builder.store(total, dot)
    return [builder.load(dot) for dot in dots]


def _hits(builder: Any, dots: Any, bounds: Any, terms: Sequence[Any], floor: Any) -> Any:
    start, a, b, c = terms
    dots = builder.add(dots, splat(builder, builder.trunc(start, dots.type.element), BLOCK_WORDS))
    scale, error = (load_vector(builder, bounds, _FLOATS, I32(half)) for half in (0, 1))
    estimate = builder.fmul(scale, _affine(builder, a, dots, b))
    return _reaching(builder, multiply_add(builder, c, error, estimate), floor)


@intrinsic
def block_hits(_: Any, codes: Any, bounds: Any, weights: Any, terms: Any, floor: Any) -> Any:
    """A bit for each word of a block with ``scale * (a * dot + b) + error * c >= floor``.

    `terms` is ``(start, a, b, c)``, and ``dot = start + Σ weight * code`` in int16 that may wrap
    on the way. Each 64 bytes of `codes` hold four dimensions of the block's words, two bytes a
    word: dimensions 0 and 1 in the low nibbles, 2 and 3 in the high ones.
    """

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        block = context.make_array(codes)(context, builder, arguments[0])
        (dots,) = _dots(context, builder, block, [data(context, builder, weights, arguments[2])])
        first = data(context, builder, bounds, arguments[1])
        return _hits(
            builder, dots, first, cgutils.unpack_tuple(builder, arguments[3]), arguments[4]
        )

    return types.intp(codes, bounds, weights, terms, types.float32), emit


@intrinsic
def group_hits(_: Any, codes: Any, bounds: Any, weights: Any, terms: Any, floors: Any) -> Any:
    """`block_hits` for GROUP queries, which share the reading and unpacking of the codes.

    `weights` (int8), `terms` and `floors` (float32) have those of one query after another.
    """
    result = types.UniTuple(types.intp, GROUP)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = context.make_array(codes)(context, builder, arguments[0])
        firsts = (
            data(context, builder, *each) for each in zip(signature.args, arguments, strict=True)
        )
        _, bound, weight, term, floor = firsts
        index = block.nitems.type
        width = builder.udiv(block.nitems, index(BLOCK_WORDS // 2))
        each = [builder.gep(weight, [builder.mul(width, index(q))]) for q in range(GROUP)]
        found = []
        for q, dots in enumerate(_dots(context, builder, block, each)):
            start, *factors = (load_vector(builder, term, F32, I32(4 * q + i)) for i in range(4))
            own_terms = [builder.fptosi(start, index), *factors]
            own_floor = load_vector(builder, floor, F32, I32(q))
            found.append(_hits(builder, dots, bound, own_terms, own_floor))
        return context.make_tuple(builder, result, found)

    return result(codes, bounds, weights, terms, floors), emit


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
