/* The arguments of a convolution's kernels (cl/conv/arguments.h), and the GEMM that it amounts to. */
#include "ops/conv/conv.h"

#include "core/divisor.h"
#include "ops/gemm/gemm.h"

#include <string.h>

_Static_assert(sizeof(tb_conv_operands) <= sizeof(uint64_t[TB_OPERAND_WORDS]), "the operands must fit");

/* What an implicit GEMM runs over along one axis. See cl/conv/implicit.h for the phases. */
typedef struct {
    uint64_t stride, dilation, phases, positions, taps, tap_period;
} axis_counts;

static axis_counts count_axis(const uint64_t *f, size_t a)
{
    uint64_t input = f[TB_IM2COL_INPUT + a], filter = f[TB_IM2COL_FILTER + a],
             output = f[TB_IM2COL_OUTPUT + a];
    axis_counts c = {
        f[TB_IM2COL_STRIDE + a], filter > 1 ? f[TB_IM2COL_DILATION + a] : 1, 1, output, filter, 1};
    /* With one output, all strides that step past the filter are alike. */
    if (output == 1)
        c.stride = tb_min(c.stride, tb_filter_reach(filter, c.dilation));
    if (f[TB_CONV_PASS] == TB_PASS_DATA) {
        c.phases = tb_min(c.stride, input);
        c.positions = tb_ceil_div(input, c.stride);
        c.tap_period = tb_min(c.stride / tb_gcd(c.stride, c.dilation), filter);
        c.taps = tb_ceil_div(filter, c.tap_period);
    }
    return c;
}

static uint64_t operand_alignment(const tb_problem *problem, int tensor)
{
    const uint64_t *f = problem->field;
    return TB_OPERAND_ALIGNMENT(tensor, f[TB_CONV_PASS], f[TB_IM2COL_CHANNELS_LAST],
                                tb_problem_type(problem)->bytes, f[TB_CONV_ALIGN_IMAGE],
                                f[TB_CONV_ALIGN_WEIGHTS], f[TB_CONV_ALIGN_OUTPUT], f[TB_CONV_ALIGN_CHANNELS],
                                f[TB_CONV_ALIGN_FILTERS]);
}

tb_problem tb_conv_gemm(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    uint64_t pass = f[TB_CONV_PASS], is_last = f[TB_IM2COL_CHANNELS_LAST];
    bool is_data = pass == TB_PASS_DATA, is_weights = pass == TB_PASS_WEIGHTS;
    uint64_t products = f[TB_IM2COL_GROUPS], positions = f[TB_IM2COL_BATCH];
    uint64_t depth = f[is_data ? TB_CONV_FILTERS : TB_IM2COL_CHANNELS];
    uint64_t channels = f[is_data ? TB_IM2COL_CHANNELS : TB_CONV_FILTERS];
    for (size_t a = 0; a < 3; a++) {
        axis_counts c = count_axis(f, a);
        products = tb_mul(products, c.phases);
        positions = tb_mul(positions, c.positions);
        depth = tb_mul(depth, c.taps);
    }
    return (tb_problem){
        &tb_gemm_op,
        {
            [TB_PRECISION] = f[TB_PRECISION],
            [TB_GEMM_M] = is_weights ? depth
                          : is_last  ? channels
                                     : positions,
            [TB_GEMM_N] = !is_weights && is_last ? positions : channels,
            [TB_GEMM_K] = is_weights ? positions : depth,
            [TB_GEMM_BATCH] = products,
            [TB_GEMM_TRANS_A] = TB_TRANSPOSES_A(pass, is_last),
            [TB_GEMM_TRANS_B] = TB_TRANSPOSES_B(pass, is_last),
            [TB_GEMM_ALIGN_A] = operand_alignment(problem, TB_A_TENSOR(pass, is_last)),
            [TB_GEMM_ALIGN_B] = operand_alignment(problem, TB_B_TENSOR(pass, is_last)),
            [TB_GEMM_ALIGN_C] = operand_alignment(problem, TB_C_TENSOR(pass)),
            [TB_GEMM_WIDE] = f[TB_CONV_WIDE],
            [TB_GEMM_TF32] = f[TB_CONV_TF32],
            [TB_GEMM_SPLIT_FP32] = f[TB_CONV_SPLIT_FP32],
            [TB_GEMM_BIAS] = !f[TB_CONV_BIAS] ? CLBLAS_BIAS_NONE
                             : is_last        ? CLBLAS_BIAS_PER_ROW
                                              : CLBLAS_BIAS_PER_COLUMN,
            [TB_GEMM_ACTIVATION] = f[TB_CONV_ACTIVATION],
        },
    };
}

