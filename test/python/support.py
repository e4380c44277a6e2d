"""Operands for the tests. Their values are small integers, so results are exact in every type."""

import subprocess
import sys
import textwrap

import numpy as np


def integers(random, shape, dtype=np.float32):
    values = random.integers(-3, 4, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * random.integers(-3, 4, shape)
    return np.array(values).astype(dtype)


def scattered(random, array):
    """A view with the array's values, whose axes are reordered, padded, stepped or reversed in memory at random."""
    order = random.permutation(array.ndim) if random.random() < 0.5 else np.arange(array.ndim)
    steps = random.choice([1, 1, 1, 1, 1, 2, -1], array.ndim)
    lengths = [array.shape[axis] * abs(step) for axis, step in zip(order, steps)]
    memory = np.full([length + random.choice([0, 0, 4]) for length in lengths], 77, array.dtype)
    view = memory[(*(slice(length) for length in lengths), ...)][(*(slice(None, None, step) for step in steps), ...)]
    view = view.transpose(np.argsort(order))
    view[...] = array
    return view


def owner(view):
    while view.base is not None and isinstance(view.base, np.ndarray):
        view = view.base
    return view


def to_device(queue, view):
    """The same view of a copy of all its memory on the device."""
    import pyopencl.array

    memory = owner(view)
    whole = pyopencl.array.to_device(queue, memory.reshape(-1, order="A").view(np.uint8))
    offset = view.ctypes.data - memory.ctypes.data if view.size else 0
    return pyopencl.array.Array(
        queue, view.shape, view.dtype, data=whole.base_data, offset=offset, strides=view.strides
    )


def to_host(array):
    """Unlike Array.get(), this takes any strides. The view's owner is the whole buffer."""
    if not hasattr(array, "base_data"):
        return array
    import pyopencl

    if not array.size:
        return np.empty(array.shape, array.dtype)
    memory = np.empty(array.base_data.size, np.uint8)
    pyopencl.enqueue_copy(array.queue, memory, array.base_data, wait_for=array.events)
    return np.ndarray(array.shape, array.dtype, memory, array.offset, array.strides)


def assert_same(found, expected):
    found, expected = np.asarray(to_host(found)), np.asarray(expected)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(found, expected)


def run_python(code, **keywords):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, timeout=300, **keywords
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
