/* A variant is a combination of the fields that programs are compiled for, such as transposes and alignment.
 * A config is built once for each, so a survey that keeps to the most common ones saves builds. */
#ifndef TB_VARIANTS_H
#define TB_VARIANTS_H

#include "core/spread.h"

typedef struct {
    uint64_t hash;
    size_t uses;
} tb_variant;

/* A source of random shapes. Set the first members, and leave the rest zeroed. */
typedef struct {
    const tb_op *op;
    clblas_type type;
    tb_shape_limits limits;
    tb_random random;
    tb_variant *variants;
    size_t variant_count;
} tb_shape_source;

/* Starts the shapes of this seed, in the `variants` most common variants, or in all if that is 0. */
void tb_shape_source_start(tb_shape_source *source, uint64_t seed, size_t variants);
void tb_shape_source_close(tb_shape_source *source);

/* Like tb_draw_shape(). */
const char *tb_shape_source_next(tb_shape_source *source, tb_problem *problem);

#endif
