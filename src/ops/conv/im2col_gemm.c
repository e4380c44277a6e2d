/* Convolution as a sequence of im2col, GEMM and col2im calls, with the columns in scratch. They take the
 * image's part in the GEMM of cl/conv/roles.h. In column-major terms, the forward pass of one group is:
 *
 *     channels first, for each image:   output (pixels x K) = columns (pixels x depth)  weights (depth x K)
 *     channels last, for all images:    output (K x pixels) = weights' (K x depth)  columns (depth x pixels)
 *
 * The output positions are taken in chunks whose columns fit the scratch. A chunk's im2col has the same
 * geometry, on the part of the image that those positions need. The weights' gradient is summed chunk by
 * chunk. The data pass takes whole images, because the parts of one overlap. */
#include "ops/conv/conv.h"

#include "base/options.h"
#include "base/sizes.h"
#include "base/status.h"
#include "core/gpu_table.h"
#include "core/sequence.h"
#include "core/single_launch.h"
#include "ops/gemm/gemm.h"
#include "ops/gemm/portable.h"

extern const tb_family tb_gemm_skinny;

enum { CHUNK_MB };

static const tb_param params[] = {
    {"CHUNK_MB", TB_VALUES(0, 1, 2, 4, 8, 16, 32, 64, 128, 256), true,
     "the most MiB of columns in a chunk; 0: half of a CPU's cache, or on a GPU all that the scratch allows"},
};

/* The output positions have these axes: the batch, then the three spatial ones. */
enum { AXES = 4 };

typedef struct {
    uint64_t first[AXES], count[AXES];
} chunk;

/* Where a matrix for each image and group lies. The offset and strides count elements. */
typedef struct {
    cl_mem buffer;
    size_t offset, ld, image_stride, group_stride;
} matrices;

typedef struct {
    tb_sequence *sequence;
    const tb_problem *problem;
    const tb_tensor *operands;
    tb_geometry geometry;
    uint64_t pass, filters;
    double beta;
    bool is_direct; /* GEMM can take the image as it is, with no columns */
    /* A chunk is `chunk_length` steps along one axis, and all of the faster axes. */
    size_t chunk_axis;
    uint64_t chunk_length;
    matrices scratch;
} convolution;

static uint64_t length_of(const tb_geometry *g, size_t axis)
{
    return axis ? g->output[axis - 1] : g->conv.batch;
}

static uint64_t depth_of(const tb_geometry *g)
{
    return g->conv.channels * g->taps;
}

/* Between its calls, a backward pass keeps partial sums in the operands' type, which 16 bits would round. */
static bool must_not_add_up(const tb_problem *problem)
{
    return problem->field[TB_CONV_PASS] != TB_PASS_FORWARD && tb_type_is_widened(tb_problem_type(problem));
}

/* The axis along which the least chunk is taken. */
static size_t finest_axis(const tb_problem *problem)
{
    return problem->field[TB_CONV_PASS] == TB_PASS_DATA || must_not_add_up(problem) ? 0 : AXES - 1;
}

/* The elements of the columns for one step along that axis. */
static uint64_t step_elements(const tb_problem *problem, const tb_geometry *g)
{
    return tb_mul(tb_mul(g->conv.groups, depth_of(g)), finest_axis(problem) ? 1 : g->pixels);
}

/* The weights' gradient cannot be summed chunk by chunk in a write-only buffer. */
static uint64_t least_elements(const tb_problem *problem, const tb_geometry *g, bool is_write_only)
{
    if (must_not_add_up(problem) || (is_write_only && problem->field[TB_CONV_PASS] == TB_PASS_WEIGHTS))
        return tb_mul(tb_mul(g->conv.groups, depth_of(g)), tb_mul(g->pixels, g->conv.batch));
    return step_elements(problem, g);
}

static bool is_direct(const tb_problem *problem)
{
    return !problem->field[TB_IM2COL_CHANNELS] || tb_conv_is_pointwise(problem);
}

/* Chooses chunks of equal size within `most_bytes`, and reserves their scratch. A quarter of the scratch is
 * left to GEMM. */
