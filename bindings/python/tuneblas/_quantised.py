"""Matrices of 8-bit elements or of GGUF's blocks, for `matmul` and `linear`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _devices
from . import _header as h
from ._operands import as_array, is_on_device
from ._typing import Format, HostArray, Queue

BLOCK_LENGTH = 32


class Storage(NamedTuple):
    code: int
    dtype: str  # numpy's name, or that of ml_dtypes
    largest: int  # of an element, before its scale
    block_bytes: int = 0


FORMATS = {
    "int8": Storage(h.CLBLAS_I8, "int8", 127),
    "e4m3": Storage(h.CLBLAS_E4M3, "float8_e4m3fn", 448),
    "e5m2": Storage(h.CLBLAS_E5M2, "float8_e5m2", 57344),
    "q8_0": Storage(h.CLBLAS_Q8_0, "uint8", 127, 34),
    "q4_0": Storage(h.CLBLAS_Q4_0, "uint8", 8, 18),
}
FORMAT_OF_DTYPE = {storage.dtype: name for name, storage in FORMATS.items() if not storage.block_bytes}


def storage_of(format: object) -> Storage:
    if str(format).lower() not in FORMATS:
        raise ValueError(f"format is {format!r}, which is not one of {', '.join(map(repr, FORMATS))}")
    return FORMATS[str(format).lower()]


@dataclass(frozen=True, eq=False, repr=False)
class Quantised:
    """A quantised matrix, or a batch of them. It holds its arrays as they are, and `matmul` reads them in place.

    Example:
        w = tuneblas.Quantised(tensor.data, "q4_0").to_device()     # a tensor of a gguf.GGUFReader
        y = tuneblas.linear(x, w)

    Attributes:
        data: a numpy or PyOpenCL array. Blocks are uint8, and each row holds a whole number of them. An 8-bit format
            has its own type, or uint8 for its bits.
        format: "q4_0", "q8_0", "int8", "e4m3" or "e5m2".
        scales: what 8-bit elements are multiplied by. They broadcast against `data`, and may vary along any axis but
            the one that a product sums over.
        is_transposed: whether the last two axes of both have changed places.
    """

    data: Any
    format: Format
    scales: Any = None
    is_transposed: bool = False

    def __post_init__(self) -> None:
        storage, data = storage_of(self.format), as_array(self.data)
        if data.dtype.name not in (storage.dtype, "uint8"):
            raise TypeError(f"{self.format} data must have the type {storage.dtype}, and not {data.dtype}")
        if storage.block_bytes and self.scales is not None:
            raise ValueError(f"{self.format} blocks hold their own scales, and take no others")
        if storage.block_bytes and (not data.shape or data.shape[-1] % storage.block_bytes):
            blocks = f"{self.format} blocks of {storage.block_bytes} bytes"
            raise ValueError(f"data has the shape {data.shape}, but its rows must be {blocks}")
        object.__setattr__(self, "data", data)
        if self.scales is not None and not is_on_device(self.scales):
            object.__setattr__(self, "scales", np.asarray(self.scales, np.float32))

    def __repr__(self) -> str:
        return f"<Quantised {self.format} {self.shape}>"

    def __array__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        """Without this, numpy would wrap it as a single object, and errors would speak of the shape ()."""
        raise TypeError(f"{self!r} can only be a factor of tuneblas.matmul or tuneblas.linear")

    @property
    def shape(self) -> tuple[int, ...]:
        """In elements."""
        return logical_shape(self.data.shape, storage_of(self.format), self.is_transposed)

    @property
    def T(self) -> Quantised:
        """Each matrix transposed, without a copy."""
        return replace(self, is_transposed=not self.is_transposed)

    def to_device(self, queue: Queue = None) -> Quantised:
        """A copy in PyOpenCL arrays, on the default device unless a queue is given."""
        import pyopencl.array

        queue = queue or _devices.get_queue()
        data, scales = (
            x if x is None or is_on_device(x) else pyopencl.array.to_device(queue, np.asarray(x, order="C"))
            for x in (self.data, self.scales)
        )
        return replace(self, data=data, scales=scales)


def swapped(values: tuple[int, ...], is_swapped: bool) -> tuple[int, ...]:
    return values[:-2] + values[:-3:-1] if is_swapped else values


def logical_shape(shape: tuple[int, ...], storage: Storage | None, is_transposed: bool) -> tuple[int, ...]:
    if storage and storage.block_bytes:
        shape = (*shape[:-1], shape[-1] // storage.block_bytes * BLOCK_LENGTH)
    return swapped(shape, is_transposed)


def reciprocal(scales: HostArray) -> HostArray:
    with np.errstate(divide="ignore", over="ignore"):
        inverse = 1 / scales
    return np.where(np.isfinite(inverse), inverse, np.float32(0))


def encode_blocks(values: HostArray, storage: Storage) -> HostArray:
    """GGUF's own rounding, so that the bytes are those that its tools write."""
    if values.shape[-1] % BLOCK_LENGTH:
        raise ValueError(f"a row has {values.shape[-1]} elements, which is not a multiple of {BLOCK_LENGTH}")
    count = values.shape[-1] // BLOCK_LENGTH
    blocks = values.reshape(*values.shape[:-1], count, BLOCK_LENGTH)
    extremes = np.take_along_axis(blocks, np.abs(blocks).argmax(-1, keepdims=True), -1)
    if storage.code == h.CLBLAS_Q8_0:
        scales = np.abs(extremes) / storage.largest
        scaled = (blocks * reciprocal(scales)).astype(np.float64)
        quants = np.trunc(scaled + np.copysign(0.5, scaled)).astype(np.int8).view(np.uint8)
    else:
        scales = extremes / -storage.largest
        nibbles = np.minimum(blocks * reciprocal(scales) + np.float32(8.5), 15).astype(np.uint8)
        quants = nibbles[..., :16] | nibbles[..., 16:] << 4
    if np.abs(scales).max(initial=0) > np.finfo(np.float16).max:
        raise ValueError("a block's scale is too large for float16")
    encoded = np.concatenate([scales.astype(np.float16, order="C").view(np.uint8), quants], -1)
    return encoded.reshape(*values.shape[:-1], count * storage.block_bytes)


def quantise(array: ArrayLike, format: Format) -> Quantised:
    """Rounds a matrix to a format along its rows, on the host. The fp8 formats need the package ml_dtypes.

    An 8-bit format gets a scale for each row, which takes its largest element to the format's largest. That suits both
    operands of `linear`. For `matmul(a, b)`, quantise `b.T` and transpose the result.
    """
    storage, values = storage_of(format), np.asarray(array).astype(np.float32, order="C", casting="same_kind")
    if not values.shape or not np.isfinite(values).all():
        raise ValueError("only an array of finite numbers, with at least one axis, can be quantised")
    if storage.block_bytes:
        return Quantised(encode_blocks(values, storage), format)
    scales = np.abs(values).max(-1, keepdims=True, initial=0) / np.float32(storage.largest)
    scaled = np.clip(values * reciprocal(scales), -storage.largest, storage.largest)
    if storage.code == h.CLBLAS_I8:
        return Quantised(np.rint(scaled).astype(np.int8), format, scales)
    import ml_dtypes

    return Quantised(scaled.astype(getattr(ml_dtypes, storage.dtype)), format, scales)
