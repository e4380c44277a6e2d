/* The CPU family (cl/gemm/cpu.cl): any type and problem on any CPU. */
#include "base/status.h"
#include "ops/gemm/cpu_blocks.h"

#include <math.h>
#include <string.h>

extern const char tb_cl_gemm_cpu[];

enum { TILE_VECTORS = TB_CPU_PARAM_COUNT, TILE_COLUMNS, LOCAL_KB, BLOCK_KB, STEP_K, SUMS_IN_C };

static const tb_param params[] = {
    TB_CPU_PARAMS,
    {"TILE_VECTORS", TB_VALUES(1, 2, 3, 4), false, "vectors of X's rows in a register tile"},
    {"TILE_COLUMNS", TB_VALUES(3, 4, 6, 8, 12), false, "columns of Y in a register tile"},
    {"LOCAL_KB", TB_VALUES(16, 32, 64, 128, 256, 512, 1024, 2048), false, "local memory, in KiB"},
    {"BLOCK_KB", TB_VALUES(4, 8, 16, 32, 64, 96, 128, 192, 256, 384, 512, 768), true,
     "the most local memory for packed X, in KiB"},
    {"STEP_K", TB_VALUES(16, 32, 64, 128, 192, 256, 384, 512, 1024, 2048), true, "the longest step along k"},
    {"SUMS_IN_C", TB_VALUES(0, 1), true,
     "1: between steps the sums are kept in C, if its type and epilogue allow"},
};

static const tb_requirement requirements[] = {TB_CPU_REQUIREMENTS, {0}};

enum {
    KIB = 1024,
    LINE_BYTES = 64,
    CACHE_WAY_BYTES = 4 * KIB,
    CACHED_Y_BYTES = 4096 * KIB,
    CACHED_X_BYTES = 16384 * KIB,
    MOST_SUMS = 28
};

static uint64_t parts(const tb_problem *problem)
{
    return tb_type_parts(tb_problem_type(problem));
}

static uint64_t tile_rows(const tb_problem *problem, const int *v)
{
    return (uint64_t)v[TILE_VECTORS] * v[TB_CPU_VECTOR_BYTES] / tb_problem_type(problem)->accumulator->bytes;
}

static uint64_t x_tile_bytes(const tb_problem *problem, const int *v, uint64_t depth)
{
    return depth / tb_cpu_lane_depth(problem) * parts(problem) * v[TILE_VECTORS] * v[TB_CPU_VECTOR_BYTES];
}

static uint64_t x_block_bytes(const tb_problem *problem, const int *v, const tb_cpu_work *w)
{
    return w->most_row_tiles * (x_tile_bytes(problem, v, w->step_depth) + TB_CPU_PAD_BYTES);
}

static uint64_t y_panel_bytes(const tb_problem *problem, const int *v, uint64_t depth)
{
    tb_cpu_operand y = tb_cpu_work_of(problem, v).y;
    uint64_t tiles = y.k_major ? tb_type_is_widened(y.type) : TB_CPU_PANEL_TILES;
    uint64_t column_bytes = depth / tb_cpu_lane_depth(problem) * y.type->accumulator->bytes;
    return tb_round_up(tiles * (v[TILE_COLUMNS] * column_bytes + TB_CPU_PAD_BYTES), v[TB_CPU_VECTOR_BYTES]);
}

static uint64_t sums_tile_bytes(const int *v)
{
    return (uint64_t)v[TILE_COLUMNS] * v[TILE_VECTORS] * v[TB_CPU_VECTOR_BYTES];
}

/* Mirrors STORES_VECTORS in cl/gemm/cpu/operands.h. */
static bool c_can_hold_sums(const tb_problem *problem, const int *v)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    return !tb_type_is_widened(type) && !type->is_complex && !v[TB_CPU_SWAP] && !f[TB_GEMM_BIAS] &&
           !f[TB_GEMM_ACTIVATION] && !f[TB_GEMM_LISTED] && !f[TB_GEMM_A_SCALES] && !f[TB_GEMM_B_SCALES] &&
           tb_gemm_c_type(problem) == tb_gemm_sum_type(problem);
}

