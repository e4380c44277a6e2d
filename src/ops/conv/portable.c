/* The portable family (cl/conv/portable.cl): an implicit GEMM for any problem on any device. */
#include "ops/gemm/portable.h"
#include "ops/conv/implicit.h"

#include <string.h>

extern const char tb_cl_conv_portable[];

static const tb_requirement requirements[] = {TB_IMPLICIT_REQUIREMENTS, {0}};

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    return tb_gemm_portable.why_invalid(device, &gemm, v);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    return tb_gemm_portable.is_promising(device, &gemm, v);
}

static size_t searched_values(const tb_device *device, size_t param)
{
    return tb_gemm_portable.searched_values(device, param);
}

static int *value_of(int *v, const char *name)
{
    return &v[tb_family_param(&tb_gemm_portable, name)];
}

/* Without buffers, each work-item would find the place of every element that it multiplies. That takes more
 * instructions than the products, and more registers than a small GPU has. */
static void add_buffer(const tb_device *device, const tb_problem *gemm, int *v)
{
    int buffered[TB_PORTABLE_PARAM_COUNT];
    memcpy(buffered, v, sizeof buffered);
    *value_of(buffered, "BUFFERS") = 1;
    /* A deeper panel spills registers on Intel's Gen9. */
    *value_of(buffered, "TILE_K") = tb_problem_type(gemm)->is_double ? 2 : 4;
    if (!tb_gemm_portable.why_invalid(device, gemm, buffered))
        memcpy(v, buffered, sizeof buffered);
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    bool is_recommended = tb_gemm_portable.suggest(device, &gemm, v);
    if (!*value_of(v, "BUFFERS") && tb_device_group_limit(device) > 1)
        add_buffer(device, &gemm, v);
    /* Intel's compiler keeps a gathered panel in memory if it is loaded in vectors of 8. */
    if (!device->ptx_arch && *value_of(v, "VECTOR_LOAD") > 4)
        *value_of(v, "VECTOR_LOAD") = 4;
    return is_recommended;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    tb_gemm_portable.plan(device, &gemm, v, out);
}

const tb_family tb_conv_portable = {
    .name = "portable",
    .revision = 1,
    .source = tb_cl_conv_portable,
    .kernels = {"gemm", "sum_slices"},
    .params = tb_portable_params,
    .param_count = TB_PORTABLE_PARAM_COUNT,
    .ignored_fields = TB_IMPLICIT_IGNORED_FIELDS | TB_CONV_MATH_FIELDS,
    .requirements = requirements,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .searched_values = searched_values,
    .suggest = suggest,
    .plan = plan,
};
