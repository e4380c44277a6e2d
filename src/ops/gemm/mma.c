/* The mma.sync family (cl/gemm/mma.cl): every type on the tensor cores of compute capability 8.0 and later.
 */
#include "base/status.h"
#include "ops/gemm/repack.h"
#include "ops/gemm/split_fp32.h"

extern const char tb_cl_gemm_mma[];

enum { TILE_M, TILE_N, TILE_K, WARP_M, WARP_N, MMA_K, STAGES, AHEAD, REPACK, TILING };

static const tb_param params[] = {
    {"TILE_M", TB_VALUES(16, 32, 48, 64, 96, 128, 192, 256), false, "rows of C for a work-group"},
    {"TILE_N", TB_VALUES(8, 16, 32, 48, 64, 96, 128, 192, 256), false, "columns of C for a work-group"},
    {"TILE_K", TB_VALUES(8, 16, 32, 64, 128, 256, 512), false, "the length of a step along k"},
    {"WARP_M", TB_VALUES(16, 32, 48, 64), false, "rows of C for a warp"},
    {"WARP_N", TB_VALUES(8, 16, 32, 48, 64), false, "columns of C for a warp"},
    {"MMA_K", TB_VALUES(4, 8, 16), false,
     "an instruction's length along k: 16 for 16-bit types and to split fp32, 8 for TF32, else 4 or 8"},
    {"STAGES", TB_VALUES(2, 3, 4, 5, 6, 8), false, "pipeline stages in local memory"},
    {"AHEAD", TB_VALUES(0, 1), false, "1: fragments are loaded one instruction ahead, into more registers"},
    {"REPACK", TB_VALUES(0, 1), false,
     "misaligned operands are 0: read by narrow loads, 1: copied to scratch"},
    TB_TILING_PARAMS,
};

enum { MAX_SUM_REGISTERS = 192, MAX_COPIES = 64, LEAST_CP_ASYNC_BYTES = 4, MIXED_FRAGMENT_K = 32 };

/* MMA_MIXED in the kernel. */
static bool has_mixed_fragments(const tb_problem *problem)
{
    return tb_gemm_is_mixed(problem) && !tb_gemm_is_8_bit(problem);
}

static bool needs_fp64_mma(const tb_problem *problem)
{
    return !tb_gemm_is_mixed(problem) && !tb_type_is_widened(tb_problem_type(problem)) &&
           !problem->field[TB_GEMM_TF32] && !problem->field[TB_GEMM_SPLIT_FP32];
}

static bool splits_fp32(const tb_problem *problem, const int *v)
{
    return problem->field[TB_GEMM_SPLIT_FP32] && v[MMA_K] == 16;
}

static bool uses_fp64_mma(const tb_problem *problem, const int *v)
{
    return needs_fp64_mma(problem) || (problem->field[TB_GEMM_SPLIT_FP32] && !splits_fp32(problem, v));
}

/* FRAGMENT_K in the kernel. */
static int fragment_k(const tb_problem *problem, const int *v)
{
    if (tb_gemm_is_mixed(problem))
        return MIXED_FRAGMENT_K;
    return splits_fp32(problem, v) && tb_problem_type(problem)->is_complex ? v[MMA_K] / 2 : v[MMA_K];
}

static bool is_widened_to_fp64(const tb_problem *problem)
{
    return needs_fp64_mma(problem) && !tb_problem_type(problem)->is_double;
}

/* cp.async's L2 prefetch needs PTX ISA 7.4, which came with driver 470. Every other instruction is in the
 * first driver that supports the GPUs on which the kernel uses it. */
static const tb_requirement requirements[] = {
    {TB_NEEDS_CAPABILITY("it", 8, 0)},
    {TB_NEEDS_DRIVER(470)},
    TB_TILING_REQUIREMENTS,
    {TB_NEEDS_CAPABILITY("for fp8 it", 8, 9), .applies = tb_gemm_is_fp8},
    {.need = TB_NEED_DRIVER,
     .value = 550,
     .applies = tb_gemm_is_fp8,
     .text = "for fp8 it needs NVIDIA's driver 550 or later"},
    {.need = TB_NEED_FP64_RATE,
     .value = TB_FP64_BEATS_FP32,
     .applies = is_widened_to_fp64,
     .is_for_speed = true,
     .text = "for fp32 and c32 it needs fp64 tensor cores that outrun fp32, as on the H100, H200 and GH200"},
    {.need = TB_NEED_FP64_RATE,
     .value = TB_FP64_FULL_RATE,
     .applies = needs_fp64_mma,
     .is_for_speed = true,
     .text = "for fp64 and c64 it needs full-rate fp64 tensor cores, as on the A100, H100 and B200"},
    {0},
};

