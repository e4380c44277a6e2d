/* The struct that the host passes to all convolution kernels. Offsets and strides count elements. */
#ifndef TB_CL_CONV_ARGUMENTS_H
#define TB_CL_CONV_ARGUMENTS_H

#include "gemm/arguments.h"

/* The values of the field `pass`. They are macros because kernels test them with #if. */
#define TB_PASS_FORWARD 0 /* writes the output */
#define TB_PASS_DATA 1    /* writes the image */
#define TB_PASS_WEIGHTS 2 /* writes the weights */

/* A stride or dilation that is never applied, because the axis has one output or one tap, is made small
 * enough for any index type. */
typedef struct {
    tb_u64 input, output, filter, dilation, pad;
    tb_divisor stride;
    tb_u64 image_stride, output_stride;
    /* What an implicit GEMM runs over: the output's positions and the filter's taps. In the data pass they
     * are those of one phase (conv/implicit.h), whose taps lie `tap_period` apart. Some phases have one tap
     * fewer. */
    tb_divisor positions, taps, fewer_taps;
    tb_u64 tap_period;
} tb_conv_axis;

typedef struct {
    /* The GEMM that the call amounts to. Its beta is the call's, or 1 with a residual. */
    tb_gemm_operands gemm;
    tb_conv_axis axes[3];         /* depth, height, width */
    tb_divisor channels, filters; /* of one group */
    tb_divisor pixels;            /* of one image's output */
    tb_u64 batch, groups, flip;
    tb_u64 image_offset, weights_offset, output_offset, residual_offset; /* the bias's is in `gemm` */
    tb_u64 image_batch, image_channel, output_batch, output_channel;     /* strides */
} tb_conv_operands;

#endif
