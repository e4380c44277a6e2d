/* The mma family (cl/conv/mma.cl): an implicit GEMM on the tensor cores of compute capability 8.0 and later,
 * for every type, layout and pass. */
#include "base/status.h"
#include "ops/conv/tensor_cores.h"
#include "ops/gemm/repack.h"

#include <string.h>

extern const char tb_cl_conv_mma[];
extern const tb_family tb_conv_mma, tb_gemm_mma;

enum { TILE_M, TILE_N, TILE_K, WARP_M, WARP_N, MMA_K, STAGES, AHEAD, TILING };

static const tb_param params[] = {
    {"TILE_M", TB_VALUES(16, 32, 64, 128, 256), false, "rows of the GEMM for a work-group"},
    {"TILE_N", TB_VALUES(8, 16, 32, 64, 128, 256), false, "its columns for a work-group"},
    {"TILE_K", TB_VALUES(8, 16, 32, 64, 128), false, "the length of a step along its k"},
    {"WARP_M", TB_VALUES(16, 32, 64), false, "rows for a warp"},
    {"WARP_N", TB_VALUES(8, 16, 32, 64), false, "columns for a warp"},
    {"MMA_K", TB_VALUES(4, 8, 16), false, "as in GEMM's mma family"},
    {"STAGES", TB_VALUES(2, 3, 4, 6), false, "pipeline stages in local memory"},
    {"AHEAD", TB_VALUES(0, 1), false, "as in GEMM's mma family"},
    TB_TILING_PARAMS,
};

static bool uses_fp64_mma(const tb_problem *problem)
{
    return !tb_type_is_widened(tb_problem_type(problem)) && !problem->field[TB_CONV_TF32];
}

static bool is_widened_to_fp64(const tb_problem *problem)
{
    return uses_fp64_mma(problem) && !tb_problem_type(problem)->is_double;
}

static const tb_requirement requirements[] = {
    {TB_NEEDS_CAPABILITY("it", 8, 0)},
    {TB_NEEDS_DRIVER(470)},
    TB_IMPLICIT_REQUIREMENTS,
    {.need = TB_NEED_FP64_RATE,
     .value = TB_FP64_BEATS_FP32,
     .applies = is_widened_to_fp64,
     .is_for_speed = true,
     .text = "for fp32 it needs fp64 tensor cores that outrun fp32, as on the H100, H200 and GH200"},
    {.need = TB_NEED_FP64_RATE,
     .value = TB_FP64_FULL_RATE,
     .applies = uses_fp64_mma,
     .is_for_speed = true,
     .text = "for fp64 it needs full-rate fp64 tensor cores, as on the A100, H100 and B200"},
    {0},
};

/* Splitting fp32 takes a copy of each operand, which an implicit GEMM does not have. */
static tb_problem gemm_of(const tb_problem *problem)
{
    tb_problem gemm = tb_conv_gemm(problem);
    gemm.field[TB_GEMM_SPLIT_FP32] = 0;
    return gemm;
}

/* The same config of GEMM's family, whose further parameters have their first values. */
static tb_config gemm_config(const int *v)
{
    tb_config config = {&tb_gemm_mma, {0}};
    for (size_t i = 0; i < tb_gemm_mma.param_count; i++) {
        int own = tb_family_param(&tb_conv_mma, tb_gemm_mma.params[i].name);
        config.values[i] = own < 0 ? tb_gemm_mma.params[i].values[0] : v[own];
    }
    return config;
}

static bool handles(const tb_problem *problem)
{
    const tb_problem gemm = gemm_of(problem);
    return !problem->field[TB_CONV_WIDE] && tb_gemm_mma.handles(&gemm);
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = gemm_of(problem);
    return tb_gemm_mma.why_invalid(device, &gemm, gemm_config(v).values);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = gemm_of(problem);
    return tb_gemm_mma.is_promising(device, &gemm, gemm_config(v).values);
}

static void set_tile(int *v, int m, int n, int k, int warp_m, int warp_n)
{
    memcpy(v, (int[]){m, n, k, warp_m, warp_n}, MMA_K * sizeof *v);
}

/* The best of what was measured on an H100, for layers that fill a tile of 64 x 64. */
static void suggest_widened(const tb_device *device, const tb_problem *gemm, int *v)
{
    const uint64_t tiles = tb_tile_count(gemm, 64, 64), units = device->compute_units;
    const bool has_many = tiles >= 8 * units, has_few = tiles < units;
    if (has_many)
        set_tile(v, 128, 64, 16, 64, 32);
    else
        set_tile(v, has_few ? 32 : 64, 64, 32, has_few ? 16 : 32, 32);
    v[MMA_K] = has_many ? 4 : 8;
    v[TILING + TB_TILING_SPLIT] = has_many || has_few ? 3 : 2;
    v[TILING + TB_TILING_SPLIT_COST] = has_many || has_few ? 128 : 32;
}

