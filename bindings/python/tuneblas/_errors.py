"""The exceptions for the library's statuses."""

from __future__ import annotations

from . import _header as h


class Error(RuntimeError):
    """A failure in the library, in OpenCL or in a command. `status` is the clblas_status or the exit status."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class ArgumentError(Error, ValueError):
    """The library refused an argument, or the contents of a file."""


class UnsupportedError(Error, TypeError):
    """The device lacks the type."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has too little memory."""


CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE = -4, -6, -61


def error_for(status: int, message: str) -> Error:
    if status in (CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE):
        return OutOfMemoryError(message, status)
    if status == h.CLBLAS_UNSUPPORTED:
        return UnsupportedError(message, status)
    is_refusal = status <= h.CLBLAS_INVALID_ARGUMENT and status != h.CLBLAS_NO_KERNEL
    return (ArgumentError if is_refusal else Error)(message, status)
