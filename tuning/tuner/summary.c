#include "tuning/tuner/session.h"

#include <math.h>
#include <string.h>

static const tb_trial *outcome_of(const tb_study *study)
{
    size_t index = study->winner != TB_NO_TRIAL ? study->winner : study->best;
    return index == TB_NO_TRIAL ? NULL : &study->trials[index];
}

/* INFINITY if the incumbent failed or was not timed. */
static double before_ms(const tb_study *study)
{
    size_t holder = tb_study_find(study, &study->incumbent);
    return holder == TB_NO_TRIAL ? INFINITY : study->trials[holder].ms;
}

static void print_row(const tb_study *study, int width)
{
    char problem[TB_PROBLEM_TEXT_BYTES], rate[TB_RATE_BYTES];
    const tb_trial *after = outcome_of(study);
    double before = before_ms(study);
    printf("%-*s %7.0f %6zu", width, tb_problem_text(&study->problem, problem), study->count,
           study->trial_count);
    if (!after) {
        puts(study->failure || study->trial_count ? "  failed"
             : study->is_left_out                 ? "  needs a larger budget"
                                                  : "  not reached");
        return;
    }
    if (isinf(before))
        printf(" %10s %10.4g %7s", "-", after->ms, "-");
    else
        printf(" %10.4g %10.4g %6.2fx", before, after->ms, before / after->ms);
    printf(" %16s  %s%s\n", tb_rate_text(&study->problem, after->ms, rate), after->config.family->name,
           tb_config_equal(&after->config, &study->incumbent) ? " (kept)" : "");
}

void tb_session_summarise(const tb_session *session)
{
    char text[TB_PROBLEM_TEXT_BYTES], rate[TB_RATE_BYTES];
    const tb_study *first = session->studies, *end = first + session->study_count;
    int width = 0;
    double before = 0, after = 0;
    for (const tb_study *study = first; study < end; study++)
        width = (int)fmax(width, (double)strlen(tb_problem_text(&study->problem, text)));
    printf("%-*s %7s %6s %10s %10s %7s %16s  %s\n", width, "shape", "count", "trials", "before ms",
           "after ms", "gain", "speed", "family");
    for (const tb_study *study = first; study < end; study++) {
        print_row(study, width);
        if (outcome_of(study) && !isinf(before_ms(study))) {
            before += study->count * before_ms(study);
            after += study->count * outcome_of(study)->ms;
        }
    }
    const tb_trial *best = outcome_of(first);
    if (session->study_count > 1 && after > 0)
        printf("%-*s %14s %10.4g %10.4g %6.2fx\n", width, "all calls", "", before, after, before / after);
    if (session->study_count == 1 && best)
        printf("Best: %.4g ms, %s: %s %s\n", best->ms, tb_rate_text(&first->problem, best->ms, rate),
               best->config.family->name, tb_config_text(&best->config, text));
}
