/* Permute through registers: a work-item reads all its slots of a box, then writes them. Where x and y share
 * their fastest axis both sides move in vectors. Otherwise reads are scattered, and the cache gathers them.
 */
#include "permute/box.h"

#define VECTOR (TRANSPOSES ? 1 : MIN(ALIGN_X, ALIGN_Y) / ELEMENT_BYTES)
#define SLOTS (ITEMS_FOR(VECTOR, VECTOR) / VECTOR)

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
permute(PERMUTE_PARAMETERS(tb_box_schedule))
{
    operands_view o = &operands;
    schedule_view s = &schedule;
    slot slots[SLOTS];
    find_slots(s, s->by_y, o->by_y, VECTOR, SLOTS, slots);
    NO_UNROLL
    for (uint ordinal = get_group_id(0); ordinal < s->boxes; ordinal += (uint)get_num_groups(0)) {
        box b = find_box(o, s, ordinal);
        cell values[SLOTS * VECTOR];
        read_slots(s, x, b, slots, VECTOR, SLOTS, values);
        UNROLL
        for (int i = 0; i < SLOTS; i++)
            if (exists(s, b, slots[i]))
                write_slot(o, cell_at(y + b.y, slots[i].y), VECTOR, values + i * VECTOR);
    }
}
