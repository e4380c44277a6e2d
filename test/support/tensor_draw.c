#include "test/support/tensor_draw.h"

#include "base/sizes.h"
#include "test/support/draw.h"

#include <math.h>

static size_t draw_offset(tb_random *random, const tb_tensor_variant *kind)
{
    return one_in(random, 2) ? 0 : kind->vector * between(random, 1, 9);
}

/* Returns the output's extent. The padding at the end is whatever gives it, and may exceed the filter. */
static size_t draw_axis(tb_random *random, size_t most_output, size_t multiple, clblas_conv *conv, size_t a)
{
    size_t output = tb_round_up(between(random, 1, most_output), multiple);
    conv->filter[a] = between(random, 1, conv->rank == 1 ? 9 : 6 - conv->rank);
    conv->stride[a] = one_in(random, 2) ? 1 : between(random, 2, one_in(random, 3) ? 6 : 2);
    conv->dilation[a] = one_in(random, 3) ? between(random, 2, 4) : 1;
    size_t padded = (output - 1) * conv->stride[a] + (conv->filter[a] - 1) * conv->dilation[a] +
                    between(random, 1, conv->stride[a]);
    size_t most_pad = one_in(random, 8) ? 20 : 2;
    conv->pad_before[a] = between(random, 0, tb_min(padded - 1, most_pad));
    conv->pad_after[a] = between(random, 0, tb_min(padded - 1 - conv->pad_before[a], most_pad));
    conv->input[a] = padded - conv->pad_before[a] - conv->pad_after[a];
    return output;
}

/* Leaves a stride packed, or sets one with a gap. Returns the next slower axis's packed stride. */
static size_t draw_stride(tb_random *random, const tb_tensor_variant *kind, size_t packed, size_t length,
                          size_t *stride)
{
    *stride = one_in(random, 2) ? 0 : packed + kind->vector * between(random, 0, 2);
    return (*stride ? *stride : packed) * length;
}

static void draw_image_strides(tb_random *random, const tb_tensor_variant *kind, clblas_conv *conv)
{
    size_t channels = conv->groups * conv->channels, next = 1;
    bool is_last = conv->layout == CLBLAS_CHANNELS_LAST;
    if (is_last)
        next =
            kind->vector > 1 ? channels : draw_stride(random, kind, 1, channels, &conv->image_channel_stride);
    for (size_t a = conv->rank; a-- > 0;)
        next = draw_stride(random, kind, next, conv->input[a], &conv->image_strides[a]);
    if (!is_last)
        next = draw_stride(random, kind, next, channels, &conv->image_channel_stride);
    draw_stride(random, kind, next, 1, &conv->image_batch_stride);
}

static void draw_columns_strides(tb_random *random, const tb_tensor_variant *kind, size_t pixels,
                                 size_t depth, clblas_conv *conv)
{
    bool is_last = conv->layout == CLBLAS_CHANNELS_LAST;
    size_t next =
        draw_stride(random, kind, is_last ? depth : pixels, is_last ? pixels : depth, &conv->columns_ld);
    next = is_last ? draw_stride(random, kind, next, conv->batch, &conv->columns_batch_stride)
                   : draw_stride(random, kind, next, conv->groups, &conv->columns_group_stride);
    draw_stride(random, kind, next, 1, is_last ? &conv->columns_group_stride : &conv->columns_batch_stride);
}

static void draw_conv(tb_random *random, const tb_tensor_variant *kind, clblas_conv *conv)
{
    bool is_last = kind->layout == CLBLAS_CHANNELS_LAST;
    size_t pixels, depth, places;
    do {
        *conv = (clblas_conv){sizeof *conv, kind->layout, .rank = between(random, 1, 3),
                              .flip = one_in(random, 3)};
        conv->batch = between(random, 1, one_in(random, 4) ? 19 : 3);
        conv->groups = one_in(random, 2) ? 1 : between(random, 2, 4);
        depth = conv->channels =
            (is_last ? kind->vector : 1) * between(random, 1, one_in(random, 4) ? 40 : 4);
        pixels = places = 1;
        for (size_t a = 0; a < conv->rank; a++) {
            bool is_fastest = a + 1 == conv->rank;
            pixels *= draw_axis(random, is_fastest && one_in(random, 2) ? 70 : 7,
                                is_fastest && !is_last ? kind->vector : 1, conv, a);
            depth *= conv->filter[a];
            places *= conv->input[a];
        }
    } while (conv->batch * conv->groups * tb_max(depth * pixels, conv->channels * places) > kind->elements);
    if (one_in(random, 3))
        draw_image_strides(random, kind, conv);
    if (one_in(random, 4) && !tb_is_conv_pass(kind->operation))
        draw_columns_strides(random, kind, pixels, depth, conv);
}

void tb_draw_small_groups(tb_random *random, tb_tensor_variant *kind)
{
    clblas_conv *conv = &kind->layer;
    *conv = (clblas_conv){sizeof *conv, kind->layout, .rank = one_in(random, 3) ? between(random, 1, 3) : 2};
    bool is_depthwise = !one_in(random, 3);
    conv->channels = is_depthwise ? 1 : between(random, 1, 4);
    kind->filters = is_depthwise ? 1 : between(random, 1, 4);
    for (size_t a = 0; a < conv->rank; a++)
        draw_axis(random, 7, 1, conv, a);
}

