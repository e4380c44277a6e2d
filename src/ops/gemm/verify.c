/* GEMM's test operands and reference. The axes are A(k, m, batch), B(k, n, batch) and C(m, n, batch). */
#include "ops/gemm/verify.h"

#include "base/array.h"
#include "ops/gemm/extended.h"
#include "verify/blas_operands.h"
#include "verify/bound.h"

#include <math.h>

enum { PERIOD_M = 31, PERIOD_N = 37, PERIOD_K = 65521, PERIOD_BATCH = 3 };

/* With blocks, both operands repeat after a prime number of whole blocks. */
enum { PERIOD_BLOCKS = 2039 };

/* A listed batch's arrays follow its descriptor. */
typedef struct {
    tb_gemm_extended_desc desc;
    tb_complex alpha, beta; /* as the call sees them */
    size_t scales[2];       /* the operands that hold A's and B's, or 0 */
    double scalars[];       /* the alphas, then the betas, then the offsets of A, B and C */
} listed_desc;

/* A padded listed batch lies in reverse order, and has other scalars for each product. */
static bool is_varied(const tb_test_case *test)
{
    return test->problem.field[TB_GEMM_LISTED] && test->options.is_padded;
}

static tb_complex alpha_at(const tb_test_case *test, uint64_t product)
{
    static const double factors[PERIOD_BATCH] = {1, -2, -1};
    return tb_cscale(factors[is_varied(test) ? product % PERIOD_BATCH : 0],
                     ((const listed_desc *)test->desc)->alpha);
}

static tb_complex beta_at(const tb_test_case *test, uint64_t product)
{
    static const double factors[PERIOD_BATCH] = {1, -0.5, 2}, whole_factors[PERIOD_BATCH] = {1, -1, 2};
    return tb_cscale((test->problem.field[TB_GEMM_INT32_OUT]
                          ? whole_factors
                          : factors)[is_varied(test) ? product % PERIOD_BATCH : 0],
                     ((const listed_desc *)test->desc)->beta);
}

static void list_products(const tb_test_case *test, listed_desc *listed)
{
    clblas_gemm_desc *desc = &listed->desc.plain;
    size_t batch = desc->batch, *offsets = (size_t *)(listed->scalars + 4 * batch);
    clblas_matrix *matrices[] = {&desc->a, &desc->b, &desc->c};
    desc->alphas = listed->scalars;
    desc->betas = listed->scalars + 2 * batch;
    for (size_t i = 0; i < batch; i++) {
        size_t product = is_varied(test) ? batch - 1 - i : i;
        tb_element_put(tb_type_of(CLBLAS_C64), listed->scalars, i, alpha_at(test, product));
        tb_element_put(tb_type_of(CLBLAS_C64), listed->scalars, batch + i, beta_at(test, product));
        for (size_t operand = 0; operand < TB_COUNT(matrices); operand++) {
            matrices[operand]->offsets = offsets + operand * batch;
            offsets[operand * batch + i] = product * matrices[operand]->stride;
        }
    }
}

/* Times this, signs fill most of a significand, which catches a kernel that loses precision. */
static double scale_of_signs(const tb_problem *problem)
{
    const tb_type *type = tb_gemm_type(problem, TB_GEMM_A);
    if (tb_type_is_widened(type) || tb_gemm_is_quantised(problem) || problem->field[TB_GEMM_TF32])
        return 1;
    return type->is_double ? 1 + 0x1p-36 : 1 + 0x1p-11;
}

/* The sums of a block-triangular product do not repeat from one block to the next. */
static uint64_t period_in_c(const tb_problem *problem, size_t size)
{
    if (problem->field[TB_GEMM_BLOCK_TRIANGLE] && size == tb_gemm_triangular_side(problem))
        return 0;
    return size == TB_GEMM_M ? PERIOD_M : PERIOD_N;
}

/* A triangle's first axis is the one along which its elements are adjacent. */
static void add_triangle_axes(const tb_test_case *test, tb_test_operand *c, clblas_matrix *matrix)
{
    const uint64_t *f = test->problem.field, n = f[TB_GEMM_N];
    bool is_row_major = test->options.is_row_major,
         is_lower = (f[TB_GEMM_TRIANGLE] == TB_LOWER_C) != is_row_major;
    const tb_test_matrix triangle = {TB_STORAGE_FULL,
                                     n,
                                     n,
                                     is_lower ? n : 0,
                                     is_lower ? 0 : n,
                                     .ld = matrix->ld,
                                     .row_period = is_row_major ? PERIOD_N : PERIOD_M,
                                     .column_period = is_row_major ? PERIOD_M : PERIOD_N};
    matrix->stride = tb_test_add_matrix_axes(c, &triangle, f[TB_GEMM_BATCH]);
}

