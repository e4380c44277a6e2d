#include "tuning/learn/prune.h"

#include "base/array.h"
#include "results/model_features.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double HEAVY_FLOPS = 1e9;

/* Keeps a step that costs nothing on the survey from outranking all others, whatever it saves. */
static const double LEAST_LOSS = 1e-4;

/* The prices that a program can be given, in percent. At the last it leaves the pool. */
enum { REMOVED = 1000 };
static const int prices[] = {2, 4, 8, REMOVED};

typedef struct {
    int percent[TB_MAX_POOL]; /* for each member of the pool */
} price_list;

/* A time for each member of the pool, which is INFINITY where it cannot run. */
typedef struct {
    double ms[TB_MAX_POOL];
} times;

typedef struct {
    times predicted, measured;
    bool is_heavy;
} surveyed_shape;

typedef struct {
    times *shapes;
    size_t count;
} workload;

typedef struct {
    const tb_model *model;
    const tb_survey *survey;
    size_t programs[TB_MAX_POOL]; /* for each member, the first that has the same program */
    surveyed_shape *surveyed;
    workload *workloads;
    size_t workload_count;
} pruner;

typedef struct {
    double log_ms, heavy_log_ms; /* means over the survey */
    double builds;               /* the mean over the workloads */
} score;

static times predict(const pruner *p, const tb_problem *problem)
{
    times t;
    tb_candidate candidates[TB_MAX_POOL];
    for (size_t i = 0; i < TB_MAX_POOL; i++)
        t.ms[i] = INFINITY;
    for (size_t i = tb_model_candidates(p->model, &p->survey->device, problem, candidates); i-- > 0;)
        t.ms[candidates[i].member] = tb_model_pick(p->model, &candidates[i], 1)->predicted_ms;
    return t;
}

/* A config that was not measured on a shape is left out of the choice there. */
static surveyed_shape describe_row(const pruner *p, const tb_survey_row *row)
{
    surveyed_shape shape = {predict(p, &row->problem),
                            .is_heavy = row->problem.op->flops(&row->problem) >= HEAVY_FLOPS};
    for (size_t member = 0; member < p->model->pool_count; member++) {
        shape.measured.ms[member] = INFINITY;
        for (size_t i = 0; i < row->timing_count; i++)
            if (tb_config_equal(&p->survey->configs[row->timings[i].config], &p->model->pool[member].config))
                shape.measured.ms[member] = row->timings[i].time_ms;
        if (isinf(shape.measured.ms[member]))
            shape.predicted.ms[member] = INFINITY;
    }
    return shape;
}

/* A call of a surveyed shape gets the config that was measured to be fastest. */
static times times_for_call(const pruner *p, const tb_problem *problem)
{
    for (size_t i = 0; i < p->survey->row_count; i++)
        if (tb_problem_equal(&p->survey->rows[i].problem, problem))
            return p->surveyed[i].measured;
    return predict(p, problem);
}

static void find_programs(pruner *p)
{
    tb_program_spec specs[TB_MAX_POOL];
    for (size_t i = 0; i < p->model->pool_count; i++)
        tb_config_call_program(&p->model->pool[i].config, &p->survey->device, &p->model->kind, &specs[i]);
    for (size_t i = 0; i < p->model->pool_count; i++)
        for (size_t j = i + 1; j-- > 0;)
            if (specs[i].source == specs[j].source && !strcmp(specs[i].options, specs[j].options))
                p->programs[i] = j;
}

/* TB_MAX_POOL if none of the members can run. */
static size_t choose(const pruner *p, const times *t, const price_list *list)
{
    size_t best = TB_MAX_POOL;
    double least = INFINITY;
    for (size_t i = 0; i < p->model->pool_count; i++) {
        double priced = t->ms[i] * (100 + list->percent[i]);
        if (priced < least && list->percent[i] != REMOVED) {
            least = priced;
            best = i;
        }
    }
    return best;
}

static size_t count_builds(const pruner *p, const workload *w, const price_list *list)
{
    bool is_built[TB_MAX_POOL] = {0};
    size_t builds = 0;
    for (size_t i = 0; i < w->count; i++) {
        size_t member = choose(p, &w->shapes[i], list);
        if (member == TB_MAX_POOL)
            continue;
        builds += !is_built[p->programs[member]];
        is_built[p->programs[member]] = true;
    }
    return builds;
}

/* A shape that is left without a config makes the means infinite. */
static score score_of(const pruner *p, const price_list *list)
{
    score s = {0};
    size_t heavy_count = 0;
    for (size_t i = 0; i < p->survey->row_count; i++) {
        const surveyed_shape *shape = &p->surveyed[i];
        size_t member = choose(p, &shape->predicted, list);
        if (member == TB_MAX_POOL && choose(p, &shape->predicted, &(price_list){{0}}) == TB_MAX_POOL)
            continue;
        double log_ms = member == TB_MAX_POOL ? INFINITY : log(shape->measured.ms[member]);
        s.log_ms += log_ms / (double)p->survey->row_count;
        s.heavy_log_ms += shape->is_heavy ? log_ms : 0;
        heavy_count += shape->is_heavy;
    }
    s.heavy_log_ms /= fmax((double)heavy_count, 1);
    for (size_t i = 0; i < p->workload_count; i++)
        s.builds += (double)count_builds(p, &p->workloads[i], list) / (double)p->workload_count;
    return s;
}

