"""Handing a kernel a named tuple of many arrays as one address.

Numba passes a tuple by value, as seven numbers for each array: it unpacks them all at each call
from Python, and copies them all at each call between functions. For a lexicon that costs more than
finding a word does, and slows compiling. A pinned tuple is described once, in a block of int64,
and kernels read its fields from there, by the same names.
"""

import hashlib
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typing.templates import AttributeTemplate

T = TypeVar("T")

_I64 = ir.IntType(64)


class _PinnedType(types.Type):  # type: ignore[misc]
    def __init__(self, fields: dict[str, tuple[int, Any]]) -> None:
        self.fields = fields  # the place of each in the block, and its type
        listed = ", ".join(f"{name}: {type_}" for name, (_, type_) in fields.items())
        super().__init__(f"Pinned({listed})")

    @property
    def mangling_args(self) -> tuple[str, list[int]]:
        return "Pinned", [int.from_bytes(hashlib.sha256(self.name.encode()).digest()[:8])]


class _Pinned(int):
    """The block's address. It keeps the block and the arrays alive, and shows the fields."""

    _numba_type_: _PinnedType
    _block: Any
    _group: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self._group, name)


def pinned(group: T) -> T:
    """Of nested named tuples that hold C-contiguous arrays, integers, floats and booleans."""
    numbers: list[Any] = []
    type_ = _describe(group, numbers)
    block = np.array(numbers, np.int64)
    address = _Pinned(block.ctypes.data)
    address._numba_type_, address._block, address._group = type_, block, group
    return cast(T, address)


def _describe(value: Any, numbers: list[Any]) -> Any:
    """Add a value's numbers, and return its type."""
    if isinstance(value, tuple):
        first, fields = len(numbers), {}
        for name, field in cast(Any, value)._asdict().items():
            fields[name] = (len(numbers) - first, _describe(field, numbers))
        return _PinnedType(fields)
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        numbers += [value.ctypes.data, *value.shape]
    else:
        numbers.append(np.float64(value).view(np.int64) if isinstance(value, float) else value)
    return numba.typeof(value)


@extending.typeof_impl.register(_Pinned)  # type: ignore[untyped-decorator]
def _type_of(address: _Pinned, _: Any) -> _PinnedType:
    return address._numba_type_


@extending.register_model(_PinnedType)
class _PinnedModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, type_: _PinnedType) -> None:
        super().__init__(manager, type_, _I64.as_pointer())


@extending.unbox(_PinnedType)  # type: ignore[untyped-decorator]
def _unbox(_: Any, address: Any, boxing: Any) -> Any:
    pointer = boxing.pyapi.long_as_voidptr(address)
    return extending.NativeValue(boxing.builder.bitcast(pointer, _I64.as_pointer()))


@extending.infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = _PinnedType

    def generic_resolve(self, group: _PinnedType, name: str) -> Any:
        return group.fields[name][1] if name in group.fields else None


@extending.lower_getattr_generic(_PinnedType)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, group: _PinnedType, block: Any, name: str) -> Any:
    place, type_ = group.fields[name]

    def number(i: int) -> Any:
        loaded = builder.load(builder.gep(block, [_I64(place + i)]))
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))  # loops may hoist it
        return loaded

    if isinstance(type_, _PinnedType):
        return builder.gep(block, [_I64(place)])
    if isinstance(type_, types.Float):
        return builder.bitcast(number(0), ir.DoubleType())
    if not isinstance(type_, types.Array):
        return context.cast(builder, number(0), types.int64, type_)

    item = context.get_data_type(type_.dtype)
    shape = [number(1 + axis) for axis in range(type_.ndim)]
    strides = [_I64(context.get_abi_sizeof(item))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array, data = (
        context.make_array(type_)(context, builder),
        builder.inttoptr(number(0), item.as_pointer()),
    )
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()
