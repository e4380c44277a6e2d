/* The family of cl/matvec/trsv_rows.cl. */
#include "ops/trsv/trsv.h"

extern const char tb_cl_matvec_trsv_rows[];

enum { GROUP_SIZE, BLOCK, CHAINED };

static const tb_param params[] = {
    TB_GROUP_SIZE_PARAM,
    {"BLOCK", TB_VALUES(1, 2, 4, 8, 16, 32, 64, 128), false, "equations in a block row"},
    {"CHAINED", TB_VALUES(0, 1), false,
     "each block row has a work-group, which waits for the rows before it"},
};

static const tb_requirement requirements[] = {
    TB_TRSV_REQUIREMENTS, {TB_NEEDS_CAPABILITY("CHAINED", 7, 0), .param = "CHAINED"}, {0}};

enum { MOST_ITEMS = 32 };

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (!v[CHAINED] && tb_trsv_is_too_long_for_one_group(device, problem))
        return "one work-group would run for too long on a GPU that may drive a display";
    uint64_t block = v[BLOCK], lanes = v[GROUP_SIZE] / block;
    if (lanes == 0 || lanes > block || block / lanes > MOST_ITEMS)
        return "each work-item must have one equation, and from 1 to 32 of its coefficients in a block";
    const char *why = tb_group_why_invalid(device, v[GROUP_SIZE]);
    return why ? why : tb_local_sums_why_invalid(device, problem, (block + 1) * (block + lanes + 2));
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)problem;
    return tb_group_is_promising(device, v[GROUP_SIZE]) && v[BLOCK] >= 16 &&
           v[CHAINED] == (device->ptx_arch >= 70);
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    v[CHAINED] = device->ptx_arch >= 70;
    for (v[BLOCK] = v[CHAINED] && !tb_problem_type(problem)->is_complex ? 64 : 32;; v[BLOCK] /= 2) {
        v[GROUP_SIZE] = tb_group_size_near(device, v[BLOCK] * (int)tb_min(v[BLOCK], 8));
        if (v[BLOCK] == 1 || !why_invalid(device, problem, v))
            return true;
    }
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *plan)
{
    (void)device;
    tb_trsv_plan(problem, v[CHAINED] ? tb_ceil_div(problem->field[TB_TRSV_N], v[BLOCK]) : 1, v[GROUP_SIZE],
                 plan);
    plan->uses_control = v[CHAINED];
}

const tb_family tb_trsv_rows = {
    .name = "rows",
    .revision = 1,
    .source = tb_cl_matvec_trsv_rows,
    .kernels = {"trsv"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_TRSV_VARIANTS,
    .requirements = requirements,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
};
