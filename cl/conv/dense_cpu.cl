/* The forward or data pass of a dense layer on a CPU, as an implicit GEMM.
 *
 * A work-group is one work-item. It has a tile of positions, and a chunk of one group's filters, in blocks of
 * one SIMD vector. In each step it copies the tile's patch of the image for some channels, with its padding,
 * into a buffer that stays in the cache. An element of the columns is then found by adding two offsets:
 *
 *     sums(position, block) += patch[position_offset(position) + depth_offset(l)] weights(l, block)
 *
 * l runs over the step's channels and taps, in the order in which the weights lie in memory. The data pass
 * is the same sum from the output to the image (conv/direct/arguments.h), so its channels and filters change
 * places, and a stride leaves zeros between the patch's elements. */
#include "conv/direct/cpu_tile.h"

/* The patch keeps the image's layout. These are its strides. */
typedef struct {
    int channel, y, x;
} patch_strides;

typedef struct {
    const tb_conv_operands *conv;
    const tb_direct_schedule *schedule;
    tb_direct_axis rows, columns;
    patch_axis patch_rows, patch_columns;
    patch_strides strides;
    coordinates at; /* its channel is the chunk's first, counted over all groups */
    index_t group, first_filter;
    int height, width, positions; /* the last is rounded up to a multiple of SUMS */
    int blocks, step_channels, taps;
    local vector_t *weights, *sums;
    local acc_t *patch;
} work;

/* Of a patch's elements, which lie one dilation apart, only every `period`-th can meet the spaced source. The
 * axis is left with that as its spacing, and with their distance in the source as its dilation. */
INLINE patch_axis find_spaced_patch(tb_direct_axis *axis, int tile_length)
{
    const long step = axis->dilation, spacing = axis->spacing, length = tile_length - 1 + axis->filter;
    long period = 1, skipped = 0;
    while (period * step % spacing)
        period++;
    while (skipped < length && (axis->start + skipped * step) % spacing)
        skipped++;
    axis->spacing = period;
    axis->dilation = period * step / spacing;
    const tb_direct_axis met = {.source_length = axis->source_length,
                                .filter = CEIL_DIV(length - skipped, period),
                                .dilation = axis->dilation,
                                .stride = 1,
                                .spacing = 1,
                                .start = (axis->start + skipped * step) / spacing};
    const patch_axis p = find_patch(&met, 0, 1);
    return (patch_axis){length, p.count ? skipped + p.first * period : 0, p.count, p.position};
}

/* With one tap, the patch has only the elements that the stride meets. */
INLINE patch_axis find_dense_patch(tb_direct_axis *axis, index_t first, int length)
{
    axis->start += first * axis->stride;
    if (axis->filter == 1) {
        axis->dilation = axis->stride;
        axis->stride = 1;
    }
    return IS_DATA_PASS ? find_spaced_patch(axis, length) : find_patch(axis, 0, length);
}

INLINE void open_work(work *w, const tb_conv_operands *conv, const tb_direct_schedule *s,
                      local vector_t *buffer)
{
    index_t flat = get_group_id(0);
    w->conv = conv;
    w->schedule = s;
    w->first_filter = pop_coordinate(&flat, s->chunks) * s->chunk_blocks.value * LANES;
    w->blocks = min(s->blocks.value - w->first_filter / LANES, s->chunk_blocks.value);
    w->at = pop_tile_in_plane(s, &flat, s->tile_h, s->tile_w);
    if (VOLUME) {
        w->at.z = flat % axis_of(conv, DEPTH).target_length;
        flat /= axis_of(conv, DEPTH).target_length;
    }
    w->group = flat % conv->groups;
    w->at.image = flat / conv->groups;
    w->at.channel = w->group * group_targets(conv).value + w->first_filter;

    w->rows = axis_of(conv, ROWS);
    w->columns = axis_of(conv, COLUMNS);
    w->height = tile_length(&w->rows, &s->rows, w->at.y, s->tile_h);
    w->width = tile_length(&w->columns, &s->columns, w->at.x, s->tile_w);
    w->positions = CEIL_DIV(w->height * w->width, SUMS) * SUMS;
    w->patch_rows = find_dense_patch(&w->rows, w->at.y, w->height);
    w->patch_columns = find_dense_patch(&w->columns, w->at.x, w->width);

    w->taps = w->rows.filter * w->columns.filter;
    w->step_channels = CEIL_DIV(group_sources(conv).value, s->steps.value / s->windows.value);
    const int width = w->patch_columns.length, channels = w->step_channels;
    w->strides = CHANNELS_LAST ? (patch_strides){1, width * channels, channels}
                               : (patch_strides){w->patch_rows.length * width, width, 1};
    w->weights = buffer;
    w->sums = w->weights + w->taps * channels;
    w->patch = (local acc_t *)(w->sums + w->blocks * w->positions);
    clear((local vector_t *)w->patch, CEIL_DIV(w->patch_rows.length * width * channels, LANES));
}

