"""The types in the package's signatures. PyOpenCL is imported only for type checkers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

if TYPE_CHECKING:
    from pyopencl import CommandQueue as CommandQueue
    from pyopencl import Context as Context
    from pyopencl.array import Array as DeviceArray
else:
    CommandQueue = Context = DeviceArray = Any

Function = TypeVar("Function", bound=Callable[..., Any])

HostArray: TypeAlias = NDArray[Any]
Operand: TypeAlias = ArrayLike | DeviceArray
Output: TypeAlias = HostArray | DeviceArray | None
Scalar: TypeAlias = complex | np.number[Any] | HostArray | DeviceArray
Queue: TypeAlias = CommandQueue | None
DType: TypeAlias = DTypeLike | None
FilePath: TypeAlias = str | PathLike[str]
Ints: TypeAlias = int | Sequence[int]
Shape: TypeAlias = tuple[int, ...]
Order: TypeAlias = Literal["C", "F"]
Activation: TypeAlias = Literal["none", "relu", "gelu", "gelu_tanh", "silu"] | None
Format: TypeAlias = Literal["int8", "e4m3", "e5m2", "q8_0", "q4_0"]
Math: TypeAlias = Literal["default", "tf32", "split", "fast_sums"] | None
