/* Random GEMM problems that look like the calls of real programs. */
#ifndef TB_GEMM_SHAPES_H
#define TB_GEMM_SHAPES_H

#include "base/random.h"
#include "ops/gemm/gemm.h"

/* Draws a completed problem, and returns the name of its category. All but the category "large", one in 25
 * and up to eight times as heavy, stay under `max_flops`, which is at least 1e6. */
const char *tb_gemm_draw_shape(tb_random *random, clblas_type type, double max_flops, tb_problem *problem);

/* A variant is a combination of transposes and alignment classes. A config is built once for each. */
typedef struct {
    uint64_t hash;
    size_t uses;
} tb_variant;

typedef struct {
    tb_variant *items; /* malloc'd */
    size_t count;
} tb_variants;

/* The `most` variants that are drawn most often. */
tb_variants tb_gemm_common_variants(clblas_type type, double max_flops, size_t most);

/* Lengthens the problem's ragged sizes a little, until it is of one of the variants. False if it never is. */
bool tb_gemm_pad_to_variant(tb_random *random, const tb_variants *variants, tb_problem *problem);

#endif
