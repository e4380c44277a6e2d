"""Queues, events, devices, errors, threads and processes."""

import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tuneblas
from support import assert_same, integers, run_python, to_device
from tuneblas import blas


@pytest.fixture
def factors(random):
    return integers(random, (5, 7)), integers(random, (7, 3))


def test_a_call_waits_for_its_operands_events_and_the_caller_does_not(cl, queue, factors):
    a, b = factors
    properties = queue.device.queue_properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    other = cl.CommandQueue(queue.context, properties=properties)
    late, source, stepped = to_device(other, 0 * a), to_device(other, a), to_device(other, np.repeat(b, 2, 1)[:, ::2])
    tuneblas.matmul(late, stepped).finish()
    gate = cl.UserEvent(queue.context)
    try:
        late.add_event(cl.enqueue_copy(queue, late.base_data, source.base_data, wait_for=[gate]))
        c = tuneblas.matmul(late, stepped)
        assert c.queue == other
        assert c.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_same(c.get(), a @ b)


def test_events_do_not_pile_up(queue, factors):
    a, b, c = (to_device(queue, x) for x in (*factors, factors[0] @ factors[1]))
    for _ in range(30):
        tuneblas.matmul(a, b, c)
    assert (len(a.events), len(c.events)) == (0, 1)


def test_results_come_from_the_operands_allocator(cl, queue, factors):
    import pyopencl.tools

    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    a, b = (cl.array.to_device(queue, x, allocator=pool) for x in factors)
    c = tuneblas.matmul(a, b)
    assert pool.active_blocks == 3
    assert_same(c.get(), factors[0] @ factors[1])


def test_arrays_must_share_a_context_and_have_a_queue(cl, queue, factors):
    a, b = factors
    foreign = cl.CommandQueue(cl.Context([queue.device]))
    with pytest.raises(ValueError, match="different OpenCL contexts"):
        tuneblas.matmul(to_device(queue, a), to_device(foreign, b))
    with pytest.raises(ValueError, match="different OpenCL contexts"):
        tuneblas.matmul(to_device(queue, a), b, queue=foreign)
    detached = to_device(queue, a).with_queue(None)
    with pytest.raises(ValueError, match="no queue"):
        tuneblas.matmul(detached, b)
    assert_same(tuneblas.matmul(detached, b, queue=queue), a @ b)


def test_releasing_a_context_drops_the_librarys_references(cl, queue, factors):
    context = cl.Context([queue.device])
    assert_same(tuneblas.matmul(*factors, queue=cl.CommandQueue(context)), factors[0] @ factors[1])
    before = context.reference_count
    tuneblas.release_context(context)
    assert context.reference_count < before


def test_a_repeated_call_gets_its_own_operands(random, queue, monkeypatch):
    """After the first round, a call only puts its buffers, offsets and scalars into the launches that were kept."""
    x = integers(random, (4, 5, 5))
    d = to_device(queue, x)
    for i, j, alpha in [(0, 0, 2), (1, 2, 3.0), (3, 0, np.float32(-1))]:
        a, total = d[i], x[j, 0].sum()
        b = a if i == j else d[j]
        assert_same(tuneblas.linear(a, b, b[1]), x[i] @ x[j].T + x[j, 1])
        assert_same(tuneblas.permute(a), x[i].T)
        assert_same(blas.gemm(alpha, a, b, alpha, a), alpha * (x[i] @ x[j] + x[i]))
        assert_same(blas.syrk(alpha, a), np.triu(alpha * x[i] @ x[i].T))
        assert_same(blas.gemv(blas.sum(b[0]), a, b[2, ::-1]), total * x[i] @ x[j, 2, ::-1])
        monkeypatch.setattr("tuneblas._call.Call.read", None)
    monkeypatch.undo()
    tuneblas.matmul(d[0], d[1], d[2])
    assert_same(tuneblas.matmul(d[0], d[1], d[0]), x[0] @ x[1])


def test_threads_share_the_default_device(random):
    pairs = [(integers(random, (5, 7)), integers(random, (7, 3))) for _ in range(200)]
    with ThreadPoolExecutor(4) as pool:
        for (a, b), c in zip(pairs, pool.map(lambda pair: tuneblas.matmul(*pair), pairs)):
            assert_same(c, a @ b)


def test_other_threads_run_while_a_call_waits(cl, queue, factors):
    a, b = factors
    on_device, gate = to_device(queue, a), cl.UserEvent(queue.context)
    on_device.add_event(gate)
    opener = threading.Timer(0.2, gate.set_status, [cl.command_execution_status.COMPLETE])
    opener.start()
    assert_same(tuneblas.matmul(on_device, b, out=np.empty((5, 3), np.float32)), a @ b)
    opener.join()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork()")
def test_a_forked_child_computes_or_says_why_not():
    code = """
        import os, sys
        sys.modules["pyopencl"] = None
        import numpy as np, tuneblas

        def multiply():
            try:
                print(tuneblas.matmul(np.ones((5, 7), "f4"), np.ones((7, 3), "f4"))[0, 0], flush=True)
            except tuneblas.Error as error:
                print(error, flush=True)

        for _ in range(2):
            if not os.fork():
                multiply()
                os._exit(0)
            os.wait()
            multiply()
    """
    early_child, parent, late_child, parent_again = run_python(code).splitlines()
    assert early_child == parent == parent_again == "7.0"
    assert "spawn" in late_child


def test_devices():
    device = tuneblas.get_device()
    assert device in tuneblas.devices() and device.name and device.compute_units > 0
    for choice in (device, tuneblas.devices().index(device), device.name.upper()):
        tuneblas.set_device(choice)
        assert tuneblas.get_device().name == device.name
    tuneblas.set_device(device)
    with pytest.raises(ValueError, match="no device 'abacus'"):
        tuneblas.set_device("abacus")


def test_a_missing_device_is_an_error_at_the_first_call():
    code = """
        import tuneblas
        try:
            tuneblas.matmul([1.0], [1.0])
        except tuneblas.Error as error:
            print(error)
    """
    assert "CLBLAST_DEVICE is '99'" in run_python(code, env=os.environ | {"CLBLAST_DEVICE": "99"})


def test_errors_carry_the_librarys_message_and_status(tmp_path):
    with pytest.raises(tuneblas.ArgumentError, match="must be a whole number of bytes") as caught:
        tuneblas.set_option("TUNEBLAS_SCRATCH_LIMIT", "lots")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.status, str(copy)) == (-3000, str(caught.value))
    with pytest.raises(tuneblas.Error, match="absent.json"):
        tuneblas.load_results(tmp_path / "absent.json")


def test_a_result_that_outgrows_the_device():
    column = np.broadcast_to(np.float32(1), (2**22, 1))
    with pytest.raises(MemoryError, match="allocating"):
        tuneblas.matmul(column, column.T)
