/* How long a program that makes a list of calls waits for their kernels. */
#ifndef TB_BENCH_WORKLOAD_H
#define TB_BENCH_WORKLOAD_H

#include "tuning/cli/target.h"

typedef struct {
    const tb_cli *cli;
    const tb_target *target; /* not yet found */
    const char *path;
    const char *sweep;  /* as `tuneblas prepare` takes it, or NULL */
    const char *starts; /* a list of the states of the caches to start from, or NULL for all */
} tb_workload;

/* Prints a table, and returns an exit status. This process must not have used OpenCL. */
int tb_workload_measure(const tb_workload *workload);

#endif
