"""Runs a routine, and makes repeated calls on PyOpenCL arrays cheap.

What a routine does depends only on its settings, and on its operands' shapes, strides and types. If it needed no
temporary buffer and no transfer, its launches are kept. The next such call only puts its own buffers into them.
"""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ._call import Call
from ._chain import Chain
from ._launch import Launch
from ._layouts import CACHE_SIZE
from ._operands import buffer_of

# It takes the call, the operands, and the settings.
Routine = Callable[..., Any]


class CapturedCall(NamedTuple):
    """Arrays go by their positions: first the operands that are given, and then those that the call made."""

    made: Sequence[tuple[Any, ...]]  # the arguments of Chain.new_array() after the allocator
    steps: Sequence[tuple[Launch, Sequence[tuple[int, ...]]]]  # each slot, with its array and that array's itemsize
    results: Sequence[int]


captured_calls: dict[tuple[Any, ...], CapturedCall] = {}


def capture_call(call: Call, operands: Sequence[Any], result: Any) -> CapturedCall:
    arrays = [x for x in (*operands, *call.made) if x is not None]
    positions = {id(array): position for position, array in enumerate(arrays)}
    steps = []
    for launch, views in call.steps:
        slots = []
        for (buffer_at, offset_at, shift), view in zip(launch.slots, views):
            itemsize = view.dtype.itemsize
            shift += view.offset - view.array.offset // itemsize
            slots.append((buffer_at, offset_at, shift, positions[id(view.array)], itemsize))
        steps.append((launch, slots))
    made = [(array.shape, array.strides, array.dtype, array.size) for array in call.made]
    return CapturedCall(made, steps, [positions[id(each)] for each in (result if type(result) is tuple else (result,))])


def replay(captured: CapturedCall, chain: Chain, arrays: list[Any]) -> Any:
    """Returns None if the output overlaps an operand this time. Only new arrays have been written by then."""
    made, steps, results = captured
    for arguments in made:
        arrays.append(chain.new_array(arrays[0].allocator, *arguments))
    for launch, slots in steps:
        filled = launch.blank()
        for buffer_at, offset_at, shift, position, itemsize in slots:
            array = arrays[position]
            filled[buffer_at] = buffer_of(array)
            filled[offset_at] = array.offset // itemsize + shift
        if not chain.submit(launch, filled, True):
            return None
    if len(results) == 1:
        return chain.hand_over(arrays[results[0]])
    return tuple([chain.hand_over(arrays[position]) for position in results])


def perform(routine: Routine, operands: Sequence[Any], settings: tuple[Any, ...], queue: Any, scalars: Any = ()) -> Any:
    """In place of a queue, `explain` passes a partial function that makes its own kind of call."""
    if type(queue) is partial:
        with queue(operands, scalars) as call:
            return routine(call, operands, *settings)
    key, captured, arrays = look_up(routine, operands, settings)
    if captured:
        chain = Chain(queue, arrays, scalars)
        try:
            result = replay(captured, chain, arrays)
        finally:
            if chain.event:
                chain.close()
        if result is not None:
            return result
    # A captured call tells the operands apart by identity, so an array that is given twice is given as two views.
    distinct = [copy.copy(x) if key and any(x is y for y in operands[i + 1 :]) else x for i, x in enumerate(operands)]
    with Call(queue, operands, scalars) as call:
        result = routine(call, distinct, *settings)
    if key and call.is_repeatable:
        if len(captured_calls) >= CACHE_SIZE:
            captured_calls.clear()
        captured_calls[key] = capture_call(call, distinct, result)
    return result


def look_up(routine: Routine, operands: Sequence[Any], settings: tuple[Any, ...]) -> tuple[Any, Any, list[Any]]:
    """The key, its captured call if there is one, and the operands that are given.

    There is no key unless all of those are PyOpenCL arrays.
    """
    module = sys.modules.get("pyopencl.array")
    if module is None:
        return None, None, []
    array_type, arrays, parts = module.Array, [], [routine, settings]
    for x in operands:
        if x is None:
            parts.append(None)
        elif isinstance(x, array_type) and not (x.offset and x.offset % x.dtype.itemsize):
            parts += x.shape, x.strides, x.dtype
            arrays.append(x)
        else:
            return None, None, []
    key = tuple(parts)
    try:
        return key, captured_calls.get(key), arrays
    except TypeError:
        return None, None, []
