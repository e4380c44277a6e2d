/* Convolution with channels first, as a sequence that permutes the tensors into scratch, convolves them with
 * channels last, and permutes the result back. With channels first a window starts at any element, so the
 * tensor cores would have to be fed 2 bytes at a time. On a CPU it serves the weights' gradient in 16 bits,
 * which is one GEMM with channels last. */
#include "ops/conv/conv.h"

#include "base/sizes.h"
#include "base/status.h"
#include "core/sequence.h"
#include "core/single_launch.h"
#include "ops/gemm/tiling.h"

/* A tensor's axes in the order of channels last, slowest first: the image or filter, three for space, and the
 * channel. */
enum { AXES = 5, CHANNEL = AXES - 1 };

typedef struct {
    const tb_tensor *own;
    size_t lengths[AXES], strides[AXES];
    cl_mem copy; /* packed, with channels last */
    size_t copy_offset;
} permuted_tensor;

static permuted_tensor packed(const tb_tensor *own, size_t count, size_t positions, size_t channels)
{
    return (permuted_tensor){
        own, {count, 1, 1, positions, channels}, {channels * positions, 1, 1, 1, positions}, .copy = NULL};
}

static permuted_tensor image_of(const tb_tensor *own, const clblas_conv *conv)
{
    const size_t *input = conv->input, *strides = conv->image_strides;
    return (permuted_tensor){
        own,
        {conv->batch, input[0], input[1], input[2], conv->groups * conv->channels},
        {conv->image_batch_stride, strides[0], strides[1], strides[2], conv->image_channel_stride},
        .copy = NULL};
}

static clblas_status permute(tb_sequence *calls, const permuted_tensor *t, bool is_way_back)
{
    clblas_permute_desc desc = {sizeof desc, t->own->type->code, .rank = AXES, .alpha = {1}};
    size_t *own_strides = is_way_back ? desc.y_strides : desc.x_strides;
    size_t *copy_strides = is_way_back ? desc.x_strides : desc.y_strides;
    for (size_t a = AXES, stride = 1; a-- > 0; stride *= t->lengths[a]) {
        desc.lengths[a] = t->lengths[a];
        own_strides[a] = t->strides[a];
        copy_strides[a] = stride;
    }
    *(is_way_back ? &desc.y : &desc.x) = t->own->buffer;
    *(is_way_back ? &desc.y_offset : &desc.x_offset) = t->own->offset;
    *(is_way_back ? &desc.x : &desc.y) = t->copy;
    *(is_way_back ? &desc.x_offset : &desc.y_offset) = t->copy_offset;
    return tb_sequence_call(calls, &tb_permute_op, &desc);
}

/* The residual has been permuted into the output's copy. */
static clblas_status convolve(tb_sequence *calls, const tb_geometry *g, const permuted_tensor *tensors)
{
    const tb_problem *problem = &calls->call->problem;
    const tb_tensor *bias = &calls->call->operands[TB_CONV_BIAS_VECTOR];
    const permuted_tensor *output = &tensors[TB_CONV_OUTPUT];
    const uint64_t *f = problem->field;
    clblas_conv conv;
    tb_im2col_conv(problem, &conv);
    conv.layout = CLBLAS_CHANNELS_LAST;
    conv.flip = g->conv.flip;
    tb_conv_pass_desc desc = tb_conv_pass((unsigned)f[TB_CONV_PASS], NULL);
    desc.has_own = true;
    desc.plain = (clblas_conv_desc){.struct_size = TB_CONV_WITH_PASS,
                                    .type = f[TB_PRECISION],
                                    .activation = f[TB_CONV_ACTIVATION],
                                    .conv = &conv,
                                    .filters = f[TB_CONV_FILTERS],
                                    .image = tensors[TB_CONV_IMAGE].copy,
                                    .image_offset = tensors[TB_CONV_IMAGE].copy_offset,
                                    .weights = tensors[TB_CONV_WEIGHTS].copy,
                                    .weights_offset = tensors[TB_CONV_WEIGHTS].copy_offset,
                                    .output = output->copy,
                                    .output_offset = output->copy_offset,
                                    .bias = bias->buffer,
                                    .bias_offset = bias->offset,
                                    .beta = f[TB_CONV_RESIDUAL] ? 0 : tb_conv_beta(calls->call),
                                    .residual = f[TB_CONV_RESIDUAL] ? output->copy : NULL,
                                    .residual_offset = output->copy_offset};
    return tb_sequence_call(calls, &tb_conv_op, &desc);
}

