/* Reading A and B in place. A tile needs a panel of each: its rows of op(A), or its columns of op(B),
 * along all of k. The same code serves both, with "outer" for the row of op(A) or the column of op(B).
 *
 * In an implicit GEMM (conv/implicit.h), a panel that is no plain matrix gathers its elements. */
#ifndef TB_CL_GEMM_PANEL_H
#define TB_CL_GEMM_PANEL_H

#include "common/vector_access.h"
#include "gemm/tiling.h"

/* The elements along k that an input holds, and the inputs in a step. packed_panel.h reads more than one. */
#ifndef K_PACK
#define K_PACK 1
#endif
#define STEP_LENGTH (TILE_K / K_PACK)

/* The most inputs in one load. Blocks are read by their words, whatever their alignment. */
#define A_VECTOR (A_BLOCK > 1 ? 8 : CEIL_DIV(ALIGN_A / A_BYTES, A_K_MAJOR ? K_PACK : 1))
#define B_VECTOR (B_BLOCK > 1 ? 8 : CEIL_DIV(ALIGN_B / B_BYTES, B_K_MAJOR ? K_PACK : 1))

/* What a gathered panel works out once: its view, and the point of each of a work-item's outer positions. */
#if GATHERS_INPUTS
typedef struct {
    conv_view view;
    point outer[MAX(TILE_M, TILE_N)];
} gather_plan;
#else
typedef char gather_plan;
#define IS_MATRIX(operand) 1
#endif

typedef struct {
    int operand;           /* OPERAND_A or OPERAND_B */
    global const void *at; /* the first outer position, at the current step or at the start of its block */
    index_t ld;
    uint extent;             /* how many outer positions lie inside the matrix */
    int k_major, conjugated; /* as `bool`, they would make Intel's compiler keep the struct in memory */
    uint in_block;           /* the step's first k, counted from there */
#if GATHERS_INPUTS
    const gather_plan *gather;
    index_t k; /* the current step's first; a gathered panel's `at` stays at its tensor's start */
#endif
} panel;

/* input_t holds an element of either operand in registers. Where A and B have one type, elements stay as they
 * are stored until they are multiplied, which saves registers. Otherwise they are widened as they are loaded.
 */
#if A_TYPE == B_TYPE && K_PACK == 1
typedef a_t input_t;
#define widen_input(x) widen_a(x)
#define load_inputs(operand, from, width, to) LOAD_VECTOR(global, a_t, (global const a_t *)(from), width, to)
#else
typedef acc_t input_t;
#define widen_input(x) (x)

INLINE void load_inputs(const int operand, global const void *from, const int width, input_t *to)
{
    a_t a[MAX_VECTOR_BYTES / A_BYTES];
    b_t b[MAX_VECTOR_BYTES / B_BYTES];
    if (operand == OPERAND_A)
        LOAD_VECTOR(global, a_t, (global const a_t *)from, width, a);
    else
        LOAD_VECTOR(global, b_t, (global const b_t *)from, width, b);
    FOR_UNROLLED (int e = 0; e < width; e++)
        to[e] = operand == OPERAND_A ? widen_a(a[e]) : widen_b(b[e]);
}
#endif

/* How one dimension is divided among work-items. Each of `threads` work-items has `count` positions, in
 * vectors of `width` that are interleaved with the others'. The work-item of each position is:
 *
 *   threads = 3, width = 2, count = 4:    0 0 1 1 2 2 0 0 1 1 2 2 */
typedef struct {
    int count, width, threads;
    uint thread;
} thread_map;

INLINE uint position(thread_map map, int e)
{
    return map.thread * map.width + (e / map.width * map.threads * map.width + e % map.width);
}

/* A work-item that takes every k of a step. */
INLINE thread_map whole_step(void)
{
    return (thread_map){STEP_LENGTH, STEP_LENGTH, 1, 0};
}

/* How a work-group reads a block of lines, each of `length` adjacent elements, in vectors of `width`. As
 * many work-items as divide a line evenly lie along it, and the others take further lines. */
#ifndef MOST_THREADS_ALONG
#define MOST_THREADS_ALONG LOWEST_BIT(THREADS)
#endif
#define THREADS_ALONG(length, width) MIN(LOWEST_BIT((length) / (width)), MOST_THREADS_ALONG)
#define COUNT_ALONG(length, width) ((length) / THREADS_ALONG(length, width))
#define COUNT_ACROSS(lines, length, width) CEIL_DIV(lines, THREADS / THREADS_ALONG(length, width))

INLINE thread_map map_along_line(const int length, const int width)
{
    const int threads = THREADS_ALONG(length, width);
    return (thread_map){length / threads, width, threads, (uint)get_local_id(0) % threads};
}

INLINE thread_map map_across_lines(const int lines, const int length, const int width)
{
    const int threads = THREADS_ALONG(length, width);
    return (thread_map){COUNT_ACROSS(lines, length, width), 1, THREADS / threads,
                        (uint)get_local_id(0) / threads};
}

INLINE panel open_panel(const int operand, global const void *matrix, index_t ld, bool k_major,
                        bool conjugated, index_t first, index_t size, uint tile, index_t k)
{
    global const void *at = input_address(
        operand, matrix, k_major ? stored_k(operand, k) + (ulong)first * ld : first + (ulong)k * ld);
    return (panel){
        operand, at, ld, min(size - first, (index_t)tile), k_major, conjugated, k_in_block(operand, k)};
}

