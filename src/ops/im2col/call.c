/* Checks the descriptor of an im2col or col2im call, and forms the call. */
#include "ops/im2col/im2col.h"

#include "base/sizes.h"
#include "base/status.h"
#include "core/descriptor.h"

#include <string.h>

TB_ASSERT_ENDS_WITH(clblas_im2col_desc, beta);

_Static_assert(sizeof(tb_im2col_operands) <= sizeof(uint64_t[TB_OPERAND_WORDS]), "the operands must fit");

static uint64_t alignment(const tb_op *op, const tb_geometry *g)
{
    uint64_t columns = tb_tensor_alignment(&g->columns, 0), bytes = g->image.type->bytes;
    if (!tb_is_channels_last(g))
        return op == &tb_col2im_op ? bytes : columns;
    return tb_alignment(columns | tb_tensor_alignment(&g->image, 0) | g->conv.channels * bytes);
}

static bool is_packed(const tb_tensor *tensor)
{
    uint64_t stride = 1;
    for (size_t a = 0; a < tensor->rank; stride *= tensor->lengths[a++])
        if (tensor->lengths[a] > 1 && tensor->strides[a] != stride)
            return false;
    return true;
}

static bool is_gapped(const tb_geometry *g)
{
    const clblas_conv *conv = &g->conv;
    uint64_t planes = conv->groups * conv->channels;
    bool are_planes_even = tb_is_channels_last(g) || conv->batch == 1 || planes == 1 ||
                           conv->image_batch_stride == planes * conv->image_channel_stride;
    return !are_planes_even || !is_packed(&g->columns) || tb_tensor_address(&g->columns) % TB_FULL_ALIGNMENT;
}

void tb_geometry_problem(const tb_op *op, const tb_type *type, const tb_geometry *g, tb_problem *problem)
{
    const clblas_conv *conv = &g->conv;
    *problem = (tb_problem){op, {type->code, conv->batch, conv->channels, conv->groups}};
    uint64_t *f = problem->field;
    for (size_t a = 0; a < 3; a++) {
        f[TB_IM2COL_INPUT + a] = conv->input[a];
        f[TB_IM2COL_FILTER + a] = conv->filter[a];
        f[TB_IM2COL_PAD + a] = conv->pad_before[a];
        f[TB_IM2COL_STRIDE + a] = conv->stride[a];
        f[TB_IM2COL_DILATION + a] = conv->dilation[a];
        f[TB_IM2COL_OUTPUT + a] = g->output[a];
    }
    f[TB_IM2COL_CHANNELS_LAST] = tb_is_channels_last(g);
}

void tb_im2col_problem(const tb_op *op, const tb_geometry *g, tb_problem *problem)
{
    const clblas_conv *conv = &g->conv;
    tb_geometry_problem(op, g->image.type, g, problem);
    uint64_t *f = problem->field, largest = 0;
    for (size_t a = 0; a < 3; a++)
        largest = tb_max(largest, conv->pad_before[a] + conv->input[a] + conv->pad_after[a]);
    largest = tb_max(largest, tb_max(tb_tensor_span(&g->image), tb_tensor_span(&g->columns)));
    largest = tb_max(largest, tb_max(tb_tensor_count(&g->image), tb_tensor_count(&g->columns)));
    f[TB_IM2COL_ALIGN] = alignment(op, g);
    f[TB_IM2COL_GAPPED] = is_gapped(g);
    f[TB_IM2COL_VOLUME] = tb_has_depth(g);
    f[TB_IM2COL_WIDE] = largest >= TB_NARROW_LIMIT;
}

/* An operand without elements has no address, and so does not affect the alignment class. */
static clblas_status bind(tb_call *call, size_t index, tb_tensor *tensor, cl_mem buffer, size_t offset,
                          unsigned access)
{
    tb_tensor *operand = &call->operands[index];
    *operand = *tensor;
    operand->buffer = buffer;
    operand->offset = tb_tensor_count(tensor) ? offset : 0;
    operand->access = access;
    clblas_status status = tb_call_bind(call, index);
    *tensor = *operand;
    return status;
}

static void set_arguments(const tb_geometry *g, double beta, tb_call *call)
{
    const clblas_conv *conv = &g->conv;
    const tb_im2col_operands operands = {
        .image_offset = g->image.offset,
        .image_batch = conv->image_batch_stride,
        .image_channel = conv->image_channel_stride,
        .image_strides = {conv->image_strides[0], conv->image_strides[1], conv->image_strides[2]},
        .image_span = tb_tensor_span(&g->image),
        .columns_offset = g->columns.offset,
        .columns_batch = conv->columns_batch_stride,
        .columns_group = conv->columns_group_stride,
        .columns_ld = conv->columns_ld,
        .flip = conv->flip,
        .beta = tb_call_scalar(call, (double[]){beta, 0}),
    };
    call->arguments.operand_bytes = sizeof operands;
    memcpy(call->arguments.operands, &operands, sizeof operands);
}

static clblas_status form(const tb_op *op, const void *given, tb_call *call)
{
    clblas_im2col_desc desc = {0};
    clblas_conv conv = {0};
    tb_geometry g;
    const tb_type *type = NULL;
    clblas_status status =
        tb_read_struct("desc", given, TB_SIZE_THROUGH(clblas_im2col_desc, beta), &desc, sizeof desc);
    if (status || (status = tb_read_conv(desc.conv, &conv)) || (status = tb_type_check(desc.type, &type)) ||
        (status = tb_geometry_of(&conv, &g)))
        return status;
    bool is_adjoint = op == &tb_col2im_op;
    call->is_empty = !tb_tensor_count(is_adjoint ? &g.image : &g.columns);
    if (call->is_empty)
        return CLBLAS_SUCCESS;
    g.image.type = g.columns.type = type;
    unsigned image_access = !is_adjoint ? TB_READ : desc.beta != 0 ? TB_READ | TB_WRITTEN : TB_WRITTEN;
    if ((status = bind(call, TB_IM2COL_IMAGE, &g.image, desc.image, desc.image_offset, image_access)) ||
        (status = bind(call, TB_IM2COL_COLUMNS, &g.columns, desc.columns, desc.columns_offset,
                       is_adjoint ? TB_READ : TB_WRITTEN)))
        return status;
    tb_im2col_problem(op, &g, &call->problem);
    set_arguments(&g, desc.beta, call);
    return CLBLAS_SUCCESS;
}

clblas_status tb_im2col_form(const void *desc, tb_call *call)
{
    return form(&tb_im2col_op, desc, call);
}

clblas_status tb_col2im_form(const void *desc, tb_call *call)
{
    return form(&tb_col2im_op, desc, call);
}
