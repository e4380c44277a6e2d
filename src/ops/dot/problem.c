/* The dot operation's fields, routines and families. */
#include "ops/dot/dot.h"

#include "core/spread.h"

#include <inttypes.h>

static const tb_field fields[TB_DOT_FIELD_COUNT] = {
    TB_VECTOR_FIELDS,
    {"reduction", TB_FIELD_VARIANT, TB_REDUCE_DOT, TB_REDUCE_SEARCH, 4,
     "0: dot product, 1: norm, 2: sum, 3: index of the greatest"},
    {"conjugate", TB_FIELD_VARIANT, 0, 1, 0.1, "1: a dot product conjugates x"},
    {"absolute", TB_FIELD_VARIANT, 0, 1, 0.1, "1: a sum or a search takes absolute values"},
    {"minimum", TB_FIELD_VARIANT, 0, 1, 0.1, "1: a search finds the least"},
};

static const tb_routine routines[] = {
    {"dot", {{TB_DOT_REDUCTION, TB_REDUCE_DOT}, {TB_DOT_CONJUGATE, 0}}},
    {"dotu", {{TB_DOT_REDUCTION, TB_REDUCE_DOT}, {TB_DOT_CONJUGATE, 0}}},
    {"dotc", {{TB_DOT_REDUCTION, TB_REDUCE_DOT}, {TB_DOT_CONJUGATE, 1}}},
    {"nrm2", {{TB_DOT_REDUCTION, TB_REDUCE_NORM}}},
    {"asum", {{TB_DOT_REDUCTION, TB_REDUCE_SUM}, {TB_DOT_ABSOLUTE, 1}}},
    {"sum", {{TB_DOT_REDUCTION, TB_REDUCE_SUM}, {TB_DOT_ABSOLUTE, 0}}},
    {"iamax", {{TB_DOT_REDUCTION, TB_REDUCE_SEARCH}, {TB_DOT_ABSOLUTE, 1}, {TB_DOT_MINIMUM, 0}}},
    {"iamin", {{TB_DOT_REDUCTION, TB_REDUCE_SEARCH}, {TB_DOT_ABSOLUTE, 1}, {TB_DOT_MINIMUM, 1}}},
    {"imax", {{TB_DOT_REDUCTION, TB_REDUCE_SEARCH}, {TB_DOT_ABSOLUTE, 0}, {TB_DOT_MINIMUM, 0}}},
    {"imin", {{TB_DOT_REDUCTION, TB_REDUCE_SEARCH}, {TB_DOT_ABSOLUTE, 0}, {TB_DOT_MINIMUM, 1}}},
};

static const tb_family *const families[] = {&tb_dot_cpu, &tb_dot_stream};

const tb_type *tb_dot_result_type(const tb_problem *problem)
{
    const tb_type *type = tb_problem_type(problem);
    uint64_t reduction = problem->field[TB_DOT_REDUCTION];
    if (reduction == TB_REDUCE_SEARCH)
        return &tb_index_type;
    return reduction == TB_REDUCE_NORM || problem->field[TB_DOT_ABSOLUTE] ? type->real : type;
}

/* n may be 0, since an empty reduction still writes its result. */
static clblas_status complete(tb_problem *problem)
{
    const uint64_t *field = problem->field, reduction = field[TB_DOT_REDUCTION];
    const bool applies[TB_DOT_FIELD_COUNT] = {
        [TB_DOT_CONJUGATE] = reduction == TB_REDUCE_DOT,
        [TB_DOT_ABSOLUTE] = reduction == TB_REDUCE_SUM || reduction == TB_REDUCE_SEARCH,
        [TB_DOT_MINIMUM] = reduction == TB_REDUCE_SEARCH,
    };
    for (size_t i = TB_DOT_CONJUGATE; i < TB_DOT_FIELD_COUNT; i++)
        if (field[i] && !applies[i])
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is 1, but does not apply to %s", fields[i].name,
                           tb_problem_name(problem));
    if (reduction == TB_REDUCE_SEARCH && field[TB_VECTOR_N] > UINT64_C(1) << 32)
        return tb_fail(CLBLAS_SIZE_OVERFLOW,
                       "n is %" PRIu64 ", but must be at most 2^32, since the result is a cl_uint",
                       field[TB_VECTOR_N]);
    return CLBLAS_SUCCESS;
}

static double bytes(const tb_problem *problem)
{
    double vectors = problem->field[TB_DOT_REDUCTION] == TB_REDUCE_DOT ? 2 : 1;
    return vectors * (double)problem->field[TB_VECTOR_N] * tb_problem_type(problem)->bytes +
           tb_dot_result_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"dot and nrm2",
     55,
     {{TB_VECTOR_N, 1 << 12, 1 << 25}, {TB_DOT_REDUCTION, TB_REDUCE_DOT, TB_REDUCE_NORM}},
     .ragged = 0.2},
    {"asum and iamax",
     30,
     {{TB_VECTOR_N, 1 << 12, 1 << 25},
      {TB_DOT_REDUCTION, TB_REDUCE_SUM, TB_REDUCE_SEARCH},
      {TB_DOT_ABSOLUTE, 1, 1}},
     .ragged = 0.2},
    {"strided", 15, {{TB_VECTOR_N, 1 << 12, 1 << 22}, {TB_VECTOR_STRIDED, 1, 1}}, .ragged = 0.2},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 2};

const tb_op tb_dot_op = {
    .name = "dot",
    .kernel_family = "xdot",
    .example = "-n 16777216",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_DOT_OPERAND_COUNT,
    .form = tb_dot_form,
    .complete = complete,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_dot_verifier,
    .spread = &spread,
};
