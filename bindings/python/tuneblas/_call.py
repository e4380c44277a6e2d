"""Brings a routine's operands to the device, and its results to where the caller wants them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from . import _dtypes, _layouts, _library, _opencl
from . import _header as h
from ._chain import Chain
from ._launch import Launch, slot, with_arguments, with_descriptor
from ._library import lib
from ._opencl import cl
from ._operands import View, buffer_of, is_on_device, stage
from ._typing import HostArray, Order, Shape

MOST_PERMUTE_AXES = len(h.clblas_permute_desc().lengths)


class Call(Chain):
    """One call of a routine, as a context manager. It uses operands in place where it can, or else through copies."""

    def __init__(self, queue: Any, operands: Sequence[Any], scalars: Sequence[Any]) -> None:
        arrays = [operand for operand in operands if is_on_device(operand)]
        super().__init__(queue, arrays, scalars)
        self.first = arrays[0] if arrays else None
        self.temporaries: list[int] = []
        # What a repetition of the call needs to know.
        self.made: list[Any] = []
        self.steps: list[tuple[Launch, Sequence[View]]] = []
        self.is_repeatable = bool(arrays)

    def __enter__(self) -> Call:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        """OpenCL keeps a released buffer until the work that uses it is done."""
        for buffer in self.temporaries:
            cl.clReleaseMemObject(buffer)
        self.close()

    def launch(self, launch: Launch, views: Sequence[View], may_overlap: bool = False) -> bool:
        """With `may_overlap`, an output that overlaps an operand is no error, and the result is then False."""
        filled = launch.blank()
        for (buffer_at, offset_at, shift), view in zip(launch.slots, views):
            filled[buffer_at], filled[offset_at] = view.buffer, view.offset + shift
        self.steps.append((launch, views))
        return self.submit(launch, filled, may_overlap)

    def allocate(self, size: int) -> int:
        self.is_repeatable = False
        if not size:
            return 0
        context = self.context_handle if self.context is None else self.context.int_ptr
        action = f"allocating {size} bytes on the device"
        buffer = _opencl.create(cl.clCreateBuffer, action, context, _opencl.CL_MEM_READ_WRITE, size, None)
        self.temporaries.append(buffer)
        return buffer

    def transfer(self, function: Callable[..., int], buffer: int, start: int, size: int, host: HostArray) -> None:
        self.is_repeatable = False
        if size and buffer:
            status = self.enqueue(function, self.handle, buffer, True, start, size, host.ctypes.data)
            _opencl.check(status, f"copying {size} bytes between the host and the device")

    def temporary(self, shape: Shape, dtype: np.dtype[Any], order: Order = "C") -> View:
        return View(self.allocate(prod(shape) * dtype.itemsize), 0, shape, _layouts.dense_strides(shape, order), dtype)

    def new(self, shape: Shape, dtype: np.dtype[Any], order: Order = "C") -> View:
        """Room for a result: a PyOpenCL array if an operand is one, from that operand's allocator."""
        if self.first is None:
            return self.temporary(shape, dtype, order)
        strides = _layouts.dense_strides(shape, order)
        in_bytes = tuple(s * dtype.itemsize for s in strides)
        self.made.append(self.new_array(self.first.allocator, shape, in_bytes, dtype, prod(shape)))
        return View(buffer_of(self.made[-1]), 0, shape, strides, dtype, self.made[-1])

    def in_place(self, array: Any, dtype: np.dtype[Any]) -> View | None:
        """The view of a PyOpenCL array that has this type, and whose offset and strides are whole elements."""
        if isinstance(array, np.ndarray) or array.dtype != dtype:
            return None
        strides = _layouts.element_strides(array.strides, dtype.itemsize)
        offset, remainder = divmod(array.offset, dtype.itemsize)
        if strides is None or remainder:
            return None
        return View(buffer_of(array), offset, array.shape, strides, dtype, array)

    def output(self, out: Any, shape: Shape, dtype: np.dtype[Any]) -> View:
        """Where to compute a result that is meant for `out`, or with None for a new array."""
        if out is None:
            return self.new(shape, dtype)
        return self.in_place(out, dtype) or self.temporary(shape, dtype)

    def read(self, array: Any, dtype: np.dtype[Any]) -> View:
        """The array's values on the device, in this type."""
        view = self.in_place(array, dtype)
        if view:
            return view
        if not isinstance(array, np.ndarray):
            array = self.fetch(buffer_of(array), array.offset, array.shape, array.strides, array.dtype)[0]
        return self.upload(stage(array, dtype))

    def upload(self, array: HostArray) -> View:
        strides = tuple(max(stride // array.itemsize, 0) for stride in array.strides)
        size = (_layouts.highest(array.shape, strides) + 1) * array.itemsize if array.size else 0
        view = View(self.allocate(size), 0, array.shape, strides, array.dtype)
        self.transfer(cl.clEnqueueWriteBuffer, view.buffer, 0, size, array)
        return view

    def fetch(
        self, buffer: int, offset: int, shape: Shape, strides: Shape, dtype: np.dtype[Any]
    ) -> tuple[HostArray, Callable[[], None]]:
        """Reads all the memory that an array spans. Returns the array, and a function that writes the memory back.

        The offset and the strides count bytes.
        """
        if 0 in shape:
            return np.empty(shape, dtype), lambda: None
        low = _layouts.lowest(shape, strides)
        memory = np.zeros(_layouts.highest(shape, strides) - low + dtype.itemsize, np.uint8)
        span = (buffer, offset + low, memory.size, memory)
        self.transfer(cl.clEnqueueReadBuffer, *span)
        array: HostArray = np.ndarray(shape, dtype, memory, -low, strides)
        return array, lambda: self.transfer(cl.clEnqueueWriteBuffer, *span)

    def fetch_view(self, view: View) -> tuple[HostArray, Callable[[], None]]:
        size = view.dtype.itemsize
        return self.fetch(
            view.buffer, view.offset * size, view.shape, tuple(s * size for s in view.strides), view.dtype
        )

    def download(self, view: View, out: HostArray | None = None) -> HostArray:
        is_c, is_f = (_layouts.is_dense(view.shape[::step], view.strides[::step]) for step in (1, -1))
        if out is None:
            out = np.empty(view.shape, view.dtype, "F" if is_f and not is_c else "C")
        if out.dtype == view.dtype and (is_c and out.flags.c_contiguous or is_f and out.flags.f_contiguous):
            self.transfer(cl.clEnqueueReadBuffer, view.buffer, view.offset * out.itemsize, out.nbytes, out)
        else:
            out[...] = self.fetch_view(view)[0]
        return out

    def fill_with_zeros(self, view: View) -> None:
        """The view is dense, and starts its buffer."""
        if view.buffer:
            arguments = [0, 0, view.dtype.itemsize, prod(view.shape)]
            self.launch(with_arguments(_opencl.fill_with_zeros, arguments, [(0, 1, 0)]), [view])

    def copy(self, source: View, target: View) -> View:
        """Copies between views of one shape and type, through the host if permute cannot, and returns the target."""
        code = _dtypes.CODES_BY_SIZE.get(source.dtype.itemsize)
        launch = permutation(source.shape, source.strides, target.strides, code) if code else None
        if launch is None:
            array, write_back = self.fetch_view(target)
            array[...] = self.fetch_view(source)[0]
            write_back()
        else:
            self.launch(launch._replace(problem=None), [source, target])
        return target

    def dense(self, view: View, order: Order = "C") -> View:
        """A copy of the view without gaps, in a temporary buffer."""
        return self.copy(view, self.temporary(view.shape, view.dtype, order))

    def deliver(self, view: View, out: Any = None) -> Any:
        """Returns what a routine wrote to `view`: in `out`, or else in the view's own array or a numpy array."""
        if out is None:
            out = view.array
            if out is None:
                return self.download(view)[() if not view.shape else ...]
        elif isinstance(out, np.ndarray):
            return self.download(view, out)
        elif view.array is not out:
            self.store(view, out)
        return self.hand_over(out)

    def store(self, view: View, out: Any) -> None:
        target = self.in_place(out, view.dtype)
        if target:
            self.copy(view, target)
        else:
            array, write_back = self.fetch(buffer_of(out), out.offset, out.shape, out.strides, out.dtype)
            self.download(view, array)
            write_back()


@lru_cache(_layouts.CACHE_SIZE)
def permutation(
    shape: Shape, x_strides: Shape, y_strides: Shape, code: int, alpha: complex = 1, conjugate: bool = False
) -> Launch | None:
    """There is none for negative strides, or for too many axes."""
    axes = _layouts.merge_axes(shape, x_strides, y_strides) if 0 not in shape else [(0, 1, 1)]
    lengths, x_steps, y_steps = zip(*(axes or [(1, 1, 1)]), strict=True)
    if len(axes) > MOST_PERMUTE_AXES or min(x_steps + y_steps) < 0:
        return None
    desc = _library.descriptor(h.clblas_permute_desc, type=code, conjugate=conjugate, alpha=(alpha.real, alpha.imag))
    desc.rank, desc.lengths, desc.x_strides, desc.y_strides = len(lengths), lengths, x_steps, y_steps
    slots = [slot(h.clblas_permute_desc, name) for name in "xy"]
    return with_descriptor(lib.clblas_permute_ex, desc, slots, problem=h.CLBLAS_OP_PERMUTE)
