import itertools

import numpy as np
import pytest
import tuneblas
from support import assert_same, integers, scattered, to_device


def columns_of(x, size, dilation, pads, stride):
    """The shape is (batch, channels, filter elements, *positions)."""
    x = np.pad(x, [(0, 0), (0, 0), *pads])
    counts = [(n - (f - 1) * d - 1) // s + 1 for n, f, d, s in zip(x.shape[2:], size, dilation, stride)]
    taps = itertools.product(*map(range, size))
    windows = [
        [slice(t * d, t * d + (c - 1) * s + 1, s) for t, d, c, s in zip(tap, dilation, counts, stride)] for tap in taps
    ]
    return np.stack([x[(..., *window)] for window in windows], 2)


def convolved(x, weight, dilation, pads, stride, groups=1):
    columns = columns_of(x, weight.shape[2:], dilation, pads, stride)
    positions = columns.shape[3:]
    columns = columns.reshape(len(x), groups, -1, np.prod(positions))
    return (weight.reshape(groups, len(weight) // groups, -1) @ columns).reshape(len(x), -1, *positions)


def test_conv2d_with_any_strides(random, queue):
    x, weight, bias = integers(random, (2, 4, 7, 6)), integers(random, (6, 2, 3, 2)), integers(random, 6)
    expected = np.maximum(convolved(x, weight, (1, 2), [(1, 1), (0, 0)], (2, 1), 2) + bias[:, None, None], 0)
    assert_same(tuneblas.conv2d(x, weight, bias, [2, 1], (1, 0), (1, 2), 2, activation="relu"), expected)
    for _ in range(8):
        *operands, out = (to_device(queue, scattered(random, each)) for each in (x, weight, bias, 0 * expected))
        assert tuneblas.conv2d(*operands, (2, 1), (1, 0), (1, 2), 2, activation="relu", out=out) is out
        assert_same(out, expected)


def test_conv1d_with_the_same_size_and_no_batch(random):
    x, weight = integers(random, (1, 3, 9)), integers(random, (2, 3, 4))
    assert_same(tuneblas.conv1d(x[0], weight, padding="same"), convolved(x, weight, [1], [(1, 2)], [1])[0])
    assert tuneblas.conv1d(x[:0], weight, padding="valid").shape == (0, 2, 6)


def test_conv3d_with_channels_last(random):
    x, weight = integers(random, (2, 3, 4, 5, 3)), integers(random, (2, 3, 2, 2, 2))
    found = tuneblas.conv3d(np.moveaxis(x, 1, -1), np.moveaxis(weight, 1, -1), channels_last=True)
    assert_same(found, np.moveaxis(convolved(x, weight, [1] * 3, [(0, 0)] * 3, [1] * 3), 1, -1))


def test_conv_may_overwrite_its_input(random, queue):
    x, weight = integers(random, (1, 3, 9)), integers(random, (3, 3, 3))
    on_device = to_device(queue, x)
    tuneblas.conv1d(on_device, weight, padding=1, out=on_device)
    assert_same(on_device, convolved(x, weight, [1], [(1, 1)], [1]))


def test_conv_adds_a_residual_before_the_activation(random, queue):
    x, weight, residual = integers(random, (2, 3, 9)), integers(random, (3, 3, 3)), integers(random, (2, 3, 9))
    expected = np.maximum(convolved(x, weight, [1], [(1, 1)], [1]) + residual, 0)
    options = {"padding": 1, "activation": "relu"}
    assert_same(tuneblas.conv1d(x, weight, residual=scattered(random, residual), **options), expected)
    operands = [to_device(queue, each) for each in (x, weight)]
    for _ in range(2):  # the second call is a repeated one
        shortcut = to_device(queue, residual)
        tuneblas.conv1d(*operands, residual=shortcut, out=shortcut, **options)
        assert_same(shortcut, expected)


def gradient_by_unit_vectors(function, shape, grad_output):
    """A linear function's gradient, from its values alone."""
    units = np.eye(np.prod(shape), dtype=np.float32).reshape(-1, *shape)
    return np.array([np.vdot(function(unit), grad_output) for unit in units]).reshape(shape)


@pytest.mark.parametrize("channels_last", [False, True])
def test_backward_passes_are_the_gradients(random, channels_last):
    x, weight, dy = integers(random, (2, 4, 7, 5)), integers(random, (6, 2, 3, 2)), integers(random, (2, 6, 4, 3))
    window = (1, 2), [(1, 1), (0, 0)], (2, 1), 2
    dx = gradient_by_unit_vectors(lambda unit: convolved(unit, weight, *window), x.shape, dy)
    dw = gradient_by_unit_vectors(lambda unit: convolved(x, unit, *window), weight.shape, dy)
    if channels_last:
        x, weight, dy, dx, dw = (np.moveaxis(each, 1, -1) for each in (x, weight, dy, dx, dw))
    arguments = dy, (2, 1), (1, 0), (1, 2), 2
    assert_same(tuneblas.conv_backward_data(x.shape, weight, *arguments, channels_last=channels_last), dx)
    assert_same(tuneblas.conv_backward_weights(x, weight.shape, *arguments, channels_last=channels_last), dw)


def test_beta_accumulates_into_any_out(random, queue):
    x, dy, old = integers(random, (2, 3, 9)), integers(random, (2, 2, 7)), integers(random, (2, 3, 3))
    expected = gradient_by_unit_vectors(lambda unit: convolved(x, unit, [1], [(0, 0)], [1]), old.shape, dy) - 2 * old
    x, dy = to_device(queue, x), to_device(queue, dy)
    for out in (old.copy(), scattered(random, old), *(to_device(queue, o) for o in (old, old, scattered(random, old)))):
        assert tuneblas.conv_backward_weights(x, old.shape, dy, beta=-2, out=out) is out
        assert_same(out, expected)
    assert tuneblas.explain(tuneblas.conv_backward_weights, x, old.shape, dy).family


def test_conv_transpose_spreads_each_element(random):
    x, weight, bias = integers(random, (2, 3, 4, 5)), integers(random, (3, 2, 3, 3)), integers(random, 2)
    full = np.zeros((2, 2, 9, 11), np.float32)
    for i, j in itertools.product(range(3), range(3)):
        full[:, :, i : i + 8 : 2, j : j + 10 : 2] += np.einsum("nchw,ck->nkhw", x, weight[:, :, i, j])
    expected = np.maximum(full[:, :, 1:, 1:-1] + bias[:, None, None], 0)
    assert_same(tuneblas.conv_transpose2d(x, weight, bias, 2, 1, (1, 0), activation="relu"), expected)
    x, weight, expected = (np.moveaxis(each, 1, -1) for each in (x, weight, expected))
    found = tuneblas.conv_transpose(x[0], weight, bias, 2, 1, (1, 0), channels_last=True, activation="relu")
    assert_same(found, expected[0])


def test_im2col_and_its_adjoint(random, queue):
    x = integers(random, (2, 3, 7, 6))
    expected = columns_of(x, (3, 3), (1, 1), [(1, 1)] * 2, (2, 2)).reshape(2, 27, -1)
    assert_same(tuneblas.im2col(x, 3, padding=1, stride=2), expected)
    assert_same(tuneblas.unfold(to_device(queue, x[0]), (3, 3), 1, 1, 2), expected[0])
    columns = integers(random, expected.shape)
    sources = columns_of(np.arange(1, x.size + 1).reshape(x.shape), (3, 3), (1, 1), [(1, 1)] * 2, (2, 2))
    sums = np.bincount(sources.ravel(), columns.ravel())[1:].reshape(x.shape).astype(np.float32)
    assert_same(tuneblas.col2im(columns, (7, 6), 3, padding=1, stride=2), sums)
    assert_same(tuneblas.fold(to_device(queue, scattered(random, columns)), (7, 6), 3, 1, 1, 2), sums)


@pytest.mark.parametrize("shape", [(), (5,), (3, 4, 5), (3, 0, 2), (2,) * 10])
def test_permute_with_any_strides(random, queue, shape):
    for _ in range(4):
        x, axes = integers(random, shape), list(random.permutation(len(shape)))
        given = scattered(random, x) if len(shape) < 5 else x
        assert_same(tuneblas.permute(given, axes), x.transpose(axes))
        assert_same(tuneblas.permute(to_device(queue, given), axes), x.transpose(axes))
    assert_same(tuneblas.permute(x), x.T)


def test_permute_scales_conjugates_and_moves_integers(random, queue):
    x = integers(random, (4, 4), np.complex64)
    assert_same(tuneblas.permute(x, (-1, 0), alpha=2j, conjugate=True), 2j * x.conj().T)
    whole = random.integers(-(2**31), 2**31, (4, 4), np.int32)
    on_device = to_device(queue, whole)
    tuneblas.permute(on_device, out=on_device)
    assert_same(on_device, whole.T)


X, W = np.ones((1, 4, 5, 5), np.float32), np.ones((2, 4, 3, 3), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tuneblas.conv2d(X, W[:, :3]), "unfit for 4 channels"),
        (lambda: tuneblas.conv_transpose2d(X[:, :2], W, groups=3), "does not divide the 2 input channels"),
        (lambda: tuneblas.conv2d(X, W, groups=3), "groups is 3"),
        (lambda: tuneblas.conv2d(X, W, np.ones(3)), "bias has the shape"),
        (lambda: tuneblas.conv2d(X, W, padding=-1), "padding is -1, which is negative"),
        (lambda: tuneblas.conv2d(X, W, padding="full"), "padding is 'full'"),
        (lambda: tuneblas.conv2d(X, W, stride=2, padding="same"), "stride of 1"),
        (lambda: tuneblas.conv2d(X, W, stride=(1, 1, 1)), "stride is"),
        (lambda: tuneblas.conv2d(X, W, stride=0), r"stride\[0\] is 0"),
        (lambda: tuneblas.conv2d(X, W, dilation=3), "padded input has only 5"),
        (lambda: tuneblas.conv2d(X[0, 0], W), "the image has the shape"),
        (lambda: tuneblas.conv1d(X, W), "conv1d needs 3 axes"),
        (lambda: tuneblas.conv2d(X, W, residual=X), "residual has the shape"),
        (lambda: tuneblas.conv_backward_data(X.shape, W, X), "grad_output has the shape"),
        (lambda: tuneblas.conv_backward_weights(X, (-1, 4, 3, 3), X), "weight_size is"),
        (lambda: tuneblas.conv_backward_data(X.shape, W, tuneblas.conv2d(X, W), beta=1), "no out"),
        (lambda: tuneblas.conv_transpose2d(X, W, stride=2, output_padding=2), "less than the stride"),
        (lambda: tuneblas.conv_transpose2d(X, W, padding=9), "leaves nothing"),
        (lambda: tuneblas.conv_transpose2d(X[:, :1], W), "input has the shape"),
        (lambda: tuneblas.col2im(np.ones((1, 9, 5)), 5, 3), r"give \(1, 9, 9\)"),
        (lambda: tuneblas.permute(X, (0, 0, 1, 2)), "not a permutation"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
