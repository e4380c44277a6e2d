/* The convolution operation, with its two backward passes. Its problem is that of its im2col, with the
 * filters, the pass and the epilogue added. */
#ifndef TB_CONV_H
#define TB_CONV_H

#include "cl/conv/roles.h"
#include "ops/im2col/im2col.h"
#include "verify/test_case.h"

/* A problem's fields. Up to TB_IM2COL_CHANNELS_LAST they are im2col's. problem.c gives their meanings. */
enum {
    TB_CONV_FILTERS = TB_IM2COL_CHANNELS_LAST + 1,
    TB_CONV_TF32,
    TB_CONV_BIAS,
    TB_CONV_ACTIVATION,
    TB_CONV_PASS,
    TB_CONV_RESIDUAL,
    TB_CONV_ALIGN_IMAGE,
    TB_CONV_ALIGN_WEIGHTS,
    TB_CONV_ALIGN_OUTPUT,
    TB_CONV_ALIGN_CHANNELS,
    TB_CONV_ALIGN_FILTERS,
    TB_CONV_GAPPED,
    TB_CONV_VOLUME,
    TB_CONV_WIDE,
    TB_CONV_SPLIT_FP32,
    TB_CONV_FIELD_COUNT
};

/* The fields that permit a cheaper product. A family that never takes one has these in its ignored_fields. */
#define TB_CONV_MATH_FIELDS (TB_FIELD_BIT(TB_CONV_TF32) | TB_FIELD_BIT(TB_CONV_SPLIT_FP32))

enum {
    TB_CONV_IMAGE = TB_TENSOR_IMAGE,
    TB_CONV_WEIGHTS = TB_TENSOR_WEIGHTS,
    TB_CONV_BIAS_VECTOR,
    TB_CONV_OUTPUT = TB_TENSOR_OUTPUT,
    TB_CONV_RESIDUAL_TENSOR,
    TB_CONV_OPERAND_COUNT
};

/* In place of a struct_size, this marks a clblas_conv_desc as the start of a tb_conv_pass_desc. */
#define TB_CONV_WITH_PASS ((size_t)0x9e3779b9)

/* The operation takes this, or a plain descriptor for the forward pass. */
typedef struct {
    clblas_conv_desc plain;
    unsigned pass;
    const clblas_conv_desc *callers; /* unless `has_own`, the descriptor is this, of any version, or NULL */
    bool has_own;
} tb_conv_pass_desc;

static inline tb_conv_pass_desc tb_conv_pass(unsigned pass, const clblas_conv_desc *desc)
{
    return (tb_conv_pass_desc){.plain.struct_size = TB_CONV_WITH_PASS, .pass = pass, .callers = desc};
}

static inline clblas_math tb_conv_math(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return f[TB_CONV_TF32]         ? CLBLAS_MATH_TF32
           : f[TB_CONV_SPLIT_FP32] ? CLBLAS_MATH_SPLIT
                                   : CLBLAS_MATH_DEFAULT;
}

clblas_status tb_conv_form(const void *given, tb_call *call);

/* Lays out a call's tensors, without their buffers. The problem has its geometry, filters, pass and bias. */
void tb_conv_lay_out(const tb_problem *problem, const tb_geometry *geometry, tb_tensor *tensors);

/* Sets the fields from TB_CONV_ALIGN_IMAGE to TB_CONV_WIDE, from those tensors. */
void tb_conv_classify(const tb_geometry *geometry, const tb_tensor *tensors, tb_problem *problem);

/* The problem with those fields as packed, aligned tensors give them. */
tb_problem tb_conv_packed(const tb_problem *problem);

/* The kernels' arguments for a call whose problem is formed and whose operands are bound. */
void tb_conv_set_arguments(const tb_geometry *geometry, double beta, tb_call *call);

/* The geometry and the beta of a formed call. */
void tb_conv_geometry(const tb_call *call, tb_geometry *geometry);
double tb_conv_beta(const tb_call *call);

/* The GEMM that a problem amounts to (cl/conv/roles.h). In the data pass, its k is the longest phase's. */
tb_problem tb_conv_gemm(const tb_problem *problem);

/* Whether the filter is 1x1 and meets each pixel of an image without gaps once. The image is then its own
 * matrix of columns. */
bool tb_conv_is_pointwise(const tb_problem *problem);

/* Whether the im2col_gemm family needs nothing but GEMM for it. */
bool tb_conv_is_plain_gemm(const tb_problem *problem);

/* Whether the groups have few channels, and the filter a short reach. Shrinking such a layer keeps both. */
bool tb_conv_has_small_groups(const tb_problem *problem);

extern const tb_verifier tb_conv_verifier;
void tb_conv_shrink(tb_problem *problem, tb_shrink how);
size_t tb_conv_samples(const tb_self_check *check, tb_sample *samples);

#endif
