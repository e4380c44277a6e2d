#include "core/watchdog.h"

#include "base/options.h"
#include "base/sizes.h"
#include "core/gpu_table.h"

#include <math.h>

enum {
    /* An eighth of a watchdog's time, which leaves room for an estimate that is far too low. */
    USUAL_LIMIT_MS = 250,
    GROUP_LIMIT_MS = 500,
    FP64_SLOWDOWN = 16,
    ITEM_FLOPS = 64,   /* what a work-item costs even if it has nothing to do */
    LONG_FRACTION = 32 /* of the limit: a launch that takes more is submitted at once */
};

/* With 32-bit addresses, a launch's work-items must be counted in 32 bits. */
static const uint64_t MOST_32_BIT_ITEMS = UINT64_C(1) << 31;

static bool has_32_bit_sizes(const tb_device *device)
{
    return device->address_bits == 32 || sizeof(size_t) < sizeof(uint64_t);
}

bool tb_may_have_watchdog(const tb_device *device)
{
    if (device->ptx_arch)
        return device->reports_watchdog;
    return (device->type & CL_DEVICE_TYPE_GPU) && !(device->type & CL_DEVICE_TYPE_CPU) &&
           !tb_gpu_row_of(device)->is_headless;
}

uint64_t tb_launch_limit_ms(const tb_device *device)
{
    if (tb_option_is_set(TB_OPTION_LAUNCH_LIMIT))
        return tb_option_launch_limit();
    return tb_may_have_watchdog(device) ? USUAL_LIMIT_MS : 0;
}

bool tb_device_cuts_launches(const tb_device *device)
{
    return tb_launch_limit_ms(device) || has_32_bit_sizes(device);
}

static double unit_flops_per_ms(const tb_gpu_row *row, const tb_problem *problem)
{
    return row->rates.gflops * 1e6 / (tb_problem_type(problem)->is_double ? FP64_SLOWDOWN : 1);
}

/* The whole problem's time is charged to each launch, since any of them may take most of it. */
static double estimate_ms(const tb_device *device, const tb_problem *problem, const tb_plan *plan,
                          const tb_launch *launch)
{
    const tb_gpu_row *row = tb_gpu_row_of(device);
    double flops = problem->op->flops(problem) / (plan->tiling.fill > 0 ? plan->tiling.fill : 1);
    double overhead = (double)launch->groups * (double)launch->group_size * ITEM_FLOPS;
    double unit_ms = flops / unit_flops_per_ms(row, problem) + overhead / (row->rates.gflops * 1e6);
    return unit_ms / (double)tb_max(device->compute_units, 1) +
           (problem->op->bytes(problem) + (double)plan->scratch_bytes) / (row->rates.gb_per_second * 1e6);
}

/* A wave is as many work-groups as run at once, so whole waves leave the least of the device idle. A launch
 * keeps a work-group for each core, since with fewer it would take just as long. */
static uint64_t round_to_waves(const tb_device *device, const tb_plan *plan, uint64_t groups)
{
    uint64_t cores = tb_max(tb_gpu_cores(device), 1);
    uint64_t wave = tb_max((uint64_t)plan->tiling.resident, cores);
    uint64_t multiple = groups >= wave ? wave : cores;
    return tb_max(groups / multiple, 1) * multiple;
}

void tb_plan_cuts(const tb_device *device, const tb_problem *problem, tb_plan *plan)
{
    double limit_ms = (double)tb_launch_limit_ms(device);
    for (unsigned i = 0; i < plan->launch_count; i++) {
        const tb_launch *launch = &plan->launches[i];
        uint64_t groups = launch->groups;
        double ms = limit_ms > 0 ? estimate_ms(device, problem, plan, launch) : 0;
        plan->is_long |= ms * LONG_FRACTION > limit_ms;
        if (ms > limit_ms)
            groups = round_to_waves(device, plan, (uint64_t)((double)groups * limit_ms / ms));
        if (has_32_bit_sizes(device))
            groups = tb_min(groups, MOST_32_BIT_ITEMS / tb_max(launch->group_size, 1));
        plan->groups_at_once[i] = groups < launch->groups ? (size_t)groups : 0;
    }
}

uint64_t tb_plan_launches(const tb_plan *plan)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < plan->launch_count; i++)
        count += plan->groups_at_once[i] ? tb_ceil_div(plan->launches[i].groups, plan->groups_at_once[i]) : 1;
    return count;
}

double tb_most_group_flops(const tb_device *device, const tb_problem *problem)
{
    const tb_gpu_row *row = tb_gpu_row_of(device);
    return tb_may_have_watchdog(device)
               ? GROUP_LIMIT_MS * unit_flops_per_ms(row, problem) * row->units_per_core
               : INFINITY;
}
