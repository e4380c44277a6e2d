"""Which kernel a call gets. The routine goes through its usual steps, on a call that enqueues nothing."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import _commands, _devices
from . import _header as h
from ._call import Call
from ._launch import Launch
from ._library import descriptor, lib

SOURCES = {value: name.split("_")[-1].lower() for name, value in vars(h).items() if name.startswith("CLBLAS_SOURCE_")}


@dataclass(frozen=True)
class Choice:
    """The kernel that a call gets: a family, with a value for each of its parameters.

    Attributes:
        source: where the choice comes from: "user" for your own tuning, "builtin", "architecture", "imported" or
            "default". It is "none" if the call has nothing to compute.
        reason: the same in more words, which may change.
        workspace_bytes: the temporary memory that the call uses on the device.
    """

    family: str
    parameters: dict[str, int]
    source: str
    reason: str
    workspace_bytes: int


class Answered(Exception):
    """Ends the routine at its launch."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice


def parameters_in(text: str) -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"(\w+)=(-?\d+)", text)}


def ask_command(flags: Sequence[str], queue: int) -> Choice:
    """Most BLAS routines have no descriptor for clblas_explain()."""
    output = _commands.run(["explain", *flags], _devices.device_of(queue))[0]
    lines = dict(re.findall(r"^(\w+): +(.*)$", output, re.MULTILINE))
    family, _, parameters = lines["config"].partition(" ")
    return Choice(family, parameters_in(parameters), lines["source"], lines["reason"], int(lines["scratch"].split()[0]))


def as_descriptor(operation: int, arguments: Any) -> Any:
    if operation not in (h.CLBLAS_OP_IM2COL, h.CLBLAS_OP_COL2IM):
        return arguments
    names = ["image", "image_offset", "columns", "columns_offset"]
    names = names if operation == h.CLBLAS_OP_IM2COL else [*names[2:], "beta", *names[:2]]
    members = dict(zip(names, arguments[2:]), type=arguments[0], conv=ctypes.addressof(arguments[1].contents))
    return ctypes.byref(descriptor(h.clblas_im2col_desc, **members))


class DryCall(Call):
    def enqueue(self, function: Callable[..., int], *arguments: Any) -> int:
        return h.CLBLAS_SUCCESS

    def submit(self, launch: Launch, filled: Any, may_overlap: bool) -> bool:
        if launch.problem is None:
            return True
        if not launch.problem:
            raise Answered(Choice("", {}, "none", "there is nothing to compute", 0))
        if not isinstance(launch.problem, int):
            raise Answered(ask_command(launch.problem, self.handle))
        if launch.set_scalars:
            launch.set_scalars(filled, self.scalars)
        found = descriptor(h.clblas_choice)
        status = lib.clblas_explain(
            launch.problem, as_descriptor(launch.problem, filled), self.handle, ctypes.byref(found)
        )
        if not self.is_accepted(status, may_overlap):
            return False
        family, parameters, reason = (
            t.decode(errors="replace") for t in (found.family, found.parameters, found.reason)
        )
        raise Answered(Choice(family, parameters_in(parameters), SOURCES[found.source], reason, found.workspace_bytes))


def explain(routine: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Choice:
    """Tells which kernel `routine(*arguments, **keywords)` gets, and why. It builds, runs and changes nothing.

    Example:
        tuneblas.explain(tuneblas.matmul, a, b, activation="gelu")
        tuneblas.explain(tuneblas.blas.trsm, 1.0, a, b, lower=True)

    For a convolution that calls GEMM, the kernel is that of its largest product.
    """
    if not getattr(routine, "__module__", "").startswith(f"{__package__}.") or not callable(routine):
        raise TypeError(f"explain takes one of the package's routines, such as tuneblas.matmul, and not {routine!r}")
    try:
        routine(*arguments, **keywords | {"queue": partial(DryCall, keywords.get("queue"))})
    except Answered as answer:
        return answer.choice
    raise TypeError(f"{routine!r} launches no kernel")
