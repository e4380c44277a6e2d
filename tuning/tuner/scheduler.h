/* The state of a search, which schedule.c, priority.c and reuse.c share. */
#ifndef TB_SCHEDULER_H
#define TB_SCHEDULER_H

#include "base/random.h"
#include "tuning/tuner/session.h"

/* A strategy's proposal mostly needs a build. Reuse takes a program that is built already, with another plan
 * or on another shape. */
typedef enum { TB_PROPOSAL, TB_REUSE, TB_JOB_KINDS } tb_job_kind;

/* A config whose program is built, and has passed on some shape. */
typedef struct {
    tb_config config;
    uint64_t program;
} tb_built_config;

typedef struct {
    tb_session *session;
    double end;                   /* on the clock */
    size_t pending[TB_JOB_KINDS]; /* jobs that are with the workers */
    bool has_passed;              /* some trial has */
    bool may_build;               /* there is time left for that */

    /* Kept by priority.c. */
    tb_task **candidates; /* the tasks that have begun, and the few that are next */
    size_t candidate_count;
    double promised_seconds; /* that the tasks which have begun need for their minimum search */
    bool has_time_for_all;   /* for the minimum search of every task */
    bool are_builds_scarce;  /* too few are left to give each task its minimum search */

    /* Kept by reuse.c. */
    tb_built_config *built;
    size_t built_count;
    tb_hash_map is_in_built;
    size_t epoch; /* advances whenever an idle task may have something to reuse again */
    tb_random random;
} tb_scheduler;

/* schedule.c */

/* Whether the task takes more trials. */
bool tb_schedule_is_open(const tb_scheduler *s, const tb_task *task);

tb_build_state tb_schedule_build_state(const tb_scheduler *s, const tb_task *task, const tb_config *config);

/* Submits a trial unless the task has tried an equivalent config. */
bool tb_schedule_try(tb_scheduler *s, tb_task *task, const tb_config *config, tb_job_kind kind);

/* priority.c */

void tb_priority_update(tb_scheduler *s);

/* The task that is to get the next job of this kind, or NULL. */
tb_task *tb_priority_next(const tb_scheduler *s, tb_job_kind kind);

/* Begins the task, if it has not begun. */
void tb_priority_admit(tb_scheduler *s, tb_task *task);

/* reuse.c */

/* Submits a few trials that need no build, or marks the task as idle. */
void tb_reuse_programs(tb_scheduler *s, tb_task *task);

/* Submits the best config of the nearest shape whose program is in this state. Returns the number of trials.
 */
size_t tb_reuse_nearest_best(tb_scheduler *s, tb_task *task, tb_build_state state, tb_job_kind kind);

/* Offers the program of a task's latest trial, which has passed, to the other tasks. */
void tb_reuse_offer(tb_scheduler *s, tb_task *task);

#endif
