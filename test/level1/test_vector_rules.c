/* The rules of level 1's calls: special values in the maps, aliasing, refusals and events. */
#include "ops/dot/dot.h"
#include "test/level1/small_vectors.h"
#include "test/support/made_up.h"
#include "tuning/util/memory.h"

#include <string.h>

static double complex from_parts(double real, double imaginary)
{
    double complex z;
    memcpy(&z, (double[]){real, imaginary}, sizeof z);
    return z;
}

static void test_scal_multiplies_even_by_zero(void **state)
{
    (void)state;
    tb_host_vector x = vector_of(CLBLAS_F32, LIST(NAN, INFINITY, 2), 1);
    run(&(tb_level1_call){"scal", CLBLAS_F32, 3, clblas_real(0), .x = x.on_device}, NULL);
    assert_holds(&x, LIST(NAN, NAN, 0));
    x = vector_of(CLBLAS_C32, LIST(from_parts(INFINITY, 1)), 1);
    run(&(tb_level1_call){"scal", CLBLAS_C32, 1, clblas_real(2), .x = x.on_device}, NULL);
    assert_holds(&x, LIST(from_parts(INFINITY, 2)));
}

static void test_a_negative_increment_runs_backwards(void **state)
{
    (void)state;
    tb_host_vector x = vector_of(CLBLAS_F32, LIST(1, 2, 3), 1), y = vector_of(CLBLAS_F32, LIST(0, 0, 0), 1);
    assert_success(clblas_axpy(CLBLAS_F32, 3, clblas_real(1), x.on_device.buffer, 1, -1, y.on_device.buffer,
                               1, 1, device->queue, 0, NULL, NULL));
    assert_holds(&y, LIST(3, 2, 1));
    tb_host_vector_close(&x);
}

