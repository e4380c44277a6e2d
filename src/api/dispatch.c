/* Chooses a config for a call, builds it and runs it, and falls back to the next config if a step fails.
 *
 * A program that fails is *dropped* for good, unless the failure was CL_OUT_OF_RESOURCES, which may pass.
 * Then it is only *suspended* for some calls. So the calls of a context are numbered, and a remembered choice
 * expires when a better program's suspension ends. */
#include "api/dispatch.h"

#include "api/record.h"
#include "api/sequence.h"
#include "base/options.h"
#include "base/sizes.h"
#include "base/status.h"
#include "verify/self_check.h"

#include <stdio.h>

enum { CAUSE_BYTES = 1024 };

/* The state of one call while it tries configs, best first. */
typedef struct {
    tb_context_state *context_state;
    const tb_problem *problem;
    size_t scratch_limit;
    bool has_write_only_output;
    uint64_t number;           /* counts the calls of the context */
    tb_program *suspended;     /* the best suspended program that the latest choice skipped */
    uint64_t expiry;           /* the call number at which the first of those suspensions ends */
    bool ran_out_of_resources; /* CL_OUT_OF_RESOURCES */
    char cause[CAUSE_BYTES];   /* the message of the last failure */
} attempt;

/* Clears only the first byte of `cause`, which is too large to clear at every call. */
static void begin(attempt *a, tb_context_state *context_state, const tb_call *call, uint64_t number)
{
    a->context_state = context_state;
    a->problem = &call->problem;
    a->scratch_limit = call->scratch_limit;
    a->has_write_only_output = call->has_write_only_output;
    a->number = number;
    a->ran_out_of_resources = false;
    *a->cause = '\0';
}

static bool is_usable(const tb_program *program, const attempt *a)
{
    return !program->dropped && program->suspended_until <= a->number;
}

static bool has_failed(const tb_config *config, void *context)
{
    attempt *a = context;
    tb_program_spec spec;
    tb_config_call_program(config, &a->context_state->device, a->problem, &spec);
    tb_program *program = tb_programs_find(&a->context_state->programs, &spec);
    if (!program || is_usable(program, a))
        return false;
    if (!program->dropped) {
        a->suspended = a->suspended ? a->suspended : program;
        a->expiry = tb_min(a->expiry, program->suspended_until);
    }
    return true;
}

static tb_request request_of(attempt *a)
{
    return (tb_request){&a->context_state->device, a->problem, a->scratch_limit, has_failed, a,
                        a->has_write_only_output};
}

/* If only suspended programs are left, the best of them is resumed, unless this very call has run out of
 * resources. */
static bool select_usable(attempt *a, tb_choice *choice)
{
    const tb_request request = request_of(a);
    for (;;) {
        a->suspended = NULL;
        a->expiry = UINT64_MAX;
        if (tb_select(&request, choice, 1))
            return true;
        if (!a->suspended || a->ran_out_of_resources)
            return false;
        a->suspended->suspended_until = 0;
    }
}

/* For an error message: the least scratch with which a sequence could serve the call, or 0 if none could. */
static size_t scratch_without_limit(const attempt *a)
{
    attempt unlimited = *a;
    unlimited.scratch_limit = SIZE_MAX - 1; /* a plan whose size overflows asks for SIZE_MAX */
    tb_choice choice;
    tb_plan plan = {0};
    if (select_usable(&unlimited, &choice) && choice.config.family->sequence)
        tb_config_plan(&choice.config, &a->context_state->device, a->problem, &plan);
    return tb_max(plan.scratch_bytes, a->has_write_only_output ? plan.write_only_scratch_bytes : 0);
}

static clblas_status choose(attempt *a, tb_choice *choice)
{
    clblas_status status = tb_check_device_support(&a->context_state->device, a->problem);
    if (!status)
        status = tb_options_check();
    if (status || select_usable(a, choice))
        return status;
    char text[TB_PROBLEM_TEXT_BYTES];
    if (a->ran_out_of_resources) {
        tb_programs_resume(&a->context_state->programs, a->number);
        return tb_fail(CL_OUT_OF_RESOURCES, "the device has no resources for any config for %s",
                       tb_problem_text(a->problem, text));
    }
    size_t needed = scratch_without_limit(a);
    if (needed) {
        status = tb_fail_for_scratch(a->scratch_limit, needed);
        return a->has_write_only_output
                   ? tb_fail(status, "%s for an output that is CL_MEM_WRITE_ONLY", clblas_last_error())
                   : status;
    }
    return tb_fail(
        CLBLAS_NO_KERNEL,
        "every config for %s is named in TUNEBLAS_DISABLE, needs more tiles than a launch can have, or "
        "has failed to build, run or pass its self-check",
        tb_problem_text(a->problem, text));
}

static void plan(const tb_config *config, const tb_device *device, const tb_problem *problem,
                 tb_prepared *prepared)
{
    prepared->family = config->family;
    prepared->program = NULL;
    tb_config_plan(config, device, problem, &prepared->plan);
}

clblas_status tb_dispatch_choose(tb_context_state *context_state, const tb_call *call, tb_choice *choice,
                                 tb_prepared *prepared)
{
    attempt a;
    begin(&a, context_state, call, context_state->programs.calls + 1);
    clblas_status status = choose(&a, choice);
    if (!status)
        plan(&choice->config, &context_state->device, &call->problem, prepared);
    return status;
}

