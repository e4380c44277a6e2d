/* GEMM for GPUs with sub-group shuffles, without local memory or barriers. src/ops/gemm/subgroup.c has the
 * parameters.
 *
 * Tiles and sums are as in portable.cl. LANES adjacent work-items of a sub-group have different rows and the
 * same ITEM_N columns. In each step, a lane loads its own rows of A and only its part of those columns of
 * B. It gets the rest of B from the other lanes:
 *
 *          A: TILE_K       B: ITEM_N
 *           0 0 0 0         0 1 2 3        the lane that loads each element,
 *           1 1 1 1         0 1 2 3        with LANES = 4 and a k-major B
 *           2 2 2 2         0 1 2 3
 *           3 3 3 3         0 1 2 3
 *
 * On Intel's GPUs, a shuffle from a constant lane becomes part of the multiply-add that uses it. */
#include "common/macros.h"

#if !DIVIDES(ITEM_M, TILE_M) || !DIVIDES(ITEM_N, TILE_N)
#error "ITEM_M must divide TILE_M, and ITEM_N must divide TILE_N"
#elif !IS_POWER_OF_TWO(ITEM_M) || !IS_POWER_OF_TWO(ITEM_N) || !IS_POWER_OF_TWO(TILE_K)
#error "ITEM_M, ITEM_N and TILE_K must be powers of two"
#elif !IS_POWER_OF_TWO(LANES) || TILE_M / ITEM_M % LANES
#error "LANES must be a power of two that divides the work-group's height"
#elif !IS_FLAG(KHRONOS)
#error "KHRONOS must be 0 or 1"
#endif

#define GROUP_M (TILE_M / ITEM_M)
#define GROUP_N (TILE_N / ITEM_N)
#define THREADS (GROUP_M * GROUP_N)
#define VECTOR_M MIN(ITEM_M, MAX_VECTOR_BYTES / ACC_BYTES)
#define VECTOR_N ITEM_N
#define SWEEP 0

#include "gemm/register_tile.h"

#include "common/shuffle.h"

#define A_LOAD MIN(A_VECTOR, A_K_MAJOR ? STEP_LENGTH : VECTOR_M)

/* The lanes' block of B is B_LINES lines of B_LENGTH adjacent elements. B_ALONG lanes lie along a line, and
 * B_ACROSS take different lines. A vector is no longer than a lane's part. */
#define B_LENGTH (B_K_MAJOR ? STEP_LENGTH : ITEM_N)
#define B_LINES (B_K_MAJOR ? ITEM_N : STEP_LENGTH)
#define B_LOAD MIN(MIN(B_VECTOR, B_LENGTH), CEIL_DIV(STEP_LENGTH *ITEM_N, LANES))
#define B_ALONG MIN(B_LENGTH / B_LOAD, LANES)
#define B_ACROSS (LANES / B_ALONG)
#define B_LANE_ELEMENTS (B_LENGTH / B_ALONG * CEIL_DIV(B_LINES, B_ACROSS))

/* The columns and the positions along k that a lane loads. */
typedef struct {
    thread_map outer, inner;
} lane_loads;

INLINE lane_loads loads_of_b(uint lane, uint first_column)
{
    thread_map along = {B_LENGTH / B_ALONG, B_LOAD, B_ALONG, lane % B_ALONG};
    thread_map across = {CEIL_DIV(B_LINES, B_ACROSS), 1, B_ACROSS, lane / B_ALONG};
#if B_K_MAJOR
    across.thread += first_column;
    return (lane_loads){across, along};
#else
    along.thread += first_column / B_LOAD;
    return (lane_loads){along, across};
#endif
}

/* The inverse of position(): which work-item has a position, and as which of its own. */
INLINE int owner_of(thread_map map, int p)
{
    return p / map.width % map.threads;
}

INLINE int index_of(thread_map map, int p)
{
    return p / (map.width * map.threads) * map.width + p % map.width;
}

INLINE acc_t element_of_b(const acc_t *b_block, lane_loads loads, int l, int j)
{
    const int outer = owner_of(loads.outer, j), inner = owner_of(loads.inner, l);
    return read_lane(b_block[index_of(loads.inner, l) * loads.outer.count + index_of(loads.outer, j)],
                     B_K_MAJOR ? inner + outer * B_ALONG : outer + inner * B_ALONG);
}

INLINE void multiply_step(panel a, panel b, thread_map rows, lane_loads loads, const uint depth,
                          acc_t sums[ITEM_N][ITEM_M])
{
    input_t a_block[STEP_LENGTH * ITEM_M], b_loaded[B_LANE_ELEMENTS];
    acc_t b_block[B_LANE_ELEMENTS];
    read_inputs(a, A_LOAD, rows, whole_step(), depth, a_block);
    read_inputs(b, B_LOAD, loads.outer, loads.inner, depth, b_loaded);
    widen_all(b, b_loaded, B_LANE_ELEMENTS, b_block);
    FOR_UNROLLED (int l = 0; l < STEP_LENGTH; l++) {
        acc_t a_fragment[ITEM_M], b_fragment[ITEM_N];
        widen_all(a, a_block + l * ITEM_M, ITEM_M, a_fragment);
        FOR_UNROLLED (int j = 0; j < ITEM_N; j++)
            b_fragment[j] = element_of_b(b_block, loads, l, j);
        outer_product(a_fragment, b_fragment, sums);
    }
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) REQUIRED_LANES void
gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local uint flag; /* only FUSED uses it */
    const work_unit unit = locate_work_unit(&operands, &schedule, get_group_id(0));
    const uint item = item_by_sub_group();
    const thread_map rows = {ITEM_M, VECTOR_M, GROUP_M, item % GROUP_M};
    const thread_map columns = {ITEM_N, VECTOR_N, GROUP_N, item / GROUP_M};
    const lane_loads loads = loads_of_b(item % LANES, position(columns, 0));
    panel a_rows = a_panel(a, table, &operands, &unit), b_columns = b_panel(b, table, &operands, &unit);

    acc_t sums[ITEM_N][ITEM_M] = {{0}};
    FOR_NO_UNROLL (index_t step = 1; step < unit.steps; step++) {
        multiply_step(a_rows, b_columns, rows, loads, TILE_K, sums);
        a_rows = advance_panel(a_rows, 1);
        b_columns = advance_panel(b_columns, 1);
    }
    multiply_step(a_rows, b_columns, rows, loads, unit.last_depth, sums);

    const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
    store_work_unit(&out, &schedule, &unit, scratch, control, &flag, rows, columns, sums);
}
