/* Convolution as an implicit GEMM on the tensor cores of compute capability 8.0 and later. This is
 * gemm/mma.cl with both operands gathered. src/ops/conv/mma.c has the parameters. */
#define OMITS_BUFFERS 1

#include "conv/implicit.h"

#define REPACK 0

#include "gemm/mma/parameters.h"

#include "gemm/mma/epilogue.h"

#define GATHER_THREADS THREADS

#include "conv/gather.h"

INLINE uint stage_offset(const int operand, uint line, uint position)
{
    return operand == OPERAND_A ? local_offset(A_LAYOUT, line, position)
                                : A_STAGE_BYTES + local_offset(B_LAYOUT, line, position);
}

INLINE int line_bytes(const int operand)
{
    return LINE_BYTES(K_MAJOR_OF(operand), TILE_OF(operand));
}

typedef struct {
    const gather *from;
    index_t k;
} tile_iterator;

INLINE tile_iterator advance_iterator(tile_iterator f, index_t steps)
{
    f.k += steps * TILE_K;
    return f;
}

INLINE void copy_step(tile_iterator a, tile_iterator b, local uchar *stage, const bool is_ragged, int depth,
                      bool wanted, const int portion, const int portions)
{
    gather_portion(OPERAND_A, a.from, a.k, shared_address(stage), is_ragged, depth, wanted, portion,
                   portions);
    gather_portion(OPERAND_B, b.from, b.k, shared_address(stage), is_ragged, depth, wanted, portion,
                   portions);
}

#include "gemm/mma/main_loop.h"

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local uchar ring[LOCAL_BYTES] __attribute__((aligned(128)));
    const work_unit unit = locate_work_unit(&operands, &schedule, get_group_id(0));
    warp_sums sums = {{{{0}}}};
    gather from_a, from_b;
    open_gather(OPERAND_A, a, &operands, &unit, &from_a);
    open_gather(OPERAND_B, b, &operands, &unit, &from_b);
    main_loop((tile_iterator){&from_a, unit.k}, (tile_iterator){&from_b, unit.k}, &unit, (tile_scales){0},
              ring, sums);
    barrier(CLK_LOCAL_MEM_FENCE);

    const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
    store_warp(&out, &unit, slice_partials(scratch, &schedule, unit.split_tile, unit.slice), sums, ring);
    if (unit.is_slice)
        finish_slice(&out, &schedule, &unit, scratch, control, (local uint *)ring);
}
