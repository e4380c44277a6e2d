/* Training the model that chooses a config for a new shape. A survey is a table of times, with a row for each
 * shape and a column for each config. A pool is the few configs that the model chooses among. Each of those
 * gets a linear cost model, and gradient-boosted trees correct its errors. */
#ifndef TB_LEARN_H
#define TB_LEARN_H

#include "results/model_file.h"
#include "select/model/predict.h"
#include "tuning/cli/shapes.h"

#include <stdio.h>

typedef struct {
    tb_survey *items;
    size_t count;
} tb_surveys;

/* One survey for each device and kind of problem, of the current revisions' times. Configs that were seldom
 * measured are left out as long as `pool_size` others remain. */
void tb_surveys_gather(const tb_results *results, size_t pool_size, tb_surveys *surveys);
void tb_surveys_close(tb_surveys *surveys);

/* Reads a list as shapes of the survey's kind; a NULL path is an empty list. */
clblas_status tb_survey_read_shapes(const tb_survey *survey, const char *path, tb_shapes *shapes);

/* INFINITY if the config was not measured there. */
double tb_row_time(const tb_survey_row *row, size_t config);
double tb_row_best(const tb_survey_row *row);

typedef struct {
    size_t configs[TB_MAX_POOL]; /* indices into the survey's */
    size_t count;
} tb_config_pool;

/* Up to `size` configs whose best comes closest to each row's best. The first needs no scratch, if any such
 * was measured. `weights` has a number for each row. */
void tb_config_pool_choose(const tb_survey *survey, const double *weights, size_t size, tb_config_pool *pool);

/* The same, where the shapes of the list at `favoured`, unless that is NULL, count tenfold. Prints how well
 * the pool covers the survey. */
clblas_status tb_config_pool_choose_and_report(const tb_survey *survey, const char *favoured, size_t size,
                                               tb_config_pool *pool, FILE *report);

double tb_config_pool_best(const tb_config_pool *pool, const tb_survey_row *row);

/* Sets the costs of a model that has the pool's configs. */
void tb_costs_fit(const tb_survey *survey, const tb_config_pool *pool, tb_model *model);

typedef struct {
    size_t trees, leaves;
} tb_forest_size;

#define TB_USUAL_FOREST ((tb_forest_size){180, 36})

/* Free the model with tb_model_free(). */
clblas_status tb_model_fit(const tb_survey *survey, const tb_config_pool *pool, tb_forest_size size,
                           tb_model **fitted);

/* Fits a model, and adds it to the results together with the survey. */
clblas_status tb_results_add_fitted(tb_results *results, const tb_survey *survey, const tb_config_pool *pool,
                                    tb_forest_size size);

/* For each shape, a speed as a fraction of the best. */
typedef struct {
    double *values;
    size_t count;
} tb_scores;

void tb_scores_add(tb_scores *scores, double best_ms, double ms);

/* Prints the mean, the tenth percentile and the least, and frees the scores. */
void tb_scores_print(FILE *stream, tb_scores *scores, const char *label);

/* A hash of the problem's fields that have this role. */
uint64_t tb_fields_hash(const tb_problem *problem, tb_field_role role);

/* Scores each row by a model that never saw its sizes. */
clblas_status tb_cross_validate(const tb_survey *survey, const tb_config_pool *pool, tb_forest_size size,
                                size_t folds, tb_scores *scores);

#endif
