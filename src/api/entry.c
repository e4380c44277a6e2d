#include "api/entry.h"

#include "api/record.h"
#include "ops/gemm/gemm.h"
#include "runtime/options.h"
#include "runtime/status.h"
#include "select/dispatch.h"

#include <stdio.h>
#include <string.h>

/* No version's struct will be larger, so a larger struct_size was never set. */
enum { MAX_STRUCT_BYTES = 4096 };

/* The structs' sizes in their first release. Smaller ones are refused. */
#define FIRST_GEMM_DESC_BYTES (offsetof(clblas_gemm_desc, workspace_bytes) + sizeof(size_t))
#define FIRST_CHOICE_BYTES (offsetof(clblas_choice, reason) + sizeof((clblas_choice){0}.reason))

static clblas_status check_struct(const char *name, const void *given, size_t least, size_t *size)
{
    if (!given)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is NULL", name);
    memcpy(size, given, sizeof *size);
    if (*size < least || *size > MAX_STRUCT_BYTES)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s->struct_size is %zu, but must be the size of the struct",
                       name, *size);
    return CLBLAS_SUCCESS;
}

/* Copies a descriptor of an older or newer version into a zeroed one of this version. */
static clblas_status read_descriptor(const void *given, size_t least, void *ours, size_t our_size)
{
    size_t size = 0;
    clblas_status status = check_struct("desc", given, least, &size);
    if (status)
        return status;
    for (size_t i = our_size; i < size; i++)
        if (((const unsigned char *)given)[i])
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "desc sets byte %zu, in a field that version %s lacks", i,
                           clblas_version());
    memcpy(ours, given, size < our_size ? size : our_size);
    return CLBLAS_SUCCESS;
}

static clblas_status form_call(clblas_operation operation, const void *desc, const tb_site *site,
                               tb_call *call)
{
    if (operation != CLBLAS_OP_GEMM)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "operation is %d, which is not a clblas_operation",
                       (int)operation);
    clblas_gemm_desc gemm = {0};
    clblas_status status = read_descriptor(desc, FIRST_GEMM_DESC_BYTES, &gemm, sizeof gemm);
    return status ? status : tb_gemm_call(&gemm, site, call);
}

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

clblas_status tb_enqueue(clblas_operation operation, const void *desc, cl_command_queue queue,
                         const tb_events *events)
{
    tb_lane *lane;
    clblas_status status = check_wait_list(events);
    if (status || (status = tb_lane_open(queue, &lane)))
        return status;
    tb_call call = {0};
    status = form_call(operation, desc, lane->site, &call);
    if (!status && call.is_empty) {
        status = tb_run_nothing(lane, events);
    } else if (!status) {
        status = tb_dispatch(lane, &call, events);
        if (!status && tb_option_is_set(TB_OPTION_RECORD))
            tb_record(&call.problem);
    }
    tb_call_close(&call);
    tb_lane_close(lane);
    return status;
}

clblas_status clblas_prepare(clblas_operation operation, const void *desc, cl_command_queue queue)
{
    tb_call call = {0};
    tb_lane *lane;
    clblas_status status = form_call(operation, desc, NULL, &call);
    if (status || (status = tb_lane_open(queue, &lane)))
        return status;
    if (!call.is_empty)
        status = tb_dispatch_prepare(lane->site, &call);
    tb_lane_close(lane);
    return status;
}

static clblas_status describe_choice(tb_site *site, const tb_call *call, clblas_choice *description)
{
    tb_choice choice;
    clblas_status status = tb_dispatch_choose(site, &call->problem, call->scratch_limit, &choice);
    if (status)
        return status;
    tb_plan plan;
    tb_config_plan(&choice.config, &site->device, &call->problem, &plan);
    description->workspace_bytes = plan.scratch_bytes;
    description->source = choice.source;
    snprintf(description->family, sizeof description->family, "%s", choice.config.family->name);
    tb_config_text(&choice.config, description->parameters);
    snprintf(description->reason, sizeof description->reason, "%s", choice.reason);
    return CLBLAS_SUCCESS;
}

clblas_status clblas_explain(clblas_operation operation, const void *desc, cl_command_queue queue,
                             clblas_choice *choice)
{
    clblas_choice ours = {.source = CLBLAS_SOURCE_NONE, .reason = "there is nothing to compute"};
    tb_call call = {0};
    tb_lane *lane;
    clblas_status status = check_struct("choice", choice, FIRST_CHOICE_BYTES, &ours.struct_size);
    if (status || (status = form_call(operation, desc, NULL, &call)) || (status = tb_lane_open(queue, &lane)))
        return status;
    if (!call.is_empty)
        status = describe_choice(lane->site, &call, &ours);
    tb_lane_close(lane);
    if (!status)
        memcpy(choice, &ours, ours.struct_size < sizeof ours ? ours.struct_size : sizeof ours);
    return status;
}
