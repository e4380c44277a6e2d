/* A task's search: what it starts from, what it proposes next, and which families it drops. */
#include "tuning/tuner/task.h"

#include "base/options.h"
#include "tuning/trial/job.h"
#include "tuning/util/memory.h"

#include <math.h>

enum { THOROUGH_SECONDS = 300, THOROUGH_EVALUATIONS = 500 };

/* A family that takes this many times the best time is unlikely to catch up. */
static const double BEATEN = 1.5;

static bool fits_scratch(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    tb_plan plan;
    tb_config_plan(config, device, problem, &plan);
    return plan.scratch_bytes <= tb_option_scratch_limit();
}

static tb_config config_at(const tb_task *task, const tb_point *point)
{
    tb_config config = {.family = task->families[point->region].family};
    for (size_t i = 0; i < config.family->param_count; i++)
        config.values[i] = config.family->params[i].values[point->index[i]];
    return config;
}

static uint8_t index_of(const tb_param *param, int value)
{
    uint8_t index = 0;
    while (param->values[index] != value)
        index++;
    return index;
}

/* NULL if the family is not searched. */
static tb_family_record *record_of(const tb_task *task, const tb_family *family)
{
    for (size_t i = 0; i < task->family_count; i++)
        if (task->families[i].family == family)
            return &task->families[i];
    return NULL;
}

void tb_task_tell(tb_task *task, const tb_config *config, double cost)
{
    const tb_family_record *record = record_of(task, config->family);
    if (!record)
        return;
    tb_point point = {.region = (uint8_t)(record - task->families)};
    for (size_t i = 0; i < config->family->param_count; i++) {
        point.index[i] = index_of(&config->family->params[i], config->values[i]);
        if (point.index[i] >= task->regions[point.region].params[i].value_count)
            return;
    }
    tb_search_tell(task->search, &point, cost);
}

static bool allows(const tb_point *point, void *context)
{
    const tb_task *task = context;
    tb_config config = config_at(task, point);
    return tb_config_is_promising(&config, task->device, &task->problem) &&
           fits_scratch(&config, task->device, &task->problem);
}

static tb_region searched_region(const tb_family *family, const tb_device *device)
{
    tb_region region = tb_region_of(family->params, family->param_count);
    for (size_t i = 0; family->searched_values && i < family->param_count; i++)
        region.params[i].value_count = family->searched_values(device, i);
    return region;
}

static void add_initial(tb_task *task, const tb_config *config)
{
    if (tb_config_is_for(config, task->problem.op))
        *TB_APPEND(task->initial_configs, task->initial_count) = *config;
}

static tb_request request_of(const tb_task *task)
{
    return (tb_request){task->device, &task->problem, .scratch_limit = tb_option_scratch_limit()};
}

static void add_defaults(tb_task *task)
{
    for (size_t i = 0; i < task->family_count; i++) {
        tb_config usual = {0};
        tb_family_default(task->families[i].family, task->device, &task->problem, &usual);
        add_initial(task, &usual);
    }
}

static void add_families(tb_task *task, const tb_settings *settings)
{
    const tb_family *families[TB_MAX_FAMILIES];
    tb_request request = request_of(task);
    double seconds = settings->budget * (task->share > 0 ? task->share : 1);
    bool is_long = seconds >= 0.99 * THOROUGH_SECONDS && settings->evaluations >= THOROUGH_EVALUATIONS;
    task->family_count = tb_warm_start_families(&request, task->strategy != TB_GUIDED || is_long, families);
    task->families = tb_allocate(task->family_count, sizeof *task->families);
    task->regions = tb_allocate(task->family_count, sizeof *task->regions);
    for (size_t i = 0; i < task->family_count; i++) {
        task->families[i] = (tb_family_record){families[i], .best_ms = INFINITY};
        task->regions[i] = searched_region(families[i], task->device);
    }
}

