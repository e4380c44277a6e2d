/* The rules of the reductions for which OpenBLAS is no oracle: special values, ties and long sums. */
#include "ops/dot/dot.h"
#include "test/level1/small_vectors.h"
#include "tuning/util/memory.h"

#include <float.h>

static tb_host_vector result_for(const char *routine, clblas_type type)
{
    tb_problem problem = tb_level1_problem(routine, type);
    return tb_host_vector_open(device, tb_dot_result_type(&problem), 1, NULL, (tb_placement){3, 1, 3, true});
}

static double take_result(tb_host_vector *result)
{
    double complex *found = tb_host_vector_after(result);
    double value = creal(*found);
    free(found);
    tb_host_vector_close(result);
    return value;
}

static double reduce_vector(const char *routine, clblas_type type, size_t n, tb_vector x, const char *family)
{
    tb_host_vector result = result_for(routine, type);
    run(&(tb_level1_call){routine, type, n, .x = x, x, result.on_device}, family);
    return take_result(&result);
}

/* On a CPU, the first is the cpu family. */
static const char *const families[] = {NULL, "stream"};

static void assert_reduces(const char *routine, clblas_type type, const double complex *values, size_t n,
                           double expected, double tolerance)
{
    tb_host_vector x = vector_of(type, values, n, 1);
    for (size_t i = 0; i < TB_COUNT(families); i++) {
        double found = reduce_vector(routine, type, n, x.on_device, families[i]);
        if (!is_same(found, expected) &&
            !(isfinite(expected) && fabs(found - expected) <= tolerance * fabs(expected)))
            fail_msg("%s of %zu elements from %g on is %.17g, not %.17g", routine, n, creal(values[0]), found,
                     expected);
    }
    tb_host_vector_close(&x);
}

static void test_nrm2_of_special_values(void **state)
{
    (void)state;
    assert_reduces("nrm2", CLBLAS_F32, LIST(3, 4), 5, 0);
    assert_reduces("nrm2", CLBLAS_F32, LIST(3e20, 4e20), 5e20, FLT_EPSILON);
    assert_reduces("nrm2", CLBLAS_F32, LIST(3e-30, 4e-30), 5e-30, FLT_EPSILON);
    assert_reduces("nrm2", CLBLAS_F32, LIST(FLT_MAX, 1), FLT_MAX, FLT_EPSILON);
    assert_reduces("nrm2", CLBLAS_F32, LIST(FLT_MAX, FLT_MAX), INFINITY, 0);
    assert_reduces("nrm2", CLBLAS_F32, LIST(0, -INFINITY, 0), INFINITY, 0);
    assert_reduces("nrm2", CLBLAS_F32, LIST(INFINITY, NAN, 1e-40), NAN, 0);
    assert_reduces("nrm2", CLBLAS_F32, LIST(0, 0), 0, 0);
}

/* Three runs of equal values, whose sizes are 2^-6 apart, so that all count and yet fall on both sides of any
 * threshold. They span the whole range of the type. */
static void assert_norms_are_right_at_every_scale(clblas_type type, int least, int most, int step,
                                                  double epsilon)
{
    enum { RUN = 4100, N = 3 * RUN };
    static double complex values[N];
    for (int exponent = least; exponent <= most; exponent += step) {
        for (size_t i = 0; i < N; i++)
            values[i] = ldexp(1, exponent + 6 * (int)(i / RUN));
        assert_reduces("nrm2", type, values, N, ldexp(sqrt(RUN * (1 + 0x1p12 + 0x1p24)), exponent),
                       32 * epsilon);
    }
}

static void test_nrm2_never_overflows_or_underflows(void **state)
{
    (void)state;
    assert_norms_are_right_at_every_scale(CLBLAS_F32, FLT_MIN_EXP, FLT_MAX_EXP - 20, 1, FLT_EPSILON);
    if (!device->target.device.fp64)
        return;
    assert_norms_are_right_at_every_scale(CLBLAS_F64, DBL_MIN_EXP, DBL_MAX_EXP - 20, 7, DBL_EPSILON);
    assert_reduces("nrm2", CLBLAS_F64, LIST(3 * 0x1p-1074, 4 * 0x1p-1074), 5 * 0x1p-1074, 0);
}

