/* Tuning a whole device: `tuneblas tune` without a file. docs/tuning.md describes it. */
#ifndef TB_TUNE_DEVICE_H
#define TB_TUNE_DEVICE_H

#include "tuning/tuner/settings.h"

/* What to tune. An operation that the device cannot run in a type is left out. */
typedef struct {
    uint64_t ops;             /* a bit for each of tb_ops */
    const clblas_type *types; /* the most important first */
    size_t type_count;
} tb_device_scope;

/* A whole run, with its verdict. Returns the exit code. */
int tb_tune_device(const char *command, const tb_settings *settings, const tb_device_scope *scope);

#endif
