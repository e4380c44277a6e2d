/* The families without tensor cores take A and B in different types. No routine asks for that yet, so this
 * puts the operand's macro in front of the family's source. */
#include "core/elements.h"
#include "test/support/c_complex.h"
#include "test/support/gemm_draw.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Replaces the operand's buffer by one with the same values in fp32. */
static void widen_buffer(const tb_gemm_case *test, const tb_operand *operand, cl_mem *buffer)
{
    float *values = tb_allocate(operand->elements, sizeof *values);
    for (size_t i = 0; i < operand->elements; i++)
        values[i] = (float)creal(tb_get_c(operand->type, operand->host, i));
    clReleaseMemObject(*buffer);
    *buffer = tb_test_buffer(test->device, operand->elements * sizeof *values, values);
    free(values);
}

static void assert_mixed(tb_test_device *device, const char *name, bool widens_a)
{
    tb_family family = *tb_family_find(&tb_gemm_op, name);
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F16, 136, 7, 200);
    desc.c_type = CLBLAS_F32;
    desc.trans_a = strcmp(name, "cpu_dot") == 0 ? CLBLAS_TRANS : CLBLAS_NO_TRANS;
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, 2);
    widen_buffer(&test, widens_a ? &test.a : &test.b, widens_a ? &test.desc.a.buffer : &test.desc.b.buffer);
    tb_problem problem = tb_problem_of(&test.desc);
    char *source = tb_format("#define %s 32\n%s", widens_a ? "A_TYPE" : "B_TYPE", family.source);
    family.source = source;
    tb_config config;
    tb_family_default(&family, &device->target.device, &problem, &config);
    assert_non_null(config.family);
    assert_success(tb_run_config(&test, &config));
    if (tb_gemm_case_check(&test))
        fail_msg("%s is wrong with %s in fp32", name, widens_a ? "A" : "B");
    tb_gemm_case_close(&test);
    tb_test_device_renew(device); /* programs are found by their source's address */
    free(source);
}

static void test_fp16_times_fp32(void **state)
{
    tb_test_device *device = *state;
    static const char *const names[] = {"portable", "skinny", "cpu", "cpu_dot", "cpu_axpy"};
    for (size_t i = 0; i < (tb_device_is_cpu(&device->target.device) ? TB_COUNT(names) : 2); i++) {
        assert_mixed(device, names[i], true);
        assert_mixed(device, names[i], false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_fp16_times_fp32)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
