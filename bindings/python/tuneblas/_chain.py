"""The steps of one call of a routine: their queue, their events and their temporary buffers."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from typing import Any, TypeVar

from . import _header as h
from . import _library, _opencl
from ._devices import default_context_and_queue
from ._launch import Launch
from ._opencl import cl
from ._operands import View

Self = TypeVar("Self", bound="Chain")


class Chain:
    """A context manager. Each step waits for the one before, and the first for the events of the PyOpenCL operands."""

    def __init__(self, queue: Any, operands: Sequence[Any], scalars: Sequence[Any]) -> None:
        _opencl.start()
        module = sys.modules.get("pyopencl.array")
        arrays = [operand for operand in operands if isinstance(operand, module.Array)] if module else []
        self.first = arrays[0] if arrays else None
        self.scalars = scalars
        self.awaited: list[Any] = []  # PyOpenCL's events, which must outlive `waits`
        self.temporaries: list[int] = []
        self.event: int | None = None  # that of the last step, while this object owns it
        self.finished: Any = None  # the same, once PyOpenCL owns it
        # What a repetition of the call needs to know.
        self.made: list[Any] = []
        self.steps: list[tuple[Launch, Sequence[View]]] = []
        self.is_repeatable = bool(arrays)
        if queue is None and not arrays:
            self.queue: Any = None
            self.context: Any = None
            self.context_handle, self.handle = default_context_and_queue()
        else:
            self.join(queue, arrays)
        self.waits = [event.int_ptr for event in self.awaited] if self.awaited else []

    def join(self, queue: Any, arrays: list[Any]) -> None:
        if queue is not None:
            if not hasattr(queue, "int_ptr") or not hasattr(queue, "flush"):
                raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")
            context = queue.context
        else:
            for array in arrays:
                queue, context = array.queue, array.context
                if queue is not None:
                    break
            else:
                raise ValueError("the PyOpenCL arrays have no queue: pass one as queue=")
        for array in arrays:
            if array.context is not context and array.context != context:
                raise ValueError("the operands and the queue belong to different OpenCL contexts")
            if array.events:
                self.awaited += array.events
                # An event of another queue might never complete unless that queue is flushed.
                if array.queue is not queue and array.queue is not None:
                    array.queue.flush()
        self.queue, self.context, self.handle = queue, context, queue.int_ptr

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        """OpenCL keeps a released buffer until the work that uses it is done."""
        for buffer in self.temporaries:
            cl.clReleaseMemObject(buffer)
        if self.event:
            cl.clReleaseEvent(self.event)

    def enqueue(self, function: Callable[..., int], *arguments: Any) -> int:
        """Calls a function that ends with a wait list and an event, and returns its status."""
        waits, event = self.waits, c_void_p()
        status = function(*arguments, len(waits), (c_void_p * len(waits))(*waits) if waits else None, byref(event))
        if not status:
            # In this order, Ctrl-C cannot get an event released twice.
            earlier, self.event = self.event, event.value
            if earlier:
                cl.clReleaseEvent(earlier)
            self.waits = [event.value]
        return status

    def launch(self, launch: Launch, views: Sequence[View], may_overlap: bool = False) -> bool:
        """With `may_overlap`, an output that overlaps an operand is no error, and the result is then False."""
        filled = launch.blank()
        for (buffer_at, offset_at, shift), view in zip(launch.slots, views):
            filled[buffer_at], filled[offset_at] = view.buffer, view.offset + shift
        self.steps.append((launch, views))
        return self.submit(launch, filled, may_overlap)

    def submit(self, launch: Launch, filled: Any, may_overlap: bool) -> bool:
        if launch.set_scalars:
            launch.set_scalars(filled, self.scalars)
        if type(filled) is list:
            status = self.enqueue(launch.function, *filled, self.handle)
        else:
            status = self.enqueue(launch.function, filled, self.handle)
        return not status or self.is_accepted(status, may_overlap)

    def is_accepted(self, status: int, may_overlap: bool) -> bool:
        if status and not (may_overlap and status == h.CLBLAS_OUTPUT_OVERLAPS):
            _library.check(status)
        return not status

    def allocate(self, size: int) -> int:
        self.is_repeatable = False
        if not size:
            return 0
        context = self.context_handle if self.context is None else self.context.int_ptr
        action = f"allocating {size} bytes on the device"
        buffer = _opencl.create(cl.clCreateBuffer, action, context, _opencl.CL_MEM_READ_WRITE, size, None)
        self.temporaries.append(buffer)
        return buffer

    def hand_over(self, out: Any) -> Any:
        """Gives a PyOpenCL array the event of the last step."""
        if self.event:
            handle, self.event = self.event, None
            self.finished = sys.modules["pyopencl"].Event.from_int_ptr(handle, False)
        if self.finished is not None:
            # The new event stands for those that it waited for, so the list stays short without anyone waiting.
            events = out.events
            events.append(self.finished)
            for event in self.awaited if len(events) > 1 else ():
                try:
                    events.remove(event)
                except ValueError:
                    pass
        return out