/* Sums of signs that repeated would grow until they were no longer exact. */
static uint64_t period_of_k(const tb_test_case *test)
{
    uint64_t block = tb_gemm_block_length(&test->problem);
    return test->options.data == TB_DATA_SIGNS ? 0 : block > 1 ? block * PERIOD_BLOCKS : PERIOD_K;
}

/* The same as add_matrix(), for blocks. A row-major call's run along its rows. */
static void add_blocks(tb_test_case *test, tb_gemm_operand which, clblas_gemm_desc *desc)
{
    const uint64_t *f = test->problem.field;
    const tb_type *type = tb_gemm_type(&test->problem, which);
    clblas_matrix *matrix = which == TB_GEMM_A ? &desc->a : &desc->b;
    uint64_t alignment = f[TB_GEMM_ALIGN_A + which], lines = f[TB_GEMM_M + which], k = f[TB_GEMM_K];
    uint64_t vector = alignment / tb_word_type.bytes * type->block_length, words = tb_stored_length(type, k);
    bool is_padded = test->options.is_padded;
    matrix->ld = is_padded ? tb_odd_multiple(vector, k + 1) : tb_max(k, type->block_length);
    matrix->stride = tb_mul(matrix->ld, lines + is_padded);
    bool is_shifted = is_padded || tb_alignment(words * tb_word_type.bytes) > alignment;
    tb_test_operand *operand = tb_test_add(test, which == TB_GEMM_A ? "a" : "b", &tb_word_type, TB_READ,
                                           is_shifted ? alignment : TB_FULL_ALIGNMENT, &matrix->buffer);
    operand->blocks = type;
    matrix->offset = is_padded ? type->block_length : 0;
    desc->block_offset =
        (operand->tensor.offset - tb_stored_length(type, matrix->offset)) * tb_word_type.bytes;
    tb_test_add_axis(operand, words, 1, tb_stored_length(type, period_of_k(test)), 0);
    tb_test_add_axis(operand, lines, tb_stored_length(type, matrix->ld),
                     which == TB_GEMM_A ? PERIOD_M : PERIOD_N, 0);
    tb_test_add_axis(operand, f[TB_GEMM_BATCH], tb_stored_length(type, matrix->stride), PERIOD_BATCH, 0);
}

/* A padded leading dimension is an odd multiple of the alignment class. */
static void add_matrix(tb_test_case *test, tb_gemm_operand which, clblas_matrix *matrix)
{
    static const char *const names[] = {"a", "b", "c"};
    const tb_problem *problem = &test->problem;
    const tb_test_options *options = &test->options;
    const uint64_t *f = problem->field;
    tb_gemm_storage stored = tb_gemm_stored(problem, which);
    uint64_t alignment = f[TB_GEMM_ALIGN_A + which], vector = alignment / stored.element_bytes;
    uint64_t line = options->is_row_major ? stored.columns : stored.rows;
    uint64_t lines = options->is_row_major ? stored.rows : stored.columns;
    matrix->ld = options->is_padded ? tb_odd_multiple(vector, line + 1) : tb_max(line, 1);
    matrix->stride = tb_mul(matrix->ld, lines + options->is_padded);

    bool is_shifted = options->is_padded || tb_alignment(line * stored.element_bytes) > alignment;
    unsigned c_access =
        !tb_is_real_value(tb_complex_of(options->beta), 0) ? TB_READ | TB_WRITTEN : TB_WRITTEN;
    tb_test_operand *operand =
        tb_test_add(test, names[which], tb_gemm_type(problem, which), which == TB_GEMM_C ? c_access : TB_READ,
                    is_shifted ? alignment : TB_FULL_ALIGNMENT, &matrix->buffer);
    matrix->offset = operand->tensor.offset;
    if (which == TB_GEMM_C && f[TB_GEMM_TRIANGLE]) {
        add_triangle_axes(test, operand, matrix);
        return;
    }

    bool is_first_adjacent =
        (which == TB_GEMM_C || tb_gemm_is_k_major(problem, which)) != options->is_row_major;
    uint64_t first_stride = is_first_adjacent ? 1 : matrix->ld,
             second_stride = is_first_adjacent ? matrix->ld : 1;
    if (which == TB_GEMM_C)
        tb_test_add_axis(operand, f[TB_GEMM_M], first_stride, period_in_c(problem, TB_GEMM_M), 0);
    else
        tb_test_add_axis(operand, f[TB_GEMM_K], first_stride, period_of_k(test), 0);
    tb_test_add_axis(operand, f[which == TB_GEMM_A ? TB_GEMM_M : TB_GEMM_N], second_stride,
                     which == TB_GEMM_A   ? PERIOD_M
                     : which == TB_GEMM_B ? PERIOD_N
                                          : period_in_c(problem, TB_GEMM_N),
                     0);
    tb_test_add_axis(operand, f[TB_GEMM_BATCH], matrix->stride, PERIOD_BATCH, 0);
    if (which == TB_GEMM_A && options->data == TB_DATA_SIGNS)
        operand->scale = scale_of_signs(problem);
}

