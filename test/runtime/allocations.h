/* The library's own allocations, and its writes to files. The linker routes them here, so the driver's are
 * left alone and the sanitizers still see them all. */
#ifndef TB_ALLOCATIONS_H
#define TB_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* For one thread. */
typedef struct {
    bool is_watching;
    unsigned count, failing; /* while watching; the allocation that brings `count` to `failing` fails */
    size_t live;             /* blocks that were allocated while watching, and have not been freed since */
    bool disk_is_full;
} tb_allocation_state;

extern tb_allocation_state tb_allocations;

#endif
