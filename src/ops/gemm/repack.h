/* The launch that copies misaligned operands into scratch (cl/gemm/repack.h). */
#ifndef TB_GEMM_REPACK_H
#define TB_GEMM_REPACK_H

#include "ops/gemm/tiling.h"

enum { TB_REPACK_THREADS = 256 };

static inline bool tb_gemm_is_misaligned(const tb_problem *problem)
{
    return problem->field[TB_GEMM_ALIGN_A] < TB_FULL_ALIGNMENT ||
           problem->field[TB_GEMM_ALIGN_B] < TB_FULL_ALIGNMENT;
}

/* For a misaligned problem: puts the launch ahead of those of tb_tiling_plan(), and its copies after their
 * scratch. */
void tb_repack_plan(const tb_problem *problem, tb_plan *plan);

#endif
