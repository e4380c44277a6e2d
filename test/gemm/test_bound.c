/* The error bound lets honest sums pass, and catches the shortcuts that a kernel could take. */
#include "base/random.h"
#include "test/support/gemm_case.h"

#include <math.h>

enum { ELEMENTS = 400 };

typedef enum { HONEST, FP16_SUMS, TF32_INPUTS, FP32_SUMS } method;

static double rounded(clblas_type type, double value)
{
    return creal(tb_element_round(tb_type_of(type), value));
}

static double to_tf32(double value)
{
    int exponent;
    double fraction = frexp(value, &exponent);
    return ldexp(round(ldexp(fraction, 11)), exponent - 11);
}

static bool element_is_caught(const clblas_gemm_desc *desc, method how, tb_random *random)
{
    bool in_double = desc->type == CLBLAS_F64 && how != FP32_SUMS;
    clblas_type sum_type = how == FP16_SUMS ? CLBLAS_F16 : in_double ? CLBLAS_F64 : CLBLAS_F32;
    long double exact = 0;
    double sum = 0, products = 0;
    for (size_t i = 0; i < desc->k; i++) {
        double a = rounded(desc->type, 2 * tb_random_unit(random) - 1);
        double b = rounded(desc->type, 2 * tb_random_unit(random) - 1);
        exact += (long double)a * b;
        products += fabs(a * b);
        sum = rounded(sum_type, sum + (how == TF32_INPUTS ? to_tf32(a) * to_tf32(b) : a * b));
    }
    tb_terms terms = {(double)exact, products, 0};
    return !(fabs(rounded(desc->type, sum) - (double)exact) <= tb_error_bound(desc, &terms));
}

static int count_caught(clblas_type type, size_t k, method how, clblas_math math)
{
    clblas_gemm_desc desc = tb_gemm_desc(type, ELEMENTS, 1, k);
    desc.math = math;
    tb_random random = {k};
    int caught = 0;
    for (int i = 0; i < ELEMENTS; i++)
        caught += element_is_caught(&desc, how, &random);
    return caught;
}

static void test_honest_sums_pass(void **state)
{
    (void)state;
    for (size_t k = 1; k <= 4096; k *= 4) {
        for (size_t i = 0; i < TB_TYPE_COUNT; i++)
            if (!tb_types[i].is_complex)
                assert_int_equal(count_caught(tb_types[i].code, k, HONEST, CLBLAS_MATH_DEFAULT), 0);
        assert_int_equal(count_caught(CLBLAS_F32, k, TF32_INPUTS, CLBLAS_MATH_TF32), 0);
    }
}

static void test_fp16_sums_are_caught(void **state)
{
    (void)state;
    for (size_t k = 16; k <= 4096; k *= 4)
        assert_in_range(count_caught(CLBLAS_F16, k, FP16_SUMS, CLBLAS_MATH_DEFAULT), ELEMENTS / 4, ELEMENTS);
}

static void test_unrequested_tf32_is_caught(void **state)
{
    (void)state;
    for (size_t k = 1; k <= 1024; k *= 4)
        assert_in_range(count_caught(CLBLAS_F32, k, TF32_INPUTS, CLBLAS_MATH_DEFAULT), ELEMENTS / 4,
                        ELEMENTS);
}

static void test_fp32_sums_of_doubles_are_caught(void **state)
{
    (void)state;
    assert_in_range(count_caught(CLBLAS_F64, 64, FP32_SUMS, CLBLAS_MATH_DEFAULT), ELEMENTS / 2, ELEMENTS);
}

static void test_16_bit_types_round_to_nearest_even(void **state)
{
    (void)state;
    assert_true(rounded(CLBLAS_F16, 2049) == 2048 && rounded(CLBLAS_F16, -2051) == -2052);
    assert_true(rounded(CLBLAS_F16, 65519) == 65504 && isinf(rounded(CLBLAS_F16, 65520)));
    assert_true(rounded(CLBLAS_F16, 0x1.8p-24) == 0x1p-23 && rounded(CLBLAS_F16, 0x1p-25) == 0);
    assert_true(rounded(CLBLAS_BF16, 257) == 256 && rounded(CLBLAS_BF16, -259) == -260);
    assert_true(isnan(rounded(CLBLAS_F16, NAN)) && isnan(rounded(CLBLAS_BF16, NAN)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_honest_sums_pass),
        cmocka_unit_test(test_fp16_sums_are_caught),
        cmocka_unit_test(test_unrequested_tf32_is_caught),
        cmocka_unit_test(test_fp32_sums_of_doubles_are_caught),
        cmocka_unit_test(test_16_bit_types_round_to_nearest_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
