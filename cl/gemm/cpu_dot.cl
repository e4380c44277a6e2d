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

#define LINE_ELEMENTS (LINE_BYTES / Y_BYTES)

INLINE vector_t load_x(global const x_t *first, long k_stride, long l)
{
    if (k_stride == 1)
        return load_x_vector(first + l);
    real_t lanes[LANES];
    FOR_UNROLLED (int i = 0; i < LANES; i++)
        lanes[i] = widen_x(first[(l + i) * k_stride]);
    return PASTE(vload, LANES)(0, lanes);
}

INLINE real_t add_lanes(vector_t x)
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

INLINE void multiply_vectors(tile *t, long x_stride, long l)
{
    FOR_UNROLLED (int i = 0; i < TILE_ROWS; i++) {
        vector_t x = load_x(t->x[i], x_stride, l);
        FOR_UNROLLED (int j = 0; j < TILE_COLUMNS; j++)
            t->sums[j][i] = vector_fma(x, load_y_vector(t->y[j] + l), t->sums[j][i]);
    }
}

/* Multiplies whole cache lines of Y, and returns how far along k it got. Near the end of a column, it
 * prefetches the start of the next tile's column. */
INLINE long multiply_cache_lines(tile *t, const block *blk, long x_stride)
{
    long l = 0, ahead = min((long)AHEAD_BYTES / Y_BYTES, blk->depth);
    for (; l + LINE_ELEMENTS <= blk->depth; l += LINE_ELEMENTS) {
        long next = l + ahead < blk->depth ? l + ahead : l + ahead - blk->depth + TILE_COLUMNS * blk->y_ld;
        FOR_UNROLLED (int j = 0; j < TILE_COLUMNS && AHEAD_BYTES; j++)
            prefetch_line(t->y[j] + next);
        FOR_UNROLLED (int i = 0; i < LINE_ELEMENTS; i += LANES)
            multiply_vectors(t, x_stride, l + i);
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
    long done = X_K_MAJOR || blk->x_ld == 1 ? multiply_cache_lines(&t, blk, 1)
                                            : multiply_cache_lines(&t, blk, blk->x_ld);
    real_t sums[TILE_COLUMNS][TILE_ROWS];
    FOR_UNROLLED (int n = 0; n < TILE_ROWS * TILE_COLUMNS; n++)
        sums[n / TILE_ROWS][n % TILE_ROWS] = add_lanes(t.sums[n / TILE_ROWS][n % TILE_ROWS]);
    for (int j = 0; j < min(TILE_COLUMNS, blk->columns - column); j++)
        for (int i = 0; i < min(TILE_ROWS, blk->rows - row); i++) {
            real_t sum = sums[j][i];
            for (long l = done; l < blk->depth; l++)
                sum += widen_x(*x_address(blk, row + i, l)) * widen_y(*y_address(blk, column + j, l));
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
