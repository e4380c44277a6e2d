/* What the direct families share: a layer as a sum from a source to a target (cl/conv/direct/arguments.h). */
#ifndef TB_CONV_DIRECT_LAYER_H
#define TB_CONV_DIRECT_LAYER_H

#include "cl/conv/direct/arguments.h"
#include "core/single_launch.h"
#include "ops/conv/conv.h"

#define TB_DIRECT_REQUIREMENTS                                                                               \
    TB_BASE_REQUIREMENTS(TB_CONV_OPERAND_COUNT, tb_conv_operands, tb_direct_schedule)

/* The kernels take every stride at run time, and are told the lengths of their vectors by other means. */
#define TB_DIRECT_IGNORED_FIELDS                                                                             \
    (TB_CONV_MATH_FIELDS | TB_FIELD_BIT(TB_CONV_ALIGN_IMAGE) | TB_FIELD_BIT(TB_CONV_ALIGN_WEIGHTS) |         \
     TB_FIELD_BIT(TB_CONV_ALIGN_OUTPUT) | TB_FIELD_BIT(TB_CONV_ALIGN_CHANNELS) |                             \
     TB_FIELD_BIT(TB_CONV_ALIGN_FILTERS) | TB_FIELD_BIT(TB_CONV_GAPPED))

/* A `handles` hook, for all passes. */
bool tb_direct_handles(const tb_problem *problem);

typedef struct {
    tb_direct_axis depth, rows, columns;
    uint64_t sources, targets; /* the channels of one group */
    uint64_t taps;
} tb_direct_layer;

tb_direct_layer tb_direct_layer_of(const tb_problem *problem);

/* Sets the schedule's tiles, for tiles of this size. */
void tb_direct_set_tiles(const tb_problem *problem, uint64_t height, uint64_t width,
                         tb_direct_schedule *schedule);

/* Finishes a plan whose first launch has `groups` work-groups. In the weights pass, it has them for each of
 * schedule->slices. */
void tb_direct_plan(const tb_problem *problem, tb_direct_schedule *schedule, uint64_t groups, int group_size,
                    tb_plan *plan);

#endif
