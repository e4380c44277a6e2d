/* The families of cl/triangular/{trmm,trsm}_rows.cl: a triangle that fits a work-group, on any GPU. */
#include "ops/triangular/rows.h"

#include "base/array.h"
#include "core/gpu_table.h"
#include "core/single_launch.h"

extern const char tb_cl_triangular_trmm_rows[], tb_cl_triangular_trsm_rows[];

enum { GROUP_SIZE, ROWS, VECTORS, STEP };

static const tb_param params[] = {
    {"GROUP_SIZE", TB_VALUES(16, 32, 64, 96, 128, 192, 256, 384, 512), false, "work-items in a group"},
    {"ROWS", TB_VALUES(1, 2, 4), false, "rows of the triangle for each work-item"},
    {"VECTORS", TB_VALUES(1, 2, 4, 8, 16, 32), false,
     "columns of B for a work-group, or rows if A is on the right"},
    {"STEP", TB_VALUES(4, 8, 16), false, "columns of the triangle that are taken at once"},
};

static const tb_requirement requirements[] = {TB_TRIANGULAR_REQUIREMENTS, {0}};

enum { MOST_ORDER = 1024, MOST_REGISTERS = 255, GROUP_REGISTERS = 65536 };

static uint64_t most_order(const int *v)
{
    return (uint64_t)v[GROUP_SIZE] * (uint64_t)v[ROWS];
}

/* Mirrors the local arrays of the kernels. */
static uint64_t local_bytes(const tb_problem *problem, const int *v)
{
    const tb_triangular_desc desc = tb_triangular_describe(problem);
    uint64_t bytes = tb_problem_type(problem)->accumulator->bytes, order = most_order(v),
             step = (uint64_t)v[STEP];
    uint64_t panel = order * ((uint64_t)v[VECTORS] + tb_min((uint64_t)v[VECTORS], 16 / bytes));
    uint64_t staging = tb_triangular_is_k_major(&desc) ? order * (step + 1) : 0;
    uint64_t diagonal = problem->op == &tb_trsm_op ? step * step + 2 * order : 0;
    return (panel + staging + diagonal) * bytes + 64;
}

/* A work-item holds its sums and one or two steps of its rows of M. */
static uint64_t registers(const tb_problem *problem, const int *v)
{
    return (uint64_t)(v[ROWS] * (v[VECTORS] + 16) + v[STEP]) * tb_problem_type(problem)->accumulator->bytes /
               4 +
           32;
}

static bool handles(const tb_problem *problem)
{
    return tb_triangle_order(problem) <= MOST_ORDER;
}

static const char *why_unfit(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (v[VECTORS] > v[GROUP_SIZE])
        return "each vector needs a work-item";
    if (most_order(v) > MOST_ORDER || registers(problem, v) > MOST_REGISTERS ||
        registers(problem, v) * (uint64_t)v[GROUP_SIZE] > GROUP_REGISTERS)
        return "the work-group holds more than registers can";
    if (local_bytes(problem, v) > tb_device_local_limit(device))
        return "the work-group needs more local memory than the device has";
    if (tb_device_is_cpu(device) && v[GROUP_SIZE] > 256)
        return "a CPU takes at most 256 work-items in a group";
    return tb_group_why_invalid(device, v[GROUP_SIZE]);
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    if (most_order(v) < tb_triangle_order(problem))
        return "GROUP_SIZE times ROWS must be at least the order of A";
    const char *why = why_unfit(device, problem, v);
    return why ? why : tb_triangular_why_invalid(problem, (uint64_t)v[VECTORS]);
}

static uint64_t group_count(const tb_problem *problem, int vectors)
{
    return tb_mul(tb_ceil_div(tb_triangular_count(problem), (uint64_t)vectors), tb_triangle_count(problem));
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    uint64_t groups = group_count(problem, v[VECTORS]);
    return (v[STEP] >= 8 || tb_gpu_row_of(device)->registers < MOST_REGISTERS) && v[GROUP_SIZE] >= 32 &&
           v[ROWS] <= 2 && (v[VECTORS] >= 4 || tb_triangular_count(problem) < 64) &&
           2 * most_order(v) < 3 * tb_max(tb_triangle_order(problem), 32) &&
           (uint64_t)v[VECTORS] < 2 * tb_triangular_count(problem) &&
           (v[VECTORS] <= 4 || 4 * groups >= device->compute_units) &&
           (v[VECTORS] >= 8 || groups <= 6 * device->compute_units ||
            (uint64_t)v[VECTORS] >= tb_triangular_count(problem));
}

