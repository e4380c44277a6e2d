/* col2im. A work-item owns one place of the image in UNITS units (with channels last, a vector of channels
 * there) and adds up what the columns hold for it, always in the same order, so it needs no atomics.
 *
 * With a stride, only every `period`-th tap of an axis can meet the place, each `hop` output positions before
 * the last. The work-item finds the first such tap and steps from there:
 *
 *     stride 2, 5 taps, i + pad = 6:    tap 0 at output 3,  tap 2 at output 2,  tap 4 at output 1 */
#include "im2col/sums.h"

#define VECTOR (ALIGN / ELEMENT_BYTES) /* 1 with channels first */

INLINE void add_steps(schedule_view s, global const cell *from[UNITS], const meetings *first, walk *steps,
                      index done, number sums[UNITS][VECTOR])
{
    cell values[TAPS][UNITS][VECTOR];
    UNROLL
    for (int t = 0; t < TAPS; t++) {
        bool meets = (t == 0 || done + t < (index)s->of.gather.steps) && is_meeting(s, first, steps);
        index offset = first->offset + walk_offset(steps);
        UNROLL
        for (int u = 0; u < UNITS; u++)
            read_or_zero(cell_at(from[u], offset), meets, VECTOR, values[t][u]);
        walk_on(s, steps);
    }
    UNROLL
    for (int i = 0; i < TAPS * UNITS * VECTOR; i++)
        sums[i / VECTOR % UNITS][i % VECTOR] +=
            number_of(values[i / VECTOR / UNITS][i / VECTOR % UNITS][i % VECTOR]);
}

INLINE void finish(global cell *to, const number sums[VECTOR], real beta)
{
    cell values[VECTOR];
    read_or_zero(to, beta != 0, VECTOR, values);
    UNROLL
    for (int i = 0; i < VECTOR; i++)
        values[i] = cell_of(sums[i] + beta * number_of(values[i]));
    WRITE_RUN(global, cell, values, VECTOR, to);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void col2im(COL2IM_PARAMETERS)
{
    operands_view o = &operands;
    schedule_view s = &schedule;
    index item = (index)get_group_id(0) * GROUP_SIZE + (uint)get_local_id(0);
    if (item >= (index)s->items)
        return;
    index channel = CHANNELS_LAST ? peel(&item, s->of.gather.lanes) * VECTOR : 0;
    index at[3], place = channel * (index)o->image_channel;
    FOR_EACH_AXIS (a) {
        at[a] = peel(&item, s->axes[a].input);
        place += at[a] * (index)o->image_strides[a];
    }
    meetings first = first_meetings(o, s, at);
    first.offset += channel;

    global const cell *from[UNITS];
    ulong image_starts[UNITS];
    index units = (index)s->units - item * UNITS;
    number sums[UNITS][VECTOR];
    UNROLL
    for (int u = 0; u < UNITS; u++) {
        unit_start start = locate_unit(o, s, item * UNITS + (u < units ? u : 0));
        from[u] = columns + start.columns;
        image_starts[u] = start.image;
        UNROLL
        for (int i = 0; i < VECTOR; i++)
            sums[u][i] = 0;
    }
    walk steps = start_walk(o, s);
    NO_UNROLL
    for (index done = 0; done < (index)s->of.gather.steps; done += TAPS)
        add_steps(s, from, &first, &steps, done, sums);
    UNROLL
    for (int u = 0; u < UNITS; u++)
        if (u == 0 || u < units)
            finish(image + image_starts[u] + place, sums[u], real_beta(o));
}
