/* cpu.cl's microkernel. For each k of a step:   sums[column][vector] += vector of X * element of Y. */
#ifndef TB_CL_GEMM_CPU_MICROKERNEL_H
#define TB_CL_GEMM_CPU_MICROKERNEL_H

#include "gemm/cpu/operands.h"

#define Y_IN_PLACE (Y_K_MAJOR && !TYPE_IS_WIDENED(Y_TYPE))
#define TILE_SUMS (TILE_VECTORS * TILE_COLUMNS)

#if Y_IN_PLACE
#define Y_SPACE global
#else
#define Y_SPACE local
#endif

/* The main loop's unrolling along k. Each iteration prefetches one cache line of X and one of Y. */
#define K_UNROLL 4

/* Equally spaced addresses that a later tile will need. Prefetches cost almost nothing between
 * multiplications, but in a burst they would stall the core as loads do. */
typedef struct {
    global const void *first;
    long stride;
} prefetch_stream;

typedef struct {
    local const vector_t *x;
    Y_SPACE const lane_t *y[TILE_COLUMNS];
    local vector_t *sums;
    int depth;     /* in lanes */
    bool is_first; /* the sums start from zero */
    prefetch_stream x_prefetch, y_prefetch;
} tile;

INLINE void outer_product(const tile *t, long l, const int vectors, const int columns,
                          vector_t sums[TILE_COLUMNS][TILE_VECTORS])
{
    FOR_UNROLLED (int part = 0; part < PARTS; part++) {
        FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++) {
            FOR_UNROLLED (int v = 0; v < TILE_VECTORS; v++)
                if (j < columns && v < vectors)
                    sums[j][v] = multiply_lanes(t->x[(l * PARTS + part) * TILE_VECTORS + v],
                                                t->y[j][l * (Y_K_MAJOR ? 1 : TILE_COLUMNS) * PARTS + part],
                                                sums[j][v]);
        }
    }
}

/* Returns how far along k it got. */
INLINE long multiply_unrolled(const tile *t, vector_t sums[TILE_COLUMNS][TILE_VECTORS])
{
    global const x_t *x_ahead = t->x_prefetch.first;
    global const y_t *y_ahead = t->y_prefetch.first;
    long l = 0;
    FOR_NO_UNROLL (; l < t->depth / K_UNROLL * K_UNROLL; l += K_UNROLL) {
        if (!X_K_MAJOR)
            prefetch_line(x_ahead);
        if (!TYPE_HAS_BLOCKS(Y_TYPE))
            prefetch_line(y_ahead);
        x_ahead += t->x_prefetch.stride;
        y_ahead += Y_K_MAJOR ? stored_k(OPERAND_Y, K_UNROLL * LANE_DEPTH) : t->y_prefetch.stride;
        FOR_UNROLLED (int i = 0; i < K_UNROLL; i++)
            outer_product(t, l + i, TILE_VECTORS, TILE_COLUMNS, sums);
    }
    return l;
}

/* Multiplies the first `vectors` by `columns` of the tile. Both are constants once this is inlined. Only
 * the full tile gets the unrolled loop, which is slow to compile. */
INLINE void multiply_part(const tile *t, const int vectors, const int columns)
{
    vector_t sums[TILE_COLUMNS][TILE_VECTORS];
    FOR_UNROLLED (int i = 0; i < TILE_SUMS; i++)
        sums[i / TILE_VECTORS][i % TILE_VECTORS] = 0;
    long l = vectors * columns == TILE_SUMS ? multiply_unrolled(t, sums) : 0;
    FOR_NO_UNROLL (; l < t->depth; l++)
        outer_product(t, l, vectors, columns, sums);
    FOR_UNROLLED (int i = 0; i < TILE_SUMS; i++)
        if (i / TILE_VECTORS < columns && i % TILE_VECTORS < vectors)
            t->sums[i] = sums[i / TILE_VECTORS][i % TILE_VECTORS] + (t->is_first ? 0 : t->sums[i]);
}

INLINE void multiply_columns(const tile *t, const int vectors, int columns)
{
    if (columns > 2 * TILE_COLUMNS / 3)
        multiply_part(t, vectors, TILE_COLUMNS);
    else if (columns > TILE_COLUMNS / 3)
        multiply_part(t, vectors, 2 * TILE_COLUMNS / 3);
    else
        multiply_part(t, vectors, TILE_COLUMNS / 3);
}

/* A tile at the block's edge is multiplied by the smallest of a few variants that covers it. */
INLINE void multiply_tile(const tile *t, int rows, int columns)
{
    if (TILE_VECTORS == 1 || rows > (TILE_VECTORS + 1) / 2 * VECTOR_ELEMENTS)
        multiply_columns(t, TILE_VECTORS, columns);
    else
        multiply_columns(t, (TILE_VECTORS + 1) / 2, columns);
}

#endif