/* Beside float activations, the operand with fewer bits for each element holds weights. */
static void mark_weights(tb_test_case *test)
{
    const tb_type *a = tb_gemm_type(&test->problem, TB_GEMM_A), *b = tb_gemm_type(&test->problem, TB_GEMM_B);
    test->operands[TB_GEMM_A].is_weights = a->bytes * b->block_length < b->bytes * a->block_length;
    test->operands[TB_GEMM_B].is_weights = a->bytes * b->block_length > b->bytes * a->block_length;
}

static void add_bias(tb_test_case *test, clblas_gemm_desc *desc)
{
    const tb_type *type = tb_gemm_type(&test->problem, TB_GEMM_C);
    bool is_per_row = desc->bias_mode == CLBLAS_BIAS_PER_ROW, is_padded = test->options.is_padded;
    uint64_t length = is_per_row ? desc->m : desc->n;
    tb_test_operand *bias =
        tb_test_add(test, "bias", type, TB_READ, is_padded ? type->bytes : TB_FULL_ALIGNMENT, &desc->bias);
    desc->bias_offset = bias->tensor.offset;
    desc->bias_stride = length + is_padded;
    tb_test_add_axis(bias, length, 1, is_per_row ? PERIOD_M : PERIOD_N, 0);
    tb_test_add_axis(bias, desc->batch, desc->bias_stride, PERIOD_BATCH, 0);
}

/* Scales lie from 1 to 2, and with signs as data they are one or the other. Returns their operand's index. */
static size_t add_scales(tb_test_case *test, tb_gemm_operand which, clblas_scales *scales)
{
    if (!scales->mode)
        return 0;
    const uint64_t *f = test->problem.field;
    bool is_padded = test->options.is_padded;
    uint64_t length = scales->mode == CLBLAS_SCALES_VECTOR ? f[TB_GEMM_M + which] : 1;
    tb_test_operand *operand =
        tb_test_add(test, which == TB_GEMM_A ? "a_scales" : "b_scales", tb_type_of(CLBLAS_F32), TB_READ,
                    is_padded ? sizeof(float) : TB_FULL_ALIGNMENT, &scales->buffer);
    operand->constant = tb_real(1.5);
    operand->scale = 0.5;
    scales->offset = operand->tensor.offset;
    scales->stride = length + is_padded;
    tb_test_add_axis(operand, length, 1, which == TB_GEMM_A ? PERIOD_M : PERIOD_N, 0);
    tb_test_add_axis(operand, f[TB_GEMM_BATCH], scales->stride, PERIOD_BATCH, 0);
    return test->operand_count - 1;
}

/* An int32 C needs whole scalars. Other sums of int8 are brought back to the size that floats' have. */
static tb_test_options scalars_for_types(const tb_test_case *test)
{
    tb_test_options options = test->options;
    if (test->problem.field[TB_GEMM_INT32_OUT]) {
        options.alpha[0] = copysign(ceil(fabs(options.alpha[0])), options.alpha[0]);
        options.beta[0] = copysign(ceil(fabs(options.beta[0])), options.beta[0]);
    } else if (tb_type_is_integer(tb_gemm_sum_type(&test->problem)) && options.data == TB_DATA_DECIMALS) {
        options.alpha[0] *= 0x1p-14;
    }
    return options;
}

