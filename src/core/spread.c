#include "core/spread.h"

#include <math.h>

enum { CLASS_TRIES = 200, SHAPE_TRIES = 50 };

/* Below this, every config takes the time of a launch. */
static const double LEAST_FLOPS = 1e5;

/* The bytes bound the time to fill the operands. */
tb_shape_limits tb_usual_shape_limits(const tb_type *type)
{
    return (tb_shape_limits){tb_type_is_widened(type) ? 200e9 : 30e9, 384e6};
}

static const tb_shape_class *draw_class(tb_random *random, const tb_spread *spread)
{
    const tb_shape_class *shapes = spread->classes;
    for (uint64_t point = tb_random_below(random, 100); point >= shapes->percent; shapes++)
        point -= shapes->percent;
    return shapes;
}

/* A round size has one to four significant bits, like 4096, 768, 1280 and 14336, or is a multiple of 8. */
static uint64_t draw_size(tb_random *random, const tb_field_range *range, const tb_shape_class *shapes)
{
    double least = (double)range->least;
    double size = least * pow((double)range->most / least, tb_random_unit(random));
    if (tb_random_unit(random) < shapes->ragged)
        return (uint64_t)round(size);
    if (shapes->unit)
        return (uint64_t)(round(size / shapes->unit) * shapes->unit);
    uint64_t bits = tb_random_below(random, 5);
    double unit = bits ? exp2(floor(log2(size)) + 1 - (double)bits) : 8;
    unit = size < 8 ? fmax(bits ? unit : 1, 1) : fmax(unit, 8);
    return (uint64_t)(round(size / unit) * unit);
}

void tb_draw_ranges(tb_random *random, const tb_shape_class *shapes, tb_problem *problem)
{
    for (const tb_field_range *r = shapes->ranges; r < shapes->ranges + TB_MAX_RANGES && r->field; r++)
        if (r->least == r->most)
            problem->field[r->field] = r->least;
        else if (problem->op->fields[r->field].role == TB_FIELD_SIZE)
            problem->field[r->field] = draw_size(random, r, shapes);
        else
            problem->field[r->field] = r->least + tb_random_below(random, r->most - r->least + 1);
}

static bool is_within(const tb_problem *problem, const tb_shape_class *shapes, tb_shape_limits limits)
{
    double flops = problem->op->flops(problem), bytes = problem->op->bytes(problem);
    if (shapes->is_large)
        return flops >= limits.flops / 2 && flops <= 8 * limits.flops && bytes <= 2 * limits.bytes;
    return (flops == 0 || flops >= LEAST_FLOPS) && flops <= limits.flops && bytes <= limits.bytes;
}

/* Under low limits some classes have no shape at all, so a class is given up after a while. */
const char *tb_draw_shape(tb_random *random, const tb_op *op, clblas_type type, tb_shape_limits limits,
                          tb_problem *problem)
{
    for (int i = 0; i < CLASS_TRIES; i++) {
        const tb_shape_class *shapes = draw_class(random, op->spread);
        for (int attempt = 0; attempt < SHAPE_TRIES; attempt++) {
            tb_problem_init(problem, op);
            problem->field[TB_PRECISION] = type;
            (op->spread->draw ? op->spread->draw : tb_draw_ranges)(random, shapes, problem);
            if (!tb_problem_complete(problem) && is_within(problem, shapes, limits))
                return shapes->name;
        }
    }
    return NULL;
}
