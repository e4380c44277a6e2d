/* The program behind database/regenerate. Nothing is written until every file has been read. */
#include "base/array.h"
#include "database/generator/emit.h"
#include "database/generator/review.h"
#include "platform/commands/this_process.h"
#include "platform/files.h"
#include "tuning/cli/cli.h"
#include "tuning/util/memory.h"

typedef struct {
    const char *results, *output;
    bool check, force;
} settings;

typedef struct {
    const settings *settings;
    tb_source_file *files;
    size_t file_count, changes;
} output;

static void print_notes(const tb_results *results)
{
    for (size_t i = 0; i < results->note_count; i++)
        tb_print(stderr, "note: %s\n", results->notes[i]);
}

static clblas_status add_file(const char *path, void *catalog)
{
    tb_results results = {0};
    clblas_status status = tb_results_read(&results, path);
    if (!status) {
        print_notes(&results);
        status = tb_catalog_add(catalog, &results);
    }
    tb_results_close(&results);
    return status;
}

static void drop_unsearched(tb_results *added, const char *name)
{
    size_t dropped = tb_drop_unsearched(added);
    if (dropped)
        tb_print(stdout,
                 "%s: left out %zu shape%s for which it has only the library's own choice, unsearched\n",
                 name, dropped, dropped == 1 ? "" : "s");
}

static clblas_status save(const tb_results *added, const char *name, const settings *s)
{
    char path[TB_PATH_BYTES];
    clblas_status status = tb_results_save_in(added, s->results, path);
    if (!status && path[0])
        tb_print(stdout, "added %s as %s\n", name, path);
    if (!status && !path[0]) {
        print_notes(added);
        tb_print(stdout, "skipped %s: it holds nothing to keep\n", name);
    }
    return status;
}

static clblas_status review(const tb_results *added, size_t count, const settings *s)
{
    tb_results database = {0};
    clblas_status status =
        tb_path_exists(s->results) ? tb_results_read(&database, s->results) : CLBLAS_SUCCESS;
    size_t thin = status ? 0 : tb_review(&database, added, count);
    tb_results_close(&database);
    fflush(stdout);
    if (thin && !s->force)
        return tb_fail(
            CLBLAS_BAD_FILE,
            "%zu thorough result%s would give way to a thin one, so nothing was added. Tune for longer, "
            "or give --force",
            thin, thin == 1 ? "" : "s");
    return status;
}

static clblas_status add_contributions(char **paths, size_t count, const settings *s)
{
    tb_results *added = tb_allocate(count, sizeof *added);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < count && !status; i++) {
        status = tb_results_read(&added[i], paths[i]);
        if (!status && added[i].is_newer)
            status = tb_fail(CLBLAS_BAD_FILE, "%s: tuneblas_format: newer than this version's %d", paths[i],
                             TB_RESULTS_FORMAT);
        if (!status && !s->force)
            drop_unsearched(&added[i], paths[i]);
    }
    if (!status)
        status = review(added, count, s);
    if (!status && !s->check)
        status = tb_folder_make(s->results);
    for (size_t i = 0; i < count; i++) {
        if (!status && !s->check)
            status = save(&added[i], paths[i], s);
        tb_results_close(&added[i]);
    }
    free(added);
    return status;
}

static clblas_status generate(output *o)
{
    tb_catalog catalog = {0};
    clblas_status status = tb_folder_visit(o->settings->results, ".json", add_file, &catalog);
    if (!status)
        status = tb_emit_files(&catalog, &o->files, &o->file_count);
    tb_catalog_close(&catalog);
    return status;
}

static bool file_starts_with(const char *path, const char *text, size_t bytes)
{
    char *old;
    size_t old_bytes;
    bool same =
        !tb_file_read(path, &old, &old_bytes) && old_bytes + 1 >= bytes && memcmp(old, text, bytes) == 0;
    free(old);
    return same;
}

/* Writes the file, or removes it if `file` is NULL. */
static clblas_status change(output *o, const char *path, const tb_source_file *file)
{
    if (o->settings->check)
        return tb_fail(CLBLAS_BAD_FILE, "%s does not match %s: run database/regenerate", path,
                       o->settings->results);
    o->changes++;
    clblas_status status = file ? tb_folder_make(o->settings->output) : tb_file_remove(path);
    if (!status && file)
        status = tb_file_write(path, file->text, file->bytes);
    if (!status)
        tb_print(stdout, file ? "wrote %s\n" : "removed %s\n", path);
    return status;
}

/* The folder may hold other C files, which stay. */
static clblas_status remove_if_stale(const char *path, void *context)
{
    output *o = context;
    for (size_t i = 0; i < o->file_count; i++)
        if (strcmp(tb_path_name(path), o->files[i].name) == 0)
            return CLBLAS_SUCCESS;
    bool is_generated = file_starts_with(path, TB_GENERATED_BANNER, strlen(TB_GENERATED_BANNER));
    return is_generated ? change(o, path, NULL) : CLBLAS_SUCCESS;
}

/* An unchanged file keeps its date, so that make has nothing to do. */
static clblas_status publish(output *o)
{
    const char *folder = o->settings->output;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < o->file_count && !status; i++) {
        char path[TB_PATH_BYTES];
        const tb_source_file *file = &o->files[i];
        status = tb_path_join(path, folder, file->name);
        /* Both texts end with a NUL, so including it compares them whole. */
        if (!status && !file_starts_with(path, file->text, file->bytes + 1))
            status = change(o, path, file);
    }
    if (!status && tb_path_exists(folder))
        status = tb_folder_visit(folder, ".c", remove_if_stale, o);
    if (!status && o->changes == 0)
        tb_print(stdout, "%s is up to date\n", folder);
    return status;
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    settings s = {"database/results", "database/generated", false, false};
    tb_cli cli = {.name = "database/regenerate",
                  .operands = "[FILE...]",
                  .summary =
                      "Adds result files to the database, then rewrites its C tables. Run make afterwards.",
                  .example = "database/regenerate tuneblas_xgemm_32.json"};
    tb_cli_text(&cli, "results", "FOLDER", &s.results, "the database's result files (database/results)");
    tb_cli_text(&cli, "output", "FOLDER", &s.output, "where the C files go (database/generated)");
    tb_cli_switch(&cli, "check", &s.check,
                  "write nothing: say what the files would displace, or whether the tables are out of date");
    tb_cli_switch(&cli, "force", &s.force, "add thin searches too, even in place of thorough ones");
    int first = tb_cli_parse(&cli, argc, argv);

    output o = {.settings = &s};
    clblas_status status =
        first < argc ? add_contributions(argv + first, (size_t)(argc - first), &s) : CLBLAS_SUCCESS;
    if (!status && s.check && first < argc) {
        puts("the files can be added");
        return TB_EXIT_OK;
    }
    if (!status)
        status = generate(&o);
    if (!status)
        status = publish(&o);
    for (size_t i = 0; i < o.file_count; i++) {
        free(o.files[i].name);
        free(o.files[i].text);
    }
    free(o.files);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
