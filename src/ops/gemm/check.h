/* Checks of a GEMM descriptor that need no buffer. */
#ifndef TB_GEMM_CHECK_H
#define TB_GEMM_CHECK_H

#include "ops/gemm/gemm.h"

/* Enumerations, and options that do not go together. `typed` is a problem with the descriptor's types. */
clblas_status tb_gemm_check_options(const clblas_gemm_desc *desc, const tb_problem *typed);

/* The part of those checks that operations built on GEMM share. */
clblas_status tb_gemm_check_math_and_activation(const tb_type *type, clblas_math math,
                                                clblas_activation activation);

#endif
