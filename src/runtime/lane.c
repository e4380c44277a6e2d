#include "runtime/lane.h"

#include "runtime/status.h"

#include <stdlib.h>

/* Beyond this many queues, the one unused for longest gives up its lane and its scratch. */
enum { MAX_LANES = 32 };

/* Guards the two registries and every reference count. A registry holds one reference to each member, and a
 * lane holds one to its site. OpenCL objects are released outside the lock, since a release may block. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tb_site *sites;
static tb_lane *lanes[MAX_LANES];
static uint64_t use_count;

static bool was_last_reference(unsigned *references)
{
    pthread_mutex_lock(&lock);
    bool last = --*references == 0;
    pthread_mutex_unlock(&lock);
    return last;
}

static void close_site(tb_site *site)
{
    if (!was_last_reference(&site->references))
        return;
    tb_programs_close(&site->programs);
    pthread_mutex_destroy(&site->memo_lock);
    clReleaseContext(site->context);
    free(site->memo);
    free(site);
}

void tb_lane_close(tb_lane *lane)
{
    if (!was_last_reference(&lane->references))
        return;
    if (lane->last_user)
        clReleaseEvent(lane->last_user);
    if (lane->scratch)
        clReleaseMemObject(lane->scratch);
    if (lane->control)
        clReleaseMemObject(lane->control);
    clReleaseCommandQueue(lane->queue);
    pthread_mutex_destroy(&lane->lock);
    close_site(lane->site);
    free(lane);
}

static clblas_status find_or_add_site(cl_context context, cl_device_id device, tb_site **found)
{
    for (*found = sites; *found; *found = (*found)->next)
        if ((*found)->context == context && (*found)->device_id == device)
            return CLBLAS_SUCCESS;
    tb_site *site = malloc(sizeof *site);
    if (!site)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a context's state");
    *site = (tb_site){.next = sites, .references = 1, .context = context, .device_id = device};
    clblas_status status = tb_device_query(device, &site->device);
    if (!status)
        status = tb_check_cl(clRetainContext(context), "clRetainContext");
    if (status) {
        free(site);
        return status;
    }
    tb_programs_init(&site->programs, context, device);
    pthread_mutex_init(&site->memo_lock, NULL);
    *found = sites = site;
    return CLBLAS_SUCCESS;
}

static clblas_status describe_queue(cl_command_queue queue, tb_lane *lane)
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
    lane->queue = queue;
    lane->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return find_or_add_site(context, device, &lane->site);
}

static size_t stalest_slot(void)
{
    size_t stalest = 0;
    for (size_t i = 0; i < MAX_LANES; i++) {
        if (!lanes[i])
            return i;
        if (lanes[i]->last_use < lanes[stalest]->last_use)
            stalest = i;
    }
    return stalest;
}

static clblas_status find_or_add_lane(cl_command_queue queue, tb_lane **found, tb_lane **evicted)
{
    for (size_t i = 0; i < MAX_LANES; i++) {
        if (lanes[i] && lanes[i]->queue == queue) {
            *found = lanes[i];
            return CLBLAS_SUCCESS;
        }
    }
    tb_lane *lane = calloc(1, sizeof *lane);
    if (!lane)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a queue's state");
    clblas_status status = describe_queue(queue, lane);
    if (!status)
        status = tb_check_cl(clRetainCommandQueue(queue), "clRetainCommandQueue");
    if (status) {
        free(lane);
        return status;
    }
    pthread_mutex_init(&lane->lock, NULL);
    lane->references = 1;
    lane->site->references++;
    size_t slot = stalest_slot();
    *evicted = lanes[slot];
    *found = lanes[slot] = lane;
    return CLBLAS_SUCCESS;
}

clblas_status tb_lane_open(cl_command_queue queue, tb_lane **lane)
{
    if (!queue)
        return tb_fail(CL_INVALID_COMMAND_QUEUE, "queue is NULL");
    tb_lane *evicted = NULL;
    pthread_mutex_lock(&lock);
    clblas_status status = find_or_add_lane(queue, lane, &evicted);
    if (!status) {
        (*lane)->references++;
        (*lane)->last_use = ++use_count;
    }
    pthread_mutex_unlock(&lock);
    if (evicted)
        tb_lane_close(evicted);
    return status;
}

clblas_status tb_lane_open_own(tb_site *site, tb_lane **lane)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(site->context, site->device_id, 0, &status);
    if (!queue)
        return tb_check_cl(status, "clCreateCommandQueue");
    *lane = malloc(sizeof **lane);
    if (!*lane) {
        clReleaseCommandQueue(queue);
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a queue's state");
    }
    **lane = (tb_lane){.references = 1, .site = site, .queue = queue};
    pthread_mutex_init(&(*lane)->lock, NULL);
    pthread_mutex_lock(&lock);
    site->references++;
    pthread_mutex_unlock(&lock);
    return CLBLAS_SUCCESS;
}

/* Returns the sites that it took out of the registry, as a list. */
static tb_site *unlink_sites(cl_context context)
{
    tb_site *unlinked = NULL;
    for (tb_site **link = &sites; *link;) {
        tb_site *site = *link;
        if (context && site->context != context) {
            link = &site->next;
            continue;
        }
        *link = site->next;
        site->next = unlinked;
        unlinked = site;
    }
    return unlinked;
}

clblas_status clblas_release_context(cl_context context)
{
    tb_lane *old_lanes[MAX_LANES];
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MAX_LANES; i++) {
        if (lanes[i] && (!context || lanes[i]->site->context == context)) {
            old_lanes[count++] = lanes[i];
            lanes[i] = NULL;
        }
    }
    tb_site *site = unlink_sites(context);
    pthread_mutex_unlock(&lock);
    while (site) {
        tb_site *next = site->next;
        close_site(site);
        site = next;
    }
    for (size_t i = 0; i < count; i++)
        tb_lane_close(old_lanes[i]);
    return CLBLAS_SUCCESS;
}
