/* The family `blocked`: small solves, and matrix-vector products that use the whole device. */
#include "ops/matvec/block_rows.h"
#include "ops/trsv/trsv.h"

#include <string.h>

enum { BLOCK };

static const tb_param params[] = {
    {"BLOCK", TB_VALUES(64, 128, 256, 512, 1024, 2048, 4096), true, "the order of each small solve"},
};

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)device;
    return problem->field[TB_TRSV_N] > (uint64_t)v[BLOCK] ? NULL : "the matrix must have more than one block";
}

/* On NVIDIA's GPUs one launch does better. In a narrow band, the products would be too small to matter. */
static bool is_faster(const tb_device *device, const tb_problem *problem, const int *v)
{
    tb_matrix_shape shape = tb_trsv_shape(problem);
    return device->ptx_arch < 70 && device->compute_units > 1 &&
           tb_band_width(tb_shape_band(&shape, true)) > 2 * (uint64_t)v[BLOCK];
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    return is_faster(device, problem, v) || tb_trsv_is_too_long_for_one_group(device, problem);
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    v[BLOCK] = tb_device_is_cpu(device) ? 1024 : 256;
    if (!is_faster(device, problem, v) && tb_trsv_is_too_long_for_one_group(device, problem))
        v[BLOCK] = 2048;
    return is_promising(device, problem, v);
}

/* The schedule is one number, the block. */
static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *plan)
{
    (void)device, (void)problem;
    plan->schedule[0] = (uint64_t)v[BLOCK];
    plan->schedule_bytes = sizeof plan->schedule[0];
}

static clblas_status sequence(tb_sequence *sequence, const tb_plan *plan)
{
    tb_trsv_operands operands;
    memcpy(&operands, sequence->call->arguments.operands, sizeof operands);
    const tb_block_rows rows = {tb_trsv_shape(&sequence->call->problem),
                                operands.a,
                                operands.x,
                                plan->schedule[0],
                                .is_solve = true,
                                .op = &tb_trsv_op};
    return tb_call_by_block_rows(sequence, &rows);
}

const tb_family tb_trsv_blocked = {
    .name = "blocked",
    .revision = 1,
    .source = "",
    .params = params,
    .param_count = TB_COUNT(params),
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
    .sequence = sequence,
};
