/* What the readers and writers of this folder share. */
#ifndef TB_FORMAT_H
#define TB_FORMAT_H

#include "base/array.h"
#include "results/json.h"
#include "results/results.h"

/* A JSON value and its path from the root, printed as "FILE: sections[2].results[0].time: ...". */
typedef struct tb_json_path {
    const struct tb_json_path *parent; /* NULL for the file, whose name is the key */
    const char *key;                   /* NULL for an array's item */
    size_t index;
    json_t *json; /* NULL if it is missing */
} tb_json_path;

static inline tb_json_path tb_json_key(const tb_json_path *object, const char *key)
{
    return (tb_json_path){object, key, 0, json_object_get(object->json, key)};
}

static inline tb_json_path tb_json_item(const tb_json_path *array, size_t index)
{
    return (tb_json_path){array, NULL, index, json_array_get(array->json, index)};
}

/* Report an error, or add a note to `results`, with the path in front of the message. */
clblas_status tb_json_fail(const tb_json_path *path, const char *format, ...) TB_PRINTF(2);
clblas_status tb_json_note(tb_results *results, const tb_json_path *path, const char *format, ...)
    TB_PRINTF(3);

/* Fails with "expected WHAT, found ..." unless `holds`. */
clblas_status tb_json_expect(const tb_json_path *path, bool holds, const char *what);

/* Read a string, truncated to fit, or a whole number, which may be in quotes. If the key is missing, the
 * output keeps its value. */
clblas_status tb_read_text(const tb_json_path *object, const char *key, char *text, size_t bytes);
clblas_status tb_read_count(const tb_json_path *object, const char *key, uint64_t *count);

/* Estimates of the memory that parsing a file takes, and that the sections made from it take. */
uint64_t tb_memory_for_json(const char *text, size_t bytes);
uint64_t tb_memory_for_sections(const json_t *document);

/* Fails if a file of this size may not take so much memory. */
clblas_status tb_check_memory(const tb_json_path *file, size_t file_bytes, uint64_t needed);

/* Reads a section's device, run and problem. If this version does not know the problem, *unknown is the key
 * at fault and clblas_last_error() gives the reason. Otherwise *unknown is NULL. */
clblas_status tb_read_header(const tb_json_path *path, tb_section *section, const char **unknown);

/* Checks the range of problems that a section serves, if it has one. */
clblas_status tb_check_range_key(const tb_json_path *section);

/* Checks that "kernel" is a string and "parameters" is an object of integers. */
clblas_status tb_check_entry(const tb_json_path *entry);

/* Reads an entry's config and revision. If this version does not know the config, its family is NULL and
 * clblas_last_error() gives the reason. */
clblas_status tb_read_config(const tb_json_path *entry, const tb_op *op, tb_result *result);
clblas_status tb_read_time(const tb_json_path *entry, double *time_ms);

/* Read a section that CLBlast's tuner wrote, and one that holds a model. */
clblas_status tb_read_clblast(tb_results *results, const tb_json_path *path);
clblas_status tb_read_model(tb_results *results, const tb_json_path *path, const tb_section *header);

/* Whether tb_json_header() writes a key of this name. */
bool tb_is_header_key(const tb_op *op, const char *key);

/* These return NULL, or false, when out of memory. */
json_t *tb_json_text(const char *text);
json_t *tb_json_header(const tb_section *section);
json_t *tb_json_config(const tb_config *config, int revision, const tb_problem *problem);
bool tb_section_add_copy(tb_section *section, const tb_result *result);

void tb_section_close(tb_section *section);

#endif
