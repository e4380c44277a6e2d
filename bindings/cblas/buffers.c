#include "bindings/cblas/buffers.h"

#include "bindings/cblas/device.h"
#include "bindings/cblas/settings.h"

enum { MAX_BUFFERS = 128, SMALLEST_LOWERED_LIMIT = 256 << 20 };

static offload_buffer buffers[MAX_BUFFERS];
static size_t total_bytes, lowered_limit = SIZE_MAX;

size_t offload_buffers_limit(void)
{
    size_t limit = offload_device.memory_bytes / 4 * 3, wanted = offload_settings_get()->memory_limit;
    return offload_min(wanted ? offload_min(wanted, limit) : limit, lowered_limit);
}

offload_buffer *offload_buffers_find(const offload_block *input)
{
    for (offload_buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        if (buffer->holds_input && offload_block_is_same(&buffer->input, input))
            return buffer;
    return NULL;
}

static bool free_least_recent(uint64_t first_unfinished)
{
    offload_buffer *oldest = NULL;
    for (offload_buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        if (buffer->memory && buffer->last_tile < (oldest ? oldest->last_tile : first_unfinished))
            oldest = buffer;
    if (!oldest)
        return false;
    offload_device.clReleaseMemObject(oldest->memory);
    total_bytes -= oldest->bytes;
    *oldest = (offload_buffer){0};
    return true;
}

/* A buffer may be a quarter larger than needed. */
static offload_buffer *find_idle(size_t bytes, uint64_t first_unfinished)
{
    for (offload_buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        if (buffer->bytes >= bytes && buffer->bytes <= bytes + bytes / 4 && !buffer->holds_input &&
            buffer->last_tile < first_unfinished)
            return buffer;
    return NULL;
}

static offload_buffer *find_room(size_t bytes)
{
    for (offload_buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        if (!buffer->memory)
            return total_bytes + bytes <= offload_buffers_limit() ? buffer : NULL;
    return NULL;
}

clblas_status offload_buffers_take(size_t bytes, uint64_t first_unfinished, offload_buffer **buffer)
{
    *buffer = find_idle(bytes, first_unfinished);
    if (*buffer)
        return CLBLAS_SUCCESS;
    while (!(*buffer = find_room(bytes)))
        if (!free_least_recent(first_unfinished))
            return CLBLAS_SUCCESS;
    cl_int status;
    cl_mem memory =
        offload_device.clCreateBuffer(offload_device.context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    if (!status) {
        **buffer = (offload_buffer){.memory = memory, .bytes = bytes};
        total_bytes += bytes;
    }
    return offload_check(status, "clCreateBuffer");
}

void offload_buffers_end_call(clblas_status status)
{
    for (offload_buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        buffer->holds_input = false;
    /* Other processes may hold much of the device's memory. Later calls then use smaller tiles. */
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        lowered_limit = offload_max(total_bytes / 2, SMALLEST_LOWERED_LIMIT);
    while (total_bytes > (status ? 0 : offload_device.memory_bytes / 8))
        free_least_recent(UINT64_MAX);
}
