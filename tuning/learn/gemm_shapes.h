/* Random GEMM problems that look like the calls of real programs. */
#ifndef TB_GEMM_SHAPES_H
#define TB_GEMM_SHAPES_H

#include "ops/gemm/gemm.h"
#include "tuning/util/util.h"

/* Draws a completed problem, and returns the name of its sort. All but the sort "large", one in 25 and up to
 * eight times as heavy, stay under `max_flops`, which is at least 1e6. */
const char *tb_gemm_draw_shape(tb_random *random, clblas_type type, double max_flops, tb_problem *problem);

#endif
