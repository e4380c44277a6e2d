/* Random calls of im2col, col2im, permute and convolution. */
#ifndef TB_TENSOR_DRAW_H
#define TB_TENSOR_DRAW_H

#include "base/random.h"
#include "test/support/tensor_case.h"

/* What many calls have in common, so that they need few programs. */
typedef struct {
    clblas_operation operation;
    clblas_type type;
    clblas_image_layout layout;
    size_t vector;   /* lines, strides and offsets are mostly multiples of this */
    size_t elements; /* about the most in a tensor */
    /* Unless `filters` is 0, every convolution has many groups of this layer, on some image. */
    clblas_conv layer;
    size_t filters;
} tb_tensor_variant;

/* Sets the layer: a depthwise one, or one with small groups. */
void tb_draw_small_groups(tb_random *random, tb_tensor_variant *kind);

/* A convolution gets no bias, no residual, no activation and the default workspace. */
void tb_draw_tensor_call(tb_random *random, const tb_tensor_variant *kind, tb_tensor_call *call);

#endif
