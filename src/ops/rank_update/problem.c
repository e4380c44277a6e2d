/* The rank_update operation's fields, routines and families. */
#include "ops/rank_update/rank_update.h"

#include "core/spread.h"

static const tb_field fields[TB_UPDATE_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"m", TB_FIELD_SIZE, 0, TB_MAX_MATRIX_SIZE, 1, "rows of A; 0: as many as columns"},
    {"n", TB_FIELD_SIZE, 2048, TB_MAX_MATRIX_SIZE, 1, "columns of A"},
    {"structure", TB_FIELD_VARIANT, 0, TB_HERMITIAN, 1, "0: general; 1: symmetric; 2: Hermitian"},
    {"storage", TB_FIELD_VARIANT, 0, TB_PACKED, 1, "0: full; 2: packed"},
    {"rank", TB_FIELD_VARIANT, 1, 2, 1, "1, or 2 for a symmetric or Hermitian matrix"},
    TB_UPLO_FIELD,
    {"conjugate", TB_FIELD_VARIANT, 0, TB_CONJUGATE_LEFT, 0.1, "0: x y^T; 1: x y^H; 2: conj(x) y^T"},
};

#define ROUTINE(name, structure, storage, rank)                                                              \
    {                                                                                                        \
        name, {{TB_UPDATE_STRUCTURE, structure}, {TB_UPDATE_STORAGE, storage}, {TB_UPDATE_RANK, rank}},      \
    }

static const tb_routine routines[] = {
    {"gerc", {{TB_UPDATE_STRUCTURE, TB_GENERAL}, {TB_UPDATE_CONJUGATE, TB_CONJUGATE_RIGHT}}},
    ROUTINE("ger", TB_GENERAL, TB_FULL, 1),
    ROUTINE("geru", TB_GENERAL, TB_FULL, 1),
    ROUTINE("syr", TB_SYMMETRIC, TB_FULL, 1),
    ROUTINE("spr", TB_SYMMETRIC, TB_PACKED, 1),
    ROUTINE("syr2", TB_SYMMETRIC, TB_FULL, 2),
    ROUTINE("spr2", TB_SYMMETRIC, TB_PACKED, 2),
    ROUTINE("her", TB_HERMITIAN, TB_FULL, 1),
    ROUTINE("hpr", TB_HERMITIAN, TB_PACKED, 1),
    ROUTINE("her2", TB_HERMITIAN, TB_FULL, 2),
    ROUTINE("hpr2", TB_HERMITIAN, TB_PACKED, 2),
};

static const tb_family *const families[] = {&tb_rank_update_cpu, &tb_rank_update_tiles};

tb_matrix_shape tb_update_shape(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (tb_matrix_shape){f[TB_UPDATE_STRUCTURE], TB_STORAGE_FULL + f[TB_UPDATE_STORAGE],
                             .is_lower = f[TB_UPDATE_UPLO], .m = f[TB_UPDATE_M], .n = f[TB_UPDATE_N]};
}

tb_problem tb_update_problem(clblas_type type, const tb_matrix_shape *s, uint64_t rank, uint64_t conjugate)
{
    return (tb_problem){
        &tb_rank_update_op,
        {type, s->m, s->n, s->structure, s->storage - TB_STORAGE_FULL, rank, s->is_lower, conjugate}};
}

void tb_update_plan(const tb_problem *problem, uint64_t rows, uint64_t columns, int group_size, tb_plan *plan)
{
    const uint64_t *f = problem->field;
    tb_matrix_shape shape = tb_update_shape(problem);
    const tb_rank_update_schedule schedule = {tb_shape_band(&shape, true),
                                              (int64_t)tb_ceil_div(shape.m, rows),
                                              (uint32_t)rows,
                                              (uint32_t)columns,
                                              f[TB_UPDATE_RANK] == 2,
                                              shape.structure == TB_HERMITIAN,
                                              f[TB_UPDATE_CONJUGATE] == TB_CONJUGATE_LEFT,
                                              f[TB_UPDATE_CONJUGATE] == TB_CONJUGATE_RIGHT};
    uint64_t groups = tb_mul((uint64_t)schedule.row_blocks, tb_ceil_div(shape.n, columns));
    TB_PLAN_SINGLE_LAUNCH(plan, schedule, groups, group_size);
    plan->omitted_buffers = 7U << TB_UPDATE_OPERAND_COUNT; /* the table, scratch and control */
    plan->scratch_bytes = groups > INT32_MAX ? SIZE_MAX : 0;
}

