/* A worker, as its parent sees it. */
#ifndef TB_WORKER_PROCESS_H
#define TB_WORKER_PROCESS_H

#include "platform/commands/child_process.h"
#include "tuning/cli/target.h"
#include "tuning/trial/protocol.h"

/* Starts zeroed, which is stopped. */
typedef struct {
    tb_child child;
    tb_step step;    /* the last that it announced */
    double deadline; /* of that step */
    double timeout;
    size_t request_count; /* since it started */
} tb_worker_process;

/* `cache_folder` is where NVIDIA's driver is to keep its builds, or empty to leave that alone. */
clblas_status tb_worker_process_start(tb_worker_process *process, const tb_target *target,
                                      const char *cache_folder);

static inline bool tb_worker_process_is_idle(const tb_worker_process *process)
{
    return process->child.id && process->step == TB_STEP_DONE;
}

void tb_worker_process_send(tb_worker_process *process, const tb_job *job, tb_work work);

/* Reads the worker's messages, without waiting. True when it has started, finished its request, died or
 * passed a step's deadline; in the last two cases it is stopped. *last_step is the step that it was in. */
bool tb_worker_process_poll(tb_worker_process *process, tb_outcome *outcome, tb_step *last_step);

#endif
