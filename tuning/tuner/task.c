#include "tuning/tuner/task.h"

#include "base/options.h"
#include "select/defaults.h"
#include "tuning/trial/job.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"
#include "tuning/util/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { THOROUGH_SECONDS = 300, THOROUGH_EVALUATIONS = 500 };

static bool fits_scratch(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    tb_plan plan;
    tb_config_plan(config, device, problem, &plan);
    return plan.scratch_bytes <= tb_option_scratch_limit();
}

bool tb_config_is_for(const tb_config *config, const tb_op *op)
{
    for (size_t i = 0; i < op->family_count; i++)
        if (op->families[i] == config->family)
            return true;
    return false;
}

bool tb_config_can_run(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    return tb_config_is_for(config, problem->op) &&
           tb_request_admits(&(tb_request){device, problem, .scratch_limit = tb_option_scratch_limit()},
                             config);
}

static tb_config config_at(const tb_task *task, const tb_point *point)
{
    tb_config config = {.family = task->families[point->region]};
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

/* For a config that can run. */
static void tell(tb_task *task, const tb_config *config, double cost)
{
    tb_point point = {0};
    while (point.region < task->family_count && task->families[point.region] != config->family)
        point.region++;
    if (point.region == task->family_count)
        return;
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

void tb_task_begin(tb_task *task, const tb_settings *settings, const tb_config *starts, size_t start_count)
{
    if (task->has_begun)
        return;
    task->has_begun = true;
    task->strategy = settings->strategy;
    tb_choice choice = {0};
    tb_request request = {task->device, &task->problem, .scratch_limit = tb_option_scratch_limit()};
    tb_select(&request, &choice, 1);
    task->incumbent = choice.config;
    add_initial(task, &task->incumbent);
    for (size_t i = 0; i < start_count; i++)
        add_initial(task, &starts[i]);
    bool is_guided = settings->strategy == TB_GUIDED;
    if (is_guided)
        tb_warm_start_add(&request, &task->initial_configs, &task->initial_count);

    bool is_long = settings->budget >= THOROUGH_SECONDS && settings->evaluations >= THOROUGH_EVALUATIONS;
    task->family_count = tb_warm_start_families(&request, !is_guided || is_long, task->families);
    for (size_t i = 0; i < task->family_count; i++) {
        task->regions[i] = searched_region(task->families[i], task->device);
        tb_config usual = {0};
        if (is_guided)
            tb_family_default(task->families[i], task->device, &task->problem, &usual);
        add_initial(task, &usual);
    }
    tb_space space = {task->regions, task->family_count, allows, task};
    task->search = tb_search_open(&space, settings->strategy, settings->seed, settings->fraction);
}

void tb_task_close(tb_task *task)
{
    for (size_t i = 0; i < task->trial_count; i++)
        free(task->trials[i].failure);
    free(task->trials);
    free(task->failure);
    tb_search_close(task->search);
    free(task->initial_configs);
    tb_hash_map_close(&task->tried);
    tb_hash_map_close(&task->program_best);
    free(task->variants);
}

bool tb_task_has_tried(const tb_task *task, const tb_config *config)
{
    return tb_hash_map_get(&task->tried, tb_hash_config(config, 0), NULL);
}

bool tb_task_mark_tried(tb_task *task, const tb_config *config)
{
    if (!tb_config_is_for(config, task->problem.op) || tb_task_has_tried(task, config))
        return false;
    tb_hash_map_put(&task->tried, tb_hash_config(config, 0), 0);
    if (!tb_config_can_run(config, task->device, &task->problem))
        return false;
    uint64_t launch = tb_launch_key(config, task->device, &task->problem);
    if (tb_hash_map_get(&task->tried, launch, NULL))
        return false;
    tb_hash_map_put(&task->tried, launch, 0);
    tell(task, config, NAN);
    return true;
}

tb_proposal tb_task_propose(tb_task *task, tb_config *config)
{
    if (task->next_initial < task->initial_count) {
        *config = task->initial_configs[task->next_initial++];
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
    double lead = trial->ms, reach = trial->ms < 1 ? 1.5 : 1.15;
    for (const tb_trial *other = task->trials; other < trial; other++)
        if (other->config.family == family)
            lead = fmin(lead, other->ms);
    if (trial->ms > reach * lead || trial->ms > 8 * tb_task_ms(task))
        return;
    for (size_t i = 0; i < family->param_count; i++)
        if (family->params[i].in_plan) {
            add_variant(task, &trial->config, i, -1);
            add_variant(task, &trial->config, i, 1);
        }
}

void tb_task_add(tb_task *task, const tb_config *config, double ms, const char *failure, double when)
{
    size_t index = task->trial_count, best_of_program = 0;
    tb_trial *trial = TB_APPEND(task->trials, task->trial_count);
    *trial =
        (tb_trial){*config, tb_program_key(config, task->device, &task->problem), failure ? INFINITY : ms, ms,
                   when,    .failure = failure ? tb_format("%s", failure) : NULL};
    tell(task, config, trial->ms);
    if (failure)
        return;
    if (task->best == TB_NO_TRIAL || ms < task->trials[task->best].ms)
        task->best = index;
    if (tb_hash_map_get(&task->program_best, trial->program, &best_of_program) &&
        task->trials[best_of_program].ms <= ms)
        return;
    tb_hash_map_put(&task->program_best, trial->program, index);
    if (task->search && task->strategy == TB_GUIDED)
        explore_plans(task, trial);
}

void tb_task_revise(tb_task *task, size_t index, double ms, const char *failure)
{
    tb_trial *trial = &task->trials[index];
    if (trial->failure)
        return;
    trial->ms = failure ? INFINITY : ms;
    trial->failure = failure ? tb_format("%s", failure) : NULL;
    if (!tb_task_fastest_trials(task, &task->best, 1))
        task->best = TB_NO_TRIAL;
}

void tb_task_update_times(tb_task *task, const size_t *trials, const tb_timed_config *timed, size_t count)
{
    double *slowdowns = tb_allocate(count, sizeof *slowdowns);
    size_t measured = 0;
    for (size_t i = 0; i < count; i++)
        if (timed[i].round_count && !timed[i].failure[0])
            slowdowns[measured++] = timed[i].ms / task->trials[trials[i]].ms;
    double slowdown = measured ? fmax(tb_median(slowdowns, measured), 1) : 1;
    free(slowdowns);
    for (size_t i = 0; i < task->trial_count; i++)
        task->trials[i].ms *= slowdown;
    for (size_t i = 0; i < count; i++)
        if (timed[i].round_count || timed[i].failure[0])
            tb_task_revise(task, trials[i], timed[i].ms, timed[i].failure[0] ? timed[i].failure : NULL);
}

size_t tb_task_find(const tb_task *task, const tb_config *config)
{
    for (size_t i = 0; i < task->trial_count; i++)
        if (tb_config_equal(&task->trials[i].config, config))
            return i;
    return TB_NO_TRIAL;
}

static bool is_eligible(const tb_task *task, size_t index, const size_t *chosen, size_t count)
{
    size_t of_same_program = 0;
    for (size_t i = 0; i < count; i++) {
        if (chosen[i] == index)
            return false;
        of_same_program += task->trials[chosen[i]].program == task->trials[index].program;
    }
    return of_same_program < 2;
}

size_t tb_task_fastest_trials(const tb_task *task, size_t *trials, size_t most)
{
    for (size_t count = 0; count < most; count++) {
        double fastest = INFINITY;
        for (size_t i = 0; i < task->trial_count; i++)
            if (task->trials[i].ms < fastest && is_eligible(task, i, trials, count)) {
                fastest = task->trials[i].ms;
                trials[count] = i;
            }
        if (isinf(fastest))
            return count;
    }
    return most;
}

double tb_task_guess_ms(const tb_task *task)
{
    const double launch_ms = 0.01, flops_per_ms = 1e8, bytes_per_ms = 1e7; /* of one compute unit */
    const tb_problem *problem = &task->problem;
    return launch_ms +
           (problem->op->flops(problem) / flops_per_ms + problem->op->bytes(problem) / bytes_per_ms) /
               fmax((double)task->device->compute_units, 1);
}

double tb_task_ms(const tb_task *task)
{
    return task->best == TB_NO_TRIAL ? tb_task_guess_ms(task) : task->trials[task->best].ms;
}
