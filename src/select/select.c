/* Collects configs for a problem, best first. tb_select_from(), at the end, lists the sources of tuning
 * results in order of preference. Within each source the exact shape comes first, then a range that holds
 * it, the model, and the nearest shape. Each offer_ function adds the usable configs that it finds, until
 * there are enough. */
#include "base/array.h"
#include "base/options.h"
#include "base/text.h"
#include "platform/folders.h"
#include "select/defaults.h"
#include "select/model/predict.h"
#include "select/sources.h"

#include <math.h>
#include <stdio.h>

const char *const tb_origin_names[] = {"loaded results", "TUNEBLAS_RESULTS", "the user's store",
                                       "the built-in database"};
const char *const tb_provenance_notes[] = {"", ", of an older revision", ", imported from CLBlast"};

typedef struct {
    const tb_sources *sources;
    const tb_request *request;
    char device[TB_NAME_BYTES], architecture[TB_NAME_BYTES];
    tb_choice *choices;
    size_t count, most;
} search;

/* One pass over the results from one origin, such as the user's store. */
typedef struct {
    tb_origin origin;
    tb_provenance provenance; /* current, of an older kernel revision, or imported */
    bool is_near_only;        /* only for shapes within a factor of 2 of a tuned one */
    bool by_architecture;     /* use other devices of the same architecture */
} pass;

typedef enum { EXACT, IN_RANGE, MODEL, NEAREST } method;

static bool is_full(const search *s)
{
    return s->count == s->most;
}

/* Whether each size is within a factor of 2. */
static bool is_near(const tb_problem *a, const tb_problem *b)
{
    for (size_t i = 0; i < a->op->field_count; i++) {
        uint64_t x = a->field[i], y = b->field[i];
        if (a->op->fields[i].role == TB_FIELD_SIZE && (x > y ? x - y > y : y - x > x))
            return false;
    }
    return true;
}

/* A family that may be very slow on this device, such as one that needs a fast fp64 unit, is chosen only if
 * it was measured on this very device, on a similar shape. */
static bool is_trusted(const search *s, const pass *p, const tb_config *config, bool is_measured_nearby)
{
    return (is_measured_nearby && !p->by_architecture && p->provenance != TB_PROVENANCE_IMPORTED) ||
           !tb_family_why_slow(config->family, s->request->device, s->request->problem);
}

static bool is_new_and_admitted(const search *s, const tb_config *config)
{
    for (size_t i = 0; i < s->count; i++)
        if (tb_config_equal(&s->choices[i].config, config))
            return false;
    return tb_request_admits(s->request, config);
}

static clblas_source source_of(const pass *p)
{
    if (p->provenance == TB_PROVENANCE_IMPORTED)
        return CLBLAS_SOURCE_IMPORTED;
    if (p->origin != TB_FROM_BUILTIN)
        return CLBLAS_SOURCE_USER;
    return p->by_architecture ? CLBLAS_SOURCE_ARCHITECTURE : CLBLAS_SOURCE_BUILTIN;
}

static void accept(search *s, const pass *p, const tb_result_table *table, const tb_config *config,
                   const char *file, const char *how, const char *what)
{
    tb_choice *choice = &s->choices[s->count++];
    choice->config = *config;
    choice->source = source_of(p);
    snprintf(choice->reason, sizeof choice->reason, "%s%s%.48s%s: %.32s%.110s", tb_origin_names[p->origin],
             p->by_architecture ? " for " : "", p->by_architecture ? table->device : "",
             tb_provenance_notes[p->provenance], how, what);
    choice->file = file;
    if (file)
        tb_append(choice->reason, sizeof choice->reason, " (%.64s)", tb_path_name(file));
}

/* NULL if the entry has none. The built-in results are all that is known about their device, so they serve
 * any nearby shape. */
static const tb_range *range_of(const pass *p, const tb_result_table *table, const tb_table_entry *entry)
{
    return entry->range && p->origin != TB_FROM_BUILTIN ? &table->ranges[entry->range - 1] : NULL;
}

