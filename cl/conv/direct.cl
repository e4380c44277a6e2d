/* Direct convolution of depthwise and small-group layers on a GPU: the forward and data passes.
 *
 * A work-item sums a tile of TILE_H x TILE_W positions for a block of channels. It loads the tile's patch of
 * the source once, a row at a time, and adds each row to all the tile's rows that it reaches. Neighbours'
 * patches overlap, which the cache absorbs.
 *
 *            patch                 tile
 *        . . . . . .
 *        . . . . . .     3 x 3    x x x x
 *        . . . . . .     ---->    x x x x
 *        . . . . . .
 *
 * With channels first, adjacent work-items have adjacent tiles, and read the same weights. With channels last
 * they have adjacent blocks, whose weights lie far apart. So the work-group first transposes the weights of
 * its chunk of channels into local memory. */
#include "conv/direct/tile.h"
#include "gemm/activation.h"

#define WEIGHT_VECTOR MIN(TARGET_CHANNELS, MAX_VECTOR_BYTES / ACC_BYTES)
/* The padding spreads the transposing stores over the banks. */
#define STAGING_PITCH (CHUNK + WEIGHT_VECTOR)
#define CHANNEL_WEIGHTS (WINDOW_TAPS * SOURCES)
#define CHUNK_WEIGHTS (CHUNK * CHANNEL_WEIGHTS)
#define STAGED_AT_ONCE MIN(CEIL_DIV(CHUNK_WEIGHTS, GROUP_SIZE), 16)

typedef struct {
    coordinates tile;
    index_t chunk_start; /* channels last: the work-group's first target channel */
    int is_idle;
} work;

INLINE work locate_work(const tb_conv_operands *conv, const tb_direct_schedule *s)
{
    work w = {.chunk_start = 0};
    index_t flat = get_group_id(0), block;
    if (CHANNELS_LAST) {
        index_t first_block = pop_coordinate(&flat, s->chunks) * (index_t)s->chunk_blocks.value;
        index_t tile = get_local_id(0);
        block = first_block + pop_coordinate(&tile, s->chunk_blocks);
        flat = flat * s->group_tiles + tile;
        w.chunk_start = first_block * TARGET_CHANNELS;
        w.is_idle = (tile >= s->group_tiles) | (block >= (index_t)s->blocks.value);
        w.tile = pop_tile(conv, s, &flat, TILE_H, TILE_W);
    } else {
        flat = flat * GROUP_SIZE + get_local_id(0);
        w.tile = pop_tile(conv, s, &flat, TILE_H, TILE_W);
        block = pop_coordinate(&flat, s->blocks);
        w.is_idle = false;
    }
    w.tile.channel = block * TARGET_CHANNELS;
    w.tile.image = flat;
    w.is_idle |= flat >= (index_t)conv->batch;
    return w;
}

/* The weights of one step: a window of the filter, for SOURCES channels of each group. */
typedef struct {
    const tb_conv_operands *conv;
    const tb_direct_schedule *schedule;
    global const element_t *start;
    local acc_t *staging;
    index_t source;
    uint taps, tap; /* of the whole filter, and the window's first */
} step_weights;

INLINE void stage_weights(const step_weights *f, const work *w)
{
    const tb_direct_schedule *s = f->schedule;
    index_t channels = min((index_t)s->chunk_blocks.value * TARGET_CHANNELS,
                           (index_t)s->blocks.value * TARGET_CHANNELS - w->chunk_start);
    /* The remainder tells the compiler its range. */
    const uint id = get_local_id(0) % GROUP_SIZE;
    /* All loads of a batch are unconditional, and come before its stores, so that they overlap. */
    FOR_NO_UNROLL (uint first = 0; first < CHUNK_WEIGHTS; first += STAGED_AT_ONCE * GROUP_SIZE) {
        element_t batch[STAGED_AT_ONCE];
        FOR_UNROLLED (int j = 0; j < STAGED_AT_ONCE; j++) {
            uint i = first + j * GROUP_SIZE + id, row = i % CHANNEL_WEIGHTS;
            index_t channel = w->chunk_start + min((index_t)(i / CHANNEL_WEIGHTS), channels - 1);
            batch[j] = f->start[weight_offset(f->conv, f->taps, channel, f->source + row % SOURCES,
                                              f->tap + row / SOURCES)];
        }
        FOR_UNROLLED (int j = 0; j < STAGED_AT_ONCE; j++) {
            uint i = first + j * GROUP_SIZE + id;
            if (i < CHUNK_WEIGHTS)
                f->staging[i % CHANNEL_WEIGHTS * STAGING_PITCH + i / CHANNEL_WEIGHTS] = widen(batch[j]);
        }
    }
}

