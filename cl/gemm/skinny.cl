/* GEMM for a thin C, a matrix times a few vectors, where the time goes into reading the long operand once.
 * Plain OpenCL C 1.2. src/ops/gemm/skinny.c has the parameters.
 *
 * The operands do not pass through local memory. A work-item loads ITEM_LONG x ITEM_K elements of the long
 * operand straight into registers, all at once so that the loads overlap. The thin operand comes from the
 * cache. LANES_K work-items compute the same outputs over interleaved parts of k, and their sums are
 * reduced in local memory at the end.
 *
 *                   k ->
 *            0 1 2 3 0 1 2 3 ...         the work-item that reads each vector of the long operand,
 *     long   4 5 6 7 4 5 6 7 ...         with LANES_K = 4 and LANES_LONG = 2
 *
 * Adjacent work-items lie along whichever dimension of the long operand is contiguous. */
#include "gemm/common.h"

#if !IS_FLAG(THIN_M)
#error "THIN_M must be 0 or 1"
#elif !IS_POWER_OF_TWO(ITEM_LONG) || !IS_POWER_OF_TWO(ITEM_THIN) || !IS_POWER_OF_TWO(ITEM_K)
#error "ITEM_LONG, ITEM_THIN and ITEM_K must be powers of two"
#elif !IS_POWER_OF_TWO(LANES_LONG) || !IS_POWER_OF_TWO(LANES_K)
#error "LANES_LONG and LANES_K must be powers of two"
#endif

#define THREADS (LANES_LONG * LANES_K)
#define TILE_LONG (LANES_LONG * ITEM_LONG)
#define TILE_M (THIN_M ? ITEM_THIN : TILE_LONG)
#define TILE_N (THIN_M ? TILE_LONG : ITEM_THIN)
#define TILE_K (LANES_K * ITEM_K)

#define LONG_K_MAJOR (THIN_M ? B_K_MAJOR : A_K_MAJOR)

/* int8 is read in packs for dot4(), where the long operand holds them as it is stored. */
#if IS_INTEGER && LONG_K_MAJOR && ITEM_K >= 4
#define K_PACK 4
#define read_inputs read_packs
#define multiply_add_inputs dot4
#else
#define read_inputs read_block
#define multiply_add_inputs multiply_add
#endif

#include "common/dot4.h"
#include "gemm/packed_panel.h"
#include "gemm/split_k.h"

#define ITEM_INPUTS (ITEM_K / K_PACK)
#define THIN_K_MAJOR (THIN_M ? A_K_MAJOR : B_K_MAJOR)
#define LONG_LOAD MIN(THIN_M ? B_VECTOR : A_VECTOR, LONG_K_MAJOR ? ITEM_INPUTS : ITEM_LONG)
#define K_VECTOR                                                                                             \
    (LONG_K_MAJOR ? LONG_LOAD : THIN_K_MAJOR ? MIN(THIN_M ? A_VECTOR : B_VECTOR, ITEM_INPUTS) : 1)
#define THIN_LOAD MIN(THIN_M ? A_VECTOR : B_VECTOR, THIN_K_MAJOR ? K_VECTOR : ITEM_THIN)

#include "gemm/skinny_blocks.h"

/* The reduction takes a few positions of the thin side at a time, to keep local memory small. The odd
 * pitch avoids bank conflicts. */
#define REDUCTION_BYTES 16384
#define THIN_AT_ONCE MIN(ITEM_THIN, MAX(1, REDUCTION_BYTES / (THREADS * ITEM_LONG * ACC_BYTES)))
#define REDUCTION_OUTPUTS (THIN_AT_ONCE * TILE_LONG)
#define REDUCTION_PITCH (LANES_K | 1)

