/* New results are kept only if they make new random shapes faster. A choice costs nothing to work out, so
 * many shapes tell how often it changes, and only some of those where it does are timed. */
#include "tuning/device/run.h"

#include "base/array.h"
#include "base/options.h"
#include "select/sources.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { DRAWS = 200, TIMED_FOR_A_MODEL = 48, FEWEST_TIMED = 6, MOST_TIMED = 16 };

enum { FEWEST_TO_JUDGE = 3 };

static const double LEAST_GAIN = 1.01;

typedef struct {
    tb_problem problem;
    tb_config before, after;
} change;

typedef struct {
    change *items;
    size_t count;
    double frequency; /* among the subject's shapes */
} changes;

/* `store`, if not NULL, takes the place of the user's store. */
static tb_config choice_for(const tb_device *device, const tb_problem *problem, const tb_catalog *store)
{
    tb_sources sources;
    tb_choice choice = {0};
    tb_sources_lock(device, problem, &sources);
    if (store)
        sources.catalogs[TB_FROM_STORE] = store;
    tb_select_from(&sources, &(tb_request){device, problem, .scratch_limit = tb_option_scratch_limit()},
                   &choice, 1);
    tb_sources_unlock();
    return choice.config;
}

static bool is_among(const tb_results *results, const tb_problem *problem)
{
    for (size_t i = 0; i < results->section_count; i++)
        if (tb_problem_equal(&results->sections[i].problem, problem))
            return true;
    return false;
}

static changes find_changes(const tb_device_run *run, const tb_subject *subject, const tb_results *learned,
                            const tb_catalog *catalog)
{
    const tb_device *device = tb_run_device(run);
    size_t most = subject->gets_model
                      ? TIMED_FOR_A_MODEL
                      : (size_t)fmin(fmax((double)subject->shape_count, FEWEST_TIMED), MOST_TIMED);
    size_t unseen = 0, changed = 0;
    changes found = {0};
    tb_shape_list shapes = {0};
    tb_subject_draw(run, subject, TB_FOR_JUDGING, 0, DRAWS, &shapes);
    for (const tb_shape *shape = shapes.items; shape < shapes.items + shapes.count; shape++) {
        const tb_problem *problem = &shape->problem;
        change c = {*problem, choice_for(device, problem, NULL), choice_for(device, problem, catalog)};
        if (is_among(learned, problem) || !c.before.family || !c.after.family)
            continue;
        unseen++;
        if (tb_launch_key(&c.before, device, problem) != tb_launch_key(&c.after, device, problem) &&
            changed++ < most)
            *TB_APPEND(found.items, found.count) = c;
    }
    found.frequency = unseen ? (double)changed / (double)unseen : 0;
    free(shapes.items);
    return found;
}

static bool is_of_change(const tb_phase *phase, size_t shape, const tb_config *config)
{
    const change *c = (const change *)phase->context + shape;
    return tb_config_equal(config, &c->before) || tb_config_equal(config, &c->after);
}

/* The subjects take turns, so that each has some shapes if the time runs out. */
static void time_changes(tb_device_run *run, const changes *all, size_t count, double until,
                         tb_results *times)
{
    changes order = {0};
    for (size_t turn = 0; turn < TIMED_FOR_A_MODEL; turn++)
        for (size_t i = 0; i < count; i++)
            if (turn < all[i].count)
                *TB_APPEND(order.items, order.count) = all[i].items[turn];
    tb_shape *shapes = tb_allocate(order.count + 1, sizeof *shapes);
    tb_config *configs = tb_allocate(2 * order.count + 1, sizeof *configs);
    for (size_t i = 0; i < order.count; i++) {
        shapes[i] = (tb_shape){order.items[i].problem, .count = 1};
        configs[2 * i] = order.items[i].before;
        configs[2 * i + 1] = order.items[i].after;
    }
    tb_phase phase = {"measuring the gain",
                      shapes,
                      order.count,
                      configs,
                      2 * order.count,
                      until,
                      .is_wanted = is_of_change,
                      .context = order.items};
    tb_run_phase(run, TB_TIME_CONFIGS, phase, times);
    free(configs);
    free(shapes);
    free(order.items);
}

