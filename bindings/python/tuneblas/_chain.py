"""The steps of one call of a routine: their queue and their events. Every repeated call runs this code."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from typing import Any

from . import _header as h
from . import _library, _opencl
from ._devices import default_context_and_queue
from ._launch import Launch
from ._opencl import cl
from ._typing import Shape

# A wait list is passed as bytes, which are much quicker to make than a ctypes array.
pack_handle = struct.Struct("P").pack


class Chain:
    """Each step waits for the one before, and the first for the events of `arrays`, the PyOpenCL operands."""

    context: Any = None
    awaited: Sequence[Any] = ()  # PyOpenCL's events, which must outlive `waits`
    waits: bytes | None = None
    wait_count = 0
    event: int | None = None  # that of the last step, while this object owns it
    finished: Any = None  # the same, once PyOpenCL owns it

    def __init__(self, queue: Any, arrays: Sequence[Any], scalars: Sequence[Any]) -> None:
        _opencl.start()
        self.scalars = scalars
        if queue is not None:
            if not hasattr(queue, "int_ptr") or not hasattr(queue, "flush"):
                raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")
            context = queue.context
        elif arrays:
            for array in arrays:
                queue, context = array.queue, array.context
                if queue is not None:
                    break
            else:
                raise ValueError("the PyOpenCL arrays have no queue: pass one as queue=")
        else:
            self.context_handle, self.handle = default_context_and_queue()
            return
        self.queue, self.context, self.handle = queue, context, queue.int_ptr
        awaited: list[Any] = []
        for array in arrays:
            if array.context is not context and array.context != context:
                raise ValueError("the operands and the queue belong to different OpenCL contexts")
            if array.events:
                awaited += array.events
                # An event of another queue might never complete unless that queue is flushed.
                if array.queue is not queue and array.queue is not None:
                    array.queue.flush()
        if awaited:
            waits = b""
            for event in awaited:
                waits += pack_handle(event.int_ptr)
            self.awaited, self.waits, self.wait_count = awaited, waits, len(awaited)

    def close(self) -> None:
        if self.event:
            cl.clReleaseEvent(self.event)

    def enqueue(self, function: Callable[..., int], *arguments: Any) -> int:
        """Calls a function that ends with a wait list and an event, and returns its status."""
        event = c_void_p()
        status = function(*arguments, self.wait_count, self.waits, byref(event))
        if not status:
            # In this order, Ctrl-C cannot get an event released twice.
            earlier, self.event = self.event, event.value
            if earlier:
                cl.clReleaseEvent(earlier)
            self.waits, self.wait_count = pack_handle(self.event), 1
        return status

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

    def new_array(self, allocator: Any, shape: Shape, strides: Shape, dtype: Any, size: int) -> Any:
        # Without PyOpenCL's fast path, its constructor alone takes longer than all the rest of a call.
        return sys.modules["pyopencl.array"].Array(
            None,
            shape,
            dtype,
            "C",
            allocator,
            strides=strides,
            _fast=True,
            _size=size,
            _context=self.context,
            _queue=self.queue,
        )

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
