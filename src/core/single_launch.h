/* Hooks, parameters and plans for families that are bound by memory and need one launch. */
#ifndef TB_SINGLE_LAUNCH_H
#define TB_SINGLE_LAUNCH_H

#include "base/sizes.h"
#include "base/status.h"
#include "core/family.h"

double tb_no_flops(const tb_problem *problem);

/* A `why_invalid` hook for a family whose configs are all legal. */
const char *tb_always_valid(const tb_device *device, const tb_problem *problem, const int *values);

/* Families with work-groups. */
#define TB_GROUP_SIZE_PARAM                                                                                  \
    {                                                                                                        \
        "GROUP_SIZE", TB_VALUES(1, 2, 4, 8, 16, 32, 64, 128, 256, 512), false, "work-items in a group"       \
    }

const char *tb_group_why_invalid(const tb_device *device, int size);
bool tb_group_is_promising(const tb_device *device, int size);

/* `preferred`, or the largest power of two below it that the device allows and its vendor's row advises. */
int tb_group_size_near(const tb_device *device, int preferred);

/* Families for CPUs. */
#define TB_LANES_PARAM                                                                                       \
    {                                                                                                        \
        "LANES", TB_VALUES(4, 8, 16), false, "elements in a SIMD vector"                                     \
    }
#define TB_VECTOR_BYTES_PARAM                                                                                \
    {                                                                                                        \
        "VECTOR_BYTES", TB_VALUES(16, 32, 64), false, "the size of a SIMD vector"                            \
    }
#define TB_PIECES_PARAM                                                                                      \
    {                                                                                                        \
        "PIECES", TB_VALUES(1, 2, 4, 8, 16), true, "work units for each core"                                \
    }

static inline int tb_cpu_vector_bytes(const tb_device *device)
{
    return tb_power_covering(device->vector_width * sizeof(float), 16, 64);
}

/* `per_core` work units for each core, or fewer if the problem is too small to be worth waking every core. */
uint64_t tb_work_unit_count(const tb_device *device, const tb_problem *problem, int per_core);

/* Makes the plan one launch of the family's only kernel. */
void tb_plan_single_launch(tb_plan *plan, const void *schedule, size_t bytes, uint64_t groups,
                           int group_size);

#define TB_PLAN_SINGLE_LAUNCH(plan, its_schedule, groups, group_size)                                        \
    do {                                                                                                     \
        _Static_assert(sizeof(its_schedule) <= sizeof((plan)->schedule), "the schedule must fit");           \
        tb_plan_single_launch(plan, &(its_schedule), sizeof(its_schedule), groups, group_size);              \
    } while (0)

#endif
