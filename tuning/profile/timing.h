/* A time is the wall clock over a few milliseconds of queued calls that end in one synchronise, after a
 * warm-up: the median of rounds in which all entrants take a turn. */
#ifndef TB_TIMING_H
#define TB_TIMING_H

#include <stddef.h>
#include <tuneblas.h>

typedef struct {
    clblas_status (*enqueue)(void *context);
    void *context;
    clblas_status (*take_turn)(void); /* optional, and not timed */
    double ms;
} tb_entrant;

clblas_status tb_time_entrants(cl_command_queue queue, tb_entrant *entrants, size_t count, size_t rounds);

#endif
