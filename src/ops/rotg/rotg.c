/* The rotg operation's call, and its one family (cl/vector/rotg.cl), which has nothing to tune. */
#include "ops/rotg/rotg.h"

#include "core/spread.h"

#include <string.h>

extern const char tb_cl_vector_rotg[];

enum { UPDATED = TB_READ | TB_WRITTEN };

static const struct {
    const char *name;
    unsigned access;
} operands[2][TB_ROTG_OPERANDS] = {
    {{"a", UPDATED}, {"b", UPDATED}, {"c", TB_WRITTEN}, {"s", TB_WRITTEN}},
    {{"d1", UPDATED}, {"d2", UPDATED}, {"x1", UPDATED}, {"y1", TB_READ}, {"param", TB_WRITTEN}},
};

tb_tensor tb_rotg_operand(const tb_problem *problem, size_t index)
{
    const tb_type *type = tb_problem_type(problem);
    size_t routine = problem->field[TB_ROTG_MODIFIED];
    return (tb_tensor){
        operands[routine][index].name,
        .rank = 1,
        .lengths = {index == TB_ROTMG_PARAM ? TB_ROTM_PARAM_LENGTH : 1},
        .strides = {1},
        .type = index == TB_ROTG_C ? type->real : type,
        .access = index == TB_ROTG_B && type->is_complex ? TB_READ : operands[routine][index].access,
    };
}

static clblas_status complete(tb_problem *problem)
{
    return problem->field[TB_ROTG_MODIFIED] ? tb_check_real_type(problem) : CLBLAS_SUCCESS;
}

static clblas_status form(const void *given, tb_call *call)
{
    const tb_rotg_desc *desc = given;
    const tb_type *type = NULL;
    call->problem = (tb_problem){&tb_rotg_op, {desc->type, desc->is_modified}};
    clblas_status status = tb_type_check(desc->type, &type);
    if (!status)
        status = complete(&call->problem);
    tb_rotg_operands arguments = {{0}};
    for (size_t i = 0; i < TB_ROTG_OPERANDS && !status; i++) {
        call->operands[i] = tb_rotg_operand(&call->problem, i);
        call->operands[i].buffer = desc->buffers[i];
        call->operands[i].offset = arguments.offsets[i] = desc->offsets[i];
        status = tb_call_bind(call, i);
    }
    memcpy(call->arguments.operands, &arguments, sizeof arguments);
    call->arguments.operand_bytes = sizeof arguments;
    return status;
}

static double bytes(const tb_problem *problem)
{
    return (problem->field[TB_ROTG_MODIFIED] ? 12.0 : 6.0) * tb_problem_type(problem)->bytes;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    return !tb_always_valid(device, problem, values);
}

static void plan(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *plan)
{
    (void)device, (void)problem, (void)values;
    const tb_vector_schedule unused = {0};
    TB_PLAN_SINGLE_LAUNCH(plan, unused, 1, 1);
}

static const tb_requirement requirements[] = {
    TB_BASE_REQUIREMENTS(TB_ROTG_OPERANDS, tb_rotg_operands, tb_vector_schedule), {0}};

static const tb_family scalar = {
    .name = "scalar",
    .revision = 1,
    .source = tb_cl_vector_rotg,
    .kernels = {"set_up_rotation"},
    .requirements = requirements,
    .why_invalid = tb_always_valid,
    .suggest = suggest,
    .plan = plan,
};

static const tb_field fields[TB_ROTG_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"modified", TB_FIELD_VARIANT, 0, 1, 1, "0: rotg, 1: rotmg"},
};

static const tb_routine routines[] = {{"rotg", {{TB_ROTG_MODIFIED, 0}}}, {"rotmg", {{TB_ROTG_MODIFIED, 1}}}};

static const tb_family *const families[] = {&scalar};

static const tb_shape_class shape_classes[] = {
    {"both", 100, {{TB_ROTG_MODIFIED, 0, 1}}, .ragged = 0},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 0};

const tb_op tb_rotg_op = {
    .name = "rotg",
    .kernel_family = "xrotg",
    .example = "-precision 64",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_ROTG_OPERANDS,
    .form = form,
    .complete = complete,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_rotg_verifier,
    .spread = &spread,
};