/* A gather keeps a point in registers for each row or column that it copies, so its tiles are smaller than
 * GEMM's, most of all where it copies single elements. */
static void suggest_narrow(const tb_problem *gemm, int *v)
{
    const uint64_t *f = gemm->field;
    const bool are_windows_aligned = f[TB_GEMM_ALIGN_B] == TB_FULL_ALIGNMENT && !f[TB_GEMM_TRANS_B];
    if (f[TB_GEMM_M] <= 16 && are_windows_aligned) {
        set_tile(v, 16, 128, 64 * 2 / (int)tb_problem_type(gemm)->bytes, 16, 32);
    } else if (tb_gemm_is_misaligned(gemm)) {
        const int m = (int)tb_min(tb_max(v[TILE_M], 32), 64), n = (int)tb_min(tb_max(v[TILE_N], 32), 64);
        set_tile(v, m, n, 32, m / 2, n / 2);
        v[AHEAD] = 0;
        v[TILING + TB_TILING_SPLIT] = 4;
        v[TILING + TB_TILING_SPLIT_COST] = 256;
    } else {
        v[TILE_M] = (int)tb_min(v[TILE_M], 128);
    }
}

/* A 1x1 layer is a plain GEMM, but with channels first it is one for each image, and small images leave its
 * tiles part empty. */
static bool beats_plain_gemm(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const uint64_t pixels = f[TB_IM2COL_OUTPUT] * f[TB_IM2COL_OUTPUT + 1] * f[TB_IM2COL_OUTPUT + 2];
    return !f[TB_IM2COL_CHANNELS_LAST] && f[TB_IM2COL_BATCH] > 1 && uses_fp64_mma(problem) &&
           !f[TB_CONV_SPLIT_FP32] && pixels < 256 && pixels % 64;
}

/* GEMM can split fp32. And windows are gathered again for each tile of filters, which is slow 2 bytes at a
 * time. */
static bool beats_im2col(const tb_problem *problem, const tb_problem *gemm)
{
    const uint64_t *f = problem->field;
    const bool gathers_slowly = tb_min(gemm->field[TB_GEMM_ALIGN_A], gemm->field[TB_GEMM_ALIGN_B]) == 2 &&
                                f[TB_CONV_PASS] == TB_PASS_FORWARD && f[TB_CONV_FILTERS] >= 256;
    return tb_conv_op.flops(problem) < 1e9 || !(f[TB_CONV_SPLIT_FP32] || gathers_slowly);
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const tb_problem gemm = gemm_of(problem);
    int values[TB_MAX_PARAMS] = {0};
    tb_gemm_mma.suggest(device, &gemm, values);
    for (size_t i = 0; i < TB_COUNT(params); i++)
        v[i] = values[tb_family_param(&tb_gemm_mma, params[i].name)];
    if (!uses_fp64_mma(problem))
        suggest_narrow(&gemm, v);
    else if (is_widened_to_fp64(problem) && tb_min(gemm.field[TB_GEMM_M], gemm.field[TB_GEMM_N]) > 32)
        suggest_widened(device, &gemm, v);
    while (why_invalid(device, problem, v) && v[TILE_K] > 2 * v[MMA_K])
        v[TILE_K] /= 2;
    /* A fused reduction is slow where a tile has many slices. */
    v[TILING + TB_TILING_FUSED] = 4 * tb_tile_count(&gemm, v[TILE_M], v[TILE_N]) >= device->compute_units ||
                                  problem->field[TB_CONV_PASS] != TB_PASS_WEIGHTS;
    return tb_conv_is_plain_gemm(problem) ? beats_plain_gemm(problem) : beats_im2col(problem, &gemm);
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const tb_problem gemm = gemm_of(problem);
    tb_gemm_mma.plan(device, &gemm, gemm_config(v).values, out);
    out->omitted_buffers = tb_unused_conv_buffers(problem);
}

static unsigned unused_kernels(const int *v)
{
    return tb_tiling_unused_kernels(v + TILING);
}

const tb_family tb_conv_mma = {
    .name = "mma",
    .revision = 1,
    .source = tb_cl_conv_mma,
    .kernels = {"gemm", "sum_slices"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_TENSOR_CORE_IGNORED_FIELDS,
    .requirements = requirements,
    .handles = handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .specialise = tb_define_gemm_alignment,
    .plan = plan,
    .unused_kernels = unused_kernels,
};
