/* A family without kernels of its own solves a problem by a sequence of other operations' calls, on views of
 * the operands and on scratch. Each of those calls is chosen, tuned and checked like any other.
 *
 * The family's hook runs twice: first to build the programs and to measure the scratch, and then to enqueue.
 * It must make the same calls both times. One buffer holds all of the scratch:
 *
 *     | for the kernels of the calls | reserved by the sequence | reserved by a sequence within it | */
#ifndef TB_SEQUENCE_H
#define TB_SEQUENCE_H

#include "core/call.h"

/* Reserved scratch starts at a multiple of this. */
enum { TB_SCRATCH_ALIGNMENT = 256 };

/* What a sequence shares with the sequences within it. */
typedef struct {
    cl_mem buffer;         /* NULL until the calls are enqueued */
    size_t kernel_bytes;   /* the most that the kernels of any call need */
    size_t reserved_bytes; /* the most that is reserved at any time */
} tb_sequence_scratch;

struct tb_sequence {
    const tb_call *call; /* the call that it carries out */
    const tb_device *device;
    size_t scratch_limit; /* for all of the scratch */
    size_t reserved;      /* by this sequence and those around it */
    tb_sequence_scratch *scratch;
    clblas_status (*visit)(tb_sequence *sequence, tb_call *call);
    void *context; /* the visitor's own */
};

/* The bytes of scratch that are not reserved. */
size_t tb_sequence_room(const tb_sequence *sequence);

/* Sets scratch aside until the sequence ends, and tells where it lies. The offset counts elements. Reserve
 * all of it before the first call. */
clblas_status tb_sequence_reserve(tb_sequence *sequence, const tb_type *type, uint64_t elements,
                                  cl_mem *buffer, size_t *offset);

/* Makes the next call. Its buffers are the operands of the sequence's own call, or reserved scratch. They are
 * trusted to be large enough, and not to overlap where that matters. A call that would read a write-only
 * output is refused; a family avoids that by its plan's write_only_scratch_bytes. */
clblas_status tb_sequence_call(tb_sequence *sequence, const tb_op *op, const void *desc);

/* Where reserved scratch starts, and how large the buffer must be. */
size_t tb_sequence_reserved_start(const tb_sequence_scratch *scratch);
size_t tb_sequence_scratch_bytes(const tb_sequence_scratch *scratch);

/* Fails with the message for a call that needs more scratch than it is allowed. */
clblas_status tb_fail_for_scratch(size_t limit, uint64_t needed);

#endif
