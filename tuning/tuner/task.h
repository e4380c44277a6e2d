/* A task: the tuning of one problem, which may stand for a group of similar ones. */
#ifndef TB_TASK_H
#define TB_TASK_H

#include "base/hash_map.h"
#include "tuning/trial/interleaved.h"
#include "tuning/tuner/groups.h"
#include "tuning/tuner/settings.h"
#include "tuning/tuner/warm_start.h"

#define TB_NO_TRIAL SIZE_MAX

/* A minimum search has this many trials. With fewer, a shape counts as not searched. */
enum { TB_LEAST_TRIALS = 10 };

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

/* How one of a task's families has done. */
typedef struct {
    const tb_family *family;
    double best_ms;
    size_t programs, trials; /* that have passed */
    bool is_dropped;         /* it is clearly beaten, and gets no more builds */
} tb_family_record;

typedef struct {
    tb_problem problem;
    double count;
    const tb_device *device;
    tb_group group;

    tb_trial *trials;
    size_t trial_count;
    size_t best;      /* the fastest trial */
    size_t winner;    /* the trial that winner.c has chosen */
    size_t last_gain; /* the number of trials when the best time last fell by more than noise */
    tb_range range;   /* that the winner serves, if the phase checks neighbours */
    char *failure;    /* why the problem cannot be tuned at all */

    bool knows_incumbent;
    tb_config incumbent; /* see tb_task_incumbent() */

    /* Set by tb_task_begin(). */
    bool has_begun;
    tb_family_record *families;
    tb_region *regions; /* one for each family */
    size_t family_count;
    tb_strategy strategy;
    tb_search *search;
    tb_config *initial_configs;
    size_t initial_count, next_initial;

    tb_hash_map tried;        /* keys of the configs and launches that need no further trial */
    tb_hash_map program_best; /* a program's key -> its fastest trial */
    tb_config *variants;      /* other plans for good programs */
    size_t variant_count;

    /* Kept by the scheduler. */
    size_t pending;              /* jobs that are with the workers */
    size_t proposed, borrowed;   /* builds for its strategy, and for other shapes' best configs */
    size_t next_built;           /* the next of the scheduler's built programs to try */
    size_t idle_since;           /* the scheduler's epoch when nothing was left to reuse */
    tb_hash_map fully_planned;   /* programs for which no untried plan was found */
    double spent, trial_seconds; /* seconds in all, and for one trial */
    bool is_exhausted;           /* its strategy has no more proposals */

    /* Set by tb_session_estimate(). */
    double estimated_ms;    /* for one call: the best time, if there is one */
    bool is_estimate_rough; /* no problem of its kind has been timed */
    double share;           /* the fraction of the budget that it should get */
    bool is_negligible;
} tb_task;

/* task.c */

/* What the library chooses now. Its family is NULL if there is nothing. */
tb_config tb_library_choice(const tb_device *device, const tb_problem *problem);
const tb_config *tb_task_incumbent(tb_task *task);

void tb_task_close(tb_task *task);

/* Whether the config's family is one of the operation's. */
bool tb_config_is_for(const tb_config *config, const tb_op *op);

/* Legal for the problem, of an enabled family of its operation, and within the scratch limit. */
bool tb_config_can_run(const tb_config *config, const tb_device *device, const tb_problem *problem);

/* True once for each config that can run, unless an earlier one launches the same. */
bool tb_task_mark_tried(tb_task *task, const tb_config *config);
bool tb_task_has_tried(const tb_task *task, const tb_config *config);

/* Whether it has had the minimum search, or every trial that it can have. */
bool tb_task_is_searched(const tb_task *task, const tb_settings *settings);

/* Whether its winner is confirmed, and is not what the library chose before. */
bool tb_task_has_new_winner(const tb_task *task);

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

/* The best time, else a guess. */
double tb_task_ms(const tb_task *task);

/* task_search.c */

/* Sets up the search. A task must not move afterwards. Does nothing the second time. */
void tb_task_begin(tb_task *task, const tb_settings *settings, const tb_config *starts, size_t start_count);

/* The next initial config, then the strategy's next proposal. It is not yet marked as tried. */
tb_proposal tb_task_propose(tb_task *task, tb_config *config);

/* Whether a guided search has dropped the family, because it is clearly beaten. */
bool tb_task_has_dropped(const tb_task *task, const tb_family *family);

/* Tells the strategy of a config that can run; see tb_search_tell(). */
void tb_task_tell(tb_task *task, const tb_config *config, double cost);

/* After a trial has passed in a guided search: drops beaten families, and queues other plans to try. */
void tb_task_learn(tb_task *task, const tb_trial *trial, bool is_new_program, bool leads_program);

#endif
