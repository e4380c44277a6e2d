#include "api/entry.h"

#include "api/sequence.h"
#include "base/status.h"
#include "core/descriptor.h"
#include "ops/conv/conv.h"

#include <stdio.h>
#include <string.h>

TB_ASSERT_ENDS_WITH(clblas_choice, reason);

static clblas_status check_wait_list(const tb_events *events)
{
    if ((events->wait_count == 0) != (events->wait_list == NULL))
        return tb_fail(CL_INVALID_EVENT_WAIT_LIST, "num_wait is %u, but wait_list is %s", events->wait_count,
                       events->wait_list ? "not NULL" : "NULL");
    for (cl_uint i = 0; i < events->wait_count; i++)
        if (!events->wait_list[i])
            return tb_fail(CL_INVALID_EVENT_WAIT_LIST, "wait_list[%u] is NULL", i);
    return CLBLAS_SUCCESS;
}

clblas_status tb_enqueue(const tb_op *op, const void *desc, cl_command_queue queue, const tb_events *events)
{
    tb_queue_state *queue_state;
    clblas_status status = check_wait_list(events);
    if (status || (status = tb_queue_state_open(queue, &queue_state)))
        return status;
    tb_call call;
    status = tb_call_form(&call, op, desc, queue_state->context_state->context);
    if (!status)
        status =
            call.is_empty ? tb_run_nothing(queue_state, events) : tb_dispatch(queue_state, &call, events);
    tb_call_close(&call);
    tb_queue_state_close(queue_state);
    return status;
}

static clblas_status prepare_call(tb_context_state *context_state, const tb_call *call)
{
    tb_prepared prepared;
    clblas_status status = tb_dispatch_prepare(context_state, call, &prepared);
    return !status && prepared.family->sequence ? tb_sequence_prepare(context_state, &prepared, call)
                                                : status;
}

clblas_status tb_prepare(const tb_op *op, const void *desc, cl_command_queue queue)
{
    tb_call call;
    tb_queue_state *queue_state;
    clblas_status status = tb_call_form(&call, op, desc, NULL);
    if (status || (status = tb_queue_state_open(queue, &queue_state)))
        return status;
    if (!call.is_empty)
        status = prepare_call(queue_state->context_state, &call);
    tb_queue_state_close(queue_state);
    return status;
}

/* A sequence is explained by its main call, with the scratch of the whole. */
static clblas_status explain_call(tb_context_state *context_state, const tb_call *call,
                                  clblas_choice *description)
{
    tb_choice choice;
    tb_prepared prepared;
    clblas_status status = tb_dispatch_choose(context_state, call, &choice, &prepared);
    if (status)
        return status;
    description->workspace_bytes = prepared.plan.scratch_bytes;
    if (prepared.family->sequence) {
        tb_sequence_summary summary;
        if ((status = tb_sequence_explain(context_state, &prepared, call, &summary)))
            return status;
        description->workspace_bytes = tb_sequence_scratch_bytes(&summary.scratch);
        choice = summary.call_count ? summary.main_choice : choice;
    }
    description->source = choice.source;
    snprintf(description->family, sizeof description->family, "%s", choice.config.family->name);
    tb_config_text(&choice.config, description->parameters);
    snprintf(description->reason, sizeof description->reason, "%s", choice.reason);
    return CLBLAS_SUCCESS;
}

clblas_status tb_explain(const tb_op *op, const void *desc, cl_command_queue queue, clblas_choice *choice)
{
    clblas_choice ours = {.source = CLBLAS_SOURCE_NONE, .reason = "there is nothing to compute"};
    tb_call call;
    tb_queue_state *queue_state;
    clblas_status status =
        tb_check_struct("choice", choice, TB_SIZE_THROUGH(clblas_choice, reason), &ours.struct_size);
    if (status || (status = tb_call_form(&call, op, desc, NULL)) ||
        (status = tb_queue_state_open(queue, &queue_state)))
        return status;
    if (!call.is_empty)
        status = explain_call(queue_state->context_state, &call, &ours);
    tb_queue_state_close(queue_state);
    if (!status)
        memcpy(choice, &ours, ours.struct_size < sizeof ours ? ours.struct_size : sizeof ours);
    return status;
}

/* NULL after an error. A backward pass shares the convolution's operation, and its descriptor is wrapped. */
static const tb_op *find_operation(clblas_operation operation, const void **desc, tb_conv_pass_desc *wrapped)
{
    if (operation == CLBLAS_OP_CONV_BACKWARD_DATA || operation == CLBLAS_OP_CONV_BACKWARD_WEIGHTS) {
        *wrapped = tb_conv_pass(operation - CLBLAS_OP_CONV, *desc);
        *desc = wrapped;
        return &tb_conv_op;
    }
    for (size_t i = 0; operation && i < tb_op_count; i++)
        if (tb_ops[i]->code == operation)
            return tb_ops[i];
    tb_fail(CLBLAS_INVALID_ARGUMENT, "operation is %d, which is not a clblas_operation", (int)operation);
    return NULL;
}

clblas_status clblas_prepare(clblas_operation operation, const void *desc, cl_command_queue queue)
{
    tb_conv_pass_desc wrapped;
    const tb_op *op = find_operation(operation, &desc, &wrapped);
    return op ? tb_prepare(op, desc, queue) : CLBLAS_INVALID_ARGUMENT;
}

clblas_status clblas_explain(clblas_operation operation, const void *desc, cl_command_queue queue,
                             clblas_choice *choice)
{
    tb_conv_pass_desc wrapped;
    const tb_op *op = find_operation(operation, &desc, &wrapped);
    return op ? tb_explain(op, desc, queue, choice) : CLBLAS_INVALID_ARGUMENT;
}
