/* The end of the weights pass. Where the tiles are shared out in slices, each slice leaves its sums in
 * scratch, laid out like the weights, and a second launch adds them in a fixed order. */
#ifndef TB_CL_CONV_DIRECT_SLICES_H
#define TB_CL_CONV_DIRECT_SLICES_H

#include "conv/direct/tensors.h"

INLINE void store_weight(const tb_conv_operands *conv, global element_t *weights, index_t offset, acc_t sum)
{
    global element_t *to = weights + conv->weights_offset + offset;
    *to = narrow(beta_of(conv) != 0 ? real_fma(beta_of(conv), widen(*to), sum) : sum);
}

INLINE ulong weight_count(const tb_conv_operands *conv, const tb_direct_schedule *s)
{
    return conv->groups * conv->filters.value * conv->channels.value * s->taps;
}

INLINE void store_slice_sum(const tb_conv_operands *conv, const tb_direct_schedule *s,
                            global element_t *weights, global acc_t *scratch, index_t slice, index_t offset,
                            acc_t sum)
{
    if (s->slices == 1)
        store_weight(conv, weights, offset, sum);
    else
        scratch[slice * weight_count(conv, s) + offset] = sum;
}

/* A work-group has TB_DIRECT_SUM_WEIGHTS weights, and each of its work-items a share of one's slices. */
#define SUM_COLUMNS MIN(TB_DIRECT_SUM_WEIGHTS, GROUP_SIZE)
#define SUM_ROWS (GROUP_SIZE / SUM_COLUMNS)
#define LOADS 8 /* that are in flight together */

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void sum_slices(DIRECT_PARAMETERS)
{
    local acc_t sums[SUM_ROWS][TB_DIRECT_SUM_WEIGHTS];
    uint row = get_local_id(0) / SUM_COLUMNS, first = get_local_id(0) % SUM_COLUMNS;
    index_t start = get_group_id(0) * TB_DIRECT_SUM_WEIGHTS;
    global const acc_t *from = scratch + start;
    uint count = min((index_t)weight_count(&conv, &schedule) - start, (index_t)TB_DIRECT_SUM_WEIGHTS);
    for (uint column = first; column < count; column += SUM_COLUMNS) {
        acc_t sum = 0;
        FOR_NO_UNROLL (uint first_slice = row; first_slice < schedule.slices;
                       first_slice += LOADS * SUM_ROWS) {
            acc_t parts[LOADS];
            FOR_UNROLLED (int i = 0; i < LOADS; i++) {
                uint slice = first_slice + i * SUM_ROWS;
                parts[i] =
                    slice < schedule.slices ? from[slice * weight_count(&conv, &schedule) + column] : 0;
            }
            FOR_UNROLLED (int i = 0; i < LOADS; i++)
                sum += parts[i];
        }
        sums[row][column] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint column = get_local_id(0); column < count; column += GROUP_SIZE) {
        acc_t sum = 0;
        for (int i = 0; i < SUM_ROWS; i++)
            sum += sums[i][column];
        store_weight(&conv, weights, start + column, sum);
    }
}

#endif
