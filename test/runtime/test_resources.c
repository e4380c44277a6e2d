/* What the library builds, allocates and holds on to. */
#include "runtime/plan.h"
#include "test/runtime/spy.h"
#include "tuning/util/util.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHAPES = 10, ROUNDS = 100 };

static void test_mixed_shapes_cost_nothing_after_the_first_round(void **state)
{
    const tb_test_device *device = *state;
    tb_gemm_case tests[SHAPES];
    for (size_t i = 0; i < SHAPES; i++) {
        clblas_gemm_desc desc = i ? tb_gemm_desc(CLBLAS_F32, 24 + 4 * i, 20 + i, 12) : tb_deep_gemm_desc();
        tb_gemm_case_open(&tests[i], device, &desc, TB_DATA_INTEGERS, i);
    }
    for (size_t call = 0; call < ROUNDS * SHAPES; call++) {
        if (call == SHAPES)
            tb_spy = (tb_spy_state){0};
        assert_success(clblas_gemm_ex(&tests[call % SHAPES].desc, device->queue, 0, NULL, NULL));
    }
    assert_int_equal(tb_spy.builds + tb_spy.buffers + tb_spy.device_queries + tb_spy.markers, 0);
    for (size_t i = 0; i < SHAPES; i++) {
        assert_int_equal(tb_gemm_case_check(&tests[i]), 0);
        tb_gemm_case_close(&tests[i]);
    }
}

static void test_a_changing_size_does_not_build_at_every_call(void **state)
{
    const tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 256, 0, 256);
    desc.a.ld = desc.b.ld = desc.c.ld = 256;
    for (desc.n = 200; desc.n < 240; desc.n++)
        assert_success(clblas_prepare(CLBLAS_OP_GEMM, &desc, device->queue));
    assert_in_range(tb_spy.builds, 1, 6);
}

static void test_scratch_does_not_pile_up(void **state)
{
    const tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    size_t wanted = tb_test_explain(device, &desc).workspace_bytes;
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, 1);
    assert_success(clblas_prepare(CLBLAS_OP_GEMM, &desc, device->queue));
    tb_spy.buffer_bytes = 0;
    for (size_t call = 0; call < ROUNDS; call++)
        assert_success(clblas_gemm_ex(&test.desc, device->queue, 0, NULL, NULL));
    assert_in_range(tb_spy.buffer_bytes, wanted, wanted + TB_CONTROL_BYTES);
    assert_int_equal(tb_gemm_case_check(&test), 0);
    tb_gemm_case_close(&test);
}

static void test_explain_builds_nothing_and_prepare_everything(void **state)
{
    const tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    assert_int_not_equal(tb_test_explain(device, &desc).source, CLBLAS_SOURCE_NONE);
    assert_int_equal(tb_spy.builds, 0);
    for (unsigned round = 1; round <= 2; round++) {
        assert_success(clblas_prepare(CLBLAS_OP_GEMM, &desc, device->queue));
        assert_int_equal(tb_spy.builds, round);
        tb_assert_gemm(device, &desc, TB_DATA_DECIMALS);
        assert_int_equal(tb_spy.builds, round);
        assert_success(clblas_release_context(device->context));
    }
    desc.n = 0;
    assert_int_equal(tb_test_explain(device, &desc).source, CLBLAS_SOURCE_NONE);
}

static void test_a_batch_is_one_launch(void **state)
{
    static const size_t offsets[] = {0, 480, 960, 1440};
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 24, 20, 12);
    desc.batch = TB_COUNT(offsets);
    desc.a.stride = desc.b.stride = desc.c.stride = 480;
    for (desc.batch_mode = CLBLAS_BATCH_STRIDED; desc.batch_mode <= CLBLAS_BATCH_LISTED; desc.batch_mode++) {
        tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
        tb_spy.launches = 0;
        tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
        assert_int_equal(tb_spy.launches, 1);
        desc.a.offsets = desc.b.offsets = desc.c.offsets = offsets;
    }
}

