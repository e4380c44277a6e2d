/* The GEMM operation's fields and families. */
#include "ops/gemm/gemm.h"

#include "base/sizes.h"
#include "base/status.h"
#include "ops/gemm/operand_types.h"
#include "ops/gemm/split_fp32.h"
#include "ops/gemm/verify.h"

#include <inttypes.h>

#define MAX_SIZE (UINT64_C(1) << 62)

static const tb_field fields[TB_GEMM_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"m", TB_FIELD_SIZE, 1024, MAX_SIZE, 1, "rows of op(A) and C"},
    {"n", TB_FIELD_SIZE, 1024, MAX_SIZE, 1, "columns of op(B) and C"},
    {"k", TB_FIELD_SIZE, 1024, MAX_SIZE, 0.5F, "columns of op(A) and rows of op(B)"},
    {"batch", TB_FIELD_SIZE, 1, MAX_SIZE, 0.7F, "products in one call"},
    {"trans_a", TB_FIELD_VARIANT, 0, 2, 1, "0: A as stored, 1: transposed, 2: conjugated too"},
    {"trans_b", TB_FIELD_VARIANT, 0, 2, 0.7F, "0: B as stored, 1: transposed, 2: conjugated too"},
    {"align_a", TB_FIELD_VARIANT, 0, 16, 1, "A's alignment class in bytes; 0: that of a tight matrix"},
    {"align_b", TB_FIELD_VARIANT, 0, 16, 1, "B's alignment class in bytes; 0: that of a tight matrix"},
    {"align_c", TB_FIELD_VARIANT, 0, 16, 0.3F, "C's alignment class in bytes; 0: that of a tight matrix"},
    {"wide", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: 64-bit indices, which operands of 2^31 elements get anyway"},
    {"tf32", TB_FIELD_KIND, 0, 1, 0, "1: fp32 inputs may be rounded to TF32"},
    {"fp32_out", TB_FIELD_VARIANT, 0, 1, 0.2F, "1: C is fp32 although A and B have 16 bits"},
    {"bias", TB_FIELD_VARIANT, 0, 2, 0.1F, "0: none, 1: one for each row, 2: one for each column"},
    {"activation", TB_FIELD_VARIANT, 0, 4, 0.1F, "0: none, 1: ReLU, 2: GELU, 3: GELU by tanh, 4: SiLU"},
    {"listed", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: the batch is given by lists of offsets and scalars"},
    {"triangle", TB_FIELD_VARIANT, 0, 2, 0.5F, "the part of C that is computed: 0: all, 1: lower, 2: upper"},
    {"hermitian", TB_FIELD_VARIANT, 0, 1, 0.1F,
     "1: that triangle is of a Hermitian matrix, and beta is real"},
    {"block_triangle", TB_FIELD_VARIANT, 0, 4, 1,
     "in blocks of 128, op(A) is 1: lower, 2: upper; or op(B) is 3: lower, 4: upper"},
    {"device_scalars", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: alpha or beta lies on the device"},
    {"split_fp32", TB_FIELD_KIND, 0, 1, 0, "1: fp32 inputs may be split into two fp16 values each"},
    {"a_type", TB_FIELD_OPERAND_TYPE, 0, INT32_MAX, 0,
     "A's type if it is not the precision: also int8, e4m3, e5m2, q8_0 or q4_0"},
    {"b_type", TB_FIELD_OPERAND_TYPE, 0, INT32_MAX, 0, "the same for B"},
    {"int32_out", TB_FIELD_VARIANT, 0, 1, 0.2F, "1: C holds the exact sums of int8 inputs"},
    {"a_scales", TB_FIELD_VARIANT, 0, 2, 0.1F,
     "of an 8-bit A; 0: none, 1: one, 2: one for each row of op(A)"},
    {"b_scales", TB_FIELD_VARIANT, 0, 2, 0.1F,
     "of an 8-bit B; 0: none, 1: one, 2: one for each column of op(B)"},
    {"fast_sums", TB_FIELD_KIND, 0, 1, 0, "1: sums of fp8 inputs may stay in the tensor core"},
};

extern const tb_spread tb_gemm_spread;
extern const tb_family tb_gemm_hopper, tb_gemm_mma, tb_gemm_cpu_dot, tb_gemm_cpu_axpy, tb_gemm_cpu,
    tb_gemm_skinny, tb_gemm_subgroup, tb_gemm_panels, tb_gemm_portable;

static const tb_family *const families[] = {
    &tb_gemm_hopper, &tb_gemm_mma,      &tb_gemm_cpu_dot, &tb_gemm_cpu_axpy, &tb_gemm_cpu,
    &tb_gemm_skinny, &tb_gemm_subgroup, &tb_gemm_panels,  &tb_gemm_portable,
};

tb_gemm_storage tb_gemm_stored(const tb_problem *problem, tb_gemm_operand operand)
{
    const uint64_t *f = problem->field;
    uint64_t rows = f[operand == TB_GEMM_B ? TB_GEMM_K : TB_GEMM_M];
    uint64_t columns = f[operand == TB_GEMM_A ? TB_GEMM_K : TB_GEMM_N];
    bool transposed = operand != TB_GEMM_C && f[TB_GEMM_TRANS_A + operand] != 0;
    const tb_type *type = tb_gemm_type(problem, operand);
    if (tb_type_has_blocks(type)) /* they run along k, also in a test case with a row-major call's fields */
        transposed = operand == TB_GEMM_A;
    return (tb_gemm_storage){tb_stored_length(type, transposed ? columns : rows), transposed ? rows : columns,
                             tb_type_stored_as(type)->bytes};
}

/* A block has an odd number of words, so it takes as many blocks as words to keep an alignment. */
uint64_t tb_gemm_size_unit(const tb_problem *problem, size_t size)
{
    const size_t along_columns[] = {tb_gemm_is_k_major(problem, TB_GEMM_A) ? TB_GEMM_K : TB_GEMM_M,
                                    tb_gemm_is_k_major(problem, TB_GEMM_B) ? TB_GEMM_K : TB_GEMM_N,
                                    TB_GEMM_M};
    uint64_t unit = 1;
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_C; operand++) {
        const tb_type *type = tb_gemm_type(problem, operand);
        uint64_t vector = problem->field[TB_GEMM_ALIGN_A + operand] / tb_type_stored_as(type)->bytes;
        if (along_columns[operand] == size)
            unit = tb_max(unit, vector * type->block_length);
    }
    return unit;
}

void tb_gemm_describe(const tb_problem *problem, clblas_gemm_desc *desc)
{
    const uint64_t *f = problem->field;
    clblas_batch_mode unlisted = f[TB_GEMM_BATCH] > 1 ? CLBLAS_BATCH_STRIDED : CLBLAS_BATCH_NONE;
    *desc = (clblas_gemm_desc){
        .struct_size = sizeof *desc,
        .type = f[TB_PRECISION],
        .a_type = f[TB_GEMM_A_TYPE],
        .b_type = f[TB_GEMM_B_TYPE],
        .c_type = f[TB_GEMM_INT32_OUT]  ? CLBLAS_I32
                  : f[TB_GEMM_FP32_OUT] ? CLBLAS_F32
                                        : 0,
        .a_scales.mode = f[TB_GEMM_A_SCALES],
        .b_scales.mode = f[TB_GEMM_B_SCALES],
        .layout = CLBLAS_COL_MAJOR,
        .trans_a = CLBLAS_NO_TRANS + f[TB_GEMM_TRANS_A],
        .trans_b = CLBLAS_NO_TRANS + f[TB_GEMM_TRANS_B],
        .math = f[TB_GEMM_SPLIT_FP32]  ? CLBLAS_MATH_SPLIT
                : f[TB_GEMM_TF32]      ? CLBLAS_MATH_TF32
                : f[TB_GEMM_FAST_SUMS] ? CLBLAS_MATH_FAST_SUMS
                                       : CLBLAS_MATH_DEFAULT,
        .batch_mode = f[TB_GEMM_LISTED] ? CLBLAS_BATCH_LISTED : unlisted,
        .bias_mode = f[TB_GEMM_BIAS],
        .activation = f[TB_GEMM_ACTIVATION],
        .m = f[TB_GEMM_M],
        .n = f[TB_GEMM_N],
        .k = f[TB_GEMM_K],
        .batch = f[TB_GEMM_BATCH],
        .alpha = {1},
    };
}

static uint64_t tight_alignment(const tb_problem *problem, tb_gemm_operand operand)
{
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    return stored.columns ? tb_alignment(stored.rows * stored.element_bytes) : TB_FULL_ALIGNMENT;
}

static clblas_status complete_operand(tb_problem *problem, tb_gemm_operand operand)
{
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    uint64_t elements = tb_mul(tb_mul(stored.rows, stored.columns), problem->field[TB_GEMM_BATCH]);
    if (tb_mul(elements, stored.element_bytes) > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "m, n, k and batch give an operand whose size overflows");
    problem->field[TB_GEMM_WIDE] |= elements >= TB_NARROW_LIMIT;
    return tb_complete_alignment(problem, TB_GEMM_ALIGN_A + operand, stored.element_bytes,
                                 tight_alignment(problem, operand));
}

/* The fields that only the other level-3 routines set. */
static clblas_status check_extensions(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    if (f[TB_GEMM_TRIANGLE] && f[TB_GEMM_M] != f[TB_GEMM_N])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "triangle is %" PRIu64 ", but m and n differ",
                       f[TB_GEMM_TRIANGLE]);
    if (f[TB_GEMM_HERMITIAN] && (!f[TB_GEMM_TRIANGLE] || !tb_problem_type(problem)->is_complex))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "hermitian is 1, which needs a triangle and a complex type");
    if (f[TB_GEMM_BLOCK_TRIANGLE] && f[TB_GEMM_TRIANGLE])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "block_triangle and triangle cannot both be set");
    if (tb_gemm_is_extended(problem) && (f[TB_GEMM_BIAS] || f[TB_GEMM_ACTIVATION] || f[TB_GEMM_LISTED]))
        return tb_fail(
            CLBLAS_INVALID_ARGUMENT,
            "triangle, block_triangle and device_scalars do not go with bias, activation or listed");
    return CLBLAS_SUCCESS;
}

