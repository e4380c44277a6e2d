"""Convolution, im2col and col2im, with the arguments of torch.nn.functional."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Iterable, Sequence
from functools import lru_cache, wraps
from math import prod
from typing import Any, NamedTuple, cast

from . import _dtypes, _layouts, _library
from . import _header as h
from ._call import Call
from ._launch import Launch, slot, with_arguments, with_descriptor
from ._layouts import CACHE_SIZE
from ._library import descriptor, lib
from ._operands import View, as_array, check_output
from ._repeat import perform
from ._typing import Activation, DType, Function, Ints, Math, Operand, Output, Queue, Shape


class Geometry(NamedTuple):
    conv: h.clblas_conv  # for a dense image
    batch: Shape  # empty if the image has no such axis
    channels: int  # of all groups
    output: Shape


def hashable(value: Any) -> Any:
    return value if type(value) in (int, tuple, str) or not isinstance(value, Iterable) else tuple(value)


def per_axis(name: str, value: Any, rank: int) -> Shape:
    try:
        values = tuple(map(operator.index, value if isinstance(value, tuple) else (value,)))
    except TypeError:
        raise TypeError(f"{name} is {value!r}, but must be an integer, or one for each spatial axis") from None
    if not all(0 <= each < 2**62 for each in values):
        raise ValueError(f"{name} is {value}, which is negative or too large")
    if len(values) not in (1, rank):
        raise ValueError(f"{name} is {value}, but must be one size, or one for each of the {rank} spatial axes")
    return values * (rank // len(values))


def paddings(padding: Any, filter_shape: Shape, strides: Shape, dilations: Shape) -> tuple[Shape, Shape]:
    """Before and after each axis. As in PyTorch, "same" puts an odd element after."""
    if padding == "same":
        if set(strides) != {1}:
            raise ValueError('padding="same" needs a stride of 1')
        totals = [dilation * max(length - 1, 0) for length, dilation in zip(filter_shape, dilations, strict=True)]
        return tuple(total // 2 for total in totals), tuple(total - total // 2 for total in totals)
    if isinstance(padding, str) and padding != "valid":
        raise ValueError(f'padding is {padding!r}, but must be "valid", "same" or sizes')
    both = per_axis("padding", 0 if padding == "valid" else padding, len(filter_shape))
    return both, both


@lru_cache(CACHE_SIZE)
def measure(image: Shape, filter_shape: Shape, window: tuple[Any, Any, Any], groups: int, is_last: bool) -> Geometry:
    """`window` is the stride, the padding and the dilation, as the caller gave them."""
    rank = len(filter_shape)
    if not 1 <= rank <= 3:
        raise ValueError(f"the filter has {rank} spatial axes, but must have 1, 2 or 3")
    if len(image) not in (rank + 1, rank + 2):
        raise ValueError(f"the image has the shape {image}, but must have {rank + 2} axes, or one less with no batch")
    batch, one = image[: -rank - 1], image[-rank - 1 :]
    channels, extents = (one[-1], one[:-1]) if is_last else (one[0], one[1:])
    if operator.index(groups) < 1 or channels % groups:
        raise ValueError(f"groups is {groups}, which does not divide the image's {channels} channels")
    strides, dilations = per_axis("stride", window[0], rank), per_axis("dilation", window[2], rank)
    conv = descriptor(h.clblas_conv, rank=rank, batch=prod(batch), groups=groups, channels=channels // groups)
    conv.layout = h.CLBLAS_CHANNELS_LAST if is_last else h.CLBLAS_CHANNELS_FIRST
    conv.input, conv.filter, conv.stride, conv.dilation = extents, filter_shape, strides, dilations
    conv.pad_before, conv.pad_after = paddings(window[1], filter_shape, strides, dilations)
    sizes = descriptor(h.clblas_conv_sizes)
    _library.check(lib.clblas_conv_measure(ctypes.byref(conv), ctypes.byref(sizes)))
    return Geometry(conv, batch, channels, tuple(sizes.output[:rank]))


def is_dense(shape: Shape, strides: Shape) -> bool:
    return 0 in shape or _layouts.is_dense(shape, strides)


def dense(call: Call, view: View) -> View:
    return view if is_dense(view.shape, view.strides) else call.dense(view)


def describe_image(call: Call, image: View, geometry: Geometry) -> tuple[View, h.clblas_conv]:
    """The library reads an image with any positive strides where it lies."""
    if is_dense(image.shape, image.strides):
        return image, geometry.conv
    if any(stride <= 0 and length > 1 for length, stride in zip(image.shape, image.strides, strict=True)):
        return call.dense(image), geometry.conv
    conv = h.clblas_conv.from_buffer_copy(geometry.conv)
    strides = [max(stride, 1) for stride in image.strides]
    conv.image_batch_stride = strides.pop(0) if geometry.batch else 0
    conv.image_channel_stride = strides.pop(-1 if conv.layout == h.CLBLAS_CHANNELS_LAST else 0)
    conv.image_strides = tuple(strides)
    return image, conv


def compute(call: Call, launch: Launch, inputs: Sequence[View], out: Any, shape: Shape, reads_out: bool = False) -> Any:
    """Launches on `out` itself if it is dense and overlaps no input, or else on a temporary buffer."""
    dtype = inputs[0].dtype
    check_output(out, shape, dtype)
    target = call.read(out, dtype) if reads_out else call.output(out, shape, dtype)
    if not (is_dense(shape, target.strides) and call.launch(launch, [target, *inputs], may_overlap=True)):
        target = call.dense(target) if reads_out else call.temporary(shape, dtype)
        call.launch(launch, [target, *inputs])
    return call.deliver(target, out)


class Layer(NamedTuple):
    geometry: Geometry
    shapes: dict[str, Shape]  # of the image, the weights and the output, by their names in clblas_conv_desc


class Options(NamedTuple):
    activation: Activation
    math: Math
    dtype: DType
    beta: float = 0.0


def measure_layer(image: Shape, weight: Shape, window: Any, groups: int, is_last: bool) -> Layer:
    if not 3 <= len(weight) <= 5:
        raise ValueError(f"weight has the shape {weight}, but must have 3, 4 or 5 axes")
    filters, *rest = weight
    channels, filter_shape = (rest[-1], rest[:-1]) if is_last else (rest[0], rest[1:])
    geometry = measure(image, tuple(filter_shape), window, groups, is_last)
    if channels * groups != geometry.channels or filters % groups:
        fit = f"unfit for {geometry.channels} channels with groups={groups}"
        axes = "*extents, channels // groups" if is_last else "channels // groups, *extents"
        raise ValueError(f"weight has the shape {weight}, {fit}; its axes are (filters, {axes})")
    output = geometry.batch + ((*geometry.output, filters) if is_last else (filters, *geometry.output))
    return Layer(geometry, {"image": image, "weights": weight, "output": output})


def check_shape(name: str, array: Any, shape: Shape) -> None:
    if array is not None and array.shape != shape:
        raise ValueError(f"{name} has the shape {array.shape}, but must have {shape}")


PASSES = {  # by the tensor that each writes
    "output": (lib.clblas_conv_forward, h.CLBLAS_OP_CONV),
    "image": (lib.clblas_conv_backward_data, h.CLBLAS_OP_CONV_BACKWARD_DATA),
    "weights": (lib.clblas_conv_backward_weights, h.CLBLAS_OP_CONV_BACKWARD_WEIGHTS),
}


def run_pass(call: Call, layer: Layer, written: str, inputs: dict[str, Any], out: Any, options: Options) -> Any:
    """`inputs` go by their names in clblas_conv_desc, and those that are absent are None."""
    if options.beta and out is None:
        raise ValueError(f"beta is {options.beta}, but there is no out for it to multiply")
    arrays = {name: array for name, array in inputs.items() if array is not None}
    dtype = _dtypes.promote((array.dtype for array in arrays.values()), options.dtype)
    conv = layer.geometry.conv
    desc = descriptor(h.clblas_conv_desc, type=_dtypes.code(dtype), filters=layer.shapes["weights"][0] // conv.groups)
    desc.activation = _library.enumerator("activation", options.activation)
    desc.math, desc.beta = _library.enumerator("math", options.math), options.beta
    views = {name: call.read(array, dtype) for name, array in arrays.items()}
    if "image" in views:
        views["image"], conv = describe_image(call, views["image"], layer.geometry)
    desc.conv = ctypes.addressof(conv)
    function, operation = PASSES[written]
    slots = [slot(h.clblas_conv_desc, name) for name in (written, *views)]
    launch = with_descriptor(function, desc, slots, problem=operation, referenced=conv)
    ready = [view if name == "image" else dense(call, view) for name, view in views.items()]
    return compute(call, launch, ready, out, layer.shapes[written], reads_out=bool(options.beta))


def given_arrays(operands: Sequence[Any], required: int) -> list[Any]:
    """The operands but for `out`, which comes last. Only the first few are required."""
    return [x if x is None and i >= required else as_array(x) for i, x in enumerate(operands[:-1])]


def convolve(call: Call, operands: Sequence[Any], window: Any, groups: int, is_last: bool, options: Any) -> Any:
    image, weight, bias, residual = given_arrays(operands, 2)
    layer = measure_layer(image.shape, weight.shape, window, groups, is_last)
    check_shape("bias", bias, weight.shape[:1])
    check_shape("residual", residual, layer.shapes["output"])
    inputs = {"image": image, "weights": weight, "bias": bias, "residual": residual}
    return run_pass(call, layer, "output", inputs, operands[-1], Options(*options))


def conv(
    input: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
    *,
    channels_last: bool = False,
    residual: Operand | None = None,
    activation: Activation = None,
    math: Math = None,
    dtype: DType = None,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Computes activation(the input correlated with the weights + bias + residual), as torch.nn.functional.conv2d does.

    The weights' shape gives the number of spatial axes, from 1 to 3. conv1d, conv2d and conv3d insist on theirs.

    Args:
        input: images of the shape (batch, channels, *extents), or one without the batch's axis.
        weight: filters of the shape (filters, channels // groups, *filter_extents).
        bias: a number for each filter.
        stride: the step between output positions: one for all spatial axes, or one for each.
        padding: the zeros at both ends of an axis, given likewise; or "valid" or "same".
        dilation: the step between a filter's elements, given likewise.
        groups: into how many independent groups the channels and the filters are split.
        channels_last: whether the channels are the last axis of input, weight and the result, and not the second.
        residual: an array of the result's shape, such as the input of a ResNet's block. It may be `out`.
        activation: "relu", "gelu", "gelu_tanh" or "silu".
        math: "tf32" allows float32 operands to be rounded to 11 significant bits, where that is faster.
            "split" allows them to be split into two float16 values, as in `matmul`.
        dtype: the real type to compute in, if not the operands' common one.
        out: a numpy or PyOpenCL array for the result.
        queue: the PyOpenCL queue to run on.

    Returns:
        The shape (batch, filters, *output_extents): in `out`, or on the device if any operand is there.
    """
    window = hashable(stride), hashable(padding), hashable(dilation)
    settings = window, groups, channels_last, (activation, math, dtype)
    return perform(convolve, (input, weight, bias, residual, out), settings, queue)


