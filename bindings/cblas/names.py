"""Which routines of the table the reference BLAS has, and what its functions and symbols are called."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bindings import routines
from bindings.arguments import Argument, Element, Kind, Parameter, Routine

LETTERS = {"F32": "s", "F64": "d", "C32": "c", "C64": "z"}
REAL_TYPES = {"F32": "F32", "F64": "F64", "C32": "F32", "C64": "F64"}

STANDARD = {
    1: "rotg rotmg rot rotm swap scal copy axpy dot dotu dotc nrm2 asum iamax",
    2: "gemv gbmv hemv hbmv hpmv symv sbmv spmv trmv tbmv tpmv trsv tbsv tpsv "
    "ger geru gerc her hpr her2 hpr2 syr spr syr2 spr2",
    3: "gemm symm hemm syrk herk syr2k her2k trmm trsm",
}


@dataclass(frozen=True)
class Function:
    """A routine in one type, such as dgemm."""

    name: str
    routine: Routine
    level: int
    type: str
    has_float_vectors: bool = False  # dsdot and sdsdot, which compute in F64

    @property
    def is_complex(self) -> bool:
        return self.type != REAL_TYPES[self.type]


@dataclass(frozen=True)
class Interface:
    """One way to spell and call every function."""

    prefix: str
    is_fortran: bool
    is_wide: bool  # its integers have 64 bits

    def symbol(self, function: Function) -> str:
        suffix = "64_" * self.is_wide
        if self.is_fortran:
            return f"{self.prefix}{function.name}_{suffix}"
        return f"{self.prefix}cblas_{function.name}{'_sub' * self.returns_by_pointer(function)}{suffix}"

    def returns_by_pointer(self, function: Function) -> bool:
        return not self.is_fortran and function.routine.name in ("dotu", "dotc")


# numpy's wheels have 64-bit integers and SciPy's 32. Both took the prefix in 2024.
INTERFACES = [
    Interface(prefix, is_fortran, is_wide)
    for prefix in ("", "scipy_")
    for is_wide in (False, True)
    for is_fortran in (True, False)
]


def with_real_scalars(routine: Routine) -> Routine:
    def real(argument: Argument) -> Argument:
        is_scalar = isinstance(argument, Parameter) and argument.kind is Kind.SCALAR
        return replace(argument, element=Element.REAL) if is_scalar else argument

    return replace(routine, arguments=[real(argument) for argument in routine.arguments])


def functions_of(routine: Routine, level: int, type_name: str) -> Iterator[Function]:
    letter, real_letter = LETTERS[type_name], LETTERS[REAL_TYPES[type_name]]
    plain = Function(letter + routine.name, routine, level, type_name)
    mixed = replace(plain, name=letter + real_letter + routine.name, routine=with_real_scalars(routine))
    if routine.name == "iamax":
        yield replace(plain, name=f"i{letter}amax")
    elif plain.is_complex and routine.name in ("nrm2", "asum"):
        yield replace(plain, name=real_letter + plain.name)
    elif plain.is_complex and routine.name == "rot":
        yield mixed
    else:
        yield plain
    if plain.is_complex and routine.name == "scal":
        yield mixed
    if plain.name == "ddot":
        yield from (replace(plain, name=name, has_float_vectors=True) for name in ("dsdot", "sdsdot"))


def standard_routines() -> list[tuple[int, Routine]]:
    table = {routine.name: routine for level in routines.LEVELS.values() for routine in level}
    return [(level, table[name]) for level, names in STANDARD.items() for name in names.split()]


def functions() -> list[Function]:
    return [
        function
        for level, routine in standard_routines()
        for type_name in LETTERS
        if type_name in routine.types
        for function in functions_of(routine, level, type_name)
    ]
