/* The trsv operation's fields, routines and families. */
#include "core/watchdog.h"
#include "ops/trsv/trsv.h"

#include "core/spread.h"

static const tb_field fields[TB_TRSV_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"n", TB_FIELD_SIZE, 2048, TB_MAX_MATRIX_SIZE, 1, "the order of A"},
    {"k", TB_FIELD_SIZE, 0, TB_MAX_MATRIX_SIZE, 1, "tbsv: diagonals beside the main one"},
    TB_STORAGE_FIELD,
    TB_UPLO_FIELD,
    TB_TRANS_FIELD,
    TB_DIAG_FIELD,
};

static const tb_routine routines[] = {
    {"trsv", {{TB_TRSV_STORAGE, TB_FULL}}},
    {"tbsv", {{TB_TRSV_STORAGE, TB_BAND}}},
    {"tpsv", {{TB_TRSV_STORAGE, TB_PACKED}}},
};

static const tb_family *const families[] = {&tb_trsv_blocked, &tb_trsv_cpu, &tb_trsv_rows};

tb_matrix_shape tb_trsv_shape(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (tb_matrix_shape){TB_TRIANGULAR,    TB_STORAGE_FULL + f[TB_TRSV_STORAGE],
                             f[TB_TRSV_TRANS], f[TB_TRSV_UPLO],
                             f[TB_TRSV_DIAG],  f[TB_TRSV_N],
                             f[TB_TRSV_N],     .k = f[TB_TRSV_K]};
}

tb_problem tb_trsv_problem(clblas_type type, const tb_matrix_shape *s)
{
    return (tb_problem){&tb_trsv_op,
                        {type, s->n, s->k, s->storage - TB_STORAGE_FULL, s->is_lower, s->op, s->is_unit}};
}

void tb_trsv_plan(const tb_problem *problem, uint64_t groups, int group_size, tb_plan *plan)
{
    tb_matrix_shape shape = tb_trsv_shape(problem);
    const tb_trsv_schedule schedule = {tb_shape_band(&shape, false), tb_is_transposed(shape.op),
                                       tb_is_conjugated(shape.op), shape.is_unit, tb_acts_as_lower(&shape)};
    TB_PLAN_SINGLE_LAUNCH(plan, schedule, groups, group_size);
    plan->omitted_buffers = 3U << TB_TRSV_OPERAND_COUNT; /* the table and scratch */
    plan->scratch_bytes = groups > INT32_MAX ? SIZE_MAX : 0;
}

/* Even in a narrow band, an equation takes as long as 256 elements do. */
bool tb_trsv_is_too_long_for_one_group(const tb_device *device, const tb_problem *problem)
{
    enum { LEAST_WIDTH = 256, MOST_ELEMENTS = 1 << 24 };
    tb_matrix_shape shape = tb_trsv_shape(problem);
    uint64_t width = tb_max(tb_band_width(tb_shape_band(&shape, true)), LEAST_WIDTH);
    return device->ptx_arch < 70 && tb_may_have_watchdog(device) && tb_mul(shape.n, width) > MOST_ELEMENTS;
}

static clblas_status complete(tb_problem *problem)
{
    tb_matrix_shape shape = tb_trsv_shape(problem);
    clblas_status status = tb_shape_complete(&shape, tb_problem_type(problem));
    *problem = tb_trsv_problem(problem->field[TB_PRECISION], &shape);
    return status;
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    return field == TB_TRSV_K && problem->field[field] == 0;
}

static void swap_layout(tb_problem *problem)
{
    tb_matrix_shape shape = tb_trsv_shape(problem);
    tb_shape_swap_layout(&shape);
    *problem = tb_trsv_problem(problem->field[TB_PRECISION], &shape);
}

static double bytes(const tb_problem *problem)
{
    tb_matrix_shape shape = tb_trsv_shape(problem);
    return (tb_band_elements(tb_shape_band(&shape, true)) + 2 * (double)shape.n) *
           tb_problem_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"trsv", 80, {{TB_TRSV_N, 128, 8192}, {TB_TRSV_TRANS, 0, 1}}, .ragged = 0.1},
    {"tbsv",
     20,
     {{TB_TRSV_N, 512, 8192}, {TB_TRSV_K, 4, 128}, {TB_TRSV_STORAGE, TB_BAND, TB_BAND}},
     .ragged = 0.1},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 2};

const tb_op tb_trsv_op = {
    .name = "trsv",
    .kernel_family = "xtrsv",
    .example = "-n 4096",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .cpu_default_fields = 1 << TB_TRSV_TRANS,
    .operand_count = TB_TRSV_OPERAND_COUNT,
    .form = tb_trsv_form,
    .complete = complete,
    .is_derived = is_derived,
    .swap_layout = swap_layout,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_trsv_verifier,
    .spread = &spread,
};
