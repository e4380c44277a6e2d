/* Races: configs timed in turn, round after round, so that a drifting clock treats them alike. */
#ifndef TB_RACE_H
#define TB_RACE_H

#include "tuning/trial/crew.h"

enum { TB_MAX_ROUNDS = 15 };

typedef struct {
    tb_config config;
    double ms; /* in: what it took before, or 0; out: its median, or INFINITY if it failed */
    double laps[TB_MAX_ROUNDS];
    size_t lap_count;
    char failure[TB_FAILURE_BYTES];
} tb_runner;

/* `job` gives all but the config and the batches; if it verifies, the first round does. No round starts
 * that would end after `deadline`, and a signal ends the race. The crew must have no jobs. */
void tb_race(tb_crew *crew, const tb_job *job, tb_runner *runners, size_t count, size_t rounds,
             double deadline);

/* Verifies a config and times one batch of its calls. INFINITY if it is illegal or fails, with the reason in
 * clblas_last_error(). The crew must have no jobs. */
double tb_time_once(tb_crew *crew, const tb_device *device, const tb_problem *problem,
                    const tb_config *config);

/* Faster by more than noise, in the median and in most rounds. */
bool tb_clearly_beats(const tb_runner *challenger, const tb_runner *holder);

#endif
