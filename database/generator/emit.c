#include "database/generator/emit.h"

#include "base/array.h"
#include "base/hash_map.h"
#include "platform/commands/memory_stream.h"
#include "platform/folders.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LINE_WIDTH = 100 };

typedef struct {
    FILE *out;
    const tb_result_table *table;
    size_t number;        /* the suffix of its arrays' names */
    tb_hash_map index_of; /* each config that has been written */
    size_t config_count, row_count;
    const char **files; /* that the rows came from */
    size_t file_count;
} emitter;

/* Octal escapes have a fixed length, and leave no way to end the literal or to form a trigraph. */
static void emit_text(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c > '~' || strchr("\"\\?*", *c) ? "\\%03o" : "%c", *c);
    fputc('"', out);
}

static void emit_item(FILE *out, const char *text)
{
    fputs("    ", out);
    emit_text(out, text);
    fputs(",\n", out);
}

static size_t config_index(const emitter *t, const tb_config *config)
{
    size_t index = t->config_count;
    tb_hash_map_get(&t->index_of, tb_hash_config(config, 0), &index);
    return index;
}

static void emit_config_once(emitter *t, const tb_config *config)
{
    if (config_index(t, config) < t->config_count)
        return;
    tb_hash_map_put(&t->index_of, tb_hash_config(config, 0), t->config_count++);
    char values[TB_CONFIG_TEXT_BYTES], text[2 * TB_CONFIG_TEXT_BYTES];
    snprintf(text, sizeof text, "%s %s", config->family->name, tb_config_text(config, values));
    emit_item(t->out, text);
}

/* Only the best entry for each problem is compiled in. */
static bool is_superseded(const tb_result_table *table, size_t entry)
{
    return entry > 0 && tb_problem_equal(&table->entries[entry].problem, &table->entries[entry - 1].problem);
}

static void emit_configs(emitter *t)
{
    const tb_result_table *table = t->table;
    fprintf(t->out, "static const char *const configs_%zu[] = {\n", t->number);
    for (size_t i = 0; table->model && i < table->model->pool_count; i++)
        emit_config_once(t, &table->model->pool[i].config);
    for (size_t i = 0; i < table->entry_count; i++)
        for (size_t j = 0; j < table->entries[i].config_count && !is_superseded(table, i); j++)
            emit_config_once(t, &table->configs[table->entries[i].first_config + j]);
    fputs("    NULL};\n", t->out);
}

static bool is_field_needed(const tb_result_table *table, size_t field)
{
    for (size_t i = 0; i < table->entry_count; i++)
        if (table->entries[i].problem.field[field] != table->kind.op->fields[field].absent)
            return true;
    return field == TB_PRECISION;
}

/* Files are named as they lie in the source tree, wherever they were read from. */
static void emit_file_name(FILE *out, const char *path)
{
    char *name = tb_format("database/results/%s", tb_path_name(path));
    emit_text(out, name);
    free(name);
}

static size_t file_index(emitter *t, const char *file)
{
    size_t index = 0;
    while (index < t->file_count && strcmp(t->files[index], file) != 0)
        index++;
    if (index == t->file_count)
        *TB_APPEND(t->files, t->file_count) = file;
    return index;
}

static void emit_file_names(const emitter *t)
{
    fprintf(t->out, "static const char *const files_%zu[] = {\n", t->number);
    for (size_t i = 0; i < t->file_count; i++) {
        fputs("    ", t->out);
        emit_file_name(t->out, t->files[i]);
        fputs(",\n", t->out);
    }
    fputs("    NULL};\n", t->out);
}

static void emit_rows(emitter *t)
{
    const tb_result_table *table = t->table;
    const tb_op *op = table->kind.op;
    bool needed[TB_MAX_FIELDS] = {0};
    fprintf(t->out, "static const char *const fields_%zu[] = {", t->number);
    for (size_t field = 0; field < op->field_count; field++)
        if ((needed[field] = is_field_needed(table, field)))
            fprintf(t->out, "\"%s\", ", op->fields[field].name);
    fprintf(t->out, "NULL};\nstatic const uint64_t rows_%zu[] = {\n", t->number);
    for (size_t i = 0; i < table->entry_count; i++) {
        const tb_table_entry *entry = &table->entries[i];
        if (is_superseded(table, i))
            continue;
        t->row_count++;
        for (size_t field = 0; field < op->field_count; field++)
            if (needed[field])
                fprintf(t->out, "%" PRIu64 ",", entry->problem.field[field]);
        fprintf(t->out, " %zu, ", entry->config_count);
        for (size_t j = 0; j < entry->config_count; j++)
            fprintf(t->out, "%zu,", config_index(t, &table->configs[entry->first_config + j]));
        fprintf(t->out, " %zu,\n", file_index(t, entry->file));
    }
    fputs("};\n", t->out);
}

