/* A caller's matrix of blocks, whose offsets and strides count elements, as the matrix of 16-bit words that
 * kernels get. */
#ifndef TB_GEMM_BLOCKS_H
#define TB_GEMM_BLOCKS_H

#include "ops/gemm/gemm.h"

/* Checks and binds it as that operand of the call, and sets the problem's fields that follow from it. */
clblas_status tb_gemm_bind_blocks(tb_call *call, const clblas_gemm_desc *desc, tb_gemm_operand operand,
                                  const char *name, const clblas_matrix *matrix, tb_gemm_matrix *bound);

#endif
