#include "ops/gemm/cpu_blocks.h"

#include <math.h>
#include <string.h>

enum { KERNEL_GEMM, KERNEL_SUM_SLICES };
enum { LEAST_SLICE_DEPTH = 128, DEPTH_GRAIN = 16, MOST_BLOCK_LINES = 1 << 24, MOST_CORES = 1024 };

/* Waking a second core and launching a second kernel each take some microseconds. */
static const double wake_cycles = 10000, launch_cycles = 30000, group_cycles = 500, slice_sum_cycles = 4;

int tb_cpu_vector_registers(const tb_device *device)
{
    bool is_x86 = strstr(device->vendor, "Intel") || strstr(device->vendor, "AMD");
    int bytes = tb_cpu_vector_bytes(device);
    return bytes == 32 || (bytes == 16 && is_x86) ? 16 : 32;
}

tb_cpu_work tb_cpu_work_of(const tb_problem *problem, const int *values)
{
    tb_cpu_side a = {problem->field[TB_GEMM_M], tb_gemm_is_k_major(problem, TB_GEMM_A), 1, 0};
    tb_cpu_side b = {problem->field[TB_GEMM_N], tb_gemm_is_k_major(problem, TB_GEMM_B), 1, 0};
    bool swap = values[TB_CPU_SWAP];
    return (tb_cpu_work){.x = swap ? b : a, .y = swap ? a : b, .may_split = values[TB_CPU_SPLIT_K]};
}

static uint64_t core_count(const tb_device *device)
{
    return tb_min(tb_max(device->compute_units, 1), MOST_CORES);
}

static uint64_t group_count(const tb_problem *problem, const tb_cpu_schedule *s)
{
    return tb_mul(tb_mul(s->row_blocks, s->column_blocks), tb_mul(s->slices, problem->field[TB_GEMM_BATCH]));
}

static double estimate(uint64_t cores, const tb_problem *problem, const tb_cpu_work *w, const tb_cpu_schedule *s)
{
    uint64_t groups = group_count(problem, s), waves = tb_ceil_div(groups, cores);
    /* A core that gets many blocks gets small and large ones alike. */
    double row_tiles = waves > 1 ? (double)s->row_tiles / s->row_blocks : tb_ceil_div(s->row_tiles, s->row_blocks);
    double column_tiles =
        waves > 1 ? (double)s->column_tiles / s->column_blocks : tb_ceil_div(s->column_tiles, s->column_blocks);
    double rows = fmin(row_tiles * w->x.tile, w->x.lines), columns = fmin(column_tiles * w->y.tile, w->y.lines);
    double layer = row_tiles * column_tiles * w->tile_cycles + rows * w->x.cycles + columns * w->y.cycles;
    double cycles = waves * (s->slice_depth * layer + rows * columns * w->store_cycles + group_cycles);
    if (s->slices > 1)
        cycles += launch_cycles + waves * rows * columns * slice_sum_cycles;
    return cycles + (groups > 1 ? wake_cycles : 0);
}

/* Equal slices, and within them equal steps, so that no short one is left at the end. */
static void cut_depth(uint64_t k, uint64_t slices, const tb_cpu_work *w, tb_cpu_schedule *s)
{
    s->slice_depth = slices > 1 ? tb_round_up(tb_ceil_div(k, slices), DEPTH_GRAIN) : k;
    s->slices = slices > 1 ? tb_ceil_div(k, s->slice_depth) : 1;
    uint64_t steps = tb_max(tb_ceil_div(s->slice_depth, w->step_depth), 1);
    s->step_depth = tb_min(tb_round_up(tb_ceil_div(s->slice_depth, steps), DEPTH_GRAIN), w->step_depth);
}

/* As many as memory demands, then as many more as fill the last wave of work-groups. */
static void cut_columns(uint64_t cores, const tb_problem *problem, const tb_cpu_work *w, tb_cpu_schedule *s)
{
    uint64_t most = MOST_BLOCK_LINES / w->y.tile;
    if (s->slice_depth > s->step_depth)
        most = tb_min(most, w->most_tiles / tb_ceil_div(s->row_tiles, s->row_blocks));
    uint64_t least = tb_ceil_div(s->column_tiles, most);
    s->column_blocks = 1;
    uint64_t others = group_count(problem, s);
    s->column_blocks = tb_min(tb_max(tb_round_up(tb_mul(least, others), cores) / others, least), s->column_tiles);
}

double tb_cpu_divide(const tb_device *device, const tb_problem *problem, const tb_cpu_work *w,
                     tb_cpu_schedule *schedule)
{
    uint64_t k = problem->field[TB_GEMM_K];
    uint64_t most_slices = w->may_split ? tb_max(tb_min(core_count(device), k / LEAST_SLICE_DEPTH), 1) : 1;
    tb_cpu_schedule s = {.row_tiles = tb_ceil_div(w->x.lines, w->x.tile),
                         .column_tiles = tb_ceil_div(w->y.lines, w->y.tile)};
    uint64_t least_row_blocks = tb_ceil_div(s.row_tiles, w->most_row_tiles);
    double best = INFINITY;
    for (uint64_t cores = core_count(device); cores; cores = cores > 1 ? tb_max(cores / 4, 1) : 0)
        for (uint64_t slices = tb_min(most_slices, cores); slices; slices /= 2) {
            cut_depth(k, slices, w, &s);
            uint64_t most_row_blocks = tb_min(least_row_blocks + cores / slices, s.row_tiles);
            for (s.row_blocks = least_row_blocks; s.row_blocks <= most_row_blocks; s.row_blocks++) {
                cut_columns(cores, problem, w, &s);
                double cycles = estimate(core_count(device), problem, w, &s);
                if (cycles < best) {
                    best = cycles;
                    *schedule = s;
                }
            }
        }
    return best;
}

void tb_cpu_plan(const tb_device *device, const tb_problem *problem, const tb_cpu_work *w,
                 const tb_cpu_schedule *schedule, tb_plan *plan)
{
    tb_cpu_schedule s = *schedule;
    uint64_t batch = problem->field[TB_GEMM_BATCH], groups = group_count(problem, &s);
    plan->launches[plan->launch_count++] = (tb_launch){KERNEL_GEMM, groups, 1};
    if (s.slices > 1) {
        s.sum_groups = tb_min(tb_ceil_div(core_count(device), batch), w->y.lines);
        plan->launches[plan->launch_count++] = (tb_launch){KERNEL_SUM_SLICES, tb_mul(s.sum_groups, batch), 1};
        plan->scratch_bytes = tb_mul(tb_mul(tb_mul(w->x.lines, w->y.lines), tb_mul(s.slices, batch)),
                                     tb_problem_type(problem)->sum_bytes);
    }
    memcpy(plan->schedule, &s, sizeof s);
    plan->schedule_bytes = sizeof s;
    plan->tiling = (tb_tiling){
        .tiles = (float)groups / (float)s.slices,
        .fill = (float)w->x.lines / (float)(s.row_tiles * w->x.tile) * (float)w->y.lines /
                (float)(s.column_tiles * w->y.tile),
        .pieces = (float)groups,
        .steps = (float)tb_ceil_div(s.slice_depth, tb_max(s.step_depth, 1)),
        .resident = (float)core_count(device),
    };
}
