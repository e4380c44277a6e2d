/* One problem and several contenders: each is verified, and then all are timed in turns. */
#ifndef TB_RACE_H
#define TB_RACE_H

#include "tuning/prepare/program_list.h"
#include "tuning/race/contender.h"
#include "verify/compare.h"

enum { TB_MAX_CONTENDERS = 12, TB_RACE_FAILURE_BYTES = 512 };

typedef struct {
    tb_contender *contenders[TB_MAX_CONTENDERS];
    size_t contender_count;
    uint64_t rounds;
    double beta;  /* for the operations that have one */
    bool rotates; /* even a problem without weights is timed with its largest input out of the cache */
    bool measures_errors;
} tb_race_settings;

/* One contender's. */
typedef struct {
    double ms;                           /* 0 if it lacks the call, or failed */
    clblas_choice choice;                /* TuneBLAS only */
    tb_errors errors;                    /* of the first output, where they are measured */
    char failure[TB_RACE_FAILURE_BYTES]; /* empty if there was none */
} tb_race_result;

/* Gives a result for each contender. One that fails, or computes a wrong value, does not stop the others. */
void tb_race_run(const tb_race_settings *settings, const tb_problem *problem, tb_queue_state *queue_state,
                 tb_race_result *results);

/* Adds the programs that TuneBLAS would need for that. */
clblas_status tb_race_list_programs(const tb_race_settings *settings, const tb_problem *problem,
                                    tb_program_list *list);

#endif
