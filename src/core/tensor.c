#include "core/tensor.h"

#include "base/sizes.h"
#include "base/status.h"

#include <inttypes.h>

/* The last column that has elements ends at the highest address. */
static uint64_t band_span(const tb_tensor *tensor)
{
    const tb_band *band = &tensor->band;
    const tb_matrix_argument *columns = &tensor->columns;
    int64_t end = (int64_t)tb_min((uint64_t)band->columns, (uint64_t)(band->rows + band->upper)), j = end - 1;
    if (band->lower + band->upper < 0 || end == 0 || j + band->lower < 0)
        return 0;
    uint64_t at_most = tb_add(columns->first, tb_mul(columns->step, (uint64_t)j));
    at_most = tb_add(at_most, columns->growth ? tb_mul((uint64_t)j, (uint64_t)j) : 0);
    if (at_most == UINT64_MAX)
        return UINT64_MAX;
    return tb_add(tb_column_start(*columns, (uint64_t)j), (uint64_t)tb_band_end_row(*band, j));
}

uint64_t tb_tensor_count(const tb_tensor *tensor)
{
    if (tensor->band.rows)
        return band_span(tensor) ? tb_mul((uint64_t)tensor->band.rows, (uint64_t)tensor->band.columns) : 0;
    uint64_t count = tensor->offsets ? tensor->offset_count : 1;
    for (size_t a = 0; a < tensor->rank; a++)
        count = tb_mul(count, tensor->lengths[a]);
    return count;
}

uint64_t tb_tensor_span(const tb_tensor *tensor)
{
    if (tensor->band.rows)
        return band_span(tensor);
    uint64_t last = 0;
    if (tensor->offsets) {
        if (!tensor->offset_count)
            return 0;
        for (size_t i = 0; i < tensor->offset_count; i++)
            last = tb_max(last, tensor->offsets[i]);
    }
    for (size_t a = 0; a < tensor->rank; a++) {
        if (!tensor->lengths[a])
            return 0;
        last = tb_add(last, tb_mul(tensor->lengths[a] - 1, tensor->strides[a]));
    }
    return tb_add(last, 1);
}

uint64_t tb_tensor_alignment(const tb_tensor *tensor, size_t axis)
{
    uint64_t elements = tensor->strides[axis] == 1 ? tensor->lengths[axis] : 1;
    for (size_t a = 0; a < tensor->rank; a++)
        elements |= a != axis && tensor->lengths[a] > 1 ? tensor->strides[a] : 0;
    for (size_t i = 0; i < tensor->offset_count; i++)
        elements |= tensor->offsets[i];
    return tb_alignment(tb_tensor_address(tensor) | elements * tensor->type->bytes);
}

typedef struct {
    cl_context context;
    size_t bytes;
    cl_mem_flags flags;
    cl_mem parent;        /* of a sub-buffer */
    size_t parent_offset; /* in bytes */
    void *host;           /* of a buffer that uses the caller's memory */
} buffer_info;

static cl_int query_buffer(cl_mem buffer, buffer_info *info)
{
    cl_int status = clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &info->context, NULL);
    if (!status)
        status = clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof info->bytes, &info->bytes, NULL);
    if (!status)
        status = clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof info->flags, &info->flags, NULL);
    if (!status && (info->flags & CL_MEM_USE_HOST_PTR))
        return clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof info->host, &info->host, NULL);
    if (!status)
        status = clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &info->parent, NULL);
    if (!status && info->parent)
        status = clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof(size_t), &info->parent_offset, NULL);
    return status;
}

static clblas_status check_buffer(tb_tensor *tensor, uint64_t elements, cl_context context)
{
    const char *name = tensor->name;
    unsigned bytes = tensor->type->bytes;
    if (!tensor->buffer)
        return tb_fail(CL_INVALID_MEM_OBJECT, "%s is NULL", name);
    buffer_info info = {0};
    cl_int status = query_buffer(tensor->buffer, &info);
    if (status)
        return tb_fail(status, "%s: clGetMemObjectInfo failed with %s", name, clblas_status_string(status));
    if (info.context != context)
        return tb_fail(CL_INVALID_CONTEXT, "%s belongs to another context than the queue", name);
    if ((tensor->access & TB_WRITTEN) && (info.flags & CL_MEM_READ_ONLY))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is written, but is CL_MEM_READ_ONLY", name);
    if ((tensor->access & TB_READ) && (info.flags & CL_MEM_WRITE_ONLY))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is read, but is CL_MEM_WRITE_ONLY", name);
    if (elements * bytes > info.bytes && tensor->type == &tb_word_type)
        return tb_fail(CLBLAS_BUFFER_TOO_SMALL,
                       "%s holds %zu bytes, but the call needs %" PRIu64 " (its blocks start at byte %" PRIu64
                       ")",
                       name, info.bytes, elements * bytes, tensor->offset * bytes);
    if (elements * bytes > info.bytes)
        return tb_fail(CLBLAS_BUFFER_TOO_SMALL,
                       "%s holds %zu elements, but the call needs %" PRIu64 " (offset %" PRIu64 ")", name,
                       info.bytes / bytes, elements, tensor->offset);
    if ((uintptr_t)info.host & (bytes - 1))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s uses host memory at %p, which is not aligned to %u bytes",
                       name, info.host, bytes);
    tensor->root = info.host ? NULL : info.parent ? info.parent : tensor->buffer;
    tensor->origin = info.host ? (uintptr_t)info.host : info.parent_offset;
    tensor->is_write_only = (info.flags & CL_MEM_WRITE_ONLY) != 0;
    return CLBLAS_SUCCESS;
}

clblas_status tb_tensor_check(tb_tensor *tensor, uint64_t span, cl_context context)
{
    uint64_t elements = tb_add(tensor->offset, span);
    if (tb_mul(elements, tensor->type->bytes) > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "%s, at offset %" PRIu64 ", reaches past the largest address",
                       tensor->name, tensor->offset);
    return context ? check_buffer(tensor, elements, context) : CLBLAS_SUCCESS;
}
