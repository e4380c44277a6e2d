/* The fields and families of im2col and col2im. */
#include "ops/im2col/im2col.h"

#include "base/sizes.h"
#include "base/status.h"
#include "core/divisor.h"
#include "core/single_launch.h"

#include <inttypes.h>

static const tb_field fields[TB_IM2COL_FIELD_COUNT] = {
    TB_GEOMETRY_FIELDS,
    {"align", TB_FIELD_VARIANT, 0, 16, 3, "the lines' alignment class in bytes; 0: that of packed buffers"},
    {"gapped", TB_FIELD_VARIANT, 0, 1, 0.5F, "1: the columns have gaps or start off a 16-byte boundary"},
    {"volume", TB_FIELD_VARIANT, 0, 1, 0.3F, "1: three spatial axes, which any depth gets anyway"},
    {"wide", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: 64-bit indices, which tensors of 2^31 elements get anyway"},
};

static uint64_t reach_of(const uint64_t *f, size_t a)
{
    return tb_filter_reach(f[TB_IM2COL_FILTER + a], f[TB_IM2COL_DILATION + a]);
}

/* 0 if the filter does not fit. */
static uint64_t output_with(const uint64_t *f, size_t a, uint64_t pad_after)
{
    uint64_t padded = tb_add(f[TB_IM2COL_INPUT + a], tb_add(f[TB_IM2COL_PAD + a], pad_after));
    return padded < reach_of(f, a) ? 0 : (padded - reach_of(f, a)) / f[TB_IM2COL_STRIDE + a] + 1;
}

void tb_im2col_conv(const tb_problem *problem, clblas_conv *conv)
{
    const uint64_t *f = problem->field;
    *conv = (clblas_conv){
        .struct_size = sizeof *conv,
        .layout = f[TB_IM2COL_CHANNELS_LAST] ? CLBLAS_CHANNELS_LAST : CLBLAS_CHANNELS_FIRST,
        .rank = 3,
        .batch = f[TB_IM2COL_BATCH],
        .groups = f[TB_IM2COL_GROUPS],
        .channels = f[TB_IM2COL_CHANNELS],
    };
    for (size_t a = 0; a < 3; a++) {
        conv->input[a] = f[TB_IM2COL_INPUT + a];
        conv->filter[a] = f[TB_IM2COL_FILTER + a];
        conv->stride[a] = f[TB_IM2COL_STRIDE + a];
        conv->dilation[a] = f[TB_IM2COL_DILATION + a];
        conv->pad_before[a] = f[TB_IM2COL_PAD + a];
        uint64_t covered = tb_add(tb_mul(f[TB_IM2COL_OUTPUT + a] - 1, conv->stride[a]), reach_of(f, a));
        conv->pad_after[a] = covered - tb_min(covered, tb_add(conv->input[a], conv->pad_before[a]));
    }
}

static clblas_status complete_sizes(uint64_t *f)
{
    for (size_t i = TB_IM2COL_BATCH; i < TB_IM2COL_OUTPUT; i++) {
        bool is_input = i >= TB_IM2COL_INPUT && i < TB_IM2COL_FILTER;
        if (!f[i] && fields[i].absent && !is_input)
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is 0, but must be at least 1", fields[i].name);
    }
    for (size_t a = 0; a < 3; a++) {
        uint64_t *output = &f[TB_IM2COL_OUTPUT + a];
        if (!*output && !(*output = output_with(f, a, f[TB_IM2COL_PAD + a])))
            return tb_fail(CLBLAS_INVALID_ARGUMENT,
                           "%s is %" PRIu64 ", so the filter is larger than %s with its padding",
                           fields[TB_IM2COL_FILTER + a].name, f[TB_IM2COL_FILTER + a],
                           fields[TB_IM2COL_INPUT + a].name);
        if (*output < output_with(f, a, 0))
            return tb_fail(CLBLAS_INVALID_ARGUMENT,
                           "%s is %" PRIu64 ", but even without padding at the end it is %" PRIu64,
                           fields[TB_IM2COL_OUTPUT + a].name, *output, output_with(f, a, 0));
    }
    return CLBLAS_SUCCESS;
}

static clblas_status packed_geometry(const tb_problem *problem, tb_geometry *geometry)
{
    clblas_conv conv;
    tb_im2col_conv(problem, &conv);
    clblas_status status = tb_geometry_of(&conv, geometry);
    geometry->image.type = geometry->columns.type = tb_problem_type(problem);
    return status;
}

clblas_status tb_complete_geometry(tb_problem *problem, tb_geometry *packed)
{
    clblas_status status = complete_sizes(problem->field);
    return status ? status : packed_geometry(problem, packed);
}

static clblas_status complete(tb_problem *problem)
{
    uint64_t *f = problem->field;
    tb_geometry geometry;
    clblas_status status = tb_complete_geometry(problem, &geometry);
    if (status)
        return status;
    if (problem->op == &tb_col2im_op && !tb_tensor_count(&geometry.image))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "d, h or w is 0, which leaves nothing to compute");
    tb_problem packed;
    tb_im2col_problem(problem->op, &geometry, &packed);
    status = tb_complete_alignment(problem, TB_IM2COL_ALIGN, tb_problem_type(problem)->bytes,
                                   packed.field[TB_IM2COL_ALIGN]);
    if (status)
        return status;
    /* With channels first, only gaps or an offset can spoil the alignment. */
    f[TB_IM2COL_GAPPED] |= !f[TB_IM2COL_CHANNELS_LAST] && f[TB_IM2COL_ALIGN] < packed.field[TB_IM2COL_ALIGN];
    f[TB_IM2COL_VOLUME] |= packed.field[TB_IM2COL_VOLUME];
    f[TB_IM2COL_WIDE] |= packed.field[TB_IM2COL_WIDE];
    return CLBLAS_SUCCESS;
}

