/* A crew of worker processes for one device: several that build, and one that verifies and times. It takes
 * jobs and gives back outcomes, and replaces the workers that jobs kill. On a CPU device it builds or times,
 * but never both. The command's main() must call tb_worker_serve_if_asked(). */
#ifndef TB_CREW_H
#define TB_CREW_H

#include "tuning/cli/target.h"
#include "tuning/trial/job.h"

enum { TB_MAX_BUILDERS = 128, TB_USUAL_TIMEOUT = 30 };

typedef struct tb_crew tb_crew;

typedef enum { TB_UNBUILT, TB_BUILDING, TB_BUILT, TB_UNBUILDABLE } tb_build_state;

typedef struct {
    size_t builders;
    size_t jobs;          /* submitted and not yet given back */
    size_t builds;        /* under way or waiting */
    size_t builds_done;   /* failures too */
    double build_seconds; /* of a recent build */
} tb_crew_load;

/* With 0 builders it chooses their number. */
tb_crew *tb_crew_open(const tb_op *op, const tb_target *target, size_t builders);
void tb_crew_close(tb_crew *crew);

/* Jobs whose programs are built run in order, except that those on the problem in hand may go first. */
void tb_crew_submit(tb_crew *crew, const tb_job *job);

/* Builds a job's program ahead of its need. */
void tb_crew_prepare(tb_crew *crew, const tb_job *job);

/* Works until a job ends and returns true, or until the clock reaches `until`, a build ends or a signal
 * comes. */
bool tb_crew_wait(tb_crew *crew, double until, tb_job *job, tb_outcome *outcome);

/* Forgets the jobs whose programs are not built, and kills the builders that would hold up the others. */
void tb_crew_drop_builds(tb_crew *crew);

/* Forgets all jobs, and kills the workers that would hold up later ones. */
void tb_crew_abandon(tb_crew *crew);

/* Whether a job is built, and waits only because a CPU is still building others. */
bool tb_crew_is_held_up(const tb_crew *crew);

tb_build_state tb_crew_build_state(const tb_crew *crew, uint64_t program_key);
tb_crew_load tb_crew_load_of(const tb_crew *crew);

/* NULL, or why the crew cannot time anything any more. It then has no jobs. */
const char *tb_crew_breakdown(const tb_crew *crew);

#endif
