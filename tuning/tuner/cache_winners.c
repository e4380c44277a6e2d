#include "tuning/tuner/session.h"

#include "tuning/prepare/prepare.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

/* The search leaves some time for caching. If that is too little, caching may pass the budget by these
 * seconds or this fraction of the budget, whichever is more. */
static const double LEAST_EXTRA_SECONDS = 10, EXTRA_PART = 0.05;

/* A run whose phases end on time keeps closer to its budget. */
static const double STRICT_EXTRA_PART = 0.02;

/* A shape whose config the search has only confirmed is not among the winners, but its calls come too. */
static size_t list_calls(const tb_session *session, const tb_results *winners, tb_configured_problem **calls)
{
    size_t count = 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (task->winner != TB_NO_TRIAL)
            *TB_APPEND(*calls, count) =
                (tb_configured_problem){task->problem, task->trials[task->winner].config};
    for (size_t i = 0; i < winners->section_count; i++) {
        const tb_section *section = &winners->sections[i];
        const tb_result *best = tb_section_best(section);
        if (best && section->kind == TB_SECTION_TUNED)
            *TB_APPEND(*calls, count) = (tb_configured_problem){section->problem, best->config};
    }
    return count;
}

double tb_session_caching_seconds(const tb_session *session)
{
    if (session->settings.no_save || !tb_cache_is_on())
        return 0;
    tb_worker_pool_load load = tb_worker_pool_load_of(session->workers);
    tb_hash_map programs = {0};
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (task->best != TB_NO_TRIAL)
            tb_hash_map_put(&programs, task->trials[task->best].program, 0);
    double rounds = ceil((double)programs.count / (double)load.builders);
    tb_hash_map_close(&programs);
    return fmin(rounds * load.build_seconds, tb_phase_seconds(session) / 12);
}

void tb_session_cache_winners(tb_session *session, const tb_results *winners)
{
    tb_configured_problem *calls = NULL;
    size_t count = tb_cache_is_on() ? list_calls(session, winners, &calls) : 0;
    if (!count)
        return;
    double budget = session->settings.budget;
    double extra = session->phase.is_strict ? STRICT_EXTRA_PART * budget
                                            : fmax(EXTRA_PART * budget, LEAST_EXTRA_SECONDS);
    const tb_prepare_settings settings = {session->settings.jobs,
                                          .seconds = fmax(budget - tb_session_elapsed(session), 0) + extra};
    tb_prepare_summary summary;
    tb_progress_show(session, "caching the winners", 0);
    if (tb_prepare_configs(&session->settings.target, calls, count, &settings, &summary))
        tb_progress_note(session, "The winners' programs are not cached: %s", clblas_last_error());
    else if (summary.left)
        tb_progress_note(session, "%zu of the winners' programs are not cached yet: see \"tuneblas prepare\"",
                         summary.left);
    tb_progress_clear(session);
    free(calls);
}