bool tb_is_derived_geometry(const tb_problem *problem, size_t field)
{
    const uint64_t *f = problem->field;
    if (field >= TB_IM2COL_PAD && field < TB_IM2COL_STRIDE)
        return f[field] == 0;
    return field >= TB_IM2COL_OUTPUT && field < TB_IM2COL_CHANNELS_LAST &&
           f[field] == output_with(f, field - TB_IM2COL_OUTPUT, f[field - TB_IM2COL_OUTPUT + TB_IM2COL_PAD]);
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    tb_geometry geometry;
    if (field < TB_IM2COL_ALIGN || packed_geometry(problem, &geometry))
        return tb_is_derived_geometry(problem, field);
    tb_problem packed;
    tb_im2col_problem(problem->op, &geometry, &packed);
    return problem->field[field] == packed.field[field];
}

static double bytes(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    double image = 1, columns = 1;
    for (size_t a = 0; a < 3; a++) {
        image *= (double)f[TB_IM2COL_INPUT + a];
        columns *= (double)f[TB_IM2COL_FILTER + a] * (double)f[TB_IM2COL_OUTPUT + a];
    }
    return (image + columns) * (double)(f[TB_IM2COL_BATCH] * f[TB_IM2COL_GROUPS] * f[TB_IM2COL_CHANNELS]) *
           tb_problem_type(problem)->bytes;
}

/* The stride or dilation of an axis with one output or one tap is never used. It becomes 1, so that a huge
 * one cannot overflow a kernel's index. */
tb_im2col_schedule tb_im2col_schedule_of(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    tb_im2col_schedule s = {
        .groups = tb_divisor_of(f[TB_IM2COL_GROUPS]),
        .channels = tb_divisor_of(f[TB_IM2COL_CHANNELS]),
        .units = f[TB_IM2COL_BATCH] * f[TB_IM2COL_GROUPS] *
                 (f[TB_IM2COL_CHANNELS_LAST] ? 1 : f[TB_IM2COL_CHANNELS]),
        .taps = 1,
        .pixels = 1,
    };
    for (size_t a = 0; a < 3; a++) {
        s.axes[a] = (tb_im2col_axis){
            .input = tb_divisor_of(f[TB_IM2COL_INPUT + a]),
            .output = tb_divisor_of(f[TB_IM2COL_OUTPUT + a]),
            .filter = tb_divisor_of(f[TB_IM2COL_FILTER + a]),
            .stride = tb_divisor_of(f[TB_IM2COL_OUTPUT + a] > 1 ? f[TB_IM2COL_STRIDE + a] : 1),
            .dilation = f[TB_IM2COL_FILTER + a] > 1 ? f[TB_IM2COL_DILATION + a] : 1,
            .pad = f[TB_IM2COL_PAD + a],
        };
        s.taps *= f[TB_IM2COL_FILTER + a];
        s.pixels *= f[TB_IM2COL_OUTPUT + a];
    }
    return s;
}

uint64_t tb_im2col_vector(const tb_problem *problem, uint64_t bytes)
{
    return tb_max(1, tb_min(bytes, problem->field[TB_IM2COL_ALIGN]) / tb_problem_type(problem)->bytes);
}

extern const tb_family tb_im2col_rows, tb_im2col_flat, tb_im2col_taps, tb_col2im_bands, tb_col2im_gather;

static const tb_family *const im2col_families[] = {&tb_im2col_rows, &tb_im2col_flat, &tb_im2col_taps};
static const tb_family *const col2im_families[] = {&tb_col2im_bands, &tb_col2im_gather};

const tb_op tb_im2col_op = {
    .name = "im2col",
    .kernel_family = "im2col",
    .code = CLBLAS_OP_IM2COL,
    .example = "-n 32 -c 64 -h 56 -w 56 -r 3 -s 3 -pad_h 1 -pad_w 1",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .families = im2col_families,
    .family_count = TB_COUNT(im2col_families),
    .operand_count = TB_IM2COL_OPERAND_COUNT,
    .form = tb_im2col_form,
    .complete = complete,
    .is_derived = is_derived,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_im2col_verifier,
    .spread = &tb_im2col_spread,
};

const tb_op tb_col2im_op = {
    .name = "col2im",
    .kernel_family = "col2im",
    .code = CLBLAS_OP_COL2IM,
    .example = "-n 32 -c 64 -h 56 -w 56 -r 3 -s 3 -pad_h 1 -pad_w 1",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .families = col2im_families,
    .family_count = TB_COUNT(col2im_families),
    .operand_count = TB_IM2COL_OPERAND_COUNT,
    .form = tb_col2im_form,
    .complete = complete,
    .is_derived = is_derived,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_col2im_verifier,
    .spread = &tb_im2col_spread,
};
