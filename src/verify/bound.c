#include "verify/bound.h"

#include "base/sizes.h"

#include <math.h>

double tb_unit_roundoff(const tb_type *type)
{
    return 1 / (double)(UINT64_C(1) << type->digits);
}

/* Only fp16's subnormal numbers are large enough to matter. */
double tb_storage_error(const tb_type *type, double size)
{
    return tb_unit_roundoff(type) * fmax(size, type->code == CLBLAS_F16 ? 0x1p-14 : 0);
}

/* The unit roundoff of the type in which the problem computes. */
static double roundoff(const tb_test_case *test)
{
    return tb_unit_roundoff(tb_problem_type(&test->problem)->accumulator);
}

/* Sums of signs, times small powers of two, are not rounded at all. */
static double sum_roundoff(const tb_test_case *test)
{
    return test->options.data == TB_DATA_SIGNS ? 0 : roundoff(test);
}

void tb_sum_add(tb_sum *sum, tb_complex term)
{
    sum->value = tb_cadd(sum->value, term);
    sum->magnitude += tb_cabs1(term);
    sum->terms++;
}

static void add_real_products(tb_sum *sum, const double *x, const double *y, uint64_t count, double times)
{
    /* Two independent sums of each kind hide the latency of an addition. */
    double values[2] = {0}, magnitudes[2] = {0};
    for (uint64_t i = 0; i < count; i += 2) {
        double first = x[i] * y[i], second = i + 1 < count ? x[i + 1] * y[i + 1] : 0;
        values[0] += first;
        values[1] += second;
        magnitudes[0] += fabs(first);
        magnitudes[1] += fabs(second);
    }
    sum->value.re += times * (values[0] + values[1]);
    sum->magnitude += times * (magnitudes[0] + magnitudes[1]);
}

static void add_products(tb_sum *sum, tb_line x, tb_line y, uint64_t first, uint64_t count, double times)
{
    const double *a = tb_test_parts(x.operand, x.index) + first * x.operand->pattern.parts;
    const double *b = tb_test_parts(y.operand, y.index) + first * y.operand->pattern.parts;
    if (!x.operand->tensor.type->is_complex) {
        add_real_products(sum, a, b, count, times);
        return;
    }
    double a_sign = x.is_conjugated ? -1 : 1, b_sign = y.is_conjugated ? -1 : 1;
    double real = 0, imaginary = 0, size = 0;
    for (const double *end = a + 2 * count; a < end; a += 2, b += 2) {
        real += a[0] * b[0] - a_sign * a[1] * b_sign * b[1];
        imaginary += a[0] * b_sign * b[1] + a_sign * a[1] * b[0];
        size += (fabs(a[0]) + fabs(a[1])) * (fabs(b[0]) + fabs(b[1]));
    }
    sum->value = tb_cadd(sum->value, tb_cscale(times, (tb_complex){real, imaginary}));
    sum->magnitude += times * size;
}

void tb_sum_add_partial_dot(tb_sum *sum, tb_line x, tb_line y, uint64_t first, uint64_t end)
{
    if (first >= end)
        return;
    uint64_t period = tb_test_elements(x.operand, x.operand->axes[0].period),
             head = tb_min(tb_round_up(first, period), end) - first;
    uint64_t rest = end - first - head, periods = rest / period;
    add_products(sum, x, y, first % period, head, 1);
    add_products(sum, x, y, 0, periods ? period : 0, (double)periods);
    add_products(sum, x, y, 0, rest % period, 1);
    sum->terms += end - first;
}

void tb_sum_add_dot(tb_sum *sum, tb_line x, tb_line y)
{
    tb_sum_add_partial_dot(sum, x, y, 0, x.operand->axes[0].length);
}

/* Rounding errors add up like a random walk, so the bound grows with the root of the number of terms. That is
 * far above what any order of summing gives, and far below one missing term in all but very long sums. */
double tb_sum_error_factor(uint64_t terms)
{
    return 2 * sqrt((double)terms) + 8;
}

tb_expected tb_expect_sum(const tb_test_case *test, tb_complex factor, tb_sum sum)
{
    if (tb_is_real_value(factor, 0) || sum.terms == 0)
        return (tb_expected){0};
    double per_term = tb_sum_error_factor(sum.is_exact ? 0 : sum.terms) * sum_roundoff(test);
    per_term += test->options.data == TB_DATA_SIGNS ? 0 : sum.product_error;
    per_term += sum.is_tf32 && test->options.data != TB_DATA_SIGNS ? TB_TF32_PRODUCT_ERROR : 0;
    double size = sum.is_exact ? tb_cabs1(sum.value) : sum.magnitude;
    return (tb_expected){tb_cmul(factor, sum.value), per_term * tb_cabs1(factor) * size};
}

tb_expected tb_expect_plus(const tb_test_case *test, tb_expected e, tb_complex factor, tb_complex x)
{
    if (tb_is_real_value(factor, 0))
        return e;
    if (tb_is_real_value(factor, 1) && tb_is_real_value(e.value, 0) && e.bound == 0)
        return (tb_expected){x, 0};
    double size = 8 * tb_cabs1(factor) * tb_cabs1(x) + tb_cabs1(e.value);
    return (tb_expected){tb_cadd(e.value, tb_cmul(factor, x)), e.bound + sum_roundoff(test) * size};
}

/* What a smooth activation multiplies x by. */
static double gate(clblas_activation activation, double x)
{
    if (activation == CLBLAS_ACTIVATION_GELU)
        return erfc(-x / sqrt(2)) / 2;
    if (activation == CLBLAS_ACTIVATION_GELU_TANH)
        return (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))) / 2;
    return 1 / (1 + exp(-x));
}

/* No slope exceeds GELU's 1.13, and OpenCL allows erfc() an error of 16 units in the last place. */
tb_expected tb_expect_activated(const tb_test_case *test, tb_expected e, clblas_activation activation)
{
    double x = e.value.re;
    if (activation == CLBLAS_ACTIVATION_RELU)
        return (tb_expected){tb_real(fmax(x, 0)), e.bound};
    if (activation != CLBLAS_ACTIVATION_NONE)
        return (tb_expected){tb_real(x * gate(activation, x)),
                             1.13 * e.bound + 40 * roundoff(test) * fabs(x)};
    return e;
}
