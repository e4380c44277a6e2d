/* Lets the host cut a launch into several, each with a range of its work-groups (src/core/watchdog.h).
 *
 * Kernels use only dimension 0. With CUT_LAUNCHES, the global offsets of the other two give the range's first
 * work-group and the number in the whole launch. The two built-ins are redefined to answer for the whole
 * launch, so no kernel can tell that it has been cut, provided that it uses neither get_global_id() nor
 * get_global_size(), and that no work-group waits for one that has yet to start. */
#ifndef TB_CL_COMMON_LAUNCH_H
#define TB_CL_COMMON_LAUNCH_H

#if CUT_LAUNCHES
static inline size_t group_in_whole_launch(void)
{
    return get_global_offset(1) + get_group_id(0);
}

#undef get_group_id
#undef get_num_groups
#define get_group_id(dimension) group_in_whole_launch()
#define get_num_groups(dimension) get_global_offset(2)
#endif

#endif
