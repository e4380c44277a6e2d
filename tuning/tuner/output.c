#include "tuning/tuner/session.h"

#include "base/array.h"
#include "results/results.h"

#include <math.h>

static json_t *milliseconds(double seconds)
{
    return json_real(round(seconds * 1e3) / 1e3);
}

/* Every reader of the format takes the least time for the winner. A trial that was timed faster without
 * winning is therefore listed just behind it, with its first measurement beside that. */
static bool add_trial(tb_section *section, const tb_task *task, size_t index)
{
    const tb_trial *trial = &task->trials[index];
    bool has_lost = task->winner != TB_NO_TRIAL && index != task->winner;
    double listed = has_lost ? fmax(trial->ms, 1.001 * task->trials[task->winner].ms) : trial->ms;
    tb_result *result = trial->failure ? tb_section_add_failure(section, &trial->config, trial->failure)
                                       : tb_section_add(section, &trial->config, listed);
    return result && tb_extra_set(&result->extra, "seconds", milliseconds(trial->when)) &&
           (trial->failure || listed == trial->first_ms ||
            tb_extra_set(&result->extra, "first_time", json_real(round(trial->first_ms * 1e9) / 1e9))) &&
           (!tb_config_equal(&trial->config, &task->incumbent) ||
            tb_extra_set(&result->extra, "incumbent", json_true()));
}

static bool set_scalar(tb_section *section, const char *key, const double parts[2])
{
    return tb_extra_set(&section->extra, key,
                        tb_problem_type(&section->problem)->is_complex
                            ? json_sprintf("%.2f%+.2fi", parts[0], parts[1])
                            : json_sprintf("%.2f", parts[0]));
}

static bool describe(tb_section *section, const tb_session *session, const tb_task *task)
{
    const tb_settings *s = &session->settings;
    json_t *tuning =
        json_pack("{ss so sf so sb}", "strategy", task->has_begun ? tb_strategy_name(s->strategy) : "configs",
                  "seed", json_sprintf("%ju", (uintmax_t)s->seed), "count", task->count, "seconds",
                  milliseconds(tb_session_elapsed(session)), "interrupted", tb_session_must_stop(session));
    return tb_extra_set(&section->extra, "tuning", tuning) &&
           (!s->takes_alpha || set_scalar(section, "arg_alpha", s->options.alpha)) &&
           (!s->takes_beta || set_scalar(section, "arg_beta", s->options.beta));
}

static bool add_task(tb_results *results, const tb_session *session, const tb_task *task, bool only_confirmed)
{
    tb_section *section = tb_results_add(results, task->device, &task->problem, &session->stamp);
    bool is_whole = section && describe(section, session, task);
    for (size_t i = 0; i < task->trial_count && is_whole; i++)
        if (!only_confirmed || task->trials[i].is_confirmed)
            is_whole = add_trial(section, task, i);
    return is_whole;
}

bool tb_session_add_trials(const tb_session *session, tb_results *results)
{
    bool is_whole = true;
    for (size_t i = 0; i < session->task_count && is_whole; i++)
        if (session->tasks[i].trial_count)
            is_whole = add_task(results, session, &session->tasks[i], false);
    return is_whole;
}

bool tb_session_add_winners(const tb_session *session, tb_results *results)
{
    bool is_whole = true;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (is_whole && task->winner != TB_NO_TRIAL && task->trials[task->winner].is_confirmed)
            is_whole = add_task(results, session, task, true);
    return is_whole;
}
