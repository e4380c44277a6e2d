#include "tuning/report/summary.h"

#include "base/array.h"
#include "base/text.h"
#include "tuning/util/memory.h"

#include <math.h>

enum { MOST_ROWS = 20, SENTENCE_BYTES = 512, DURATION_BYTES = 32 };

double tb_report_ms(const tb_result *result)
{
    return fmax(result->time_ms, 1e-6);
}

/* Files come from strangers, so a number is kept where sums and products of it stay finite. */
static double number(const json_t *object, const char *key, double absent)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? fmin(fmax(json_number_value(value), 0), 1e18) : absent;
}

static tb_shape_report shape_report_of(const tb_section *section, const json_t *tuning)
{
    const json_t *group = json_object_get(tuning, "group");
    double count = number(tuning, "count", 1), weight = number(group, "weight", count);
    tb_shape_report shape = {section, tb_section_best(section), .trials = tb_section_trials(section),
                             .shapes = number(group, "shapes", 1), .calls = number(group, "count", count)};
    for (const tb_result *r = section->results; r < section->results + section->result_count; r++)
        if (tb_result_is_usable(r) && json_is_true(json_object_get(r->extra, "incumbent")))
            shape.before = r;
    shape.is_searched = !json_is_false(json_object_get(tuning, "searched"));
    double before = fmin(tb_report_ms(shape.before ? shape.before : shape.best), 1e12);
    shape.before_ms = weight * before;
    shape.after_ms = shape.before_ms - fmin(number(group, "served_weight", weight), weight) *
                                           fmax(before - tb_report_ms(shape.best), 0);
    return shape;
}

static void add_to(tb_shape_total *total, double shapes, double ms)
{
    total->shapes += shapes;
    total->ms += ms;
}

static void add_shape(tb_summary *summary, const tb_section *section, const json_t *tuning)
{
    tb_shape_report shape = shape_report_of(section, tuning);
    const char *strategy = json_string_value(json_object_get(tuning, "strategy"));
    bool is_survey = section->kind == TB_SECTION_SURVEYED || (strategy && !strcmp(strategy, "configs"));
    bool is_improved = !is_survey && shape.best != shape.before;
    summary->is_survey = is_survey && (summary->is_survey || !summary->count);
    summary->is_interrupted |= json_is_true(json_object_get(tuning, "interrupted"));
    *TB_APPEND(summary->shapes, summary->count) = shape;
    add_to(shape.is_searched || is_improved || is_survey ? &summary->searched : &summary->unsearched,
           shape.shapes, shape.before_ms);
    if (is_improved)
        add_to(&summary->improved, shape.shapes, shape.before_ms);
    summary->after_ms += shape.after_ms - shape.before_ms;
}

static void add_untimed(tb_summary *summary, const json_t *untimed)
{
    const json_t *heaviest = json_object_get(untimed, "heaviest");
    add_to(&summary->unsearched, number(untimed, "shapes", 0), number(untimed, "ms", 0));
    add_to(&summary->negligible, number(untimed, "negligible_shapes", 0),
           number(untimed, "negligible_ms", 0));
    for (size_t i = 0; i < json_array_size(heaviest); i++) {
        const json_t *shape = json_array_get(heaviest, i);
        const char *text = json_string_value(json_object_get(shape, "shape"));
        if (text)
            *TB_APPEND(summary->untimed, summary->untimed_count) =
                (tb_untimed_shape){text, number(shape, "shapes", 1), number(shape, "count", 1),
                                   number(shape, "ms", 0), json_is_true(json_object_get(shape, "failed"))};
    }
}

static int heaviest_first(const void *a, const void *b)
{
    const tb_shape_report *x = a, *y = b;
    int order = TB_ORDER(y->before_ms, x->before_ms);
    return order ? order : TB_ORDER(x->section, y->section);
}

void tb_summary_open(tb_summary *summary, const tb_results *results, const char *device_name)
{
    *summary = (tb_summary){0};
    for (const tb_section *s = results->sections; s < results->sections + results->section_count; s++) {
        const json_t *tuning = json_object_get(s->extra, "tuning");
        if (strcmp(s->device.name, device_name) != 0)
            continue;
        if (tb_section_best(s))
            add_shape(summary, s, tuning);
        add_untimed(summary, json_object_get(tuning, "untimed"));
        summary->needed_budget = fmax(summary->needed_budget, number(tuning, "needed_budget", 0));
    }
    summary->before_ms = summary->searched.ms + summary->unsearched.ms + summary->negligible.ms;
    summary->after_ms += summary->before_ms;
    if (summary->count)
        qsort(summary->shapes, summary->count, sizeof *summary->shapes, heaviest_first);
}

