"""Arithmetic on shapes and strides. Strides count elements, and may be zero or negative."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod

from ._typing import Order, Shape

# A program repeats few shapes, so what is derived from them is remembered.
CACHE_SIZE = 1024


@lru_cache(CACHE_SIZE)
def dense_strides(shape: Shape, order: Order = "C") -> Shape:
    """With the order "F", only the last two axes change places, so that a batch of matrices stays one."""
    lengths = [max(length, 1) for length in shape]
    strides = [prod(lengths[axis + 1 :]) for axis in range(len(shape))]
    if order == "F" and len(shape) > 1:
        strides[-2:] = 1, lengths[-2]
    return tuple(strides)


def is_dense(shape: Shape, strides: Shape, order: Order = "C") -> bool:
    return all(n == 1 or s == d for n, s, d in zip(shape, strides, dense_strides(shape, order), strict=True))


@lru_cache(CACHE_SIZE)
def element_strides(byte_strides: Shape, itemsize: int) -> Shape | None:
    if any(stride % itemsize for stride in byte_strides):
        return None
    return tuple(stride // itemsize for stride in byte_strides)


def lowest(shape: Shape, strides: Shape) -> int:
    """The position of the lowest address, relative to the first element."""
    return sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True) if stride < 0 < length)


def highest(shape: Shape, strides: Shape) -> int:
    return sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True) if stride > 0 < length)


def broadcasts_to(shape: Shape, target: Shape) -> bool:
    return len(shape) <= len(target) and all(n in (1, t) for n, t in zip(shape[::-1], target[::-1], strict=False))


def broadcast_strides(shape: Shape, strides: Shape, target: Shape) -> Shape:
    own = tuple(0 if length == 1 else stride for length, stride in zip(shape, strides, strict=True))
    return (0,) * (len(target) - len(shape)) + own


def merge_axes(shape: Shape, *strides: Shape) -> list[Shape]:
    """Drops axes of length 1, and joins neighbours that every operand steps through as one.

    Each axis that remains is its length, and then each operand's stride.
    """
    axes: list[Shape] = []
    for length, *steps in zip(shape, *strides, strict=True):
        if length == 1:
            continue
        if axes and all(outer == inner * length for outer, inner in zip(axes[-1][1:], steps, strict=True)):
            length *= axes.pop()[0]
        axes.append((length, *steps))
    return axes


def batch_stride(batch: Shape, strides: Shape) -> int | None:
    """The one stride that steps through all of a batch, if there is one and it is not negative."""
    axes = merge_axes(batch, strides)
    stride = axes[0][1] if axes else 0
    return stride if len(axes) <= 1 and stride >= 0 else None


def leading_dimension(shape: Sequence[int], strides: Sequence[int], order: Order) -> int:
    """That of the matrix on the last two axes, or 0 if BLAS cannot describe the matrix in this order."""
    outer, inner = (-2, -1) if order == "C" else (-1, -2)
    tight = max(shape[inner], 1)
    if 0 in shape:
        return tight
    if shape[inner] > 1 and strides[inner] != 1:
        return 0
    return tight if shape[outer] == 1 else strides[outer] if strides[outer] >= tight else 0
