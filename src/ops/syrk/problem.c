/* The syrk operation's fields and families. */
#include "ops/syrk/syrk.h"

#include "base/array.h"
#include "base/sizes.h"
#include "base/status.h"
#include "core/blas_matrix.h"
#include "core/spread.h"
#include "ops/gemm/matrix.h"

#define MAX_SIZE (UINT64_C(1) << 62)

static const tb_field fields[TB_SYRK_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"n", TB_FIELD_SIZE, 1024, MAX_SIZE, 2, "rows and columns of C"},
    {"batch", TB_FIELD_SIZE, 1, MAX_SIZE, 0.7F, "updates in one call"},
    {"k", TB_FIELD_SIZE, 1024, MAX_SIZE, 0.5F, "columns of op(A)"},
    {"update", TB_FIELD_VARIANT, TB_RANK_K, TB_PRODUCT, 0.5F,
     "0: of rank k, 1: of rank 2k, 2: by op(A) op(B)"},
    {"hermitian", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: C is Hermitian"},
    TB_UPLO_FIELD,
    {"trans", TB_FIELD_VARIANT, 0, 2, 1, "0: A as stored, 1: transposed, 2: conjugated too"},
    {"trans_b", TB_FIELD_VARIANT, 0, 2, 0.7F, "the same for gemmt's B"},
};

static const tb_routine routines[] = {
    {"gemmt", {{TB_SYRK_UPDATE, TB_PRODUCT}}},
    {"her2k", {{TB_SYRK_UPDATE, TB_RANK_2K}, {TB_SYRK_HERMITIAN, 1}}},
    {"syr2k", {{TB_SYRK_UPDATE, TB_RANK_2K}}},
    {"herk", {{TB_SYRK_HERMITIAN, 1}}},
};

static const tb_family *const families[] = {&tb_syrk_gemm};

static clblas_status complete(tb_problem *problem)
{
    uint64_t *f = problem->field;
    if (f[TB_SYRK_UPDATE] == TB_PRODUCT && f[TB_SYRK_HERMITIAN])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "hermitian is 1, but gemmt's C is not Hermitian");
    f[TB_SYRK_HERMITIAN] &= tb_problem_type(problem)->is_complex;
    if (f[TB_SYRK_UPDATE] != TB_PRODUCT && f[TB_SYRK_TRANS_A])
        f[TB_SYRK_TRANS_A] = 1 + f[TB_SYRK_HERMITIAN];
    const tb_syrk_desc desc = tb_syrk_describe(problem);
    *problem = tb_syrk_problem(&desc);
    clblas_status status = tb_check_positive(problem, TB_SYRK_N, TB_SYRK_BATCH);
    return status ? status : tb_check_matrix_size(problem, desc.n, tb_max(desc.n, desc.k), desc.batch);
}

static void swap_layout(tb_problem *problem)
{
    tb_syrk_desc desc = tb_syrk_describe(problem);
    tb_syrk_swap_layout(&desc);
    *problem = tb_syrk_problem(&desc);
}

static double triangle_elements(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (double)f[TB_SYRK_N] * ((double)f[TB_SYRK_N] + 1) / 2 * (double)f[TB_SYRK_BATCH];
}

static double flops(const tb_problem *problem)
{
    double terms = (double)problem->field[TB_SYRK_K] * (problem->field[TB_SYRK_UPDATE] == TB_RANK_2K ? 2 : 1);
    return (tb_problem_type(problem)->is_complex ? 8 : 2) * terms * triangle_elements(problem);
}

static double bytes(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    double input = (double)f[TB_SYRK_N] * (double)f[TB_SYRK_K] * (double)f[TB_SYRK_BATCH];
    return (input * (f[TB_SYRK_UPDATE] == TB_RANK_K ? 1 : 2) + triangle_elements(problem)) *
           tb_problem_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"syrk and syr2k",
     100,
     {{TB_SYRK_N, 128, 4096},
      {TB_SYRK_K, 32, 4096},
      {TB_SYRK_UPDATE, TB_RANK_K, TB_RANK_2K},
      {TB_SYRK_TRANS_A, 0, 1}},
     .ragged = 0.1},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 0};

const tb_op tb_syrk_op = {
    .name = "syrk",
    .kernel_family = "xsyrk",
    .example = "-n 4096 -k 1024",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_SYRK_OPERAND_COUNT,
    .form = tb_syrk_form,
    .complete = complete,
    .swap_layout = swap_layout,
    .flops = flops,
    .bytes = bytes,
    .verifier = &tb_syrk_verifier,
    .spread = &spread,
};
