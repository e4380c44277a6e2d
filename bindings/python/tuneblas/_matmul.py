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
from ._launch import Launch, slot, with_descriptor
from ._layouts import CACHE_SIZE, leading_dimension
from ._library import lib
from ._operands import View, as_array, check_output
from ._repeat import perform
from ._typing import Activation, DType, Math, Operand, Order, Output, Queue, Shape

# As in numpy, a bias that is a Python number does not widen the result, though it may make it complex.
WEAK_TYPES = {type(None): None, int: None, float: None, complex: _dtypes.COMPLEX64}


class Plan(NamedTuple):
    """The launch, on A, B, C and the bias, or else the names of the operands whose strides it cannot describe."""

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


def choose_types(a: Any, b: Any, bias: Any, out: Any, asked: DType) -> tuple[np.dtype[Any], np.dtype[Any]]:
    """The types of the factors and of the result. They differ only where 16-bit factors give float32."""
    result = _dtypes.promote((a, b) if bias is None else (a, b, bias), asked)
    if asked is None and result.itemsize == 2 and out is not None and out.itemsize > 2:
        result = _dtypes.FLOAT32
    is_widened = result == _dtypes.FLOAT32 and a == b and a.itemsize == 2 and a.name in _dtypes.CODES
    return (_dtypes.promote((a,)) if is_widened else result), result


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
    axes = _layouts.merge_axes((*p.batch, p.m), p.a[:-1], p.c[:-1], p.bias[:-1])
    if not p.batch or any(p.b[:-2]) or len(axes) != 1:
        return None
    m, a, c, bias = axes[0]
    return Product((), m, p.n, p.k, (a, p.a[-1]), p.b[-2:], (c, p.c[-1]), (bias, p.bias[-1]))


def factor(shape: Shape, strides: Shape, order: Order) -> tuple[int, int]:
    """The transpose and the leading dimension that describe a factor. The latter is 0 if none does."""
    plain = leading_dimension(shape, strides, order)
    if plain:
        return h.CLBLAS_NO_TRANS, plain
    return h.CLBLAS_TRANS, leading_dimension(shape, strides, "F" if order == "C" else "C")


def bias_layout(p: Product) -> tuple[int, int] | None:
    """The mode and the batch stride of a bias that is a vector for each product."""
    axes = _layouts.merge_axes(p.batch, p.bias[:-2])
    stride = axes[0][1] if axes else 0
    if len(axes) > 1 or stride < 0:
        return None
    if (p.m == 1 or p.bias[-2] == 0) and (p.n == 1 or p.bias[-1] == 1):
        return h.CLBLAS_BIAS_PER_COLUMN, stride
    if (p.n == 1 or p.bias[-1] == 0) and (p.m == 1 or p.bias[-2] == 1):
        return h.CLBLAS_BIAS_PER_ROW, stride
    return None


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
    slots = [slot(h.clblas_gemm_desc, name, shift) for name, shift in zip(("a", "b", "c", "bias"), (*shifts, 0))]
    return with_descriptor(lib.clblas_gemm_ex, desc, slots, problem=h.CLBLAS_OP_GEMM, referenced=lists)


def describe(p: Product, has_bias: bool, options: dict[str, Any]) -> Plan:
    order: Order = "C" if leading_dimension((p.m, p.n), p.c, "C") else "F"
    ldc = leading_dimension((p.m, p.n), p.c, order)
    (trans_a, lda), (trans_b, ldb) = factor((p.m, p.k), p.a, order), factor((p.k, p.n), p.b, order)
    bias = bias_layout(p) if has_bias else (h.CLBLAS_BIAS_NONE, 0)
    if not (lda and ldb and ldc and bias):
        return Plan(None, frozenset(name for name, found in dict(a=lda, b=ldb, c=ldc, bias=bias).items() if not found))
    desc = _library.descriptor(h.clblas_gemm_desc, m=p.m, n=p.n, k=p.k, alpha=(1, 0), **options)
    desc.layout = h.CLBLAS_ROW_MAJOR if order == "C" else h.CLBLAS_COL_MAJOR
    desc.trans_a, desc.trans_b = trans_a, trans_b
    desc.a.ld, desc.b.ld, desc.c.ld = lda, ldb, ldc
    desc.bias_mode, desc.bias_stride = bias
    return Plan(describe_batch(p, desc))


