#include "test/runtime/allocations.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_BLOCKS = 4096 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are the linker's.
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_reallocarray(void *block, size_t count, size_t bytes);
void __real_free(void *block);
ssize_t __real_write(int descriptor, const void *data, size_t bytes);

tb_allocation_state tb_allocations;
static void *blocks[MOST_BLOCKS];

static bool is_due(void)
{
    return tb_allocations.is_watching && ++tb_allocations.count == tb_allocations.failing;
}

static void *remember(void *block)
{
    if (tb_allocations.is_watching && tb_allocations.live == MOST_BLOCKS)
        abort();
    if (tb_allocations.is_watching && block)
        blocks[tb_allocations.live++] = block;
    return block;
}

static void forget(const void *block)
{
    for (size_t i = 0; i < tb_allocations.live; i++)
        if (blocks[i] == block)
            blocks[i] = blocks[--tb_allocations.live];
}

void *__wrap_malloc(size_t bytes)
{
    return is_due() ? NULL : remember(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return is_due() ? NULL : remember(__real_calloc(count, bytes));
}

void *__wrap_reallocarray(void *block, size_t count, size_t bytes)
{
    if (is_due())
        return NULL;
    forget(block);
    return remember(__real_reallocarray(block, count, bytes));
}

void *__wrap_realloc(void *block, size_t bytes)
{
    return __wrap_reallocarray(block, 1, bytes);
}

void __wrap_free(void *block)
{
    forget(block);
    __real_free(block);
}

ssize_t __wrap_write(int descriptor, const void *data, size_t bytes)
{
    return __real_write(descriptor, data, tb_allocations.disk_is_full ? bytes / 2 : bytes);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