void tb_task_begin(tb_task *task, const tb_settings *settings, const tb_config *starts, size_t start_count)
{
    if (task->has_begun)
        return;
    task->has_begun = true;
    task->strategy = settings->strategy;
    add_families(task, settings);
    add_initial(task, tb_task_incumbent(task));
    for (size_t i = 0; i < start_count; i++)
        add_initial(task, &starts[i]);
    /* The defaults come early, since each shows whether its family is worth more builds. */
    if (task->strategy == TB_GUIDED) {
        tb_request request = request_of(task);
        add_defaults(task);
        tb_warm_start_add(&request, &task->initial_configs, &task->initial_count);
    }
    tb_space space = {task->regions, task->family_count, allows, task};
    task->search = tb_search_open(&space, settings->strategy, settings->seed, settings->fraction);
}

bool tb_task_has_dropped(const tb_task *task, const tb_family *family)
{
    const tb_family_record *record = record_of(task, family);
    return record && record->is_dropped;
}

tb_proposal tb_task_propose(tb_task *task, tb_config *config)
{
    while (task->next_initial < task->initial_count) {
        *config = task->initial_configs[task->next_initial++];
        if (!tb_task_has_dropped(task, config->family))
            return TB_PROPOSED;
    }
    tb_point point;
    tb_proposal answer = tb_search_ask(task->search, &point);
    if (answer == TB_PROPOSED)
        *config = config_at(task, &point);
    return answer;
}

/* The nearest value of a parameter, in one direction, that changes the launch. */
static void add_variant(tb_task *task, const tb_config *config, size_t i, int direction)
{
    const tb_param *param = &config->family->params[i];
    uint64_t launch = tb_launch_key(config, task->device, &task->problem);
    tb_config variant = *config;
    for (int at = index_of(param, config->values[i]) + direction; at >= 0 && (size_t)at < param->value_count;
         at += direction) {
        variant.values[i] = param->values[at];
        if (tb_config_can_run(&variant, task->device, &task->problem) &&
            tb_launch_key(&variant, task->device, &task->problem) != launch) {
            *TB_APPEND(task->variants, task->variant_count) = variant;
            return;
        }
    }
}

/* `in_plan` parameters need no build, so they are hill-climbed for any program near its family's best. Short
 * calls are cheap to try, and gain the most from a better division of their work. */
static void explore_plans(tb_task *task, const tb_trial *trial)
{
    const tb_family *family = trial->config.family;
    const tb_family_record *record = record_of(task, family);
    double lead = record ? record->best_ms : tb_task_ms(task);
    double reach = lead > BEATEN * tb_task_ms(task) ? 1 : trial->ms < 0.1 ? 1.5 : 1.15;
    if (trial->ms > reach * lead || trial->ms > 8 * tb_task_ms(task))
        return;
    for (size_t i = 0; i < family->param_count; i++)
        if (family->params[i].in_plan) {
            add_variant(task, &trial->config, i, -1);
            add_variant(task, &trial->config, i, 1);
        }
}

/* The further behind a family is, the less evidence it takes: four programs at twice the best time, or two at
 * four times. Another plan for a program tells less than another program. */
static void drop_beaten_families(tb_task *task)
{
    for (size_t i = 0; i < task->family_count; i++) {
        tb_family_record *record = &task->families[i];
        double evidence = (double)record->programs + (double)(record->trials - record->programs) / 3;
        /* The first trials, of the incumbent's family, may be slowed by the workers that are starting. */
        evidence /= record->family == task->incumbent.family ? 2 : 1;
        double behind = record->best_ms / tb_task_ms(task);
        if (record->trials && behind > fmax(BEATEN, 1 + 3.5 / evidence) && (evidence >= 2 || behind > 8)) {
            record->is_dropped = true;
            tb_search_drop(task->search, i);
        }
    }
}

void tb_task_learn(tb_task *task, const tb_trial *trial, bool is_new_program, bool leads_program)
{
    if (!task->has_begun || task->strategy != TB_GUIDED)
        return;
    tb_family_record *record = record_of(task, trial->config.family);
    if (record) {
        record->best_ms = fmin(record->best_ms, trial->ms);
        record->programs += is_new_program;
        record->trials++;
    }
    drop_beaten_families(task);
    if (leads_program)
        explore_plans(task, trial);
}
