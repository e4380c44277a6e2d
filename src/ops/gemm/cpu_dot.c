/* The cpu_dot family (cl/gemm/cpu_dot.cl): a k-major matrix times a few vectors, on CPUs. */
#include "base/status.h"
#include "ops/gemm/cpu_blocks.h"

extern const char tb_cl_gemm_cpu_dot[];

enum { TILE_ROWS = TB_CPU_PARAM_COUNT, TILE_COLUMNS, AHEAD_BYTES };

static const tb_param params[] = {
    TB_CPU_PARAMS,
    {"TILE_ROWS", TB_VALUES(1, 2, 3, 4), false, "rows of X in a register tile"},
    {"TILE_COLUMNS", TB_VALUES(1, 2, 3, 4, 6, 8), false, "columns of Y in a register tile"},
    {"AHEAD_BYTES", TB_VALUES(0, 256, 512, 1024, 2048), false,
     "how far ahead Y is prefetched; 0: not at all"},
};

static const tb_requirement requirements[] = {TB_CPU_REQUIREMENTS, {0}};

enum { MOST_ROWS = 16, MOST_SUMS = 24, LEAST_DEPTH = 64 };

static bool suits(const tb_problem *problem, int swap)
{
    tb_cpu_work w = tb_cpu_operands(problem, swap);
    return w.x.extent <= MOST_ROWS && w.y.k_major;
}

static bool handles(const tb_problem *problem)
{
    return tb_cpu_handles(problem) && !tb_problem_type(problem)->is_complex &&
           (suits(problem, 0) || suits(problem, 1));
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)device;
    if (!suits(problem, v[TB_CPU_SWAP]))
        return "X must be the thin side, and Y must be k-major";
    return v[TILE_ROWS] * v[TILE_COLUMNS] > MOST_SUMS ? "a tile has more sums than registers can hold" : NULL;
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    tb_cpu_work w = tb_cpu_work_of(problem, v);
    int sums = v[TILE_ROWS] * v[TILE_COLUMNS];
    return v[TB_CPU_VECTOR_BYTES] == tb_cpu_vector_bytes(device) && v[TB_CPU_SPLIT_K] &&
           (sums >= 4 || tb_type_has_blocks(w.y.type)) &&
           sums + v[TILE_COLUMNS] < tb_cpu_vector_registers(device) && (uint64_t)v[TILE_ROWS] <= w.x.extent &&
           (uint64_t)v[TILE_ROWS] >= tb_min(w.x.extent, 2);
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const uint64_t *f = problem->field;
    v[TB_CPU_VECTOR_BYTES] = tb_cpu_vector_bytes(device);
    v[TB_CPU_SWAP] = !suits(problem, 0) || (suits(problem, 1) && f[TB_GEMM_N] < f[TB_GEMM_M]);
    v[TB_CPU_SPLIT_K] = 1;
    tb_cpu_work w = tb_cpu_work_of(problem, v);
    v[TILE_ROWS] = (int)tb_ceil_div(w.x.extent, tb_ceil_div(w.x.extent, 4));
    v[TILE_COLUMNS] = v[TILE_ROWS] > 2 && tb_cpu_vector_registers(device) == 16 ? 3 : 4;
    /* Decoding Q4_0 takes registers, and a block has enough independent work of its own. */
    if (w.y.type->code == CLBLAS_Q4_0)
        v[TILE_COLUMNS] = 1;
    v[AHEAD_BYTES] = tb_type_has_blocks(w.y.type) ? 2048 : 512;
    /* Once X's rows fill a vector, the cpu family wastes no lanes either. It also widens fp8 only once. */
    bool is_fp8 = w.y.type->bytes == 1 && !tb_type_is_integer(w.y.type);
    uint64_t lanes = v[TB_CPU_VECTOR_BYTES] / tb_problem_type(problem)->accumulator->bytes;
    return tb_device_is_cpu(device) && f[TB_GEMM_K] >= LEAST_DEPTH &&
           (w.x.extent == 1 || (w.x.k_major && w.x.extent < (is_fp8 ? 5 : tb_max(lanes, 8))));
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    double size_factor = tb_problem_type(problem)->accumulator->bytes / 4.0;
    tb_cpu_work w = tb_cpu_work_of(problem, v);
    w.x.tile = v[TILE_ROWS];
    w.y.tile = v[TILE_COLUMNS];
    w.x.cycles = w.y.cycles = 0.3 * size_factor;
    w.tile_cycles = 2 * size_factor * v[TILE_ROWS] * v[TILE_COLUMNS] / v[TB_CPU_VECTOR_BYTES];
    w.store_cycles = 10;
    w.most_row_tiles = MOST_ROWS;
    tb_cpu_schedule schedule;
    tb_cpu_partition(device, problem, &w, &schedule);
    tb_cpu_plan(device, problem, &w, &schedule, out);
}

const tb_family tb_gemm_cpu_dot = {
    .name = "cpu_dot",
    .revision = 1,
    .source = tb_cl_gemm_cpu_dot,
    .kernels = {"gemm", "sum_slices"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_CPU_IGNORED_FIELDS,
    .requirements = requirements,
    .handles = handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
};
