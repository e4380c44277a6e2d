/* Every routine honours its wait list and gives a usable event, even where it has nothing to compute. */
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
    for (const tb_routine *routine = tb_routines; routine < tb_routines + tb_routine_count; routine++) {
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

int main(void)
{
    const struct CMUnitTest tests[] = {tb_spy_test(test_every_routine_and_early_return)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
