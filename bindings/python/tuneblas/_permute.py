"""Reordering the axes of a tensor."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _dtypes
from ._call import Call, permutation
from ._operands import as_array, check_output
from ._repeat import perform
from ._typing import Operand, Output, Queue, Shape


def checked_axes(axes: tuple[int, ...] | None, rank: int) -> Shape:
    if axes is None:
        return tuple(reversed(range(rank)))
    found = tuple(axis + rank if axis < 0 else axis for axis in map(operator.index, axes))
    if sorted(found) != list(range(rank)):
        raise ValueError(f"axes is {axes}, which is not a permutation of {rank} axes")
    return found


def choose_type(dtype: np.dtype[Any], alpha: complex, conjugate: bool) -> tuple[np.dtype[Any], int]:
    """The result's type, and the library's. Moving elements takes any type of the right size, even integers."""
    if alpha == 1 and not (conjugate and dtype.kind == "c") and dtype.name not in _dtypes.CODES:
        if dtype.hasobject or dtype.itemsize not in _dtypes.CODES_BY_SIZE:
            raise TypeError(f"cannot move elements of the type {dtype}: they must have 2, 4, 8 or 16 bytes")
        return dtype, _dtypes.CODES_BY_SIZE[dtype.itemsize]
    dtype = _dtypes.promote((dtype, _dtypes.COMPLEX64) if alpha.imag else (dtype,))
    return dtype, _dtypes.code(dtype)


def rearrange(call: Call, operands: Sequence[Any], axes: Shape | None, alpha: complex, conjugate: bool) -> Any:
    array, out = as_array(operands[0]), operands[1]
    order = checked_axes(axes, len(array.shape))
    shape = tuple(array.shape[axis] for axis in order)
    dtype, code = choose_type(array.dtype, alpha, conjugate)
    check_output(out, shape, dtype)
    source, target = call.read(array, dtype), call.output(out, shape, dtype)
    source.shape, source.strides = shape, tuple(source.strides[axis] for axis in order)
    launch = permutation(shape, source.strides, target.strides, code, alpha, conjugate)
    if not (launch and call.launch(launch, [source, target], may_overlap=True)):
        # Two dense views have one axis between them, and these do not overlap.
        source, target = call.dense(source), target if out is None else call.temporary(shape, dtype)
        launch = permutation(shape, source.strides, target.strides, code, alpha, conjugate)
        assert launch
        call.launch(launch, [source, target])
    return call.deliver(target, out)


def permute(
    x: Operand,
    axes: Sequence[int] | None = None,
    *,
    alpha: complex = 1,
    conjugate: bool = False,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Returns a contiguous copy of alpha * numpy.transpose(x, axes), as torch.permute(x, axes).contiguous() does.

    Args:
        x: a PyOpenCL array, or anything that numpy.asarray takes.
        axes: for each axis of the result, the axis of x. By default they are reversed.
        alpha: a factor. With 1, elements keep their type and their bits.
        conjugate: whether to take the complex conjugate of x.
        out: a numpy or PyOpenCL array for the result, with any strides. It may overlap x.
        queue: the PyOpenCL queue to run on.

    Returns:
        `out` if given, or else an array of the same kind as x.
    """
    return perform(rearrange, (x, out), (None if axes is None else tuple(axes), complex(alpha), bool(conjugate)), queue)
