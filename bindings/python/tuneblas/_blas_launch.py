"""The launch of a BLAS routine, from the values of its parameters."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import partial
from typing import Any

from . import _header as h
from ._arguments import Kind, Parameter, Routine, flatten
from ._launch import Launch, slot, with_arguments, with_descriptor
from ._library import descriptor, lib
from ._operands import View, buffer_of

# The clblas_type, which comes before the table's arguments.
PRECISION = Parameter("precision", Kind.SIZE)

# This is several times as quick as assigning to a member that is an array.
pack_complex = struct.Struct("2d").pack_into
VALUE_AT = h.clblas_scalar.value.offset
ALPHA_AT, BETA_AT = h.clblas_gemm_desc.alpha.offset, h.clblas_gemm_desc.beta.offset


def set_scalars(positions: Sequence[int], arguments: Any, scalars: Sequence[Any]) -> None:
    """Each is a float, a complex number, or a view or a PyOpenCL array of one element."""
    for position, scalar in zip(positions, scalars):
        if type(scalar) is float or type(scalar) is complex:
            passed = h.clblas_scalar()
            pack_complex(passed, VALUE_AT, scalar.real, scalar.imag)
        elif type(scalar) is View:
            passed = h.clblas_scalar(buffer=scalar.buffer, offset=scalar.offset)
        else:
            passed = h.clblas_scalar(buffer=buffer_of(scalar), offset=scalar.offset // scalar.dtype.itemsize)
        arguments[position] = passed


def routine_launch(routine: Routine, values: dict[str, int], shifts: Sequence[int], flags: Sequence[str]) -> Launch:
    parameters = [PRECISION, *flatten(routine.arguments)]
    buffers, scalars = ([i for i, p in enumerate(parameters) if p.kind is kind] for kind in (Kind.BUFFER, Kind.SCALAR))
    return with_arguments(
        getattr(lib, f"clblas_{routine.name}"),
        [None if i in buffers + scalars else values.get(parameter.name) for i, parameter in enumerate(parameters)],
        [(position, position + 1, shift) for position, shift in zip(buffers, shifts)],
        problem=flags,
        set_scalars=partial(set_scalars, scalars) if scalars else None,
    )


def set_gemm_scalars(words: Any, scalars: Sequence[complex]) -> None:
    alpha, beta = scalars
    pack_complex(words, ALPHA_AT, alpha.real, alpha.imag)
    pack_complex(words, BETA_AT, beta.real, beta.imag)


def gemm_launch(values: dict[str, int], shifts: Sequence[int]) -> Launch:
    """clblas_gemm() takes neither complex scalars nor a batch."""
    members = {name: values[name] for name in ("layout", "trans_a", "trans_b", "m", "n", "k")}
    desc = descriptor(h.clblas_gemm_desc, type=values[PRECISION.name], **members)
    for name in "abc":
        setattr(desc, name, h.clblas_matrix(ld=values[f"ld{name}"], stride=values.get(f"{name}_stride", 0)))
    if "batch" in values:
        desc.batch_mode, desc.batch = h.CLBLAS_BATCH_STRIDED, values["batch"]
    slots = [slot(h.clblas_gemm_desc, name, shift) for name, shift in zip("abc", shifts)]
    return with_descriptor(lib.clblas_gemm_ex, desc, slots, problem=h.CLBLAS_OP_GEMM, set_scalars=set_gemm_scalars)
