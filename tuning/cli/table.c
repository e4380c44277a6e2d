#include "tuning/cli/table.h"

#include "tuning/util/util.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_FILE_MIB = 256, MOST_TITLE_LINES = 100, MOST_COLUMNS = 16384 };

typedef struct {
    const char *path, *key;
    size_t most_rows, line;
    tb_table *table;
    tb_row row;
    clblas_status status;
} reader;

static bool same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t-_");
        b += strspn(b, " \t-_");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static int find_column(const tb_row *header, const char *name)
{
    int column = TB_NO_COLUMN;
    for (size_t i = 0; i < header->cell_count; i++)
        if (same_name(header->cells[i], name))
            column = column == TB_NO_COLUMN ? (int)i : TB_REPEATED_COLUMN;
    return column;
}

int tb_table_column(const tb_table *table, const char *name)
{
    return find_column(&table->header, name);
}

const char *tb_row_cell(const tb_row *row, int column)
{
    return column >= 0 && (size_t)column < row->cell_count ? row->cells[column] : "";
}

static void close_row(tb_row *row)
{
    for (size_t i = 0; i < row->cell_count; i++)
        free(row->cells[i]);
    free((void *)row->cells);
    *row = (tb_row){0};
}

void tb_table_close(tb_table *table)
{
    close_row(&table->header);
    for (size_t i = 0; i < table->row_count; i++)
        close_row(&table->rows[i]);
    free(table->rows);
    *table = (tb_table){0};
}

static void on_cell(void *cell, size_t length, void *context)
{
    reader *r = context;
    const char *text = length ? cell : "";
    /* libcsv trims only cells that are not quoted. */
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (r->row.cell_count < MOST_COLUMNS)
        *TB_APPEND(r->row.cells, r->row.cell_count) = tb_format("%.*s", (int)length, text);
}

static bool same_row(const tb_row *a, const tb_row *b)
{
    bool same = a->cell_count == b->cell_count;
    for (size_t i = 0; same && i < a->cell_count; i++)
        same = !strcmp(a->cells[i], b->cells[i]);
    return same;
}

/* A spreadsheet's errors, such as #N/A and #REF!, start like comments. */
static bool is_comment(const tb_row *row)
{
    const char *cell = row->cells[0];
    bool looks_like_error = !cell[strspn(cell, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?")] && strlen(cell) > 3;
    return cell[0] == '#' && !(looks_like_error && row->cell_count > 1);
}

/* Returns whether the table has taken the row. */
static bool take_row(reader *r, const tb_row *row)
{
    tb_table *table = r->table;
    if (!table->header.cell_count) {
        if (find_column(row, r->key) != TB_NO_COLUMN)
            table->header = *row;
        return table->header.cell_count;
    }
    if (!row->cell_count || is_comment(row) || same_row(row, &table->header))
        return false;
    if (row->cell_count > table->header.cell_count)
        r->status = tb_fail(CLBLAS_BAD_FILE, "%s, line %zu: %zu cells under a header of %zu", r->path,
                            row->line, row->cell_count, table->header.cell_count);
    else if (table->row_count == r->most_rows)
        r->status = tb_fail(CLBLAS_BAD_FILE, "%s: more than the limit of %zu rows", r->path, r->most_rows);
    else
        *TB_APPEND(table->rows, table->row_count) = *row;
    return !r->status;
}

static void on_row(int terminator, void *context)
{
    reader *r = context;
    while (r->row.cell_count && !r->row.cells[r->row.cell_count - 1][0])
        free(r->row.cells[--r->row.cell_count]);
    if (r->status || !take_row(r, &r->row))
        close_row(&r->row);
    r->row = (tb_row){.line = r->line + (terminator != -1)};
}

/* Feeds libcsv a line at a time, because it does not count them. */
static void parse(reader *r, const char *text, unsigned char delimiter)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    r->row.line = 1;
    for (r->line = 1; *text && !r->status; r->line++) {
        if (r->line > MOST_TITLE_LINES && !r->table->header.cell_count)
            break;
        size_t length = strcspn(text, "\r\n");
        csv_parse(&parser, text, length, on_cell, on_row, r);
        csv_parse(&parser, "\n", 1, on_cell, on_row, r);
        text += length + (strncmp(text + length, "\r\n", 2) ? text[length] != '\0' : 2);
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (!r->status && csv_fini(&parser, on_cell, on_row, r) && r->table->header.cell_count)
        r->status = tb_fail(CLBLAS_BAD_FILE, "%s, line %zu: a quote is never closed", r->path, r->row.line);
    close_row(&r->row);
    csv_free(&parser);
}

/* Pages of the buffer that the file does not reach are never touched, and cost nothing. */
static clblas_status read_text(const char *path, char **text)
{
    const size_t most = (size_t)MOST_FILE_MIB << 20;
    FILE *file = fopen(path, "rb");
    if (!file)
        return tb_fail(CLBLAS_BAD_FILE, "%s: %s", path, strerror(errno));
    *text = tb_allocate(most + 2, 1);
    size_t length = fread(*text, 1, most + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return tb_fail(CLBLAS_BAD_FILE, "%s: %s", path, strerror(error));
    if (length > most)
        return tb_fail(CLBLAS_BAD_FILE, "%s: larger than the limit of %d MiB", path, MOST_FILE_MIB);
    if (strlen(*text) < length)
        return tb_fail(CLBLAS_BAD_FILE, "%s: not UTF-8 text (UTF-16, or a workbook?): save it as CSV UTF-8",
                       path);
    return CLBLAS_SUCCESS;
}

clblas_status tb_table_read(const char *path, const char *key, size_t most_rows, tb_table *table)
{
    char *text = NULL;
    *table = (tb_table){0};
    reader r = {path, key, most_rows, .table = table, .status = read_text(path, &text)};
    for (const char *delimiter = ",;\t"; text && *delimiter && !r.status && !table->header.cell_count;
         delimiter++)
        parse(&r, strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3, (unsigned char)*delimiter);
    free(text);
    if (!r.status && !table->header.cell_count)
        r.status =
            tb_fail(CLBLAS_BAD_FILE,
                    "%s: no header row has a column \"%s\", between commas, semicolons or tabs", path, key);
    if (r.status)
        tb_table_close(table);
    return r.status;
}
