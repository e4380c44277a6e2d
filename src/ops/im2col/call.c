/* Descriptor -> call, for im2col and col2im. */
#include "ops/im2col/im2col.h"

#include "ops/sizes.h"
#include "runtime/status.h"

#include <string.h>

enum { IMAGE, COLUMNS, BUFFER_COUNT };

_Static_assert(sizeof(tb_im2col_operands) <= sizeof(uint64_t[TB_OPERAND_WORDS]), "the operands must fit");

static uint64_t alignment(const tb_op *op, const tb_type *type, const tb_geometry *g, uint64_t image_address,
                          uint64_t columns_address)
{
    uint64_t columns = tb_tensor_alignment(&g->columns, 0, type, columns_address);
    if (!tb_is_channels_last(g))
        return op == &tb_col2im_op ? type->bytes : columns;
    uint64_t image = tb_tensor_alignment(&g->image, 0, type, image_address);
    return tb_alignment(columns | image | g->conv.channels * type->bytes);
}

static bool is_packed(const tb_tensor *tensor)
{
    uint64_t stride = 1;
    for (size_t a = 0; a < tensor->rank; stride *= tensor->lengths[a++])
        if (tensor->lengths[a] > 1 && tensor->strides[a] != stride)
            return false;
    return true;
}

static bool is_gapped(const tb_geometry *g, uint64_t columns_address)
{
    const clblas_conv *conv = &g->conv;
    uint64_t planes = conv->groups * conv->channels;
    bool are_planes_even = tb_is_channels_last(g) || conv->batch == 1 || planes == 1 ||
                           conv->image_batch_stride == planes * conv->image_channel_stride;
    return !are_planes_even || !is_packed(&g->columns) || columns_address % TB_FULL_ALIGNMENT;
}

void tb_im2col_problem(const tb_op *op, const tb_type *type, const tb_geometry *g, uint64_t image_address,
                       uint64_t columns_address, tb_problem *problem)
{
    const clblas_conv *conv = &g->conv;
    *problem = (tb_problem){op, {type->code, conv->batch, conv->channels, conv->groups}};
    uint64_t *f = problem->field, largest = 0;
    for (size_t a = 0; a < 3; a++) {
        f[TB_IM2COL_INPUT + a] = conv->input[a];
        f[TB_IM2COL_FILTER + a] = conv->filter[a];
        f[TB_IM2COL_PAD + a] = conv->pad_before[a];
        f[TB_IM2COL_STRIDE + a] = conv->stride[a];
        f[TB_IM2COL_DILATION + a] = conv->dilation[a];
        f[TB_IM2COL_OUTPUT + a] = g->output[a];
        largest = tb_max(largest, conv->pad_before[a] + conv->input[a] + conv->pad_after[a]);
    }
    largest = tb_max(largest, tb_max(tb_tensor_span(&g->image), tb_tensor_span(&g->columns)));
    largest = tb_max(largest, tb_max(tb_tensor_count(&g->image), tb_tensor_count(&g->columns)));
    f[TB_IM2COL_CHANNELS_LAST] = tb_is_channels_last(g);
    f[TB_IM2COL_ALIGN] = alignment(op, type, g, image_address, columns_address);
    f[TB_IM2COL_GAPPED] = is_gapped(g, columns_address);
    f[TB_IM2COL_VOLUME] =
        conv->input[0] != 1 || conv->filter[0] != 1 || g->output[0] != 1 || conv->pad_before[0];
    f[TB_IM2COL_WIDE] = largest >= TB_NARROW_LIMIT;
}

static clblas_status check_buffers(const tb_geometry *g, const clblas_im2col_desc *desc, bool is_adjoint,
                                   const tb_site *site, uint64_t addresses[BUFFER_COUNT])
{
    const tb_type *type = tb_type_of(desc->type);
    unsigned image_access = !is_adjoint ? TB_READ : desc->beta != 0 ? TB_READ | TB_WRITTEN : TB_WRITTEN;
    clblas_status status = tb_tensor_check(&g->image, type, image_access, site, &addresses[IMAGE]);
    if (!status)
        status =
            tb_tensor_check(&g->columns, type, is_adjoint ? TB_READ : TB_WRITTEN, site, &addresses[COLUMNS]);
    if (status || !site)
        return status;
    return is_adjoint ? tb_tensors_check_apart(&g->image, &g->columns, type, NULL)
                      : tb_tensors_check_apart(&g->columns, &g->image, type, NULL);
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
    call->arguments = (tb_arguments){
        .buffer_count = BUFFER_COUNT,
        .buffers = {operands.image_span ? g->image.buffer : NULL, g->columns.buffer},
        .operand_bytes = sizeof operands,
    };
    memcpy(call->arguments.operands, &operands, sizeof operands);
}

clblas_status tb_im2col_call(const tb_op *op, const clblas_im2col_desc *desc, const tb_site *site,
                             tb_call *call)
{
    *call = (tb_call){.is_empty = true};
    tb_geometry g;
    const tb_type *type = NULL;
    clblas_status status = tb_type_check(desc->type, &type);
    if (status || (status = tb_geometry_of(desc->conv, &g)))
        return status;
    bool is_adjoint = op == &tb_col2im_op;
    if (!tb_tensor_span(is_adjoint ? &g.image : &g.columns))
        return CLBLAS_SUCCESS;
    g.image.buffer = desc->image;
    g.image.offset = desc->image_offset;
    g.columns.buffer = desc->columns;
    g.columns.offset = desc->columns_offset;
    uint64_t addresses[BUFFER_COUNT] = {0};
    status = check_buffers(&g, desc, is_adjoint, site, addresses);
    if (status)
        return status;
    call->is_empty = false;
    tb_im2col_problem(op, type, &g, addresses[IMAGE], addresses[COLUMNS], &call->problem);
    set_arguments(&g, desc->beta, call);
    return CLBLAS_SUCCESS;
}
