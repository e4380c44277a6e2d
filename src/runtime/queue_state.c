#include "runtime/queue_state.h"

#include "base/status.h"
#include "runtime/held_events.h"

#include <stdlib.h>

/* Beyond this many queues, the least recently used one loses its state and its scratch. */
enum { MAX_QUEUES = 32 };

/* For each device, this many contexts keep their state although none of their queues has any. That saves
 * rebuilding programs for a caller who makes a new queue for each call. */
enum { MAX_IDLE_CONTEXTS = 4 };

/* Guards the two lists below and every reference count. A list holds one reference to each of its members,
 * and a queue's state holds one to its context's. OpenCL objects are released outside the lock, since a
 * release may block. */
static tb_mutex lock = TB_MUTEX_INITIALIZER;
static tb_context_state *context_states; /* the newest first */
static tb_queue_state *queue_states[MAX_QUEUES];
static uint64_t use_count;

static bool was_last_reference(unsigned *references)
{
    tb_mutex_lock(&lock);
    bool last = --*references == 0;
    tb_mutex_unlock(&lock);
    return last;
}

static void close_context_state(tb_context_state *context_state)
{
    if (!was_last_reference(&context_state->references))
        return;
    tb_programs_close(&context_state->programs);
    tb_mutex_destroy(&context_state->memo_lock);
    clReleaseContext(context_state->context);
    free(context_state->memo);
    free(context_state);
}

void tb_queue_state_close(tb_queue_state *queue_state)
{
    if (!was_last_reference(&queue_state->references))
        return;
    if (queue_state->last_user)
        clReleaseEvent(queue_state->last_user);
    if (queue_state->scratch)
        clReleaseMemObject(queue_state->scratch);
    if (queue_state->control)
        clReleaseMemObject(queue_state->control);
    clReleaseCommandQueue(queue_state->queue);
    tb_mutex_destroy(&queue_state->lock);
    close_context_state(queue_state->context_state);
    free(queue_state);
}

static clblas_status find_or_add_context_state(cl_context context, cl_device_id device,
                                               tb_context_state **found)
{
    for (*found = context_states; *found; *found = (*found)->next)
        if ((*found)->context == context && (*found)->device_id == device)
            return CLBLAS_SUCCESS;
    tb_context_state *context_state = malloc(sizeof *context_state);
    if (!context_state)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a context's state");
    *context_state =
        (tb_context_state){.next = context_states, .references = 1, .context = context, .device_id = device};
    clblas_status status = tb_device_query(device, &context_state->device);
    if (!status)
        status = tb_check_cl(clRetainContext(context), "clRetainContext");
    if (status) {
        free(context_state);
        return status;
    }
    tb_programs_init(&context_state->programs, context, device);
    tb_mutex_init(&context_state->memo_lock);
    *found = context_states = context_state;
    return CLBLAS_SUCCESS;
}

static clblas_status describe_queue(cl_command_queue queue, tb_queue_state *queue_state)
{
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    cl_int status = clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (!status)
        status = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    if (!status)
        status = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (status)
        return tb_check_cl(status, "queue: clGetCommandQueueInfo");
    queue_state->queue = queue;
    queue_state->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return find_or_add_context_state(context, device, &queue_state->context_state);
}

static size_t least_recent_slot(void)
{
    size_t oldest = 0;
    for (size_t i = 0; i < MAX_QUEUES; i++) {
        if (!queue_states[i])
            return i;
        if (queue_states[i]->last_use < queue_states[oldest]->last_use)
            oldest = i;
    }
    return oldest;
}

/* States that have been taken out of the lists, to be closed once the lock is free. */
typedef struct {
    tb_queue_state *queue_states[MAX_QUEUES];
    size_t queue_count;
    tb_context_state *context_states;
} retired;

static void retire_queue_state(size_t slot, retired *old)
{
    if (queue_states[slot])
        old->queue_states[old->queue_count++] = queue_states[slot];
    queue_states[slot] = NULL;
}

static void retire_context_state(tb_context_state **link, retired *old)
{
    tb_context_state *context_state = *link;
    *link = context_state->next;
    context_state->next = old->context_states;
    old->context_states = context_state;
}

static void close_retired(retired *old)
{
    while (old->context_states) {
        tb_context_state *next = old->context_states->next;
        close_context_state(old->context_states);
        old->context_states = next;
    }
    for (size_t i = 0; i < old->queue_count; i++)
        tb_queue_state_close(old->queue_states[i]);
}

