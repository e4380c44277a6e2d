#include "database/generator/review.h"

#include "base/array.h"
#include "platform/folders.h"
#include "results/format.h"
#include "select/catalog.h"
#include "tuning/cli/cli.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

/* A search is thin if it has under half the trials of the one that it would displace, and under this many. */
enum { AMPLE_TRIALS = 50 };
/* What a search in the database counts as, if its file is older than the record of trials. */
enum { ASSUMED_TRIALS = 40 };

typedef struct {
    const tb_section *section;
    bool is_in_database;
} entry;

typedef struct {
    tb_hash_map index; /* device and problem -> the entry that is chosen */
    entry *entries;
    size_t entry_count;
    const tb_model_section **models;
    size_t model_count;
    size_t thin_count;
} review;

static const json_t *tuning_key(const tb_section *section, const char *key)
{
    return json_object_get(json_object_get(section->extra, "tuning"), key);
}

/* The order of selection: by provenance, a search before a model's measurement, then the newer. */
static bool outranks(const tb_section *a, const tb_section *b)
{
    int order = TB_ORDER(tb_section_provenance(a), tb_section_provenance(b));
    if (!order)
        order = TB_ORDER(a->kind == TB_SECTION_SURVEYED, b->kind == TB_SECTION_SURVEYED);
    if (!order)
        order = strcmp(b->stamp.utc, a->stamp.utc);
    return order ? order < 0 : tb_section_best(a)->time_ms < tb_section_best(b)->time_ms;
}

static bool has_unknown_trials(const entry *e)
{
    return e->is_in_database && e->section->kind == TB_SECTION_TUNED && !tuning_key(e->section, "trials");
}

/* A result for an older revision of a family is worth less than any for today's. A model's measurements are
 * judged with their model. */
static bool is_thin(const tb_section *added, const entry *old)
{
    size_t trials = tb_section_trials(added);
    size_t old_trials = has_unknown_trials(old) ? ASSUMED_TRIALS : tb_section_trials(old->section);
    bool is_unconfirmed = json_is_true(tuning_key(added, "interrupted"));
    return added->kind != TB_SECTION_SURVEYED &&
           tb_section_provenance(added) == tb_section_provenance(old->section) &&
           (is_unconfirmed || (2 * trials < old_trials && trials < AMPLE_TRIALS));
}

static void print_entry(const char *label, const entry *e)
{
    char config[TB_CONFIG_TEXT_BYTES];
    const tb_section *section = e->section;
    const tb_result *best = tb_section_best(section);
    char *trials = has_unknown_trials(e)
                       ? tb_format("a search of unrecorded length")
                       : tb_format("%zu trial%s%s", tb_section_trials(section),
                                   tb_section_trials(section) == 1 ? "" : "s",
                                   json_is_true(tuning_key(section, "interrupted")) ? ", interrupted" : "");
    tb_print(stdout, "  %s  %s, %s: %s %s\n", label, tb_path_name(section->file), trials,
             best->config.family->name, tb_config_text(&best->config, config));
    free(trials);
}

static void compare_entries(review *r, const entry *added, const entry *old)
{
    char device[TB_NAME_BYTES], problem[TB_PROBLEM_TEXT_BYTES];
    const tb_section *section = added->section;
    bool displaces = outranks(section, old->section);
    bool is_same = tb_config_equal(&tb_section_best(section)->config, &tb_section_best(old->section)->config);
    bool is_measurement = section->kind == TB_SECTION_SURVEYED;
    if ((is_measurement && (is_same || !displaces)) ||
        (is_same && !strcmp(section->stamp.id, old->section->stamp.id)))
        return;
    bool thin = displaces && is_thin(section, old);
    r->thin_count += thin;
    tb_print(stdout, "%s: %s on %s\n",
             thin        ? "displaces, with a thin search"
             : displaces ? "displaces"
                         : "stays behind",
             tb_problem_text(&section->problem, problem), tb_device_key(&section->device, device));
    print_entry("old", old);
    print_entry("new", added);
}

static void add_entry(review *r, entry added)
{
    if (added.section->kind == TB_SECTION_STALE || !tb_section_best(added.section))
        return;
    uint64_t key = tb_hash_section(added.section);
    size_t index = r->entry_count;
    if (!r->entries || !tb_hash_map_get(&r->index, key, &index)) {
        tb_hash_map_put(&r->index, key, index);
        *TB_APPEND(r->entries, r->entry_count) = added;
        return;
    }
    entry *old = &r->entries[index];
    if (!added.is_in_database && old->section->file != added.section->file)
        compare_entries(r, &added, old);
    if (outranks(added.section, old->section))
        *old = added;
}

static size_t shapes_of(const tb_model_section *model)
{
    return json_array_size(json_object_get(model->json, "measurements"));
}

static void compare_models(review *r, const tb_model_section *added, const tb_model_section *old,
                           bool displaces)
{
    char device[TB_NAME_BYTES], kind[TB_PROBLEM_TEXT_BYTES];
    bool thin = displaces && 2 * shapes_of(added) < shapes_of(old);
    r->thin_count += thin;
    tb_print(stdout, "%s: the model for %s on %s\n  old  %s, %zu shapes\n  new  %s, %zu shapes\n",
             thin        ? "displaces, with a thin survey"
             : displaces ? "displaces"
                         : "stays behind",
             tb_kind_text(&added->model->kind, kind), tb_device_key(&added->device, device),
             tb_path_name(old->file), shapes_of(old), tb_path_name(added->file), shapes_of(added));
}

static void add_model(review *r, const tb_model_section *added, bool is_in_database)
{
    for (size_t i = 0; i < r->model_count; i++) {
        const tb_model_section *old = r->models[i];
        if (!tb_device_same(&old->device, &added->device) ||
            !tb_problem_same_kind(&old->model->kind, &added->model->kind))
            continue;
        bool displaces = strcmp(added->stamp.utc, old->stamp.utc) >= 0;
        if (!is_in_database && !json_equal(added->json, old->json))
            compare_models(r, added, old, displaces);
        r->models[i] = displaces ? added : old;
        return;
    }
    *TB_APPEND(r->models, r->model_count) = added;
}

static void add_results(review *r, const tb_results *results, bool is_in_database)
{
    for (size_t i = 0; i < results->section_count; i++)
        add_entry(r, (entry){&results->sections[i], is_in_database});
    for (size_t i = 0; i < results->model_count; i++)
        if (results->models[i].model)
            add_model(r, &results->models[i], is_in_database);
}

size_t tb_review(const tb_results *database, const tb_results *files, size_t file_count)
{
    review r = {0};
    add_results(&r, database, true);
    for (size_t i = 0; i < file_count; i++)
        add_results(&r, &files[i], false);
    tb_hash_map_close(&r.index);
    free(r.entries);
    free((void *)r.models);
    return r.thin_count;
}

size_t tb_drop_unsearched(tb_results *results)
{
    size_t kept = 0, count = results->section_count;
    for (size_t i = 0; i < count; i++) {
        tb_section *section = &results->sections[i];
        const tb_result *best = tb_section_best(section);
        if (best && json_is_true(json_object_get(best->extra, "incumbent")) &&
            (tb_section_trials(section) == 1 || json_is_false(tuning_key(section, "searched"))))
            tb_section_close(section);
        else
            results->sections[kept++] = *section;
    }
    results->section_count = kept;
    return count - kept;
}
