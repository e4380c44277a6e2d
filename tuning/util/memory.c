#include "tuning/util/memory.h"

#include "base/array.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *needed(void *memory)
{
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *tb_allocate(size_t count, size_t item_bytes)
{
    return needed(calloc(count ? count : 1, item_bytes));
}

char *tb_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tb_try_vformat(format, arguments);
    va_end(arguments);
    return needed(text);
}

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *tb_grow(void *items, size_t count, size_t item_bytes)
{
    if ((count & (count - 1)) == 0)
        items = needed(tb_reallocate(items, count ? 2 * count : 1, item_bytes));
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}

void tb_hash_map_put(tb_hash_map *map, uint64_t key, size_t value)
{
    needed(tb_hash_map_try_put(map, key, value) ? map : NULL);
}
