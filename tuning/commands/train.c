#include "tuning/cli/cli.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/shapes.h"
#include "tuning/commands/commands.h"
#include "tuning/learn/learn.h"
#include "tuning/learn/lightgbm.h"
#include "tuning/util/util.h"

#include <math.h>
#include <stdlib.h>

enum { FAVOURED_WEIGHT = 10 };

/* Leaves are rounded to 1/16384 of a doubling each; more than this means that the conversion is wrong. */
static const double MOST_DRIFT = 0.02;

typedef struct {
    const char *output, *favoured;
    uint64_t pool_size, trees, leaves, folds;
    bool no_save;
} settings;

static clblas_status weigh_rows(const settings *s, const tb_survey *survey, double *weights)
{
    tb_problem base;
    const tb_problem *kind = &survey->rows[0].problem;
    tb_problem_init(&base, kind->op);
    for (size_t i = 0; i < kind->op->field_count; i++)
        if (kind->op->fields[i].role == TB_FIELD_KIND)
            base.field[i] = kind->field[i];
    tb_shapes favoured = {0};
    clblas_status status = s->favoured ? tb_shapes_read(s->favoured, &base, &favoured) : CLBLAS_SUCCESS;
    if (status)
        return status;
    for (size_t row = 0; row < survey->row_count; row++) {
        weights[row] = 1;
        for (size_t i = 0; i < favoured.count; i++)
            if (tb_problem_equal(&favoured.items[i].problem, &survey->rows[row].problem))
                weights[row] = FAVOURED_WEIGHT;
    }
    tb_shapes_close(&favoured);
    return CLBLAS_SUCCESS;
}

static void print_pool(const tb_survey *survey, const tb_pool *pool)
{
    char key[TB_NAME_BYTES], text[TB_PROBLEM_TEXT_BYTES];
    printf("%s, %s: %zu shapes, a pool of %zu from %zu configs\n", tb_device_key(&survey->device, key),
           tb_kind_text(&survey->rows[0].problem, text), survey->row_count, pool->count,
           survey->config_count);
    for (size_t i = 0; i < pool->count; i++) {
        const tb_config *config = &survey->configs[pool->configs[i]];
        size_t wins = 0;
        for (const tb_survey_row *row = survey->rows; row < survey->rows + survey->row_count; row++)
            wins += isfinite(tb_pool_best(pool, row)) &&
                    tb_row_time(row, pool->configs[i]) == tb_pool_best(pool, row);
        printf("  best on %4zu: %s %s\n", wins, config->family->name, tb_config_text(config, text));
    }
    tb_scores coverage = {0};
    for (const tb_survey_row *row = survey->rows; row < survey->rows + survey->row_count; row++)
        tb_scores_add(&coverage, tb_row_best(row), tb_pool_best(pool, row));
    tb_scores_print(&coverage, "pool's best / best measured");
}

static clblas_status fit_and_add(const tb_survey *survey, const tb_pool *pool, tb_forest_size size,
                                 tb_results *models)
{
    tb_fit fit;
    clblas_status status = tb_model_fit(survey, pool, size, &fit);
    if (status)
        return status;
    printf("  %zu trees of %zu nodes in all, within %.3f%% of LightGBM's own predictions\n",
           fit.model->tree_count, fit.model->node_count, 100 * (exp2(fit.drift) - 1));
    status = fit.drift <= MOST_DRIFT
                 ? tb_results_add_survey(models, survey, fit.model)
                 : tb_fail(CLBLAS_UNSUPPORTED, "the compiled model disagrees with LightGBM");
    tb_model_free(fit.model);
    return status;
}

static clblas_status train(const settings *s, const tb_survey *survey, tb_results *models)
{
    tb_pool pool;
    double *weights = tb_allocate(survey->row_count, sizeof *weights);
    clblas_status status = weigh_rows(s, survey, weights);
    if (!status)
        tb_pool_choose(survey, weights, s->pool_size, &pool);
    free(weights);
    if (status)
        return status;
    print_pool(survey, &pool);
    tb_scores scores = {0};
    const tb_forest_size size = {s->trees, s->leaves};
    status = tb_cross_validate(survey, &pool, size, s->folds, &scores);
    tb_scores_print(&scores, "model's choice / pool's best, across folds");
    return status ? status : fit_and_add(survey, &pool, size, models);
}

static clblas_status save(const settings *s, const tb_results *models)
{
    char path[TB_PATH_BYTES];
    clblas_status status = tb_results_write(models, s->output);
    if (!status)
        tb_print(stdout, "Wrote %s\n", s->output);
    if (!status && !s->no_save && !(status = tb_store_add(models, path)))
        tb_print(stdout, "Added to the store as %s\n", path);
    return status;
}

static clblas_status train_all(const settings *s, const tb_results *results)
{
    tb_surveys surveys;
    tb_results models = {0};
    tb_surveys_gather(results, s->pool_size, &surveys);
    clblas_status status =
        surveys.count
            ? tb_lightgbm_load()
            : tb_fail(CLBLAS_BAD_FILE,
                      "nothing to learn from: no time in these files is of a current TuneBLAS kernel");
    for (size_t i = 0; i < surveys.count && !status; i++)
        status = train(s, &surveys.items[i], &models);
    if (!status)
        status = save(s, &models);
    tb_results_close(&models);
    tb_surveys_close(&surveys);
    return status;
}

static void check_range(const tb_cli *cli, const char *flag, uint64_t value, unsigned least, unsigned most)
{
    if (value < least || value > most)
        tb_cli_usage_error(cli, "--%s must be from %u to %u", flag, least, most);
}

int tb_command_train(int argc, char **argv)
{
    settings s = {.output = "tuneblas_model.json", .pool_size = 24, .trees = 300, .leaves = 40, .folds = 5};
    tb_cli cli = {
        .name = "tuneblas train",
        .operands = "RESULTS...",
        .summary =
            "Chooses a pool of configs and fits the model that picks among them, for each device and type.\n"
            "The output keeps the measurements, and can be trained on again. Needs LightGBM, but no device.",
        .example = "tuneblas train tuneblas_xgemm_32.json --output model.json"};
    tb_cli_text(&cli, "output", "FILE", &s.output, "where the models go (tuneblas_model.json)");
    tb_cli_switch(&cli, "no-save", &s.no_save, "leave the user's store alone");
    tb_cli_integer(&cli, "pool", "N", &s.pool_size, "configs to choose among (24)");
    tb_cli_text(&cli, "favour", "FILE.csv", &s.favoured, "shapes that count tenfold in choosing the pool");
    tb_cli_integer(&cli, "trees", "N", &s.trees, "trees in a model (300)");
    tb_cli_integer(&cli, "leaves", "N", &s.leaves, "leaves in a tree (40)");
    tb_cli_integer(&cli, "folds", "N", &s.folds, "folds of the cross-validation, or 0 for none (5)");
    int first = tb_cli_parse(&cli, argc, argv);
    if (first == argc)
        tb_cli_usage_error(&cli, "name at least one result file or folder");
    check_range(&cli, "pool", s.pool_size, 1, TB_MAX_POOL);
    check_range(&cli, "trees", s.trees, 1, TB_MAX_TREES);
    check_range(&cli, "leaves", s.leaves, 2, (TB_MAX_TREE_NODES + 1) / 2);
    check_range(&cli, "folds", s.folds, 0, 100);

    tb_results results = {0};
    clblas_status status = tb_inputs_read(&results, argv + first, argc - first);
    if (!status)
        status = train_all(&s, &results);
    tb_results_close(&results);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
