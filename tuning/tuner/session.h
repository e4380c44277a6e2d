/* One run of a tuner, and its phases. */
#ifndef TB_SESSION_H
#define TB_SESSION_H

#include "base/hash_map.h"
#include "results/results.h"
#include "tuning/cli/rate.h"
#include "tuning/cli/shapes.h"
#include "tuning/trial/worker_pool.h"
#include "tuning/tuner/journal.h"
#include "tuning/tuner/task.h"

typedef struct {
    bool is_terminal;
    double last_shown;
    const char *last_phase;
    tb_hash_map failures_shown;
} tb_progress;

/* A part of a run. Its shapes and configs may be of any operations. */
typedef struct tb_phase {
    const char *name; /* for the progress bar: "searching" */
    const tb_shape *shapes;
    size_t shape_count;
    const tb_config *configs; /* to try first, or to time */
    size_t config_count;
    double until;      /* seconds into the run, or INFINITY */
    bool equal_weight; /* every shape gets the same time: none is grouped with others, or skipped */
    /* A new winner serves only the nearby shapes on which it is timed to be no slower, and an incumbent that
     * is kept only its own. Otherwise each serves whatever shape is nearest to it. */
    bool checks_neighbours;
    bool is_strict; /* it ends on time, even if that leaves nothing timed or checked */

    /* For timing only. Optional: whether to time a config on the shape of this index. */
    bool (*is_wanted)(const struct tb_phase *phase, size_t shape, const tb_config *config);
    const void *context;
    bool is_quick; /* timings are shorter, and a config is verified only once in each of its programs */
} tb_phase;

typedef struct {
    char command[TB_COMMAND_BYTES]; /* "tuner_xgemm" */
    tb_settings settings;           /* with the target found */
    char *output;
    tb_stamp stamp;
    tb_worker_pool *workers;
    tb_journal journal;
    double start; /* on the clock, less the time that earlier runs have used */
    size_t trial_count, failure_count;
    char *fatal_error; /* why the run cannot go on */
    tb_progress progress;
    bool has_new_winners;       /* some search has beaten the library's choice */
    bool is_written;            /* the output */
    bool is_complete;           /* its winners are stored, so a later signal leaves nothing to resume */
    char stored[TB_PATH_BYTES]; /* the file that was added to the store, or empty */

    /* The latest phase. */
    tb_phase phase;
    size_t phase_count;
    double phase_start; /* seconds into the run */
    tb_task *tasks;
    size_t task_count;
    size_t *task_of; /* for each of the phase's shapes */
} tb_session;

/* session.c */

double tb_session_elapsed(const tb_session *session);

/* After a signal or a fatal error. */
bool tb_session_must_stop(const tb_session *session);

/* phase.c */

/* The latest phase's length, and its end on the clock. */
double tb_phase_seconds(const tb_session *session);
double tb_phase_deadline(const tb_session *session);

void tb_phase_close(tb_session *session);

/* The limit for one step of a job, such as its build. */
double tb_session_timeout(const tb_session *session, double call_ms);

/* A first trial of a config. Its first tag is the task's index. */
tb_job tb_session_job(const tb_session *session, const tb_task *task, const tb_config *config);

void tb_session_submit(tb_session *session, tb_task *task, const tb_job *job);

/* Waits a moment for a submitted trial, and records it. False if none ended. */
bool tb_session_collect(tb_session *session, double until, tb_job *job, tb_outcome *outcome);

/* estimate.c */

/* Sets each task's estimated time and its share of the budget. */
void tb_session_estimate(tb_session *session);

/* Of all the calls that the task stands for. */
double tb_task_total_ms(const tb_task *task);

/* In seconds of the budget. */
double tb_session_build_cost(const tb_session *session);
double tb_task_trial_cost(const tb_task *task);
double tb_task_winner_cost(const tb_task *task); /* the least */

double tb_session_builds_per_trial(const tb_session *session);

/* The budget with which every shape that is not negligible would be searched. */
double tb_session_needed_budget(const tb_session *session);

/* schedule.c: searches until the strategy or the budget ends, less the time that choosing the winners needs.
 */
void tb_session_search(tb_session *session, bool leaves_time_for_winners);

/* survey.c: times the listed configs on every shape. */
void tb_session_survey(tb_session *session);

/* A config, and a problem whose edge cases it must pass. */
typedef struct {
    tb_problem problem;
    tb_config config;
    bool has_passed;
    char *failure;       /* malloc'd; NULL if it passed, or if the time ran out first */
    bool lacks_operands; /* the failure says nothing of the config */
    tb_verdict verdict;
} tb_check;

/* edge_cases.c: verifies configs on tiny, ragged and misaligned sizes, until so many seconds into the run. */
void tb_session_check(tb_session *session, tb_check *checks, size_t count, double until);

/* The job for one of a check's edge cases. False past the last. */
bool tb_edge_case_job(const tb_session *session, const tb_check *check, size_t index, tb_job *job);

/* winner.c: times the fastest trials again, checks them on edge cases, and sets each task's winner. */
void tb_session_choose_winners(tb_session *session);
double tb_session_winner_seconds(tb_session *session);

/* neighbours.c: sets the range of each task that has a new winner. The deadline is on the clock. */
void tb_session_find_ranges(tb_session *session, double deadline);

/* Whether the library's choices at the ends of the task's group have yet to be built. */
bool tb_task_range_needs_builds(tb_session *session, tb_task *task);

/* What a range takes for a task: for its group, or with the shapes beyond it too. */
double tb_task_range_seconds(const tb_task *task, bool goes_beyond);

/* cache_winners.c: leaves their programs in the disk cache, so that the first calls build nothing. */
void tb_session_cache_winners(tb_session *session, const tb_results *winners);

/* The part of the budget that is left for that. */
double tb_session_caching_seconds(const tb_session *session);

/* progress.c, on stderr. `part` is how much is done apart from the budget, from 0 to 1. */
void tb_progress_show(tb_session *session, const char *phase, double part);
void tb_progress_trial(tb_session *session, const tb_task *task);
void tb_progress_note(tb_session *session, const char *format, ...) TB_PRINTF(2);
void tb_progress_clear(const tb_session *session);

/* table.c: the closing table on stdout. */
void tb_session_print_table(const tb_session *session, const tb_results *trials);

/* output.c: appends every trial of the latest phase, or what is worth storing. False when out of memory. */
bool tb_session_add_trials(const tb_session *session, tb_results *results);
bool tb_session_add_winners(const tb_session *session, tb_results *results);

#endif
