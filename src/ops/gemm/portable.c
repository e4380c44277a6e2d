/* The portable family (cl/gemm/portable.cl): any type and problem on any device. */
#include "ops/gemm/portable.h"

#include "base/status.h"
#include "core/gpu_table.h"
#include "ops/gemm/register_tile.h"

extern const char tb_cl_gemm_portable[];

enum {
    TILE_M,
    TILE_N,
    TILE_K,
    ITEM_M,
    ITEM_N,
    VECTOR_M,
    VECTOR_N,
    VECTOR_LOAD,
    BUFFERS,
    WARP_N,
    SWEEP,
    DIRECT,
    OMIT_SIZE,
    TILING
};

_Static_assert(TILING + TB_TILING_FUSED + 1 == TB_PORTABLE_PARAM_COUNT, "every parameter must be counted");

const tb_param tb_portable_params[TB_PORTABLE_PARAM_COUNT] = {
    {"TILE_M", TB_VALUES(1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256), false, "rows of C for a work-group"},
    {"TILE_N", TB_VALUES(1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256), false,
     "columns of C for a work-group"},
    {"TILE_K", TB_VALUES(2, 4, 8, 16, 32, 64), false, "the length of a step along k"},
    {"ITEM_M", TB_VALUES(1, 2, 4, 6, 8, 12, 16), false,
     "rows for a work-item; the group is TILE_M / ITEM_M high"},
    {"ITEM_N", TB_VALUES(1, 2, 4, 6, 8, 12, 16), false,
     "columns for a work-item; it is TILE_N / ITEM_N wide"},
    {"VECTOR_M", TB_VALUES(1, 2, 4, 8), false, "a work-item's adjacent rows"},
    {"VECTOR_N", TB_VALUES(1, 2, 4, 8), false, "a work-item's adjacent columns"},
    {"VECTOR_LOAD", TB_VALUES(1, 2, 4, 8), false, "most elements, or packs of int8, in a load from A or B"},
    {"BUFFERS", TB_VALUES(0, 1, 2), false, "buffers in local memory; 0: operands go straight to registers"},
    {"WARP_N", TB_VALUES(1, 2, 4, 8), false, "width of the block that 32 work-items form; 1: no blocks"},
    {"SWEEP", TB_VALUES(0, 1), false, "the multiply-adds go 0: column by column, 1: row by row"},
    {"DIRECT", TB_VALUES(0, 1, 2), false, "the operand that bypasses the buffers; 0: neither, 1: A, 2: B"},
    {"OMIT_SIZE", TB_VALUES(0, 1), false, "1: the kernel has no reqd_work_group_size, which slows some GPUs"},
    TB_TILING_PARAMS,
};

static const tb_requirement requirements[] = {TB_TILING_REQUIREMENTS, {0}};

enum { DIRECT_A = 1, DIRECT_B };

enum { MAX_SUM_REGISTERS = 192, MAX_PREFETCH_REGISTERS = 128 };

static uint64_t pitch(const tb_problem *problem, tb_gemm_operand operand, int tile)
{
    uint64_t width = 16 / tb_problem_type(problem)->accumulator->bytes;
    return tb_round_up((uint64_t)tile, width) + (tb_gemm_is_k_major(problem, operand) ? width : 0);
}

/* The elements of the narrower input in 16 bytes, or VECTOR_LOAD's largest value. */
static int widest_load(const tb_problem *problem)
{
    uint64_t bytes = tb_min(tb_gemm_stored(problem, TB_GEMM_A).element_bytes,
                            tb_gemm_stored(problem, TB_GEMM_B).element_bytes);
    return (int)tb_min(16 / bytes, 8);
}

/* STEP_LENGTH in cl/gemm/panel.h. */
static int step_length(const tb_problem *problem, const int *v)
{
    return v[TILE_K] / tb_k_pack(problem);
}

static int thread_count(const int *v)
{
    return v[TILE_M] / v[ITEM_M] * (v[TILE_N] / v[ITEM_N]);
}

/* The 32-bit registers that hold a work-item's loads of A and B in each step. */
static int prefetch_registers(const tb_problem *problem, const int *v)
{
    int registers_each = tb_sum_registers(problem) * step_length(problem, v);
    if (!v[BUFFERS])
        return registers_each * (v[ITEM_M] + v[ITEM_N]);
    int staged = (v[DIRECT] == DIRECT_A ? 0 : v[TILE_M]) + (v[DIRECT] == DIRECT_B ? 0 : v[TILE_N]);
    int direct = v[DIRECT] == DIRECT_A ? v[ITEM_M] : v[DIRECT] == DIRECT_B ? v[ITEM_N] : 0;
    return registers_each * staged / thread_count(v) + 2 * registers_each * direct;
}

