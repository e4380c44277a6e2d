/* A size that changes from call to call, such as a model's token count. */
#ifndef TB_SWEEP_H
#define TB_SWEEP_H

#include "tuning/cli/shapes.h"

/* Adds --sweep. */
void tb_cli_sweep(tb_cli *cli, const char **size);

/* Puts before each shape its copies with that size from 1 up. `size` is its name in the shape's own layout.
 * It is an error if no shape has such a size. */
clblas_status tb_shapes_sweep(tb_shapes *shapes, const char *size);

/* Sets the fields that tb_problem_complete() derives back to their defaults, so that sizes can be changed. */
void tb_problem_clear_derived(tb_problem *problem);

#endif
