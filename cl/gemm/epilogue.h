/* From sums to C:   C(i, j) = activation(alpha sum + beta C(i, j) + bias).   With beta 0, C is not read.
 * With scales, a sum is first multiplied by those of its row and its column. With TRIANGLE, only that
 * triangle of C is written.
 *
 * In an implicit GEMM (conv/implicit.h), C may be no plain matrix, and beta may multiply a residual. */
#ifndef TB_CL_GEMM_EPILOGUE_H
#define TB_CL_GEMM_EPILOGUE_H

#include "gemm/activation.h"
#include "gemm/common.h"

/* A family that scales its inputs itself defines these first, and sets the output's pointers. */
#ifndef ROW_SCALES
#define ROW_SCALES A_SCALES
#define COLUMN_SCALES B_SCALES
#endif

/* Sums of int8 on their way to a floating-point C are the only ones that change type. */
#if IS_INTEGER && C_TYPE != CODE_INT32
#define decode_value(first, second) decode_real(first)
#define is_zero_value(x) ((x) == 0)
#define multiply_values(a, b) ((a) * (b))
#define multiply_add_values(a, b, c) real_fma(a, b, c)
#else
#define decode_value(first, second) decode_scalar(first, second)
#define is_zero_value(x) is_zero(x)
#define multiply_values(a, b) multiply(a, b)
#define multiply_add_values(a, b, c) multiply_add(a, b, c)
#endif

/* One product's C, bias and scalars, from some row and column on. `rows` and `columns` count what is left. */
typedef struct {
    global c_t *c;
    global const c_t *old; /* what beta multiplies, which is laid out as C */
    global const c_t *bias;
#if C_IS_MAPPED
    c_map map;
#endif
    index_t rows, columns, ld;
    index_t below_diagonal; /* the first row less the first column; it wraps round if that is negative */
    value_t alpha, beta;
    global const float *row_scales, *column_scales;
} output;

/* The kernel's arguments that the epilogue needs. */
typedef struct {
    global c_t *c;
    global const c_t *bias;
    global const tb_gemm_listing *table;
    global const a_t *alpha, *beta; /* NULL for a scalar that the host gave */
    global const float *a_scales, *b_scales;
    global const c_t *residual;
} epilogue_buffers;

#if HAS_RESIDUAL_BUFFER
#define EPILOGUE_BUFFERS ((epilogue_buffers){c, bias, table, .residual = residual})
#elif DEVICE_SCALARS
#define EPILOGUE_BUFFERS ((epilogue_buffers){c, bias, table, alpha_buffer, beta_buffer})
#elif A_SCALES || B_SCALES
#define EPILOGUE_BUFFERS ((epilogue_buffers){c, bias, table, 0, 0, a_scales, b_scales})
#else
#define EPILOGUE_BUFFERS ((epilogue_buffers){c, bias, table})
#endif

INLINE acc_t read_scalar(global const a_t *buffer, ulong offset, tb_gemm_alpha_form form)
{
#if IS_COMPLEX
    if (form == TB_ALPHA_REAL)
        return (acc_t)(((global const real_t *)buffer)[offset], 0);
#endif
    const acc_t value = widen_a(buffer[offset]);
    return form == TB_ALPHA_CONJUGATED ? conjugate(value) : value;
}

INLINE global const float *scales_from(global const float *buffer, tb_gemm_scales scales, const int mode,
                                       index_t product, index_t first)
{
    return buffer + scales.offset + product * scales.stride + (mode == SCALES_VECTOR ? first : 0);
}

INLINE output output_at(epilogue_buffers buffers, const tb_gemm_operands *o, index_t product, index_t row,
                        index_t column)
{
    global c_t *c = buffers.c;
    global const c_t *bias = buffers.bias;
    global const tb_gemm_listing *table = buffers.table;
    output out;
    out.below_diagonal = row - column;
    out.ld = o->c.ld;
    out.rows = (index_t)o->m - row;
    out.columns = (index_t)o->n - column;
#if C_IS_MAPPED
    out.map = open_c_map(o, product, row, column);
    product = c_map_group(&out.map);
    const index_t corner = 0;
#else
    const index_t corner = row + column * out.ld;
#endif
    out.old = out.c = c + c_start(o, table, product) + corner;
#if HAS_RESIDUAL_BUFFER
    out.old = buffers.residual + residual_start(o) + product * o->c.stride + corner;
#endif
    out.bias = BIAS ? bias + o->bias_offset + product * o->bias_stride + (BIAS_PER_ROW ? row : column) : bias;
    if (A_SCALES)
        out.row_scales = scales_from(buffers.a_scales, o->a_scales, A_SCALES, product, row);
    if (B_SCALES)
        out.column_scales = scales_from(buffers.b_scales, o->b_scales, B_SCALES, product, column);
#if LISTED
    out.alpha = decode_value(table[product].alpha.bits[0], table[product].alpha.bits[1]);
    out.beta = decode_value(table[product].beta.bits[0], table[product].beta.bits[1]);
#else
    out.alpha = decode_value(o->alpha.bits[0], o->alpha.bits[1]);
    out.beta = decode_value(o->beta.bits[0], o->beta.bits[1]);
#endif
#if GATHERS_INPUTS
    /* A convolution has no alpha, and its forward pass has a beta only for a residual. */
    out.alpha = 1;
    out.beta = IS_FORWARD && !HAS_RESIDUAL_BUFFER ? 0 : out.beta;
#endif
    if (DEVICE_SCALARS && buffers.alpha)
        out.alpha = read_scalar(buffers.alpha, o->alpha_offset, o->alpha_form);
    if (DEVICE_SCALARS && buffers.beta)
        out.beta = read_scalar(buffers.beta, o->beta_offset, HERMITIAN ? TB_ALPHA_REAL : TB_ALPHA_AS_STORED);
    return out;
}