static clblas_status complete(tb_problem *problem)
{
    uint64_t *f = problem->field;
    clblas_status status = tb_gemm_complete_types(problem);
    if (status)
        return status;
    const tb_type *type = tb_problem_type(problem);
    for (size_t i = TB_GEMM_M; i <= TB_GEMM_BATCH; i++)
        if (f[i] == 0 && i != TB_GEMM_K)
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is 0, but must be at least 1", fields[i].name);
    if (f[TB_GEMM_TF32] && type->code != CLBLAS_F32)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "tf32 is 1, but the type is %s, not fp32", type->name);
    if (f[TB_GEMM_SPLIT_FP32] && type->real->code != CLBLAS_F32)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "split_fp32 is 1, but the type is %s, not fp32 or complex fp32", type->name);
    if (f[TB_GEMM_SPLIT_FP32] && f[TB_GEMM_TF32])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "split_fp32 and tf32 cannot both be set");
    if (f[TB_GEMM_ACTIVATION] && type->is_complex)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "activation is %" PRIu64 ", but the type %s is not real",
                       f[TB_GEMM_ACTIVATION], type->name);
    if (!type->is_complex) {
        f[TB_GEMM_TRANS_A] = f[TB_GEMM_TRANS_A] != 0;
        f[TB_GEMM_TRANS_B] = f[TB_GEMM_TRANS_B] != 0;
    }
    status = check_extensions(problem);
    if (!status)
        status = tb_gemm_check_against_types(problem);
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_C && !status; operand++)
        status = complete_operand(problem, operand);
    return status;
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    return field >= TB_GEMM_ALIGN_A && field <= TB_GEMM_ALIGN_C &&
           problem->field[field] == tight_alignment(problem, (tb_gemm_operand)(field - TB_GEMM_ALIGN_A));
}

