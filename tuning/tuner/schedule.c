/* Keeps the workers busy during a search: the builders with the strategies' proposals, and the device with
 * those and with trials that reuse a program. priority.c decides which task each job is for. */
#include "tuning/tuner/scheduler.h"

#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_TRIAL_SECONDS = 6 };

bool tb_schedule_is_open(const tb_scheduler *s, const tb_task *task)
{
    return !task->failure && task->trial_count + task->pending < s->session->settings.evaluations;
}

tb_build_state tb_schedule_build_state(const tb_scheduler *s, const tb_task *task, const tb_config *config)
{
    return tb_worker_pool_build_state(s->session->workers,
                                      tb_program_key(config, task->device, &task->problem));
}

bool tb_schedule_try(tb_scheduler *s, tb_task *task, const tb_config *config, tb_job_kind kind)
{
    if (!tb_schedule_is_open(s, task) || !tb_task_mark_tried(task, config))
        return false;
    if (tb_schedule_build_state(s, task, config) == TB_UNBUILT)
        task->spent += tb_session_build_cost(s->session);
    tb_job job = tb_session_job(s->session, task, config);
    job.tags[1] = (size_t)kind; /* tags[0] is the task */
    tb_session_submit(s->session, task, &job);
    s->pending[kind]++;
    return true;
}

static void submit_proposal(tb_scheduler *s, tb_task *task)
{
    tb_priority_admit(s, task);
    /* The best config of a shape with other transposes or alignment needs a build, but is often good. */
    bool borrows = task->strategy == TB_GUIDED && task->trial_count && task->borrowed < task->proposed / 2;
    if (borrows && tb_reuse_nearest_best(s, task, TB_UNBUILT, TB_PROPOSAL)) {
        task->borrowed++;
        return;
    }
    tb_config config;
    tb_proposal answer = tb_task_propose(task, &config);
    if (answer == TB_PROPOSED) {
        task->proposed += tb_schedule_try(s, task, &config, TB_PROPOSAL);
    } else if (answer == TB_STILL_LOOKING) {
        task->spent += 0.01; /* the others get their turn */
    } else {
        task->is_exhausted = true;
        task->idle_since = 0;
    }
}

/* How many builds should be under way. A CPU builds in rounds, between which it times. Short rounds leave
 * cores idle, but let each build be chosen with more knowledge, which matters where there are few. */
static size_t builds_wanted(const tb_scheduler *s)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(s->session->workers);
    if (!tb_device_is_cpu(&s->session->settings.target.device))
        return load.builders + 2;
    if (load.jobs)
        return 0;
    return load.builds_done && s->end - tb_now() > 16 * load.build_seconds ? 2 * load.builders
                                                                           : load.builders;
}

/* Submits jobs until the workers have enough, or for a moment. Returns whether any task had something to do.
 */
static bool feed(tb_scheduler *s)
{
    tb_worker_pool *workers = s->session->workers;
    double yield_at = tb_now() + 0.1;
    bool has_fed = false;
    for (tb_task *task; s->pending[TB_REUSE] < 2 && (task = tb_priority_next(s, TB_REUSE)); has_fed = true)
        tb_reuse_programs(s, task);
    size_t wanted = builds_wanted(s), backlog = 2 * tb_worker_pool_load_of(workers).builders + 4;
    for (tb_task *task; tb_worker_pool_load_of(workers).builds < wanted &&
                        s->pending[TB_PROPOSAL] < backlog && (task = tb_priority_next(s, TB_PROPOSAL));) {
        submit_proposal(s, task);
        has_fed = true;
        /* A proposal can take a while to find, and an idle GPU or builder should not wait for the next. */
        if (!tb_device_is_cpu(task->device) || tb_now() > yield_at)
            break;
    }
    return has_fed;
}

