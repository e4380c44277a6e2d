/* Finds the range of problems that a winner may serve. It is timed beside the library's own choice at the
 * range's ends, first at those of its group and then further out. The range grows only where the winner is
 * not slower, so that tuning one shape does not slow another. What there is no time to measure is not served.
 */
#include "tuning/tuner/session.h"

#include "base/sizes.h"
#include "select/catalog.h"
#include "tuning/util/memory.h"

#include <math.h>

enum { BELOW, ABOVE, SIDES };
enum { ROUNDS = 5, FEWEST_ROUNDS = 3 };
static const double BATCH_SECONDS = 1e-3, NOISE = 1.02;

typedef enum { NOT_SLOWER, SLOWER_OR_UNKNOWN, NO_SUCH_PROBLEM } finding;

typedef struct {
    tb_session *session;
    tb_task *task;
    uint64_t indifferent;
    double deadline;
    bool only_builds; /* nothing is timed and every range is accepted, to build all the programs at once */
    tb_range range;
    double
        ratio; /* at the latest probe: the winner's time over that of the library's choice, or 0 if untimed */
} probing;

/* A probe that has one size moved beyond the range. */
typedef struct {
    uint64_t size;
    finding found;
    double loss; /* the factor by which the winner's lead is smaller there than on the tuned shape */
} step;

static uint64_t *bounds(tb_range *range, int side)
{
    return side == ABOVE ? range->most : range->least;
}

static bool is_size(const probing *p, size_t field)
{
    return p->task->problem.op->fields[field].role == TB_FIELD_SIZE && !(p->indifferent >> field & 1);
}

/* An odd multiple of `unit` at the bound, or just inside. A config that suits round sizes is at its worst
 * where they do not fill its tiles. */
static uint64_t ragged_size(uint64_t bound, uint64_t tuned, uint64_t unit)
{
    uint64_t size = unit * (bound > tuned ? (bound / unit - 1) | 1 : tb_ceil_div(bound, unit) | 1);
    return (size > tuned) == (bound > tuned) ? size : tuned;
}

/* The tuned problem with these sizes. A range may hold one alignment only, which the sizes must then keep. */
static bool make_probe(const probing *p, const uint64_t *sizes, tb_problem *probe)
{
    const tb_problem *tuned = &p->task->problem;
    for (uint64_t most_unit = 1; most_unit <= 16; most_unit *= 2) {
        *probe = *tuned;
        for (size_t i = 0; i < tuned->op->field_count; i++) {
            uint64_t size = tuned->field[i], unit = tb_max(tb_min(size & (~size + 1), most_unit), 1);
            if (p->indifferent >> i & 1)
                probe->field[i] = tuned->op->fields[i].absent;
            else if (is_size(p, i) && sizes[i] != size)
                probe->field[i] = ragged_size(sizes[i], size, unit);
        }
        if (!tb_problem_complete(probe))
            return true;
    }
    return false;
}

static double probe_seconds(double ms, size_t rounds)
{
    return 0.01 + 2e-3 * ms + 2 * (double)rounds * (3e-4 + fmax(1e-3 * ms, 2 * BATCH_SECONDS));
}

static bool is_built(const probing *p, const tb_problem *probe, const tb_config *config)
{
    return tb_worker_pool_build_state(p->session->workers, tb_program_key(config, p->task->device, probe)) ==
           TB_BUILT;
}

static bool is_slower(const tb_timed_config *winner, const tb_timed_config *rival)
{
    return winner->failure[0] || winner->round_count < FEWEST_ROUNDS || winner->ms > 1.1 * rival->ms ||
           (winner->ms > NOISE * rival->ms && tb_clearly_beats(rival, winner));
}

/* Times the two unless their builds or their calls would pass the deadline. */
static finding compare(probing *p, const tb_problem *probe, tb_timed_config timed[2])
{
    const tb_task *task = p->task;
    tb_worker_pool *workers = p->session->workers;
    tb_worker_pool_load load = tb_worker_pool_load_of(workers);
    tb_job job = tb_session_job(p->session, task, &timed[0].config);
    job.problem = *probe;
    job.batch_seconds = BATCH_SECONDS;
    double ms =
        tb_task_ms(task) * tb_guess_ms(task->device, probe) / tb_guess_ms(task->device, &task->problem);
    size_t rounds = ms < 10 ? ROUNDS : FEWEST_ROUNDS;
    double seconds = probe_seconds(ms, rounds);
    if (!is_built(p, probe, &timed[0].config) || !is_built(p, probe, &timed[1].config))
        seconds +=
            1.2 * load.build_seconds * (double)(1 + (p->only_builds ? load.builds / load.builders : 0));
    if (tb_now() + seconds > p->deadline || tb_session_must_stop(p->session))
        return SLOWER_OR_UNKNOWN;
    if (p->only_builds) {
        job.config = timed[1].config;
        tb_worker_pool_prepare(workers, &job);
        return NOT_SLOWER;
    }
    tb_time_interleaved(workers, &job, timed, 2, rounds, p->deadline + seconds);
    tb_progress_show(p->session, "timing nearby shapes", 1);
    p->ratio = timed[0].ms / timed[1].ms;
    return is_slower(&timed[0], &timed[1]) ? SLOWER_OR_UNKNOWN : NOT_SLOWER;
}

