/* On every fake device, every routine's first choice has legal launches and gives the right result. */
#include "test/runtime/spy.h"
#include "test/support/routines.h"

#include <string.h>

static void assert_first_choice_works(const tb_test_device *device, const tb_tested_routine *routine)
{
    tb_routine_case test = tb_routine_open(routine, device, 0);
    tb_log_capture_start();
    clblas_status status = tb_routine_call(&test, device->queue, 0, NULL, NULL);
    const char *log = tb_log_capture_end();
    if (status || strstr(log, "falling back") || tb_routine_check(&test))
        fail_msg("%s on %s: %s\n%s", routine->name, tb_spy.fake_device->name, clblas_status_string(status),
                 log);
    tb_routine_close(&test);
}

static void assert_fp64_is_as_reported(const tb_test_device *device)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F64, 64, 64, 64);
    desc.a.ld = desc.b.ld = desc.c.ld = 64;
    clblas_choice choice = {.struct_size = sizeof choice};
    assert_int_equal(clblas_explain(CLBLAS_OP_GEMM, &desc, device->queue, &choice),
                     tb_spy.fake_device->fp64 ? CLBLAS_SUCCESS : CLBLAS_UNSUPPORTED);
}

static void test_fake_device(void **state)
{
    static const tb_fake_device *next = tb_fake_devices;
    static tb_fake_device imitated;
    const tb_test_device *device = *state;
    while (!next->is_run)
        next++;
    imitated = *next++;
    if (!device->target.device.intel_sub_groups)
        imitated.sub_groups[0] = 0;
    const tb_fake_device *fake_device = &imitated;
    if (fake_device->type == CL_DEVICE_TYPE_CPU && !tb_device_is_cpu(&device->target.device))
        skip_because("only a CPU can imitate one");
    tb_spy.fake_device = fake_device;
    tb_spy.lacks_ptx = fake_device->capability && !device->target.device.ptx_arch;
    assert_fp64_is_as_reported(device);
    for (size_t i = 0; i < tb_routine_count; i++)
        if (tb_routines[i].is_basic)
            assert_first_choice_works(device, &tb_routines[i]);
}

int main(void)
{
    struct CMUnitTest tests[tb_fake_device_count];
    size_t count = 0;
    for (size_t i = 0; i < tb_fake_device_count; i++) {
        if (!tb_fake_devices[i].is_run)
            continue;
        tests[count] = (struct CMUnitTest)tb_spy_test(test_fake_device);
        tests[count++].name = tb_fake_devices[i].name;
    }
    return _cmocka_run_group_tests("fake devices", tests, count, NULL, NULL);
}