/* If we hold a queue's only reference, the caller has released it and cannot pass it again. The count is only
 * a hint, since some drivers add references of their own, but retiring a queue's state too early or too late
 * changes no result. */
static void retire_abandoned_queues(retired *old)
{
    for (size_t i = 0; i < MAX_QUEUES; i++) {
        cl_uint count = 0;
        if (queue_states[i])
            clGetCommandQueueInfo(queue_states[i]->queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count,
                                  NULL);
        if (count == 1)
            retire_queue_state(i, old);
    }
}

static bool is_idle(const tb_context_state *context_state)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (queue_states[i] && queue_states[i]->context_state == context_state)
            return false;
    return true;
}

static void retire_idle_contexts(cl_device_id device, retired *old)
{
    size_t idle = 0;
    for (tb_context_state **link = &context_states; *link;) {
        if ((*link)->device_id == device && is_idle(*link) && ++idle > MAX_IDLE_CONTEXTS)
            retire_context_state(link, old);
        else
            link = &(*link)->next;
    }
}

/* Callers may release a context without telling us, so each new context prompts a search for abandoned
 * queues. */
static clblas_status add_queue_state(cl_command_queue queue, tb_queue_state **added, retired *old)
{
    tb_queue_state *queue_state = calloc(1, sizeof *queue_state);
    if (!queue_state)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a queue's state");
    const tb_context_state *newest = context_states;
    clblas_status status = describe_queue(queue, queue_state);
    if (!status)
        status = tb_check_cl(clRetainCommandQueue(queue), "clRetainCommandQueue");
    if (status) {
        free(queue_state);
        return status;
    }
    tb_mutex_init(&queue_state->lock);
    queue_state->references = 1;
    queue_state->holds_events = tb_device_is_pocl(&queue_state->context_state->device);
    queue_state->context_state->references++;
    if (context_states != newest)
        retire_abandoned_queues(old);
    size_t slot = least_recent_slot();
    retire_queue_state(slot, old);
    *added = queue_states[slot] = queue_state;
    retire_idle_contexts(queue_state->context_state->device_id, old);
    return CLBLAS_SUCCESS;
}

static tb_queue_state *find_queue_state(cl_command_queue queue)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (queue_states[i] && queue_states[i]->queue == queue)
            return queue_states[i];
    return NULL;
}

clblas_status tb_queue_state_open(cl_command_queue queue, tb_queue_state **queue_state)
{
    if (!queue)
        return tb_fail(CL_INVALID_COMMAND_QUEUE, "queue is NULL");
    retired old;
    old.queue_count = 0;
    old.context_states = NULL;
    tb_mutex_lock(&lock);
    *queue_state = find_queue_state(queue);
    clblas_status status = *queue_state ? CLBLAS_SUCCESS : add_queue_state(queue, queue_state, &old);
    if (*queue_state) {
        (*queue_state)->references++;
        (*queue_state)->last_use = ++use_count;
    }
    tb_mutex_unlock(&lock);
    close_retired(&old);
    return status;
}

clblas_status tb_queue_state_open_private(tb_context_state *context_state, tb_queue_state **queue_state)
{
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(context_state->context, context_state->device_id, 0, &status);
    if (!queue)
        return tb_check_cl(status, "clCreateCommandQueue");
    *queue_state = malloc(sizeof **queue_state);
    if (!*queue_state) {
        clReleaseCommandQueue(queue);
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a queue's state");
    }
    **queue_state = (tb_queue_state){.references = 1, .context_state = context_state, .queue = queue};
    tb_mutex_init(&(*queue_state)->lock);
    tb_mutex_lock(&lock);
    context_state->references++;
    tb_mutex_unlock(&lock);
    return CLBLAS_SUCCESS;
}

clblas_status clblas_release_context(cl_context context)
{
    retired old = {0};
    tb_mutex_lock(&lock);
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (queue_states[i] && (!context || queue_states[i]->context_state->context == context))
            retire_queue_state(i, &old);
    for (tb_context_state **link = &context_states; *link;) {
        if (!context || (*link)->context == context)
            retire_context_state(link, &old);
        else
            link = &(*link)->next;
    }
    tb_mutex_unlock(&lock);
    tb_held_events_release();
    close_retired(&old);
    return CLBLAS_SUCCESS;
}
