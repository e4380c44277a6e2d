#include "core/call.h"

#include "base/options.h"
#include "base/sizes.h"
#include "base/status.h"
#include "core/overlap.h"
#include "core/sequence.h"

#include <stdlib.h>
#include <string.h>

enum { WORKSPACE_ALIGNMENT = 16 };

/* A call is too large to clear as a whole each time. */
static clblas_status form(tb_call *call, const tb_op *op, const void *desc)
{
    call->is_empty = false;
    call->needs_wide_indices = false;
    call->has_write_only_output = false;
    call->scratch_limit = 0;
    call->arguments.buffer_count = op->operand_count;
    memset(call->arguments.buffers, 0, sizeof call->arguments.buffers);
    call->arguments.table = NULL;
    call->arguments.table_bytes = 0;
    call->arguments.workspace = NULL;
    call->arguments.is_in_sequence = false;
    for (size_t i = 0; i <= op->operand_count; i++)
        call->operands[i].access = 0;
    return op->form(desc, call);
}

clblas_status tb_call_form(tb_call *call, const tb_op *op, const void *desc, cl_context context)
{
    call->context = context;
    call->sequence = NULL;
    clblas_status status = form(call, op, desc);
    return status || call->is_empty || !context ? status
                                                : tb_check_overlap(call->operands, op->operand_count + 1);
}

clblas_status tb_call_form_within(tb_call *call, const tb_op *op, const void *desc,
                                  const tb_sequence *sequence)
{
    call->context = NULL;
    call->sequence = sequence;
    return form(call, op, desc);
}

/* An operand of a sequence's call may be a view of the outer call's. It takes that operand's base address,
 * which decides its alignment, and its buffer's access flags. */
static clblas_status inherit_buffer(tb_tensor *view, const tb_call *outer)
{
    for (const tb_tensor *t = outer->operands; t < outer->operands + outer->arguments.buffer_count; t++) {
        if (!t->access || t->buffer != view->buffer)
            continue;
        view->origin = t->origin;
        view->is_write_only = t->is_write_only;
        if (t->is_write_only && (view->access & TB_READ))
            return tb_fail(CLBLAS_INVALID_ARGUMENT,
                           "%s is CL_MEM_WRITE_ONLY, but %s must read partial results back from it", t->name,
                           tb_problem_name(&outer->problem));
    }
    return CLBLAS_SUCCESS;
}

static clblas_status check_operand(tb_tensor *operand, uint64_t span, cl_context context)
{
    clblas_status status = tb_tensor_check(operand, span, context);
    return !status && (operand->access & TB_WRITTEN) ? tb_check_self_overlap(operand) : status;
}

clblas_status tb_call_bind(tb_call *call, size_t index)
{
    tb_tensor *operand = &call->operands[index];
    uint64_t span = tb_tensor_span(operand);
    if (!span)
        operand->access = 0;
    if (!operand->access)
        return CLBLAS_SUCCESS;
    call->arguments.buffers[index] = operand->buffer;
    call->needs_wide_indices |= tb_max(span, tb_tensor_count(operand)) >= TB_NARROW_LIMIT;
    clblas_status status = call->sequence ? inherit_buffer(operand, call->sequence->call)
                                          : check_operand(operand, span, call->context);
    call->has_write_only_output |= operand->is_write_only;
    return status;
}

static clblas_status supply_workspace(tb_call *call, cl_mem buffer, size_t bytes)
{
    static const tb_type byte = {.name = "byte", .bytes = 1};
    call->scratch_limit = bytes;
    if (!bytes || !call->context)
        return CLBLAS_SUCCESS;
    tb_tensor *workspace = &call->operands[call->arguments.buffer_count];
    *workspace = (tb_tensor){"workspace", buffer, .rank = 1, {bytes}, {1}, &byte, TB_READ | TB_WRITTEN};
    clblas_status status = tb_tensor_check(workspace, bytes, call->context);
    if (!status && tb_tensor_address(workspace) % WORKSPACE_ALIGNMENT)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "workspace uses host memory that is not aligned to %d bytes",
                       WORKSPACE_ALIGNMENT);
    call->arguments.workspace = buffer;
    return status;
}

clblas_status tb_call_set_workspace(tb_call *call, clblas_workspace_mode mode, cl_mem workspace, size_t bytes)
{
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
        return supply_workspace(call, workspace, bytes);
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
