/* CSV files as people save them, read by column name. */
#ifndef TB_TABLE_H
#define TB_TABLE_H

#include <stddef.h>
#include <tuneblas.h>

typedef struct {
    size_t line; /* where it starts, from 1 */
    char **cells;
    size_t cell_count;
} tb_row;

typedef struct {
    tb_row header;
    tb_row *rows;
    size_t row_count;
} tb_table;

/* The header is the first row with a column named `key`; commas, semicolons or tabs separate its cells.
 * Rows above it, blank rows, rows that start with # and repeats of the header are left out. */
clblas_status tb_table_read(const char *path, const char *key, size_t most_rows, tb_table *table);
void tb_table_close(tb_table *table);

enum { TB_NO_COLUMN = -1, TB_REPEATED_COLUMN = -2 };

/* The column's index. Names match whatever their case, spaces, dashes and underscores. */
int tb_table_column(const tb_table *table, const char *name);

/* Empty where the row has no such cell. */
const char *tb_row_cell(const tb_row *row, int column);

#endif
