/* The families of reductions: cpu (cl/vector/reduce_cpu.cl) and stream (cl/vector/reduce_stream.cl). Their
 * partial results lie at the end of the queue's control buffer, so they need no scratch. */
#include "core/watchdog.h"
#include "ops/dot/dot.h"

extern const char tb_cl_vector_reduce_cpu[], tb_cl_vector_reduce_stream[];

#define BASE_REQUIREMENTS TB_BASE_REQUIREMENTS(TB_DOT_OPERAND_COUNT, tb_reduce_operands, tb_vector_schedule)
// clang-format off
#define FUSED_PARAM \
    {"FUSED", TB_VALUES(0, 1), false, "partial results are combined by 0: a second launch, 1: the last work-group"}
// clang-format on

enum {
    IGNORED_FIELDS =
        1U << TB_VECTOR_STRIDED | 1U << TB_DOT_CONJUGATE | 1U << TB_DOT_ABSOLUTE | 1U << TB_DOT_MINIMUM
};

enum { MOST_GROUPS = 8192, PARTIALS_OFFSET = TB_CONTROL_BYTES - MOST_GROUPS * TB_PARTIAL_BYTES };

/* Under a watchdog a work-group reads no more than this, so that a long launch can be cut. */
enum { LONGEST_GROUP_BYTES = 16 << 20 };

_Static_assert(PARTIALS_OFFSET >= TB_CONTROL_COUNTERS * sizeof(uint32_t), "the counters must stay zero");

/* Where cl/common/arrival.h is right. */
static bool can_fuse(const tb_device *device)
{
    return device->ptx_arch >= 70 || tb_device_is_cpu(device);
}

static const char *fused_why_invalid(const tb_device *device, bool is_fused)
{
    return is_fused && !can_fuse(device)
               ? "FUSED=1 needs a CPU, or an NVIDIA GPU of compute capability 7.0 or later"
               : NULL;
}

static void plan_launches(tb_vector_schedule s, int group_size, bool is_fused, tb_plan *plan)
{
    s.partials_offset = PARTIALS_OFFSET;
    TB_PLAN_SINGLE_LAUNCH(plan, s, s.groups, group_size);
    plan->omitted_buffers = 3U << TB_DOT_OPERAND_COUNT; /* the table and the scratch */
    plan->uses_control = s.groups > 1;
    if (s.groups > 1 && !is_fused)
        plan->launches[plan->launch_count++] = (tb_launch){1, 1, group_size};
}

enum { CPU_FUSED = TB_SIMD_PARAM_COUNT };

static const tb_param cpu_params[] = {TB_SIMD_PARAMS, FUSED_PARAM};
static const tb_requirement cpu_requirements[] = {{TB_NEEDS_CPU(true)}, BASE_REQUIREMENTS, {0}};

static const char *cpu_why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)problem;
    return fused_why_invalid(device, v[CPU_FUSED]);
}

static bool cpu_suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    (void)problem;
    tb_simd_suggest(device, v);
    v[CPU_FUSED] = can_fuse(device);
    return tb_device_is_cpu(device);
}

static void cpu_plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *plan)
{
    plan_launches(tb_simd_schedule(device, problem, v, 1, MOST_GROUPS), 1, v[CPU_FUSED], plan);
}

const tb_family tb_dot_cpu = {
    .name = "cpu",
    .revision = 1,
    .source = tb_cl_vector_reduce_cpu,
    .kernels = {"reduce_vectors", "reduce_partials"},
    .params = cpu_params,
    .param_count = TB_COUNT(cpu_params),
    .ignored_fields = IGNORED_FIELDS,
    .requirements = cpu_requirements,
    .why_invalid = cpu_why_invalid,
    .is_promising = tb_simd_is_promising,
    .suggest = cpu_suggest,
    .plan = cpu_plan,
};

enum { FUSED = TB_TILE_PARAM_COUNT, GROUPS };

static const tb_param stream_params[] = {
    TB_TILE_PARAMS,
    FUSED_PARAM,
    {"GROUPS", TB_VALUES(1, 2, 3, 4, 6, 8, 12, 16, 32), true, "the most work-groups for each compute unit"},
};

static const tb_requirement stream_requirements[] = {BASE_REQUIREMENTS, {0}};

static const char *stream_why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    (void)problem;
    if ((uint64_t)(v[TB_TILE_GROUP_SIZE] + 1) * TB_PARTIAL_BYTES > device->local_bytes)
        return "the work-group's partial results do not fit in local memory";
    const char *why = tb_group_why_invalid(device, v[TB_TILE_GROUP_SIZE]);
    return why ? why : fused_why_invalid(device, v[FUSED]);
}

static bool stream_suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    tb_tile_suggest(device, problem->field[TB_DOT_REDUCTION] == TB_REDUCE_DOT ? 2 : 4, v);
    v[FUSED] = can_fuse(device);
    v[GROUPS] = 4;
    while (v[TB_TILE_GROUP_SIZE] > 1 && stream_why_invalid(device, problem, v))
        v[TB_TILE_GROUP_SIZE] /= 2;
    return true;
}

static void stream_plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *plan)
{
    uint64_t most_groups = tb_mul(device->compute_units, v[GROUPS]);
    if (tb_may_have_watchdog(device))
        most_groups = tb_max(most_groups, (uint64_t)(problem->op->bytes(problem) / LONGEST_GROUP_BYTES));
    most_groups = tb_min(most_groups, MOST_GROUPS);
    plan_launches(tb_tile_schedule(problem, v, 1, most_groups), v[TB_TILE_GROUP_SIZE], v[FUSED], plan);
}

const tb_family tb_dot_stream = {
    .name = "stream",
    .revision = 1,
    .source = tb_cl_vector_reduce_stream,
    .kernels = {"reduce_vectors", "reduce_partials"},
    .params = stream_params,
    .param_count = TB_COUNT(stream_params),
    .ignored_fields = IGNORED_FIELDS,
    .requirements = stream_requirements,
    .why_invalid = stream_why_invalid,
    .is_promising = tb_tile_is_promising,
    .suggest = stream_suggest,
    .plan = stream_plan,
};
