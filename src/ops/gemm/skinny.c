/* The skinny family (cl/gemm/skinny.cl): a thin C, or a small one, on any device. */
#include "base/status.h"
#include "core/gpu_table.h"
#include "ops/gemm/register_tile.h"

extern const char tb_cl_gemm_skinny[];

enum { THIN_M, ITEM_LONG, ITEM_THIN, ITEM_K, LANES_LONG, LANES_K, TILING };

static const tb_param params[] = {
    {"THIN_M", TB_VALUES(0, 1), false, "the thin side of C is 0: n, 1: m"},
    {"ITEM_LONG", TB_VALUES(1, 2, 4, 8, 16), false, "a work-item's outputs along the long side"},
    {"ITEM_THIN", TB_VALUES(1, 2, 4, 8, 16), false,
     "a work-item's and a group's outputs along the thin side"},
    {"ITEM_K", TB_VALUES(1, 2, 4, 8, 16, 32), false, "a work-item's elements along k in a step"},
    {"LANES_LONG", TB_VALUES(1, 2, 4, 8, 16, 32, 64, 128), false, "work-items along the long side"},
    {"LANES_K", TB_VALUES(1, 2, 4, 8, 16, 32, 64, 128), false, "work-items along k"},
    TB_TILING_PARAMS,
};

static const tb_requirement requirements[] = {TB_TILING_REQUIREMENTS, {0}};

/* With a thin side above MAX_THIN, the long operand is read too many times, unless the whole problem is
 * small. */
enum { MAX_THIN = 64, SMALL_SIDE = 512, REDUCTION_BYTES = 16384, MAX_REGISTERS = 320 };

static const tb_type *long_type(const tb_problem *problem, const int *v)
{
    return tb_gemm_type(problem, v[THIN_M] ? TB_GEMM_B : TB_GEMM_A);
}

/* See cl/gemm/skinny_blocks.h. */
static bool takes_whole_blocks(const tb_problem *problem, const int *v)
{
    return tb_type_has_blocks(long_type(problem, v)) &&
           (unsigned)v[ITEM_K] == long_type(problem, v)->block_length;
}

/* What a work-item holds of its operands. Those of different types are widened as they are loaded. */
static uint64_t loaded_bytes(const tb_problem *problem, const int *v)
{
    const tb_type *a = tb_gemm_type(problem, TB_GEMM_A);
    uint64_t items = v[ITEM_LONG], thin = v[ITEM_THIN];
    if (takes_whole_blocks(problem, v))
        return 2 * items * long_type(problem, v)->bytes + (items + 8) * thin * sizeof(float);
    return v[ITEM_K] * (items + thin) * (a == tb_gemm_type(problem, TB_GEMM_B) ? a : a->accumulator)->bytes;
}

static tb_gemm_tile tile_of(const tb_problem *problem, const int *v)
{
    const tb_type *type = tb_problem_type(problem);
    uint64_t tile_long = (uint64_t)v[LANES_LONG] * v[ITEM_LONG], tile_thin = v[ITEM_THIN];
    uint64_t position_bytes = tile_long * v[LANES_K] * type->accumulator->bytes;
    uint64_t thin_at_once = tb_min(tile_thin, tb_max(1, REDUCTION_BYTES / position_bytes));
    return (tb_gemm_tile){
        .m = v[THIN_M] ? tile_thin : tile_long,
        .n = v[THIN_M] ? tile_long : tile_thin,
        .k = (uint64_t)v[LANES_K] * v[ITEM_K],
        .threads = (uint64_t)v[LANES_LONG] * v[LANES_K],
        .local_bytes = thin_at_once * tile_long * (v[LANES_K] | 1) * type->accumulator->bytes,
        .registers =
            (v[ITEM_LONG] * tile_thin * type->accumulator->bytes + loaded_bytes(problem, v)) / 4 + 24,
        .params = v + TILING,
    };
}

static uint64_t thin_side(const tb_problem *problem, const int *v)
{
    return problem->field[v[THIN_M] ? TB_GEMM_M : TB_GEMM_N];
}

static uint64_t long_side(const tb_problem *problem, const int *v)
{
    return problem->field[v[THIN_M] ? TB_GEMM_N : TB_GEMM_M];
}

static bool long_is_k_major(const tb_problem *problem, const int *v)
{
    return tb_gemm_is_k_major(problem, v[THIN_M] ? TB_GEMM_B : TB_GEMM_A);
}

