"""Each routine gets the same arguments as SciPy's, and must give the same result."""

import inspect

import numpy as np
import pytest
import scipy.linalg.blas
import tuneblas
from support import assert_same, integers, scattered, to_device, to_host
from tuneblas import blas

N = 5
PACKED = N * (N + 1) // 2


# A tuple stands for an operand of that shape.
CASES = [
    ("sswap", [(N,), (N,)], {}),
    ("sscal", [2, (N,)], {}),
    ("csscal", [2, (N,)], {}),
    ("scopy", [(N,), (N,)], {}),
    ("saxpy", [(N,), (N,)], {"a": 3}),
    ("srot", [(N,), (N,), 2, 3], {}),
    ("sdot", [(N,), (N,)], {}),
    ("cdotu", [(N,), (N,)], {}),
    ("cdotc", [(N,), (N,)], {}),
    ("snrm2", [(N,)], {}),
    ("scasum", [(N,)], {}),
    ("isamax", [(N,)], {}),
    ("sgemv", [2, (N, 3), (3,)], {}),
    ("sgemv", [2, (N, 3), (N,), 3, (3,)], {"trans": 1}),
    ("sgbmv", [N, N, 1, 2, 2, (4, N), (N,)], {"beta": 3, "y": (N,)}),
    ("ssymv", [2, (N, N), (N,)], {"lower": 1}),
    ("chemv", [2j, (N, N), (N,)], {}),
    ("ssbmv", [2, 2, (3, N), (N,)], {"lower": 1}),
    ("chbmv", [2, 2, (3, N), (N,)], {}),
    ("sspmv", [N, 2, (PACKED,), (N,)], {}),
    ("chpmv", [N, 2, (PACKED,), (N,)], {"lower": 1}),
    ("strmv", [(N, N), (N,)], {"lower": 1, "trans": 1}),
    ("stbmv", [2, (3, N), (N,)], {}),
    ("stpmv", [N, (PACKED,), (N,)], {"diag": 1}),
    ("strsv", [(N, N), (N,)], {"diag": 1}),
    ("stbsv", [2, (3, N), (N,)], {"diag": 1, "lower": 1}),
    ("stpsv", [N, (PACKED,), (N,)], {"diag": 1}),
    ("sger", [2, (N,), (3,)], {}),
    ("cgeru", [2j, (N,), (3,)], {"a": (N, 3)}),
    ("cgerc", [2j, (N,), (3,)], {}),
    ("ssyr", [2, (N,)], {"a": (N, N), "lower": 1}),
    ("cher", [2, (N,)], {}),
    ("sspr", [N, 2, (N,), (PACKED,)], {}),
    ("chpr", [N, 2, (N,), (PACKED,)], {}),
    ("ssyr2", [2, (N,), (N,)], {}),
    ("cher2", [2j, (N,), (N,)], {"lower": 1}),
    ("sspr2", [N, 2, (N,), (N,), (PACKED,)], {}),
    ("chpr2", [N, 2j, (N,), (N,), (PACKED,)], {}),
    ("sgemm", [2, (N, 7), (7, 3)], {}),
    ("sgemm", [2, (7, N), (3, 7), 3, (N, 3)], {"trans_a": 1, "trans_b": 2}),
    ("cgemm", [2j, (7, N), (7, 3), 1 + 1j, (N, 3)], {"trans_a": 2}),
    ("ssymm", [2, (3, 3), (N, 3), 3, (N, 3)], {"side": 1}),
    ("chemm", [2, (N, N), (N, 3)], {"lower": 1}),
    ("ssyrk", [2, (N, 3), 3, (N, N)], {"lower": 1}),
    ("cherk", [2, (3, N)], {"trans": 2}),
    ("ssyr2k", [2, (N, 3), (N, 3)], {}),
    ("cher2k", [2j, (N, 3), (N, 3)], {}),
    ("strmm", [2, (N, N), (N, 3)], {"lower": 1}),
    ("strsm", [2, (3, 3), (N, 3)], {"side": 1, "trans_a": 1, "diag": 1}),
]


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def check(name, arguments, keywords, random, prepare):
    dtype = np.complex64 if name[0] == "c" or name == "scasum" else np.float32
    values = {
        key: integers(random, x, dtype) if type(x) is tuple else x
        for key, x in [*enumerate(arguments), *keywords.items()]
    }

    def call(function, convert):
        given = {key: convert(x) if isinstance(x, np.ndarray) else x for key, x in values.items()}
        results = as_tuple(
            function(*(given[i] for i in range(len(arguments))), **{key: given[key] for key in keywords})
        )
        return results, given

    expected = call(getattr(scipy.linalg.blas, name), np.copy)[0]
    found, given = call(getattr(blas, name), prepare)
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected):
        assert np.shape(to_host(ours)) == np.shape(theirs)
        np.testing.assert_allclose(to_host(ours), theirs, rtol=1e-6)
    for key, x in given.items():
        if isinstance(values[key], np.ndarray) and not any(x is result for result in found):
            assert_same(x, values[key])
    return found, given


