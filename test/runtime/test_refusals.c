/* A bad call gets a status and a message that names the argument, and enqueues nothing. */
#include "core/family.h"
#include "test/runtime/spy.h"

enum { ELEMENTS = 64 };

static const tb_test_device *device;
static clblas_gemm_desc good, bad;

static int setup(void **state)
{
    if (tb_spy_setup(state))
        return -1;
    device = *state;
    good = tb_gemm_desc(CLBLAS_F32, 3, 5, 4);
    good.a = (clblas_matrix){tb_test_buffer(device, ELEMENTS * sizeof(float), NULL), .ld = 3};
    good.b = (clblas_matrix){tb_test_buffer(device, ELEMENTS * sizeof(float), NULL), .ld = 4};
    good.c = (clblas_matrix){tb_test_buffer(device, ELEMENTS * sizeof(float), NULL), .ld = 3};
    bad = good;
    return 0;
}

static int teardown(void **state)
{
    clReleaseMemObject(good.a.buffer);
    clReleaseMemObject(good.b.buffer);
    clReleaseMemObject(good.c.buffer);
    return tb_spy_teardown(state);
}

/* Calls with `bad`, then makes it good again. */
static clblas_status try_bad(void)
{
    cl_event event = NULL;
    tb_spy.launches = tb_spy.markers = 0;
    clblas_status status = clblas_gemm_ex(&bad, device->queue, 0, NULL, &event);
    bad = good;
    if (event) {
        assert_success(clWaitForEvents(1, &event));
        clReleaseEvent(event);
    }
    if (status)
        assert_true(tb_spy.launches == 0 && tb_spy.markers == 0 && !event);
    return status;
}

#define assert_refused_with(change, code, words) assert_refused(((change), try_bad()), code, words)

static void test_enumerations(void **state)
{
    (void)state;
    assert_refused_with(bad.type = 33, CLBLAS_INVALID_ARGUMENT, "type is 33");
    assert_refused_with(bad.layout = 0, CLBLAS_INVALID_ARGUMENT, "layout is 0");
    assert_refused_with(bad.trans_a = 'N', CLBLAS_INVALID_ARGUMENT, "trans_a is 78");
    assert_refused_with(bad.trans_b = 114, CLBLAS_INVALID_ARGUMENT, "trans_b is 114");
    assert_refused_with(bad.math = 9, CLBLAS_INVALID_ARGUMENT, "math is 9");
    assert_refused_with(bad.batch_mode = 3, CLBLAS_INVALID_ARGUMENT, "batch_mode is 3");
    assert_refused_with(bad.bias_mode = 3, CLBLAS_INVALID_ARGUMENT, "bias_mode is 3");
    assert_refused_with(bad.activation = 5, CLBLAS_INVALID_ARGUMENT, "activation is 5");
    assert_refused_with(bad.workspace_mode = 3, CLBLAS_INVALID_ARGUMENT, "workspace_mode is 3");
    assert_refused_with(bad.struct_size = 8, CLBLAS_INVALID_ARGUMENT, "struct_size is 8");
}

static void test_options_that_do_not_go_together(void **state)
{
    (void)state;
    assert_refused_with(bad.c_type = CLBLAS_F16, CLBLAS_INVALID_ARGUMENT, "c_type");
    assert_refused_with(bad.alpha[1] = 1, CLBLAS_INVALID_ARGUMENT, "alpha[1]");
    assert_refused_with(bad.batch = 2, CLBLAS_INVALID_ARGUMENT, "batch is 2");
    assert_refused_with(bad.bias = good.a.buffer, CLBLAS_INVALID_ARGUMENT, "bias_mode");
    assert_refused_with(bad.betas = good.beta, CLBLAS_INVALID_ARGUMENT, "batch_mode");
    assert_refused_with((bad.batch_mode = CLBLAS_BATCH_LISTED, bad.batch = 1), CLBLAS_INVALID_ARGUMENT,
                        "a.offsets");
    assert_refused_with((bad.type = CLBLAS_F16, bad.math = CLBLAS_MATH_TF32), CLBLAS_INVALID_ARGUMENT,
                        "math");
    assert_refused_with((bad.type = CLBLAS_C32, bad.activation = CLBLAS_ACTIVATION_RELU),
                        CLBLAS_INVALID_ARGUMENT, "activation");
}

