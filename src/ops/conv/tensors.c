/* How a convolution's tensors lie in memory, and the fields of its problem that follow from that. */
#include "ops/conv/conv.h"

#include "base/sizes.h"

static void lay_out_packed(tb_tensor *tensor, const char *name, const tb_type *type, uint64_t rows,
                           uint64_t columns, uint64_t matrices)
{
    tb_tensor_init(tensor, name, NULL, 0, type, TB_READ);
    tb_tensor_add_axis(tensor, rows, 1);
    tb_tensor_add_axis(tensor, columns, rows);
    tb_tensor_add_axis(tensor, matrices, tb_mul(rows, columns));
}

void tb_conv_lay_out(const tb_problem *problem, const tb_geometry *g, tb_tensor *tensors)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    const clblas_conv *conv = &g->conv;
    bool is_last = tb_is_channels_last(g);
    uint64_t filters = tb_mul(conv->groups, f[TB_CONV_FILTERS]);
    uint64_t written_channels = f[TB_CONV_PASS] == TB_PASS_DATA ? conv->groups * conv->channels : filters;
    uint64_t rows = is_last ? filters : g->pixels, columns = is_last ? g->pixels : filters;

    tensors[TB_CONV_IMAGE] = g->image;
    tensors[TB_CONV_IMAGE].type = type;
    tensors[TB_CONV_IMAGE].access = TB_READ;
    lay_out_packed(&tensors[TB_CONV_WEIGHTS], "weights", type,
                   is_last ? conv->channels : tb_mul(conv->channels, g->taps), is_last ? g->taps : 1,
                   filters);
    lay_out_packed(&tensors[TB_CONV_BIAS_VECTOR], "bias", type, written_channels, 1, f[TB_CONV_BIAS]);
    lay_out_packed(&tensors[TB_CONV_OUTPUT], "output", type, rows, columns, conv->batch);
    lay_out_packed(&tensors[TB_CONV_RESIDUAL_TENSOR], "residual", type, rows, columns,
                   f[TB_CONV_RESIDUAL] ? conv->batch : 0);
    tensors[TB_CONV_RESIDUAL_TENSOR].access |= TB_MAY_ALIAS;
}

/* Whether the pixels are evenly spaced: as the lines of a matrix with channels last, else as one line. */
static bool is_matrix(const tb_geometry *g)
{
    const clblas_conv *conv = &g->conv;
    bool is_last = tb_is_channels_last(g);
    uint64_t stride = is_last ? conv->image_strides[2] : 1;
    if (is_last ? conv->image_channel_stride != 1 || stride < conv->channels
                : conv->image_channel_stride < conv->input[0] * conv->input[1] * conv->input[2])
        return false;
    for (size_t a = 3; a-- > 0; stride *= conv->input[a])
        if (conv->input[a] > 1 && conv->image_strides[a] != stride)
            return false;
    return !is_last || conv->batch == 1 || conv->image_batch_stride == stride;
}

/* The most that a kernel counts to. The data pass rounds each axis up to a multiple of its stride. */
static uint64_t largest_index(const tb_geometry *g, const tb_tensor *tensors)
{
    const clblas_conv *conv = &g->conv;
    uint64_t largest = tb_max(tb_mul(conv->batch, g->pixels), tb_mul(conv->channels, g->taps));
    for (size_t a = 0; a < 3; a++)
        largest = tb_max(largest, tb_mul(2, conv->pad_before[a] + conv->input[a] + conv->pad_after[a]));
    for (size_t i = 0; i < TB_CONV_OPERAND_COUNT; i++)
        largest = tb_max(largest, tb_max(tb_tensor_span(&tensors[i]), tb_tensor_count(&tensors[i])));
    return largest;
}

void tb_conv_classify(const tb_geometry *g, const tb_tensor *tensors, tb_problem *problem)
{
    const clblas_conv *conv = &g->conv;
    uint64_t *f = problem->field, bytes = tb_problem_type(problem)->bytes;
    bool is_last = tb_is_channels_last(g);
    f[TB_CONV_ALIGN_IMAGE] = tb_tensor_alignment(&tensors[TB_CONV_IMAGE], 0);
    f[TB_CONV_ALIGN_WEIGHTS] = tb_tensor_alignment(&tensors[TB_CONV_WEIGHTS], 0);
    f[TB_CONV_ALIGN_OUTPUT] = tb_min(tb_tensor_alignment(&tensors[TB_CONV_OUTPUT], 0),
                                     tb_tensor_alignment(&tensors[TB_CONV_RESIDUAL_TENSOR], 0));
    f[TB_CONV_ALIGN_CHANNELS] = is_last ? tb_alignment(conv->channels * bytes) : bytes;
    f[TB_CONV_ALIGN_FILTERS] = is_last ? tb_alignment(f[TB_CONV_FILTERS] * bytes) : bytes;
    f[TB_CONV_GAPPED] = tb_tensor_count(&g->image) && !is_matrix(g);
    f[TB_CONV_VOLUME] = tb_has_depth(g);
    f[TB_CONV_WIDE] = largest_index(g, tensors) >= TB_NARROW_LIMIT;
}

tb_problem tb_conv_packed(const tb_problem *problem)
{
    tb_problem packed = *problem;
    clblas_conv conv;
    tb_geometry g;
    tb_tensor tensors[TB_CONV_OPERAND_COUNT];
    tb_im2col_conv(problem, &conv);
    if (tb_geometry_of(&conv, &g))
        return packed;
    tb_conv_lay_out(problem, &g, tensors);
    tb_conv_classify(&g, tensors, &packed);
    return packed;
}

bool tb_conv_is_pointwise(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    for (size_t a = 0; a < 3; a++)
        if (f[TB_IM2COL_FILTER + a] != 1 || f[TB_IM2COL_OUTPUT + a] != f[TB_IM2COL_INPUT + a] ||
            f[TB_IM2COL_PAD + a] || (f[TB_IM2COL_STRIDE + a] != 1 && f[TB_IM2COL_OUTPUT + a] > 1))
            return false;
    return !f[TB_CONV_GAPPED];
}