static bool handles(const tb_problem *problem)
{
    uint64_t m = problem->field[TB_GEMM_M], n = problem->field[TB_GEMM_N];
    return problem->field[TB_GEMM_K] > 0 && (tb_min(m, n) <= MAX_THIN || tb_max(m, n) <= SMALL_SIDE);
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    tb_gemm_tile tile = tile_of(problem, v);
    if (thin_side(problem, v) > SMALL_SIDE)
        return "THIN_M names the long side";
    if (tile.registers > MAX_REGISTERS)
        return "a work-item holds more than registers can";
    if (tile.threads > 512)
        return "the work-group has more than 512 work-items";
    return tb_tiling_why_invalid(device, problem, &tile);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    tb_gemm_tile tile = tile_of(problem, v);
    uint64_t thin = thin_side(problem, v), bytes = long_type(problem, v)->bytes;
    bool k_major = long_is_k_major(problem, v);
    uint64_t item_width = v[k_major ? ITEM_K : ITEM_LONG], threads = v[k_major ? LANES_K : LANES_LONG];
    bool is_coalesced = (tb_type_has_blocks(long_type(problem, v)) ? takes_whole_blocks(problem, v)
                                                                   : item_width * bytes >= 16) &&
                        threads >= 4;
    bool fits_thin = (uint64_t)v[ITEM_THIN] < 2 * thin && 2 * (uint64_t)v[ITEM_THIN] >= tb_min(thin, 8);
    bool fits_long = (uint64_t)v[LANES_LONG] * v[ITEM_LONG] < 2 * tb_max(long_side(problem, v), 16);
    return thin <= long_side(problem, v) && is_coalesced && fits_thin && fits_long && tile.registers <= 220 &&
           tile.threads >= tb_min(64, tb_device_group_limit(device)) && tile.threads <= 256 &&
           tb_tiling_is_promising(device, problem, &tile);
}

/* Other compilers than NVIDIA's may give each 16-bit element a whole register. */
static int widened_registers(const tb_problem *problem, const int *v)
{
    if (takes_whole_blocks(problem, v))
        return (int)tile_of(problem, v).registers;
    int values = v[ITEM_LONG] * v[ITEM_THIN] + v[ITEM_K] * (v[ITEM_LONG] + v[ITEM_THIN]);
    return values * (int)tb_problem_type(problem)->accumulator->bytes / 4 + 24;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const tb_type *type = tb_problem_type(problem);
    v[THIN_M] = problem->field[TB_GEMM_M] < problem->field[TB_GEMM_N];
    bool has_blocks = tb_type_has_blocks(long_type(problem, v));
    int width = has_blocks ? 1 : 16 / (int)long_type(problem, v)->bytes;
    v[ITEM_THIN] = tb_power_covering(thin_side(problem, v), 1, type->is_double || type->is_complex ? 4 : 8);
    /* Aims at 16-byte loads, four or more of them in flight, and 256 or more contiguous bytes across
     * work-items. */
    bool k_major = long_is_k_major(problem, v);
    v[ITEM_LONG] = k_major ? (v[ITEM_THIN] > 2 ? 4 : 2) : width;
    v[ITEM_K] = k_major ? (v[ITEM_THIN] > 2 ? width : 2 * width) : 4;
    if (has_blocks)
        v[ITEM_K] = (int)long_type(problem, v)->block_length;
    v[LANES_LONG] = k_major ? 4 : 16;
    v[LANES_K] = k_major ? 32 : 8;
    while (v[LANES_K] > 4 && (uint64_t)v[LANES_K] * v[ITEM_K] >= 2 * problem->field[TB_GEMM_K]) {
        v[LANES_K] /= 2;
        v[LANES_LONG] *= 2;
    }
    const tb_gpu_row *row = tb_gpu_row_of(device);
    int other = has_blocks ? ITEM_LONG : ITEM_K;
    while (widened_registers(problem, v) > row->registers && v[ITEM_THIN] * v[other] > 1)
        v[v[ITEM_THIN] > v[other] ? ITEM_THIN : other] /= 2;
    while (v[LANES_LONG] * v[LANES_K] > (why_invalid(device, problem, v) ? 1 : row->most_group))
        v[v[LANES_K] > v[LANES_LONG] ? LANES_K : LANES_LONG] /= 2;
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_suggest(device, &tile, v + TILING);
    return thin_side(problem, v) <= 16 && problem->field[TB_GEMM_K] >= 64;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    tb_gemm_tile tile = tile_of(problem, v);
    tb_tiling_plan(device, problem, &tile, out);
}

const tb_family tb_gemm_skinny = {
    .name = "skinny",
    .revision = 1,
    .source = tb_cl_gemm_skinny,
    .kernels = {"gemm", "sum_slices"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_GEMM_MATH_FIELDS,
    .requirements = requirements,
    .handles = handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .language = tb_dot4_language,
    .plan = plan,
};