static void test_leading_dimensions(void **state)
{
    (void)state;
    assert_refused_with(bad.a.ld = 2, CLBLAS_INVALID_LEADING_DIMENSION, "lda is 2");
    assert_refused_with(bad.b.ld = 3, CLBLAS_INVALID_LEADING_DIMENSION, "ldb is 3");
    assert_refused_with(bad.c.ld = 0, CLBLAS_INVALID_LEADING_DIMENSION, "ldc is 0");
    assert_refused_with(bad.trans_a = CLBLAS_TRANS, CLBLAS_INVALID_LEADING_DIMENSION, "lda is 3");
    assert_refused_with((bad.layout = CLBLAS_ROW_MAJOR, bad.b.ld = bad.c.ld = 5),
                        CLBLAS_INVALID_LEADING_DIMENSION, "lda is 3");
}

static void test_the_last_row_needs_no_padding(void **state)
{
    (void)state;
    for (size_t elements = 24; elements >= 23; elements--) {
        cl_mem a = tb_test_buffer(device, elements * sizeof(float), NULL);
        bad.layout = CLBLAS_ROW_MAJOR;
        bad.a = (clblas_matrix){a, .ld = 10};
        bad.b.ld = bad.c.ld = 5;
        assert_int_equal(try_bad(), elements == 24 ? CLBLAS_SUCCESS : CLBLAS_BUFFER_TOO_SMALL);
        clReleaseMemObject(a);
    }
}

static void test_buffer_sizes(void **state)
{
    (void)state;
    assert_refused_with(bad.b.offset = ELEMENTS - 19, CLBLAS_BUFFER_TOO_SMALL, "b ");
    assert_refused_with(bad.c.offset = ELEMENTS - 14, CLBLAS_BUFFER_TOO_SMALL, "c ");
    assert_refused_with((bad.batch_mode = CLBLAS_BATCH_STRIDED, bad.batch = 5, bad.c.stride = 15),
                        CLBLAS_BUFFER_TOO_SMALL, "c ");
    assert_refused_with(
        (bad.bias_mode = CLBLAS_BIAS_PER_COLUMN, bad.bias = good.a.buffer, bad.bias_offset = ELEMENTS - 4),
        CLBLAS_BUFFER_TOO_SMALL, "bias");
    cl_mem workspace = tb_test_buffer(device, 256, NULL);
    assert_refused_with((bad.workspace_mode = CLBLAS_WORKSPACE_SUPPLIED, bad.workspace = workspace,
                         bad.workspace_bytes = 257),
                        CLBLAS_BUFFER_TOO_SMALL, "workspace");
    assert_refused_with(bad.workspace = workspace, CLBLAS_INVALID_ARGUMENT, "workspace is given");
    clReleaseMemObject(workspace);
}

static void test_sizes_that_wrap(void **state)
{
    (void)state;
    const size_t root = (size_t)1 << 32;
    assert_refused_with(bad.a.offset = SIZE_MAX - 2, CLBLAS_SIZE_OVERFLOW, NULL);
    assert_refused_with(bad.a.offset = SIZE_MAX / 4 + 1, CLBLAS_SIZE_OVERFLOW, NULL);
    assert_refused_with(bad.c.ld = SIZE_MAX / 4 + 1, CLBLAS_SIZE_OVERFLOW, NULL);
    assert_refused_with(bad.m = bad.n = bad.k = bad.a.ld = bad.b.ld = bad.c.ld = root, CLBLAS_SIZE_OVERFLOW,
                        NULL);
    assert_refused_with((bad.batch_mode = CLBLAS_BATCH_STRIDED, bad.batch = root + 1, bad.c.stride = root),
                        CLBLAS_SIZE_OVERFLOW, NULL);
}

