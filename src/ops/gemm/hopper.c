/* The Hopper family (cl/gemm/hopper.cl): wgmma and TMA on compute capability 9.0. */
#include "ops/gemm/hopper.h"

#include "base/status.h"
#include "ops/gemm/realign.h"
#include "ops/gemm/split_fp32.h"

#include <string.h>

extern const char tb_cl_gemm_hopper[];

enum { TILE_M, WARPGROUPS, STAGES, SHELVES, REALIGN, VIA_L1, TILING };

static const tb_param params[] = {
    {"TILE_M", TB_VALUES(64, 96, 128, 160, 192, 224, 256), false,
     "rows of C for a work-group; where A has blocks, rows and columns change places"},
    {"WARPGROUPS", TB_VALUES(1, 2, 3), false, "consumer groups of 128 work-items, each with 64 columns of C"},
    {"STAGES", TB_VALUES(2, 3, 4, 5, 6, 8, 12), false,
     "pipeline stages in local memory, each 128 bytes long in k"},
    {"SHELVES", TB_VALUES(1, 2, 4), false, "a warp's staging buffers, each for 128 bytes of 16 columns of C"},
    {"REALIGN", TB_VALUES(0, 1, 2, 3), true,
     "the most operands to repack where straddling cache lines costs more; 3: all that straddle"},
    {"VIA_L1", TB_VALUES(0, 1, 2), false,
     "cp.async loads 1: A, 2: B, which suits columns that start within a sector"},
    TB_TILING_PARAMS,
};

static const tb_requirement requirements[] = {TB_HOPPER_REQUIREMENTS, TB_TILING_REQUIREMENTS, {0}};

enum {
    LINE_BYTES = 128,
    STAGING_BYTES = 16 * LINE_BYTES,
    TAIL_BYTES = 24, /* what follows the ring's barriers in local_memory */
    TRANSPOSE_BREAK_EVEN = 512,
    HALVED_TILE = 192, /* as WGMMA_PARTS in the kernel */
    BLOCKS_TILE_K = 128,
    GROUP_MAP_BYTES = 5 * 128,
    MAX_GROUPS = (TB_CONTROL_BYTES - 4 * TB_CONTROL_COUNTERS) / GROUP_MAP_BYTES,
};

uint64_t tb_hopper_local_bytes(uint64_t a_lines, uint64_t warpgroups, uint64_t stages, uint64_t shelves)
{
    return stages * ((a_lines + 64 * warpgroups) * LINE_BYTES + 16) +
           4 * warpgroups * shelves * STAGING_BYTES + TAIL_BYTES;
}

/* WGMMA_N in the kernel. Each complex row of A is two lines. */
static int a_lines(const tb_problem *problem, const int *v)
{
    return v[TILE_M] * (tb_problem_type(problem)->is_complex ? 2 : 1);
}

/* Promotion needs a second set of sums, which the halves of a long tile share. Split operands need
 * three sets, and their scales. */
static int sum_registers(const tb_problem *problem, const int *v)
{
    int lines = a_lines(problem, v);
    if (tb_gemm_has_blocks(problem))
        return lines / 2 + (lines == 128 && v[WARPGROUPS] < 3 ? 128 : 64);
    if (tb_promotes_fp8(problem))
        return lines / 2 + (lines >= HALVED_TILE ? lines / 4 : lines / 2);
    return problem->field[TB_GEMM_SPLIT_FP32] ? 3 * lines / 2 + lines / 8 : lines / 2;
}

/* The operand that wgmma takes from local memory beside block weights, and otherwise A. */
static tb_gemm_operand long_operand(const tb_problem *problem)
{
    return tb_type_has_blocks(tb_gemm_type(problem, TB_GEMM_A)) ? TB_GEMM_B : TB_GEMM_A;
}

/* The size of C along TILE_M, and that along the warpgroups. */
static uint64_t size_along_tile(const tb_problem *problem)
{
    return problem->field[TB_GEMM_M + long_operand(problem)];
}

static uint64_t size_along_warpgroups(const tb_problem *problem)
{
    return problem->field[TB_GEMM_N - long_operand(problem)];
}

/* Mirrors local_memory in cl/gemm/hopper/pipeline.h. */
static uint64_t local_bytes(const tb_problem *problem, const int *v)
{
    uint64_t lines = 64 * (uint64_t)v[WARPGROUPS], warps = 4 * (uint64_t)v[WARPGROUPS];
    if (!tb_gemm_has_blocks(problem))
        return tb_hopper_local_bytes(a_lines(problem, v), v[WARPGROUPS], v[STAGES], v[SHELVES]);
    uint64_t weight_bytes = tb_gemm_run_bytes(problem, TB_GEMM_B - long_operand(problem), BLOCKS_TILE_K) + 8;
    return v[STAGES] * (2 * (uint64_t)v[TILE_M] * LINE_BYTES + lines * weight_bytes + 16) +
           warps * STAGING_BYTES / 8 + TAIL_BYTES;
}