/* A row-major C = op(A) op(B) is the column-major C' = op(B)' op(A)'. */
void tb_gemm_swap_layout(tb_problem *problem)
{
    static const size_t pairs[][2] = {{TB_GEMM_M, TB_GEMM_N},
                                      {TB_GEMM_TRANS_A, TB_GEMM_TRANS_B},
                                      {TB_GEMM_ALIGN_A, TB_GEMM_ALIGN_B},
                                      {TB_GEMM_A_TYPE, TB_GEMM_B_TYPE},
                                      {TB_GEMM_A_SCALES, TB_GEMM_B_SCALES}};
    uint64_t *f = problem->field;
    for (size_t i = 0; i < TB_COUNT(pairs); i++) {
        uint64_t first = f[pairs[i][0]];
        f[pairs[i][0]] = f[pairs[i][1]];
        f[pairs[i][1]] = first;
    }
    if (f[TB_GEMM_BIAS])
        f[TB_GEMM_BIAS] = CLBLAS_BIAS_PER_ROW + CLBLAS_BIAS_PER_COLUMN - f[TB_GEMM_BIAS];
    if (f[TB_GEMM_TRIANGLE])
        f[TB_GEMM_TRIANGLE] = TB_LOWER_C + TB_UPPER_C - f[TB_GEMM_TRIANGLE];
    if (f[TB_GEMM_BLOCK_TRIANGLE])
        f[TB_GEMM_BLOCK_TRIANGLE] = TB_LOWER_A + TB_UPPER_B - f[TB_GEMM_BLOCK_TRIANGLE];
}

