/* fp32 on the fp16 tensor cores. Each block of a row of op(A) or a column of op(B) gets a power of two s, and
 * each of its real numbers becomes two fp16 values:
 *
 *     x = s s (high + low)          a b = (sa sb)^2 (a_high b_high + a_high b_low + a_low b_high)
 *
 * The scale is a square so that sa sb is a normal number, whatever the operands are. A family that defines
 * SPLITS_FP32 gets this file's repack kernel, which writes the copies that split_layout.h describes.
 *
 * With EXPANDS_A, a complex row (x, y, ...) of op(A) becomes two lines, (x, -y, ...) and (y, x, ...). Their
 * real products with a column of op(B) are the two parts of the complex one. */
#ifndef TB_CL_GEMM_SPLIT_FP32_H
#define TB_CL_GEMM_SPLIT_FP32_H

#include "common/vector_access.h"
#include "gemm/split_layout.h"
#include "gemm/tensor_core_input.h"
#include "gemm/tiling.h"

#define SPLIT_BLOCK_K (TB_SPLIT_BLOCK / PARTS)
#define SPLIT_RUN_K (16 / PARTS) /* the length along k of 16 high parts and their low parts */

/* The scales of some rows or columns, for every block of k. */
typedef struct {
    global ushort *first;
    index_t pitch, last_k;
} line_scales;

INLINE line_scales scales_of(const bool is_a, global uchar *scratch, const tb_gemm_operands *o,
                             const tb_gemm_schedule *s, index_t product, index_t outer)
{
    const tb_gemm_matrix copy = is_a ? s->packed_a : s->packed_b;
    const index_t pitch = is_a ? s->tiles_m * TILE_M : s->tiles_n * TILE_N;
    global ushort *all = (global ushort *)((global ab_t *)scratch + copy.offset + o->batch * copy.stride);
    return (line_scales){all + (ulong)product * CEIL_DIV((index_t)o->k, SPLIT_BLOCK_K) * pitch + outer, pitch,
                         (index_t)o->k - 1};
}

/* A work unit without any k starts beyond the last block, and takes that block's scales. */
INLINE global ushort *scales_at(line_scales scales, index_t k)
{
    return scales.first + (ulong)(min(k, scales.last_k) / SPLIT_BLOCK_K) * scales.pitch;
}

typedef struct {
    line_scales rows, columns;
} tile_scales;

INLINE tile_scales scales_of_tile(global uchar *scratch, const tb_gemm_operands *o, const tb_gemm_schedule *s,
                                  const work_unit *unit)
{
    return (tile_scales){scales_of(true, scratch, o, s, unit->product, unit->row),
                         scales_of(false, scratch, o, s, unit->product, unit->column)};
}

/* One of two adjacent scales that were loaded together. */
INLINE float scale_in_pair(uint pair, const int which)
{
    return as_float(which ? pair & 0xffff0000 : pair << 16);
}

#if SPLITS_FP32

#define LINE_THREADS (TB_SPLIT_THREADS / TB_SPLIT_GROUP_LINES)
#define THREAD_VECTORS (TB_SPLIT_BLOCK / LINE_THREADS / 8) /* of 8 real numbers */
#define FP32_INFINITY_BITS 0x7f800000u

/* The padding spreads the lines over the banks. */
typedef struct {
    float values[TB_SPLIT_GROUP_LINES][TB_SPLIT_BLOCK + 1];
    uint largest[TB_SPLIT_GROUP_LINES][LINE_THREADS];
} split_memory;

/* A work-group's part of an operand. */
typedef struct {
    index_t product, outer, k;
    uint lines, depth; /* how much of it lies inside the matrix */
} split_block;

INLINE index_t split_groups(const tb_gemm_operands *o, index_t outer_count)
{
    return CEIL_DIV(outer_count, TB_SPLIT_GROUP_LINES) * CEIL_DIV((index_t)o->k, SPLIT_BLOCK_K);
}

