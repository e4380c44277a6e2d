/* What all permute kernels share:   y[i . y_strides] = alpha x[i . x_strides].
 *
 * x and y may be the same elements, so neither is `restrict`. The problem's fields
 * (src/ops/permute/problem.c) and the config's parameters arrive as macros. */
#ifndef TB_CL_PERMUTE_COMMON_H
#define TB_CL_PERMUTE_COMMON_H

#include "movers.h"
#include "permute/arguments.h"

#define PERMUTE_PARAMETERS(schedule_type)                                                                    \
    global const cell *x, global cell *y, MOVER_PARAMETERS(tb_permute_operands, schedule_type)

#define READS_X (SCALING != TB_WRITES_ZEROS)

typedef const tb_permute_operands *operands_view;

/* A part of alpha that is zero takes no part, so that an infinite element does not turn into NaN. */
INLINE cell scaled(operands_view o, cell bits)
{
    if (SCALING != TB_SCALES)
        return bits;
#if IS_COMPLEX
    number value = o->conjugates ? conjugate(number_of(bits)) : number_of(bits);
    if (o->multiplies == 2)
        return cell_of(multiply(decode_scalar(o->alpha.bits[0], o->alpha.bits[1]), value));
    return cell_of(o->multiplies ? decode_real(o->alpha.bits[0]) * value : value);
#else
    return cell_of(decode_real(o->alpha.bits[0]) * number_of(bits));
#endif
}

#endif