def with_rank(function: Function, rank: int) -> Function:
    name = f"{function.__name__}{rank}d"

    @wraps(function)
    def checked(input: Any, weight: Any, *arguments: Any, **keywords: Any) -> Any:
        weight = as_array(weight)
        if len(weight.shape) != rank + 2:
            raise ValueError(f"weight has the shape {weight.shape}, but {name} needs {rank + 2} axes")
        return function(input, weight, *arguments, **keywords)

    checked.__name__ = checked.__qualname__ = name
    return cast(Function, checked)


conv1d = with_rank(conv, 1)
conv2d = with_rank(conv, 2)
conv3d = with_rank(conv, 3)


def measure_columns(image: Shape, size: Any, window: Any) -> tuple[Geometry, Shape]:
    """As in PyTorch, one number for the filter's size stands for two spatial axes."""
    filter_shape = per_axis("kernel_size", size, max(len(size), 1) if isinstance(size, tuple) else 2)
    geometry = measure(image, filter_shape, window, 1, False)
    return geometry, (*geometry.batch, geometry.channels * prod(filter_shape), prod(geometry.output))


def gather_columns(call: Call, operands: Sequence[Any], kernel_size: Any, window: Any) -> Any:
    array = as_array(operands[0])
    geometry, shape = measure_columns(array.shape, kernel_size, window)
    dtype = _dtypes.promote([array.dtype])
    image, conv = describe_image(call, call.read(array, dtype), geometry)
    arguments = [_dtypes.code(dtype), ctypes.pointer(conv), 0, 0, 0, 0]
    launch = with_arguments(lib.clblas_im2col, arguments, [(4, 5, 0), (2, 3, 0)], problem=h.CLBLAS_OP_IM2COL)
    return compute(call, launch, [image], operands[1], shape)


