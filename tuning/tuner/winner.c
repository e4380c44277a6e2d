/* The fastest of hundreds of quick timings is partly luck, and a kernel can be right on one shape only. So a
 * shortlist of the fastest trials is timed again beside the incumbent, and the winner is verified on edge
 * cases. If it fails, the choice is repeated without it. */
#include "tuning/tuner/session.h"

#include "tuning/trial/interleaved.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CHALLENGERS = 7, MOST_CHECKED = 3 };

typedef struct {
    size_t challengers, rounds;
    double batch_seconds, seconds;
} retiming_plan;

/* Whether another config may be faster than the incumbent. */
static bool is_contested(const tb_task *task)
{
    size_t fastest[2], count = tb_task_fastest_trials(task, fastest, 2);
    return count && (!tb_config_equal(&task->trials[fastest[0]].config, &task->incumbent) ||
                     (count > 1 && task->trials[fastest[1]].ms < 1.05 * tb_task_ms(task)));
}

/* Timing again gets about a twelfth of the budget, for all tasks together. */
static retiming_plan plan_retiming(const tb_session *session, const tb_task *task)
{
    double budget = tb_phase_seconds(session), call = 1e-3 * tb_task_ms(task);
    double allowed = isinf(budget) ? 0.5 : fmin(budget / 12 * task->share, 10);
    retiming_plan plan = {.batch_seconds = allowed < 0.2 ? 1e-3 : 4e-3};
    double timing_seconds =
        3e-4 + fmax(call, plan.batch_seconds) + (call < 4 * plan.batch_seconds ? call : 0);
    double timings = allowed / timing_seconds;
    plan.rounds = timings > 100 ? 9 : timings > 20 ? 5 : 3;
    plan.challengers = (size_t)fmin(fmax(timings / (double)plan.rounds - 1, 2), MOST_CHALLENGERS);
    plan.seconds = timing_seconds * (double)(plan.rounds * (plan.challengers + 1)) + task->trial_seconds;
    return plan;
}

static void note_edge_case_build(const tb_session *session, const tb_task *task, tb_hash_map *programs)
{
    const tb_config *leader = &task->trials[task->best].config;
    tb_problem edge_case = task->problem;
    task->problem.op->verifier->shrink(&edge_case, TB_SHRINK_MISALIGNED);
    if (tb_config_equal(leader, &task->incumbent) || tb_config_why_invalid(leader, task->device, &edge_case))
        return;
    uint64_t program = tb_program_key(leader, task->device, &edge_case);
    if (tb_worker_pool_build_state(session->workers, program) != TB_BUILT)
        tb_hash_map_put(programs, program, 0);
}

/* Shapes beyond the groups get about a twelfth of the budget too. The library's choices for them may need a
 * round of builds, which a CPU can afford only for groups that matter. */
static double range_seconds(tb_session *session)
{
    double members = 0, all = 0, budget = tb_phase_seconds(session);
    bool builds = false;
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (task->best != TB_NO_TRIAL &&
            !tb_config_equal(&task->trials[task->best].config, &task->incumbent)) {
            members += tb_task_range_seconds(task, false);
            all += tb_task_range_seconds(task, true);
            builds = builds || !tb_device_is_cpu(task->device) ||
                     (task->share > 0.02 && tb_task_range_needs_builds(session, task));
        }
    double building = builds ? 1.3 * tb_worker_pool_load_of(session->workers).build_seconds : 0;
    return members + fmin(building, budget / 4) + fmin(all - members, budget / 12);
}

double tb_session_winner_seconds(tb_session *session)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(session->workers);
    bool is_cpu = tb_device_is_cpu(&session->settings.target.device);
    double seconds = 0.3, checking = is_cpu ? 0.1 : 0.01;
    tb_hash_map programs = {0};
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (is_contested(task)) {
            seconds += plan_retiming(session, task).seconds + checking;
            note_edge_case_build(session, task, &programs);
        }
    seconds += 1.2 * load.build_seconds * ceil((double)programs.count / (double)load.builders);
    tb_hash_map_close(&programs);
    return seconds + (session->phase.checks_neighbours
                          ? range_seconds(session) + tb_session_caching_seconds(session)
                          : 0);
}

static bool needs_winner(const tb_task *task)
{
    return task->best != TB_NO_TRIAL && !task->failure &&
           (task->winner == TB_NO_TRIAL || task->trials[task->winner].failure);
}

/* The budget can end a search while a task's incumbent is still building. */
static void time_incumbents(tb_session *session)
{
    tb_job job;
    tb_outcome outcome;
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (needs_winner(task) && task->incumbent.family &&
            tb_task_find(task, &task->incumbent) == TB_NO_TRIAL) {
            job = tb_session_job(session, task, &task->incumbent);
            tb_session_submit(session, task, &job);
        }
    while (tb_worker_pool_load_of(session->workers).jobs && !tb_session_must_stop(session))
        tb_session_collect(session, INFINITY, &job, &outcome);
}

/* Gives the shortlisted trials; the first is the incumbent's, unless it has failed. */
static size_t make_shortlist(const tb_task *task, size_t challengers, size_t *trials, bool *has_incumbent)
{
    size_t fastest[MOST_CHALLENGERS], count = 0, incumbent = tb_task_find(task, &task->incumbent);
    *has_incumbent = incumbent != TB_NO_TRIAL && !task->trials[incumbent].failure;
    if (*has_incumbent)
        trials[count++] = incumbent;
    for (size_t i = 0, led = tb_task_fastest_trials(task, fastest, challengers); i < led; i++)
        if (fastest[i] != incumbent && task->trials[fastest[i]].ms < 1.3 * tb_task_ms(task))
            trials[count++] = fastest[i];
    return count;
}

