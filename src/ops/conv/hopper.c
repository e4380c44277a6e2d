/* The Hopper family (cl/conv/hopper.cl): an implicit GEMM for fp16 and bf16 with channels last, on compute
 * capability 9.0. */
#include "ops/gemm/hopper.h"
#include "base/status.h"
#include "ops/conv/tensor_cores.h"
#include "ops/gemm/repack.h"

#include <math.h>
#include <string.h>

extern const char tb_cl_conv_hopper[];

enum { TILE_M, WARPGROUPS, STAGES, SHELVES, TMA, GATHERERS, TILING };

static const tb_param params[] = {
    {"TILE_M", TB_VALUES(64, 96, 128, 160, 192, 224, 256), false, "rows of the GEMM for a work-group"},
    {"WARPGROUPS", TB_VALUES(1, 2, 3), false,
     "consumer groups of 128 work-items, each with 64 of its columns"},
    {"STAGES", TB_VALUES(3, 4, 5, 6, 8, 12), false, "pipeline stages in local memory, each 64 long in k"},
    {"SHELVES", TB_VALUES(1, 2), false, "a warp's staging buffers, each for storing 64 rows"},
    {"TMA", TB_VALUES(0, 1), false, "1: TMA loads the operand that is a plain matrix, and stores the result"},
    {"GATHERERS", TB_VALUES(0, 1, 2), false,
     "producer groups of 128 work-items; 0: TMA loads all of a 1x1 layer"},
    TB_TILING_PARAMS,
};

static const tb_requirement requirements[] = {TB_HOPPER_REQUIREMENTS, TB_IMPLICIT_REQUIREMENTS, {0}};

/* Mirrors cl/gemm/hopper/kernel.h. */
static tb_gemm_tile tile_of(const int *v)
{
    uint64_t warpgroups = (uint64_t)v[WARPGROUPS];
    bool reallocates_registers = warpgroups > 1 && v[TILE_M] > 64;
    uint64_t producers = tb_max(128 * (uint64_t)v[GATHERERS], reallocates_registers ? 128 : 32);
    return (tb_gemm_tile){
        .m = v[TILE_M],
        .n = 64 * warpgroups,
        .k = 64,
        .threads = 128 * warpgroups + producers,
        .local_bytes = tb_hopper_local_bytes(v[TILE_M], warpgroups, v[STAGES], v[SHELVES]),
        .registers = warpgroups == 1 && v[TILE_M] == 64 ? 128 : 168,
        .params = v + TILING,
    };
}

static bool handles(const tb_problem *problem)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    return problem->field[TB_IM2COL_CHANNELS_LAST] && !problem->field[TB_CONV_WIDE] &&
           tb_has_16_bit_mma(&gemm) && !tb_gemm_is_misaligned(&gemm) && gemm.field[TB_GEMM_K] > 0;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    static const int tallest[3][3] = {{256, 256, 160}, {256, 256, 128}, {192, 128, 64}};
    if (v[TILE_M] > tallest[v[GATHERERS]][v[WARPGROUPS] - 1])
        return "the warpgroups' sums do not fit the registers";
    if (!v[GATHERERS] && (!v[TMA] || !tb_conv_is_pointwise(problem)))
        return "only TMA can do without gatherers, and only for a 1x1 layer without stride, padding or gaps";
    if (v[GATHERERS] && v[STAGES] % v[GATHERERS])
        return "the gatherers must have equally many stages";
    if (v[GATHERERS] && v[TMA] && problem->field[TB_CONV_PASS] == TB_PASS_DATA)
        return "the data pass has no plain matrix for TMA";
    if (v[TILE_M] % 64 && !tb_gemm_is_k_major(&gemm, TB_GEMM_A))
        return "TILE_M must be a multiple of 64 in a backward pass";
    const tb_gemm_tile tile = tile_of(v);
    return tb_tiling_why_invalid(device, &gemm, &tile);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    const tb_gemm_tile tile = tile_of(v);
    return tile.m < 64 + gemm.field[TB_GEMM_M] && tile.n < 64 + gemm.field[TB_GEMM_N] &&
           tb_tiling_is_promising(device, &gemm, &tile);
}

/* The tiles from which a default is chosen, and the nanoseconds that a step takes on an H200 in each pass. A
 * time of 0 leaves the tile out of that pass. */
static const struct {
    int tile_m, warpgroups, stages, shelves, tma, gatherers;
    double step_ns[3];
} tiles[] = {
    {64, 1, 8, 2, 0, 2, {192, 212, 219}},  {64, 2, 8, 2, 1, 2, {294, 315, 0}},
    {64, 3, 6, 1, 1, 2, {401, 405, 0}},    {128, 1, 8, 2, 1, 2, {228, 0, 266}},
    {128, 2, 6, 2, 1, 1, {348, 0, 0}},     {128, 2, 6, 2, 1, 2, {0, 424, 385}},
    {128, 3, 5, 1, 1, 1, {509, 604, 0}},   {192, 1, 6, 2, 1, 2, {0, 0, 337}},
    {192, 2, 4, 2, 1, 1, {0, 534, 517}},   {256, 2, 4, 2, 1, 1, {621, 0, 656}},
    {64, 1, 8, 2, 1, 0, {109, 119, 137}},  {64, 2, 8, 2, 1, 0, {0, 0, 205}},
    {64, 3, 6, 1, 1, 0, {272, 282, 0}},    {128, 1, 8, 2, 1, 0, {175, 187, 206}},
    {128, 2, 6, 2, 1, 0, {293, 312, 372}}, {128, 3, 5, 1, 1, 0, {430, 446, 0}},
    {256, 2, 4, 2, 1, 0, {559, 573, 0}},
};

