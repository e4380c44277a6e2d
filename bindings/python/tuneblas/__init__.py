"""Tuned BLAS routines for OpenCL devices, on numpy and PyOpenCL arrays.

    import tuneblas
    y = tuneblas.matmul(x, w, bias=b, activation="gelu")

numpy arrays are copied to the default device and back. PyOpenCL arrays are used where they lie, and a call on them
returns without waiting. `tuneblas.blas` has levels 1 to 3 of the BLAS, as in scipy.linalg.blas.
"""

from . import _library, blas
from ._convolution import col2im, conv, conv1d, conv2d, conv3d, fold, im2col, unfold
from ._devices import Device, devices, get_device, get_queue, set_device
from ._errors import ArgumentError, Error, OutOfMemoryError, UnsupportedError
from ._explain import Choice, explain
from ._gradients import (
    conv_backward_data,
    conv_backward_weights,
    conv_transpose,
    conv_transpose1d,
    conv_transpose2d,
    conv_transpose3d,
)
from ._library import load_results, release_context, set_option
from ._matmul import linear, matmul
from ._permute import permute
from ._quantised import Quantised, quantise
from ._tuning import Progress, prepare, record, tune

__version__: str = _library.lib.clblas_version().decode()

__all__ = [
    "ArgumentError",
    "Choice",
    "Device",
    "Error",
    "OutOfMemoryError",
    "Progress",
    "Quantised",
    "UnsupportedError",
    "blas",
    "col2im",
    "conv",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_backward_data",
    "conv_backward_weights",
    "conv_transpose",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "devices",
    "explain",
    "fold",
    "get_device",
    "get_queue",
    "im2col",
    "linear",
    "load_results",
    "matmul",
    "permute",
    "prepare",
    "quantise",
    "record",
    "release_context",
    "set_device",
    "set_option",
    "tune",
    "unfold",
]
