"""The two factors of a product: their types, and their views on the device."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _dtypes, _layouts
from . import _header as h
from ._call import Call
from ._operands import View, as_array
from ._quantised import BLOCK_LENGTH, FORMAT_OF_DTYPE, FORMATS, Quantised, Storage, logical_shape, storage_of, swapped
from ._typing import DType, Shape

# How a Quantised is stored, and whether it is transposed.
Form = tuple[Storage | None, bool]
PLAIN: Form = (None, False)

MIXABLE = ("float16", "bfloat16", "float32")
INT32 = np.dtype("int32")


class Factor(NamedTuple):
    array: Any
    scales: Any
    storage: Storage | None
    is_transposed: bool

    @property
    def shape(self) -> Shape:
        return logical_shape(self.array.shape, self.storage, self.is_transposed)

    @property
    def block_bytes(self) -> int:
        return self.storage.block_bytes if self.storage else 0

    def code(self, dtype: np.dtype[Any]) -> int:
        return self.storage.code if self.storage else _dtypes.code(dtype)


def take_apart(operand: Any) -> tuple[Any, Any, Form]:
    """An operand's array, its scales, and the rest."""
    if isinstance(operand, Quantised):
        return operand.data, operand.scales, (storage_of(operand.format), operand.is_transposed)
    return operand, None, PLAIN


def as_factor(operand: Any, scales: Any, form: Form, transposes: bool, is_exact: bool) -> Factor:
    """An array of fp8 is quantised by its type. One of int8 is so only where an int32 result is asked for."""
    array, (storage, is_transposed) = as_array(operand), form
    if storage is None and array.dtype.itemsize == 1 and (is_exact or array.dtype != np.int8):
        storage = FORMATS.get(FORMAT_OF_DTYPE.get(array.dtype.name, ""))
    return Factor(array, scales, storage, is_transposed != transposes)


def float_types(a: Any, b: Any, bias: Any, out: Any, asked: DType, mixes: bool) -> tuple[np.dtype[Any], ...]:
    """16-bit factors that give float32 are multiplied as they are. With `mixes`, the factors' types may differ."""
    result = _dtypes.promote((a, b) if bias is None else (a, b, bias), asked)
    if asked is None and result.itemsize == 2 and out is not None and out.itemsize > 2:
        result = _dtypes.FLOAT32
    if result != _dtypes.FLOAT32 or (a != b and not mixes):
        return result, result, result
    return *(_dtypes.promote((x,)) if x.name in MIXABLE else result for x in (a, b)), result


def choose_types(a: Factor, b: Factor, bias: Any, out: Any, asked: DType, mixes: bool) -> tuple[np.dtype[Any], ...]:
    """The types in which A and B are read, and that of the result. The library refuses a mix that it lacks."""
    if not a.storage and not b.storage:
        return float_types(a.array.dtype, b.array.dtype, bias, out, asked, mixes)
    if not a.storage or not b.storage:
        other = (b if a.storage else a).array.dtype
        other, _, result = float_types(other, other, bias, out, asked, mixes)
        return a.array.dtype if a.storage else other, b.array.dtype if b.storage else other, result
    is_exact = a.storage.code == h.CLBLAS_I8 and a.scales is None and b.scales is None
    is_exact = is_exact and (bias is None or bias.kind in "biu")
    if asked is None:
        asked = out if out is not None and out.name in MIXABLE else INT32 if is_exact else _dtypes.FLOAT32
    return a.array.dtype, b.array.dtype, INT32 if np.dtype(asked) == INT32 else _dtypes.promote((), asked)


def read_blocks(call: Call, x: Factor) -> View:
    """The view's shape and strides count elements, and its offset counts bytes."""
    view = call.read(x.array, x.array.dtype)
    strides = _layouts.broadcast_strides(view.shape, view.strides, view.shape)
    is_whole = all(stride >= 0 and stride % x.block_bytes == 0 for stride in strides[:-1])
    is_apart = len(strides) < 2 or view.shape[-2] == 1 or strides[-2] >= view.shape[-1]
    if view.offset % 2 or strides[-1] != 1 or not is_whole or not is_apart:
        view = call.dense(view)
    view.strides = (*(stride // x.block_bytes * BLOCK_LENGTH for stride in view.strides[:-1]), 1)
    return view


def read_factor(call: Call, x: Factor, dtype: np.dtype[Any], is_left: bool) -> View:
    if x.block_bytes and len(x.shape) > 1 and x.is_transposed == is_left:
        raise ValueError("blocks must run along the axis that is summed over: use matmul(x, w.T) or matmul(w, x)")
    view = read_blocks(call, x) if x.block_bytes else call.read(x.array, dtype)
    view.shape, view.strides = x.shape, swapped(view.strides, x.is_transposed)
    return view


def read_scales(call: Call, x: Factor, is_left: bool, batch: Shape) -> View | None:
    """A view with the batch's axes, and one more for the rows of a left factor or the columns of a right one."""
    if x.scales is None:
        return None
    view = call.read(as_array(x.scales), _dtypes.FLOAT32)
    if not _layouts.broadcasts_to(view.shape, x.array.shape):
        raise ValueError(f"scales have the shape {view.shape}, which does not broadcast to the data's, {x.array.shape}")
    strides = _layouts.broadcast_strides(view.shape, view.strides, x.array.shape)
    shape, strides = (swapped(each, x.is_transposed == is_left) for each in (x.array.shape, strides))
    if strides[-1] and shape[-1] > 1:
        raise ValueError(f"scales have the shape {view.shape}, and so vary along the axis that is summed over")
    shape, strides = shape[:-1] or (1,), strides[:-1] or (0,)
    view.shape = (*batch, shape[-1] if strides[-1] else 1)
    view.strides = _layouts.broadcast_strides(shape, strides, view.shape)
    is_vector = view.shape[-1] == 1 or view.strides[-1] == 1
    return view if is_vector and _layouts.batch_stride(batch, view.strides[:-1]) is not None else call.dense(view)
