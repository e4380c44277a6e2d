/* Shapes that differ little, such as the lengths of an attention layer, form a group, of which only the
 * heaviest is searched. */
#ifndef TB_GROUPS_H
#define TB_GROUPS_H

#include "results/range.h"
#include "tuning/cli/shapes.h"

/* Below this, sizes must be equal for shapes to share a group: a filter's width, or a vector's one column. */
enum { TB_LEAST_VARYING_SIZE = 8 };

typedef struct {
    size_t leader; /* the shape that is searched, as an index into the list */
    size_t shape_count;
    double calls;
    double weight;          /* the number of calls of the leader that would take as long as all of these */
    tb_range range;         /* the least that holds every member */
    bool is_among_heaviest; /* one of the list's few heaviest shapes, alone in its group */
} tb_group;

/* The time of a call, from the problem's size alone. */
double tb_guess_ms(const tb_device *device, const tb_problem *problem);

/* A bit for each field that makes no difference to which config is best: the variants that no family here is
 * specialised on, and sizes that follow from the others. */
uint64_t tb_indifferent_fields(const tb_device *device, const tb_problem *problem);

/* Returns the number of groups, which are malloc'd and in the order of their first shapes. `group_of` gets
 * each shape's group. Unless `may_join`, each shape is a group of its own. */
size_t tb_group_shapes(const tb_device *device, const tb_shape *shapes, size_t count, bool may_join,
                       tb_group **groups, size_t *group_of);

#endif
