"""The OpenCL devices, and the default one, to which numpy arrays are copied."""

from __future__ import annotations

import os
import threading
from ctypes import byref, c_void_p
from dataclasses import dataclass, field

from . import _opencl as ocl
from ._errors import Error
from ._opencl import cl
from ._typing import CommandQueue

CL_DEVICE_NOT_FOUND = -1


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `platform` and `index` are the numbers that the commands take as -platform and -device."""

    name: str
    platform: int
    index: int
    platform_name: str
    driver: str
    is_gpu: bool
    has_fp64: bool
    compute_units: int
    memory_bytes: int
    handle: int = field(repr=False)


# Some loaders and drivers are not safe to start from two threads at once.
lock = threading.RLock()
default: Device | None = None
contexts_and_queues: dict[Device, tuple[int, int]] = {}


def describe(platform: int, platform_index: int, device: int, index: int) -> Device:
    return Device(
        name=ocl.query_text(cl.clGetDeviceInfo, device, ocl.CL_DEVICE_NAME),
        platform=platform_index,
        index=index,
        platform_name=ocl.query_text(cl.clGetPlatformInfo, platform, ocl.CL_PLATFORM_NAME),
        driver=ocl.query_text(cl.clGetDeviceInfo, device, ocl.CL_DRIVER_VERSION),
        is_gpu=bool(ocl.query_number(cl.clGetDeviceInfo, device, ocl.CL_DEVICE_TYPE) & ocl.CL_DEVICE_TYPE_GPU),
        has_fp64="cl_khr_fp64" in ocl.query_text(cl.clGetDeviceInfo, device, ocl.CL_DEVICE_EXTENSIONS),
        compute_units=ocl.query_number(cl.clGetDeviceInfo, device, ocl.CL_DEVICE_MAX_COMPUTE_UNITS),
        memory_bytes=ocl.query_number(cl.clGetDeviceInfo, device, ocl.CL_DEVICE_GLOBAL_MEM_SIZE),
        handle=device,
    )


def devices() -> list[Device]:
    """Lists the OpenCL devices of all platforms."""
    ocl.start()
    with lock:
        return [
            describe(platform, platform_index, device, index)
            for platform_index, platform in enumerate(ocl.handles(cl.clGetPlatformIDs))
            for index, device in enumerate(ocl.handles(cl.clGetDeviceIDs, platform, ocl.CL_DEVICE_TYPE_ALL))
        ]


def narrowed(candidates: list[Device], variable: str, attribute: str) -> list[Device]:
    wanted = os.environ.get(variable, "").strip()
    found = [device for device in candidates if wanted in ("", str(getattr(device, attribute)))]
    if not found:
        raise Error(f"{variable} is {wanted!r}, which matches nothing in tuneblas.devices()", CL_DEVICE_NOT_FOUND)
    return sorted(found, key=lambda device: not device.is_gpu)


def get_device() -> Device:
    """Returns the default device, which computes on numpy arrays and which `tune` tunes.

    Until `set_device` is called, it is the one that CLBLAST_PLATFORM and CLBLAST_DEVICE name, or else the first GPU,
    or else the first device.
    """
    global default
    ocl.start()
    with lock:
        if default is None:
            found = devices()
            if not found:
                raise Error("there is no OpenCL device: install a driver, such as PoCL", CL_DEVICE_NOT_FOUND)
            found = narrowed(found, "CLBLAST_PLATFORM", "platform")
            default = narrowed([d for d in found if d.platform == found[0].platform], "CLBLAST_DEVICE", "index")[0]
        return default


def find(device: Device | str | int | None) -> Device:
    if device is None:
        return get_device()
    if isinstance(device, Device):
        return device
    found = devices()
    for position, each in enumerate(found):
        if device.lower() in each.name.lower() if isinstance(device, str) else device == position:
            return each
    raise ValueError(f"there is no device {device!r} among {[each.name for each in found]}")


def set_device(device: Device | str | int) -> None:
    """Sets the default device, for all threads: one of `devices()`, its position there, or a part of its name."""
    global default
    default = find(device)


def device_of(queue: int) -> Device:
    handle = ocl.query_number(cl.clGetCommandQueueInfo, queue, ocl.CL_QUEUE_DEVICE)
    for device in devices():
        if device.handle == handle:
            return device
    raise Error("the queue's device is not in tuneblas.devices(), so the commands cannot use it", CL_DEVICE_NOT_FOUND)


def default_context_and_queue() -> tuple[int, int]:
    """They last as long as the process, and all threads share them."""
    device = get_device()
    with lock:
        if device not in contexts_and_queues:
            handle = c_void_p(device.handle)
            context = ocl.create(cl.clCreateContext, "creating a context", None, 1, byref(handle), None, None)
            queue = ocl.create(cl.clCreateCommandQueue, "creating a queue", context, handle, 0)
            contexts_and_queues[device] = context, queue
        return contexts_and_queues[device]


def get_queue() -> CommandQueue:
    """Returns the default device's queue as a PyOpenCL object, with which arrays can be kept on that device."""
    import pyopencl

    return pyopencl.CommandQueue.from_int_ptr(default_context_and_queue()[1])
