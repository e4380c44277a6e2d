/* The forward pass of a network's first layer, on the tensor cores of compute capability 8.0 and later, for
 * fp16 and bf16. src/ops/conv/stem.c has the parameters.
 *
 * With few channels, a window has no aligned vectors to copy, and all of a filter's weights fit in local
 * memory. A work-group puts them there once, with the offset of each k, and then loops over tiles of
 * positions without any barrier. Each lane loads the elements of its own fragments from the image, straight
 * into registers. The windows overlap, so most of those loads hit the L1 cache. The products and the epilogue
 * are gemm/mma.cl's. */
#define OMITS_BUFFERS 1

#include "conv/implicit.h"

#if TYPE_BITS(PRECISION) != 16 || !IS_FORWARD
#error "PRECISION must be a 16-bit type, and PASS the forward one"
#elif !DIVIDES(16, FILTERS) || !DIVIDES(16, POSITIONS)
#error "FILTERS and POSITIONS must be multiples of 16"
#elif STEPS < 1
#error "STEPS must be positive"
#endif

#define TILE_POSITIONS (4 * POSITIONS)
#define TILE_M (CHANNELS_LAST ? FILTERS : TILE_POSITIONS)
#define TILE_N (CHANNELS_LAST ? TILE_POSITIONS : FILTERS)
#define TILE_K 32
#define WARP_M (CHANNELS_LAST ? FILTERS : POSITIONS)
#define WARP_N (CHANNELS_LAST ? POSITIONS : FILTERS)
#define MMA_K 16
#define STAGES 2
#define AHEAD 0
#define REPACK 0
#define STAGING_ROUNDS 2
#define UNUSED_KERNELS 2 /* sum_slices */

#include "gemm/mma/parameters.h"

#include "gemm/mma/epilogue.h"

#define GATHER_THREADS THREADS

#include "conv/gather.h"

#define WEIGHTS (CHANNELS_LAST ? OPERAND_A : OPERAND_B)
#define IMAGE (CHANNELS_LAST ? OPERAND_B : OPERAND_A)
#define WEIGHTS_LAYOUT ((stage_layout){FILTERS, true})
#define STEP_BYTES (FILTERS * TILE_K * AB_BYTES)
#define POSITION_BLOCKS (POSITIONS / 8)

/* A mask has a bit for each tap of each axis. An element counts as 0 if its tap's bits meet its window's. */
#define BEYOND_DEPTH 0x80000000u

typedef struct {
    uint offset;
    uint outside; /* the taps that lie in the padding, and BEYOND_DEPTH */
} window;

/* Each vector of the tables has the four values of k that one lane holds of a fragment. */
typedef struct {
    uchar weights[STEPS][STEP_BYTES];
    uchar staging[WARPS * STAGING_BLOCKS * STAGING_BLOCK_BYTES];
    uint4 tap_offsets[STEPS * TILE_K / 4], tap_bits[STEPS * TILE_K / 4];
} local_memory;

INLINE uint stage_offset(const int operand, uint line, uint position)
{
    return local_offset(WEIGHTS_LAYOUT, line, position);
}

INLINE int line_bytes(const int operand)
{
    return TILE_K * AB_BYTES;
}

INLINE void stage_weights(local local_memory *memory, global const ab_t *weights, const tb_gemm_operands *o,
                          const work_unit *unit)
{
    gather from;
    open_gather(WEIGHTS, weights, o, unit, &from);
    FOR_NO_UNROLL (uint k = 0; k < (uint)o->k; k += TILE_K)
        gather_portion(WEIGHTS, &from, k, shared_address(memory->weights[k / TILE_K]), true, (uint)o->k - k,
                       true, 0, 1);
    cp_async_commit();
}

INLINE void stage_taps(local local_memory *memory, const conv_view *view, uint depth)
{
    FOR_NO_UNROLL (uint slot = get_local_id(0); slot < STEPS * TILE_K; slot += THREADS) {
        const uint k = slot / 16 * 16 + slot / 4 % 4 * 2 + slot / 2 % 2 * 8 + slot % 2;
        index_t taps[3];
        split_depth(view, k, taps);
        uint bits = 0;
        FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
            bits = bits << (uint)view->taps[a].count.value | 1u << taps[a];
        ((local uint *)memory->tap_bits)[slot] = k < depth ? bits : BEYOND_DEPTH;
        ((local uint *)memory->tap_offsets)[slot] = inner_point(view, IMAGE, k).offset;
    }
}

INLINE window locate_window(const conv_view *view, index_t position)
{
    const point p = outer_point(view, IMAGE, position);
    uint outside = 0;
    FOR_UNROLLED (int a = 2; a >= FIRST_AXIS; a--)
        FOR_NO_UNROLL (index_t tap = view->taps[a].count.value; tap-- > 0;)
            outside =
                2 * outside + (p.at[a] + tap * view->taps[a].step >= (index_t)view->conv->axes[a].input);
    return (window){p.offset, outside | BEYOND_DEPTH};
}

