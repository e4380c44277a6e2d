/* What the families that are a GEMM family with another way of loading share (cl/conv/implicit.h). Such a
 * family has that one's parameters, and gives its hooks the problem that tb_conv_gemm() returns. */
#ifndef TB_CONV_IMPLICIT_H
#define TB_CONV_IMPLICIT_H

#include "ops/conv/conv.h"
#include "ops/gemm/tiling.h"

// clang-format off
#define TB_IMPLICIT_REQUIREMENTS \
    TB_BASE_REQUIREMENTS(TB_CONV_OPERAND_COUNT, tb_conv_operands, tb_gemm_schedule), \
    {TB_NEEDS_CAPABILITY("FUSED=1", 7, 0), .param = "FUSED"}
// clang-format on

/* The residual is a beta, and the image's strides are arguments. */
#define TB_IMPLICIT_IGNORED_FIELDS (TB_FIELD_BIT(TB_CONV_RESIDUAL) | TB_FIELD_BIT(TB_CONV_GAPPED))

#endif
