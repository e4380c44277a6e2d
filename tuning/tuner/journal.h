/* The journal: a line for each finished trial, from which an interrupted command resumes. */
#ifndef TB_JOURNAL_H
#define TB_JOURNAL_H

#include "platform/files.h"
#include "platform/shared_file.h"

#include <jansson.h>

/* Starts zeroed, which is a journal that keeps nothing. */
typedef struct {
    tb_shared_file *file;
    uint64_t bytes;
    json_t *earlier; /* the entries that earlier runs left */
    char path[TB_PATH_BYTES];
} tb_journal;

typedef struct {
    uint64_t shape;     /* a key for the phase and the problem */
    const char *config; /* as tb_config_parse() takes it */
    double ms, when, seconds;
    const char *failure; /* or NULL */
} tb_journal_entry;

/* Opens the journal of the command that `key` stands for. A journal belongs to one running tuner at a time.
 */
clblas_status tb_journal_open(tb_journal *journal, uint64_t key);

/* Gives an entry that an earlier run left, which is valid until the journal is closed. False past the last.
 */
bool tb_journal_earlier(const tb_journal *journal, size_t index, tb_journal_entry *entry);

/* The same for the first entry with this key. False if there is none. */
bool tb_journal_find(const tb_journal *journal, uint64_t shape, tb_journal_entry *entry);

clblas_status tb_journal_add(tb_journal *journal, const tb_journal_entry *entry);

/* A finished run's journal is deleted, and so is an empty one. */
void tb_journal_close(tb_journal *journal, bool is_finished);

#endif
