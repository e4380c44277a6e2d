/* The test operands and references of im2col and col2im. */
#include "ops/im2col/verify.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/bound.h"

enum { PERIOD_CHANNEL = 5, PERIOD_SPACE = 11, GAP = TB_FULL_ALIGNMENT };

typedef struct {
    clblas_im2col_desc desc;
    clblas_conv conv;
} test_desc;

/* A padded image has gaps between its rows. */
static void set_geometry(const tb_test_case *test, clblas_conv *conv, tb_geometry *geometry)
{
    tb_im2col_conv(&test->problem, conv);
    tb_geometry_of(conv, geometry);
    conv->flip = test->options.flips;
    if (test->options.is_padded)
        conv->image_strides[1] = geometry->conv.image_strides[1] + GAP;
    tb_geometry_of(conv, geometry);
}

static void add_outer_axes(tb_test_operand *operand, const clblas_conv *conv, const uint64_t strides[3],
                           uint64_t channel_period)
{
    tb_test_add_axis(operand, conv->channels, strides[TB_AXIS_CHANNEL], channel_period, 0);
    tb_test_add_axis(operand, conv->groups, strides[TB_AXIS_GROUP], TB_PERIOD_GROUP, 0);
    tb_test_add_axis(operand, conv->batch, strides[TB_AXIS_IMAGE], TB_PERIOD_IMAGE, 0);
}

void tb_add_image_axes(tb_test_operand *image, const tb_geometry *g, uint64_t channel_period, uint64_t period)
{
    const clblas_conv *conv = &g->conv;
    uint64_t channel = conv->image_channel_stride;
    add_outer_axes(image, conv, (uint64_t[]){channel, conv->channels * channel, conv->image_batch_stride},
                   channel_period);
    bool is_output = image->tensor.access & TB_WRITTEN;
    for (size_t a = 0; a < 3; a++) {
        uint64_t margin = tb_add(tb_filter_reach(conv->filter[a], conv->dilation[a]), conv->stride[a]);
        tb_test_add_axis(image, conv->input[a], conv->image_strides[a],
                         is_output ? tb_mul(period, conv->stride[a]) : period, is_output ? margin : 0);
    }
}

void tb_add_position_axes(tb_test_operand *operand, const tb_geometry *g, uint64_t stride, uint64_t period)
{
    const uint64_t strides[] = {stride * g->output[2] * g->output[1], stride * g->output[2], stride};
    for (size_t a = 0; a < 3; a++) {
        uint64_t margin = tb_ceil_div(tb_max(g->conv.pad_before[a], g->conv.pad_after[a]), g->conv.stride[a]);
        tb_test_add_axis(operand, g->output[a], strides[a], period,
                         operand->tensor.access & TB_WRITTEN ? margin : 0);
    }
}

static void add_columns_axes(tb_test_operand *columns, const tb_geometry *g)
{
    const clblas_conv *conv = &g->conv;
    bool is_last = tb_is_channels_last(g);
    uint64_t tap = is_last ? conv->channels : conv->columns_ld;
    add_outer_axes(
        columns, conv,
        (uint64_t[]){is_last ? 1 : g->taps * tap, conv->columns_group_stride, conv->columns_batch_stride},
        PERIOD_CHANNEL);
    tb_add_position_axes(columns, g, is_last ? conv->columns_ld : 1, PERIOD_SPACE);
    const uint64_t strides[] = {tap * conv->filter[2] * conv->filter[1], tap * conv->filter[2], tap};
    for (size_t a = 0; a < 3; a++)
        tb_test_add_axis(columns, conv->filter[a], strides[a], 0, 0);
}

static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    const uint64_t *f = test->problem.field;
    const tb_type *type = tb_problem_type(&test->problem);
    tb_geometry g;
    set_geometry(test, &made->conv, &g);
    if (f[TB_IM2COL_GAPPED]) {
        made->conv.columns_ld = g.line_length + GAP;
        tb_geometry_of(&made->conv, &g);
    }
    bool is_adjoint = test->problem.op == &tb_col2im_op;
    clblas_im2col_desc *desc = &made->desc;
    *desc = (clblas_im2col_desc){sizeof *desc, type->code, &made->conv,
                                 .beta = is_adjoint ? test->options.beta[0] : 0};

    unsigned image_access = !is_adjoint ? TB_READ : desc->beta != 0 ? TB_READ | TB_WRITTEN : TB_WRITTEN;
    bool shifts_image = f[TB_IM2COL_CHANNELS_LAST] || test->options.is_padded;
    tb_test_operand *image = tb_test_add(test, "image", type, image_access,
                                         shifts_image ? f[TB_IM2COL_ALIGN] : TB_FULL_ALIGNMENT, &desc->image);
    tb_test_operand *columns =
        tb_test_add(test, "columns", type, is_adjoint ? TB_READ : TB_WRITTEN,
                    f[TB_IM2COL_GAPPED] ? f[TB_IM2COL_ALIGN] : TB_FULL_ALIGNMENT, &desc->columns);
    desc->image_offset = image->tensor.offset;
    desc->columns_offset = columns->tensor.offset;
    tb_add_image_axes(image, &g, PERIOD_CHANNEL, PERIOD_SPACE);
    add_columns_axes(columns, &g);
    return CLBLAS_SUCCESS;
}

