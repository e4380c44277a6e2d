/* What the im2col and col2im kernels share. On each spatial axis, tap t at output position o meets the image
 * at
 *
 *   i = o stride + t dilation - pad            (with a flipped filter, filter - 1 - t in place of t)
 *
 * Each image and group has a matrix of columns:
 *
 *   channels first:  matrix[(channel taps + tap) ld + pixel]
 *   channels last:   matrix[pixel ld + tap channels + channel]
 *
 * The problem's fields (src/ops/im2col/problem.c) and the config's parameters arrive as macros. */
#ifndef TB_CL_IM2COL_COMMON_H
#define TB_CL_IM2COL_COMMON_H

#include "im2col/arguments.h"
#include "movers.h"

#define FIRST_AXIS (VOLUME ? 0 : 1)
#define FOR_EACH_AXIS(a)                                                                                     \
    UNROLL                                                                                                   \
    for (int a = 2; a >= FIRST_AXIS; a--) /* from the fastest */

#define IM2COL_PARAMETERS                                                                                    \
    global const cell *restrict image, global cell *restrict columns,                                        \
        MOVER_PARAMETERS(tb_im2col_operands, tb_im2col_schedule)

#define COL2IM_PARAMETERS                                                                                    \
    global cell *restrict image, global const cell *restrict columns,                                        \
        MOVER_PARAMETERS(tb_im2col_operands, tb_im2col_schedule)

typedef const tb_im2col_operands *operands_view;
typedef const tb_im2col_schedule *schedule_view;

/* Where a unit starts in each buffer. */
typedef struct {
    ulong image, columns;
} unit_start;

INLINE unit_start locate_unit(operands_view o, schedule_view s, index unit)
{
    index channel = CHANNELS_LAST ? 0 : peel(&unit, s->channels), group = peel(&unit, s->groups);
    index image_channel = group * (index)s->channels.value + channel;
    return (unit_start){
        o->image_offset + (unit * (index)o->image_batch + image_channel * (index)o->image_channel),
        o->columns_offset + (unit * (index)o->columns_batch + group * (index)o->columns_group +
                             channel * (index)s->taps * (index)o->columns_ld)};
}

/* How far the image's coordinate moves from one tap to the next. */
INLINE index tap_step(operands_view o, schedule_view s, int axis)
{
    return o->flip ? -(index)s->axes[axis].dilation : (index)s->axes[axis].dilation;
}

/* The image's coordinate for tap 0 at an output position. */
INLINE index window_start(operands_view o, schedule_view s, int axis, index output)
{
    index reach = ((index)s->axes[axis].filter.value - 1) * (index)s->axes[axis].dilation;
    return output * (index)s->axes[axis].stride.value + ((o->flip ? reach : 0) - (index)s->axes[axis].pad);
}

INLINE bool is_in_image(schedule_view s, int axis, index coordinate)
{
    return coordinate < (index)s->axes[axis].input.value;
}

#endif
