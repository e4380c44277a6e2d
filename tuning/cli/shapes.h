/* Shape lists: a problem in each row, with a column for each field that matters and an optional `count`. */
#ifndef TB_SHAPES_H
#define TB_SHAPES_H

#include "tuning/cli/cli.h"
#include "tuning/cli/table.h"

enum { TB_MAX_SHAPES = 100000 };

typedef struct {
    tb_problem problem; /* completed */
    double count;       /* how often it is called */
    const tb_row *row;  /* for other columns */
    bool is_row_major;  /* the row was; the problem is column-major all the same */
} tb_shape;

typedef struct {
    tb_table table;
    tb_shape *items;
    size_t count;
} tb_shapes;

/* `base`, not yet completed, gives the fields that a row leaves out. An error names the file and line.
 * What is ignored, skipped or doubted goes to stderr as one note. Equal rows become one shape. */
clblas_status tb_shapes_read(const char *path, const tb_problem *base, tb_shapes *shapes);

/* The same for a command that has called tb_cli_problem(): its --layout and its own columns count. */
clblas_status tb_shapes_read_for(const tb_cli *cli, const char *path, const tb_problem *base,
                                 tb_shapes *shapes);

/* The same for a list whose rows each name their own operation or routine. Without a column for that, all
 * are GEMMs. `precision` is for the rows that give none. */
clblas_status tb_shapes_read_mixed(const tb_cli *cli, const char *path, uint64_t precision,
                                   tb_shapes *shapes);

void tb_shapes_close(tb_shapes *shapes);

/* Leaves the first of equal problems, with the sum of their counts. */
void tb_shapes_merge(tb_shapes *shapes);

#endif
