#include "tuning/trial/worker_pool.h"

#include "base/hash.h"
#include "base/hash_map.h"
#include "base/sizes.h"
#include "platform/clock.h"
#include "platform/commands/temporary_folder.h"
#include "platform/commands/threads.h"
#include "platform/environment.h"
#include "tuning/trial/worker_process.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many jobs on the current problem may jump the queue, which saves setting its operands up again. */
enum { MOST_JOBS_IN_A_ROW = 64 };

typedef struct {
    tb_job job; /* the first that needed it */
    tb_build_state state;
    bool is_assigned;
    tb_outcome *failure;
} build;

typedef struct {
    tb_job job;
    size_t build;
} queued_job;

typedef struct {
    tb_worker_process process;
    bool is_busy, is_disabled;
    queued_job queued_job;
} slot;

struct tb_worker_pool {
    tb_target target;
    char cache_folder[TB_PATH_BYTES];
    slot slots[1 + TB_MAX_BUILDERS]; /* the first one times */
    build *builds;
    size_t build_count, first_unassigned;
    tb_hash_map build_index;
    queued_job *queue;
    size_t queued, jobs_in_a_row;
    bool is_warm; /* the first timing worker has been asked to warm up */
    tb_worker_pool_load load;
    char *fatal_error;
};

/* A GPU's host keeps two cores for the timing, and each builder's context takes device memory. */
static size_t default_builders(const tb_device *device)
{
    uint64_t count = tb_core_count();
    if (!tb_device_is_cpu(device))
        count = tb_min(count > 4 ? count - 2 : count, device->global_bytes >> 30);
    return tb_max(tb_min(count, 32), 1);
}

/* On NVIDIA, a program reaches the timing worker through the driver's cache. A temporary one is sure to be
 * enabled, and keeps thousands of candidates out of the user's. */
static void make_cache_folder(tb_worker_pool *workers)
{
    const char *disable = tb_environment_get("CUDA_CACHE_DISABLE");
    if (!workers->target.device.ptx_arch ||
        (tb_environment_get("CUDA_CACHE_PATH") && !(disable && !strcmp(disable, "1"))))
        return;
    tb_temporary_folder_make("tuneblas-builds", workers->cache_folder);
}

tb_worker_pool *tb_worker_pool_open(const tb_target *target, size_t builders)
{
    tb_worker_pool *workers = tb_allocate(1, sizeof *workers);
    workers->target = *target;
    workers->load.builders = builders ? tb_min(builders, TB_MAX_BUILDERS) : default_builders(&target->device);
    make_cache_folder(workers);
    return workers;
}

void tb_worker_pool_close(tb_worker_pool *workers)
{
    if (!workers)
        return;
    /* A driver takes a while to end, so all are killed before any is waited for. */
    for (size_t i = 0; i < TB_COUNT(workers->slots); i++)
        tb_child_kill(&workers->slots[i].process.child);
    for (size_t i = 0; i < TB_COUNT(workers->slots); i++)
        tb_child_stop(&workers->slots[i].process.child, NULL);
    if (workers->cache_folder[0])
        tb_remove_tree(workers->cache_folder);
    for (size_t i = 0; i < workers->build_count; i++)
        free(workers->builds[i].failure);
    free(workers->builds);
    tb_hash_map_close(&workers->build_index);
    free(workers->queue);
    free(workers->fatal_error);
    free(workers);
}

/* A sequence's calls, and so their programs, depend on the sizes and the plan. Most of those programs are
 * built already, so callers count only a sequence's first build. */
static uint64_t build_key(const tb_worker_pool *workers, const tb_job *job)
{
    const tb_problem *problem = &job->problem;
    const tb_device *device = &workers->target.device;
    return job->config.family->sequence
               ? tb_hash(problem->field, sizeof problem->field, tb_launch_key(&job->config, device, problem))
               : tb_program_key(&job->config, device, problem);
}