static void retime_shortlist(tb_session *session, tb_task *task, double deadline)
{
    retiming_plan plan = plan_retiming(session, task);
    size_t trials[MOST_CHALLENGERS + 1];
    tb_timed_config timed[MOST_CHALLENGERS + 1] = {0};
    bool has_incumbent = false;
    size_t count = make_shortlist(task, plan.challengers, trials, &has_incumbent), winner = 0;
    for (size_t i = 0; i < task->trial_count; i++)
        task->trials[i].is_shortlisted = false;
    for (size_t i = 0; i < count; i++)
        timed[i] = (tb_timed_config){task->trials[trials[i]].config, .ms = task->trials[trials[i]].ms};
    /* An incumbent that is far behind would take most of the time, and could not win. */
    size_t first = has_incumbent && timed[0].ms > 3 * tb_task_ms(task) && timed[0].ms > 10;
    tb_job job = tb_session_job(session, task, &timed[0].config);
    job.verifies = false;
    job.batch_seconds = plan.batch_seconds;
    /* With one config, timing again only refines its time, which a long call or a long list does not need. */
    if (is_contested(task) ? count - first > 1 || tb_task_ms(task) < 100
                           : session->task_count == 1 && tb_task_ms(task) < 100)
        tb_time_interleaved(session->workers, &job, timed + first, count - first, plan.rounds, deadline);
    tb_task_update_times(task, trials, timed, count);
    for (size_t i = 0; i < count; i++) {
        timed[i].ms = task->trials[trials[i]].ms;
        task->trials[trials[i]].is_shortlisted = true;
        if (timed[i].ms < timed[winner].ms && (!has_incumbent || tb_clearly_beats(&timed[i], &timed[0])))
            winner = i;
    }
    task->winner = count ? trials[winner] : TB_NO_TRIAL;
}

/* Trials that are to be checked on edge cases. */
typedef struct {
    tb_check *checks;
    tb_task **tasks;
    size_t count;
} check_list;

static void add_check(check_list *list, tb_task *task, size_t index)
{
    size_t task_count = list->count;
    if (task->trials[index].is_confirmed || task->trials[index].failure)
        return;
    *TB_APPEND(list->tasks, task_count) = task;
    *TB_APPEND(list->checks, list->count) = (tb_check){task->problem, .config = task->trials[index].config};
}

/* Runners-up are stored as fall-backs, and are checked where builders would otherwise stand idle. */
static void list_checks(const tb_session *session, tb_task *task, double deadline, check_list *list)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(session->workers);
    bool has_time = tb_now() + load.build_seconds < deadline;
    /* An incumbent is left to the library's own check, since the library chooses it anyway. */
    if (task->winner == TB_NO_TRIAL || tb_config_equal(&task->trials[task->winner].config, &task->incumbent))
        return;
    add_check(list, task, task->winner);
    size_t fastest[MOST_CHECKED], spare = has_time ? load.builders / session->task_count : 0;
    size_t count = tb_task_fastest_trials(task, fastest, MOST_CHECKED);
    for (size_t i = 0; i < count && spare > 1; i++)
        if (fastest[i] != task->winner && task->trials[fastest[i]].is_shortlisted) {
            add_check(list, task, fastest[i]);
            spare--;
        }
}

static void take_check(tb_session *session, tb_task *task, const tb_check *check)
{
    size_t index = tb_task_find(task, &check->config);
    task->trials[index].is_confirmed = check->has_passed;
    if (!check->failure)
        return;
    tb_task_revise(task, index, INFINITY, check->failure);
    session->failure_count++;
    if (check->lacks_operands && !task->failure)
        task->failure = tb_format("%s", check->failure);
}

/* Returns whether any task still needed a winner. */
static bool choose_and_check(tb_session *session, double deadline)
{
    size_t *retimed = tb_allocate(session->task_count, sizeof *retimed), count = 0;
    for (size_t i = 0; i < session->task_count && !tb_session_must_stop(session); i++)
        if (needs_winner(&session->tasks[i])) {
            tb_progress_show(session, "timing the best", 1);
            retime_shortlist(session, &session->tasks[i], deadline);
            retimed[count++] = i;
        }
    check_list list = {0};
    for (size_t i = 0; i < count; i++)
        list_checks(session, &session->tasks[retimed[i]], deadline, &list);
    tb_session_check(session, list.checks, list.count,
                     session->phase.is_strict ? session->phase.until : INFINITY);
    for (size_t i = 0; i < list.count; i++) {
        take_check(session, list.tasks[i], &list.checks[i]);
        free(list.checks[i].failure);
    }
    free(list.checks);
    free((void *)list.tasks);
    free(retimed);
    return count > 0;
}

void tb_session_choose_winners(tb_session *session)
{
    if (!session->phase.is_strict)
        time_incumbents(session);
    /* A resumed or overrun search may have left no time. */
    double deadline = fmax(tb_phase_deadline(session), tb_now() + 0.5) + 0.5;
    while (choose_and_check(session, deadline))
        continue;
    if (session->phase.checks_neighbours)
        tb_session_find_ranges(session, deadline);
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (tb_session_must_stop(session) ||
            (task->winner != TB_NO_TRIAL && task->trials[task->winner].failure))
            task->winner = TB_NO_TRIAL;
}