static void test_searches_take_the_first_of_equals(void **state)
{
    (void)state;
    assert_reduces("iamax", CLBLAS_F32, LIST(2, -9, 9, 1, 9), 1, 0);
    assert_reduces("imax", CLBLAS_F32, LIST(2, -9, 9, 1, 9), 2, 0);
    assert_reduces("iamin", CLBLAS_F32, LIST(2, -9, -1, 1, 9), 2, 0);
    assert_reduces("imin", CLBLAS_F32, LIST(2, -9, 9, -9, 9), 1, 0);
    assert_reduces("imax", CLBLAS_F32, LIST(-1, -0.0, 0), 1, 0);
    assert_reduces("imax", CLBLAS_F32, LIST(-INFINITY, -INFINITY), 0, 0);
    assert_reduces("iamin", CLBLAS_F32, LIST(INFINITY, -INFINITY, 1e38), 2, 0);
    tb_host_vector x = vector_of(CLBLAS_F32, LIST(1, 0, 2, 0, 7, 0), 1);
    assert_true(reduce_vector("iamax", CLBLAS_F32, 3, (tb_vector){x.on_device.buffer, 1, 2, 0}, NULL) == 2);
    assert_true(reduce_vector("iamax", CLBLAS_F32, 6, (tb_vector){x.on_device.buffer, 1, -1, 0}, NULL) == 1);
    tb_host_vector_close(&x);
}

static void test_the_first_nan_wins_a_search(void **state)
{
    (void)state;
    enum { N = 70001 };
    static double complex values[N];
    values[5] = INFINITY;
    values[6] = -INFINITY;
    values[N - 1] = values[40001] = values[9002] = values[9001] = NAN;
    for (size_t r = TB_LEVEL1_ROUTINES - 4; r < TB_LEVEL1_ROUTINES; r++)
        assert_reduces(tb_level1_routines[r], CLBLAS_F32, values, N, 9001, 0);
}

/* PoCL 3.1 has miscompiled the last step of the stream family in complex types. */
static void test_a_complex_sum_of_several_work_groups(void **state)
{
    (void)state;
    enum { N = 9001 };
    static double complex values[N];
    for (size_t i = 0; i < N; i++)
        values[i] = 2 + I;
    assert_reduces("dot", CLBLAS_C32, values, N, 3 * N, 0);
}

static void test_an_empty_reduction_writes_zero(void **state)
{
    (void)state;
    for (size_t r = TB_LEVEL1_MAPS; r < TB_LEVEL1_ROUTINES; r++)
        assert_true(reduce_vector(tb_level1_routines[r], CLBLAS_F32, 0, (tb_vector){.inc = 1}, NULL) == 0);
}

static void test_a_long_sum_keeps_its_terms(void **state)
{
    (void)state;
    const size_t n = (1 << 25) + 1;
    cl_mem ones = filled_buffer(CLBLAS_F32, n + 1, 1);
    for (size_t i = 0; i < 2 * TB_COUNT(families); i++)
        assert_true(reduce_vector("dot", CLBLAS_F32, n, (tb_vector){ones, i % 2, 1, 0}, families[i / 2]) ==
                    1 << 25);
    /* The least that a device can be: here each work-item adds one element at a time. */
    tb_config config;
    assert_success(
        tb_config_parse(&tb_dot_op, "stream GROUP_SIZE=1 ITEMS=1 ACCESS_BYTES=4 GROUPS=1", &config));
    tb_host_vector result = result_for("dot", CLBLAS_F32);
    const tb_vector x = {ones, 0, 0, 0};
    assert_success(tb_level1_enqueue_with(
        &(tb_level1_call){"dot", CLBLAS_F32, 2 * n, .x = x, x, result.on_device}, device->queue, &config));
    assert_true(take_result(&result) == 1 << 26);
    clReleaseMemObject(ones);
}

