/* The source and target of a direct convolution (conv/direct/arguments.h), and its epilogue. */
#ifndef TB_CL_CONV_DIRECT_TENSORS_H
#define TB_CL_CONV_DIRECT_TENSORS_H

#define OMITS_BUFFERS 1

#include "common/element.h"
#include "conv/common.h"
#include "conv/direct/arguments.h"

#if BIAS
#define BIAS_START (bias + conv.gemm.bias_offset)
#else
#define BIAS_START ((global const element_t *)0)
#endif

#if IS_DATA_PASS
#define DIRECT_TENSORS TENSOR_WRITTEN(image), TENSOR_READ(weights), BIAS_PARAMETER TENSOR_READ(output),
#elif IS_FORWARD
#define DIRECT_TENSORS TENSOR_READ(image), TENSOR_READ(weights), BIAS_PARAMETER TENSOR_WRITTEN(output),
#else
#define DIRECT_TENSORS                                                                                       \
    TENSOR_READ(image), TENSOR_WRITTEN(weights), TENSOR_READ(output), global acc_t *scratch,
#endif

#if IS_DATA_PASS
#define SOURCE_START (output + conv.output_offset)
#define TARGET_START (image + conv.image_offset)
#else
#define SOURCE_START (image + conv.image_offset)
#define TARGET_START (output + conv.output_offset)
#endif

/* What is added to the sums, times beta. */
#if RESIDUAL
#define OLD_START (residual + conv.residual_offset)
#else
#define OLD_START TARGET_START
#endif

#define DIRECT_PARAMETERS                                                                                    \
    DIRECT_TENSORS RESIDUAL_PARAMETER const tb_conv_operands conv, const tb_direct_schedule schedule

typedef struct {
    index_t image, channel, z, y, x;
} coordinates;

INLINE coordinates strides_of(const tb_conv_operands *conv, const int is_image)
{
    if (is_image)
        return (coordinates){conv->image_batch, conv->image_channel, conv->axes[0].image_stride,
                             conv->axes[1].image_stride, conv->axes[2].image_stride};
    return (coordinates){conv->output_batch, conv->output_channel, conv->axes[0].output_stride,
                         conv->axes[1].output_stride, conv->axes[2].output_stride};
}

#define source_strides(conv) strides_of(conv, !IS_DATA_PASS)
#define target_strides(conv) strides_of(conv, IS_DATA_PASS)

INLINE index_t offset_of(coordinates at, coordinates strides)
{
    return at.image * strides.image + at.channel * strides.channel + (VOLUME ? at.z * strides.z : 0) +
           at.y * strides.y + at.x * strides.x;
}

enum { DEPTH, ROWS, COLUMNS };

INLINE tb_direct_axis axis_of(const tb_conv_operands *conv, const int axis)
{
    const tb_conv_axis *a = &conv->axes[axis];
    return tb_direct_axis_of(IS_DATA_PASS, a->input, a->output, a->filter, a->stride.value, a->dilation,
                             a->pad);
}

/* The channels of one group. */
#define group_sources(conv) (IS_DATA_PASS ? (conv)->filters : (conv)->channels)
#define group_targets(conv) (IS_DATA_PASS ? (conv)->channels : (conv)->filters)

/* The first source channel of a target channel's group. Both are counted over all groups. */
INLINE index_t first_source(const tb_conv_operands *conv, index_t target)
{
    return divide(&target, group_targets(conv)) * (index_t)group_sources(conv).value;
}

INLINE int runs_backwards(const tb_conv_operands *conv)
{
    return (uint)conv->flip != IS_DATA_PASS;
}

/* The offset of the weight that joins a target channel to a source channel of its group. */
INLINE index_t weight_offset(const tb_conv_operands *conv, uint taps, index_t target, index_t source,
                             uint tap)
{
    index_t filter = target, channel = source, channels = conv->channels.value;
    if (IS_DATA_PASS) {
        channel = target;
        filter = divide(&channel, conv->channels) * (index_t)conv->filters.value + source;
    }
    tap = runs_backwards(conv) ? taps - 1 - tap : tap;
    return CHANNELS_LAST ? (filter * taps + tap) * channels + channel
                         : (filter * channels + channel) * taps + tap;
}

/* Takes a tile's index along an axis off a flat index, and returns its first position. A tile's positions lie
 * one dilation apart, so that many tiles interleave. */
INLINE index_t pop_tile_start(index_t *flat, const tb_direct_cut *cut, index_t length)
{
    index_t index = pop_coordinate(flat, cut->tiles), span = divide(&index, cut->dilation);
    return span * length * (index_t)cut->dilation.value + index;
}

INLINE coordinates pop_tile_in_plane(const tb_direct_schedule *s, index_t *flat, index_t height,
                                     index_t width)
{
    coordinates at = {0, 0, 0, 0, 0};
    at.x = pop_tile_start(flat, &s->columns, width);
    at.y = pop_tile_start(flat, &s->rows, height);
    return at;
}

/* In the data pass, the depth must have no stride. */
INLINE coordinates pop_tile(const tb_conv_operands *conv, const tb_direct_schedule *s, index_t *flat,
                            index_t height, index_t width)
{
    coordinates at = pop_tile_in_plane(s, flat, height, width);
    at.z = VOLUME ? pop_coordinate(flat, conv->axes[DEPTH].positions) : 0;
    return at;
}

/* 1 with a residual. Where it is 0, nothing old is read. */
INLINE acc_t beta_of(const tb_conv_operands *conv)
{
    return IS_FORWARD ? RESIDUAL : decode_real(conv->gemm.beta.bits[0]);
}

#endif
