/* Keeps the workers busy during a search. There are two kinds of job: a strategy's proposals, which mostly
 * need a build, and reuse of programs that are built already, with another plan or on another shape. Each
 * goes to the task (one shape of the list) that is furthest behind its share of the time. */
#include "tuning/tuner/session.h"

#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { PROPOSAL, REUSE, WORK_KINDS };
enum { REUSE_BATCH = 8, FIRST_TRIAL_SECONDS = 6 };

/* A config whose program is built, and has passed on some shape. */
typedef struct {
    tb_config config;
    uint64_t program;
} built_config;

typedef struct {
    tb_session *session;
    double end;                 /* on the clock */
    size_t pending[WORK_KINDS]; /* jobs that are with the workers */
    built_config *built;
    size_t built_count;
    tb_hash_map is_in_built;
    size_t epoch; /* advances with each new program, which may give an idle task something to reuse */
    double total_spent;
    double last_build;        /* when a build was last under way */
    bool has_more_to_propose; /* feed() stopped early, so the loop must not block on a result */
    bool has_proposals;       /* some task's strategy is not exhausted */
    bool has_passed;          /* some trial has */
} scheduler;

static bool is_open(const scheduler *s, const tb_task *task)
{
    return !task->failure && !task->is_left_out &&
           task->trial_count + task->pending < s->session->settings.evaluations;
}

static double weight_of(const scheduler *s, const tb_task *task)
{
    return s->session->phase.equal_weight ? 1 : task->count * tb_task_ms(task);
}

/* Nine tenths of the time go by weight. The rest is spread evenly, so that every shape gets some. */
static void update_shares(scheduler *s)
{
    tb_task *tasks = s->session->tasks;
    size_t count = s->session->task_count;
    double total = 0;
    s->total_spent = 0;
    for (size_t i = 0; i < count; i++) {
        total += tasks[i].is_left_out ? 0 : weight_of(s, &tasks[i]);
        s->total_spent += tasks[i].spent;
    }
    for (size_t i = 0; i < count; i++)
        tasks[i].share = total > 0 ? 0.9 * weight_of(s, &tasks[i]) / total + 0.1 / (double)count : 1;
}

static bool can_use(const scheduler *s, const tb_task *task, int kind)
{
    if (kind == PROPOSAL)
        return !task->is_exhausted;
    bool is_over_its_share = s->has_proposals && task->spent > 2 * task->share * s->total_spent;
    return task->trial_count && task->idle_since != s->epoch && !is_over_its_share;
}

/* The largest task that has not begun. Such tasks go first, for up to half of the budget. */
static tb_task *first_unstarted(const scheduler *s)
{
    const tb_session *session = s->session;
    if (tb_session_elapsed(session) > session->phase_start + tb_phase_seconds(session) / 2)
        return NULL;
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (!task->has_begun && is_open(s, task))
            return task;
    return NULL;
}

static tb_task *furthest_behind(const scheduler *s, int kind)
{
    const tb_session *session = s->session;
    tb_task *chosen = NULL;
    double least = INFINITY;
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        if (!is_open(s, task) || !can_use(s, task, kind))
            continue;
        double trial = task->trial_seconds ? task->trial_seconds : 4e-3 * (1 + tb_task_ms(task));
        double time_per_share = (task->spent + (double)(task->pending + 1) * trial) / task->share;
        if (time_per_share < least) {
            least = time_per_share;
            chosen = task;
        }
    }
    return chosen;
}

static tb_build_state build_state(const scheduler *s, const tb_task *task, const tb_config *config)
{
    return tb_worker_pool_build_state(s->session->workers,
                                      tb_program_key(config, task->device, &task->problem));
}

static bool try_config(scheduler *s, tb_task *task, const tb_config *config, int kind)
{
    if (!is_open(s, task) || !tb_task_mark_tried(task, config))
        return false;
    tb_worker_pool_load load = tb_worker_pool_load_of(s->session->workers);
    if (build_state(s, task, config) == TB_UNBUILT)
        task->spent += fmax(load.build_seconds, 0.1) / (double)load.builders;
    tb_job job = tb_session_job(s->session, task, config);
    job.tags[1] = (size_t)kind; /* tags[0] is the task */
    tb_session_submit(s->session, task, &job);
    s->pending[kind]++;
    return true;
}

