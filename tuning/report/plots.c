/* One shape's plots. Speed always runs upwards or to the right. */
#include "tuning/report/report.h"

#include "base/random.h"
#include "tuning/cli/rate.h"
#include "tuning/report/html.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { WIDE = 540, TALL = 240, NARROW = 260, SHORT = 150, VALUE_WIDTH = 30 };
enum { BINS = 20, MOST_DOTS = 1000, MOST_STRIP_DOTS = 200 };

static const double HEADROOM = 1.05;

static double speed_of(const tb_shape_report *shape, const tb_result *result)
{
    return tb_result_is_usable(result)
               ? tb_speed(&shape->section->device, &shape->section->problem, tb_report_ms(result))
               : 0;
}

static double seconds_of(const tb_result *result)
{
    return json_number_value(json_object_get(result->extra, "seconds"));
}

/* Other tuners' files and the store's do not say when each trial ended. */
static bool has_timestamps(const tb_section *section)
{
    for (size_t i = 0; i < section->result_count; i++)
        if (seconds_of(&section->results[i]) <= (i ? seconds_of(&section->results[i - 1]) - 1 : 0))
            return false;
    return true;
}

static void plot_curve(FILE *page, const tb_shape_report *shape, const char *title)
{
    const tb_section *section = shape->section;
    size_t count = section->result_count, stride = 1 + count / MOST_DOTS;
    bool is_timed = has_timestamps(section);
    double end = is_timed ? seconds_of(&section->results[count - 1]) : (double)count, best = 0, since = 0;
    tb_plot plot = {page,
                    WIDE,
                    TALL,
                    title,
                    is_timed ? "seconds into the run" : "candidate",
                    1.02 * end,
                    HEADROOM * speed_of(shape, shape->best)};
    tb_plot_begin(&plot);
    tb_plot_x_numbers(&plot);
    if (shape->before)
        tb_plot_line(&plot, "before", 0, speed_of(shape, shape->before), end, speed_of(shape, shape->before));
    for (size_t i = 0; i < count; i++) {
        const tb_result *result = &section->results[i];
        double x = is_timed ? seconds_of(result) : (double)i + 1, y = speed_of(shape, result);
        if (result->config.family && (i % stride == 0 || y > best))
            tb_plot_dot(&plot, result->failure ? "failed" : "dot", x, y);
        if (y > best && best > 0) {
            tb_plot_line(&plot, "best", since, best, x, best);
            tb_plot_line(&plot, "best", x, best, x, y);
        }
        since = y > best ? x : since;
        best = fmax(best, y);
    }
    tb_plot_line(&plot, "best", since, best, end, best);
    tb_plot_end(&plot);
}

static void plot_spread(FILE *page, const tb_shape_report *shape)
{
    const tb_section *section = shape->section;
    double counts[BINS] = {0}, tallest = 0, best = speed_of(shape, shape->best), width = 100.0 / BINS;
    for (const tb_result *r = section->results; r < section->results + section->result_count; r++)
        if (tb_result_is_usable(r))
            tallest = fmax(tallest, ++counts[(int)fmin(BINS * speed_of(shape, r) / best, BINS - 1)]);
    tb_plot plot = {page,
                    WIDE,
                    TALL,
                    "Spread: number of candidates",
                    "% of the winner's speed",
                    100,
                    HEADROOM * fmax(tallest, 4)};
    tb_plot_begin(&plot);
    tb_plot_x_numbers(&plot);
    for (int i = 0; i < BINS; i++)
        if (counts[i] > 0)
            tb_plot_bar(&plot, i * width, (i + 1) * width, counts[i]);
    if (shape->before) {
        double x = 100 * speed_of(shape, shape->before) / best;
        tb_plot_line(&plot, "before", x, 0, x, plot.y_most);
    }
    tb_plot_end(&plot);
}

void tb_report_plot_search(FILE *page, const tb_shape_report *shape)
{
    char *title =
        tb_format("Best so far: %s", tb_speed_unit(&shape->section->device, &shape->section->problem));
    fputs("<div class=\"plots\">\n", page);
    plot_curve(page, shape, title);
    plot_spread(page, shape);
    fputs("</div>\n", page);
    free(title);
}

/* What a strip plot sorts candidates by: their family, or one parameter of the winner's family. */
enum { BY_FAMILY = -1 };

static int group_of(const tb_shape_report *shape, const tb_result *result, int param)
{
    const tb_family *family = result->config.family;
    if (!tb_result_is_usable(result) || (param != BY_FAMILY && family != shape->best->config.family))
        return -1;
    int group = 0;
    while (group < TB_MAX_VALUES &&
           (param == BY_FAMILY ? shape->section->problem.op->families[group] != family
                               : family->params[param].values[group] != result->config.values[param]))
        group++;
    return group < TB_MAX_VALUES ? group : -1;
}

static void plot_strip(const tb_plot *plot, const tb_shape_report *shape, int param, int group, double x)
{
    const tb_section *section = shape->section;
    size_t stride = 1 + section->result_count / MOST_STRIP_DOTS;
    tb_random jitter = {0};
    for (size_t i = 0; i < section->result_count; i += stride)
        if (group_of(shape, &section->results[i], param) == group)
            tb_plot_dot(plot, "dot", x + 0.5 * (tb_random_unit(&jitter) - 0.5),
                        speed_of(shape, &section->results[i]));
    char *label = param == BY_FAMILY
                      ? tb_format("%s", section->problem.op->families[group]->name)
                      : tb_format("%d", shape->best->config.family->params[param].values[group]);
    tb_plot_x_label(plot, x, label);
    free(label);
}

/* Returns whether there was more than one value to compare. */
static bool plot_strips(FILE *page, const tb_shape_report *shape, int param)
{
    const tb_section *section = shape->section;
    double tops[TB_MAX_VALUES] = {0}, groups = 0, x = 0.5;
    for (const tb_result *r = section->results; r < section->results + section->result_count; r++) {
        int group = group_of(shape, r, param);
        if (group < 0)
            continue;
        groups += tops[group] == 0;
        tops[group] = fmax(tops[group], speed_of(shape, r));
    }
    if (groups < 2)
        return false;
    bool is_crowded = groups * VALUE_WIDTH * (param == BY_FAMILY ? 1.6 : 1) > NARROW - 50;
    tb_plot plot = {page,
                    is_crowded ? WIDE : NARROW,
                    SHORT,
                    param == BY_FAMILY ? "family" : shape->best->config.family->params[param].name,
                    .x_most = groups,
                    .y_most = HEADROOM * speed_of(shape, shape->best)};
    tb_plot_begin(&plot);
    for (int group = 0; group < TB_MAX_VALUES; group++)
        if (tops[group] > 0) {
            plot_strip(&plot, shape, param, group, x);
            tb_plot_line(&plot, "best", x - 0.35, tops[group], x + 0.35, tops[group]);
            x++;
        }
    tb_plot_end(&plot);
    return true;
}

void tb_report_plot_parameters(FILE *page, const tb_shape_report *shape)
{
    const tb_family *family = shape->best->config.family;
    bool any = false;
    fprintf(page, "<h3>Effect of each parameter of %s, in %s</h3>\n<div class=\"plots\">\n", family->name,
            tb_speed_unit(&shape->section->device, &shape->section->problem));
    for (int param = BY_FAMILY; param < (int)family->param_count; param++)
        any |= plot_strips(page, shape, param);
    fputs(any ? "</div>\n" : "<p class=\"soft\">No parameter had more than one value.</p></div>\n", page);
}