static int warp_count(const int *v)
{
    return v[TILE_M] / v[WARP_M] * (v[TILE_N] / v[WARP_N]);
}

/* WARPS_K in the kernel. */
static int warps_along_k(const tb_problem *problem, const int *v)
{
    int warps = warp_count(v);
    if (!has_mixed_fragments(problem) || v[WARP_M] * v[WARP_N] > 512 || !warps || 8 % warps)
        return 1;
    return (int)tb_max(1, tb_min(8 / warps, v[TILE_K] / MIXED_FRAGMENT_K / 2));
}

/* The 32-bit registers that a work-item's sums take. Promotion needs two sets. */
static int sum_registers(const tb_problem *problem, const int *v)
{
    return v[WARP_M] * v[WARP_N] / 32 *
           (uses_fp64_mma(problem, v) || splits_fp32(problem, v) || tb_promotes_fp8(problem) ? 2 : 1) *
           (tb_problem_type(problem)->is_complex ? 2 : 1);
}

/* If all of a loop's fp64 instructions add to the same sums, driver 580's assembler lets an iteration's
 * first start before the previous iteration's last has finished, and the results are wrong. */
static bool is_single_fp64_chain(const tb_problem *problem, const int *v)
{
    return uses_fp64_mma(problem, v) && v[WARP_M] == 16 && v[WARP_N] == 8;
}

/* The bytes of a line of an operand's tile, which are adjacent in memory, and the count of those lines. */
static uint64_t line_bytes(const tb_problem *problem, tb_gemm_operand operand, const int *v)
{
    return tb_gemm_run_bytes(problem, operand,
                             v[tb_gemm_is_k_major(problem, operand) ? TILE_K : TILE_M + operand]);
}

static uint64_t line_count(const tb_problem *problem, tb_gemm_operand operand, const int *v)
{
    return v[tb_gemm_is_k_major(problem, operand) ? TILE_M + operand : TILE_K];
}

/* These two mirror LINE_BYTES in cl/gemm/mma/fragments.h and LOCAL_BYTES in cl/gemm/mma/epilogue.h. */
static uint64_t stage_bytes(const tb_problem *problem, tb_gemm_operand operand, const int *v)
{
    if (has_mixed_fragments(problem))
        return line_count(problem, operand, v) * (tb_ceil_div(line_bytes(problem, operand, v), 16) | 1) * 16;
    uint64_t bytes = tb_gemm_type(problem, operand)->bytes, tile = v[TILE_M + operand], depth = v[TILE_K];
    uint64_t padding = tb_gemm_is_k_major(problem, operand) ? tile * 4 * bytes : depth * 32;
    return tile * depth * bytes + (bytes <= 2 || splits_fp32(problem, v) ? 0 : padding);
}

static uint64_t local_bytes(const tb_problem *problem, const int *v)
{
    uint64_t stages_bytes =
        v[STAGES] * (stage_bytes(problem, TB_GEMM_A, v) + stage_bytes(problem, TB_GEMM_B, v));
    uint64_t shared_sums = (uint64_t)(warps_along_k(problem, v) - 1) * v[TILE_M] * v[TILE_N] * sizeof(float);
    return tb_max(tb_max(stages_bytes, shared_sums), (uint64_t)warp_count(v) * 8 * (v[WARP_M] + 4) *
                                                         tb_problem_type(problem)->accumulator->bytes);
}

static tb_gemm_tile tile_of(const tb_problem *problem, const int *v)
{
    int bytes = (int)(tb_gemm_is_8_bit(problem) ? 1 : tb_problem_type(problem)->bytes);
    int fragment_registers = (v[WARP_M] + v[WARP_N]) * fragment_k(problem, v) * bytes / 128;
    return (tb_gemm_tile){
        .m = v[TILE_M],
        .n = v[TILE_N],
        .k = v[TILE_K],
        .threads = 32 * (uint64_t)warp_count(v) * warps_along_k(problem, v),
        .local_bytes = local_bytes(problem, v),
        .registers = tb_max(sum_registers(problem, v) + (1 + v[AHEAD]) * fragment_registers + 32, 64),
        .params = v + TILING,
    };
}

