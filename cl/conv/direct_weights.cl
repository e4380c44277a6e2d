/* The weights pass of depthwise and small-group layers on a GPU.
 *
 * A work-item keeps a sum for each weight of one window and one block of channels. It goes through tiles of
 * the output, and multiplies each with its patch of the image, which it loads as direct.cl does. The
 * work-group then adds its work-items' sums, in a tree. */
#include "conv/direct/tile.h"

#include "conv/direct/slices.h"

/* They are numbered [tap][source][target channel]. */
#define SUMS (WINDOW_TAPS * SOURCES * TARGET_CHANNELS)
#define SUMS_AT_ONCE MIN(SUMS, TB_DIRECT_TREE_BYTES / ACC_BYTES / GROUP_SIZE)

INLINE void load_tile_row(global const element_t *target, const region *tile, int y,
                          acc_t values[TILE_W][TARGET_CHANNELS])
{
    FOR_UNROLLED (int first = 0; first < TILE_ROW_ELEMENTS; first += TARGET_VECTOR) {
        /* What lies outside is never used, so any element will do for it. */
        index_t offset =
            is_in_tensor(tile, TILE_ROW, y, first) ? element_offset(tile, TILE_ROW, y, first) : 0;
        element_t vector[TARGET_VECTOR];
        LOAD_VECTOR(global, element_t, target + offset, TARGET_VECTOR, vector);
        FOR_UNROLLED (int i = 0; i < TARGET_VECTOR; i++)
            values[column_of(TILE_ROW, first + i)][channel_of(TILE_ROW, first + i)] = widen(vector[i]);
    }
}

/* Adds one row of the patch, times one row of the tile, to one row of the window. Positions outside the
 * output are skipped, because a zero in their place would turn an infinity in the image into NaN. */
INLINE void add_row(const region *tile, int y, acc_t values[PATCH_W][SOURCE_CHANNELS],
                    acc_t gradients[TILE_W][TARGET_CHANNELS], acc_t *sums)
{
    FOR_UNROLLED (int x = 0; x < TILE_W; x++) {
        const int vector_x = CHANNELS_LAST ? x : x - x % TARGET_VECTOR;
        if (!is_in_tensor(tile, TILE_ROW, y, element_at(TILE_ROW, vector_x, 0)))
            continue;
        FOR_UNROLLED (int i = 0; i < SUMS / WINDOW_H; i++) {
            const int c = i % TARGET_CHANNELS, source = i / TARGET_CHANNELS % SOURCES;
            const int column = PATCH_INDEX(W, x, i / TARGET_CHANNELS / SOURCES);
            sums[i] = real_fma(values[column][source_channel(c, source)], gradients[x][c], sums[i]);
        }
    }
}

INLINE void add_tile(global const element_t *source, const region *patch, global const element_t *target,
                     const region *tile, acc_t sums[SUMS])
{
    patch_word rows[PATCH_H][PATCH_ROW_WORDS];
    acc_t gradients[TILE_H][TILE_W][TARGET_CHANNELS];
    FOR_UNROLLED (int y = 0; y < TILE_H; y++)
        load_tile_row(target, tile, y, gradients[y]);
    FOR_UNROLLED (int i = 0; i < MIN(EARLY_ROWS, PATCH_H); i++)
        load_patch_row(source, patch, i, rows[i]);
    FOR_UNROLLED (int i = 0; i < PATCH_H; i++) {
        if (i + EARLY_ROWS < PATCH_H)
            load_patch_row(source, patch, i + EARLY_ROWS, rows[i + EARLY_ROWS]);
        acc_t values[PATCH_W][SOURCE_CHANNELS];
        widen_patch_row(rows[i], values);
        FOR_UNROLLED (int y = 0; y < TILE_H; y++) {
            const int window_row = WINDOW_ROW(i, y);
            if (window_row >= 0 && window_row < WINDOW_H)
                add_row(tile, y, values, gradients[y], sums + window_row * (SUMS / WINDOW_H));
        }
    }
}

/* Leaves in the first `blocks` columns of `tree` the totals over the work-group's `tiles`. */
INLINE void add_columns(local acc_t tree[SUMS_AT_ONCE][GROUP_SIZE], uint blocks, uint tiles)
{
    uint id = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (; tiles > 1; tiles = (tiles + 1) / 2) {
        if (id < tiles / 2 * blocks)
            FOR_UNROLLED (int i = 0; i < SUMS_AT_ONCE; i++)
                tree[i][id] += tree[i][id + (tiles + 1) / 2 * blocks];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void correlate(DIRECT_PARAMETERS)
{
    local acc_t tree[SUMS_AT_ONCE][GROUP_SIZE];

    const uint blocks = schedule.chunk_blocks.value, tiles = schedule.group_tiles;
    index_t slice = get_group_id(0), own_tile = get_local_id(0);
    index_t first_block = pop_coordinate(&slice, schedule.chunks) * blocks;
    index_t window = pop_coordinate(&slice, schedule.steps),
            source = divide(&window, schedule.windows) * SOURCES;
    index_t block = first_block + pop_coordinate(&own_tile, schedule.chunk_blocks);
    index_t end = own_tile < tiles && block < (index_t)schedule.blocks.value ? schedule.tiles : 0;

    acc_t sums[SUMS];
    FOR_UNROLLED (int i = 0; i < SUMS; i++)
        sums[i] = 0;
    FOR_NO_UNROLL (index_t i = slice * tiles + own_tile; i < end; i += (index_t)schedule.slices * tiles) {
        index_t flat = i;
        coordinates at = pop_tile(&conv, &schedule, &flat, TILE_H, TILE_W);
        at.image = flat;
        at.channel = block * TARGET_CHANNELS;
        region patch = open_patch(&conv, &schedule, at, window, source, false);
        region tile = open_region(&conv, at, false, TARGET_VECTOR, false);
        add_tile(in_register(SOURCE_START), &patch, in_register(TARGET_START), &tile, sums);
    }

    FOR_UNROLLED (int first = 0; first < SUMS; first += SUMS_AT_ONCE) {
        FOR_UNROLLED (int i = 0; i < SUMS_AT_ONCE; i++)
            tree[i][get_local_id(0)] = sums[MIN(first + i, SUMS - 1)];
        add_columns(tree, blocks, tiles);
        FOR_NO_UNROLL (uint id = get_local_id(0); id < MIN(SUMS_AT_ONCE, SUMS - first) * blocks;
                       id += GROUP_SIZE) {
            index_t column = id, row = divide(&column, schedule.chunk_blocks), i = first + row;
            index_t offset = weight_offset(
                &conv, schedule.taps, (first_block + column) * TARGET_CHANNELS + i % TARGET_CHANNELS,
                source + i / TARGET_CHANNELS % SOURCES, window * WINDOW_TAPS + i / TARGET_CHANNELS / SOURCES);
            if (first_block + column < (index_t)schedule.blocks.value)
                store_slice_sum(&conv, &schedule, weights, scratch, slice, offset, tree[row][column]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