static void set_axes(const uint64_t *f, const tb_geometry *g, tb_conv_operands *o)
{
    uint64_t output_stride = tb_is_channels_last(g) ? g->conv.groups * f[TB_CONV_FILTERS] : 1;
    for (size_t a = 3; a-- > 0; output_stride *= g->output[a]) {
        axis_counts c = count_axis(f, a);
        o->axes[a] = (tb_conv_axis){
            .input = g->conv.input[a],
            .output = g->output[a],
            .filter = g->conv.filter[a],
            .dilation = c.dilation,
            .pad = g->conv.pad_before[a],
            .stride = tb_divisor_of(c.stride),
            .image_stride = g->conv.image_strides[a],
            .output_stride = output_stride,
            .positions = tb_divisor_of(c.positions),
            .taps = tb_divisor_of(c.taps),
            .fewer_taps = tb_divisor_of(c.taps - 1),
            .tap_period = c.tap_period,
        };
    }
}

/* Each tensor is a batch over the groups. Its ld counts only where it is a plain matrix. */
static void set_gemm(const tb_call *call, const tb_geometry *g, double beta, tb_conv_operands *o)
{
    const tb_problem gemm = tb_conv_gemm(&call->problem);
    const uint64_t *f = call->problem.field;
    uint64_t pass = f[TB_CONV_PASS], is_last = f[TB_IM2COL_CHANNELS_LAST];
    uint64_t channels = g->conv.channels, filters = f[TB_CONV_FILTERS], depth = channels * g->taps;
    uint64_t image_ld = g->conv.batch * g->pixels > 1 ? o->axes[2].image_stride : channels;
    const tb_gemm_matrix matrices[] = {
        [TB_CONV_IMAGE] = {o->image_offset, image_ld, channels * o->image_channel},
        [TB_CONV_WEIGHTS] = {o->weights_offset, depth, filters * depth},
        [TB_CONV_OUTPUT] = {o->output_offset, o->axes[2].output_stride, filters * o->output_channel},
    };
    o->gemm = (tb_gemm_operands){
        .m = gemm.field[TB_GEMM_M],
        .n = gemm.field[TB_GEMM_N],
        .k = gemm.field[TB_GEMM_K],
        .batch = gemm.field[TB_GEMM_BATCH],
        .a = matrices[TB_A_TENSOR(pass, is_last)],
        .b = matrices[TB_B_TENSOR(pass, is_last)],
        .c = matrices[TB_C_TENSOR(pass)],
        .bias_offset = call->operands[TB_CONV_BIAS_VECTOR].offset,
        .bias_stride = pass == TB_PASS_DATA ? channels : filters,
        .alpha = tb_call_scalar(call, (double[]){1, 0}),
        .beta = tb_call_scalar(call, (double[]){beta, 0}),
    };
}

void tb_conv_set_arguments(const tb_geometry *g, double beta, tb_call *call)
{
    const uint64_t *f = call->problem.field;
    const tb_tensor *tensors = call->operands;
    tb_conv_operands o; /* Every member is set. An initialiser would first clear them all, which is slow. */
    o.channels = tb_divisor_of(g->conv.channels);
    o.filters = tb_divisor_of(f[TB_CONV_FILTERS]);
    o.pixels = tb_divisor_of(g->pixels);
    o.batch = g->conv.batch;
    o.groups = g->conv.groups;
    o.flip = g->conv.flip;
    o.image_offset = tensors[TB_CONV_IMAGE].offset;
    o.weights_offset = tensors[TB_CONV_WEIGHTS].offset;
    o.output_offset = tensors[TB_CONV_OUTPUT].offset;
    o.residual_offset = tensors[TB_CONV_RESIDUAL_TENSOR].offset;
    o.image_batch = g->conv.image_batch_stride;
    o.image_channel = g->conv.image_channel_stride;
    o.output_batch = g->conv.groups * f[TB_CONV_FILTERS] * g->pixels;
    o.output_channel = tb_is_channels_last(g) ? 1 : g->pixels;
    set_axes(f, g, &o);
    set_gemm(call, g, beta, &o);
    call->arguments.operand_bytes = sizeof o;
    memcpy(call->arguments.operands, &o, sizeof o);
}

void tb_conv_geometry(const tb_call *call, tb_geometry *geometry)
{
    tb_conv_operands o;
    clblas_conv conv;
    memcpy(&o, call->arguments.operands, sizeof o);
    tb_im2col_conv(&call->problem, &conv);
    conv.flip = o.flip;
    conv.image_batch_stride = o.image_batch;
    conv.image_channel_stride = o.image_channel;
    for (size_t a = 0; a < 3; a++)
        conv.image_strides[a] = o.axes[a].image_stride;
    tb_geometry_of(&conv, geometry);
}

double tb_conv_beta(const tb_call *call)
{
    tb_gemm_operands o;
    double as_double;
    float as_float;
    memcpy(&o, call->arguments.operands, sizeof o);
    memcpy(&as_double, o.beta.bits, sizeof as_double);
    memcpy(&as_float, o.beta.bits, sizeof as_float);
    return tb_problem_type(&call->problem)->is_double ? as_double : as_float;
}
