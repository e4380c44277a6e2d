/* The steps of database/survey and `tuneblas train`, sized to fit a time. Builds are the scarce thing: a
 * config needs one for each variant, and is then cheap to time on any number of shapes. So the search keeps
 * to two variants, and each later step has fewer configs and more variants. */
#include "tuning/device/run.h"

#include "tuning/learn/candidates.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    SEARCH_VARIANTS = 2,
    BUILDS_FOR_A_SHAPE = 22,
    SAMPLE_SHAPES = 200,
    MOST_SHAPES = 3000,
    FEWEST_SHAPES = 20
};

/* Each step's part of the time that is left. */
static const double SEARCH_PART = 0.32, SAMPLE_PART = 0.44, CHECK_PART = 0.15, SURVEY_PART = 0.95;

typedef struct {
    tb_config *items;
    size_t count;
} config_list;

typedef struct {
    tb_device_run *run;
    const tb_subject *subject;
    double until;
    tb_results searched, sampled, surveyed;
    size_t sample_variants;
} training;

static size_t clamp(double value, size_t least, size_t most)
{
    return (size_t)fmin(fmax(value, (double)least), (double)most);
}

/* Starts a phase, and gives the number of builds that would fill it. */
static double plan_phase(const training *t, double part, tb_phase *phase)
{
    double now = tb_run_after(t->run, 0, t->until);
    phase->until = now + part * (t->until - now);
    return (phase->until - now) * tb_run_build_rate(t->run);
}

static void run_phase(const training *t, tb_phase_task task, tb_phase phase, tb_shape_list *shapes,
                      tb_results *results)
{
    char *name = tb_format("%s %s %s", phase.name, t->subject->op->name, tb_type_of(t->subject->type)->name);
    phase.name = name;
    phase.shapes = shapes->items;
    phase.shape_count = shapes->count;
    tb_run_phase(t->run, task, phase, results);
    free(name);
    free(shapes->items);
}

static void search(training *t)
{
    tb_phase phase = {.name = "searching"};
    tb_shape_list shapes = {0};
    size_t count = clamp(plan_phase(t, SEARCH_PART, &phase) / BUILDS_FOR_A_SHAPE, 8, 64);
    tb_subject_representatives(t->run, t->subject, SEARCH_VARIANTS, count, &shapes);
    run_phase(t, TB_FIND_TRIALS, phase, &shapes, &t->searched);
}

static bool has_failed(const tb_results *results, const tb_config *config)
{
    for (const tb_section *s = results->sections; s < results->sections + results->section_count; s++)
        for (const tb_result *result = s->results; result < s->results + s->result_count; result++)
            if (result->failure && tb_config_equal(&result->config, config))
                return true;
    return false;
}

static bool is_promising(const tb_phase *phase, size_t shape, const tb_config *config)
{
    return tb_config_is_promising(config, phase->context, &phase->shapes[shape].problem);
}

/* Half of the phase goes to builds. A candidate is not built for shapes that it cannot win on. */
static void sample(training *t, const tb_survey *searches)
{
    tb_phase phase = {
        .name = "sampling", .is_wanted = is_promising, .context = tb_run_device(t->run), .is_quick = true};
    double builds = plan_phase(t, SAMPLE_PART, &phase) / 2;
    t->sample_variants = clamp(sqrt(builds) / 2, 2, 8);
    tb_shape_list shapes = {0};
    tb_subject_draw(t->run, t->subject, TB_FOR_SAMPLE, t->sample_variants, SAMPLE_SHAPES, &shapes);
    tb_ranked_configs ranked =
        tb_candidates_rank(searches, &(tb_shapes){.items = shapes.items, .count = shapes.count},
                           clamp(1.4 * builds / (double)t->sample_variants, 4, 96));
    config_list candidates = {0};
    for (size_t i = 0; i < ranked.count; i++)
        if (!has_failed(&t->searched, &ranked.items[i].config))
            *TB_APPEND(candidates.items, candidates.count) = ranked.items[i].config;
    phase.configs = candidates.items;
    phase.config_count = candidates.count;
    run_phase(t, TB_TIME_CONFIGS, phase, &shapes, &t->sampled);
    free(candidates.items);
    free(ranked.items);
}

static void choose_pool(const tb_survey *survey, size_t size, tb_config_pool *pool)
{
    double *weights = tb_allocate(survey->row_count, sizeof *weights);
    for (size_t i = 0; i < survey->row_count; i++)
        weights[i] = 1;
    tb_config_pool_choose(survey, weights, size, pool);
    free(weights);
}

