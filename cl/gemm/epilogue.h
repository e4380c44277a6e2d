/* From sums to C:   C(i, j) = activation(alpha sum + beta C(i, j) + bias).   With beta 0, C is not read.
 * With TRIANGLE, only that triangle of C is written. */
#ifndef TB_CL_GEMM_EPILOGUE_H
#define TB_CL_GEMM_EPILOGUE_H

#include "gemm/activation.h"
#include "gemm/common.h"

/* One product's C, bias and scalars, from some row and column on. `rows` and `columns` count what is left. */
typedef struct {
    global c_t *c;
    global const c_t *bias;
    index_t rows, columns, ld;
    index_t below_diagonal; /* the first row less the first column; it wraps round if that is negative */
    acc_t alpha, beta;
} output;

/* The kernel's arguments that the epilogue needs. */
typedef struct {
    global c_t *c;
    global const c_t *bias;
    global const tb_gemm_listing *table;
    global const a_t *alpha, *beta; /* NULL for a scalar that the host gave */
} epilogue_buffers;

#if DEVICE_SCALARS
#define EPILOGUE_BUFFERS ((epilogue_buffers){c, bias, table, alpha_buffer, beta_buffer})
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
    out.c = c + c_start(o, table, product) + (row + column * out.ld);
    out.bias = BIAS ? bias + o->bias_offset + product * o->bias_stride + (BIAS_PER_ROW ? row : column) : bias;
#if LISTED
    out.alpha = decode_scalar(table[product].alpha.bits[0], table[product].alpha.bits[1]);
    out.beta = decode_scalar(table[product].beta.bits[0], table[product].beta.bits[1]);
#else
    out.alpha = decode_scalar(o->alpha.bits[0], o->alpha.bits[1]);
    out.beta = decode_scalar(o->beta.bits[0], o->beta.bits[1]);
#endif
    if (DEVICE_SCALARS && buffers.alpha)
        out.alpha = read_scalar(buffers.alpha, o->alpha_offset, o->alpha_form);
    if (DEVICE_SCALARS && buffers.beta)
        out.beta = read_scalar(buffers.beta, o->beta_offset, HERMITIAN ? TB_ALPHA_REAL : TB_ALPHA_AS_STORED);
    return out;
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

/* With alpha 0, NaNs in A and B must not reach C. The host sees to that by setting k to 0, which it cannot
 * do if alpha lies on the device, or if only some products of a listed batch have alpha 0. */
INLINE acc_t apply_alpha(const output *out, acc_t sum)
{
    return (LISTED || DEVICE_SCALARS) && is_zero(out->alpha) ? (acc_t)0 : multiply(out->alpha, sum);
}

/* beta c + x. As in the reference BLAS, a beta of 1 does not multiply: a complex product would turn the
 * finite part of an infinite c into NaN. */
INLINE acc_t add_beta_c(const output *out, acc_t c, acc_t x)
{
#if IS_COMPLEX
    if (out->beta.x == 1 && out->beta.y == 0)
        return c + x;
#endif
    return multiply_add(out->beta, c, x);
}

/* The same for C(i, j). The diagonal of a Hermitian C becomes real, unless the call changes nothing: the
 * reference BLAS returns early then. */
INLINE acc_t update_c(const output *out, index_t i, index_t j, acc_t c, acc_t x)
{
#if HERMITIAN
    const bool is_real = out->below_diagonal + i == j && !(is_zero(out->alpha) && out->beta.x == 1);
    return (acc_t)(real_fma(out->beta.x, c.x, x.x), is_real ? 0 : real_fma(out->beta.x, c.y, x.y));
#else
    return add_beta_c(out, c, x);
#endif
}

/* A position outside C is clamped, so the load is always in bounds. */
INLINE acc_t bias_at(const output *out, index_t i, index_t j)
{
    return widen_c(out->bias[BIAS_PER_ROW ? min(i, out->rows - 1) : min(j, out->columns - 1)]);
}

/* Adds the bias, applies the activation and rounds. x is already alpha sum + beta C. */
INLINE c_t apply_epilogue(const output *out, index_t i, index_t j, acc_t x)
{
    return narrow_c(activate(BIAS ? x + bias_at(out, i, j) : x));
}

/* The whole epilogue for one element inside C. */
INLINE void store_element(const output *out, index_t i, index_t j, acc_t sum)
{
    if (!is_in_triangle(out, i, j))
        return;
    global c_t *c = out->c + (i + j * out->ld);
    acc_t x = apply_alpha(out, sum);
    if (!is_zero(out->beta))
        x = update_c(out, i, j, widen_c(*c), x);
    else if (HERMITIAN)
        x = update_c(out, i, j, 0, x);
    *c = apply_epilogue(out, i, j, x);
}

#endif