def add_columns(call: Call, operands: Sequence[Any], sizes: tuple[Any, Any], window: Any) -> Any:
    array = as_array(operands[0])
    rank = max([len(size) for size in sizes if isinstance(size, tuple)] or [2]) or 1
    extents, filter_shape = per_axis("output_size", sizes[0], rank), per_axis("kernel_size", sizes[1], rank)
    if len(array.shape) not in (2, 3):
        raise ValueError(f"input has the shape {array.shape}, but must have 3 axes, or 2 with no batch")
    shape = (*array.shape[:-2], array.shape[-2] // max(prod(filter_shape), 1), *extents)
    geometry, expected = measure_columns(shape, filter_shape, window)
    if array.shape != expected:
        raise ValueError(f"input has the shape {array.shape}, but images of the shape {shape} give {expected}")
    dtype = _dtypes.promote([array.dtype])
    arguments = [_dtypes.code(dtype), ctypes.pointer(geometry.conv), 0, 0, 0.0, 0, 0]
    launch = with_arguments(lib.clblas_col2im, arguments, [(5, 6, 0), (2, 3, 0)], problem=h.CLBLAS_OP_COL2IM)
    return compute(call, launch, [dense(call, call.read(array, dtype))], operands[1], shape)


def im2col(
    input: Operand,
    kernel_size: Ints,
    dilation: Ints = 1,
    padding: Ints = 0,
    stride: Ints = 1,
    *,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Copies what a filter meets at each of its positions into a column, as torch.nn.functional.unfold does.

    `input` has the shape (batch, channels, *extents), with a spatial axis for each size in `kernel_size`, or two if
    that is one number. The result has the shape (batch, channels * filter elements, positions). Both may lack the
    batch's axis. See `conv` for the other arguments.
    """
    window = hashable(stride), hashable(padding), hashable(dilation)
    return perform(gather_columns, (input, out), (hashable(kernel_size), window), queue)


def col2im(
    input: Operand,
    output_size: Ints,
    kernel_size: Ints,
    dilation: Ints = 1,
    padding: Ints = 0,
    stride: Ints = 1,
    *,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Adds up columns into images of the extents `output_size`, as torch.nn.functional.fold does.

    It is the adjoint of `im2col`: each element of an image is the sum of the elements that would be copied from it.
    """
    window = hashable(stride), hashable(padding), hashable(dilation)
    return perform(add_columns, (input, out), ((hashable(output_size), hashable(kernel_size)), window), queue)


unfold = im2col
fold = col2im
