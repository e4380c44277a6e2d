/* Each member's cost: non-negative least squares on the relative error of its time. */
#include "tuning/learn/learn.h"

#include <math.h>

enum { SWEEPS = 3000 };

/* A member's family counts as this many measurements of it, which settles what its own leave open. */
static const double FAMILY_WEIGHT = 0.05;

/* The normal equations of sum(weight (terms . cost / time - 1)^2). */
typedef struct {
    double gram[TB_COST_TERMS][TB_COST_TERMS], right[TB_COST_TERMS], weight;
} equations;

static void add_measurement(equations *e, const double *terms, double time_ms, double weight)
{
    for (size_t i = 0; i < TB_COST_TERMS; i++) {
        e->right[i] += weight * terms[i] / time_ms;
        for (size_t j = 0; j < TB_COST_TERMS; j++)
            e->gram[i][j] += weight * terms[i] * terms[j] / (time_ms * time_ms);
    }
    e->weight += weight;
}

static void add_scaled(equations *e, const equations *other, double scale)
{
    for (size_t i = 0; i < TB_COST_TERMS; i++) {
        e->right[i] += scale * other->right[i];
        for (size_t j = 0; j < TB_COST_TERMS; j++)
            e->gram[i][j] += scale * other->gram[i][j];
    }
    e->weight += scale * other->weight;
}

/* Problems on which the config is nearly the best count most: only there does an error change a choice. */
static void gather(const tb_survey *survey, const tb_pool *pool, size_t member, equations *e)
{
    const tb_config *config = &survey->configs[pool->configs[member]];
    *e = (equations){0};
    for (const tb_survey_row *row = survey->rows; row < survey->rows + survey->row_count; row++) {
        double time_ms = tb_row_time(row, pool->configs[member]), terms[TB_COST_TERMS];
        if (isinf(time_ms) || tb_config_objection(config, &survey->device, &row->problem))
            continue;
        tb_plan plan;
        tb_config_plan(config, &survey->device, &row->problem, &plan);
        tb_cost_terms(&survey->device, &row->problem, &plan, terms);
        add_measurement(e, terms, time_ms, 0.1 + pow(tb_pool_best(pool, row) / time_ms, 2));
    }
}

/* Coordinate descent, which the terms' very different scales do not upset. */
static void solve(const equations *e, float cost[TB_COST_TERMS])
{
    double x[TB_COST_TERMS] = {0};
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < TB_COST_TERMS; i++) {
            double rest = e->right[i];
            for (size_t j = 0; j < TB_COST_TERMS; j++)
                rest -= j == i ? 0 : e->gram[i][j] * x[j];
            x[i] = rest > 0 ? rest / e->gram[i][i] : 0;
        }
    for (size_t i = 0; i < TB_COST_TERMS; i++)
        cost[i] = (float)x[i];
}

void tb_costs_fit(const tb_survey *survey, const tb_pool *pool, tb_model *model)
{
    equations own[TB_MAX_POOL];
    for (size_t i = 0; i < pool->count; i++)
        gather(survey, pool, i, &own[i]);
    for (size_t i = 0; i < pool->count; i++) {
        equations family = {0}, all = own[i];
        for (size_t j = 0; j < pool->count; j++)
            if (model->pool[j].config.family == model->pool[i].config.family)
                add_scaled(&family, &own[j], 1);
        /* With nothing to go by, as in a fold that holds all of a family's problems, it is never chosen. */
        if (family.weight == 0) {
            model->pool[i].cost[0] = 1e9F;
            continue;
        }
        add_scaled(&all, &family, FAMILY_WEIGHT / family.weight);
        solve(&all, model->pool[i].cost);
    }
}