void tb_summary_close(tb_summary *summary)
{
    free(summary->shapes);
    free(summary->untimed);
}

double tb_summary_percent(const tb_summary *summary, double ms)
{
    return summary->before_ms > 0 ? 100 * ms / summary->before_ms : 0;
}

size_t tb_summary_rows(const tb_summary *summary)
{
    if (summary->count <= MOST_ROWS)
        return summary->count;
    size_t rows = MOST_ROWS;
    while (rows > MOST_ROWS / 2 && tb_summary_percent(summary, summary->shapes[rows - 1].before_ms) < 0.5)
        rows--;
    return rows;
}

const char *tb_shape_remark(const tb_shape_report *shape)
{
    return shape->best != shape->before ? "" : shape->is_searched ? " (kept)" : " (kept), not searched";
}

char *tb_group_label(const char *problem_text, double shapes)
{
    return shapes > 1 ? tb_format("%s +%.0f similar", problem_text, shapes - 1)
                      : tb_format("%s", problem_text);
}

static const char *duration_text(double ms, char text[DURATION_BYTES])
{
    snprintf(text, DURATION_BYTES, ms < 1e4 ? "%.4g ms" : "%.1f s", ms < 1e4 ? ms : ms / 1e3);
    return text;
}

/* "12 shapes (34% of the time)" */
static void append_total(const tb_summary *summary, tb_shape_total total, const char *kind, char *text)
{
    double percent = tb_summary_percent(summary, total.ms);
    tb_append(text, SENTENCE_BYTES, "%.0f %sshape%s", total.shapes, kind, total.shapes == 1 ? "" : "s");
    if (total.shapes < summary->searched.shapes + summary->unsearched.shapes + summary->negligible.shapes)
        tb_append(text, SENTENCE_BYTES, " (%.*f%% of the time)", percent < 10 || percent > 99, percent);
}

static void append_gain(const tb_summary *summary, char *text)
{
    char before[DURATION_BYTES], after[DURATION_BYTES];
    if (summary->after_ms > 0 && summary->after_ms < summary->before_ms)
        tb_append(text, SENTENCE_BYTES,
                  "The calls are %.*fx as fast, at %s instead of %s: faster configs were found for ",
                  summary->before_ms < 1.01 * summary->after_ms ? 3 : 2,
                  summary->before_ms / summary->after_ms, duration_text(summary->after_ms, after),
                  duration_text(summary->before_ms, before));
    else
        tb_append(text, SENTENCE_BYTES,
                  "The library's own choice failed or was not timed, so the gain is unknown: "
                  "configs were found for ");
    append_total(summary, summary->improved, "", text);
}

char *tb_summary_verdict(const tb_summary *summary)
{
    char text[SENTENCE_BYTES] = "";
    if (summary->is_interrupted)
        tb_append(text, sizeof text, "The run did not finish, so its times are unconfirmed. ");
    if (summary->is_survey) {
        tb_append(text, sizeof text, "The given configs were timed on ");
        append_total(summary, summary->searched, "", text);
    } else if (summary->improved.shapes > 0) {
        append_gain(summary, text);
    } else if (summary->searched.shapes > 0) {
        tb_append(text, sizeof text, "Nothing was gained: the library's own choice was the fastest for ");
        append_total(summary, summary->searched, "searched ", text);
    } else {
        tb_append(text, sizeof text, "Nothing was gained: no shape had enough trials to count as searched");
    }
    return tb_format("%s.", text);
}

char *tb_summary_omissions(const tb_summary *summary)
{
    char text[SENTENCE_BYTES] = "";
    if (summary->unsearched.shapes > 0) {
        tb_append(text, sizeof text, summary->is_survey ? "Not timed: " : "Not searched: ");
        append_total(summary, summary->unsearched, "", text);
        if (summary->needed_budget > 0)
            tb_append(text, sizeof text, ", which would need about --budget %.0f", summary->needed_budget);
        tb_append(text, sizeof text, ".");
    }
    if (summary->negligible.shapes > 0) {
        tb_append(text, sizeof text, "%sSkipped as negligible: ", *text ? " " : "");
        append_total(summary, summary->negligible, "", text);
        tb_append(text, sizeof text, ".");
    }
    return tb_format("%s", text);
}
