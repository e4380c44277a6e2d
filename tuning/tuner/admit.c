/* A budget spread over more than it can call many times would time every incumbent and improve none. */
#include "tuning/tuner/session.h"

#include <math.h>

enum { FEWEST_CALLS = 24, FEWEST_SHAPES = 8 };

/* True times over guessed ones, from the heaviest shape that has a time. Until then a GPU gets the benefit of
 * the doubt: the fastest are many times faster than the guess. */
static double pace_of(const tb_session *session)
{
    const double launch_bound_ms = 0.1;
    double pace = tb_device_is_cpu(&session->settings.target.device) ? 1 : 0.1, heaviest = 0;
    for (const tb_study *study = session->studies; study < session->studies + session->study_count; study++) {
        double guess = tb_study_guess_ms(study);
        if (study->best != TB_NO_TRIAL && guess > heaviest && tb_study_ms(study) > launch_bound_ms) {
            heaviest = guess;
            pace = tb_study_ms(study) / guess;
        }
    }
    return pace;
}

void tb_session_admit(tb_session *session)
{
    tb_study *first = session->studies, *end = first + session->study_count, *lightest = first;
    double pace = pace_of(session), room = 1e3 * session->settings.budget / FEWEST_CALLS;
    double ms_left = room, workload = 0;
    for (const tb_study *study = first; study < end; study++) {
        workload += study->count * tb_study_guess_ms(study);
        if (study->has_begun)
            ms_left -= study->best == TB_NO_TRIAL ? pace * tb_study_guess_ms(study) : tb_study_ms(study);
    }
    for (tb_study *study = first; study < end; study++) {
        double ms = pace * tb_study_guess_ms(study);
        /* Only a shape that dominates may take most of the room. What costs next to nothing needs none. */
        double part = fmax(study->count * tb_study_guess_ms(study) / workload, 1.0 / FEWEST_SHAPES);
        study->is_left_out = !study->has_begun && ms > fmax(fmin(ms_left, part * room), 1);
        ms_left -= study->has_begun || study->is_left_out ? 0 : ms;
        lightest = tb_study_guess_ms(study) < tb_study_guess_ms(lightest) ? study : lightest;
    }
    lightest->is_left_out = false;
}
