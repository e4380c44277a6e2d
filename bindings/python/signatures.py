"""Writes tuneblas.blas: each routine of the table as a function with SciPy's signature, and a docstring.

A function only gathers its arguments. tuneblas/_blas.py does the rest, from the same table.
"""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from bindings.arguments import (
    Access,
    Band,
    Batch,
    Either,
    Element,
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
from bindings.routines import LEVEL_1, LEVEL_2, LEVEL_3

TABLE = {routine.name: routine for routine in LEVEL_1 + LEVEL_2 + LEVEL_3}

PREAMBLE = '''"""Levels 1 to 3 of the BLAS, called as in scipy.linalg.blas. The build generates this file.

Each routine takes numpy or PyOpenCL arrays. Under its plain name, such as `gemm`, it computes in the operands' common
type. Under a name with a prefix, such as `sgemm`, it converts them to that type. Slices take the place of SciPy's
offsets and increments. Routines return what they write, and `overwrite_` arguments let them write it in place.
"""

from __future__ import annotations

from typing import Any

from ._blas import run, with_dtype
from ._typing import DType, Operand, Queue, Scalar
'''

# Where SciPy departs from the rules below.
RENAMED = {
    ("axpy", "alpha"): "a",
    ("scal", "alpha"): "a",
    ("trmm", "trans"): "trans_a",
    ("trsm", "trans"): "trans_a",
}
ALWAYS_IN_PLACE = {"swap", "scal", "copy", "axpy"}
OTHER_NAMES = {"scal": {"csscal": "C32", "zdscal": "C64"}, "rot": {"csrot": "C32", "zdrot": "C64"}}

PREFIXES = {"F32": "s", "F64": "d", "C32": "c", "C64": "z"}
DTYPES = {"F32": "float32", "F64": "float64", "C32": "complex64", "C64": "complex128"}
OPTIONS = {
    Kind.TRANSPOSE: ("int | str = 0", "0 or 'N' for the matrix, 1 or 'T' for its transpose, 2 or 'C' to conjugate too"),
    Kind.UPLO: ("int = False", "whether the lower triangle is referenced, and not the upper"),
    Kind.DIAG: ("int | str = 0", "1 or 'U' takes the diagonal to be all ones, and 0 or 'N' reads it"),
    Kind.SIDE: ("int | str = 0", "0 or 'L' has A on the left, and 1 or 'R' on the right"),
}
SIZES = {
    "m": "the number of A's rows",
    "n": "the number of A's columns",
    "k": "the number of diagonals beside the main one",
    "kl": "the number of diagonals below the main one",
    "ku": "the number of diagonals above the main one",
}


@dataclass(frozen=True)
class PythonParameter:
    name: str
    annotation: str  # with the default, if there is one
    meaning: str
    is_keyword_only: bool = False


def python_name(routine: Routine, argument: Parameter) -> str:
    return "lower" if argument.kind is Kind.UPLO else RENAMED.get((routine.name, argument.name), argument.name)


def parameters_of(routine: Routine, *kinds: Kind) -> list[Parameter]:
    return [a for a in routine.arguments if isinstance(a, Parameter) and a.kind in kinds]


def given_sizes(routine: Routine) -> list[str]:
    """SciPy asks for the sizes that band and packed storage hide. The operands' shapes give the others."""
    sizes = [size.name for size in parameters_of(routine, Kind.SIZE)]
    if any(isinstance(operand.shape, Band) for operand in routine.operands):
        return sizes if "kl" in sizes else ["k"]
    return sizes if any(isinstance(operand.shape, Packed) for operand in routine.operands) else []


def has_beta(routine: Routine) -> bool:
    return any(argument.name == "beta" for argument in routine.arguments)


def is_result(operand: Operand) -> bool:
    return operand.access is Access.WRITTEN and isinstance(operand.shape, Values)


def is_optional(routine: Routine, operand: Operand) -> bool:
    """An output that is only added to starts as zeros."""
    is_rank_update = operand.name == "a" and isinstance(operand.shape, Matrix)
    return operand.access is Access.UPDATED and (has_beta(routine) or is_rank_update)


def overwrite(routine: Routine, operand: Operand) -> str:
    if operand.access is Access.READ or isinstance(operand.shape, Values):
        return "False"
    return "True" if routine.name in ALWAYS_IN_PLACE else f"overwrite_{operand.name}"


def describe(routine: Routine, operand: Operand) -> str:
    def plain(extent: Extent) -> Extent:
        return plain(extent.then) if isinstance(extent, Either) else extent

    shape = operand.shape
    if isinstance(shape, Vector):
        text = f"a vector of length {plain(shape.length)}"
    elif isinstance(shape, Matrix):
        text = f"an {plain(shape.rows)} by {plain(shape.columns)} matrix".replace("an k", "a k")
    elif isinstance(shape, Band):
        text = "a band in LAPACK's storage, with a row for each diagonal and n columns"
    elif isinstance(shape, Packed):
        text = "a triangle, packed column by column"
    else:
        assert isinstance(shape, Values)
        text = f"{shape.count} numbers" if shape.count > 1 else "a number"
    choice = next((extent for extent in vars(shape).values() if isinstance(extent, Either)), None)
    if choice and not isinstance(shape, Band):
        text += ", if A is on the left" if choice.option == "side" else ", if there is no transpose"
    if is_optional(routine, operand):
        return f"{text}; zeros by default"
    return f"{text}; written in place if it can hold the result" if overwrite(routine, operand) == "True" else text


def python_parameters(routine: Routine) -> list[PythonParameter]:
    """An argument is keyword-only wherever SciPy has an offset or an increment before it, and so are options."""
    sizes = given_sizes(routine)
    found = [PythonParameter(size, "int", SIZES[size]) for size in sizes]
    is_late = bool(sizes) or not has_beta(routine)
    for argument in routine.arguments:
        if isinstance(argument, Operand):
            meaning = describe(routine, argument)
            if is_optional(routine, argument):
                found.append(PythonParameter(argument.name, "Operand | None = None", meaning, is_late))
            elif not is_result(argument):
                found.append(PythonParameter(argument.name, "Operand", meaning))
        elif argument.kind is Kind.SCALAR:
            name = python_name(routine, argument)
            meaning = f"a {'real ' * (argument.element is Element.REAL)}number, or a 0-d PyOpenCL array"
            default = " = 0.0" if name == "beta" else " = 1.0" if routine.name == "axpy" else ""
            found.append(PythonParameter(name, "Scalar" + default, meaning, bool(default) and is_late))
    for option in parameters_of(routine, *OPTIONS):
        found.append(PythonParameter(python_name(routine, option), *OPTIONS[option.kind], True))
    for operand in routine.operands:
        if (flag := overwrite(routine, operand)) not in ("True", "False"):
            meaning = f"write to {operand.name} itself, if it is an array that can hold the result"
            found.append(PythonParameter(flag, "int = False", meaning, True))
    found.append(PythonParameter("dtype", "DType = None", "the type to compute in, if not the operands' own", True))
    found.append(PythonParameter("queue", "Queue = None", "the PyOpenCL queue to run on, if not the operands'", True))
    return sorted(found, key=lambda parameter: parameter.is_keyword_only)


def docstring(routine: Routine, parameters: list[PythonParameter]) -> list[str]:
    results = [o.name for o in routine.operands if is_result(o)]
    results = results or [o.name for o in routine.operands if o.access is not Access.READ]
    lines = [f'"""{routine.summary}.', ""]
    if f"{routine.name}_strided_batched" in TABLE:
        lines += ["For a batch, operands have one more axis in front. An input without it is shared.", ""]
    lines += ["Args:"]
    for parameter in parameters:
        text = f"{parameter.name}: {parameter.meaning}."
        lines += textwrap.wrap(text, 110, initial_indent="    ", subsequent_indent="        ")
    where = "on the device if any operand is a PyOpenCL array"
    return [*lines, "", "Returns:", f"    {' and '.join(results).replace('result', 'The result')}, {where}.", '"""']


def function(routine: Routine) -> list[str]:
    def as_tuple(items: list[str]) -> str:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"

    parameters = python_parameters(routine)
    declared = [f"{parameter.name}: {parameter.annotation}" for parameter in parameters]
    declared.insert(sum(not parameter.is_keyword_only for parameter in parameters), "*")
    arguments = [
        f'"{routine.name}"',
        as_tuple(["None" if is_result(operand) else operand.name for operand in routine.operands]),
        as_tuple([overwrite(routine, operand) for operand in routine.operands]),
        as_tuple([python_name(routine, scalar) for scalar in parameters_of(routine, Kind.SCALAR)]),
        as_tuple([python_name(routine, option) for option in parameters_of(routine, *OPTIONS)]),
        as_tuple([f'("{size}", {size})' for size in given_sizes(routine)]),
        "dtype",
        "queue",
    ]
    body = [*docstring(routine, parameters), "return run(", *(f"    {argument}," for argument in arguments), ")"]
    header = [f"def {routine.name}(", *(f"    {parameter}," for parameter in declared), ") -> Any:"]
    return header + [f"    {line}".rstrip() for line in body]


def typed_names(routine: Routine) -> dict[str, str]:
    """The routine's names in the reference BLAS, such as isamax and dznrm2, with the type of each."""
    result = routine.operands[-1].element
    names = {}
    for type_name in (name for name in routine.types if name in PREFIXES):
        prefix = PREFIXES[type_name]
        if result is Element.REAL:
            prefix = {"c": "sc", "z": "dz"}.get(prefix, prefix)
        names[f"i{prefix}{routine.name[1:]}" if result is Element.INDEX else prefix + routine.name] = type_name
    return names | OTHER_NAMES.get(routine.name, {})


def module() -> str:
    lines, exported = [PREAMBLE.rstrip()], []
    for routine in TABLE.values():
        if all(operand.batch is Batch.NONE for operand in routine.operands):
            names = typed_names(routine)
            lines += ["", "", *function(routine), "", ""]
            lines += [f'{n} = with_dtype({routine.name}, "{n}", "{DTYPES[t]}")' for n, t in names.items()]
            exported += [routine.name, *names]
    return "\n".join([*lines, "", "__all__ = [", *(f'    "{name}",' for name in exported), "]", ""])
