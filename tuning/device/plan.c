/* Fits the work to the budget. The device's speed bounds the shapes, and the host's speed of building decides
 * how many subjects are tuned, and which of them get a model. */
#include "tuning/device/run.h"

#include "base/options.h"
#include "ops/gemm/gemm.h"
#include "select/select.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

/* With fewer builds, a model's pool is too poor to beat the defaults. */
enum { LEAST_MODEL_BUILDS = 160 };

/* The least that is of any use for a search and for judging it; and what checking a family takes. */
enum { LEAST_SEARCH_BUILDS = 6, CHECK_BUILDS = 2 };

/* The subjects' least needs may take this part of the time, and the rest goes by weight. */
static const double NEEDS_PART = 0.7;

/* A call may take this part of the budget, within bounds in seconds. */
static const double CALL_PART = 1.0 / 30000, SHORTEST_CALL = 2e-3, LONGEST_CALL = 30e-3;

/* For a device that could not be timed, and the least that is assumed of any. */
static const double SLOW_FLOPS = 1e10;

static void add_subject(tb_device_run *run, const tb_op *op, clblas_type type)
{
    tb_subject subject = {op, type, .limits = tb_usual_shape_limits(tb_type_of(type))};
    tb_shape_list shapes = {0};
    tb_subject_draw(run, &subject, TB_FOR_CHECKS, 0, 1, &shapes);
    if (shapes.count > 0)
        *TB_APPEND(run->subjects, run->subject_count) = subject;
    free(shapes.items);
}

/* Those with a model come first, then the first type's by weight, and so on. */
static bool comes_before(const tb_subject *a, const tb_subject *b)
{
    const tb_spread *x = a->op->spread, *y = b->op->spread;
    return x->has_model != y->has_model ? x->has_model : a->type == b->type && x->weight > y->weight;
}

void tb_run_list_subjects(tb_device_run *run, const tb_device_scope *scope)
{
    for (size_t t = 0; t < scope->type_count; t++)
        for (size_t i = 0; i < tb_op_count; i++)
            if (scope->ops >> i & 1)
                add_subject(run, tb_ops[i], scope->types[t]);
    for (size_t i = 1; i < run->subject_count; i++) {
        tb_subject moved = run->subjects[i];
        size_t at = i;
        for (; at > 0 && comes_before(&moved, &run->subjects[at - 1]); at--)
            run->subjects[at] = run->subjects[at - 1];
        run->subjects[at] = moved;
    }
}

static bool is_own_config(const tb_phase *phase, size_t shape, const tb_config *config)
{
    return tb_config_equal(config, &phase->configs[shape]);
}

/* Times GEMM's default problem in each type, as the library runs it now. */
static void time_gemm(tb_device_run *run, const tb_device_scope *scope, double until, tb_results *times)
{
    tb_shape shapes[TB_TYPE_COUNT];
    tb_config configs[TB_TYPE_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < scope->type_count; i++) {
        tb_problem problem;
        tb_choice choice;
        tb_problem_init(&problem, &tb_gemm_op);
        problem.field[TB_PRECISION] = scope->types[i];
        tb_request request = {tb_run_device(run), &problem, .scratch_limit = tb_option_scratch_limit()};
        if (tb_problem_complete(&problem) || !tb_select(&request, &choice, 1))
            continue;
        shapes[count] = (tb_shape){problem, .count = 1};
        configs[count++] = choice.config;
    }
    tb_phase phase = {"timing the device", shapes, count, configs, count, until, .is_wanted = is_own_config};
    tb_run_phase(run, TB_TIME_CONFIGS, phase, times);
}

static double flops_of(const tb_results *times, clblas_type type)
{
    for (const tb_section *s = times->sections; s < times->sections + times->section_count; s++)
        if (s->problem.field[TB_PRECISION] == (uint64_t)type && tb_section_best(s))
            return fmax(1e3 * tb_gemm_op.flops(&s->problem) / tb_section_best(s)->time_ms, SLOW_FLOPS);
    return SLOW_FLOPS;
}

/* Memory is assumed to move a byte in the time of ten flops. */
static void limit_shapes(const tb_device_run *run, const tb_results *times, tb_subject *subject)
{
    const tb_device *device = tb_run_device(run);
    double call = fmin(fmax(CALL_PART * run->session.settings.budget, SHORTEST_CALL), LONGEST_CALL);
    tb_shape_limits *limits = &subject->limits;
    limits->flops = fmin(limits->flops, call * flops_of(times, subject->type));
    limits->bytes = fmin(fmin(limits->bytes, limits->flops / 10), (double)device->global_bytes / 16);
}

void tb_run_plan(tb_device_run *run, const tb_device_scope *scope, double until)
{
    tb_results times = {0};
    time_gemm(run, scope, until, &times);
    double now = tb_run_after(run, 0, until), rate = tb_run_build_rate(run);
    double builds = (until - now) * rate, needed = 0, weight = 0;
    for (tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++) {
        limit_shapes(run, &times, s);
        needed += (double)(CHECK_BUILDS * tb_subject_family_count(run, s));
        needed += s->op->spread->weight ? LEAST_SEARCH_BUILDS : 0;
        s->is_planned = s == run->subjects || needed <= NEEDS_PART * builds;
        weight += s->is_planned ? s->op->spread->weight : 0;
    }
    for (tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++)
        s->gets_model = s->is_planned && s->op->spread->has_model &&
                        builds * s->op->spread->weight / weight >= LEAST_MODEL_BUILDS;
    run->needed_budget = (now + needed / NEEDS_PART / rate) * run->session.settings.budget / until;
    tb_results_close(&times);
}

/* A search gains less than a model from more time, so its weight is bounded. */
double tb_subject_weight(const tb_subject *subject)
{
    const double most_without_model = 20;
    double weight = subject->is_planned ? subject->op->spread->weight : 0;
    return subject->gets_model ? weight : fmin(weight, most_without_model);
}
