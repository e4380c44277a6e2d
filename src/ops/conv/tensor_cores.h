/* What the implicit GEMMs on the tensor cores share: hopper, mma and stem. */
#ifndef TB_CONV_TENSOR_CORES_H
#define TB_CONV_TENSOR_CORES_H

#include "ops/conv/implicit.h"

/* The image's strides are arguments, and tb_define_gemm_alignment() replaces the classes. */
#define TB_TENSOR_CORE_IGNORED_FIELDS                                                                        \
    (TB_FIELD_BIT(TB_CONV_GAPPED) | TB_FIELD_BIT(TB_CONV_SPLIT_FP32) | TB_FIELD_BIT(TB_CONV_ALIGN_IMAGE) |   \
     TB_FIELD_BIT(TB_CONV_ALIGN_WEIGHTS) | TB_FIELD_BIT(TB_CONV_ALIGN_OUTPUT) |                              \
     TB_FIELD_BIT(TB_CONV_ALIGN_CHANNELS) | TB_FIELD_BIT(TB_CONV_ALIGN_FILTERS))

/* A `specialise` hook. It gives each tensor only the alignment class that the GEMM can use, so that more
 * layers share a program. */
void tb_define_gemm_alignment(const tb_problem *problem, const int *values, tb_program_spec *spec);

/* A plan's omitted_buffers, for a kernel with OMITS_BUFFERS (cl/conv/common.h). */
uint32_t tb_unused_conv_buffers(const tb_problem *problem);

#endif
