"""From a routine of the table and its operands' shapes and strides to the arguments of its C function."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from . import _dtypes, _layouts
from . import _header as h
from ._arguments import (
    Access,
    Band,
    Batch,
    Either,
    Extent,
    Kind,
    Matrix,
    Operand,
    Packed,
    Parameter,
    Routine,
    Values,
    Vector,
)
from ._blas_launch import PRECISION, gemm_launch, routine_launch
from ._launch import Launch
from ._routines import LEVEL_1, LEVEL_2, LEVEL_3
from ._typing import Order, Shape

ROUTINES = {routine.name: routine for routine in LEVEL_1 + LEVEL_2 + LEVEL_3}

# SciPy numbers each option's values from 0, in this order. The letters are the reference BLAS's.
OPTION_VALUES = {
    Kind.TRANSPOSE: {"N": h.CLBLAS_NO_TRANS, "T": h.CLBLAS_TRANS, "C": h.CLBLAS_CONJ_TRANS},
    Kind.UPLO: {"U": h.CLBLAS_UPPER, "L": h.CLBLAS_LOWER},
    Kind.DIAG: {"N": h.CLBLAS_NON_UNIT, "U": h.CLBLAS_UNIT},
    Kind.SIDE: {"L": h.CLBLAS_LEFT, "R": h.CLBLAS_RIGHT},
}

# A matrix that lies in the other order than the call's is its own transpose in the call's. That needs no copy where
# flipping these options makes up for it.
FLIPPED_OPTIONS = {
    "gemm": {"a": ["trans_a"], "b": ["trans_b"]},
    "gemmt": {"a": ["trans_a"], "b": ["trans_b"]},
    "symm": {"a": ["uplo"]},
    "syrk": {"a": ["trans"], "c": ["uplo"]},
    "syr2k": {"c": ["uplo"]},
    "trmm": {"a": ["uplo", "trans"]},
    "trsm": {"a": ["uplo", "trans"]},
}
OPPOSITE = {
    h.CLBLAS_NO_TRANS: h.CLBLAS_TRANS,
    h.CLBLAS_TRANS: h.CLBLAS_NO_TRANS,
    h.CLBLAS_UPPER: h.CLBLAS_LOWER,
    h.CLBLAS_LOWER: h.CLBLAS_UPPER,
}


@dataclass(frozen=True)
class Placement:
    """How one operand is passed."""

    shape: Shape
    order: Order  # of a new array or a copy
    is_new: bool
    needs_copy: bool
    shift: int = 0  # from the first element to the lowest address


@dataclass(frozen=True)
class Plan:
    launch: Launch
    placements: Sequence[Placement]
    writes_all: bool  # whether, with beta 0, every element of the output is written


def option_value(option: Parameter, given: Any) -> int:
    values = OPTION_VALUES[option.kind]
    for number, (letter, value) in enumerate(values.items()):
        if given in (number, letter, letter.lower()):
            return value
    name = "lower" if option.kind is Kind.UPLO else option.name
    raise ValueError(f"{name} is {given!r}, but must be one of {list(range(len(values)))} or {list(values)}")


def resolve(extent: Extent, known: dict[str, int]) -> int | str:
    if isinstance(extent, Either):
        return resolve(extent.then if known[extent.option] == getattr(h, extent.value) else extent.otherwise, known)
    return known.get(extent, extent) if isinstance(extent, str) else extent


def expected_shape(operand: Operand, known: dict[str, int]) -> tuple[int | str, ...]:
    """A size that is not known yet stands as its name."""
    shape = operand.shape
    if isinstance(shape, Vector):
        return (resolve(shape.length, known),)
    if isinstance(shape, Matrix):
        return resolve(shape.rows, known), resolve(shape.columns, known)
    if isinstance(shape, Band):
        return int(resolve(shape.below, known)) + int(resolve(shape.above, known)) + 1, resolve(shape.columns, known)
    if isinstance(shape, Packed):
        order = int(resolve(shape.order, known))
        return (order * (order + 1) // 2,)
    assert isinstance(shape, Values)
    return (shape.count,) if shape.count > 1 else ()


def learn_sizes(routine: Routine, operand: Operand, shape: Shape, known: dict[str, int]) -> None:
    """Takes the sizes that are not known yet from an operand's shape, and checks the others against it."""

    def expected() -> tuple[int | str, ...]:
        own = expected_shape(operand, known)
        is_shared = operand.access is Access.READ and len(shape) == len(own)
        return own if operand.batch is Batch.NONE or is_shared else (known.get("batch", "batch"), *own)

    if len(shape) == len(expected()):
        for size, length in zip(expected(), shape, strict=True):
            if isinstance(size, str):
                known.setdefault(size, length)
        # As in SciPy, band and packed storage may be longer than they need be.
        spare = isinstance(operand.shape, (Band, Packed)) and shape[0] > int(expected()[0])
        if shape[spare:] == expected()[spare:]:
            return
    wanted = str(expected()).replace("'", "")
    raise ValueError(f"{routine.name.split('_')[0]}: {operand.name} has the shape {shape}, but must have {wanted}")


def step(operand: Operand, shape: Shape, strides: Shape, order: Order) -> int | None:
    """The increment or leading dimension, or None if BLAS cannot describe the operand in this order."""
    if isinstance(operand.shape, (Matrix, Band)):
        return _layouts.leading_dimension(shape, strides, order) or None
    increment = strides[-1] if shape and shape[-1] > 1 else 1
    return increment if increment == 1 or (increment and isinstance(operand.shape, Vector)) else None