static void offer_entry(search *s, const pass *p, const tb_result_table *table, const tb_table_entry *entry,
                        bool is_exact)
{
    /* Only the winner was timed on the other problems of a range. */
    size_t count = !is_exact && range_of(p, table, entry) ? 1 : SIZE_MAX;
    for (size_t i = 0; i < entry->config_count && i < count && !is_full(s); i++) {
        tb_config config = table->configs[entry->first_config + i];
        if (p->provenance == TB_PROVENANCE_IMPORTED &&
            !tb_config_make_legal(&config, s->request->device, s->request->problem))
            continue;
        char text[TB_PROBLEM_TEXT_BYTES];
        if (is_trusted(s, p, &config,
                       range_of(p, table, entry) || is_near(&entry->problem, s->request->problem)) &&
            is_new_and_admitted(s, &config))
            accept(s, p, table, &config, entry->file, is_exact ? "exact shape, " : "nearest shape, ",
                   tb_problem_text(&entry->problem, text));
    }
}

static bool skips_exact(const pass *p)
{
    return p->origin == TB_FROM_BUILTIN && tb_option_disables("exact");
}

static void offer_equal(search *s, const pass *p, const tb_result_table *table, const tb_problem *problem)
{
    for (size_t i = tb_result_table_find(table, problem);
         i < table->entry_count && tb_problem_equal(&table->entries[i].problem, problem); i++)
        offer_entry(s, p, table, &table->entries[i], true);
}

/* A measurement of the same shape without its bias or activation is more reliable than the model's
 * prediction. */
static void offer_exact(search *s, const pass *p, const tb_result_table *table, const tb_problem *problem)
{
    tb_problem plain;
    if (skips_exact(p))
        return;
    offer_equal(s, p, table, problem);
    if (table->model && tb_problem_without_minor_variants(problem, &plain))
        offer_equal(s, p, table, &plain);
}

/* Formats with integers, because the decimal point of "%f" depends on the host program's locale. */
static const char *rate_text(const tb_problem *problem, double ms, char *text, size_t bytes)
{
    double flops = problem->op->flops(problem), work = flops > 0 ? flops : problem->op->bytes(problem);
    unsigned long long rate = (unsigned long long)fmin(work / ms / 1e3, 1e18);
    const char *unit = flops > 0 ? "GFLOPS" : "GB/s";
    if (rate >= 100000)
        snprintf(text, bytes, "%llu %s", rate / 1000, unit);
    else
        snprintf(text, bytes, "%llu.%03llu %s", rate / 1000, rate % 1000, unit);
    return text;
}

/* Whether the config is ruled out by something other than the scratch limit. */
static bool is_unavailable(const search *s, const tb_config *config)
{
    tb_request unlimited = *s->request;
    unlimited.scratch_limit = SIZE_MAX;
    return !tb_request_admits(&unlimited, config);
}

/* A model picks from a small pool of configs. When its favourite has failed or is disabled, the next best may
 * be one that was meant for quite other shapes. If that is predicted to be this much slower, the defaults are
 * used instead. */
static const double MAX_REPLACEMENT_SLOWDOWN = 1.7;

static void offer_predictions(search *s, const pass *p, const tb_result_table *table)
{
    tb_candidate candidates[TB_MAX_POOL];
    /* Configs that only an old driver rules out are ranked too, so that they count as unavailable. */
    const tb_device updated = tb_device_with_newest_driver(s->request->device);
    size_t count = tb_model_candidates(table->model, &updated, s->request->problem, candidates);
    double best_unavailable_ms = INFINITY;
    for (; count > 0 && !is_full(s); count--) {
        tb_candidate *best = tb_model_pick(table->model, candidates, count);
        const tb_config *config = &table->model->pool[best->member].config;
        double price = tb_price_factor(table->model->pool[best->member].price_percent);
        char text[48];
        if (s->count == 0 && best->predicted_ms > MAX_REPLACEMENT_SLOWDOWN * best_unavailable_ms)
            s->most = 0; /* skips every source but the defaults */
        else if (is_trusted(s, p, config, true) && is_new_and_admitted(s, config))
            accept(s, p, table, config, table->model_file, "the model predicts ",
                   rate_text(s->request->problem, best->predicted_ms / price, text, sizeof text));
        else if (!is_trusted(s, p, config, true) || is_unavailable(s, config))
            best_unavailable_ms = fmin(best_unavailable_ms, best->predicted_ms);
        *best = candidates[count - 1];
    }
}