static void test_overlapping_outputs(void **state)
{
    (void)state;
    static const size_t zeros[3], offsets[3] = {30, 0, 16};
    for (size_t stride = 0; stride < 15; stride += 7)
        assert_refused_with((bad.batch_mode = CLBLAS_BATCH_STRIDED, bad.batch = 2, bad.c.stride = stride),
                            CLBLAS_OUTPUT_OVERLAPS, "c overlaps itself");
    assert_refused_with((bad.batch_mode = CLBLAS_BATCH_LISTED, bad.batch = 3,
                         bad.a.offsets = bad.b.offsets = zeros, bad.c.offsets = offsets),
                        CLBLAS_OUTPUT_OVERLAPS, "c.offsets");
    assert_refused_with(bad.c.buffer = good.a.buffer, CLBLAS_OUTPUT_OVERLAPS, "c overlaps a");
}

static void test_bad_handles(void **state)
{
    (void)state;
    assert_refused(clblas_gemm_ex(&good, NULL, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE, "queue");
    assert_refused(clblas_gemm_ex(NULL, device->queue, 0, NULL, NULL), CLBLAS_INVALID_ARGUMENT, "desc");
    assert_refused(clblas_gemm_ex(&good, device->queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST, "wait");
    assert_refused_with(bad.a.buffer = NULL, CL_INVALID_MEM_OBJECT, "a is NULL");
    assert_refused_with(bad.c.buffer = NULL, CL_INVALID_MEM_OBJECT, "c is NULL");
    assert_refused_with(bad.bias_mode = CLBLAS_BIAS_PER_ROW, CL_INVALID_MEM_OBJECT, "bias is NULL");

    void *other;
    assert_int_equal(tb_test_device_setup(&other), 0);
    cl_mem foreign = tb_test_buffer(other, ELEMENTS * sizeof(float), NULL);
    assert_refused_with(bad.b.buffer = foreign, CL_INVALID_CONTEXT, "context");
    clReleaseMemObject(foreign);
    tb_test_device_teardown(&other);
}

static void test_a_bad_wait_list_drops_no_kernel(void **state)
{
    (void)state;
    clblas_choice before = tb_test_explain(device, &good);
    assert_refused(clblas_gemm_ex(&good, device->queue, 1, (cl_event[]){NULL}, NULL),
                   CL_INVALID_EVENT_WAIT_LIST, NULL);
    assert_string_equal(tb_test_explain(device, &good).parameters, before.parameters);
}

static void test_a_type_that_the_device_lacks(void **state)
{
    (void)state;
    tb_spy.lacks_fp64 = true;
    clblas_release_context(NULL);
    assert_refused_with(bad.type = CLBLAS_F64, CLBLAS_UNSUPPORTED, "fp64");
    tb_spy.lacks_fp64 = false;
    clblas_release_context(NULL);
}

static void test_settings(void **state)
{
    (void)state;
    assert_refused(clblas_set_option("TUNEBLAS_LOGS", "1"), CLBLAS_INVALID_ARGUMENT, "TUNEBLAS_LOGS");
    assert_refused(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", "-1"), CLBLAS_INVALID_ARGUMENT, "-1");
    assert_refused(clblas_set_option("TUNEBLAS_DISABLE", "Store, hoper"), CLBLAS_INVALID_ARGUMENT,
                   "\"hoper\"");
    for (size_t op = 0; op < tb_op_count; op++)
        for (size_t i = 0; i < tb_ops[op]->family_count; i++)
            assert_success(clblas_set_option("TUNEBLAS_DISABLE", tb_ops[op]->families[i]->name));
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", NULL));
    assert_string_equal(clblas_status_string(CLBLAS_BUFFER_TOO_SMALL), "CLBLAS_BUFFER_TOO_SMALL");
    assert_non_null(clblas_status_string(12345));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_enumerations),
        cmocka_unit_test(test_options_that_do_not_go_together),
        cmocka_unit_test(test_leading_dimensions),
        cmocka_unit_test(test_the_last_row_needs_no_padding),
        cmocka_unit_test(test_buffer_sizes),
        cmocka_unit_test(test_sizes_that_wrap),
        cmocka_unit_test(test_overlapping_outputs),
        cmocka_unit_test(test_bad_handles),
        cmocka_unit_test(test_a_bad_wait_list_drops_no_kernel),
        cmocka_unit_test(test_a_type_that_the_device_lacks),
        cmocka_unit_test(test_settings),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
