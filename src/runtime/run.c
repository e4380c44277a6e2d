#include "runtime/run.h"

#include "base/options.h"
#include "base/status.h"
#include "runtime/held_events.h"
#include "runtime/worker_yield.h"

#include <stdlib.h>

enum { TABLE, SCRATCH, CONTROL, EXTRA_BUFFERS };

/* One run of a plan. */
typedef struct {
    tb_queue_state *queue_state;
    tb_program *program;
    const tb_plan *plan;
    const tb_arguments *arguments;
    cl_mem extra[EXTRA_BUFFERS];
    bool uses_queue_buffers; /* the queue's scratch or control buffer, which need its lock */
    cl_event done;           /* of the latest launch, where an event is needed */
    bool has_written;        /* to the output */
    bool is_within_launch;   /* some of a cut launch's ranges are enqueued, and not all */
} job;

static clblas_status create_buffer(const tb_queue_state *queue_state, size_t bytes, void *contents,
                                   cl_mem *buffer)
{
    cl_int status;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    *buffer = clCreateBuffer(queue_state->context_state->context, flags, bytes, contents, &status);
    return tb_check_cl(status, "clCreateBuffer");
}

/* OpenCL keeps a released buffer until the work that uses it is done. */
static void drop_scratch(tb_queue_state *queue_state)
{
    if (queue_state->scratch)
        clReleaseMemObject(queue_state->scratch);
    queue_state->scratch = NULL;
    queue_state->scratch_bytes = 0;
}

static void drop_control(tb_queue_state *queue_state)
{
    if (queue_state->control)
        clReleaseMemObject(queue_state->control);
    queue_state->control = NULL;
}

/* Grows at least twofold, so that slowly growing problems do not allocate at every call. */
static clblas_status reserve_scratch(tb_queue_state *queue_state, size_t bytes)
{
    if (bytes <= queue_state->scratch_bytes)
        return CLBLAS_SUCCESS;
    size_t doubled = 2 * queue_state->scratch_bytes;
    if (doubled > tb_option_scratch_limit())
        doubled = tb_option_scratch_limit();
    if (doubled > bytes && doubled <= queue_state->context_state->device.max_alloc_bytes)
        bytes = doubled;
    drop_scratch(queue_state);
    clblas_status status = create_buffer(queue_state, bytes, NULL, &queue_state->scratch);
    if (!status)
        queue_state->scratch_bytes = bytes;
    return status;
}

static clblas_status reserve_control(tb_queue_state *queue_state)
{
    if (queue_state->control)
        return CLBLAS_SUCCESS;
    void *zeros = calloc(TB_CONTROL_BYTES, 1);
    if (!zeros)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a queue's control buffer");
    clblas_status status = create_buffer(queue_state, TB_CONTROL_BYTES, zeros, &queue_state->control);
    free(zeros);
    return status;
}

static clblas_status reserve(job *j)
{
    clblas_status status = CLBLAS_SUCCESS;
    if (j->plan->scratch_bytes && j->arguments->workspace) {
        j->extra[SCRATCH] = j->arguments->workspace;
    } else if (j->plan->scratch_bytes) {
        status = reserve_scratch(j->queue_state, j->plan->scratch_bytes);
        j->extra[SCRATCH] = j->queue_state->scratch;
    }
    if (!status && j->plan->uses_control) {
        status = reserve_control(j->queue_state);
        j->extra[CONTROL] = j->queue_state->control;
    }
    return status;
}

static clblas_status create_kernels(const job *j)
{
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; i < j->plan->launch_count && !status; i++) {
        unsigned kernel = j->plan->launches[i].kernel;
        if (!j->program->kernels[kernel])
            j->program->kernels[kernel] =
                clCreateKernel(j->program->handle, j->program->spec.kernels[kernel], &status);
    }
    return tb_check_cl(status, "clCreateKernel");
}

static clblas_status set_arguments(const job *j, cl_kernel kernel)
{
    cl_int status = CL_SUCCESS;
    cl_uint index = 0;
    unsigned own = j->arguments->buffer_count;
    for (unsigned i = 0; i < own + EXTRA_BUFFERS && !status; i++)
        if (!(j->plan->omitted_buffers >> i & 1))
            status = clSetKernelArg(kernel, index++, sizeof(cl_mem),
                                    i < own ? &j->arguments->buffers[i] : &j->extra[i - own]);
    if (!status)
        status = clSetKernelArg(kernel, index++, j->arguments->operand_bytes, j->arguments->operands);
    if (!status)
        status = clSetKernelArg(kernel, index, j->plan->schedule_bytes, j->plan->schedule);
    return tb_check_cl(status, "clSetKernelArg");
}

