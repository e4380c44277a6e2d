"""A call of a C function, complete but for its buffers, their offsets and its scalars."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

# Where a buffer and its offset go among the arguments, and what is added to the offset.
Slot = tuple[int, int, int]


class Launch(NamedTuple):
    function: Callable[..., int]  # the queue, the wait list and the event follow its arguments
    blank: Callable[[], Any]  # gives a copy of the arguments, as a list or as a descriptor's words
    slots: Sequence[Slot]
    problem: Any = None  # for `explain`: a clblas_operation or its command's arguments; None for a step on the way
    set_scalars: Callable[[Any, Sequence[Any]], None] | None = None
    referenced: Any = None  # the memory that the arguments point to


def with_arguments(function: Any, arguments: Sequence[Any], slots: Sequence[Slot], **rest: Any) -> Launch:
    """Numbers are converted once, which halves the cost of each call."""
    kinds = getattr(function, "argtypes", ())
    converted = [kind(x) if type(x) is int else x for kind, x in zip(kinds, arguments)] or list(arguments)
    return Launch(function, converted.copy, slots, **rest)


def with_descriptor(function: Any, desc: ctypes.Structure, slots: Sequence[Slot], **rest: Any) -> Launch:
    """Buffers and offsets are as wide as a size_t, so a descriptor can be filled in like a list."""
    words = ctypes.c_size_t * (ctypes.sizeof(desc) // ctypes.sizeof(ctypes.c_size_t))
    return Launch(function, partial(words.from_buffer_copy, desc), slots, **rest)


def word_of(member_offset: int) -> int:
    return member_offset // ctypes.sizeof(ctypes.c_size_t)


def slot(struct: Any, name: str, shift: int = 0) -> Slot:
    """That of a descriptor's member: a struct with a buffer and an offset, or a buffer that has a NAME_offset."""
    member, kind = getattr(struct, name), dict(struct._fields_)[name]
    if issubclass(kind, ctypes.Structure):
        places = member.offset + kind.buffer.offset, member.offset + kind.offset.offset
    else:
        places = member.offset, getattr(struct, f"{name}_offset").offset
    return word_of(places[0]), word_of(places[1]), shift
