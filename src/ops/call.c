#include "ops/call.h"

#include "ops/sizes.h"
#include "runtime/options.h"
#include "runtime/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WORKSPACE_ALIGNMENT = 16 };

typedef struct {
    cl_context context;
    size_t bytes;
    cl_mem_flags flags;
    void *host; /* OpenCL aligns its own buffers, but may use a caller's memory where it lies */
} buffer_facts;

static cl_int describe_buffer(cl_mem buffer, buffer_facts *facts)
{
    cl_int status = clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &facts->context, NULL);
    if (!status)
        status = clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof facts->bytes, &facts->bytes, NULL);
    if (!status)
        status = clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags, NULL);
    if (!status && (facts->flags & CL_MEM_USE_HOST_PTR))
        status = clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof facts->host, &facts->host, NULL);
    return status;
}

clblas_status tb_check_buffer(const tb_buffer_use *use, const tb_site *site, uint64_t *address)
{
    uint64_t elements = tb_add(use->offset, use->span);
    *address = use->offset * use->element_bytes;
    if (tb_mul(elements, use->element_bytes) > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "%s, at offset %" PRIu64 ", reaches past the largest address",
                       use->name, use->offset);
    if (!site)
        return CLBLAS_SUCCESS;
    if (!use->buffer)
        return tb_fail(CL_INVALID_MEM_OBJECT, "%s is NULL", use->name);
    buffer_facts facts = {0};
    cl_int status = describe_buffer(use->buffer, &facts);
    if (status)
        return tb_fail(status, "%s: clGetMemObjectInfo failed with %s", use->name,
                       clblas_status_string(status));
    if (facts.context != site->context)
        return tb_fail(CL_INVALID_CONTEXT, "%s belongs to another context than the queue", use->name);
    if (use->is_written && (facts.flags & CL_MEM_READ_ONLY))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is written, but is CL_MEM_READ_ONLY", use->name);
    if (use->is_read && (facts.flags & CL_MEM_WRITE_ONLY))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is read, but is CL_MEM_WRITE_ONLY", use->name);
    if (elements * use->element_bytes > facts.bytes)
        return tb_fail(CLBLAS_BUFFER_TOO_SMALL,
                       "%s holds %zu elements, but the call needs %" PRIu64 " (offset %" PRIu64 ")",
                       use->name, facts.bytes / use->element_bytes, elements, use->offset);
    if ((uintptr_t)facts.host & (use->element_bytes - 1))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s uses host memory at %p, which is not aligned to %u bytes",
                       use->name, facts.host, use->element_bytes);
    *address += (uintptr_t)facts.host;
    return CLBLAS_SUCCESS;
}

static clblas_status supply_workspace(tb_call *call, const tb_site *site, cl_mem workspace, size_t bytes)
{
    call->scratch_limit = bytes;
    if (!bytes || !site)
        return CLBLAS_SUCCESS;
    uint64_t address;
    tb_buffer_use use = {"workspace", workspace, 0, bytes, 1, true, true};
    clblas_status status = tb_check_buffer(&use, site, &address);
    if (status)
        return status;
    if (address % WORKSPACE_ALIGNMENT)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "workspace uses host memory that is not aligned to %d bytes",
                       WORKSPACE_ALIGNMENT);
    for (unsigned i = 0; i < call->arguments.buffer_count; i++)
        if (call->arguments.buffers[i] == workspace)
            return tb_fail(CLBLAS_OUTPUT_OVERLAPS, "workspace is also the buffer of an operand");
    call->arguments.workspace = workspace;
    return CLBLAS_SUCCESS;
}

clblas_status tb_call_set_workspace(tb_call *call, const tb_site *site, clblas_workspace_mode mode,
                                    cl_mem workspace, size_t bytes)
{
    call->arguments.workspace = NULL;
    call->scratch_limit = tb_option_scratch_limit();
    if (workspace && (mode == CLBLAS_WORKSPACE_DEFAULT || mode == CLBLAS_WORKSPACE_LIMITED))
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "workspace is given, but workspace_mode is not CLBLAS_WORKSPACE_SUPPLIED");
    switch (mode) {
    case CLBLAS_WORKSPACE_DEFAULT:
        return CLBLAS_SUCCESS;
    case CLBLAS_WORKSPACE_LIMITED:
        call->scratch_limit = tb_min(call->scratch_limit, bytes);
        return CLBLAS_SUCCESS;
    case CLBLAS_WORKSPACE_SUPPLIED:
        return supply_workspace(call, site, workspace, bytes);
    }
    return tb_fail(CLBLAS_INVALID_ARGUMENT, "workspace_mode is %d, which is not a clblas_workspace_mode",
                   (int)mode);
}

tb_scalar tb_call_scalar(const tb_call *call, const double value[2])
{
    tb_scalar scalar = {{0}};
    if (tb_problem_type(&call->problem)->is_double)
        memcpy(scalar.bits, value, sizeof(double[2]));
    else
        memcpy(scalar.bits, (float[]){(float)value[0], (float)value[1]}, sizeof(float[2]));
    return scalar;
}

void tb_call_close(tb_call *call)
{
    free(call->arguments.table);
    call->arguments.table = NULL;
}
