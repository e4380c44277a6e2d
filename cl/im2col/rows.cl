/* im2col for CPUs. A work-group is one work-item, and fills blocks of the columns that are rows of the image:
 *
 *                              rows of a block          cells of a row
 *     channels first           output rows              output columns
 *     channels last            filter rows              filter columns x channels, where those are adjacent
 *                              or filter columns        channels
 *
 * A row moves in whole vectors. The first and the last are masked for the padding, and the last steps back to
 * end with the row. A row shorter than a vector spills into memory that this work-item writes afterwards. */
#include "im2col/common.h"
#include "lanes.h"

/* Of `count` places, those from `least` to before `end` lie in the image. */
typedef struct {
    long count, least, end;
    long first, step; /* the image's offset for place 0, and from one place to the next */
} range;

typedef struct {
    range cells;
#if HAS_LANES
    lanes head, tail;
    long starts; /* rows that start below this in the image, from 0, can be read in vectors */
#endif
} row_shape;

/* How many places from 0 on have start + place step < bound, for a step above 0. */
INLINE long places_below(long bound, long start, long step, long count)
{
    long room = max(bound - start, 0L);
    return min(step == 1 ? room : step == 2 ? (room + 1) >> 1 : (room + step - 1) / step, count);
}

INLINE range range_of(long count, long start, long step, long extent, long stride)
{
    long from = step < 0 ? extent - 1 - start : start, pace = step < 0 ? -step : step;
    return (range){count, places_below(0, from, pace, count), places_below(extent, from, pace, count),
                   start * stride, step * stride};
}

INLINE long signed_index(index wrapped)
{
    return WIDE ? (long)wrapped : (int)wrapped;
}

/* The output positions of an axis, at one tap. */
INLINE range outputs_at(operands_view o, schedule_view s, int a, index tap)
{
    return range_of(s->axes[a].output.value, signed_index(window_start(o, s, a, 0) + tap * tap_step(o, s, a)),
                    s->axes[a].stride.value, s->axes[a].input.value, o->image_strides[a]);
}

/* The taps of an axis, at one output position. */
INLINE range taps_at(operands_view o, schedule_view s, int a, index output)
{
    return range_of(s->axes[a].filter.value, signed_index(window_start(o, s, a, output)),
                    signed_index(tap_step(o, s, a)), s->axes[a].input.value, o->image_strides[a]);
}

INLINE bool has(range r, long place)
{
    return place >= r.least && place < r.end;
}

#if HAS_LANES
INLINE lanes mask_from(range cells, long place)
{
    split_lanes numbers;
    UNROLL
    for (int i = 0; i < LANES; i++)
        numbers.each[i] = i;
    cell least = clamp(cells.least - place, 0L, (long)LANES), end = clamp(cells.end - place, 0L, (long)LANES);
    return (numbers.all >= least & numbers.all < end) ? ~(lanes)0 : (lanes)0;
}

INLINE lanes load_cells(global const cell *row, long place, long step)
{
    if (step == 1)
        return load_lanes(row + place);
    return (lanes)(load_lanes(row + 2 * place).even, load_lanes(row + 2 * place + LANES).even);
}

INLINE void copy_vectors(global const cell *row, const row_shape *shape, long step, global cell *to)
{
    long last = shape->cells.count - LANES;
    store_lanes(load_cells(row, 0, step) & shape->head, to);
    if (last <= 0)
        return;
    NO_UNROLL
    for (long place = LANES; place < last; place += LANES)
        store_lanes(load_cells(row, place, step), to + place);
    store_lanes(load_cells(row, last, step) & shape->tail, to + last);
}
#endif

INLINE row_shape shape_of(operands_view o, range cells)
{
    row_shape shape = {cells};
#if HAS_LANES
    bool is_simple =
        (cells.step == 1 || cells.step == 2) && cells.least <= LANES && cells.end + LANES >= cells.count;
    shape.head = mask_from(cells, 0);
    shape.tail = mask_from(cells, cells.count - LANES);
    shape.starts =
        is_simple ? max((long)o->image_span - max(cells.count, (long)LANES) * cells.step + 1, 0L) : 0;
#endif
    return shape;
}

