/* GEMM for CPUs where X is not k-major and Y has few columns: a matrix times a few vectors, as a sequence
 * of axpy updates. cpu/operands.h explains X, Y and blocks, and src/ops/gemm/cpu_axpy.c has the
 * parameters.
 *
 * The registers hold a tile of X, and the sums are loaded from the first-level cache, updated and stored
 * again. X is not packed. It is read from memory once, TILE_LAYERS lanes deep along k at a time.
 *
 *   for each step of TILE_LAYERS along k
 *     for each tile of rows               X's tile is loaded, and the next step's is prefetched
 *       for each column                   sums += X's tile * Y's elements */
#include "common/types.h"

#if TYPE_IS_COMPLEX(PRECISION)
#error "PRECISION must be a real type"
#elif TILE_VECTORS < 1 || TILE_LAYERS < 1
#error "TILE_VECTORS and TILE_LAYERS must be positive"
#elif SWAP ? !TRANS_B : TRANS_A
#error "SWAP must make X an operand that is not k-major"
#endif

#define TILE_ROWS (TILE_VECTORS * LANES)
#define STEP_DEPTH (TILE_LAYERS * LANE_DEPTH)
#define TILE_COLUMNS TB_CPU_AXPY_COLUMNS

#include "gemm/cpu/operands.h"

/* A tile that would overhang X is moved back to end with it. It then recomputes some rows, which may
 * belong to the block before, and those are not stored. */
INLINE int tile_start(const block *blk, int row)
{
    return min(row, blk->rows - TILE_ROWS);
}

/* `layers` is a constant once this is inlined. They hold `depth` of k. */
INLINE void multiply_tile(operand_view x, const int layers, const int depth,
                          const lane_t y[TILE_COLUMNS][TILE_LAYERS], int columns, local vector_t *sums)
{
    vector_t tile[TILE_LAYERS][TILE_VECTORS];
    FOR_UNROLLED (int l = 0; l < layers; l++) {
        global const x_t *from = x_data(x) + l * LANE_DEPTH * x.k_stride;
        FOR_UNROLLED (int i = 0; i < LANE_DEPTH; i++)
            prefetch_bytes(from + (STEP_DEPTH + i) * x.k_stride, TILE_ROWS * X_BYTES);
        FOR_UNROLLED (int v = 0; v < TILE_VECTORS; v++)
            tile[l][v] = load_across_k(OPERAND_X, from + v * LANES, x.k_stride, depth - l * LANE_DEPTH);
    }
    FOR_NO_UNROLL (int j = 0; j < columns; j++, sums += TILE_VECTORS) {
        vector_t column[TILE_VECTORS];
        FOR_UNROLLED (int i = 0; i < layers * TILE_VECTORS; i++) {
            int l = i / TILE_VECTORS, v = i % TILE_VECTORS;
            column[v] = multiply_lanes(tile[l][v], y[j][l], l ? column[v] : sums[v]);
        }
        FOR_UNROLLED (int v = 0; v < TILE_VECTORS; v++)
            sums[v] = column[v];
    }
}

INLINE void multiply_step(const block *blk, long first, const int layers, const int depth,
                          local vector_t *sums)
{
    lane_t y[TILE_COLUMNS][TILE_LAYERS];
    FOR_NO_UNROLL (int j = 0; j < blk->columns; j++) {
        lane_t column[TILE_LAYERS];
        FOR_UNROLLED (int l = 0; l < layers; l++)
            column[l] = load_lane(OPERAND_Y, y_address(blk, j, 0), Y_K_MAJOR ? 1 : blk->y_ld,
                                  first + l * LANE_DEPTH, first + depth);
        FOR_UNROLLED (int l = 0; l < layers; l++)
            y[j][l] = column[l];
    }
    FOR_NO_UNROLL (int row = 0; row < blk->rows; row += TILE_ROWS, sums += blk->columns * TILE_VECTORS)
        multiply_tile(x_at(blk, tile_start(blk, row), first), layers, depth, y, blk->columns, sums);
}

NOINLINE void multiply_block(block blk, local vector_t *sums)
{
    for (int i = 0; i < CEIL_DIV(blk.rows, TILE_ROWS) * blk.columns * TILE_VECTORS; i++)
        sums[i] = 0;
    long l = 0;
    for (; l + STEP_DEPTH <= blk.depth; l += STEP_DEPTH)
        multiply_step(&blk, l, TILE_LAYERS, STEP_DEPTH, sums);
    for (; l < blk.depth; l += LANE_DEPTH)
        multiply_step(&blk, l, 1, min(blk.depth - l, (long)LANE_DEPTH), sums);
    for (int row = 0; row < blk.rows; row += TILE_ROWS, sums += blk.columns * TILE_VECTORS) {
        int repeated = row - tile_start(&blk, row);
        store_sums(&blk, row, 0, TILE_ROWS - repeated, blk.columns, (local const acc_t *)sums + repeated);
    }
}

SINGLE_ITEM_KERNEL void gemm(GEMM_PARAMETERS(tb_cpu_schedule))
{
    local vector_t memory[TB_CPU_AXPY_KB * 1024 / VECTOR_BYTES];
    for (ulong work_unit = get_group_id(0); work_unit < schedule.work_units;
         work_unit = next_work_unit(control, &schedule))
        multiply_block(find_block(a, b, EPILOGUE_BUFFERS, scratch, &operands, &schedule, work_unit),
                       memory + schedule.sums_start);
}
