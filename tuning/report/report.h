/* Result files as one HTML page. */
#ifndef TB_REPORT_H
#define TB_REPORT_H

#include "tuning/report/summary.h"

#include <stdio.h>

/* Each device gets a verdict and a table of its shapes, of which the `detailed` ones that take the most time
 * get plots. Returns the number of shapes. */
size_t tb_report_write(FILE *page, const tb_results *results, size_t detailed);

/* plots.c */
void tb_report_plot_search(FILE *page, const tb_shape_report *shape);
void tb_report_plot_parameters(FILE *page, const tb_shape_report *shape);

#endif
