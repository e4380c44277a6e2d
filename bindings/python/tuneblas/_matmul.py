"""numpy's matmul, with a bias and an activation, as one call of clblas_gemm_ex()."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from . import _dtypes, _layouts, _library
from . import _header as h
from ._call import Call
from ._factors import INT32, PLAIN, Form, as_factor, choose_types, read_factor, read_scales, take_apart
from ._launch import Launch, Slot, slot, with_descriptor, word_of
from ._layouts import CACHE_SIZE, leading_dimension
from ._library import lib
from ._operands import View, as_array, check_output
from ._quantised import Quantised
from ._repeat import perform
from ._typing import Activation, DType, Math, Operand, Order, Output, Queue, Shape

# As in numpy, a bias that is a Python number does not widen the result, though it may make it complex.
WEAK_TYPES = {type(None): None, int: None, float: None, complex: _dtypes.COMPLEX64}

BLOCK_CODES = (h.CLBLAS_Q8_0, h.CLBLAS_Q4_0)
SCALES = ("a_scales", "b_scales")


class Plan(NamedTuple):
    """The launch, on A, B, C and any bias and scales, or else the operands whose strides it cannot describe."""

    launch: Launch | None
    unusable: frozenset[str] = frozenset()


class Product(NamedTuple):
    """Strides are given for the batch's axes, and then for a matrix's two."""

    batch: Shape
    m: int
    n: int
    k: int
    a: Shape
    b: Shape
    c: Shape
    bias: Shape
    scales: tuple[Shape | None, ...] = (None, None)  # for the batch's axes, and then for rows or for columns


@lru_cache(CACHE_SIZE)
def result_shape(a: Shape, b: Shape, out: Shape) -> Shape:
    """As in numpy, the factors' batch also broadcasts to that of `out`."""
    if not a or not b:
        raise ValueError("matmul takes no scalars: each operand needs at least one axis")
    if a[-1] != b[-2 if len(b) > 1 else 0]:
        raise ValueError(f"cannot multiply the shapes {a} and {b}: the inner lengths differ")
    try:
        batch = np.broadcast_shapes(a[:-2], b[:-2])
    except ValueError:
        raise ValueError(f"cannot multiply the shapes {a} and {b}: the batches do not broadcast") from None
    matrix = a[-2:-1] + (b[-1:] if len(b) > 1 else ())
    out_batch = out[: max(len(out) - len(matrix), 0)]
    return (out_batch if _layouts.broadcasts_to(batch, out_batch) else batch) + matrix


def as_matrices(
    a: Shape, a_strides: Shape, b: Shape, b_strides: Shape, result: Shape, c: Shape, bias: Shape
) -> Product:
    """Gives vectors their second axis, and all operands the batch's axes. `c` and `bias` are strides."""
    if len(b) == 1:
        b, b_strides, c, bias = (*b, 1), (*b_strides, 0), (*c, 0), (*bias, 0)
    if len(a) == 1:
        a, a_strides, c, bias = (1, *a), (0, *a_strides), (*c[:-1], 0, c[-1]), (*bias[:-1], 0, bias[-1])
    batch = result[: len(c) - 2]
    a_strides = _layouts.broadcast_strides(a, a_strides, batch + a[-2:])
    b_strides = _layouts.broadcast_strides(b, b_strides, batch + b[-2:])
    return Product(batch, a[-2], b[-1], a[-1], a_strides, b_strides, c, bias)


def as_one_matrix(p: Product) -> Product | None:
    """If all products share B, and their rows follow one another, one tall product is faster."""
    a_scales, b_scales = (each or (0,) * (len(p.batch) + 1) for each in p.scales)
    axes = _layouts.merge_axes((*p.batch, p.m), p.a[:-1], p.c[:-1], p.bias[:-1], a_scales)
    if not p.batch or any(p.b[:-2] + b_scales[:-1]) or len(axes) != 1 or axes[0][4] not in (0, 1):
        return None
    m, a, c, bias, scale = axes[0]
    scales = p.scales[0] and (scale,), p.scales[1] and b_scales[-1:]
    return Product((), m, p.n, p.k, (a, p.a[-1]), p.b[-2:], (c, p.c[-1]), (bias, p.bias[-1]), scales)