static clblas_status divide(convolution *c, uint64_t most_bytes)
{
    const tb_geometry *g = &c->geometry;
    const tb_type *type = c->operands[TB_CONV_OUTPUT].type;
    uint64_t elements = step_elements(c->problem, g);
    uint64_t allowed = tb_max(tb_min(most_bytes, tb_sequence_room(c->sequence) / 4 * 3) / type->bytes,
                              least_elements(c->problem, g, c->sequence->call->has_write_only_output));
    size_t axis = finest_axis(c->problem);
    for (; axis > 0 && tb_mul(elements, length_of(g, axis)) <= allowed; axis--)
        elements *= length_of(g, axis);
    c->chunk_axis = axis;
    c->chunk_length = tb_ceil_div(length_of(g, axis), tb_ceil_div(length_of(g, axis), allowed / elements));
    return tb_sequence_reserve(c->sequence, type, c->chunk_length * elements, &c->scratch.buffer,
                               &c->scratch.offset);
}

/* Keeps the output positions from `first` on, and returns how many of the image's positions that skips. */
static uint64_t narrow_axis(clblas_conv *part, size_t a, uint64_t first, uint64_t count)
{
    uint64_t start = first * part->stride[a], pad = part->pad_before[a];
    uint64_t end =
        start + (count - 1) * part->stride[a] + tb_filter_reach(part->filter[a], part->dilation[a]);
    uint64_t image_start = tb_min(tb_max(start, pad), end);
    uint64_t image_end = tb_max(tb_min(end, pad + part->input[a]), image_start);
    part->pad_before[a] = image_start - start;
    part->input[a] = image_end - image_start;
    part->pad_after[a] = end - image_end;
    return part->input[a] ? image_start - pad : 0;
}

/* The call of im2col or col2im for a chunk, and where its columns lie. */
static clblas_status describe_columns(const convolution *c, const chunk *part, clblas_conv *conv,
                                      clblas_im2col_desc *desc, matrices *columns)
{
    const tb_tensor *image = &c->operands[TB_CONV_IMAGE];
    *conv = c->geometry.conv;
    conv->batch = part->count[0];
    conv->columns_ld = conv->columns_batch_stride = conv->columns_group_stride = 0;
    *desc = (clblas_im2col_desc){.struct_size = sizeof *desc,
                                 .type = image->type->code,
                                 .conv = conv,
                                 .image = image->buffer,
                                 .columns = c->scratch.buffer,
                                 .image_offset = image->offset + part->first[0] * conv->image_batch_stride,
                                 .columns_offset = c->scratch.offset,
                                 .beta = c->beta};
    for (size_t a = 0; a < c->chunk_axis; a++)
        desc->image_offset +=
            narrow_axis(conv, a, part->first[a + 1], part->count[a + 1]) * conv->image_strides[a];
    tb_geometry packed;
    clblas_status status = tb_geometry_of(conv, &packed);
    *columns = (matrices){desc->columns, desc->columns_offset, packed.conv.columns_ld,
                          packed.conv.columns_batch_stride, packed.conv.columns_group_stride};
    return status;
}

static matrices image_as_columns(const convolution *c)
{
    const clblas_conv *conv = &c->geometry.conv;
    const tb_tensor *image = &c->operands[TB_CONV_IMAGE];
    uint64_t ld = tb_is_channels_last(&c->geometry) ? conv->image_strides[2] : conv->image_channel_stride;
    return (matrices){image->buffer, image->offset, conv->channels ? ld : c->geometry.pixels,
                      conv->image_batch_stride, conv->channels * conv->image_channel_stride};
}

static matrices weights_of(const convolution *c)
{
    const tb_tensor *weights = &c->operands[TB_CONV_WEIGHTS];
    uint64_t depth = depth_of(&c->geometry);
    return (matrices){weights->buffer, weights->offset, tb_max(depth, 1), 0, c->filters * depth};
}

static matrices output_from(const convolution *c, uint64_t image, uint64_t pixel)
{
    const tb_geometry *g = &c->geometry;
    const tb_tensor *output = &c->operands[TB_CONV_OUTPUT];
    uint64_t all_filters = g->conv.groups * c->filters, image_stride = all_filters * g->pixels;
    size_t offset = output->offset + image * image_stride;
    if (tb_is_channels_last(g))
        return (matrices){output->buffer, offset + pixel * all_filters, tb_max(all_filters, 1), image_stride,
                          c->filters};
    return (matrices){output->buffer, offset + pixel, g->pixels, image_stride, c->filters * g->pixels};
}

