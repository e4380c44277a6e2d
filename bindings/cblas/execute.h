/* Computes a call on the open device, in tiles where it needs them. */
#ifndef TUNEBLAS_CBLAS_EXECUTE_H
#define TUNEBLAS_CBLAS_EXECUTE_H

#include "bindings/cblas/call.h"

typedef struct {
    /* Called once after a failure, when the device is no longer needed. */
    void (*on_failure)(void *context);
    /* Then called, in order, with each part of a split call that is left to do. */
    void (*on_remainder)(void *context, const offload_call *part);
    void *context;
} offload_fallback;

typedef enum { OFFLOAD_DONE, OFFLOAD_DONE_BY_FALLBACK, OFFLOAD_UNTOUCHED } offload_progress;

offload_progress offload_execute(const offload_call *call, const offload_fallback *fallback);

#endif
