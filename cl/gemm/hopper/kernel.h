/* The hopper kernel: it sets up the ring, and gives each warpgroup its role. The including file has defined
 * fields_of_map(), and produce() or gather_operands(). */
#ifndef TB_CL_GEMM_HOPPER_KERNEL_H
#define TB_CL_GEMM_HOPPER_KERNEL_H

#include "gemm/hopper/multiply.h"
#include "gemm/hopper/slices.h"

/* With two consumer warpgroups every thread starts with 168 registers, and with three it starts with 128.
 * Where that is too few, the producer gives its registers to the consumers. Only a whole warpgroup can do
 * that, so the producer then has 128 threads in place of 32. Gathering takes whole warpgroups too. */
#define REALLOCATES_REGISTERS (WARPGROUPS > 1 && WGMMA_N > 64)
#define PRODUCERS MAX(GATHERERS, 1)
#define PRODUCER_THREADS (REALLOCATES_REGISTERS || GATHERERS ? 128 * PRODUCERS : 32)
#define GATHERER_REGISTERS (WARPGROUPS + GATHERERS > 3 ? 80 : TILE_M > 192 ? 56 : 104)
#define PRODUCER_REGISTERS (GATHERERS ? GATHERER_REGISTERS : VIA_L1 ? 40 : 24)
#define ALL_REGISTERS (512 / (WARPGROUPS + PRODUCERS) / 8 * 8 * (WARPGROUPS + PRODUCERS))
#define CONSUMER_REGISTERS ((ALL_REGISTERS - PRODUCERS * PRODUCER_REGISTERS) / WARPGROUPS / 8 * 8)

kernel __attribute__((reqd_work_group_size(THREADS + PRODUCER_THREADS, 1, 1))) void
gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local local_memory memory __attribute__((aligned(1024)));
    TARGET_SM_90A();
    global uint4 *maps = group_maps(control);
    /* The shuffle shows ptxas that the value is the same across a warp. Otherwise it serialises wgmma. */
    const uint warpgroup = shuffle_from(get_local_id(0) / 128, 0), lane = get_local_id(0) % 32;
    if (TMA && get_local_id(0) / 32 == WARPS)
        publish_maps(fields_of_map(lane / MAP_LANES, a_source(a, scratch, &operands, &schedule),
                                   b_source(b, scratch, &operands, &schedule), c, &operands),
                     (local uint8 *)memory.staging, (global uint8 *)maps);
    init_barriers(&memory);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (warpgroup >= WARPGROUPS) {
#if REALLOCATES_REGISTERS
        SET_MAX_REGISTERS("dec", PRODUCER_REGISTERS);
#endif
#if GATHERERS
        gather_operands(&memory, warpgroup - WARPGROUPS, maps, a, b, &operands, &schedule);
#else
        if (VIA_L1 || get_local_id(0) == THREADS)
            produce(&memory, maps,
                    VIA_L1 == 1 ? a_source(a, scratch, &operands, &schedule)
                                : b_source(b, scratch, &operands, &schedule),
                    table, &operands, &schedule);
#endif
        return;
    }

#if REALLOCATES_REGISTERS
    SET_MAX_REGISTERS("inc", CONSUMER_REGISTERS);
#endif
    const store_target target = {memory.staging[get_local_id(0) / 32], maps + MAP_C * MAP_VECTORS};
    if (STORES_BY_TMA && lane == 0) {
        tensor_map_acquire(target.map);
        tensor_map_flush();
    }
    store_pipeline stores = {target, .boxes_stored = BOXES};
    pipeline_state state = {0, 0};
    for (index_t id = get_group_id(0); id < (index_t)schedule.work_units; id += get_num_groups(0)) {
        const work_unit unit = locate_work_unit(&operands, &schedule, id);
        const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
        uint bias_pairs[BIAS_PAIRS];
        wgmma_acc sums[SUM_COUNT] = {0}; /* or the last tile's would stay live through its epilogue */
        fetch_bias(&out, bias_pairs);
        multiply_unit(&memory, warpgroup, &unit, scales_of_tile(scratch, &operands, &schedule, &unit), &state,
                      &stores, sums);
        if (unit.is_slice && !join_slices(&out, &schedule, &unit, scratch, control, &memory.flag, sums)) {
            /* The pipeline is empty. Saying so frees its registers for the call above. */
            stores = (store_pipeline){target, stores.next_buffer, BOXES};
        } else {
#if PIPELINES_STORES
            uint c_batch = (c_start(&operands, table, unit.product) - operands.c.offset) / (16 / C_BYTES);
            fill_store_pipeline(&stores, &out, &unit, c_batch, bias_pairs, sums);
#else
            store_32_bit(&out, sums);
#endif
        }
    }
    drain(&stores);
    if (STORES_BY_TMA && lane == 0)
        TMA_STORE_WAIT(0);
}

#endif
