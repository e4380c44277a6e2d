"""Loads the packaged library, and wraps its functions that take no arrays. ctypes releases the GIL in each call."""

from __future__ import annotations

import ctypes
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from . import _header as h
from ._errors import error_for
from ._typing import Context, FilePath

Struct = TypeVar("Struct", bound=ctypes.Structure)

# It lies beside the generated modules, even in an editable installation.
FOLDER = Path(h.__file__).resolve().parent / "_native"
SUFFIX = {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")


def declare(library: ctypes.CDLL, prototypes: dict[str, list[Any]]) -> ctypes.CDLL:
    for name, (result, *parameters) in prototypes.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


try:
    lib = declare(ctypes.CDLL(str(FOLDER / f"libtuneblas.{SUFFIX}")), h.PROTOTYPES)
except OSError as error:
    raise ImportError(f"cannot load TuneBLAS, which needs an OpenCL driver and its loader: {error}") from error

# What this process has told the library, so that the commands which it starts can be told the same.
options: dict[str, str] = {}
loaded_results: list[str] = []


def check(status: int) -> None:
    if status:
        raise error_for(status, lib.clblas_last_error().decode(errors="replace"))


def descriptor(struct: type[Struct], **members: Any) -> Struct:
    return struct(struct_size=ctypes.sizeof(struct), **members)


@cache
def enumerator(kind: str, name: str | None) -> int:
    """The value of CLBLAS_KIND_NAME in tuneblas.h. None is 0, which is always the default."""
    prefix = f"CLBLAS_{kind.upper()}_"
    values = {key.removeprefix(prefix).lower(): value for key, value in vars(h).items() if key.startswith(prefix)}
    if name is not None and str(name).lower() not in values:
        raise ValueError(f"{kind} is {name!r}, which is not one of {', '.join(map(repr, values))}")
    return 0 if name is None else int(values[name.lower()])


def set_option(name: str, value: FilePath | int | None) -> None:
    """Sets what the environment variable `name` sets, such as "TUNEBLAS_LOG". None unsets it."""
    text = "" if value is None else str(int(value)) if isinstance(value, int) else os.fspath(value)
    if "\0" in name + text:
        raise ValueError(f"{name!r} or its value holds a null character")
    check(lib.clblas_set_option(name.encode(), os.fsencode(text)))
    options[name] = text


def get_option(name: str) -> str:
    """What `set_option` has set, or else the variable, which a program may set after importing the package."""
    return options.get(name, os.environ.get(name, ""))


def load_results(path: FilePath) -> None:
    """Uses a file of tuning results, or a folder of them, from now on. A bad file loads nothing."""
    check(lib.clblas_load_results(os.fsencode(path)))
    loaded_results.append(os.path.abspath(path))


def release_context(context: Context | None = None) -> None:
    """Frees the kernels and scratch memory that the library holds for a PyOpenCL context, or for all contexts.

    Until then the library keeps the context alive. Later calls on it start afresh.
    """
    check(lib.clblas_release_context(None if context is None else context.int_ptr))
