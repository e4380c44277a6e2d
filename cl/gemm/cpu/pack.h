/* Packs X and Y in the order in which cpu.cl's microkernel reads them, as lanes (loads.h).
 *
 * A complex product becomes a real one with twice the k. Each x of X is packed as x and as i x, and the
 * real and the imaginary part of Y's element multiply one each. */
#ifndef TB_CL_GEMM_CPU_PACK_H
#define TB_CL_GEMM_CPU_PACK_H

#include "gemm/cpu/operands.h"

/* How far ahead packing prefetches. The hardware prefetcher cannot follow its short, strided reads. */
#define AHEAD_BYTES 3072

INLINE int prefetch_distance(const int element_bytes, int row_elements)
{
    return min(CEIL_DIV(AHEAD_BYTES / element_bytes, row_elements), 16);
}

/* The lanes that hold so much of k. */
INLINE int lanes_deep(int depth)
{
    return CEIL_DIV(depth, LANE_DEPTH);
}

/* The distance between packed tiles of X, in vectors. */
INLINE int x_tile_pitch(int depth)
{
    return lanes_deep(depth) * PARTS * TILE_VECTORS + TB_CPU_PAD_BYTES / VECTOR_BYTES;
}

/* The distance between packed tiles of Y, in elements. */
INLINE int y_tile_pitch(int depth)
{
    return lanes_deep(depth) * TILE_COLUMNS + TB_CPU_PAD_BYTES / ACC_BYTES;
}

/* Where a row starts in packed X, whose layout is [tile][k][row]. */
INLINE local acc_t *packed_row(local vector_t *packed, int depth, int row)
{
    return (local acc_t *)(packed + row / TILE_ROWS * x_tile_pitch(depth)) + row % TILE_ROWS;
}

INLINE void pack_lane(local acc_t *row, int l, acc_t value)
{
    acc_t x = X_CONJUGATED ? conjugate(value) : value;
    row[l / LANE_DEPTH * PARTS * TILE_ROWS] = x;
#if IS_COMPLEX
    row[(l * PARTS + 1) * TILE_ROWS] = Y_CONJUGATED ? (acc_t)(x.y, -x.x) : (acc_t)(-x.y, x.x);
#endif
}

INLINE void pack_vector(local vector_t *to, vector_t x)
{
#if IS_COMPLEX
    vector_t times_i;
    if (X_CONJUGATED)
        x.odd = -x.odd;
    times_i.even = -x.odd;
    times_i.odd = x.even;
    to[TILE_VECTORS] = Y_CONJUGATED ? -times_i : times_i;
#endif
    *to = x;
}

/* Packs the rows from `first` on, one element at a time. The last row is repeated to fill a whole vector,
 * and the sums of those copies are never stored. */
INLINE void pack_rows_scalar(operand_view x, int first, int rows, int depth, local vector_t *packed)
{
    for (int row = first; row < CEIL_DIV(rows, VECTOR_ELEMENTS) * VECTOR_ELEMENTS; row++) {
        global const x_t *from = x_data(x) + min(row, rows - 1) * x.outer_stride;
        local acc_t *to = packed_row(packed, depth, row);
        for (int l = 0; l < depth; l += LANE_DEPTH)
            pack_lane(to, l, load_lane(OPERAND_X, from, x.k_stride, l, depth));
    }
}

INLINE void pack_adjacent_rows(operand_view x, int rows, int depth, local vector_t *packed)
{
    int tiles = rows / TILE_ROWS, more_vectors = rows % TILE_ROWS / VECTOR_ELEMENTS;
    long ahead = prefetch_distance(X_BYTES, rows) * x.k_stride;
    for (int l = 0; l < depth; l += LANE_DEPTH) {
        global const x_t *from = x_data(x) + l * x.k_stride;
        local vector_t *to = packed + l / LANE_DEPTH * PARTS * TILE_VECTORS;
        FOR_NO_UNROLL (int tile = 0; tile < tiles; tile++, from += TILE_ROWS, to += x_tile_pitch(depth)) {
            FOR_UNROLLED (int i = 0; i < LANE_DEPTH; i++)
                prefetch_bytes(from + ahead + i * x.k_stride, TILE_ROWS * X_BYTES);
            FOR_UNROLLED (int v = 0; v < TILE_VECTORS; v++)
                pack_vector(to + v,
                            load_across_k(OPERAND_X, from + v * VECTOR_ELEMENTS, x.k_stride, depth - l));
        }
        FOR_UNROLLED (int v = 0; v < TILE_VECTORS - 1; v++)
            if (v < more_vectors)
                pack_vector(to + v,
                            load_across_k(OPERAND_X, from + v * VECTOR_ELEMENTS, x.k_stride, depth - l));
    }
    pack_rows_scalar(x, rows - rows % VECTOR_ELEMENTS, rows, depth, packed);
}

/* Stores a vector along k from each of four rows. It transposes 4 x 4 lanes at a time, which needs only
 * shuffles that every CPU has. */
INLINE void pack_transposed(const vector_t rows[4], local acc_t *to)
{
    FOR_UNROLLED (int l = 0; l < LANES; l++) {
        lane_t column[4];
        FOR_UNROLLED (int i = 0; i < 4; i++)
            column[i] = ((const lane_t *)&rows[i])[l];
        *(local real4_t *)(to + l * TILE_ROWS) = (real4_t)(column[0], column[1], column[2], column[3]);
    }
}

