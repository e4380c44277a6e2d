/* How a split operand lies in scratch (split_fp32.h). Host and kernels both include this file.
 *
 * The copy is k-major, and takes as many bytes for an element as the operand. A line is a row of op(A) or a
 * column of op(B), as real numbers, padded with zeros to whole cache lines:
 *
 *     | 16 high parts | their 16 low parts | the next 16 high parts | ...
 *
 * The scales follow the last product's lines, as bf16. For each product, and each block of k, there is one
 * for each row or column of the whole tiles that cover C. */
#ifndef TB_CL_GEMM_SPLIT_LAYOUT_H
#define TB_CL_GEMM_SPLIT_LAYOUT_H

#define TB_SPLIT_BLOCK 256      /* real numbers of a line that share a scale */
#define TB_SPLIT_GROUP_LINES 32 /* a work-group splits one block of so many lines */
#define TB_SPLIT_THREADS 256

#endif