/* A build that was cancelled joins the end of the queue again. */
static size_t want_build(tb_worker_pool *workers, const tb_job *job)
{
    uint64_t key = build_key(workers, job);
    uint64_t program = tb_program_key(&job->config, &workers->target.device, &job->problem);
    size_t index = 0;
    if (tb_hash_map_get(&workers->build_index, key, &index) && workers->builds[index].state != TB_UNBUILT)
        return index;
    if (tb_worker_pool_build_state(workers, program) == TB_UNBUILT)
        tb_hash_map_put(&workers->build_index, program, workers->build_count);
    tb_hash_map_put(&workers->build_index, key, workers->build_count);
    *TB_APPEND(workers->builds, workers->build_count) = (build){*job, .state = TB_BUILDING};
    workers->load.builds++;
    return workers->build_count - 1;
}

void tb_worker_pool_prepare(tb_worker_pool *workers, const tb_job *job)
{
    want_build(workers, job);
}

void tb_worker_pool_submit(tb_worker_pool *workers, const tb_job *job)
{
    if (workers->fatal_error)
        return;
    queued_job added = {*job, want_build(workers, job)};
    *TB_APPEND(workers->queue, workers->queued) = added;
}

static queued_job dequeue(tb_worker_pool *workers, size_t index)
{
    queued_job taken = workers->queue[index];
    memmove(&workers->queue[index], &workers->queue[index + 1], (--workers->queued - index) * sizeof taken);
    return taken;
}

static void end_build(tb_worker_pool *workers, size_t index, tb_build_state state)
{
    workers->builds[index].state = state;
    workers->load.builds--;
    workers->load.builds_done += state != TB_UNBUILT;
}

/* Kills a worker if it is busy, and returns whether it was. */
static bool stop_if_busy(slot *worker)
{
    bool was_busy = worker->is_busy;
    if (was_busy)
        tb_child_stop(&worker->process.child, NULL);
    worker->is_busy = false;
    return was_busy;
}

void tb_worker_pool_drop_builds(tb_worker_pool *workers)
{
    size_t kept = 0;
    for (size_t i = 0; i < workers->queued; i++)
        if (workers->builds[workers->queue[i].build].state != TB_BUILDING)
            workers->queue[kept++] = workers->queue[i];
    workers->queued = kept;
    for (size_t i = workers->first_unassigned; i < workers->build_count; i++)
        if (workers->builds[i].state == TB_BUILDING && !workers->builds[i].is_assigned)
            end_build(workers, i, TB_UNBUILT);
    for (size_t i = 1; i <= workers->load.builders && tb_device_is_cpu(&workers->target.device); i++)
        if (stop_if_busy(&workers->slots[i]))
            end_build(workers, workers->slots[i].queued_job.build, TB_UNBUILT);
}

void tb_worker_pool_cancel_all(tb_worker_pool *workers)
{
    workers->queued = 0;
    tb_worker_pool_drop_builds(workers);
    stop_if_busy(workers->slots);
}

/* A worker that cannot start is not tried again. */
static void disable(tb_worker_pool *workers, slot *worker, const char *why)
{
    tb_child_stop(&worker->process.child, NULL);
    worker->is_disabled = true;
    if (worker == workers->slots) {
        workers->fatal_error = tb_format("a worker process cannot start: %s", why);
        tb_worker_pool_cancel_all(workers);
    }
}

static void start(tb_worker_pool *workers, slot *worker)
{
    if (!worker->process.child.id && !worker->is_disabled &&
        tb_worker_process_start(&worker->process, &workers->target, workers->cache_folder))
        disable(workers, worker, clblas_last_error());
}

/* The next build without a builder, or NULL. */
static build *next_build(tb_worker_pool *workers)
{
    for (; workers->first_unassigned < workers->build_count; workers->first_unassigned++) {
        build *b = &workers->builds[workers->first_unassigned];
        if (b->state == TB_BUILDING && !b->is_assigned)
            return b;
    }
    return NULL;
}

