/* Results arranged for lookup. The user's files and the built-in tables both end up in this form. */
#ifndef TB_CATALOG_H
#define TB_CATALOG_H

#include "results/range.h"

typedef enum {
    TB_PROVENANCE_CURRENT,
    TB_PROVENANCE_OUTDATED, /* measured on an older revision of its family */
    TB_PROVENANCE_IMPORTED
} tb_provenance;

typedef struct {
    tb_problem problem;
    size_t first_config, config_count; /* in its table's configs, best first */
    const char *file;                  /* that it came from, or NULL */
    size_t range;                      /* in its table's ranges, counted from 1; or 0 if it has none */
    /* These rank several entries for the same problem. */
    bool is_surveyed;
    char utc[TB_UTC_BYTES];
    double time_ms;
} tb_table_entry;

/* The results for one operation and type on one device. */
typedef struct {
    char device[TB_NAME_BYTES], architecture[TB_NAME_BYTES];
    tb_provenance provenance;
    tb_problem kind;
    tb_table_entry *entries;
    size_t entry_count;
    bool is_sorted;
    tb_config *configs;
    size_t config_count;
    tb_range *ranges;
    size_t range_count;
    tb_model *model; /* the newest, or NULL */
    const char *model_file;
    char model_utc[TB_UTC_BYTES];
    size_t previous; /* the table before this one in its bucket, counted from 1 */
} tb_result_table;

enum { TB_CATALOG_BUCKETS = 256 };

/* Starts zeroed. */
typedef struct {
    tb_result_table *tables;
    size_t table_count;
    char **files; /* the names that its entries point to, unless they are compiled in */
    size_t file_count;
    size_t buckets[TB_CATALOG_BUCKETS]; /* indexed by a hash of the device's key: the last table added,
                                           counted from 1 */
} tb_catalog;

void tb_catalog_close(tb_catalog *catalog);

/* For a section that has a usable result. */
tb_provenance tb_section_provenance(const tb_section *section);

/* Copies each section's shortlist, and takes ownership of the models in `results`. */
clblas_status tb_catalog_add(tb_catalog *catalog, tb_results *results);

/* Finds or adds a table; NULL when out of memory. */
tb_result_table *tb_catalog_table(tb_catalog *catalog, const char *device, const char *architecture,
                                  tb_provenance provenance, const tb_problem *kind);

/* Adds an entry, then a config to the last entry. NULL, or false, when out of memory. */
tb_table_entry *tb_result_table_add_entry(tb_result_table *table, const tb_problem *problem);
bool tb_result_table_add_config(tb_result_table *table, const tb_config *config);

/* Call this after adding and before looking up. Entries for the same problem become adjacent, best first: a
 * search's result before a model's measurement, then the newer before the older. */
void tb_catalog_sort(tb_catalog *catalog);

/* The index of the first entry for this very problem, or entry_count. */
size_t tb_result_table_find(const tb_result_table *table, const tb_problem *problem);

bool tb_result_table_is_of_architecture(const tb_result_table *table, const char *architecture);

/* Whether the field is an option that hardly affects the best config, such as a bias. */
bool tb_is_minor_variant(const tb_field *field);

/* The problem without such options. False if it has none. */
bool tb_problem_without_minor_variants(const tb_problem *problem, tb_problem *plain);

/* The problem in another type of the same size and accumulator, as bf16 is to fp16 and e5m2 to e4m3, which
 * run at the same speed. False if there is no such type. */
bool tb_problem_in_similar_type(const tb_problem *problem, tb_problem *similar);

/* Whether a table's results serve that type too: they have a model, or are for one of the many mixes of
 * types. */
bool tb_result_table_serves_similar_type(const tb_result_table *table);

#endif
