"""The exported functions, and the calls of the host BLAS that have their signatures."""

from __future__ import annotations

from dataclasses import dataclass

from bindings.arguments import Access, Element, Kind, Operand, Parameter, Values
from bindings.cblas.names import REAL_TYPES, Function, Interface
from bindings.clblast.text import block, call

C_TYPES = {"F32": "float", "F64": "double", "C32": "float _Complex", "C64": "double _Complex"}
OPTIONS = (Kind.LAYOUT, Kind.SIDE, Kind.UPLO, Kind.TRANSPOSE, Kind.DIAG)
POINTER = "const void *"


@dataclass(frozen=True)
class BlasParameter:
    """A parameter of a BLAS function."""

    name: str
    kind: str  # an offload_kind of call.h
    field: str  # its place in an offload_call
    cblas_type: str


def scalar(function: Function, parameter: Parameter) -> BlasParameter:
    is_real = parameter.element is Element.REAL or not function.is_complex
    c_type = C_TYPES[REAL_TYPES[function.type]] if is_real else POINTER
    return BlasParameter(parameter.name, "REAL" if is_real else "COMPLEX", parameter.name, c_type)


def parameters(function: Function) -> list[BlasParameter]:
    """CBLAS's parameters. A function's result is the last."""
    found = []
    for argument in function.routine.arguments:
        if isinstance(argument, Operand):
            field = f"operands[{function.routine.operands.index(argument)}]"
            is_value = argument.shape == Values() and argument.access is Access.READ
            c_type = C_TYPES[function.type] if is_value else POINTER
            found.append(BlasParameter(argument.name, "POINTER", f"{field}.data", c_type))
            if argument.step:
                kind = "INCREMENT" if argument.step.kind is Kind.INCREMENT else "LEADING_DIMENSION"
                found.append(BlasParameter(argument.step.name, kind, f"{field}.step", "int64_t"))
        elif argument.kind is Kind.SCALAR:
            found.append(scalar(function, argument))
        else:
            c_type = "int" if argument.kind in OPTIONS else "int64_t"
            found.append(BlasParameter(argument.name, argument.kind.name, argument.name, c_type))
    return found


def passed(function: Function, is_fortran: bool) -> list[BlasParameter]:
    return [p for p in parameters(function) if not (is_fortran and p.kind == "LAYOUT")]


def string_lengths(function: Function, is_fortran: bool) -> list[str]:
    """Fortran's hidden arguments. Callers in C omit them, so they are passed on as 1 but never read."""
    return ["1" for p in passed(function, is_fortran) if is_fortran and p.cblas_type == "int"]


def result_types(function: Function, interface: Interface) -> tuple[str, str]:
    """The type that the symbol returns, and the type that the device computes."""
    last = function.routine.operands[-1]
    if last.name != "result" or interface.returns_by_pointer(function):
        return "void", "void"
    if last.element is Element.INDEX:
        return "int64_t", "cl_uint"
    computed = C_TYPES[REAL_TYPES[function.type] if last.element is Element.REAL else function.type]
    return "float" if function.name == "sdsdot" else computed, computed


def signature(function: Function, interface: Interface) -> dict[str, str]:
    """The type of each parameter of the symbol, by name."""
    types = [(p.name, p.cblas_type) for p in passed(function, interface.is_fortran)]
    if result_types(function, interface)[0] != "void":
        types.pop()
    if function.name == "sdsdot":
        types.insert(1, ("addend", "float"))
    if interface.is_fortran and function.routine.name in ("dotu", "dotc"):
        # A BLAS with f2c's convention takes one pointer more, for the result. It must receive them all.
        types.append(("spare", POINTER))
    return {name: POINTER if interface.is_fortran else c_type for name, c_type in types}


def host_call(function: Function, interface: Interface, arguments: list[str]) -> list[str]:
    lengths = string_lengths(function, interface.is_fortran)
    types = [*signature(function, interface).values(), *["size_t"] * len(lengths)]
    returned = result_types(function, interface)[0]
    head = "return " * (returned != "void") + "((host_type *)host)"
    return [*call(f"typedef {returned} host_type", types, ";"), *call(head, arguments + lengths, ";")]


def products(function: Function, interface: Interface) -> str:
    """An expression for at least the number of products that a level-3 call takes."""
    integer = "int64_t" if interface.is_wide else "int32_t"
    sizes = {
        p.name: f"*(const {integer} *){p.name}" if interface.is_fortran else f"({integer}){p.name}"
        for p in parameters(function)
        if p.kind == "SIZE"
    }
    m, n = sizes.get("m", sizes["n"]), sizes["n"]
    return f"(uint64_t){m} * {n} * {sizes.get('k', f'offload_max({m}, {n})')}"


def entry(function: Function, interface: Interface) -> list[str]:
    name, types = interface.symbol(function), signature(function, interface)
    returned, computed = result_types(function, interface)
    addresses = ["&" * (types.get(p.name) != POINTER) + p.name for p in passed(function, interface.is_fortran)]
    result = "" if returned == "void" else " result"
    if function.name == "sdsdot":
        result = f" (float)({'*(const float *)' * interface.is_fortran}addend + result)"
    is_timed = function.level == 3
    work, timer = ("timer.products", "&timer") if is_timed else ("0", "NULL")
    dispatch = [
        *([f"{computed} result = 0;"] if result else []),
        f"const void *arguments[] = {{{', '.join(addresses)}}};",
        f"host = offload_dispatch(&symbol_{name}, OFFLOAD_CALLER, arguments, {timer});",
        "if (!host)",
        f"    return{result};",
    ]
    body = [
        *(["offload_timer timer;", "timer.is_running = false;"] if is_timed else []),
        *([f"timer.products = {products(function, interface)};"] if is_timed else []),
        f"offload_pointer host = offload_shortcut(&symbol_{name}, OFFLOAD_CALLER, {work});",
        *block(["if (!host)"], dispatch),
        *host_call(function, interface, list(types)),
        *(["if (timer.is_running)", "    offload_host_returned(&timer);"] if is_timed else []),
    ]
    return block(call(f"OFFLOAD_EXPORT {returned} {name}", (f"{t} {p}" for p, t in types.items())), body)


def host_caller(function: Function, interface: Interface) -> list[str]:
    """A function that gives the host BLAS a part of a level-3 call."""

    def argument(parameter: BlasParameter) -> str:
        field = f"call->{parameter.field}"
        if parameter.kind == "POINTER":
            return field
        if parameter.kind in ("REAL", "COMPLEX"):
            parts = f"({C_TYPES[REAL_TYPES[function.type]]}[]){{{field}[0], {field}[1]}}"
            return parts if interface.is_fortran or parameter.kind == "COMPLEX" else f"{field}[0]"
        if not interface.is_fortran:
            return field
        if parameter.cblas_type == "int":
            return f"offload_letter(OFFLOAD_{parameter.kind}, {field})"
        return f"offload_fortran_integer(&(int64_t){{{field}}}, call)"

    head = f"static void {host_caller_name(function, interface)}(offload_pointer host, const offload_call *call)"
    return block([head], host_call(function, interface, [argument(p) for p in passed(function, interface.is_fortran)]))


def host_caller_name(function: Function, interface: Interface) -> str:
    return f"call_{'fortran' if interface.is_fortran else 'cblas'}_{function.name}"