static void log_choice(const tb_problem *problem, const tb_choice *choice)
{
    char problem_text[TB_PROBLEM_TEXT_BYTES], config_text[TB_CONFIG_TEXT_BYTES];
    if (tb_option_is_set(TB_OPTION_LOG))
        tb_log("%s: chose %s %s (%s)", tb_problem_text(problem, problem_text), choice->config.family->name,
               tb_config_text(&choice->config, config_text), choice->reason);
}

/* Keeps the message of the failure, to report it if no other config is left. */
static void note_fallback(attempt *a, const tb_family *family, const char *step)
{
    snprintf(a->cause, sizeof a->cause, "%s", clblas_last_error());
    tb_log("%s failed to %s, falling back: %s", family->name, step, a->cause);
}

static void note_program_failure(attempt *a, const tb_prepared *prepared, clblas_status status,
                                 const char *step)
{
    note_fallback(a, prepared->family, step);
    tb_program_fail(prepared->program, status, a->number);
    a->ran_out_of_resources |= status == CL_OUT_OF_RESOURCES;
}

/* Goes through the configs, best first, until one has a program that builds and passes its self-check. */
static clblas_status prepare(attempt *a, tb_prepared *prepared)
{
    for (;;) {
        tb_choice choice;
        clblas_status status = choose(a, &choice);
        if (status)
            return *a->cause ? tb_fail(status, "%s; the last failure: %s", clblas_last_error(), a->cause)
                             : status;
        log_choice(a->problem, &choice);
        prepared->expiry = a->expiry;
        plan(&choice.config, &a->context_state->device, a->problem, prepared);
        if (prepared->family->sequence)
            return CLBLAS_SUCCESS;
        status = tb_checked_program(a->context_state, &choice.config, a->problem, &prepared->program);
        if (!status || !prepared->program)
            return status;
        if (status == CL_OUT_OF_RESOURCES)
            note_program_failure(a, prepared, status, "build and run");
        else if (!is_usable(prepared->program, a))
            note_fallback(a, prepared->family,
                          status == TB_WRONG_RESULT ? "pass its self-check" : "build and run");
        else
            return status;
    }
}

static clblas_status find_prepared(attempt *a, tb_prepared *prepared)
{
    const tb_request request = request_of(a);
    if (tb_memo_get(a->context_state, &request, prepared) && a->number < prepared->expiry &&
        (!prepared->program || is_usable(prepared->program, a)))
        return CLBLAS_SUCCESS;
    uint64_t epoch = tb_settings_epoch();
    clblas_status status = prepare(a, prepared);
    if (!status)
        tb_memo_put(a->context_state, &request, epoch, prepared);
    return status;
}

clblas_status tb_dispatch_prepare(tb_context_state *context_state, const tb_call *call, tb_prepared *prepared)
{
    attempt a;
    begin(&a, context_state, call, ++context_state->programs.calls);
    return find_prepared(&a, prepared);
}

static clblas_status enqueue(tb_queue_state *queue_state, const tb_call *call, const tb_events *events)
{
    attempt a;
    begin(&a, queue_state->context_state, call, ++queue_state->context_state->programs.calls);
    for (;;) {
        tb_prepared prepared;
        clblas_status status = find_prepared(&a, &prepared);
        if (status)
            return status;
        if (prepared.family->sequence)
            return tb_sequence_enqueue(queue_state, &prepared, call, events);
        /* A sequence's scratch was sized for the configs first chosen, so a fallback must fit in it. */
        if (call->sequence && prepared.plan.scratch_bytes > call->sequence->scratch->kernel_bytes) {
            a.scratch_limit = call->sequence->scratch->kernel_bytes;
            continue;
        }
        tb_run_failure failure;
        status = tb_run(queue_state, prepared.program, &prepared.plan, &call->arguments, events, &failure);
        if (!status && prepared.program->resource_failures)
            prepared.program->resource_failures = 0;
        if (!status)
            return status;
        if (failure == TB_RUN_CUT_SHORT)
            return tb_fail(status, "%s, after a part of the output had been enqueued", clblas_last_error());
        bool no_memory = failure == TB_RUN_NO_MEMORY;
        bool may_fall_back = no_memory ? prepared.plan.scratch_bytes > 0 : tb_status_blames_kernel(status);
        if (!may_fall_back)
            return status;
        if (no_memory) {
            a.scratch_limit = 0;
            note_fallback(&a, prepared.family, "get its scratch");
        } else {
            note_program_failure(&a, &prepared, status, "launch");
        }
    }
}

clblas_status tb_dispatch(tb_queue_state *queue_state, const tb_call *call, const tb_events *events)
{
    clblas_status status = enqueue(queue_state, call, events);
    if (!status && tb_option_is_set(TB_OPTION_RECORD))
        tb_record(&call->problem);
    return status;
}

clblas_status tb_prepare_config(tb_programs *programs, const tb_device *device, const tb_config *config,
                                const tb_problem *problem, tb_prepared *prepared)
{
    plan(config, device, problem, prepared);
    if (config->family->sequence)
        return CLBLAS_SUCCESS;
    tb_program_spec spec;
    tb_config_program(config, device, problem, &spec);
    return tb_programs_get(programs, &spec, &prepared->program);
}

clblas_status tb_enqueue_prepared(tb_queue_state *queue_state, const tb_prepared *prepared,
                                  const tb_call *call)
{
    const tb_events none = {0};
    tb_run_failure failure;
    return prepared->family->sequence
               ? tb_sequence_enqueue(queue_state, prepared, call, &none)
               : tb_run(queue_state, prepared->program, &prepared->plan, &call->arguments, &none, &failure);
}
