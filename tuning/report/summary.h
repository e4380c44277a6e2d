/* What a tuning run achieved, worked out from its results. The tuner's closing table and the HTML report both
 * open with it. */
#ifndef TB_SUMMARY_H
#define TB_SUMMARY_H

#include "results/results.h"

/* A section that has a usable result, with what the tuner wrote beside the format's own keys. */
typedef struct {
    const tb_section *section;
    const tb_result *best;
    const tb_result *before; /* the incumbent; NULL if it is unknown or failed */
    size_t trials;
    bool is_searched;
    /* Of the group that it stands for, which may be itself alone. */
    double shapes, calls;
    double before_ms, after_ms; /* for all those calls */
} tb_shape_report;

/* A shape that was not timed. */
typedef struct {
    const char *text;
    double shapes, calls, ms; /* as above; the time is an estimate */
    bool has_failed;
} tb_untimed_shape;

typedef struct {
    double shapes, ms;
} tb_shape_total;

typedef struct {
    tb_shape_report *shapes; /* those that take the most time first */
    size_t count;
    tb_untimed_shape *untimed; /* the few heaviest */
    size_t untimed_count;
    double before_ms, after_ms; /* for all calls, timed or not */
    tb_shape_total searched, improved, unsearched, negligible;
    double needed_budget; /* to search all but the negligible; 0 if unknown */
    bool is_survey, is_interrupted;
} tb_summary;

/* For the sections of the device that has this name. The results must outlive the summary. */
void tb_summary_open(tb_summary *summary, const tb_results *results, const char *device_name);
void tb_summary_close(tb_summary *summary);

/* A time's share of all calls' before tuning, in percent. */
double tb_summary_percent(const tb_summary *summary, double ms);

/* How many of the first shapes matter enough for the table. */
size_t tb_summary_rows(const tb_summary *summary);

/* What follows the name of the best config's family: " (kept)", for example. */
const char *tb_shape_remark(const tb_shape_report *shape);

/* These are sentences, and malloc'd. The second is empty if every shape was searched. */
char *tb_summary_verdict(const tb_summary *summary);
char *tb_summary_omissions(const tb_summary *summary);

/* "gemm fp32 m=64 n=1 k=64 +31 similar". It is malloc'd. */
char *tb_group_label(const char *problem_text, double shapes);

/* Above 0, even where a file has rounded it to 0. */
double tb_report_ms(const tb_result *result);

#endif