/* Few vectors for each work-group spread a small problem over the device, and many let a large one share its
 * loads of M. Long steps need fewer barriers, and short ones leave registers for more work-groups. These
 * rules follow measurements on an H100. */
static void divide_work(const tb_device *device, const tb_problem *problem, uint64_t order, int *v)
{
    const tb_triangular_desc desc = tb_triangular_describe(problem);
    uint64_t bytes = tb_problem_type(problem)->accumulator->bytes, units = tb_max(device->compute_units, 1);
    bool solves = problem->op == &tb_trsm_op, is_k_major = tb_triangular_is_k_major(&desc);
    uint64_t resident = !solves ? 4 : order > 128 && is_k_major && bytes > 4 ? 1 : 2;
    int most = bytes > 8 ? 8 : device->ptx_arch && (solves ? order <= 32 : is_k_major) ? 32 : 16;
    v[VECTORS] = tb_power_covering(
        tb_min(tb_ceil_div(group_count(problem, 1), resident * units), tb_triangular_count(problem)), 4,
        most);
    bool is_one_wave = group_count(problem, v[VECTORS]) <= resident * units;
    bool has_long_steps =
        solves ? is_one_wave && (is_k_major || bytes > 4) : is_one_wave || is_k_major || bytes == 4;
    v[STEP] = device->ptx_arch && bytes <= 8 && has_long_steps ? 16 : 8;
}

static bool shape_group(const tb_device *device, const tb_problem *problem, uint64_t order, int *v)
{
    divide_work(device, problem, order, v);
    v[GROUP_SIZE] = tb_power_covering(order, 32, 512);
    v[ROWS] = tb_power_covering(tb_ceil_div(order, (uint64_t)v[GROUP_SIZE]), 1, 4);
    while (tb_group_size_near(device, v[GROUP_SIZE]) < v[GROUP_SIZE] && v[ROWS] < 4 && v[GROUP_SIZE] > 16) {
        v[GROUP_SIZE] /= 2;
        v[ROWS] *= 2;
    }
    while (v[VECTORS] > 4 && (why_unfit(device, problem, v) ||
                              registers(problem, v) > (uint64_t)tb_gpu_row_of(device)->registers))
        v[VECTORS] /= 2;
    if (registers(problem, v) > (uint64_t)tb_gpu_row_of(device)->registers && !why_unfit(device, problem, v))
        v[STEP] = 4;
    return !why_unfit(device, problem, v);
}

/* A large leaf saves launches. But once there are vectors enough to fill the device, GEMM does the work
 * faster. */
uint64_t tb_rows_best_order(const tb_device *device, const tb_problem *problem)
{
    int v[TB_MAX_PARAMS];
    uint64_t order = group_count(problem, 1) <= 8 * device->compute_units ? 256 : 128;
    while (order >= 32 && !shape_group(device, problem, order, v))
        order /= 2;
    return order >= 32 ? order : 0;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    return shape_group(device, problem, tb_triangle_order(problem), v);
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *plan)
{
    (void)device;
    tb_triangular_plan(problem, (uint64_t)v[VECTORS], v[GROUP_SIZE], plan);
    plan->tile[0] = (unsigned)most_order(v);
}

#define MEMBERS(op)                                                                                          \
    .name = "rows", .revision = 1, .source = tb_cl_triangular_##op##_rows, .kernels = {#op},                 \
    .params = params, .param_count = TB_COUNT(params), .ignored_fields = TB_TRIANGULAR_RUN_TIME_FIELDS,      \
    .requirements = requirements, .handles = handles, .why_invalid = why_invalid,                            \
    .is_promising = is_promising, .suggest = suggest, .plan = plan

const tb_family tb_trmm_rows = {MEMBERS(trmm)};
const tb_family tb_trsm_rows = {MEMBERS(trsm)};
