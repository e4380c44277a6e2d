/* Progress on stderr: a bar that is redrawn on a terminal, plain lines anywhere else. */
#include "tuning/tuner/session.h"

#include "base/text.h"
#include "tuning/cli/progress_bar.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <string.h>

enum { LINE_BYTES = 256 };
enum { MOST_FAILURES_SHOWN = 20, MOST_FAILURES_IN_FULL = 3, FAILURE_COLUMNS = 200 };

void tb_progress_clear(const tb_session *session)
{
    if (session->progress.is_terminal)
        tb_progress_bar_clear();
}

void tb_progress_note(tb_session *session, const char *format, ...)
{
    va_list arguments;
    tb_progress_clear(session);
    va_start(arguments, format);
    tb_vprint(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

/* For several shapes: how much faster the whole workload has become. */
static void append_best(const tb_session *session, char line[LINE_BYTES])
{
    char rate[TB_RATE_BYTES];
    const tb_task *first = session->tasks;
    double before = 0, after = 0;
    if (session->task_count == 1 && first->best != TB_NO_TRIAL)
        tb_append(line, LINE_BYTES, ", best %.4g ms, %s", tb_task_ms(first),
                  tb_speed_text(first->device, &first->problem, tb_task_ms(first), rate));
    for (const tb_task *task = first; task < first + session->task_count; task++) {
        size_t incumbent = task->has_begun ? tb_task_find(task, &task->incumbent) : TB_NO_TRIAL;
        if (incumbent != TB_NO_TRIAL && !task->trials[incumbent].failure) {
            before += task->group.weight * task->trials[incumbent].ms;
            after += task->group.weight * tb_task_ms(task);
        }
    }
    if (session->task_count > 1 && after > 0)
        tb_append(line, LINE_BYTES, ", best %.2fx", before / after);
}

void tb_progress_show(tb_session *session, const char *phase, double part)
{
    tb_progress *progress = &session->progress;
    double elapsed = tb_session_elapsed(session), budget = session->settings.budget;
    if (phase == progress->last_phase && elapsed < progress->last_shown + (progress->is_terminal ? 0.1 : 1))
        return;
    progress->last_phase = phase;
    progress->last_shown = elapsed;
    part =
        fmin(fmax(session->phase_count > 1 || session->phase.until < budget ? 0 : part, elapsed / budget), 1);
    char line[LINE_BYTES] = "";
    if (!progress->is_terminal) {
        append_best(session, line);
        fprintf(stderr, "progress: %.1f/%.0f s, %s, %zu trials, %zu builds%s\n", elapsed,
                ceil(isfinite(budget) ? budget : elapsed / (part > 0 ? part : 0.01) + 1e-9), phase,
                session->trial_count, tb_worker_pool_load_of(session->workers).builds_done, line);
        return;
    }
    tb_append(line, sizeof line, "%s", phase);
    if (part > 0 && part < 1)
        tb_append(line, sizeof line, ", %.0f s left", elapsed * (1 - part) / part);
    append_best(session, line);
    tb_append(line, sizeof line, ", %zu trials", session->trial_count);
    if (session->failure_count)
        tb_append(line, sizeof line, " (%zu failed)", session->failure_count);
    tb_progress_bar_draw(part, line);
}

/* A config that fails does so on many shapes, and is shown for the first only. */
static void show_failure(tb_session *session, const tb_task *task, const tb_trial *trial)
{
    char config[TB_CONFIG_TEXT_BYTES], problem[TB_PROBLEM_TEXT_BYTES];
    tb_hash_map *shown = &session->progress.failures_shown;
    uint64_t key = tb_hash_text(tb_config_text(&trial->config, config), (uintptr_t)trial->config.family);
    if (shown->count >= MOST_FAILURES_SHOWN || tb_hash_map_get(shown, key, NULL))
        return;
    tb_hash_map_put(shown, key, 0);
    tb_progress_note(session, "%7.1f s  %s %s failed on %s\n           %.*s", trial->when,
                     trial->config.family->name, config, tb_problem_text(&task->problem, problem),
                     shown->count <= MOST_FAILURES_IN_FULL ? TB_FAILURE_BYTES : FAILURE_COLUMNS,
                     trial->failure);
}

void tb_progress_trial(tb_session *session, const tb_task *task)
{
    char config[TB_CONFIG_TEXT_BYTES], rate[TB_RATE_BYTES];
    size_t index = task->trial_count - 1;
    const tb_trial *trial = &task->trials[index];
    if (trial->failure) {
        show_failure(session, task, trial);
    } else if (index == task->best && session->task_count == 1 && !session->phase.is_strict &&
               !session->progress.is_terminal) {
        tb_progress_note(session, "%7.1f s  trial %zu: %.4g ms, %s: %s %s", trial->when, index + 1, trial->ms,
                         tb_speed_text(task->device, &task->problem, trial->ms, rate),
                         trial->config.family->name, tb_config_text(&trial->config, config));
    }
}
