#include "tuning/report/html.h"

#include <math.h>

enum { LEFT = 46, RIGHT = 14, TOP = 10, BOTTOM = 24, LABEL_HEIGHT = 16 };

static const char style_sheet[] =
    ":root{color-scheme:light dark;--ink:#1c2430;--soft:#5d6878;--rule:#dde2e9;--paper:#fff;"
    "--blue:#2563c9;--amber:#c26a00;--red:#c0322b}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e3e8ef;--soft:#9aa5b4;--rule:#333c49;--paper:#14181f;"
    "--blue:#6ea4ff;--amber:#f0a63c;--red:#ff7b72}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1120px;"
    "margin:2em auto;padding:0 1em;overflow-wrap:anywhere}\n"
    "h1{font-size:1.6em}h2{font-size:1.2em;margin-top:2em;padding-top:1em;border-top:1px solid var(--rule)}\n"
    "h3{font-size:1em;margin:1.4em 0 .2em}a{color:var(--blue)}.soft{color:var(--soft)}\n"
    "code,pre{font-size:13px}pre{white-space:pre-wrap;margin:.2em 0 1em;color:var(--red)}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.3em .6em;border-bottom:1px solid var(--rule);text-align:right;white-space:nowrap}\n"
    "th{color:var(--soft);font-weight:500}.left{text-align:left}td:first-child{white-space:normal;min-width:"
    "16em}\n"
    ".pair{width:140px}.pair div{height:6px;margin:2px 0;background:var(--blue)}\n"
    ".pair .before{background:var(--amber)}.plots{display:flex;flex-wrap:wrap;gap:.6em 1.2em}\n"
    "figure{margin:0;max-width:100%}figcaption{font-size:13px;font-weight:600}svg{max-width:100%;height:auto}"
    "\n"
    "text{font-size:11px;fill:var(--soft)}.grid{stroke:var(--rule)}.dot{fill:var(--soft);opacity:.45}\n"
    ".best{stroke:var(--blue);stroke-width:2;stroke-linecap:round}.bar{fill:var(--blue)}\n"
    "line.before{stroke:var(--amber);stroke-width:1.5;stroke-dasharray:5 4}.failed{fill:var(--red)}\n";

void tb_html_begin(FILE *page, const char *title)
{
    fprintf(page,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s</h1>\n",
            title, style_sheet, title);
}

void tb_html_end(FILE *page)
{
    fputs("</body>\n</html>\n", page);
}

void tb_html_text(FILE *page, const char *text)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c <= '>' && entities[*c])
            fputs(entities[*c], page);
        else
            fputc(*c < ' ' && *c != '\n' ? ' ' : *c, page);
}

static double across(const tb_plot *plot, double x)
{
    return LEFT + (plot->width - LEFT - RIGHT) * fmin(fmax(x / plot->x_most, 0), 1);
}

static double down(const tb_plot *plot, double y)
{
    return plot->height - BOTTOM - (plot->height - TOP - BOTTOM) * fmin(fmax(y / plot->y_most, 0), 1);
}

/* 1, 2 or 5 times a power of ten, for at most `ticks` steps up to `most`. */
static double tick_step(double most, double ticks)
{
    double least = most / ticks, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static const char *tick_text(double value, char text[32])
{
    snprintf(text, 32, value >= 1e4 ? "%gk" : "%g", value >= 1e4 ? value / 1e3 : value);
    return text;
}

void tb_plot_begin(const tb_plot *plot)
{
    char text[32];
    double height = plot->height + (plot->x_label ? LABEL_HEIGHT : 0);
    fputs("<figure><figcaption>", plot->page);
    tb_html_text(plot->page, plot->title);
    fprintf(plot->page,
            "</figcaption><svg role=\"img\" width=\"%g\" height=\"%g\" viewBox=\"0 0 %g %g\" aria-label=\"",
            plot->width, height, plot->width, height);
    tb_html_text(plot->page, plot->title);
    fputs("\">\n", plot->page);
    double step = tick_step(plot->y_most, plot->height / 32);
    for (int i = 0; step > 0 && isfinite(step) && i * step <= plot->y_most; i++) {
        tb_plot_line(plot, "grid", 0, i * step, plot->x_most, i * step);
        fprintf(plot->page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", LEFT - 6,
                down(plot, i * step) + 4, tick_text(i * step, text));
    }
}

static void centre_text(const tb_plot *plot, double x, double y, const char *text)
{
    fprintf(plot->page, "<text x=\"%.1f\" y=\"%g\" text-anchor=\"middle\">", across(plot, x), y);
    tb_html_text(plot->page, text);
    fputs("</text>\n", plot->page);
}

void tb_plot_end(const tb_plot *plot)
{
    if (plot->x_label)
        centre_text(plot, plot->x_most / 2, plot->height + LABEL_HEIGHT / 2.0, plot->x_label);
    fputs("</svg></figure>\n", plot->page);
}

void tb_plot_x_label(const tb_plot *plot, double x, const char *text)
{
    centre_text(plot, x, plot->height - BOTTOM + LABEL_HEIGHT, text);
}

void tb_plot_x_numbers(const tb_plot *plot)
{
    char text[32];
    double step = tick_step(plot->x_most, plot->width / 60);
    for (int i = 0; step > 0 && isfinite(step) && i * step <= plot->x_most; i++)
        tb_plot_x_label(plot, i * step, tick_text(i * step, text));
}

void tb_plot_dot(const tb_plot *plot, const char *style, double x, double y)
{
    fprintf(plot->page, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>", style, across(plot, x),
            down(plot, y));
}

void tb_plot_line(const tb_plot *plot, const char *style, double x1, double y1, double x2, double y2)
{
    fprintf(plot->page, "<line class=\"%s\" x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>\n", style,
            across(plot, x1), down(plot, y1), across(plot, x2), down(plot, y2));
}

void tb_plot_bar(const tb_plot *plot, double x1, double x2, double y)
{
    fprintf(plot->page, "<rect class=\"bar\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
            across(plot, x1) + 1, down(plot, y), across(plot, x2) - across(plot, x1) - 2,
            down(plot, 0) - down(plot, y));
}
