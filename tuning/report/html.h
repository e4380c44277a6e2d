/* Pieces of a page that needs no other file and no script. */
#ifndef TB_HTML_H
#define TB_HTML_H

#include <stdio.h>

void tb_html_begin(FILE *page, const char *title);
void tb_html_end(FILE *page);

/* Any text, as text. Safe in quoted attributes too. */
void tb_html_text(FILE *page, const char *text);

/* A plot with both axes from 0. Set the members up to y_most, then begin. */
typedef struct {
    FILE *page;
    double width, height; /* in pixels */
    const char *title, *x_label;
    double x_most, y_most;
} tb_plot;

/* Draws the y axis. */
void tb_plot_begin(const tb_plot *plot);
void tb_plot_end(const tb_plot *plot);

/* The x axis has either numbers or the caller's labels. */
void tb_plot_x_numbers(const tb_plot *plot);
void tb_plot_x_label(const tb_plot *plot, double x, const char *text);

/* `style` is a class of the page's style sheet. */
void tb_plot_dot(const tb_plot *plot, const char *style, double x, double y);
void tb_plot_line(const tb_plot *plot, const char *style, double x1, double y1, double x2, double y2);
void tb_plot_bar(const tb_plot *plot, double x1, double x2, double y);

#endif