/* The GEMM for so many positions. Where `ends_pass`, it has the call's beta, bias and activation. */
static clblas_gemm_desc describe_gemm(const convolution *c, uint64_t positions, uint64_t depth,
                                      bool ends_pass)
{
    const uint64_t *f = c->problem->field;
    const tb_tensor *bias = &c->operands[TB_CONV_BIAS_VECTOR];
    bool is_last = tb_is_channels_last(&c->geometry), is_weights = c->pass == TB_PASS_WEIGHTS;
    uint64_t channels = c->pass == TB_PASS_DATA ? depth : c->filters;
    bool transposes_b = c->pass == (is_last ? TB_PASS_WEIGHTS : TB_PASS_DATA);
    clblas_bias_mode bias_mode = is_last ? CLBLAS_BIAS_PER_ROW : CLBLAS_BIAS_PER_COLUMN;
    return (clblas_gemm_desc){.struct_size = sizeof(clblas_gemm_desc),
                              .type = f[TB_PRECISION],
                              .layout = CLBLAS_COL_MAJOR,
                              .trans_a = TB_TRANSPOSES_A(c->pass, is_last) ? CLBLAS_TRANS : CLBLAS_NO_TRANS,
                              .trans_b = transposes_b ? CLBLAS_TRANS : CLBLAS_NO_TRANS,
                              .math = tb_conv_math(c->problem),
                              .batch_mode = CLBLAS_BATCH_STRIDED,
                              .bias_mode = ends_pass && f[TB_CONV_BIAS] ? bias_mode : CLBLAS_BIAS_NONE,
                              .activation = ends_pass ? f[TB_CONV_ACTIVATION] : CLBLAS_ACTIVATION_NONE,
                              .m = is_weights ? depth
                                   : is_last  ? channels
                                              : positions,
                              .n = !is_weights && is_last ? positions : channels,
                              .k = is_weights                ? positions
                                   : c->pass == TB_PASS_DATA ? c->filters
                                                             : depth,
                              .alpha = {1},
                              .beta = {ends_pass ? c->beta : 0},
                              .bias = ends_pass ? bias->buffer : NULL,
                              .bias_offset = bias->offset,
                              .bias_stride = channels};
}

/* A batched GEMM has one stride for each operand. So the batch runs over the images or the groups, whichever
 * are more, and a loop over the others. With channels last, the images together are one matrix. The weights'
 * gradient adds one image after another. */
static clblas_status multiply(const convolution *c, clblas_gemm_desc gemm, uint64_t images,
                              const matrices *tensors)
{
    bool is_last = tb_is_channels_last(&c->geometry), is_weights = c->pass == TB_PASS_WEIGHTS;
    uint64_t groups = c->geometry.conv.groups;
    bool loops_groups = !is_last && !is_weights && groups <= images;
    const int roles[] = {TB_A_TENSOR(c->pass, is_last), TB_B_TENSOR(c->pass, is_last), TB_C_TENSOR(c->pass)};
    clblas_matrix *operands[] = {&gemm.a, &gemm.b, &gemm.c};
    uint64_t bias_step = loops_groups ? gemm.bias_stride : 0;
    gemm.bias_stride -= bias_step;
    gemm.batch = loops_groups ? images : groups;
    clblas_status status = CLBLAS_SUCCESS;
    for (uint64_t i = 0; i < (is_last ? 1 : loops_groups ? groups : images) && !status; i++) {
        for (size_t o = 0; o < TB_COUNT(operands); o++) {
            const matrices *x = &tensors[roles[o]];
            *operands[o] =
                (clblas_matrix){x->buffer, x->offset + i * (loops_groups ? x->group_stride : x->image_stride),
                                x->ld, loops_groups ? x->image_stride : x->group_stride, NULL};
        }
        status = tb_sequence_call(c->sequence, &tb_gemm_op, &gemm);
        gemm.bias_offset += bias_step;
        gemm.beta[0] = is_weights ? 1 : gemm.beta[0];
    }
    return status;
}

static uint64_t positions_of(const convolution *c, uint64_t images, uint64_t pixels)
{
    return tb_is_channels_last(&c->geometry) ? images * pixels : pixels;
}