/* A work-item's copy instructions in each step. An operand that cp.async cannot copy takes about as many as
 * one that it just can. */
static uint64_t copy_count(const tb_problem *problem, const int *v)
{
    uint64_t copies = 0;
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_B; operand++) {
        bool is_copy = v[REPACK] || splits_fp32(problem, v) ||
                       (tb_gemm_is_8_bit(problem) && !tb_gemm_is_k_major(problem, operand));
        uint64_t bytes = line_bytes(problem, operand, v);
        uint64_t width = tb_min(is_copy ? TB_FULL_ALIGNMENT : problem->field[TB_GEMM_ALIGN_A + operand],
                                tb_alignment(bytes));
        width = has_mixed_fragments(problem) ? width : tb_max(width, LEAST_CP_ASYNC_BYTES);
        copies += line_count(problem, operand, v) * bytes / width;
    }
    return copies / 32 / warp_count(v) / warps_along_k(problem, v);
}

static bool defeats_cp_async(const tb_problem *problem)
{
    return tb_min(problem->field[TB_GEMM_ALIGN_A], problem->field[TB_GEMM_ALIGN_B]) < LEAST_CP_ASYNC_BYTES;
}

static bool handles(const tb_problem *problem)
{
    bool has_instruction = tb_has_16_bit_mma(problem) || tb_gemm_is_mixed(problem) ||
                           !tb_type_is_widened(tb_problem_type(problem));
    return has_instruction && problem->field[TB_GEMM_K] > 0;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (v[TILE_M] % v[WARP_M] || v[TILE_N] % v[WARP_N])
        return "a warp's tile must divide the work-group's";
    if (uses_fp64_mma(problem, v) ? v[MMA_K] == 16 : v[MMA_K] != (problem->field[TB_GEMM_TF32] ? 8 : 16))
        return "the type has no instruction with this MMA_K";
    if (is_single_fp64_chain(problem, v))
        return "a warp needs two blocks of fp64 sums";
    if (v[TILE_K] < (splits_fp32(problem, v) && !v[AHEAD] ? 1 : 2) * fragment_k(problem, v))
        return "TILE_K must be at least twice MMA_K, and 64 for mixed or 8-bit types";
    if (tb_promotes_fp8(problem) && v[TILE_K] > TB_FP8_PROMOTE_K)
        return "a step must not be longer than the tensor cores may sum fp8";
    if (tb_gemm_is_8_bit(problem) && defeats_cp_async(problem) && !v[REPACK])
        return "8-bit operands that are not aligned to 4 bytes must be repacked";
    if (v[TILE_K] > 256 && !tb_gemm_has_blocks(problem))
        return "only block weights take so long a step";
    if (has_mixed_fragments(problem) && v[REPACK])
        return "operands of different types are not repacked";
    if (splits_fp32(problem, v) && v[TILE_K] > TB_TRIANGLE_BLOCK)
        return "a step must lie within one block of a split operand";
    if (sum_registers(problem, v) > MAX_SUM_REGISTERS || warp_count(v) > 16 ||
        (sum_registers(problem, v) + 32) * ((warp_count(v) + 3) / 4) > 512)
        return "the warps' sums do not fit the registers";
    if (copy_count(problem, v) > MAX_COPIES)
        return "a work-item has too many copies in a step";
    tb_gemm_tile tile = tile_of(problem, v);
    return tb_tiling_why_invalid(device, problem, &tile);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    tb_gemm_tile tile = tile_of(problem, v);
    if (v[REPACK] && (!tb_gemm_is_misaligned(problem) || splits_fp32(problem, v)))
        return false;
    if (f[TB_GEMM_SPLIT_FP32] && uses_fp64_mma(problem, v) &&
        tb_device_fp64_rate(device) < TB_FP64_BEATS_FP32)
        return false;
    if (tile.m >= 2 * tb_max(f[TB_GEMM_M], 16) || tile.n >= 2 * tb_max(f[TB_GEMM_N], 8))
        return false;
    bool has_many_tiles = tb_tile_count(problem, 128, 128) >= 2 * device->compute_units &&
                          f[TB_GEMM_M] >= 128 && f[TB_GEMM_N] >= 128 && f[TB_GEMM_K] >= 256;
    if (has_many_tiles &&
        (sum_registers(problem, v) < 64 || tb_min(tile.m, tile.n) < (type->is_complex ? 32 : 64)))
        return false;
    int instructions = v[WARP_M] / 16 * (v[WARP_N] / 8) * (v[TILE_K] / v[MMA_K]) * (type->is_complex ? 4 : 1);
    return tile.k * type->bytes >= 64 && instructions <= 256 && copy_count(problem, v) <= 32 &&
           tile.registers <= 256 && tile.registers * tile.threads <= 65536 && tile.threads >= 64 &&
           tb_tiling_is_promising(device, problem, &tile);
}

