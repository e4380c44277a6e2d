"""Translates tuneblas.h into ctypes, so that no constant, layout or prototype is written twice."""

from __future__ import annotations

import re
from collections.abc import Iterator

SCALAR_TYPES = {
    "char": "c_char",
    "int": "c_int",
    "double": "c_double",
    "size_t": "c_size_t",
    "ptrdiff_t": "c_ssize_t",
    "cl_bool": "c_uint32",
    "cl_uint": "c_uint32",
    "cl_ulong": "c_uint64",
    "clblas_status": "c_int32",
    **dict.fromkeys(("cl_mem", "cl_event", "cl_command_queue", "cl_context", "cl_device_id"), "c_void_p"),
}

ENUM = re.compile(r"\benum \{([^}]*)\} ?(\w*);")
STRUCT = re.compile(r"\btypedef struct \{([^}]*)\} (\w+);")
FUNCTION = re.compile(r"\b(clblas_status |const char \*)(clblas_\w+)\(([^)]*)\);")
DECLARATION = re.compile(r"(?:const )?(\w+) (.+)")
DECLARATOR = re.compile(r"(\**)(?:const \*)?(\w+)(?:\[(\d+)\])?")


def members(declaration: str, types: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The names and types that a declaration such as `size_t m, n, lengths[8]` declares."""
    parts = DECLARATION.fullmatch(declaration.strip())
    for text in parts[2].split(",") if parts else [""]:
        declarator = DECLARATOR.fullmatch(text.strip())
        if not parts or not declarator or not (declarator[1] or parts[1] in types):
            raise ValueError(f"tuneblas.h: cannot translate `{declaration.strip()}`")
        is_pointer, name, length = declarator.groups()
        element = "ctypes.c_void_p" if is_pointer else types[parts[1]]
        yield name, f"{element} * {length}" if length else element


def translate(header: str) -> str:
    code = " ".join(re.sub(r"/\*.*?\*/", " ", header, flags=re.DOTALL).split())
    types = {name: f"ctypes.{ctype}" for name, ctype in SCALAR_TYPES.items()}
    lines = ['"""tuneblas.h in terms of ctypes. The build generates this file."""', "", "import ctypes"]
    lines += ["from typing import Any", ""]
    for body, name in ENUM.findall(code):
        lines += [enumerator.strip() for enumerator in body.split(",") if enumerator.strip()]
        types[name] = "ctypes.c_int"
    for body, name in STRUCT.findall(code):
        lines += ["", "", f"class {name}(ctypes.Structure):", "    _fields_ = ["]
        for declaration in body.split(";")[:-1]:
            lines += [f'        ("{member}", {ctype}),' for member, ctype in members(declaration, types)]
        lines += ["    ]"]
        types[name] = name
    lines += ["", "", "# Each function's result, and then its parameters.", "PROTOTYPES: dict[str, list[Any]] = {"]
    for result, name, parameters in FUNCTION.findall(code):
        lines += [f'    "{name}": [', f"        ctypes.{'c_char_p' if 'char' in result else 'c_int32'},"]
        for parameter in parameters.split(",") if parameters != "void" else []:
            lines += [f"        {'ctypes.c_void_p' if '*' in c else c}," for _, c in members(parameter, types)]
        lines += ["    ],"]
    return "\n".join([*lines, "}", ""])
