#include "runtime/worker_yield.h"

#include "platform/clock.h"
#include "platform/scheduler.h"
#include "runtime/held_events.h"

/* With more cores, the loss of one matters little. */
enum { MOST_CORES = 8 };

/* Either takes one core some tens of microseconds. */
static const double least_flops = 4e6, least_bytes = 2e6;

bool tb_worker_yield_pays(const tb_device *device, size_t groups, double flops, double bytes)
{
    return groups > 1 && (flops >= least_flops || bytes >= least_bytes) && device->compute_units > 1 &&
           device->compute_units <= MOST_CORES && tb_device_is_cpu(device) && tb_device_is_pocl(device);
}

/* On a busy machine the core goes to some other thread for a whole time slice. The worker then stops
 * yielding for long enough that this costs it only a few percent. */
static void CL_CALLBACK yield_unless_busy(void *unused)
{
    static const double busy_seconds = 1e-3, pause_factor = 32;
    static _Thread_local double paused_until;
    (void)unused;
    double start = tb_now();
    if (start < paused_until)
        return;
    tb_yield_core();
    double lost = tb_now() - start;
    if (lost > busy_seconds)
        paused_until = start + pause_factor * lost;
}

void tb_enqueue_worker_yield(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    cl_event done;
    if (clEnqueueNativeKernel(queue, yield_unless_busy, NULL, 0, 0, NULL, NULL, wait_count, wait_list, &done))
        return;
    tb_event_hold(done);
    clReleaseEvent(done);
}
