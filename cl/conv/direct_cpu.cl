/* Direct convolution of depthwise and small-group layers on a CPU, in all three passes.
 *
 * A work-group is one work-item, and the lanes of its SIMD vectors are target channels. It packs a tile's
 * patch of the source, with its padding, into a buffer that stays in the cache. The sums then need no checks,
 * and are the same for every layout, type and dilation:
 *
 *     tile(y, x) += patch(y stride + r, x stride + s) weight(r, s)
 *
 * That is one step. There is a step for each source channel of a group, and for each tap in depth. As on a
 * GPU, a tile's positions lie one dilation apart. */
#include "conv/direct/cpu_tile.h"

#define GROUP_SIZE 1

/* A tile, and the parts of the buffer. Rows of the tile have room for a multiple of SUMS positions. */
typedef struct {
    const tb_conv_operands *conv;
    const tb_direct_schedule *schedule;
    tb_direct_axis rows, columns;
    index_t first_channel;
    coordinates at;
    int height, width, pitch, taps;
    local vector_t *filter, *tile, *patch;
    lane_channels targets, sources;
} work;

INLINE void open_work(work *w, const tb_conv_operands *conv, const tb_direct_schedule *s, index_t block,
                      local vector_t *buffer)
{
    w->conv = conv;
    w->schedule = s;
    w->rows = axis_of(conv, ROWS);
    w->columns = axis_of(conv, COLUMNS);
    w->first_channel = block * LANES;
    w->pitch = CEIL_DIV((int)s->tile_w, SUMS) * SUMS;
    w->taps = w->rows.filter * w->columns.filter;
    w->filter = buffer;
    w->tile = w->filter + w->taps;
    w->patch = w->tile + s->tile_h * w->pitch;
    w->targets.count = min(conv->groups * group_targets(conv).value - w->first_channel, (ulong)LANES);
    for (int lane = 0; lane < LANES; lane++) {
        index_t channel = w->first_channel + min(lane, w->targets.count - 1);
        w->targets.offsets[lane] = channel * target_strides(conv).channel;
        w->sources.offsets[lane] = first_source(conv, channel) * source_strides(conv).channel;
    }
    finish_lanes(&w->targets);
    finish_lanes(&w->sources);
}

INLINE void go_to_tile(work *w, index_t flat)
{
    w->at = pop_tile(w->conv, w->schedule, &flat, w->schedule->tile_h, w->schedule->tile_w);
    w->at.image = flat;
    w->height = tile_length(&w->rows, &w->schedule->rows, w->at.y, w->schedule->tile_h);
    w->width = tile_length(&w->columns, &w->schedule->columns, w->at.x, w->schedule->tile_w);
}

/* A patch is packed from the top, as its rows are needed. */
typedef struct {
    patch_axis rows, columns; /* `first` and `count` of the rows tell what is still to come */
    global const element_t *from;
    ulong row_step, column_step;
    int packed_rows;
} packer;

INLINE packer open_patch(const work *w, global const element_t *source, index_t channel, index_t depth_tap)
{
    const tb_direct_axis depth = axis_of(w->conv, DEPTH);
    const coordinates strides = source_strides(w->conv);
    packer p = {find_patch(&w->rows, w->at.y, w->height), find_patch(&w->columns, w->at.x, w->width)};
    coordinates at = {w->at.image, channel, w->at.z * depth.stride + depth_tap * depth.dilation + depth.start,
                      p.rows.position, p.columns.position};
    if (!p.columns.count || (VOLUME && at.z >= depth.source_length))
        p.rows.count = 0;
    p.from = source + offset_of(at, strides);
    p.row_step = w->rows.dilation * strides.y;
    p.column_step = w->columns.dilation * strides.x;
    return p;
}

INLINE void pack_rows_before(const work *w, packer *p, int end)
{
    const int pitch = w->schedule->patch_w, spacing = IS_DATA_PASS ? w->columns.spacing : 1;
    for (; p->packed_rows < end; p->packed_rows++) {
        local vector_t *row = w->patch + p->packed_rows * pitch;
        int is_packed = p->packed_rows == p->rows.first && p->rows.count;
        int first = p->columns.first, last = first + p->columns.count;
        clear(row, is_packed && spacing == 1 ? first : pitch);
        if (!is_packed)
            continue;
        clear(row + last, spacing == 1 ? pitch - last : 0);
        pack_row(p->from, p->column_step, p->columns.count, &w->sources, row + first, spacing);
        p->from += p->row_step;
        p->rows.first += w->rows.spacing;
        p->rows.count--;
    }
}

INLINE index_t tile_row_offset(const work *w, int y)
{
    coordinates at = w->at;
    at.y += y * w->rows.dilation;
    return offset_of(at, target_strides(w->conv));
}

INLINE ulong tile_column_step(const work *w)
{
    return w->columns.dilation * target_strides(w->conv).x;
}

#if !IS_WEIGHTS_PASS
INLINE void pack_filter(const work *w, global const element_t *weights, index_t source, index_t depth_tap)
{
    const int is_reversed = runs_backwards(w->conv);
    const uint lowest_tap = depth_tap * w->taps + (is_reversed ? w->taps - 1 : 0);
    lane_channels lanes;
    for (int lane = 0; lane < LANES; lane++)
        lanes.offsets[lane] =
            weight_offset(w->conv, w->schedule->taps, w->first_channel + min(lane, w->targets.count - 1),
                          source, lowest_tap);
    lanes.is_vector = false;
    pack_row(weights, CHANNELS_LAST ? w->conv->channels.value : 1, w->taps, &lanes,
             w->filter + (is_reversed ? w->taps - 1 : 0), is_reversed ? -1 : 1);
}

