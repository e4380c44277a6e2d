#include "bindings/cblas/pipeline.h"

#include "bindings/cblas/buffers.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    offload_call call;
    size_t count;
    offload_block blocks[OFFLOAD_MAX_OPERANDS];
    char *results;   /* the written blocks as the device stores them, one after another */
    char *allocated; /* the same, if no slot can hold them */
    cl_event computed, downloaded[OFFLOAD_MAX_OPERANDS];
} tile_state;

static offload_device_state *const device = &offload_device;

/* Tiles are numbered through the life of the process. */
static uint64_t first_unfinished = 1, next_tile = 1;
static tile_state tiles[OFFLOAD_MAX_UNFINISHED];

static struct {
    cl_event event;
    uint64_t tile;
} uploads[OFFLOAD_UPLOAD_SLOTS];
static size_t last_upload;

static size_t result_bytes(const offload_block *blocks, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += blocks[i].is_written ? offload_block_bytes(&blocks[i]) : 0;
    return bytes;
}

bool offload_fits_device(const offload_call *call)
{
    offload_block blocks[OFFLOAD_MAX_OPERANDS];
    size_t count = offload_blocks_of(call, blocks), total = 0;
    for (size_t i = 0; i < count; i++) {
        if (offload_block_bytes(&blocks[i]) > device->max_buffer_bytes)
            return false;
        total += offload_block_bytes(&blocks[i]);
    }
    return total <= offload_buffers_limit() / 2;
}

bool offload_fits_slot(const offload_call *call)
{
    offload_block blocks[OFFLOAD_MAX_OPERANDS];
    return result_bytes(blocks, offload_blocks_of(call, blocks)) <= OFFLOAD_DOWNLOAD_BYTES;
}

static void release(cl_event *event)
{
    if (*event)
        device->clReleaseEvent(*event);
    *event = NULL;
}

static clblas_status wait_for(cl_event *event, const char *action)
{
    clblas_status status = *event ? offload_check(device->clWaitForEvents(1, event), action) : CLBLAS_SUCCESS;
    release(event);
    return status;
}

static void close_tile(tile_state *tile)
{
    release(&tile->computed);
    for (size_t i = 0; i < OFFLOAD_MAX_OPERANDS; i++)
        release(&tile->downloaded[i]);
    free(tile->allocated);
    tile->allocated = NULL;
}

/* Drivers need not pass a failure on to later commands, so every event is checked. The last is waited for
 * first, so that this thread sleeps only once. */
static clblas_status wait_for_results(tile_state *tile)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = tile->count; i-- > 0 && !status;)
        status = wait_for(&tile->downloaded[i], "a download");
    if (!status)
        status = wait_for(&tile->computed, "a kernel");
    for (size_t i = 0; i < OFFLOAD_UPLOAD_SLOTS && !status; i++)
        if (uploads[i].tile <= first_unfinished)
            status = wait_for(&uploads[i].event, "an upload");
    return status;
}

static clblas_status finish_oldest(void)
{
    tile_state *tile = &tiles[first_unfinished % OFFLOAD_MAX_UNFINISHED];
    clblas_status status = wait_for_results(tile);
    if (status)
        return status;
    for (size_t i = 0; i < tile->count; i++)
        if (tile->blocks[i].is_written)
            offload_block_scatter(&tile->blocks[i], 0, offload_block_bytes(&tile->blocks[i]),
                                  tile->results + result_bytes(tile->blocks, i));
    close_tile(tile);
    first_unfinished++;
    return CLBLAS_SUCCESS;
}

clblas_status offload_pipeline_finish_all(void)
{
    clblas_status status = CLBLAS_SUCCESS;
    while (!status && first_unfinished < next_tile)
        status = finish_oldest();
    return status;
}

static clblas_status upload(const offload_block *block, cl_mem memory, cl_command_queue queue)
{
    clblas_status status = CLBLAS_SUCCESS;
    size_t bytes = offload_block_bytes(block);
    for (size_t begin = 0; begin < bytes && !status; begin += OFFLOAD_UPLOAD_BYTES) {
        size_t slot = last_upload = (last_upload + 1) % OFFLOAD_UPLOAD_SLOTS;
        size_t end = offload_min(begin + OFFLOAD_UPLOAD_BYTES, bytes);
        status = wait_for(&uploads[slot].event, "an upload");
        if (status)
            break;
        offload_block_gather(block, begin, end, device->upload_slots[slot]);
        uploads[slot].tile = next_tile;
        status = device->clEnqueueWriteBuffer(queue, memory, CL_FALSE, begin, end - begin,
                                              device->upload_slots[slot], 0, NULL, &uploads[slot].event);
        if (!offload_check(status, "clEnqueueWriteBuffer"))
            status = offload_check(device->clFlush(queue), "clFlush");
    }
    return status;
}

