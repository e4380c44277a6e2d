#!/usr/bin/env python3
"""Measures what the Python package adds to a repeated call on PyOpenCL arrays, in microseconds.

The peer is the C function with the arguments that the package gave it. It is called through ctypes, whose own cost is
measured on a function that does nothing, and counted against the package. The queue is held while calls are timed, or
the slower contender would also pay for waking an idle device. A time is the calling thread's, and the median of
interleaved rounds. New results come from a memory pool.
"""

import ctypes
import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl.array as cla
import pyopencl.tools
import tuneblas
from tuneblas import _chain, _library, _opencl, blas

CALLS, ROUNDS, N = 50, 51, 16


def last_c_call(routine: Callable[[], Any]) -> tuple[Any, tuple[Any, ...], Any]:
    """The C function, its arguments up to the queue, and the routine's result, which keeps their buffers alive."""
    found = []
    enqueue = _chain.Chain.enqueue

    def noting(self: _chain.Chain, function: Callable[..., int], *arguments: Any) -> int:
        found.append((function, arguments))
        return enqueue(self, function, *arguments)

    _chain.Chain.enqueue = noting  # type: ignore[method-assign]
    try:
        result = routine()
    finally:
        _chain.Chain.enqueue = enqueue  # type: ignore[method-assign]
    return *found[-1], result


def bare_call(function: Any, arguments: tuple[Any, ...], release: Any, is_chained: bool) -> Callable[[], None]:
    """A call that updates an array waits for the event of the call before."""
    events = [ctypes.c_void_p(), ctypes.c_void_p()]
    first, second = map(ctypes.byref, events)
    function(*arguments, 0, None, first)
    forth = (*arguments, int(is_chained), first if is_chained else None, second)
    back = (*arguments, int(is_chained), second if is_chained else None, first)
    turns = itertools.cycle([(forth, events[0]), (back, events[1])])

    def call() -> None:
        all_arguments, earlier = next(turns)
        function(*all_arguments)
        release(earlier)

    return call


def doing_nothing(function: Any) -> Any:
    """clblas_version() ignores its arguments, so with another function's prototype it shows ctypes' cost alone."""
    return ctypes.CFUNCTYPE(function.restype, *function.argtypes)(("clblas_version", _library.lib))


def measure(name: str, routine: Callable[[], Any], expected: Any) -> None:
    function, arguments, result = last_c_call(routine)
    np.testing.assert_allclose(result.get(), expected, rtol=1e-4, atol=1e-4)
    release = _opencl.cl.clReleaseEvent
    is_chained = routine() is result
    contenders = [routine, bare_call(function, arguments, release, is_chained)]
    contenders.append(bare_call(doing_nothing(function), arguments, doing_nothing(release), is_chained))
    rounds: list[list[float]] = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for contender, times in zip(contenders, rounds):
            gate = pyopencl.UserEvent(result.context)
            pyopencl.enqueue_barrier(result.queue, [gate])
            start = time.thread_time()
            for _ in range(CALLS):
                contender()
            times.append((time.thread_time() - start) / CALLS * 1e6)
            gate.set_status(pyopencl.command_execution_status.COMPLETE)
            result.queue.finish()
    package, through_ctypes, only_ctypes = map(statistics.median, rounds)
    in_c = through_ctypes - only_ctypes
    print(f"{name:32} {package:8.1f} {in_c:8.1f} {package - in_c:8.1f}")


def main() -> None:
    queue, random = tuneblas.get_queue(), np.random.default_rng(0)
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    m, v = random.standard_normal((N, N), np.float32), random.standard_normal(N, np.float32)
    arrays: list[Any] = [cla.to_device(queue, array, allocator=pool) for array in (m, m, v, v)]
    a, c, x, y = arrays
    image, weight = a.reshape(1, 1, N, N), x[:1].reshape(1, 1, 1, 1)
    print(f"{tuneblas.get_device().name}\n{'call':32} {'Python':>8} {'C':>8} {'added':>8}")
    measure("matmul(a, b, out=c)", lambda: tuneblas.matmul(a, a, out=c), m @ m)
    measure("matmul(a, b)", lambda: tuneblas.matmul(a, a), m @ m)
    measure(
        "linear(x, w, b, activation=...)", lambda: tuneblas.linear(a, a, x, activation="relu"), (m @ m.T + v).clip(0)
    )
    measure("permute(a)", lambda: tuneblas.permute(a), m.T)
    measure("conv2d(image, weight)", lambda: tuneblas.conv2d(image, weight), m[None, None] * v[0])
    measure("blas.axpy(x, y)", lambda: blas.axpy(x, y), 2 * v)
    measure("blas.dot(x, y)", lambda: blas.dot(x, x), v @ v)
    measure("blas.gemv(1, a, x)", lambda: blas.gemv(1.0, a, x), m @ v)
    measure("blas.gemm(1, a, b)", lambda: blas.gemm(1.0, a, a), m @ m)
    measure("blas.gemm(..., overwrite_c=True)", lambda: blas.gemm(1.0, a, a, 0.0, c, overwrite_c=True), m @ m)


if __name__ == "__main__":
    main()