/* The problem, and not the options, says whether GEMM's scalars lie on the device. */
static void add_extensions(tb_test_case *test, listed_desc *made)
{
    const uint64_t *f = test->problem.field;
    const tb_type *type = tb_problem_type(&test->problem);
    const tb_test_options options = test->options, scalars = scalars_for_types(test);
    clblas_scalar alpha, beta;
    test->options.has_device_scalars = f[TB_GEMM_DEVICE_SCALARS];
    made->alpha = tb_test_add_scalar(test, "alpha", type, scalars.alpha, &alpha);
    made->beta =
        tb_test_add_scalar(test, "beta", f[TB_GEMM_HERMITIAN] ? type->real : type, scalars.beta, &beta);
    test->options = options;
    tb_gemm_set_scalars(&made->desc, alpha, beta);
    if (f[TB_GEMM_DEVICE_SCALARS]) {
        test->operands[test->operand_count - 2].in_desc = &made->desc.alpha_buffer;
        test->operands[test->operand_count - 1].in_desc = &made->desc.beta_buffer;
        memset(made->desc.plain.alpha, 0, sizeof made->desc.plain.alpha);
        memset(made->desc.plain.beta, 0, sizeof made->desc.plain.beta);
    }
    made->desc.triangle = f[TB_GEMM_TRIANGLE];
    made->desc.block_triangle = f[TB_GEMM_BLOCK_TRIANGLE];
    made->desc.is_hermitian = f[TB_GEMM_HERMITIAN];
    if (tb_gemm_is_extended(&test->problem))
        made->desc.plain.struct_size = TB_GEMM_EXTENDED;
}

static clblas_status set_up(tb_test_case *test)
{
    const uint64_t *f = test->problem.field;
    size_t list_bytes =
        f[TB_GEMM_LISTED] ? tb_mul(f[TB_GEMM_BATCH], sizeof(double[4]) + sizeof(size_t[3])) : 0;
    listed_desc *listed = tb_test_allocate_desc(test, tb_add(sizeof *listed, list_bytes));
    if (!listed)
        return tb_out_of_memory();
    clblas_gemm_desc *desc = &listed->desc.plain;
    tb_gemm_describe(&test->problem, desc);
    desc->layout = test->options.is_row_major ? CLBLAS_ROW_MAJOR : CLBLAS_COL_MAJOR;
    clblas_matrix *matrices[] = {&desc->a, &desc->b, &desc->c};
    for (tb_gemm_operand which = TB_GEMM_A; which <= TB_GEMM_C; which++)
        if (tb_type_has_blocks(tb_gemm_type(&test->problem, which)))
            add_blocks(test, which, desc);
        else
            add_matrix(test, which, matrices[which]);
    mark_weights(test);
    if (desc->bias_mode)
        add_bias(test, desc);
    listed->scales[TB_GEMM_A] = add_scales(test, TB_GEMM_A, &desc->a_scales);
    listed->scales[TB_GEMM_B] = add_scales(test, TB_GEMM_B, &desc->b_scales);
    add_extensions(test, listed);
    if (f[TB_GEMM_LISTED])
        list_products(test, listed);
    return CLBLAS_SUCCESS;
}

/* The range of k that a row and a column of C sum over. */
static void find_range(const tb_problem *problem, uint64_t row, uint64_t column, uint64_t range[2])
{
    uint64_t form = problem->field[TB_GEMM_BLOCK_TRIANGLE], k = problem->field[TB_GEMM_K];
    uint64_t block = (tb_gemm_triangular_side(problem) == TB_GEMM_M ? row : column) / TB_TRIANGLE_BLOCK;
    range[0] = form == TB_UPPER_A || form == TB_LOWER_B ? block * TB_TRIANGLE_BLOCK : 0;
    range[1] = form == TB_LOWER_A || form == TB_UPPER_B ? tb_min((block + 1) * TB_TRIANGLE_BLOCK, k) : k;
}

/* The bias and the scales go by a product's place in the call, and not in memory. */
static uint64_t place_in_call(const tb_test_case *test, uint64_t product)
{
    return is_varied(test) ? test->problem.field[TB_GEMM_BATCH] - 1 - product : product;
}

static double scale_at(const tb_test_case *test, tb_gemm_operand which, uint64_t line, uint64_t product)
{
    size_t scales = ((const listed_desc *)test->desc)->scales[which];
    bool is_vector = test->problem.field[TB_GEMM_A_SCALES + which] == CLBLAS_SCALES_VECTOR;
    const uint64_t index[] = {is_vector ? line : 0, place_in_call(test, product)};
    return scales ? tb_test_value(&test->operands[scales], index).re : 1;
}

