#include "tuning/cli/shapes.h"

#include "base/array.h"
#include "base/hash_map.h"
#include "tuning/cli/shape_row.h"
#include "tuning/util/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    tb_shape_columns columns;
    bool is_found;
} known_columns;

typedef struct {
    tb_problem base; /* in the layout of the flags */
    bool is_row_major;
    bool is_one_routine; /* that of `base` */
    bool is_mixed;       /* `columns` then follows the operation that each row names */
    tb_shapes *shapes;
    tb_shape_columns columns;
    bool has_columns;
    known_columns *known; /* of a mixed list, for each operation */
    tb_hash_map seen;     /* a row's cells, but for its count -> its shape */
} reader;

/* The column that marks the header. A size whose default is 0 follows from the others, so a list may lack it.
 */
static const char *first_size(const tb_op *op)
{
    size_t i = 0;
    while (i + 1 < op->field_count &&
           (op->fields[i].role != TB_FIELD_SIZE || (op->fields[i].absent == 0 && !op->list_count)))
        i++;
    return op->fields[i].name;
}

/* A recording that is older than an operation may have none of its columns. */
static bool is_header(const tb_row *row, void *context)
{
    const tb_op *op = ((const reader *)context)->base.op;
    bool found = row->cell_count > 1 && tb_same_name(row->cells[0], "operation");
    for (size_t i = 0; i < row->cell_count && !found; i++)
        found = tb_is_name_for(op, first_size(op), row->cells[i]) ||
                (op->list_count && tb_is_name_for(op, op->lists[0].name, row->cells[i]));
    return found;
}

static bool is_mixed_header(const tb_row *row, void *context)
{
    bool found = is_header(row, context);
    for (size_t i = 0; i < row->cell_count && !found; i++)
        found = tb_is_name_for(NULL, "operation", row->cells[i]);
    return found;
}

/* By the row's first cell that holds a word. */
static bool is_total(const tb_row *row)
{
    static const char *const labels[] = {"total", "total:",  "totals",      "subtotal", "sum",
                                         "mean",  "average", "grand total", NULL};
    int column = 0;
    while ((size_t)column < row->cell_count && !isalpha((unsigned char)*row->cells[column]))
        column++;
    return tb_is_among(labels, tb_row_cell(row, column));
}

