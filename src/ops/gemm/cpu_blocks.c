#include "ops/gemm/cpu_blocks.h"

#include <math.h>
#include <string.h>

enum { KERNEL_GEMM, KERNEL_SUM_SLICES };
enum { LEAST_SLICE_DEPTH = 128, DEPTH_MULTIPLE = 16, MOST_BLOCK_EXTENT = 1 << 24, MOST_CORES = 1024 };

/* Waking a second core and launching a second kernel each take some microseconds. */
static const double wake_cycles = 10000, launch_cycles = 30000, start_cycles = 500, slice_sum_cycles = 4;

/* To take a cache line of C from the core that has written its other part. */
static const double shared_line_cycles = 100;

/* How long the slowest core runs after the others have finished, as a fraction of the largest work unit. */
static const double load_imbalance = 0.15;

/* Shorter work units are left to the driver's scheduler, because each use of our counter moves its cache
 * line between cores. */
static const double least_dynamic_cycles = 10000;

int tb_cpu_vector_registers(const tb_device *device)
{
    bool is_x86 = strstr(device->vendor, "Intel") || strstr(device->vendor, "AMD");
    int bytes = tb_cpu_vector_bytes(device);
    return bytes == 32 || (bytes == 16 && is_x86) ? 16 : 32;
}

uint64_t tb_cpu_depth_multiple(const tb_problem *problem)
{
    return tb_max(DEPTH_MULTIPLE, tb_gemm_block_length(problem));
}

double tb_cpu_widening_cycles(const tb_type *type)
{
    if (tb_type_is_quantised(type) && !tb_type_is_integer(type))
        return tb_type_has_blocks(type) ? 0.35 : 0.5;
    return tb_type_is_widened(type) ? 0.15 : 0;
}

static tb_cpu_operand describe(const tb_problem *problem, tb_gemm_operand operand)
{
    return (tb_cpu_operand){.extent = problem->field[TB_GEMM_M + operand],
                            .type = tb_gemm_type(problem, operand),
                            .k_major = tb_gemm_is_k_major(problem, operand),
                            .tile = 1,
                            .edge_waste = 1};
}

tb_cpu_work tb_cpu_operands(const tb_problem *problem, bool swap)
{
    tb_cpu_operand a = describe(problem, TB_GEMM_A), b = describe(problem, TB_GEMM_B);
    uint64_t depth = tb_round_up(problem->field[TB_GEMM_K] + 1, tb_cpu_depth_multiple(problem));
    return (tb_cpu_work){.x = swap ? b : a, .y = swap ? a : b, .swap = swap, .step_depth = depth};
}

tb_cpu_work tb_cpu_work_of(const tb_problem *problem, const int *values)
{
    tb_cpu_work w = tb_cpu_operands(problem, values[TB_CPU_SWAP]);
    w.may_split = values[TB_CPU_SPLIT_K];
    return w;
}

static uint64_t core_count(const tb_device *device)
{
    return tb_min(tb_max(device->compute_units, 1), MOST_CORES);
}

static uint64_t work_unit_count(const tb_problem *problem, const tb_cpu_schedule *s)
{
    return tb_mul(tb_mul(s->row_blocks, s->column_blocks), tb_mul(s->slices, problem->field[TB_GEMM_BATCH]));
}

/* The register tiles in the average block, or in the largest. A partial last tile counts as less than one,
 * because it uses a smaller microkernel. */
static double block_tiles(const tb_cpu_operand *operand, uint64_t blocks, bool average)
{
    double whole = tb_ceil_div(operand->extent, operand->tile);
    double tiles = fmin(whole, (double)operand->extent / operand->tile + operand->edge_waste);
    return average || blocks == 1 ? tiles / blocks : ceil(whole / blocks);
}

static double work_unit_cycles(const tb_cpu_work *w, const tb_cpu_schedule *s, bool average)
{
    double row_tiles = block_tiles(&w->x, s->row_blocks, average);
    double column_tiles = block_tiles(&w->y, s->column_blocks, average);
    double rows = fmin(row_tiles * w->x.tile, w->x.extent),
           columns = fmin(column_tiles * w->y.tile, w->y.extent);
    double per_k = row_tiles * column_tiles * w->tile_cycles + rows * w->x.cycles + columns * w->y.cycles;
    double store = w->store_cycles + (s->slices > 1 ? slice_sum_cycles : 0);
    double shared_lines = w->splits_lines && s->row_blocks > 1 ? columns : 0;
    return s->slice_depth * per_k + rows * columns * store + shared_lines * shared_line_cycles + start_cycles;
}

static double estimate(uint64_t cores, const tb_problem *problem, const tb_cpu_work *w,
                       const tb_cpu_schedule *s)
{
    uint64_t work_units = work_unit_count(problem, s), waves = tb_ceil_div(work_units, cores);
    /* Over several waves, each core gets both small and large work units. */
    double unit_cycles = work_unit_cycles(w, s, waves > 1), cycles = waves * unit_cycles;
    /* A triangle has half of the work, but its largest block may have much more than the average. */
    if (problem->field[TB_GEMM_TRIANGLE]) {
        double largest = 1 - 0.5 / (double)tb_max(s->row_blocks, s->column_blocks) /
                                 (double)tb_min(2, tb_min(s->row_blocks, s->column_blocks));
        cycles = fmax(0.5 * (double)work_units / (double)cores, largest) * unit_cycles;
    }
    if (work_units > 1 && cores > 1)
        cycles += wake_cycles + load_imbalance * work_unit_cycles(w, s, false);
    return cycles + (s->slices > 1 ? launch_cycles : 0);
}

