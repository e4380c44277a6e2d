/* Splits a level-3 call into smaller BLAS calls that have the same effect. It needs no device. */
#ifndef TUNEBLAS_CBLAS_TILES_H
#define TUNEBLAS_CBLAS_TILES_H

#include "bindings/cblas/call.h"

enum { OFFLOAD_MAX_PARTS = 4 };

typedef struct {
    offload_call call;
    bool is_dependent; /* it reads or writes what an earlier part writes */
} offload_part;

/* Halves one dimension: the largest, or with `only_output` one that makes the output smaller. Returns the
 * number of parts, which run in order, or 0 if the call cannot be split. */
size_t offload_split(const offload_call *call, bool only_output, offload_part parts[OFFLOAD_MAX_PARTS]);

#endif