/* `count` of the launch's work-groups, from `first` on. cl/common/launch.h reads the offsets. */
static clblas_status enqueue_range(const job *j, const tb_launch *launch, size_t first, size_t count,
                                   const tb_events *events)
{
    const size_t offsets[] = {0, first, launch->groups}, items[] = {count * launch->group_size, 1, 1},
                 group[] = {launch->group_size, 1, 1};
    bool takes_ranges = j->program->spec.takes_ranges;
    return tb_check_cl(clEnqueueNDRangeKernel(j->queue_state->queue, j->program->kernels[launch->kernel],
                                              takes_ranges ? 3 : 1, takes_ranges ? offsets : NULL, items,
                                              group, events->wait_count, events->wait_list, events->event),
                       "clEnqueueNDRangeKernel");
}

/* Enqueues a marker or a barrier. */
static cl_int enqueue_wait(const tb_queue_state *queue_state,
                           cl_int (*enqueue)(cl_command_queue, cl_uint, const cl_event *, cl_event *),
                           const tb_events *events)
{
    cl_event done;
    cl_int status = enqueue(queue_state->queue, events->wait_count, events->wait_list, &done);
    if (status)
        return status;
    if (queue_state->holds_events)
        tb_event_hold(done);
    if (events->event)
        *events->event = done;
    else
        clReleaseEvent(done);
    return CL_SUCCESS;
}

/* On an out-of-order queue the next launch is to wait for this one. On an in-order queue all wait for the
 * caller's events, because such a queue need not pass a failure on. */
static void pass_event_on(job *j, cl_event done, tb_events *events)
{
    if (j->done)
        clReleaseEvent(j->done);
    j->done = done;
    if (done && j->queue_state->holds_events)
        tb_event_hold(done);
    if (j->queue_state->out_of_order)
        *events = (tb_events){1, &j->done, NULL};
}

static clblas_status launch_ranges(job *j, unsigned index, bool wants_event, tb_events *events)
{
    const tb_launch *launch = &j->plan->launches[index];
    bool writes_output = index + 1 == j->plan->launch_count;
    size_t at_once = j->program->spec.takes_ranges ? j->plan->groups_at_once[index] : 0;
    clblas_status status = set_arguments(j, j->program->kernels[launch->kernel]);
    for (size_t first = 0, count; !status; first += count) {
        count = at_once && at_once < launch->groups - first ? at_once : launch->groups - first;
        bool is_last = first + count == launch->groups, ends_plan = is_last && writes_output;
        bool is_chained = j->queue_state->out_of_order && (!ends_plan || j->uses_queue_buffers);
        bool needs_event = is_chained || (ends_plan && wants_event) || j->queue_state->holds_events;
        cl_event done = NULL;
        status =
            enqueue_range(j, launch, first, count,
                          &(tb_events){events->wait_count, events->wait_list, needs_event ? &done : NULL});
        if (status)
            break;
        pass_event_on(j, done, events);
        j->has_written = writes_output;
        j->is_within_launch = !is_last;
        if (j->plan->is_long)
            clFlush(j->queue_state->queue);
        if (is_last)
            break;
    }
    return status;
}

static clblas_status launch_all(job *j, tb_events events)
{
    bool wants_event = events.event != NULL;
    clblas_status status = create_kernels(j);
    if (!status && j->plan->yields_first && !j->queue_state->out_of_order)
        tb_enqueue_worker_yield(j->queue_state->queue, events.wait_count, events.wait_list);
    for (unsigned i = 0; i < j->plan->launch_count && !status; i++)
        status = launch_ranges(j, i, wants_event, &events);
    /* A fallback must not use the caller's workspace while an earlier launch of this plan still writes it. */
    if (status && j->done && j->arguments->workspace && j->queue_state->out_of_order)
        enqueue_wait(j->queue_state, clEnqueueBarrierWithWaitList, &(tb_events){1, &j->done, NULL});
    return status;
}

static clblas_status launch_locked(job *j, const tb_events *events)
{
    tb_mutex_lock(&j->program->lock);
    clblas_status status = launch_all(j, *events);
    tb_mutex_unlock(&j->program->lock);
    return status;
}

/* On an out-of-order queue, work that uses the queue's scratch or control buffer must also wait for the last
 * work that used them. Such launches form a chain. */
static clblas_status launch_after_last_user(job *j, const tb_events *events)
{
    cl_event few[16];
    size_t count = (size_t)events->wait_count + 1;
    cl_event *list = count <= TB_COUNT(few) ? few : calloc(count, sizeof(cl_event));
    if (!list)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a wait list");
    list[0] = j->queue_state->last_user;
    for (size_t i = 1; i < count; i++)
        list[i] = events->wait_list[i - 1];
    clblas_status status = launch_locked(j, &(tb_events){(cl_uint)count, list, events->event});
    if (list != few)
        free(list);
    return status;
}

static void forget_last_user(tb_queue_state *queue_state)
{
    if (queue_state->last_user)
        clReleaseEvent(queue_state->last_user);
    queue_state->last_user = NULL;
}

