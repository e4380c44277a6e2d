/* A split fp32 product whose copies exceed the scratch limit, as a sequence of smaller GEMMs. Panels along k
 * add to C in turn: the first has the call's beta, and the last its bias and activation. So k is not cut
 * where C is write-only. */
#include "base/options.h"
#include "core/sequence.h"
#include "core/single_launch.h"
#include "ops/gemm/extended.h"
#include "ops/gemm/split_fp32.h"

#include <string.h>

enum { K_WEIGHT };

static const tb_param params[] = {
    {"K_WEIGHT", TB_VALUES(1, 2, 4), true,
     "the longest side is cut, and k counts as so many times its length"},
};

static bool handles(const tb_problem *problem)
{
    tb_problem panel = *problem;
    return problem->field[TB_GEMM_SPLIT_FP32] && tb_split_fp32_cut(&panel, SIZE_MAX, 1);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)device, (void)v;
    return !tb_split_fp32_fits(problem, tb_option_scratch_limit());
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    (void)device, (void)problem;
    v[K_WEIGHT] = 1;
    return false;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    (void)device;
    out->schedule[K_WEIGHT] = (uint64_t)v[K_WEIGHT];
    tb_problem panel = *problem;
    if (!tb_split_fp32_cut(&panel, SIZE_MAX, 0))
        out->write_only_scratch_bytes = TB_ALWAYS_READS_OUTPUT;
}

static void decode_scalar(tb_scalar scalar, double value[2])
{
    float parts[2];
    memcpy(parts, scalar.bits, sizeof parts);
    value[0] = parts[0];
    value[1] = parts[1];
}

static clblas_matrix matrix_of(cl_mem buffer, tb_gemm_matrix m)
{
    return (clblas_matrix){.buffer = buffer, .offset = m.offset, .ld = m.ld, .stride = m.stride};
}

/* The call as a column-major descriptor. */
static tb_gemm_extended_desc describe_call(const tb_call *call)
{
    const uint64_t *f = call->problem.field;
    const cl_mem *buffers = call->arguments.buffers;
    tb_gemm_operands o;
    memcpy(&o, call->arguments.operands, sizeof o);
    tb_gemm_extended_desc desc = {.triangle = f[TB_GEMM_TRIANGLE],
                                  .block_triangle = f[TB_GEMM_BLOCK_TRIANGLE],
                                  .is_hermitian = f[TB_GEMM_HERMITIAN],
                                  .alpha_buffer = buffers[TB_GEMM_ALPHA],
                                  .beta_buffer = buffers[TB_GEMM_BETA],
                                  .alpha_offset = o.alpha_offset,
                                  .beta_offset = o.beta_offset,
                                  .alpha_form = o.alpha_form};
    clblas_gemm_desc *plain = &desc.plain;
    tb_gemm_describe(&call->problem, plain);
    plain->struct_size = TB_GEMM_EXTENDED;
    plain->a = matrix_of(buffers[TB_GEMM_A], o.a);
    plain->b = matrix_of(buffers[TB_GEMM_B], o.b);
    plain->c = matrix_of(buffers[TB_GEMM_C], o.c);
    plain->bias = buffers[TB_GEMM_BIAS_VECTOR];
    plain->bias_offset = o.bias_offset;
    plain->bias_stride = o.bias_stride;
    decode_scalar(o.alpha, plain->alpha);
    decode_scalar(o.beta, plain->beta);
    return desc;
}

typedef struct {
    uint64_t product, row, column, k;
} corner;

static clblas_matrix part_of(clblas_matrix matrix, bool is_transposed, uint64_t product, uint64_t row,
                             uint64_t column)
{
    matrix.offset += product * matrix.stride;
    return tb_submatrix(matrix, is_transposed ? column : row, is_transposed ? row : column);
}

static clblas_status multiply_panel(tb_sequence *calls, tb_gemm_extended_desc desc, const uint64_t *most,
                                    corner at)
{
    clblas_gemm_desc *d = &desc.plain;
    d->a = part_of(d->a, d->trans_a != CLBLAS_NO_TRANS, at.product, at.row, at.k);
    d->b = part_of(d->b, d->trans_b != CLBLAS_NO_TRANS, at.product, at.k, at.column);
    d->c = part_of(d->c, false, at.product, at.row, at.column);
    d->bias_offset +=
        at.product * d->bias_stride + (d->bias_mode == CLBLAS_BIAS_PER_ROW ? at.row : at.column);
    if (at.k > 0) {
        desc.beta_buffer = NULL;
        memcpy(d->beta, (double[]){1, 0}, sizeof d->beta);
    }
    if (at.k + most[TB_GEMM_K] < d->k) {
        d->bias = NULL;
        d->bias_mode = CLBLAS_BIAS_NONE;
        d->activation = CLBLAS_ACTIVATION_NONE;
    }
    d->batch = tb_min(d->batch - at.product, most[TB_GEMM_BATCH]);
    d->m = tb_min(d->m - at.row, most[TB_GEMM_M]);
    d->n = tb_min(d->n - at.column, most[TB_GEMM_N]);
    d->k = tb_min(d->k - at.k, most[TB_GEMM_K]);
    return tb_sequence_call(calls, &tb_gemm_op, &desc);
}

/* Panels that cannot be made to fit are as small as can be, and are not split. */
static clblas_status sequence(tb_sequence *calls, const tb_plan *plan)
{
    tb_problem panel = calls->call->problem;
    tb_split_fp32_cut(&panel, tb_min(calls->call->scratch_limit, tb_sequence_room(calls)),
                      calls->call->has_write_only_output ? 0 : plan->schedule[K_WEIGHT]);
    const uint64_t *all = calls->call->problem.field, *most = panel.field;
    const tb_gemm_extended_desc desc = describe_call(calls->call);
    clblas_status status = CLBLAS_SUCCESS;
    corner at;
    for (at.product = 0; at.product < all[TB_GEMM_BATCH] && !status; at.product += most[TB_GEMM_BATCH])
        for (at.column = 0; at.column < all[TB_GEMM_N] && !status; at.column += most[TB_GEMM_N])
            for (at.row = 0; at.row < all[TB_GEMM_M] && !status; at.row += most[TB_GEMM_M])
                for (at.k = 0; at.k < all[TB_GEMM_K] && !status; at.k += most[TB_GEMM_K])
                    status = multiply_panel(calls, desc, most, at);
    return status;
}

const tb_family tb_gemm_panels = {
    .name = "panels",
    .revision = 1,
    .source = "",
    .params = params,
    .param_count = TB_COUNT(params),
    .handles = handles,
    .why_invalid = tb_always_valid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
    .sequence = sequence,
};
