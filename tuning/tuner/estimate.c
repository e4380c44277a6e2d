/* Estimates what each task's calls take, and from that its share of the budget and what its search costs. A
 * shape that has not been timed is judged by those that have, so that no operands are made for it. */
#include "tuning/tuner/session.h"

#include "base/array.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

/* Measured and guessed time, summed over tasks of one class. */
typedef struct {
    double measured, guessed;
} class_times;

typedef struct {
    tb_hash_map index;
    class_times *times;
    size_t count;
} corrections;

/* A guess errs differently for each type, and for calls whose time is set by the launch, by memory or by
 * arithmetic. */
static uint64_t class_of(const tb_task *task, bool of_any_op)
{
    const tb_problem *problem = &task->problem;
    bool is_short = tb_guess_ms(task->device, problem) < 0.02;
    uint64_t class[] = {of_any_op ? 0 : (uintptr_t)problem->op, problem->field[TB_PRECISION],
                        is_short ? 2 : tb_is_memory_bound(task->device, problem)};
    return tb_hash(class, sizeof class, 0);
}

/* NULL if no task of the class has been timed. */
static class_times *times_of(const corrections *c, uint64_t class)
{
    size_t index = 0;
    return c->times && tb_hash_map_get(&c->index, class, &index) ? &c->times[index] : NULL;
}

static void add_measurement(corrections *c, uint64_t class, const tb_task *task)
{
    class_times *times = times_of(c, class);
    if (!times) {
        tb_hash_map_put(&c->index, class, c->count);
        times = TB_APPEND(c->times, c->count);
    }
    times->measured += tb_task_ms(task);
    times->guessed += tb_guess_ms(task->device, &task->problem);
}

static void estimate_call(const corrections *c, tb_task *task)
{
    const class_times *own = times_of(c, class_of(task, false));
    const class_times *times = own ? own : times_of(c, class_of(task, true));
    task->is_estimate_rough = !own;
    task->estimated_ms = tb_task_ms(task);
    if (task->best == TB_NO_TRIAL && times)
        task->estimated_ms *= times->measured / times->guessed;
}

static void estimate_calls(tb_task *tasks, size_t count)
{
    corrections c = {0};
    for (size_t i = 0; i < count; i++)
        if (tasks[i].best != TB_NO_TRIAL) {
            add_measurement(&c, class_of(&tasks[i], false), &tasks[i]);
            add_measurement(&c, class_of(&tasks[i], true), &tasks[i]);
        }
    for (size_t i = 0; i < count; i++)
        estimate_call(&c, &tasks[i]);
    tb_hash_map_close(&c.index);
    free(c.times);
}

double tb_task_total_ms(const tb_task *task)
{
    return task->group.weight * task->estimated_ms;
}

static int ascending(const void *a, const void *b)
{
    return TB_ORDER(*(const double *)a, *(const double *)b);
}

/* The lightest tasks, which together take a hundredth of the time, are negligible unless one takes a fifth of
 * that. Returns the time below which they lie. */
static double negligible_ms(const tb_task *tasks, size_t count, double total)
{
    double *ms = tb_allocate(count, sizeof *ms), sum = 0, limit = 0;
    for (size_t i = 0; i < count; i++)
        ms[i] = tb_task_total_ms(&tasks[i]);
    qsort(ms, count, sizeof *ms, ascending);
    for (size_t i = 0; i < count && sum <= total / 100; i++) {
        limit = ms[i];
        sum += ms[i];
    }
    free(ms);
    return fmin(limit, total / 500);
}

/* A list without counts does not say what matters, and a run without a budget has time for everything. */
static bool may_neglect(const tb_session *session)
{
    bool has_counts = false;
    for (size_t i = 0; i < session->task_count && !has_counts; i++)
        has_counts = session->tasks[i].group.calls != (double)session->tasks[i].group.shape_count;
    return has_counts && !session->phase.equal_weight && isfinite(session->phase.until);
}

void tb_session_estimate(tb_session *session)
{
    tb_task *first = session->tasks, *end = first + session->task_count;
    double total = 0, wanted = 0;
    estimate_calls(first, session->task_count);
    for (const tb_task *task = first; task < end; task++)
        total += tb_task_total_ms(task);
    double limit = may_neglect(session) ? negligible_ms(first, session->task_count, total) : 0;
    for (tb_task *task = first; task < end; task++) {
        /* An operation that waits on latency can take many times its guess. */
        double margin = task->is_estimate_rough ? 10 : 1;
        task->is_negligible = !task->group.is_among_heaviest && margin * tb_task_total_ms(task) < limit;
        wanted += !task->is_negligible;
    }
    /* Nine tenths of the budget go by time. The rest is spread evenly. */
    double by_time = session->phase.equal_weight || !(total > 0) ? 0 : 0.9;
    for (tb_task *task = first; task < end; task++)
        task->share = (by_time ? by_time * tb_task_total_ms(task) / total : 0) + (1 - by_time) / wanted;
}

double tb_session_build_cost(const tb_session *session)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(session->workers);
    double usual = tb_device_is_cpu(&session->settings.target.device) ? 2 : 0.5;
    return (load.build_seconds ? load.build_seconds : usual) / (double)load.builders;
}

/* A trial makes two or three calls, and checks their output. */
double tb_task_trial_cost(const tb_task *task)
{
    return task->trial_seconds ? task->trial_seconds : 5e-3 + 2.5e-3 * task->estimated_ms;
}

/* Three configs are timed three times, and two at each end of a group. */
double tb_task_winner_cost(const tb_task *task)
{
    return 0.03 + 1e-3 * task->estimated_ms * (task->group.shape_count > 1 ? 25 : 9);
}

double tb_session_builds_per_trial(const tb_session *session)
{
    double builds = (double)tb_worker_pool_load_of(session->workers).builds_done;
    return fmin((builds + 4) / ((double)session->trial_count + TB_LEAST_TRIALS), 1);
}

double tb_session_needed_budget(const tb_session *session)
{
    double seconds = 0, building = tb_session_builds_per_trial(session) * tb_session_build_cost(session);
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (!task->is_negligible && !task->failure)
            seconds += TB_LEAST_TRIALS * (tb_task_trial_cost(task) + building) + tb_task_winner_cost(task);
    /* The scheduler searches every shape if that takes about half of the time. */
    seconds = fmax(2 * seconds, 1.5 * tb_session_elapsed(session));
    double unit = pow(10, fmax(floor(log10(seconds)) - 1, 0));
    return unit * ceil(seconds / unit);
}
