#include "tuning/prepare/builder.h"

#include "api/dispatch.h"
#include "base/options.h"
#include "verify/device.h"
#include "verify/self_check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BUILDER_FLAG "--builder"

enum { NUMBER_BYTES = 24 };

/* Pointers mean nothing to another process, so the operation and the family go by name and by index. */
typedef struct {
    tb_configured_problem call;
    char operation[TB_COMMAND_BYTES];
    size_t family;
    bool only_launches;
} request;

clblas_status tb_builder_start(tb_child *builder, const tb_target *target)
{
    char platform[NUMBER_BYTES], device[NUMBER_BYTES];
    snprintf(platform, sizeof platform, "%" PRIu64, target->platform_index);
    snprintf(device, sizeof device, "%" PRIu64, target->device_index);
    const char *arguments[] = {BUILDER_FLAG, platform, device, NULL}, *variables[] = {NULL};
    return tb_child_start(builder, arguments, variables, tb_option_is_set(TB_OPTION_LOG));
}

void tb_builder_request(const tb_child *builder, const tb_configured_problem *call, bool only_launches)
{
    request r = {*call, .only_launches = only_launches};
    snprintf(r.operation, sizeof r.operation, "%s", call->problem.op->name);
    while (call->problem.op->families[r.family] != call->config.family)
        r.family++;
    tb_child_send(builder, &r, sizeof r);
}

static void reply(clblas_status status)
{
    tb_builder_reply message = {.status = status};
    snprintf(message.failure, sizeof message.failure, "%s", status ? clblas_last_error() : "");
    tb_parent_send(&message, sizeof message);
}

static clblas_status launch(tb_queue_state *queue_state, const tb_configured_problem *c)
{
    tb_context_state *state = queue_state->context_state;
    tb_prepared prepared;
    tb_test_case test;
    tb_call call;
    clblas_status status = tb_test_open(&test, &c->problem, &TB_PLAIN_OPTIONS);
    if (!status && !(status = tb_test_allocate(&test, state)) &&
        !(status = tb_prepare_config(&state->programs, &state->device, &c->config, &c->problem, &prepared))) {
        if (!(status = tb_call_form(&call, c->problem.op, test.desc, state->context)) && !call.is_empty)
            status = tb_enqueue_prepared(queue_state, &prepared, &call);
        clFinish(queue_state->queue);
        tb_call_close(&call);
    }
    tb_test_close(&test);
    return status;
}

static clblas_status fulfil(tb_queue_state *queue_state, request *r, const tb_op *own_op)
{
    const tb_op *op = own_op && !strcmp(own_op->name, r->operation) ? own_op : tb_op_find(r->operation);
    r->call.problem.op = op;
    r->call.config.family = op->families[r->family];
    tb_program *program;
    return r->only_launches
               ? launch(queue_state, &r->call)
               : tb_checked_program(queue_state->context_state, &r->call.config, &r->call.problem, &program);
}

static clblas_status open_device(const char *platform, const char *device, tb_queue_state **queue_state)
{
    tb_target target = {0};
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    if (!tb_parse_integer(platform, &target.platform_index) ||
        !tb_parse_integer(device, &target.device_index))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "a builder was given no device");
    clblas_status status = tb_target_find(&target);
    if (status || (status = tb_target_open(&target, &context, &queue)))
        return status;
    return tb_queue_state_open(queue, queue_state);
}

void tb_builder_serve_if_asked(int argc, char **argv, const tb_op *own_op)
{
    if (argc != 5 || strcmp(argv[1], BUILDER_FLAG) != 0)
        return;
    tb_child_attach(argv[4]);
    tb_queue_state *queue_state = NULL;
    reply(open_device(argv[2], argv[3], &queue_state));
    if (!queue_state)
        _Exit(TB_EXIT_FAILURE);
    queue_state->context_state->programs.is_preparing = true;
    for (;;) {
        request r;
        tb_parent_receive(&r, sizeof r);
        reply(fulfil(queue_state, &r, own_op));
    }
}
