/* Reads result files, and the sections that our own tuners write. */
#include "platform/files.h"
#include "results/format.h"

#include <limits.h>

clblas_status tb_check_entry(const tb_json_path *entry)
{
    tb_json_path kernel = tb_json_key(entry, "kernel"), parameters = tb_json_key(entry, "parameters");
    clblas_status status = tb_json_expect(entry, json_is_object(entry->json), "an object");
    if (!status)
        status = tb_json_expect(&kernel, json_is_string(kernel.json), "a kernel's name");
    if (!status)
        status = tb_json_expect(&parameters, json_is_object(parameters.json), "an object");
    const char *key;
    json_t *value;
    json_object_foreach(parameters.json, key, value)
    {
        if (!status)
            status = tb_json_expect(&(tb_json_path){&parameters, key, 0, value}, json_is_integer(value),
                                    "an integer");
    }
    return status;
}

/* The entry has passed tb_check_entry(). An error means that this version does not know its config. */
static clblas_status find_config(json_t *entry, const tb_op *op, tb_config *config)
{
    const char *name = json_string_value(json_object_get(entry, "kernel"));
    const tb_family *family = tb_family_find(op, name);
    if (!family)
        return tb_fail(CLBLAS_BAD_FILE, "unknown family \"%.60s\"", name);
    for (size_t i = 0; i < family->param_count; i++)
        config->values[i] = family->params[i].values[0];
    json_t *value;
    json_object_foreach(json_object_get(entry, "parameters"), name, value)
    {
        int param = tb_family_param(family, name);
        if (param < 0 && strcmp(name, "PRECISION") == 0)
            continue;
        if (param < 0)
            return tb_fail(CLBLAS_BAD_FILE, "unknown parameter \"%.60s\"", name);
        if (!tb_param_allows(&family->params[param], json_integer_value(value)))
            return tb_fail(CLBLAS_BAD_FILE, "unknown value %s=%lld", name,
                           (long long)json_integer_value(value));
        config->values[param] = (int)json_integer_value(value);
    }
    config->family = family;
    return CLBLAS_SUCCESS;
}

clblas_status tb_read_config(const tb_json_path *entry, const tb_op *op, tb_result *result)
{
    uint64_t revision = 1;
    clblas_status status = tb_check_entry(entry);
    if (!status)
        status = tb_read_count(entry, "revision", &revision);
    result->revision = revision < INT_MAX ? (int)revision : INT_MAX;
    if (status || find_config(entry->json, op, &result->config))
        result->config = (tb_config){0};
    return status;
}