static clblas_status sequence(tb_sequence *calls, const tb_plan *plan)
{
    (void)plan;
    static const size_t permuted[] = {TB_CONV_IMAGE, TB_CONV_WEIGHTS, TB_CONV_OUTPUT};
    const tb_tensor *own = calls->call->operands;
    const uint64_t *f = calls->call->problem.field;
    tb_geometry g;
    tb_conv_geometry(calls->call, &g);
    const size_t filters = g.conv.groups * f[TB_CONV_FILTERS];
    permuted_tensor tensors[] = {
        [TB_CONV_IMAGE] = image_of(&own[TB_CONV_IMAGE], &g.conv),
        [TB_CONV_WEIGHTS] = packed(&own[TB_CONV_WEIGHTS], filters, g.taps, g.conv.channels),
        [TB_CONV_OUTPUT] = packed(&own[TB_CONV_OUTPUT], g.conv.batch, g.pixels, filters),
    };
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < TB_COUNT(permuted) && !status; i++) {
        permuted_tensor *t = &tensors[permuted[i]];
        /* The inner convolution may reserve scratch too, and is offered all that follows the copies. */
        uint64_t elements = tb_round_up(tb_tensor_count(t->own), TB_SCRATCH_ALIGNMENT / t->own->type->bytes);
        status = tb_sequence_reserve(calls, t->own->type, elements, &t->copy, &t->copy_offset);
    }
    for (size_t i = 0; i < TB_COUNT(permuted) && !status; i++)
        if (own[permuted[i]].access & TB_READ)
            status = permute(calls, &tensors[permuted[i]], false);
    permuted_tensor residual = tensors[TB_CONV_OUTPUT];
    residual.own = &own[TB_CONV_RESIDUAL_TENSOR];
    if (!status && f[TB_CONV_RESIDUAL])
        status = permute(calls, &residual, false);
    if (!status)
        status = convolve(calls, &g, tensors);
    return status ? status : permute(calls, &tensors[TB_C_TENSOR(f[TB_CONV_PASS])], true);
}

static bool has_whole_vectors(const tb_problem *problem)
{
    return problem->field[TB_IM2COL_CHANNELS] % 8 == 0 && problem->field[TB_CONV_FILTERS] % 8 == 0;
}

/* The tensor cores gain only if the channels come in whole vectors. */
static bool handles(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const tb_problem gemm = tb_conv_gemm(problem);
    return !f[TB_IM2COL_CHANNELS_LAST] && tb_has_16_bit_mma(&gemm) && tb_conv_op.flops(problem) > 0 &&
           f[TB_IM2COL_INPUT] && f[TB_IM2COL_INPUT + 1] && f[TB_IM2COL_INPUT + 2] &&
           (has_whole_vectors(problem) || f[TB_CONV_PASS] == TB_PASS_WEIGHTS);
}

/* Four calls take the host as long as the mma family needs for this much work. */
static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    (void)values;
    if (tb_device_is_cpu(device))
        return problem->field[TB_CONV_PASS] == TB_PASS_WEIGHTS && problem->field[TB_IM2COL_BATCH] > 1;
    return device->ptx_arch >= 80 && has_whole_vectors(problem) && tb_conv_op.flops(problem) >= 2.5e9 &&
           !tb_conv_is_plain_gemm(problem);
}

static void plan(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *plan)
{
    (void)device, (void)values;
    plan->scratch_bytes = tb_add((uint64_t)tb_conv_op.bytes(problem), 4 * (uint64_t)TB_SCRATCH_ALIGNMENT);
}

const tb_family tb_conv_permuted = {
    .name = "permuted",
    .revision = 1,
    .source = "",
    .handles = handles,
    .why_invalid = tb_always_valid,
    .suggest = suggest,
    .plan = plan,
    .sequence = sequence,
};
