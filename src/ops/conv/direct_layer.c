#include "ops/conv/direct_layer.h"

#include "core/divisor.h"

/* The buffers that follow a call's own (runtime/plan.h). */
enum { TABLE = TB_CONV_OPERAND_COUNT, SCRATCH, CONTROL };

static uint64_t dilation_of(const uint64_t *f, size_t a)
{
    return f[TB_IM2COL_FILTER + a] > 1 ? f[TB_IM2COL_DILATION + a] : 1;
}

bool tb_direct_handles(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    for (size_t a = 0; a < 3 && f[TB_CONV_PASS] == TB_PASS_DATA; a++)
        if (f[TB_IM2COL_STRIDE + a] > 1 && (a == 0 || dilation_of(f, a) > 1))
            return false;
    return tb_conv_has_small_groups(problem);
}

static tb_direct_axis axis_of(const uint64_t *f, size_t a)
{
    return tb_direct_axis_of(f[TB_CONV_PASS] == TB_PASS_DATA, f[TB_IM2COL_INPUT + a], f[TB_IM2COL_OUTPUT + a],
                             f[TB_IM2COL_FILTER + a], f[TB_IM2COL_STRIDE + a], dilation_of(f, a),
                             f[TB_IM2COL_PAD + a]);
}

tb_direct_layer tb_direct_layer_of(const tb_problem *problem)
{
    const uint64_t *f = problem->field, *filter = f + TB_IM2COL_FILTER;
    bool is_data = f[TB_CONV_PASS] == TB_PASS_DATA;
    return (tb_direct_layer){axis_of(f, 0),
                             axis_of(f, 1),
                             axis_of(f, 2),
                             .sources = f[is_data ? TB_CONV_FILTERS : TB_IM2COL_CHANNELS],
                             .targets = f[is_data ? TB_IM2COL_CHANNELS : TB_CONV_FILTERS],
                             .taps = filter[0] * filter[1] * filter[2]};
}

/* A tile's positions lie one dilation apart, so that many tiles interleave. */
static void cut_axis(const tb_direct_axis *axis, uint64_t tile, tb_direct_cut *cut)
{
    uint64_t span = tile * axis->dilation;
    cut->dilation = tb_divisor_of(axis->dilation);
    cut->tiles = tb_divisor_of(axis->target_length / span * axis->dilation +
                               tb_min(axis->target_length % span, axis->dilation));
}

void tb_direct_set_tiles(const tb_problem *problem, uint64_t height, uint64_t width, tb_direct_schedule *s)
{
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    cut_axis(&layer.rows, height, &s->rows);
    cut_axis(&layer.columns, width, &s->columns);
    s->tile_h = (uint32_t)height;
    s->tile_w = (uint32_t)width;
    s->tiles = problem->field[TB_IM2COL_BATCH] * layer.depth.target_length * s->rows.tiles.value *
               s->columns.tiles.value;
}

void tb_direct_plan(const tb_problem *problem, tb_direct_schedule *schedule, uint64_t groups, int group_size,
                    tb_plan *plan)
{
    const uint64_t *f = problem->field;
    bool is_weights = f[TB_CONV_PASS] == TB_PASS_WEIGHTS;
    schedule->taps = (uint32_t)tb_direct_layer_of(problem).taps;
    uint64_t weights = f[TB_IM2COL_GROUPS] * f[TB_CONV_FILTERS] * f[TB_IM2COL_CHANNELS] * schedule->taps;
    TB_PLAN_SINGLE_LAUNCH(plan, *schedule, is_weights ? groups * schedule->slices : groups, group_size);
    plan->omitted_buffers = !f[TB_CONV_BIAS] << TB_CONV_BIAS_VECTOR |
                            !f[TB_CONV_RESIDUAL] << TB_CONV_RESIDUAL_TENSOR | 1U << TABLE |
                            !is_weights << SCRATCH | 1U << CONTROL;
    if (schedule->slices <= 1)
        return;
    plan->scratch_bytes =
        tb_mul(schedule->slices, tb_mul(weights, tb_problem_type(problem)->accumulator->bytes));
    plan->launches[plan->launch_count++] =
        (tb_launch){1, tb_ceil_div(weights, TB_DIRECT_SUM_WEIGHTS), group_size};
}
