#include "tuning/report/report.h"

#include "base/array.h"
#include "tuning/cli/rate.h"
#include "tuning/report/html.h"
#include "tuning/util/memory.h"

#include <math.h>

enum { MOST_FAILURES = 100 };

static void write_problem(FILE *page, const tb_section *section)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    tb_html_text(page, tb_problem_text(&section->problem, text));
}

static void write_config(FILE *page, const tb_config *config)
{
    char text[TB_CONFIG_TEXT_BYTES];
    fprintf(page, "<code>%s %s</code>", config->family->name, tb_config_text(config, text));
}

static void write_gain(FILE *page, double before, double after)
{
    double longest = fmax(before, after);
    if (before > 0)
        fprintf(page,
                "<td>%.4g</td><td>%.4g</td><td>%.2f&times;</td><td class=\"pair\"><div class=\"before\" "
                "style=\"width:%.1f%%\"></div><div style=\"width:%.1f%%\"></div></td>",
                before, after, before / after, 100 * before / longest, 100 * after / longest);
    else
        fprintf(page, "<td>&ndash;</td><td>%.4g</td><td>&ndash;</td><td></td>", after);
}

static void begin_row(FILE *page, const tb_summary *summary, double calls, double ms)
{
    fprintf(page, "</td><td>%.0f</td><td>%.1f%%</td>", calls, tb_summary_percent(summary, ms));
}

/* Takes ownership of the text. */
static void write_owned(FILE *page, const char *before, char *text, const char *after)
{
    fputs(before, page);
    tb_html_text(page, text);
    fputs(after, page);
    free(text);
}

/* `anchor` is the number of the shape's plots, or SIZE_MAX. */
static void write_row(FILE *page, const tb_summary *summary, const tb_shape_report *shape, size_t anchor)
{
    char speed[TB_RATE_BYTES], text[TB_PROBLEM_TEXT_BYTES];
    const tb_section *section = shape->section;
    double ms = tb_report_ms(shape->best);
    fputs("<tr><td class=\"left\">", page);
    if (anchor != SIZE_MAX)
        fprintf(page, "<a href=\"#shape-%zu\">", anchor);
    write_owned(page, "", tb_group_label(tb_problem_text(&section->problem, text), shape->shapes),
                anchor != SIZE_MAX ? "</a>" : "");
    begin_row(page, summary, shape->calls, shape->before_ms);
    fprintf(page, "<td>%zu</td>", shape->trials);
    write_gain(page, shape->before ? tb_report_ms(shape->before) : 0, ms);
    fprintf(page, "<td>%s</td><td class=\"left\">%s%s</td></tr>\n",
            tb_speed_text(&section->device, &section->problem, ms, speed), shape->best->config.family->name,
            tb_shape_remark(shape));
}

static void begin_table(FILE *page)
{
    fputs("<div class=\"scroll\"><table>\n<tr><th class=\"left\">shape</th><th>calls</th><th>share</th>"
          "<th>trials</th><th>before ms</th><th>after ms</th><th>gain</th><th></th><th>speed</th>"
          "<th class=\"left\">family</th></tr>\n",
          page);
}

static void write_totals(FILE *page, const tb_summary *summary)
{
    for (const tb_untimed_shape *shape = summary->untimed; shape < summary->untimed + summary->untimed_count;
         shape++) {
        write_owned(page, "<tr><td class=\"left\">", tb_group_label(shape->text, shape->shapes), "");
        begin_row(page, summary, shape->calls, shape->ms);
        fprintf(page, "<td>0</td><td colspan=\"6\" class=\"left soft\">%s</td></tr>\n",
                shape->has_failed ? "failed" : "not timed");
    }
    if (summary->count > 1 && summary->after_ms > 0 && !summary->is_survey) {
        fputs("<tr><td class=\"left\"><b>all calls</b></td><td></td><td></td><td></td>", page);
        write_gain(page, summary->before_ms, summary->after_ms);
        fputs("<td></td><td></td></tr>\n", page);
    }
}

/* The plots of a device's shapes are numbered from `first_anchor`. */
static void write_summary(FILE *page, const tb_summary *summary, size_t first_anchor, size_t detailed)
{
    size_t rows = tb_summary_rows(summary);
    write_owned(page, "<h2>", tb_format("%s", summary->shapes[0].section->device.name), "</h2>\n");
    write_owned(page, "<p><b>", tb_summary_verdict(summary), "</b></p>\n");
    begin_table(page);
    for (size_t i = 0; i < rows; i++)
        write_row(page, summary, &summary->shapes[i], i < detailed ? first_anchor + i : SIZE_MAX);
    write_totals(page, summary);
    write_owned(page, "</table></div>\n<p>", tb_summary_omissions(summary), "</p>\n");
    if (rows == summary->count)
        return;
    fprintf(page, "<details><summary>%zu more rows</summary>\n", summary->count - rows);
    begin_table(page);
    for (size_t i = rows; i < summary->count; i++)
        write_row(page, summary, &summary->shapes[i], i < detailed ? first_anchor + i : SIZE_MAX);
    fputs("</table></div></details>\n", page);
}