static tb_gemm_tile tile_of(const tb_problem *problem, const int *v)
{
    uint64_t bytes = tb_problem_type(problem)->accumulator->bytes;
    uint64_t pitches = (v[DIRECT] == DIRECT_A ? 0 : pitch(problem, TB_GEMM_A, v[TILE_M])) +
                       (v[DIRECT] == DIRECT_B ? 0 : pitch(problem, TB_GEMM_B, v[TILE_N]));
    uint64_t values = (uint64_t)v[ITEM_M] * v[ITEM_N] + 2 * (uint64_t)(v[ITEM_M] + v[ITEM_N]);
    return (tb_gemm_tile){
        .m = v[TILE_M],
        .n = v[TILE_N],
        .k = v[TILE_K],
        .threads = thread_count(v),
        .local_bytes = (uint64_t)v[BUFFERS] * step_length(problem, v) * pitches * bytes,
        .registers = values * bytes / 4 + prefetch_registers(problem, v) + 24,
        .params = v + TILING,
    };
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (v[TILE_M] % v[ITEM_M] || v[TILE_N] % v[ITEM_N])
        return "a work-item's tile must divide the work-group's";
    if (v[ITEM_M] % v[VECTOR_M] || v[ITEM_N] % v[VECTOR_N])
        return "a work-item's vectors must divide its tile";
    if (step_length(problem, v) < 2)
        return "with int8, TILE_K must be at least 8";
    if (v[OMIT_SIZE] && thread_count(v) > 256)
        return "without a required size, compilers leave registers for only 256 work-items";
    if (v[DIRECT] && !v[BUFFERS])
        return "without buffers, DIRECT must be 0";
    if (v[WARP_N] > 1 && (v[TILE_N] / v[ITEM_N] % v[WARP_N] || v[TILE_M] / v[ITEM_M] % (32 / v[WARP_N])))
        return "the blocks of 32 work-items must divide the work-group";
    if (v[ITEM_M] * v[ITEM_N] * tb_sum_registers(problem) > MAX_SUM_REGISTERS)
        return "a work-item has more sums than registers can hold";
    if (prefetch_registers(problem, v) > MAX_PREFETCH_REGISTERS)
        return "a work-item loads more in a step than registers can hold";
    tb_gemm_tile tile = tile_of(problem, v);
    return tb_tiling_why_invalid(device, problem, &tile);
}

/* NVIDIA's GPUs are known to need local memory, full vectors, and as many sums as the registers hold. */
static bool suits_nvidia(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_type *type = tb_problem_type(problem);
    tb_gemm_tile tile = tile_of(problem, v);
    int width = 16 / (int)type->accumulator->bytes, registers_each = (int)type->accumulator->bytes / 4;
    int group_m = v[TILE_M] / v[ITEM_M], group_n = v[TILE_N] / v[ITEM_N];
    bool full_vectors = v[VECTOR_M] == (int)tb_min(width, v[ITEM_M] & -v[ITEM_M]) &&
                        v[VECTOR_N] == (int)tb_min(width, v[ITEM_N] & -v[ITEM_N]);
    bool has_blocks = v[WARP_N] > 1 || group_m < 4 || group_n < 2;
    bool has_many_tiles = tb_tile_count(problem, 128, 128) >= 2 * device->compute_units &&
                          problem->field[TB_GEMM_M] >= 128 && problem->field[TB_GEMM_N] >= 128;
    return v[BUFFERS] == 2 && full_vectors && has_blocks &&
           v[VECTOR_LOAD] >= (tb_gemm_block_length(problem) > 1 ? 4 : widest_load(problem)) &&
           step_length(problem, v) * registers_each >= 8 && tile.threads >= 64 && tile.threads <= 512 &&
           tile.registers <= 240 && tile.registers * tile.threads <= 65536 &&
           v[ITEM_M] * v[ITEM_N] * step_length(problem, v) * registers_each <= 2048 &&
           v[ITEM_M] * v[ITEM_N] * registers_each >= (has_many_tiles ? 64 : 4) &&
           v[ITEM_M] <= 4 * v[ITEM_N] && v[ITEM_N] <= 4 * v[ITEM_M] &&
           (!has_many_tiles || (v[TILE_M] >= 64 / registers_each && v[TILE_N] >= 64 / registers_each));
}

