/* The reduction of split-k. Each slice of k stores its partial sums in scratch, as a column-major TILE_M x
 * TILE_N block. They are added in an order that the plan fixes, never in the order of arrival, so results
 * are reproducible. They are added either
 *
 *   - by a second launch, sum_slices, which spreads each tile over many work-groups; or
 *   - fused, by the work-group that finishes last. That saves a launch, but needs memory ordering
 *     between work-groups, which OpenCL 1.2 lacks and PTX has.
 *
 * The family defines THREADS, the work-items that compute a tile, and may define SYNC_THREADS() for them. */
#ifndef TB_CL_GEMM_SPLIT_K_H
#define TB_CL_GEMM_SPLIT_K_H

#include "common/arrival.h"
#include "gemm/tiling.h"
#include "gemm/vector_epilogue.h"

#ifndef SYNC_THREADS
#define SYNC_THREADS() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

/* UNUSED_KERNELS has a bit for each of the family's kernels that the program leaves out. */
#if UNUSED_KERNELS & 2
#define HAS_SUM_SLICES 0
#else
#define HAS_SUM_SLICES 1
#endif

/* The work-group size of sum_slices: a power of two that the device is known to allow. */
#define SUM_THREADS (PTX_ARCH ? 256 : MIN(LOWEST_BIT(THREADS), 64))
#define TILE_SIZE (TILE_M * TILE_N)
#define SUM_VECTOR MIN(MAX_VECTOR_BYTES / ACC_BYTES, LOWEST_BIT(TILE_M))
#define COLUMN_VECTORS (TILE_M / SUM_VECTOR)

INLINE global acc_t *slice_partials(global uchar *scratch, const tb_gemm_schedule *s, uint split_tile,
                                    uint slice)
{
    return (global acc_t *)scratch + (ulong)(split_tile * (uint)s->slices + slice) * TILE_SIZE;
}

/* Stores `length` partial sums of adjacent rows. A slice does this in place of the epilogue. */
INLINE void store_partial_vector(const output *out, global acc_t *partials, uint i, uint j, const int length,
                                 const acc_t *sums)
{
    const int width = MIN(length, SUM_VECTOR);
    FOR_UNROLLED (int r = 0; r < length; r += width)
        if (is_in_bounds(out, i + r, j))
            STORE_VECTOR(global, acc_t, sums + r, width, partials + (i + j * TILE_M) + r);
}

/* A work-item loads VECTORS_AT_ONCE vectors from SLICES_AT_ONCE slices at a time, to have many loads in
 * flight. */
#define VECTORS_AT_ONCE MIN(4, CEIL_DIV(TILE_SIZE / SUM_VECTOR, THREADS))
#define SLICES_AT_ONCE (VECTORS_AT_ONCE > 1 ? 4 : 8)

/* Adds the slices first, first + stride, ... to `count` vectors of the tile, which lie THREADS vectors
 * apart. Rows beyond C's last hold garbage, and are never stored. */
INLINE void add_slices(const output *out, global const acc_t *partials, uint first, uint stride, uint slices,
                       uint first_vector, const int count, acc_t sums[][SUM_VECTOR])
{
    FOR_NO_UNROLL (uint slice = first; slice < slices; slice += SLICES_AT_ONCE * stride) {
        acc_t loaded[SLICES_AT_ONCE][VECTORS_AT_ONCE][SUM_VECTOR] = {{{0}}};
        FOR_UNROLLED (int s = 0; s < SLICES_AT_ONCE; s++) {
            global const acc_t *from =
                partials + (ulong)(slice + s * stride) * TILE_SIZE + first_vector * SUM_VECTOR;
            FOR_UNROLLED (int r = 0; r < count; r++) {
                uint vector = first_vector + r * THREADS;
                if (slice + s * stride < slices &&
                    is_in_bounds(out, vector % COLUMN_VECTORS * SUM_VECTOR, vector / COLUMN_VECTORS))
                    LOAD_VECTOR(global, acc_t, from + r * THREADS * SUM_VECTOR, SUM_VECTOR, loaded[s][r]);
            }
        }
        FOR_UNROLLED (int s = 0; s < SLICES_AT_ONCE; s++)
            FOR_UNROLLED (int e = 0; e < count * SUM_VECTOR; e++)
                sums[e / SUM_VECTOR][e % SUM_VECTOR] += loaded[s][e / SUM_VECTOR][e % SUM_VECTOR];
    }
}