/* The best config of the nearest other shape that this one has not tried, among those in the given state. */
static const tb_config *nearest_shapes_best(const scheduler *s, const tb_task *task, tb_build_state state)
{
    const tb_session *session = s->session;
    const tb_config *chosen = NULL;
    double nearest = INFINITY;
    for (const tb_task *other = session->tasks; other < session->tasks + session->task_count; other++) {
        if (other->best == TB_NO_TRIAL)
            continue;
        const tb_config *best = &other->trials[other->best].config;
        if (tb_task_has_tried(task, best))
            continue;
        double distance = tb_problem_distance(&task->problem, &other->problem);
        if (distance < nearest && tb_config_is_promising(best, task->device, &task->problem) &&
            build_state(s, task, best) == state) {
            nearest = distance;
            chosen = best;
        }
    }
    return chosen;
}

/* A config from another shape has that shape's launch parameters, such as the split of k. They need no build,
 * so it is also tried with those of this shape's best config. Returns the number of trials. */
static size_t try_borrowed(scheduler *s, tb_task *task, tb_config config, int kind)
{
    size_t tried = try_config(s, task, &config, kind);
    const tb_config *best = task->best == TB_NO_TRIAL ? NULL : &task->trials[task->best].config;
    if (!tried || !best || best->family != config.family)
        return tried;
    for (size_t i = 0; i < config.family->param_count; i++)
        if (config.family->params[i].in_plan)
            config.values[i] = best->values[i];
    return tried + try_config(s, task, &config, kind);
}

static bool suits(const tb_task *task, const built_config *built)
{
    return tb_config_is_for(&built->config, task->problem.op) &&
           tb_config_is_promising(&built->config, task->device, &task->problem) &&
           !tb_hash_map_get(&task->program_best, built->program, NULL) &&
           tb_program_key(&built->config, task->device, &task->problem) == built->program;
}

/* Several trials at a time, which share the cost of setting the shape up. */
static void reuse_programs(scheduler *s, tb_task *task)
{
    for (size_t given = 0; given < REUSE_BATCH && is_open(s, task);) {
        const tb_config *best = NULL;
        if (task->variant_count) {
            given += try_config(s, task, &task->variants[--task->variant_count], REUSE);
        } else if ((best = nearest_shapes_best(s, task, TB_BUILT))) {
            given += try_borrowed(s, task, *best, REUSE);
        } else if (task->next_built < s->built_count) {
            const built_config *built = &s->built[task->next_built++];
            given += suits(task, built) ? try_borrowed(s, task, built->config, REUSE) : 0;
        } else {
            task->idle_since = s->epoch;
            return;
        }
    }
}

static void submit_proposal(scheduler *s, tb_task *task)
{
    const tb_session *session = s->session;
    tb_task_begin(task, &session->settings, session->phase.configs, session->phase.config_count);
    /* The best config of a shape with other transposes or alignment needs a build, but is often good. */
    bool borrows = task->strategy == TB_GUIDED && task->trial_count && task->borrowed < task->proposed / 2;
    const tb_config *best = borrows ? nearest_shapes_best(s, task, TB_UNBUILT) : NULL;
    if (best) {
        task->borrowed++;
        try_borrowed(s, task, *best, PROPOSAL);
        return;
    }
    tb_config config;
    tb_proposal answer = tb_task_propose(task, &config);
    task->is_exhausted = answer == TB_EXHAUSTED;
    if (answer == TB_PROPOSED)
        task->proposed += try_config(s, task, &config, PROPOSAL);
    else if (answer == TB_STILL_LOOKING)
        task->spent += 0.01; /* the others get their turn */
}

/* How many builds should be under way. A CPU builds in rounds, between which it times. */
static size_t builds_wanted(const scheduler *s)
{
    tb_worker_pool_load load = tb_worker_pool_load_of(s->session->workers);
    double left = s->end - tb_now();
    if (left < load.build_seconds && s->has_passed)
        return 0;
    if (!tb_device_is_cpu(&s->session->settings.target.device))
        return load.builders + 2;
    if (load.jobs)
        return 0;
    return load.builds_done && left > 6 * load.build_seconds ? 2 * load.builders : load.builders;
}