/* The host's time for a call, for each buffer of the library's own that the call needs, and for a second
 * launch. */
static const double CALL_NS = 6100, BUFFER_NS = 330, LAUNCH_NS = 5500;

/* A 1x1 layer that takes longer is left to GEMM, whose model also knows what misaligned columns cost. */
static const double GEMM_NS = 30000;

/* SPLIT, SPLIT_COST and FUSED. */
static const int splits[][3] = {{0, 16, 0}, {1, 512, 1}, {1, 256, 0}};

/* The part of the longest phase's k that the data pass's phases have on average. */
static double mean_phase_length(const tb_problem *problem)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    return tb_conv_op.flops(problem) / tb_gemm_op.flops(&gemm);
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const tb_problem gemm = tb_conv_gemm(problem);
    const tb_gemm_tile tile = tile_of(v);
    tb_hopper_plan(device, &gemm, &tile, out);
    out->uses_control = v[TMA] || ((const tb_gemm_schedule *)out->schedule)->fused;
    out->omitted_buffers = tb_unused_conv_buffers(problem);
}

/* The device's time. Its constants were fitted together with the steps' times. */
static double device_ns(const tb_device *device, const tb_problem *problem, const int *v,
                        const tb_gemm_schedule *s, double step_ns)
{
    const tb_gemm_tile tile = tile_of(v);
    const bool is_data = problem->field[TB_CONV_PASS] == TB_PASS_DATA && v[GATHERERS];
    const double units = (double)tb_max(device->compute_units, 1),
                 area = (double)(tile.m * tile.n) / (128 * 128);
    const double slices = (double)(s->split_tiles * s->slices);
    const double whole_rounds = ceil((double)s->whole_tiles / units), slice_rounds = ceil(slices / units);
    const double rounds = whole_rounds + slice_rounds;
    const double length = is_data && rounds > 1 ? mean_phase_length(problem) : 1;
    const double steps =
        whole_rounds * fmax((double)s->steps * length, 1) + slice_rounds * (double)s->steps_per_slice;
    const double unit_ns = is_data ? 1780 + 2130 * area : 380 + 600 * area;
    const double sum_ns = !s->split_tiles ? 0
                          : s->fused      ? 1550 + 660 * area * (double)s->slices
                                          : 2900 + 3200 * area * slices / units;
    return 3200 + steps * step_ns + rounds * unit_ns + sum_ns;
}

/* Queued calls take the longer of the host's time and the device's. The latter also breaks ties. */
static double estimate_ns(const tb_device *device, const tb_problem *problem, const int *v, double step_ns)
{
    tb_plan p = {0};
    plan(device, problem, v, &p);
    const double on_device = device_ns(device, problem, v, (const tb_gemm_schedule *)p.schedule, step_ns);
    const double on_host =
        CALL_NS + BUFFER_NS * (p.uses_control + (p.scratch_bytes > 0)) + LAUNCH_NS * (p.launch_count - 1);
    return fmax(on_device, on_host) + on_device / 100;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const uint64_t pass = problem->field[TB_CONV_PASS];
    double best_ns = INFINITY;
    for (size_t i = 0; i < TB_COUNT(tiles) * TB_COUNT(splits); i++) {
        const size_t t = i / TB_COUNT(splits);
        const int *split = splits[i % TB_COUNT(splits)];
        const int values[TB_COUNT(params)] = {tiles[t].tile_m,
                                              tiles[t].warpgroups,
                                              tiles[t].stages,
                                              tiles[t].shelves,
                                              tiles[t].tma && (pass != TB_PASS_DATA || !tiles[t].gatherers),
                                              tiles[t].gatherers,
                                              8,
                                              split[0],
                                              split[1],
                                              split[2]};
        if (!tiles[t].step_ns[pass] || why_invalid(device, problem, values))
            continue;
        const double ns = estimate_ns(device, problem, values, tiles[t].step_ns[pass]);
        if (ns < best_ns) {
            best_ns = ns;
            memcpy(v, values, sizeof values);
        }
    }
    return !tb_conv_is_plain_gemm(problem) || best_ns < GEMM_NS;
}

static unsigned unused_kernels(const int *v)
{
    return tb_tiling_unused_kernels(v + TILING);
}

const tb_family tb_conv_hopper = {
    .name = "hopper",
    .revision = 1,
    .source = tb_cl_conv_hopper,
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
