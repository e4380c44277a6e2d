"""A convolution's two gradients, with the arguments of torch.nn.grad, and the transposed convolution."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from ._call import Call
from ._convolution import Options, check_shape, given_arrays, hashable, measure_layer, per_axis, run_pass, with_rank
from ._repeat import perform
from ._typing import Activation, DType, Ints, Math, Operand, Output, Queue, Shape


def as_shape(name: str, sizes: Sequence[int]) -> Shape:
    shape = tuple(map(operator.index, sizes))
    if not all(0 <= size < 2**62 for size in shape):
        raise ValueError(f"{name} is {shape}, which is not a shape")
    return shape


def find_data_gradient(call: Call, operands: Sequence[Any], input_size: Shape, layout: Any, options: Any) -> Any:
    weight, gradient = given_arrays(operands, 2)
    layer = measure_layer(input_size, weight.shape, *layout)
    check_shape("grad_output", gradient, layer.shapes["output"])
    return run_pass(call, layer, "image", {"weights": weight, "output": gradient}, operands[-1], Options(*options))


def find_weights_gradient(call: Call, operands: Sequence[Any], weight_size: Shape, layout: Any, options: Any) -> Any:
    image, gradient = given_arrays(operands, 2)
    layer = measure_layer(image.shape, weight_size, *layout)
    check_shape("grad_output", gradient, layer.shapes["output"])
    return run_pass(call, layer, "weights", {"image": image, "output": gradient}, operands[-1], Options(*options))


def conv_backward_data(
    input_size: Sequence[int],
    weight: Operand,
    grad_output: Operand,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
    *,
    channels_last: bool = False,
    beta: float = 0.0,
    math: Math = None,
    dtype: DType = None,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Computes the gradient of a convolution's input from its output's, as torch.nn.grad.conv2d_input does.

    `input_size` is the shape of the input, and so of the result. With `beta`, that many times `out` is added to the
    result. See `conv` for the other arguments.
    """
    layout = (hashable(stride), hashable(padding), hashable(dilation)), groups, channels_last
    settings = as_shape("input_size", input_size), layout, (None, math, dtype, float(beta))
    return perform(find_data_gradient, (weight, grad_output, out), settings, queue)


def conv_backward_weights(
    input: Operand,
    weight_size: Sequence[int],
    grad_output: Operand,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
    *,
    channels_last: bool = False,
    beta: float = 0.0,
    math: Math = None,
    dtype: DType = None,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Computes the gradient of a convolution's weights from its output's, as torch.nn.grad.conv2d_weight does.

    `weight_size` is the shape of the weights, and so of the result. With `beta`, that many times `out` is added to the
    result, so `beta=1` accumulates the gradients of several batches. See `conv` for the other arguments.
    """
    layout = (hashable(stride), hashable(padding), hashable(dilation)), groups, channels_last
    settings = as_shape("weight_size", weight_size), layout, (None, math, dtype, float(beta))
    return perform(find_weights_gradient, (input, grad_output, out), settings, queue)


def transposed_shape(source: Shape, weight: Shape, output_padding: Any, layout: Any) -> Shape:
    """That of the image from which the forward convolution would give `source`."""
    window, groups, is_last = layout
    rank = len(weight) - 2
    if not 1 <= rank <= 3 or len(source) not in (rank + 1, rank + 2):
        raise ValueError(f"input and weight have the shapes {source} and {weight}, unfit for 1 to 3 spatial axes")
    if isinstance(window[1], str):
        raise ValueError(f"padding is {window[1]!r}, but a transposed convolution takes only sizes")
    names = "stride", "padding", "dilation", "output_padding"
    sizes = [per_axis(name, value, rank) for name, value in zip(names, (*window, output_padding), strict=True)]
    lengths, taps = (source[-rank - 1 : -1], weight[1:-1]) if is_last else (source[-rank:], weight[2:])
    extents = []
    for length, filter_length, stride, padding, dilation, added in zip(lengths, taps, *sizes, strict=True):
        if added >= max(stride, 1):
            raise ValueError(f"output_padding is {output_padding}, but must be less than the stride")
        extents.append((length - 1) * stride + (filter_length - 1) * dilation + 1 + added - 2 * padding)
    if min(extents) < 1:
        raise ValueError(f"padding is {window[1]}, which leaves nothing of the result")
    if operator.index(groups) < 1 or weight[0] % groups:
        raise ValueError(f"groups is {groups}, which does not divide the {weight[0]} input channels of weight")
    channels = weight[-1 if is_last else 1] * operator.index(groups)
    return source[: -rank - 1] + ((*extents, channels) if is_last else (channels, *extents))


def spread(call: Call, operands: Sequence[Any], output_padding: Any, layout: Any, options: Any) -> Any:
    source, weight, bias = given_arrays(operands, 2)
    layer = measure_layer(transposed_shape(source.shape, weight.shape, output_padding, layout), weight.shape, *layout)
    check_shape("input", source, layer.shapes["output"])
    check_shape("bias", bias, (layer.geometry.channels,))
    inputs = {"output": source, "weights": weight, "bias": bias}
    return run_pass(call, layer, "image", inputs, operands[-1], Options(*options))


def conv_transpose(
    input: Operand,
    weight: Operand,
    bias: Operand | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
    *,
    channels_last: bool = False,
    activation: Activation = None,
    math: Math = None,
    dtype: DType = None,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Computes activation(the transposed convolution + bias), as torch.nn.functional.conv_transpose2d does.

    `weight` has the shape (input channels, result channels // groups, *filter_extents), and with `channels_last` its
    second axis comes last. `output_padding`, which is less than the stride, lengthens each axis of the result at its
    end. See `conv` for the other arguments.
    """
    layout = (hashable(stride), hashable(padding), hashable(dilation)), groups, channels_last
    settings = hashable(output_padding), layout, (activation, math, dtype)
    return perform(spread, (input, weight, bias, out), settings, queue)


conv_transpose1d = with_rank(conv_transpose, 1)
conv_transpose2d = with_rank(conv_transpose, 2)
conv_transpose3d = with_rank(conv_transpose, 3)
