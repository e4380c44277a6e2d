#include "select/catalog.h"

#include "base/array.h"

#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void tb_catalog_close(tb_catalog *catalog)
{
    for (size_t i = 0; i < catalog->table_count; i++) {
        free(catalog->tables[i].entries);
        free(catalog->tables[i].configs);
        free(catalog->tables[i].ranges);
        tb_model_free(catalog->tables[i].model);
    }
    for (size_t i = 0; i < catalog->file_count; i++)
        free(catalog->files[i]);
    free((void *)catalog->files);
    free(catalog->tables);
    *catalog = (tb_catalog){0};
}

bool tb_is_minor_variant(const tb_field *field)
{
    static const float LITTLE_WEIGHT = 0.2F;
    return field->role == TB_FIELD_VARIANT && field->weight <= LITTLE_WEIGHT;
}

bool tb_problem_without_minor_variants(const tb_problem *problem, tb_problem *plain)
{
    *plain = *problem;
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tb_field *field = &problem->op->fields[i];
        if (tb_is_minor_variant(field))
            plain->field[i] = field->absent;
    }
    return !tb_problem_equal(plain, problem);
}

/* The first other type of the same size and accumulator, or else the type itself. */
static const tb_type *sibling_of(const tb_type *type)
{
    for (const tb_type *other = tb_types; other < tb_types + TB_OPERAND_TYPE_COUNT; other++)
        if (other != type && other->bytes == type->bytes && other->accumulator == type->accumulator)
            return other;
    return type;
}

/* Gives the field the earlier of its type and that type's sibling, and returns whether it has changed. */
static bool take_first_sibling(uint64_t *field)
{
    const tb_type *type = tb_operand_type_of(*field);
    if (!type || sibling_of(type) >= type)
        return false;
    *field = sibling_of(type)->code;
    return true;
}

bool tb_problem_in_similar_type(const tb_problem *problem, tb_problem *similar)
{
    *similar = *problem;
    bool has_changed = false;
    for (size_t i = 0; i < problem->op->field_count; i++)
        if (problem->field[i] && tb_field_is_operand_type(&problem->op->fields[i]))
            has_changed |= take_first_sibling(&similar->field[i]);
    if (has_changed)
        take_first_sibling(&similar->field[TB_PRECISION]);
    else
        similar->field[TB_PRECISION] = sibling_of(tb_problem_type(problem))->code;
    return !tb_problem_same_kind(problem, similar);
}

bool tb_result_table_serves_similar_type(const tb_result_table *table)
{
    bool serves = table->model != NULL;
    for (size_t i = 0; i < table->kind.op->field_count && !serves; i++)
        serves = table->kind.field[i] && tb_field_is_operand_type(&table->kind.op->fields[i]);
    return serves;
}

tb_result_table *tb_catalog_table(tb_catalog *catalog, const char *device, const char *architecture,
                                  tb_provenance provenance, const tb_problem *kind)
{
    size_t *last = &catalog->buckets[XXH64(device, strlen(device), 0) % TB_CATALOG_BUCKETS];
    tb_result_table *table = NULL;
    for (size_t i = *last; i > 0 && !table; i = catalog->tables[i - 1].previous) {
        tb_result_table *other = &catalog->tables[i - 1];
        if (other->provenance == provenance && strcmp(other->device, device) == 0 &&
            tb_problem_same_kind(&other->kind, kind))
            table = other;
    }
    if (!table && (table = TB_TRY_APPEND(catalog->tables, catalog->table_count))) {
        *table = (tb_result_table){.provenance = provenance, .kind = *kind, .previous = *last};
        snprintf(table->device, sizeof table->device, "%s", device);
        *last = catalog->table_count;
    }
    /* Some drivers do not report the architecture. Keeping the greatest string is independent of the order of
     * the files. */
    if (table && strcmp(architecture, table->architecture) > 0)
        snprintf(table->architecture, sizeof table->architecture, "%s", architecture);
    return table;
}

tb_table_entry *tb_result_table_add_entry(tb_result_table *table, const tb_problem *problem)
{
    tb_table_entry *entry = TB_TRY_APPEND(table->entries, table->entry_count);
    if (entry)
        *entry = (tb_table_entry){.problem = *problem, .first_config = table->config_count};
    table->is_sorted = false;
    return entry;
}

bool tb_result_table_add_config(tb_result_table *table, const tb_config *config)
{
    tb_config *copy = TB_TRY_APPEND(table->configs, table->config_count);
    if (copy) {
        *copy = *config;
        table->entries[table->entry_count - 1].config_count++;
    }
    return copy != NULL;
}

static tb_result_table *table_for(tb_catalog *catalog, const tb_device *device, tb_provenance provenance,
                                  const tb_problem *kind)
{
    char key[TB_NAME_BYTES], architecture[TB_NAME_BYTES];
    return tb_catalog_table(catalog, tb_device_key(device, key), tb_device_architecture(device, architecture),
                            provenance, kind);
}

