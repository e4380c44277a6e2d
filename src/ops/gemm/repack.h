/* The launch that copies operands into scratch (cl/gemm/repack.h). */
#ifndef TB_GEMM_REPACK_H
#define TB_GEMM_REPACK_H

#include "ops/gemm/tiling.h"

enum { TB_REPACK_THREADS = 256 };

static inline bool tb_gemm_is_misaligned(const tb_problem *problem)
{
    return problem->field[TB_GEMM_ALIGN_A] < TB_FULL_ALIGNMENT ||
           problem->field[TB_GEMM_ALIGN_B] < TB_FULL_ALIGNMENT;
}

/* Where an operand needs it, puts the launch ahead of those of tb_tiling_plan(), and its copies after their
 * scratch. `k_major_only` is the kernel's K_MAJOR_ONLY. */
void tb_repack_plan(const tb_problem *problem, bool k_major_only, tb_plan *plan);

#endif
