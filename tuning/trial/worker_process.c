#include "tuning/trial/worker_process.h"

#include "base/options.h"
#include "platform/clock.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --timeout is for the candidate. Starting a driver and setting up operands have this limit instead. */
enum { SETUP_SECONDS = 120, NUMBER_BYTES = 24 };

clblas_status tb_worker_process_start(tb_worker_process *process, const tb_target *target,
                                      const char *cache_folder)
{
    char platform[NUMBER_BYTES], device[NUMBER_BYTES];
    snprintf(platform, sizeof platform, "%" PRIu64, target->platform_index);
    snprintf(device, sizeof device, "%" PRIu64, target->device_index);
    char *cache_path = *cache_folder ? tb_format("CUDA_CACHE_PATH=%s", cache_folder) : NULL;
    const char *arguments[] = {TB_WORKER_FLAG, platform, device, NULL};
    const char *variables[] = {cache_path, "CUDA_CACHE_MAXSIZE=4294967296", "CUDA_CACHE_DISABLE=0", NULL};
    *process = (tb_worker_process){.deadline = tb_now() + SETUP_SECONDS};
    clblas_status status =
        tb_child_start(&process->child, arguments, variables, tb_option_is_set(TB_OPTION_LOG));
    free(cache_path);
    return status;
}

static void enter(tb_worker_process *process, tb_step step)
{
    double allowed = step == TB_STEP_SETTING_UP ? fmax(process->timeout, SETUP_SECONDS) : process->timeout;
    process->step = step;
    process->deadline = step == TB_STEP_WAITING || step == TB_STEP_DONE ? INFINITY : tb_now() + allowed;
}

void tb_worker_process_send(tb_worker_process *process, const tb_job *job, tb_work work)
{
    tb_work_request request = {*job, .work = work};
    while (strcmp(tb_ops[request.op]->name, job->problem.op->name) != 0)
        request.op++;
    while (job->problem.op->families[request.family] != job->config.family)
        request.family++;
    process->timeout = job->timeout;
    process->request_count += work != TB_WORK_WARM_UP;
    enter(process, TB_STEP_WAITING);
    tb_child_send(&process->child, &request, sizeof request);
}

static void describe_end(tb_worker_process *process, tb_verdict verdict, tb_outcome *outcome)
{
    static const char *const steps[] = {"starting", "waiting", "setting up", "building", "running", "idle"};
    char how[TB_CHILD_END_BYTES] = "killed at the deadline";
    tb_child_stop(&process->child, verdict == TB_TIMED_OUT ? NULL : how);
    char *details = tb_format("%s while %s", how, steps[process->step]);
    *outcome = (tb_outcome){.seconds = verdict == TB_TIMED_OUT ? process->timeout : 0};
    tb_outcome_fail(outcome, verdict, details);
    free(details);
}

bool tb_worker_process_poll(tb_worker_process *process, tb_outcome *outcome, tb_step *last_step)
{
    tb_reply reply;
    tb_child_event event;
    while ((event = tb_child_receive(&process->child, &reply, sizeof reply)) == TB_CHILD_MESSAGE) {
        *last_step = process->step;
        enter(process, reply.step);
        if (reply.step == TB_STEP_DONE) {
            *outcome = reply.outcome;
            return true;
        }
    }
    *last_step = process->step;
    bool is_alive = event == TB_CHILD_SILENT;
    if (is_alive && tb_now() < process->deadline)
        return false;
    describe_end(process, is_alive ? TB_TIMED_OUT : TB_CRASHED, outcome);
    return true;
}
