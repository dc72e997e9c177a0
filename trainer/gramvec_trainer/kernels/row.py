"""A row as a value that stays in SIMD registers.

A matrix is a 1-D array of records, so that the dimension is part of its type and each operation
unrolls. A row is several short vectors: LLVM splits those for any CPU, whereas it takes one long
vector apart lane by lane.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from gramvec.arrays import Array
from gramvec.kernels.jit import FASTMATH, intrinsic
from gramvec.kernels.simd import F32, I32, call, data, emit_prefetch, splat

LINE = 16  # floats in a cache line
HALF = LINE // 2

Row = Any


def padded(dim: int) -> int:
    return -(-dim // LINE) * LINE


def new_matrix(rows: int, dim: int) -> Array:
    """Zeros, each row on cache lines of its own. NumPy asks for huge pages by itself."""
    size = rows * padded(dim)
    memory = np.zeros(size + LINE, np.float32)
    start = -memory.ctypes.data // 4 % LINE
    return memory[start : start + size].reshape(rows, -1)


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


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    a = splat(builder, a, b.type.count) if a.type == F32 else a
    return call(builder, f"llvm.fmuladd.v{b.type.count}f32", b.type, a, b, c)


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
        return _join(builder, [_multiply_add(builder, arguments[0], *pair) for pair in pairs])

    return x(types.float32, x, y), emit


@intrinsic
def trade(_: Any, matrix: Any, index: Any, a: Any, source: Any, b: Any, y: Any) -> Any:
    """With `v` the row at `index`: ``v += a * source[0]``, and return ``b * old v + y``.

    It goes a vector at a time, with `source` in memory, because AVX2 has registers for one row.
    """

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, matrix, *arguments[:2])
        sources = _addresses(context, builder, source, arguments[3], I32(0))
        sums = []
        for address, x, total in zip(addresses, sources, _split(builder, arguments[5]), strict=True):
            v = builder.load(address, align=64)
            sums.append(_multiply_add(builder, arguments[4], v, total))
            moved = _multiply_add(builder, arguments[2], builder.load(x, align=64), v)
            builder.store(moved, address, align=64)
        return _join(builder, sums)

    return y(matrix, types.intp, types.float32, source, types.float32, y), emit


@intrinsic
def add(_: Any, matrix: Any, index: Any, a: Any, x: Any) -> Any:
    """``matrix[index] += a * x``"""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, matrix, *arguments[:2])
        for address, vector in zip(addresses, _split(builder, arguments[3]), strict=True):
            moved = _multiply_add(builder, arguments[2], vector, builder.load(address, align=64))
            builder.store(moved, address, align=64)

    return types.void(matrix, types.intp, types.float32, x), emit


@intrinsic
def dot(_: Any, x: Any, y: Any) -> Any:
    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        totals: dict[int, Any] = {}  # by width
        for a, b in zip(*(_split(builder, row) for row in arguments), strict=True):
            total = totals.get(a.type.count)
            totals[a.type.count] = (
                builder.fmul(a, b) if total is None else _multiply_add(builder, a, b, total)
            )
        total = totals.get(HALF, ir.VectorType(F32, HALF)([-0.0] * HALF))
        for start in range(0, LINE * (LINE in totals), HALF):
            lanes = ir.VectorType(I32, HALF)(list(range(start, start + HALF)))
            total = builder.fadd(total, builder.shuffle_vector(totals[LINE], totals[LINE], lanes))
        name = f"llvm.vector.reduce.fadd.v{HALF}f32"
        return call(builder, name, F32, F32(-0.0), total, fastmath=FASTMATH)

    return types.float32(x, y), emit