static finding probe_at(probing *p, const uint64_t *sizes)
{
    const tb_task *task = p->task;
    tb_problem probe;
    p->ratio = 0;
    if (!make_probe(p, sizes, &probe))
        return NO_SUCH_PROBLEM;
    tb_config rival = tb_library_choice(task->device, &probe);
    tb_timed_config timed[] = {{task->trials[task->winner].config, .ms = 0}, {rival, .ms = 0}};
    if (!tb_config_can_run(&timed[0].config, task->device, &probe))
        return SLOWER_OR_UNKNOWN;
    if (!rival.family || tb_problem_equal(&probe, &task->problem) ||
        tb_config_equal(&timed[0].config, &rival))
        return NOT_SLOWER;
    return compare(p, &probe, timed);
}

/* Moves one side of the range to these sizes, if the winner is not slower there. */
static bool extend_to(probing *p, int side, const uint64_t *sizes)
{
    if (probe_at(p, sizes) != NOT_SLOWER)
        return false;
    for (size_t i = 0; i < p->task->problem.op->field_count; i++)
        if (is_size(p, i))
            bounds(&p->range, side)[i] = sizes[i];
    return true;
}

/* To the group's furthest member, or else half of the way. */
static void cover_members(probing *p, int side)
{
    tb_range wanted = p->task->group.range;
    uint64_t *sizes = bounds(&wanted, side);
    if (extend_to(p, side, sizes))
        return;
    for (size_t i = 0; i < p->task->problem.op->field_count; i++)
        sizes[i] = sizes[i] / 2 + p->task->problem.field[i] / 2 + (sizes[i] & p->task->problem.field[i] & 1);
    extend_to(p, side, sizes);
}

static bool varies(const probing *p, size_t field)
{
    return is_size(p, field) && p->task->group.range.least[field] < p->task->group.range.most[field];
}

/* A length that varied in the recording is likely to go further in the next run, so it may reach twice as
 * far. Other sizes get half of the way to that. */
static double reach_of(const probing *p, size_t field)
{
    size_t lengths = 0;
    for (size_t i = 0; i < p->task->problem.op->field_count; i++)
        lengths += varies(p, i);
    return varies(p, field) && lengths <= 2 ? 2 : sqrt(2);
}

static bool covers_members(const probing *p, int side)
{
    tb_range range = p->range, members = p->task->group.range;
    for (size_t i = 0; i < p->task->problem.op->field_count; i++)
        if (is_size(p, i) && bounds(&range, side)[i] != bounds(&members, side)[i])
            return false;
    return true;
}

/* The winner's time over the incumbent's, on the tuned shape. */
static double tuned_ratio(const tb_task *task)
{
    size_t incumbent = tb_task_find(task, &task->incumbent);
    bool is_timed = incumbent != TB_NO_TRIAL && !task->trials[incumbent].failure;
    return is_timed ? task->trials[task->winner].ms / task->trials[incumbent].ms : 1;
}

static step take_step(probing *p, int side, size_t field)
{
    tb_problem moved = p->task->problem;
    if (!is_size(p, field) || moved.field[field] < TB_LEAST_VARYING_SIZE || !covers_members(p, side))
        return (step){.found = SLOWER_OR_UNKNOWN};
    double size = (double)bounds(&p->range, side)[field], reach = reach_of(p, field);
    finding found = SLOWER_OR_UNKNOWN;
    for (int tries = varies(p, field) ? 3 : 1; tries > 0 && found == SLOWER_OR_UNKNOWN; tries--) {
        moved.field[field] = (uint64_t)(side == ABOVE ? floor(size * reach) : ceil(size / reach));
        found = probe_at(p, moved.field);
        reach = sqrt(reach);
    }
    return (step){moved.field[field], found, found == NOT_SLOWER ? p->ratio / tuned_ratio(p->task) : 0};
}

/* In a corner of the range several sizes are moved at once, and their losses multiply. The steps that lose
 * the most are taken back until the winner's lead covers the worst corner. */
static void keep_corners_ahead(const probing *p, step steps[][SIDES])
{
    for (;;) {
        double ratio = tuned_ratio(p->task);
        step *worst = NULL;
        for (size_t i = 0; i < p->task->problem.op->field_count; i++) {
            step *worse = &steps[i][steps[i][ABOVE].loss > steps[i][BELOW].loss];
            ratio *= fmax(worse->loss, 1);
            if (!varies(p, i) && worse->loss > (worst ? worst->loss : 1))
                worst = worse;
        }
        if (ratio <= NOISE || !worst)
            return;
        *worst = (step){.found = SLOWER_OR_UNKNOWN};
    }
}