static tb_gemm_tile tile_of(const tb_problem *problem, const int *v)
{
    uint64_t tile_n = 64 * (uint64_t)v[WARPGROUPS], warps = 4 * (uint64_t)v[WARPGROUPS];
    bool reallocates_registers = v[WARPGROUPS] > 1 && a_lines(problem, v) > 64; /* as in the kernel */
    return (tb_gemm_tile){
        .m = long_operand(problem) == TB_GEMM_A ? (uint64_t)v[TILE_M] : tile_n,
        .n = long_operand(problem) == TB_GEMM_A ? tile_n : (uint64_t)v[TILE_M],
        .k = tb_gemm_has_blocks(problem) ? BLOCKS_TILE_K
                                         : LINE_BYTES / tb_gemm_type(problem, TB_GEMM_A)->bytes,
        .threads = 32 * warps + (reallocates_registers ? 128 : 32),
        .local_bytes = local_bytes(problem, v),
        .registers = reallocates_registers
                         ? 512 / (v[WARPGROUPS] + 1) / 8 * 8
                         : sum_registers(problem, v) + (problem->field[TB_GEMM_SPLIT_FP32] ? 40 : 104),
        .params = v + TILING,
    };
}

/* TMA's coordinates have 31 bits. A product's offset is one of them, so a batch cannot have 64-bit
 * indices. */
static bool handles(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    bool is_single = f[TB_GEMM_BATCH] == 1 && !f[TB_GEMM_LISTED];
    bool has_instruction =
        tb_has_16_bit_mma(problem) || f[TB_GEMM_TF32] || f[TB_GEMM_SPLIT_FP32] || tb_gemm_is_8_bit(problem) ||
        (tb_gemm_has_blocks(problem) && tb_gemm_type(problem, long_operand(problem))->bytes == 2);
    return has_instruction && f[TB_GEMM_K] > 0 &&
           tb_max(tb_max(f[TB_GEMM_M], f[TB_GEMM_N]), f[TB_GEMM_K]) <
               TB_NARROW_LIMIT / (tb_gemm_is_8_bit(problem) ? 4
                                  : f[TB_GEMM_SPLIT_FP32]   ? 2
                                                            : 1) &&
           (!f[TB_GEMM_WIDE] || is_single);
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (v[WARPGROUPS] == 3 ? v[TILE_M] > 160 || sum_registers(problem, v) > 128
                           : sum_registers(problem, v) > 216)
        return "the warpgroups' sums do not fit the registers";
    if (tb_promotes_fp8(problem) && v[TILE_M] >= HALVED_TILE && v[TILE_M] % 64)
        return "wgmma has no instruction for half of this TILE_M";
    if (tb_gemm_has_blocks(problem) && (v[TILE_M] % 64 || v[TILE_M] > 192))
        return "beside block weights, TILE_M must be 64, 128 or 192";
    if (v[TILE_M] % 64 && !tb_gemm_is_k_major(problem, TB_GEMM_A) &&
        tb_gemm_type(problem, TB_GEMM_A)->bytes == 2)
        return "TILE_M must be a multiple of 64 unless A is transposed";
    if (v[VIA_L1] && (!tb_has_16_bit_mma(problem) || v[WARPGROUPS] == 1 || v[TILE_M] == 64))
        return "VIA_L1 needs a 16-bit type, two or three warpgroups, and a TILE_M above 64";
    tb_gemm_tile tile = tile_of(problem, v);
    return tb_tiling_why_invalid(device, problem, &tile);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    const uint64_t *f = problem->field;
    tb_gemm_tile tile = tile_of(problem, v);
    if (tb_gemm_has_blocks(problem) && v[SHELVES] > 1)
        return false;
    if (f[TB_GEMM_SPLIT_FP32] && (v[SHELVES] > 1 || v[REALIGN]))
        return false;
    if (v[VIA_L1] && !tb_starts_within_sectors(problem, v[VIA_L1] == 1 ? TB_GEMM_A : TB_GEMM_B))
        return false;
    return tile.m < 64 + f[TB_GEMM_M] && tile.n < 64 + f[TB_GEMM_N] &&
           (v[STAGES] > 2 || f[TB_GEMM_K] <= 2 * tile.k) && tb_tiling_is_promising(device, problem, &tile);
}

/* TF32 and 8-bit operands that are not k-major are transposed first. wgmma repays that only if each of their
 * elements is used a few hundred times. */
static bool transposing_pays(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    double cost = (tb_gemm_is_k_major(problem, TB_GEMM_A) ? 0 : 1 / (double)f[TB_GEMM_N]) +
                  (tb_gemm_is_k_major(problem, TB_GEMM_B) ? 0 : 1 / (double)f[TB_GEMM_M]);
    return (!f[TB_GEMM_TF32] && !tb_gemm_is_8_bit(problem)) || cost * TRANSPOSE_BREAK_EVEN <= 1;
}

