/* The only code that enqueues. The library and the tuner share it. */
#ifndef TB_RUN_H
#define TB_RUN_H

#include "runtime/plan.h"
#include "runtime/queue_state.h"

enum { TB_MAX_BUFFERS = 6, TB_OPERAND_WORDS = 96 };

/* The part of a call that is not in its problem. */
typedef struct {
    unsigned buffer_count;
    cl_mem buffers[TB_MAX_BUFFERS];
    size_t operand_bytes;
    uint64_t operands[TB_OPERAND_WORDS]; /* the operation's struct of offsets, strides and scalars */
    void *table;                         /* NULL, or malloc'd data that the kernels get as a buffer */
    size_t table_bytes;
    cl_mem workspace;    /* the caller's scratch, or NULL for the queue's */
    bool is_in_sequence; /* the call is part of a sequence, which holds tb_queue_state_lock() */
} tb_arguments;

typedef struct {
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
} tb_events;

typedef enum {
    TB_RUN_REFUSED,   /* the output is untouched */
    TB_RUN_NO_MEMORY, /* the same, because a buffer could not be allocated */
    TB_RUN_CUT_SHORT  /* a cut launch has begun to write the output, so nothing may fall back */
} tb_run_failure;

/* Enqueues a plan. After an error, *failure tells what is left. */
clblas_status tb_run(tb_queue_state *queue_state, tb_program *program, const tb_plan *plan,
                     const tb_arguments *arguments, const tb_events *events, tb_run_failure *failure);

/* Keeps other threads off the queue's buffers until tb_queue_state_unlock(), so that a sequence of calls can
 * pass data through `bytes` of scratch. Those calls run in order, on an out-of-order queue too. After an
 * error the lock is not held. */
clblas_status tb_queue_state_lock(tb_queue_state *queue_state, size_t bytes, cl_mem *scratch);
void tb_queue_state_unlock(tb_queue_state *queue_state, cl_mem scratch);

/* For a call with nothing to compute: gives the event, if one is asked for. */
clblas_status tb_run_nothing(tb_queue_state *queue_state, const tb_events *events);

#endif
