/* The process's catalogs: read at first use, and again when the options that name them change. */
#include "select/sources.h"

#include "base/array.h"
#include "base/options.h"
#include "base/text.h"
#include "select/builtin.h"

#include <stdio.h>

/* A catalog read from the user's files. A bad file is skipped with a note. */
typedef struct {
    tb_catalog catalog;
    char paths[TB_PATH_BYTES]; /* what it was read from */
    unsigned revision;         /* of the option that named them */
    char **notes;
    size_t note_count;
} user_files;

static struct {
    tb_mutex lock;
    tb_catalog loaded, builtin;
    user_files variable, store;
    bool uses_builtin;
    uint64_t epoch;  /* the tb_settings_epoch() when the options were last read; 0 before that */
    bool *has_table; /* for each built-in table, whether it is in the catalog */
} state = {.lock = TB_MUTEX_INITIALIZER};

static void add_note(user_files *files, const char *prefix, const char *text)
{
    tb_log("%s%s", prefix, text);
    char **note = TB_TRY_APPEND(files->notes, files->note_count);
    if (note && !(*note = tb_try_format("%s%s", prefix, text)))
        files->note_count--;
}

static void free_notes(user_files *files)
{
    for (size_t i = 0; i < files->note_count; i++)
        free(files->notes[i]);
    free((void *)files->notes);
}

static clblas_status add_or_skip(const char *path, void *context)
{
    user_files *files = context;
    tb_results results = {0};
    if (tb_results_read(&results, path) || tb_catalog_add(&files->catalog, &results))
        add_note(files, "skipped ", clblas_last_error());
    else
        for (size_t i = 0; i < results.note_count; i++)
            add_note(files, "", results.notes[i]);
    tb_results_close(&results);
    return CLBLAS_SUCCESS;
}

static void add_path(user_files *files, const char *path)
{
    if (!tb_path_is_folder(path))
        add_or_skip(path, files);
    else if (tb_folder_visit(path, ".json", add_or_skip, files))
        add_note(files, "skipped ", clblas_last_error());
}

/* If `files` was read from other paths than these, or its option has been set since, empties it and returns
 * true. */
static bool reset_if_changed(user_files *files, tb_option option, const char paths[TB_PATH_BYTES])
{
    unsigned revision = tb_option_revision(option);
    if (strcmp(files->paths, paths) == 0 && files->revision == revision)
        return false;
    tb_catalog_close(&files->catalog);
    free_notes(files);
    *files = (user_files){.revision = revision};
    snprintf(files->paths, sizeof files->paths, "%s", paths);
    return true;
}

static bool find_store(char folder[TB_PATH_BYTES])
{
    return !tb_option_disables("store") && tb_store_folder(folder) && tb_path_exists(folder);
}

tb_catalog tb_sources_read_store(void)
{
    user_files files = {0};
    if (find_store(files.paths))
        add_path(&files, files.paths);
    free_notes(&files);
    return files.catalog;
}

static void read_options(void)
{
    char paths[TB_PATH_BYTES];
    tb_option_text(TB_OPTION_RESULTS, paths);
    if (reset_if_changed(&state.variable, TB_OPTION_RESULTS, paths))
        for (char *path, *rest = paths; (path = tb_next_word(&rest, TB_PATH_LIST_SEPARATOR));)
            add_path(&state.variable, path);
    if (!find_store(paths))
        paths[0] = '\0';
    if (reset_if_changed(&state.store, TB_OPTION_STORE, paths) && paths[0])
        add_path(&state.store, paths);
    state.uses_builtin = !tb_option_disables("builtin");
}

/* Indexing a table can take a millisecond, so a process's first call indexes only those of its type. */
static bool may_serve(const tb_builtin_table *builtin, const tb_problem *problem)
{
    tb_problem similar;
    return strcmp(builtin->operation, problem->op->name) == 0 &&
           (builtin->precision == problem->field[TB_PRECISION] ||
            (tb_problem_in_similar_type(problem, &similar) &&
             builtin->precision == similar.field[TB_PRECISION]));
}

static void add_builtin_tables(const tb_device *device, const tb_problem *problem)
{
    size_t count = 0;
    while (tb_builtin_tables[count])
        count++;
    if (!state.has_table && !(state.has_table = calloc(count + 1, sizeof *state.has_table)))
        return;
    char key[TB_NAME_BYTES], architecture[TB_NAME_BYTES];
    tb_device_key(device, key);
    tb_device_architecture(device, architecture);
    for (size_t i = 0; i < count; i++) {
        const tb_builtin_table *builtin = tb_builtin_tables[i];
        bool is_wanted = strcmp(builtin->device, key) == 0 ||
                         (architecture[0] && strcmp(builtin->architecture, architecture) == 0);
        if (is_wanted && !state.has_table[i] && (!problem || may_serve(builtin, problem)))
            state.has_table[i] = tb_catalog_add_builtin(&state.builtin, builtin) == CLBLAS_SUCCESS;
    }
}

void tb_sources_lock(const tb_device *device, const tb_problem *problem, tb_sources *sources)
{
    tb_mutex_lock(&state.lock);
    uint64_t epoch = tb_settings_epoch();
    if (state.epoch != epoch)
        read_options();
    state.epoch = epoch;
    if (state.uses_builtin)
        add_builtin_tables(device, problem);
    tb_catalog *catalogs[TB_CATALOG_COUNT] = {&state.loaded, &state.variable.catalog, &state.store.catalog,
                                              state.uses_builtin ? &state.builtin : NULL};
    for (size_t i = 0; i < TB_CATALOG_COUNT; i++) {
        if (catalogs[i])
            tb_catalog_sort(catalogs[i]);
        sources->catalogs[i] = catalogs[i];
    }
}

void tb_sources_unlock(void)
{
    tb_mutex_unlock(&state.lock);
}

const char *tb_sources_note(size_t index)
{
    if (index < state.variable.note_count)
        return state.variable.notes[index];
    index -= state.variable.note_count;
    return index < state.store.note_count ? state.store.notes[index] : NULL;
}

size_t tb_select(const tb_request *request, tb_choice *choices, size_t most)
{
    tb_sources sources;
    tb_sources_lock(request->device, request->problem, &sources);
    size_t count = tb_select_from(&sources, request, choices, most);
    tb_sources_unlock();
    return count;
}

clblas_status tb_sources_add(tb_results *results)
{
    for (size_t i = 0; i < results->note_count; i++)
        tb_log("%s", results->notes[i]);
    tb_mutex_lock(&state.lock);
    clblas_status status = tb_catalog_add(&state.loaded, results);
    tb_mutex_unlock(&state.lock);
    tb_settings_changed();
    return status;
}