static uint64_t rounds_of(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_gemm_tile tile = tile_of(problem, v);
    return tb_ceil_div(tb_tile_count(problem, tile.m, tile.n), tb_max(device->compute_units, 1));
}

/* Quantised products have no model to tell which tile wastes least of its last round. A round takes time in
 * proportion to TILE_M + 32. Beside block weights, a third warpgroup pays where it saves the second round. */
static void fit_rounds(const tb_device *device, const tb_problem *problem, int *v)
{
    int other[TB_COUNT(params)];
    memcpy(other, v, sizeof other);
    if (tb_gemm_has_blocks(problem)) {
        other[WARPGROUPS] = 3;
        if (v[TILE_M] == 128 && rounds_of(device, problem, v) == 2 && rounds_of(device, problem, other) == 1)
            v[WARPGROUPS] = 3;
        return;
    }
    for (other[TILE_M] = 256; other[TILE_M] >= 64; other[TILE_M] -= 64)
        if (rounds_of(device, problem, other) * (uint64_t)(other[TILE_M] + 32) <
            rounds_of(device, problem, v) * (uint64_t)(v[TILE_M] + 32))
            v[TILE_M] = other[TILE_M];
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const uint64_t *f = problem->field;
    bool is_a_triangular = f[TB_GEMM_BLOCK_TRIANGLE] && tb_gemm_triangular_side(problem) == TB_GEMM_M;
    bool splits = f[TB_GEMM_SPLIT_FP32];
    int tallest = tb_problem_type(problem)->is_complex                       ? 64
                  : is_a_triangular || splits || tb_gemm_has_blocks(problem) ? TB_TRIANGLE_BLOCK
                                                                             : 256;
    v[TILE_M] = tb_power_covering(size_along_tile(problem), 64, tallest);
    v[WARPGROUPS] = size_along_warpgroups(problem) > 64 ? 2 : 1;
    while (v[TILE_M] > 64 && 4 * tb_tile_count(problem, tile_of(problem, v).m, tile_of(problem, v).n) <
                                 3 * device->compute_units)
        v[TILE_M] /= 2;
    if (tb_gemm_is_quantised(problem))
        fit_rounds(device, problem, v);
    v[STAGES] = a_lines(problem, v) == 256 ? 4 : a_lines(problem, v) == 128 ? 6 : 8;
    v[SHELVES] = splits || tb_gemm_has_blocks(problem) ? 1 : 2;
    while (v[STAGES] > 2 && local_bytes(problem, v) > tb_device_local_limit(device))
        v[STAGES] -= v[STAGES] > 6 ? 2 : 1;
    v[REALIGN] = splits ? 0 : 2;
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_suggest(device, &tile, v + TILING);
    v[TILING + TB_TILING_SPLIT_COST] = splits ? 256 : tb_gemm_has_blocks(problem) ? 512 : 1024;
    if (tb_gemm_is_8_bit(problem))
        v[TILING + TB_TILING_BAND] = 16;
    if (splits)
        return true;
    if (tb_gemm_has_blocks(problem) && size_along_tile(problem) <= 32)
        return false;
    /* For smaller problems, writing tensor maps and repacking cost more than wgmma gains. */
    return tb_gemm_op.flops(problem) >= (tb_gemm_is_misaligned(problem) ? 4e9 : 1e9) &&
           tb_min(f[TB_GEMM_M], f[TB_GEMM_N]) > 16 && transposing_pays(problem);
}

void tb_hopper_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                    tb_plan *out)
{
    const tb_gemm_schedule *schedule = tb_tiling_plan(device, problem, tile, out);
    /* Launches the fewest work-groups that need no extra round of work units. Idle multiprocessors leave
     * more power to the others. */
    uint64_t most = tb_min(tb_max(device->compute_units, 1) * tb_tile_occupancy(device, tile), MAX_GROUPS);
    uint64_t rounds = tb_ceil_div(schedule->work_units, most);
    out->launches[0].groups = schedule->split_tiles ? tb_min(schedule->work_units, most)
                                                    : tb_ceil_div(schedule->work_units, rounds);
    out->uses_control = true;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    tb_gemm_tile tile = tile_of(problem, v);
    tb_hopper_plan(device, problem, &tile, out);
    if (problem->field[TB_GEMM_SPLIT_FP32])
        tb_split_fp32_plan(problem, &tile, tb_problem_type(problem)->is_complex, out);
    else
        tb_realign_plan(device, problem, &tile, v[REALIGN], (bool[]){v[VIA_L1] == 1, v[VIA_L1] == 2}, out);
}

static unsigned unused_kernels(const int *v)
{
    return tb_tiling_unused_kernels(v + TILING);
}

const tb_family tb_gemm_hopper = {
    .name = "hopper",
    .revision = 1,
    .source = tb_cl_gemm_hopper,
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
