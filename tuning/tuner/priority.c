/* Decides which task gets the next job. The heaviest shapes get a minimum search first, and so do all others
 * if there is time for that. Otherwise the job goes to the task that is furthest behind its share of the
 * time. A task that has not begun counts as having spent what a minimum search costs, so that a short budget
 * searches a few shapes instead of timing many once. */
#include "tuning/tuner/scheduler.h"

#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_WAITING = 16 };
/* After so many trials without a gain, a task's share is halved. */
enum { PATIENCE = 100 };

/* A group with such a share is served as early as the heaviest shapes. */
static const double HEAVY_SHARE = 0.15;
/* With time for fewer builds than this, none is spent only to complete a minimum search. */
enum { FEW_BUILDS = 30 };

typedef enum { HEAVY, BELOW_MINIMUM, ORDINARY, NEVER } tier;

typedef struct {
    tier tier;
    double time_per_share;
} rank;

static bool precedes(rank a, rank b)
{
    return a.tier != b.tier ? a.tier < b.tier : a.time_per_share < b.time_per_share;
}

static double missing_trials(const tb_scheduler *s, const tb_task *task)
{
    double least = fmin(TB_LEAST_TRIALS, (double)s->session->settings.evaluations);
    bool is_done = task->failure || (task->is_exhausted && task->idle_since == s->epoch);
    return is_done ? 0 : fmax(least - (double)(task->trial_count + task->pending), 0);
}

/* The device's time for the rest of the task's minimum search, and for choosing its winner. */
static double missing_seconds(const tb_scheduler *s, const tb_task *task)
{
    return missing_trials(s, task) * (tb_task_trial_cost(task) + tb_task_winner_cost(task) / TB_LEAST_TRIALS);
}

static double missing_build_seconds(const tb_scheduler *s, const tb_task *task)
{
    return missing_trials(s, task) * tb_session_builds_per_trial(s->session) *
           tb_session_build_cost(s->session);
}

static bool may_begin(const tb_scheduler *s, const tb_task *task, double now)
{
    return !task->is_negligible && missing_seconds(s, task) < s->end - now - s->promised_seconds;
}

/* Only a shape that dominates the list may take most of the budget before the others have begun. */
static tier tier_of(const tb_scheduler *s, const tb_task *task, tb_job_kind kind)
{
    double seconds = missing_seconds(s, task);
    if (!seconds || seconds > fmax(task->share, 1.0 / 8) * tb_phase_seconds(s->session))
        return ORDINARY;
    if (task->group.is_among_heaviest || task->share > HEAVY_SHARE)
        return HEAVY;
    return s->has_time_for_all || (task->has_begun && (kind == TB_REUSE || !s->are_builds_scarce))
               ? BELOW_MINIMUM
               : ORDINARY;
}

static rank rank_of(const tb_scheduler *s, const tb_task *task, tb_job_kind kind)
{
    rank r = {tier_of(s, task, kind), task->spent + (double)(task->pending + 1) * tb_task_trial_cost(task)};
    if (!task->has_begun && r.tier == ORDINARY)
        r.time_per_share = missing_seconds(s, task) + missing_build_seconds(s, task);
    else if (kind == TB_PROPOSAL)
        r.time_per_share += tb_session_build_cost(s->session);
    /* One build may be all that a minimum search needs, so another task's first comes before its second. */
    if (kind == TB_PROPOSAL && task->pending && r.tier != ORDINARY)
        r.time_per_share *= 8;
    r.time_per_share *= (1 + (double)(task->trial_count - task->last_gain) / PATIENCE) / task->share;
    return r;
}

static bool can_take(const tb_scheduler *s, const tb_task *task, tb_job_kind kind)
{
    if (kind == TB_PROPOSAL)
        return s->may_build && !task->is_exhausted && tb_schedule_is_open(s, task);
    /* Where --evaluations allows only a few trials, the initial configs come before other plans. */
    size_t taken =
        task->trial_count + task->pending + (s->may_build ? task->initial_count - task->next_initial : 0);
    return s->session->settings.strategy == TB_GUIDED && taken < s->session->settings.evaluations &&
           task->idle_since != s->epoch && tb_schedule_is_open(s, task);
}