/* A file's sections come in a row, so only the last name is compared. False when out of memory. */
static bool keep_name(tb_catalog *catalog, const char *file, const char **kept)
{
    if (file && (!catalog->file_count || strcmp(catalog->files[catalog->file_count - 1], file) != 0)) {
        char *copy = strdup(file), **slot = copy ? TB_TRY_APPEND(catalog->files, catalog->file_count) : NULL;
        if (!slot) {
            free(copy);
            return false;
        }
        *slot = copy;
    }
    *kept = file ? catalog->files[catalog->file_count - 1] : NULL;
    return true;
}

static bool add_range(tb_result_table *table, tb_table_entry *entry, const tb_section *section)
{
    tb_range range;
    if (!tb_section_range(section, &range))
        return true;
    tb_range *copy = TB_TRY_APPEND(table->ranges, table->range_count);
    if (copy) {
        *copy = range;
        entry->range = table->range_count;
    }
    return copy != NULL;
}

tb_provenance tb_section_provenance(const tb_section *section)
{
    size_t shortlist[TB_MAX_SHORTLIST];
    const tb_result *best =
        tb_section_shortlist(section, shortlist) ? &section->results[shortlist[0]] : tb_section_best(section);
    return section->kind == TB_SECTION_IMPORTED             ? TB_PROVENANCE_IMPORTED
           : best->revision < best->config.family->revision ? TB_PROVENANCE_OUTDATED
                                                            : TB_PROVENANCE_CURRENT;
}

static bool add_section(tb_catalog *catalog, const tb_section *section)
{
    size_t shortlist[TB_MAX_SHORTLIST], count = tb_section_shortlist(section, shortlist);
    if (count == 0)
        return true;
    const tb_result *best = &section->results[shortlist[0]];
    tb_provenance provenance = tb_section_provenance(section);
    tb_result_table *table = table_for(catalog, &section->device, provenance, &section->problem);
    tb_table_entry *entry = table ? tb_result_table_add_entry(table, &section->problem) : NULL;
    if (!entry)
        return false;
    entry->is_surveyed = section->kind == TB_SECTION_SURVEYED;
    entry->time_ms = best->time_ms;
    memcpy(entry->utc, section->stamp.utc, sizeof entry->utc);
    bool added = keep_name(catalog, section->file, &entry->file) && add_range(table, entry, section);
    for (size_t i = 0; i < count && added; i++)
        added = tb_result_table_add_config(table, &section->results[shortlist[i]].config);
    return added;
}

static bool take_model(tb_catalog *catalog, tb_model_section *section)
{
    tb_result_table *table =
        table_for(catalog, &section->device, TB_PROVENANCE_CURRENT, &section->model->kind);
    if (table && strcmp(section->stamp.utc, table->model_utc) >= 0) {
        tb_model_free(table->model);
        table->model = section->model;
        section->model = NULL;
        memcpy(table->model_utc, section->stamp.utc, sizeof table->model_utc);
        return keep_name(catalog, section->file, &table->model_file);
    }
    return table != NULL;
}

clblas_status tb_catalog_add(tb_catalog *catalog, tb_results *results)
{
    for (size_t i = 0; i < results->section_count; i++)
        if (!add_section(catalog, &results->sections[i]))
            return tb_out_of_memory();
    for (size_t i = 0; i < results->model_count; i++)
        if (results->models[i].model && !take_model(catalog, &results->models[i]))
            return tb_out_of_memory();
    return CLBLAS_SUCCESS;
}

static int by_problem_then_rank(const void *first, const void *second)
{
    const tb_table_entry *a = first, *b = second;
    int order = tb_problem_order(&a->problem, &b->problem);
    if (!order)
        order = TB_ORDER(a->is_surveyed, b->is_surveyed);
    if (!order)
        order = strcmp(b->utc, a->utc);
    if (!order)
        order = TB_ORDER(a->time_ms, b->time_ms);
    return order ? order : TB_ORDER(b->first_config, a->first_config);
}

void tb_catalog_sort(tb_catalog *catalog)
{
    for (size_t i = 0; i < catalog->table_count; i++) {
        tb_result_table *table = &catalog->tables[i];
        if (!table->is_sorted && table->entries)
            qsort(table->entries, table->entry_count, sizeof *table->entries, by_problem_then_rank);
        table->is_sorted = true;
    }
}

size_t tb_result_table_find(const tb_result_table *table, const tb_problem *problem)
{
    size_t low = 0, high = table->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tb_problem_order(&table->entries[middle].problem, problem) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < table->entry_count && tb_problem_equal(&table->entries[low].problem, problem);
    return found ? low : table->entry_count;
}

bool tb_result_table_is_of_architecture(const tb_result_table *table, const char *architecture)
{
    return architecture[0] && table->provenance == TB_PROVENANCE_CURRENT &&
           strcmp(table->architecture, architecture) == 0;
}
