/* The journal has every trial, but later phases also depend on retimings, on winners and on the clock. So a
 * phase that has ended leaves its results in a checkpoint file beside the journal, and each reading of the
 * clock is journalled. */
#include "tuning/device/run.h"

#include "base/hash.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

/* A build that the driver has cached says nothing of those to come. */
static const double LEAST_BUILD_SECONDS = 0.4;

void tb_run_record(tb_device_run *run, uint64_t key, double value, const char *text)
{
    tb_session *session = &run->session;
    tb_journal_entry entry = {key, "", value, tb_session_elapsed(session), .failure = text};
    if (!session->fatal_error && tb_journal_add(&session->journal, &entry))
        session->fatal_error = tb_format("cannot write the journal: %s", clblas_last_error());
}

bool tb_run_recall(tb_device_run *run, uint64_t key, tb_journal_entry *entry)
{
    tb_session *session = &run->session;
    if (!tb_journal_find(&session->journal, key, entry))
        return false;
    session->start = fmin(session->start, tb_now() - entry->when);
    return true;
}

double tb_run_decide(tb_device_run *run, double value)
{
    tb_journal_entry entry;
    uint64_t key = tb_hash_text("decision", run->decisions++);
    if (tb_run_recall(run, key, &entry))
        return entry.ms;
    if (!tb_session_must_stop(&run->session))
        tb_run_record(run, key, value, NULL);
    return value;
}

double tb_run_after(tb_device_run *run, double part, double until)
{
    double now = tb_session_elapsed(&run->session);
    return tb_run_decide(run, fmin(now + part * (until - now), until));
}

double tb_run_build_rate(tb_device_run *run)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(run->session.workers);
    /* Until a build has ended, one takes at least as long as the run so far. */
    double seconds = load.builds_done ? load.build_seconds : tb_session_elapsed(&run->session);
    return tb_run_decide(run, (double)load.builders / fmax(seconds, LEAST_BUILD_SECONDS));
}

static char *checkpoint_path(const tb_device_run *run, size_t number)
{
    return tb_format("%s.%zu", run->session.journal.path, number);
}

/* The entry's value is the number of sections, and its text the counts of trials and failures so far. */
static bool restore(tb_device_run *run, uint64_t key, const char *path, tb_results *results)
{
    tb_session *session = &run->session;
    tb_journal_entry entry;
    if (!tb_run_recall(run, key, &entry))
        return false;
    if (entry.ms > 0 && tb_results_read(results, path)) {
        tb_results_close(results);
        return false;
    }
    char *rest = NULL;
    session->trial_count = strtoull(entry.failure ? entry.failure : "", &rest, 10);
    session->failure_count = strtoull(rest, NULL, 10);
    session->phase_count++;
    return true;
}

static void save(tb_device_run *run, uint64_t key, const char *path, const tb_results *results)
{
    const tb_session *session = &run->session;
    if (!session->journal.file || tb_session_must_stop(session) ||
        (results->section_count > 0 && tb_results_write(results, path)))
        return;
    char *counts = tb_format("%zu %zu", session->trial_count, session->failure_count);
    tb_run_record(run, key, (double)results->section_count, counts);
    free(counts);
}

static void run_phase(tb_session *session, tb_phase_task task, const tb_phase *phase, tb_results *results)
{
    tb_results trials = {0};
    if (task == TB_TIME_CONFIGS)
        tb_session_time(session, phase, results);
    else if (task == TB_FIND_TRIALS)
        tb_session_tune(session, phase, results, NULL);
    else
        tb_session_tune(session, phase, &trials, results);
    tb_results_close(&trials);
}

void tb_run_phase(tb_device_run *run, tb_phase_task task, tb_phase phase, tb_results *results)
{
    char *path = checkpoint_path(run, run->checkpoints);
    uint64_t key = tb_hash_text("checkpoint", run->checkpoints++);
    phase.equal_weight = phase.is_strict = true;
    if (!tb_session_must_stop(&run->session) && !restore(run, key, path, results)) {
        run_phase(&run->session, task, &phase, results);
        save(run, key, path, results);
    }
    free(path);
}

void tb_run_remove_checkpoints(const tb_device_run *run)
{
    for (size_t i = 0; i < run->checkpoints && run->session.journal.file; i++) {
        char *path = checkpoint_path(run, i);
        tb_file_remove(path);
        free(path);
    }
}
