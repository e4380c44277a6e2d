/* The schedules of the direct convolution families. Host and kernels both include this file.
 *
 * The kernels correlate a source with the filter to give a target. In the forward and weights passes those
 * are the image and the output. The data pass is the same sum from the output to the image, with the filter
 * reversed, and with the stride as a spacing of the source's elements. */
#ifndef TB_CL_CONV_DIRECT_ARGUMENTS_H
#define TB_CL_CONV_DIRECT_ARGUMENTS_H

#include "common/arguments.h"

#define TB_DIRECT_SUM_WEIGHTS 8    /* of one work-group that adds slices */
#define TB_DIRECT_TREE_BYTES 16384 /* of local memory, in which a work-group adds its sums of weights */

#define TB_DENSE_POSITIONS 1024 /* the most in a tile of dense_cpu */
#define TB_DENSE_DEPTH 1024     /* the most taps times channels in one of its steps */

/* A layer in those terms. The host derives it from the problem, and kernels from their operands. */
typedef struct {
    tb_u64 source_length, target_length, filter, dilation;
    tb_u64 stride, spacing; /* the layer's stride is the first, or in the data pass the second */
    tb_i64 start;           /* where the first target position's first tap lies in the spaced source */
} tb_direct_axis;

static inline tb_direct_axis tb_direct_axis_of(int is_data_pass, tb_u64 input, tb_u64 output, tb_u64 filter,
                                               tb_u64 stride, tb_u64 dilation, tb_u64 pad)
{
    if (is_data_pass)
        return (tb_direct_axis){
            output, input, filter, dilation, 1, stride, (tb_i64)(pad - (filter - 1) * dilation)};
    return (tb_direct_axis){input, output, filter, dilation, stride, 1, -(tb_i64)pad};
}

/* How the height or the width is cut into tiles, and the filter into the windows that are applied at once. */
typedef struct {
    tb_divisor tiles, windows, dilation;
} tb_direct_cut;

/* A block is the target channels of one work-item, and a chunk is those of one work-group. */
typedef struct {
    tb_direct_cut rows, columns;
    tb_divisor blocks, chunks, chunk_blocks;
    tb_divisor windows;             /* of the whole filter */
    tb_divisor steps;               /* one for each window and block of source channels */
    tb_u64 tiles;                   /* of all images */
    tb_u32 group_tiles;             /* those that a work-group takes at once */
    tb_u32 slices;                  /* the weights pass: the work-groups that share a weight's tiles */
    tb_u32 tile_h, tile_w, patch_w; /* on a CPU, where they are not compiled in */
    tb_u32 taps;
} tb_direct_schedule;

#endif
