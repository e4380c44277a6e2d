/* A process appends a row for each problem at its first call, and from then on overwrites that row's count in
 * place. The file is thus complete however the process ends, and processes never write each other's bytes. */
#include "api/record.h"

#include "api/record_file.h"
#include "base/array.h"
#include "base/hash_map.h"
#include "base/options.h"
#include "platform/mutex.h"

#include <stdio.h>

typedef struct {
    uint64_t count, position; /* of the count, in the file */
} row;

static tb_mutex lock = TB_MUTEX_INITIALIZER;
static struct {
    unsigned revision; /* of the option, when the file was opened */
    char path[TB_OPTION_BYTES];
    tb_record_file recording; /* closed after a failure */
    row *rows;
    size_t row_count;
    tb_hash_map row_of; /* a problem's hash -> its index in `rows` */
} record;

static void close_record(void)
{
    tb_record_file_close(&record.recording);
    tb_hash_map_close(&record.row_of);
    free(record.rows);
    record.rows = NULL;
    record.row_count = 0;
}

static clblas_status follow_option(void)
{
    unsigned revision = tb_option_revision(TB_OPTION_RECORD);
    if (record.path[0] && record.revision == revision)
        return CLBLAS_SUCCESS;
    record.revision = revision;
    close_record();
    if (!tb_option_text(TB_OPTION_RECORD, record.path))
        return CLBLAS_SUCCESS;
    return tb_record_file_open(&record.recording, record.path);
}

static clblas_status count_call(const tb_problem *problem)
{
    uint64_t key =
        tb_hash(problem->field, problem->op->field_count * sizeof problem->field[0], (uintptr_t)problem->op);
    size_t index = record.row_count;
    if (tb_hash_map_get(&record.row_of, key, &index))
        return tb_record_file_set_count(&record.recording, record.rows[index].position,
                                        ++record.rows[index].count);
    row *added = TB_TRY_APPEND(record.rows, record.row_count);
    if (!added || !tb_hash_map_try_put(&record.row_of, key, index))
        return tb_out_of_memory();
    added->count = 1;
    return tb_record_file_append(&record.recording, problem, &added->position);
}

void tb_record(const tb_problem *problem)
{
    tb_mutex_lock(&lock);
    if (follow_option() || (record.recording.file && count_call(problem))) {
        fprintf(stderr, "tuneblas: TUNEBLAS_RECORD is not recording: %s\n", clblas_last_error());
        close_record();
    }
    tb_mutex_unlock(&lock);
}
