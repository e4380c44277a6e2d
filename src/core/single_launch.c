#include "core/single_launch.h"

#include "core/gpu_table.h"

#include <string.h>

enum { LEAST_WORK_UNIT_BYTES = 32768 };

double tb_no_flops(const tb_problem *problem)
{
    (void)problem;
    return 0;
}

const char *tb_always_valid(const tb_device *device, const tb_problem *problem, const int *values)
{
    (void)device, (void)problem, (void)values;
    return NULL;
}

const char *tb_group_why_invalid(const tb_device *device, int size)
{
    return (uint64_t)size > tb_device_group_limit(device) ? "the work-group is too large for the device"
                                                          : NULL;
}

bool tb_group_is_promising(const tb_device *device, int size)
{
    return tb_device_is_cpu(device) ? size == tb_group_size_near(device, 128)
                                    : size >= tb_group_size_near(device, 64);
}

int tb_group_size_near(const tb_device *device, int preferred)
{
    int most = tb_gpu_row_of(device)->most_group;
    while (preferred > 1 && (preferred > most || tb_group_why_invalid(device, preferred)))
        preferred /= 2;
    return preferred;
}

uint64_t tb_work_unit_count(const tb_device *device, const tb_problem *problem, int per_core)
{
    uint64_t worthwhile = (uint64_t)(problem->op->bytes(problem) / LEAST_WORK_UNIT_BYTES);
    return tb_max(1, tb_min(worthwhile, device->compute_units * per_core));
}

void tb_plan_single_launch(tb_plan *plan, const void *schedule, size_t bytes, uint64_t groups, int group_size)
{
    plan->launch_count = 1;
    plan->launches[0] = (tb_launch){0, groups, group_size};
    plan->schedule_bytes = bytes;
    memcpy(plan->schedule, schedule, bytes);
    plan->tiling = (tb_tiling){
        .tiles = (float)groups, .fill = 1, .work_units = (float)groups, .steps = 1, .resident = 1};
}
