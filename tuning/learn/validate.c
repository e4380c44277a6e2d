#include "base/hash.h"
#include "tuning/learn/learn.h"
#include "tuning/util/memory.h"
#include "tuning/util/statistics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void tb_scores_add(tb_scores *scores, double best_ms, double ms)
{
    *TB_APPEND(scores->values, scores->count) = isfinite(ms) ? best_ms / ms : 0;
}

void tb_scores_print(FILE *stream, tb_scores *scores, const char *label)
{
    if (scores->count == 0)
        return;
    double sum = 0;
    for (size_t i = 0; i < scores->count; i++)
        sum += scores->values[i];
    double tenth = tb_percentile(scores->values, scores->count, 10);
    fprintf(stream, "  %-44s mean %.3f  tenth percentile %.3f  least %.3f  (%zu shapes)\n", label,
            sum / (double)scores->count, tenth, scores->values[0], scores->count);
    free(scores->values);
    *scores = (tb_scores){0};
}

uint64_t tb_fields_hash(const tb_problem *problem, tb_field_role role)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < problem->op->field_count; i++)
        if (problem->op->fields[i].role == role)
            hash = tb_hash(&problem->field[i], sizeof problem->field[i], hash);
    return hash;
}

/* Problems of the same sizes share a fold, whatever their transposes. */
static size_t fold_of(const tb_problem *problem, size_t folds)
{
    return tb_fields_hash(problem, TB_FIELD_SIZE) % folds;
}

static void score_row(const tb_survey *survey, const tb_config_pool *pool, const tb_model *model,
                      const tb_survey_row *row, tb_scores *scores)
{
    tb_candidate candidates[TB_MAX_POOL];
    size_t count = tb_model_candidates(model, &survey->device, &row->problem, candidates);
    for (; count > 0; count--) {
        tb_candidate *best = tb_model_pick(model, candidates, count);
        double time_ms = tb_row_time(row, pool->configs[best->member]);
        if (isfinite(time_ms)) {
            tb_scores_add(scores, tb_config_pool_best(pool, row), time_ms);
            return;
        }
        *best = candidates[count - 1];
    }
}

clblas_status tb_cross_validate(const tb_survey *survey, const tb_config_pool *pool, tb_forest_size size,
                                size_t folds, tb_scores *scores)
{
    tb_survey rest = *survey;
    rest.rows = tb_allocate(survey->row_count, sizeof *rest.rows);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t fold = 0; fold < folds && !status; fold++) {
        rest.row_count = 0;
        for (size_t i = 0; i < survey->row_count; i++)
            if (fold_of(&survey->rows[i].problem, folds) != fold)
                rest.rows[rest.row_count++] = survey->rows[i];
        if (rest.row_count == 0 || rest.row_count == survey->row_count)
            continue;
        tb_model *model = NULL;
        status = tb_model_fit(&rest, pool, size, &model);
        for (size_t i = 0; i < survey->row_count && !status; i++)
            if (fold_of(&survey->rows[i].problem, folds) == fold)
                score_row(survey, pool, model, &survey->rows[i], scores);
        tb_model_free(model);
    }
    free(rest.rows);
    return status;
}
