/* Moves tiles and patches between a tensor of either layout and local memory, where each position has one
 * SIMD vector of channels in the accumulator type. */
#ifndef TB_CL_CONV_DIRECT_CPU_PACK_H
#define TB_CL_CONV_DIRECT_CPU_PACK_H

#include "common/cpu_vectors.h"
#include "conv/direct/tensors.h"
#include "gemm/activation.h"

/* Which channels of a tensor the lanes hold. Lanes beyond the last channel repeat it. */
typedef struct {
    ulong offsets[LANES];
    int count;
    int is_vector; /* they are adjacent in memory, and fill the vector */
} lane_channels;

INLINE void finish_lanes(lane_channels *lanes)
{
    lanes->is_vector = true;
    for (int lane = 1; lane < LANES; lane++)
        lanes->is_vector &= lanes->offsets[lane] == lanes->offsets[0] + lane;
}

/* Where positions are adjacent, four positions of eight channels are transposed at a time. */
#define TRANSPOSES (LANES >= 8)

#if IS_DOUBLE
typedef double8 real8_t;
#else
typedef float8 real8_t;
#endif

/* Transposes the low halves and the high halves, which needs only shuffles that every CPU has. */
INLINE void transpose(real8_t m[4])
{
    real8_t p = (real8_t)(m[0].s0, m[1].s0, m[0].s1, m[1].s1, m[0].s4, m[1].s4, m[0].s5, m[1].s5);
    real8_t q = (real8_t)(m[0].s2, m[1].s2, m[0].s3, m[1].s3, m[0].s6, m[1].s6, m[0].s7, m[1].s7);
    real8_t r = (real8_t)(m[2].s0, m[3].s0, m[2].s1, m[3].s1, m[2].s4, m[3].s4, m[2].s5, m[3].s5);
    real8_t s = (real8_t)(m[2].s2, m[3].s2, m[2].s3, m[3].s3, m[2].s6, m[3].s6, m[2].s7, m[3].s7);
    m[0] = (real8_t)(p.s01, r.s01, p.s45, r.s45);
    m[1] = (real8_t)(p.s23, r.s23, p.s67, r.s67);
    m[2] = (real8_t)(q.s01, s.s01, q.s45, s.s45);
    m[3] = (real8_t)(q.s23, s.s23, q.s67, s.s67);
}

/* The last four positions may overlap those before. */
INLINE void pack_transposed(global const element_t *from, int count, const lane_channels *lanes,
                            local vector_t *to, int to_step)
{
    FOR_NO_UNROLL (int first = 0; first < LANES; first += 8) {
        global const element_t *rows[8];
        FOR_UNROLLED (int i = 0; i < 8; i++)
            rows[i] = from + lanes->offsets[first + i];
        for (int next = 0; next < count; next += 4) {
            const long x = min(next, count - 4);
            real8_t m[4];
            FOR_UNROLLED (int i = 0; i < 4; i++)
                m[i] = (real8_t)(LOAD_WIDENED(PRECISION, 4, unaligned_real4, rows[i] + x),
                                 LOAD_WIDENED(PRECISION, 4, unaligned_real4, rows[i + 4] + x));
            transpose(m);
            FOR_UNROLLED (int i = 0; i < 4; i++)
                ((local real8_t *)(to + (x + i) * to_step))[first / 8] = m[i];
        }
    }
}

INLINE void pack_row(global const element_t *from, ulong step, int count, const lane_channels *lanes,
                     local vector_t *to, int to_step)
{
    if (lanes->is_vector) {
        from += lanes->offsets[0];
        for (int x = 0; x < count; x++)
            to[x * to_step] = LOAD_WIDENED(PRECISION, LANES, unaligned_vector, from + x * step);
    } else if (TRANSPOSES && step == 1 && count >= 4) {
        pack_transposed(from, count, lanes, to, to_step);
    } else {
        for (int x = 0; x < count; x++)
            FOR_UNROLLED (int lane = 0; lane < LANES; lane++)
                ((local acc_t *)(to + x * to_step))[lane] = widen(from[x * step + lanes->offsets[lane]]);
    }
}