/* Submits jobs until the workers have enough. */
static void feed(scheduler *s)
{
    tb_worker_pool *workers = s->session->workers;
    double yield_at = tb_now() + 0.2;
    tb_task *task = NULL;
    update_shares(s);
    /* On a CPU, reuse would delay the builds of tasks that have not begun. */
    bool is_cpu = tb_device_is_cpu(&s->session->settings.target.device);
    bool may_reuse = s->session->settings.strategy == TB_GUIDED && !(is_cpu && first_unstarted(s));
    while (may_reuse && s->pending[REUSE] < 2 && (task = furthest_behind(s, REUSE)))
        reuse_programs(s, task);
    size_t wanted = builds_wanted(s), backlog = 2 * tb_worker_pool_load_of(workers).builders + 4;
    s->has_more_to_propose = false;
    while (tb_worker_pool_load_of(workers).builds < wanted && s->pending[PROPOSAL] < backlog &&
           !s->has_more_to_propose) {
        task = first_unstarted(s);
        task = task ? task : furthest_behind(s, PROPOSAL);
        /* With no proposal left, tasks that are over their share may reuse programs too. */
        s->has_more_to_propose = task ? tb_now() > yield_at : s->has_proposals;
        s->has_proposals = task != NULL;
        if (!task)
            break;
        submit_proposal(s, task);
    }
}

static void collect(scheduler *s, double until)
{
    tb_job job;
    tb_outcome outcome;
    if (!tb_session_collect(s->session, until, &job, &outcome))
        return;
    s->pending[job.tags[1]]--;
    if (outcome.verdict != TB_PASSED)
        return;
    tb_task *task = &s->session->tasks[job.tags[0]];
    uint64_t program = task->trials[task->trial_count - 1].program;
    s->has_passed = true;
    task->idle_since = 0;
    if (!tb_hash_map_get(&s->is_in_built, program, NULL)) {
        tb_hash_map_put(&s->is_in_built, program, 0);
        *TB_APPEND(s->built, s->built_count) = (built_config){job.config, program};
        s->epoch++;
    }
}

/* From 0 to 1, for the progress bar. */
static double part_done(const tb_session *session)
{
    double sum = 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        bool is_enumerating = task->search && task->strategy != TB_GUIDED;
        /* With many builders, the enumeration is far ahead of the trials. */
        double tried = (double)task->trial_count, proposed = fmax(tried + (double)task->pending, 1);
        sum += fmax(tried / (double)session->settings.evaluations,
                    is_enumerating ? tb_search_progress(task->search) * tried / proposed : 0);
    }
    return sum / (double)session->task_count;
}

/* A build is most of the cost, so candidates that are built get a moment longer to be timed. */
static void finish_built_jobs(scheduler *s)
{
    tb_session *session = s->session;
    double grace = tb_now() + 0.3;
    tb_worker_pool_drop_builds(session->workers);
    while (tb_worker_pool_load_of(session->workers).jobs && tb_now() < grace &&
           !tb_session_must_stop(session))
        collect(s, grace);
    tb_worker_pool_cancel_all(session->workers);
}

/* However short the budget, the first candidates get their builds and a few seconds to run. */
static bool is_over(scheduler *s)
{
    const tb_session *session = s->session;
    double now = tb_now();
    if (tb_worker_pool_load_of(session->workers).builds || !s->last_build)
        s->last_build = now;
    if (s->has_passed)
        return now > s->end;
    return now > tb_phase_deadline(session) && now > s->last_build + FIRST_TRIAL_SECONDS;
}

void tb_session_search(tb_session *session, bool leaves_time_for_winners)
{
    scheduler s = {session, .epoch = 1, .has_proposals = true};
    s.has_passed = session->trial_count > session->failure_count || session->phase.is_strict;
    double budget = tb_phase_seconds(session), part = 0;
    for (double next_update = 0; !tb_session_must_stop(session);) {
        if (tb_now() > next_update) {
            next_update = tb_now() + 0.1;
            s.end = tb_phase_deadline(session);
            s.end -= leaves_time_for_winners ? fmin(tb_session_winner_seconds(session), budget / 2) : 0;
            part = part_done(session);
            tb_session_fit_budget(session);
        }
        bool is_late = tb_now() > s.end && session->trial_count + s.pending[PROPOSAL] > 0;
        if (is_over(&s))
            break;
        if (is_late && tb_worker_pool_is_blocked_by_builds(session->workers))
            tb_worker_pool_drop_builds(session->workers);
        s.has_more_to_propose = false;
        if (!is_late)
            feed(&s);
        if (!tb_worker_pool_load_of(session->workers).jobs && !s.has_more_to_propose)
            break;
        collect(&s, s.has_more_to_propose ? 0 : INFINITY);
        tb_progress_show(session, session->phase.name, part);
    }
    finish_built_jobs(&s);
    free(s.built);
    tb_hash_map_close(&s.is_in_built);
}