/* A lane needs the window of one position in each block of 8. Each lane locates others, and they exchange
 * them. */
INLINE void locate_windows(const conv_view *view, index_t first, index_t count, window *windows)
{
    const uint lane = get_local_id(0) % 32;
    window own;
    FOR_UNROLLED (int block = 0; block < POSITION_BLOCKS; block++) {
        if (block % 4 == 0)
            own = locate_window(view, min(first + 8 * block + lane, count - 1));
        windows[block].offset = shuffle_from(own.offset, block % 4 * 8 + lane / 4);
        windows[block].outside = shuffle_from(own.outside, block % 4 * 8 + lane / 4);
    }
}

/* Starts the loads for the fragments of the 16 values of k from `k` on. */
INLINE void load_windows(local const local_memory *memory, global const ab_t *image, const window *windows,
                         uint k, uint to[POSITION_BLOCKS][4])
{
    const uint vector = k / 4 + get_local_id(0) % 4;
    uint offsets[4], bits[4];
    LOAD_VECTOR(local, uint, (local const uint *)(memory->tap_offsets + vector), 4, offsets);
    LOAD_VECTOR(local, uint, (local const uint *)(memory->tap_bits + vector), 4, bits);
    FOR_UNROLLED (int e = 0; e < 4; e++)
        FOR_UNROLLED (int block = 0; block < POSITION_BLOCKS; block++)
            to[block][e] = load_16_bits(element_at(image, windows[block].offset + offsets[e], AB_BYTES),
                                        !(windows[block].outside & bits[e]));
}

INLINE void multiply_windows(local const uchar *weights, const int k_index, uint loaded[POSITION_BLOCKS][4],
                             warp_sums sums)
{
    fragments f;
    fragment(*filters)[K_PARTS] = CHANNELS_LAST ? f.a : f.b, (*windows)[K_PARTS] = CHANNELS_LAST ? f.b : f.a;
    load_fragments(WEIGHTS_LAYOUT, CHANNELS_LAST, weights, 0, FILTERS / 8, k_index, filters);
    FOR_UNROLLED (int block = 0; block < POSITION_BLOCKS; block++)
        FOR_UNROLLED (int part = 0; part < K_PARTS; part++)
            windows[block][part] = loaded[block][2 * part] + (loaded[block][2 * part + 1] << 16);
    multiply_fragments(&f, sums);
}

INLINE void multiply_tile(local const local_memory *memory, global const ab_t *image, const window *windows,
                          uint depth, warp_sums sums)
{
    uint loaded[2][POSITION_BLOCKS][4];
    uint k = 0;
    FOR_NO_UNROLL (; k + MMA_K < depth; k += TILE_K) {
        FOR_UNROLLED (int part = 0; part < 2; part++)
            load_windows(memory, image, windows, k + part * MMA_K, loaded[part]);
        FOR_UNROLLED (int part = 0; part < 2; part++)
            multiply_windows(memory->weights[k / TILE_K], part * MMA_K, loaded[part], sums);
    }
    if (k < depth) {
        load_windows(memory, image, windows, k, loaded[0]);
        multiply_windows(memory->weights[k / TILE_K], 0, loaded[0], sums);
    }
}

/* A work-group keeps to one tile of one group's filters. The launch has equally many for each of those. */
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(GEMM_PARAMETERS(tb_gemm_schedule))
{
    local local_memory memory __attribute__((aligned(128)));
    const uint filter_tiles = CHANNELS_LAST ? schedule.tiles_m : schedule.tiles_n;
    const uint all_filter_tiles = filter_tiles * (uint)operands.batch, group = get_group_id(0);
    const uint filter = group % filter_tiles * FILTERS;
    const index_t positions = CHANNELS_LAST ? operands.n : operands.m;
    work_unit unit = {group % all_filter_tiles / filter_tiles, filter, filter};
    const conv_view view = open_view(&operands, unit.product);
    global const ab_t *image = (CHANNELS_LAST ? b : a) + operand_start(&view, IMAGE);
    stage_taps(&memory, &view, operands.k);
    stage_weights(&memory, CHANNELS_LAST ? a : b, &operands, &unit);
    CP_ASYNC_WAIT(0);
    barrier(CLK_LOCAL_MEM_FENCE);

    const index_t leap = (uint)get_num_groups(0) / all_filter_tiles * TILE_POSITIONS;
    FOR_NO_UNROLL (index_t first = group / all_filter_tiles * TILE_POSITIONS; first < positions;
                   first += leap) {
        window windows[POSITION_BLOCKS];
        warp_sums sums = {{{{0}}}};
        locate_windows(&view, first + (CHANNELS_LAST ? warp_column() : warp_row()), positions, windows);
        multiply_tile(&memory, image, windows, operands.k, sums);
        unit.row = CHANNELS_LAST ? filter : first;
        unit.column = CHANNELS_LAST ? first : filter;
        const output out = tile_output(EPILOGUE_BUFFERS, &operands, &unit);
        store_warp(&out, &unit, 0, sums, memory.staging);
    }
}