/* Takes only the steps of the lengths that vary in the group. */
static void extend_lengths(probing *p, int side, step steps[][SIDES])
{
    tb_range wanted = p->range;
    size_t count = 0;
    for (size_t i = 0; i < p->task->problem.op->field_count; i++)
        if (varies(p, i) && steps[i][side].found == NOT_SLOWER) {
            bounds(&wanted, side)[i] = steps[i][side].size;
            count++;
        }
    if (count == 1)
        p->range = wanted;
    else if (count)
        extend_to(p, side, bounds(&wanted, side));
}

/* Each size is moved alone, and then those that passed are moved together. Some, such as the sides of a
 * square matrix, can only be moved together. */
static void reach_beyond(probing *p)
{
    size_t field_count = p->task->problem.op->field_count;
    step steps[TB_MAX_FIELDS][SIDES] = {0};
    /* The lengths come first, in case the time runs out. */
    for (int is_length = 1; is_length >= 0; is_length--)
        for (size_t i = 0; i < field_count; i++)
            for (int side = ABOVE; side >= BELOW && varies(p, i) == is_length; side--)
                steps[i][side] = take_step(p, side, i);
    keep_corners_ahead(p, steps);
    for (int side = 0; side < SIDES; side++) {
        tb_range wanted = p->range;
        size_t passed = 0, untested = 0;
        for (size_t i = 0; i < field_count; i++) {
            if (steps[i][side].found != SLOWER_OR_UNKNOWN)
                bounds(&wanted, side)[i] = steps[i][side].size;
            passed += steps[i][side].found == NOT_SLOWER;
            untested += steps[i][side].found == NO_SUCH_PROBLEM;
        }
        if (passed == 1 && !untested)
            p->range = wanted;
        else if (passed + untested && !extend_to(p, side, bounds(&wanted, side)))
            extend_lengths(p, side, steps);
    }
}

/* The tuned problem, with any value in the fields that hardly affect which config is best. */
static tb_range own_range(const probing *p)
{
    const tb_problem *tuned = &p->task->problem;
    tb_range range = tb_range_of(tuned);
    for (size_t i = 0; i < tuned->op->field_count; i++)
        if (p->indifferent >> i & 1 || tb_is_minor_variant(&tuned->op->fields[i])) {
            range.least[i] = 0;
            range.most[i] = tuned->op->fields[i].max;
        }
    return range;
}

static void probe_task(probing p, bool goes_beyond)
{
    p.indifferent = tb_indifferent_fields(p.task->device, &p.task->problem);
    p.range = goes_beyond ? p.task->range : own_range(&p);
    for (int side = 0; side < SIDES && !goes_beyond; side++)
        cover_members(&p, side);
    if (goes_beyond)
        reach_beyond(&p);
    if (!p.only_builds)
        p.task->range = p.range;
}

static void probe_all(tb_session *session, double deadline, bool goes_beyond, bool only_builds)
{
    for (tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        if (tb_task_has_new_winner(task))
            probe_task((probing){session, task, .deadline = deadline, .only_builds = only_builds},
                       goes_beyond);
}

void tb_session_find_ranges(tb_session *session, double deadline)
{
    /* The members of the groups come first, since they are known to be called. */
    for (int goes_beyond = 0; goes_beyond < 2; goes_beyond++) {
        /* A CPU times nothing until every build has ended, so it builds ahead only for the members. */
        if (!goes_beyond || !tb_device_is_cpu(&session->settings.target.device))
            probe_all(session, deadline, goes_beyond, true);
        probe_all(session, deadline, goes_beyond, false);
    }
    tb_worker_pool_cancel_all(session->workers);
}

bool tb_task_range_needs_builds(tb_session *session, tb_task *task)
{
    probing p = {session, task, .indifferent = tb_indifferent_fields(task->device, &task->problem)};
    for (int side = 0; side < SIDES && task->group.shape_count > 1; side++) {
        tb_problem probe;
        tb_config rival = make_probe(&p, bounds(&task->group.range, side), &probe)
                              ? tb_library_choice(task->device, &probe)
                              : (tb_config){0};
        if (rival.family && !is_built(&p, &probe, &rival))
            return true;
    }
    return false;
}

double tb_task_range_seconds(const tb_task *task, bool goes_beyond)
{
    size_t probes = task->group.shape_count > 1 ? SIDES : 0;
    for (size_t i = 0; i < task->problem.op->field_count && goes_beyond; i++)
        if (task->problem.op->fields[i].role == TB_FIELD_SIZE &&
            task->problem.field[i] >= TB_LEAST_VARYING_SIZE)
            probes += SIDES + 1;
    double ms = 1.3 * tb_task_ms(task);
    return (double)probes * probe_seconds(ms, ms < 10 ? ROUNDS : FEWEST_ROUNDS);
}
