/* An operation's spread: the shapes that real programs call it with, as a distribution to draw from. A whole
 * device is tuned on such shapes, and judged on others. */
#ifndef TB_SPREAD_H
#define TB_SPREAD_H

#include "base/random.h"
#include "core/problem.h"

enum { TB_MAX_RANGES = 8 };

/* Both ends are included. A size is drawn log-uniformly, and any other field uniformly. */
typedef struct {
    size_t field; /* never TB_PRECISION, which ends the list */
    uint64_t least, most;
} tb_field_range;

/* Shapes of one sort, such as tall and skinny ones. Fields without a range keep their `absent` value. */
typedef struct {
    const char *name;
    unsigned percent;
    tb_field_range ranges[TB_MAX_RANGES];
    double ragged; /* the chance that a size is left as drawn, and not made round */
    double unit;   /* of a round size; 0 for few significant bits */
    bool is_large; /* from half the limit on flops to 8 times it, and up to twice the limit on bytes */
} tb_shape_class;

struct tb_spread {
    const tb_shape_class *classes; /* their percentages add up to 100 */
    size_t class_count;
    /* Optional. Takes the place of tb_draw_ranges(), where fields depend on each other. */
    void (*draw)(tb_random *random, const tb_shape_class *shapes, tb_problem *problem);
    unsigned weight; /* its claim on the time for tuning, beside other operations' */
    bool has_model;  /* its plans describe their tiling, so that a model can learn to choose among them */
};

/* A device's speed and memory decide how large a shape is worth timing. */
typedef struct {
    double flops, bytes;
} tb_shape_limits;

/* The limits for a large GPU. */
tb_shape_limits tb_usual_shape_limits(const tb_type *type);

void tb_draw_ranges(tb_random *random, const tb_shape_class *shapes, tb_problem *problem);

/* Draws a completed problem of the type, and returns the name of its class; NULL if none is within the
 * limits. */
const char *tb_draw_shape(tb_random *random, const tb_op *op, clblas_type type, tb_shape_limits limits,
                          tb_problem *problem);

#endif
