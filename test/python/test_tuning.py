"""explain, record, tune and prepare."""

import csv
import os
import signal

import numpy as np
import pytest
import tuneblas
from support import assert_same, integers, run_python, to_device
from test_blas import CASES
from tuneblas import blas

X = np.arange(4096, dtype=np.float32)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def store(tmp_path):
    tuneblas.set_option("TUNEBLAS_STORE", tmp_path / "store")
    yield tmp_path / "store"
    tuneblas.set_option("TUNEBLAS_STORE", None)


def test_explain_changes_nothing(random, queue, calls):
    a = integers(random, (8, 8))
    on_device = to_device(queue, a)
    choice = tuneblas.explain(tuneblas.matmul, on_device, a, out=on_device)
    assert choice.family and choice.parameters and choice.reason
    assert choice.source in ("builtin", "architecture", "default")
    assert choice == tuneblas.explain(blas.gemm, 1, a, a)
    assert not calls
    assert_same(on_device, a)
    assert tuneblas.explain(tuneblas.matmul, a[:0], a).source == "none"
    with pytest.raises(TypeError, match="tuneblas.matmul"):
        tuneblas.explain(np.matmul, a, a)


def test_explain_takes_the_tensor_routines():
    x = np.ones((1, 4, 8, 8), np.float32)
    assert tuneblas.explain(tuneblas.conv2d, x, np.ones((2, 4, 3, 3), np.float32)).workspace_bytes > 0
    assert tuneblas.explain(tuneblas.im2col, x, 3).family
    assert tuneblas.explain(tuneblas.col2im, np.ones((9, 36), np.float32), 8, 3).family
    assert tuneblas.explain(tuneblas.permute, x).family


OTHERS = [("srotg", [3, 4], {}), ("srotmg", [1, 2, 3, 4], {}), ("srotm", [(4,), (4,), (5,)], {})]
OTHERS += [("shad", [1, (4,), (4,)], {}), ("sgemmt", [1, (4, 3), (3, 4)], {}), ("strsm", [1, (2, 4, 4), (2, 4, 3)], {})]


def test_explain_takes_every_blas_routine():
    def operand(x):
        return np.ones(x, np.float32) if type(x) is tuple else x

    for name, arguments, keywords in CASES + OTHERS:
        keywords = {key: operand(x) for key, x in keywords.items()}
        choice = tuneblas.explain(getattr(blas, name), *map(operand, arguments), **keywords)
        assert choice.family and choice.source in ("builtin", "architecture", "default"), name


def test_a_recording_holds_the_calls_of_its_block(tmp_path):
    for _ in range(2):
        with tuneblas.record(tmp_path / "calls.csv") as path:
            blas.dot(X, X)
            blas.dot(X, X)
        blas.dot(X[:5], X[:5])
        rows = list(csv.DictReader(path.read_text().splitlines()))
        assert [(row["n"], int(row["count"])) for row in rows] == [("4096", 2)]
        path.unlink()
    with pytest.raises(FileNotFoundError), tuneblas.record(tmp_path / "absent" / "calls.csv"):
        pass


def test_this_process_uses_what_it_has_tuned(random, tmp_path, store, capsys):
    a = integers(random, (256, 256))
    with tuneblas.record(tmp_path / "calls.csv") as calls:
        tuneblas.matmul(a, a)
    # Only a config that beats the library's choice is stored, so that choice is first made a slow one.
    store.mkdir()
    (tmp_path / "slow.txt").write_text("portable TILE_M=1 TILE_N=1 TILE_K=2")
    tuneblas.tune(calls, configs=tmp_path / "slow.txt", output=store / "slow.json", progress=False)
    slow = tuneblas.explain(tuneblas.matmul, a, a)
    assert (slow.source, slow.parameters["TILE_M"]) == ("user", 1)
    assert not capsys.readouterr().err

    report = tuneblas.tune(calls, evaluations=2)
    assert "gemm" in report and repr(report) == report
    assert "100%" in capsys.readouterr().err
    tuned = tuneblas.explain(tuneblas.matmul, a, a)
    assert tuned.source == "user" and tuned.parameters != slow.parameters
    assert_same(tuneblas.matmul(a, a), a @ a)


@pytest.fixture
def ctrl_c():
    """A program that a script starts in the background ignores Ctrl-C."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def test_ctrl_c_stops_the_tuner_which_keeps_its_trials(tmp_path, store, ctrl_c):
    (tmp_path / "shapes.csv").write_text("operation,n\ndot,4096\n")
    seen = []

    def press_after_a_trial(progress):
        seen.append(progress)
        if " 0 trials" not in progress.text:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        tuneblas.tune("shapes.csv", budget=600, strategy="full", progress=press_after_a_trial)
    if hasattr(os, "WNOHANG"):
        with pytest.raises(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
    assert list(tmp_path.glob("tuneblas_*.json"))
    assert (seen[0].total, seen[0].unit) == (600, "s")


def test_a_commands_failure_is_an_exception(tmp_path):
    with pytest.raises(tuneblas.Error, match="absent.csv"):
        tuneblas.tune(tmp_path / "absent.csv", progress=False)
    with tuneblas.record(tmp_path / "calls.csv") as calls:
        pass
    with pytest.raises(ValueError, match="no call has been recorded"):
        tuneblas.tune(calls)
    with pytest.raises(ValueError, match="budget is -1"):
        tuneblas.tune(budget=-1, progress=False)


def test_variables_may_be_set_after_the_import(tmp_path):
    (tmp_path / "shapes.csv").write_text("operation,n\ndot,4096\n")
    code = """
        import os, numpy as np, tuneblas
        os.environ.update(TUNEBLAS_RECORD="outer.csv", TUNEBLAS_CACHE_DIR="named", TUNEBLAS_CACHE_LIMIT="67108864")
        with tuneblas.record("inner.csv"):
            pass
        tuneblas.blas.dot(np.ones(4096, "f4"), np.ones(4096, "f4"))
        print(tuneblas.prepare("shapes.csv", dtype="f4", progress=False))
    """
    assert "0 built" in run_python(code)
    assert "4096" in (tmp_path / "outer.csv").read_text()


def test_prepare_fills_the_disk_cache(tmp_path):
    (tmp_path / "shapes.csv").write_text("operation,n\ndot,4096\n")
    limit = os.environ.get("TUNEBLAS_CACHE_LIMIT")
    tuneblas.set_option("TUNEBLAS_CACHE_DIR", tmp_path / "cache")
    tuneblas.set_option("TUNEBLAS_CACHE_LIMIT", 2**26)
    try:
        assert "1 built" in tuneblas.prepare(tmp_path / "shapes.csv", dtype=np.float32, progress=False)
    finally:
        tuneblas.set_option("TUNEBLAS_CACHE_DIR", None)
        tuneblas.set_option("TUNEBLAS_CACHE_LIMIT", limit)
    assert any((tmp_path / "cache").iterdir())
