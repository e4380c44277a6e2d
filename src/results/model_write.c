#include "results/format.h"
#include "results/model_file.h"

#include <math.h>

static json_t *json_member(const tb_survey *survey, const tb_pool_member *member)
{
    size_t config = 0;
    while (!tb_config_equal(&survey->configs[config], &member->config))
        config++;
    json_t *cost = json_array();
    for (size_t i = 0; i < TB_COST_TERMS; i++)
        json_array_append_new(cost, json_real(member->cost[i]));
    return json_pack("{s:I, s:o, s:o*}", "config", (json_int_t)config, "cost", cost, "price_percent",
                     member->price_percent ? json_integer(member->price_percent) : NULL);
}

static int append_pair(json_t *array, json_int_t first, json_int_t second)
{
    int failed = json_array_append_new(array, json_integer(first));
    return failed | json_array_append_new(array, json_integer(second));
}

static int write_model(json_t *section, const tb_survey *survey, const tb_model *model)
{
    json_t *pool = json_array(), *features = json_array(), *forest = json_array();
    int failed = 0;
    for (size_t i = 0; i < model->pool_count; i++)
        failed |= json_array_append_new(pool, json_member(survey, &model->pool[i]));
    for (size_t i = 1; i < model->feature_count; i++)
        failed |= json_array_append_new(features, json_string(model->feature_names[i]));
    for (size_t i = 0; i < model->node_count; i++)
        failed |= append_pair(forest, model->nodes[i].feature, model->nodes[i].value);
    return failed | json_object_set_new(
                        section, "model",
                        json_pack("{s:o, s:o, s:o}", "pool", pool, "features", features, "forest", forest));
}

static int append_row(json_t *rows, const tb_survey_row *row)
{
    json_t *values = json_array(), *times = json_array();
    int failed = 0;
    for (size_t i = 0; i < row->problem.op->field_count; i++)
        failed |= json_array_append_new(values, json_integer((json_int_t)row->problem.field[i]));
    for (size_t i = 0; i < row->timing_count; i++)
        failed |=
            append_pair(times, (json_int_t)row->timings[i].config, llround(row->timings[i].time_ms * 1e6));
    return failed | json_array_append_new(rows, json_pack("[o, o]", values, times));
}

static int write_measurements(json_t *section, const tb_survey *survey, const tb_problem *kind)
{
    json_t *configs = json_array(), *fields = json_array(), *rows = json_array();
    int failed = 0;
    for (size_t i = 0; i < survey->config_count; i++) {
        const tb_config *config = &survey->configs[i];
        failed |= json_array_append_new(configs, tb_json_config(config, config->family->revision, kind));
    }
    for (size_t i = 0; i < kind->op->field_count; i++)
        failed |= json_array_append_new(fields, json_string(kind->op->fields[i].name));
    for (size_t i = 0; i < survey->row_count; i++)
        failed |= append_row(rows, &survey->rows[i]);
    failed |= json_object_set_new(section, "configs", configs);
    failed |= json_object_set_new(section, "fields", fields);
    return failed | json_object_set_new(section, "measurements", rows);
}

clblas_status tb_results_add_survey(tb_results *results, const tb_survey *survey, const tb_model *model)
{
    const tb_section header = {.device = survey->device, .problem = model->kind, .stamp = survey->stamp};
    json_t *json = tb_json_header(&header);
    int failed = write_measurements(json, survey, &model->kind);
    failed |= write_model(json, survey, model);
    clblas_status status =
        failed ? tb_out_of_memory() : tb_results_add_model(results, &(tb_model_section){.json = json});
    json_decref(json);
    return status;
}
