#include "ops/im2col/geometry.h"

#include "base/sizes.h"
#include "base/status.h"
#include "core/descriptor.h"

#include <inttypes.h>

TB_ASSERT_ENDS_WITH(clblas_conv, columns_ld);

clblas_status tb_read_conv(const clblas_conv *given, clblas_conv *ours)
{
    return tb_read_struct("conv", given, TB_SIZE_THROUGH(clblas_conv, pad_after), ours, sizeof *ours);
}

uint64_t tb_filter_reach(uint64_t filter, uint64_t dilation)
{
    return tb_add(tb_mul(filter - 1, dilation), 1);
}

static clblas_status check_options(const clblas_conv *conv)
{
    if (conv->layout != CLBLAS_CHANNELS_FIRST && conv->layout != CLBLAS_CHANNELS_LAST)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "conv->layout is %d, which is not a clblas_image_layout",
                       (int)conv->layout);
    if (conv->rank < 1 || conv->rank > 3)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "conv->rank is %zu, but must be 1, 2 or 3", conv->rank);
    if (conv->groups == 0)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "conv->groups is 0, but must be at least 1");
    if (conv->flip > 1)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "conv->flip is %zu, but must be 0 or 1", conv->flip);
    return CLBLAS_SUCCESS;
}

static clblas_status find_output(const clblas_conv *conv, size_t a, uint64_t *output)
{
    const char *zero = !conv->filter[a]     ? "filter"
                       : !conv->stride[a]   ? "stride"
                       : !conv->dilation[a] ? "dilation"
                                            : NULL;
    if (zero)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "conv->%s[%zu] is 0, but must be at least 1", zero, a);
    uint64_t padded = tb_add(conv->input[a], tb_add(conv->pad_before[a], conv->pad_after[a]));
    uint64_t reach = tb_filter_reach(conv->filter[a], conv->dilation[a]);
    if (padded > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "conv->input[%zu] overflows with its pad_before and pad_after",
                       a);
    if (reach > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "conv->filter[%zu] overflows with its dilation", a);
    if (reach > padded)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "conv->filter[%zu] is %zu and covers %" PRIu64 " elements with its dilation, but the "
                       "padded input has only %" PRIu64,
                       a, conv->filter[a], reach, padded);
    *output = (padded - reach) / conv->stride[a] + 1;
    return CLBLAS_SUCCESS;
}

static clblas_status set_axes(const clblas_conv *given, tb_geometry *g)
{
    clblas_conv *conv = &g->conv;
    size_t added = 3 - given->rank;
    g->taps = g->pixels = 1;
    for (size_t a = 0; a < 3; a++) {
        bool is_given = a >= added;
        conv->input[a] = is_given ? given->input[a - added] : 1;
        conv->filter[a] = is_given ? given->filter[a - added] : 1;
        conv->stride[a] = is_given ? given->stride[a - added] : 1;
        conv->dilation[a] = is_given ? given->dilation[a - added] : 1;
        conv->pad_before[a] = is_given ? given->pad_before[a - added] : 0;
        conv->pad_after[a] = is_given ? given->pad_after[a - added] : 0;
        conv->image_strides[a] = is_given ? given->image_strides[a - added] : 0;
        g->output[a] = 1;
        clblas_status status = is_given ? find_output(given, a - added, &g->output[a]) : CLBLAS_SUCCESS;
        if (status)
            return status;
        g->taps = tb_mul(g->taps, conv->filter[a]);
        g->pixels = tb_mul(g->pixels, g->output[a]);
    }
    return CLBLAS_SUCCESS;
}

/* Adds the next slower axis, and packs its stride if that is 0. */
static void stack(tb_tensor *tensor, uint64_t length, size_t *stride)
{
    size_t a = tensor->rank++;
    if (!*stride)
        *stride = a ? tb_mul(tensor->strides[a - 1], tb_max(tensor->lengths[a - 1], 1)) : 1;
    tensor->lengths[a] = length;
    tensor->strides[a] = *stride;
}

static void lay_out(tb_geometry *g)
{
    clblas_conv *conv = &g->conv;
    bool last = tb_is_channels_last(g);
    uint64_t channels = tb_mul(conv->groups, conv->channels), depth = tb_mul(conv->channels, g->taps);
    if (last)
        stack(&g->image, channels, &conv->image_channel_stride);
    for (size_t a = 3; a-- > 0;)
        stack(&g->image, conv->input[a], &conv->image_strides[a]);
    if (!last)
        stack(&g->image, channels, &conv->image_channel_stride);
    stack(&g->image, conv->batch, &conv->image_batch_stride);

    g->line_length = last ? depth : g->pixels;
    g->lines = last ? g->pixels : depth;
    stack(&g->columns, g->line_length, &(size_t){1});
    stack(&g->columns, g->lines, &conv->columns_ld);
    if (last)
        stack(&g->columns, conv->batch, &conv->columns_batch_stride);
    stack(&g->columns, conv->groups, &conv->columns_group_stride);
    if (!last)
        stack(&g->columns, conv->batch, &conv->columns_batch_stride);
}

static clblas_status check_size(const tb_tensor *tensor)
{
    if (tb_max(tb_tensor_span(tensor), tb_tensor_count(tensor)) > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "conv gives the %s a size that overflows", tensor->name);
    return CLBLAS_SUCCESS;
}

clblas_status tb_geometry_of(const clblas_conv *conv, tb_geometry *geometry)
{
    tb_tensor_init(&geometry->image, "image", NULL, 0, NULL, 0);
    tb_tensor_init(&geometry->columns, "columns", NULL, 0, NULL, 0);
    geometry->conv = *conv;
    geometry->conv.rank = 3;
    clblas_status status = check_options(conv);
    if (status || (status = set_axes(conv, geometry)))
        return status;
    lay_out(geometry);
    if ((status = check_size(&geometry->image)) || (status = check_size(&geometry->columns)))
        return status;
    if (geometry->conv.columns_ld < geometry->line_length)
        return tb_fail(CLBLAS_INVALID_LEADING_DIMENSION,
                       "conv->columns_ld is %zu, but must be at least %" PRIu64, conv->columns_ld,
                       geometry->line_length);
    return CLBLAS_SUCCESS;
}
