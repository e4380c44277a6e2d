/* The subgroup family (cl/gemm/subgroup.cl): shuffles in place of local memory. */
#include "base/status.h"
#include "core/gpu_table.h"
#include "ops/gemm/register_tile.h"

extern const char tb_cl_gemm_subgroup[];

enum { TILE_M, TILE_N, TILE_K, ITEM_M, ITEM_N, LANES, KHRONOS, TILING };

static const tb_param params[] = {
    {"TILE_M", TB_VALUES(8, 16, 32, 64, 128, 256), false, "rows of C for a work-group"},
    {"TILE_N", TB_VALUES(4, 8, 16, 32, 64, 128, 256), false, "columns of C for a work-group"},
    {"TILE_K", TB_VALUES(2, 4, 8, 16, 32), false, "the length of a step along k"},
    {"ITEM_M", TB_VALUES(1, 2, 4, 8), false, "rows for a work-item, which loads them itself"},
    {"ITEM_N", TB_VALUES(2, 4, 8, 16, 32), false, "columns for a work-item, which its lanes load together"},
    {"LANES", TB_VALUES(4, 8, 16, 32, 64), false, "work-items of a sub-group that share their columns"},
    {"KHRONOS", TB_VALUES(0, 1), false, "the shuffles are 0: cl_intel_subgroups, 1: cl_khr_subgroup_shuffle"},
    TB_TILING_PARAMS,
};

static const tb_requirement requirements[] = {
    {.need = TB_NEED_SHUFFLES,
     .value = TB_INTEL_SHUFFLES | TB_KHRONOS_SHUFFLES,
     .text = "it needs cl_khr_subgroup_shuffle, or cl_intel_subgroups and cl_intel_required_subgroup_size"},
    {.need = TB_NEED_SHUFFLES,
     .value = TB_KHRONOS_SHUFFLES,
     .text = "KHRONOS=1 needs cl_khr_subgroup_shuffle",
     .param = "KHRONOS"},
    TB_TILING_REQUIREMENTS,
    {0}};

enum { MOST_REGISTERS = 255, MOST_SHUFFLES = 256 };

/* STEP_LENGTH in cl/gemm/panel.h. */
static int step_length(const tb_problem *problem, const int *v)
{
    return v[TILE_K] / tb_k_pack(problem);
}

static tb_gemm_tile tile_of(const tb_problem *problem, const int *v)
{
    uint64_t values =
        (uint64_t)v[ITEM_M] * (uint64_t)(v[ITEM_N] + step_length(problem, v)) +
        tb_ceil_div((uint64_t)step_length(problem, v) * (uint64_t)v[ITEM_N], (uint64_t)v[LANES]);
    return (tb_gemm_tile){
        .m = v[TILE_M],
        .n = v[TILE_N],
        .k = v[TILE_K],
        .threads = (uint64_t)(v[TILE_M] / v[ITEM_M]) * (uint64_t)(v[TILE_N] / v[ITEM_N]),
        .registers = values * (uint64_t)tb_sum_registers(problem) + 24,
        .params = v + TILING,
    };
}

/* Khronos's extension gives no way to ask for a size. Then the lanes are a part of the smallest sub-group. */
static bool allows_lanes(const tb_device *device, int lanes)
{
    return device->intel_sub_groups ? (device->intel_sub_groups & (uint64_t)lanes) != 0
                                    : lanes <= tb_gpu_row_of(device)->least_sub_group;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (!v[KHRONOS] && !device->intel_sub_groups)
        return "KHRONOS=0 needs cl_intel_subgroups and cl_intel_required_subgroup_size";
    if (!allows_lanes(device, v[LANES]))
        return "the device is not known to have sub-groups of LANES work-items";
    if (v[TILE_M] % (v[ITEM_M] * v[LANES]) || v[TILE_N] % v[ITEM_N])
        return "the lanes' tile must divide the work-group's";
    if (step_length(problem, v) < 1)
        return "with int8, TILE_K must be at least 4";
    if (step_length(problem, v) * v[ITEM_N] > MOST_SHUFFLES)
        return "a step has too many shuffles to unroll";
    tb_gemm_tile tile = tile_of(problem, v);
    if (tile.registers > MOST_REGISTERS)
        return "a work-item holds more than registers can";
    return tb_tiling_why_invalid(device, problem, &tile);
}

/* Where a driver has both kinds of shuffle, they are the same instructions. */
static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    tb_gemm_tile tile = tile_of(problem, v);
    return v[KHRONOS] == !device->intel_sub_groups && step_length(problem, v) * v[ITEM_N] >= v[LANES] &&
           tile.registers <= (uint64_t)tb_gpu_row_of(device)->registers &&
           tb_register_tile_is_promising(device, problem, &tile);
}

/* An Intel GPU divides a thread's registers among its lanes, so the fewest lanes leave each the most. */
static int usual_lanes(const tb_device *device)
{
    return allows_lanes(device, 8) ? 8 : allows_lanes(device, 16) ? 16 : 4;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    int threads = tb_register_tile_suggest(device, problem, &v[TILE_M], &v[TILE_N]);
    v[KHRONOS] = !device->intel_sub_groups;
    v[LANES] = usual_lanes(device);
    v[ITEM_N] = (int)tb_min(8, (uint64_t)v[TILE_N]);
    v[ITEM_M] = tb_power_covering((uint64_t)(v[TILE_M] * v[TILE_N] / (threads * v[ITEM_N])), 1, 8);
    while (v[ITEM_M] > 1 && v[ITEM_M] * v[LANES] > v[TILE_M])
        v[ITEM_M] /= 2;
    /* Narrow loads of A each need registers for an address. */
    bool is_aligned = problem->field[TB_GEMM_ALIGN_A] == TB_FULL_ALIGNMENT;
    v[TILE_K] = tb_register_tile_depth(device, problem, (is_aligned ? 8 : 4) / tb_sum_registers(problem));
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_suggest(device, &tile, v + TILING);
    return tb_gpu_row_of(device)->gemm.shuffles;
}

/* Khronos's sub-groups and dot product need OpenCL C 2.0 or later. */
static const char *language(const tb_device *device, const tb_problem *problem, const int *v)
{
    static const char *const options[][2] = {{"-cl-std=CL1.2", "-cl-std=CL1.2 -DREQUIRES_LANES=1"},
                                             {"-cl-std=CL2.0", "-cl-std=CL2.0 -DREQUIRES_LANES=1"},
                                             {"-cl-std=CL3.0", "-cl-std=CL3.0 -DREQUIRES_LANES=1"}};
    uint64_t version = v[KHRONOS] ? device->khronos_shuffles : tb_dot4_version(device, problem);
    return options[!version ? 0 : version < 30 ? 1 : 2][device->intel_sub_groups != 0];
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_plan(device, problem, &tile, out);
}

const tb_family tb_gemm_subgroup = {
    .name = "subgroup",
    .revision = 1,
    .source = tb_cl_gemm_subgroup,
    .kernels = {"gemm", "sum_slices"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_GEMM_MATH_FIELDS,
    .requirements = requirements,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .language = language,
    .plan = plan,
};
