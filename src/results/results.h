/* Result files in memory. docs/database.md describes the format.
 *
 * Every `extra` is NULL or an owned JSON object whose keys are written beside the format's own. After
 * reading it holds the keys that the format does not know, which thus survive rewriting. */
#ifndef TB_RESULTS_H
#define TB_RESULTS_H

#include "platform/clock.h"
#include "results/identity.h"
#include "results/model.h"

#include <jansson.h>

enum { TB_RESULTS_FORMAT = 1, TB_RUN_ID_BYTES = 40 };

/* Identifies a tuning run. Times are comparable only between results with the same id. */
typedef struct {
    char id[TB_RUN_ID_BYTES];
    char utc[TB_UTC_BYTES];
} tb_stamp;

typedef struct {
    tb_config
        config;   /* a stale entry, which this version does not know, has no family; `extra` holds its JSON */
    int revision; /* of the family, when it was measured */
    double time_ms;
    size_t scratch_bytes; /* what its plan needs */
    char *failure;        /* NULL, or why it has no time */
    bool is_outside_pool; /* measured for a model but not in its pool, so never selected */
    int price_percent;    /* of a pool member; see model.h */
    json_t *extra;
} tb_result;

typedef enum {
    TB_SECTION_TUNED,    /* written by a tuner */
    TB_SECTION_SURVEYED, /* a row of a model's measurements */
    TB_SECTION_IMPORTED, /* written by CLBlast; its configs need tb_config_make_legal() */
    TB_SECTION_STALE     /* its problem is unknown to this version; `extra` holds all its JSON */
} tb_section_kind;

/* One problem on one device in one run. */
typedef struct {
    tb_section_kind kind;
    tb_device device;
    tb_problem problem;
    tb_stamp stamp;
    tb_result *results; /* in the order of their trials, failures among them */
    size_t result_count;
    json_t *extra;
    const char *file; /* that it was read from, or NULL; one of its results' `files` */
} tb_section;

/* A model, whose measurements are among the sections. */
typedef struct {
    tb_device device;
    tb_stamp stamp;
    tb_model *model;  /* NULL if it does not match this version's features and families */
    json_t *json;     /* the whole section */
    const char *file; /* as in tb_section */
} tb_model_section;

/* Starts zeroed. */
typedef struct {
    tb_section *sections;
    size_t section_count;
    tb_model_section *models;
    size_t model_count;
    char **notes; /* what was stale or skipped, as printable lines that name the file */
    size_t note_count;
    char **files; /* that were read */
    size_t file_count;
    bool is_newer; /* a section has a newer format, so these results cannot be written back */
    json_t *extra; /* top-level keys other than "sections" */
} tb_results;

void tb_results_close(tb_results *results);

/* A new id, and the present time. */
void tb_stamp_now(tb_stamp *stamp);

/* These return NULL when out of memory. The pointer is valid until the same array grows again. */
tb_section *tb_results_add(tb_results *results, const tb_device *device, const tb_problem *problem,
                           const tb_stamp *stamp);
tb_section *tb_results_add_copy(tb_results *results, const tb_section *section);
/* Sets the revision, and the scratch bytes from the config's plan. */
tb_result *tb_section_add(tb_section *section, const tb_config *config, double time_ms);
tb_result *tb_section_add_failure(tb_section *section, const tb_config *config, const char *reason);

/* Adds a model from other results, by reading its JSON again. */
clblas_status tb_results_add_model(tb_results *results, const tb_model_section *model);

/* Sets a key in an `extra`, creating the object if needed. Takes ownership of `value`, even on failure. */
bool tb_extra_set(json_t **extra, const char *key, json_t *value);

/* Neither stale nor failed. */
static inline bool tb_result_is_usable(const tb_result *result)
{
    return result->config.family && !result->failure;
}

/* The fastest usable result, or the earlier one in a tie. NULL if there is none. */
const tb_result *tb_section_best(const tb_section *section);

/* How many configs the search tried, which is more than the section holds if it is a shortlist. */
size_t tb_section_trials(const tb_section *section);
bool tb_section_set_trials(tb_section *section, size_t trials); /* false when out of memory */

/* Gives the indices of the results worth keeping, fastest first, and returns how many: the three fastest, and
 * those that need less scratch than all faster ones, down to the one that needs least. */
enum { TB_MAX_SHORTLIST = 8 };
size_t tb_section_shortlist(const tb_section *section, size_t shortlist[TB_MAX_SHORTLIST]);

/* These add the contents of a file, of each *.json in a folder, or of a buffer. An error names the file and
 * the field, and after one `results` may only be closed. */
clblas_status tb_results_read(tb_results *results, const char *path);
clblas_status tb_results_parse(tb_results *results, const char *name, const void *json, size_t bytes);

/* A single section is written as one object, and several as {"sections": [...]}. *text is malloc'd. */
clblas_status tb_results_text(const tb_results *results, char **text);
clblas_status tb_results_write(const tb_results *results, const char *path);

/* The user's store, which may not exist yet. False if no variable tells where it is. */
bool tb_store_folder(char folder[TB_PATH_BYTES]);

/* Writes each section's shortlist, and the models with their measurements, to a file in `folder` that is
 * named by device and content. `path` gets that name, or is empty if there was nothing to keep. */
clblas_status tb_results_save_in(const tb_results *results, const char *folder, char path[TB_PATH_BYTES]);

/* The same, into the user's store. A process that has read the store already does not read it again. */
clblas_status tb_store_add(const tb_results *results, char path[TB_PATH_BYTES]);

/* Moves a config to a near one that is legal here. False if there is none. */
bool tb_config_make_legal(tb_config *config, const tb_device *device, const tb_problem *problem);

#endif