static clblas_status convolve_chunk(const convolution *c, const chunk *part)
{
    uint64_t pixel = 0, pixels = 1, images = part->count[0];
    for (size_t axis = 1; axis < AXES; axis++) {
        pixel = pixel * length_of(&c->geometry, axis) + part->first[axis];
        pixels *= part->count[axis];
    }
    matrices tensors[] = {[TB_CONV_IMAGE] = image_as_columns(c),
                          [TB_CONV_WEIGHTS] = weights_of(c),
                          [TB_CONV_OUTPUT] = output_from(c, part->first[0], pixel)};
    bool is_data = c->pass == TB_PASS_DATA;
    clblas_gemm_desc gemm =
        describe_gemm(c, positions_of(c, images, pixels), depth_of(&c->geometry), c->is_direct || !is_data);
    if (c->pass == TB_PASS_WEIGHTS && (pixel || part->first[0]))
        gemm.beta[0] = 1;
    if (c->is_direct)
        return multiply(c, gemm, images, tensors);
    clblas_conv conv;
    clblas_im2col_desc desc;
    clblas_status status = describe_columns(c, part, &conv, &desc, &tensors[TB_CONV_IMAGE]);
    if (status || (!is_data && (status = tb_sequence_call(c->sequence, &tb_im2col_op, &desc))) ||
        (status = multiply(c, gemm, images, tensors)))
        return status;
    return is_data ? tb_sequence_call(c->sequence, &tb_col2im_op, &desc) : CLBLAS_SUCCESS;
}

/* Loops over the chunks along `axis` and the faster axes. */
static clblas_status convolve_chunks(const convolution *c, chunk *part, size_t axis)
{
    if (axis == AXES)
        return convolve_chunk(c, part);
    uint64_t length = length_of(&c->geometry, axis);
    uint64_t step = axis < c->chunk_axis ? 1 : axis == c->chunk_axis ? c->chunk_length : length;
    clblas_status status = CLBLAS_SUCCESS;
    for (part->first[axis] = 0; part->first[axis] < length && !status; part->first[axis] += step) {
        part->count[axis] = tb_min(step, length - part->first[axis]);
        status = convolve_chunks(c, part, axis + 1);
    }
    return status;
}

/* GEMM's beta then adds it. */
static clblas_status copy_residual_to_output(const convolution *c)
{
    const tb_tensor *residual = &c->operands[TB_CONV_RESIDUAL_TENSOR], *output = &c->operands[TB_CONV_OUTPUT];
    if (!residual->access || (residual->buffer == output->buffer && residual->offset == output->offset))
        return CLBLAS_SUCCESS;
    const clblas_permute_desc copy = {.struct_size = sizeof copy,
                                      .type = output->type->code,
                                      .rank = 1,
                                      .lengths = {tb_tensor_count(output)},
                                      .x_strides = {1},
                                      .y_strides = {1},
                                      .alpha = {1},
                                      .x = residual->buffer,
                                      .y = output->buffer,
                                      .x_offset = residual->offset,
                                      .y_offset = output->offset};
    return tb_sequence_call(c->sequence, &tb_permute_op, &copy);
}

static bool has_bias_or_activation(const tb_problem *problem)
{
    return problem->field[TB_CONV_BIAS] || problem->field[TB_CONV_ACTIVATION];
}

/* col2im has no bias and no activation. */
static bool must_finish_image(const tb_problem *problem)
{
    return problem->field[TB_CONV_PASS] == TB_PASS_DATA && !is_direct(problem) &&
           has_bias_or_activation(problem);
}

/* A GEMM with no product applies them to the image. */
static clblas_status finish_image(const convolution *c)
{
    const clblas_conv *conv = &c->geometry.conv;
    uint64_t pixels = conv->input[0] * conv->input[1] * conv->input[2];
    clblas_gemm_desc gemm = describe_gemm(c, positions_of(c, conv->batch, pixels), conv->channels, true);
    gemm.k = 0;
    gemm.beta[0] = 1;
    const matrices image = image_as_columns(c);
    return multiply(
        c, gemm, conv->batch,
        (matrices[]){[TB_CONV_IMAGE] = image, [TB_CONV_WEIGHTS] = weights_of(c), [TB_CONV_OUTPUT] = image});
}