static void write_legend(FILE *page, size_t count, size_t detailed)
{
    fputs("<p class=\"soft\">Amber is the config that the library chose before tuning, and blue the best. In "
          "the plots, each dot is a candidate, red if it failed.",
          page);
    if (detailed < count)
        fprintf(page, " The %zu shapes that take the most time are plotted; --details sets their number.",
                detailed);
    fputs("</p>\n", page);
}

static void write_details(FILE *page, const tb_shape_report *shape, size_t index)
{
    const tb_section *section = shape->section;
    json_t *tuning = json_object_get(section->extra, "tuning");
    const char *strategy = json_string_value(json_object_get(tuning, "strategy"));
    fprintf(page, "<h2 id=\"shape-%zu\">", index);
    write_problem(page, section);
    char *facts = tb_format("%s, %zu trials%s%s%s%s%.10s", section->device.name, shape->trials,
                            strategy ? ", strategy " : "", strategy ? strategy : "",
                            json_is_true(json_object_get(tuning, "interrupted")) ? ", interrupted" : "",
                            *section->stamp.utc ? ", " : "", section->stamp.utc);
    fputs("</h2>\n<p class=\"soft\">", page);
    tb_html_text(page, facts);
    free(facts);
    fputs("</p>\n<p>Best: ", page);
    write_config(page, &shape->best->config);
    if (shape->before && shape->before != shape->best) {
        fputs("<br>Before: ", page);
        write_config(page, &shape->before->config);
    }
    fputs("</p>\n", page);
    tb_report_plot_search(page, shape);
    tb_report_plot_parameters(page, shape);
}

static void write_failure(FILE *page, const tb_section *section, const tb_result *result)
{
    char *first_line =
        tb_format("%.*s", (int)fmin((double)strcspn(result->failure, "\n"), 120), result->failure);
    fputs("<details><summary>", page);
    tb_html_text(page, first_line);
    fputs("</summary>", page);
    write_problem(page, section);
    fputs("<br>", page);
    if (result->config.family)
        write_config(page, &result->config);
    fputs("<pre>", page);
    tb_html_text(page, result->failure);
    fputs("</pre></details>\n", page);
    free(first_line);
}

static void write_failures(FILE *page, const tb_results *results)
{
    size_t failures = 0, trials = 0;
    fputs("<h2>Failures</h2>\n", page);
    for (const tb_section *s = results->sections; s < results->sections + results->section_count; s++)
        for (size_t i = 0; i < s->result_count; i++, trials++)
            if (s->results[i].failure && failures++ < MOST_FAILURES)
                write_failure(page, s, &s->results[i]);
    fprintf(page, "<p class=\"soft\">%zu of %zu trials failed%s.</p>\n", failures, trials,
            failures > MOST_FAILURES ? "; the result files list them all" : "");
}

/* Returns the number of devices that have a usable result. Their summaries are malloc'd. */
static size_t summarise_devices(const tb_results *results, tb_summary **summaries)
{
    size_t count = 0;
    for (const tb_section *s = results->sections; s < results->sections + results->section_count; s++) {
        size_t i = 0;
        while (i < count && strcmp((*summaries)[i].shapes[0].section->device.name, s->device.name) != 0)
            i++;
        if (i == count && tb_section_best(s))
            tb_summary_open(TB_APPEND(*summaries, count), results, s->device.name);
    }
    return count;
}

size_t tb_report_write(FILE *page, const tb_results *results, size_t detailed)
{
    tb_summary *summaries = NULL;
    size_t devices = summarise_devices(results, &summaries), count = 0;
    tb_html_begin(page, "TuneBLAS tuning report");
    for (size_t i = 0; i < devices; count += summaries[i++].count)
        write_summary(page, &summaries[i], count, detailed);
    write_legend(page, count, detailed);
    write_failures(page, results);
    for (size_t i = 0, anchor = 0; i < devices; anchor += summaries[i++].count)
        for (size_t j = 0; j < summaries[i].count && j < detailed; j++)
            write_details(page, &summaries[i].shapes[j], anchor + j);
    tb_html_end(page);
    for (size_t i = 0; i < devices; i++)
        tb_summary_close(&summaries[i]);
    free(summaries);
    return count;
}