/* Adds a step to SUMS adjacent positions. Neighbouring taps share their loads. */
INLINE void add_run(const work *w, local const vector_t *patch, vector_t sums[SUMS])
{
    local const vector_t *weights = w->filter, *end = weights + w->taps;
    NO_UNROLL
    do {
        FOR_UNROLLED (int i = 0; i < (SUMS - 1) * STRIDE_W + FILTER_W; i++)
            FOR_UNROLLED (int x = 0; x < SUMS; x++)
                if (i >= x * STRIDE_W && i < x * STRIDE_W + FILTER_W)
                    sums[x] = vector_fma(patch[i], weights[i - x * STRIDE_W], sums[x]);
        patch += w->schedule->patch_w;
        weights += FILTER_W;
    } while (weights < end);
}

/* The sums go from registers to the target if they can, and otherwise through the tile. */
INLINE void add_row(const work *w, int y, int is_first, int is_last, vector_t start, acc_t beta,
                    global const element_t *old, global element_t *target)
{
    local const vector_t *patch = w->patch + y * w->rows.stride * w->schedule->patch_w;
    local vector_t *tile = w->tile + y * w->pitch;
    const ulong step = tile_column_step(w);
    const int whole = CHANNELS_LAST && is_last && w->targets.is_vector ? w->width - w->width % SUMS : 0;
    for (int x = 0; x < w->width; x += SUMS) {
        vector_t sums[SUMS];
        FOR_UNROLLED (int i = 0; i < SUMS; i++)
            sums[i] = is_first ? start : tile[x + i];
        add_run(w, patch + x * STRIDE_W, sums);
        ulong at = w->targets.offsets[0] + x * step;
        if (x < whole)
            FOR_UNROLLED (int i = 0; i < SUMS; i++)
                finish_vector(sums[i], beta, old + at + i * step, target + at + i * step);
        else
            FOR_UNROLLED (int i = 0; i < SUMS; i++)
                tile[x + i] = sums[i];
    }
    if (is_last)
        unpack_row(tile + whole, w->width - whole, &w->targets, beta, old + whole * step,
                   target + whole * step, step);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void convolve(DIRECT_PARAMETERS)
{
    local vector_t buffer[BUFFER_KB * 1024 / VECTOR_BYTES];
    work w;
    index_t flat = get_group_id(0);
    open_work(&w, &conv, &schedule, pop_coordinate(&flat, schedule.blocks), buffer);
    go_to_tile(&w, flat);
    vector_t start = 0;
    for (int lane = 0; BIAS && lane < w.targets.count; lane++)
        ((acc_t *)&start)[lane] = widen(BIAS_START[w.first_channel + lane]);
    for (index_t step = 0; step < schedule.steps.value; step++) {
        index_t depth_tap = step, source = divide(&depth_tap, schedule.windows);
        pack_filter(&w, weights + conv.weights_offset, source, depth_tap);
        packer p = open_patch(&w, SOURCE_START, source, depth_tap);
        for (int y = 0; y < w.height; y++) {
            index_t offset = tile_row_offset(&w, y);
            pack_rows_before(&w, &p, y * w.rows.stride + w.rows.filter);
            add_row(&w, y, step == 0, step + 1 == schedule.steps.value, start, beta_of(&conv),
                    OLD_START + offset, TARGET_START + offset);
        }
    }
}
#else
#include "conv/direct/slices.h"

/* Adds the tile's products with the patch to SUMS of the filter's sums. */
INLINE void add_taps(const work *w, int first_tap)
{
    vector_t sums[SUMS];
    long offsets[SUMS];
    const int width = w->columns.filter;
    FOR_UNROLLED (int i = 0; i < SUMS; i++) {
        int tap = min(first_tap + i, w->taps - 1);
        offsets[i] = tap / width * w->schedule->patch_w + tap % width;
        sums[i] = 0;
    }
    for (int y = 0; y < w->height; y++) {
        local const vector_t *patch = w->patch + y * w->rows.stride * w->schedule->patch_w;
        FOR_NO_UNROLL (int x = 0; x < w->width; x++, patch += w->columns.stride)
            FOR_UNROLLED (int i = 0; i < SUMS; i++)
                sums[i] = vector_fma(patch[offsets[i]], w->tile[y * w->pitch + x], sums[i]);
    }
    FOR_UNROLLED (int i = 0; i < SUMS; i++)
        if (first_tap + i < w->taps)
            w->filter[first_tap + i] += sums[i];
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void convolve(DIRECT_PARAMETERS)
{
    local vector_t buffer[BUFFER_KB * 1024 / VECTOR_BYTES];
    work w;
    index_t slice = get_group_id(0);
    open_work(&w, &conv, &schedule, pop_coordinate(&slice, schedule.blocks), buffer);
    index_t depth_tap = pop_coordinate(&slice, schedule.steps), source = divide(&depth_tap, schedule.windows);
    clear(w.filter, w.taps);
    for (index_t i = slice; i < schedule.tiles; i += schedule.slices) {
        go_to_tile(&w, i);
        packer p = open_patch(&w, SOURCE_START, source, depth_tap);
        pack_rows_before(&w, &p, p.rows.length);
        for (int y = 0; y < w.height; y++)
            pack_row(TARGET_START + tile_row_offset(&w, y), tile_column_step(&w), w.width, &w.targets,
                     w.tile + y * w.pitch, 1);
        for (int tap = 0; tap < w.taps; tap += SUMS)
            add_taps(&w, tap);
    }
    for (int lane = 0; lane < w.targets.count; lane++)
        for (int tap = 0; tap < w.taps; tap++)
            store_slice_sum(
                &conv, &schedule, weights, scratch, slice,
                weight_offset(&conv, schedule.taps, w.first_channel + lane, source, depth_tap * w.taps + tap),
                ((local acc_t *)(w.filter + tap))[lane]);
}
#endif
