#include "bench/peers/conv.h"

#include "ops/conv/conv.h"

static tb_peer_tensor packed(const tb_peer_conv *conv, bool is_channels_last, uint64_t count,
                             uint64_t channels, const uint64_t extents[3])
{
    tb_peer_tensor t = {.lengths = {(int64_t)count, (int64_t)channels}};
    int64_t stride = is_channels_last ? t.lengths[1] : 1;
    for (int64_t a = conv->rank; a-- > 0; stride *= t.lengths[2 + a]) {
        t.lengths[2 + a] = (int64_t)extents[3 - conv->rank + a];
        t.strides[2 + a] = stride;
    }
    t.strides[1] = is_channels_last ? 1 : stride;
    t.strides[0] = is_channels_last ? stride : stride * t.lengths[1];
    t.bytes = (size_t)(t.strides[0] * t.lengths[0]) * conv->type->bytes;
    return t;
}

bool tb_peer_takes_conv(const tb_problem *problem)
{
    const tb_problem plain = tb_conv_packed(problem);
    return tb_problem_equal(problem, &plain) && problem->op->flops(problem) > 0;
}

tb_peer_conv tb_peer_conv_of(const tb_contender_call *call)
{
    const uint64_t *f = call->test->problem.field;
    clblas_conv geometry;
    tb_im2col_conv(&call->test->problem, &geometry);
    bool is_flat =
        f[TB_IM2COL_INPUT] == 1 && f[TB_IM2COL_FILTER] == 1 && f[TB_IM2COL_OUTPUT] == 1 && !f[TB_IM2COL_PAD];
    tb_peer_conv conv = {call->type, f[TB_CONV_TF32],
                         .beta = ((const clblas_conv_desc *)call->test->desc)->beta,
                         .groups = (int64_t)geometry.groups, .rank = is_flat ? 2 : 3};
    for (size_t a = is_flat; a < 3; a++) {
        conv.stride[a - is_flat] = (int64_t)geometry.stride[a];
        conv.dilation[a - is_flat] = (int64_t)geometry.dilation[a];
        conv.pad_before[a - is_flat] = (int64_t)geometry.pad_before[a];
        /* Libraries have their fast paths for equal padding, even where the last of it is never read. */
        bool is_equal = tb_is_derived_geometry(&call->test->problem, TB_IM2COL_OUTPUT + a);
        conv.pad_after[a - is_flat] = (int64_t)(is_equal ? geometry.pad_before[a] : geometry.pad_after[a]);
    }
    bool is_last = f[TB_IM2COL_CHANNELS_LAST];
    uint64_t filters = geometry.groups * f[TB_CONV_FILTERS];
    conv.tensors[TB_PEER_IMAGE] =
        packed(&conv, is_last, geometry.batch, geometry.groups * geometry.channels, f + TB_IM2COL_INPUT);
    conv.tensors[TB_PEER_WEIGHTS] = packed(&conv, is_last, filters, geometry.channels, f + TB_IM2COL_FILTER);
    conv.tensors[TB_PEER_OUTPUT] = packed(&conv, is_last, geometry.batch, filters, f + TB_IM2COL_OUTPUT);
    for (int i = 0; i < TB_PEER_CONV_TENSORS; i++) {
        conv.tensors[i].address = call->operands[i];
        conv.written = call->test->operands[i].tensor.access & TB_WRITTEN ? i : conv.written;
    }
    return conv;
}
