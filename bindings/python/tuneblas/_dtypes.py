"""numpy's types, the library's, and the rules by which operands are promoted."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from . import _header as h
from ._typing import DType, HostArray

# numpy has no bfloat16 of its own. The package ml_dtypes adds one by this name.
CODES = {
    "float16": h.CLBLAS_F16,
    "bfloat16": h.CLBLAS_BF16,
    "float32": h.CLBLAS_F32,
    "float64": h.CLBLAS_F64,
    "complex64": h.CLBLAS_C32,
    "complex128": h.CLBLAS_C64,
}

# Types that any device can move bit for bit, by their size.
CODES_BY_SIZE = {2: h.CLBLAS_F16, 4: h.CLBLAS_F32, 8: h.CLBLAS_C32, 16: h.CLBLAS_C64}

FLOAT32, FLOAT64, COMPLEX64, INDEX = (np.dtype(name) for name in ("float32", "float64", "complex64", "uint32"))
LARGEST_EXACT_INTEGER = 2**53


@cache
def code(dtype: np.dtype[Any]) -> int:
    return CODES[dtype.name]


def is_number(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biufc" or dtype.name in CODES


def promote(dtypes: Iterable[np.dtype[Any]], asked: DType = None) -> np.dtype[Any]:
    """The type in which to compute: the one that was asked for, or else numpy's, with float64 for integers."""
    return common_type(tuple(dtypes), None if asked is None else np.dtype(asked))


@cache
def common_type(dtypes: tuple[np.dtype[Any], ...], asked: np.dtype[Any] | None) -> np.dtype[Any]:
    for dtype in dtypes:
        if dtype.name.startswith("float8"):
            raise TypeError(f"an operand has the type {dtype}, but only matmul and linear take fp8, as both factors")
        if not is_number(dtype):
            raise TypeError(f"an operand has the type {dtype}, which is not a number")
    if asked is not None:
        common = asked
    elif len(set(dtypes)) == 1:
        common = dtypes[0]
    else:
        common = np.result_type(*(FLOAT32 if dtype.name == "bfloat16" else dtype for dtype in dtypes))
    if asked is None and common.kind in "biu":
        return FLOAT64
    if common.name not in CODES:
        raise TypeError(f"cannot compute in {common}: convert the operands to one of {', '.join(CODES)}")
    for dtype in dtypes:
        check_conversion(dtype, common)
    return common.newbyteorder("=") if not common.isnative else common


def check_conversion(source: np.dtype[Any], target: np.dtype[Any]) -> None:
    """numpy's rule "same_kind": precision may be given up on request, but no imaginary part or fraction."""
    is_inexact = target.kind == "c" or (source.kind != "c" and (target.kind == "f" or target.name in CODES))
    if not is_inexact and not np.can_cast(source, target):
        raise TypeError(f"cannot convert {source} to {target}")


@cache
def real_part(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.empty(0, dtype).real.dtype


def converted(array: HostArray, dtype: np.dtype[Any]) -> HostArray:
    """A dense copy in another type, with the axes in the same order in memory."""
    check_conversion(array.dtype, dtype)
    if array.dtype.kind in "iu" and array.itemsize == 8 and dtype.kind in "fc" and array.size:
        if max(int(array.max()), -int(array.min())) > LARGEST_EXACT_INTEGER:
            raise ValueError("an operand has integers beyond 2**53, which would be rounded: convert it with astype()")
    return array.astype(dtype, order="K")