/* Neighbouring work-groups read neighbouring memory. */
INLINE split_block locate_block(const tb_gemm_operands *o, index_t outer_count, const bool k_major,
                                index_t id)
{
    const index_t product = id / split_groups(o, outer_count);
    id -= product * split_groups(o, outer_count);
    const index_t run =
        k_major ? CEIL_DIV((index_t)o->k, SPLIT_BLOCK_K) : CEIL_DIV(outer_count, TB_SPLIT_GROUP_LINES);
    const index_t outer = (k_major ? id / run : id % run) * TB_SPLIT_GROUP_LINES,
                  k = (k_major ? id % run : id / run) * SPLIT_BLOCK_K;
    return (split_block){product, outer, k, min(outer_count - outer, (index_t)TB_SPLIT_GROUP_LINES),
                         min((index_t)o->k - k, (index_t)SPLIT_BLOCK_K)};
}

/* What lies beyond the diagonal blocks of a block-triangular operand must not affect the scales. */
INLINE bool is_referenced(const bool is_a, index_t outer, index_t k)
{
    if (!BLOCK_TRIANGLE || is_a != A_IS_TRIANGULAR)
        return true;
    return K_ENDS_AT_DIAGONAL ? k / TB_TRIANGLE_BLOCK <= outer / TB_TRIANGLE_BLOCK
                              : k / TB_TRIANGLE_BLOCK >= outer / TB_TRIANGLE_BLOCK;
}

/* All loads are issued before the first is needed. */
INLINE void load_block(const bool is_a, global const ab_t *from, index_t ld, split_block block,
                       local split_memory *memory)
{
    const bool k_major = is_a ? A_K_MAJOR : B_K_MAJOR;
    const int length = k_major ? SPLIT_BLOCK_K : TB_SPLIT_GROUP_LINES, step = TB_SPLIT_THREADS / length;
    const uint along = get_local_id(0) % length, across = get_local_id(0) / length;
    from +=
        (k_major ? block.k : block.outer) + along + (ulong)((k_major ? block.outer : block.k) + across) * ld;
    ab_t loaded[8 * THREAD_VECTORS / PARTS];
    FOR_UNROLLED (int pass = 0; pass < 2; pass++) {
        FOR_UNROLLED (int i = 0; i < 8 * THREAD_VECTORS / PARTS; i++) {
            const uint line = k_major ? across + i * step : along, k = k_major ? along : across + i * step;
            if (pass == 0) {
                const bool is_read =
                    line < block.lines && k < block.depth && is_referenced(is_a, block.outer, block.k + k);
                loaded[i] = is_read ? from[(ulong)(i * step) * ld] : (ab_t)0;
                continue;
            }
#if IS_COMPLEX
            memory->values[line][2 * k] = loaded[i].x;
            memory->values[line][2 * k + 1] =
                (is_a ? A_CONJUGATED : B_CONJUGATED) ? -loaded[i].y : loaded[i].y;
#else
            memory->values[line][k] = loaded[i];
#endif
        }
    }
}

/* The exponent of s, from the bits of the block's largest finite magnitude, which lands in [2^14, 2^16). The
 * lower limit is low enough to keep every bit of a subnormal number. */
INLINE int scale_exponent(uint largest)
{
    return max(((int)(largest >> 23) - (127 + 14)) >> 1, -63);
}

INLINE float power_of_two(int exponent)
{
    return as_float((127 + exponent) << 23);
}

/* The high part is finite, and is 0 only if x is. An infinity or a NaN is thus left to the low part, which is
 * multiplied only by the other factor's high part. That has the other factor's sign, so the result is the one
 * that fp32 gives. */
INLINE void split_number(float x, float inverse_scale, ushort *high, ushort *low)
{
    const float scaled = x * inverse_scale * inverse_scale;
    const float magnitude = fmin(fmax(fabs(scaled), x != 0 ? 0x1p-24f : 0), 65504.0f);
    *high = narrow_fp16(as_float(as_uint(magnitude) | (as_uint(x) & 0x80000000u)));
    *low = narrow_fp16(scaled - widen_fp16(*high));
}

