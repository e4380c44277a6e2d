/* The tables that database/regenerate writes. They name operations, fields and configs in strings, so they
 * still compile, and are safe to use, after a family has changed. */
#ifndef TB_BUILTIN_H
#define TB_BUILTIN_H

#include "select/catalog.h"

typedef struct {
    size_t config;
    int revision;
    float cost[TB_COST_TERMS];
    int price_percent;
} tb_builtin_member;

/* The compiled form of a tb_result_table. Lists of strings end with NULL. */
typedef struct {
    const char *device, *architecture;
    tb_provenance provenance;
    const char *operation;
    uint64_t precision;
    const char *const *configs; /* "FAMILY NAME=VALUE ..." */
    const char *const *fields;  /* the columns of `rows`; other fields have their `absent` value */
    const uint64_t *rows;       /* each: the fields' values, a count, and that many indices of configs */
    size_t row_count;
    const char *const *files; /* if not NULL, each row ends with the index of the file that it came from */
    const char *model_file;
    const tb_builtin_member *pool; /* NULL if there is no model */
    size_t pool_count;
    const char *const *features;
    const int16_t *forest;
    size_t node_count;
} tb_builtin_table;

/* Ends with NULL. The build makes this list, with cmake/list_tables.cmake. */
extern const tb_builtin_table *const tb_builtin_tables[];

/* Adds a compiled table, without any fields, configs or model that this version does not know. */
clblas_status tb_catalog_add_builtin(tb_catalog *catalog, const tb_builtin_table *builtin);

#endif