def factor(shape: Shape, strides: Shape, order: Order, only: Order | None) -> tuple[int, int]:
    """The transpose and the leading dimension that describe a factor. The latter is 0 if none does.

    Blocks can be described in `only` one order.
    """
    if only:
        return h.CLBLAS_NO_TRANS if only == order else h.CLBLAS_TRANS, leading_dimension(shape, strides, only)
    plain = leading_dimension(shape, strides, order)
    if plain:
        return h.CLBLAS_NO_TRANS, plain
    return h.CLBLAS_TRANS, leading_dimension(shape, strides, "F" if order == "C" else "C")


def bias_layout(p: Product) -> tuple[int, int] | None:
    """The mode and the batch stride of a bias that is a vector for each product."""
    stride = _layouts.batch_stride(p.batch, p.bias[:-2])
    if stride is None:
        return None
    if (p.m == 1 or p.bias[-2] == 0) and (p.n == 1 or p.bias[-1] == 1):
        return h.CLBLAS_BIAS_PER_COLUMN, stride
    if (p.n == 1 or p.bias[-1] == 0) and (p.m == 1 or p.bias[-2] == 1):
        return h.CLBLAS_BIAS_PER_ROW, stride
    return None


def describe_scales(p: Product, desc: h.clblas_gemm_desc) -> None:
    for scales, strides in zip((desc.a_scales, desc.b_scales), p.scales):
        if strides:
            scales.mode = h.CLBLAS_SCALES_VECTOR if strides[-1] else h.CLBLAS_SCALES_TENSOR
            scales.stride = _layouts.batch_stride(p.batch, strides[:-1])


def slots_of(desc: h.clblas_gemm_desc, shifts: Sequence[int]) -> list[Slot]:
    """The offset of blocks counts bytes, so it has a member of its own."""
    names = ["bias"] * bool(desc.bias_mode) + [name for name in SCALES if getattr(desc, name).mode]
    slots = [slot(h.clblas_gemm_desc, name, shift) for name, shift in zip("abc", shifts)]
    for i, code in enumerate((desc.a_type, desc.b_type)):
        if code in BLOCK_CODES:
            slots[i] = slots[i][0], word_of(h.clblas_gemm_desc.block_offset.offset), 0
    return slots + [slot(h.clblas_gemm_desc, name) for name in names]


def describe_batch(p: Product, desc: h.clblas_gemm_desc) -> Launch:
    """One stride for each operand describes most batches. Any other is a list of offsets."""
    strides = p.a[:-2], p.b[:-2], p.c[:-2]
    axes = _layouts.merge_axes(p.batch, *strides)
    shifts = [_layouts.lowest(p.batch, each) for each in strides]
    lists = []
    if len(axes) == 1 and min(axes[0]) >= 0:
        desc.batch_mode = h.CLBLAS_BATCH_STRIDED
        desc.batch, desc.a.stride, desc.b.stride, desc.c.stride = axes[0]
    elif axes:
        desc.batch_mode, desc.batch = h.CLBLAS_BATCH_LISTED, prod(p.batch)
        for matrix, each, shift in zip((desc.a, desc.b, desc.c), strides, shifts):
            positions = sum(index * stride for index, stride in zip(np.indices(p.batch, sparse=True), each))
            lists.append(np.ascontiguousarray(positions - shift, np.uintp))
            matrix.offsets = lists[-1].ctypes.data
    return with_descriptor(lib.clblas_gemm_ex, desc, slots_of(desc, shifts), problem=h.CLBLAS_OP_GEMM, referenced=lists)


