/* Leaves out shapes when the budget is short. Spread over too many, it would time every incumbent and improve
 * none. */
#include "tuning/tuner/session.h"

#include <math.h>

enum { FEWEST_CALLS = 24, FEWEST_SHAPES = 8 };

/* The ratio of measured to guessed time, on the largest shape that has been timed. Until there is one, a GPU
 * is assumed to be fast, because the fastest beat the guess many times over. */
static double guess_correction(const tb_session *session)
{
    const double launch_bound_ms = 0.1;
    double correction = tb_device_is_cpu(&session->settings.target.device) ? 1 : 0.1, heaviest = 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        double guess = tb_task_guess_ms(task);
        if (task->best != TB_NO_TRIAL && guess > heaviest && tb_task_ms(task) > launch_bound_ms) {
            heaviest = guess;
            correction = tb_task_ms(task) / guess;
        }
    }
    return correction;
}

void tb_session_fit_budget(tb_session *session)
{
    tb_task *first = session->tasks, *end = first + session->task_count, *lightest = first;
    double correction = guess_correction(session),
           ms_per_pass = 1e3 * tb_phase_seconds(session) / FEWEST_CALLS;
    double ms_left = ms_per_pass, workload = 0;
    for (const tb_task *task = first; task < end; task++) {
        workload += task->count * tb_task_guess_ms(task);
        if (task->has_begun)
            ms_left -= task->best == TB_NO_TRIAL ? correction * tb_task_guess_ms(task) : tb_task_ms(task);
    }
    for (tb_task *task = first; task < end; task++) {
        double ms = correction * tb_task_guess_ms(task);
        /* Only a shape that dominates the workload may take most of the budget. One under 1 ms always stays.
         */
        double part = fmax(task->count * tb_task_guess_ms(task) / workload, 1.0 / FEWEST_SHAPES);
        task->is_left_out = !task->has_begun && ms > fmax(fmin(ms_left, part * ms_per_pass), 1);
        ms_left -= task->has_begun || task->is_left_out ? 0 : ms;
        lightest = tb_task_guess_ms(task) < tb_task_guess_ms(lightest) ? task : lightest;
    }
    lightest->is_left_out = false;
}
