#include "test/support/numbers.h"

#include <math.h>
#include <string.h>

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t shift_to_nearest_even(uint32_t bits, unsigned shift)
{
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

static float from_fp16(uint16_t bits)
{
    uint32_t magnitude = bits & 0x7fffU;
    float value = float_of(magnitude << 13) * 0x1p112F;
    if (magnitude >= 0x7c00)
        value = magnitude == 0x7c00 ? INFINITY : NAN;
    return float_of(bits_of(value) | (bits & 0x8000U) << 16);
}

static uint16_t to_fp16(float value)
{
    uint32_t sign = bits_of(value) >> 16 & 0x8000U;
    float magnitude = fabsf(value);
    if (!(magnitude < 65520.0F))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    if (magnitude < 0x1p-14F)
        return sign | (uint32_t)lrintf(magnitude * 0x1p24F);
    return sign | shift_to_nearest_even(bits_of(magnitude * 0x1p-112F), 13);
}

static uint16_t to_bf16(float value)
{
    return isnan(value) ? 0x7fc0 : shift_to_nearest_even(bits_of(value), 16);
}

double complex tb_element_get(const tb_type *type, const void *array, size_t index)
{
    switch (type->code) {
    case CLBLAS_F16:
        return from_fp16(((const uint16_t *)array)[index]);
    case CLBLAS_BF16:
        return float_of((uint32_t)((const uint16_t *)array)[index] << 16);
    case CLBLAS_F32:
        return ((const float *)array)[index];
    case CLBLAS_F64:
        return ((const double *)array)[index];
    case CLBLAS_C32:
        return ((const float complex *)array)[index];
    default:
        return ((const double complex *)array)[index];
    }
}

void tb_element_put(const tb_type *type, void *array, size_t index, double complex value)
{
    switch (type->code) {
    case CLBLAS_F16:
        ((uint16_t *)array)[index] = to_fp16((float)creal(value));
        break;
    case CLBLAS_BF16:
        ((uint16_t *)array)[index] = to_bf16((float)creal(value));
        break;
    case CLBLAS_F32:
        ((float *)array)[index] = (float)creal(value);
        break;
    case CLBLAS_F64:
        ((double *)array)[index] = creal(value);
        break;
    case CLBLAS_C32:
        ((float complex *)array)[index] = (float complex)value;
        break;
    default:
        ((double complex *)array)[index] = value;
    }
}

double complex tb_element_round(const tb_type *type, double complex value)
{
    double complex element = 0;
    tb_element_put(type, &element, 0, value);
    return tb_element_get(type, &element, 0);
}

double complex tb_activate(clblas_activation activation, double complex sum)
{
    double x = creal(sum);
    if (activation == CLBLAS_ACTIVATION_RELU)
        return x < 0 ? 0 : x;
    if (activation == CLBLAS_ACTIVATION_GELU)
        return x * erfc(-x * M_SQRT1_2) / 2;
    return sum;
}

double tb_unit_roundoff(const tb_type *type)
{
    if (type->code == CLBLAS_F16)
        return 0x1p-11;
    if (type->code == CLBLAS_BF16)
        return 0x1p-8;
    return type->is_double ? 0x1p-53 : 0x1p-24;
}

double tb_modulus(double complex value)
{
    return sqrt(creal(value) * creal(value) + cimag(value) * cimag(value));
}

double tb_error_bound(const clblas_gemm_desc *desc, const tb_terms *terms)
{
    const tb_type *type = tb_desc_c_type(desc);
    double sum_roundoff = (type->is_double ? 0x1p-53 : 0x1p-24) * (type->is_complex ? 2 : 1);
    double bound = tb_unit_roundoff(type) * tb_modulus(tb_activate(desc->activation, terms->sum)) +
                   (2 * sqrt((double)desc->k) + 8) * sum_roundoff * (terms->products + terms->addends);
    if (type->code == CLBLAS_F16)
        bound += 0x1p-25; /* half the step between subnormal numbers */
    if (desc->math == CLBLAS_MATH_TF32 && desc->type == CLBLAS_F32)
        bound += 0x1p-10 * terms->products;
    if (desc->activation == CLBLAS_ACTIVATION_GELU && !type->is_double)
        bound += 0x1p-20 * tb_modulus(terms->sum);
    return bound;
}
