#include "bench/race/cases.h"

#include "base/text.h"
#include "tuning/cli/shapes.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

void tb_cli_cases(tb_cli *cli, tb_case_source *source)
{
    static const char *const columns[] = {"set", "cpu", NULL};
    cli->own_columns = columns;
    tb_cli_input(cli, "shapes", "FILE.csv", &source->path,
                 "a list of shapes, such as a file from TUNEBLAS_RECORD");
    tb_cli_text(cli, "types", "LIST", &source->types, "several precisions, such as fp32,fp16");
    tb_cli_text(cli, "set", "LIST", &source->sets, "only the rows whose `set` is listed");
    tb_cli_switch(cli, "cpu", &source->only_cpu, "only the rows whose `cpu` is 1");
    tb_cli_switch(cli, "batched", &source->only_batched, "only the rows whose batch is above 1");
    tb_cli_integer(cli, "only-batch", "N", &source->only_batch, "only the rows with this batch");
    tb_cli_switch(cli, "skip-1x1", &source->skips_1x1, "leave out im2col and col2im with 1x1 filters");
}

bool tb_list_has(const char *list, const char *word)
{
    for (const char *item = list; item; item = strchr(item, ',') ? strchr(item, ',') + 1 : NULL)
        if (strcspn(item, ",") == strlen(word) && strncasecmp(item, word, strlen(word)) == 0)
            return true;
    return !list;
}

/* 0 for an operation that has no batch. */
static uint64_t batch_of(const tb_problem *problem)
{
    for (size_t i = 0; i < problem->op->field_count; i++)
        if (tb_is_name_for(problem->op, problem->op->fields[i].name, "batch"))
            return problem->field[i];
    return 0;
}

/* Such an im2col is a plain or strided copy, which convolutions mostly skip. */
static bool is_1x1_im2col(const tb_problem *problem)
{
    const tb_op *op = problem->op;
    const uint64_t *f = problem->field;
    return (op == &tb_im2col_op || op == &tb_col2im_op) && f[tb_op_field(op, "t")] == 1 &&
           f[tb_op_field(op, "r")] == 1 && f[tb_op_field(op, "s")] == 1;
}

static const char *cell(const tb_shapes *shapes, const tb_shape *shape, const char *column)
{
    return tb_row_cell(shape->row, tb_table_column(&shapes->table, column));
}

static bool passes_filters(const tb_case_source *source, const tb_shapes *shapes, const tb_shape *shape)
{
    uint64_t batch = batch_of(&shape->problem);
    return tb_list_has(source->sets, cell(shapes, shape, "set")) &&
           (!source->only_cpu || strtod(cell(shapes, shape, "cpu"), NULL) == 1) &&
           (!source->only_batched || batch > 1) &&
           (!source->only_batch || !batch || batch == source->only_batch) &&
           !(source->skips_1x1 && is_1x1_im2col(&shape->problem));
}

/* A row that names its type comes again for each of --types. It counts once: the first `earlier` cases are
 * those of the types before. */
static void add_case(tb_bench_cases *cases, size_t earlier, const tb_problem *problem, const char *set,
                     double count)
{
    for (size_t i = 0; i < earlier; i++)
        if (tb_problem_equal(&cases->items[i].problem, problem) && !strcmp(cases->items[i].set, set))
            return;
    *TB_APPEND(cases->items, cases->count) =
        (tb_bench_case){*problem, .set = tb_format("%s", set), .count = count};
}

static clblas_status add_type(const tb_cli *cli, const tb_case_source *source, uint64_t precision,
                              tb_bench_cases *cases)
{
    size_t earlier = cases->count;
    tb_problem base = source->base;
    base.field[TB_PRECISION] = precision;
    if (!source->path) {
        if (tb_problem_complete(&base))
            tb_cli_usage_error(cli, "%s", clblas_last_error());
        add_case(cases, earlier, &base, "", 1);
        return CLBLAS_SUCCESS;
    }
    tb_shapes shapes;
    clblas_status status = source->any_operation ? tb_shapes_read_mixed(cli, source->path, precision, &shapes)
                                                 : tb_shapes_read_for(cli, source->path, &base, &shapes);
    for (size_t i = 0; i < shapes.count; i++) {
        const tb_shape *shape = &shapes.items[i];
        if (passes_filters(source, &shapes, shape))
            add_case(cases, earlier, &shape->problem, cell(&shapes, shape, "set"), shape->count);
    }
    tb_shapes_close(&shapes);
    return status;
}

/* Keeps the order of the types' first cases, and the order within each type. */
static void group_by_type(tb_bench_cases *cases)
{
    tb_bench_cases grouped = {0};
    for (size_t first = 0; first < cases->count; first++) {
        uint64_t precision = cases->items[first].problem.field[TB_PRECISION];
        for (tb_bench_case *c = &cases->items[first]; precision && c < cases->items + cases->count; c++)
            if (c->problem.field[TB_PRECISION] == precision) {
                *TB_APPEND(grouped.items, grouped.count) = *c;
                c->problem.field[TB_PRECISION] = 0; /* moved */
            }
    }
    free(cases->items);
    *cases = grouped;
}

clblas_status tb_cases_list(const tb_cli *cli, const tb_case_source *source, tb_bench_cases *cases)
{
    *cases = (tb_bench_cases){0};
    char *list = source->types ? tb_format("%s", source->types) : NULL, *rest = list;
    uint64_t precision = source->base.field[TB_PRECISION];
    clblas_status status;
    do {
        if (list &&
            tb_parse_field(&source->base.op->fields[TB_PRECISION], tb_next_field(&rest, ","), &precision))
            tb_cli_usage_error(cli, "--types: %s", clblas_last_error());
        status = add_type(cli, source, precision, cases);
    } while (rest && !status);
    free(list);
    group_by_type(cases);
    return status || cases->count ? status
                                  : tb_fail(CLBLAS_BAD_FILE, "%s: no row passes the filters", source->path);
}

void tb_cases_close(tb_bench_cases *cases)
{
    for (size_t i = 0; i < cases->count; i++)
        free(cases->items[i].set);
    free(cases->items);
    *cases = (tb_bench_cases){0};
}
