/* A plain fp32 GEMM without transposes, and the ways in which it can go wrong. The fault is part of the
 * schedule, so that all of them share one build. It runs as one work-group. */
#include "gemm/common.h"

#include "../test/tuning/faults.h"

#if BUILD == BUILD_FAILS
#error this program does not compile
#endif

kernel void gemm(GEMM_PARAMETERS(faulty_schedule))
{
    const tb_gemm_operands *o = &operands;
    ulong fault = schedule.fault;
    float alpha = as_float((uint)o->alpha.bits[0]), beta = as_float((uint)o->beta.bits[0]);
    global const volatile float *left = a + o->a.offset;
    global volatile float *out = c + o->c.offset;
    ulong lda = fault == IGNORES_LD ? o->m : o->a.ld, k = o->k - (fault == SKIPS_A_TERM);
    ulong m = fault == WHOLE_TILES_ONLY ? o->m / 16 * 16 : fault == EVEN_SIZES_ONLY ? o->m / 2 * 2 : o->m;

    while (fault == HANGS && left[0] < 2)
        out[0] = 0;
    if (fault == CRASHES)
        out[1UL << 44] = 0;
    if (fault == WRITES_NOTHING || (fault == RIGHT_ONLY_ONCE && !isnan(out[0])))
        m = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (fault == RIGHT_ONLY_ONCE && get_local_id(0) == 0)
        out[0] = 0;
    for (ulong element = get_local_id(0); element < m * o->n; element += get_local_size(0)) {
        ulong i = element % m, j = element / m;
        float sum = 0;
        for (ulong round = 0; round < schedule.effort; round++) {
            sum = 0;
            for (ulong l = 0; l < k; l++)
                sum += left[i + l * lda] * b[o->b.offset + l + j * o->b.ld];
        }
        bool reads = fault == ALWAYS_READS_C || (beta != 0 && fault != IGNORES_BETA);
        out[i + j * o->c.ld] = alpha * sum + (reads ? beta * out[i + j * o->c.ld] : 0);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (fault == WRITES_NAN)
        out[o->m / 2] = NAN;
    if (fault == WRITES_PAST_THE_END)
        out[o->n * o->c.ld] = 0;
    if (fault == SPOILS_ITS_INPUT)
        *(global volatile float *)left = 0;
}
