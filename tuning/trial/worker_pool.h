/* A pool of worker processes for one device: several that build, and one that verifies and times. It takes
 * jobs and gives back outcomes, and replaces any worker that crashes or hangs. On a CPU device it never
 * builds and times at once. The command's main() must call tb_worker_serve_if_asked(). */
#ifndef TB_WORKER_POOL_H
#define TB_WORKER_POOL_H

#include "tuning/cli/target.h"
#include "tuning/trial/job.h"

enum { TB_MAX_BUILDERS = 128, TB_DEFAULT_TIMEOUT = 30 };

typedef struct tb_worker_pool tb_worker_pool;

typedef enum { TB_UNBUILT, TB_BUILDING, TB_BUILT, TB_UNBUILDABLE } tb_build_state;

typedef struct {
    size_t builders;
    size_t jobs;          /* submitted and not yet given back */
    size_t builds;        /* under way or waiting */
    size_t builds_done;   /* failures too */
    double build_seconds; /* of a recent build */
} tb_worker_pool_load;

/* With 0 builders it chooses their number. */
tb_worker_pool *tb_worker_pool_open(const tb_target *target, size_t builders);
void tb_worker_pool_close(tb_worker_pool *workers);

/* Jobs whose programs are built run in order, except that those on the problem that is set up already may go
 * first. */
void tb_worker_pool_submit(tb_worker_pool *workers, const tb_job *job);

/* Builds a job's program ahead of its need. */
void tb_worker_pool_prepare(tb_worker_pool *workers, const tb_job *job);

/* Works until a job ends and returns true, or until the clock reaches `until`, a build ends or a signal
 * comes. */
bool tb_worker_pool_wait(tb_worker_pool *workers, double until, tb_job *job, tb_outcome *outcome);

/* Forgets the jobs whose programs are not built, and kills the builders that would hold up the others. */
void tb_worker_pool_drop_builds(tb_worker_pool *workers);

/* Forgets all jobs, and kills the workers that would hold up later ones. */
void tb_worker_pool_cancel_all(tb_worker_pool *workers);

/* Whether a job is built, and waits only because a CPU is still building others. */
bool tb_worker_pool_is_blocked_by_builds(const tb_worker_pool *workers);

tb_build_state tb_worker_pool_build_state(const tb_worker_pool *workers, uint64_t program_key);
tb_worker_pool_load tb_worker_pool_load_of(const tb_worker_pool *workers);

/* NULL, or why the pool cannot time anything any more. It then has no jobs. */
const char *tb_worker_pool_fatal_error(const tb_worker_pool *workers);

#endif
