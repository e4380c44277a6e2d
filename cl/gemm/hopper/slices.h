/* Split-k's fused reduction in hopper.cl. Partial sums go to scratch in the order of the registers that hold
 * them, so every access is coalesced. The work-group that finishes last adds them to its own registers, and
 * then has the epilogue of a whole tile. */
#ifndef TB_CL_GEMM_HOPPER_SLICES_H
#define TB_CL_GEMM_HOPPER_SLICES_H

#include "gemm/hopper/epilogue.h"

/* As many slices are loaded at once as the spare registers hold. */
#define SLICES_IN_FLIGHT MAX(1, (WARPGROUPS == 1 ? 96 : 64) / SUM_COUNT)

INLINE global uint4 *own_partials(global uchar *scratch, const tb_gemm_schedule *s, const work_unit *unit,
                                  uint slice)
{
    return (global uint4 *)slice_partials(scratch, s, unit->split_tile, slice) + get_local_id(0);
}

/* Integer sums wrap round. */
INLINE wgmma_acc add_bits(wgmma_acc sum, uint bits)
{
#if IS_INTEGER
    return as_int(as_uint(sum) + bits);
#else
    return sum + as_float(bits);
#endif
}

/* The sum is always that of the slices in order. Addition commutes, so the first two slices may start from
 * their registers. The others load their own sums again. */
INLINE void add_other_slices(global uchar *scratch, const tb_gemm_schedule *s, const work_unit *unit,
                             bool is_inside, wgmma_acc *sums)
{
    const uint kept = unit->slice < 2;
    FOR_UNROLLED (int e = 0; e < SUM_COUNT; e++)
        sums[e] = kept ? sums[e] : 0;
    FOR_NO_UNROLL (uint first = kept; first < (uint)s->slices; first += SLICES_IN_FLIGHT) {
        FOR_UNROLLED (uint i = 0; i < SLICES_IN_FLIGHT; i++) {
            const uint slice = first + i == 1 && unit->slice == 1 ? 0 : first + i;
            global const uint4 *from = own_partials(scratch, s, unit, slice);
            FOR_UNROLLED (int e = 0; e < SUM_COUNT; e += 4) {
                uint4 loaded = load_if(from + e / 4 * THREADS, is_inside && slice < (uint)s->slices);
                sums[e] = add_bits(sums[e], loaded.x);
                sums[e + 1] = add_bits(sums[e + 1], loaded.y);
                sums[e + 2] = add_bits(sums[e + 2], loaded.z);
                sums[e + 3] = add_bits(sums[e + 3], loaded.w);
            }
        }
    }
}

/* Stores a slice's sums. Returns whether `sums` then holds those of the whole tile. */
INLINE bool join_slices(const output *out, const tb_gemm_schedule *s, const work_unit *unit,
                        global uchar *scratch, global uint *control, local uint *flag, wgmma_acc *sums)
{
    if (HAS_SUM_SLICES && !s->fused) {
        store_partials(out, slice_partials(scratch, s, unit->split_tile, unit->slice), sums);
        return false;
    }
    const bool is_inside = sum_column(0) < out->columns;
    global uint4 *to = own_partials(scratch, s, unit, unit->slice);
    if (is_inside)
        FOR_UNROLLED (int e = 0; e < SUM_COUNT; e += 4)
            to[e / 4 * THREADS] =
                (uint4)(as_uint(sums[e]), as_uint(sums[e + 1]), as_uint(sums[e + 2]), as_uint(sums[e + 3]));
    /* The shuffle shows ptxas that a warp does not diverge. */
    if (!shuffle_from(is_last_slice(s, unit, control, flag), 0))
        return false;
    add_other_slices(scratch, s, unit, is_inside, sums);
    return true;
}

#endif