def describe(p: Product, has_bias: bool, options: dict[str, Any]) -> Plan:
    order: Order = "C" if leading_dimension((p.m, p.n), p.c, "C") else "F"
    ldc = leading_dimension((p.m, p.n), p.c, order)
    trans_a, lda = factor((p.m, p.k), p.a, order, "C" if options["a_type"] in BLOCK_CODES else None)
    trans_b, ldb = factor((p.k, p.n), p.b, order, "F" if options["b_type"] in BLOCK_CODES else None)
    bias = bias_layout(p) if has_bias else (h.CLBLAS_BIAS_NONE, 0)
    if not (lda and ldb and ldc and bias):
        return Plan(None, frozenset(name for name, found in dict(a=lda, b=ldb, c=ldc, bias=bias).items() if not found))
    desc = _library.descriptor(h.clblas_gemm_desc, m=p.m, n=p.n, k=p.k, alpha=(1, 0), **options)
    desc.layout = h.CLBLAS_ROW_MAJOR if order == "C" else h.CLBLAS_COL_MAJOR
    desc.trans_a, desc.trans_b = trans_a, trans_b
    desc.a.ld, desc.b.ld, desc.c.ld = lda, ldb, ldc
    desc.bias_mode, desc.bias_stride = bias
    describe_scales(p, desc)
    return Plan(describe_batch(p, desc))


@lru_cache(CACHE_SIZE)
def make_plan(
    a: tuple[Shape, Shape],
    b: tuple[Shape, Shape],
    c: tuple[Shape, Shape],
    bias: Shape | None,
    scales: tuple[Shape | None, ...],
    settings: tuple[Any, ...],
) -> Plan:
    """Each matrix is given by its shape and its strides, and the bias and the scales by their strides."""
    a_type, b_type, c_type, activation, math, beta = settings
    options = {
        "type": c_type,
        "a_type": a_type,
        "b_type": b_type,
        "activation": _library.enumerator("activation", activation),
        "math": _library.enumerator("math", math),
        "beta": (beta, 0),
    }
    product = as_matrices(*a, *b, *c, (0,) * len(c[0]) if bias is None else bias)._replace(scales=scales)
    if 0 in product.batch:
        product = Product((), 0, 0, 0, (0, 0), (0, 0), (0, 0), (0, 1), tuple(each and (0,) for each in scales))
    tall = as_one_matrix(product)
    plan = describe(tall, bias is not None, options) if tall else None
    return plan if plan and plan.launch else describe(product, bias is not None, options)


def bias_strides(shape: Shape, strides: Shape, result: Shape) -> Shape:
    if not _layouts.broadcasts_to(shape, result):
        raise ValueError(f"bias has the shape {shape}, which does not broadcast to the result's, {result}")
    return _layouts.broadcast_strides(shape, strides, result)


def multiply(
    call: Call,
    a: View,
    b: View,
    bias: View | None,
    scales: Sequence[View | None],
    c: View,
    options: tuple[Any, ...],
    is_new: bool,
) -> View:
    """Returns the view that got the result: `c`, or a temporary one if `c` will not do."""
    beta = 0
    scale_strides = tuple(x and _layouts.broadcast_strides(x.shape, x.strides, x.shape) for x in scales)
    while True:
        layouts = ((view.shape, view.strides) for view in (a, b, c))
        plan = make_plan(*layouts, bias.strides if bias else None, scale_strides, (*options, beta))
        if plan.launch and call.launch(plan.launch, [x for x in (a, b, c, bias, *scales) if x], not is_new):
            return c
        a = call.dense(a) if "a" in plan.unusable else a
        b = call.dense(b) if "b" in plan.unusable else b
        if plan.launch or "c" in plan.unusable or ("bias" in plan.unusable and not is_new):
            c, is_new = call.temporary(c.shape, c.dtype), True
        if bias and "bias" in plan.unusable:
            # A bias that is no vector is what C starts as.
            call.copy(bias, c)
            bias, beta = None, 1


