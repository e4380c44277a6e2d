/* The values of a model's features for a config on a problem. Stored models depend on what each means, and on
 * the cost terms behind "estimate". */
#include "results/model_features.h"
#include "select/model/predict.h"

#include <math.h>

static const double LARGE_CACHE_BYTES = 0x1p25;

static double at_least_one(double value)
{
    return value > 1 ? value : 1;
}

/* The makespan in main-loop steps, when each work unit goes to the first of `slots` that becomes free. */
static double makespan(const tb_tiling *t, double slots)
{
    double steps = at_least_one(t->steps), tail_steps = at_least_one(t->tail_steps);
    double whole = at_least_one(t->work_units - t->tail_work_units), rounds = ceil(whole / slots);
    double in_gaps = (rounds * slots - whole) * floor(steps / tail_steps);
    return rounds * steps + ceil(fmax(t->tail_work_units - in_gaps, 0) / slots) * tail_steps;
}

static double all_steps(const tb_tiling *t)
{
    return at_least_one(t->work_units - t->tail_work_units) * at_least_one(t->steps) +
           (double)t->tail_work_units * t->tail_steps;
}

/* The number of work units that a split tile is divided into; 1 if no tile is split. */
static double split_ways(const tb_tiling *t)
{
    double whole = t->tail_work_units > 0 ? t->work_units - t->tail_work_units : 0;
    return at_least_one(t->work_units - whole) / at_least_one(t->tiles - whole);
}

/* The terms of the linear estimate. A work unit has a fixed cost and a cost for each step. Both are counted
 * in three ways: by whole waves, for kernels bound by latency; on the busiest compute unit, for those bound
 * by arithmetic; and spread evenly, for those bound by memory. The other terms cover splitting k, adding
 * partial sums within one launch, misaligned operands, and operands too large for the cache. */
void tb_cost_terms(const tb_device *device, const tb_problem *problem, const tb_plan *plan,
                   double terms[TB_COST_TERMS])
{
    const tb_tiling *t = &plan->tiling;
    double work_units = at_least_one(t->work_units), resident = at_least_one(t->resident);
    double units = at_least_one((double)device->compute_units);
    const double all[TB_COST_TERMS] = {1,
                                       plan->launch_count - 1,
                                       ceil(work_units / resident),
                                       makespan(t, resident),
                                       ceil(work_units / units),
                                       makespan(t, units),
                                       work_units / units,
                                       all_steps(t) / units,
                                       problem->op->bytes(problem),
                                       (double)plan->scratch_bytes,
                                       work_units > t->tiles,
                                       plan->launch_count == 1 ? split_ways(t) : 0,
                                       makespan(t, resident) * t->narrow_loads,
                                       all_steps(t) / units * t->narrow_loads,
                                       work_units / units * t->narrow_stores,
                                       fmax(problem->op->bytes(problem) - LARGE_CACHE_BYTES, 0),
                                       plan->launch_count};
    memcpy(terms, all, sizeof all);
}

static double estimate(const tb_pool_member *member, const tb_device *device, const tb_problem *problem,
                       const tb_plan *plan)
{
    double terms[TB_COST_TERMS], ms = 1e-6;
    tb_cost_terms(device, problem, plan, terms);
    for (size_t i = 0; i < TB_COST_OF_LAUNCH; i++)
        ms += member->cost[i] * terms[i];
    /* Queued calls take the longer of the host's time and the device's. A smooth maximum lets the shorter one
     * break ties. */
    double host_ms = member->cost[TB_COST_OF_LAUNCH] * terms[TB_COST_OF_LAUNCH];
    double shorter = fmin(ms, host_ms) / fmax(ms, host_ms);
    return fmax(ms, host_ms) * (1 + 0.05 * shorter * shorter);
}

static void describe_problem(const tb_problem *problem, double *values)
{
    values[TB_FEATURE_FLOPS] = problem->op->flops(problem);
    values[TB_FEATURE_BYTES] = problem->op->bytes(problem);
    values[TB_FEATURE_INTENSITY] = values[TB_FEATURE_FLOPS] / at_least_one(values[TB_FEATURE_BYTES]);
    for (size_t i = 0; i < problem->op->field_count; i++) {
        values[TB_FEATURE_FIRST_FIELD + i] = (double)problem->field[i];
        values[TB_FEATURE_FIRST_ALIGNMENT + i] = (double)(problem->field[i] & -problem->field[i]);
    }
}