/* The first word in the row's `operation` column, in lower case. It is malloc'd. */
static char *operation_name(const reader *r, const tb_row *row)
{
    const char *cell = tb_row_cell(row, r->columns.operation);
    char *name = tb_format("%.*s", (int)strcspn(cell, " "), cell);
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

/* A recording holds all that a program called. A name that is no operation's may be a label, or come from a
 * later version. */
static bool is_of_another_operation(reader *r, const tb_row *row)
{
    char *name = operation_name(r, row);
    const tb_op *op = *name ? tb_op_find(name) : r->base.op;
    bool is_ours = op == r->base.op || !strcmp(name, r->base.op->name);
    bool is_other = !is_ours && (op || tb_shape_row_missing_size(row, &r->columns, &r->base) >= 0);
    if (!is_ours)
        tb_note_name(&r->shapes->table.notes,
                     is_other ? "skipped the rows of other operations" : "taken for labels, not operations",
                     name);
    free(name);
    return is_other;
}

/* A # in a column of labels, as in "#1 qkv", starts no comment if the rest of the row is a shape. */
static bool is_comment(reader *r, const tb_row *row)
{
    if (!tb_row_is_comment(row))
        return false;
    tb_table *table = &r->shapes->table;
    bool is_shape =
        row->cell_count > 1 && row->cell_count <= table->header.cell_count && r->columns.operation != 0 &&
        !tb_shape_row_read(row, &r->columns, r->is_row_major, &(tb_shape){.problem = r->base}, &table->notes);
    if (is_shape)
        tb_note_line(&table->notes, "read as shapes, although they start with #", row->line);
    else
        tb_table_skip_comment(table, row);
    return !is_shape;
}

/* Every run of a recorded program repeats its rows, so equal rows are added up as they come. */
static clblas_status add_row(reader *r, const tb_row *row, const tb_problem *base, bool *is_kept)
{
    tb_shapes *shapes = r->shapes;
    tb_shape shape = {.problem = *base};
    uint64_t key = 0;
    for (int i = 0; (size_t)i < shapes->table.header.cell_count; i++)
        key = tb_hash_text(i == r->columns.count ? "" : tb_row_cell(row, i), key);
    size_t index = shapes->count;
    *is_kept = !tb_hash_map_get(&r->seen, key, &index);
    if (!*is_kept) {
        clblas_status status = tb_shape_row_count(row, &r->columns, &shape.count);
        shapes->items[index].count += shape.count;
        return status;
    }
    tb_hash_map_put(&r->seen, key, index);
    clblas_status status = tb_shape_row_read(row, &r->columns, r->is_row_major, &shape, &shapes->table.notes);
    *TB_APPEND(shapes->items, shapes->count) = shape;
    return status;
}

/* Matching a header's names takes longer than reading a row, so it is done once for each operation. */
static clblas_status find_columns(reader *r, const tb_op *op)
{
    size_t i = 0;
    while (tb_ops[i] != op)
        i++;
    clblas_status status = CLBLAS_SUCCESS;
    if (!r->known[i].is_found)
        status = tb_shape_columns_find(&r->shapes->table.header, op, &r->known[i].columns);
    r->known[i].is_found = true;
    r->columns = r->known[i].columns;
    return status;
}

static clblas_status visit_mixed_row(reader *r, const tb_row *row, bool *is_kept)
{
    tb_table *table = &r->shapes->table;
    char *name = operation_name(r, row);
    tb_problem named;
    clblas_status status = CLBLAS_SUCCESS;
    if (tb_row_is_comment(row)) {
        tb_table_skip_comment(table, row);
    } else if (tb_problem_init_named(&named, name)) {
        named.field[TB_PRECISION] = r->base.field[TB_PRECISION];
        status = find_columns(r, named.op);
        status = status ? status : add_row(r, row, &named, is_kept);
    } else if (is_total(row)) {
        tb_note_line(&table->notes, "skipped as totals", row->line);
    } else {
        status = tb_fail(CLBLAS_BAD_FILE, "\"%.40s\" is not an operation or a routine", name);
    }
    free(name);
    return status;
}

/* False unless the row names a routine. */
static bool find_routine(const reader *r, const tb_row *row, tb_problem *routine)
{
    char *name = operation_name(r, row);
    bool is_routine = !tb_op_find(name) && tb_problem_init_named(routine, name);
    free(name);
    return is_routine;
}

/* A command that names an operation takes all of its routines, and one that names a routine only that. */
static clblas_status visit_routine_row(reader *r, const tb_row *row, const tb_problem *routine, bool *is_kept)
{
    const tb_op *op = r->base.op;
    const char *wanted = tb_problem_name(&r->base), *name = tb_problem_name(routine);
    if (routine->op != op || (r->is_one_routine && strcmp(wanted, name) != 0)) {
        tb_note_name(&r->shapes->table.notes, "skipped the rows of other operations", name);
        return CLBLAS_SUCCESS;
    }
    tb_problem base = r->base;
    for (size_t i = 0; i < op->field_count; i++)
        if (routine->field[i] != op->fields[i].absent)
            base.field[i] = routine->field[i];
    return add_row(r, row, &base, is_kept);
}

static clblas_status visit_row(const tb_row *row, bool *is_kept, void *context)
{
    reader *r = context;
    tb_table *table = &r->shapes->table;
    if (!r->has_columns && tb_shape_columns_find(&table->header, r->base.op, &r->columns))
        return CLBLAS_BAD_FILE;
    r->has_columns = true;
    r->is_mixed = r->is_mixed && r->columns.operation != TB_NO_COLUMN;
    *is_kept = false;
    if (r->is_mixed)
        return visit_mixed_row(r, row, is_kept);
    tb_problem routine;
    if (find_routine(r, row, &routine))
        return visit_routine_row(r, row, &routine, is_kept);
    if (is_total(row))
        tb_note_line(&table->notes, "skipped as totals", row->line);
    else if (!is_comment(r, row) && !is_of_another_operation(r, row))
        return add_row(r, row, &r->base, is_kept);
    return CLBLAS_SUCCESS;
}

/* A total whose label is missing, or in another language. */
static bool last_row_is_a_sum(const reader *r)
{
    const tb_table *table = &r->shapes->table;
    const tb_op *op = r->base.op;
    size_t sums = 0;
    for (size_t i = 0; i < op->field_count && table->row_count > 2; i++) {
        double rest = 0;
        for (size_t j = 0; j < table->row_count; j++)
            rest += (j + 1 < table->row_count ? 1 : -1) *
                    strtod(tb_row_cell(&table->rows[j], r->columns.field[i]), NULL);
        if (op->fields[i].role != TB_FIELD_SIZE || op->fields[i].absent <= 1 || r->columns.field[i] < 0)
            continue;
        if (rest != 0)
            return false;
        sums++;
    }
    return sums > 0;
}

/* Whether the operation of some shape reads the column. */
static bool is_column_read(const tb_shapes *shapes, int column)
{
    for (size_t o = 0; o < tb_op_count; o++) {
        size_t i = 0;
        while (i < shapes->count && shapes->items[i].problem.op->fields != tb_ops[o]->fields)
            i++;
        tb_shape_columns columns;
        if (i < shapes->count && !tb_shape_columns_find(&shapes->table.header, tb_ops[o], &columns) &&
            tb_shape_columns_have(&columns, tb_ops[o], column))
            return true;
    }
    return false;
}

static void note_doubts(const reader *r, const char *const *own_columns)
{
    tb_table *table = &r->shapes->table;
    for (int i = 0; (size_t)i < table->header.cell_count; i++) {
        const char *name = table->header.cells[i];
        size_t filled = 0;
        for (size_t j = 0; j < table->row_count; j++)
            filled += *tb_row_cell(&table->rows[j], i) != '\0';
        if (!filled || tb_is_among(own_columns, name))
            continue;
        if (!is_column_read(r->shapes, i))
            tb_table_ignore_column(table, (size_t)i);
        else if (filled < table->row_count && !r->is_mixed)
            tb_note_name(&table->notes, "columns whose empty cells get the default", name);
    }
    if (!r->is_mixed && last_row_is_a_sum(r))
        tb_note_line(&table->notes, "read as a shape, although its sizes are the sums of those above",
                     table->rows[table->row_count - 1].line);
}

static clblas_status read_list(const tb_cli *cli, const char *path, reader *r)
{
    tb_shapes *shapes = r->shapes;
    *shapes = (tb_shapes){0};
    const tb_table_format format = {r->is_mixed ? "operation" : first_size(r->base.op), TB_MAX_SHAPES,
                                    r->is_mixed ? is_mixed_header : is_header, visit_row, r};
    clblas_status status = tb_table_read(path, &format, &shapes->table);
    tb_hash_map_close(&r->seen);
    for (size_t i = 0; i < shapes->count && !status; i++)
        shapes->items[i].row = &shapes->table.rows[i];
    if (!status && shapes->count)
        note_doubts(r, cli ? cli->own_columns : NULL);
    tb_notes_print(&shapes->table.notes, path);
    if (!status && !shapes->count)
        status = tb_fail(CLBLAS_BAD_FILE, "%s: no %s shape follows the header", path,
                         r->is_mixed ? "operation's" : r->base.op->name);
    if (status)
        tb_shapes_close(shapes);
    return status;
}

clblas_status tb_shapes_read_for(const tb_cli *cli, const char *path, const tb_problem *base,
                                 tb_shapes *shapes)
{
    reader r = {*base, cli && cli->is_row_major, .shapes = shapes};
    /* Flags can name a routine too. */
    tb_problem plain;
    tb_problem_init(&plain, base->op);
    r.is_one_routine =
        (cli && cli->names_routine) || strcmp(tb_problem_name(base), tb_problem_name(&plain)) != 0;
    if (r.is_row_major)
        r.base.op->swap_layout(&r.base);
    return read_list(cli, path, &r);
}

clblas_status tb_shapes_read_mixed(const tb_cli *cli, const char *path, uint64_t precision, tb_shapes *shapes)
{
    reader r = {.is_mixed = true, .shapes = shapes};
    tb_problem_init(&r.base, tb_ops[0]);
    r.base.field[TB_PRECISION] = precision;
    r.known = tb_allocate(tb_op_count, sizeof *r.known);
    clblas_status status = read_list(cli, path, &r);
    free(r.known);
    return status;
}

clblas_status tb_shapes_read(const char *path, const tb_problem *base, tb_shapes *shapes)
{
    return tb_shapes_read_for(NULL, path, base, shapes);
}

void tb_shapes_close(tb_shapes *shapes)
{
    tb_table_close(&shapes->table);
    free(shapes->items);
    *shapes = (tb_shapes){0};
}

static int by_row(const void *a, const void *b)
{
    const tb_shape *x = a, *y = b;
    return TB_ORDER(x->row, y->row);
}

static int by_problem(const void *a, const void *b)
{
    const tb_shape *x = a, *y = b;
    int order = tb_problem_order(&x->problem, &y->problem);
    return order ? order : by_row(a, b);
}

void tb_shapes_merge(tb_shapes *shapes)
{
    tb_shape *items = shapes->items;
    size_t kept = 0;
    qsort(items, shapes->count, sizeof *items, by_problem);
    for (size_t i = 0; i < shapes->count; i++)
        if (kept && tb_problem_equal(&items[kept - 1].problem, &items[i].problem))
            items[kept - 1].count += items[i].count;
        else
            items[kept++] = items[i];
    shapes->count = kept;
    qsort(items, kept, sizeof *items, by_row);
}
