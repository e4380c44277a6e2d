/* What is assumed of a GPU that has no tuning results, by vendor and generation. */
#ifndef TB_GPU_TABLE_H
#define TB_GPU_TABLE_H

#include "runtime/device.h"

/* GEMM in fp32, for a large problem. Wider types have fewer sums in as many registers. */
typedef struct {
    int threads, sums; /* work-items in a group, and sums in each */
    int step;          /* TILE_K */
    int buffers;       /* in local memory */
    bool omits_size;   /* no reqd_work_group_size */
    bool shuffles;     /* the family `subgroup` is preferred, where the driver allows it */
    /* Its compiler unrolls an int8 step only with half the sums, and two packs of k. */
    bool limits_int8_unrolling;
} tb_gemm_defaults;

/* Rates that the slowest members of a generation should reach. They only decide where a long launch is cut.
 */
typedef struct {
    double gflops; /* of a compute unit, in fp32 */
    double gb_per_second;
} tb_least_rates;

typedef struct {
    const char *name;
    const char *reason; /* for the row's choices, in a clause for the user */
    tb_gemm_defaults gemm;
    int most_group;      /* work-items in a default's group, in any operation */
    int registers;       /* 32-bit registers that a work-item can have without spilling */
    int least_sub_group; /* the smallest that its compiler chooses */
    int units_per_core;  /* compute units that together run one work-group */
    bool is_headless;    /* no member can drive a display */
    tb_least_rates rates;
} tb_gpu_row;

/* Any device has a row. A CPU and an unknown GPU get one with safe values. */
const tb_gpu_row *tb_gpu_row_of(const tb_device *device);

/* The parts of the device that each run whole work-groups. */
uint64_t tb_gpu_cores(const tb_device *device);

/* Whether it is one of the vendors' rows. */
bool tb_gpu_is_known(const tb_device *device);

#endif