INLINE panel a_panel(global const a_t *a, global const tb_gemm_listing *table, const tb_gemm_operands *o,
                     const work_unit *unit)
{
    return open_panel(OPERAND_A, a + a_start(o, table, unit->product), o->a.ld, A_K_MAJOR, A_CONJUGATED,
                      unit->row, o->m, TILE_M, unit->k);
}

INLINE panel b_panel(global const b_t *b, global const tb_gemm_listing *table, const tb_gemm_operands *o,
                     const work_unit *unit)
{
    return open_panel(OPERAND_B, b + b_start(o, table, unit->product), o->b.ld, B_K_MAJOR, B_CONJUGATED,
                      unit->column, o->n, TILE_N, unit->k);
}

/* Outer positions beyond the matrix are clamped, and their products are never stored. */
INLINE uint outer_position(panel x, const int width, thread_map outer, int e)
{
    return min(position(outer, e), x.extent - (x.k_major ? 1 : width));
}

/* Readies a panel for read_block() with this width and map. A plain matrix needs nothing. */
INLINE panel plan_gather(panel x, global const void *buffer, const tb_gemm_operands *o, const work_unit *unit,
                         const int width, thread_map outer, gather_plan *plan)
{
#if GATHERS_INPUTS
    x.gather = plan;
    x.k = unit->k;
    if (IS_MATRIX(x.operand))
        return x;
    const index_t first = x.operand == OPERAND_A ? unit->row : unit->column;
    plan->view = open_view(o, unit->product);
    x.at = input_address(x.operand, buffer, operand_start(&plan->view, x.operand));
    FOR_UNROLLED (int e = 0; e < outer.count; e += x.k_major ? 1 : width)
        plan->outer[e] = outer_point(&plan->view, x.operand, first + outer_position(x, width, outer, e));
#endif
    return x;
}

INLINE panel advance_panel(panel x, index_t steps)
{
#if GATHERS_INPUTS
    x.k += steps * TILE_K;
    if (!IS_MATRIX(x.operand))
        return x;
#endif
    if (TYPE_HAS_BLOCKS(input_type(x.operand))) {
        const index_t k = x.in_block + steps * TILE_K;
        x.at = input_address(x.operand, x.at, stored_k(x.operand, k));
        x.in_block = TILE_K < BLOCK_LENGTH ? k_in_block(x.operand, k) : 0;
        return x;
    }
    x.at = input_address(x.operand, x.at, (ulong)steps * TILE_K * (x.k_major ? 1 : x.ld));
    return x;
}

INLINE void widen_all(panel x, const input_t *elements, const int count, acc_t *values)
{
    FOR_UNROLLED (int e = 0; e < count; e++)
        values[e] = x.conjugated ? conjugate(widen_input(elements[e])) : widen_input(elements[e]);
}

/* Loads `width` adjacent elements from an outer position and a k of the current step on. */
INLINE void load_from_panel(panel x, uint o, uint k, const int width, input_t *values)
{
#if A_BLOCK > 1 || B_BLOCK > 1
    if (TYPE_HAS_BLOCKS(input_type(x.operand))) {
        k += x.in_block;
        decode_block(input_type(x.operand), input_address(x.operand, x.at, stored_k(x.operand, k) + o * x.ld),
                     k_in_block(x.operand, k), width, values);
        return;
    }
#endif
    load_inputs(x.operand, input_address(x.operand, x.at, x.k_major ? k + o * x.ld : o + k * x.ld), width,
                values);
}

#if GATHERS_INPUTS
/* The same for a gathered panel, at the work-item's outer position number `e`. The padding is left as it is.
 */
INLINE void gather_from_panel(panel x, int e, uint k, bool is_in_step, const int width, input_t *values)
{
    const point outer = x.gather->outer[e], inner = inner_point(&x.gather->view, x.operand, x.k + k);
    if (is_in_step & is_in_source(&x.gather->view, x.operand, outer, inner))
        load_inputs(x.operand, input_address(x.operand, x.at, outer.offset + inner.offset), width, values);
}
#endif

/* Loads a work-item's part of the current step into block[k position][outer position], in vectors of
 * `width`. Elements whose k is `depth` or more are 0. In a full step, where depth is TILE_K, no load
 * from a plain matrix is conditional. */
INLINE void read_block(panel x, const int width, thread_map outer, thread_map inner, const uint depth,
                       input_t *block)
{
    const int outer_width = x.k_major ? 1 : width, inner_width = x.k_major ? width : 1;
    const bool covers_step_exactly = depth == TILE_K && inner.count * inner.threads <= TILE_K;
    FOR_UNROLLED (int l = 0; l < inner.count; l += inner_width) {
        FOR_UNROLLED (int e = 0; e < outer.count; e += outer_width) {
            uint o = outer_position(x, width, outer, e), k = position(inner, l);
            input_t values[MAX_VECTOR_BYTES / MIN(A_BYTES, B_BYTES)] = {0};
            const bool is_in_step = covers_step_exactly || k < depth;
#if GATHERS_INPUTS
            if (!IS_MATRIX(x.operand))
                gather_from_panel(x, e, k, is_in_step, width, values);
#endif
            if (IS_MATRIX(x.operand) && is_in_step)
                load_from_panel(x, o, k, width, values);
            FOR_UNROLLED (int r = 0; r < width; r++)
                block[(x.k_major ? l + r : l) * outer.count + (x.k_major ? e : e + r)] = values[r];
        }
    }
}

#endif
