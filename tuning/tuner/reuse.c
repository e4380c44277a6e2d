/* Trials that need no build: a built program on another shape, or with another plan. A build takes as long as
 * hundreds of trials of a short call, so these are most of a search where builds are slow. */
#include "tuning/tuner/scheduler.h"

#include "tuning/util/memory.h"

#include <math.h>

/* Trials are submitted several at a time, and share the cost of setting the shape up. */
enum { BATCH = 8 };
enum { PLAN_DRAWS = 64, MOST_TRIALS_WITHOUT_GAIN = 60 };

/* A config from another shape has that shape's plan parameters, such as the split of k. They need no build,
 * so it is also tried with those of this shape's best config. Returns the number of trials. */
static size_t try_borrowed(tb_scheduler *s, tb_task *task, tb_config config, tb_job_kind kind)
{
    size_t tried = tb_schedule_try(s, task, &config, kind);
    const tb_config *best = task->best == TB_NO_TRIAL ? NULL : &task->trials[task->best].config;
    if (!tried || !best || best->family != config.family)
        return tried;
    for (size_t i = 0; i < config.family->param_count; i++)
        if (config.family->params[i].in_plan)
            config.values[i] = best->values[i];
    return tried + tb_schedule_try(s, task, &config, kind);
}

static const tb_config *nearest_best(const tb_scheduler *s, const tb_task *task, tb_build_state state)
{
    const tb_config *chosen = NULL;
    double nearest = INFINITY;
    for (size_t i = 0; i < s->candidate_count; i++) {
        const tb_task *other = s->candidates[i];
        if (other->best == TB_NO_TRIAL)
            continue;
        const tb_config *best = &other->trials[other->best].config;
        double distance = tb_problem_distance(&task->problem, &other->problem);
        if (distance < nearest && !tb_task_has_tried(task, best) &&
            !tb_task_has_dropped(task, best->family) &&
            tb_config_is_promising(best, task->device, &task->problem) &&
            tb_schedule_build_state(s, task, best) == state) {
            nearest = distance;
            chosen = best;
        }
    }
    return chosen;
}

size_t tb_reuse_nearest_best(tb_scheduler *s, tb_task *task, tb_build_state state, tb_job_kind kind)
{
    size_t tried = 0;
    for (const tb_config *best;
         !tried && tb_schedule_is_open(s, task) && (best = nearest_best(s, task, state));)
        tried = try_borrowed(s, task, *best, kind);
    return tried;
}

static bool lacks_trials(const tb_task *task)
{
    return task->trial_count + task->pending < TB_LEAST_TRIALS;
}

static bool suits(const tb_task *task, const tb_built_config *built)
{
    return tb_config_is_for(&built->config, task->problem.op) &&
           !tb_hash_map_get(&task->program_best, built->program, NULL) &&
           !tb_task_has_dropped(task, built->config.family) &&
           tb_config_is_promising(&built->config, task->device, &task->problem) &&
           tb_program_key(&built->config, task->device, &task->problem) == built->program;
}

/* The fastest trial of the fastest program that may have plans left, or NULL. */
static const tb_trial *next_to_replan(const tb_task *task)
{
    const tb_trial *chosen = NULL;
    for (const tb_trial *trial = task->trials; trial < task->trials + task->trial_count; trial++)
        if (trial->ms < (chosen ? chosen->ms : INFINITY) &&
            !tb_hash_map_get(&task->fully_planned, trial->program, NULL))
            chosen = trial;
    return chosen;
}

/* Hill climbing finds a program's best plan unless the parameters interact or the times are noisy. Random
 * plans cover that, where builds cannot give the task its minimum search, or nothing else is left to do. */
static bool is_worth_replanning(const tb_scheduler *s, const tb_task *task, const tb_trial *trial)
{
    if (lacks_trials(task) && s->are_builds_scarce)
        return true;
    return (!s->may_build || task->is_exhausted) && trial->ms < 1.3 * tb_task_ms(task) &&
           task->trial_count + task->pending - task->last_gain < MOST_TRIALS_WITHOUT_GAIN;
}

static bool try_random_plan(tb_scheduler *s, tb_task *task, tb_config config)
{
    const tb_family *family = config.family;
    for (int draw = 0; draw < 2 * PLAN_DRAWS; draw++) {
        for (size_t i = 0; i < family->param_count; i++)
            if (family->params[i].in_plan)
                config.values[i] =
                    family->params[i].values[tb_random_below(&s->random, family->params[i].value_count)];
        if ((draw >= PLAN_DRAWS || tb_config_is_promising(&config, task->device, &task->problem)) &&
            tb_schedule_try(s, task, &config, TB_REUSE))
            return true;
    }
    return false;
}

static bool try_another_plan(tb_scheduler *s, tb_task *task)
{
    for (const tb_trial *trial; (trial = next_to_replan(task)) && is_worth_replanning(s, task, trial);) {
        if (try_random_plan(s, task, trial->config))
            return true;
        tb_hash_map_put(&task->fully_planned, trial->program, 0);
    }
    return false;
}

/* Returns the number of trials, which is 0 only if nothing is left. */
static size_t try_next(tb_scheduler *s, tb_task *task)
{
    size_t tried = 0;
    while (!tried && task->variant_count) {
        const tb_config *variant = &task->variants[--task->variant_count];
        tried = !tb_task_has_dropped(task, variant->family) && tb_schedule_try(s, task, variant, TB_REUSE);
    }
    tried = tried ? tried : tb_reuse_nearest_best(s, task, TB_BUILT, TB_REUSE);
    while (!tried && task->next_built < s->built_count) {
        const tb_built_config *built = &s->built[task->next_built++];
        tried = suits(task, built) ? try_borrowed(s, task, built->config, TB_REUSE) : 0;
    }
    return tried || task->pending ? tried : try_another_plan(s, task);
}

/* A search starts with the incumbent, whose time sets the limit for the others. */
static void begin_if_built(tb_scheduler *s, tb_task *task)
{
    const tb_config *incumbent = tb_task_incumbent(task);
    task->idle_since = s->epoch;
    if (incumbent->family && tb_schedule_build_state(s, task, incumbent) == TB_BUILT) {
        tb_priority_admit(s, task);
        tb_schedule_try(s, task, incumbent, TB_REUSE);
    }
}

void tb_reuse_programs(tb_scheduler *s, tb_task *task)
{
    if (!task->trial_count) {
        begin_if_built(s, task);
        return;
    }
    /* Long calls go one by one, so that each result can end a family's trials. */
    size_t most = tb_task_trial_cost(task) < 0.02 ? BATCH : 1, tried = 1;
    for (size_t given = 0; given < most && tried && tb_schedule_is_open(s, task); given += tried)
        tried = try_next(s, task);
    if (!tried)
        task->idle_since = s->epoch;
}

void tb_reuse_offer(tb_scheduler *s, tb_task *task)
{
    const tb_trial *trial = &task->trials[task->trial_count - 1];
    if (tb_hash_map_get(&s->is_in_built, trial->program, NULL))
        return;
    tb_hash_map_put(&s->is_in_built, trial->program, 0);
    *TB_APPEND(s->built, s->built_count) = (tb_built_config){trial->config, trial->program};
    s->epoch++;
}
