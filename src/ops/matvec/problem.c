/* The matvec operation's fields, routines and families. */
#include "ops/matvec/matvec.h"

#include "core/single_launch.h"
#include "core/spread.h"

static const tb_field fields[TB_MATVEC_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"m", TB_FIELD_SIZE, 0, TB_MAX_MATRIX_SIZE, 1, "rows of A; 0: as many as columns"},
    {"n", TB_FIELD_SIZE, 2048, TB_MAX_MATRIX_SIZE, 1, "columns of A"},
    {"kl", TB_FIELD_SIZE, 0, TB_MAX_MATRIX_SIZE, 1, "gbmv: diagonals below the main one"},
    {"ku", TB_FIELD_SIZE, 0, TB_MAX_MATRIX_SIZE, 1, "gbmv: diagonals above the main one"},
    {"k", TB_FIELD_SIZE, 0, TB_MAX_MATRIX_SIZE, 2, "sbmv, hbmv and tbmv: diagonals beside the main one"},
    {"batch", TB_FIELD_SIZE, 1, UINT64_MAX, 1, "gemv: products in a strided batch"},
    {"structure", TB_FIELD_KIND, 0, TB_TRIANGULAR, 0,
     "0: general; 1: symmetric; 2: Hermitian; 3: triangular"},
    TB_STORAGE_FIELD,
    TB_UPLO_FIELD,
    TB_TRANS_FIELD,
    TB_DIAG_FIELD,
};

#define ROUTINE(name, structure, storage)                                                                    \
    {                                                                                                        \
        name, {{TB_MATVEC_STRUCTURE, structure}, {TB_MATVEC_STORAGE, storage}},                              \
    }

static const tb_routine routines[] = {
    ROUTINE("gemv", TB_GENERAL, TB_FULL),      ROUTINE("gbmv", TB_GENERAL, TB_BAND),
    ROUTINE("symv", TB_SYMMETRIC, TB_FULL),    ROUTINE("sbmv", TB_SYMMETRIC, TB_BAND),
    ROUTINE("spmv", TB_SYMMETRIC, TB_PACKED),  ROUTINE("hemv", TB_HERMITIAN, TB_FULL),
    ROUTINE("hbmv", TB_HERMITIAN, TB_BAND),    ROUTINE("hpmv", TB_HERMITIAN, TB_PACKED),
    ROUTINE("trmv", TB_TRIANGULAR, TB_FULL),   ROUTINE("tbmv", TB_TRIANGULAR, TB_BAND),
    ROUTINE("tpmv", TB_TRIANGULAR, TB_PACKED),
};

static const tb_family *const families[] = {&tb_matvec_cpu, &tb_matvec_strips, &tb_matvec_squares,
                                            &tb_matvec_blocked, &tb_matvec_dots};

tb_matrix_shape tb_matvec_shape(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (tb_matrix_shape){f[TB_MATVEC_STRUCTURE], TB_STORAGE_FULL + f[TB_MATVEC_STORAGE],
                             f[TB_MATVEC_TRANS],     f[TB_MATVEC_UPLO],
                             f[TB_MATVEC_DIAG],      f[TB_MATVEC_M],
                             f[TB_MATVEC_N],         f[TB_MATVEC_KL],
                             f[TB_MATVEC_KU],        f[TB_MATVEC_K]};
}

tb_problem tb_matvec_problem(clblas_type type, const tb_matrix_shape *s, uint64_t batch)
{
    return (tb_problem){&tb_matvec_op,
                        {type, s->m, s->n, s->kl, s->ku, s->k, batch, s->structure,
                         s->storage - TB_STORAGE_FULL, s->is_lower, s->op, s->is_unit}};
}

static clblas_status complete(tb_problem *problem)
{
    tb_matrix_shape shape = tb_matvec_shape(problem);
    uint64_t batch = problem->field[TB_MATVEC_BATCH];
    clblas_status status = tb_shape_complete(&shape, tb_problem_type(problem));
    if (status)
        return status;
    if (batch == 0 || (batch > 1 && (shape.structure != TB_GENERAL || shape.storage != TB_STORAGE_FULL)))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "batch must be at least 1, and only gemv may have more");
    *problem = tb_matvec_problem(problem->field[TB_PRECISION], &shape, batch);
    return CLBLAS_SUCCESS;
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    const uint64_t *f = problem->field;
    if (field == TB_MATVEC_M)
        return f[TB_MATVEC_STRUCTURE] != TB_GENERAL;
    return field >= TB_MATVEC_KL && field <= TB_MATVEC_K && f[field] == 0;
}

static void swap_layout(tb_problem *problem)
{
    tb_matrix_shape shape = tb_matvec_shape(problem);
    tb_shape_swap_layout(&shape);
    *problem = tb_matvec_problem(problem->field[TB_PRECISION], &shape, problem->field[TB_MATVEC_BATCH]);
}

static double bytes(const tb_problem *problem)
{
    tb_matrix_shape shape = tb_matvec_shape(problem);
    double elements = tb_band_elements(tb_shape_band(&shape, true)) + (double)shape.m + (double)shape.n;
    return elements * (double)problem->field[TB_MATVEC_BATCH] * tb_problem_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"gemv",
     70,
     {{TB_MATVEC_M, 512, 16384}, {TB_MATVEC_N, 512, 16384}, {TB_MATVEC_TRANS, 0, 1}},
     .ragged = 0.1},
    {"symv",
     12,
     {{TB_MATVEC_N, 512, 8192}, {TB_MATVEC_STRUCTURE, TB_SYMMETRIC, TB_SYMMETRIC}},
     .ragged = 0.1},
    {"trmv",
     10,
     {{TB_MATVEC_N, 512, 8192}, {TB_MATVEC_STRUCTURE, TB_TRIANGULAR, TB_TRIANGULAR}, {TB_MATVEC_TRANS, 0, 1}},
     .ragged = 0.1},
    {"gbmv",
     8,
     {{TB_MATVEC_N, 16384, 262144},
      {TB_MATVEC_KL, 8, 32},
      {TB_MATVEC_KU, 8, 32},
      {TB_MATVEC_STORAGE, TB_BAND, TB_BAND}},
     .ragged = 0.1},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 8};

const tb_op tb_matvec_op = {
    .name = "matvec",
    .kernel_family = "xgemv",
    .example = "-m 4096 -n 4096",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .cpu_default_fields = 1 << TB_MATVEC_TRANS,
    .has_adaptive_gpu_defaults = true,
    .operand_count = TB_MATVEC_OPERAND_COUNT,
    .form = tb_matvec_form,
    .complete = complete,
    .is_derived = is_derived,
    .swap_layout = swap_layout,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_matvec_verifier,
    .spread = &spread,
};
