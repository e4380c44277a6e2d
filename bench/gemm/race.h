/* One shape, several contenders: each is verified, then timed in interleaved rounds. */
#ifndef TB_BENCH_RACE_H
#define TB_BENCH_RACE_H

#include "bench/gemm/pool.h"

/* The first two contenders of every race. Peers follow. */
enum { TB_OURS, TB_OURS_INEXACT, TB_FIRST_PEER, TB_MOST_CONTENDERS = 6 };

typedef struct {
    const tb_contender *items[TB_MOST_CONTENDERS];
    size_t count;
} tb_lineup;

typedef struct {
    clblas_gemm_desc desc;
    const char *set;
    clblas_choice choices[TB_FIRST_PEER];
    double ms[TB_MOST_CONTENDERS]; /* 0 for a contender that lacks the call, or that failed */
} tb_race;

/* The call for a problem: tightly packed, whatever alignment the problem names. */
clblas_gemm_desc tb_race_describe(const tb_problem *problem);

/* Builds the kernels that our contenders need. */
clblas_status tb_race_prepare(const tb_lineup *lineup, const tb_race *race);

/* False if a contender failed, which has been reported. The others still race. */
bool tb_race_run(const tb_lineup *lineup, const tb_pool *pool, size_t rounds, tb_race *race);

/* Verifies a contender, and finds how many of its calls fill a turn. */
clblas_status tb_qualify(const tb_contender *contender, const tb_pool *pool, const clblas_gemm_desc *desc,
                         const tb_samples *samples, size_t *calls);

/* Seconds for each of `calls` queued calls that end in one synchronise, after a warm-up. */
clblas_status tb_time_calls(const tb_contender *contender, const clblas_gemm_desc *desc, size_t calls,
                            double *seconds);

/* Prints what a queued 16-cubed call costs beside an empty kernel. */
clblas_status tb_race_overhead(const tb_pool *pool, const clblas_gemm_desc *desc, size_t rounds);

#endif
