#include "tuning/tuner/journal.h"

#include "base/array.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/private_files.h"
#include "results/json.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Equal commands that run at once take a numbered journal each. */
static clblas_status take_file(tb_journal *journal, const char *folder, uint64_t key)
{
    for (unsigned number = 0;; number++) {
        char name[64];
        bool is_taken = false;
        snprintf(name, sizeof name, "journal-%016" PRIx64 "-%u.jsonl", key, number);
        clblas_status status = tb_path_join(journal->path, folder, name);
        if (!status && !(status = tb_shared_file_open(journal->path, &journal->file)))
            status = tb_shared_file_try_lock(journal->file, &is_taken);
        if (is_taken)
            return CLBLAS_SUCCESS;
        tb_shared_file_close(journal->file);
        journal->file = NULL;
        if (status)
            return status;
    }
}

static bool unpack(json_t *json, tb_journal_entry *entry)
{
    json_int_t shape = 0;
    *entry = (tb_journal_entry){0};
    bool is_whole = json && !json_unpack(json, "{sI ss sF sF sF s?s}", "shape", &shape, "config",
                                         &entry->config, "ms", &entry->ms, "when", &entry->when, "seconds",
                                         &entry->seconds, "failure", &entry->failure);
    entry->shape = (uint64_t)shape;
    return is_whole;
}

static bool keep_line(tb_journal *journal, const char *line)
{
    tb_journal_entry entry;
    json_t *json = json_loads(line, 0, NULL);
    bool is_kept = unpack(json, &entry) && !json_array_append(journal->earlier, json);
    json_decref(json);
    return is_kept;
}

bool tb_journal_earlier(const tb_journal *journal, size_t index, tb_journal_entry *entry)
{
    return unpack(json_array_get(journal->earlier, index), entry);
}

bool tb_journal_find(const tb_journal *journal, uint64_t shape, tb_journal_entry *entry)
{
    for (size_t i = 0; i < json_array_size(journal->earlier); i++)
        if ((uint64_t)json_integer_value(json_object_get(json_array_get(journal->earlier, i), "shape")) ==
            shape)
            return tb_journal_earlier(journal, i, entry);
    return false;
}

clblas_status tb_journal_open(tb_journal *journal, uint64_t key)
{
    char folder[TB_PATH_BYTES];
    if (!tb_user_folder(TB_USER_CACHE, folder))
        return tb_fail(CLBLAS_BAD_FILE, "neither XDG_CACHE_HOME nor " TB_HOME_VARIABLE " is set");
    clblas_status status = tb_private_folder_make(folder);
    if (!status)
        status = take_file(journal, folder, key);
    if (status || (status = tb_shared_file_size(journal->file, &journal->bytes)))
        return status;
    char *text = tb_allocate(journal->bytes + 1, 1), *line = text;
    status = tb_shared_file_read(journal->file, 0, text, journal->bytes);
    journal->earlier = json_array();
    for (char *end; !status && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!keep_line(journal, line))
            break;
    }
    if (!status) {
        /* A full disk or a kill can leave half a line. */
        journal->bytes = (uint64_t)(line - text);
        status = tb_shared_file_truncate(journal->file, journal->bytes);
    }
    free(text);
    return status;
}

clblas_status tb_journal_add(tb_journal *journal, const tb_journal_entry *entry)
{
    if (!journal->file)
        return CLBLAS_SUCCESS;
    json_t *json =
        json_pack("{sI ss sf sf sf ss*}", "shape", (json_int_t)entry->shape, "config", entry->config, "ms",
                  entry->ms, "when", entry->when, "seconds", entry->seconds, "failure", entry->failure);
    char *line = json ? tb_json_print(json, JSON_COMPACT, "\n") : NULL;
    json_decref(json);
    if (!line)
        return tb_out_of_memory();
    clblas_status status = tb_shared_file_write(journal->file, journal->bytes, line, strlen(line));
    journal->bytes += status ? 0 : strlen(line);
    free(line);
    return status;
}

void tb_journal_close(tb_journal *journal, bool is_finished)
{
    if (journal->file && (is_finished || !journal->bytes))
        tb_file_remove(journal->path);
    tb_shared_file_close(journal->file);
    json_decref(journal->earlier);
    *journal = (tb_journal){0};
}
