/* A run's beginning and end. */
#include "tuning/tuner/tuner.h"

#include "base/options.h"
#include "platform/commands/signals.h"
#include "platform/commands/terminal.h"
#include "platform/files.h"
#include "tuning/util/memory.h"

#include <stdlib.h>

enum { SIGNAL_EXIT_BASE = 128 };

double tb_session_elapsed(const tb_session *session)
{
    return tb_now() - session->start;
}

static const char *fatal_error(const tb_session *session)
{
    return session->fatal_error || !session->workers ? session->fatal_error
                                                     : tb_worker_pool_fatal_error(session->workers);
}

bool tb_session_must_stop(const tb_session *session)
{
    return tb_interrupt() || fatal_error(session);
}

/* Identifies the command whose journal this is. --jobs and --timeout are left out, so that a run can be
 * resumed with other values of them. */
static uint64_t command_key(const tb_session *session)
{
    const tb_settings *s = &session->settings;
    double limits[] = {s->fraction, s->budget};
    uint64_t choices[] = {s->strategy, s->evaluations, s->seed, s->runs, s->equal_weight, s->configs != NULL};
    uint64_t key = tb_hash(limits, sizeof limits, tb_hash(choices, sizeof choices, s->scope_key));
    key = tb_hash(&s->options, sizeof s->options, tb_hash_text(session->output, key));
    key = tb_hash_text(s->target.device.name, tb_hash_text(s->target.device.driver, key));
    key = tb_hash(s->problem.field, sizeof s->problem.field, tb_hash_text(s->shapes ? s->shapes : "", key));
    for (size_t i = 0; i < (s->is_mixed ? tb_op_count : 1); i++) {
        const tb_op *op = s->is_mixed ? tb_ops[i] : s->problem.op;
        for (size_t j = 0; j < op->family_count; j++)
            key = tb_hash_text(op->families[j]->source, key + (uint64_t)op->families[j]->revision);
    }
    return key;
}

/* A path that cannot be written should not come to light only after the search. */
static clblas_status choose_output(tb_session *session, const char *default_output)
{
    const tb_settings *s = &session->settings;
    const char *path = s->output ? s->output : default_output;
    bool is_shared = s->shard.count > 1 && (s->shard.is_automatic || !s->output);
    session->output = is_shared ? tb_shard_file_name(&s->shard, path) : tb_format("%s", path);
    return tb_file_check_writable(session->output);
}

clblas_status tb_session_open(tb_session *session, const char *command, const tb_settings *settings,
                              const char *default_output)
{
    *session = (tb_session){.settings = *settings, .start = tb_now()};
    snprintf(session->command, sizeof session->command, "%s", command);
    session->progress.is_terminal = tb_stderr_is_terminal();
    tb_stamp_now(&session->stamp);
    clblas_status status = tb_options_check();
    if (!status)
        status = tb_shard_find_target(&settings->shard, &session->settings.target);
    if (status || (status = choose_output(session, default_output)))
        return status;
    session->workers = tb_worker_pool_open(&session->settings.target, settings->jobs);
    tb_catch_interrupts();
    if (tb_journal_open(&session->journal, command_key(session))) {
        tb_progress_note(session, "there is no journal, so this run cannot be resumed: %s",
                         clblas_last_error());
        tb_journal_close(&session->journal, false);
    }
    return CLBLAS_SUCCESS;
}

void tb_session_keep(tb_session *session, const tb_results *trials, const tb_results *winners)
{
    tb_progress_clear(session);
    clblas_status status = tb_results_write(trials, session->output);
    session->is_written = !status;
    bool is_stopped = tb_session_must_stop(session);
    if (!status && winners && winners->section_count + winners->model_count > 0 &&
        !session->settings.no_save && !is_stopped)
        status = tb_store_add(winners, session->stored);
    session->is_complete = !is_stopped && session->stored[0] && !status;
    if (status) {
        char *earlier = session->fatal_error;
        session->fatal_error =
            tb_format("%s%s%s", earlier ? earlier : "", earlier ? "; " : "", clblas_last_error());
        free(earlier);
        session->stored[0] = '\0';
    }
    if (winners && !session->settings.no_save && !tb_session_must_stop(session))
        tb_session_cache_winners(session, winners);
}

int tb_session_close(tb_session *session, clblas_status status)
{
    const char *name = session->command;
    bool is_stopped = tb_session_must_stop(session), is_finished = session->is_complete || !is_stopped;
    tb_progress_clear(session);
    if (session->is_written)
        tb_print(stdout, "Wrote %s: %zu trials, %zu failed, %zu builds, %.1f s\n", session->output,
                 session->trial_count, session->failure_count,
                 tb_worker_pool_load_of(session->workers).builds_done, tb_session_elapsed(session));
    if (session->stored[0])
        tb_print(stdout, "Stored %s in %s\n",
                 session->has_new_winners || !session->phase.checks_neighbours
                     ? "the winners"
                     : "the choices that were confirmed",
                 session->stored);
    fflush(stdout);
    if (status)
        tb_print(stderr, "%s: %s\n", name, clblas_last_error());
    if (fatal_error(session))
        tb_print(stderr, "%s: %s\n", name, fatal_error(session));
    if (!is_finished && session->journal.file && session->trial_count)
        fprintf(stderr, "%s: not finished. The same command resumes from here.\n", name);
    tb_journal_close(&session->journal, is_finished);
    tb_worker_pool_close(session->workers);
    tb_phase_close(session);
    tb_hash_map_close(&session->progress.failures_shown);
    free(session->output);
    free(session->fatal_error);
    if (is_stopped && tb_interrupt())
        return SIGNAL_EXIT_BASE + tb_interrupt();
    return !is_stopped && !status ? TB_EXIT_OK : TB_EXIT_FAILURE;
}
