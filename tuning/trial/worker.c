#include "tuning/trial/worker.h"
#include "tuning/prepare/builder.h"

#include "api/sequence.h"
#include "platform/clock.h"
#include "platform/commands/child_process.h"
#include "tuning/timing/rotation.h"
#include "tuning/timing/timing.h"
#include "tuning/trial/device_lock.h"
#include "tuning/trial/protocol.h"
#include "verify/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PROGRAMS = 1024, MOST_CALLS = 2000 };

typedef struct {
    const tb_op *own_op; /* see tb_worker_serve_if_asked() */
    tb_queue_state *queue_state;
    tb_device_lock lock;
    tb_programs programs;
    tb_test_case test; /* the operands of the latest job, which the next may use again */
    tb_rotation rotation;

    /* The current job. */
    tb_job job;
    tb_prepared prepared;
    tb_outcome outcome;
} worker;

static void announce(const worker *w, tb_step step)
{
    tb_reply reply = {step, w->outcome};
    size_t bytes = step == TB_STEP_DONE ? sizeof reply : sizeof reply.step;
    tb_parent_send(&reply, bytes);
}

/* Returns whether the step went well, and otherwise records the last error under this verdict. */
static bool went_well(worker *w, clblas_status status, tb_verdict verdict)
{
    if (status)
        tb_outcome_fail(&w->outcome, verdict, clblas_last_error());
    return !status;
}

static clblas_status finish(const worker *w)
{
    return tb_check_cl(clFinish(w->queue_state->queue), "clFinish");
}

static const tb_device *device_of(const worker *w)
{
    return &w->queue_state->context_state->device;
}

static bool is_cpu(const worker *w)
{
    return tb_device_is_cpu(device_of(w));
}

static void close_test(worker *w)
{
    tb_rotation_close(&w->rotation);
    tb_test_close(&w->test);
}

static void forget_programs(worker *w)
{
    tb_programs_close(&w->programs);
    tb_programs_init(&w->programs, w->queue_state->context_state->context,
                     w->queue_state->context_state->device_id);
}

static bool build(worker *w)
{
    size_t held = 0;
    for (const tb_program *program = w->programs.first; program; program = program->next)
        held++;
    if (held >= MOST_PROGRAMS)
        forget_programs(w);
    announce(w, TB_STEP_BUILDING);
    clblas_status status =
        tb_prepare_config(&w->programs, device_of(w), &w->job.config, &w->job.problem, &w->prepared);
    return went_well(w, status, TB_BUILD_FAILED);
}

/* A sequence's calls get the programs that the library chooses. */
static bool build_sequence(worker *w)
{
    tb_call call;
    if (!w->prepared.family->sequence)
        return true;
    clblas_status status = tb_call_form(&call, w->job.problem.op, w->test.desc, NULL);
    if (!status)
        status = tb_sequence_prepare(w->queue_state->context_state, &w->prepared, &call);
    return went_well(w, status, TB_BUILD_FAILED);
}

/* Like the public call, this checks its arguments each time. */
static clblas_status enqueue(void *context)
{
    worker *w = context;
    tb_call call;
    tb_rotation_advance(&w->rotation);
    clblas_status status =
        tb_call_form(&call, w->job.problem.op, w->test.desc, w->queue_state->context_state->context);
    if (!status && !call.is_empty)
        status = tb_enqueue_prepared(w->queue_state, &w->prepared, &call);
    tb_call_close(&call);
    return status;
}

/* Gives the time of one call among `calls` queued ones. */
static bool run(worker *w, unsigned calls, double *ms)
{
    announce(w, TB_STEP_RUNNING);
    tb_timed timed = {enqueue, w, .queue = w->queue_state->queue};
    clblas_status status = tb_time_calls(&timed, calls);
    *ms = timed.ms;
    return went_well(w, status, TB_LAUNCH_FAILED);
}

static bool check(worker *w)
{
    clblas_status status = tb_test_check(&w->test, w->queue_state);
    return went_well(w, status, status == TB_WRONG_RESULT ? TB_WRONG : TB_LAUNCH_FAILED);
}

/* If an earlier candidate has broken the context, this fails before the next candidate can be blamed. */
static bool set_up(worker *w)
{
    announce(w, TB_STEP_SETTING_UP);
    clblas_status status = CLBLAS_SUCCESS;
    if (!tb_test_is_for(&w->test, &w->job.problem, &w->job.options)) {
        close_test(w);
        status = tb_test_load(&w->test, &w->job.problem, &w->job.options, w->queue_state);
        if (!status && tb_test_has_weights(&w->test))
            status = tb_rotation_open(&w->rotation, &w->test, w->queue_state);
    } else if (w->job.verifies) {
        status = tb_test_reset(&w->test, w->queue_state);
    }
    return went_well(w, status ? status : finish(w), TB_NO_OPERANDS);
}

static unsigned calls_for(const tb_job *job, double ms)
{
    return (unsigned)fmin(fmax(round(1e3 * job->batch_seconds / ms), 1), MOST_CALLS);
}

/* `estimate` is an upper bound on a call's time. A batch that turns out much too short does not count, and
 * only improves the estimate. */
static bool time_batches(worker *w, double estimate)
{
    const tb_job *job = &w->job;
    double best = INFINITY;
    for (unsigned done = 0; done < job->batches;) {
        unsigned calls = calls_for(job, estimate);
        if (!run(w, calls, &estimate))
            return false;
        best = fmin(best, estimate);
        if (calls_for(job, best) >= 2 * calls + 1) {
            estimate = best;
            continue;
        }
        done++;
        if (job->cutoff_ms && best > job->cutoff_ms)
            break;
    }
    w->outcome.ms = best;
    return true;
}

