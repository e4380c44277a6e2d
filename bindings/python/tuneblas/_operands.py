"""The arrays that routines take, and their views in OpenCL buffers."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from . import _dtypes, _layouts
from ._typing import HostArray, Shape


class View:
    """Elements in an OpenCL buffer. `array` is the PyOpenCL array that they are, or None in a temporary buffer."""

    __slots__ = ("array", "buffer", "dtype", "offset", "shape", "strides")

    def __init__(
        self, buffer: int, offset: int, shape: Shape, strides: Shape, dtype: np.dtype[Any], array: Any = None
    ) -> None:
        self.buffer = buffer
        self.offset = offset
        self.shape = shape
        self.strides = strides
        self.dtype = dtype
        self.array = array


def is_on_device(operand: Any) -> bool:
    # Whoever has a PyOpenCL array has imported the module, so this package need not.
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(operand, module.Array)


def as_array(operand: Any) -> Any:
    return operand if is_on_device(operand) else np.asarray(operand)


def is_writeable(operand: Any) -> bool:
    return bool(operand.flags.writeable) if isinstance(operand, np.ndarray) else is_on_device(operand)


def check_output(out: Any, shape: Shape, dtype: np.dtype[Any]) -> None:
    if out is None:
        return
    if not is_writeable(out):
        if isinstance(out, np.ndarray):
            raise ValueError("out is read-only")
        raise TypeError(f"out must be a numpy or PyOpenCL array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, but the result has {shape}")
    if out.dtype != dtype:
        _dtypes.check_conversion(dtype, out.dtype)


def buffer_of(array: Any) -> int:
    data = array.base_data
    try:
        return 0 if data is None else data.int_ptr
    except AttributeError:
        raise TypeError(f"a PyOpenCL array must lie in a buffer, and this one is in {type(data).__name__}") from None


def stage(array: HostArray, dtype: np.dtype[Any]) -> HostArray:
    """The array itself if the memory that it spans can be sent as it is, or else a dense copy."""
    if 0 in array.strides:
        repeated = array[tuple(slice(None if stride else 1) for stride in array.strides)]
        if repeated.shape != array.shape:
            return np.broadcast_to(stage(repeated, dtype), array.shape)
    if array.dtype == dtype:
        if array.flags.forc:
            return array
        strides = _layouts.element_strides(array.strides, dtype.itemsize)
        if strides and min(strides) >= 0 and 1 in strides and _layouts.highest(array.shape, strides) < 2 * array.size:
            return array
    return _dtypes.converted(array, dtype)
