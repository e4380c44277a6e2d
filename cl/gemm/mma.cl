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
 * In mma/, parameters.h checks the parameters, pipeline.h has the ring, loads.h the copies into it,
 * multiply.h a warp's products, main_loop.h the order of these, and epilogue.h the stores. Where A and B
 * differ in type, mixed_loads.h and mixed_fragments.h take over the copies and the products. */
#include "gemm/mma/parameters.h"

#include "gemm/mma/loads.h"
#include "gemm/mma/mixed_loads.h"

#include "gemm/mma/epilogue.h"
#include "gemm/mma/main_loop.h"

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local uchar ring[LOCAL_BYTES] __attribute__((aligned(128)));
    const work_unit unit = locate_work_unit(&operands, &schedule, get_group_id(0));
#if MMA_MIXED
    const tile_iterator a_iterator = {A_LAYOUT, a_panel(a, table, &operands, &unit)};
    const tile_iterator b_iterator = {B_LAYOUT, b_panel(b, table, &operands, &unit)};
#else
    const int full_width = MAX_VECTOR_BYTES / AB_BYTES;
    tile_iterator a_iterator = make_iterator(
        A_LAYOUT, A_PACKED ? full_width : A_VECTOR, a_source(a, scratch, &operands, &schedule),
        a_product_offset(&operands, &schedule, table, unit.product), unit.row, operands.m, unit.k);
    tile_iterator b_iterator = make_iterator(
        B_LAYOUT, B_PACKED ? full_width : B_VECTOR, b_source(b, scratch, &operands, &schedule),
        b_product_offset(&operands, &schedule, table, unit.product), unit.column, operands.n, unit.k);
#endif

    warp_sums sums = {{{{0}}}};
    main_loop(a_iterator, b_iterator, &unit, scales_of_tile(scratch, &operands, &schedule, &unit), ring,
              sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WARPS_K > 1)
        add_along_k(sums, (local mma_acc *)ring);

    const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
    if (warp_along_k() == 0)
        store_warp(&out, &unit, slice_partials(scratch, &schedule, unit.split_tile, unit.slice), sums, ring);
    if (unit.is_slice)
        finish_slice(&out, &schedule, &unit, scratch, control, (local uint *)ring);
}
