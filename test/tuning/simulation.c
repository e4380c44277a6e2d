#include "test/tuning/simulation.h"

#include "platform/clock.h"
#include "platform/files.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/trial/worker_process.h"
#include "tuning/tuner/shard.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

tb_simulation simulation;

/* Indexed by the `channel` of the worker's child. */
static struct {
    double end;
    tb_outcome outcome;
    tb_problem loaded;
} workers[256];
static size_t started;

/* Time passes even while nothing is waited for. */
double tb_now(void)
{
    return simulation.now += 1e-6;
}

clblas_status tb_shard_find_target(const tb_shard *shard, tb_target *target)
{
    (void)shard;
    *target = (tb_target){.device = simulation.device};
    return CLBLAS_SUCCESS;
}

clblas_status tb_worker_process_start(tb_worker_process *process, const tb_target *target,
                                      const char *cache_folder)
{
    (void)target, (void)cache_folder;
    size_t index = started++ % TB_COUNT(workers);
    *process = (tb_worker_process){{.id = 1, .channel = (intptr_t)index}, .deadline = INFINITY};
    workers[index].end = simulation.now + 0.1;
    workers[index].outcome = (tb_outcome){0};
    workers[index].loaded.op = NULL;
    return CLBLAS_SUCCESS;
}

/* Like a real trial: the operands, a first call, two checks, and the batches. */
static tb_outcome trial(const tb_job *job, tb_problem *loaded)
{
    double ms = simulation.call_ms(&job->problem, &job->config), seconds = 1e-4;
    double pass = 1e-3 * simulation.call_ms(&job->problem, NULL);
    if (!loaded->op || !tb_problem_equal(loaded, &job->problem)) {
        seconds += 5e-3 + fmin(2 * pass, 0.2);
        simulation.set_ups++;
    }
    *loaded = job->problem;
    if (isnan(ms)) {
        tb_outcome wrong = {.seconds = seconds};
        tb_outcome_fail(&wrong, TB_WRONG, "simulated");
        return wrong;
    }
    unsigned batches = job->cutoff_ms && ms > job->cutoff_ms ? 1 : job->batches;
    seconds += batches * fmax(1e-3 * ms, job->batch_seconds) + (job->verifies ? 1e-3 * ms + 5e-4 : 0);
    return (tb_outcome){.ms = ms, .seconds = seconds};
}

/* A sequence mostly calls programs that are built already. */
static double build_seconds(const tb_job *job, tb_work work)
{
    return simulation.build_seconds * (work == TB_WORK_BUILD && job->config.family->sequence ? 0.02 : 1);
}

void tb_worker_process_send(tb_worker_process *process, const tb_job *job, tb_work work)
{
    tb_outcome *outcome = &workers[process->child.channel].outcome;
    *outcome = work == TB_WORK_TRIAL ? trial(job, &workers[process->child.channel].loaded)
                                     : (tb_outcome){.seconds = build_seconds(job, work)};
    if (work == TB_WORK_BUILD && outcome->seconds > job->timeout) {
        outcome->seconds = job->timeout;
        tb_outcome_fail(outcome, TB_TIMED_OUT, "while building");
    }
    simulation.building += work == TB_WORK_BUILD ? outcome->seconds : 0;
    workers[process->child.channel].end = simulation.now + outcome->seconds;
    process->step = work == TB_WORK_BUILD ? TB_STEP_BUILDING : TB_STEP_RUNNING;
    process->request_count += work != TB_WORK_WARM_UP;
}

bool tb_worker_process_poll(tb_worker_process *process, tb_outcome *outcome, tb_step *last_step)
{
    if (simulation.now < workers[process->child.channel].end)
        return false;
    *last_step = process->step;
    *outcome = workers[process->child.channel].outcome;
    process->step = TB_STEP_DONE;
    workers[process->child.channel].end = INFINITY;
    return true;
}

bool tb_children_wait(const tb_child *children, size_t count, double seconds)
{
    double until = simulation.now + seconds;
    for (size_t i = 0; i < count; i++)
        until = children[i].id ? fmin(until, workers[children[i].channel].end) : until;
    simulation.now = fmax(simulation.now, until);
    return true;
}

void tb_child_kill(const tb_child *child)
{
    (void)child;
}

void tb_child_stop(tb_child *child, char how[TB_CHILD_END_BYTES])
{
    if (how)
        how[0] = '\0';
    child->id = 0;
}

void simulation_use_store(const char *suffix)
{
    static unsigned number;
    number += !*suffix;
    char *name = tb_format("store%u%s", number, suffix);
    assert_int_equal(clblas_set_option("TUNEBLAS_STORE", made_up_path(name)), CLBLAS_SUCCESS);
    free(name);
}

void simulation_start(tb_device device, double build_seconds,
                      double (*call_ms)(const tb_problem *, const tb_config *))
{
    simulation = (tb_simulation){device, build_seconds, call_ms, .now = simulation.now};
    assert_int_equal(clblas_set_option("TUNEBLAS_DISABLE", "builtin"), CLBLAS_SUCCESS);
    assert_int_equal(clblas_set_option("TUNEBLAS_CACHE_LIMIT", "0"), CLBLAS_SUCCESS);
    simulation_use_store("");
}

tb_device simulation_cpu(void)
{
    tb_device device = made_up_gpu("Test CPU");
    device.type = CL_DEVICE_TYPE_CPU;
    device.compute_units = 2;
    device.vector_width = 16;
    device.local_bytes = 1 << 20;
    return device;
}

static void redirect(FILE *stream, const char *name, int *saved)
{
    fflush(stream);
    FILE *file = fopen(made_up_path(name), "w");
    *saved = dup(fileno(stream));
    dup2(fileno(file), fileno(stream));
    fclose(file);
}

static void restore(FILE *stream, int saved)
{
    fflush(stream);
    dup2(saved, fileno(stream));
    close(saved);
}

static int saved_out, saved_err;

void simulation_capture_output(void)
{
    redirect(stdout, "out", &saved_out);
    redirect(stderr, "err", &saved_err);
}

char *simulation_captured_output(void)
{
    char *printed = NULL;
    size_t bytes = 0;
    restore(stdout, saved_out);
    restore(stderr, saved_err);
    assert_int_equal(tb_file_read(made_up_path("out"), &printed, &bytes), CLBLAS_SUCCESS);
    return printed;
}