INLINE void multiply_step(panel long_panel, panel thin_panel, thread_map long_map, thread_map k_map,
                          const uint depth, acc_t sums[ITEM_THIN][ITEM_LONG])
{
    input_t long_block[ITEM_INPUTS * ITEM_LONG], thin_block[ITEM_INPUTS * ITEM_THIN];
    read_inputs(long_panel, LONG_LOAD, long_map, k_map, depth, long_block);
    read_inputs(thin_panel, THIN_LOAD, (thread_map){ITEM_THIN, ITEM_THIN, 1, 0}, k_map, depth, thin_block);
    FOR_UNROLLED (int l = 0; l < ITEM_INPUTS; l++) {
        acc_t long_values[ITEM_LONG], thin_values[ITEM_THIN];
        widen_all(long_panel, long_block + l * ITEM_LONG, ITEM_LONG, long_values);
        widen_all(thin_panel, thin_block + l * ITEM_THIN, ITEM_THIN, thin_values);
        FOR_UNROLLED (int t = 0; t < ITEM_THIN; t++)
            FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++)
                sums[t][e] = multiply_add_inputs(long_values[e], thin_values[t], sums[t][e]);
    }
}

/* Outputs are numbered down C's columns, so that adjacent work-items store adjacent elements. */
INLINE uint output_index(uint long_position, uint thin_position)
{
    return THIN_M ? thin_position + long_position * THIN_AT_ONCE : long_position + thin_position * TILE_LONG;
}

INLINE void reduce_over_k(const output *out, global acc_t *partials, local const acc_t *reduction,
                          uint first_thin)
{
    FOR_NO_UNROLL (uint o = get_local_id(0); o < REDUCTION_OUTPUTS; o += THREADS) {
        uint i = THIN_M ? first_thin + o % THIN_AT_ONCE : o % TILE_LONG;
        uint j = THIN_M ? o / THIN_AT_ONCE : first_thin + o / TILE_LONG;
        if (!is_inside(out, i, j))
            continue;
        acc_t sum = 0;
        FOR_UNROLLED_BY (16, int thread = 0; thread < LANES_K; thread++)
            sum += reduction[o * REDUCTION_PITCH + thread];
        if (partials)
            store_partial_vector(out, partials, i, j, 1, &sum);
        else
            store_element(out, i, j, sum);
    }
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local acc_t reduction[REDUCTION_OUTPUTS * REDUCTION_PITCH];
    const work_unit unit = locate_work_unit(&operands, &schedule, get_group_id(0));
    const uint item = get_local_id(0);
    const thread_map long_map = {ITEM_LONG, LONG_K_MAJOR ? 1 : LONG_LOAD, LANES_LONG,
                                 LONG_K_MAJOR ? item / LANES_K : item % LANES_LONG};
    const thread_map k_map = {ITEM_INPUTS, K_VECTOR, LANES_K,
                              LONG_K_MAJOR ? item % LANES_K : item / LANES_LONG};
    const panel a_rows = a_panel(a, table, &operands, &unit), b_columns = b_panel(b, table, &operands, &unit);
    panel long_panel = THIN_M ? b_columns : a_rows, thin_panel = THIN_M ? a_rows : b_columns;

    acc_t sums[ITEM_THIN][ITEM_LONG] = {{0}};
#if TAKES_WHOLE_BLOCKS
    sum_blocks(long_panel, thin_panel, long_map, k_map.thread, &unit, sums);
#else
    FOR_NO_UNROLL (index_t step = 1; step < unit.steps; step++) {
        multiply_step(long_panel, thin_panel, long_map, k_map, TILE_K, sums);
        long_panel = advance_panel(long_panel, 1);
        thin_panel = advance_panel(thin_panel, 1);
    }
    multiply_step(long_panel, thin_panel, long_map, k_map, unit.last_depth, sums);
#endif

    const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
    global acc_t *partials =
        unit.is_slice ? slice_partials(scratch, &schedule, unit.split_tile, unit.slice) : 0;
    FOR_UNROLLED (int first = 0; first < ITEM_THIN; first += THIN_AT_ONCE) {
        if (first > 0)
            barrier(CLK_LOCAL_MEM_FENCE);
        FOR_UNROLLED (int t = 0; t < THIN_AT_ONCE; t++)
            FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++)
                reduction[output_index(position(long_map, e), t) * REDUCTION_PITCH + k_map.thread] =
                    sums[first + t][e];
        barrier(CLK_LOCAL_MEM_FENCE);
        reduce_over_k(&out, partials, reduction, first);
    }
    if (unit.is_slice)
        finish_slice(&out, &schedule, &unit, scratch, control, (local uint *)reduction);
}
