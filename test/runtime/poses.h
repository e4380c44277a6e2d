/* Devices for the spy to pose as: the names and limits that their drivers are reported to give. The real
 * device still compiles and computes, so these test the library's choices and launches, and not those
 * drivers. */
#ifndef TB_POSES_H
#define TB_POSES_H

#include <stdbool.h>
#include <tuneblas.h>

typedef struct {
    const char *name, *vendor, *platform;
    cl_device_type type;
    cl_uint vendor_id, compute_units;
    size_t group, item_sizes[3];
    cl_ulong local_bytes;
    const char *board;  /* AMD's */
    cl_uint capability; /* NVIDIA's, times 10 */
    bool fp64;
} tb_pose;

extern const tb_pose tb_poses[];
extern const size_t tb_pose_count;

/* The value of a device or platform query. With no bytes, the real driver is to answer. */
typedef struct {
    size_t bytes;
    const char *text;
    union {
        cl_uint narrow;
        cl_ulong wide;
        size_t sizes[3];
    } number;
} tb_answer;

tb_answer tb_text_answer(const char *text);
tb_answer tb_pose_answer(const tb_pose *pose, cl_uint query);

/* Whether the posed device would accept the launch. If not, says why. */
bool tb_pose_allows(const tb_pose *pose, cl_kernel kernel, cl_uint dimensions, const size_t *items,
                    const size_t *group);

#endif
