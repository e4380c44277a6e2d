/* The device that a command works on. */
#ifndef TB_TARGET_H
#define TB_TARGET_H

#include "tuning/cli/cli.h"

enum { TB_MAX_TARGETS = 64 };

#define TB_ANY_INDEX UINT64_MAX

typedef struct {
    uint64_t platform_index, device_index; /* as -platform and -device count them */
    cl_device_id id;
    tb_device device;
} tb_target;

/* Every device of every platform, in order; at most TB_MAX_TARGETS. An error if there is none. */
clblas_status tb_targets_list(tb_target *targets, size_t *count);

/* Adds -platform and -device, and sets both indices to TB_ANY_INDEX. */
void tb_cli_target(tb_cli *cli, tb_target *target);

/* Fills in the target that its indices name. Those at TB_ANY_INDEX come from CLBLAST_PLATFORM and
 * CLBLAST_DEVICE; with neither named it is the first GPU, else the first device. */
clblas_status tb_target_find(tb_target *target);

/* An in-order queue in a context of its own, for a target that has been found. */
clblas_status tb_target_open(const tb_target *target, cl_context *context, cl_command_queue *queue);

/* Releases them, and what the library holds for them. */
void tb_target_close(cl_context context, cl_command_queue queue);

#endif