/* The padding at the end is whatever gives the output's extent. */
static size_t draw_extent(tb_random *random, size_t most, size_t multiple, clblas_conv *conv, size_t a)
{
    size_t output = tb_round_up(between(random, 1, most), multiple), stride = conv->stride[a];
    size_t reach = (conv->filter[a] - 1) * conv->dilation[a] + 1;
    while ((output - 1) * stride + reach < conv->pad_before[a] + multiple)
        output += multiple;
    size_t covered = (output - 1) * stride + reach - conv->pad_before[a];
    conv->input[a] = tb_round_up(covered - between(random, 0, tb_min(covered - 1, 2)), multiple);
    conv->input[a] -= conv->input[a] >= covered + stride ? multiple : 0;
    conv->pad_after[a] = covered - tb_min(covered, conv->input[a]);
    return tb_max(output, conv->input[a]);
}

/* After some tries it takes any size, since a layer with long strides has no small call. */
static void draw_groups_of_layer(tb_random *random, const tb_tensor_variant *kind, clblas_conv *conv)
{
    bool is_last = kind->layout == CLBLAS_CHANNELS_LAST;
    size_t elements, most = kind->elements;
    do {
        *conv = kind->layer;
        conv->flip = one_in(random, 3);
        conv->batch = between(random, 1, 3);
        conv->groups = (is_last ? kind->vector : 1) * between(random, 1, one_in(random, 2) ? 37 : 3);
        elements = conv->batch * conv->groups * tb_max(conv->channels, kind->filters);
        for (size_t a = 0; a < conv->rank; a++)
            elements *= draw_extent(random, one_in(random, 3) ? 40 : 9,
                                    a + 1 == conv->rank && !is_last ? kind->vector : 1, conv, a);
        most += most / 64;
    } while (elements > most);
    if (one_in(random, 3))
        draw_image_strides(random, kind, conv);
}

static void shuffle(tb_random *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t j = between(random, 0, i);
        order[i] = order[j];
        order[j] = i;
    }
}

static void lay_out(tb_random *random, const tb_tensor_variant *kind, const clblas_permute_desc *desc,
                    const size_t *order, size_t *strides)
{
    bool has_gaps = one_in(random, 3);
    size_t next = has_gaps && kind->vector == 1 && one_in(random, 2) ? 2 : 1;
    for (size_t k = 0; k < desc->rank; k++) {
        strides[order[k]] = next;
        next = next * desc->lengths[order[k]] + (has_gaps && one_in(random, 2) ? kind->vector : 0);
    }
}

static void draw_permute(tb_random *random, const tb_tensor_variant *kind, clblas_permute_desc *desc)
{
    static const double alphas[][2] = {{1, 0}, {1, 0}, {1, 0}, {-2, 0}, {0.5, -3}, {0, 0}};
    size_t by_x[8] = {0}, by_y[8] = {0}, elements;
    *desc = (clblas_permute_desc){sizeof *desc, kind->type, .x_offset = draw_offset(random, kind)};
    desc->y_offset = draw_offset(random, kind);
    do {
        desc->rank = between(random, 1, one_in(random, 2) ? 8 : 3);
        shuffle(random, by_x, desc->rank);
        shuffle(random, by_y, desc->rank);
        size_t even_share = (size_t)ceil(1.5 * pow((double)kind->elements, 1 / (double)desc->rank));
        elements = 1;
        for (size_t a = 0; a < desc->rank; a++) {
            size_t length = between(random, 1,
                                    one_in(random, 4)   ? 3
                                    : one_in(random, 4) ? 8 * even_share
                                                        : even_share);
            elements *= desc->lengths[a] =
                tb_round_up(length, a == by_x[0] || a == by_y[0] ? kind->vector : 1);
        }
    } while (elements > kind->elements);
    lay_out(random, kind, desc, by_x, desc->x_strides);
    lay_out(random, kind, desc, by_y, desc->y_strides);
    if (one_in(random, 8))
        desc->x_strides[between(random, 0, desc->rank - 1)] = 0;
    bool is_complex = tb_type_of(kind->type)->is_complex;
    const double *alpha = alphas[tb_random_below(random, TB_COUNT(alphas))];
    desc->alpha[0] = alpha[0];
    desc->alpha[1] = is_complex ? alpha[1] : 0;
    desc->conjugate = is_complex && one_in(random, 3);
}

void tb_draw_tensor_call(tb_random *random, const tb_tensor_variant *kind, tb_tensor_call *call)
{
    *call = (tb_tensor_call){.operation = kind->operation};
    if (kind->operation == CLBLAS_OP_PERMUTE) {
        draw_permute(random, kind, &call->desc.permute);
        return;
    }
    (kind->filters ? draw_groups_of_layer : draw_conv)(random, kind, &call->conv);
    size_t offsets[4];
    for (size_t i = 0; i < TB_COUNT(offsets); i++)
        offsets[i] = draw_offset(random, kind);
    if (tb_is_conv_pass(kind->operation))
        call->desc.conv = (clblas_conv_desc){
            sizeof call->desc.conv,
            kind->type,
            .filters = kind->filters ? kind->filters : kind->vector * between(random, 1, 7),
            .image_offset = offsets[0],
            .weights_offset = offsets[1],
            .output_offset = offsets[2],
            .bias_offset = offsets[3],
            .residual_offset = offsets[0],
            .beta = kind->operation == CLBLAS_OP_CONV ? 0 : 0.5 * (double)between(random, 0, 2)};
    else
        call->desc.im2col =
            (clblas_im2col_desc){sizeof call->desc.im2col, kind->type, .image_offset = offsets[0],
                                 .columns_offset = offsets[1], .beta = 0.5 * (double)between(random, 0, 2)};
}
