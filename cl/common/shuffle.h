/* Shuffles among LANES adjacent work-items of a sub-group, with Intel's extension or, with KHRONOS, with
 * cl_khr_subgroup_shuffle. With REQUIRES_LANES a sub-group has just LANES work-items. Otherwise the compiler
 * chooses its size, which must be a multiple of LANES. */
#ifndef TB_CL_COMMON_SHUFFLE_H
#define TB_CL_COMMON_SHUFFLE_H

#include "common/arithmetic.h"

#if !KHRONOS
#pragma OPENCL EXTENSION cl_intel_subgroups : enable
#elif defined cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#if REQUIRES_LANES
#define REQUIRED_LANES __attribute__((intel_reqd_sub_group_size(LANES)))
#define FIRST_LANE 0
#else
#define REQUIRED_LANES
#define FIRST_LANE (get_sub_group_local_id() / LANES * LANES)
#endif

/* Numbers the work-group's items sub-group by sub-group. OpenCL does not promise that get_local_id() does. */
INLINE uint item_by_sub_group(void)
{
    return get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
}

#if KHRONOS
#define read_scalar_of_lane(x, lane) sub_group_shuffle(x, FIRST_LANE + (lane))
#else
#define read_scalar_of_lane(x, lane) intel_sub_group_shuffle(x, lane)
#endif

/* The x of that lane. Every work-item of the sub-group must call it. */
INLINE acc_t read_lane(acc_t x, uint lane)
{
#if IS_COMPLEX
    return (acc_t)(read_scalar_of_lane(x.x, lane), read_scalar_of_lane(x.y, lane));
#else
    return read_scalar_of_lane(x, lane);
#endif
}

#endif
