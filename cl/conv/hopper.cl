/* Convolution as an implicit GEMM for compute capability 9.0, with channels last. This is gemm/hopper.cl with
 * another producer: GATHERERS warpgroups, which gather the windows with cp.async, 8 channels at a time. With
 * TMA, an operand that is a plain matrix is loaded as in GEMM, and so is C stored. A 1x1 layer needs no
 * gatherers, because all of its operands are plain matrices. src/ops/conv/hopper.c has the parameters. */
#define OMITS_BUFFERS 1
#define POINTWISE (GATHERERS == 0)

#include "conv/implicit.h"

#if GATHERERS < 0 || GATHERERS > 2 || (GATHERERS == 2 && STAGES % 2)
#error "GATHERERS must be from 0 to 2, and divide STAGES"
#elif !IS_FLAG(TMA) || (POINTWISE ? !TMA : TMA && IS_DATA_PASS)
#error "TMA must be 0 or 1: 1 without gatherers, and otherwise 0 in the data pass"
#endif

#include "gemm/hopper/parameters.h"

#if !CHANNELS_LAST || TF32 || ALIGN_A != 16 || ALIGN_B != 16
#error "this family needs CHANNELS_LAST, a 16-bit type, and channels in whole vectors of 16 bytes"
#endif

#define GATHER_THREADS 128

#include "gemm/hopper/loads.h"

#include "conv/gather.h"

/* The layout that TMA gives a tile. */
INLINE uint stage_offset(const int operand, uint line, uint position)
{
    const uint chunk = position % BOX_LENGTH / ELEMENTS_PER_16_BYTES;
    return (operand == OPERAND_A ? 0 : A_STAGE_BYTES) + position / BOX_LENGTH * BOX_BYTES +
           line * LINE_BYTES + (chunk ^ line % 8) * 16;
}

INLINE int line_bytes(const int operand)
{
    return LINE_BYTES;
}

/* The plain matrix, of which there is at most one. */
#define MATRIX (IS_MATRIX(OPERAND_A) ? OPERAND_A : OPERAND_B)
#define MATRIX_MAP ((MATRIX == OPERAND_A ? MAP_A : MAP_B) * MAP_VECTORS)

INLINE void load_matrix(uint stage, global const uint4 *maps, const tb_gemm_operands *o,
                        const work_unit *unit, uint k, uint full)
{
    const bool is_a = MATRIX == OPERAND_A;
    const uint first = is_a ? unit->row : unit->column, size = is_a ? o->m : o->n;
    const uint count = min(size - first, (uint)TILE_OF(MATRIX));
    const uint group = unit->product * (uint)(is_a ? o->a.stride : o->b.stride) / ELEMENTS_PER_16_BYTES;
    mbarrier_arrive_expect_tx(full, count * LINE_BYTES);
    load_operand(stage + stage_offset(MATRIX, 0, 0), maps + MATRIX_MAP, K_MAJOR_OF(MATRIX), TILE_OF(MATRIX),
                 first, count, k, group, full);
}

/* Each thread arrives at the stage's barrier when its own copies have landed, so none of them waits for
 * memory. A warp's instructions for a step depend on each other, and take about as long as its products. Two
 * gatherers therefore take turns, each with its own stages. `warp` counts the gatherers' warps. */
INLINE void gather_operands(local local_memory *memory, uint warp, global const uint4 *maps,
                            global const ab_t *a, global const ab_t *b, const tb_gemm_operands *o,
                            const tb_gemm_schedule *s)
{
    const uint gatherer = warp / 4;
    const bool issues_tma = TMA && warp % 4 == 0;
    pipeline_state state = {0, 0};
    for (index_t id = get_group_id(0); id < (index_t)s->work_units; id += get_num_groups(0)) {
        const work_unit unit = locate_work_unit(o, s, id);
        gather from_a, from_b;
        open_gather(OPERAND_A, a, o, &unit, &from_a);
        open_gather(OPERAND_B, b, o, &unit, &from_b);
        if (issues_tma && id == get_group_id(0))
            acquire_maps(memory, maps, MATRIX == OPERAND_A ? MAPS_OF_A : MAPS_OF_B);
        FOR_NO_UNROLL (uint k = unit.k, left = unit.steps; left > 0;
                       k += TILE_K, left--, state = next_stage(state)) {
            if (state.stage % MAX(GATHERERS, 1) != gatherer)
                continue;
            const uint stage = shared_address(memory->stages[state.stage]);
            const uint full = shared_address(memory->full + state.stage);
            const uint depth = left == 1 ? unit.last_depth : TILE_K;
            mbarrier_wait(shared_address(memory->empty + state.stage), state.parity ^ 1);
            if (issues_tma && is_warp_leader())
                load_matrix(stage, maps, o, &unit, k, full);
            if (!TMA || !IS_MATRIX(OPERAND_A))
                gather_portion(OPERAND_A, &from_a, k, stage, true, depth, true, 0, 1);
            if (!TMA || !IS_MATRIX(OPERAND_B))
                gather_portion(OPERAND_B, &from_b, k, stage, true, depth, true, 0, 1);
            cp_async_arrive(full);
        }
    }
    cp_async_commit();
    CP_ASYNC_WAIT(0);
}

#include "gemm/hopper/kernel.h"