INLINE void load_weights(const step_weights *f, const work *w, int tap, int source, acc_t to[TARGET_CHANNELS])
{
    if (CHANNELS_LAST) {
        local const acc_t *row =
            f->staging + (tap * SOURCES + source) * STAGING_PITCH + (uint)(w->tile.channel - w->chunk_start);
        FOR_UNROLLED (int i = 0; i < TARGET_CHANNELS; i += WEIGHT_VECTOR)
            LOAD_VECTOR(local, acc_t, row + i, WEIGHT_VECTOR, to + i);
    } else {
        const long direction = runs_backwards(f->conv) ? -1 : 1;
        FOR_UNROLLED (int i = 0; i < TARGET_CHANNELS; i++) {
            global const element_t *first =
                f->start + weight_offset(f->conv, f->taps, w->tile.channel + i, f->source, f->tap);
            to[i] = widen(first[direction * tap]);
        }
    }
}

/* Adds one row of the patch, times one row of the window, to one row of the tile. */
INLINE void add_row(const step_weights *f, const work *w, int window_row,
                    acc_t values[PATCH_W][SOURCE_CHANNELS], acc_t sums[TILE_W][TARGET_CHANNELS])
{
    FOR_UNROLLED (int i = 0; i < WINDOW_W * SOURCES; i++) {
        const int tap = i / SOURCES, source = i % SOURCES;
        acc_t weights[TARGET_CHANNELS];
        load_weights(f, w, window_row * WINDOW_W + tap, source, weights);
        FOR_UNROLLED (int x = 0; x < TILE_W; x++) {
            const int column = PATCH_INDEX(W, x, tap);
            FOR_UNROLLED (int c = 0; c < TARGET_CHANNELS; c++)
                if (column >= 0)
                    sums[x][c] = real_fma(values[column][source_channel(c, source)], weights[c], sums[x][c]);
        }
    }
}

/* Adds row i of the patch to the rows of the tile that it reaches. */
INLINE void add_patch_row(const step_weights *f, const work *w, int i, const patch_word row[PATCH_ROW_WORDS],
                          acc_t sums[TILE_H][TILE_W][TARGET_CHANNELS])
{
    acc_t values[PATCH_W][SOURCE_CHANNELS];
    widen_patch_row(row, values);
    FOR_UNROLLED (int y = 0; y < TILE_H; y++)
        if (WINDOW_ROW(i, y) >= 0 && WINDOW_ROW(i, y) < WINDOW_H)
            add_row(f, w, WINDOW_ROW(i, y), values, sums[y]);
}

