/* A survey times given configs on every shape: a table of times, from which pools and models are made. */
#include "tuning/tuner/session.h"

#include "tuning/trial/interleaved.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>

enum { MOST_RETIMED = 4, ROUNDS = 3 };

static bool must_stop(const tb_session *session)
{
    return tb_session_must_stop(session) || tb_now() > tb_phase_deadline(session);
}

static bool is_wanted(const tb_session *session, const tb_task *task, const tb_config *config)
{
    const tb_phase *phase = &session->phase;
    return tb_config_is_for(config, task->problem.op) &&
           (!phase->is_wanted || phase->is_wanted(phase, (size_t)(task - session->tasks), config)) &&
           tb_config_can_run(config, task->device, &task->problem);
}

static void prepare(tb_session *session, const tb_task *task)
{
    for (const tb_config *config = session->phase.configs;
         config < session->phase.configs + session->phase.config_count; config++)
        if (!tb_task_has_tried(task, config) && is_wanted(session, task, config)) {
            tb_job job = tb_session_job(session, task, config);
            tb_worker_pool_prepare(session->workers, &job);
        }
}

/* `verified` has the configs that have been verified, each with its program. */
static void submit(tb_session *session, tb_task *task, const tb_config *config, tb_hash_map *verified)
{
    tb_job job = tb_session_job(session, task, config);
    if (session->phase.is_quick) {
        uint64_t key = tb_hash_config(config, tb_program_key(config, task->device, &task->problem));
        job.verifies = !tb_hash_map_get(verified, key, NULL);
        job.batches -= job.batches > 2;
        job.batch_seconds *= 0.75;
        tb_hash_map_put(verified, key, 0);
    }
    tb_session_submit(session, task, &job);
}

static void retime_fastest(tb_session *session, tb_task *task)
{
    size_t fastest[MOST_RETIMED], count = tb_task_fastest_trials(task, fastest, MOST_RETIMED);
    tb_timed_config timed[MOST_RETIMED];
    while (count && task->trials[fastest[count - 1]].ms > 1.15 * tb_task_ms(task))
        count--;
    if (count < 2)
        return;
    for (size_t i = 0; i < count; i++)
        timed[i] = (tb_timed_config){task->trials[fastest[i]].config, .ms = task->trials[fastest[i]].ms};
    tb_job job = tb_session_job(session, task, &timed[0].config);
    job.verifies = false;
    tb_time_interleaved(session->workers, &job, timed, count, ROUNDS, tb_phase_deadline(session));
    tb_task_update_times(task, fastest, timed, count);
}

/* Configs that launch alike were timed once, and share that time. */
static void add_equivalents(const tb_session *session, tb_task *task)
{
    tb_hash_map timed = {0};
    for (size_t i = 0; i < task->trial_count; i++)
        tb_hash_map_put(&timed, tb_launch_key(&task->trials[i].config, task->device, &task->problem), i);
    for (size_t i = 0, index = 0; i < session->phase.config_count; i++) {
        const tb_config *config = &session->phase.configs[i];
        if (tb_task_find(task, config) == TB_NO_TRIAL && is_wanted(session, task, config) &&
            tb_hash_map_get(&timed, tb_launch_key(config, task->device, &task->problem), &index)) {
            tb_trial equivalent = task->trials[index];
            tb_task_add(task, config, equivalent.ms, equivalent.failure, equivalent.when);
        }
    }
    tb_hash_map_close(&timed);
}

/* A shape that was only partly timed is dropped, because training would take its row for complete. */
static void forget(tb_task *task)
{
    tb_task_close(task);
    *task = (tb_task){task->problem, task->count,         task->device,
                      task->group,   .best = TB_NO_TRIAL, .winner = TB_NO_TRIAL};
}

/* Only two trials are pending at a time, so that later ones get a cutoff from the best time so far. */
static void survey(tb_session *session, tb_task *task, tb_hash_map *verified)
{
    size_t known = task->trial_count, next = 0;
    while ((next < session->phase.config_count || task->pending) && !must_stop(session)) {
        for (; next < session->phase.config_count && task->pending < 2; next++)
            if (!task->failure && is_wanted(session, task, &session->phase.configs[next]) &&
                tb_task_mark_tried(task, &session->phase.configs[next]))
                submit(session, task, &session->phase.configs[next], verified);
        tb_job job;
        tb_outcome outcome;
        if (task->pending)
            tb_session_collect(session, tb_phase_deadline(session), &job, &outcome);
        double done = (double)(task - session->tasks) + (double)next / (double)session->phase.config_count;
        tb_progress_show(session, session->phase.name, done / (double)session->task_count);
    }
    if (next < session->phase.config_count || task->pending) {
        forget(task);
        return;
    }
    if (!task->trial_count && !task->failure)
        task->failure = tb_format("none of the configs can run it");
    if (task->trial_count > known)
        retime_fastest(session, task);
    add_equivalents(session, task);
}

/* Builds on every core make a launch take up to twice as long, and unevenly. So they come before the timings,
 * unless they take half the budget. */
static void build_all(tb_session *session)
{
    for (size_t i = 0; i < session->task_count && !must_stop(session); i++)
        prepare(session, &session->tasks[i]);
    if (!session->phase.is_strict)
        tb_progress_note(session, "%zu programs to build", tb_worker_pool_load_of(session->workers).builds);
    double until = session->start + session->phase_start + tb_phase_seconds(session) / 2;
    while (tb_worker_pool_load_of(session->workers).builds && tb_now() < until && !must_stop(session)) {
        tb_job job;
        tb_outcome outcome;
        tb_worker_pool_wait(session->workers, fmin(until, tb_now() + 1), &job, &outcome);
        tb_progress_show(session, "building", 0);
    }
}

/* A CPU never builds during a timing, so it builds for only as many shapes as give each builder some work. */
static void build_next(tb_session *session, size_t first)
{
    prepare(session, &session->tasks[first]);
    for (size_t i = first + 1; i < session->task_count; i++) {
        tb_worker_pool_load load = tb_worker_pool_load_of(session->workers);
        if (load.builds == 0 || load.builds >= load.builders)
            return;
        prepare(session, &session->tasks[i]);
    }
}

void tb_session_survey(tb_session *session)
{
    tb_hash_map verified = {0};
    bool is_cpu = tb_device_is_cpu(&session->settings.target.device);
    if (!is_cpu)
        build_all(session);
    for (size_t i = 0; i < session->task_count && !must_stop(session); i++) {
        if (is_cpu)
            build_next(session, i);
        survey(session, &session->tasks[i], &verified);
    }
    tb_worker_pool_cancel_all(session->workers);
    tb_hash_map_close(&verified);
}