static const char *why_impossible(const tb_matrix_shape *shape, uint64_t rank, uint64_t conjugate)
{
    if (shape->storage == TB_STORAGE_BAND)
        return "storage is band, but BLAS has no update of a band matrix";
    if (rank == 0 || (rank == 2 && shape->structure == TB_GENERAL))
        return "rank must be 1, or 2 for a symmetric or Hermitian matrix";
    return conjugate && shape->structure == TB_SYMMETRIC ? "conjugate is set, but the matrix is symmetric"
                                                         : NULL;
}

static clblas_status complete(tb_problem *problem)
{
    const tb_type *type = tb_problem_type(problem);
    tb_matrix_shape shape = tb_update_shape(problem);
    clblas_status status = tb_shape_complete(&shape, type);
    uint64_t rank = problem->field[TB_UPDATE_RANK];
    uint64_t conjugate = type->is_complex ? problem->field[TB_UPDATE_CONJUGATE] : TB_CONJUGATE_NEITHER;
    if (shape.structure == TB_HERMITIAN && !conjugate)
        conjugate = TB_CONJUGATE_RIGHT;
    const char *why = why_impossible(&shape, rank, conjugate);
    *problem = tb_update_problem(type->code, &shape, rank, conjugate);
    return status || !why ? status : tb_fail(CLBLAS_INVALID_ARGUMENT, "%s", why);
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    const uint64_t *f = problem->field;
    return (field == TB_UPDATE_M && f[TB_UPDATE_STRUCTURE] != TB_GENERAL) ||
           (field == TB_UPDATE_CONJUGATE && f[TB_UPDATE_STRUCTURE] == TB_HERMITIAN &&
            f[field] == TB_CONJUGATE_RIGHT);
}

static void swap_layout(tb_problem *problem)
{
    tb_matrix_shape shape = tb_update_shape(problem);
    uint64_t conjugate = problem->field[TB_UPDATE_CONJUGATE];
    if (conjugate || shape.structure == TB_HERMITIAN)
        conjugate = conjugate == TB_CONJUGATE_LEFT ? TB_CONJUGATE_RIGHT : TB_CONJUGATE_LEFT;
    tb_shape_swap_layout(&shape);
    *problem =
        tb_update_problem(problem->field[TB_PRECISION], &shape, problem->field[TB_UPDATE_RANK], conjugate);
}

static double bytes(const tb_problem *problem)
{
    tb_matrix_shape shape = tb_update_shape(problem);
    double elements = 2 * tb_band_elements(tb_shape_band(&shape, true)) + (double)shape.m + (double)shape.n;
    return elements * tb_problem_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"ger", 60, {{TB_UPDATE_M, 256, 8192}, {TB_UPDATE_N, 256, 8192}}, .ragged = 0.1},
    {"syr and syr2",
     40,
     {{TB_UPDATE_N, 256, 8192}, {TB_UPDATE_STRUCTURE, TB_SYMMETRIC, TB_SYMMETRIC}, {TB_UPDATE_RANK, 1, 2}},
     .ragged = 0.1},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 2};

const tb_op tb_rank_update_op = {
    .name = "rank_update",
    .kernel_family = "xger",
    .example = "-m 4096 -n 4096",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_UPDATE_OPERAND_COUNT,
    .form = tb_rank_update_form,
    .complete = complete,
    .is_derived = is_derived,
    .swap_layout = swap_layout,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_rank_update_verifier,
    .spread = &spread,
};