#if !IS_WEIGHTS_PASS
#if PRECISION == 16
#define STORE_NARROWED(lanes, unaligned_type, x, to)                                                         \
    PASTE(PASTE(vstore_half, lanes), _rte)(x, 0, (global half *)(to))
#elif TYPE_IS_WIDENED(PRECISION)
#define STORE_NARROWED(lanes, unaligned_type, x, to)                                                         \
    FOR_UNROLLED (int i_ = 0; i_ < lanes; i_++)                                                              \
    (to)[i_] = narrow(((acc_t *)&(x))[i_])
#else
#define STORE_NARROWED(lanes, unaligned_type, x, to) (*(global unaligned_type *)(to) = (x))
#endif

/* Applies the rest of the epilogue to `lanes` adjacent sums, and stores them. */
#define DEFINE_FINISH(name, lanes, type, unaligned_type)                                                     \
    INLINE void name(type sums, acc_t beta, global const element_t *old, global element_t *to)               \
    {                                                                                                        \
        if (beta != 0)                                                                                       \
            sums += beta * LOAD_WIDENED(PRECISION, lanes, unaligned_type, old);                              \
        if (ACTIVATION == ACTIVATION_RELU)                                                                   \
            sums = sums < 0 ? 0 : sums;                                                                      \
        else if (ACTIVATION)                                                                                 \
            for (int i = 0; i < lanes; i++)                                                                  \
                ((acc_t *)&sums)[i] = activate(((acc_t *)&sums)[i]);                                         \
        STORE_NARROWED(lanes, unaligned_type, sums, to);                                                     \
    }

DEFINE_FINISH(finish_vector, LANES, vector_t, unaligned_vector)
DEFINE_FINISH(finish_four, 4, real4_t, unaligned_real4)

/* Likewise. Lanes beyond the last channel would be stored twice, so it takes only whole vectors. */
INLINE void unpack_transposed(local const vector_t *sums, int count, const lane_channels *lanes, acc_t beta,
                              global const element_t *old, global element_t *to)
{
    FOR_NO_UNROLL (int first = 0; first < LANES; first += 8) {
        ulong rows[8];
        FOR_UNROLLED (int i = 0; i < 8; i++)
            rows[i] = lanes->offsets[first + i];
        for (int next = 0; next < count; next += 4) {
            const long x = min(next, count - 4);
            real8_t m[4];
            FOR_UNROLLED (int i = 0; i < 4; i++)
                m[i] = ((local const real8_t *)(sums + x + i))[first / 8];
            transpose(m);
            FOR_UNROLLED (int i = 0; i < 8; i++)
                finish_four(i < 4 ? m[i].lo : m[i % 4].hi, beta, old + x + rows[i], to + x + rows[i]);
        }
    }
}

INLINE void unpack_row(local const vector_t *sums, int count, const lane_channels *lanes, acc_t beta,
                       global const element_t *old, global element_t *to, ulong step)
{
    int x = 0;
    if (lanes->is_vector)
        for (ulong at = lanes->offsets[0]; x < count; x++, at += step)
            finish_vector(sums[x], beta, old + at, to + at);
    if (TRANSPOSES && step == 1 && x + 4 <= count && lanes->count == LANES) {
        /* An update in place must not reach a position twice. */
        x = beta != 0 && old == to ? count - count % 4 : count;
        unpack_transposed(sums, x, lanes, beta, old, to);
    }
    for (; x < count; x++)
        for (int lane = 0; lane < lanes->count; lane++) {
            ulong at = x * step + lanes->offsets[lane];
            acc_t sum = ((local const acc_t *)(sums + x))[lane];
            to[at] = narrow(activate(beta != 0 ? sum + beta * widen(old[at]) : sum));
        }
}
#endif

#endif
