/* The device's buffers. They are reused, since allocating one can take as long as filling it. */
#ifndef TUNEBLAS_CBLAS_BUFFERS_H
#define TUNEBLAS_CBLAS_BUFFERS_H

#include "bindings/cblas/block.h"

typedef struct {
    cl_mem memory;
    size_t bytes;
    uint64_t last_tile; /* the number of the last tile that used it */
    bool holds_input;   /* whether it holds `input`, which later tiles of the call may share */
    offload_block input;
} offload_buffer;

/* The most bytes that all buffers may have together. */
size_t offload_buffers_limit(void);

/* The buffer to which this input has been uploaded, or NULL. */
offload_buffer *offload_buffers_find(const offload_block *input);

/* Finds or makes a buffer. Those that tiles from `first_unfinished` on have used are left alone. If they
 * leave no room, *buffer is NULL. */
clblas_status offload_buffers_take(size_t bytes, uint64_t first_unfinished, offload_buffer **buffer);

/* Ends a call with this status: forgets its inputs, and frees what is not worth keeping. */
void offload_buffers_end_call(clblas_status status);

#endif