static clblas_status sequence(tb_sequence *calls, const tb_plan *plan)
{
    const tb_call *call = calls->call;
    convolution c = {calls,
                     &call->problem,
                     call->operands,
                     .pass = call->problem.field[TB_CONV_PASS],
                     .filters = call->problem.field[TB_CONV_FILTERS],
                     .beta = tb_conv_beta(call),
                     .is_direct = is_direct(&call->problem)};
    tb_conv_geometry(call, &c.geometry);
    c.chunk_length = c.geometry.conv.batch;
    clblas_status status = c.is_direct ? CLBLAS_SUCCESS : divide(&c, plan->schedule[0]);
    if (status || (status = copy_residual_to_output(&c)) ||
        (status = convolve_chunks(&c, &(chunk){{0}, {0}}, 0)))
        return status;
    return must_finish_image(c.problem) ? finish_image(&c) : CLBLAS_SUCCESS;
}

/* With channels first, the weights' gradient takes a GEMM for each image. */
static bool adds_up_images(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return f[TB_CONV_PASS] == TB_PASS_WEIGHTS && !f[TB_IM2COL_CHANNELS_LAST] && f[TB_IM2COL_BATCH] > 1;
}

static bool handles(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    bool is_data = f[TB_CONV_PASS] == TB_PASS_DATA;
    if (!f[TB_IM2COL_BATCH] || (is_data && f[TB_CONV_GAPPED] && has_bias_or_activation(problem)))
        return false;
    return !must_not_add_up(problem) || (is_data ? is_direct(problem) : !adds_up_images(problem));
}

bool tb_conv_is_plain_gemm(const tb_problem *problem)
{
    return is_direct(problem) && !adds_up_images(problem) && handles(problem);
}

/* Whether GEMM's default for the product is faster than the kernel that the portable implicit GEMM has. */
static bool has_faster_gemm(const tb_device *device, const tb_problem *problem)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    tb_config config;
    for (size_t i = 0; i < tb_gemm_op.family_count; i++) {
        const tb_family *family = tb_gemm_op.families[i];
        if (family != &tb_gemm_portable && family != &tb_gemm_skinny && !tb_option_disables(family->name) &&
            tb_family_default(family, device, &gemm, &config))
            return true;
    }
    return false;
}

/* On a GPU, the same kernel is faster as an implicit GEMM than with columns, and much faster than with a call
 * for each image. The exception is the data pass with channels first, whose implicit GEMM has no vectors.
 * GPUs that are best without local memory keep the columns too, since gathering needs it. */
static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    const uint64_t *f = problem->field;
    values[CHUNK_MB] = 0;
    if (tb_device_is_cpu(device) || (f[TB_CONV_PASS] == TB_PASS_DATA && !f[TB_IM2COL_CHANNELS_LAST]))
        return true;
    return !adds_up_images(problem) &&
           (is_direct(problem) || !tb_gpu_row_of(device)->gemm.buffers || has_faster_gemm(device, problem));
}

/* The schedule is one number: the most bytes of columns in a chunk. On a CPU they should still be in the
 * cache when GEMM runs. */
static void plan(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *plan)
{
    clblas_conv conv;
    tb_geometry g;
    tb_im2col_conv(problem, &conv);
    tb_geometry_of(&conv, &g);
    uint64_t bytes = tb_problem_type(problem)->bytes;
    uint64_t usual = tb_device_is_cpu(device) ? tb_max(device->cache_bytes / 2, 8 << 20) : UINT64_MAX;
    plan->schedule[0] = tb_min(values[CHUNK_MB] ? (uint64_t)values[CHUNK_MB] << 20 : usual,
                               tb_mul(tb_tensor_count(&g.columns), bytes));
    plan->schedule_bytes = sizeof plan->schedule[0];
    plan->scratch_bytes = is_direct(problem) ? 0 : tb_mul(least_elements(problem, &g, false), bytes);
    if (problem->field[TB_CONV_RESIDUAL] || must_finish_image(problem) || adds_up_images(problem))
        plan->write_only_scratch_bytes = TB_ALWAYS_READS_OUTPUT;
    else if (!is_direct(problem))
        plan->write_only_scratch_bytes = tb_min(tb_mul(least_elements(problem, &g, true), bytes), SIZE_MAX);
}

const tb_family tb_conv_im2col_gemm = {
    .name = "im2col_gemm",
    .revision = 1,
    .source = "",
    .params = params,
    .param_count = TB_COUNT(params),
    .handles = handles,
    .why_invalid = tb_always_valid,
    .suggest = suggest,
    .plan = plan,
    .sequence = sequence,
};
