/* The producer of hopper.cl: one thread, which fills the ring through TMA. */
#ifndef TB_CL_GEMM_HOPPER_LOADS_H
#define TB_CL_GEMM_HOPPER_LOADS_H

#include "gemm/hopper/pipeline.h"

INLINE map_fields fields_of_map(uint map, source a, source b, global const c_t *c, const tb_gemm_operands *o)
{
    if (SPLITS_FP32)
        return map == MAP_A ? (map_fields){a, a.ld, o->m * (1 + EXPANDS_A), WGMMA_N}
                            : (map_fields){b, b.ld, o->n, TILE_N};
    if (map == MAP_A)
        return A_READ_K_MAJOR ? (map_fields){a, o->k, o->m, TILE_M} : (map_fields){a, o->m, o->k, TILE_K};
    if (map == MAP_B || !STORES_BY_TMA)
        return B_READ_K_MAJOR ? (map_fields){b, o->k, o->n, TILE_N} : (map_fields){b, o->n, o->k, TILE_K};
    return (map_fields){{(global const ab_t *)(c + o->c.offset), o->c.ld}, o->m, o->n, WARP_COLUMNS};
}

INLINE void load_operand(uint to, global const uint4 *map, const bool k_major, const int tile, uint outer,
                         uint k, uint batch_coordinate, uint full)
{
    if (k_major)
        tma_load(to, map, k, outer, batch_coordinate, full);
    else
        FOR_UNROLLED (int box = 0; box < tile / BOX_LENGTH; box++)
            tma_load(to + box * BOX_BYTES, map, outer + box * BOX_LENGTH, k, batch_coordinate, full);
}

INLINE void produce(local local_memory *memory, global const uint4 *maps, global const tb_gemm_listing *table,
                    const tb_gemm_operands *o, const tb_gemm_schedule *s)
{
    global const uint4 *a_map = maps + MAP_A * MAP_VECTORS, *b_map = maps + MAP_B * MAP_VECTORS;
    tensor_map_acquire(a_map);
    tensor_map_acquire(b_map);
    tensor_map_flush();
    pipeline_state state = {0, 0};
    for (index_t id = get_group_id(0); id < (index_t)s->work_units; id += get_num_groups(0)) {
        const work_unit unit = locate_work_unit(o, s, id);
        uint a_batch = a_product_offset(o, s, table, unit.product) / ELEMENTS_PER_16_BYTES;
        uint b_batch = b_product_offset(o, s, table, unit.product) / ELEMENTS_PER_16_BYTES;
        FOR_NO_UNROLL (uint k = unit.k, left = unit.steps; left > 0;
                       k += TILE_K, left--, state = next_stage(state)) {
            uint stage = shared_address(memory->stages[state.stage]),
                 full = shared_address(memory->full + state.stage);
            mbarrier_wait(shared_address(memory->empty + state.stage), state.parity ^ 1);
            mbarrier_arrive_expect_tx(full, STAGE_BYTES);
            load_operand(stage, a_map, A_READ_K_MAJOR, TILE_M, unit.row * (1 + EXPANDS_A), k, a_batch, full);
            load_operand(stage + A_STAGE_BYTES, b_map, B_READ_K_MAJOR, TILE_N, unit.column, k, b_batch, full);
        }
    }
}

#endif