uint64_t tb_tap_distance(const clblas_conv *conv, size_t a, uint64_t tap)
{
    return (conv->flip ? conv->filter[a] - 1 - tap : tap) * conv->dilation[a];
}

bool tb_find_in_image(const clblas_conv *conv, const uint64_t *position, const uint64_t *tap,
                      uint64_t *in_image)
{
    for (size_t a = 0; a < 3; a++) {
        /* In the padding before the image, this wraps round to a large number. */
        in_image[TB_AXIS_SPACE + a] =
            position[a] * conv->stride[a] + tb_tap_distance(conv, a, tap[a]) - conv->pad_before[a];
        if (in_image[TB_AXIS_SPACE + a] >= conv->input[a])
            return false;
    }
    return true;
}

bool tb_next_tap(const clblas_conv *conv, uint64_t tap[3])
{
    for (size_t a = 3; a-- > 0; tap[a] = 0)
        if (++tap[a] < conv->filter[a])
            return true;
    return false;
}

static tb_expected im2col_reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    (void)output;
    const test_desc *made = test->desc;
    uint64_t in_image[TB_AXIS_TAP] = {index[TB_AXIS_CHANNEL], index[TB_AXIS_GROUP], index[TB_AXIS_IMAGE]};
    bool is_inside = tb_find_in_image(&made->conv, index + TB_AXIS_SPACE, index + TB_AXIS_TAP, in_image);
    return (tb_expected){is_inside ? tb_test_value(&test->operands[TB_IM2COL_IMAGE], in_image) : tb_real(0),
                         0};
}

bool tb_find_position(const tb_problem *problem, const clblas_conv *conv, const uint64_t *in_image,
                      const uint64_t *tap, uint64_t *position)
{
    for (size_t a = 0; a < 3; a++) {
        uint64_t padded = in_image[TB_AXIS_SPACE + a] + conv->pad_before[a];
        uint64_t distance = tb_tap_distance(conv, a, tap[a]);
        position[a] = (padded - distance) / conv->stride[a];
        if (padded < distance || (padded - distance) % conv->stride[a] ||
            position[a] >= problem->field[TB_IM2COL_OUTPUT + a])
            return false;
    }
    return true;
}

static tb_expected col2im_reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const test_desc *made = test->desc;
    uint64_t in_columns[TB_MAX_AXES] = {index[TB_AXIS_CHANNEL], index[TB_AXIS_GROUP], index[TB_AXIS_IMAGE]};
    tb_sum sum = {0};
    do {
        if (tb_find_position(&test->problem, &made->conv, index, in_columns + TB_AXIS_TAP,
                             in_columns + TB_AXIS_SPACE))
            tb_sum_add(&sum, tb_test_value(&test->operands[TB_IM2COL_COLUMNS], in_columns));
    } while (tb_next_tap(&made->conv, in_columns + TB_AXIS_TAP));
    /* The old value may be added first, and is then rounded with every term. */
    if (made->desc.beta != 0)
        tb_sum_add(&sum, tb_cscale(made->desc.beta, tb_test_value(&test->operands[output], index)));
    return tb_expect_sum(test, tb_real(1), sum);
}

void tb_shrink_geometry(tb_problem *problem, tb_shrink how, uint64_t vector, bool is_volume)
{
    uint64_t *f = problem->field;
    bool is_long = how != TB_SHRINK_TINY, is_last = f[TB_IM2COL_CHANNELS_LAST];
    f[TB_IM2COL_BATCH] = is_long ? 3 : 9;
    f[TB_IM2COL_GROUPS] = is_long ? 2 : 1;
    f[TB_IM2COL_CHANNELS] = tb_odd_multiple(is_last ? vector : 1, is_last && is_long ? 17 : 3);
    for (size_t a = 0; a < 3; a++) {
        bool is_used = a > 0 || is_volume;
        uint64_t step = is_used && !is_long ? 2 : 1, filter = !is_used ? 1 : a == 2 ? 3 : 2;
        uint64_t output = !is_used ? 1 : a < 2 || is_last ? 3 : tb_odd_multiple(vector, is_long ? 35 : 3);
        f[TB_IM2COL_FILTER + a] = filter;
        f[TB_IM2COL_PAD + a] = is_used;
        f[TB_IM2COL_STRIDE + a] = step;
        f[TB_IM2COL_DILATION + a] = a == 1 ? step : 1;
        f[TB_IM2COL_OUTPUT + a] = output;
        f[TB_IM2COL_INPUT + a] =
            (output - 1) * step + tb_filter_reach(filter, f[TB_IM2COL_DILATION + a]) - 2 * is_used;
    }
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    if (how == TB_SHRINK_MISALIGNED)
        problem->field[TB_IM2COL_ALIGN] = tb_problem_type(problem)->bytes;
    tb_shrink_geometry(problem, how, tb_im2col_vector(problem, TB_FULL_ALIGNMENT),
                       problem->field[TB_IM2COL_VOLUME]);
}

const tb_verifier tb_im2col_verifier = {
    .options = TB_TAKES_FLIP, .set_up = set_up, .reference = im2col_reference, .shrink = shrink};

const tb_verifier tb_col2im_verifier = {.options = TB_TAKES_FLIP | TB_TAKES_BETA,
                                        .set_up = set_up,
                                        .reference = col2im_reference,
                                        .shrink = shrink};