/* For a k-major X. Meanwhile it prefetches the next four rows, each in turn. */
INLINE void pack_four_rows(operand_view x, int first, int rows, int depth, local vector_t *packed)
{
    const int run = RUN_DEPTH(X_TYPE), run_bytes = stored_k(OPERAND_X, run) * X_BYTES;
    local acc_t *to = packed_row(packed, depth, first);
    global const x_t *from[4];
    FOR_UNROLLED (int i = 0; i < 4; i++)
        from[i] = x_data(x) + min(first + i, rows - 1) * x.outer_stride;
    long l = 0;
    FOR_NO_UNROLL (; l + run <= depth; l += run) {
        const int prefetches = MIN(CEIL_DIV(4 * run_bytes, LINE_BYTES), 4);
        FOR_UNROLLED (int i = 0; i < prefetches; i++)
            prefetch_line(from[0] + (4 + ((ulong)l / run * prefetches + i) % 4) * x.outer_stride +
                          stored_k(OPERAND_X, l));
        FOR_UNROLLED (int offset = 0; offset < run; offset += VECTOR_DEPTH) {
            vector_t vectors[4];
            FOR_UNROLLED (int i = 0; i < 4; i++)
                vectors[i] = load_along_k(OPERAND_X, from[i], l, offset);
            pack_transposed(vectors, to + (ulong)(l + offset) / LANE_DEPTH * TILE_ROWS);
        }
    }
    FOR_NO_UNROLL (; l < depth && !TYPE_HAS_BLOCKS(X_TYPE); l += LANE_DEPTH) {
        FOR_UNROLLED (int i = 0; i < 4; i++)
            pack_lane(to + i, l, load_lane(OPERAND_X, from[i], 1, l, depth));
    }
}

INLINE void pack_x(operand_view x, int rows, int depth, local vector_t *packed)
{
    if (!X_K_MAJOR)
        pack_adjacent_rows(x, rows, depth, packed);
    else if (IS_COMPLEX || LANES < 4)
        pack_rows_scalar(x, 0, rows, depth, packed);
    else
        for (int row = 0; row < CEIL_DIV(rows, LANES) * LANES; row += 4)
            pack_four_rows(x, row, rows, depth, packed);
}

/* A k-major Y that needs widening keeps its layout. Meanwhile the next tile's columns are prefetched. */
INLINE void widen_columns(operand_view y, int columns, int depth, local acc_t *packed)
{
    const int run = RUN_DEPTH(Y_TYPE);
    for (int column = 0; column < columns; column++, packed += lanes_deep(depth)) {
        global const y_t *from = y_data(y) + column * y.outer_stride;
        long l = 0;
        FOR_NO_UNROLL (; l + run <= depth; l += run) {
            prefetch_line(from + TILE_COLUMNS * y.outer_stride + stored_k(OPERAND_Y, l));
            vector_t vectors[RUN_DEPTH(Y_TYPE) / VECTOR_DEPTH];
            FOR_UNROLLED (int v = 0; v < run / VECTOR_DEPTH; v++)
                vectors[v] = load_along_k(OPERAND_Y, from, l, v * VECTOR_DEPTH);
            FOR_UNROLLED (int v = 0; v < run / VECTOR_DEPTH; v++)
                ((local unaligned_vector *)(packed + (ulong)l / LANE_DEPTH))[v] = vectors[v];
        }
        FOR_NO_UNROLL (; l < depth && !TYPE_HAS_BLOCKS(Y_TYPE); l += LANE_DEPTH)
            packed[l / LANE_DEPTH] = load_lane(OPERAND_Y, from, 1, l, depth);
    }
}

/* For a Y that is not k-major. The packed layout is [tile][k][column]. */
INLINE void pack_adjacent_columns(operand_view y, int columns, int depth, local acc_t *packed)
{
    int tiles = columns / TILE_COLUMNS;
    long ahead = prefetch_distance(Y_BYTES, PANEL_COLUMNS) * y.k_stride;
    for (int l = 0; l < depth; l += LANE_DEPTH) {
        global const y_t *from = y_data(y) + l * y.k_stride;
        FOR_UNROLLED (int i = 0; i < LANE_DEPTH; i++) {
            prefetch_bytes(from + ahead + i * y.k_stride, PANEL_COLUMNS * Y_BYTES);
            prefetch_line(from + ahead + i * y.k_stride + PANEL_COLUMNS - 1);
        }
        local acc_t *to = packed + l / LANE_DEPTH * TILE_COLUMNS;
        FOR_NO_UNROLL (int tile = 0; tile < tiles; tile++, from += TILE_COLUMNS, to += y_tile_pitch(depth)) {
            acc_t values[TILE_COLUMNS];
            FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++)
                values[j] = load_lane(OPERAND_Y, from + j, y.k_stride, 0, depth - l);
            FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++)
                to[j] = values[j];
        }
        FOR_UNROLLED (int j = 0; j < TILE_COLUMNS - 1; j++)
            if (j < columns % TILE_COLUMNS)
                to[j] = load_lane(OPERAND_Y, from + j, y.k_stride, 0, depth - l);
    }
}

#endif