def place(
    routine: Routine, layouts: Sequence[tuple[Shape, Shape | None]], known: dict[str, int], order: Order
) -> tuple[list[Placement], dict[str, int]]:
    """Describes the operands in one order. Returns where they lie, and the value of each parameter."""
    values = dict(known, layout=h.CLBLAS_ROW_MAJOR if order == "C" else h.CLBLAS_COL_MAJOR)
    flipped = FLIPPED_OPTIONS.get(routine.name.split("_")[0], {})
    placements = []
    for operand, (shape, given) in zip(routine.operands, layouts, strict=True):
        own_order = order if isinstance(operand.shape, (Matrix, Band)) else "C"
        dense = _layouts.dense_strides(shape, own_order)
        strides = dense if given is None else given
        has_batch = len(shape) > len(expected_shape(operand, known)) and shape[0] > 1
        is_backwards = has_batch and strides[0] < 0
        found = None if is_backwards else step(operand, shape, strides, order)
        options = flipped.get(operand.name, [])
        if not found and not is_backwards and options and all(values[option] in OPPOSITE for option in options):
            found = step(operand, shape, strides, "F" if order == "C" else "C")
            values.update({option: OPPOSITE[values[option]] for option in options if found})
        strides = strides if found else dense
        if operand.step:
            values[operand.step.name] = found or step(operand, shape, dense, order) or 1
        if operand.stride:
            values[operand.stride.name] = strides[0] if has_batch else 0
        placements.append(Placement(shape, own_order, given is None, not found, _layouts.lowest(shape, strides)))
    return placements, values


def explain_flags(routine: Routine, values: dict[str, int]) -> list[str]:
    own = [a for a in (PRECISION, *routine.arguments) if isinstance(a, Parameter) and a.kind is not Kind.SCALAR]
    flags = [routine.name.split("_")[0], *(f"--{parameter.name}={values[parameter.name]}" for parameter in own)]
    if routine in LEVEL_1 and any(value != 1 for name, value in values.items() if name.startswith("inc")):
        flags.append("--strided=1")
    return flags


def read_arguments(
    routine: Routine, options: Sequence[Any], sizes: Sequence[tuple[str, int]], is_complex: bool
) -> dict[str, int]:
    known = {size: operator.index(value) for size, value in sizes}
    for size, value in known.items():
        if not 0 <= value < 2**62:
            raise ValueError(f"{routine.name}: {size} is {value}, which is not a size")
    declared = [a for a in routine.arguments if isinstance(a, Parameter) and a.kind in OPTION_VALUES]
    for option, given in zip(declared, options, strict=True):
        value = option_value(option, given)
        known[option.name] = h.CLBLAS_TRANS if value == h.CLBLAS_CONJ_TRANS and not is_complex else value
    return known


def match_shapes(routine: Routine, shapes: Sequence[Shape | None], known: dict[str, int]) -> Routine:
    """Adds the sizes to `known`. Returns the routine, or its batched form if an operand has one axis more."""
    given = [(i, shape) for i, shape in enumerate(shapes) if shape is not None]
    if any(len(shape) == len(expected_shape(routine.operands[i], known)) + 1 for i, shape in given):
        routine = ROUTINES.get(f"{routine.name}_strided_batched", routine)
    for i, shape in given:
        learn_sizes(routine, routine.operands[i], shape, known)
    return routine


@lru_cache(_layouts.CACHE_SIZE)
def make_plan(
    name: str,
    layouts: tuple[tuple[Shape, Shape | None] | None, ...],
    options: tuple[Any, ...],
    sizes: tuple[tuple[str, int], ...],
    dtype: np.dtype[Any],
) -> Plan:
    """`layouts` has each operand's shape and strides. An output that is yet to be made lacks its strides, or both."""
    known = read_arguments(ROUTINES[name], options, sizes, dtype.kind == "c")
    routine = match_shapes(ROUTINES[name], [layout[0] if layout else None for layout in layouts], known)
    batch = (known["batch"],) if "batch" in known else ()
    completed = [
        layout or (batch + tuple(map(int, expected_shape(operand, known))), None)
        for operand, layout in zip(routine.operands, layouts, strict=True)
    ]
    orders: list[Order] = ["C", "F"]
    if any(isinstance(operand.shape, (Band, Packed)) for operand in routine.operands):
        # SciPy stores bands and packed triangles by columns.
        orders = ["F"]
    elif any(len(shape) == 3 and strides is None for shape, strides in completed):
        # A new batch of column-major matrices would not be contiguous, so PyOpenCL's get() would refuse it.
        orders = ["C"]
    candidates = {order: place(routine, completed, known, order) for order in orders}
    order = min(orders, key=lambda order: sum(prod(p.shape) for p in candidates[order][0] if p.needs_copy))
    placements, values = candidates[order]

    values["precision"] = _dtypes.code(dtype)
    flags = [] if any(0 in placement.shape for placement in placements) else explain_flags(routine, values)
    output = routine.operands[-1]
    is_triangle = "uplo" in known and output.shape == Matrix("n", "n")
    has_beta = any(argument.name == "beta" for argument in routine.arguments)
    writes_all = (has_beta and not is_triangle and bool(flags)) or output.shape == Values(1)
    shifts = [placement.shift for placement in placements]
    launch = gemm_launch(values, shifts) if routine.through else routine_launch(routine, values, shifts, flags)
    return Plan(launch, placements, writes_all)