/* A core does two vector multiply-adds or loads in a cycle, and a multiply-add has a latency of four. */
static void estimate_cycles(const tb_problem *problem, const int *v, tb_cpu_work *w)
{
    double size_factor = tb_problem_type(problem)->accumulator->bytes / 4.0;
    double vectors = v[TILE_VECTORS], columns = v[TILE_COLUMNS];
    double lane_depth = (double)tb_cpu_lane_depth(problem);
    w->tile_cycles = parts(problem) * fmax(fmax(vectors * columns, vectors + columns) / 2, 4) / lane_depth;
    uint64_t y_column_bytes = tb_mul(problem->field[TB_GEMM_K], w->y.type->accumulator->bytes);
    bool columns_share_cache_sets = w->y.k_major && y_column_bytes % CACHE_WAY_BYTES == 0;
    if (columns_share_cache_sets && columns > 4)
        w->tile_cycles *= 1.04;
    double in_place_cycles = tb_mul(y_column_bytes, w->y.extent) <= CACHED_Y_BYTES ? 0.03 : 0.1;
    w->x.cycles = size_factor * (w->x.k_major ? 0.8 : 0.6) / lane_depth + tb_cpu_widening_cycles(w->x.type);
    w->y.cycles = size_factor * (w->y.k_major ? in_place_cycles : 0.8) + tb_cpu_widening_cycles(w->y.type);
    w->splits_lines = !v[TB_CPU_SWAP] && v[TILE_VECTORS] * v[TB_CPU_VECTOR_BYTES] % LINE_BYTES;
    w->x.edge_waste = vectors > 1 ? 0.35 : 1;
    w->y.edge_waste = 0.3;
    w->store_cycles = v[TB_CPU_SWAP] ? 3 : 0.3 * size_factor;
}

static tb_cpu_work work_of(const tb_problem *problem, const int *v)
{
    tb_cpu_work w = tb_cpu_work_of(problem, v);
    w.x.tile = tile_rows(problem, v);
    w.y.tile = v[TILE_COLUMNS];
    w.step_depth =
        tb_min(v[STEP_K], tb_round_up(tb_max(problem->field[TB_GEMM_K], 1), tb_cpu_depth_multiple(problem)));
    uint64_t x_tile = x_tile_bytes(problem, v, w.step_depth);
    uint64_t local = (uint64_t)v[LOCAL_KB] * KIB;
    uint64_t room = local - tb_min(y_panel_bytes(problem, v, w.step_depth), local);
    /* A block shrinks until it fits beside one column of tiles. So a config that suits few rows suits any
     * number, such as the self-check's. */
    uint64_t fitting_tiles = room / (x_tile + TB_CPU_PAD_BYTES + sums_tile_bytes(v));
    w.most_row_tiles = tb_min(tb_min((uint64_t)v[BLOCK_KB] * KIB / x_tile, fitting_tiles),
                              tb_ceil_div(w.x.extent, w.x.tile));
    w.most_tiles = (room - x_block_bytes(problem, v, &w)) / sums_tile_bytes(v);
    w.sums_in_c = v[SUMS_IN_C] && c_can_hold_sums(problem, v);
    estimate_cycles(problem, v, &w);
    return w;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if ((uint64_t)v[LOCAL_KB] * KIB > device->local_bytes)
        return "the device has less local memory";
    if (v[TILE_VECTORS] * v[TILE_COLUMNS] > MOST_SUMS)
        return "a tile has more sums than registers can hold";
    if (v[STEP_K] % tb_gemm_block_length(problem))
        return "STEP_K is no multiple of the block length";
    tb_cpu_work w = work_of(problem, v);
    if (x_tile_bytes(problem, v, w.step_depth) > (uint64_t)v[BLOCK_KB] * KIB)
        return "BLOCK_KB does not hold one tile's step";
    return w.most_row_tiles ? NULL : "local memory does not hold the packed operands and one tile";
}

static int usable_local_kb(const tb_device *device)
{
    return tb_power_covering(device->local_bytes / KIB / 2 + 1, 16, 2048);
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    int sums = v[TILE_VECTORS] * v[TILE_COLUMNS], registers = tb_cpu_vector_registers(device);
    tb_cpu_work w = work_of(problem, v);
    bool fills_registers = 4 * sums >= 3 * registers || w.x.extent <= w.x.tile || w.y.extent <= w.y.tile;
    return v[TB_CPU_VECTOR_BYTES] == tb_cpu_vector_bytes(device) && v[LOCAL_KB] == usable_local_kb(device) &&
           sums + v[TILE_VECTORS] + 1 <= registers && fills_registers && v[TB_CPU_SPLIT_K] &&
           16 * v[BLOCK_KB] >= v[LOCAL_KB] && 2 * v[BLOCK_KB] <= v[LOCAL_KB] &&
           (v[STEP_K] >= 64 || v[LOCAL_KB] < 128) && (!v[SUMS_IN_C] || w.sums_in_c);
}

/* The largest of a parameter's values that is at most `limit`, else its first. */
static int value_up_to(int param, uint64_t limit)
{
    size_t i = params[param].value_count - 1;
    while (i > 0 && (uint64_t)params[param].values[i] > limit)
        i--;
    return params[param].values[i];
}

