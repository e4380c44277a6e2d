/* The input type of the tensor-core families. Where A and B differ, ab_t is only a unit in which to move
 * them. */
#ifndef TB_CL_GEMM_TENSOR_CORE_INPUT_H
#define TB_CL_GEMM_TENSOR_CORE_INPUT_H

#include "gemm/common.h"

typedef a_t ab_t;

#define AB_BYTES A_BYTES

/* A family may define these as 1; see split_fp32.h. */
#ifndef SPLITS_FP32
#define SPLITS_FP32 0
#endif

#ifndef EXPANDS_A
#define EXPANDS_A 0
#endif

#endif
