/* How the CPU families load each type of operand into the lanes of their vectors.
 *
 * A lane holds one real, widened to the accumulator type, or LANE_DEPTH elements of int8. Along k, an operand
 * is read in runs: as many elements as fill a vector, or one block of Q8_0 or Q4_0, which fills several. */
#ifndef TB_CL_GEMM_CPU_LOADS_H
#define TB_CL_GEMM_CPU_LOADS_H

#include "gemm/common.h"

#include "gemm/cpu/integer_dot.h"

#if !IS_INTEGER
#define LANE_DEPTH 1
#define multiply_lanes(a, b, sums) vector_fma(a, b, sums)
#endif

#define LANE_MASK (UINT_MAX >> (32 - 32 / LANE_DEPTH))
#define VECTOR_DEPTH (VECTOR_ELEMENTS * LANE_DEPTH)
#define RUN_DEPTH(type) MAX(VECTOR_DEPTH, TYPE_BLOCK(type))
#define HAS_BLOCKS (A_BLOCK > 1 || B_BLOCK > 1)

#if A_TYPE == CODE_E4M3 || A_TYPE == CODE_E5M2 || HAS_BLOCKS
typedef PASTE(short, LANES) half_bits;

INLINE vector_t widen_halves(half_bits bits)
{
    return PASTE(vload_half, LANES)(0, (const half *)&bits);
}

/* These go by way of fp16, as widen_e5m2() and widen_e4m3() do. */
#define load_e5m2(lanes, unaligned_type, from) widen_halves(LOAD_CONVERTED(short, uchar, from) << 8)
#define load_e4m3(lanes, unaligned_type, from) widen_e4m3_vector(LOAD_CONVERTED(short, char, from) << 7)

INLINE vector_t widen_e4m3_vector(half_bits shifted)
{
    half_bits is_nan = (shifted & (short)0x3f80) == (short)0x3f80;
    return 256 * widen_halves((shifted & (short)0xbf80) | is_nan);
}
#endif

#define load_int8(lanes, unaligned_type, from) load_int8_lanes((global const char *)(from))

/* Blocks are not loaded in this way. These let code that is never reached for them compile. */
#define load_q8_0(lanes, unaligned_type, from) ((vector_t)NAN)
#define load_q4_0(lanes, unaligned_type, from) ((vector_t)NAN)

#if HAS_BLOCKS
INLINE vector_t load_scale(global const ushort *block)
{
    return widen_halves(as_short(block[0]));
}

/* Vector `v` of a block's integers. */
INLINE vector_t load_quants(const int type, global const ushort *block, const int v)
{
    global const ushort *words = block + block_word_of(type, v * LANES);
    if (type == CODE_Q8_0)
        return PASTE(convert_float, LANES)(LOAD_CONVERTED(int, char, words));
    PASTE(int, LANES) bytes = LOAD_CONVERTED(int, uchar, words);
    return PASTE(convert_float, LANES)((v * LANES < BLOCK_LENGTH / 2 ? bytes & 15 : bytes >> 4) - 8);
}
#endif

/* Adjacent elements that fill a vector. */
INLINE vector_t load_vector(const int operand, global const void *from)
{
    if (operand == OPERAND_A)
        return LOAD_WIDENED(A_TYPE, LANES, unaligned_vector, (global const a_t *)from);
    return LOAD_WIDENED(B_TYPE, LANES, unaligned_vector, (global const b_t *)from);
}

/* From a line of a k-major operand, the vector at k = l + offset. A run starts at l, and offset is a
 * constant. */
INLINE vector_t load_along_k(const int operand, global const void *line, long l, const int offset)
{
    global const void *from = input_address(operand, line, stored_k(operand, l) + stored_k(operand, offset));
#if HAS_BLOCKS
    if (TYPE_HAS_BLOCKS(input_type(operand)))
        return load_scale(from) * load_quants(input_type(operand), from, offset % BLOCK_LENGTH / LANES);
#endif
    return load_vector(operand, from);
}

/* From an operand that is not k-major, a vector of adjacent rows or columns. `depth` is what is left of k. */
INLINE vector_t load_across_k(const int operand, global const void *from, long k_stride, long depth)
{
#if IS_INTEGER
    vector_t lanes = 0;
    FOR_UNROLLED (int i = 0; i < LANE_DEPTH; i++)
        if (i == 0 || i < depth)
            lanes |= (LOAD_CONVERTED(uint, char, input_address(operand, from, i * k_stride)) & LANE_MASK)
                     << i * 32 / LANE_DEPTH;
    return lanes;
#else
    return load_vector(operand, from);
#endif
}

/* Element l of a row of op(A) or a column of op(B). */
INLINE acc_t load_element(const int operand, global const void *line, long k_stride, long l)
{
    global const void *from = input_address(operand, line, stored_k(operand, l) * k_stride);
#if HAS_BLOCKS
    if (TYPE_HAS_BLOCKS(input_type(operand))) {
        float value;
        decode_block(input_type(operand), from, k_in_block(operand, l), 1, &value);
        return value;
    }
#endif
    return operand == OPERAND_A ? widen_a(*(global const a_t *)from) : widen_b(*(global const b_t *)from);
}

/* The same with the elements after it that share its lane. Those from `depth` on are 0. */
INLINE acc_t load_lane(const int operand, global const void *line, long k_stride, long l, long depth)
{
#if IS_INTEGER
    uint lane = 0;
    FOR_UNROLLED (int i = 0; i < LANE_DEPTH; i++)
        if (i == 0 || l + i < depth)
            lane |= (load_element(operand, line, k_stride, l + i) & LANE_MASK) << i * 32 / LANE_DEPTH;
    return as_int(lane);
#else
    return load_element(operand, line, k_stride, l);
#endif
}

#endif
