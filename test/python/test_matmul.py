import math

import numpy as np
import pytest
import tuneblas
from support import assert_same, integers, owner, scattered, to_device, to_host

SHAPES = [
    ((5, 7), (7, 3)),
    ((7,), (7, 3)),
    ((5, 7), (7,)),
    ((7,), (7,)),
    ((2, 5, 7), (2, 7, 3)),
    ((2, 5, 7), (7, 3)),
    ((5, 7), (2, 7, 3)),
    ((7,), (2, 7, 3)),
    ((2, 5, 7), (7,)),
    ((2, 1, 5, 7), (3, 7, 3)),
    ((1, 1), (1, 1)),
    ((0, 7), (7, 3)),
    ((5, 0), (0, 3)),
    ((0,), (0,)),
    ((0, 5, 7), (7, 3)),
    ((2, 0, 5, 7), (2, 1, 7, 3)),
]


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES)
def test_follows_numpy(random, a_shape, b_shape):
    a, b = integers(random, a_shape), integers(random, b_shape)
    found = tuneblas.matmul(a, b)
    assert type(found) is type(a @ b)
    assert_same(found, a @ b)


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES)
def test_any_strides_on_either_side(random, queue, a_shape, b_shape):
    for _ in range(12):
        a, b = (scattered(random, integers(random, shape)) for shape in (a_shape, b_shape))
        expected = np.asarray(a @ b)
        out = scattered(random, np.full_like(expected, np.nan))
        operands = [to_device(queue, x) if random.random() < 0.7 else x for x in (a, b, out)]
        assert tuneblas.matmul(*operands) is operands[2]
        found = to_host(operands[2])
        assert_same(found, expected)
        if found.size:
            out[...] = expected
            assert owner(found).tobytes("A") == owner(out).tobytes("A"), "the gaps in out are left alone"


def test_views_that_blas_describes_are_not_copied(random, queue, calls):
    x = integers(random, (4, 3, 9, 11))
    for a, b in [
        (x[0, 0, 1:6, 2:9], x[1, 1, :7, :3]),
        (x[0, 0, :7, :5].T, x[1, 1, ::3, :7].T),
        (x[0, 0, :7, 0], x[1, 1, :7, :3]),
        (x[::-1, :, :5, :7], x[:, :1, :7, :3]),
        (np.broadcast_to(x[0, 0, :5, :7], (2, 5, 7)), x[:2, 0, :7, :3]),
    ]:
        calls.clear()
        assert_same(tuneblas.matmul(to_device(queue, a), to_device(queue, b)), a @ b)
        assert calls == ["clblas_gemm_ex"]


def test_the_factors_broadcast_to_the_batch_of_out(random, queue):
    for a_shape, b_shape, out_shape in [
        ((5, 7), (7, 3), (2, 5, 3)),
        ((1, 5, 7), (7, 3), (2, 5, 3)),
        ((2, 5, 7), (2, 7, 3), (3, 2, 5, 3)),
        ((5, 7), (7,), (2, 5)),
    ]:
        a, b, out = integers(random, a_shape), integers(random, b_shape), np.empty(out_shape, np.float32)
        expected = np.broadcast_to(a @ b, out_shape)
        assert_same(tuneblas.matmul(a, b, to_device(queue, out)), expected)
        assert_same(tuneblas.matmul(a, b, out), expected)


def test_zero_strides(random, queue):
    a, b = np.broadcast_to(integers(random, 7), (5, 7)), np.broadcast_to(integers(random, (7, 1)), (7, 3))
    assert_same(tuneblas.matmul(a, b), a @ b)
    assert_same(tuneblas.matmul(to_device(queue, a), to_device(queue, b)), a @ b)


@pytest.mark.parametrize(
    ("a_type", "b_type", "result"),
    [
        ("f2", "f2", "f2"),
        ("f2", "f4", "f4"),
        ("f4", "f8", "f8"),
        ("i1", "f4", "f4"),
        ("i4", "f4", "f8"),
        ("i8", "u1", "f8"),
        ("?", "?", "f8"),
        ("f4", "c8", "c8"),
        (">f4", "<f4", "f4"),
        (">f8", ">f8", "f8"),
    ],
)
def test_types_are_promoted(random, queue, a_type, b_type, result):
    a, b = integers(random, (5, 7), a_type), integers(random, (7, 3), b_type)
    expected = a.astype(result) @ b.astype(result)
    assert_same(tuneblas.matmul(a, b), expected)
    assert_same(tuneblas.matmul(to_device(queue, a), to_device(queue, b)), expected)


def test_bfloat16(random):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a, b = integers(random, (5, 7)), integers(random, (7, 3))
    assert_same(tuneblas.matmul(a.astype(bfloat16), b.astype(bfloat16)), (a @ b).astype(bfloat16))
    assert_same(tuneblas.matmul(a.astype(bfloat16), b.astype(np.float16)), a @ b)


def test_half_factors_give_float32_on_request():
    a, b = np.full((5, 7), 255, np.float16), np.full((7, 3), 255, np.float16)
    expected = np.full((5, 3), 7 * 255 * 255, np.float32)
    assert_same(tuneblas.matmul(a, b, dtype=np.float32), expected)
    assert_same(tuneblas.matmul(a, b, out=np.empty_like(expected)), expected)


def test_lists_unaligned_and_read_only_operands(random, queue):
    assert_same(tuneblas.matmul([[1, 2], [3, 4]], (1.5, 2)), np.array([5.5, 12.5]))
    records = np.zeros((5, 7), [("tag", "u1"), ("value", "f4")])
    a, b = records["value"], integers(random, (7, 3))
    a[...] = integers(random, a.shape)
    b.flags.writeable = False
    assert_same(tuneblas.matmul(a, b), a @ b)
    assert_same(tuneblas.matmul(to_device(queue, a), b), a @ b)