/* DIRECT, OMIT_SIZE and vectors of 8 have won only on other vendors' GPUs. */
static size_t searched_values(const tb_device *device, size_t param)
{
    if (device->ptx_arch && (param == VECTOR_M || param == VECTOR_N))
        return tb_portable_params[param].value_count - 1;
    bool is_fixed = (param == DIRECT || param == OMIT_SIZE) && (device->ptx_arch || tb_device_is_cpu(device));
    return is_fixed ? 1 : tb_portable_params[param].value_count;
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    tb_gemm_tile tile = tile_of(problem, v);
    if (v[VECTOR_LOAD] > widest_load(problem))
        return false;
    return (!device->ptx_arch || suits_nvidia(device, problem, v)) &&
           tb_register_tile_is_promising(device, problem, &tile);
}

static void shape_group(const tb_device *device, const tb_problem *problem, int threads, int *v)
{
    const tb_type *type = tb_problem_type(problem);
    int width = 16 / (int)type->accumulator->bytes;
    v[ITEM_M] = v[ITEM_N] = 1;
    while (thread_count(v) > threads) {
        bool widen = v[ITEM_M] == v[TILE_M] || (v[ITEM_N] < v[ITEM_M] && v[ITEM_N] < v[TILE_N]);
        v[widen ? ITEM_N : ITEM_M] *= 2;
    }
    v[SWEEP] = v[ITEM_M] > v[ITEM_N];
    v[VECTOR_M] = (int)tb_min(v[ITEM_M], width);
    v[VECTOR_N] = (int)tb_min(v[ITEM_N], width);
    v[VECTOR_LOAD] = widest_load(problem);
    v[WARP_N] = device->ptx_arch && v[TILE_M] / v[ITEM_M] >= 8 && v[TILE_N] / v[ITEM_N] >= 4 ? 4 : 1;
}

/* Blocks are read by 16-bit words, which takes more of an NVIDIA GPU's L1 cache than the other operand's
 * vectors do. So a large tile takes fewer lines of them, and two work-items share the reading of each. */
static void suit_blocks(const tb_problem *problem, int *v)
{
    int blocks = tb_type_has_blocks(tb_gemm_type(problem, TB_GEMM_A)) ? 0 : 1, other = 1 - blocks;
    uint64_t others = problem->field[TB_GEMM_M + other];
    if (v[TILE_M] * v[TILE_N] == 128 * 128 && tb_round_up(others, 256) - others <= others / 16) {
        v[TILE_M + blocks] = 64;
        v[TILE_M + other] = 256;
        v[ITEM_M + blocks] = 8;
        v[ITEM_M + other] = 16;
        v[SWEEP] = v[ITEM_M] > v[ITEM_N];
    }
    v[VECTOR_LOAD] = 4;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const tb_gpu_row *row = tb_gpu_row_of(device);
    const tb_gemm_defaults *defaults = &row->gemm;
    int threads = tb_register_tile_suggest(device, problem, &v[TILE_M], &v[TILE_N]);
    shape_group(device, problem, threads, v);
    if (device->ptx_arch && tb_gemm_block_length(problem) > 1)
        suit_blocks(problem, v);
    v[OMIT_SIZE] = defaults->omits_size;

    /* Takes the longest steps and the most buffers that fit the registers, and leave local memory for a
     * second work-group. */
    v[TILE_K] = v[TILE_M] * v[TILE_N] * tb_sum_registers(problem) >= 128 * 128 ? 8 : defaults->step;
    v[TILE_K] = tb_register_tile_depth(device, problem, v[TILE_K]);
    v[BUFFERS] = threads > 1 ? defaults->buffers : 0;
    while (!device->ptx_arch && step_length(problem, v) > (v[BUFFERS] ? 4 : 2) &&
           tile_of(problem, v).registers > (uint64_t)row->registers)
        v[TILE_K] /= 2;
    while (why_invalid(device, problem, v) || 2 * tile_of(problem, v).local_bytes > device->local_bytes) {
        if (step_length(problem, v) > (v[BUFFERS] ? 4 : 2))
            v[TILE_K] /= 2;
        else if (v[BUFFERS])
            v[BUFFERS]--;
        else
            break;
    }
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_suggest(device, &tile, v + TILING);
    return true;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_plan(device, problem, &tile, out);
}

const tb_family tb_gemm_portable = {
    .name = "portable",
    .revision = 1,
    .source = tb_cl_gemm_portable,
    .kernels = {"gemm", "sum_slices"},
    .params = tb_portable_params,
    .param_count = TB_PORTABLE_PARAM_COUNT,
    .ignored_fields = TB_GEMM_MATH_FIELDS,
    .requirements = requirements,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .searched_values = searched_values,
    .suggest = suggest,
    .language = tb_dot4_language,
    .plan = plan,
};
