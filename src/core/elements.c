#include "core/elements.h"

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

double tb_get_fp32(const void *array, size_t index)
{
    return ((const float *)array)[index];
}

void tb_put_fp32(void *array, size_t index, double value)
{
    ((float *)array)[index] = (float)value;
}

double tb_get_fp64(const void *array, size_t index)
{
    return ((const double *)array)[index];
}

void tb_put_fp64(void *array, size_t index, double value)
{
    ((double *)array)[index] = value;
}

double tb_get_fp16(const void *array, size_t index)
{
    return from_fp16(((const uint16_t *)array)[index]);
}

void tb_put_fp16(void *array, size_t index, double value)
{
    ((uint16_t *)array)[index] = to_fp16((float)value);
}

double tb_get_bf16(const void *array, size_t index)
{
    return float_of((uint32_t)((const uint16_t *)array)[index] << 16);
}

void tb_put_bf16(void *array, size_t index, double value)
{
    ((uint16_t *)array)[index] = to_bf16((float)value);
}

/* An 8-bit floating-point format. Magnitudes above `largest` are NaN, unless one is `overflow`. */
typedef struct {
    int fraction_bits, bias;
    unsigned largest, overflow;
} fp8_format;

enum { FP8_NAN = 0x7f };
static const fp8_format E4M3 = {3, 7, 0x7e, FP8_NAN}, E5M2 = {2, 15, 0x7b, 0x7c};

static double from_fp8(fp8_format format, uint8_t bits)
{
    unsigned magnitude = bits & 0x7fU, one = 1U << format.fraction_bits, exponent = magnitude / one;
    double value = ldexp(magnitude % one + (exponent ? one : 0),
                         (exponent ? (int)exponent : 1) - format.bias - format.fraction_bits);
    if (magnitude > format.largest)
        value = magnitude == format.overflow && magnitude != FP8_NAN ? INFINITY : NAN;
    return bits & 0x80 ? -value : value;
}

/* Subnormal numbers have the least exponent, and a significand that rounds up carries into the exponent. */
static uint8_t to_fp8(fp8_format format, double value)
{
    if (isnan(value))
        return FP8_NAN;
    double magnitude = fmin(fabs(value), 0x1p20);
    int least = 1 - format.bias, exponent = ilogb(fmax(magnitude, ldexp(1, least)));
    unsigned bits = ((unsigned)(exponent - least) << format.fraction_bits) +
                    (unsigned)rint(ldexp(magnitude, format.fraction_bits - exponent));
    return (uint8_t)((signbit(value) ? 0x80 : 0) | (bits > format.largest ? format.overflow : bits));
}

double tb_get_e4m3(const void *array, size_t index)
{
    return from_fp8(E4M3, ((const uint8_t *)array)[index]);
}

void tb_put_e4m3(void *array, size_t index, double value)
{
    ((uint8_t *)array)[index] = to_fp8(E4M3, value);
}

double tb_get_e5m2(const void *array, size_t index)
{
    return from_fp8(E5M2, ((const uint8_t *)array)[index]);
}

void tb_put_e5m2(void *array, size_t index, double value)
{
    ((uint8_t *)array)[index] = to_fp8(E5M2, value);
}

double tb_get_int8(const void *array, size_t index)
{
    return ((const int8_t *)array)[index];
}

void tb_put_int8(void *array, size_t index, double value)
{
    ((int8_t *)array)[index] = (int8_t)fmax(fmin(rint(value), INT8_MAX), INT8_MIN);
}

double tb_get_int32(const void *array, size_t index)
{
    return ((const int32_t *)array)[index];
}

void tb_put_int32(void *array, size_t index, double value)
{
    ((int32_t *)array)[index] = (int32_t)fmax(fmin(rint(value), INT32_MAX), INT32_MIN);
}

/* cl/common/blocks.h has a diagram of these two. */
double tb_get_q8_0(const void *array, size_t index)
{
    const int8_t *block = (const int8_t *)array + index / 32 * 34;
    return tb_get_fp16(block, 0) * block[2 + index % 32];
}

double tb_get_q4_0(const void *array, size_t index)
{
    const uint8_t *block = (const uint8_t *)array + index / 32 * 18;
    return tb_get_fp16(block, 0) * ((block[2 + index % 16] >> (index % 32 / 16 * 4) & 15) - 8);
}

double tb_get_index(const void *array, size_t index)
{
    return ((const uint32_t *)array)[index];
}

void tb_put_index(void *array, size_t index, double value)
{
    ((uint32_t *)array)[index] = (uint32_t)fmax(fmin(value, UINT32_MAX), 0);
}

tb_complex tb_element_get(const tb_type *type, const void *array, size_t index)
{
    if (!type->is_complex)
        return tb_real(type->get(array, index));
    return (tb_complex){type->real->get(array, 2 * index), type->real->get(array, 2 * index + 1)};
}

void tb_element_put(const tb_type *type, void *array, size_t index, tb_complex value)
{
    type->real->put(array, tb_type_parts(type) * index, value.re);
    if (type->is_complex)
        type->real->put(array, 2 * index + 1, value.im);
}