static tb_sum empty_sum(const tb_problem *problem)
{
    const tb_type *a = tb_gemm_type(problem, TB_GEMM_A);
    tb_sum sum = {.is_tf32 = problem->field[TB_GEMM_TF32], .is_exact = tb_type_is_integer(a)};
    if (problem->field[TB_GEMM_SPLIT_FP32])
        sum.product_error = TB_SPLIT_PRODUCT_ERROR;
    if (a->bytes == 1 && !sum.is_exact)
        sum.product_error = problem->field[TB_GEMM_FAST_SUMS] ? TB_FAST_FP8_SUM_ERROR : TB_FP8_SUM_ERROR;
    return sum;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const uint64_t *f = test->problem.field;
    const tb_test_operand *operands = test->operands;
    bool are_axes_swapped = f[TB_GEMM_TRIANGLE] && test->options.is_row_major;
    uint64_t row = index[are_axes_swapped], column = index[!are_axes_swapped], product = index[2], range[2];
    find_range(&test->problem, row, column, range);
    tb_sum sum = empty_sum(&test->problem);
    tb_sum_add_partial_dot(
        &sum, (tb_line){&operands[TB_GEMM_A], (uint64_t[]){0, row, product}, f[TB_GEMM_TRANS_A] == 2},
        (tb_line){&operands[TB_GEMM_B], (uint64_t[]){0, column, product}, f[TB_GEMM_TRANS_B] == 2}, range[0],
        range[1]);
    double scale = scale_at(test, TB_GEMM_A, row, product) * scale_at(test, TB_GEMM_B, column, product);
    tb_expected e = tb_expect_sum(test, tb_cscale(scale, alpha_at(test, product)), sum);
    e = tb_expect_plus(test, e, beta_at(test, product), tb_test_value(&operands[output], index));
    bool keeps_c = (!sum.terms || tb_is_real_value(alpha_at(test, product), 0)) &&
                   tb_is_real_value(beta_at(test, product), 1);
    if (f[TB_GEMM_HERMITIAN] && index[TB_AXIS_IS_DIAGONAL] && !keeps_c)
        e.value.im = 0;
    if (f[TB_GEMM_BIAS]) {
        uint64_t in_bias[] = {f[TB_GEMM_BIAS] == CLBLAS_BIAS_PER_ROW ? row : column,
                              place_in_call(test, product)};
        e = tb_expect_plus(test, e, tb_real(1), tb_test_value(&operands[TB_GEMM_BIAS_VECTOR], in_bias));
    }
    e.bound = f[TB_GEMM_INT32_OUT] ? 0 : e.bound;
    return tb_expect_activated(test, e, f[TB_GEMM_ACTIVATION]);
}

/* The limits are odd multiples of 8: they keep the alignment class of 16-bit elements, and fill no tile.
 * Smaller sizes stay, so that a family for thin problems still serves the result. */
static void shrink(tb_problem *problem, tb_shrink how)
{
    static const uint64_t limits[][4] = {{24, 8, 40, 2}, {296, 280, 1096, 3}};
    uint64_t *f = problem->field;
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_C && how == TB_SHRINK_MISALIGNED; operand++)
        f[TB_GEMM_ALIGN_A + operand] = tb_gemm_stored(problem, operand).element_bytes;
    for (size_t i = TB_GEMM_M; i <= TB_GEMM_BATCH; i++) {
        f[i] = tb_min(f[i], limits[how != TB_SHRINK_TINY][i - TB_GEMM_M]);
        if (how == TB_SHRINK_MISALIGNED && i != TB_GEMM_BATCH && f[i])
            f[i] = (f[i] - 1) | 1;
        if (tb_gemm_is_quantised(problem))
            f[i] = tb_round_up(f[i], tb_gemm_size_unit(problem, i));
    }
    if (f[TB_GEMM_TRIANGLE])
        f[TB_GEMM_M] = f[TB_GEMM_N] = tb_max(f[TB_GEMM_M], f[TB_GEMM_N]);
}

const tb_verifier tb_gemm_verifier = {
    .options = TB_TAKES_ALPHA | TB_TAKES_BETA,
    .set_up = set_up,
    .reference = reference,
    .shrink = shrink,
    .samples = tb_gemm_samples,
};