static void test_copy_and_swap_keep_every_bit(void **state)
{
    (void)state;
    enum { N = 9001 };
    static const uint32_t kinds[] = {0x7f800001, 0xffc12345, 0x00000001, 0x80000000};
    static uint32_t bits[N], found[N];
    for (uint32_t i = 0; i < N; i++)
        bits[i] = kinds[i % 4] + i / 4;
    cl_mem buffers[3];
    for (size_t i = 0; i < 3; i++)
        buffers[i] = tb_test_buffer(device, sizeof bits, i == 0 ? bits : found);
    run(&(tb_level1_call){"copy", CLBLAS_F32, N, .x = {buffers[0], 0, 1, 0}, {buffers[1], 0, 1, 0}}, NULL);
    run(&(tb_level1_call){"swap", CLBLAS_F32, N, .x = {buffers[2], 0, 1, 0}, {buffers[1], 0, 1, 0}}, NULL);
    assert_success(
        clEnqueueReadBuffer(device->queue, buffers[2], CL_TRUE, 0, sizeof found, found, 0, NULL, NULL));
    assert_memory_equal(found, bits, sizeof bits);
    for (size_t i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
}

static void test_an_input_may_be_the_output(void **state)
{
    (void)state;
    tb_host_vector v = vector_of(CLBLAS_F32, LIST(1, 2, 3), 2);
    tb_level1_call call = {NULL,        CLBLAS_F32,  3,          clblas_real(1), clblas_real(-1),
                           v.on_device, v.on_device, v.on_device};
    static const char *const routines[] = {"axpy", "copy", "swap", "had"};
    for (size_t i = 0; i < TB_COUNT(routines); i++) {
        call.routine = routines[i];
        run(&call, NULL);
    }
    assert_success(clblas_axpy_batched(CLBLAS_F32, 3, (double[]){1, 0}, v.on_device.buffer, (size_t[]){1}, 2,
                                       v.on_device.buffer, (size_t[]){1}, 2, 1, device->queue, 0, NULL,
                                       NULL));
    call.x.inc = -2;
    for (size_t i = 0; i < TB_COUNT(routines); i++) {
        call.routine = routines[i];
        assert_refused(tb_level1_enqueue(&call, device->queue, NULL), CLBLAS_OUTPUT_OVERLAPS, "overlaps");
    }
    assert_holds(&v, LIST(4, 24, 60));
}

static void test_vectors_may_interleave_and_unread_ones_may_be_null(void **state)
{
    (void)state;
    tb_host_vector v = vector_of(CLBLAS_F32, LIST(1, 2, 3, 4), 1);
    const tb_vector even = {v.on_device.buffer, 1, 2, 0}, odd = {v.on_device.buffer, 2, 2, 0},
                    none = {.inc = 1};
    run(&(tb_level1_call){"swap", CLBLAS_F32, 2, .x = even, odd}, NULL);
    run(&(tb_level1_call){"axpy", CLBLAS_F32, 2, clblas_real(0), .x = none, odd}, NULL);
    run(&(tb_level1_call){"had", CLBLAS_F32, 2, clblas_real(0), clblas_real(10), none, none, odd}, NULL);
    assert_holds(&v, LIST(2, 10, 4, 30));
}

static void assert_call_refused(tb_level1_call call, clblas_status status, const char *words)
{
    cl_event event = NULL;
    assert_refused(tb_level1_enqueue(&call, device->queue, &(tb_events){.event = &event}), status, words);
    assert_null(event);
}

static void test_bad_arguments_are_refused_by_name(void **state)
{
    (void)state;
    tb_host_vector v = vector_of(CLBLAS_F32, LIST(1, 2, 3, 4, 5, 6, 7, 8), 1);
    cl_mem b = v.on_device.buffer;
    const tb_vector x = {b, 1, 1, 0}, y = {b, 5, 1, 0}, still = {b, 5, 0, 0}, none = {.inc = 1};
    const clblas_scalar two = clblas_real(2), i = clblas_complex(0, 1);
    for (size_t n = 0; n <= 2; n++) {
        assert_call_refused((tb_level1_call){"axpy", CLBLAS_F32, n, two, .x = x, still},
                            CLBLAS_INVALID_ARGUMENT, "incy is 0");
        assert_call_refused((tb_level1_call){"scal", CLBLAS_F32, n, two, .x = still}, CLBLAS_INVALID_ARGUMENT,
                            "incx is 0");
        assert_call_refused((tb_level1_call){"swap", CLBLAS_F32, n, .x = still, x}, CLBLAS_INVALID_ARGUMENT,
                            "incx is 0");
        assert_call_refused((tb_level1_call){"had", CLBLAS_F32, n, two, two, x, x, still},
                            CLBLAS_INVALID_ARGUMENT, "incz is 0");
        assert_call_refused((tb_level1_call){"had", CLBLAS_F32, n, two, i, x, x, y}, CLBLAS_INVALID_ARGUMENT,
                            "beta has the imaginary part 1");
        assert_call_refused((tb_level1_call){"rot", CLBLAS_C32, n, i, i, x, .y = y}, CLBLAS_INVALID_ARGUMENT,
                            "c has the imaginary part 1, but must be real");
        assert_call_refused((tb_level1_call){"rotm", CLBLAS_C32, n, .x = x, y}, CLBLAS_INVALID_ARGUMENT,
                            "rotm takes only real");
        assert_call_refused((tb_level1_call){"nrm2", CLBLAS_F32, n, .x = x}, CL_INVALID_MEM_OBJECT,
                            "result is NULL");
        for (size_t r = 0; r < TB_LEVEL1_ROUTINES; r++)
            assert_call_refused((tb_level1_call){tb_level1_routines[r], 48, n, .x = x, y, y},
                                CLBLAS_INVALID_ARGUMENT, "type is 48");
    }
    assert_call_refused((tb_level1_call){"copy", CLBLAS_F32, 2, .x = none, y}, CL_INVALID_MEM_OBJECT,
                        "x is NULL");
    assert_call_refused((tb_level1_call){"rotm", CLBLAS_F32, 2, .x = x, y}, CL_INVALID_MEM_OBJECT,
                        "param is NULL");
    assert_call_refused((tb_level1_call){"dot", CLBLAS_F32, 5, .x = x, y, {b, 0, 1, 0}},
                        CLBLAS_BUFFER_TOO_SMALL, "y holds 9");
    assert_call_refused((tb_level1_call){"scal", CLBLAS_F32, 2, clblas_on_device(b, 9), .x = x},
                        CLBLAS_BUFFER_TOO_SMALL, "alpha holds 9");
    assert_call_refused((tb_level1_call){"scal", CLBLAS_F32, 3, two, .x = {b, 0, PTRDIFF_MIN, 0}},
                        CLBLAS_SIZE_OVERFLOW, "x, at offset 0");
    assert_call_refused((tb_level1_call){"nrm2", CLBLAS_F32, SIZE_MAX, .x = x, .z = y}, CLBLAS_SIZE_OVERFLOW,
                        "x, at offset 1");
    assert_call_refused((tb_level1_call){"iamax", CLBLAS_F32, (UINT64_C(1) << 32) + 1, .x = still, .z = x},
                        CLBLAS_SIZE_OVERFLOW, "2^32");
    assert_call_refused((tb_level1_call){"scal", CLBLAS_F32, 2, clblas_on_device(b, 2), .x = x},
                        CLBLAS_OUTPUT_OVERLAPS, "x overlaps alpha");
    assert_call_refused((tb_level1_call){"copy", CLBLAS_F32, 3, .x = x, {b, 2, 1, 0}}, CLBLAS_OUTPUT_OVERLAPS,
                        "y overlaps x");
    assert_call_refused((tb_level1_call){"rot", CLBLAS_F32, 2, two, two, x, .y = x}, CLBLAS_OUTPUT_OVERLAPS,
                        "x overlaps y");
    assert_call_refused((tb_level1_call){"asum", CLBLAS_F32, 2, .x = x, .z = x}, CLBLAS_OUTPUT_OVERLAPS,
                        "result overlaps x");
    assert_holds(&v, LIST(1, 2, 3, 4, 5, 6, 7, 8));
}

static void test_bad_batches_are_refused(void **state)
{
    (void)state;
    tb_host_vector v = vector_of(CLBLAS_F32, LIST(1, 2, 3, 4, 5, 6, 7, 8), 1);
    cl_mem b = v.on_device.buffer;
    const double alphas[] = {1, 0, 1, 0}, imaginary[] = {1, 0, 1, 1};
    const size_t x[] = {1, 1}, apart[] = {3, 5}, overlapping[] = {3, 4}, on_x[] = {5, 2}, outside[] = {3, 8};
    const struct {
        const double *alphas;
        const size_t *y_offsets;
        clblas_status status;
        const char *words;
    } cases[] = {
        {NULL, apart, CLBLAS_INVALID_ARGUMENT, "alphas is NULL"},
        {alphas, NULL, CLBLAS_INVALID_ARGUMENT, "y_offsets is NULL"},
        {imaginary, apart, CLBLAS_INVALID_ARGUMENT, "alphas[3]"},
        {alphas, overlapping, CLBLAS_OUTPUT_OVERLAPS, "3 and 4"},
        {alphas, on_x, CLBLAS_OUTPUT_OVERLAPS, "y overlaps x"},
        {alphas, outside, CLBLAS_BUFFER_TOO_SMALL, "y holds 9"},
    };
    for (size_t i = 0; i < TB_COUNT(cases); i++)
        assert_refused(clblas_axpy_batched(CLBLAS_F32, 2, cases[i].alphas, b, x, 1, b, cases[i].y_offsets, 1,
                                           2, device->queue, 0, NULL, NULL),
                       cases[i].status, cases[i].words);
    assert_success(clblas_axpy_batched(CLBLAS_F32, 2, NULL, NULL, NULL, 1, NULL, NULL, 1, 0, device->queue, 0,
                                       NULL, NULL));
    assert_holds(&v, LIST(1, 2, 3, 4, 5, 6, 7, 8));
}

static void assert_waits_and_gives_an_event(const tb_level1_call *call)
{
    cl_event gate = clCreateUserEvent(device->context, NULL), done = NULL;
    cl_int status;
    assert_success(tb_level1_enqueue(call, device->queue, &(tb_events){1, &gate, &done}));
    assert_success(clFlush(device->queue));
    assert_success(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    assert_true(status > CL_RUNNING);
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_success(clWaitForEvents(1, &done));
    clReleaseEvent(gate);
    clReleaseEvent(done);
}

static void test_every_call_waits_and_gives_an_event(void **state)
{
    (void)state;
    cl_mem b = filled_buffer(CLBLAS_F32, 20, 1);
    for (size_t i = 0; i < 2 * (size_t)TB_LEVEL1_ROUTINES; i++)
        assert_waits_and_gives_an_event(&(tb_level1_call){tb_level1_routines[i / 2],
                                                          CLBLAS_F32,
                                                          i % 2 * 4,
                                                          clblas_on_device(b, 12),
                                                          clblas_real(1),
                                                          {b, 0, 1, 0},
                                                          {b, 4, 1, 0},
                                                          {b, 8, 1, 0}});
    clReleaseMemObject(b);
}

static void test_every_device_has_a_config_without_scratch(void **state)
{
    (void)state;
    for (size_t i = 0; i < (size_t)TB_LEVEL1_ROUTINES * 3; i++) {
        tb_device small = made_up_gpu("Small GPU");
        small.max_group = (uint64_t[]){1, 24, 1024}[i % 3];
        small.local_bytes = 1024;
        small.compute_units = 100000;
        tb_problem problem = tb_level1_problem(tb_level1_routines[i / 3], CLBLAS_F32);
        problem.field[TB_VECTOR_N] = UINT64_C(1) << 32;
        tb_config config;
        tb_plan plan;
        assert_true(tb_family_default(tb_family_find(problem.op, "stream"), &small, &problem, &config));
        tb_config_plan(&config, &small, &problem, &plan);
        tb_vector_schedule s;
        memcpy(&s, plan.schedule, sizeof s);
        assert_int_equal(plan.scratch_bytes, 0);
        assert_in_range(plan.launches[0].group_size, 1, small.max_group);
        assert_in_range(plan.launches[0].groups, 1, INT32_MAX);
        assert_true(!plan.uses_control ||
                    s.partials_offset + s.groups * TB_PARTIAL_BYTES <= TB_CONTROL_BYTES);
    }
}

/* Its xaxpy and xdot have our operations' names, but parameters that mean nothing to our kernels. */
static void test_clblasts_own_results_are_skipped(void **state)
{
    (void)state;
    for (size_t i = 0; i < 3; i++) {
        char *text = made_up_clblast((const char *[]){"xaxpy", "xdot", "xdot_1"}[i], "",
                                     "\"VW\": 4, \"WGS\": 64, \"WPT\": 1");
        tb_results results = {0};
        assert_success(tb_results_parse(&results, "clblast.json", text, strlen(text)));
        assert_int_equal(results.section_count, 0);
        tb_results_close(&results);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scal_multiplies_even_by_zero),
        cmocka_unit_test(test_a_negative_increment_runs_backwards),
        cmocka_unit_test(test_copy_and_swap_keep_every_bit),
        cmocka_unit_test(test_an_input_may_be_the_output),
        cmocka_unit_test(test_vectors_may_interleave_and_unread_ones_may_be_null),
        cmocka_unit_test(test_bad_arguments_are_refused_by_name),
        cmocka_unit_test(test_bad_batches_are_refused),
        cmocka_unit_test(test_every_call_waits_and_gives_an_event),
        cmocka_unit_test(test_every_device_has_a_config_without_scratch),
        cmocka_unit_test(test_clblasts_own_results_are_skipped),
    };
    return cmocka_run_group_tests(tests, set_up, tb_test_device_teardown);
}