@pytest.mark.parametrize(("name", "arguments", "keywords"), CASES, ids=[case[0] for case in CASES])
def test_agrees_with_scipy(random, queue, name, arguments, keywords):
    found, given = check(name, arguments, keywords, random, np.copy)
    is_in_place = any(x is found[0] for x in given.values())
    assert is_in_place == (name[-4:] in ("swap", "scal", "copy", "axpy"))
    found, _ = check(name, arguments, keywords, random, lambda x: to_device(queue, x.copy()))
    assert all(hasattr(result, "base_data") for result in found)


STRIDED = [case for case in CASES if case[0] in "saxpy sswap sgemv sgbmv sspr ssyr sgemm ssymm ssyrk strsm".split()]


@pytest.mark.parametrize(("name", "arguments", "keywords"), STRIDED, ids=[case[0] for case in STRIDED])
def test_any_strides(random, queue, name, arguments, keywords):
    flags = [flag for flag in inspect.signature(getattr(blas, name)).parameters if flag.startswith("overwrite_")]
    for draw in range(12):
        overwrites = dict.fromkeys(flags, draw % 2)

        def prepare(x):
            x = scattered(random, x)
            return to_device(queue, x) if random.random() < 0.7 else x

        check(name, arguments, keywords | overwrites, random, prepare)


def test_every_routine_is_tested():
    tested = {case[0][1:] for case in CASES} | {"asum", "iamax"}
    below = {"rotg", "rotmg", "rotm", "had", "sum", "iamin", "imax", "imin", "gemmt"}
    plain = {
        name for name in blas.__all__ if inspect.signature(getattr(blas, name)).parameters["dtype"].default is None
    }
    assert plain <= tested | below


def test_rotations(random):
    np.testing.assert_allclose(blas.srotg(3, 4), scipy.linalg.blas.srotg(3, 4), rtol=1e-6)
    param = blas.srotmg(2, 3, 1, 4)
    np.testing.assert_allclose(param, scipy.linalg.blas.srotmg(2, 3, 1, 4), rtol=1e-6)
    x, y = integers(random, N), integers(random, N)
    np.testing.assert_allclose(blas.rotm(x, y, param), scipy.linalg.blas.srotm(x, y, param), atol=1e-6)


def test_routines_that_scipy_lacks(random):
    x, y, a = np.float32([2, -5, 1, 4, 3]), integers(random, N), integers(random, (N, 3))
    assert_same(blas.had(2, x, y), 2 * x * y)
    assert_same(blas.sum(x), x.sum())
    assert [blas.iamin(x), blas.imax(x), blas.imin(x)] == [2, 3, 1]
    assert_same(blas.gemmt(2, a, a + 1, trans_b="T", lower=True), np.tril(2 * a @ (a + 1).T))


def test_batches(random, queue):
    a, b, x = integers(random, (2, N, N)), integers(random, (2, N, 3)), integers(random, N)
    assert_same(blas.gemm(2, a, b[0]), 2 * a @ b[0])
    assert_same(blas.gemv(2, to_device(queue, a[::-1]), x), 2 * a[::-1] @ x)
    assert_same(blas.syrk(1, b, lower=True), np.tril(b @ b.transpose(0, 2, 1)))
    assert_same((np.triu(a, 1) + np.eye(N, dtype=a.dtype)) @ blas.trsm(1, a, b, diag=1), b)


def test_a_new_batch_is_contiguous(random, queue, calls):
    b = integers(random, (2, 3, N)).transpose(0, 2, 1)
    assert_same(blas.syrk(1, to_device(queue, b), lower=True).get(), np.tril(b @ b.transpose(0, 2, 1)))
    assert calls == ["fill_with_zeros", "clblas_syrk_strided_batched"]
    z = integers(random, (2, N, 7), np.complex64).transpose(0, 2, 1)
    found = blas.gemm(1, to_device(queue, z), to_device(queue, z), trans_a="C")
    assert_same(found.get(), z.conj().transpose(0, 2, 1) @ z)