/* Reductions share the queue's control buffer, so they must not overlap even where nothing orders them. They
 * need no scratch, and give the same bits each time. */
static void test_reductions_on_an_out_of_order_queue(void **state)
{
    (void)state;
    enum { N = 1 << 20, CALLS = 200 };
    cl_command_queue queue = tb_test_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!queue)
        skip_because("the device has no out-of-order queues");
    static float values[N], found[CALLS];
    for (size_t i = 0; i < N; i++)
        values[i] = sinf((float)i);
    cl_mem x = tb_test_buffer(device, sizeof values, values),
           results = tb_test_buffer(device, sizeof found, NULL);
    assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", "0"));
    for (size_t i = 0; i < CALLS; i++)
        assert_success(
            (i % 2 ? clblas_asum : clblas_nrm2)(CLBLAS_F32, N, x, 0, 1, results, i, queue, 0, NULL, NULL));
    assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", NULL));
    assert_success(clFinish(queue));
    assert_success(clEnqueueReadBuffer(queue, results, CL_TRUE, 0, sizeof found, found, 0, NULL, NULL));
    assert_float_equal(found[0], sqrtf(N / 2.0F), 0.01);
    assert_float_equal(found[1], N / acosf(0), 5);
    assert_memory_equal(found, found + 2, sizeof found - 2 * sizeof *found);
    clReleaseMemObject(x);
    clReleaseMemObject(results);
    clReleaseCommandQueue(queue);
}

static void test_vectors_past_two_billion_elements(void **state)
{
    (void)state;
    const size_t n = (UINT64_C(1) << 31) + 1001;
    const uint16_t three = 0x4040;
    if (tb_device_is_cpu(&device->target.device) && !tb_test_setting("TEST_LARGE", 0))
        skip_because("it needs 4 GiB; set TEST_LARGE=1 to run it on a CPU");
    if (device->target.device.max_alloc_bytes < n * sizeof three)
        skip_because("the device has no buffer of 4 GiB");
    const tb_vector x = {filled_buffer(CLBLAS_BF16, n, 1), 0, 1, 0};
    assert_success(clEnqueueWriteBuffer(device->queue, x.buffer, CL_TRUE, (n - 5) * sizeof three,
                                        sizeof three, &three, 0, NULL, NULL));
    run(&(tb_level1_call){"scal", CLBLAS_BF16, n, clblas_real(-2), .x = x}, NULL);
    assert_true(reduce_vector("imin", CLBLAS_BF16, n, x, NULL) == (double)(n - 5));
    assert_true(reduce_vector("imax", CLBLAS_BF16, n, x, NULL) == 0);
    assert_true(reduce_vector("sum", CLBLAS_BF16, n, x, NULL) == -0x1p32);
    assert_true(
        reduce_vector("sum", CLBLAS_BF16, 2, (tb_vector){x.buffer, 0, -(ptrdiff_t)(n - 5), 0}, NULL) == -8);
    clReleaseMemObject(x.buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nrm2_of_special_values),
        cmocka_unit_test(test_nrm2_never_overflows_or_underflows),
        cmocka_unit_test(test_searches_take_the_first_of_equals),
        cmocka_unit_test(test_the_first_nan_wins_a_search),
        cmocka_unit_test(test_a_complex_sum_of_several_work_groups),
        cmocka_unit_test(test_an_empty_reduction_writes_zero),
        cmocka_unit_test(test_a_long_sum_keeps_its_terms),
        cmocka_unit_test(test_reductions_on_an_out_of_order_queue),
        cmocka_unit_test(test_vectors_past_two_billion_elements),
    };
    return cmocka_run_group_tests(tests, set_up, tb_test_device_teardown);
}
