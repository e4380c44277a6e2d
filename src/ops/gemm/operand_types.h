/* The types that a product may mix, and how a problem's fields hold them. Each mix has one spelling, so that
 * it has one set of tuning results:
 *
 *   A and B                          precision                      other fields
 *   one type                         that type                      fp32_out
 *   blocks, and a float type         the float type                 a_type or b_type, fp32_out
 *   two float types                  C's if it is one, else fp16    a_type or b_type, fp32_out
 *   8 bits each                      C's, or fp32 for int32         a_type and b_type, int32_out
 */
#ifndef TB_GEMM_OPERAND_TYPES_H
#define TB_GEMM_OPERAND_TYPES_H

#include "ops/gemm/gemm.h"

/* Sets those fields from a descriptor's types, or refuses the mix. */
clblas_status tb_gemm_read_types(const clblas_gemm_desc *desc, tb_problem *problem);

/* The same from the fields themselves, as a file or a command line spells them. */
clblas_status tb_gemm_complete_types(tb_problem *problem);

/* Checks the rest of a column-major problem against its types: its k, transposes, scales and math. */
clblas_status tb_gemm_check_against_types(const tb_problem *problem);

#endif