static double loss(double log_ms, double first_log_ms)
{
    return 1 - exp(first_log_ms - log_ms);
}

static price_list with_price(const pruner *p, price_list list, size_t program, int percent)
{
    for (size_t i = 0; i < p->model->pool_count; i++)
        if (p->programs[i] == program)
            list.percent[i] = percent;
    return list;
}

/* Raises the price that loses the least speed for each build that it saves, and returns that program's first
 * member. TB_MAX_POOL if no such step is left. A config that needs no scratch comes first in a pool, and is
 * never removed. */
static size_t raise_best_price(const pruner *p, price_list *list, score first, double most_loss)
{
    const price_list before = *list;
    const score now = score_of(p, list);
    size_t best = TB_MAX_POOL;
    double best_ratio = INFINITY;
    for (size_t i = 0; i < p->model->pool_count; i++)
        for (size_t j = 0; p->programs[i] == i && j < TB_COUNT(prices); j++) {
            if (prices[j] <= before.percent[i] || (i == 0 && prices[j] == REMOVED))
                continue;
            const price_list raised = with_price(p, before, i, prices[j]);
            const score s = score_of(p, &raised);
            if (s.builds >= now.builds || loss(s.log_ms, first.log_ms) > most_loss ||
                loss(s.heavy_log_ms, first.heavy_log_ms) > most_loss)
                continue;
            double lost = fmax(s.log_ms - now.log_ms, 0) + fmax(s.heavy_log_ms - now.heavy_log_ms, 0);
            double ratio = (lost + LEAST_LOSS) / (now.builds - s.builds);
            if (ratio < best_ratio) {
                *list = raised;
                best = i;
                best_ratio = ratio;
            }
        }
    return best;
}

/* The feature "member" is a place in the pool, which a reader works out anew. So once members have left, the
 * trees' tests of it are rewritten to divide the others as before. */
static void renumber_members(tb_model *model, size_t feature)
{
    for (tb_node *node = model->nodes; node < model->nodes + model->node_count; node++) {
        if (node->feature != feature)
            continue;
        size_t below = 0;
        while (below < model->pool_count && model->config_features[below][feature] <= node->value)
            below++;
        node->value = below ? tb_feature_quantise((double)(below - 1)) : node->value;
    }
    for (size_t i = 0; i < model->pool_count; i++)
        model->config_features[i][feature] = tb_feature_quantise((double)i);
}

static void apply_prices(tb_model *model, const price_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < model->pool_count; i++) {
        if (list->percent[i] == REMOVED)
            continue;
        model->pool[kept] = model->pool[i];
        model->pool[kept].price_percent = list->percent[i];
        memmove(model->config_features[kept++], model->config_features[i], sizeof model->config_features[i]);
    }
    model->pool_count = kept;
    for (size_t feature = 1; feature < model->feature_count; feature++)
        if (!strcmp(model->feature_names[feature], "member"))
            renumber_members(model, feature);
}

static void print_step(FILE *report, score s, score first, const tb_config *config, int percent)
{
    char text[TB_CONFIG_TEXT_BYTES];
    fprintf(report, "%6.1f %6.2f%% %12.2f%%  ", s.builds, 100 * loss(s.log_ms, first.log_ms),
            100 * loss(s.heavy_log_ms, first.heavy_log_ms));
    if (percent == REMOVED)
        fputs("removed", report);
    else
        fprintf(report, "%6d%%", percent);
    fprintf(report, "  %s %s\n", config->family->name, tb_config_text(config, text));
}

void tb_model_prune(tb_model *model, const tb_survey *survey, const tb_shapes *workloads,
                    size_t workload_count, double most_loss, FILE *report)
{
    pruner p = {model, survey, .surveyed = tb_allocate(survey->row_count, sizeof *p.surveyed),
                .workloads = tb_allocate(workload_count, sizeof *p.workloads),
                .workload_count = workload_count};
    price_list list = {{0}};
    apply_prices(model, &list);
    find_programs(&p);
    for (size_t i = 0; i < survey->row_count; i++)
        p.surveyed[i] = describe_row(&p, &survey->rows[i]);
    for (size_t w = 0; w < workload_count; w++)
        for (size_t i = 0; i < workloads[w].count; i++)
            if (tb_problem_same_kind(&workloads[w].items[i].problem, &model->kind))
                *TB_APPEND(p.workloads[w].shapes, p.workloads[w].count) =
                    times_for_call(&p, &workloads[w].items[i].problem);

    const score first = score_of(&p, &list);
    fprintf(report, "builds    loss  from 1 GFLOP    price  program\n%6.1f\n", first.builds);
    for (size_t member; (member = raise_best_price(&p, &list, first, most_loss)) != TB_MAX_POOL;)
        print_step(report, score_of(&p, &list), first, &model->pool[member].config, list.percent[member]);
    apply_prices(model, &list);
    for (size_t w = 0; w < workload_count; w++)
        free(p.workloads[w].shapes);
    free(p.workloads);
    free(p.surveyed);
}
