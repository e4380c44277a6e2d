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

/* With channels first, four positions of four channels are transposed at a time, as every CPU can. */
#define TRANSPOSES (!CHANNELS_LAST && LANES >= 4)

INLINE void transpose(real4_t m[4])
{
    real4_t p = m[0], q = m[1], r = m[2], s = m[3];
    m[0] = (real4_t)(p.s0, q.s0, r.s0, s.s0);
    m[1] = (real4_t)(p.s1, q.s1, r.s1, s.s1);
    m[2] = (real4_t)(p.s2, q.s2, r.s2, s.s2);
    m[3] = (real4_t)(p.s3, q.s3, r.s3, s.s3);
}

INLINE void pack_four(global const element_t *from, const lane_channels *lanes, local vector_t *to,
                      int to_step)
{
    FOR_UNROLLED (int first = 0; first < LANES; first += 4) {
        real4_t m[4];
        FOR_UNROLLED (int i = 0; i < 4; i++)
            m[i] = LOAD_WIDENED(PRECISION, 4, unaligned_real4, from + lanes->offsets[first + i]);
        transpose(m);
        FOR_UNROLLED (int i = 0; i < 4; i++)
            ((local real4_t *)(to + i * to_step))[first / 4] = m[i];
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
        for (int x = 0; x < count; x += 4)
            pack_four(from + min(x, count - 4), lanes, to + min(x, count - 4) * to_step, to_step);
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

INLINE void unpack_four(local const vector_t *sums, const lane_channels *lanes, acc_t beta,
                        global const element_t *old, global element_t *to)
{
    FOR_UNROLLED (int first = 0; first < LANES; first += 4) {
        real4_t m[4];
        FOR_UNROLLED (int i = 0; i < 4; i++)
            m[i] = ((local const real4_t *)(sums + i))[first / 4];
        transpose(m);
        FOR_UNROLLED (int i = 0; i < 4; i++)
            if (first + i < lanes->count)
                finish_four(m[i], beta, old + lanes->offsets[first + i], to + lanes->offsets[first + i]);
    }
}

INLINE void unpack_row(local const vector_t *sums, int count, const lane_channels *lanes, acc_t beta,
                       global const element_t *old, global element_t *to, ulong step)
{
    int x = 0;
    if (lanes->is_vector)
        for (ulong at = lanes->offsets[0]; x < count; x++, at += step)
            finish_vector(sums[x], beta, old + at, to + at);
    if (TRANSPOSES && step == 1) {
        for (; x + 4 <= count; x += 4)
            unpack_four(sums + x, lanes, beta, old + x, to + x);
        /* Unless the old values are the target's own, the last four may overlap those before. */
        if (x > 0 && x < count && (beta == 0 || old != to)) {
            unpack_four(sums + count - 4, lanes, beta, old + count - 4, to + count - 4);
            return;
        }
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