@pytest.mark.parametrize("dtype", ["f8", "f2", ">f4", "c8"])
def test_out_of_another_type(random, queue, dtype):
    a, b = integers(random, (5, 7)), integers(random, (7, 3))
    for out in (np.empty((5, 3), dtype), to_device(queue, np.empty((5, 3), dtype))):
        assert_same(tuneblas.matmul(a, b, out), (a @ b).astype(dtype))


@pytest.mark.parametrize("on_device", [False, True])
def test_out_may_overlap_the_operands(random, queue, on_device):
    x = integers(random, (9, 7))
    expected = x.copy()
    expected[2:] = x[:7] @ x[1:8] + x[2:]
    x = to_device(queue, x) if on_device else x
    tuneblas.matmul(x[:7], x[1:8], out=x[2:], bias=x[2:])
    assert_same(x, expected)
    expected[:7] = expected[:7] @ expected[:7]
    tuneblas.matmul(x[:7], x[:7], out=x[:7])
    assert_same(x, expected)


@pytest.mark.parametrize("bias_shape", [(3,), (5, 1), (2, 1, 3), (2, 5, 3), (5, 3), (), (1,)])
def test_bias_broadcasts(random, queue, bias_shape):
    a, b = integers(random, (2, 5, 7)), integers(random, (2, 7, 3))
    for _ in range(3):
        bias = scattered(random, integers(random, bias_shape))
        assert_same(tuneblas.matmul(a, b, bias=bias), a @ b + bias)
        assert_same(tuneblas.matmul(a, b, bias=to_device(queue, bias)), a @ b + bias)


def test_bias_with_vectors_and_empty_products(random):
    a, b, bias = integers(random, (5, 7)), integers(random, 7), integers(random, 5)
    assert_same(tuneblas.matmul(a, b, bias=bias), a @ b + bias)
    assert_same(tuneblas.linear(b, a, bias), a @ b + bias)
    assert_same(tuneblas.matmul(a, b, bias=2.0), a @ b + np.float32(2))
    assert_same(tuneblas.matmul(a, b, bias=2j), a @ b + np.complex64(2j))
    assert_same(tuneblas.linear(a[:, :0], a[:, :0], bias), np.tile(bias, (5, 1)))
    assert tuneblas.linear(a[:0], a, bias).shape == (0, 5)


ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2,
    "gelu_tanh": lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
    "silu": lambda x: x / (1 + np.exp(-x)),
}


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_linear_with_an_activation(random, activation):
    x, weight, bias = integers(random, (2, 5, 7)) / 4, integers(random, (3, 7)), integers(random, 3)
    expected = ACTIVATIONS[activation]((x @ weight.T + bias).astype(np.float64))
    np.testing.assert_allclose(tuneblas.linear(x, weight, bias, activation=activation), expected, atol=1e-5)


@pytest.mark.parametrize(("math", "field"), [("tf32", "tf32"), ("split", "split_fp32")])
def test_math_is_passed_on(tmp_path, math, field):
    a = np.ones((5, 5), np.float32)
    with tuneblas.record(tmp_path / "calls.csv") as path:
        assert_same(tuneblas.matmul(a, a, math=math), a @ a)
    header, row = (line.split(",") for line in path.read_text().splitlines())
    assert row[header.index(field)] == "1"


M = np.ones((3, 3), np.float32)


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "message"),
    [
        ((M, 2.0), {}, ValueError, "no scalars"),
        ((np.array(2.0), M), {}, ValueError, "no scalars"),
        ((M, M[:2]), {}, ValueError, r"\(3, 3\) and \(2, 3\)"),
        ((np.ones((2, 3, 3)), np.ones((4, 3, 3))), {}, ValueError, "do not broadcast"),
        ((M, M, np.ones(9)), {}, ValueError, "out has the shape"),
        ((M, M, [[0] * 3] * 3), {}, TypeError, "not list"),
        ((M, M, np.broadcast_to(M, (3, 3))), {}, ValueError, "read-only"),
        ((M, M, np.ones((3, 3), int)), {}, TypeError, "float32 to int"),
        ((M * 1j, M, M.copy()), {}, TypeError, "complex64 to float32"),
        ((M * 1j, M), {"dtype": "f4"}, TypeError, "complex64 to float32"),
        ((M, M), {"dtype": int}, TypeError, "cannot compute in int"),
        ((M.astype(object), M), {}, TypeError, "not a number"),
        ((M.astype(str), M), {}, TypeError, "not a number"),
        (([2**53 + 1], [1]), {}, ValueError, "would be rounded"),
        ((M, M), {"bias": np.ones(4)}, ValueError, "bias has the shape"),
        ((M, M), {"activation": "tanh"}, ValueError, "'gelu_tanh'"),
        ((M, M), {"math": "fast"}, ValueError, "'tf32'"),
        ((M, M), {"queue": 0}, TypeError, "CommandQueue"),
        ((M * 1j, M), {"activation": "relu"}, tuneblas.ArgumentError, "activation is 1, but the type c32 is not real"),
    ],
)
def test_refusals_name_the_cause(arguments, keywords, error, message):
    with pytest.raises(error, match=message):
        tuneblas.matmul(*arguments, **keywords)


def test_long_double_is_not_narrowed_unasked():
    a = M.astype(np.longdouble)
    if a.itemsize > 8:
        with pytest.raises(TypeError, match="cannot compute in"):
            tuneblas.matmul(a, a)
    assert_same(tuneblas.matmul(a, a, dtype=np.float32), M @ M)