static bool has_near_entry(const tb_result_table *table, const tb_problem *problem)
{
    for (size_t i = 0; i < table->entry_count; i++)
        if (!table->entries[i].range && is_near(&table->entries[i].problem, problem))
            return true;
    return false;
}

/* `fields` has a bit for each field to compare. */
static bool agree_in(uint64_t fields, const tb_problem *a, const tb_problem *b)
{
    for (size_t i = 0; i < a->op->field_count; i++)
        if (fields >> i & 1 && a->field[i] != b->field[i])
            return false;
    return true;
}

/* Whether an entry that was tuned for one problem may serve another. */
static bool carries_over(const search *s, const pass *p, const tb_problem *tuned, const tb_problem *problem)
{
    const bool is_built_in_for_gpu = p->origin == TB_FROM_BUILTIN && !tb_device_is_cpu(s->request->device);
    if (problem->op->carries_over && !problem->op->carries_over(tuned, problem, is_built_in_for_gpu))
        return false;
    if (p->origin == TB_FROM_BUILTIN && tb_defaults_adapt(s->request->device, problem->op))
        return is_near(tuned, problem) && agree_in(problem->op->cpu_default_fields, tuned, problem);
    return !p->is_near_only || is_near(tuned, problem);
}

typedef struct {
    double distance;
    const tb_table_entry *entry;
} neighbour;

static int by_distance(const void *first, const void *second)
{
    const neighbour *a = first, *b = second;
    return a->distance != b->distance ? TB_ORDER(a->distance, b->distance) : TB_ORDER(a->entry, b->entry);
}

/* The nearest entry is nearly always usable, so the others are sorted only when it is not. */
static void offer_nearest(search *s, const pass *p, const tb_result_table *table, const tb_problem *problem,
                          method how)
{
    neighbour *neighbours = calloc(table->entry_count + 1, sizeof *neighbours);
    size_t count = 0, nearest = 0;
    for (size_t i = 0; neighbours && i < table->entry_count; i++) {
        const tb_table_entry *entry = &table->entries[i];
        const tb_range *range = range_of(p, table, entry);
        bool serves = range ? how == IN_RANGE && tb_range_holds(range, problem)
                            : how == NEAREST && carries_over(s, p, &entry->problem, problem);
        if (!serves || tb_problem_equal(&entry->problem, problem))
            continue;
        neighbours[count] = (neighbour){tb_problem_distance(&entry->problem, problem), entry};
        nearest = neighbours[count].distance < neighbours[nearest].distance ? count : nearest;
        count++;
    }
    if (count > 0)
        offer_entry(s, p, table, neighbours[nearest].entry, false);
    if (count > 1 && !is_full(s)) {
        qsort(neighbours, count, sizeof *neighbours, by_distance);
        for (size_t i = 1; i < count && !is_full(s); i++)
            offer_entry(s, p, table, neighbours[i].entry, false);
    }
    free(neighbours);
}

/* The next table from `*at` on that this pass looks at, for the operation and type of `kind`; or NULL. */
static const tb_result_table *next_table(const search *s, const pass *p, const tb_problem *kind, size_t *at)
{
    const tb_catalog *catalog = s->sources->catalogs[p->origin];
    while (catalog && *at < catalog->table_count) {
        const tb_result_table *table = &catalog->tables[(*at)++];
        if (table->provenance != p->provenance || !tb_problem_same_kind(&table->kind, kind))
            continue;
        bool is_own = strcmp(table->device, s->device) == 0;
        if (p->by_architecture ? !is_own && tb_result_table_is_of_architecture(table, s->architecture)
                               : is_own)
            return table;
    }
    return NULL;
}

/* Whether the built-in results have this very problem. That is better known than any guess from the user's
 * results for other shapes. */
static bool has_built_in_entry(const search *s)
{
    const pass built_in = {.origin = TB_FROM_BUILTIN};
    const tb_problem *problem = s->request->problem;
    const tb_result_table *table = next_table(s, &built_in, problem, &(size_t){0});
    return table && !skips_exact(&built_in) && tb_result_table_find(table, problem) < table->entry_count;
}