static cl_uint references(cl_context context)
{
    cl_uint count = 0;
    assert_success(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* A driver's own threads may let go of finished commands a little later. */
static void assert_references_return(cl_context context, cl_uint count)
{
    for (int wait = 0; wait < 5000 && references(context) != count; wait++)
        usleep(1000);
    assert_int_equal(references(context), count);
}

static void test_released_contexts_are_let_go(void **state)
{
    tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    desc.k /= 4;
    int rounds = tb_device_is_cpu(&device->target.device) ? ROUNDS / 4 : 3;
    for (int round = 0; round < rounds; round++) {
        cl_uint before = references(device->context);
        tb_assert_gemm(device, &desc, TB_DATA_INTEGERS);
        assert_true(references(device->context) > before);
        assert_success(clblas_release_context(device->context));
        /* PoCL keeps a queue's last event, and with it the context, until the queue goes. */
        clReleaseCommandQueue(device->queue);
        device->queue = tb_test_queue(device, 0);
        assert_references_return(device->context, before);
        tb_test_device_renew(device);
    }
}

static void test_each_device_has_its_own_build(void **state)
{
    const tb_test_device *first = *state;
    cl_platform_id platform;
    cl_device_id ids[2];
    cl_uint count = 0;
    assert_success(
        clGetDeviceInfo(first->target.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    assert_success(clGetDeviceIDs(platform, first->target.device.type, 2, ids, &count));
    if (count < 2)
        skip_because("the platform has one device");
    cl_context both = clCreateContext(NULL, 2, ids, NULL, NULL, NULL);
    tb_test_device devices[4];
    for (size_t i = 0; i < 4; i++) {
        devices[i] = (tb_test_device){.target.id = ids[i % 2], .context = both};
        if (i < 2)
            clRetainContext(both);
        else
            devices[i].context = clCreateContext(NULL, 1, &ids[i % 2], NULL, NULL, NULL);
        devices[i].queue = tb_test_queue(&devices[i], 0);
    }
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 24, 20, 12);
    for (size_t call = 0; call < 8; call++)
        tb_assert_gemm(&devices[call % 4], &desc, TB_DATA_INTEGERS);
    assert_int_equal(tb_spy.builds, 4);
    for (size_t i = 0; i < 4; i++)
        tb_target_close(devices[i].context, devices[i].queue);
    clReleaseContext(both);
}

/* Exit handlers run at dlclose() too. By the time of exit() the driver may be gone. */
static void test_unloading_calls_no_opencl(void **state)
{
    const tb_test_device *device = *state;
    char *path = tb_format("%s/lib/libtuneblas.so", getenv("BUILD") ? getenv("BUILD") : "build");
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    assert_non_null(library);
    __typeof__(clblas_gemm_ex) *gemm = dlsym(library, "clblas_gemm_ex");
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 24, 20, 12);
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, 1);
    assert_success(gemm(&test.desc, device->queue, 0, NULL, NULL));
    assert_int_equal(tb_gemm_case_check(&test), 0);
    tb_spy.calls = 0;
    assert_int_equal(dlclose(library), 0);
    assert_int_equal(tb_spy.calls, 0);
    tb_gemm_case_close(&test);
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", 0);
    const struct CMUnitTest tests[] = {
        tb_spy_test(test_mixed_shapes_cost_nothing_after_the_first_round),
        tb_spy_test(test_a_changing_size_does_not_build_at_every_call),
        tb_spy_test(test_scratch_does_not_pile_up),
        tb_spy_test(test_explain_builds_nothing_and_prepare_everything),
        tb_spy_test(test_a_batch_is_one_launch),
        tb_spy_test(test_released_contexts_are_let_go),
        tb_spy_test(test_each_device_has_its_own_build),
        cmocka_unit_test_setup_teardown(test_unloading_calls_no_opencl, tb_spy_setup,
                                        tb_test_device_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