static clblas_status take_buffer(size_t bytes, offload_buffer **buffer)
{
    clblas_status status = offload_buffers_take(bytes, first_unfinished, buffer);
    while (!status && !*buffer && first_unfinished < next_tile)
        if (!(status = finish_oldest()))
            status = offload_buffers_take(bytes, first_unfinished, buffer);
    if (status || *buffer)
        return status;
    snprintf(device->error, sizeof device->error,
             "the operands need more than %zu bytes of the device's memory", offload_buffers_limit());
    return CLBLAS_BUFFER_TOO_SMALL;
}

/* An input stays valid for the whole call: tiles read a block of the output only before all changes to it, as
 * in trmm, or after them, as in trsm. */
static clblas_status place_on_device(const offload_block *block, cl_command_queue queue, cl_mem *memory)
{
    size_t bytes = offload_block_bytes(block);
    if (!bytes)
        return CLBLAS_SUCCESS;
    offload_buffer *buffer = block->is_written ? NULL : offload_buffers_find(block);
    clblas_status status = buffer ? CLBLAS_SUCCESS : take_buffer(bytes, &buffer);
    if (status)
        return status;
    if (block->is_read && !buffer->holds_input)
        status = upload(block, buffer->memory, queue);
    buffer->last_tile = next_tile;
    buffer->holds_input = !block->is_written;
    buffer->input = *block;
    *memory = buffer->memory;
    return status;
}

static clblas_status download(tile_state *tile, const cl_mem *buffers, cl_command_queue queue)
{
    size_t bytes = result_bytes(tile->blocks, tile->count);
    tile->results = device->download_slots[next_tile % OFFLOAD_DOWNLOAD_SLOTS];
    if (bytes > OFFLOAD_DOWNLOAD_BYTES)
        tile->results = tile->allocated = malloc(bytes);
    if (!tile->results)
        return offload_check(CL_OUT_OF_HOST_MEMORY, "allocating memory for a result");
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < tile->count && !status; i++)
        if (tile->blocks[i].is_written)
            status = device->clEnqueueReadBuffer(
                queue, buffers[i], CL_FALSE, 0, offload_block_bytes(&tile->blocks[i]),
                tile->results + result_bytes(tile->blocks, i), 1, &tile->computed, &tile->downloaded[i]);
    if (offload_check(status, "clEnqueueReadBuffer"))
        return status;
    return offload_check(device->clFlush(queue), "clFlush");
}

clblas_status offload_pipeline_start(const offload_call *call, bool is_only_tile)
{
    const cl_command_queue *queues = device->queues;
    offload_launch launch = {.queue = queues[OFFLOAD_COMPUTE_QUEUE]};
    offload_block blocks[OFFLOAD_MAX_OPERANDS];
    size_t count = offload_blocks_of(call, blocks);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < count && !status; i++) {
        launch.lds[i] = blocks[i].device_ld;
        status = place_on_device(&blocks[i], is_only_tile ? launch.queue : queues[OFFLOAD_UPLOAD_QUEUE],
                                 &launch.buffers[i]);
    }
    if (!status && next_tile - first_unfinished == OFFLOAD_MAX_UNFINISHED)
        status = finish_oldest();
    if (status)
        return status;

    tile_state *tile = &tiles[next_tile % OFFLOAD_MAX_UNFINISHED];
    *tile = (tile_state){.call = *call, .count = count};
    for (size_t i = 0; i < count; i++)
        tile->blocks[i] = blocks[i];
    launch.event = &tile->computed;
    if (!is_only_tile && uploads[last_upload].event) {
        launch.num_wait = 1;
        launch.wait_list = &uploads[last_upload].event;
    }
    status = offload_device_enqueue(call, &launch);
    if (!status)
        status = offload_check(device->clFlush(launch.queue), "clFlush");
    if (!status)
        status = download(tile, launch.buffers, is_only_tile ? launch.queue : queues[OFFLOAD_DOWNLOAD_QUEUE]);
    next_tile += !status;
    return status;
}

size_t offload_pipeline_end_call(clblas_status status, offload_call unfinished[OFFLOAD_MAX_UNFINISHED])
{
    size_t count = 0;
    if (status) {
        for (size_t i = 0; i < OFFLOAD_QUEUES; i++)
            device->clFinish(device->queues[i]);
        while (first_unfinished < next_tile)
            unfinished[count++] = tiles[first_unfinished++ % OFFLOAD_MAX_UNFINISHED].call;
        for (size_t i = 0; i < OFFLOAD_MAX_UNFINISHED; i++)
            close_tile(&tiles[i]);
        for (size_t i = 0; i < OFFLOAD_UPLOAD_SLOTS; i++)
            release(&uploads[i].event);
    }
    offload_buffers_end_call(status);
    return count;
}
