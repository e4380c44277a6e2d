/* The catalogs that selection draws on. */
#ifndef TB_SOURCES_H
#define TB_SOURCES_H

#include "select/catalog.h"
#include "select/select.h"

/* In the order of their rank. */
typedef enum { TB_FROM_CALLS, TB_FROM_VARIABLE, TB_FROM_STORE, TB_FROM_BUILTIN, TB_CATALOG_COUNT } tb_origin;

/* Text for messages, indexed by tb_origin and by tb_provenance. */
extern const char *const tb_origin_names[], *const tb_provenance_notes[];

typedef struct {
    const tb_catalog *catalogs[TB_CATALOG_COUNT]; /* sorted; NULL where one is disabled */
} tb_sources;

/* Like tb_select(), but from the given catalogs. */
size_t tb_select_from(const tb_sources *sources, const tb_request *request, tb_choice *choices, size_t most);

/* Locks the process's catalogs and returns them. The built-in one then holds the tables for this device and
 * architecture that may serve the problem, or all of them if `problem` is NULL. */
void tb_sources_lock(const tb_device *device, const tb_problem *problem, tb_sources *sources);
void tb_sources_unlock(void);

/* A separate copy of the user's store, for the caller to close. Bad files are skipped. */
tb_catalog tb_sources_read_store(void);

/* While locked: what was skipped or stale in the store and in TUNEBLAS_RESULTS, or NULL after the last. */
const char *tb_sources_note(size_t index);

/* Adds to the results that the program has loaded, and takes ownership of the models in `results`. */
clblas_status tb_sources_add(tb_results *results);

#endif