/* Leaves the queue's buffers to the work that is using them. Later work gets new ones, and need not wait. */
static void end_chain(tb_queue_state *queue_state)
{
    forget_last_user(queue_state);
    drop_scratch(queue_state);
    drop_control(queue_state);
}

/* Work that waits for a failed event fails too, so a cancelled call must end the chain. Its buffers cannot be
 * reused either, because earlier work may still be running on them. */
static void end_failed_chain(tb_queue_state *queue_state)
{
    cl_int state = CL_COMPLETE;
    clGetEventInfo(queue_state->last_user, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state < CL_COMPLETE)
        end_chain(queue_state);
}

/* Makes this job the end of the chain. Its event is shared if the caller asked for it too. */
static void note_last_user(job *j, bool is_shared)
{
    forget_last_user(j->queue_state);
    if (is_shared && clRetainEvent(j->done) != CL_SUCCESS) {
        end_chain(j->queue_state);
        return;
    }
    j->queue_state->last_user = j->done;
    if (!is_shared)
        j->done = NULL;
}

static clblas_status run_with_queue_buffers(job *j, const tb_events *events, bool *no_memory)
{
    tb_queue_state *queue_state = j->queue_state;
    if (queue_state->last_user)
        end_failed_chain(queue_state);
    clblas_status status = reserve(j);
    *no_memory = status != CLBLAS_SUCCESS;
    if (status)
        return status;
    status = queue_state->last_user ? launch_after_last_user(j, events) : launch_locked(j, events);
    if (queue_state->out_of_order && j->done)
        note_last_user(j, !status && events->event);
    /* Only a whole launch leaves the counters at zero. */
    if (j->is_within_launch && j->plan->uses_control)
        drop_control(queue_state);
    /* Some drivers allocate a buffer only when a launch first uses it. */
    *no_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (*no_memory)
        drop_scratch(queue_state);
    return status;
}

clblas_status tb_run(tb_queue_state *queue_state, tb_program *program, const tb_plan *plan,
                     const tb_arguments *arguments, const tb_events *events, tb_run_failure *failure)
{
    job j = {.queue_state = queue_state, .program = program, .plan = plan, .arguments = arguments};
    j.uses_queue_buffers =
        arguments->is_in_sequence || plan->uses_control || (plan->scratch_bytes && !arguments->workspace);
    clblas_status status = CLBLAS_SUCCESS;
    if (arguments->table)
        status = create_buffer(queue_state, arguments->table_bytes, arguments->table, &j.extra[TABLE]);
    *failure = TB_RUN_NO_MEMORY;
    if (status)
        return status;

    bool no_memory = false;
    if (arguments->is_in_sequence) {
        status = run_with_queue_buffers(&j, events, &no_memory);
    } else if (j.uses_queue_buffers) {
        tb_mutex_lock(&queue_state->lock);
        status = run_with_queue_buffers(&j, events, &no_memory);
        tb_mutex_unlock(&queue_state->lock);
    } else {
        j.extra[SCRATCH] = plan->scratch_bytes ? arguments->workspace : NULL;
        status = launch_locked(&j, events);
    }

    *failure = j.has_written ? TB_RUN_CUT_SHORT : no_memory ? TB_RUN_NO_MEMORY : TB_RUN_REFUSED;
    if (!status && events->event)
        *events->event = j.done;
    else if (j.done)
        clReleaseEvent(j.done);
    if (j.extra[TABLE])
        clReleaseMemObject(j.extra[TABLE]);
    return status;
}

clblas_status tb_queue_state_lock(tb_queue_state *queue_state, size_t bytes, cl_mem *scratch)
{
    tb_mutex_lock(&queue_state->lock);
    if (queue_state->last_user)
        end_failed_chain(queue_state);
    clblas_status status = reserve_scratch(queue_state, bytes);
    /* Retained, because a failed launch may drop the queue's scratch before the sequence ends. */
    if (!status && bytes)
        status = tb_check_cl(clRetainMemObject(queue_state->scratch), "clRetainMemObject");
    *scratch = !status && bytes ? queue_state->scratch : NULL;
    if (status)
        tb_mutex_unlock(&queue_state->lock);
    return status;
}

void tb_queue_state_unlock(tb_queue_state *queue_state, cl_mem scratch)
{
    tb_mutex_unlock(&queue_state->lock);
    if (scratch)
        clReleaseMemObject(scratch);
}

clblas_status tb_run_nothing(tb_queue_state *queue_state, const tb_events *events)
{
    /* On an in-order queue, later commands rely on the wait list even where no event is asked for. */
    if (!events->event && !events->wait_count)
        return CLBLAS_SUCCESS;
    return tb_check_cl(enqueue_wait(queue_state, clEnqueueMarkerWithWaitList, events),
                       "clEnqueueMarkerWithWaitList");
}
