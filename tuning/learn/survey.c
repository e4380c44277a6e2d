#include "base/array.h"
#include "base/hash_map.h"
#include "tuning/learn/learn.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>

/* A config must have been measured on one problem in this many for its speed on the others to be learnt. */
enum { RAREST = 50 };

typedef struct {
    tb_config config;
    size_t uses, index; /* its index in the survey, or SIZE_MAX */
} config_use;

typedef struct {
    const tb_section **sections;
    size_t section_count;
    config_use *config_uses;
    size_t config_count;
    tb_hash_map use_of;
} group;

static bool is_usable_time(const tb_section *section, const tb_result *result)
{
    return tb_result_is_usable(result) && result->time_ms >= 1e-6 && result->time_ms < 1e9 &&
           result->revision == result->config.family->revision &&
           !tb_config_why_invalid(&result->config, &section->device, &section->problem);
}

static config_use *use_for(group *g, const tb_config *config)
{
    uint64_t key = tb_hash_config(config, 0);
    size_t index = g->config_count;
    if (!tb_hash_map_get(&g->use_of, key, &index)) {
        *TB_APPEND(g->config_uses, g->config_count) = (config_use){*config, 0, SIZE_MAX};
        tb_hash_map_put(&g->use_of, key, index);
    }
    return &g->config_uses[index];
}

static size_t count_common(const group *g, size_t least_uses)
{
    size_t count = 0;
    for (size_t i = 0; i < g->config_count; i++)
        count += g->config_uses[i].uses >= least_uses;
    return count;
}

static void choose_configs(group *g, size_t pool_size, tb_survey *survey)
{
    for (size_t i = 0; i < g->section_count; i++)
        for (size_t j = 0; j < g->sections[i]->result_count; j++)
            if (is_usable_time(g->sections[i], &g->sections[i]->results[j]))
                use_for(g, &g->sections[i]->results[j].config)->uses++;
    size_t least_uses = g->section_count / RAREST;
    while (least_uses > 1 && count_common(g, least_uses) < pool_size)
        least_uses--;
    for (size_t i = 0; i < g->config_count; i++)
        if (g->config_uses[i].uses >= least_uses) {
            g->config_uses[i].index = survey->config_count;
            *TB_APPEND(survey->configs, survey->config_count) = g->config_uses[i].config;
        }
}

/* Times are rounded as the model's file will keep them, so that training on that file gives the same model.
 */
static tb_survey_row row_of(group *g, const tb_section *section)
{
    tb_survey_row row = {.problem = section->problem};
    for (size_t i = 0; i < section->result_count; i++) {
        const tb_result *result = &section->results[i];
        size_t config = is_usable_time(section, result) ? use_for(g, &result->config)->index : SIZE_MAX;
        if (config != SIZE_MAX && isinf(tb_row_time(&row, config)))
            *TB_APPEND(row.timings, row.timing_count) =
                (tb_timing){config, round(result->time_ms * 1e6) / 1e6};
    }
    return row;
}

/* Times compare only within a run, so each problem takes the run that timed the most configs on it. */
static void choose_rows(group *g, tb_survey *survey)
{
    for (size_t i = 0; i < g->section_count; i++) {
        const tb_section *section = g->sections[i];
        tb_survey_row row = row_of(g, section),
                      *last = survey->rows ? &survey->rows[survey->row_count - 1] : NULL;
        bool is_repeat = last && tb_problem_equal(&last->problem, &row.problem);
        if (row.timing_count <= (is_repeat ? last->timing_count : 0)) {
            free(row.timings);
            continue;
        }
        if (is_repeat)
            free(last->timings);
        *(is_repeat ? last : TB_APPEND(survey->rows, survey->row_count)) = row;
        if (strcmp(section->stamp.utc, survey->stamp.utc) >= 0) {
            survey->device = section->device;
            survey->stamp = section->stamp;
        }
    }
}

static int by_problem_then_newest(const void *first, const void *second)
{
    const tb_section *a = *(const tb_section *const *)first, *b = *(const tb_section *const *)second;
    int order = tb_problem_order(&a->problem, &b->problem);
    if (!order)
        order = strcmp(b->stamp.utc, a->stamp.utc);
    return order ? order : TB_ORDER(a, b);
}

static void add_survey(group *g, size_t pool_size, tb_surveys *surveys)
{
    tb_survey survey = {0};
    qsort((void *)g->sections, g->section_count, sizeof *g->sections, by_problem_then_newest);
    choose_configs(g, pool_size, &survey);
    choose_rows(g, &survey);
    if (survey.row_count > 0)
        *TB_APPEND(surveys->items, surveys->count) = survey;
    else
        free(survey.configs);
    free((void *)g->sections);
    free(g->config_uses);
    tb_hash_map_close(&g->use_of);
}

void tb_surveys_gather(const tb_results *results, size_t pool_size, tb_surveys *surveys)
{
    group *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < results->section_count; i++) {
        const tb_section *section = &results->sections[i];
        if ((section->kind != TB_SECTION_TUNED && section->kind != TB_SECTION_SURVEYED) ||
            !tb_device_can_plan(&section->device))
            continue;
        size_t at = 0;
        while (at < count && !(tb_problem_same_kind(&groups[at].sections[0]->problem, &section->problem) &&
                               tb_device_same(&groups[at].sections[0]->device, &section->device)))
            at++;
        group *g = at < count ? &groups[at] : TB_APPEND(groups, count);
        *TB_APPEND(g->sections, g->section_count) = section;
    }
    *surveys = (tb_surveys){0};
    for (size_t i = 0; i < count; i++)
        add_survey(&groups[i], pool_size, surveys);
    free(groups);
}

void tb_surveys_close(tb_surveys *surveys)
{
    for (size_t i = 0; i < surveys->count; i++) {
        for (size_t row = 0; row < surveys->items[i].row_count; row++)
            free(surveys->items[i].rows[row].timings);
        free(surveys->items[i].rows);
        free(surveys->items[i].configs);
    }
    free(surveys->items);
}

clblas_status tb_survey_read_shapes(const tb_survey *survey, const char *path, tb_shapes *shapes)
{
    const tb_problem *kind = &survey->rows[0].problem;
    tb_problem base;
    tb_problem_init(&base, kind->op);
    for (size_t i = 0; i < kind->op->field_count; i++)
        if (tb_field_is_kind(&kind->op->fields[i]))
            base.field[i] = kind->field[i];
    *shapes = (tb_shapes){0};
    return path ? tb_shapes_read(path, &base, shapes) : CLBLAS_SUCCESS;
}

double tb_row_time(const tb_survey_row *row, size_t config)
{
    for (size_t i = 0; i < row->timing_count; i++)
        if (row->timings[i].config == config)
            return row->timings[i].time_ms;
    return INFINITY;
}

double tb_row_best(const tb_survey_row *row)
{
    double best = INFINITY;
    for (size_t i = 0; i < row->timing_count; i++)
        best = fmin(best, row->timings[i].time_ms);
    return best;
}