static void dispatch_builds(tb_worker_pool *workers)
{
    size_t running = 0;
    for (size_t i = 1; i <= workers->load.builders; i++) {
        slot *worker = &workers->slots[i];
        build *b = next_build(workers);
        if (b && tb_worker_process_is_idle(&worker->process)) {
            b->is_assigned = worker->is_busy = true;
            worker->queued_job.build = (size_t)(b - workers->builds);
            tb_worker_process_send(&worker->process, &b->job, TB_WORK_BUILD);
        }
        running += worker->process.child.id != 0;
    }
    for (size_t i = 1; i <= workers->load.builders && running < workers->load.builds; i++)
        if (!workers->slots[i].process.child.id) {
            start(workers, &workers->slots[i]);
            running += !workers->slots[i].is_disabled;
        }
    /* If the device allows only one process, the timing worker builds too. */
    for (const build *b; !running && (b = next_build(workers));)
        end_build(workers, (size_t)(b - workers->builds), TB_BUILT);
}

static void dispatch_trial(tb_worker_pool *workers)
{
    slot *timing_worker = workers->slots;
    size_t chosen = SIZE_MAX;
    bool is_same_problem = false;
    for (size_t i = 0; i < workers->queued && !is_same_problem; i++) {
        if (workers->builds[workers->queue[i].build].state != TB_BUILT)
            continue;
        is_same_problem =
            workers->jobs_in_a_row < MOST_JOBS_IN_A_ROW &&
            tb_problem_equal(&workers->queue[i].job.problem, &timing_worker->queued_job.job.problem);
        chosen = is_same_problem || chosen == SIZE_MAX ? i : chosen;
    }
    if (chosen == SIZE_MAX)
        return;
    workers->jobs_in_a_row = is_same_problem ? workers->jobs_in_a_row + 1 : 0;
    timing_worker->queued_job = dequeue(workers, chosen);
    timing_worker->is_busy = true;
    tb_worker_process_send(&timing_worker->process, &timing_worker->queued_job.job, TB_WORK_TRIAL);
}

static void dispatch(tb_worker_pool *workers)
{
    bool is_cpu = tb_device_is_cpu(&workers->target.device);
    slot *timing_worker = workers->slots;
    if (workers->queued)
        start(workers, timing_worker);
    if (!is_cpu || !timing_worker->is_busy)
        dispatch_builds(workers);
    if (tb_worker_process_is_idle(&timing_worker->process) && workers->queued && !workers->is_warm) {
        tb_worker_process_send(&timing_worker->process, &workers->queue[0].job, TB_WORK_WARM_UP);
        workers->is_warm = true;
    }
    if (tb_worker_process_is_idle(&timing_worker->process) && !(is_cpu && workers->load.builds))
        dispatch_trial(workers);
}

static void finish_build(tb_worker_pool *workers, const slot *worker, const tb_outcome *outcome,
                         tb_step last_step)
{
    size_t index = worker->queued_job.build;
    build *b = &workers->builds[index];
    if (outcome->verdict == TB_PASSED || last_step == TB_STEP_RUNNING) {
        double *usual = &workers->load.build_seconds;
        if (outcome->verdict == TB_PASSED && !b->job.config.family->sequence)
            *usual = *usual ? 0.8 * *usual + 0.2 * outcome->seconds : outcome->seconds;
        end_build(workers, index, TB_BUILT);
    } else if (outcome->verdict == TB_CRASHED && worker->process.request_count > 1) {
        /* An earlier candidate may have done the damage. */
        b->is_assigned = false;
        workers->first_unassigned = tb_min(workers->first_unassigned, index);
    } else {
        b->failure = tb_allocate(1, sizeof *outcome);
        *b->failure = *outcome;
        end_build(workers, index, TB_UNBUILDABLE);
    }
}

/* Returns whether the outcome is final. A job that fails before its own kernel is built is retried in a new
 * worker, because an earlier kernel may have damaged the context. */
