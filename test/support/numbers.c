#include "test/support/numbers.h"

#include "test/support/c_complex.h"

#include <math.h>

double complex tb_element_round(const tb_type *type, double complex value)
{
    double complex element = 0;
    tb_put_c(type, &element, 0, value);
    return tb_get_c(type, &element, 0);
}

double complex tb_activate(clblas_activation activation, double complex sum)
{
    double x = creal(sum);
    if (activation == CLBLAS_ACTIVATION_RELU)
        return x < 0 ? 0 : x;
    if (activation == CLBLAS_ACTIVATION_GELU)
        return x * erfc(-x * M_SQRT1_2) / 2;
    if (activation == CLBLAS_ACTIVATION_GELU_TANH)
        return x * (1 + tanh(sqrt(M_2_PI) * (x + 0.044715 * pow(x, 3)))) / 2;
    if (activation == CLBLAS_ACTIVATION_SILU)
        return x * (1 + tanh(x / 2)) / 2;
    return sum;
}

bool tb_activation_is_exact(clblas_activation activation)
{
    return activation == CLBLAS_ACTIVATION_NONE || activation == CLBLAS_ACTIVATION_RELU;
}

double tb_modulus(double complex value)
{
    return sqrt(creal(value) * creal(value) + cimag(value) * cimag(value));
}

double tb_error_bound(const clblas_gemm_desc *desc, const tb_terms *terms)
{
    const tb_type *type = tb_desc_c_type(desc);
    double sum_roundoff = tb_unit_roundoff(type->accumulator) * tb_type_parts(type);
    double bound = tb_unit_roundoff(type) * tb_modulus(tb_activate(desc->activation, terms->sum)) +
                   tb_sum_error_factor(desc->k) * sum_roundoff * (terms->products + terms->addends);
    if (type->code == CLBLAS_F16)
        bound += 0x1p-25; /* half the step between subnormal numbers */
    if (desc->math == CLBLAS_MATH_TF32 && desc->type == CLBLAS_F32)
        bound += TB_TF32_PRODUCT_ERROR * terms->products;
    if (desc->math == CLBLAS_MATH_SPLIT)
        bound += TB_SPLIT_PRODUCT_ERROR * terms->products;
    const tb_type *a = tb_desc_input_type(desc, desc->a_type);
    if (a->bytes == 1 && !tb_type_is_integer(a))
        bound += (desc->math == CLBLAS_MATH_FAST_SUMS ? TB_FAST_FP8_SUM_ERROR : TB_FP8_SUM_ERROR) *
                 terms->products;
    if (!tb_activation_is_exact(desc->activation) && !type->is_double)
        bound += 0x1p-20 * tb_modulus(terms->sum);
    return bound;
}