static void emit_model(const emitter *t, const tb_model *model)
{
    fprintf(t->out, "static const tb_builtin_member pool_%zu[] = {\n", t->number);
    for (size_t i = 0; i < model->pool_count; i++) {
        const tb_pool_member *member = &model->pool[i];
        fprintf(t->out, "    {%zu, %d, {", config_index(t, &member->config), member->config.family->revision);
        for (size_t term = 0; term < TB_COST_TERMS; term++)
            fprintf(t->out, "%s%.9g", term ? ", " : "", member->cost[term]);
        fprintf(t->out, "}, %d},\n", member->price_percent);
    }
    fprintf(t->out, "};\nstatic const char *const features_%zu[] = {\n", t->number);
    for (size_t i = 1; i < model->feature_count; i++)
        emit_item(t->out, model->feature_names[i]);
    fprintf(t->out, "    NULL};\nstatic const int16_t forest_%zu[] = {\n", t->number);
    int width = 0;
    for (size_t i = 0; i < model->node_count; i++) {
        width += fprintf(t->out, "%d,%d,", model->nodes[i].feature, model->nodes[i].value);
        if (width >= LINE_WIDTH) {
            fputc('\n', t->out);
            width = 0;
        }
    }
    fputs("0};\n", t->out);
}

/* Tells apart devices whose names give the same file prefix. */
static uint32_t device_hash(const tb_result_table *table)
{
    return XXH32(table->device, strlen(table->device), 0);
}

/* cmake/list_tables.cmake looks for the first line of this definition. */
static void emit_summary(const emitter *t)
{
    static const char *const provenances[] = {"TB_PROVENANCE_CURRENT", "TB_PROVENANCE_OUTDATED",
                                              "TB_PROVENANCE_IMPORTED"};
    const tb_result_table *table = t->table;
    size_t n = t->number;
    fprintf(t->out,
            "const tb_builtin_table tb_builtin_%08" PRIx32 "_%s_%zu = {\n    .device = ", device_hash(table),
            table->kind.op->name, n);
    emit_text(t->out, table->device);
    fputs(", .architecture = ", t->out);
    emit_text(t->out, table->architecture);
    fprintf(t->out, ",\n    .provenance = %s, .operation = \"%s\", .precision = %d,\n",
            provenances[table->provenance], table->kind.op->name, (int)table->kind.field[TB_PRECISION]);
    fprintf(t->out, "    .configs = configs_%zu, .fields = fields_%zu, .rows = rows_%zu, .row_count = %zu,\n",
            n, n, n, t->row_count);
    fprintf(t->out, "    .files = files_%zu,\n", n);
    if (table->model) {
        fputs("    .model_file = ", t->out);
        emit_file_name(t->out, table->model_file);
        fprintf(t->out,
                ",\n    .pool = pool_%zu, .pool_count = %zu, .features = features_%zu, .forest = forest_%zu, "
                ".node_count = %zu,\n",
                n, table->model->pool_count, n, n, table->model->node_count);
    }
    fputs("};\n", t->out);
}

static void emit_table(FILE *out, const tb_result_table *table, size_t number)
{
    emitter t = {out, table, .number = number};
    fputc('\n', out);
    emit_configs(&t);
    emit_rows(&t);
    emit_file_names(&t);
    if (table->model)
        emit_model(&t, table->model);
    emit_summary(&t);
    tb_hash_map_close(&t.index_of);
    free((void *)t.files);
}

static int by_file(const tb_result_table *a, const tb_result_table *b)
{
    int order = strcmp(a->device, b->device);
    return order ? order : strcmp(a->kind.op->name, b->kind.op->name);
}

static int by_file_and_kind(const void *first, const void *second)
{
    const tb_result_table *a = first, *b = second;
    int order = by_file(a, b);
    if (!order)
        order = TB_ORDER(a->provenance, b->provenance);
    for (size_t i = 0; !order && i < a->kind.op->field_count; i++)
        if (tb_field_is_kind(&a->kind.op->fields[i]))
            order = TB_ORDER(a->kind.field[i], b->kind.field[i]);
    return order;
}

static clblas_status emit_file(const tb_result_table *tables, size_t count, tb_source_file *file)
{
    char prefix[TB_PREFIX_BYTES];
    tb_device_file_prefix(tables->device, prefix);
    file->name = tb_format("%s%08" PRIx32 "-%s.c", prefix, device_hash(tables), tables->kind.op->name);
    tb_memory_stream out;
    clblas_status status = tb_memory_stream_open(&out);
    if (status)
        return status;
    fputs(TB_GENERATED_BANNER "#include \"select/builtin.h\"\n", out.file);
    for (size_t i = 0; i < count; i++)
        if (tables[i].entry_count > 0)
            emit_table(out.file, &tables[i], i);
    status = tb_memory_stream_close(&out);
    file->text = out.text;
    file->bytes = out.bytes;
    return status;
}

clblas_status tb_emit_files(tb_catalog *catalog, tb_source_file **files, size_t *count)
{
    tb_result_table *tables = catalog->tables;
    tb_catalog_sort(catalog);
    if (catalog->table_count > 1)
        qsort(tables, catalog->table_count, sizeof *tables, by_file_and_kind);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t first = 0, end = 0; first < catalog->table_count && !status; first = end) {
        while (end < catalog->table_count && by_file(&tables[first], &tables[end]) == 0)
            end++;
        status = emit_file(&tables[first], end - first, TB_APPEND(*files, *count));
    }
    return status;
}