static void describe_plan(const tb_device *device, const tb_plan *plan, double *values)
{
    double units = at_least_one((double)device->compute_units),
           resident = at_least_one(plan->tiling.resident);
    values[TB_FEATURE_TILES] = at_least_one(plan->tiling.tiles);
    values[TB_FEATURE_FILL] = plan->tiling.fill;
    values[TB_FEATURE_PIECES] = at_least_one(plan->tiling.work_units);
    values[TB_FEATURE_SPLIT] = split_ways(&plan->tiling);
    values[TB_FEATURE_TAIL] = plan->tiling.tail_work_units / values[TB_FEATURE_PIECES];
    values[TB_FEATURE_STEPS] = plan->tiling.steps;
    values[TB_FEATURE_WAVES] = values[TB_FEATURE_PIECES] / resident;
    values[TB_FEATURE_WAVE_FILL] = all_steps(&plan->tiling) / (resident * makespan(&plan->tiling, resident));
    values[TB_FEATURE_UNIT_LOAD] = values[TB_FEATURE_PIECES] / units;
    values[TB_FEATURE_UNIT_FILL] = all_steps(&plan->tiling) / (units * makespan(&plan->tiling, units));
    values[TB_FEATURE_GROUPS_PER_UNIT] = resident / units;
    /* A family's first kernel is its main one, whatever is launched before it. */
    for (unsigned i = plan->launch_count; i-- > 0;)
        if (plan->launches[i].kernel == 0)
            values[TB_FEATURE_GROUP_SIZE] = (double)plan->launches[i].group_size;
    values[TB_FEATURE_TILE_BYTES] = values[TB_FEATURE_BYTES] / values[TB_FEATURE_TILES];
    values[TB_FEATURE_NARROW_LOADS] = plan->tiling.narrow_loads;
    values[TB_FEATURE_LAUNCHES] = plan->launch_count;
    values[TB_FEATURE_SCRATCH] = (double)plan->scratch_bytes;
}

static void write_features(const tb_model *model, const double *values, tb_candidate *candidate)
{
    memcpy(candidate->features, model->config_features[candidate->member], sizeof candidate->features);
    candidate->features[0] = INT16_MIN;
    for (size_t i = 1; i < model->feature_count; i++)
        if (model->sources[i] != TB_FEATURE_OF_CONFIG)
            candidate->features[i] = tb_feature_quantise(values[model->sources[i]]);
}

size_t tb_model_candidates(const tb_model *model, const tb_device *device, const tb_problem *problem,
                           tb_candidate candidates[TB_MAX_POOL])
{
    tb_plan plans[TB_MAX_POOL];
    double values[TB_FEATURE_SOURCE_COUNT] = {[TB_FEATURE_LEAST_ESTIMATE] = INFINITY};
    size_t count = 0;
    for (size_t i = 0; i < model->pool_count; i++) {
        const tb_pool_member *member = &model->pool[i];
        if (tb_config_why_invalid(&member->config, device, problem))
            continue;
        tb_config_plan(&member->config, device, problem, &plans[count]);
        candidates[count] =
            (tb_candidate){i, .estimate_ms = estimate(member, device, problem, &plans[count])};
        if (member->price_percent)
            candidates[count].leaf_sum =
                (int32_t)(TB_LEAF_UNIT * log2(tb_price_factor(member->price_percent)));
        values[TB_FEATURE_LEAST_ESTIMATE] =
            fmin(values[TB_FEATURE_LEAST_ESTIMATE], candidates[count++].estimate_ms);
    }
    describe_problem(problem, values);
    for (size_t i = 0; i < count; i++) {
        describe_plan(device, &plans[i], values);
        values[TB_FEATURE_ESTIMATE] = candidates[i].estimate_ms;
        values[TB_FEATURE_ESTIMATE_RATIO] = values[TB_FEATURE_ESTIMATE] / values[TB_FEATURE_LEAST_ESTIMATE];
        values[TB_FEATURE_ESTIMATED_BANDWIDTH] = values[TB_FEATURE_BYTES] / values[TB_FEATURE_ESTIMATE];
        write_features(model, values, &candidates[i]);
    }
    return count;
}
