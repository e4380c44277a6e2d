/* The stem family (cl/conv/stem.cl): the forward pass of layers with few channels, in fp16 and bf16, on the
 * tensor cores of compute capability 8.0 and later. */
#include "base/status.h"
#include "ops/conv/tensor_cores.h"

extern const char tb_cl_conv_stem[];

enum { FILTERS, POSITIONS, STEPS, GROUPS };

static const tb_param params[] = {
    {"FILTERS", TB_VALUES(16, 32, 64), false, "filters for a work-group"},
    {"POSITIONS", TB_VALUES(16, 32, 64), false, "positions that each of its four warps takes at a time"},
    {"STEPS", TB_VALUES(2, 5, 8, 12), false, "local memory holds this many times 32 weights of each filter"},
    {"GROUPS", TB_VALUES(2, 3, 4, 6, 8, 12), true, "the most work-groups for each compute unit"},
};

static const tb_requirement requirements[] = {
    {TB_NEEDS_CAPABILITY("it", 8, 0)},
    {TB_NEEDS_DRIVER(470)},
    TB_BASE_REQUIREMENTS(TB_CONV_OPERAND_COUNT, tb_conv_operands, tb_gemm_schedule),
    {0},
};

enum { WARPS = 4, STEP_K = 32, MOST_DEPTH = 12 * STEP_K, TAP_BYTES = 8, MASK_BITS = 31 };

/* Mirrors local_memory in the kernel. */
static tb_gemm_tile tile_of(const tb_problem *problem, const int *v)
{
    static const int unsplit[] = {[TB_TILING_BAND] = 1, [TB_TILING_SPLIT_COST] = 16, [TB_TILING_FUSED] = 0};
    bool is_last = problem->field[TB_IM2COL_CHANNELS_LAST];
    uint64_t filters = v[FILTERS], positions = v[POSITIONS];
    uint64_t staged_sums = is_last ? (filters + 4) * positions / 2 : (positions + 4) * filters / 2;
    return (tb_gemm_tile){
        .m = is_last ? filters : WARPS * positions,
        .n = is_last ? WARPS * positions : filters,
        .k = STEP_K,
        .threads = 32 * (uint64_t)WARPS,
        .local_bytes =
            (uint64_t)v[STEPS] * STEP_K * (2 * filters + TAP_BYTES) + WARPS * staged_sums * sizeof(float),
        .registers = filters * positions / 32 + 2 * positions + 40,
        .params = unsplit,
    };
}

static bool handles(const tb_problem *problem)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    const uint64_t *f = problem->field, depth = gemm.field[TB_GEMM_K];
    return f[TB_CONV_PASS] == TB_PASS_FORWARD && tb_has_16_bit_mma(&gemm) && !f[TB_CONV_WIDE] && depth > 0 &&
           depth <= MOST_DEPTH &&
           f[TB_IM2COL_FILTER] + f[TB_IM2COL_FILTER + 1] + f[TB_IM2COL_FILTER + 2] <= MASK_BITS;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    const tb_gemm_tile tile = tile_of(problem, v);
    if (gemm.field[TB_GEMM_K] > (uint64_t)v[STEPS] * STEP_K)
        return "STEPS is too small for a filter's weights";
    if (tile.registers > 255)
        return "a warp's sums and windows do not fit the registers";
    return tb_tiling_why_invalid(device, &gemm, &tile);
}

static int least_steps(const tb_problem *problem)
{
    const int *steps = params[STEPS].values;
    while ((uint64_t)*steps * STEP_K < tb_conv_gemm(problem).field[TB_GEMM_K])
        steps++;
    return *steps;
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)device;
    return v[STEPS] == least_steps(problem) &&
           (uint64_t)v[FILTERS] < 2 * tb_max(problem->field[TB_CONV_FILTERS], 16);
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    v[FILTERS] = tb_power_covering(problem->field[TB_CONV_FILTERS], 16, 64);
    v[POSITIONS] = 32;
    v[STEPS] = least_steps(problem);
    while (v[FILTERS] > 16 && why_invalid(device, problem, v))
        v[FILTERS] /= 2;
    v[GROUPS] = v[FILTERS] == 64 ? 4 : 8;
    return problem->field[TB_IM2COL_CHANNELS] < 8 ||
           (problem->field[TB_CONV_ALIGN_CHANNELS] < TB_FULL_ALIGNMENT && !tb_conv_is_plain_gemm(problem) &&
            problem->field[TB_CONV_FILTERS] <= 64);
}

/* Launches the fewest work-groups that need no extra round of tiles. */
static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    const tb_gemm_tile tile = tile_of(problem, v);
    const tb_gemm_schedule *s = tb_tiling_plan(device, &gemm, &tile, out);
    uint64_t position_tiles = problem->field[TB_IM2COL_CHANNELS_LAST] ? s->tiles_n : s->tiles_m;
    uint64_t filter_tiles = s->work_units / position_tiles;
    uint64_t rounds =
        tb_ceil_div(position_tiles, tb_max(device->compute_units * (uint64_t)v[GROUPS] / filter_tiles, 1));
    out->launches[0].groups = filter_tiles * tb_ceil_div(position_tiles, rounds);
    out->omitted_buffers = tb_unused_conv_buffers(problem);
}

const tb_family tb_conv_stem = {
    .name = "stem",
    .revision = 1,
    .source = tb_cl_conv_stem,
    .kernels = {"gemm"},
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
};
