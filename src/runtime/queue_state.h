/* What the library keeps for a caller's OpenCL objects: programs for each context and device, and scratch for
 * each queue. Both states retain their OpenCL handles, so that the driver cannot reuse one for another
 * object. */
#ifndef TB_QUEUE_STATE_H
#define TB_QUEUE_STATE_H

#include "runtime/program.h"

typedef struct tb_context_state {
    struct tb_context_state *next;
    unsigned references;
    cl_context context;
    cl_device_id device_id;
    tb_device device;
    tb_programs programs;
    tb_mutex memo_lock;
    void *memo; /* the remembered choices (api/memo.h), as one block to be freed */
} tb_context_state;

typedef struct {
    unsigned references;
    uint64_t last_use;
    tb_context_state *context_state;
    cl_command_queue queue;
    bool out_of_order;
    bool holds_events; /* see held_events.h */
    tb_mutex lock;     /* held while a plan that uses the members below is enqueued */
    cl_mem scratch, control;
    size_t scratch_bytes;
    cl_event last_user; /* out-of-order queues: the last work on scratch or control */
} tb_queue_state;

/* Finds or makes the queue's state. It is valid until tb_queue_state_close(), even if its context is released
 * meanwhile. */
clblas_status tb_queue_state_open(cl_command_queue queue, tb_queue_state **queue_state);

/* Makes an in-order queue for the library's own use. Closing the state releases the queue. */
clblas_status tb_queue_state_open_private(tb_context_state *context_state, tb_queue_state **queue_state);

void tb_queue_state_close(tb_queue_state *queue_state);

#endif
