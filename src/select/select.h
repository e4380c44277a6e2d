/* Chooses a config for a problem on a device. Makes no OpenCL call. */
#ifndef TB_SELECT_H
#define TB_SELECT_H

#include "core/family.h"

enum { TB_REASON_BYTES = 256 };

typedef struct {
    const tb_device *device;
    const tb_problem *problem;
    size_t scratch_limit;
    /* Optional: true for a config that has failed on this device. */
    bool (*has_failed)(const tb_config *config, void *context);
    void *context;
    bool has_write_only_output;
} tb_request;

typedef struct {
    tb_config config;
    clblas_source source;
    char reason[TB_REASON_BYTES];
    const char *file; /* that it came from, or NULL; valid until an option changes */
} tb_choice;

/* Gives up to `most` different configs, best first, and returns how many. Each is legal, within the scratch
 * limit, has not failed, reads no write-only output, and is not of a disabled family. */
size_t tb_select(const tb_request *request, tb_choice *choices, size_t most);

/* Whether the defaults follow a problem's sizes and `cpu_default_fields` so well, that they beat a result for
 * a shape that differs in such a field, or by more than a factor of 2 in a size. */
static inline bool tb_defaults_adapt(const tb_device *device, const tb_op *op)
{
    return op->cpu_default_fields && (tb_device_is_cpu(device) || op->has_adaptive_gpu_defaults);
}

#endif
