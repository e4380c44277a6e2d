/* Gives each of PoCL's worker threads a core of its own.
 *
 * An enqueued command wakes one worker for each core while the caller's thread is still running, so Linux
 * puts two workers on one core. The second waits there until the scheduler's next tick, up to 4 ms later,
 * although the caller has gone to sleep and left its core idle.
 *
 * So a launch is preceded by a native kernel, in which the first worker yields its core. The second then
 * runs, finds no work and sleeps. When the launch wakes it again, Linux puts it on the idle core. */
#ifndef TB_WORKER_YIELD_H
#define TB_WORKER_YIELD_H

#include "runtime/device.h"

/* Whether a launch with so much work gains more than the few microseconds that another command takes. */
bool tb_worker_yield_pays(const tb_device *device, size_t groups, double flops, double bytes);

/* For an in-order queue. It affects only speed, so a driver's refusal is ignored. */
void tb_enqueue_worker_yield(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list);

#endif
