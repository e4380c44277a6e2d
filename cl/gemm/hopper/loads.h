/* The producer of hopper.cl: one warp, whose leader fills the ring through TMA, or a warpgroup
 * (cached_loads.h). Rows of op(A) and columns of op(B) beyond the matrix are not loaded: the stale data in
 * their place reaches only sums that are never stored. */
#ifndef TB_CL_GEMM_HOPPER_LOADS_H
#define TB_CL_GEMM_HOPPER_LOADS_H

#include "gemm/hopper/cached_loads.h"

/* The rows of op(A), or columns of op(B), in a whole box. */
INLINE uint box_outers(const bool k_major, const int tile)
{
    return k_major ? tile : BOX_LENGTH;
}

/* The same that are loaded for `size` of them. A line is a whole number of 16-byte vectors. */
INLINE uint loaded_outers(const bool k_major, uint size)
{
    return k_major ? size : CEIL_DIV(size, ELEMENTS_PER_16_BYTES) * ELEMENTS_PER_16_BYTES;
}

INLINE map_fields operand_fields(source matrix, const bool k_major, const int tile, uint size, uint k,
                                 bool is_edge)
{
    const uint whole = box_outers(k_major, tile);
    const uint outers = is_edge ? (loaded_outers(k_major, size) - 1) % whole + 1 : whole;
    return k_major ? (map_fields){matrix, k, size, outers}
                   : (map_fields){matrix, size, k, BOX_LENGTH, whole - outers};
}

INLINE map_fields fields_of_map(uint map, source a, source b, global const c_t *c, const tb_gemm_operands *o)
{
    const bool is_a = map == MAP_A || map == MAP_A_EDGE;
    if (HAS_BLOCKS && is_a == WEIGHTS_ARE_A) {
        map_fields weights = operand_fields(is_a ? a : b, true, 64 * WARPGROUPS, is_a ? o->m : o->n,
                                            word_at(o->k), map >= MAP_A_EDGE);
        weights.plain_box_length = WEIGHT_LINE_BYTES / 2;
        return weights;
    }
    if (is_a)
        return operand_fields(a, A_READ_K_MAJOR, WGMMA_N, o->m * (1 + EXPANDS_A), SPLITS_FP32 ? a.ld : o->k,
                              map == MAP_A_EDGE);
    if (map != MAP_C || !STORES_BY_TMA)
        return operand_fields(b, B_READ_K_MAJOR, TILE_N, o->n, SPLITS_FP32 ? b.ld : o->k, map == MAP_B_EDGE);
    return (map_fields){
        {(global const ab_t *)(c + o->c.offset), o->c.ld * C_UNITS}, o->m * C_UNITS, o->n, WARP_COLUMNS};
}

/* Loads the first `count` rows or columns of a tile, which take LINE_BYTES each. Only a `count` that ends
 * within a box needs the edge's map. */
INLINE void load_operand(uint to, global const uint4 *map, const bool k_major, const int tile, uint outer,
                         uint count, uint k, uint batch_coordinate, uint full)
{
    const uint whole = box_outers(k_major, tile);
    FOR_UNROLLED (uint first = 0; first < tile; first += whole)
        if (first == 0 || first < count)
            tma_load(to + first * LINE_BYTES,
                     map + (count < first + whole ? (MAP_A_EDGE - MAP_A) * MAP_VECTORS : 0),
                     k_major ? k : outer + first, k_major ? outer : k, batch_coordinate, full);
}

/* The same for either operand of a product with block weights. */
INLINE void load_beside_blocks(uint stage, global const uint4 *map, const bool has_blocks, const bool k_major,
                               uint outer, uint count, uint k, uint batch_coordinate, uint full)
{
    if (has_blocks)
        load_operand(stage + 2 * DENSE_RUN_BYTES, map, true, 64 * WARPGROUPS, outer, count,
                     word_at(k) & -WORDS_PER_16_BYTES, batch_coordinate, full);
    else
        FOR_UNROLLED (int run = 0; run < 2; run++)
            load_operand(stage + run * DENSE_RUN_BYTES, map, k_major, WGMMA_N, outer, count,
                         k + run * BOX_LENGTH, batch_coordinate, full);
}