static bool finish_trial(tb_worker_pool *workers, tb_outcome *outcome, tb_step last_step)
{
    slot *timing_worker = workers->slots;
    bool failed_in_setup = outcome->verdict != TB_PASSED && last_step < TB_STEP_BUILDING;
    /* On a CPU, a kernel that writes out of bounds may have corrupted the worker's own memory. */
    if (failed_in_setup || (outcome->verdict == TB_WRONG && tb_device_is_cpu(&workers->target.device)))
        tb_child_stop(&timing_worker->process.child, NULL);
    if (failed_in_setup && timing_worker->process.request_count > 1) {
        *TB_APPEND(workers->queue, workers->queued) = timing_worker->queued_job;
        return false;
    }
    if (failed_in_setup)
        outcome->verdict = TB_NO_OPERANDS;
    /* A worker's first trial builds the kernels that verify, which should not count against this shape. */
    if (timing_worker->process.request_count == 1 && outcome->verdict == TB_PASSED)
        outcome->seconds = fmin(outcome->seconds, 5e-3 * (1 + outcome->ms));
    return true;
}

static bool take_unbuildable(tb_worker_pool *workers, tb_job *job, tb_outcome *outcome)
{
    for (size_t i = 0; i < workers->queued; i++) {
        const build *b = &workers->builds[workers->queue[i].build];
        if (b->state == TB_UNBUILDABLE) {
            *outcome = *b->failure;
            *job = dequeue(workers, i).job;
            return true;
        }
    }
    return false;
}

/* Returns whether a job has ended. */
static bool poll_worker(tb_worker_pool *workers, slot *worker, tb_job *job, tb_outcome *outcome)
{
    tb_step last_step = TB_STEP_DONE;
    if (!worker->process.child.id || !tb_worker_process_poll(&worker->process, outcome, &last_step))
        return false;
    if (last_step == TB_STEP_STARTING && outcome->verdict != TB_PASSED)
        disable(workers, worker, strchr(outcome->failure, ':') + 2);
    if (!worker->is_busy)
        return false;
    worker->is_busy = false;
    if (worker != workers->slots) {
        finish_build(workers, worker, outcome, last_step);
        return false;
    }
    *job = worker->queued_job.job;
    return finish_trial(workers, outcome, last_step);
}

/* Returns false if a signal came. */
static bool wait_for_message(const tb_worker_pool *workers, double until)
{
    tb_child children[TB_COUNT(workers->slots)];
    for (size_t i = 0; i <= workers->load.builders; i++) {
        const tb_worker_process *process = &workers->slots[i].process;
        children[i] = process->child;
        until = process->child.id ? fmin(until, process->deadline) : until;
    }
    return tb_children_wait(children, workers->load.builders + 1, fmin(until - tb_now(), 1));
}

bool tb_worker_pool_wait(tb_worker_pool *workers, double until, tb_job *job, tb_outcome *outcome)
{
    size_t builds_done = workers->load.builds_done;
    do {
        if (take_unbuildable(workers, job, outcome))
            return true;
        dispatch(workers);
        if (workers->fatal_error || !wait_for_message(workers, until))
            return false;
        for (size_t i = workers->load.builders + 1; i-- > 0;)
            if (poll_worker(workers, &workers->slots[i], job, outcome)) {
                dispatch(workers); /* keeps the device busy while the caller chooses the next job */
                return true;
            }
    } while (tb_now() < until && builds_done == workers->load.builds_done);
    dispatch(workers);
    return false;
}

bool tb_worker_pool_is_blocked_by_builds(const tb_worker_pool *workers)
{
    for (size_t i = 0;
         i < workers->queued && workers->load.builds && tb_device_is_cpu(&workers->target.device); i++)
        if (workers->builds[workers->queue[i].build].state == TB_BUILT)
            return true;
    return false;
}

tb_build_state tb_worker_pool_build_state(const tb_worker_pool *workers, uint64_t program_key)
{
    size_t index = 0;
    return tb_hash_map_get(&workers->build_index, program_key, &index) ? workers->builds[index].state
                                                                       : TB_UNBUILT;
}

tb_worker_pool_load tb_worker_pool_load_of(const tb_worker_pool *workers)
{
    tb_worker_pool_load load = workers->load;
    load.jobs = workers->queued + workers->slots[0].is_busy;
    return load;
}

const char *tb_worker_pool_fatal_error(const tb_worker_pool *workers)
{
    return workers->fatal_error;
}
