/* A system resets a GPU that drives a display if one launch keeps it busy for about two seconds. So a long
 * launch is cut into several, each with a range of its work-groups (cl/common/launch.h). Every work-group
 * does what it would have done anyway, so the result has the same bits. */
#ifndef TB_WATCHDOG_H
#define TB_WATCHDOG_H

#include "core/problem.h"
#include "runtime/plan.h"

/* NVIDIA's driver reports this. Any other GPU that can drive a display is assumed to have one. */
bool tb_may_have_watchdog(const tb_device *device);

/* The longest that a launch should run, from TUNEBLAS_LAUNCH_LIMIT or the device. 0 stands for no limit. */
uint64_t tb_launch_limit_ms(const tb_device *device);

/* Whether programs for this device must be built to take ranges of work-groups. */
bool tb_device_cuts_launches(const tb_device *device);

/* Sets a finished plan's `groups_at_once` and `is_long`. */
void tb_plan_cuts(const tb_device *device, const tb_problem *problem, tb_plan *plan);

/* The number of launches after cutting. */
uint64_t tb_plan_launches(const tb_plan *plan);

/* A work-group cannot be cut, so a family should give none more flops than this. It is INFINITY without a
 * watchdog. TUNEBLAS_LAUNCH_LIMIT does not change it, because it shapes the order of sums. */
double tb_most_group_flops(const tb_device *device, const tb_problem *problem);

#endif