/* Cuts k into equal slices, and each slice into equal steps, so that no short one is left at the end. */
static void partition_k(const tb_problem *problem, uint64_t slices, const tb_cpu_work *w, tb_cpu_schedule *s)
{
    uint64_t k = problem->field[TB_GEMM_K], multiple = tb_cpu_depth_multiple(problem);
    s->slice_depth = slices > 1 ? tb_round_up(tb_ceil_div(k, slices), multiple) : k;
    s->slices = slices > 1 ? tb_ceil_div(k, s->slice_depth) : 1;
    uint64_t steps = tb_max(tb_ceil_div(s->slice_depth, w->step_depth), 1);
    s->step_depth = tb_min(tb_round_up(tb_ceil_div(s->slice_depth, steps), multiple), w->step_depth);
}

/* Takes as many blocks of columns as local memory demands, and then enough more to fill the last wave. */
static void partition_columns(uint64_t target_units, const tb_problem *problem, const tb_cpu_work *w,
                              tb_cpu_schedule *s)
{
    uint64_t most = MOST_BLOCK_EXTENT / w->y.tile;
    s->sums_in_c = w->sums_in_c && s->slices == 1;
    if (s->slice_depth > s->step_depth && !s->sums_in_c)
        most = tb_min(most, w->most_tiles / tb_ceil_div(s->row_tiles, s->row_blocks));
    uint64_t least = tb_ceil_div(s->column_tiles, most);
    s->column_blocks = 1;
    uint64_t others = work_unit_count(problem, s);
    s->column_blocks =
        tb_min(tb_max(tb_round_up(tb_mul(least, others), target_units) / others, least), s->column_tiles);
}

double tb_cpu_partition(const tb_device *device, const tb_problem *problem, const tb_cpu_work *w,
                        tb_cpu_schedule *schedule)
{
    uint64_t k = problem->field[TB_GEMM_K];
    uint64_t cores = core_count(device), most_slices = w->may_split ? tb_max(k / LEAST_SLICE_DEPTH, 1) : 1;
    tb_cpu_schedule s = {.row_tiles = tb_ceil_div(w->x.extent, w->x.tile),
                         .column_tiles = tb_ceil_div(w->y.extent, w->y.tile)};
    uint64_t least_row_blocks = tb_ceil_div(s.row_tiles, w->most_row_tiles);
    double best = INFINITY;
    /* Tries several totals of work units, and for each several ways to divide k, the rows and the columns. */
    for (uint64_t target_units = 4 * cores; target_units;
         target_units = target_units > cores ? target_units / 2
                        : target_units > 1   ? tb_max(target_units / 4, 1)
                                             : 0)
        for (uint64_t slices = tb_min(most_slices, target_units); slices; slices /= 2) {
            partition_k(problem, slices, w, &s);
            uint64_t most_row_blocks = tb_min(least_row_blocks + target_units / slices, s.row_tiles);
            for (s.row_blocks = least_row_blocks; s.row_blocks <= most_row_blocks; s.row_blocks++) {
                partition_columns(target_units, problem, w, &s);
                double cycles = estimate(cores, problem, w, &s);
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
    uint64_t batch = problem->field[TB_GEMM_BATCH], cores = core_count(device);
    s.work_units = work_unit_count(problem, &s);
    plan->uses_control = s.work_units > cores && s.work_units <= UINT32_MAX &&
                         work_unit_cycles(w, &s, true) > least_dynamic_cycles;
    plan->launches[plan->launch_count++] =
        (tb_launch){KERNEL_GEMM, plan->uses_control ? cores : s.work_units, 1};
    if (s.slices > 1) {
        s.sum_groups = tb_min(tb_ceil_div(cores, batch), w->y.extent);
        plan->launches[plan->launch_count++] = (tb_launch){KERNEL_SUM_SLICES, tb_mul(s.sum_groups, batch), 1};
        plan->scratch_bytes = tb_mul(tb_mul(tb_mul(w->x.extent, w->y.extent), tb_mul(s.slices, batch)),
                                     tb_problem_type(problem)->accumulator->bytes);
    }
    if (s.sums_in_c && s.slice_depth > s.step_depth)
        plan->write_only_scratch_bytes = TB_ALWAYS_READS_OUTPUT;
    memcpy(plan->schedule, &s, sizeof s);
    plan->schedule_bytes = sizeof s;
    plan->tile[w->swap] = w->x.tile;
    plan->tile[!w->swap] = w->y.tile * TB_CPU_PANEL_TILES;
    plan->tile[2] = 4 * DEPTH_MULTIPLE;
    plan->tiling = (tb_tiling){
        .tiles = (float)s.work_units / (float)s.slices,
        .fill = (float)w->x.extent / (float)(s.row_tiles * w->x.tile) * (float)w->y.extent /
                (float)(s.column_tiles * w->y.tile),
        .work_units = (float)s.work_units,
        .steps = (float)tb_ceil_div(s.slice_depth, tb_max(s.step_depth, 1)),
        .resident = (float)cores,
    };
}
