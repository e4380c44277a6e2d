/* The input type of the tensor-core families, whose instructions take A and B in one type. */
#ifndef TB_CL_GEMM_TENSOR_CORE_INPUT_H
#define TB_CL_GEMM_TENSOR_CORE_INPUT_H

#include "gemm/common.h"

#if A_TYPE != B_TYPE
#error "this family needs A_TYPE and B_TYPE to be the same"
#endif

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
