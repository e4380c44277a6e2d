"""Quantised factors. The formats are held to others' code: gguf for the blocks, and ml_dtypes for fp8."""

import gguf
import ml_dtypes
import numpy as np
import pytest
import tuneblas
from support import assert_same, integers, scattered, to_device, to_host
from tuneblas import Quantised

BLOCKS = {"q8_0": gguf.GGMLQuantizationType.Q8_0, "q4_0": gguf.GGMLQuantizationType.Q4_0}
FP8 = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}


def random_blocks(random, format, shape):
    """Any bits, under scales of 1 or -2, so that products with integers are exact."""
    size = gguf.GGML_QUANT_SIZES[BLOCKS[format]][1]
    data = random.integers(0, 256, (*shape[:-1], shape[-1] // 32, size), np.uint8)
    data[..., :2] = random.choice(np.float16([1, -2]), (*data.shape[:-1], 1)).view(np.uint8)
    data = data.reshape(*shape[:-1], -1)
    return data, gguf.dequantize(data, BLOCKS[format])


@pytest.mark.parametrize("format", BLOCKS)
def test_blocks_decode_as_in_gguf(random, format):
    weights = random.standard_normal((40, 96), np.float32) * np.logspace(-6, 4, 40, dtype=np.float32)[:, None]
    data = gguf.quantize(weights, BLOCKS[format])
    w, expected, identity = Quantised(data, format), gguf.dequantize(data, BLOCKS[format]), np.eye(96, dtype="f4")
    assert w.shape == (40, 96)
    assert_same(tuneblas.matmul(w, identity), expected)
    assert_same(tuneblas.linear(identity, w), expected.T)
    assert_same(tuneblas.linear(identity[37], w), expected[:, 37])


@pytest.mark.parametrize("format", BLOCKS)
def test_quantise_gives_the_bytes_of_gguf(random, format):
    weights = random.standard_normal((3, 50, 256), np.float32)
    weights[0, 0], weights[0, 1] = 0, np.arange(256) % 32 / 2 - 8
    assert_same(tuneblas.quantise(weights, format).data, gguf.quantize(weights, BLOCKS[format]))


def test_tensors_are_read_where_they_lie_in_a_gguf_file(random, queue, cl, calls, tmp_path):
    tensors = {"q8_0": random_blocks(random, "q8_0", (5, 64)), "q4_0": random_blocks(random, "q4_0", (7, 64))}
    writer = gguf.GGUFWriter(tmp_path / "model.gguf", "llama")
    for format, (data, _) in tensors.items():
        writer.add_tensor(format, data, raw_dtype=BLOCKS[format])
    for step in writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file, writer.close:
        step()
    file = cl.array.to_device(queue, np.fromfile(tmp_path / "model.gguf", np.uint8))
    x = integers(random, (3, 64))
    x_there = cl.array.to_device(queue, x)
    for tensor in gguf.GGUFReader(tmp_path / "model.gguf").tensors:
        data = file[tensor.data_offset : tensor.data_offset + tensor.n_bytes].reshape(tensor.data.shape)
        for _ in "first", "repeated":
            y = tuneblas.linear(x_there, Quantised(data, tensor.tensor_type.name))
            assert_same(y, x @ tensors[tensor.name][1].T)
    assert set(calls) == {"clblas_gemm_ex"}


@pytest.mark.parametrize("format", FP8)
@pytest.mark.parametrize("columns", [1, 40])
def test_every_fp8_value_decodes_as_in_ml_dtypes(format, columns):
    values = np.zeros((256, 32), np.uint8)
    values[:, 0] = np.arange(256)
    values, ones = values.view(FP8[format]), np.ones((32, columns), FP8[format])
    expected = np.repeat(values[:, :1].astype(np.float32), columns, 1)
    assert_same(tuneblas.matmul(values, ones), expected)
    assert_same(tuneblas.matmul(Quantised(ones.T, format), Quantised(values.view(np.uint8), format).T), expected.T)


def test_int8_is_exact_beyond_the_digits_of_float32(random):
    a, b = random.integers(100, 128, (9, 3001), np.int8), random.integers(-128, -100, (3001, 20), np.int8)
    bias = random.integers(-(2**30), 2**30, 20, np.int32)
    expected = a.astype(np.int32) @ b
    assert_same(tuneblas.matmul(a, b, dtype=np.int32), expected)
    found = tuneblas.matmul(Quantised(a, "int8"), Quantised(b, "int8"), bias=bias, activation="relu")
    assert_same(found, np.maximum(expected + bias, 0))


@pytest.mark.parametrize(
    "a_shape, a_scales, b_shape, b_scales",
    [
        ((6, 10), (6, 1), (10, 7), (7,)),
        ((6, 10), (), (10, 7), None),
        ((10,), (), (3, 10, 7), (3, 1, 7)),
        ((2, 6, 10), (2, 6, 1), (10, 7), (1, 7)),
        ((2, 6, 10), (6, 1), (10,), ()),
        ((2, 1, 6, 10), (2, 1, 1, 1), (3, 10, 7), (3, 1, 7)),
        ((0, 6, 10), (6, 1), (10, 7), (7,)),
    ],
)
def test_scales_broadcast_against_their_data(random, queue, a_shape, a_scales, b_shape, b_scales):
    def factor(shape, scales_shape):
        data = scattered(random, integers(random, shape, np.int8))
        if scales_shape is None:
            return Quantised(data, "int8"), data
        scales = scattered(random, integers(random, scales_shape))
        return Quantised(to_device(queue, data), "int8", to_device(queue, scales)), data * scales

    (a, a_values), (b, b_values) = factor(a_shape, a_scales), factor(b_shape, b_scales)
    for _ in "first", "repeated":
        assert_same(tuneblas.matmul(a, b, bias=2), a_values @ b_values + 2)


def test_blocks_in_batches_and_views(random, queue):
    data, values = random_blocks(random, "q4_0", (3, 6, 128))
    x = integers(random, (2, 1, 4, 128))
    w = Quantised(data, "q4_0").to_device()
    assert_same(tuneblas.matmul(x, w.T), x @ values.swapaxes(1, 2))
    assert_same(tuneblas.matmul(w, x[0, 0].T), values @ x[0, 0].T)
    assert_same(tuneblas.matmul(x[0, 0], Quantised(data[0, 0], "q4_0")), x[0, 0] @ values[0, 0])
    part = Quantised(to_device(queue, data[1, ::2, 18:54]), "q4_0")
    assert_same(tuneblas.linear(x[0, 0, :, :64], part), x[0, 0, :, :64] @ values[1, ::2, 32:96].T)
    reversed_rows = Quantised(to_device(queue, data[1, ::-1]), "q4_0")
    assert_same(tuneblas.linear(x[0, 0], reversed_rows), x[0, 0] @ values[1, ::-1].T)


def test_the_result_has_the_type_of_the_activations(random):
    w, x = tuneblas.quantise(np.eye(32) * 8, "q4_0"), integers(random, (3, 32), np.float16)
    assert_same(tuneblas.linear(x, w), 8 * x)
    assert_same(tuneblas.linear(x, w, dtype=np.float32), 8 * x.astype(np.float32))


def test_16_bit_weights_meet_float32_without_a_copy(random, queue, calls):
    x, w = integers(random, (5, 20)) * (1 + 2**-12), integers(random, (7, 20), np.float16)
    y = tuneblas.linear(to_device(queue, x), to_device(queue, w))
    assert calls == ["clblas_gemm_ex"]
    assert_same(y, x @ w.T)


@pytest.mark.parametrize("format, error", [("int8", 0.02), ("e4m3", 0.06), ("e5m2", 0.12)])
def test_quantise_keeps_rows_of_any_size(random, format, error):
    x, w = random.standard_normal((2, 16, 256)) * np.logspace(-8, 8, 16)[:, None]
    y = to_host(tuneblas.linear(tuneblas.quantise(x, format), tuneblas.quantise(w, format).to_device()))
    typical = np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(w, axis=1)) / 16
    assert np.sqrt(np.mean(((y - x @ w.T) / typical) ** 2)) < error


def test_int8_without_scales_takes_a_floating_point_bias():
    x, bias = np.arange(-8, 8, dtype=np.int8).reshape(2, 8), np.array([0.5, -0.25], np.float32)
    result = tuneblas.linear(Quantised(x, "int8"), Quantised(x, "int8"), bias)
    assert result.dtype == np.float32
    assert np.array_equal(result, x.astype(int) @ x.T + bias)


def test_refusals():
    x, w = np.ones((32, 32), np.float32), tuneblas.quantise(np.ones((32, 32)), "q4_0")
    int8 = tuneblas.quantise(x, "int8")
    for kind, words, call in [
        (ValueError, "not one of 'int8'", lambda: Quantised(w.data, "q5_0")),
        (TypeError, "must have the type uint8", lambda: Quantised(x, "q4_0")),
        (ValueError, "q8_0 blocks of 34 bytes", lambda: Quantised(w.data, "q8_0")),
        (ValueError, "hold their own scales", lambda: Quantised(w.data, "q4_0", 2)),
        (ValueError, "not a multiple of 32", lambda: tuneblas.quantise(x[:, :20], "q4_0")),
        (ValueError, "finite", lambda: tuneblas.quantise(x * np.inf, "int8")),
        (ValueError, "too large for float16", lambda: tuneblas.quantise(x * 1e9, "q8_0")),
        (ValueError, "blocks must run along", lambda: tuneblas.matmul(x, w)),
        (ValueError, "vary along the axis that is summed", lambda: tuneblas.matmul(int8, int8)),
        (ValueError, "does not broadcast", lambda: tuneblas.linear(int8, Quantised(int8.data, "int8", [1, 2]))),
        (TypeError, "only be a factor", lambda: x @ w.T),
        (TypeError, "only be a factor", lambda: tuneblas.conv1d(x, tuneblas.quantise(x[..., None], "int8"))),
        (TypeError, "only matmul and linear take fp8", lambda: tuneblas.im2col(tuneblas.quantise([x], "e4m3").data, 1)),
        (tuneblas.ArgumentError, "q4_0 and q4_0", lambda: tuneblas.linear(w, w)),
        (tuneblas.ArgumentError, "fp32 and int8", lambda: tuneblas.linear(x, int8)),
        (tuneblas.ArgumentError, "fp64 and q4_0", lambda: tuneblas.linear(x.astype(float), w)),
        (tuneblas.ArgumentError, "floating-point C", lambda: tuneblas.linear(int8, int8, dtype=np.int32)),
    ]:
        with pytest.raises(kind, match=words):
            call()
