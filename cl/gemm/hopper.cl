/* fp16, bf16 and TF32 GEMM for compute capability 9.0: a persistent, warp-specialised kernel in which TMA
 * feeds wgmma. src/ops/gemm/hopper.c has the parameters.
 *
 *                                  full[s]
 *     one thread --TMA--> a ring of -------> WARPGROUPS x 128 threads --wgmma--> sums --> C
 *     (producer)         STAGES steps <-------      (consumers)
 *                                  empty[s]
 *
 * Each work-group loops over work units, so the next unit's loads overlap this one's epilogue. Each
 * warpgroup computes TILE_M rows by 64 columns. wgmma's operands are swapped, C' = B' A', so that a
 * thread's adjacent sums are adjacent in a column of C.
 *
 * In hopper/, pipeline.h has the ring, loads.h the producer, multiply.h the consumers' main loop, and
 * epilogue.h the stores. */
#include "common/types.h"

#if TYPE_BITS(PRECISION) != 16 && !TF32
#error "PRECISION must be a 16-bit type, or fp32 with TF32"
#elif !DIVIDES(32, TILE_M) || TILE_M < 64 || TILE_M > 256
#error "TILE_M must be a multiple of 32 from 64 to 256"
#elif TILE_M % 64 && !TRANS_A && !TF32
#error "TILE_M must be a multiple of 64 unless A is transposed"
#elif WARPGROUPS < 1 || WARPGROUPS > 3
#error "WARPGROUPS must be from 1 to 3"
#elif WARPGROUPS == 3 && TILE_M > 160
#error "with 3 WARPGROUPS, TILE_M must be at most 160"
#elif STAGES < 2 || STAGES > 32
#error "STAGES must be from 2 to 32"
#elif SHELVES < 1
#error "SHELVES must be positive"
#elif PTX_ARCH != 90
#error "this family needs compute capability 9.0"
#endif

#define TILE_N (64 * WARPGROUPS)
#define TILE_K BOX_LENGTH
#define THREADS (128 * WARPGROUPS)
#define WGMMA_N TILE_M
#define WGMMA_TYPE TYPE_PTX_NAME(A_TYPE)
#define REPACK 1
#define K_MAJOR_ONLY TF32
#define REALIGNS 1
#define SYNC_THREADS() NAMED_BARRIER_SYNC(1, THREADS)

#include "common/ptx_hopper.h"

#include "gemm/hopper/loads.h"
#include "gemm/hopper/multiply.h"

/* With two consumer warpgroups every thread starts with 168 registers, and with three it starts with 128.
 * Where that is too few, the producer gives its registers to the consumers. Only a whole warpgroup can do
 * that, so the producer then has 128 threads in place of 32. */
#define REALLOCATES_REGISTERS (WARPGROUPS > 1 && TILE_M > 64)
#define PRODUCER_THREADS (REALLOCATES_REGISTERS ? 128 : 32)
#define PRODUCER_REGISTERS 24
#define CONSUMER_REGISTERS (480 / WARPGROUPS)

kernel __attribute__((reqd_work_group_size(THREADS + PRODUCER_THREADS, 1, 1))) void
gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local local_memory memory __attribute__((aligned(1024)));
    TARGET_SM_90A();
    global uint4 *maps = group_maps(control);
    /* The shuffle shows ptxas that the value is the same across a warp. Otherwise it serialises wgmma. */
    const uint warpgroup = shuffle_from(get_local_id(0) / 128, 0), lane = get_local_id(0) % 32;
    if (get_local_id(0) / 32 == WARPS)
        publish_maps(fields_of_map(lane / MAP_VECTORS, a_source(a, scratch, &operands, &schedule),
                                   b_source(b, scratch, &operands, &schedule), c, &operands),
                     (local uint4 *)memory.staging, maps);
    init_barriers(&memory);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (warpgroup == WARPGROUPS) {
#if REALLOCATES_REGISTERS
        SET_MAX_REGISTERS("dec", PRODUCER_REGISTERS);
#endif
        if (get_local_id(0) == THREADS)
            produce(&memory, maps, table, &operands, &schedule);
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
        float sums[SUM_COUNT];
        fetch_bias(&out, bias_pairs);
        consume(&memory, warpgroup, unit.steps, &state, &stores, sums);
        if (unit.is_slice) {
            store_partials(&out, slice_partials(scratch, &schedule, unit.split_tile, unit.slice), sums);
            finish_slice(&out, &schedule, &unit, scratch, control, &memory.flag);
            /* The pipeline is empty. Saying so frees its registers for the two calls above. */
            stores = (store_pipeline){target, stores.next_buffer, BOXES};
        } else if (!PIPELINES_STORES) {
            store_32_bit(&out, sums);
        } else {
            uint c_batch =
                (c_start(&operands, table, unit.product) - operands.c.offset) / ELEMENTS_PER_16_BYTES;
            fill_store_pipeline(&stores, &out, &unit, c_batch, bias_pairs, sums);
        }
    }
    drain(&stores);
    if (STORES_BY_TMA && lane == 0)
        TMA_STORE_WAIT(0);
}
