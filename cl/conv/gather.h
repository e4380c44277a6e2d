/* Gathers one operand of an implicit GEMM into a stage of the tensor-core kernels, with cp.async.
 *
 * A tile lies in the stage in lines, as in GEMM. A few adjacent lanes take adjacent vectors of a line, and
 * the other threads take further lines. A thread copies the same places in every step, so it locates its rows
 * or columns once for a tile, and its values of k once for a step. An element in the padding becomes 0.
 *
 * Locating a point takes several divisions, and the lanes along a line all need the same ones. So each of
 * them locates a share of the points, and they exchange these by shuffles.
 *
 * The including file defines GATHER_THREADS, and stage_offset() and line_bytes() for its layout of a stage.
 */
#ifndef TB_CL_CONV_GATHER_H
#define TB_CL_CONV_GATHER_H

#include "common/ptx.h"
#include "conv/implicit.h"
#include "gemm/tensor_core_input.h"
#include "gemm/tiling.h"

INLINE uint stage_offset(const int operand, uint line, uint position);
INLINE int line_bytes(const int operand);

/* A coordinate that no other brings back into a tensor. Without WIDE, they all lie within 2^30 of 0. */
#define FAR_OUTSIDE 0x80000000u

#define K_MAJOR_OF(operand) ((operand) == OPERAND_A ? A_K_MAJOR : B_K_MAJOR)
#define TILE_OF(operand) ((operand) == OPERAND_A ? TILE_M : TILE_N)
#define WIDTH_OF(operand) (((operand) == OPERAND_A ? ALIGN_A : ALIGN_B) / AB_BYTES)

/* A warp takes at most 128 bytes of a line at a time. With k along the line it takes at most 16 vectors,
 * which limits the rows or columns that a thread keeps in registers. */
#define LANES_ALONG(operand)                                                                                 \
    MIN(LOWEST_BIT((K_MAJOR_OF(operand) ? TILE_K : TILE_OF(operand)) / WIDTH_OF(operand)),                   \
        MIN(128 / AB_BYTES / WIDTH_OF(operand), K_MAJOR_OF(operand) ? 16 : 32))

/* A thread's vectors along the tile's rows or columns if `is_outer`, and otherwise along k. */
#define VECTOR_COUNT(operand, is_outer)                                                                      \
    CEIL_DIV((is_outer) ? TILE_OF(operand) : TILE_K, K_MAJOR_OF(operand) == (is_outer)                       \
                                                         ? GATHER_THREADS / LANES_ALONG(operand)             \
                                                         : LANES_ALONG(operand) * WIDTH_OF(operand))

enum {
    MOST_OUTERS = MAX(VECTOR_COUNT(OPERAND_A, 1), VECTOR_COUNT(OPERAND_B, 1)),
    MOST_INNERS = MAX(VECTOR_COUNT(OPERAND_A, 0), VECTOR_COUNT(OPERAND_B, 0))
};

typedef struct {
    conv_view view;
    global const ab_t *start;
    int outers_left; /* the rows or columns from this thread's first to the operand's end, at most a tile */
    point outer[MOST_OUTERS];
} gather;

/* How the threads divide one side of the tile. Each has `count` vectors, which are `threads` vectors apart.
 * `sharers` lanes of a warp, `lane_stride` apart, have the same ones and share the work of locating them. */
typedef struct {
    int length, count, width, threads, sharers, lane_stride;
    uint thread;
} gather_map;

INLINE uint gather_thread(void)
{
    return (uint)get_local_id(0) % GATHER_THREADS;
}

INLINE gather_map map_of(const int operand, const bool is_outer)
{
    const int lanes = LANES_ALONG(operand), count = VECTOR_COUNT(operand, is_outer);
    const int length = is_outer ? TILE_OF(operand) : TILE_K;
    const bool is_shared = count > 1 && !IS_MATRIX(operand);
    if (K_MAJOR_OF(operand) == is_outer)
        return (gather_map){
            length, count, 1, GATHER_THREADS / lanes, is_shared ? lanes : 1, 1, gather_thread() / lanes};
    return (gather_map){
        length, count, WIDTH_OF(operand), lanes, is_shared ? 32 / lanes : 1, lanes, gather_thread() % lanes};
}

INLINE uint position_of(gather_map map, uint vector)
{
    return (map.thread + vector * map.threads) * map.width;
}

INLINE uint rank_among_sharers(gather_map map)
{
    return (uint)get_local_id(0) / map.lane_stride % map.sharers;
}

/* The position of the i-th point that this lane locates. */
INLINE uint position_of_share(gather_map map, const int i)
{
    return position_of(map, i * map.sharers + rank_among_sharers(map));
}

/* Point number `i` of this thread, from the lane that has located it. */
INLINE point fetch_point(const int operand, gather_map map, const point *shares, const int i)
{
    point p = shares[i / map.sharers];
    if (map.sharers == 1)
        return p;
    const uint lane = (uint)get_local_id(0) + (i % map.sharers - rank_among_sharers(map)) * map.lane_stride;
    p.offset = shuffle_from(p.offset, lane);
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
        p.at[a] = IS_SOURCE(operand) ? shuffle_from(p.at[a], lane) : 0;
    return p;
}

