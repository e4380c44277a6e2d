/* Every routine honours its wait list and gives a usable event, even where it has nothing to compute. */
#include "runtime/worker_yield.h"
#include "test/runtime/spy.h"
#include "test/support/routines.h"

static void assert_waits(const tb_test_device *device, const tb_routine_case *test, bool asks_for_event)
{
    cl_event gate = clCreateUserEvent(device->context, NULL), done = NULL;
    assert_success(tb_routine_call(test, device->queue, 1, &gate, asks_for_event ? &done : NULL));
    if (!asks_for_event)
        assert_success(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &done));
    assert_success(clFlush(device->queue));
    cl_int state = CL_COMPLETE;
    assert_success(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_success(clWaitForEvents(1, &done));
    clReleaseEvent(done);
    clReleaseEvent(gate);
    if (state <= CL_COMPLETE)
        fail_msg("%s did not wait for its list", test->routine->name);
}

static void test_every_routine_and_early_return(void **state)
{
    for (const tb_tested_routine *routine = tb_routines; routine < tb_routines + tb_routine_count;
         routine++) {
        if (!routine->is_basic)
            continue;
        tb_routine_case test = tb_routine_open(routine, *state, 0);
        for (int asks_for_event = 0; asks_for_event <= 1; asks_for_event++) {
            tb_routine_reset(&test);
            assert_waits(*state, &test, asks_for_event);
            assert_int_equal(tb_routine_check(&test), 0);
        }
        tb_routine_make_empty(&test);
        tb_spy.launches = 0;
        assert_waits(*state, &test, false);
        assert_waits(*state, &test, true);
        assert_int_equal(tb_spy.launches, 0);
        tb_routine_close(&test);
    }
}

/* The failure reaches the call through its wait list, or through an earlier command on an in-order queue. */
static void assert_fails(const tb_test_device *device, const tb_routine_case *test, cl_command_queue queue,
                         bool is_direct)
{
    cl_event gate = clCreateUserEvent(device->context, NULL), earlier = NULL, done;
    if (!is_direct)
        assert_success(clEnqueueMarkerWithWaitList(queue, 1, &gate, &earlier));
    assert_success(tb_routine_call(test, queue, is_direct, is_direct ? &gate : NULL, NULL));
    assert_success(tb_routine_call(test, queue, 1, &gate, &done));
    if (!is_direct)
        assert_success(clblas_release_context(device->context));
    assert_success(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clFinish(queue);
    if (earlier)
        clReleaseEvent(earlier);
    clReleaseEvent(done);
    clReleaseEvent(gate);
}

static void test_a_failed_event_fails_the_call(void **state)
{
    const tb_test_device *device = *state;
    if (!tb_device_is_cpu(&device->target.device))
        skip_because("a GPU's driver may end the context when an event fails");
    const char *names[] = {"gemm", "deep gemm", "conv"};
    tb_spy.reuses_builds = true;
    for (size_t i = 0; i < 2 * TB_COUNT(names); i++) {
        bool is_in_order = i % 2;
        cl_command_queue queue =
            tb_test_queue(device, is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        if (!queue)
            continue;
        tb_routine_case test = tb_routine_open(tb_routine_named(names[i / 2]), device, 0);
        assert_fails(device, &test, queue, true);
        if (is_in_order)
            assert_fails(device, &test, queue, false);
        tb_routine_reset(&test);
        assert_success(tb_routine_call(&test, queue, 0, NULL, NULL));
        assert_success(clFinish(queue));
        assert_int_equal(tb_routine_check(&test), 0);
        tb_routine_make_empty(&test);
        assert_fails(device, &test, queue, true);
        tb_routine_close(&test);
        clReleaseCommandQueue(queue);
    }
}

static void test_events_do_not_pile_up(void **state)
{
    const tb_test_device *device = *state;
    tb_routine_case test = tb_routine_open(tb_routine_named("deep gemm"), device, 0);
    tb_assert_routine(&test, device);
    size_t references = tb_spy_references();
    for (int call = 1; call <= 500; call++) {
        assert_success(tb_routine_call(&test, device->queue, 0, NULL, NULL));
        if (call % 10 == 0)
            assert_success(clFinish(device->queue));
        assert_in_range(tb_spy_references(), 0, references + 100);
    }
    tb_routine_close(&test);
}

static void test_a_worker_yields_before_a_long_launch(void **state)
{
    const tb_test_device *device = *state;
    if (!tb_worker_yield_pays(&device->target.device, 2, 1e9, 0))
        skip_because("only PoCL's workers yield, on 2 to 8 cores");
    clblas_gemm_desc small = tb_gemm_desc(CLBLAS_F32, 48, 48, 48),
                     large = tb_gemm_desc(CLBLAS_F32, 192, 192, 192);
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &large, TB_DATA_INTEGERS, 1);
    tb_spy.native_kernels_fail = true;
    tb_assert_gemm(device, &small, TB_DATA_INTEGERS);
    tb_assert_gemm(device, &large, TB_DATA_INTEGERS);
    tb_spy.native_kernels_fail = false;
    tb_assert_gemm(device, &small, TB_DATA_INTEGERS);
    assert_int_equal(tb_spy.native_kernels, 0);

    cl_event gate = clCreateUserEvent(device->context, NULL), done;
    assert_success(clblas_gemm_ex(&test.desc, device->queue, 1, &gate, &done));
    assert_int_equal(tb_spy.native_kernels, 1);
    assert_success(clSetUserEventStatus(gate, -1));
    assert_int_equal(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clFinish(device->queue);
    clReleaseEvent(done);
    clReleaseEvent(gate);

    assert_success(clblas_gemm_ex(&test.desc, device->queue, 0, NULL, NULL));
    assert_int_equal(tb_gemm_case_check(&test), 0);
    assert_int_equal(tb_spy.native_kernels, 2);
    tb_gemm_case_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tb_spy_test(test_every_routine_and_early_return),
        tb_spy_test(test_a_failed_event_fails_the_call),
        tb_spy_test(test_events_do_not_pile_up),
        tb_spy_test(test_a_worker_yields_before_a_long_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
