/* The closing table: the verdict, the shapes that matter, and what was left out. */
#include "tuning/tuner/session.h"

#include "tuning/report/summary.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *label_of(const tb_shape_report *shape)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    return tb_group_label(tb_problem_text(&shape->section->problem, text), shape->shapes);
}

static int label_width(const tb_summary *summary, size_t rows)
{
    size_t width = strlen("100000 more shapes");
    for (size_t i = 0; i < rows + summary->untimed_count; i++) {
        char *label =
            i < rows ? label_of(&summary->shapes[i])
                     : tb_group_label(summary->untimed[i - rows].text, summary->untimed[i - rows].shapes);
        width = strlen(label) > width ? strlen(label) : width;
        free(label);
    }
    return (int)width;
}

/* Takes ownership of the label. */
static void begin_row(const tb_summary *summary, int width, char *label, double calls, double ms)
{
    printf("%-*s %7.0f %5.1f%%", width, label, calls, tb_summary_percent(summary, ms));
    free(label);
}

static void print_row(const tb_summary *summary, const tb_shape_report *shape, int width)
{
    char speed[TB_RATE_BYTES];
    double after = tb_report_ms(shape->best);
    begin_row(summary, width, label_of(shape), shape->calls, shape->before_ms);
    if (shape->before)
        printf(" %6zu %10.4g %10.4g %6.2fx", shape->trials, tb_report_ms(shape->before), after,
               tb_report_ms(shape->before) / after);
    else
        printf(" %6zu %10s %10.4g %7s", shape->trials, "-", after, "-");
    printf(" %16s  %s%s\n", tb_speed_text(&shape->section->device, &shape->section->problem, after, speed),
           shape->best->config.family->name, tb_shape_remark(shape));
}

static void print_rest(const tb_summary *summary, size_t rows, int width)
{
    tb_shape_report rest = {0};
    for (const tb_shape_report *shape = summary->shapes + rows; shape < summary->shapes + summary->count;
         shape++) {
        rest.shapes += shape->shapes;
        rest.calls += shape->calls;
        rest.trials += shape->trials;
        rest.before_ms += shape->before_ms;
        rest.after_ms += shape->after_ms;
    }
    if (!(rest.after_ms > 0))
        return;
    begin_row(summary, width, tb_format("%.0f more shapes", rest.shapes), rest.calls, rest.before_ms);
    printf(" %6zu %21s %6.2fx\n", rest.trials, "", rest.before_ms / rest.after_ms);
}

static void print_table(const tb_summary *summary)
{
    size_t rows = tb_summary_rows(summary);
    int width = label_width(summary, rows);
    printf("%-*s %7s %6s %6s %10s %10s %7s %16s  %s\n", width, "shape", "count", "share", "trials",
           "before ms", "after ms", "gain", "speed", "family");
    for (size_t i = 0; i < rows; i++)
        print_row(summary, &summary->shapes[i], width);
    print_rest(summary, rows, width);
    for (const tb_untimed_shape *shape = summary->untimed; shape < summary->untimed + summary->untimed_count;
         shape++) {
        begin_row(summary, width, tb_group_label(shape->text, shape->shapes), shape->calls, shape->ms);
        printf(" %6d  %s\n", 0,
               shape->has_failed            ? "failed"
               : summary->needed_budget > 0 ? "needs a larger budget"
                                            : "not reached");
    }
}

static void print_best(const tb_shape_report *shape)
{
    char speed[TB_RATE_BYTES], config[TB_CONFIG_TEXT_BYTES];
    double ms = tb_report_ms(shape->best);
    printf("Best: %.4g ms, %s: %s %s\n", ms,
           tb_speed_text(&shape->section->device, &shape->section->problem, ms, speed),
           shape->best->config.family->name, tb_config_text(&shape->best->config, config));
}

void tb_session_print_table(const tb_session *session, const tb_results *trials)
{
    tb_summary summary;
    tb_summary_open(&summary, trials, session->settings.target.device.name);
    char *verdict = tb_summary_verdict(&summary), *omissions = tb_summary_omissions(&summary);
    printf("%s\n\n", verdict);
    print_table(&summary);
    putchar('\n');
    if (session->task_count == 1 && summary.count == 1)
        print_best(&summary.shapes[0]);
    if (*omissions)
        puts(omissions);
    free(verdict);
    free(omissions);
    tb_summary_close(&summary);
}