INLINE void share_weights(const step_weights *f, const work *w)
{
    if (CHANNELS_LAST) {
        stage_weights(f, w);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#if UNROLL_ROWS
INLINE void add_step(global const element_t *source, const region *patch, const step_weights *f,
                     const work *w, acc_t sums[TILE_H][TILE_W][TARGET_CHANNELS])
{
    patch_word rows[PATCH_H][PATCH_ROW_WORDS];
    FOR_UNROLLED (int i = 0; i < MIN(EARLY_ROWS, PATCH_H); i++)
        load_patch_row(source, patch, i, rows[i]);
    share_weights(f, w);
    FOR_UNROLLED (int i = 0; i < PATCH_H; i++) {
        if (i + EARLY_ROWS < PATCH_H)
            load_patch_row(source, patch, i + EARLY_ROWS, rows[i + EARLY_ROWS]);
        add_patch_row(f, w, i, rows[i], sums);
    }
}
#else
/* For a large filter, whose unrolled code would not fit the instruction cache. */
INLINE void add_step(global const element_t *source, const region *patch, const step_weights *f,
                     const work *w, acc_t sums[TILE_H][TILE_W][TARGET_CHANNELS])
{
    patch_word row[PATCH_ROW_WORDS], next[PATCH_ROW_WORDS];
    load_patch_row(source, patch, 0, next);
    share_weights(f, w);
    FOR_NO_UNROLL (int i = 0; i < PATCH_H; i++) {
        FOR_UNROLLED (int j = 0; j < PATCH_ROW_WORDS; j++)
            row[j] = next[j];
        if (i + 1 < PATCH_H)
            load_patch_row(source, patch, i + 1, next);
        add_patch_row(f, w, i, row, sums);
    }
}
#endif

INLINE void store_row(global element_t *target, global const element_t *old, acc_t beta, const region *tile,
                      int y, acc_t sums[TILE_W][TARGET_CHANNELS])
{
    FOR_UNROLLED (int first = 0; first < TILE_ROW_ELEMENTS; first += TARGET_VECTOR) {
        index_t offset = element_offset(tile, TILE_ROW, y, first);
        int is_inside = is_in_tensor(tile, TILE_ROW, y, first);
        element_t vector[TARGET_VECTOR] = {0};
        if (beta != 0 && is_inside)
            LOAD_VECTOR(global, element_t, old + offset, TARGET_VECTOR, vector);
        FOR_UNROLLED (int i = 0; i < TARGET_VECTOR; i++) {
            acc_t sum = sums[column_of(TILE_ROW, first + i)][channel_of(TILE_ROW, first + i)];
            vector[i] = narrow(activate(beta != 0 ? real_fma(beta, widen(vector[i]), sum) : sum));
        }
        if (is_inside)
            STORE_VECTOR(global, element_t, vector, TARGET_VECTOR, target + offset);
    }
}

INLINE void add_bias(global const element_t *bias, acc_t sums[TILE_H][TILE_W][TARGET_CHANNELS])
{
    FOR_UNROLLED (int c = 0; c < TARGET_CHANNELS; c++) {
        acc_t value = widen(bias[c]);
        FOR_UNROLLED (int i = 0; i < TILE_H * TILE_W; i++)
            sums[i / TILE_W][i % TILE_W][c] += value;
    }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void convolve(DIRECT_PARAMETERS)
{
    local acc_t staging[CHANNELS_LAST ? CHANNEL_WEIGHTS * STAGING_PITCH : 1] __attribute__((aligned(16)));
    work w = locate_work(&conv, &schedule);
    if (!CHANNELS_LAST && w.is_idle)
        return;
    acc_t sums[TILE_H][TILE_W][TARGET_CHANNELS];
    FOR_UNROLLED (int i = 0; i < TILE_H * TILE_W; i++)
        FOR_UNROLLED (int c = 0; c < TARGET_CHANNELS; c++)
            sums[i / TILE_W][i % TILE_W][c] = 0;
    FOR_NO_UNROLL (index_t step = 0; step < (ONE_STEP ? 1 : (index_t)schedule.steps.value); step++) {
        index_t window = step, source = divide(&window, schedule.windows) * SOURCES;
        region patch = open_patch(&conv, &schedule, w.tile, window, source, w.is_idle);
        step_weights f = {&conv,
                          &schedule,
                          in_register(weights + conv.weights_offset),
                          staging,
                          source,
                          ONE_STEP ? WINDOW_TAPS : schedule.taps,
                          window * WINDOW_TAPS};
        add_step(in_register(SOURCE_START), &patch, &f, &w, sums);
        if (CHANNELS_LAST && !ONE_STEP)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (BIAS && !w.is_idle)
        add_bias(BIAS_START + w.tile.channel, sums);
    region tile = open_region(&conv, w.tile, false, TARGET_VECTOR, w.is_idle);
    global element_t *target = (global element_t *)in_register(TARGET_START);
    FOR_UNROLLED (int y = 0; y < TILE_H; y++)
        store_row(target, OLD_START, beta_of(&conv), &tile, y, sums[y]);
}
