/* Infinities and NaNs go through every family's epilogue, with k whole, split and 0. */
#include "core/elements.h"
#include "test/support/c_complex.h"
#include "test/support/gemm_draw.h"

#include <math.h>

enum { VALUES = 4 };

typedef struct {
    double complex c[VALUES], expected[VALUES];
} special_values;

static bool is_same(double got, double expected)
{
    return isnan(expected) ? isnan(got) : got == expected;
}

static void write_operand(const tb_gemm_case *test, const tb_operand *operand, cl_mem buffer,
                          const double complex values[VALUES])
{
    for (size_t i = 0; i < operand->elements; i++)
        tb_put_c(operand->type, operand->host, i, values[i % VALUES]);
    assert_success(clEnqueueWriteBuffer(test->device->queue, buffer, CL_TRUE, 0,
                                        operand->elements * operand->type->bytes, operand->host, 0, NULL,
                                        NULL));
}

/* A and the bias are zero and beta is 1, so the epilogue's input is C itself. */
static void assert_config(tb_gemm_case *test, const tb_config *config, const special_values *values)
{
    static const double complex zeros[VALUES];
    const tb_type *type = test->c.type;
    size_t count = test->desc.m * test->desc.n;
    if (test->desc.k)
        write_operand(test, &test->a, test->desc.a.buffer, zeros);
    write_operand(test, &test->bias, test->desc.bias, zeros);
    write_operand(test, &test->c, test->desc.c.buffer, values->c);
    assert_success(tb_run_config(test, config));
    assert_success(clEnqueueReadBuffer(test->device->queue, test->desc.c.buffer, CL_TRUE, 0,
                                       count * type->bytes, test->result, 0, NULL, NULL));
    for (size_t i = 0; i < count; i++) {
        double complex got = tb_get_c(type, test->result, i), expected = values->expected[i % VALUES];
        if (!is_same(creal(got), creal(expected)) || !is_same(cimag(got), cimag(expected)))
            fail_msg("%s, %s, k = %zu: (%g, %g) is not (%g, %g)", config->family->name, type->name,
                     test->desc.k, creal(got), cimag(got), creal(expected), cimag(expected));
    }
}

static void assert_every_family(const tb_test_device *device, clblas_type type, clblas_activation activation,
                                const special_values *values)
{
    static const size_t depths[] = {32, 16384, 0};
    for (size_t d = 0; d < TB_COUNT(depths); d++) {
        clblas_gemm_desc desc = tb_gemm_desc(type, 64, 8, depths[d]);
        desc.beta[0] = 1;
        desc.bias_mode = CLBLAS_BIAS_PER_ROW; /* without which k = 0 would launch nothing */
        desc.activation = activation;
        tb_gemm_case test;
        tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, 1);
        tb_problem problem = tb_problem_of(&test.desc);
        size_t families = 0;
        for (size_t i = 0; i < tb_gemm_op.family_count; i++) {
            tb_config config;
            bool is_recommended =
                tb_family_default(tb_gemm_op.families[i], &device->target.device, &problem, &config);
            /* A CPU's compiler takes seconds for each program, so there the unusual ones get one depth. */
            if (!config.family ||
                (d != 1 && tb_device_is_cpu(&device->target.device) && (families || !is_recommended)))
                continue;
            assert_config(&test, &config, values);
            families++;
        }
        assert_true(families > 0);
        tb_gemm_case_close(&test);
    }
}

static void test_gelu_of_infinities(void **state)
{
    const tb_test_device *device = *state;
    static const clblas_type types[] = {CLBLAS_F32, CLBLAS_F64, CLBLAS_BF16, CLBLAS_F16};
    const special_values values = {{-INFINITY, INFINITY, NAN, -1024}, {0, INFINITY, NAN, 0}};
    /* Only NVIDIA's 16-bit results have a GELU of their own. */
    for (size_t i = 0; i < (device->target.device.ptx_arch ? 4U : 2U); i++)
        if (tb_device_has_type(&device->target.device, tb_type_of(types[i])))
            assert_every_family(device, types[i], CLBLAS_ACTIVATION_GELU, &values);
}

/* The two share their treatment of special values, so a CPU, whose compiler is slow, gets only one. */
static void test_sigmoids_of_infinities(void **state)
{
    const tb_test_device *device = *state;
    const special_values values = {{-INFINITY, INFINITY, NAN, -1024}, {0, INFINITY, NAN, 0}};
    assert_every_family(device, CLBLAS_F32, CLBLAS_ACTIVATION_GELU_TANH, &values);
    if (device->target.device.ptx_arch) {
        assert_every_family(device, CLBLAS_F16, CLBLAS_ACTIVATION_GELU_TANH, &values);
        assert_every_family(device, CLBLAS_BF16, CLBLAS_ACTIVATION_SILU, &values);
        assert_every_family(device, CLBLAS_F64, CLBLAS_ACTIVATION_SILU, &values);
    }
}

/* Arithmetic with I would itself turn a part into NaN. */
static double complex from_parts(double real, double imaginary)
{
    union {
        double parts[2];
        double complex value;
    } both = {{real, imaginary}};
    return both.value;
}

static void test_complex_beta_1_does_not_multiply_c(void **state)
{
    special_values values = {
        .c = {from_parts(INFINITY, 1), from_parts(2, -INFINITY), from_parts(NAN, 3), from_parts(4, 5)}};
    for (size_t i = 0; i < VALUES; i++)
        values.expected[i] = values.c[i];
    assert_every_family(*state, CLBLAS_C32, CLBLAS_ACTIVATION_NONE, &values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_gelu_of_infinities),
                                       cmocka_unit_test(test_sigmoids_of_infinities),
                                       cmocka_unit_test(test_complex_beta_1_does_not_multiply_c)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