/* Rows or columns beyond the operand's last become 0. They are not clamped to the last, because many copies
 * from one address are very slow. */
INLINE void open_gather(const int operand, global const ab_t *buffer, const tb_gemm_operands *o,
                        const work_unit *unit, gather *g)
{
    g->view = open_view(o, unit->product);
    g->start = buffer + operand_start(&g->view, operand);
    const gather_map map = map_of(operand, true);
    const index_t first = operand == OPERAND_A ? unit->row : unit->column;
    const uint extent = min((index_t)(operand == OPERAND_A ? o->m : o->n) - first, (index_t)map.length);
    g->outers_left = (int)extent - (int)position_of(map, 0);
    point shares[MOST_OUTERS];
    FOR_UNROLLED (int i = 0; i < MOST_OUTERS; i++) {
        shares[i] = outer_point(&g->view, operand, first + position_of_share(map, i));
        if (position_of_share(map, i) >= extent)
            shares[i].at[1] = FAR_OUTSIDE;
        if (i < map.count)
            g->outer[i] = fetch_point(operand, map, shares, i);
    }
}

INLINE bool is_in_tile(gather_map map, const int vector)
{
    return (vector + 1) * map.threads * map.width <= map.length || position_of(map, vector) < map.length;
}

/* Where a copy goes, given its vector's number along the rows or columns, and along k. A layout repeats every
 * 8 lines, so most copies differ only by a constant, which costs no instruction. */
INLINE uint destination(const int operand, uint stage, const int outer, const int inner)
{
    const bool k_major = K_MAJOR_OF(operand);
    const gather_map across = map_of(operand, k_major), along = map_of(operand, !k_major);
    const int line = (k_major ? outer : inner) * across.threads;
    const uint position = position_of(along, k_major ? inner : outer);
    return opaque(stage + stage_offset(operand, across.thread + line % 8, position)) +
           line / 8 * 8 * line_bytes(operand);
}

/* Whether an element comes from memory. Others are 0. */
INLINE bool is_present(const int operand, const gather *g, const int outer, point inner)
{
    const gather_map map = map_of(operand, true);
    if (IS_SOURCE(operand))
        return is_in_source(&g->view, operand, g->outer[outer], inner);
    return (inner.at[2] == 0) & (outer * map.threads * map.width < g->outers_left);
}

/* If `wanted`, starts part number `portion` of the copies of the step at `k`, out of `portions` equal parts.
 * If `is_ragged`, elements from `depth` on in the step become 0. cp.async cannot copy 2 bytes, so those go
 * through registers, with all of the loads ahead of the stores. */
INLINE void gather_portion(const int operand, const gather *g, index_t k, uint stage, const bool is_ragged,
                           uint depth, bool wanted, const int portion, const int portions)
{
    const gather_map outer_map = map_of(operand, true), inner_map = map_of(operand, false);
    const int outers = outer_map.count, copies = outers * inner_map.count,
              bytes = WIDTH_OF(operand) * AB_BYTES;
    const int first = CEIL_DIV(portion * copies, portions), end = CEIL_DIV((portion + 1) * copies, portions);
    uint held[MOST_OUTERS * MOST_INNERS];
    point shares[MOST_INNERS], inner;
    FOR_UNROLLED (int i = 0; i < MOST_INNERS; i++)
        shares[i] = inner_point(&g->view, operand, k + position_of_share(inner_map, i));
    FOR_UNROLLED (int copy = first; copy < end; copy++) {
        const int i = copy % outers, l = copy / outers;
        if (i == 0 || copy == first) {
            inner = fetch_point(operand, inner_map, shares, l);
            if ((is_ragged && position_of(inner_map, l) >= depth) ||
                (bytes < 4 && !(wanted && is_in_tile(inner_map, l))))
                inner.at[2] = FAR_OUTSIDE;
        }
        global const void *from = IS_SOURCE(operand)
                                      ? element_at(g->start, g->outer[i].offset + inner.offset, AB_BYTES)
                                      : element_at(g->start + inner.offset, g->outer[i].offset, AB_BYTES);
        const bool is_copied = wanted & is_in_tile(outer_map, i) & is_in_tile(inner_map, l);
        const bool present = is_present(operand, g, i, inner);
        if (bytes < 4)
            held[copy - first] = load_16_bits(from, present);
        else
            cp_async(destination(operand, stage, i, l), from, bytes, is_copied, present);
    }
    FOR_UNROLLED (int copy = first; bytes < 4 && copy < end; copy++) {
        const int i = copy % outers, l = copy / outers;
        store_16_bits(destination(operand, stage, i, l), held[copy - first],
                      wanted & is_in_tile(outer_map, i) & is_in_tile(inner_map, l));
    }
}

#endif