/* Returns whether a task got its first time, which changes the estimates. */
static bool collect(tb_scheduler *s, double until)
{
    tb_job job;
    tb_outcome outcome;
    if (!tb_session_collect(s->session, until, &job, &outcome))
        return false;
    tb_task *task = &s->session->tasks[job.tags[0]];
    s->pending[job.tags[1]]--;
    task->idle_since = 0;
    if (outcome.verdict != TB_PASSED)
        return false;
    s->has_passed = true;
    tb_reuse_offer(s, task);
    return task->trial_count == 1;
}

/* From 0 to 1, for the progress bar. */
static double part_done(const tb_session *session)
{
    double sum = 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        bool is_enumerating = task->search && task->strategy != TB_GUIDED;
        /* With many builders, the enumeration is far ahead of the trials. */
        double tried = (double)task->trial_count, proposed = fmax(tried + (double)task->pending, 1);
        sum += fmax(tried / (double)session->settings.evaluations,
                    is_enumerating ? tb_search_progress(task->search) * tried / proposed : 0);
    }
    return sum / (double)session->task_count;
}

/* A build is most of the cost, so candidates that are built get a moment longer to be timed. */
static void finish_built_jobs(tb_scheduler *s)
{
    tb_session *session = s->session;
    double grace = tb_now() + 0.3;
    tb_worker_pool_drop_builds(session->workers);
    while (tb_worker_pool_load_of(session->workers).jobs && tb_now() < grace &&
           !tb_session_must_stop(session))
        collect(s, grace);
    tb_worker_pool_cancel_all(session->workers);
}

/* However short the budget, the first candidates get their builds and a few seconds to run. */
static bool is_over(const tb_scheduler *s, double *last_build)
{
    double now = tb_now(), building = tb_worker_pool_load_of(s->session->workers).build_seconds;
    if (tb_worker_pool_load_of(s->session->workers).builds)
        *last_build = now;
    if (s->has_passed)
        return now > s->end;
    return now > tb_phase_deadline(s->session) && now > *last_build + FIRST_TRIAL_SECONDS + 2 * building;
}

static void update(tb_scheduler *s, bool leaves_time_for_winners)
{
    tb_session *session = s->session;
    tb_session_estimate(session);
    s->end = tb_phase_deadline(session);
    if (leaves_time_for_winners)
        s->end -= fmin(tb_session_winner_seconds(session), tb_phase_seconds(session) / 2);
    bool may_build =
        !s->has_passed || s->end - tb_now() > 1.1 * tb_worker_pool_load_of(session->workers).build_seconds;
    s->epoch += s->may_build && !may_build;
    s->may_build = may_build;
    tb_priority_update(s);
}

void tb_session_search(tb_session *session, bool leaves_time_for_winners)
{
    tb_scheduler s = {session, .epoch = 1, .random = {session->settings.seed}};
    s.has_passed = session->trial_count > session->failure_count || session->phase.is_strict;
    double part = 0, last_build = tb_now();
    for (double next_update = 0; !tb_session_must_stop(session);) {
        bool is_updated = tb_now() >= next_update;
        if (is_updated) {
            update(&s, leaves_time_for_winners);
            part = part_done(session);
            next_update = tb_now() + 0.1 + 2e-5 * (double)session->task_count;
        }
        bool is_late = tb_now() > s.end && session->trial_count + s.pending[TB_PROPOSAL] > 0;
        if (is_over(&s, &last_build))
            break;
        if (is_late && tb_worker_pool_is_blocked_by_builds(session->workers))
            tb_worker_pool_drop_builds(session->workers);
        bool has_fed = !is_late && feed(&s), has_jobs = tb_worker_pool_load_of(session->workers).jobs;
        if (!has_fed && !has_jobs && is_updated)
            break;
        if (!has_jobs || collect(&s, has_fed ? 0 : INFINITY))
            next_update = has_fed && !has_jobs ? next_update : 0;
        tb_progress_show(session, session->phase.name, part);
    }
    finish_built_jobs(&s);
    free(s.built);
    free((void *)s.candidates);
    tb_hash_map_close(&s.is_in_built);
}