@lru_cache(CACHE_SIZE)
def make_plan(
    a: tuple[Shape, Shape],
    b: tuple[Shape, Shape],
    c: tuple[Shape, Shape],
    bias: Shape | None,
    settings: tuple[Any, ...],
) -> Plan:
    """Each matrix is given by its shape and its strides, and the bias by its strides."""
    dtype, c_dtype, activation, math, beta = settings
    options = {
        "type": _dtypes.code(dtype),
        "c_type": 0 if c_dtype == dtype else _dtypes.code(c_dtype),
        "activation": _library.enumerator("activation", activation),
        "math": _library.enumerator("math", math),
        "beta": (beta, 0),
    }
    product = as_matrices(*a, *b, *c, (0,) * len(c[0]) if bias is None else bias)
    if 0 in product.batch:
        product = Product((), 0, 0, 0, (0, 0), (0, 0), (0, 0), (0, 1))
    tall = as_one_matrix(product)
    plan = describe(tall, bias is not None, options) if tall else None
    return plan if plan and plan.launch else describe(product, bias is not None, options)


def bias_strides(shape: Shape, strides: Shape, result: Shape) -> Shape:
    if not _layouts.broadcasts_to(shape, result):
        raise ValueError(f"bias has the shape {shape}, which does not broadcast to the result's, {result}")
    return _layouts.broadcast_strides(shape, strides, result)


def multiply(call: Call, a: View, b: View, bias: View | None, c: View, options: tuple[Any, ...], is_new: bool) -> View:
    """Returns the view that got the result: `c`, or a temporary one if `c` will not do."""
    beta = 0
    while True:
        settings = (a.dtype, c.dtype, *options, beta)
        layouts = ((view.shape, view.strides) for view in (a, b, c))
        plan = make_plan(*layouts, bias.strides if bias else None, settings)
        if plan.launch and call.launch(plan.launch, [a, b, c, bias] if bias else [a, b, c], not is_new):
            return c
        a = call.dense(a) if "a" in plan.unusable else a
        b = call.dense(b) if "b" in plan.unusable else b
        if plan.launch or "c" in plan.unusable or ("bias" in plan.unusable and not is_new):
            c, is_new = call.temporary(c.shape, c.dtype), True
        if bias and "bias" in plan.unusable:
            # A bias that is no vector is what C starts as.
            call.copy(bias, c)
            bias, beta = None, 1


def product(call: Call, operands: Sequence[Any], transposes_b: bool, options: tuple[Any, ...], asked: DType) -> Any:
    a, b, bias, out = operands
    a, b = as_array(a), as_array(b)
    if transposes_b and len(b.shape) > 2:
        raise ValueError(f"weight has the shape {b.shape}, but must be a matrix or a vector")
    shape = result_shape(a.shape, b.shape[::-1] if transposes_b else b.shape, getattr(out, "shape", ()))
    bias_type = WEAK_TYPES[type(bias)] if type(bias) in WEAK_TYPES else as_array(bias).dtype
    factor_type, result_type = choose_types(a.dtype, b.dtype, bias_type, getattr(out, "dtype", None), asked)
    check_output(out, shape, result_type)
    a, b = call.read(a, factor_type), call.read(b, factor_type)
    if transposes_b:
        b.shape, b.strides = b.shape[::-1], b.strides[::-1]
    if bias is not None:
        bias = call.read(as_array(bias), result_type)
        bias.shape, bias.strides = shape, bias_strides(bias.shape, bias.strides, shape)
    c = call.output(out, shape, result_type)
    return call.deliver(multiply(call, a, b, bias, c, options, out is None or c.array is None), out)


def matmul(
    a: Operand,
    b: Operand,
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
        b: the same.
        out: a numpy or PyOpenCL array for the result, which may overlap the operands.
        bias: what to add. It broadcasts to the result's shape, and is fastest as one row or one column.
        activation: "relu", "gelu", "gelu_tanh" or "silu", for real types.
        math: "tf32" allows float32 factors to be rounded to 11 significant bits, where that is faster.
            "split" allows float32 and complex64 factors to be split into two float16 values, which hold 22 bits.
        dtype: the result's type. By default it is the operands' common type, or float64 for integers.
        queue: the PyOpenCL queue to run on. By default it is the operands', or the default device's.

    Returns:
        `out` if given; else a PyOpenCL array if any operand is one, without waiting for it; else a numpy array.
    """
    return perform(product, (a, b, bias, out), (False, (activation, math), dtype), queue)


def linear(
    input: Operand,
    weight: Operand,
    bias: Operand | None = None,
    *,
    activation: Activation = None,
    math: Math = None,
    dtype: DType = None,
    out: Output = None,
    queue: Queue = None,
) -> Any:
    """Computes activation(input @ weight.T + bias), as torch.nn.functional.linear does. See `matmul` for the rest."""
    return perform(product, (input, weight, bias, out), (True, (activation, math), dtype), queue)
