#include "ops/gemm/repack.h"

#include <string.h>

enum { VECTOR_BYTES = TB_FULL_ALIGNMENT, CACHE_LINE_BYTES = 128 };

/* Returns the copy's size in vectors. Long columns start on a cache line, which the main kernel reads faster.
 */
static uint64_t place(const tb_problem *problem, tb_gemm_operand operand, tb_gemm_matrix *packed,
                      tb_plan *plan)
{
    if (problem->field[TB_GEMM_ALIGN_A + operand] == TB_FULL_ALIGNMENT)
        return 0;
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    uint64_t column_bytes = stored.rows * stored.element_bytes;
    column_bytes = tb_round_up(column_bytes, column_bytes > 4 * (uint64_t)CACHE_LINE_BYTES ? CACHE_LINE_BYTES
                                                                                           : VECTOR_BYTES);
    uint64_t start = tb_round_up(plan->scratch_bytes, CACHE_LINE_BYTES);
    uint64_t bytes = tb_mul(tb_mul(column_bytes, stored.columns), problem->field[TB_GEMM_BATCH]);
    packed->offset = start / stored.element_bytes;
    packed->ld = column_bytes / stored.element_bytes;
    packed->stride = tb_mul(packed->ld, stored.columns);
    plan->scratch_bytes = tb_add(start, bytes);
    return bytes / VECTOR_BYTES;
}

void tb_repack_plan(const tb_problem *problem, tb_plan *plan)
{
    if (!tb_gemm_is_misaligned(problem))
        return;
    tb_gemm_schedule *s = (tb_gemm_schedule *)plan->schedule;
    s->a_vectors = place(problem, TB_GEMM_A, &s->packed_a, plan);
    s->b_vectors = place(problem, TB_GEMM_B, &s->packed_b, plan);
    plan->tiling.narrow_loads = 0;
    memmove(plan->launches + 1, plan->launches, plan->launch_count++ * sizeof(tb_launch));
    plan->launches[0] = (tb_launch){
        TB_KERNEL_REPACK, tb_ceil_div(s->a_vectors + s->b_vectors, TB_REPACK_THREADS), TB_REPACK_THREADS};
}