/* At least four warps where the tile allows, and no more sums for each than registers hold. */
static void shape_warps(const tb_problem *problem, int *v)
{
    v[WARP_M] = (int)tb_min(v[TILE_M], 64);
    v[WARP_N] = (int)tb_min(v[TILE_N], 64);
    while ((sum_registers(problem, v) > 128 || warp_count(v) < 4) && (v[WARP_M] > 16 || v[WARP_N] > 8))
        v[v[WARP_M] > 16 && v[WARP_M] > v[WARP_N] ? WARP_M : WARP_N] /= 2;
    if (is_single_fp64_chain(problem, v)) {
        int side = v[TILE_N] > 8 ? WARP_N : WARP_M;
        v[side] *= 2;
        v[TILE_M] = (int)tb_max(v[TILE_M], v[WARP_M]);
    }
}

/* Decoding costs least where each warp has all of the tokens, and a long step copies whole sectors of blocks.
 * For a few tokens, a small tile whose warps share each step is faster than split-k. */
static void shape_mixed(const tb_device *device, const tb_problem *problem, int *v)
{
    const uint64_t *f = problem->field;
    bool has_blocks = tb_gemm_has_blocks(problem);
    bool is_b_wide =
        has_blocks ? tb_type_has_blocks(tb_gemm_type(problem, TB_GEMM_B)) : f[TB_GEMM_M] < f[TB_GEMM_N];
    int wide = is_b_wide, thin = !wide;
    int tokens = tb_power_covering(f[TB_GEMM_M + thin], thin ? 8 : 16,
                                   tb_problem_type(problem)->bytes == 2 && has_blocks ? 64 : 32);
    bool is_few = has_blocks && tokens == 8;
    bool is_small = is_few && tb_tile_count(problem, 64, 8) < 3 * device->compute_units / 2;
    v[TILE_M + thin] = v[WARP_M + thin] = tokens;
    v[TILE_M + wide] = is_small ? 16 : is_few ? 64 : tb_power_covering(f[TB_GEMM_M + wide], 32, 128);
    v[WARP_M + wide] = is_few ? 16 : 32;
    v[TILE_K] = tb_power_covering(f[TB_GEMM_K], 64,
                                  is_small       ? 512
                                  : !has_blocks  ? 64
                                  : tokens <= 32 ? 256
                                                 : 128);
    v[STAGES] = is_few ? 4 : 3;
    v[AHEAD] = 0;
}

static bool has_blocks_by_fp32(const tb_problem *problem)
{
    return tb_type_has_blocks(tb_gemm_type(problem, TB_GEMM_A)) &&
           tb_gemm_type(problem, TB_GEMM_B)->bytes == 4;
}

/* Writing fp32 activations as three terms costs more than decoding the weights. So a warp takes few columns
 * of activations, and multiplies each by many rows of weights. */
static void shape_blocks_by_fp32(const tb_problem *problem, int *v)
{
    const bool is_few = problem->field[TB_GEMM_N] <= 16;
    v[TILE_M] = is_few ? 96 : 128;
    v[WARP_M] = is_few ? 48 : 32;
    v[TILE_N] = v[WARP_N] = is_few ? 8 : 16;
    v[TILE_K] = tb_power_covering(problem->field[TB_GEMM_K], 64, 256);
    v[STAGES] = 3;
    v[AHEAD] = 0;
}

/* For a tile that needs too many narrow copies or too much local memory. Smaller warp tiles make more warps
 * to share the copies. */