/* `cached` is the operand that VIA_L1 names. Without one, only the warp that issues TMA comes here. */
INLINE void produce(local local_memory *memory, bool issues_tma, global const uint4 *maps, source cached,
                    global const tb_gemm_listing *table, const tb_gemm_operands *o, const tb_gemm_schedule *s)
{
    global const uint4 *a_map = maps + MAP_A * MAP_VECTORS, *b_map = maps + MAP_B * MAP_VECTORS;
    pipeline_state state = {0, 0};
    for (index_t id = get_group_id(0); id < (index_t)s->work_units; id += get_num_groups(0)) {
        const work_unit unit = locate_work_unit(o, s, id);
        const ulong a_offset = a_product_offset(o, s, table, unit.product),
                    b_offset = b_product_offset(o, s, table, unit.product);
        const uint a_batch = a_offset / ELEMENTS_PER_16_BYTES, b_batch = b_offset / ELEMENTS_PER_16_BYTES;
        const uint rows =
            loaded_outers(A_READ_K_MAJOR, min((uint)(o->m - unit.row), (uint)TILE_M) * (1 + EXPANDS_A));
        const uint columns = loaded_outers(B_READ_K_MAJOR, min((uint)(o->n - unit.column), (uint)TILE_N));
        global const ab_t *from = VIA_L1 == 1 ? first_cached_vector(cached, a_offset, unit.row, unit.k)
                                              : first_cached_vector(cached, b_offset, unit.column, unit.k);
        if (issues_tma && id == get_group_id(0))
            acquire_maps(memory, maps, MAPS_OF_A | MAPS_OF_B);
        FOR_NO_UNROLL (uint k = unit.k, left = unit.steps; left > 0;
                       k += TILE_K, left--, state = next_stage(state)) {
            const uint a = shared_address(memory->stages[state.stage]), b = a + A_STAGE_BYTES,
                       full = shared_address(memory->full + state.stage);
            mbarrier_wait(shared_address(memory->empty + state.stage), state.parity ^ 1);
            const bool is_leader = issues_tma && is_warp_leader();
            if (is_leader && HAS_BLOCKS) {
                mbarrier_arrive_expect_tx(full, (WEIGHTS_ARE_A ? rows : columns) * WEIGHT_LINE_BYTES +
                                                    (WEIGHTS_ARE_A ? columns : rows) * 2 * LINE_BYTES);
                load_beside_blocks(a, a_map, WEIGHTS_ARE_A, A_K_MAJOR, unit.row, rows, k, a_batch, full);
                load_beside_blocks(a, b_map, !WEIGHTS_ARE_A, B_K_MAJOR, unit.column, columns, k, b_batch,
                                   full);
            } else if (is_leader) {
                mbarrier_arrive_expect_tx(full,
                                          ((VIA_L1 != 1) * rows + (VIA_L1 != 2) * columns) * LINE_BYTES);
                if (VIA_L1 != 1)
                    load_operand(a, a_map, A_READ_K_MAJOR, WGMMA_N, unit.row * (1 + EXPANDS_A), rows, k,
                                 a_batch, full);
                if (VIA_L1 != 2)
                    load_operand(b, b_map, B_READ_K_MAJOR, TILE_N, unit.column, columns, k, b_batch, full);
            }
            if (!VIA_L1)
                continue;
            copy_cached(VIA_L1 == 1 ? a : b, from, cached.ld, VIA_L1 == 1 ? rows : columns,
                        (int)o->k - (int)k);
            cp_async_arrive(full);
            from += TILE_K * (CACHED_K_MAJOR ? 1 : cached.ld);
        }
    }
    if (VIA_L1) {
        cp_async_commit();
        CP_ASYNC_WAIT(0);
    }
}

#endif