static bool has_run(const worker *w)
{
    const tb_plan *plan = &w->prepared.plan;
    return !w->prepared.program ||
           w->prepared.program->kernels[plan->launches[plan->launch_count - 1].kernel];
}

static bool measure(worker *w)
{
    const tb_job *job = &w->job;
    /* A first call may allocate scratch, and a program's very first may load or compile its kernels. */
    const double most_start_up_ms = !has_run(w) ? 3000 : is_cpu(w) ? 50 : 2;
    double first = job->expected_ms;
    bool needs_warming = first < 4e3 * job->batch_seconds;
    if ((job->verifies || needs_warming) && !run(w, 1, &first))
        return false;
    if (job->verifies && !check(w))
        return false;
    w->outcome.ms = first;
    bool is_far_behind = job->cutoff_ms && first > job->cutoff_ms + most_start_up_ms;
    if (!job->batches || is_far_behind || (job->may_skip_batches && first > 20 * most_start_up_ms))
        return true;
    if (!time_batches(w, job->expected_ms ? job->expected_ms : first))
        return false;
    /* A kernel can be right once and wrong when repeated, if it leaves its counters or scratch dirty. */
    return !job->verifies || tb_test_updates_output(&w->test) || check(w);
}

static void do_trial(worker *w)
{
    if (!went_well(w, tb_device_lock_take(&w->lock, false), TB_NO_OPERANDS))
        return;
    double start = tb_now();
    bool has_passed = set_up(w) && build(w) && build_sequence(w) && measure(w);
    clFinish(w->queue_state->queue);
    /* After a failure the inputs cannot be trusted. */
    if (!has_passed)
        close_test(w);
    w->outcome.seconds = tb_now() - start;
    tb_device_lock_release(&w->lock);
}

/* CPU drivers compile again at a kernel's first launch. This launch only fills the driver's cache: the
 * operands are left unwritten, and judging the kernel is left to its trial. */
static void launch_once(worker *w)
{
    tb_problem small = w->job.problem;
    small.op->verifier->shrink(&small, TB_SHRINK_RAGGED);
    announce(w, TB_STEP_RUNNING);
    close_test(w);
    if (!tb_config_why_invalid(&w->job.config, device_of(w), &small) &&
        !tb_test_open(&w->test, &small, &TB_PLAIN_OPTIONS) &&
        !tb_test_allocate(&w->test, w->queue_state->context_state)) {
        tb_config_plan(&w->job.config, device_of(w), &small, &w->prepared.plan);
        enqueue(w);
        finish(w);
    }
    close_test(w);
}

/* A failure here is left for the trial to find. */
static void build_calls_ahead(worker *w)
{
    close_test(w);
    if (!tb_test_open(&w->test, &w->job.problem, &w->job.options) &&
        !tb_test_allocate(&w->test, w->queue_state->context_state))
        build_sequence(w);
    close_test(w);
    w->outcome = (tb_outcome){0};
}

/* The program reaches the timing worker through the driver's cache. */
static void do_build(worker *w)
{
    if (is_cpu(w) && !went_well(w, tb_device_lock_take(&w->lock, true), TB_NO_OPERANDS))
        return;
    double start = tb_now();
    bool is_built = build(w);
    if (is_built && !w->prepared.program)
        build_calls_ahead(w);
    else if (is_built && is_cpu(w))
        launch_once(w);
    forget_programs(w);
    w->outcome.seconds = tb_now() - start;
    tb_device_lock_release(&w->lock);
}

/* A failure here comes to light in the first trial. */
static void warm_up(worker *w)
{
    tb_problem tiny = w->job.problem;
    tiny.op->verifier->shrink(&tiny, TB_SHRINK_TINY);
    if (tb_device_lock_take(&w->lock, true))
        return;
    announce(w, TB_STEP_SETTING_UP);
    tb_test_load(&w->test, &tiny, &TB_PLAIN_OPTIONS, w->queue_state);
    finish(w);
    close_test(w);
    tb_device_lock_release(&w->lock);
}

static clblas_status start(worker *w, char **argv)
{
    tb_target target = {0};
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    if (!tb_parse_integer(argv[2], &target.platform_index) ||
        !tb_parse_integer(argv[3], &target.device_index))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "a worker needs the numbers of a platform and a device");
    clblas_status status = tb_target_find(&target);
    if (!status)
        status = tb_device_lock_open(&w->lock, &target);
    if (!status)
        status = tb_target_open(&target, &context, &queue);
    if (status)
        return status;
    tb_programs_init(&w->programs, context, target.id);

    return tb_queue_state_open(queue, &w->queue_state);
}

static void serve(worker *w)
{
    tb_work_request request;
    for (;;) {
        tb_parent_receive(&request, sizeof request);
        w->job = request.job;
        const tb_op *op = tb_ops[request.op];
        w->job.problem.op = w->own_op && !strcmp(w->own_op->name, op->name) ? w->own_op : op;
        w->job.config.family = w->job.problem.op->families[request.family];
        w->outcome = (tb_outcome){0};
        if (request.work == TB_WORK_BUILD)
            do_build(w);
        else if (request.work == TB_WORK_WARM_UP)
            warm_up(w);
        else
            do_trial(w);
        announce(w, TB_STEP_DONE);
    }
}

void tb_worker_serve_if_asked(int argc, char **argv, const tb_op *op)
{
    tb_builder_serve_if_asked(argc, argv, op);
    if (argc != 5 || strcmp(argv[1], TB_WORKER_FLAG) != 0)
        return;
    tb_child_attach(argv[4]);
    worker w = {.own_op = op};
    bool has_started = went_well(&w, start(&w, argv), TB_NO_OPERANDS);
    announce(&w, TB_STEP_DONE);
    if (has_started && w.queue_state)
        serve(&w);
    _Exit(TB_EXIT_OK);
}
