/* Growing arrays that need no capacity field: they are reallocated to twice the size whenever their count is
 * a power of two. */
#ifndef TB_ARRAY_H
#define TB_ARRAY_H

#include "base/status.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* realloc() for an array, which fails if its size overflows. */
static inline void *tb_reallocate(void *items, size_t count, size_t item_bytes)
{
    return count > SIZE_MAX / item_bytes ? NULL : realloc(items, count * item_bytes);
}

static inline void *tb_array_append(void *array_address, size_t *count, size_t item_bytes)
{
    char *items;
    memcpy((void *)&items, array_address, sizeof items);
    if ((*count & (*count - 1)) == 0) {
        items = tb_reallocate(items, *count ? 2 * *count : 1, item_bytes);
        if (!items)
            return NULL;
        memcpy(array_address, (void *)&items, sizeof items);
    }
    return memset(items + (*count)++ * item_bytes, 0, item_bytes);
}

/* The new, zeroed, last item; NULL when out of memory. */
#define TB_TRY_APPEND(array, count) tb_array_append((void *)&(array), &(count), sizeof *(array))

static inline clblas_status tb_out_of_memory(void)
{
    tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory");
    return CL_OUT_OF_HOST_MEMORY;
}

/* For comparison functions: -1, 0 or 1. */
#define TB_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
