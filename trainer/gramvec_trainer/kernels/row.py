"""A row as a value that stays in SIMD registers.

A matrix is a 1-D array of records, so that the dimension is part of its type and each operation
unrolls. A row is several short vectors: LLVM splits those for any CPU, whereas it takes one long
vector apart lane by lane.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from gramvec.kernels.jit import FASTMATH, inline, intrinsic
from gramvec.kernels.simd import F32, I32, call, data, emit_prefetch, multiply_add
from gramvec.store.matrices import Array, aligned_zeros

LINE = 16  # floats in a cache line
HALF = LINE // 2
BATCH = 4  # rows that `dots` and `step_rows` take at once

Row = Any


def padded(dim: int) -> int:
    return -(-dim // LINE) * LINE


def new_matrix(rows: int, dim: int) -> Array:
    """Zeros, each row on cache lines of its own. NumPy asks for huge pages by itself."""
    return aligned_zeros(rows * padded(dim), np.float32).reshape(rows, -1)


def as_rows(matrix: Array, dim: int) -> Array:
    """The view of a padded matrix that the functions here take."""
    used = (np.float32, -(-dim // HALF) * HALF)
    record = np.dtype({"names": ["values"], "formats": [used], "itemsize": matrix.strides[0]})
    return np.ndarray(len(matrix), record, matrix)


class _RowType(types.Type):  # type: ignore[misc]
    def __init__(self, floats: int) -> None:
        self.lanes = [LINE] * (floats // LINE) + [HALF] * (floats % LINE > 0)
        super().__init__(f"Row({floats})")


@extending.register_model(_RowType)
class _RowModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: _RowType) -> None:
        vectors = [ir.VectorType(F32, lanes) for lanes in row.lanes]
        super().__init__(manager, row, ir.LiteralStructType(vectors))


def _row_of(matrix: Any) -> _RowType:
    return _RowType(matrix.dtype.typeof("values").shape[0])


def _addresses(context: Any, builder: Any, matrix: Any, array: Any, index: Any) -> list[Any]:
    record = builder.gep(data(context, builder, matrix, array), [index])
    first = builder.bitcast(record, F32.as_pointer())
    return [
        builder.bitcast(builder.gep(first, [I32(i * LINE)]), ir.VectorType(F32, lanes).as_pointer())
        for i, lanes in enumerate(_row_of(matrix).lanes)
    ]


def _join(builder: Any, vectors: list[Any]) -> Any:
    row = ir.LiteralStructType([vector.type for vector in vectors])(None)
    for i, vector in enumerate(vectors):
        row = builder.insert_value(row, vector, i)
    return row


def _split(builder: Any, row: Any) -> list[Any]:
    return [builder.extract_value(row, i) for i in range(len(row.type))]


@intrinsic
def zeros(_: Any, matrix: Any) -> Any:
    """A row of zeros, as wide as the matrix."""
    row = _row_of(matrix)
    return row(matrix), lambda context, *_: context.get_value_type(row)(None)


@intrinsic
def load(_: Any, matrix: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, matrix, *arguments)
        return _join(builder, [builder.load(address, align=64) for address in addresses])

    return _row_of(matrix)(matrix, types.intp), emit


@intrinsic
def store(_: Any, matrix: Any, index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, matrix, *arguments[:2])
        for address, vector in zip(addresses, _split(builder, arguments[2]), strict=True):
            builder.store(vector, address, align=64)

    return types.void(matrix, types.intp, row), emit


@intrinsic
def fetch(_: Any, matrix: Any, index: Any) -> Any:
    """Start taking a row from memory, or from another core, to write to it."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        for address in _addresses(context, builder, matrix, *arguments):
            emit_prefetch(builder, address, write=True)

    return types.void(matrix, types.intp), emit


@intrinsic
def axpy(_: Any, a: Any, x: Any, y: Any) -> Any:
    """``a * x + y``"""

    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pairs = zip(_split(builder, arguments[1]), _split(builder, arguments[2]), strict=True)
        return _join(builder, [multiply_add(builder, arguments[0], *pair) for pair in pairs])

    return x(types.float32, x, y), emit


@inline
def difference(x: Row, y: Row) -> Row:
    """``x - y``"""
    return axpy(-1.0, y, x)


@intrinsic
def dot(_: Any, x: Any, y: Any) -> Any:
    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        total = ir.VectorType(F32, x.lanes[0])(None)
        for a, b in zip(_split(builder, arguments[0]), _split(builder, arguments[1]), strict=True):
            total = multiply_add(builder, a, b, _narrow(builder, total, a.type.count))
        name = f"llvm.vector.reduce.fadd.v{total.type.count}f32"
        return call(builder, name, F32, F32(-0.0), total, fastmath=FASTMATH)

    return types.float32(x, y), emit