/* Drivers report the second-level cache, or a part of it, as local memory. Packed X gets half of it, or a
 * quarter if the next step's X is being prefetched for much of the time. A Y that is read in place streams
 * best with long steps along k. A Y that is packed again for each block favours blocks with many rows. */
static void suggest_blocks(const tb_problem *problem, int *v)
{
    enum { FEW_COLUMNS = 256, SHALLOW_STEP = 256, SHORTEST_STEP = 64, DEEP_STEP_TILES = 5 };
    tb_cpu_work w = tb_cpu_work_of(problem, v);
    uint64_t row_tiles = tb_ceil_div(w.x.extent, tile_rows(problem, v));
    bool x_is_prefetched = !w.x.k_major && w.y.extent <= FEW_COLUMNS && row_tiles > DEEP_STEP_TILES;
    v[BLOCK_KB] = value_up_to(BLOCK_KB, v[LOCAL_KB] / (x_is_prefetched ? 4 : 2));
    uint64_t lane = tb_cpu_lane_depth(problem), tiles = tb_min(row_tiles, DEEP_STEP_TILES);
    uint64_t deep = (uint64_t)v[BLOCK_KB] * KIB * lane / x_tile_bytes(problem, v, lane * tiles);
    v[STEP_K] = value_up_to(STEP_K, w.y.k_major && !x_is_prefetched ? deep : SHALLOW_STEP / parts(problem));
    /* A block's first step is not prefetched, so an X that comes from memory needs several. */
    if (x_is_prefetched && problem->field[TB_GEMM_K] < SHALLOW_STEP &&
        tb_gemm_bytes(problem, v[TB_CPU_SWAP] ? TB_GEMM_B : TB_GEMM_A) > CACHED_X_BYTES)
        v[STEP_K] = SHORTEST_STEP;
    v[SUMS_IN_C] = !w.y.k_major && w.y.extent > FEW_COLUMNS && c_can_hold_sums(problem, v);
    while ((uint64_t)v[STEP_K] > tb_cpu_depth_multiple(problem) &&
           (2 * x_tile_bytes(problem, v, v[STEP_K]) > (uint64_t)v[BLOCK_KB] * KIB ||
            4 * y_panel_bytes(problem, v, v[STEP_K]) > (uint64_t)v[LOCAL_KB] * KIB))
        v[STEP_K] = value_up_to(STEP_K, v[STEP_K] - 1);
}

/* Tries each operand as X, with each register tile that fills the registers, and takes the lowest
 * estimate. */
static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    static const int tiles[2][3][2] = {{{2, 6}, {3, 4}, {1, 8}}, {{4, 6}, {2, 12}, {1, 12}}};
    int v[TB_MAX_PARAMS] = {[TB_CPU_VECTOR_BYTES] = tb_cpu_vector_bytes(device),
                            [TB_CPU_SPLIT_K] = 1,
                            [LOCAL_KB] = usable_local_kb(device)};
    double best = INFINITY;
    for (int option = 0; option < 6; option++) {
        const int *tile = tiles[tb_cpu_vector_registers(device) == 32][option / 2];
        v[TB_CPU_SWAP] = option % 2;
        v[TILE_VECTORS] = tile[0];
        v[TILE_COLUMNS] = tile[1];
        suggest_blocks(problem, v);
        if (why_invalid(device, problem, v))
            continue;
        tb_cpu_work w = work_of(problem, v);
        tb_cpu_schedule schedule;
        double cycles = tb_cpu_partition(device, problem, &w, &schedule);
        if (cycles < 0.98 * best) {
            best = cycles;
            memcpy(values, v, TB_COUNT(params) * sizeof *v);
        }
    }
    return tb_device_is_cpu(device);
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    tb_cpu_work w = work_of(problem, v);
    tb_cpu_schedule s;
    tb_cpu_partition(device, problem, &w, &s);
    s.y_start = x_block_bytes(problem, v, &w) / v[TB_CPU_VECTOR_BYTES];
    s.sums_start = s.y_start + y_panel_bytes(problem, v, w.step_depth) / v[TB_CPU_VECTOR_BYTES];
    tb_cpu_plan(device, problem, &w, &s, out);
}

const tb_family tb_gemm_cpu = {
    .name = "cpu",
    .revision = 1,
    .source = tb_cl_gemm_cpu,
    .kernels = {"gemm", "sum_slices"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_CPU_IGNORED_FIELDS,
    .requirements = requirements,
    .handles = tb_cpu_handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
};