/* The pool's configs that have never failed, and do not fail on edge cases in the time that there is. */
static config_list checked_pool(const training *t, const tb_survey *sample)
{
    tb_config_pool pool;
    tb_check checks[TB_MAX_POOL];
    choose_pool(sample, clamp((double)sample->row_count / 3, 6, 32), &pool);
    for (size_t i = 0; i < pool.count; i++) {
        const tb_survey_row *row = sample->rows;
        while (isinf(tb_row_time(row, pool.configs[i])))
            row++;
        checks[i] = (tb_check){row->problem, .config = sample->configs[pool.configs[i]]};
    }
    tb_run_check(t->run, checks, pool.count, tb_run_after(t->run, CHECK_PART, t->until));
    config_list checked = {0};
    for (tb_check *check = checks; check < checks + pool.count; check++) {
        if (!check->failure && !has_failed(&t->sampled, &check->config))
            *TB_APPEND(checked.items, checked.count) = check->config;
        free(check->failure);
    }
    return checked;
}

/* A third of the phase goes to builds, for variants that the sample lacked. */
static void survey(training *t, const config_list *pool)
{
    tb_phase phase = {
        .name = "surveying", .configs = pool->items, .config_count = pool->count, .is_quick = true};
    double builds = plan_phase(t, SURVEY_PART, &phase) / 3;
    size_t variants = t->sample_variants + clamp(builds / (double)pool->count, 0, 16);
    tb_shape_list shapes = {0};
    tb_subject_draw(t->run, t->subject, TB_FOR_TRAINING, variants, MOST_SHAPES, &shapes);
    run_phase(t, TB_TIME_CONFIGS, phase, &shapes, &t->surveyed);
}

static void add_rows(const tb_results *from, const config_list *pool, tb_results *to)
{
    for (const tb_section *s = from->sections; s < from->sections + from->section_count; s++) {
        tb_section *row = tb_results_add(to, &s->device, &s->problem, &s->stamp);
        for (const tb_result *result = s->results; row && result < s->results + s->result_count; result++)
            for (size_t i = 0; i < pool->count && tb_result_is_usable(result); i++)
                if (tb_config_equal(&pool->items[i], &result->config))
                    tb_section_add(row, &result->config, result->time_ms);
    }
}

/* Returns the number of shapes that the model was trained on, or 0 if there were too few. */
static size_t fit(const training *t, config_list *pool, tb_results *learned)
{
    for (size_t i = pool->count; i-- > 0;)
        if (has_failed(&t->surveyed, &pool->items[i]))
            pool->items[i] = pool->items[--pool->count];
    tb_results rows = {0};
    tb_surveys surveys;
    add_rows(&t->sampled, pool, &rows);
    add_rows(&t->surveyed, pool, &rows);
    tb_surveys_gather(&rows, pool->count, &surveys);
    size_t count = surveys.count && surveys.items->row_count >= FEWEST_SHAPES ? surveys.items->row_count : 0;
    if (count > 0) {
        tb_config_pool chosen;
        tb_progress_show(&t->run->session, "training", 0);
        choose_pool(surveys.items, pool->count, &chosen);
        if (tb_results_add_fitted(learned, surveys.items, &chosen, TB_USUAL_FOREST))
            count = 0;
    }
    tb_surveys_close(&surveys);
    tb_results_close(&rows);
    return count;
}

void tb_run_train(tb_device_run *run, tb_subject *subject, double until, tb_results *learned)
{
    training t = {run, subject, .until = until};
    tb_surveys searches, samples;
    search(&t);
    tb_surveys_gather(&t.searched, SIZE_MAX, &searches);
    if (searches.count > 0)
        sample(&t, searches.items);
    tb_surveys_gather(&t.sampled, SIZE_MAX, &samples);
    config_list pool = samples.count > 0 ? checked_pool(&t, samples.items) : (config_list){0};
    if (pool.count > 0)
        survey(&t, &pool);
    if (!tb_session_must_stop(&run->session))
        subject->shape_count = fit(&t, &pool, learned);
    free(pool.items);
    tb_surveys_close(&samples);
    tb_surveys_close(&searches);
    tb_results_close(&t.surveyed);
    tb_results_close(&t.sampled);
    tb_results_close(&t.searched);
}
