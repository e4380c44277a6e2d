/* A task's trials. */
#include "tuning/tuner/task.h"

#include "base/options.h"
#include "select/defaults.h"
#include "tuning/trial/job.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"
#include "tuning/util/statistics.h"

#include <math.h>
#include <stdlib.h>

tb_config tb_library_choice(const tb_device *device, const tb_problem *problem)
{
    tb_choice choice = {0};
    tb_select(&(tb_request){device, problem, .scratch_limit = tb_option_scratch_limit()}, &choice, 1);
    return choice.config;
}

const tb_config *tb_task_incumbent(tb_task *task)
{
    if (!task->knows_incumbent)
        task->incumbent = tb_library_choice(task->device, &task->problem);
    task->knows_incumbent = true;
    return &task->incumbent;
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
    tb_hash_map_close(&task->fully_planned);
    free(task->variants);
    free(task->families);
    free(task->regions);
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
    tb_task_tell(task, config, NAN);
    return true;
}

bool tb_task_is_searched(const tb_task *task, const tb_settings *settings)
{
    return task->trial_count >= TB_LEAST_TRIALS || (task->is_exhausted && !task->pending) ||
           (task->trial_count > 1 && task->trial_count >= settings->evaluations);
}

bool tb_task_has_new_winner(const tb_task *task)
{
    return task->winner != TB_NO_TRIAL && task->trials[task->winner].is_confirmed &&
           !tb_config_equal(&task->trials[task->winner].config, &task->incumbent);
}

void tb_task_add(tb_task *task, const tb_config *config, double ms, const char *failure, double when)
{
    size_t index = task->trial_count, best_of_program = 0;
    tb_trial *trial = TB_APPEND(task->trials, task->trial_count);
    *trial =
        (tb_trial){*config, tb_program_key(config, task->device, &task->problem), failure ? INFINITY : ms, ms,
                   when,    .failure = failure ? tb_format("%s", failure) : NULL};
    tb_task_tell(task, config, trial->ms);
    if (failure)
        return;
    if (task->best == TB_NO_TRIAL || ms < 0.98 * tb_task_ms(task))
        task->last_gain = task->trial_count;
    if (task->best == TB_NO_TRIAL || ms < tb_task_ms(task))
        task->best = index;
    bool is_new_program = !tb_hash_map_get(&task->program_best, trial->program, &best_of_program);
    bool leads_program = is_new_program || ms < task->trials[best_of_program].ms;
    if (leads_program)
        tb_hash_map_put(&task->program_best, trial->program, index);
    tb_task_learn(task, trial, is_new_program, leads_program);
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

double tb_task_ms(const tb_task *task)
{
    return task->best == TB_NO_TRIAL ? tb_guess_ms(task->device, &task->problem)
                                     : task->trials[task->best].ms;
}