static tb_task *first_in_rank(const tb_scheduler *s, tb_job_kind kind, bool may_be_new, rank *best)
{
    tb_task *chosen = NULL;
    double now = tb_now();
    *best = (rank){NEVER, INFINITY};
    for (size_t i = 0; i < s->candidate_count; i++) {
        tb_task *task = s->candidates[i];
        if (!can_take(s, task, kind) || !(task->has_begun || (may_be_new && may_begin(s, task, now))))
            continue;
        rank r = rank_of(s, task, kind);
        if (precedes(r, *best)) {
            *best = r;
            chosen = task;
        }
    }
    return chosen;
}

tb_task *tb_priority_next(const tb_scheduler *s, tb_job_kind kind)
{
    rank proposal, reuse;
    tb_task *task = first_in_rank(s, TB_PROPOSAL, true, &proposal);
    if (kind == TB_PROPOSAL)
        return task;
    /* Reuse is cheap, so a task may run further ahead with it. */
    proposal.time_per_share *= 2;
    task = first_in_rank(s, TB_REUSE, true, &reuse);
    if (!task || precedes(reuse, proposal) || (reuse.tier == proposal.tier && reuse.tier != ORDINARY))
        return task;
    /* A GPU that waits for builds has nothing better to do. */
    bool is_idle = !tb_device_is_cpu(task->device) &&
                   s->pending[TB_PROPOSAL] <= tb_worker_pool_load_of(s->session->workers).builds;
    return is_idle ? first_in_rank(s, TB_REUSE, false, &reuse) : NULL;
}

void tb_priority_admit(tb_scheduler *s, tb_task *task)
{
    const tb_session *session = s->session;
    s->promised_seconds += task->has_begun ? 0 : missing_seconds(s, task);
    tb_task_begin(task, &session->settings, session->phase.configs, session->phase.config_count);
}

static void weigh_what_is_missing(tb_scheduler *s, double now)
{
    const tb_session *session = s->session;
    double seconds = 0, trials = 0, left = s->end - now;
    s->promised_seconds = 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        s->promised_seconds +=
            task->has_begun && tier_of(s, task, TB_REUSE) != ORDINARY ? missing_seconds(s, task) : 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (task->has_begun || may_begin(s, task, now)) {
            seconds += missing_seconds(s, task) + missing_build_seconds(s, task);
            trials += task->has_begun || task->group.is_among_heaviest ? missing_trials(s, task) : 0;
        }
    s->has_time_for_all = seconds <= 0.6 * left;
    bool is_scarce = !s->may_build || fmax(trials, FEW_BUILDS) * tb_session_build_cost(session) > 0.6 * left;
    s->epoch += is_scarce && !s->are_builds_scarce;
    s->are_builds_scarce = is_scarce;
}

/* Looking at every task for every job would take longer than the trials of a long list. */
static void add_waiting_tasks(tb_scheduler *s, double now)
{
    const tb_session *session = s->session;
    struct {
        tb_task *task;
        rank rank;
    } next[MOST_WAITING + 1];
    size_t count = 0;
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        if (task->has_begun || !may_begin(s, task, now) ||
            !(can_take(s, task, TB_PROPOSAL) || can_take(s, task, TB_REUSE)))
            continue;
        rank r = rank_of(s, task, TB_PROPOSAL);
        size_t at = count;
        for (; at > 0 && precedes(r, next[at - 1].rank); at--)
            next[at] = next[at - 1];
        next[at].task = task;
        next[at].rank = r;
        count += count < MOST_WAITING;
    }
    for (size_t i = 0; i < count; i++)
        *TB_APPEND(s->candidates, s->candidate_count) = next[i].task;
}

void tb_priority_update(tb_scheduler *s)
{
    tb_session *session = s->session;
    tb_task *cheapest = session->tasks;
    double now = tb_now();
    weigh_what_is_missing(s, now);
    free((void *)s->candidates);
    s->candidates = NULL;
    s->candidate_count = 0;
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        if (task->has_begun)
            *TB_APPEND(s->candidates, s->candidate_count) = task;
        cheapest = task->estimated_ms < cheapest->estimated_ms ? task : cheapest;
    }
    add_waiting_tasks(s, now);
    /* However short the budget, one shape is tried. */
    if (!s->candidate_count) {
        tb_priority_admit(s, cheapest);
        *TB_APPEND(s->candidates, s->candidate_count) = cheapest;
    }
}
