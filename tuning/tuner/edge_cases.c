/* A kernel can be right on the shape that it was timed on and wrong on others, so it is verified on the sizes
 * and layouts where kernels go wrong. */
#include "tuning/tuner/session.h"

#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    tb_shrink size;
    bool reads_output;
} edge_cases[] = {{TB_SHRINK_TINY, false},
                  {TB_SHRINK_RAGGED, false},
                  {TB_SHRINK_RAGGED, true},
                  {TB_SHRINK_MISALIGNED, false},
                  {TB_SHRINK_MISALIGNED, true}};

bool tb_edge_case_job(const tb_session *session, const tb_check *check, size_t index, tb_job *job)
{
    static const tb_test_options overwriting = {.alpha = {1, 0}, .is_padded = true};
    static const tb_test_options updating = {.alpha = {0.75, -0.5}, .beta = {-1.25, 0.5}, .is_padded = true};
    if (index >= TB_COUNT(edge_cases))
        return false;
    /* Its one batch is a second call, which must be right too. */
    *job = (tb_job){check->problem,   check->config, edge_cases[index].reads_output ? updating : overwriting,
                    .verifies = true, .batches = 1,  .timeout = tb_session_timeout(session, 0)};
    job->problem.op->verifier->shrink(&job->problem, edge_cases[index].size);
    return true;
}

static void reject(tb_session *session, tb_check *check, const tb_job *job, const tb_outcome *outcome)
{
    char problem[TB_PROBLEM_TEXT_BYTES], config[TB_CONFIG_TEXT_BYTES];
    if (check->failure)
        return;
    check->failure = tb_format("%s (on %s)", outcome->failure, tb_problem_text(&job->problem, problem));
    check->verdict = outcome->verdict;
    check->lacks_operands = outcome->verdict == TB_NO_OPERANDS;
    tb_progress_note(session, "rejected on an edge case:  %s %s: %s", job->config.family->name,
                     tb_config_text(&job->config, config), check->failure);
}

/* Returns the number of jobs. */
static size_t submit(tb_session *session, const tb_check *check, size_t tag)
{
    size_t count = 0;
    tb_job job;
    for (size_t i = 0; tb_edge_case_job(session, check, i, &job); i++)
        if (tb_config_can_run(&job.config, &session->settings.target.device, &job.problem)) {
            job.tags[0] = tag;
            count++;
            tb_worker_pool_submit(session->workers, &job);
        }
    return count;
}

/* A CPU runs nothing until every build has ended. If all were started at once, a deadline that comes before
 * the last would leave nothing checked. So there the checks go in rounds. */
static bool is_round_full(const tb_session *session, double until)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(session->workers);
    return isfinite(until) && tb_device_is_cpu(&session->settings.target.device) &&
           load.builds >= load.builders;
}

void tb_session_check(tb_session *session, tb_check *checks, size_t count, double until)
{
    size_t *pending = tb_allocate(count, sizeof *pending), submitted = 0;
    tb_job job;
    tb_outcome outcome;
    while (!tb_session_must_stop(session) && tb_session_elapsed(session) < until) {
        if (!tb_worker_pool_load_of(session->workers).jobs) {
            if (submitted == count)
                break;
            do
                pending[submitted] = submit(session, &checks[submitted], submitted);
            while (++submitted < count && !is_round_full(session, until));
        } else if (tb_worker_pool_wait(session->workers, tb_now() + 0.1, &job, &outcome)) {
            pending[job.tags[0]]--;
            if (outcome.verdict != TB_PASSED)
                reject(session, &checks[job.tags[0]], &job, &outcome);
        }
        tb_progress_show(session, "checking edge cases", 1);
    }
    tb_worker_pool_cancel_all(session->workers);
    for (size_t i = 0; i < count; i++)
        checks[i].has_passed = i < submitted && !pending[i] && !checks[i].failure;
    free(pending);
}
