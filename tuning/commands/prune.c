#include "tuning/learn/prune.h"
#include "tuning/cli/inputs.h"
#include "tuning/commands/commands.h"
#include "tuning/prepare/sweep.h"
#include "tuning/util/memory.h"

#include <stdlib.h>

typedef struct {
    const char *model, *output, *sweep;
    double loss_percent;
    char **lists;
    size_t list_count;
} settings;

static clblas_status prune(const settings *s, tb_model *model, const tb_survey *survey)
{
    tb_shapes *workloads = tb_allocate(s->list_count, sizeof *workloads);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < s->list_count && !status; i++)
        if (!(status = tb_survey_read_shapes(survey, s->lists[i], &workloads[i])) && s->sweep)
            status = tb_shapes_sweep(&workloads[i], s->sweep);
    tb_results pruned = {0};
    if (!status) {
        tb_model_prune(model, survey, workloads, s->list_count, s->loss_percent / 100, stdout);
        status = tb_results_add_survey(&pruned, survey, model);
    }
    if (!status && !(status = tb_results_write(&pruned, s->output)))
        tb_print(stdout, "Wrote %s, with a pool of %zu configs\n", s->output, model->pool_count);
    tb_results_close(&pruned);
    for (size_t i = 0; i < s->list_count; i++)
        tb_shapes_close(&workloads[i]);
    free(workloads);
    return status;
}

static clblas_status prune_file(const settings *s)
{
    tb_results results = {0};
    tb_surveys surveys = {0};
    clblas_status status = tb_inputs_read(&results, (char *const *)&s->model, 1);
    if (!status) {
        tb_surveys_gather(&results, SIZE_MAX, &surveys);
        status = results.model_count == 1 && results.models[0].model && surveys.count == 1
                     ? prune(s, results.models[0].model, surveys.items)
                     : tb_fail(CLBLAS_BAD_FILE,
                               "%s must hold one model that this version can use, and nothing "
                               "for another device or type",
                               s->model);
    }
    tb_surveys_close(&surveys);
    tb_results_close(&results);
    return status;
}

int tb_command_prune(int argc, char **argv)
{
    settings s = {.output = "tuneblas_pruned.json", .loss_percent = 0.5};
    tb_cli cli = {
        .name = "tuneblas prune",
        .operands = "LIST.csv...",
        .summary = "Makes a model choose among fewer programs, so that a first run waits for fewer builds.\n"
                   "Each list has the shapes of one typical workload. Needs no device.",
        .example = "tuneblas prune --model model.json --sweep n bench/layers/*.csv"};
    tb_cli_input(&cli, "model", "FILE", &s.model, "the model, as tuneblas train writes it");
    tb_cli_output(&cli, "output", "FILE", &s.output, "where the smaller one goes (tuneblas_pruned.json)");
    tb_cli_real(&cli, "loss", "PERCENT", &s.loss_percent,
                "the most speed to lose on the model's survey (0.5)");
    tb_cli_sweep(&cli, &s.sweep);
    int first = tb_cli_parse(&cli, argc, argv);
    if (!s.model || first == argc)
        tb_cli_usage_error(&cli, "give --model, and at least one list of shapes");
    if (!(s.loss_percent >= 0 && s.loss_percent < 100))
        tb_cli_usage_error(&cli, "--loss must be from 0 to below 100");
    s.lists = argv + first;
    s.list_count = (size_t)(argc - first);
    return prune_file(&s) ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
