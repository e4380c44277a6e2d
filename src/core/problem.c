#include "core/problem.h"

#include "base/array.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define OPERATION(name, tuner) &tb_##name##_op,
const tb_op *const tb_ops[] = {
#include "core/operations.def"
};
const size_t tb_op_count = TB_COUNT(tb_ops);

const tb_op *tb_op_find(const char *name)
{
    for (size_t i = 0; i < tb_op_count; i++)
        if (strcmp(name, tb_ops[i]->name) == 0 || strcmp(name, tb_ops[i]->kernel_family) == 0)
            return tb_ops[i];
    return NULL;
}

int tb_op_field(const tb_op *op, const char *name)
{
    for (size_t i = 0; i < op->field_count; i++)
        if (strcmp(name, op->fields[i].name) == 0)
            return (int)i;
    return -1;
}

void tb_problem_init(tb_problem *problem, const tb_op *op)
{
    *problem = (tb_problem){.op = op};
    for (size_t i = 0; i < op->field_count; i++)
        problem->field[i] = op->fields[i].absent;
}

static size_t setting_count(const tb_routine *routine)
{
    size_t count = 0;
    while (count < TB_COUNT(routine->settings) && routine->settings[count].field != TB_PRECISION)
        count++;
    return count;
}

bool tb_problem_init_named(tb_problem *problem, const char *name)
{
    for (const tb_op *const *op = tb_ops; op < tb_ops + tb_op_count; op++)
        for (size_t r = 0; r < (*op)->routine_count; r++) {
            const tb_routine *routine = &(*op)->routines[r];
            if (strcmp(name, routine->name) != 0)
                continue;
            tb_problem_init(problem, *op);
            for (size_t i = 0; i < setting_count(routine); i++)
                problem->field[routine->settings[i].field] = routine->settings[i].value;
            return true;
        }
    const tb_op *op = tb_op_find(name);
    if (op)
        tb_problem_init(problem, op);
    return op != NULL;
}

/* NULL if it matches none. */
static const tb_routine *routine_of(const tb_problem *problem)
{
    for (size_t r = 0; r < problem->op->routine_count; r++) {
        const tb_routine *routine = &problem->op->routines[r];
        size_t i = 0, count = setting_count(routine);
        while (i < count && problem->field[routine->settings[i].field] == routine->settings[i].value)
            i++;
        if (i == count)
            return routine;
    }
    return NULL;
}

const char *tb_problem_name(const tb_problem *problem)
{
    const tb_routine *routine = routine_of(problem);
    return routine ? routine->name : problem->op->name;
}

clblas_status tb_problem_complete(tb_problem *problem)
{
    char types[TB_TYPES_TEXT_BYTES];
    if (!tb_problem_type(problem))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "precision is %" PRIu64 ", but must be one of %s",
                       problem->field[TB_PRECISION], tb_types_text(TB_TYPE_COUNT, types));
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tb_field *field = &problem->op->fields[i];
        if (problem->field[i] > field->max)
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is %" PRIu64 ", but must be at most %" PRIu64,
                           field->name, problem->field[i], field->max);
    }
    return problem->op->complete(problem);
}

clblas_status tb_complete_alignment(tb_problem *problem, size_t field, unsigned least, uint64_t packed)
{
    uint64_t *alignment = &problem->field[field];
    if (*alignment == 0)
        *alignment = packed;
    if (*alignment < least || packed % *alignment != 0)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "%s is %" PRIu64 ", but for this shape must be a power of two from %u to %" PRIu64,
                       problem->op->fields[field].name, *alignment, least, packed);
    return CLBLAS_SUCCESS;
}

bool tb_problem_equal(const tb_problem *a, const tb_problem *b)
{
    return a->op == b->op && memcmp(a->field, b->field, a->op->field_count * sizeof a->field[0]) == 0;
}

int tb_problem_order(const tb_problem *a, const tb_problem *b)
{
    if (a->op != b->op)
        return strcmp(a->op->name, b->op->name);
    for (size_t i = 0; i < a->op->field_count; i++)
        if (a->field[i] != b->field[i])
            return TB_ORDER(a->field[i], b->field[i]);
    return 0;
}

bool tb_problem_same_kind(const tb_problem *a, const tb_problem *b)
{
    bool same = a->op == b->op;
    for (size_t i = 0; same && i < a->op->field_count; i++)
        same = a->field[i] == b->field[i] || !tb_field_is_kind(&a->op->fields[i]);
    return same;
}

/* A size of 0 counts as half of 1. */
static double doublings_between(uint64_t a, uint64_t b)
{
    return fabs(log2(fmax((double)a, 0.5) / fmax((double)b, 0.5)));
}

double tb_problem_distance(const tb_problem *a, const tb_problem *b)
{
    if (a->op != b->op)
        return INFINITY;
    double distance = 0;
    for (size_t i = 0; i < a->op->field_count; i++) {
        const tb_field *field = &a->op->fields[i];
        if (a->field[i] == b->field[i])
            continue;
        if (tb_field_is_kind(field))
            return INFINITY;
        distance +=
            field->weight * (field->role == TB_FIELD_SIZE ? doublings_between(a->field[i], b->field[i]) : 1);
    }
    return distance;
}

/* Whether the field has the value that it gets when it is left out. */
static bool is_usual(const tb_problem *problem, size_t index)
{
    const tb_field *field = &problem->op->fields[index];
    const tb_routine *routine = routine_of(problem);
    for (size_t i = 0; routine && i < setting_count(routine); i++)
        if (routine->settings[i].field == index)
            return true;
    if (problem->field[index] == field->absent && (field->role != TB_FIELD_SIZE || field->absent == 1))
        return true;
    return problem->op->is_derived && problem->op->is_derived(problem, index);
}

void tb_append_field(char text[TB_PROBLEM_TEXT_BYTES], const tb_problem *problem, size_t index)
{
    const tb_field *field = &problem->op->fields[index];
    const tb_type *type = tb_field_is_operand_type(field) ? tb_operand_type_of(problem->field[index]) : NULL;
    if (type)
        tb_append(text, TB_PROBLEM_TEXT_BYTES, " %s=%s", field->name, type->name);
    else
        tb_append(text, TB_PROBLEM_TEXT_BYTES, " %s=%" PRIu64, field->name, problem->field[index]);
}

const char *tb_problem_text(const tb_problem *problem, char text[TB_PROBLEM_TEXT_BYTES])
{
    const tb_type *type = tb_problem_type(problem);
    *text = '\0';
    tb_append(text, TB_PROBLEM_TEXT_BYTES, "%s %s", tb_problem_name(problem), type ? type->name : "?");
    for (size_t i = TB_PRECISION + 1; i < problem->op->field_count; i++)
        if (!type || !is_usual(problem, i))
            tb_append_field(text, problem, i);
    return text;
}