/* Where C(i, j) lies, counted from out->c. */
INLINE index_t offset_in_c(const output *out, index_t i, index_t j)
{
#if C_IS_MAPPED
    return mapped_offset(&out->map, i, j);
#else
    return i + j * out->ld;
#endif
}

/* Whether C(i, j) is on the side of the diagonal that is computed. */
INLINE bool is_in_triangle(const output *out, index_t i, index_t j)
{
    const index_t below = out->below_diagonal + i - j, sign = (index_t)1 << (8 * sizeof(index_t) - 1);
    return !TRIANGLE || !((TRIANGLE == TB_LOWER_C ? below : -below) & sign);
}

/* Whether all of a block from (i, j) on is, and whether any of it is. */
INLINE bool is_all_in_triangle(const output *out, index_t i, index_t j, index_t rows, index_t columns)
{
    return TRIANGLE == TB_LOWER_C ? is_in_triangle(out, i, j + columns - 1)
                                  : is_in_triangle(out, i + rows - 1, j);
}

INLINE bool is_any_in_triangle(const output *out, index_t i, index_t j, index_t rows, index_t columns)
{
    return TRIANGLE == TB_LOWER_C ? is_in_triangle(out, i + rows - 1, j)
                                  : is_in_triangle(out, i, j + columns - 1);
}

/* A position outside C is clamped, so these loads are always in bounds. */
INLINE float row_scale(const output *out, index_t i)
{
    return ROW_SCALES ? out->row_scales[ROW_SCALES == SCALES_VECTOR ? min(i, out->rows - 1) : 0] : 1;
}

INLINE float column_scale(const output *out, index_t j)
{
    return COLUMN_SCALES ? out->column_scales[COLUMN_SCALES == SCALES_VECTOR ? min(j, out->columns - 1) : 0]
                         : 1;
}

/* With alpha 0, NaNs in A and B must not reach C. The host sees to that by setting k to 0, which it cannot
 * do if alpha lies on the device, or if only some products of a listed batch have alpha 0. Scales are
 * not read then, and may have no buffer. */
INLINE value_t apply_alpha(const output *out, index_t i, index_t j, acc_t sum)
{
#if ROW_SCALES || COLUMN_SCALES
    if (is_zero_value(out->alpha))
        return 0;
    return multiply_values(out->alpha, (value_t)sum * row_scale(out, i) * column_scale(out, j));
#else
    return (LISTED || DEVICE_SCALARS) && is_zero_value(out->alpha)
               ? (value_t)0
               : multiply_values(out->alpha, (value_t)sum);
#endif
}

/* beta c + x. As in the reference BLAS, a beta of 1 does not multiply: a complex product would turn the
 * finite part of an infinite c into NaN. */
INLINE value_t add_beta_c(const output *out, value_t c, value_t x)
{
#if IS_COMPLEX
    if (out->beta.x == 1 && out->beta.y == 0)
        return c + x;
#endif
    return multiply_add_values(out->beta, c, x);
}

/* The same for C(i, j). The diagonal of a Hermitian C becomes real, unless the call changes nothing: the
 * reference BLAS returns early then. */
INLINE value_t update_c(const output *out, index_t i, index_t j, value_t c, value_t x)
{
#if HERMITIAN
    const bool is_real = out->below_diagonal + i == j && !(is_zero(out->alpha) && out->beta.x == 1);
    return (acc_t)(real_fma(out->beta.x, c.x, x.x), is_real ? 0 : real_fma(out->beta.x, c.y, x.y));
#else
    return add_beta_c(out, c, x);
#endif
}

/* A position outside C is clamped, so the load is always in bounds. */
INLINE value_t bias_at(const output *out, index_t i, index_t j)
{
    return widen_c(out->bias[BIAS_PER_ROW ? min(i, out->rows - 1) : min(j, out->columns - 1)]);
}

/* Adds the bias, applies the activation and rounds. x is already alpha sum + beta C. */
INLINE c_t apply_epilogue(const output *out, index_t i, index_t j, value_t x)
{
    return narrow_c(activate(BIAS ? x + bias_at(out, i, j) : x));
}

/* The whole epilogue for one element inside C. */
INLINE void store_element(const output *out, index_t i, index_t j, acc_t sum)
{
    if (!is_in_triangle(out, i, j))
        return;
    const index_t offset = offset_in_c(out, i, j);
    value_t x = apply_alpha(out, i, j, sum);
    if (!is_zero_value(out->beta))
        x = update_c(out, i, j, widen_c(out->old[offset]), x);
    else if (HERMITIAN)
        x = update_c(out, i, j, 0, x);
    out->c[offset] = apply_epilogue(out, i, j, x);
}

#endif
