/* The state of a run that tunes a whole device, and its steps. Every `until` is in seconds into the run. */
#ifndef TB_DEVICE_RUN_H
#define TB_DEVICE_RUN_H

#include "tuning/device/device.h"
#include "tuning/device/peers.h"
#include "tuning/learn/variants.h"
#include "tuning/tuner/tuner.h"

typedef enum {
    TB_NOT_REACHED, /* the budget was too short for it */
    TB_NOTHING_TO_TUNE,
    TB_NOT_MEASURED, /* it was searched, but the time ran out before the result was judged */
    TB_NO_GAIN,
    TB_IMPROVED
} tb_subject_state;

/* The new choices' speed over the old ones', on shapes that took no part in the tuning. */
typedef struct {
    double mean, least, most; /* the mean is geometric; a shape whose choice is unchanged counts as 1 */
    size_t timed;             /* shapes whose choice has changed */
    const char *why_not_kept; /* NULL if the results are kept */
} tb_gain;

typedef struct {
    const tb_family *family;
    char *why;
} tb_failed_family;

/* One operation in one type. */
typedef struct {
    const tb_op *op;
    clblas_type type;
    tb_shape_limits limits;
    tb_failed_family failed[TB_MAX_FAMILIES];
    size_t failed_count;
    bool is_planned, gets_model;
    tb_subject_state state;
    tb_gain gain;
    size_t shape_count; /* that it was searched on, or that its model was trained on */
} tb_subject;

typedef struct {
    tb_session session;
    tb_subject *subjects; /* the most important first */
    size_t subject_count;
    size_t families_passed, families_unchecked;
    double needed_budget; /* to reach every subject */
    size_t decisions, checkpoints;
    tb_peer_times peers;
    tb_results kept; /* what measured faster */
} tb_device_run;

static inline const tb_device *tb_run_device(const tb_device_run *run)
{
    return &run->session.settings.target.device;
}

/* resume.c: a run that is resumed takes the same steps on the same data, and skips those that had ended. */

/* Keeps a number and an optional text in the journal, or finds what an interrupted run kept there. */
void tb_run_record(tb_device_run *run, uint64_t key, double value, const char *text);
bool tb_run_recall(tb_device_run *run, uint64_t key, tb_journal_entry *entry);

/* For a value that depends on the clock: returns it, or what the interrupted run had at this point. */
double tb_run_decide(tb_device_run *run, double value);

/* The time at which this part of what is left before `until` will have passed. */
double tb_run_after(tb_device_run *run, double part, double until);

/* How many builds the host finishes in a second, going by the latest ones. */
double tb_run_build_rate(tb_device_run *run);

typedef enum { TB_TIME_CONFIGS, TB_FIND_TRIALS, TB_FIND_WINNERS } tb_phase_task;

/* Runs a phase that ends on time, and fills `results`, which start empty. */
void tb_run_phase(tb_device_run *run, tb_phase_task task, tb_phase phase, tb_results *results);
void tb_run_remove_checkpoints(const tb_device_run *run);

/* shapes.c */

typedef struct {
    tb_shape *items;
    size_t count;
} tb_shape_list;

/* Each use has its own random shapes. */
typedef enum { TB_FOR_CHECKS, TB_FOR_SEARCH, TB_FOR_SAMPLE, TB_FOR_TRAINING, TB_FOR_JUDGING } tb_shape_use;

/* Appends up to `count` different random shapes, in the most common `variants`, or in any if that is 0. */
void tb_subject_draw(const tb_device_run *run, const tb_subject *subject, tb_shape_use use, size_t variants,
                     size_t count, tb_shape_list *list);

/* Appends shapes to search on, such that a random one is as near as possible to one of them. */
void tb_subject_representatives(const tb_device_run *run, const tb_subject *subject, size_t variants,
                                size_t count, tb_shape_list *list);

bool tb_subject_has(const tb_subject *subject, const tb_problem *problem);

/* plan.c */

void tb_run_list_subjects(tb_device_run *run, const tb_device_scope *scope);

/* Times the device, and sets each subject's limits, `is_planned` and `gets_model`. */
void tb_run_plan(tb_device_run *run, const tb_device_scope *scope, double until);

/* Its claim on the time, or 0 if it is not tuned. */
double tb_subject_weight(const tb_subject *subject);

/* check.c */

/* Like tb_session_check(), but a resumed run does not check again. */
void tb_run_check(tb_device_run *run, tb_check *checks, size_t count, double until);

/* Verifies each family of the planned subjects, and notes those that fail. */
void tb_run_check_families(tb_device_run *run, double until);

/* How many families that would check for a subject. */
size_t tb_subject_family_count(const tb_device_run *run, const tb_subject *subject);

/* model.c: searches a few shapes, times the best configs on many, and adds a model to `learned`. */
void tb_run_train(tb_device_run *run, tb_subject *subject, double until, tb_results *learned);

/* gain.c: times what `learned` would choose against what the library chooses now. Sets each subject's gain
 * and state, and adds the results of those that are faster to run->kept. */
void tb_run_judge(tb_device_run *run, tb_subject *const *subjects, size_t count, tb_results *learned,
                  double until);

/* Whether the logarithms of these speed ratios show a gain that is more than noise. */
bool tb_is_clear_gain(const double *log_ratios, size_t count);

/* verdict.c, on stdout. */
void tb_run_print_verdict(const tb_device_run *run);

#endif
