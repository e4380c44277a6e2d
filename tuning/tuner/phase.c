/* A phase's tasks, and their trials' way to the workers and back. */
#include "tuning/tuner/tuner.h"

#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

double tb_phase_seconds(const tb_session *session)
{
    return fmax(session->phase.until - session->phase_start, 0);
}

double tb_phase_deadline(const tb_session *session)
{
    return session->start + session->phase.until;
}

static uint64_t shape_key(const tb_session *session, const tb_task *task)
{
    return tb_hash_problem(&task->problem, session->phase_count);
}

static void take_entry(tb_session *session, tb_task *task, const tb_config *config,
                       const tb_journal_entry *entry)
{
    tb_task_add(task, config, entry->ms, entry->failure, entry->when);
    task->spent += entry->seconds;
    if (!entry->failure)
        task->trial_seconds =
            task->trial_seconds ? fmin(task->trial_seconds * 1.1, entry->seconds) : entry->seconds;
    session->trial_count++;
    session->failure_count += entry->failure != NULL;
}

static bool is_listed(const tb_phase *phase, const tb_config *config)
{
    for (size_t i = 0; i < phase->config_count; i++)
        if (tb_config_equal(&phase->configs[i], config))
            return true;
    return false;
}

/* Takes in the trials that an interrupted run of the same command made in this phase. */
static void resume(tb_session *session, bool searches)
{
    const tb_phase *phase = &session->phase;
    size_t before = session->trial_count, index = 0;
    tb_hash_map tasks = {0};
    for (size_t i = 0; i < session->task_count; i++)
        tb_hash_map_put(&tasks, shape_key(session, &session->tasks[i]), i);
    tb_journal_entry entry;
    for (size_t i = 0; tb_journal_earlier(&session->journal, i, &entry); i++) {
        tb_task *task = tb_hash_map_get(&tasks, entry.shape, &index) ? &session->tasks[index] : NULL;
        tb_config config;
        if (!task || tb_config_parse(task->problem.op, entry.config, &config))
            continue;
        if (searches)
            tb_task_begin(task, &session->settings, phase->configs, phase->config_count);
        if ((searches || is_listed(phase, &config)) && tb_task_mark_tried(task, &config)) {
            take_entry(session, task, &config, &entry);
            session->start = fmin(session->start, tb_now() - entry.when);
        }
    }
    tb_hash_map_close(&tasks);
    if (session->trial_count > before)
        tb_progress_note(session, "resuming after %zu trials and %.0f s, from %s", session->trial_count,
                         tb_session_elapsed(session), session->journal.path);
}

void tb_phase_close(tb_session *session)
{
    for (size_t i = 0; i < session->task_count; i++)
        tb_task_close(&session->tasks[i]);
    free(session->tasks);
    free(session->task_of);
    session->tasks = NULL;
    session->task_of = NULL;
    session->task_count = 0;
}

static void add_tasks(tb_session *session, bool may_group)
{
    const tb_phase *phase = &session->phase;
    const tb_device *device = &session->settings.target.device;
    tb_group *groups = NULL;
    session->task_of = tb_allocate(phase->shape_count, sizeof *session->task_of);
    session->task_count =
        tb_group_shapes(device, phase->shapes, phase->shape_count, may_group, &groups, session->task_of);
    session->tasks = tb_allocate(session->task_count, sizeof *session->tasks);
    for (size_t i = 0; i < session->task_count; i++) {
        const tb_shape *leader = &phase->shapes[groups[i].leader];
        session->tasks[i] = (tb_task){leader->problem,
                                      leader->count,
                                      device,
                                      groups[i],
                                      .best = TB_NO_TRIAL,
                                      .winner = TB_NO_TRIAL,
                                      .range = tb_range_of(&leader->problem)};
    }
    free(groups);
    tb_session_estimate(session);
}

static void begin(tb_session *session, const tb_phase *phase, bool searches)
{
    tb_phase_close(session);
    session->phase = *phase;
    session->phase_start = session->phase_count++ ? tb_session_elapsed(session) : 0;
    add_tasks(session, searches && !phase->equal_weight && isfinite(phase->until));
    resume(session, searches);
}

