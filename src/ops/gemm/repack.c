#include "ops/gemm/repack.h"

#include <string.h>

enum {
    VECTOR_BYTES = TB_FULL_ALIGNMENT,
    TURNED_BYTES = 4 * VECTOR_BYTES, /* as TURNED_VECTORS in the kernel */
    CACHE_LINE_BYTES = 128,
};

/* Returns the copy's size in vectors. Long columns start on a cache line, which the main kernel reads faster.
 */
static uint64_t place(const tb_problem *problem, tb_gemm_operand operand, bool k_major_only,
                      tb_gemm_matrix *packed, tb_plan *plan)
{
    bool is_turned = k_major_only && !tb_gemm_is_k_major(problem, operand);
    if (!is_turned && problem->field[TB_GEMM_ALIGN_A + operand] == TB_FULL_ALIGNMENT)
        return 0;
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    if (is_turned)
        stored = (tb_gemm_storage){stored.columns, stored.rows, stored.element_bytes};
    uint64_t column_bytes = stored.rows * stored.element_bytes,
             grain = is_turned ? TURNED_BYTES : VECTOR_BYTES;
    column_bytes =
        tb_round_up(column_bytes, column_bytes > 4 * (uint64_t)CACHE_LINE_BYTES ? CACHE_LINE_BYTES : grain);
    uint64_t start = tb_round_up(plan->scratch_bytes, CACHE_LINE_BYTES);
    uint64_t bytes = tb_mul(tb_mul(column_bytes, stored.columns), problem->field[TB_GEMM_BATCH]);
    packed->offset = start / stored.element_bytes;
    packed->ld = column_bytes / stored.element_bytes;
    packed->stride = tb_mul(packed->ld, stored.columns);
    plan->scratch_bytes = tb_add(start, bytes);
    return bytes / VECTOR_BYTES;
}

void tb_repack_plan(const tb_problem *problem, bool k_major_only, tb_plan *plan)
{
    tb_gemm_schedule *s = (tb_gemm_schedule *)plan->schedule;
    s->a_vectors = place(problem, TB_GEMM_A, k_major_only, &s->packed_a, plan);
    s->b_vectors = place(problem, TB_GEMM_B, k_major_only, &s->packed_b, plan);
    if (!s->a_vectors && !s->b_vectors)
        return;
    plan->tiling.narrow_loads = 0;
    memmove(plan->launches + 1, plan->launches, plan->launch_count++ * sizeof(tb_launch));
    plan->launches[0] = (tb_launch){
        TB_KERNEL_REPACK, tb_ceil_div(s->a_vectors + s->b_vectors, TB_REPACK_THREADS), TB_REPACK_THREADS};
}