/* The positions that only fill the last run read the first one's elements. */
INLINE void list_positions(const work *w, int offsets[TB_DENSE_POSITIONS])
{
    int i = 0;
    for (int y = 0; y < w->height; y++)
        for (int x = 0; x < w->width; x++)
            offsets[i++] = y * w->rows.stride * w->strides.y + x * w->columns.stride * w->strides.x;
    for (; i < w->positions; i++)
        offsets[i] = 0;
}

INLINE void list_depth(const work *w, int channels, int offsets[TB_DENSE_DEPTH])
{
    for (int y = 0, tap = 0; y < w->rows.filter; y++)
        for (int x = 0; x < w->columns.filter; x++, tap++) {
            int stored_tap = runs_backwards(w->conv) ? w->taps - 1 - tap : tap;
            for (int c = 0; c < channels; c++)
                offsets[CHANNELS_LAST ? stored_tap * channels + c : c * w->taps + stored_tap] =
                    y * w->strides.y + x * w->strides.x + c * w->strides.channel;
        }
}

/* The last vector may overlap the one before. */
INLINE void copy_line(global const element_t *from, ulong step, int count, local acc_t *to, int to_step)
{
    if (step == 1 && to_step == 1 && count >= LANES)
        FOR_NO_UNROLL (int i = 0; i < count; i += LANES)
            *(local unaligned_vector *)(to + min(i, count - LANES)) =
                LOAD_WIDENED(PRECISION, LANES, unaligned_vector, from + min(i, count - LANES));
    else
        for (int i = 0; i < count; i++)
            to[i * to_step] = widen(from[i * step]);
}

/* The padding was cleared once, and is never written. */
INLINE void pack_patch(const work *w, global const element_t *image, index_t first_channel, int channels,
                       index_t z)
{
    const coordinates strides = source_strides(w->conv);
    const patch_axis rows = w->patch_rows, columns = w->patch_columns;
    const ulong row_step = w->rows.dilation * strides.y, column_step = w->columns.dilation * strides.x;
    image += offset_of((coordinates){w->at.image, w->group * group_sources(w->conv).value + first_channel, z,
                                     rows.position, columns.position},
                       strides);
    local acc_t *patch = w->patch + rows.first * w->strides.y + columns.first * w->strides.x;
    const int row_pitch = w->rows.spacing * w->strides.y, spacing = w->columns.spacing;
    /* With channels last, a step that has all of a pixel's channels copies whole rows. */
    const int pixels =
        column_step == channels * strides.channel && channels == w->step_channels && spacing == 1
            ? columns.count
            : 1;
    if (CHANNELS_LAST)
        for (int y = 0; y < rows.count; y++)
            for (int x = 0; x < columns.count; x += pixels)
                copy_line(image + y * row_step + x * column_step, strides.channel, pixels * channels,
                          patch + y * row_pitch + x * spacing * w->strides.x, 1);
    else
        for (int c = 0; c < channels; c++)
            for (int y = 0; y < rows.count; y++)
                copy_line(image + c * strides.channel + y * row_step, column_step, columns.count,
                          patch + c * w->strides.channel + y * row_pitch, spacing);
}

/* A block's filters, which lie `stride` apart. */
INLINE void set_lanes(const work *w, int block, ulong stride, lane_channels *lanes)
{
    lanes->count = min(group_targets(w->conv).value - w->first_filter - block * LANES, (ulong)LANES);
    for (int lane = 0; lane < LANES; lane++)
        lanes->offsets[lane] = (block * LANES + min(lane, lanes->count - 1)) * stride;
    finish_lanes(lanes);
}