static bool is_entry_key(const tb_op *op, const char *key)
{
    (void)op;
    static const char *const keys[] = {"kernel",        "time",   "parameters", "revision",
                                       "scratch_bytes", "reason", "position"};
    for (size_t i = 0; i < TB_COUNT(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

static bool is_section_key(const tb_op *op, const char *key)
{
    return strcmp(key, "results") == 0 || strcmp(key, "failed") == 0 || tb_is_header_key(op, key);
}

static bool is_file_key(const tb_op *op, const char *key)
{
    (void)op;
    return strcmp(key, "sections") == 0;
}

static clblas_status keep_unknown(json_t *object, const tb_op *op,
                                  bool (*is_known)(const tb_op *, const char *), json_t **extra)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (!is_known(op, key) && !tb_extra_set(extra, key, json_incref(value)))
            return tb_out_of_memory();
    }
    return CLBLAS_SUCCESS;
}

static clblas_status read_reason(const tb_json_path *entry, char **failure)
{
    tb_json_path reason = tb_json_key(entry, "reason");
    if (!json_is_string(reason.json))
        return tb_json_expect(&reason, false, "a string");
    *failure = strdup(json_string_value(reason.json));
    return *failure ? CLBLAS_SUCCESS : tb_out_of_memory();
}

static clblas_status read_entry(const tb_json_path *entry, bool has_failed, tb_section *section)
{
    tb_result *result = TB_TRY_APPEND(section->results, section->result_count);
    if (!result)
        return tb_out_of_memory();
    uint64_t scratch_bytes = 0;
    clblas_status status = tb_read_config(entry, section->problem.op, result);
    if (!status)
        status = has_failed ? read_reason(entry, &result->failure) : tb_read_time(entry, &result->time_ms);
    if (!status)
        status = tb_read_count(entry, "scratch_bytes", &scratch_bytes);
    if (status)
        return status;
    result->scratch_bytes = scratch_bytes;
    if (result->config.family)
        return keep_unknown(entry->json, NULL, is_entry_key, &result->extra);
    result->extra = json_incref(entry->json);
    return CLBLAS_SUCCESS;
}

/* Failed trials are in a separate list, which CLBlast's tools ignore. Their "position" keys restore the order
 * in which all trials ran. */
static clblas_status read_entries(tb_results *results, const tb_json_path *path, tb_section *section)
{
    tb_json_path timed = tb_json_key(path, "results"), failed = tb_json_key(path, "failed");
    clblas_status status = tb_json_expect(&timed, json_is_array(timed.json), "a list");
    if (!status)
        status = tb_json_expect(&failed, !failed.json || json_is_array(failed.json), "a list");
    size_t next_timed = 0, next_failed = 0,
           total = json_array_size(timed.json) + json_array_size(failed.json);
    bool has_note = false;
    for (size_t i = 0; i < total && !status; i++) {
        tb_json_path entry = tb_json_item(&failed, next_failed);
        json_int_t position = json_integer_value(json_object_get(entry.json, "position"));
        bool has_failed =
            entry.json && (position <= (json_int_t)i || next_timed == json_array_size(timed.json));
        if (has_failed)
            next_failed++;
        else
            entry = tb_json_item(&timed, next_timed++);
        status = read_entry(&entry, has_failed, section);
        if (!status && !has_note && !section->results[i].config.family) {
            status = tb_json_note(results, &entry,
                                  "stale: %s (other stale entries of this section are not listed)",
                                  clblas_last_error());
            has_note = true;
        }
    }
    return status;
}

static clblas_status add_stale(tb_results *results, const tb_json_path *path, const tb_section *header)
{
    tb_section *section = tb_results_add(results, &header->device, &(tb_problem){0}, &header->stamp);
    if (!section)
        return tb_out_of_memory();
    section->kind = TB_SECTION_STALE;
    section->extra = json_incref(path->json);
    return CLBLAS_SUCCESS;
}

static clblas_status read_ours(tb_results *results, const tb_json_path *path)
{
    tb_section header = {0};
    const char *unknown;
    clblas_status status = tb_read_header(path, &header, &unknown);
    if (status)
        return status;
    if (unknown) {
        tb_json_path cause = tb_json_key(path, unknown);
        status = tb_json_note(results, &cause, "stale: %s", clblas_last_error());
        return status ? status : add_stale(results, path, &header);
    }
    if (json_object_get(path->json, "model"))
        return tb_read_model(results, path, &header);
    if ((status = tb_check_range_key(path)))
        return status;
    tb_section *section = tb_results_add(results, &header.device, &header.problem, &header.stamp);
    if (!section)
        return tb_out_of_memory();
    status = keep_unknown(path->json, header.problem.op, is_section_key, &section->extra);
    return status ? status : read_entries(results, path, section);
}

/* A section in a newer format is used if it can be read as this format, and is skipped otherwise. */
static clblas_status read_newer(tb_results *results, const tb_json_path *path, uint64_t format)
{
    results->is_newer = true;
    size_t section_count = results->section_count;
    clblas_status status = read_ours(results, path);
    if (status && status != CLBLAS_BAD_FILE)
        return status;
    while (status && results->section_count > section_count)
        tb_section_close(&results->sections[--results->section_count]);
    tb_json_path cause = tb_json_key(path, "tuneblas_format");
    return tb_json_note(results, &cause, "format %llu is newer than this version's %d%s",
                        (unsigned long long)format, TB_RESULTS_FORMAT, status ? "; skipped" : "");
}

static clblas_status read_section(tb_results *results, const tb_json_path *path)
{
    uint64_t format = 0;
    clblas_status status = tb_json_expect(path, json_is_object(path->json), "an object of results");
    if (!status)
        status = tb_read_count(path, "tuneblas_format", &format);
    if (status)
        return status;
    if (format > TB_RESULTS_FORMAT)
        return read_newer(results, path, format);
    return format ? read_ours(results, path) : tb_read_clblast(results, path);
}

static clblas_status read_document(tb_results *results, const tb_json_path *file)
{
    tb_json_path sections = tb_json_key(file, "sections");
    if (!sections.json)
        return read_section(results, file);
    clblas_status status = tb_json_expect(&sections, json_is_array(sections.json), "a list");
    if (!status)
        status = keep_unknown(file->json, NULL, is_file_key, &results->extra);
    for (size_t i = 0; i < json_array_size(sections.json) && !status; i++) {
        tb_json_path section = tb_json_item(&sections, i);
        status = read_section(results, &section);
    }
    return status;
}

static clblas_status parse_json(tb_json_path *file, const char *text, size_t bytes)
{
    size_t mark = bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    bool is_out_of_memory;
    file->json = tb_json_parse(text + mark, bytes - mark, &error, &is_out_of_memory);
    if (file->json)
        return CLBLAS_SUCCESS;
    if (is_out_of_memory)
        return tb_out_of_memory();
    return tb_json_fail(file, "line %d, column %d: not JSON in UTF-8: %s", error.line, error.column,
                        error.text);
}

clblas_status tb_results_parse(tb_results *results, const char *name, const void *json, size_t bytes)
{
    tb_json_path file = {.key = name};
    if (bytes > TB_FILE_LIMIT)
        return tb_json_fail(&file, "larger than the limit of %d MiB", TB_FILE_LIMIT >> 20);
    uint64_t json_memory = tb_memory_for_json(json, bytes);
    clblas_status status = tb_check_memory(&file, bytes, json_memory);
    if (!status)
        status = parse_json(&file, json, bytes);
    if (!status)
        status = tb_check_memory(&file, bytes, json_memory + tb_memory_for_sections(file.json));
    if (!status)
        status = read_document(results, &file);
    json_decref(file.json);
    return status == CL_OUT_OF_HOST_MEMORY ? tb_fail(status, "%s: out of memory", name) : status;
}

/* Gives the file's name to the sections and models from these on. */
static clblas_status name_file(tb_results *results, const char *path, size_t section, size_t model)
{
    char **file = TB_TRY_APPEND(results->files, results->file_count);
    if (!file || !(*file = strdup(path)))
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "%s: out of memory", path);
    for (; section < results->section_count; section++)
        results->sections[section].file = *file;
    for (; model < results->model_count; model++)
        results->models[model].file = *file;
    return CLBLAS_SUCCESS;
}

static clblas_status read_file(const char *path, void *context)
{
    tb_results *results = context;
    size_t first_section = results->section_count, first_model = results->model_count, bytes;
    char *data;
    clblas_status status = tb_file_read(path, &data, &bytes);
    if (!status)
        status = tb_results_parse(results, path, data, bytes);
    free(data);
    return status ? status : name_file(results, path, first_section, first_model);
}

clblas_status tb_results_read(tb_results *results, const char *path)
{
    return tb_path_is_folder(path) ? tb_folder_visit(path, ".json", read_file, results)
                                   : read_file(path, results);
}

clblas_status tb_results_add_model(tb_results *results, const tb_model_section *model)
{
    return read_section(results, &(tb_json_path){.key = "a model", .json = model->json});
}
