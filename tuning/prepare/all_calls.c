/* A config comes from a model's pool, from a tuned shape or from the defaults. The first two can be listed.
 * The defaults and the inner calls of a sequence depend on the sizes, so those are found by drawing
 * from the operation's typical shapes. */
#include "tuning/prepare/all_calls.h"

#include "base/array.h"
#include "base/options.h"
#include "base/sizes.h"
#include "core/spread.h"
#include "results/identity.h"
#include "select/defaults.h"
#include "select/sources.h"
#include "tuning/cli/fields.h"
#include "tuning/prepare/sweep.h"
#include "tuning/util/memory.h"

/* For each combination of options. A sequence makes many calls for one draw, and so gets fewer draws. */
enum { DRAWS = 1000, MOST_DRAWN_CALLS = 4000, MOST_INNER_CALLS = 200 };

/* No option has a greater value than an alignment can. */
enum { MOST_VALUE = TB_FULL_ALIGNMENT };

static const char *const usual_fields[] = {"trans", "trans_a", "trans_b",       "side", "uplo",
                                           "diag",  "strided", "channels_last", NULL};

typedef struct {
    tb_program_list *list;
    const tb_call_range *range;
    uint64_t varied_fields;
    tb_problem *tuned; /* the shapes that the device has results for */
    size_t tuned_count;
    tb_config *pool;
    size_t pool_count;
    tb_hash_map seen; /* the problems that have been added */
} walk;

static void copy_table(walk *w, const tb_result_table *table)
{
    for (size_t i = 0; i < table->entry_count; i++)
        *TB_APPEND(w->tuned, w->tuned_count) = table->entries[i].problem;
    for (size_t i = 0; table->model && i < table->model->pool_count; i++)
        *TB_APPEND(w->pool, w->pool_count) = table->model->pool[i].config;
}

static void copy_results(walk *w, const tb_problem *kind)
{
    const tb_device *device = &w->list->chooser.device;
    char key[TB_NAME_BYTES], architecture[TB_NAME_BYTES];
    tb_device_key(device, key);
    tb_device_architecture(device, architecture);
    tb_problem similar = *kind;
    tb_problem_in_similar_type(kind, &similar);
    tb_sources sources;
    w->tuned_count = w->pool_count = 0;
    tb_sources_lock(device, kind, &sources);
    for (size_t origin = 0; origin < TB_CATALOG_COUNT; origin++) {
        const tb_catalog *catalog = sources.catalogs[origin];
        for (size_t i = 0; catalog && i < catalog->table_count; i++) {
            const tb_result_table *table = &catalog->tables[i];
            bool is_for_device =
                !strcmp(table->device, key) ||
                (origin == TB_FROM_BUILTIN && tb_result_table_is_of_architecture(table, architecture));
            if (is_for_device &&
                (tb_problem_same_kind(&table->kind, kind) || (tb_result_table_serves_similar_type(table) &&
                                                              tb_problem_same_kind(&table->kind, &similar))))
                copy_table(w, table);
        }
    }
    tb_sources_unlock();
}

/* Adds the pool's configs that can serve the problem, and takes them out of the pool. */
static void add_pool(walk *w, const tb_problem *problem)
{
    const tb_request request = {&w->list->chooser.device, problem,
                                .scratch_limit = tb_option_scratch_limit()};
    for (size_t i = w->pool_count; i-- > 0;) {
        if (!tb_request_admits(&request, &w->pool[i]) ||
            tb_family_why_slow(w->pool[i].family, request.device, problem))
            continue;
        tb_program_list_add(w->list, &(tb_configured_problem){*problem, w->pool[i]});
        w->pool[i] = w->pool[--w->pool_count];
    }
}

/* Many combinations of fields and sizes make no valid problem, and are passed over. */
static void add_if_valid(walk *w, tb_problem problem)
{
    if (tb_problem_complete(&problem))
        return;
    uint64_t key = tb_hash(problem.field, sizeof problem.field, 0);
    w->list->call_limit = w->list->call_count + MOST_INNER_CALLS;
    if (tb_hash_map_get(&w->seen, key, NULL) ||
        tb_program_list_add(w->list, &(tb_configured_problem){.problem = problem}))
        return;
    tb_hash_map_put(&w->seen, key, 0);
    add_pool(w, &problem);
}

static void add_with_sizes_of(walk *w, tb_problem problem, tb_problem other)
{
    tb_problem_clear_derived(&other);
    for (size_t i = 0; i < problem.op->field_count; i++)
        if (problem.op->fields[i].role == TB_FIELD_SIZE)
            problem.field[i] = other.field[i];
    add_if_valid(w, problem);
}

static void add_variant(walk *w, const tb_problem *variant)
{
    const tb_type *type = tb_problem_type(variant);
    copy_results(w, variant);
    tb_random random = {0};
    tb_problem drawn;
    size_t call_limit = w->list->call_count + MOST_DRAWN_CALLS;
    for (size_t i = 0; i < DRAWS && w->list->call_count < call_limit; i++)
        if (tb_draw_shape(&random, variant->op, type->code, tb_usual_shape_limits(type), &drawn))
            add_with_sizes_of(w, *variant, drawn);
    for (size_t i = 0; i < w->tuned_count; i++)
        add_with_sizes_of(w, *variant, w->tuned[i]);
}

/* Counts through the values of the varied fields. False after the last combination. */
static bool next_variant(const walk *w, tb_problem *problem)
{
    for (size_t i = 0; i < problem->op->field_count; i++) {
        if (!(w->varied_fields >> i & 1))
            continue;
        if (problem->field[i]++ < tb_min(problem->op->fields[i].max, MOST_VALUE))
            return true;
        problem->field[i] = 0;
    }
    return false;
}

static void add_routine(walk *w, tb_problem problem)
{
    const tb_op *op = problem.op;
    w->varied_fields = w->range->varied_fields;
    for (size_t i = 0; i < op->field_count; i++) {
        bool is_fixed = w->range->fixed_fields >> i & 1;
        if (is_fixed)
            problem.field[i] = w->range->base.field[i];
        else if (w->varied_fields >> i & 1 || tb_is_among(usual_fields, op->fields[i].name))
            w->varied_fields |= TB_FIELD_BIT(i);
        else if (!strncmp(op->fields[i].name, "align", strlen("align")))
            problem.field[i] = TB_FULL_ALIGNMENT;
        if (w->varied_fields >> i & 1)
            problem.field[i] = 0;
    }
    do
        add_variant(w, &problem);
    while (next_variant(w, &problem));
}

size_t tb_program_list_add_range(tb_program_list *list, const tb_call_range *range)
{
    walk w = {list, .range = range};
    const tb_op *op = range->base.op;
    add_routine(&w, range->base);
    for (size_t i = 0; !range->is_one_routine && i < op->routine_count; i++) {
        tb_problem routine;
        tb_problem_init_named(&routine, op->routines[i].name);
        routine.field[TB_PRECISION] = range->base.field[TB_PRECISION];
        add_routine(&w, routine);
    }
    list->call_limit = 0;
    size_t count = w.seen.count;
    tb_hash_map_close(&w.seen);
    free(w.tuned);
    free(w.pool);
    return count;
}