def product(
    call: Call, operands: Sequence[Any], transposes_b: bool, options: tuple[Any, ...], asked: DType, *forms: Form
) -> Any:
    """Quantised factors add their scales to the operands, and their forms to the settings."""
    bias, out, a_scales, b_scales = (*operands[2:], None, None)[:4]
    a_form, b_form = forms or (PLAIN, PLAIN)
    is_exact = bool(forms) or (asked is not None and np.dtype(asked) == INT32)
    left = as_factor(operands[0], a_scales, a_form, False, is_exact)
    right = as_factor(operands[1], b_scales, b_form, transposes_b, is_exact)
    if transposes_b and len(right.shape) > 2:
        raise ValueError(f"weight has the shape {right.array.shape}, but must be a matrix or a vector")
    shape = result_shape(left.shape, right.shape, getattr(out, "shape", ()))
    bias_type = WEAK_TYPES[type(bias)] if type(bias) in WEAK_TYPES else as_array(bias).dtype
    mixes = not _library.enumerator("math", options[1])
    a_type, b_type, c_type = choose_types(left, right, bias_type, getattr(out, "dtype", None), asked, mixes)
    check_output(out, shape, c_type)
    a, b = read_factor(call, left, a_type, True), read_factor(call, right, b_type, False)
    batch = shape[: len(shape) - (len(a.shape) > 1) - (len(b.shape) > 1)]
    scales = read_scales(call, left, True, batch), read_scales(call, right, False, batch)
    if bias is not None:
        bias = call.read(as_array(bias), c_type)
        bias.shape, bias.strides = shape, bias_strides(bias.shape, bias.strides, shape)
    c = call.output(out, shape, c_type)
    codes = left.code(a_type), right.code(b_type), h.CLBLAS_I32 if c_type == INT32 else _dtypes.code(c_type)
    is_new = out is None or c.array is None
    return call.deliver(multiply(call, a, b, bias, scales, c, (*codes, *options), is_new), out)


def perform_quantised(a: Any, b: Any, bias: Any, out: Any, settings: tuple[Any, ...], queue: Queue) -> Any:
    (a, a_scales, a_form), (b, b_scales, b_form) = take_apart(a), take_apart(b)
    return perform(product, (a, b, bias, out, a_scales, b_scales), (*settings, a_form, b_form), queue)


def matmul(
    a: Operand | Quantised,
    b: Operand | Quantised,
    out: Output = None,
    *,
    bias: Operand | None = None,
    activation: Activation = None,
    math: Math = None,
    dtype: DType = None,
    queue: Queue = None,
) -> Any:
    """Computes activation(a @ b + bias), by the rules of numpy.matmul for vectors, batches and broadcasting.

    Args:
        a: a vector, a matrix or a batch of matrices, as a PyOpenCL array or anything that numpy.asarray takes.
            It may also be `Quantised`.
        b: the same.
        out: a numpy or PyOpenCL array for the result, which may overlap the operands.
        bias: what to add. It broadcasts to the result's shape, and is fastest as one row or one column.
        activation: "relu", "gelu", "gelu_tanh" or "silu", for real types.
        math: "tf32" allows float32 factors to be rounded to 11 significant bits, where that is faster.
            "split" allows float32 and complex64 factors to be split into two float16 values, which hold 22 bits.
            "fast_sums" allows sums of fp8 to stay in a tensor core, which keeps fewer bits than float32.
        dtype: the result's type. By default it is the operands' common type, or float64 for integers. Two
            8-bit `Quantised` factors give float32, or the exact int32 for int8 without scales.
        queue: the PyOpenCL queue to run on. By default it is the operands', or the default device's.

    Returns:
        `out` if given; else a PyOpenCL array if any operand is one, without waiting for it; else a numpy array.
    """
    settings = (False, (activation, math), dtype)
    if isinstance(a, Quantised) or isinstance(b, Quantised):
        return perform_quantised(a, b, bias, out, settings, queue)
    return perform(product, (a, b, bias, out), settings, queue)


def linear(
    input: Operand | Quantised,
    weight: Operand | Quantised,
    bias: Operand | None = None,
    *,
    activation: Activation = None,
    math: Math = None,
    dtype: DType = None,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Computes activation(input @ weight.T + bias), as torch.nn.functional.linear does. See `matmul` for the rest."""
    settings = (True, (activation, math), dtype)
    if isinstance(input, Quantised) or isinstance(weight, Quantised):
        return perform_quantised(input, weight, bias, out, settings, queue)
    return perform(product, (input, weight, bias, out), settings, queue)
