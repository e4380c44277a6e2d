/* GEMM on the tensor cores of compute capability 8.0 and later: a multistage pipeline in which cp.async
 * feeds mma.sync. src/ops/gemm/mma.c has the parameters.
 *
 *   global --cp.async--> a ring of STAGES steps in local memory --> fragments --mma.sync--> sums
 *
 * Each warp computes WARP_M x WARP_N of the tile. While one stage is multiplied, the copies that refill
 * the stage before it are started, a few with each fragment. The partial step at the end of k is done
 * first, so the main loop needs no bounds check on k. Rows and columns beyond the matrix are not copied:
 * the stale data in their place reaches only sums that are never stored.
 *
 * In mma/, pipeline.h has the ring, loads.h the copies into it, multiply.h a warp's products, main_loop.h the
 * order of these, and epilogue.h the stores. */
#include "common/types.h"

#if TYPE_IS_WIDENED(PRECISION) && TYPE_BITS(PRECISION) != 16
#error "mma.sync has no instruction for this PRECISION"
#elif !DIVIDES(16, WARP_M) || !DIVIDES(8, WARP_N)
#error "WARP_M must be a multiple of 16, and WARP_N of 8"
#elif !DIVIDES(WARP_M, TILE_M) || !DIVIDES(WARP_N, TILE_N)
#error "WARP_M must divide TILE_M, and WARP_N must divide TILE_N"
#elif TYPE_BITS(PRECISION) == 16 ? MMA_K != 16 : TF32 ? MMA_K != 8 : MMA_K != 4 && MMA_K != 8
#error "MMA_K must be 16 for 16-bit types, 8 for TF32, and otherwise 4 or 8"
#elif !IS_POWER_OF_TWO(TILE_K) || TILE_K < 2 * MMA_K
#error "TILE_K must be a power of two, and at least twice MMA_K"
#elif TYPE_BITS(PRECISION) > 16 && !TF32 && WARP_M == 16 && WARP_N == 8
#error "on the fp64 tensor cores, WARP_M x WARP_N must be larger than 16 x 8"
#elif STAGES < 2
#error "STAGES must be at least 2"
#elif !IS_FLAG(AHEAD) || !IS_FLAG(REPACK)
#error "AHEAD and REPACK must be 0 or 1"
#elif PTX_ARCH < 80
#error "this family needs compute capability 8.0 or later"
#endif

#define WARPS_M (TILE_M / WARP_M)
#define WARPS (WARPS_M * (TILE_N / WARP_N))
#define THREADS (32 * WARPS)

#include "gemm/mma/epilogue.h"
#include "gemm/mma/main_loop.h"

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local uchar ring[LOCAL_BYTES] __attribute__((aligned(128)));
    const work_unit unit = locate_work_unit(&operands, &schedule, get_group_id(0));
    const int full_width = MAX_VECTOR_BYTES / AB_BYTES;
    tile_iterator a_iterator = make_iterator(
        A_LAYOUT, A_PACKED ? full_width : A_VECTOR, a_source(a, scratch, &operands, &schedule),
        a_product_offset(&operands, &schedule, table, unit.product), unit.row, operands.m, unit.k);
    tile_iterator b_iterator = make_iterator(
        B_LAYOUT, B_PACKED ? full_width : B_VECTOR, b_source(b, scratch, &operands, &schedule),
        b_product_offset(&operands, &schedule, table, unit.product), unit.column, operands.n, unit.k);

    warp_sums sums = {{{{0}}}};
    main_loop(a_iterator, b_iterator, &unit, ring, sums);
    barrier(CLK_LOCAL_MEM_FENCE);

    const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
    store_warp(&out, &unit, slice_partials(scratch, &schedule, unit.split_tile, unit.slice), sums, ring);
    if (unit.is_slice)
        finish_slice(&out, &schedule, &unit, scratch, control, (local uint *)ring);
}
