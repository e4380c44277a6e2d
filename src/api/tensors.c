#include "api/entry.h"
#include "base/status.h"
#include "core/descriptor.h"
#include "ops/conv/conv.h"

#include <string.h>

TB_ASSERT_ENDS_WITH(clblas_conv_sizes, columns_elements);

clblas_status clblas_conv_measure(const clblas_conv *conv, clblas_conv_sizes *sizes)
{
    clblas_conv ours;
    tb_geometry geometry;
    clblas_conv_sizes found = {.output = {1, 1, 1}};
    clblas_status status = tb_check_struct(
        "sizes", sizes, TB_SIZE_THROUGH(clblas_conv_sizes, columns_elements), &found.struct_size);
    if (status || (status = tb_read_conv(conv, &ours)) || (status = tb_geometry_of(&ours, &geometry)))
        return status;
    for (size_t a = 0; a < ours.rank; a++)
        found.output[a] = geometry.output[a + 3 - ours.rank];
    found.image_elements = tb_tensor_span(&geometry.image);
    found.columns_elements = tb_tensor_span(&geometry.columns);
    memcpy(sizes, &found, found.struct_size < sizeof found ? found.struct_size : sizeof found);
    return CLBLAS_SUCCESS;
}

clblas_status clblas_im2col(clblas_type type, const clblas_conv *conv, cl_mem image, size_t image_offset,
                            cl_mem columns, size_t columns_offset, cl_command_queue queue, cl_uint num_wait,
                            const cl_event *wait_list, cl_event *event)
{
    const clblas_im2col_desc desc = {sizeof desc, type,         conv,           image,
                                     columns,     image_offset, columns_offset, 0};
    return tb_enqueue(&tb_im2col_op, &desc, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_col2im(clblas_type type, const clblas_conv *conv, cl_mem columns, size_t columns_offset,
                            double beta, cl_mem image, size_t image_offset, cl_command_queue queue,
                            cl_uint num_wait, const cl_event *wait_list, cl_event *event)
{
    const clblas_im2col_desc desc = {sizeof desc, type,         conv,           image,
                                     columns,     image_offset, columns_offset, beta};
    return tb_enqueue(&tb_col2im_op, &desc, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_conv_forward(const clblas_conv_desc *desc, cl_command_queue queue, cl_uint num_wait,
                                  const cl_event *wait_list, cl_event *event)
{
    return tb_enqueue(&tb_conv_op, desc, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_conv_backward_data(const clblas_conv_desc *desc, cl_command_queue queue,
                                        cl_uint num_wait, const cl_event *wait_list, cl_event *event)
{
    const tb_conv_pass_desc of_pass = tb_conv_pass(TB_PASS_DATA, desc);
    return tb_enqueue(&tb_conv_op, &of_pass, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_conv_backward_weights(const clblas_conv_desc *desc, cl_command_queue queue,
                                           cl_uint num_wait, const cl_event *wait_list, cl_event *event)
{
    const tb_conv_pass_desc of_pass = tb_conv_pass(TB_PASS_WEIGHTS, desc);
    return tb_enqueue(&tb_conv_op, &of_pass, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_permute_ex(const clblas_permute_desc *desc, cl_command_queue queue, cl_uint num_wait,
                                const cl_event *wait_list, cl_event *event)
{
    return tb_enqueue(&tb_permute_op, desc, queue, &(tb_events){num_wait, wait_list, event});
}

clblas_status clblas_permute_scale(clblas_type type, size_t rank, const size_t *lengths, double alpha,
                                   cl_mem x, size_t x_offset, const size_t *x_strides, cl_mem y,
                                   size_t y_offset, const size_t *y_strides, cl_command_queue queue,
                                   cl_uint num_wait, const cl_event *wait_list, cl_event *event)
{
    clblas_permute_desc desc = {sizeof desc, type,   .rank = rank,         .alpha = {alpha},
                                .x = x,      .y = y, .x_offset = x_offset, .y_offset = y_offset};
    if (!lengths || !y_strides || (!x_strides && alpha != 0))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is NULL",
                       !lengths     ? "lengths"
                       : !y_strides ? "y_strides"
                                    : "x_strides");
    for (size_t a = 0; a < rank && rank <= TB_COUNT(desc.lengths); a++) {
        desc.lengths[a] = lengths[a];
        desc.x_strides[a] = x_strides ? x_strides[a] : 0;
        desc.y_strides[a] = y_strides[a];
    }
    return clblas_permute_ex(&desc, queue, num_wait, wait_list, event);
}