/* Stores 8 high or low parts, and with `expands` their second line too. */
INLINE void store_parts(const ushort parts[8], const bool expands, global ushort *to, ulong line_length)
{
    ushort first[8], second[8];
    FOR_UNROLLED (int e = 0; e < 8; e++) {
        first[e] = expands && e % 2 ? parts[e] ^ 0x8000 : parts[e];
        second[e] = parts[e ^ 1];
    }
    STORE_VECTOR(global, ushort, first, 8, to);
    if (expands)
        STORE_VECTOR(global, ushort, second, 8, to + line_length);
}

/* LINE_THREADS adjacent work-items share a line, and take its vectors in turn. */
INLINE void split_lines(const bool is_a, split_block block, local split_memory *memory, global uchar *scratch,
                        const tb_gemm_operands *o, const tb_gemm_schedule *s)
{
    const uint line = get_local_id(0) / LINE_THREADS, place = get_local_id(0) % LINE_THREADS;
    float values[THREAD_VECTORS][8];
    uint largest = 0;
    FOR_UNROLLED (int i = 0; i < 8 * THREAD_VECTORS; i++) {
        values[i / 8][i % 8] = memory->values[line][8 * (place + i / 8 * LINE_THREADS) + i % 8];
        const uint magnitude = as_uint(fabs(values[i / 8][i % 8]));
        largest = max(largest, magnitude < FP32_INFINITY_BITS ? magnitude : 0);
    }
    memory->largest[line][place] = largest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (line >= block.lines)
        return;
    FOR_UNROLLED (int other = 0; other < LINE_THREADS; other++)
        largest = max(largest, memory->largest[line][other]);
    const int exponent = scale_exponent(largest);
    if (place == 0)
        *scales_at(scales_of(is_a, scratch, o, s, block.product, block.outer + line), block.k) =
            as_uint(power_of_two(exponent)) >> 16;

    const bool expands = is_a && EXPANDS_A;
    const tb_gemm_matrix copy = is_a ? s->packed_a : s->packed_b;
    global ushort *to = (global ushort *)((global ab_t *)scratch + copy.offset + block.product * copy.stride +
                                          (block.outer + line) * (1 + expands) * copy.ld + block.k);
    FOR_UNROLLED (int v = 0; v < THREAD_VECTORS; v++) {
        const uint first = 8 * (place + v * LINE_THREADS);
        ushort high[8], low[8];
        FOR_UNROLLED (int e = 0; e < 8; e++)
            split_number(values[v][e], power_of_two(-exponent), high + e, low + e);
        if (block.k + first / PARTS < (index_t)copy.ld) {
            store_parts(high, expands, to + first / 16 * 32 + first % 16, copy.ld * 2 * PARTS);
            store_parts(low, expands, to + first / 16 * 32 + first % 16 + 16, copy.ld * 2 * PARTS);
        }
    }
}

/* The work-groups of A, and then those of B. */
kernel __attribute__((reqd_work_group_size(TB_SPLIT_THREADS, 1, 1))) void
repack(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local split_memory memory;
    const index_t id = get_group_id(0),
                  a_groups = split_groups(&operands, operands.m) * (index_t)operands.batch;
    const bool is_a = id < a_groups;
    const split_block block = is_a ? locate_block(&operands, operands.m, A_K_MAJOR, id)
                                   : locate_block(&operands, operands.n, B_K_MAJOR, id - a_groups);
    if (is_a)
        load_block(true, a + a_start(&operands, table, block.product), operands.a.ld, block, &memory);
    else
        load_block(false, b + b_start(&operands, table, block.product), operands.b.ld, block, &memory);
    barrier(CLK_LOCAL_MEM_FENCE);
    split_lines(is_a, block, &memory, scratch, &operands, &schedule);
}

#endif

#endif
