#include "tuning/cli/cli.h"
#include "tuning/cli/inputs.h"
#include "tuning/commands/commands.h"
#include "tuning/learn/learn.h"

typedef struct {
    const char *output, *favoured;
    uint64_t pool_size, trees, leaves, folds;
    bool no_save;
} settings;

static clblas_status train(const settings *s, const tb_survey *survey, tb_results *models)
{
    tb_config_pool pool;
    clblas_status status = tb_config_pool_choose_and_report(survey, s->favoured, s->pool_size, &pool, stdout);
    if (status)
        return status;
    tb_scores scores = {0};
    const tb_forest_size size = {s->trees, s->leaves};
    status = tb_cross_validate(survey, &pool, size, s->folds, &scores);
    tb_scores_print(stdout, &scores, "model's choice / pool's best, across folds");
    return status ? status : tb_results_add_fitted(models, survey, &pool, size);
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
    clblas_status status = surveys.count ? CLBLAS_SUCCESS : tb_fail_without_times();
    for (size_t i = 0; i < surveys.count && !status; i++)
        status = train(s, &surveys.items[i], &models);
    if (!status)
        status = save(s, &models);
    tb_results_close(&models);
    tb_surveys_close(&surveys);
    return status;
}

int tb_command_train(int argc, char **argv)
{
    settings s = {.output = "tuneblas_model.json",
                  .pool_size = 24,
                  .trees = TB_USUAL_FOREST.trees,
                  .leaves = TB_USUAL_FOREST.leaves,
                  .folds = 5};
    tb_cli cli = {
        .name = "tuneblas train",
        .operands = "RESULTS...",
        .summary =
            "Chooses a pool of configs and fits the model that picks among them, for each device and type.\n"
            "The output keeps the measurements, and can be trained on again. Needs no device.",
        .example = "tuneblas train tuneblas_xgemm_32.json --output model.json",
        .may_replace_operands = true};
    tb_cli_output(&cli, "output", "FILE", &s.output, "where the models go (tuneblas_model.json)");
    tb_cli_switch(&cli, "no-save", &s.no_save, "do not add the models to your store");
    tb_cli_integer(&cli, "pool", "N", &s.pool_size, "configs to choose among (24)");
    tb_cli_input(&cli, "favour", "FILE.csv", &s.favoured, "shapes that count tenfold in choosing the pool");
    tb_cli_integer(&cli, "trees", "N", &s.trees, "trees in a model (180)");
    tb_cli_integer(&cli, "leaves", "N", &s.leaves, "leaves in a tree (36)");
    tb_cli_integer(&cli, "folds", "N", &s.folds, "folds of the cross-validation, or 0 for none (5)");
    int first = tb_cli_parse(&cli, argc, argv);
    if (first == argc)
        tb_cli_usage_error(&cli, "name at least one result file or folder");
    tb_check_range(&cli, "pool", s.pool_size, 1, TB_MAX_POOL);
    tb_check_range(&cli, "trees", s.trees, 1, TB_MAX_TREES);
    tb_check_range(&cli, "leaves", s.leaves, 2, (TB_MAX_TREE_NODES + 1) / 2);
    tb_check_range(&cli, "folds", s.folds, 0, 100);

    tb_results results = {0};
    clblas_status status = tb_inputs_read(&results, argv + first, argc - first);
    /* A model's file may be trained on again in place. Other results would lose most of their trials. */
    if (!status && !results.model_count)
        for (int i = first; i < argc; i++)
            tb_cli_protect_input(&cli, "output", s.output, argv[i]);
    if (!status)
        status = train_all(&s, &results);
    tb_results_close(&results);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
