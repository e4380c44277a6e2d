"""Runs a routine of the table for the generated functions of tuneblas.blas."""

from __future__ import annotations

import functools
import types
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from . import _dtypes
from ._arguments import Access, Element, Kind, Parameter
from ._blas_plan import ROUTINES, Plan, make_plan
from ._call import Call
from ._layouts import is_dense
from ._operands import View, as_array, is_on_device, is_writeable
from ._repeat import perform
from ._typing import DType, Function


class Roles(NamedTuple):
    """What each call needs from a routine's entry in the table. Operands and scalars go by their positions."""

    outputs: Sequence[int]
    returned: Sequence[int]
    elements: Sequence[Element]
    scalars: Sequence[Parameter]
    beta: int | None
    takes_device_scalars: bool


@functools.cache
def roles_of(name: str) -> Roles:
    routine = ROUTINES[name]
    scalars = [a for a in routine.arguments if isinstance(a, Parameter) and a.kind is Kind.SCALAR]
    outputs = [i for i, operand in enumerate(routine.operands) if operand.access is not Access.READ]
    results = [i for i in outputs if routine.operands[i].access is Access.WRITTEN]
    beta = next((i for i, scalar in enumerate(scalars) if scalar.name == "beta"), None)
    elements = [operand.element for operand in routine.operands]
    return Roles(outputs, results or outputs, elements, scalars, beta, not routine.through)


def type_of(element: Element, dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if element is Element.SAME else _dtypes.real_part(dtype) if element is Element.REAL else _dtypes.INDEX


def read_scalar(name: str, scalar: Any, may_stay_on_device: bool) -> Any:
    """A float, a complex number that is not real, or a 0-d PyOpenCL array."""
    if type(scalar) is int:
        return float(scalar)
    array = as_array(scalar)
    if array.shape or not _dtypes.is_number(array.dtype):
        found = f"an array of the shape {array.shape}" if array.shape else repr(scalar)
        raise TypeError(f"{name} must be a number, but is {found}")
    if is_on_device(array) and may_stay_on_device:
        return array
    value = complex(array.get() if is_on_device(array) else array)
    return value if value.imag else value.real


def choose_type(arrays: Sequence[Any], scalars: Sequence[Any], asked: DType) -> np.dtype[Any]:
    dtype = _dtypes.promote(tuple([array.dtype for array in arrays if array is not None]), asked)
    for scalar in scalars:
        if type(scalar) is not float:
            # As in numpy, a number of the host's widens no type, though it may make it complex.
            dtype = _dtypes.promote((dtype, _dtypes.COMPLEX64 if type(scalar) is complex else scalar.dtype), asked)
    return dtype


def is_dense_in_some_order(view: View) -> bool:
    return any(is_dense(view.shape, view.strides, order) for order in ("C", "F"))


def place_operands(call: Call, roles: Roles, plan: Plan, views: list[Any], dtype: np.dtype[Any]) -> None:
    """Makes the new arrays, as copies of the given ones or as zeros, and copies what BLAS cannot describe."""
    for i, placement in enumerate(plan.placements):
        if placement.is_new:
            new = call.new(placement.shape, type_of(roles.elements[i], dtype), placement.order)
            if views[i]:
                call.copy(views[i], new)
            elif not plan.writes_all:
                call.fill_with_zeros(new)
            views[i] = new
        elif placement.needs_copy:
            views[i] = call.dense(views[i], placement.order)


def compute(
    call: Call,
    operands: Sequence[Any],
    name: str,
    overwrites: Sequence[int],
    options: Any,
    sizes: Any,
    asked: DType,
    _: Any,
) -> Any:
    roles = roles_of(name)
    arrays = [
        None if x is None and i in roles.outputs else as_array(x) for i, x in enumerate(operands[: len(overwrites)])
    ]
    dtype = choose_type(arrays, call.scalars, asked)
    views: list[Any] = [None if array is None else call.read(array, dtype) for array in arrays]
    call.scalars = [
        call.read(scalar, type_of(parameter.element, dtype)) if is_on_device(scalar) else scalar
        for parameter, scalar in zip(roles.scalars, call.scalars)
    ]
    layouts: list[Any] = [view and (view.shape, view.strides) for view in views]
    kept = {}
    for i in roles.outputs:
        if overwrites[i] and is_writeable(operands[i]) and operands[i].dtype == dtype:
            kept[i] = operands[i]
        elif views[i] and (call.first is not None or not is_dense_in_some_order(views[i])):
            # Only the upload of a numpy array can be written in place, and only if no two elements share memory.
            layouts[i] = views[i].shape, None
    plan = make_plan(name, tuple(layouts), options, sizes, dtype)
    place_operands(call, roles, plan, views, dtype)
    if not call.launch(plan.launch, views, may_overlap=True):
        # An input overlaps an output, so the routine gets copies of the inputs.
        views = [view if i in roles.outputs else call.dense(view) for i, view in enumerate(views)]
        call.scalars = [call.dense(scalar) if type(scalar) is View else scalar for scalar in call.scalars]
        plan = make_plan(name, tuple((view.shape, view.strides) for view in views), options, sizes, dtype)
        place_operands(call, roles, plan, views, dtype)
        call.launch(plan.launch, views)
    results = [call.deliver(views[i], kept.get(i)) for i in roles.returned]
    if len(results) > 1:
        return tuple(results)
    return int(results[0]) if isinstance(results[0], np.uint32) else results[0]


def run(
    name: str,
    operands: tuple[Any, ...],
    overwrites: tuple[int, ...],
    scalars: Sequence[Any],
    options: tuple[Any, ...],
    sizes: tuple[tuple[str, int], ...],
    dtype: DType,
    queue: Any,
) -> Any:
    """Each argument is in the table's order. An output that the caller left out is None."""
    roles = roles_of(name)
    values = list(scalars)
    if operands[-1] is None and roles.beta is not None:
        values[roles.beta] = 0.0
    # Scalars that are not real numbers of the host's change the call's type or its operands.
    kinds: Any = None
    for i, value in enumerate(values):
        if type(value) is not float:
            values[i] = read_scalar(roles.scalars[i].name, value, roles.takes_device_scalars)
            if type(values[i]) is not float:
                kinds = (kinds, i, type(values[i]))
                operands += () if type(values[i]) is complex else (values[i],)
    return perform(compute, operands, (name, overwrites, options, sizes, dtype, kinds), queue, values)


def with_dtype(function: Function, name: str, dtype: str) -> Function:
    """The function under another name, with another default for `dtype`."""
    typed = types.FunctionType(function.__code__, function.__globals__, name, function.__defaults__)
    typed.__kwdefaults__ = {**(function.__kwdefaults__ or {}), "dtype": dtype}
    typed.__qualname__, typed.__annotations__, typed.__doc__ = name, function.__annotations__, function.__doc__
    return cast(Function, typed)