INLINE void store_sums(const output *out, uint first_vector, const int count, acc_t sums[][SUM_VECTOR])
{
    FOR_UNROLLED (int r = 0; r < count; r++) {
        uint vector = first_vector + r * THREADS;
        apply_alpha_beta(out, vector % COLUMN_VECTORS * SUM_VECTOR, vector / COLUMN_VECTORS, SUM_VECTOR,
                         sums[r]);
    }
    FOR_UNROLLED (int r = 0; r < count; r++) {
        uint vector = first_vector + r * THREADS;
        store_c_vector(out, vector % COLUMN_VECTORS * SUM_VECTOR, vector / COLUMN_VECTORS, SUM_VECTOR,
                       sums[r]);
    }
}

/* The output of a work unit, clipped to its tile. */
INLINE output tile_output(epilogue_buffers buffers, const tb_gemm_operands *o, const work_unit *unit)
{
    output out = output_at(buffers, o, unit->product, unit->row, unit->column);
    out.rows = min(out.rows, (index_t)TILE_M);
    out.columns = min(out.columns, (index_t)TILE_N);
    return out;
}

/* Whether this work-group is the last of its tile's to have stored its partial sums. It then sees them all.
 * All THREADS work-items call this. `flag` is any unused uint of local memory. */
INLINE bool is_last_slice(const tb_gemm_schedule *s, const work_unit *unit, global uint *control,
                          local uint *flag)
{
    SYNC_THREADS();
    if (get_local_id(0) == 0)
        *flag = is_last_arrival(control + unit->split_tile, (uint)s->slices);
    SYNC_THREADS();
    return *flag;
}

/* The fused reduction, which follows the stores of the partial sums. */
INLINE void finish_slice(const output *out, const tb_gemm_schedule *s, const work_unit *unit,
                         global uchar *scratch, global uint *control, local uint *flag)
{
#if PTX_ARCH >= 70
    if (!s->fused || !is_last_slice(s, unit, control, flag))
        return;
    global const acc_t *partials = slice_partials(scratch, s, unit->split_tile, 0);
    /* Every work-item makes the same number of iterations. Otherwise ptxas would treat the caller's loops
     * as divergent. */
    FOR_NO_UNROLL (uint first = 0; first < (uint)out->columns * COLUMN_VECTORS;
                   first += VECTORS_AT_ONCE * THREADS) {
        uint vector = first + get_local_id(0);
        acc_t sums[VECTORS_AT_ONCE][SUM_VECTOR] = {{0}};
        add_slices(out, partials, 0, 1, (uint)s->slices, vector, VECTORS_AT_ONCE, sums);
        store_sums(out, vector, VECTORS_AT_ONCE, sums);
    }
#endif
}

#if HAS_SUM_SLICES

/* `sum_threads` work-items share each vector of the tile and add interleaved slices. The first of them
 * then adds their subtotals. */
kernel __attribute__((reqd_work_group_size(SUM_THREADS, 1, 1))) void
sum_slices(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local acc_t subtotals[SUM_VECTOR][SUM_THREADS];
    uint item = get_local_id(0), group = get_group_id(0), groups = schedule.sum_groups;
    uint sharers = schedule.sum_threads, vectors = SUM_THREADS / sharers, sharer = item / vectors;
    uint vector = group % groups * vectors + item % vectors;
    work_unit unit;
    locate_tile(&schedule, group / groups, &unit);
    output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);

    acc_t sums[1][SUM_VECTOR] = {{0}};
    add_slices(&out, slice_partials(scratch, &schedule, group / groups, 0), sharer, sharers, schedule.slices,
               vector, 1, sums);
    FOR_UNROLLED (int e = 0; e < SUM_VECTOR; e++)
        subtotals[e][item] = sums[0][e];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (sharer > 0)
        return;
    for (uint other = 1; other < sharers; other++)
        FOR_UNROLLED (int e = 0; e < SUM_VECTOR; e++)
            sums[0][e] += subtotals[e][item + other * vectors];
    store_sums(&out, vector, 1, sums);
}

#endif

#endif
