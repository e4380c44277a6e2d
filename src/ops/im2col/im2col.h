/* The im2col operation and its adjoint, col2im. They have the same fields. */
#ifndef TB_IM2COL_H
#define TB_IM2COL_H

#include "cl/im2col/arguments.h"
#include "core/call.h"
#include "core/family.h"
#include "core/spread.h"
#include "ops/im2col/fields.h"
#include "ops/im2col/geometry.h"

/* A problem's fields, after TB_PRECISION; fields.h and problem.c give their meanings. The spatial ones come
 * in threes: depth, height, width. */
enum {
    TB_IM2COL_BATCH = 1,
    TB_IM2COL_CHANNELS,
    TB_IM2COL_GROUPS,
    TB_IM2COL_INPUT,
    TB_IM2COL_FILTER = TB_IM2COL_INPUT + 3,
    TB_IM2COL_PAD = TB_IM2COL_FILTER + 3,
    TB_IM2COL_STRIDE = TB_IM2COL_PAD + 3,
    TB_IM2COL_DILATION = TB_IM2COL_STRIDE + 3,
    TB_IM2COL_OUTPUT = TB_IM2COL_DILATION + 3,
    TB_IM2COL_CHANNELS_LAST = TB_IM2COL_OUTPUT + 3,
    TB_IM2COL_ALIGN,
    TB_IM2COL_GAPPED,
    TB_IM2COL_VOLUME,
    TB_IM2COL_WIDE,
    TB_IM2COL_FIELD_COUNT
};

enum { TB_IM2COL_IMAGE, TB_IM2COL_COLUMNS, TB_IM2COL_OPERAND_COUNT };

clblas_status tb_im2col_form(const void *desc, tb_call *call);
clblas_status tb_col2im_form(const void *desc, tb_call *call);

extern const tb_verifier tb_im2col_verifier, tb_col2im_verifier;

enum { TB_LAYER_CLASS_COUNT = 4 };
extern const tb_shape_class tb_layer_classes[TB_LAYER_CLASS_COUNT];
extern const tb_spread tb_im2col_spread;
void tb_draw_layer(tb_random *random, const tb_shape_class *shapes, tb_problem *problem);

/* For any operation that starts with TB_GEOMETRY_FIELDS: these set those fields, complete them, and tell
 * which are derived. */
void tb_geometry_problem(const tb_op *op, const tb_type *type, const tb_geometry *geometry,
                         tb_problem *problem);
clblas_status tb_complete_geometry(tb_problem *problem, tb_geometry *packed);
bool tb_is_derived_geometry(const tb_problem *problem, size_t field);

/* The problem for a geometry whose tensors have their types, buffers and offsets. */
void tb_im2col_problem(const tb_op *op, const tb_geometry *geometry, tb_problem *problem);

/* A packed geometry of rank 3 with the problem's sizes. */
void tb_im2col_conv(const tb_problem *problem, clblas_conv *conv);

/* What all families' schedules share. */
tb_im2col_schedule tb_im2col_schedule_of(const tb_problem *problem);

/* Elements in a vector of up to `bytes` along the columns' lines. */
uint64_t tb_im2col_vector(const tb_problem *problem, uint64_t bytes);

#endif
