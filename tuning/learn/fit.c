/* The trees' training set and loss. */
#include "base/array.h"
#include "tuning/learn/boost.h"
#include "tuning/learn/learn.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

/* An error that all of a problem's configs share changes no choice. It affects only the predicted speed, so
 * it gets this small weight. */
static const double SHARED_ERROR_WEIGHT = 0.1;

/* Larger errors, in log2(time), count only linearly: this Huber loss limits the effect of outliers. */
static const double LARGE_ERROR = 0.25;

typedef struct {
    tb_candidate candidate;
    double log_estimate, log_time;
    size_t row;
} example;

typedef struct {
    example *items; /* grouped by problem */
    size_t count;
} examples;

static void gather(const tb_survey *survey, const tb_config_pool *pool, const tb_model *model, examples *all)
{
    for (size_t r = 0; r < survey->row_count; r++) {
        tb_candidate candidates[TB_MAX_POOL];
        size_t count = tb_model_candidates(model, &survey->device, &survey->rows[r].problem, candidates);
        for (size_t i = 0; i < count; i++) {
            double time_ms = tb_row_time(&survey->rows[r], pool->configs[candidates[i].member]);
            if (isfinite(time_ms))
                *TB_APPEND(all->items, all->count) =
                    (example){candidates[i], log2(candidates[i].estimate_ms), log2(time_ms), r};
        }
    }
}

/* A config matters where it is nearly the best, and where the model now believes that it is. */
static void derive_problem(const example *items, size_t count, const double *scores, float *gradients,
                           float *weights)
{
    double best = INFINITY, best_predicted = INFINITY, shared = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        best = fmin(best, items[i].log_time);
        best_predicted = fmin(best_predicted, items[i].log_estimate + scores[i]);
    }
    for (size_t i = 0; i < count; i++) {
        double predicted = items[i].log_estimate + scores[i];
        double behind = fmin(items[i].log_time - best, predicted - best_predicted);
        weights[i] = (float)(0.02 + exp2(-6 * behind));
        shared += weights[i] * (predicted - items[i].log_time);
        total += weights[i];
    }
    shared /= total;
    for (size_t i = 0; i < count; i++) {
        double own = items[i].log_estimate + scores[i] - items[i].log_time - shared;
        gradients[i] =
            (float)(weights[i] * (fmax(-LARGE_ERROR, fmin(LARGE_ERROR, own)) + SHARED_ERROR_WEIGHT * shared));
    }
}

static void derive(const double *scores, float *gradients, float *curvatures, void *context)
{
    const examples *all = context;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && all->items[end].row == all->items[first].row)
            end++;
        derive_problem(all->items + first, end - first, scores + first, gradients + first,
                       curvatures + first);
    }
}

static clblas_status boost(examples *all, tb_forest_size size, tb_model *model)
{
    const int16_t **features = (const int16_t **)tb_allocate(all->count + 1, sizeof *features);
    for (size_t i = 0; i < all->count; i++)
        features[i] = all->items[i].candidate.features;
    double *scores = tb_allocate(all->count + 1, sizeof *scores);
    const tb_boosting boosting = {features, all->count, size.trees, size.leaves, derive, all};
    clblas_status status = tb_boost(&boosting, model, scores);
    free(scores);
    free((void *)features);
    return status;
}

clblas_status tb_model_fit(const tb_survey *survey, const tb_config_pool *pool, tb_forest_size size,
                           tb_model **fitted)
{
    tb_model *model = tb_model_new(&survey->rows[0].problem);
    *fitted = NULL;
    if (!model)
        return tb_out_of_memory();
    for (size_t i = 0; i < pool->count; i++)
        model->pool[model->pool_count++].config = survey->configs[pool->configs[i]];
    tb_model_add_all_features(model);
    tb_costs_fit(survey, pool, model);
    examples all = {0};
    gather(survey, pool, model, &all);
    clblas_status status = boost(&all, size, model);
    free(all.items);
    if (status)
        tb_model_free(model);
    else
        *fitted = model;
    return status;
}

clblas_status tb_results_add_fitted(tb_results *results, const tb_survey *survey, const tb_config_pool *pool,
                                    tb_forest_size size)
{
    tb_model *model = NULL;
    clblas_status status = tb_model_fit(survey, pool, size, &model);
    if (!status)
        status = tb_results_add_survey(results, survey, model);
    tb_model_free(model);
    return status;
}
