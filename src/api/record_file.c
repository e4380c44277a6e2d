#include "api/record_file.h"

#include "base/array.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* A count is padded to a fixed width, so that it can be overwritten in place. */
enum { COUNT_WIDTH = 12, LINE_BYTES = 16384, NAME_BYTES = 128 };

static const char FIRST_COLUMN[] = "operation,", LAST_COLUMN[] = "count";

static bool has_column(const char *columns, const char *name)
{
    size_t length = strlen(name);
    for (; *columns; columns = strchr(columns, ',') + 1)
        if (!strncmp(columns, name, length) && columns[length] == ',')
            return true;
    return false;
}

/* A field that does not fit the line gets no column, and is written in the first cell instead. */
static void make_header(char header[LINE_BYTES])
{
    snprintf(header, LINE_BYTES, "%s", FIRST_COLUMN);
    for (size_t i = 0; i < tb_op_count; i++)
        for (size_t j = 0; j < tb_ops[i]->field_count && strlen(header) < LINE_BYTES / 2; j++)
            if (!has_column(header, tb_ops[i]->fields[j].name))
                tb_append(header, LINE_BYTES, "%s,", tb_ops[i]->fields[j].name);
    tb_append(header, LINE_BYTES, "%s\n", LAST_COLUMN);
}

/* The caller holds the lock. */
static clblas_status append_text(const tb_shared_file *file, uint64_t end, const char *text)
{
    clblas_status status = tb_shared_file_write(file, end, text, strlen(text));
    if (status)
        tb_shared_file_truncate(file, end);
    return status;
}

/* A spreadsheet may have saved the file with a byte-order mark and CRLF. */
static clblas_status parse_header(tb_record_file *recording, const char *path, char *text)
{
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    text[strcspn(text, "\r\n")] = '\0';
    const char *last_comma = strrchr(text, ',');
    if (strncmp(text, FIRST_COLUMN, strlen(FIRST_COLUMN)) != 0 || strcmp(last_comma + 1, LAST_COLUMN) != 0)
        return tb_fail(CLBLAS_BAD_FILE, "%s: it does not have a recording's header; name a new file", path);
    text += strlen(FIRST_COLUMN);
    size_t length = (size_t)(last_comma + 1 - text);
    recording->columns = calloc(length + 1, 1);
    if (!recording->columns)
        return tb_out_of_memory();
    memcpy(recording->columns, text, length);
    return CLBLAS_SUCCESS;
}

static clblas_status read_or_write_header(tb_record_file *recording, const char *path)
{
    char header[LINE_BYTES] = "", last = '\n';
    uint64_t end = 0;
    clblas_status status = tb_shared_file_size(recording->file, &end);
    if (!status && !end) {
        make_header(header);
        status = append_text(recording->file, 0, header);
    } else if (!status && !(status = tb_shared_file_read(recording->file, 0, header, LINE_BYTES - 1))) {
        status = tb_shared_file_read(recording->file, end - 1, &last, 1);
    }
    if (!status)
        status = parse_header(recording, path, header);
    return status || last == '\n' ? status : append_text(recording->file, end, "\n");
}

clblas_status tb_record_file_open(tb_record_file *recording, const char *path)
{
    clblas_status status = tb_shared_file_open(path, &recording->file);
    if (status || (status = tb_shared_file_lock(recording->file, TB_LOCK_EXCLUSIVE)))
        return status;
    status = read_or_write_header(recording, path);
    tb_shared_file_unlock(recording->file);
    return status;
}

void tb_record_file_close(tb_record_file *recording)
{
    tb_shared_file_close(recording->file);
    free(recording->columns);
    *recording = (tb_record_file){0};
}

/* A call that uses none of its operation's newer options gets the row that it always got. A routine's
 * fields are always written, since a command may start from another routine's. */
static bool may_be_left_out(const tb_problem *problem, size_t index)
{
    const tb_field *field = &problem->op->fields[index];
    return field->role != TB_FIELD_SIZE && problem->field[index] == field->absent && !problem->op->routines;
}

/* Writes a row up to its count. */
static void format_row(const char *columns, const tb_problem *problem, char line[LINE_BYTES])
{
    const tb_op *op = problem->op;
    snprintf(line, LINE_BYTES, "%s", op->name);
    for (size_t i = 0; i < op->field_count; i++)
        if (!has_column(columns, op->fields[i].name) && !may_be_left_out(problem, i))
            tb_append(line, LINE_BYTES, " %s=%" PRIu64, op->fields[i].name, problem->field[i]);
    tb_append(line, LINE_BYTES, ",");
    for (; *columns; columns = strchr(columns, ',') + 1) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(columns, ","), columns);
        int field = tb_op_field(op, name);
        if (field >= 0)
            tb_append(line, LINE_BYTES, "%" PRIu64, problem->field[field]);
        tb_append(line, LINE_BYTES, ",");
    }
}

clblas_status tb_record_file_append(const tb_record_file *recording, const tb_problem *problem,
                                    uint64_t *position)
{
    char line[LINE_BYTES];
    format_row(recording->columns, problem, line);
    size_t before_count = strlen(line);
    tb_append(line, sizeof line, "%*d\n", COUNT_WIDTH, 1);
    clblas_status status = tb_shared_file_lock(recording->file, TB_LOCK_EXCLUSIVE);
    if (status)
        return status;
    uint64_t end = 0;
    if (!(status = tb_shared_file_size(recording->file, &end)))
        status = append_text(recording->file, end, line);
    tb_shared_file_unlock(recording->file);
    *position = end + before_count;
    return status;
}

clblas_status tb_record_file_set_count(const tb_record_file *recording, uint64_t position, uint64_t count)
{
    char digits[2 * COUNT_WIDTH];
    snprintf(digits, sizeof digits, "%*" PRIu64, COUNT_WIDTH, count);
    return tb_shared_file_write(recording->file, position, digits, COUNT_WIDTH);
}
