/* A task: the tuning of one problem. */
#ifndef TB_TASK_H
#define TB_TASK_H

#include "base/hash_map.h"
#include "tuning/trial/interleaved.h"
#include "tuning/tuner/settings.h"
#include "tuning/tuner/warm_start.h"

#define TB_NO_TRIAL SIZE_MAX

typedef struct {
    tb_config config;
    uint64_t program; /* tb_program_key() */
    double ms;        /* INFINITY if it failed */
    double first_ms;  /* before it was timed again */
    double when;      /* seconds into the run */
    char *failure;
    bool is_shortlisted; /* it was among the last that were timed again */
    bool is_confirmed;   /* it has passed the edge cases */
} tb_trial;

typedef struct {
    tb_problem problem;
    double count;
    const tb_device *device;

    tb_trial *trials;
    size_t trial_count;
    size_t best;   /* the fastest trial */
    size_t winner; /* the trial that winner.c has chosen */
    char *failure; /* why the problem cannot be tuned at all */

    /* Set by tb_task_begin(). */
    bool has_begun;
    tb_config incumbent; /* what the library chooses now; its family is NULL if nothing */
    const tb_family *families[TB_MAX_FAMILIES];
    tb_region regions[TB_MAX_FAMILIES];
    size_t family_count;
    tb_strategy strategy;
    tb_search *search;
    tb_config *initial_configs;
    size_t initial_count, next_initial;

    tb_hash_map tried;        /* keys of the configs and launches that need no further trial */
    tb_hash_map program_best; /* a program's key -> its fastest trial */
    tb_config *variants;      /* other plans for good programs */
    size_t variant_count;

    /* Kept by schedule.c and budget.c. */
    size_t pending;              /* jobs that are with the workers */
    size_t proposed, borrowed;   /* builds for its strategy, and for other shapes' best configs */
    size_t next_built;           /* the next of the scheduler's built programs to try */
    size_t idle_since;           /* the scheduler's epoch when nothing was left to reuse */
    double spent, trial_seconds; /* seconds in all, and for one trial */
    double share;                /* the fraction of the time that it should get */
    bool is_exhausted;           /* its strategy has no more proposals */
    bool is_left_out;            /* it is too slow for the budget */
} tb_task;

/* Sets up the search. A task must not move afterwards. Does nothing the second time. */
void tb_task_begin(tb_task *task, const tb_settings *settings, const tb_config *starts, size_t start_count);
void tb_task_close(tb_task *task);

/* Whether the config's family is one of the operation's. */
bool tb_config_is_for(const tb_config *config, const tb_op *op);

/* Legal for the problem, of an enabled family of its operation, and within the scratch limit. */
bool tb_config_can_run(const tb_config *config, const tb_device *device, const tb_problem *problem);

/* True once for each config that can run, unless an earlier one launches the same. */
bool tb_task_mark_tried(tb_task *task, const tb_config *config);
bool tb_task_has_tried(const tb_task *task, const tb_config *config);

/* The next initial config, then the strategy's next proposal. It is not yet marked as tried. */
tb_proposal tb_task_propose(tb_task *task, tb_config *config);

/* `failure` is NULL for a trial that passed. */
void tb_task_add(tb_task *task, const tb_config *config, double ms, const char *failure, double when);

/* Changes a trial's time, or fails it. */
void tb_task_revise(tb_task *task, size_t index, double ms, const char *failure);

/* Gives these trials their new times. If the device has slowed since they were first timed (it is hot, or
 * busy), the other trials' times are raised by as much, or they would wrongly become the fastest. */
void tb_task_update_times(tb_task *task, const size_t *trials, const tb_timed_config *timed, size_t count);

size_t tb_task_find(const tb_task *task, const tb_config *config);

/* The fastest trials, at most two of one program. Returns how many. */
size_t tb_task_fastest_trials(const tb_task *task, size_t *trials, size_t most);

/* From the problem's size alone. */
double tb_task_guess_ms(const tb_task *task);

/* The best time, else that guess. */
double tb_task_ms(const tb_task *task);

#endif
