"""The few OpenCL calls that move numpy arrays, so that those need no PyOpenCL."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable
from ctypes import byref, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from ._errors import Error, error_for
from ._library import declare, lib

CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL = 4, 0xFFFFFFFF
CL_PLATFORM_NAME = 0x902
CL_DEVICE_TYPE, CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_GLOBAL_MEM_SIZE = 0x1000, 0x1002, 0x101F
CL_DEVICE_NAME, CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS = 0x102B, 0x102D, 0x1030
CL_QUEUE_DEVICE = 0x1091
CL_MEM_READ_WRITE = 1

EVENTS = [c_uint32, c_void_p, c_void_p]
QUERY = [c_int32, c_void_p, c_uint32, c_size_t, c_void_p, c_void_p]
TRANSFER = [c_int32, c_void_p, c_void_p, c_uint32, c_size_t, c_size_t, c_void_p, *EVENTS]

# Elsewhere than on Windows, a library's handle also finds the symbols of the loader that it is linked with.
cl = declare(
    ctypes.CDLL("OpenCL") if sys.platform == "win32" else lib,
    {
        "clGetPlatformIDs": [c_int32, c_uint32, c_void_p, c_void_p],
        "clGetDeviceIDs": [c_int32, c_void_p, c_uint64, c_uint32, c_void_p, c_void_p],
        "clGetPlatformInfo": QUERY,
        "clGetDeviceInfo": QUERY,
        "clGetCommandQueueInfo": QUERY,
        "clCreateContext": [c_void_p, c_void_p, c_uint32, c_void_p, c_void_p, c_void_p, c_void_p],
        "clCreateCommandQueue": [c_void_p, c_void_p, c_void_p, c_uint64, c_void_p],
        "clCreateBuffer": [c_void_p, c_void_p, c_uint64, c_size_t, c_void_p, c_void_p],
        "clEnqueueReadBuffer": TRANSFER,
        "clEnqueueWriteBuffer": TRANSFER,
        "clEnqueueFillBuffer": [c_int32, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t, c_size_t, *EVENTS],
        "clReleaseMemObject": [c_int32, c_void_p],
        "clReleaseEvent": [c_int32, c_void_p],
    },
)

has_started = is_forked = False


def note_fork() -> None:
    global is_forked
    is_forked = has_started


if sys.platform != "win32":
    os.register_at_fork(after_in_child=note_fork)


def start() -> None:
    """Comes before any use of OpenCL. A driver's threads do not survive fork(), so a child would wait for ever."""
    global has_started
    has_started = True
    if is_forked:
        raise Error(
            "OpenCL cannot be used in a process that was forked after its parent had used it: "
            'start workers with multiprocessing.get_context("spawn")'
        )


def check(status: int, action: str) -> None:
    if status:
        raise error_for(status, f"{action} failed with {lib.clblas_status_string(status).decode()} ({status})")


def create(function: Callable[..., int], action: str, *arguments: Any) -> int:
    status = c_int32()
    handle = function(*arguments, byref(status))
    check(status.value, action)
    return handle


def handles(function: Callable[..., int], *arguments: Any) -> list[int]:
    """The platforms or devices that a function lists. It reports an empty list as an error."""
    count = c_uint32()
    if function(*arguments, 0, None, byref(count)) or not count.value:
        return []
    found = (c_void_p * count.value)()
    check(function(*arguments, count, found, None), "listing the devices")
    return list(found)


def query(function: Callable[..., int], handle: int, name: int) -> bytes:
    size = c_size_t()
    check(function(handle, name, 0, None, byref(size)), "a query")
    value = ctypes.create_string_buffer(size.value)
    check(function(handle, name, size, value, None), "a query")
    return value.raw


def query_text(function: Callable[..., int], handle: int, name: int) -> str:
    return query(function, handle, name).rstrip(b"\0").decode(errors="replace").strip()


def query_number(function: Callable[..., int], handle: int, name: int) -> int:
    return int.from_bytes(query(function, handle, name), sys.byteorder)


def fill_with_zeros(buffer: int, offset: int, itemsize: int, count: int, queue: int, *events: Any) -> int:
    """Takes its arguments in the order of the library's routines."""
    span = offset * itemsize, count * itemsize
    check(cl.clEnqueueFillBuffer(queue, buffer, bytes(itemsize), itemsize, *span, *events), "clearing the result")
    return 0
