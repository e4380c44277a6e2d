#include "tuning/search/measured_space.h"

#include "base/text.h"
#include "tuning/cli/cli.h"
#include "tuning/cli/table.h"
#include "tuning/util/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 2000000 };

static clblas_status read_value(const tb_table *table, const tb_row *row, int column, int *value)
{
    const char *cell = tb_row_cell(row, column);
    uint64_t magnitude = 0;
    if (!tb_parse_integer(cell + (*cell == '-'), &magnitude) || magnitude > INT_MAX)
        return tb_fail(CLBLAS_BAD_FILE, "line %zu: %.40s is \"%.40s\", not a whole number", row->line,
                       table->header.cells[column], cell);
    *value = *cell == '-' ? -(int)magnitude : (int)magnitude;
    return CLBLAS_SUCCESS;
}

/* Where the value is, or belongs. */
static size_t index_of(const tb_search_param *param, int value)
{
    size_t i = 0;
    while (i < param->value_count && param->values[i] < value)
        i++;
    return i;
}

static clblas_status collect_values(const tb_table *table, int column, tb_measured_space *measured)
{
    tb_search_param *param = &measured->region.params[column];
    int *values = measured->values[column];
    param->values = values;
    for (size_t r = 0; r < table->row_count; r++) {
        int value = 0;
        if (read_value(table, &table->rows[r], column, &value))
            return CLBLAS_BAD_FILE;
        size_t i = index_of(param, value);
        if (i < param->value_count && values[i] == value)
            continue;
        if (param->value_count == TB_MAX_SEARCH_VALUES)
            return tb_fail(CLBLAS_BAD_FILE, "%.40s has more than the limit of %d values",
                           table->header.cells[column], TB_MAX_SEARCH_VALUES);
        memmove(&values[i + 1], &values[i], (param->value_count++ - i) * sizeof value);
        values[i] = value;
    }
    return CLBLAS_SUCCESS;
}

static clblas_status read_time(const tb_row *row, int time_column, int status_column, double *time)
{
    const char *status = tb_row_cell(row, status_column), *cell = tb_row_cell(row, time_column);
    char *end = NULL;
    *time = INFINITY;
    if (*status && !tb_same_word(status, "ok"))
        return CLBLAS_SUCCESS;
    *time = strtod(cell, &end);
    if (*end || !(*time > 0))
        return tb_fail(CLBLAS_BAD_FILE, "line %zu: time_ms is \"%.40s\", not a positive number such as 1.25",
                       row->line, cell);
    return CLBLAS_SUCCESS;
}

static uint64_t key_of(const tb_point *point)
{
    return tb_hash(point, sizeof *point, 0);
}

/* A search finds rows by drawing combinations of values, which would take for ever if few had a row. */
static clblas_status read_params(const tb_table *table, int count, tb_measured_space *measured)
{
    double combinations = 1;
    measured->region.param_count = (size_t)count;
    for (int i = 0; i < count; i++) {
        if (collect_values(table, i, measured))
            return CLBLAS_BAD_FILE;
        combinations *= (double)measured->region.params[i].value_count;
    }
    if (combinations > 1e7 * (double)table->row_count)
        return tb_fail(CLBLAS_BAD_FILE, "%zu rows are too few to search among %.3g combinations of values",
                       table->row_count, combinations);
    return CLBLAS_SUCCESS;
}

static clblas_status read_rows(tb_table *table, tb_measured_space *measured)
{
    int time_column = tb_table_column(table, "time_ms"), status_column = tb_table_column(table, "status");
    if (time_column < 1 || time_column > TB_MAX_PARAMS)
        return tb_fail(CLBLAS_BAD_FILE, "1 to %d parameter columns must come before one time_ms column",
                       TB_MAX_PARAMS);
    if (read_params(table, time_column, measured))
        return CLBLAS_BAD_FILE;
    for (int i = time_column + 1; (size_t)i < table->header.cell_count; i++)
        if (i != status_column)
            tb_table_ignore_column(table, (size_t)i);
    measured->times = tb_allocate(table->row_count, sizeof *measured->times);
    for (size_t r = 0; r < table->row_count; r++) {
        tb_point point = {0};
        for (int i = 0, value = 0; i < time_column && !read_value(table, &table->rows[r], i, &value); i++)
            point.index[i] = (uint8_t)index_of(&measured->region.params[i], value);
        if (read_time(&table->rows[r], time_column, status_column, &measured->times[r]))
            return CLBLAS_BAD_FILE;
        size_t duplicate = 0;
        if (!tb_hash_map_get(&measured->rows, key_of(&point), &duplicate) ||
            measured->times[r] < measured->times[duplicate])
            tb_hash_map_put(&measured->rows, key_of(&point), r);
        measured->optimum = fmin(measured->optimum, measured->times[r]);
    }
    return isinf(measured->optimum) ? tb_fail(CLBLAS_BAD_FILE, "no row has a time and the status ok")
                                    : CLBLAS_SUCCESS;
}

clblas_status tb_measured_space_read(const char *path, tb_measured_space *measured)
{
    tb_table table;
    *measured = (tb_measured_space){.optimum = INFINITY};
    clblas_status status = tb_table_read(path, &(tb_table_format){"time_ms", .most_rows = MOST_ROWS}, &table);
    if (!status && read_rows(&table, measured))
        status = tb_fail(CLBLAS_BAD_FILE, "%s: %s", path, clblas_last_error());
    tb_notes_print(&table.notes, path);
    tb_table_close(&table);
    return status;
}

void tb_measured_space_close(tb_measured_space *measured)
{
    free(measured->times);
    tb_hash_map_close(&measured->rows);
}

static bool has_row(const tb_point *point, void *context)
{
    const tb_measured_space *measured = context;
    return tb_hash_map_get(&measured->rows, key_of(point), NULL);
}

tb_replay tb_measured_space_replay(tb_measured_space *measured, tb_strategy strategy, uint64_t evaluations,
                                   uint64_t seed)
{
    tb_space space = {&measured->region, 1, has_row, measured};
    tb_search *search = tb_search_open(&space, strategy, seed, 1);
    tb_replay replay = {.best = INFINITY};
    while (replay.evaluations < evaluations && replay.evaluations < measured->rows.count) {
        tb_point point;
        size_t row = 0;
        tb_proposal answer = tb_search_ask(search, &point);
        if (answer == TB_EXHAUSTED)
            break;
        if (answer != TB_PROPOSED || !tb_hash_map_get(&measured->rows, key_of(&point), &row))
            continue;
        tb_search_tell(search, &point, measured->times[row]);
        replay.best = fmin(replay.best, measured->times[row]);
        replay.evaluations++;
    }
    tb_search_close(search);
    return replay;
}
