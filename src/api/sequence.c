#include "api/sequence.h"

#include "base/sizes.h"
#include "base/status.h"

/* The first pass, which chooses configs and measures the scratch. */
typedef struct {
    tb_context_state *context_state;
    bool builds;
    tb_sequence_summary *summary;
    size_t first_reserved_bytes;      /* what was known to be reserved when the first call was chosen */
    const tb_choice_visitor *visitor; /* optional, where nothing is built */
} measuring;

/* The second pass, which enqueues. Each call is held back until the next is known, because the last one must
 * give the caller's event. */
typedef struct {
    tb_queue_state *queue_state;
    const tb_events *events;
    bool has_pending;
    tb_call pending;
} enqueuing;

/* Runs a family's `sequence` hook. `outer` is the enclosing sequence; at the top level it only carries the
 * limits and the visitor. */
static clblas_status walk(const tb_sequence *outer, const tb_prepared *prepared, const tb_call *call)
{
    tb_sequence sequence = *outer;
    sequence.call = call;

    return prepared->family->sequence(&sequence, &prepared->plan);
}

static clblas_status explain_call(const measuring *m, const tb_call *call, tb_prepared *prepared)
{
    tb_sequence_summary *summary = m->summary;
    const tb_problem *problem = &call->problem, *main = &summary->main_problem;
    tb_choice choice;
    clblas_status status = tb_dispatch_choose(m->context_state, call, &choice, prepared);
    if (status || prepared->family->sequence)
        return status;
    if (!main->op || problem->op->flops(problem) > main->op->flops(main)) {
        summary->main_problem = *problem;
        summary->main_choice = choice;
    }
    return m->visitor ? m->visitor->visit(problem, &choice.config, m->visitor->context) : CLBLAS_SUCCESS;
}

static clblas_status measure_call(tb_sequence *sequence, tb_call *call)
{
    measuring *m = sequence->context;
    m->first_reserved_bytes = tb_min(m->first_reserved_bytes, sequence->scratch->reserved_bytes);
    tb_prepared prepared;
    clblas_status status =
        m->builds ? tb_dispatch_prepare(m->context_state, call, &prepared) : explain_call(m, call, &prepared);
    if (status)
        return status;
    if (prepared.family->sequence)
        return walk(sequence, &prepared, call);
    m->summary->call_count++;
    sequence->scratch->kernel_bytes = tb_max(sequence->scratch->kernel_bytes, prepared.plan.scratch_bytes);
    return CLBLAS_SUCCESS;
}

static clblas_status measure(measuring *m, const tb_prepared *prepared, const tb_call *call, size_t limit)
{
    tb_sequence_scratch *scratch = &m->summary->scratch;
    const tb_device *device = &m->context_state->device;
    const tb_sequence outer = {.device = device,
                               .scratch_limit = tb_min(limit, device->max_alloc_bytes),
                               .scratch = scratch,
                               .visit = measure_call,
                               .context = m};
    /* A call's scratch limit leaves out all that is reserved, and a nested sequence may reserve more after
     * calls have been chosen. The pass is then repeated, so that they get the limits that they will run with.
     */
    *scratch = (tb_sequence_scratch){0};
    clblas_status status;
    do {
        scratch->kernel_bytes = m->summary->call_count = 0;
        m->summary->main_problem.op = NULL;
        m->first_reserved_bytes = SIZE_MAX;
        status = walk(&outer, prepared, call);
    } while (!status && m->first_reserved_bytes < scratch->reserved_bytes);
    return status;
}

clblas_status tb_sequence_explain(tb_context_state *context_state, const tb_prepared *prepared,
                                  const tb_call *call, tb_sequence_summary *summary)
{
    return measure(&(measuring){context_state, false, .summary = summary}, prepared, call,
                   call->scratch_limit);
}

clblas_status tb_sequence_visit(tb_context_state *context_state, const tb_prepared *prepared,
                                const tb_call *call, const tb_choice_visitor *visitor)
{
    tb_sequence_summary summary;
    return measure(&(measuring){context_state, false, .summary = &summary, .visitor = visitor}, prepared,
                   call, call->scratch_limit);
}

clblas_status tb_sequence_prepare(tb_context_state *context_state, const tb_prepared *prepared,
                                  const tb_call *call)
{
    tb_sequence_summary summary;
    return measure(&(measuring){context_state, true, .summary = &summary}, prepared, call,
                   call->scratch_limit);
}

/* Every call has the caller's wait list, because a queue need not pass a failed event on. */
static clblas_status enqueue_pending(const enqueuing *e, bool is_last)
{
    tb_events events = {e->events->wait_count, e->events->wait_list, is_last ? e->events->event : NULL};
    if (e->has_pending)
        return tb_dispatch(e->queue_state, &e->pending, &events);
    return is_last ? tb_run_nothing(e->queue_state, &events) : CLBLAS_SUCCESS;
}

static clblas_status enqueue_call(tb_sequence *sequence, tb_call *call)
{
    enqueuing *e = sequence->context;
    if (!e->events->event && !e->events->wait_count)
        return tb_dispatch(e->queue_state, call, e->events);
    clblas_status status = enqueue_pending(e, false);
    e->pending = *call;
    e->has_pending = true;
    return status;
}

/* Like walk(), but also enqueues the last call, which must happen while its sequence is in scope. */
static clblas_status enqueue_calls(tb_queue_state *queue_state, const tb_sequence *outer,
                                   const tb_prepared *prepared, const tb_call *call, const tb_events *events)
{
    enqueuing e;
    e.queue_state = queue_state;
    e.events = events;
    e.has_pending = false;
    tb_sequence sequence = *outer;
    sequence.call = call;
    sequence.visit = enqueue_call;
    sequence.context = &e;
    clblas_status status = prepared->family->sequence(&sequence, &prepared->plan);
    return status ? status : enqueue_pending(&e, true);
}

clblas_status tb_sequence_enqueue(tb_queue_state *queue_state, const tb_prepared *prepared,
                                  const tb_call *call, const tb_events *events)
{
    if (call->sequence)
        return enqueue_calls(queue_state, call->sequence, prepared, call, events);
    const tb_device *device = &queue_state->context_state->device;
    tb_sequence_summary summary;
    measuring m = {queue_state->context_state, true, .summary = &summary};
    cl_mem workspace = call->arguments.workspace, own = NULL;
    size_t limit = tb_min(call->scratch_limit, device->max_alloc_bytes);
    clblas_status status = measure(&m, prepared, call, limit);
    if (status)
        return status;
    /* If the scratch cannot be allocated, the family may manage with less. */
    while ((status = tb_queue_state_lock(
                queue_state, workspace ? 0 : tb_sequence_scratch_bytes(&summary.scratch), &own))) {
        limit = tb_sequence_scratch_bytes(&summary.scratch) / 4;
        if (measure(&m, prepared, call, limit))
            return tb_fail(status, "there is no device memory for the least scratch that the call needs");
    }
    summary.scratch.buffer = workspace ? workspace : own;
    const tb_sequence outer = {.device = device, .scratch_limit = limit, .scratch = &summary.scratch};
    status = enqueue_calls(queue_state, &outer, prepared, call, events);
    tb_queue_state_unlock(queue_state, own);
    return status;
}