/* NULL if it was not tried. */
static const tb_result *result_of(const tb_results *times, const tb_problem *problem, const tb_config *config)
{
    for (const tb_section *s = times->sections; s < times->sections + times->section_count; s++)
        for (size_t i = 0; tb_problem_equal(&s->problem, problem) && i < s->result_count; i++)
            if (tb_config_equal(&s->results[i].config, config))
                return &s->results[i];
    return NULL;
}

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / (double)count : 0;
}

/* The mean must be a standard error above the least gain. */
bool tb_is_clear_gain(const double *log_ratios, size_t count)
{
    double mean = mean_of(log_ratios, count), squares = 0;
    if (count < FEWEST_TO_JUDGE)
        return false;
    for (size_t i = 0; i < count; i++)
        squares += (log_ratios[i] - mean) * (log_ratios[i] - mean);
    return mean - sqrt(squares / (double)(count * (count - 1))) > log(LEAST_GAIN);
}

static const char *why_not_kept(const double *log_ratios, size_t count, bool has_failed)
{
    if (has_failed)
        return "a new choice failed";
    if (tb_is_clear_gain(log_ratios, count))
        return NULL;
    if (mean_of(log_ratios, count) <= log(LEAST_GAIN))
        return "not faster";
    return count < FEWEST_TO_JUDGE ? "too few timed" : "too uneven to be sure";
}

static void judge(tb_subject *subject, const changes *found, const tb_results *times)
{
    double log_ratios[TIMED_FOR_A_MODEL];
    bool has_unchanged = found->frequency < 1;
    tb_gain gain = {.least = has_unchanged ? 1 : INFINITY, .most = has_unchanged};
    bool has_failed = false;
    for (const change *c = found->items; c < found->items + found->count; c++) {
        const tb_result *before = result_of(times, &c->problem, &c->before);
        const tb_result *after = result_of(times, &c->problem, &c->after);
        has_failed |= after && after->failure && before && !before->failure;
        if (!before || !after || before->failure || after->failure)
            continue;
        double ratio = before->time_ms / after->time_ms;
        gain.least = fmin(gain.least, ratio);
        gain.most = fmax(gain.most, ratio);
        log_ratios[gain.timed++] = log(ratio);
    }
    gain.mean = exp(found->frequency * mean_of(log_ratios, gain.timed));
    gain.why_not_kept = why_not_kept(log_ratios, gain.timed, has_failed);
    bool is_cut_short = gain.timed < FEWEST_TO_JUDGE && gain.timed < found->count && !has_failed;
    subject->gain = is_cut_short ? (tb_gain){0} : gain;
    if (subject->shape_count == 0 || is_cut_short)
        subject->state = TB_NOT_MEASURED;
    else
        subject->state = gain.why_not_kept ? TB_NO_GAIN : TB_IMPROVED;
}

/* A model brings its measurements along. */
static clblas_status keep(tb_device_run *run, const tb_subject *subject, const tb_results *learned)
{
    if (subject->gets_model)
        return tb_results_add_model(&run->kept, learned->models);
    for (const tb_section *s = learned->sections; s < learned->sections + learned->section_count; s++)
        if (tb_subject_has(subject, &s->problem) && !tb_results_add_copy(&run->kept, s))
            return tb_out_of_memory();
    return CLBLAS_SUCCESS;
}

void tb_run_judge(tb_device_run *run, tb_subject *const *subjects, size_t count, tb_results *learned,
                  double until)
{
    /* The store as it would be with the new results. Earlier ones, such as a model, may still come first. */
    tb_catalog catalog = tb_sources_read_store();
    tb_results times = {0};
    changes *all = tb_allocate(count, sizeof *all);
    clblas_status status = tb_catalog_add(&catalog, learned);
    tb_catalog_sort(&catalog);
    for (size_t i = 0; i < count; i++)
        all[i] = find_changes(run, subjects[i], learned, &catalog);
    time_changes(run, all, count, until, &times);
    for (size_t i = 0; i < count; i++) {
        judge(subjects[i], &all[i], &times);
        if (!status && subjects[i]->state == TB_IMPROVED)
            status = keep(run, subjects[i], learned);
        free(all[i].items);
    }
    if (status && !run->session.fatal_error)
        run->session.fatal_error = tb_format("%s", clblas_last_error());
    free(all);
    tb_results_close(&times);
    tb_catalog_close(&catalog);
}
