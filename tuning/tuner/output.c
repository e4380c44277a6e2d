/* A phase's tasks as sections of a result file. docs/database.md describes the keys. */
#include "tuning/tuner/session.h"

#include "base/array.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_UNTIMED_NAMED = 5 };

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

/* The weight of the members of each group that its winner serves. It is malloc'd. */
static double *served_weights(const tb_session *session)
{
    double *weights = tb_allocate(session->task_count, sizeof *weights);
    for (size_t i = 0; i < session->phase.shape_count; i++) {
        const tb_shape *shape = &session->phase.shapes[i];
        const tb_task *task = &session->tasks[session->task_of[i]];
        if (!session->phase.checks_neighbours || tb_range_holds(&task->range, &shape->problem))
            weights[session->task_of[i]] += shape->count * tb_guess_ms(task->device, &shape->problem) /
                                            tb_guess_ms(task->device, &task->problem);
    }
    return weights;
}

static bool describe(tb_section *section, const tb_session *session, const tb_task *task)
{
    const tb_settings *s = &session->settings;
    json_t *tuning = json_pack(
        "{ss so sf so sb sI sb}", "strategy", task->has_begun ? tb_strategy_name(s->strategy) : "configs",
        "seed", json_sprintf("%" PRIu64, s->seed), "count", task->count, "seconds",
        milliseconds(tb_session_elapsed(session)), "interrupted", tb_session_must_stop(session), "trials",
        (json_int_t)task->trial_count, "searched", !task->has_begun || tb_task_is_searched(task, s));
    return tb_extra_set(&section->extra, "tuning", tuning) &&
           (!session->phase.checks_neighbours || tb_section_set_range(section, &task->range)) &&
           (!s->takes_alpha || set_scalar(section, "arg_alpha", s->options.alpha)) &&
           (!s->takes_beta || set_scalar(section, "arg_beta", s->options.beta));
}

/* Adds a key to the section's description. Takes ownership of `value`. */
static bool describe_more(const tb_section *section, const char *key, json_t *value)
{
    return !json_object_set_new(json_object_get(section->extra, "tuning"), key, value);
}

/* NULL when out of memory. */
static tb_section *add_task(tb_results *results, const tb_session *session, const tb_task *task,
                            bool only_winners)
{
    tb_section *section = tb_results_add(results, task->device, &task->problem, &session->stamp);
    bool is_whole = section && describe(section, session, task);
    for (size_t i = 0; i < task->trial_count && is_whole; i++)
        if (!only_winners || task->trials[i].is_confirmed || i == task->winner)
            is_whole = add_trial(section, task, i);
    return is_whole ? section : NULL;
}

static bool is_untimed(const tb_task *task)
{
    return task->best == TB_NO_TRIAL;
}

/* The heaviest few tasks that were not timed, of those that take at least a hundredth of the time. */
static json_t *heaviest_untimed(const tb_session *session)
{
    const tb_task *first = session->tasks, *end = first + session->task_count;
    double total = 0, below = INFINITY;
    for (const tb_task *task = first; task < end; task++)
        total += tb_task_total_ms(task);
    json_t *list = json_array();
    for (int i = 0; i < MOST_UNTIMED_NAMED; i++) {
        const tb_task *next = NULL;
        for (const tb_task *task = first; task < end; task++)
            if (is_untimed(task) && tb_task_total_ms(task) < below &&
                tb_task_total_ms(task) > (next ? tb_task_total_ms(next) : total / 100))
                next = task;
        if (!next)
            break;
        char text[TB_PROBLEM_TEXT_BYTES];
        below = tb_task_total_ms(next);
        json_array_append_new(list, json_pack("{ss sI sf sf sb}", "shape",
                                              tb_problem_text(&next->problem, text), "shapes",
                                              (json_int_t)next->group.shape_count, "count", next->group.calls,
                                              "ms", below, "failed", next->trial_count || next->failure));
    }
    return list;
}

/* Shapes that were not timed mostly have no section, so the first section of the run tells of them. */
static bool describe_omissions(const tb_section *section, const tb_session *session)
{
    size_t shapes[2] = {0}; /* the second are negligible */
    double ms[2] = {0};
    bool lacks_time = false;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        shapes[task->is_negligible] += is_untimed(task) ? task->group.shape_count : 0;
        ms[task->is_negligible] += is_untimed(task) ? tb_task_total_ms(task) : 0;
        lacks_time |= !task->is_negligible && !task->failure && !(task->trial_count && is_untimed(task)) &&
                      task->trial_count < session->settings.evaluations &&
                      !tb_task_is_searched(task, &session->settings);
    }
    if (lacks_time && session->phase.checks_neighbours && !tb_session_must_stop(session) &&
        !describe_more(section, "needed_budget", json_real(tb_session_needed_budget(session))))
        return false;
    return !(shapes[0] + shapes[1]) ||
           describe_more(section, "untimed",
                         json_pack("{sI sf sI sf so}", "shapes", (json_int_t)shapes[0], "ms", ms[0],
                                   "negligible_shapes", (json_int_t)shapes[1], "negligible_ms", ms[1],
                                   "heaviest", heaviest_untimed(session)));
}

bool tb_session_add_trials(const tb_session *session, tb_results *results)
{
    double *served = served_weights(session);
    size_t first = results->section_count;
    bool is_whole = true;
    for (size_t i = 0; i < session->task_count && is_whole; i++) {
        const tb_task *task = &session->tasks[i];
        if (!task->trial_count)
            continue;
        const tb_section *section = add_task(results, session, task, false);
        is_whole = section &&
                   (task->group.shape_count < 2 ||
                    describe_more(section, "group",
                                  json_pack("{sI sf sf sf}", "shapes", (json_int_t)task->group.shape_count,
                                            "count", task->group.calls, "weight", task->group.weight,
                                            "served_weight", served[i])));
    }
    free(served);
    return is_whole &&
           (results->section_count == first || describe_omissions(&results->sections[first], session));
}

/* An incumbent that has withstood a search is stored too, so that no neighbour's winner takes its shape. */
static bool is_worth_storing(const tb_session *session, const tb_task *task)
{
    bool is_kept =
        task->winner != TB_NO_TRIAL && tb_config_equal(&task->trials[task->winner].config, &task->incumbent);
    return is_kept ? task->trial_count > 1 && tb_task_is_searched(task, &session->settings)
                   : tb_task_has_new_winner(task);
}

bool tb_session_add_winners(const tb_session *session, tb_results *results)
{
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (is_worth_storing(session, task) && !add_task(results, session, task, true))
            return false;
    return true;
}
