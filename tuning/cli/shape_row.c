#include "tuning/cli/shape_row.h"

#include "base/text.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static clblas_status find_column(const tb_row *header, const tb_op *op, const char *name, int *column)
{
    *column = TB_NO_COLUMN;
    for (size_t i = 0; i < header->cell_count; i++) {
        if (!tb_is_name_for(op, name, header->cells[i]))
            continue;
        if (*column != TB_NO_COLUMN)
            return tb_fail(CLBLAS_BAD_FILE, "two columns give %s: \"%.40s\" and \"%.40s\"", name,
                           header->cells[*column], header->cells[i]);
        *column = (int)i;
    }
    return CLBLAS_SUCCESS;
}

clblas_status tb_shape_columns_find(const tb_row *header, const tb_op *op, tb_shape_columns *columns)
{
    columns->layout = TB_NO_COLUMN;
    clblas_status status = find_column(header, op, "count", &columns->count);
    if (!status)
        status = find_column(header, op, "operation", &columns->operation);
    if (!status && op->swap_layout)
        status = find_column(header, op, "layout", &columns->layout);
    for (size_t i = 0; i < op->list_count && !status; i++)
        status = find_column(header, op, op->lists[i].name, &columns->list[i]);
    /* A recording has a column for each operation's own name, such as GEMM's batch beside im2col's n. */
    for (size_t i = 0; i < op->field_count && !status; i++) {
        columns->field[i] = tb_table_column(&(tb_table){.header = *header}, op->fields[i].name);
        if (columns->field[i] < 0 || columns->operation == TB_NO_COLUMN)
            status = find_column(header, op, op->fields[i].name, &columns->field[i]);
    }
    return status;
}

bool tb_shape_columns_have(const tb_shape_columns *columns, const tb_op *op, int column)
{
    bool has = column == columns->count || column == columns->operation || column == columns->layout;
    for (size_t i = 0; i < op->field_count; i++)
        has = has || column == columns->field[i];
    for (size_t i = 0; i < op->list_count; i++)
        has = has || column == columns->list[i];
    return has;
}

/* A recording puts the fields that its header lacks after the operation's name: "gemm stride=2 tf32=1".
 * Gives the value's text, which ends at a space, or NULL. */
static const char *inline_value(const char *cell, const char *name)
{
    for (const char *space = cell; (space = strchr(space, ' ')); space++)
        if (!strncmp(space + 1, name, strlen(name)) && space[1 + strlen(name)] == '=')
            return space + strlen(name) + 2;
    return NULL;
}

int tb_shape_row_missing_size(const tb_row *row, const tb_shape_columns *columns, const tb_problem *base)
{
    const tb_op *op = base->op;
    if (op->list_count && columns->list[0] != TB_NO_COLUMN)
        return -1;
    for (size_t i = 0; i < op->field_count; i++) {
        const tb_field *field = &op->fields[i];
        /* A size such as m has a default for command lines, which a list must not get by mistake. */
        bool is_required =
            field->role == TB_FIELD_SIZE && field->absent > 1 && base->field[i] == field->absent;
        if (is_required && !*tb_row_cell(row, columns->field[i]) &&
            !inline_value(tb_row_cell(row, columns->operation), field->name))
            return (int)i;
    }
    return -1;
}

/* Data frames write whole numbers as "64.0" or "1e+05". More zeros could be a thousand, and are refused. */
static clblas_status read_cell(const tb_field *field, const char *cell, uint64_t *value)
{
    size_t length = strlen(cell);
    if (!length)
        return CLBLAS_SUCCESS;
    char *end = NULL;
    double number = strtod(cell, &end);
    bool is_float =
        strstr(cell, "e+") || strstr(cell, "E+") || (length > 2 && !strcmp(cell + length - 2, ".0"));
    bool is_whole = !*end && number == floor(number) && number < 0x1p53;
    char *text = is_float && is_whole ? tb_format("%.0f", number) : tb_format("%s", cell);
    clblas_status status = tb_parse_field(field, text, value);
    free(text);
    return status;
}

static clblas_status read_inline_fields(const char *cell, tb_problem *problem, tb_notes *notes)
{
    clblas_status status = CLBLAS_SUCCESS;
    char *copy = tb_format("%s", cell), *rest = copy;
    for (char *value; !status && (value = tb_next_field(&rest, " "));) {
        const char *name = tb_next_field(&value, "=");
        int field = tb_op_field(problem->op, name);
        if (value && field >= 0)
            status = tb_parse_field(&problem->op->fields[field], value, &problem->field[field]);
        else if (value)
            tb_note_name(notes, "ignored fields", name);
    }
    free(copy);
    return status;
}

clblas_status tb_shape_row_count(const tb_row *row, const tb_shape_columns *columns, double *count)
{
    static const tb_field field = {"count", TB_FIELD_SIZE, .max = UINT64_MAX};
    uint64_t calls = 1;
    clblas_status status = read_cell(&field, tb_row_cell(row, columns->count), &calls);
    *count = (double)calls;
    return status;
}

clblas_status tb_shape_row_read(const tb_row *row, const tb_shape_columns *columns, bool is_row_major,
                                tb_shape *shape, tb_notes *notes)
{
    tb_problem *problem = &shape->problem;
    const tb_op *op = problem->op;
    int missing = tb_shape_row_missing_size(row, columns, problem);
    if (missing >= 0)
        return tb_fail(CLBLAS_BAD_FILE,
                       columns->field[missing] == TB_NO_COLUMN ? "the header has no column \"%s\""
                                                               : "%s is empty",
                       op->fields[missing].name);
    clblas_status status = tb_shape_row_count(row, columns, &shape->count);
    for (size_t i = 0; i < op->field_count && !status; i++)
        status = read_cell(&op->fields[i], tb_row_cell(row, columns->field[i]), &problem->field[i]);
    if (!status)
        status = read_inline_fields(tb_row_cell(row, columns->operation), problem, notes);
    for (size_t i = 0; i < op->list_count && !status; i++)
        if (columns->list[i] != TB_NO_COLUMN)
            status = tb_parse_list(&op->lists[i], tb_row_cell(row, columns->list[i]), problem);
    if (!status && *tb_row_cell(row, columns->layout))
        status = tb_parse_layout(tb_row_cell(row, columns->layout), &is_row_major);
    shape->is_row_major = is_row_major;
    if (!status && is_row_major)
        problem->op->swap_layout(problem);
    return status ? status : tb_problem_complete(problem);
}