/* `problem` may be the request's in a similar type (fp16 for bf16), some of whose results serve.
 * Returns whether there is any table for it. */
static bool offer_tables(search *s, const pass *p, const tb_problem *problem, method how)
{
    bool is_similar_type =
             problem != s->request->problem && !tb_problem_same_kind(problem, s->request->problem),
         found = false;
    const tb_result_table *table;
    for (size_t at = 0; !is_full(s) && (table = next_table(s, p, problem, &at));) {
        if (is_similar_type && !tb_result_table_serves_similar_type(table))
            continue;
        found = true;
        if (how != EXACT && p->is_near_only && has_built_in_entry(s))
            continue;
        if (how == EXACT)
            offer_exact(s, p, table, problem);
        else if (how == NEAREST || (how == IN_RANGE && table->range_count))
            offer_nearest(s, p, table, problem, how);
        else if (how == MODEL && table->model && (!p->is_near_only || has_near_entry(table, problem)))
            offer_predictions(s, p, table);
    }
    return found;
}

/* Returns whether the catalog has results for this operation and type. */
static bool run_pass(search *s, pass p)
{
    tb_problem similar;
    bool has_similar_type = tb_problem_in_similar_type(s->request->problem, &similar), found = false;
    for (method how = EXACT; how <= NEAREST; how++) {
        found |= offer_tables(s, &p, s->request->problem, how);
        found |= has_similar_type && offer_tables(s, &p, &similar, how);
    }
    return found;
}

static void run_user_passes(search *s, tb_provenance provenance, bool is_near_only)
{
    for (tb_origin origin = TB_FROM_CALLS; origin < TB_FROM_BUILTIN; origin++)
        run_pass(s, (pass){.origin = origin, .provenance = provenance, .is_near_only = is_near_only});
}

static tb_problem without_fields(tb_problem problem, uint64_t fields)
{
    for (size_t i = 0; i < problem.op->field_count; i++)
        problem.field[i] = fields & TB_FIELD_BIT(i) ? 0 : problem.field[i];
    return problem;
}

/* The user's own results come first for shapes near the tuned ones. For other shapes the built-in results are
 * the safer guess, where the device has any. The same order then repeats for results of older kernel
 * revisions. Last come CLBlast's results, other devices of this architecture, and the defaults. Where a
 * permission does not pay, only the user's own results can still take it up. */
size_t tb_select_from(const tb_sources *sources, const tb_request *request, tb_choice *choices, size_t most)
{
    search s = {.sources = sources, .request = request, .choices = choices, .most = most};
    tb_device_key(request->device, s.device);
    tb_device_architecture(request->device, s.architecture);

    tb_problem plain;
    tb_request plain_request = *request;
    const tb_op *op = request->problem->op;
    const tb_advice advice =
        op->advise ? op->advise(request->device, request->problem, request->scratch_limit) : (tb_advice){0};
    if (advice.unused_permissions) {
        run_user_passes(&s, TB_PROVENANCE_CURRENT, true);
        plain = without_fields(*request->problem, advice.unused_permissions);
        plain_request.problem = &plain;
        s.request = &plain_request;
    } else if (advice.first) {
        s.count = tb_select_first(request, advice.first, choices, most);
    }
    run_user_passes(&s, TB_PROVENANCE_CURRENT, true);
    bool has_built_in_results = run_pass(&s, (pass){.origin = TB_FROM_BUILTIN});
    if (!has_built_in_results)
        run_user_passes(&s, TB_PROVENANCE_CURRENT, false);
    run_user_passes(&s, TB_PROVENANCE_OUTDATED, true);
    run_pass(&s, (pass){.origin = TB_FROM_BUILTIN, .provenance = TB_PROVENANCE_OUTDATED});
    if (!has_built_in_results)
        run_user_passes(&s, TB_PROVENANCE_OUTDATED, false);
    run_user_passes(&s, TB_PROVENANCE_IMPORTED, false);
    run_pass(&s, (pass){.origin = TB_FROM_BUILTIN, .provenance = TB_PROVENANCE_IMPORTED});
    run_pass(&s, (pass){.origin = TB_FROM_BUILTIN, .by_architecture = true});
    return tb_select_defaults(s.request, choices, s.count, most);
}
