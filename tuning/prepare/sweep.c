#include "tuning/prepare/sweep.h"

#include "tuning/util/memory.h"

#include <stdlib.h>

/* Beyond twice this, values are skipped, as the choice of a config changes ever more seldom. */
enum { VALUES_PER_DOUBLING = 4096 };

void tb_cli_sweep(tb_cli *cli, const char **size)
{
    tb_cli_text(cli, "sweep", "SIZE", size, "also each smaller value of this size, such as n");
}

void tb_problem_clear_derived(tb_problem *problem)
{
    const tb_problem given = *problem;
    const tb_op *op = problem->op;
    for (size_t i = 0; op->is_derived && i < op->field_count; i++)
        if (op->is_derived(&given, i))
            problem->field[i] = op->fields[i].absent;
}

static int find_size(const tb_op *op, const char *name)
{
    for (size_t i = 0; i < op->field_count; i++)
        if (op->fields[i].role == TB_FIELD_SIZE && tb_is_name_for(op, op->fields[i].name, name))
            return (int)i;
    return -1;
}

static void flip_if_row_major(tb_shape *shape)
{
    if (shape->is_row_major)
        shape->problem.op->swap_layout(&shape->problem);
}

/* An odd step meets every alignment. Values that make no valid problem are left out. */
static void add_smaller(const tb_shape *shape, size_t size, tb_shapes *swept)
{
    tb_shape largest = *shape;
    tb_problem_clear_derived(&largest.problem);
    flip_if_row_major(&largest);
    uint64_t end = largest.problem.field[size];
    for (uint64_t value = 1; value < end; value += value / VALUES_PER_DOUBLING | 1) {
        tb_shape smaller = largest;
        smaller.problem.field[size] = value;
        flip_if_row_major(&smaller);
        if (!tb_problem_complete(&smaller.problem))
            *TB_APPEND(swept->items, swept->count) = smaller;
    }
}

clblas_status tb_shapes_sweep(tb_shapes *shapes, const char *size)
{
    enum { MOST_SWEPT = 10 * TB_MAX_SHAPES };
    tb_shapes swept = {.table = shapes->table};
    bool is_found = false;
    for (size_t i = 0; i < shapes->count && swept.count <= MOST_SWEPT; i++) {
        int field = find_size(shapes->items[i].problem.op, size);
        if (field >= 0)
            add_smaller(&shapes->items[i], (size_t)field, &swept);
        *TB_APPEND(swept.items, swept.count) = shapes->items[i];
        is_found |= field >= 0;
    }
    free(shapes->items);
    *shapes = swept;
    if (swept.count > MOST_SWEPT)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "--sweep gives more than %d shapes: list only the largest ones", MOST_SWEPT);
    return is_found
               ? CLBLAS_SUCCESS
               : tb_fail(CLBLAS_INVALID_ARGUMENT, "--sweep %.40s: no shape has a size of that name", size);
}