static void shrink_mixed_tile(const tb_device *device, const tb_problem *problem, int *v)
{
    v[WARP_M] = 16;
    v[WARP_N] = (int)tb_min(v[WARP_N], 16);
    while (why_invalid(device, problem, v) && v[TILE_M] * v[TILE_N] > 32 * 16)
        v[v[TILE_M] > v[TILE_N] ? TILE_M : TILE_N] /= 2;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    v[MMA_K] = needs_fp64_mma(problem) ? 4 : f[TB_GEMM_TF32] ? 8 : 16;
    /* The tallest tiles need more than 48 KB of local memory. fp32 reaches the fp64 tensor cores' peak
     * with small tiles. */
    int tallest =
        tb_has_16_bit_mma(problem) && tb_device_local_limit(device) > device->local_bytes ? 256 : 128;
    if (type->is_complex || is_widened_to_fp64(problem))
        tallest = 64;
    v[TILE_M] = tb_power_covering(f[TB_GEMM_M], 16, tallest);
    v[TILE_N] =
        tb_power_covering(f[TB_GEMM_N], 8, uses_fp64_mma(problem, v) || splits_fp32(problem, v) ? 64 : 128);
    tb_tiling_shrink(device, problem, &v[TILE_M], &v[TILE_N]);
    shape_warps(problem, v);
    v[TILE_K] =
        (v[TILE_M] * v[TILE_N] > 64 * 32 ? 128 : 256) / (int)(tb_gemm_is_8_bit(problem) ? 1 : type->bytes);
    v[TILE_K] = tb_power_covering(f[TB_GEMM_K],
                                  tb_gemm_is_mixed(problem) ? 2 * MIXED_FRAGMENT_K : 2 * v[MMA_K], v[TILE_K]);
    v[STAGES] = 3;
    v[AHEAD] = !splits_fp32(problem, v);
    v[REPACK] = defeats_cp_async(problem) && !has_mixed_fragments(problem) &&
                (tb_gemm_is_8_bit(problem) || tb_gemm_op.flops(problem) >= 1e9);
    if (has_blocks_by_fp32(problem))
        shape_blocks_by_fp32(problem, v);
    else if (has_mixed_fragments(problem))
        shape_mixed(device, problem, v);
    const int least_k = (splits_fp32(problem, v) ? 1 : 2) * fragment_k(problem, v);
    while (why_invalid(device, problem, v) && (v[TILE_K] > least_k || v[STAGES] > 2)) {
        if (v[TILE_K] > least_k)
            v[TILE_K] /= 2;
        else
            v[STAGES]--;
    }
    if (has_mixed_fragments(problem) && why_invalid(device, problem, v))
        shrink_mixed_tile(device, problem, v);
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_suggest(device, &tile, v + TILING);
    v[TILING + TB_TILING_SPLIT_COST] = uses_fp64_mma(problem, v) ? 128 : 512;
    if (tb_gemm_has_blocks(problem)) {
        v[TILING + TB_TILING_SPLIT] = tb_min(tile.m, tile.n) > 8 || has_blocks_by_fp32(problem);
        v[TILING + TB_TILING_SPLIT_COST] = 256;
    }
    return tb_min(f[TB_GEMM_M], f[TB_GEMM_N]) > 4 || (tb_gemm_has_blocks(problem) && type->bytes == 2) ||
           has_blocks_by_fp32(problem);
}

static tb_packing packing(const tb_problem *problem, tb_gemm_operand operand, const int *v)
{
    tb_packing least = tb_least_packing(problem, operand, tb_gemm_is_8_bit(problem));
    return least == TB_REPACKED && !v[REPACK] ? TB_IN_PLACE : least;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_plan(device, problem, &tile, out);
    if (splits_fp32(problem, v))
        tb_split_fp32_plan(problem, &tile, false, out);
    else
        tb_repack_plan(problem, packing(problem, TB_GEMM_A, v), packing(problem, TB_GEMM_B, v), out);
}

static unsigned unused_kernels(const int *v)
{
    return tb_tiling_unused_kernels(v + TILING);
}

const tb_family tb_gemm_mma = {
    .name = "mma",
    .revision = 1,
    .source = tb_cl_gemm_mma,
    .kernels = {"gemm", "sum_slices", "repack"},
    .params = params,
    .param_count = TB_COUNT(params),
    .requirements = requirements,
    .handles = handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
    .unused_kernels = unused_kernels,
};