def test_an_output_may_be_a_sliding_window(random):
    a, b = integers(random, (2, N, 7)), integers(random, (7, 3))
    c = np.lib.stride_tricks.sliding_window_view(integers(random, (N + 1, 3)), (N, 3))[:, 0]
    assert_same(blas.gemm(1, a, b, 1, c), a @ b + c)


def test_views_are_used_in_place(random, queue, calls):
    a, b, x = integers(random, (8, 8)), integers(random, (8, 8)), integers(random, 2 * N)
    a, b, x = to_device(queue, a[:N, :N].T), to_device(queue, b[:3, :N].T), to_device(queue, x[::-2])
    assert blas.scal(2, x) is x
    assert blas.trsm(1, to_device(queue, np.eye(3, dtype="f4")), b, side=1, trans_a=1, diag=1, overwrite_b=True) is b
    assert blas.gemv(1, a, x).shape == (N,)
    assert calls == ["clblas_scal", "clblas_trsm", "clblas_gemv"]


def test_scalars_stay_on_the_device(random, queue, calls):
    x, y = integers(random, N), integers(random, N)
    on_device = to_device(queue, x), to_device(queue, y)
    assert_same(blas.axpy(*on_device, a=blas.dot(*on_device)), y + x.dot(y) * x)
    assert calls == ["clblas_dot", "clblas_axpy"]
    assert_same(blas.gemm(blas.sum(on_device[0]), x[:, None], y[None]), x.sum() * np.outer(x, y))


@pytest.mark.parametrize("on_device", [False, True])
def test_an_output_may_overlap_an_input(random, queue, on_device):
    x, a = integers(random, N + 1), integers(random, (N, N))
    expected_x, expected_a = np.append(x[:1], x[1:] + x[:-1]), 2 * a @ a + a
    x, a = (to_device(queue, x), to_device(queue, a)) if on_device else (x, a)
    blas.axpy(x[:-1], x[1:])
    blas.gemm(2, a, a, 1, a, overwrite_c=True)
    assert_same(x, expected_x)
    assert_same(a, expected_a)


def test_an_output_that_cannot_hold_the_result_is_left_alone():
    x, whole, frozen = np.float32([0.5, 1.5]), np.int8([1, 2]), np.broadcast_to(np.float32(1), 2)
    assert_same(blas.axpy(x, whole), x + whole)
    assert_same(blas.axpy(x, frozen), x + 1)
    assert_same(blas.scal(2j, x), x * np.complex64(2j))
    assert (list(whole), list(x)) == ([1, 2], [0.5, 1.5])


def test_empty_operands():
    empty = np.empty((N, 0), np.float32)
    assert_same(blas.dot(empty[0], empty[0]), np.float32(0))
    assert_same(blas.gemv(1, empty, empty[0]), np.zeros(N, np.float32))
    assert_same(blas.gemm(1, empty, empty.T), np.zeros((N, N), np.float32))
    assert_same(blas.syrk(1, empty), np.zeros((N, N), np.float32))
    assert blas.trsm(1, np.eye(N, dtype=np.float32), empty).shape == (N, 0)


V, M = np.ones(3, np.float32), np.ones((3, 3), np.float32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: blas.dot(V, V[:2]), ValueError, r"dot: y has the shape \(2,\), but must have \(3,\)"),
        (lambda: blas.nrm2(M), ValueError, r"must have \(n,\)"),
        (lambda: blas.nrm2(None), TypeError, "not a number"),
        (lambda: blas.trsv(M[:2], V), ValueError, "a has the shape"),
        (lambda: blas.tbmv(3, M, V), ValueError, r"must have \(4, 3\)"),
        (lambda: blas.tbmv(-1, M, V), ValueError, "k is -1"),
        (lambda: blas.spmv(3, 1, V, V), ValueError, r"must have \(6,\)"),
        (lambda: blas.gemv(1, M, V, trans=3), ValueError, "trans is 3"),
        (lambda: blas.gemv(V, M, V), TypeError, "alpha must be a number"),
        (lambda: blas.gemm(1, M[None], M, 1, M), ValueError, "c has the shape"),
        (lambda: blas.sdot(V * 1j, V), TypeError, "complex64 to float32"),
        (lambda: blas.sscal(1j, V), TypeError, "complex64 to float32"),
        (lambda: blas.her(1j, V), tuneblas.ArgumentError, "alpha"),
    ],
)
def test_refusals_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
