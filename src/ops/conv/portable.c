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

/* Without buffers, each work-item would find the place of every element that it multiplies. That takes more
 * instructions than the products, and more registers than a small GPU has. */
static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    bool is_recommended = tb_gemm_portable.suggest(device, &gemm, v);
    int buffers = tb_family_param(&tb_gemm_portable, "BUFFERS"),
        step = tb_family_param(&tb_gemm_portable, "TILE_K");
    int buffered[TB_PORTABLE_PARAM_COUNT];
    memcpy(buffered, v, sizeof buffered);
    buffered[buffers] = 1;
    buffered[step] = 4;
    if (!v[buffers] && tb_device_group_limit(device) > 1 &&
        !tb_gemm_portable.why_invalid(device, &gemm, buffered))
        memcpy(v, buffered, sizeof buffered);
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