static void end(tb_session *session, tb_results *trials, tb_results *winners)
{
    tb_progress_clear(session);
    tb_utc_now(session->stamp.utc);
    tb_session_estimate(session);
    bool is_whole =
        tb_session_add_trials(session, trials) && (!winners || tb_session_add_winners(session, winners));
    if (!is_whole && !session->fatal_error)
        session->fatal_error = tb_format("out of memory");
}

void tb_session_tune(tb_session *session, const tb_phase *phase, tb_results *trials, tb_results *winners)
{
    begin(session, phase, true);
    if (session->task_count)
        tb_session_search(session, winners != NULL);
    if (winners && !tb_session_must_stop(session))
        tb_session_choose_winners(session);
    for (size_t i = 0; i < session->task_count; i++)
        session->has_new_winners |= tb_task_has_new_winner(&session->tasks[i]);
    end(session, trials, winners);
}

void tb_session_time(tb_session *session, const tb_phase *phase, tb_results *trials)
{
    begin(session, phase, false);
    tb_session_survey(session);
    end(session, trials, NULL);
}

double tb_session_timeout(const tb_session *session, double call_ms)
{
    if (session->settings.timeout)
        return session->settings.timeout;
    /* A phone or a busy host can take over a minute for a build, which only the first one shows. */
    double build = tb_worker_pool_load_of(session->workers).build_seconds;
    return (build ? fmax(TB_DEFAULT_TIMEOUT, 6 * build) : 4 * TB_DEFAULT_TIMEOUT) + 20e-3 * call_ms;
}

tb_job tb_session_job(const tb_session *session, const tb_task *task, const tb_config *config)
{
    const tb_settings *s = &session->settings;
    bool is_cpu = tb_device_is_cpu(task->device), has_best = task->best != TB_NO_TRIAL;
    double ms = tb_task_ms(task);
    /* A GPU's times hardly vary, and a long call averages its own noise. */
    unsigned batches = (is_cpu && ms < 200 ? 2 : 1) + (ms < (is_cpu ? 20 : 1));
    return (tb_job){
        .problem = task->problem,
        .config = *config,
        .options = s->options,
        .verifies = true,
        .may_skip_batches = !s->runs,
        .batches = s->runs ? (unsigned)s->runs : batches,
        .batch_seconds = is_cpu ? 2e-3 : 4e-4,
        .cutoff_ms = has_best ? (is_cpu ? 2 : 1.5) * ms : 0,
        .timeout = tb_session_timeout(session, ms),
        .tags = {(size_t)(task - session->tasks)},
    };
}

void tb_session_submit(tb_session *session, tb_task *task, const tb_job *job)
{
    task->pending++;
    tb_worker_pool_submit(session->workers, job);
}

bool tb_session_collect(tb_session *session, double until, tb_job *job, tb_outcome *outcome)
{
    if (!tb_worker_pool_wait(session->workers, fmin(until, tb_now() + 0.1), job, outcome))
        return false;
    tb_task *task = &session->tasks[job->tags[0]];
    task->pending--;
    if (outcome->verdict == TB_NO_OPERANDS) {
        free(task->failure);
        task->failure = tb_format("%s", outcome->failure);
        return true;
    }
    char text[TB_CONFIG_TEXT_BYTES];
    char *config = tb_format("%s %s", job->config.family->name, tb_config_text(&job->config, text));
    tb_journal_entry entry = {shape_key(session, task),
                              config,
                              outcome->ms,
                              tb_session_elapsed(session),
                              outcome->seconds,
                              outcome->verdict == TB_PASSED ? NULL : outcome->failure};
    if (!session->fatal_error && tb_journal_add(&session->journal, &entry))
        session->fatal_error = tb_format("cannot write the journal: %s", clblas_last_error());
    take_entry(session, task, &job->config, &entry);
    free(config);
    tb_progress_trial(session, task);
    return true;
}