/* `start` is in the image, or anything if the row lies in the padding. Memory before `own_end` is ours. */
INLINE void fill_row(global const cell *image, long start, bool is_inside, const row_shape *shape,
                     global cell *to, global const cell *own_end)
{
    range cells = shape->cells;
#if HAS_LANES
    if (own_end - to >= LANES) {
        if (is_inside && (ulong)start < (ulong)shape->starts) {
            if (cells.step == 1)
                copy_vectors(image + start, shape, 1, to);
            else
                copy_vectors(image + start, shape, 2, to);
            return;
        }
        if (!is_inside && cells.count <= 2 * LANES) {
            store_lanes(0, to);
            store_lanes(0, to + max(cells.count - LANES, 0L));
            return;
        }
    }
#endif
    long least = is_inside ? min(cells.least, cells.end) : 0, end = is_inside ? cells.end : 0;
    for (long i = 0; i < least; i++)
        to[i] = 0;
    for (long i = least; i < end; i++)
        to[i] = image[start + i * cells.step];
    for (long i = end; i < cells.count; i++)
        to[i] = 0;
}

/* Returns where the next block starts. */
INLINE global cell *fill_block(global const cell *image, long start, bool is_inside, range rows,
                               const row_shape *shape, global cell *to, global const cell *own_end)
{
    start += rows.first + shape->cells.first;
    NO_UNROLL
    for (long row = 0; row < rows.count; row++, start += rows.step, to += shape->cells.count)
        fill_row(image, start, is_inside && has(rows, row), shape, to, own_end);
    return to;
}

#define ONE_LAYER ((range){1, 0, 1, 0, 0})

#if CHANNELS_LAST
/* A line is one row of output positions in one unit. */
INLINE void fill_line(operands_view o, schedule_view s, global const cell *image, global cell *columns,
                      index line, index end)
{
    index row = peel(&line, s->axes[1].output), layer = VOLUME ? peel(&line, s->axes[0].output) : 0;
    unit_start unit = locate_unit(o, s, line);
    long channels = s->channels.value, width = s->axes[2].output.value, length = s->taps * channels;
    range layers = VOLUME ? taps_at(o, s, 0, layer) : ONE_LAYER, rows = taps_at(o, s, 1, row);
    bool is_joined = o->image_channel == 1 && tap_step(o, s, 2) == 1 && o->image_strides[2] == channels;
    global cell *first =
        columns + unit.columns + (layer * s->axes[1].output.value + row) * width * o->columns_ld;
    for (long x = 0; x < width; x++) {
        range taps = taps_at(o, s, 2, x);
        range joined = {taps.count * channels, taps.least * channels, taps.end * channels, taps.first, 1};
        row_shape shape =
            shape_of(o, is_joined ? joined : (range){channels, 0, channels, 0, o->image_channel});
        global cell *to = first + x * o->columns_ld;
        global const cell *own_end = o->columns_ld == length ? first + width * length : to + length;
        for (long z = 0; z < layers.count; z++)
            for (long y = 0; y < (is_joined ? 1 : rows.count); y++) {
                long start = unit.image - o->image_offset + layers.first + z * layers.step;
                start += is_joined ? 0 : rows.first + y * rows.step;
                to = fill_block(image + o->image_offset, start, has(layers, z) && (is_joined || has(rows, y)),
                                is_joined ? rows : taps, &shape, to, own_end);
            }
    }
}
#else
/* A line is one tap of a set of units: enough small planes to pay for working out the tap's ranges. */
INLINE void fill_line(operands_view o, schedule_view s, global const cell *image, global cell *columns,
                      index line, index end)
{
    index set = line, at[3];
    FOR_EACH_AXIS (a) {
        at[a] = peel(&set, s->axes[a].filter);
    }
    index tap = line - set * (index)s->taps, first_unit = set * (index)s->of.rows.set_units;
    range layers = VOLUME ? outputs_at(o, s, 0, at[0]) : ONE_LAYER, rows = outputs_at(o, s, 1, at[1]);
    row_shape shape = shape_of(o, outputs_at(o, s, 2, at[2]));
    ulong own_lines = o->columns_ld == s->pixels ? min(end - line, (index)s->taps - tap) : 1;
    for (index u = first_unit; u < min(first_unit + s->of.rows.set_units, s->units); u++) {
        unit_start unit = locate_unit(o, s, u);
        global cell *to = columns + unit.columns + tap * o->columns_ld;
        global const cell *own_end = to + own_lines * s->pixels;
        for (long z = 0; z < layers.count; z++)
            to = fill_block(image + o->image_offset,
                            unit.image - o->image_offset + layers.first + z * layers.step, has(layers, z),
                            rows, &shape, to, own_end);
    }
}
#endif

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void im2col(IM2COL_PARAMETERS)
{
    ulong first = get_group_id(0) * schedule.of.rows.lines_per_piece;
    index end = min(first + schedule.of.rows.lines_per_piece, schedule.of.rows.lines);
    for (index line = first; line < end; line++)
        fill_line(&operands, &schedule, image, columns, line, end);
}
