/* GEMM for CPUs where X has too few rows to fill a vector and Y is k-major: a matrix times a few vectors,
 * as dot products. cpu/operands.h explains X, Y and blocks, and src/ops/gemm/cpu_dot.c has the parameters.
 *
 * The SIMD vectors lie along k, and their lanes are added at the end. Nothing is packed: Y is read from
 * memory once, TILE_COLUMNS columns at a time, and X stays in the cache. */
#include "common/types.h"

#if TYPE_IS_COMPLEX(PRECISION)
#error "PRECISION must be a real type"
#elif TILE_ROWS < 1 || TILE_COLUMNS < 1
#error "TILE_ROWS and TILE_COLUMNS must be positive"
#elif AHEAD_BYTES < 0
#error "AHEAD_BYTES must not be negative"
#elif SWAP ? !TRANS_A : TRANS_B
#error "SWAP must make Y a k-major operand"
#endif

#include "gemm/cpu/operands.h"

/* The main loop takes a cache line of Y, or one block. */
#define STEP_DEPTH (HAS_BLOCKS ? BLOCK_LENGTH : LINE_BYTES / Y_BYTES)

INLINE vector_t load_x(global const x_t *row, long k_stride, long l, const int offset)
{
    if (k_stride == 1)
        return load_along_k(OPERAND_X, row, l, offset);
    lane_t lanes[LANES];
    FOR_UNROLLED (int i = 0; i < LANES; i++)
        lanes[i] =
            load_lane(OPERAND_X, row + (l + offset) * k_stride, k_stride, i * LANE_DEPTH, VECTOR_DEPTH);
    return PASTE(vload, LANES)(0, lanes);
}

INLINE lane_t add_lanes(vector_t x)
{
#if LANES == 16
    x.lo += x.hi;
#endif
#if LANES >= 8
    x.s0123 += x.s4567;
#endif
#if LANES >= 4
    x.s01 += x.s23;
#endif
    return x.s0 + x.s1;
}

/* A tile that overhangs the block repeats the block's last row and column. */
typedef struct {
    global const x_t *x[TILE_ROWS];
    global const y_t *y[TILE_COLUMNS];
    vector_t sums[TILE_COLUMNS][TILE_ROWS];
} tile;

#if TYPE_HAS_BLOCKS(Y_TYPE)
/* A block's scale multiplies the sum of its products, and not each of its elements. */
INLINE void multiply_step(tile *t, long x_stride, long l)
{
    FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++) {
        global const ushort *weights = t->y[j] + stored_k(OPERAND_Y, l);
        FOR_UNROLLED (int i = 0; i < TILE_ROWS; i++) {
            vector_t sum = load_x(t->x[i], x_stride, l, 0) * load_quants(Y_TYPE, weights, 0);
            FOR_UNROLLED (int v = 1; v < BLOCK_LENGTH / LANES; v++)
                sum =
                    vector_fma(load_x(t->x[i], x_stride, l, v * LANES), load_quants(Y_TYPE, weights, v), sum);
            t->sums[j][i] = vector_fma(sum, load_scale(weights), t->sums[j][i]);
        }
    }
}
#else
INLINE void multiply_step(tile *t, long x_stride, long l)
{
    FOR_UNROLLED (int offset = 0; offset < STEP_DEPTH; offset += VECTOR_DEPTH) {
        FOR_UNROLLED (int i = 0; i < TILE_ROWS; i++) {
            vector_t x = load_x(t->x[i], x_stride, l, offset);
            FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++)
                t->sums[j][i] = multiply_lanes(x, load_along_k(OPERAND_Y, t->y[j], l, offset), t->sums[j][i]);
        }
    }
}
#endif

/* Multiplies whole steps, and returns how far along k it got. Near the end of a column, it prefetches the
 * start of the next tile's column. */
INLINE long multiply_steps(tile *t, const block *blk, long x_stride)
{
    long l = 0, length = stored_k(OPERAND_Y, blk->depth), ahead = min((long)AHEAD_BYTES / Y_BYTES, length);
    FOR_NO_UNROLL (; l + STEP_DEPTH <= blk->depth; l += STEP_DEPTH) {
        long next = stored_k(OPERAND_Y, l) + ahead;
        next += next < length ? 0 : TILE_COLUMNS * blk->y_ld - length;
        FOR_UNROLLED (int j = 0; j < TILE_COLUMNS && AHEAD_BYTES; j++)
            prefetch_bytes(t->y[j] + next, stored_k(OPERAND_Y, STEP_DEPTH) * Y_BYTES);
        multiply_step(t, x_stride, l);
    }
    return l;
}

INLINE void multiply_tile(const block *blk, int row, int column)
{
    tile t;
    FOR_UNROLLED (int n = 0; n < TILE_ROWS * TILE_COLUMNS; n++) {
        int i = n % TILE_ROWS, j = n / TILE_ROWS;
        t.x[i] = x_address(blk, min(row + i, blk->rows - 1), 0);
        t.y[j] = y_address(blk, min(column + j, blk->columns - 1), 0);
        t.sums[j][i] = 0;
    }
    /* An X of one row often has a leading dimension of 1, and is then contiguous along k too. */
    long done = X_K_MAJOR || blk->x_ld == 1 ? multiply_steps(&t, blk, 1) : multiply_steps(&t, blk, blk->x_ld);
    acc_t sums[TILE_COLUMNS][TILE_ROWS];
    FOR_UNROLLED (int n = 0; n < TILE_ROWS * TILE_COLUMNS; n++)
        sums[n / TILE_ROWS][n % TILE_ROWS] = add_lanes(t.sums[n / TILE_ROWS][n % TILE_ROWS]);
    for (int j = 0; j < min(TILE_COLUMNS, blk->columns - column); j++)
        for (int i = 0; i < min(TILE_ROWS, blk->rows - row); i++) {
            acc_t sum = sums[j][i];
            FOR_NO_UNROLL (long l = done; l < blk->depth && !HAS_BLOCKS; l++)
                sum = multiply_add(load_element(OPERAND_X, x_address(blk, row + i, l), 1, 0),
                                   load_element(OPERAND_Y, y_address(blk, column + j, l), 1, 0), sum);
            store_sum(blk, row + i, column + j, sum);
        }
}

NOINLINE void multiply_block(block blk)
{
    for (int column = 0; column < blk.columns; column += TILE_COLUMNS)
        for (int row = 0; row < blk.rows; row += TILE_ROWS)
            multiply_tile(&blk, row, column);
}

SINGLE_ITEM_KERNEL void gemm(GEMM_PARAMETERS(tb_cpu_schedule))
{
    for (ulong work_unit = get_group_id(0); work_unit < schedule.work_units;
         work_unit = next_work_unit(control, &schedule))
        multiply_block(find_block(a, b, EPILOGUE_BUFFERS, scratch, &operands, &schedule, work_unit));
}
