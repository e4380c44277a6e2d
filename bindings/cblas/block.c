#include "bindings/cblas/block.h"

#include "bindings/cblas/workers.h"

#include <string.h>

/* What one thread copies at a time. */
enum { CHUNK_BYTES = 256 << 10 };

/* Aligned lines let any size use the fastest kernels. Short lines are padded less. */
static size_t padded(size_t length, size_t element_bytes)
{
    size_t multiple = (length * element_bytes < 512 ? 16 : 128) / element_bytes;
    return length ? (length + multiple - 1) / multiple * multiple : multiple;
}

static void lay_out_vector(offload_block *block, size_t length, ptrdiff_t increment)
{
    block->length = block->device_ld = increment == 1 ? length : 1;
    block->lines = increment == 1 ? 1 : length;
    block->ld = increment;
    if (increment < 0 && length > 0)
        block->data -= increment * (ptrdiff_t)((length - 1) * block->element_bytes >> block->is_widened);
}

static void lay_out_matrix(offload_block *block, const offload_call *call, const offload_shape *shape)
{
    bool is_by_columns = call->layout == CLBLAS_COL_MAJOR;
    block->length = is_by_columns ? shape->rows : shape->columns;
    block->lines = is_by_columns ? shape->columns : shape->rows;
    if (shape->storage == OFFLOAD_BAND)
        block->length = shape->diagonals;
    if (shape->storage == OFFLOAD_TRIANGLE)
        block->part =
            (call->uplo == CLBLAS_UPPER) == is_by_columns ? OFFLOAD_TO_DIAGONAL : OFFLOAD_FROM_DIAGONAL;
    block->device_ld = padded(block->length, block->element_bytes);
}

static offload_block block_of(const offload_call *call, const offload_shape *shape, size_t index)
{
    const offload_function *function = call->symbol->function;
    offload_block block = {
        .data = call->operands[index].data,
        .ld = call->operands[index].step,
        .element_bytes = shape->element == OFFLOAD_INDEX_TYPE  ? sizeof(cl_uint)
                         : shape->element == OFFLOAD_REAL_TYPE ? offload_real_bytes(function->type)
                                                               : offload_element_bytes(function->type),
        .is_widened = function->has_float_vectors && shape->storage == OFFLOAD_VECTOR,
        .is_values = shape->storage == OFFLOAD_VALUES,
        .is_written = shape->access != OFFLOAD_READ,
    };
    if (shape->access == OFFLOAD_READ)
        block.is_read = !offload_equals(call->alpha, 0);
    else if (shape->access == OFFLOAD_UPDATED)
        block.is_read = !offload_equals(call->beta, 0);
    else /* rotmg writes only some of its param */
        block.is_read = block.is_values && shape->rows > 1;
    size_t rows = shape->rows;
    if (shape->storage == OFFLOAD_VECTOR)
        lay_out_vector(&block, rows, block.ld);
    else if (shape->storage == OFFLOAD_VALUES)
        lay_out_vector(&block, rows, 1);
    else if (shape->storage == OFFLOAD_PACKED)
        lay_out_vector(&block, rows * (rows + 1) / 2, 1);
    else
        lay_out_matrix(&block, call, shape);
    return block;
}

size_t offload_blocks_of(const offload_call *call, offload_block blocks[OFFLOAD_MAX_OPERANDS])
{
    const offload_routine *routine = call->symbol->function->routine;
    offload_shape shapes[OFFLOAD_MAX_OPERANDS];
    routine->describe(call, shapes);
    for (size_t i = 0; i < routine->operand_count; i++)
        blocks[i] = block_of(call, &shapes[i], i);
    return routine->operand_count;
}

size_t offload_block_bytes(const offload_block *block)
{
    size_t bytes;
    if (!block->length || !(block->is_read || block->is_written))
        return 0;
    if (__builtin_mul_overflow(block->device_ld, block->lines, &bytes) ||
        __builtin_mul_overflow(bytes, block->element_bytes, &bytes))
        bytes = SIZE_MAX;
    return offload_min(bytes, SIZE_MAX / 16);
}

bool offload_block_is_same(const offload_block *a, const offload_block *b)
{
    return a->data == b->data && a->length == b->length && a->lines == b->lines && a->ld == b->ld &&
           a->part == b->part;
}

typedef struct {
    const offload_block *block;
    size_t begin, end;
    char *staging;
    bool is_gather;
} copy_job;

/* Copies `count` adjacent elements, the first of which is `index` elements after the block's start. */
static void copy_elements(const copy_job *job, ptrdiff_t index, char *staged, size_t count)
{
    const offload_block *block = job->block;
    if (block->is_widened) {
        for (size_t i = 0; i < count; i++)
            ((double *)staged)[i] = ((const float *)block->data + index)[i];
        return;
    }
    char *data = block->data + index * (ptrdiff_t)block->element_bytes;
    size_t bytes = count * block->element_bytes;
    if (job->is_gather)
        memcpy(staged, data, bytes);
    /* The b of a complex rotg is only read, and may be a constant. */
    else if (!block->is_values || !block->is_read || memcmp(data, staged, bytes) != 0)
        memcpy(data, staged, bytes);
}

static void copy_chunk(const void *argument, size_t chunk)
{
    const copy_job *job = argument;
    const offload_block *block = job->block;
    size_t size = block->element_bytes, start = job->begin + chunk * CHUNK_BYTES;
    size_t begin = start / size, end = offload_min(start + CHUNK_BYTES, job->end) / size;
    for (size_t line = begin / block->device_ld; line * block->device_ld < end; line++) {
        size_t origin = line * block->device_ld;
        size_t first = offload_max(origin + (block->part == OFFLOAD_FROM_DIAGONAL ? line : 0), begin);
        size_t last =
            offload_min(origin + (block->part == OFFLOAD_TO_DIAGONAL ? line + 1 : block->length), end);
        if (first < last)
            copy_elements(job, (ptrdiff_t)line * block->ld + (ptrdiff_t)(first - origin),
                          job->staging + (first * size - job->begin), last - first);
    }
}

static void copy(const copy_job *job)
{
    offload_workers_run(copy_chunk, job, (job->end - job->begin + CHUNK_BYTES - 1) / CHUNK_BYTES);
}

void offload_block_gather(const offload_block *block, size_t begin, size_t end, char *staging)
{
    copy(&(copy_job){block, begin, end, staging, true});
}

void offload_block_scatter(const offload_block *block, size_t begin, size_t end, char *staging)
{
    copy(&(copy_job){block, begin, end, staging, false});
}
