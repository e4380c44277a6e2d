#!/usr/bin/env python3
"""Times numpy's `a @ b` without and with the offload library, in turns."""

from __future__ import annotations

import argparse
import ctypes
import importlib
import mmap
import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any

SIZES = "8192,5000,4096,3000,2048,1500,1024,700,512,384,256,200,128,100,64,48,32,24,16"
TYPES = {"fp32": ("float32", "sgemm"), "fp64": ("float64", "dgemm")}
TURN_SECONDS = 0.01


def address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


class Binding:
    """The word in which the dynamic linker has stored the GEMM that numpy calls.

    Two processes differ by more than 10% through the places of their threads and arrays alone. So both sides run in
    one, and the host's side gets the address that the linker would have stored without the preload.
    """

    def __init__(self, numpy: Any, type_name: str) -> None:
        dtype, gemm = TYPES[type_name]
        numpy.ones((4, 4), dtype) @ numpy.ones((4, 4), dtype)
        path = str(next(Path(numpy.__file__).parent.glob("*core/_multiarray_umath*.so")))
        module, process = ctypes.CDLL(path), ctypes.CDLL(None)
        spellings = [f"{prefix}cblas_{gemm}{suffix}" for prefix in ("scipy_", "") for suffix in ("64_", "")]
        symbol = next(name for name in spellings if hasattr(module, name))
        self.sides = [address_of(module[symbol]), address_of(process[symbol])]
        for line in Path("/proc/self/maps").read_text().splitlines():
            span, access, *_, file = line.split(maxsplit=5)
            if file != os.path.realpath(path) or access not in ("r--p", "rw-p"):
                continue
            begin, end = (int(text, 16) for text in span.split("-"))
            offset = ctypes.string_at(begin, end - begin).find(self.sides[1].to_bytes(8, sys.byteorder))
            if offset >= 0:
                process.mprotect(ctypes.c_void_p(begin), end - begin, mmap.PROT_READ | mmap.PROT_WRITE)
                self.word = ctypes.c_uint64.from_address(begin + offset)
                return
        sys.exit(f"numpy does not call {symbol} through the dynamic linker")


class Product:
    def __init__(self, numpy: Any, type_name: str, size: int) -> None:
        generator = numpy.random.default_rng(size)
        self.numpy = numpy
        self.a, self.b = (generator.random((size, size), TYPES[type_name][0]) for _ in range(2))
        self.a -= 0.5
        self.weights = generator.uniform(-1, 1, size)
        self.expected = self.weigh(self.a, self.weigh(self.b, self.weights))

    def weigh(self, matrix: Any, vector: Any) -> Any:
        return self.numpy.einsum("ij,j->i", matrix, vector)  # in fp64, and without BLAS

    def time(self, seconds: float, least_calls: int = 1) -> float:
        """The median time of a product, each into a fresh array."""
        a, b = self.a, self.b
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < least_calls or time.perf_counter() < end:
            self.c = None
            start = time.perf_counter()
            self.c = a @ b
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def is_right(self) -> bool:
        """Whether the last product's row sums, under random weights, are as close as rounding explains."""
        error = abs(self.weigh(self.c, self.weights) - self.expected).max()
        return bool(error < self.numpy.finfo(self.a.dtype).eps * len(self.a) ** 1.5)


def compare(product: Product, binding: Binding, options: argparse.Namespace) -> tuple[list[float], bool]:
    """The times of the host, of the preloaded library, and of its first call; and whether the results are right."""
    binding.word.value = binding.sides[1]
    first = product.time(0)
    # The library stays on the host until the set-up pays, so it needs some calls to settle.
    product.time(min(options.settle, 300 * first), 2)
    rounds = options.rounds if first > 5 * TURN_SECONDS else 5 * options.rounds
    times: list[list[float]] = [[], []]
    is_right = True
    for number in range(rounds):
        for address, column in zip(binding.sides, times, strict=True):
            binding.word.value = address
            column.append(product.time(TURN_SECONDS))
            if number == rounds - 1:
                is_right &= product.is_right()
    return [*(statistics.median(column) for column in times), first], is_right


def main() -> None:
    library = Path(os.environ.get("BUILD", Path(__file__).parents[2] / "build")) / "lib/libtuneblas_cblas.so"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--library", type=Path, default=library, help="what to preload")
    parser.add_argument("--sizes", type=lambda text: list(map(int, text.split(","))), default=SIZES, help="of a side")
    parser.add_argument("--types", nargs="+", choices=list(TYPES), default=list(TYPES), help="of the elements")
    parser.add_argument("--rounds", type=int, default=2, help="turns of each side; five times as many if short")
    parser.add_argument("--settle", type=float, default=0.6, help="the most seconds of untimed calls of each size")
    options = parser.parse_args()
    if not options.library.is_file():
        parser.error(f"{options.library} does not exist: run make")
    if options.rounds < 1 or min(options.sizes) < 2:
        parser.error("--rounds must be at least 1, and each size at least 2")
    preload = str(options.library.resolve())
    if os.environ.get("LD_PRELOAD") != preload:
        os.execve(sys.executable, [sys.executable, *sys.argv], {**os.environ, "LD_PRELOAD": preload})
    numpy = importlib.import_module("numpy")
    print("type,size,host_us,preloaded_us,first_preloaded_us,speed_up,result")
    status = 0
    for name in options.types:
        binding = Binding(numpy, name)
        for size in options.sizes:
            times, is_right = compare(Product(numpy, name, size), binding, options)
            columns = ",".join(f"{1e6 * seconds:.2f}" for seconds in times)
            print(f"{name},{size},{columns},{times[0] / times[1]:.2f},{'right' if is_right else 'WRONG'}", flush=True)
            status |= not is_right
    sys.exit(status)


if __name__ == "__main__":
    main()
