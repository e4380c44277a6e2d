/* Checks of a GEMM descriptor that need no buffer. */
#ifndef TB_GEMM_CHECK_H
#define TB_GEMM_CHECK_H

#include "ops/gemm/gemm.h"

/* Enumerations, and options that do not go together. */
clblas_status tb_gemm_check_options(const clblas_gemm_desc *desc);

/* Refuses a batch in which two products write the same element. `stored` has no size of 0, and the batch's
 * extent does not overflow. */
clblas_status tb_gemm_check_outputs_apart(const clblas_gemm_desc *desc, tb_gemm_storage stored);

#endif
