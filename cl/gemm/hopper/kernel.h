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

/* The first consumer warp writes the tensor maps, which takes as long as the producer needs to set up the
 * ring and locate its first tile. So that warp has a barrier of its own, and keeps no other waiting here. */
INLINE void start_pipeline(local local_memory *memory, uint warp)
{
    if (warp == WARPS && is_warp_leader())
        init_barriers(memory);
    sync_warp();
    if (warp == 0) {
        NAMED_BARRIER_SYNC(FIRST_WARP_BARRIER, 64);
        mbarrier_arrive(shared_address(&memory->maps_published));
        return;
    }
    if (warp == WARPS)
        NAMED_BARRIER_ARRIVE(FIRST_WARP_BARRIER, 64);
    NAMED_BARRIER_SYNC(START_BARRIER, THREADS + PRODUCER_THREADS - 32);
}

kernel __attribute__((reqd_work_group_size(THREADS + PRODUCER_THREADS, 1, 1))) void
gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local local_memory memory __attribute__((aligned(1024)));
    TARGET_SM_90A();
    global uint4 *maps = group_maps(control);
    /* The shuffle shows ptxas that the value is the same across a warp. Otherwise it serialises wgmma. */
    const uint warp = shuffle_from(get_local_id(0) / 32, 0), warpgroup = warp / 4;
    if (TMA && warp == 0) {
        const uint8 old = published_maps((global uint8 *)maps);
        publish_maps(fields_of_map(get_local_id(0) / MAP_LANES, a_source(a, scratch, &operands, &schedule),
                                   b_source(b, scratch, &operands, &schedule), c, &operands),
                     old, (local uint8 *)memory.staging, (global uint8 *)maps);
    }
    start_pipeline(&memory, warp);
    if (warpgroup >= WARPGROUPS) {
#if REALLOCATES_REGISTERS
        SET_MAX_REGISTERS("dec", PRODUCER_REGISTERS);
#endif
#if GATHERERS
        gather_operands(&memory, warp - WARPS, maps, a, b, &operands, &schedule);
#else
        if (VIA_L1 || warp == WARPS)
            produce(&memory, warp == WARPS, maps,
                    VIA_L1 == 1 ? a_source(a, scratch, &operands, &schedule)
                                : b_source(b, scratch, &operands, &schedule),
                    table, &operands, &schedule);
#endif
        return;
    }

#if REALLOCATES_REGISTERS
    SET_MAX_REGISTERS("inc", CONSUMER_REGISTERS);
#endif
    const store_target target = {memory.staging[warp], maps + MAP_C * MAP_VECTORS};
    if (STORES_BY_TMA)
        acquire_maps(&memory, maps, 1 << MAP_C);
    store_pipeline stores = {target, .boxes_stored = BOXES};
    pipeline_state state = {0, 0};
    for (index_t id = get_group_id(0); id < (index_t)schedule.work_units; id += get_num_groups(0)) {
        const work_unit unit = locate_work_unit(&operands, &schedule, id);
        const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
        uint bias_pairs[BIAS_PAIRS];
        wgmma_acc sums[SUM_COUNT] = {0}; /* or the last tile's would stay live through its epilogue */
        fetch_bias(&out, bias_pairs);
        multiply_unit(&memory, warpgroup, &unit, id + 1, scales_of_tile(scratch, &operands, &schedule, &unit),
                      &state, &stores, sums);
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
    if (STORES_BY_TMA && is_warp_leader())
        TMA_STORE_WAIT(0);
}

#endif
