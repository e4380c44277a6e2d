/* An operand in the program's memory, and transfers between it and its copy on the device.
 * Both are sequences of lines: the columns of a column-major matrix, or the elements of a strided vector. */
#ifndef TUNEBLAS_CBLAS_BLOCK_H
#define TUNEBLAS_CBLAS_BLOCK_H

#include "bindings/cblas/call.h"

typedef struct {
    char *data; /* the first line */
    size_t length, lines;
    ptrdiff_t ld;
    size_t device_ld;
    size_t element_bytes; /* on the device */
    bool is_widened;      /* the program has floats, and the device doubles */
    /* In a triangle, line i has only the elements up to i, or those from i. */
    enum { OFFLOAD_WHOLE_LINES, OFFLOAD_TO_DIAGONAL, OFFLOAD_FROM_DIAGONAL } part;
    bool is_values; /* a few scalars, of which a routine may leave some alone */
    bool is_read, is_written;
} offload_block;

/* Describes each operand of a valid call that has work, and returns how many there are. */
size_t offload_blocks_of(const offload_call *call, offload_block blocks[OFFLOAD_MAX_OPERANDS]);

/* The size of the device's copy: 0 if the call does not touch the operand, and at most SIZE_MAX / 16. */
size_t offload_block_bytes(const offload_block *block);

bool offload_block_is_same(const offload_block *a, const offload_block *b);

/* These pack and unpack bytes `begin` to `end` of the device's copy, which lie at `staging`. */
void offload_block_gather(const offload_block *block, size_t begin, size_t end, char *staging);
void offload_block_scatter(const offload_block *block, size_t begin, size_t end, char *staging);

#endif