/* The part of an operand that is referenced. */
static double share_of(const tb_problem *problem, tb_gemm_operand operand)
{
    const uint64_t *f = problem->field;
    if (operand == TB_GEMM_C)
        return f[TB_GEMM_TRIANGLE] ? 0.5 + 0.5 / (double)f[TB_GEMM_M] : 1;
    size_t side = tb_gemm_triangular_side(problem);
    if (!f[TB_GEMM_BLOCK_TRIANGLE] || side != TB_GEMM_M + operand)
        return 1;
    return 0.5 + 0.5 / (double)tb_ceil_div(f[side], TB_TRIANGLE_BLOCK);
}

static double flops(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (tb_problem_type(problem)->is_complex ? 8.0 : 2.0) * (double)f[TB_GEMM_M] * (double)f[TB_GEMM_N] *
           (double)f[TB_GEMM_K] * (double)f[TB_GEMM_BATCH] * share_of(problem, TB_GEMM_A) *
           share_of(problem, TB_GEMM_B) * share_of(problem, TB_GEMM_C);
}

double tb_gemm_bytes(const tb_problem *problem, tb_gemm_operand operand)
{
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    return (double)stored.rows * (double)stored.columns * stored.element_bytes *
           (double)problem->field[TB_GEMM_BATCH];
}

static double bytes(const tb_problem *problem)
{
    double sum = 0;
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_C; operand++)
        sum += tb_gemm_bytes(problem, operand) * share_of(problem, operand);
    return sum;
}

/* Quantised and mixed products have a few built-in entries and no model. An entry's tiles tend to fill the
 * GPU exactly, so a larger shape could need another round of them, and a much smaller one would leave it
 * idle. The defaults serve both of those better. */
static bool carries_over(const tb_problem *tuned, const tb_problem *problem, bool is_built_in_for_gpu)
{
    if (!is_built_in_for_gpu || !tb_gemm_is_mixed(problem))
        return true;
    const uint64_t *t = tuned->field, *f = problem->field;
    for (size_t size = TB_GEMM_M; size <= TB_GEMM_BATCH; size++)
        if (f[size] > t[size])
            return false;
    return 4 * flops(problem) >= 3 * flops(tuned) && t[TB_GEMM_TRANS_A] == f[TB_GEMM_TRANS_A] &&
           t[TB_GEMM_TRANS_B] == f[TB_GEMM_TRANS_B];
}

const tb_op tb_gemm_op = {
    .name = "gemm",
    .kernel_family = "xgemm",
    .code = CLBLAS_OP_GEMM,
    .example = "-m 4096 -n 4096 -k 4096 -precision 16",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .families = families,
    .family_count = TB_COUNT(families),
    .cpu_default_fields = 1U << TB_GEMM_TRANS_A | 1U << TB_GEMM_TRANS_B,
    .operand_count = TB_GEMM_OPERAND_COUNT,
    .form = tb_gemm_form,
    .complete = complete,
    .swap_layout = tb_gemm_swap_layout,
    .is_derived = is_derived,
    .carries_over = carries_over,
    .advise = tb_split_fp32_advise,
    .flops = flops,
    .bytes = bytes,
    .verifier = &tb_gemm_verifier,
    .spread = &tb_gemm_spread,
};
