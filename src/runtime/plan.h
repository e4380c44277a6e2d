/* A plan: the launches that solve a problem with a config. Plain data, made without a device and
 * remembered between calls, so it holds no buffer, offset, leading dimension or scalar.
 *
 * Every kernel of an operation has the same signature:
 *
 *     (the call's buffers..., table, scratch, control, the call's operands, the plan's schedule)
 *
 * The last two are structs passed by value. A buffer that is not used is NULL, unless the plan omits it. */
#ifndef TB_PLAN_H
#define TB_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TB_MAX_LAUNCHES = 3, TB_SCHEDULE_WORDS = 52 };

/* The control buffer is the library's own, one for each queue, whatever workspace the caller supplies. It
 * starts with 32-bit counters, which are zero before every launch and which kernels leave zero. The rest
 * holds tensor maps and the partial results of reductions, which each call writes before it uses them. */
enum { TB_CONTROL_COUNTERS = 16384, TB_CONTROL_BYTES = 512 * 1024 };

typedef struct {
    unsigned kernel;   /* index into the family's kernel names */
    size_t groups;     /* launches are one-dimensional */
    size_t group_size; /* work-items in a group */
} tb_launch;

/* How a plan divides its work: the features that selection learns from. */
typedef struct {
    float tiles;      /* output tiles */
    float fill;       /* the part of the tiles' work that lies inside the problem, up to 1 */
    float work_units; /* tiles, or slices of tiles after splitting */
    float steps;      /* main-loop steps of a typical work unit */
    float resident;   /* work-groups that the device is expected to run at once */
    /* The last work units and their steps, if those are shorter than the others. */
    float tail_work_units, tail_steps;
    /* The accesses that misalignment adds, for each one that aligned operands need. */
    float narrow_loads, narrow_stores;
} tb_tiling;

#define TB_ALWAYS_READS_OUTPUT SIZE_MAX

typedef struct {
    unsigned launch_count;
    bool uses_control;
    /* A bit for each buffer of that signature, from the call's first to `control`, that the kernels lack.
     * NVIDIA's driver takes time over every buffer argument, even a NULL one, which shows in a small call. */
    uint32_t omitted_buffers;
    tb_launch launches[TB_MAX_LAUNCHES]; /* only the last one writes the output */
    /* Where this is not 0, that launch is enqueued as several of so many work-groups; see core/watchdog.h. */
    size_t groups_at_once[TB_MAX_LAUNCHES];
    bool is_long; /* each launch is flushed, because a watchdog times all that a driver submits together */
    bool yields_first; /* see runtime/worker_yield.h */
    size_t scratch_bytes;
    /* For a plan that reads partial results back from its output, which a CL_MEM_WRITE_ONLY buffer forbids:
     * the scratch with which it can do without that, or TB_ALWAYS_READS_OUTPUT. */
    size_t write_only_scratch_bytes;
    size_t schedule_bytes;
    uint64_t schedule[TB_SCHEDULE_WORDS];
    tb_tiling tiling;
    /* GEMM: the tile's size along m, n and k. The self-check chooses sizes around multiples of these. */
    unsigned tile[3];
} tb_plan;

#endif
