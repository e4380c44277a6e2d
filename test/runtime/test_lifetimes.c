/* What the library holds on to, and for how long. */
#include "runtime/held_events.h"
#include "test/runtime/spy.h"
#include "tuning/util/memory.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 100 };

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
    desc.k /= 20;
    tb_spy_use_cache();
    int rounds = tb_device_is_cpu(&device->target.device) ? ROUNDS : 3;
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

static void test_each_device_has_its_own_program(void **state)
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
        devices[i] = (tb_test_device){.target.id = ids[1 - i % 2], .context = both};
        if (i < 2)
            clRetainContext(both);
        else
            devices[i].context = clCreateContext(NULL, 1, &ids[1 - i % 2], NULL, NULL, NULL);
        devices[i].queue = tb_test_queue(&devices[i], 0);
    }
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    tb_spy_use_cache();
    for (size_t call = 0; call < 8; call++)
        tb_assert_gemm(&devices[call % 4], &desc, TB_DATA_INTEGERS);
    assert_int_equal(tb_spy.builds + tb_spy.loads, 4);
    assert_in_range(tb_spy.builds, 1, 2);
    for (size_t i = 0; i < 4; i++)
        tb_target_close(devices[i].context, devices[i].queue);
    clReleaseContext(both);
}

/* This leaves the shared library holding a context, for main() to see what it does at exit. */
static void test_unloading_calls_no_opencl(void **state)
{
    const tb_test_device *device = *state;
    char *path = tb_format("%s/lib/libtuneblas.so", getenv("BUILD") ? getenv("BUILD") : "build");
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    __typeof__(clblas_gemm_ex) *gemm = dlsym(library, "clblas_gemm_ex");
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, 1);
    assert_success(gemm(&test.desc, device->queue, 0, NULL, NULL));
    assert_int_equal(tb_gemm_case_check(&test), 0);
    tb_spy.calls = 0;
    assert_int_equal(dlclose(library), 0);
    assert_int_equal(tb_spy.calls, 0);
    assert_non_null(dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    free(path);
    tb_gemm_case_close(&test);
}

static void replace_context_unannounced(tb_test_device *device)
{
    clReleaseCommandQueue(device->queue);
    clReleaseContext(device->context);
    assert_success(tb_target_open(&device->target, &device->context, &device->queue));
}

/* A driver reuses the addresses of released contexts, and each new context must still get its own program. */
static void test_contexts_that_vanish_do_not_pile_up(void **state)
{
    tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    desc.k /= 20;
    tb_spy_use_cache();
    size_t rounds = tb_device_is_cpu(&device->target.device) ? ROUNDS : 16, halfway = 0;
    for (size_t round = 0; round < rounds; round++) {
        tb_assert_gemm(device, &desc, TB_DATA_INTEGERS);
        /* How many of a call's events are still held depends on how soon each command ended. */
        tb_held_events_release();
        replace_context_unannounced(device);
        halfway = round == rounds / 2 ? tb_spy_references() : halfway;
    }
    assert_int_equal(tb_spy.builds + tb_spy.loads, rounds);
    assert_in_range(tb_spy_references(), 1, halfway);
    assert_success(clblas_release_context(NULL));
}

static void test_programs_outlive_the_queues_that_built_them(void **state)
{
    const tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    size_t halfway = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        cl_command_queue queue = tb_test_queue(device, 0);
        assert_success(clblas_prepare(CLBLAS_OP_GEMM, &desc, queue));
        clReleaseCommandQueue(queue);
        halfway = round == ROUNDS / 2 ? tb_spy_references() : halfway;
    }
    assert_int_equal(tb_spy.builds, 1);
    assert_int_equal(tb_spy_references(), halfway);
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", 0);
    const struct CMUnitTest tests[] = {
        tb_spy_test(test_released_contexts_are_let_go),
        tb_spy_test(test_contexts_that_vanish_do_not_pile_up),
        tb_spy_test(test_programs_outlive_the_queues_that_built_them),
        tb_spy_test(test_each_device_has_its_own_program),
        cmocka_unit_test_setup_teardown(test_unloading_calls_no_opencl, tb_spy_setup,
                                        tb_test_device_teardown),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tb_spy.is_exiting = true; /* by then the driver may be gone */
    return failures;
}