INLINE void pack_weights(const work *w, global const element_t *weights, int block, index_t first_channel,
                         int channels, index_t depth_tap)
{
    const ulong all_channels = w->conv->channels.value, all_taps = w->schedule->taps;
    const uint first_tap = depth_tap * w->taps + (runs_backwards(w->conv) ? w->taps - 1 : 0);
    weights += weight_offset(w->conv, all_taps, w->at.channel, first_channel, first_tap);
    const ulong filter_stride = all_channels * all_taps, channel_stride = CHANNELS_LAST ? 1 : all_taps;
    const ulong source_stride = IS_DATA_PASS ? filter_stride : channel_stride;
    lane_channels lanes;
    set_lanes(w, block, IS_DATA_PASS ? channel_stride : filter_stride, &lanes);
    int lines = CHANNELS_LAST ? w->taps : channels, length = CHANNELS_LAST ? channels : w->taps;
    const ulong pitch = CHANNELS_LAST ? all_channels : source_stride,
                step = CHANNELS_LAST ? source_stride : 1;
    if (length * step == pitch) {
        length *= lines;
        lines = 1;
    }
    for (int i = 0; i < lines; i++)
        pack_row(weights + i * pitch, step, length, &lanes, w->weights + i * length, 1);
}

INLINE void add_run(const work *w, const int positions[SUMS], const int *depth_offsets, int depth,
                    local vector_t *to)
{
    vector_t sums[SUMS];
    local const acc_t *starts[SUMS];
    FOR_UNROLLED (int i = 0; i < SUMS; i++) {
        sums[i] = to[i];
        starts[i] = w->patch + positions[i];
    }
    local const vector_t *weights = w->weights;
    FOR_UNROLLED_BY (4, long l = 0; l < depth; l++)
        FOR_UNROLLED (int i = 0; i < SUMS; i++)
            sums[i] = vector_fma(starts[i][depth_offsets[l]], weights[l], sums[i]);
    FOR_UNROLLED (int i = 0; i < SUMS; i++)
        to[i] = sums[i];
}

INLINE void start_sums(const work *w, global const element_t *bias)
{
    for (int block = 0; block < w->blocks; block++) {
        vector_t start = 0;
        for (int i = 0;
             BIAS && i < LANES && w->first_filter + block * LANES + i < group_targets(w->conv).value; i++)
            ((acc_t *)&start)[i] = widen(bias[w->at.channel + block * LANES + i]);
        for (int i = 0; i < w->positions; i++)
            w->sums[block * w->positions + i] = start;
    }
}

INLINE void store_sums(const work *w, acc_t beta, global const element_t *old, global element_t *output)
{
    const coordinates strides = target_strides(w->conv);
    for (int block = 0; block < w->blocks; block++) {
        lane_channels lanes;
        set_lanes(w, block, strides.channel, &lanes);
        for (int y = 0; y < w->height; y++) {
            index_t offset = offset_of(w->at, strides) + y * w->schedule->rows.dilation.value * strides.y;
            unpack_row(w->sums + block * w->positions + y * w->width, w->width, &lanes, beta, old + offset,
                       output + offset, w->schedule->columns.dilation.value * strides.x);
        }
    }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void convolve(DIRECT_PARAMETERS)
{
    local vector_t buffer[BUFFER_KB * 1024 / VECTOR_BYTES];
    int positions[TB_DENSE_POSITIONS], depth_offsets[TB_DENSE_DEPTH], listed_channels = 0;
    work w;
    open_work(&w, &conv, &schedule, buffer);
    list_positions(&w, positions);
    start_sums(&w, BIAS_START);
    const tb_direct_axis depth = axis_of(&conv, DEPTH);
    for (index_t step = 0; step < schedule.steps.value; step++) {
        index_t depth_tap = step, first_channel = divide(&depth_tap, schedule.windows) * w.step_channels;
        index_t z = w.at.z * depth.stride + depth_tap * depth.dilation + depth.start;
        int channels = min(group_sources(&conv).value - first_channel, (ulong)w.step_channels);
        if (VOLUME && (z % depth.spacing || z / depth.spacing >= depth.source_length))
            continue;
        if (channels != listed_channels)
            list_depth(&w, listed_channels = channels, depth_offsets);
        pack_patch(&w, SOURCE_START, first_channel, channels, z / depth.spacing);
        for (int block = 0; block < w.blocks; block++) {
            pack_weights(&w, weights + conv.weights_offset, block, first_channel, channels, depth_tap);
            for (int i = 0; i < w.positions; i += SUMS)
                add_run(&w, positions + i, depth_offsets, channels * w.taps,
                        w.sums + block * w.positions + i);
        }
    }
    store_sums(&w, beta_of(&conv), OLD_START, TARGET_START);
}