@intrinsic
def add(_: Any, matrix: Any, index: Any, a: Any, x: Any) -> Any:
    """``matrix[index] += a * x``"""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, matrix, *arguments[:2])
        for address, vector in zip(addresses, _split(builder, arguments[3]), strict=True):
            moved = multiply_add(builder, arguments[2], vector, builder.load(address, align=64))
            builder.store(moved, address, align=64)

    return types.void(matrix, types.intp, types.float32, x), emit


def _batch(context: Any, builder: Any, signature: Any, arguments: Any) -> list[list[Any]]:
    """The vectors' addresses in the rows ``targets[at:at + BATCH]`` of the matrix."""
    matrix, targets, at = arguments[:3]
    first = builder.gep(data(context, builder, signature.args[1], targets), [at])
    rows = [builder.zext(builder.load(builder.gep(first, [I32(i)])), at.type) for i in range(BATCH)]
    return [_addresses(context, builder, signature.args[0], matrix, row) for row in rows]


def _halve(builder: Any, a: Any, b: Any, run: int) -> Any:
    """Add each run of lanes of `a` and `b`, joined, to the next run."""
    lanes = range(2 * a.type.count)
    picks = ([i for i in lanes if i // run % 2 == side] for side in (0, 1))
    masks = (ir.VectorType(I32, a.type.count)(pick) for pick in picks)
    return builder.fadd(*(builder.shuffle_vector(a, b, mask) for mask in masks))


@intrinsic
def dots(_: Any, matrix: Any, targets: Any, at: Any, hidden: Any, out: Any) -> Any:
    """``out[t] = matrix[targets[t]] · hidden[0]`` for BATCH places `t` from `at` on.

    One dot product is a chain of additions that each wait for the last. Four keep the CPU busy.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = _batch(context, builder, signature, arguments)
        totals = [ir.VectorType(F32, _row_of(matrix).lanes[0])(None)] * BATCH
        for j, address in enumerate(_addresses(context, builder, hidden, arguments[3], I32(0))):
            h = builder.load(address, align=32)
            for i in range(BATCH):
                total = _narrow(builder, totals[i], h.type.count)
                totals[i] = multiply_add(builder, h, builder.load(rows[i][j], align=32), total)
        a, b, c, d = (_narrow(builder, total, HALF) for total in totals)
        pairs = _halve(builder, _halve(builder, a, c, 4), _halve(builder, b, d, 4), 2)
        sums = _halve(builder, pairs, pairs, 1)
        four = builder.shuffle_vector(sums, sums, ir.VectorType(I32, BATCH)([0, 2, 1, 3]))
        place = builder.gep(data(context, builder, out, arguments[4]), [arguments[2]])
        builder.store(four, builder.bitcast(place, four.type.as_pointer()), align=4)

    return types.void(matrix, targets, types.intp, hidden, out), emit


def _narrow(builder: Any, vector: Any, lanes: int) -> Any:
    if vector.type.count == lanes:
        return vector
    halves = (ir.VectorType(I32, lanes)(list(range(i, i + lanes))) for i in (0, lanes))
    return builder.fadd(*(builder.shuffle_vector(vector, vector, half) for half in halves))


@intrinsic
def step_rows(
    _: Any, matrix: Any, targets: Any, at: Any, hidden: Any, slopes: Any, moves: Any
) -> Any:
    """With ``v = matrix[targets[t]]``, for BATCH places `t` from `at` on:
    ``hidden[1] += slopes[t] * v``, then ``v += moves[t] * hidden[0]``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = _batch(context, builder, signature, arguments)
        firsts = (
            builder.gep(data(context, builder, slopes, x), [arguments[2]]) for x in arguments[4:]
        )
        takes, gives = (
            [builder.load(builder.gep(x, [I32(i)])) for i in range(BATCH)] for x in firsts
        )
        hs, gs = (_addresses(context, builder, hidden, arguments[3], I32(i)) for i in (0, 1))
        for j in range(len(hs)):
            h, g = builder.load(hs[j], align=32), builder.load(gs[j], align=32)
            for i in range(BATCH):
                v = builder.load(rows[i][j], align=32)
                g = multiply_add(builder, takes[i], v, g)
                builder.store(multiply_add(builder, gives[i], h, v), rows[i][j], align=32)
            builder.store(g, gs[j], align=32)

    return types.void(matrix, targets, types.intp, hidden, slopes, moves), emit
