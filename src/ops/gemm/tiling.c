#include "ops/gemm/tiling.h"

#include "cl/gemm/triangle.h"
#include "core/divisor.h"
#include "core/gpu_table.h"
#include "core/watchdog.h"

#include <math.h>
#include <string.h>

_Static_assert(sizeof(tb_gemm_schedule) <= sizeof(uint64_t[TB_SCHEDULE_WORDS]), "the schedule must fit");

enum {
    MAX_SPLIT_WAVES = 4,
    /* In a fused reduction, adding one more slice costs SPLIT_COST divided by this. */
    FUSED_SUM_DIVISOR = 8,
    /* The limits of a recent NVIDIA multiprocessor. They are near enough to other GPUs' for an estimate. */
    UNIT_REGISTERS = 65536,
    UNIT_THREADS = 2048,
    UNIT_GROUPS = 16,
    MOST_FORCED_SCRATCH = 64 << 20, /* for slices that only keep work-groups short */
    HOPPER_LOCAL_BYTES = 228 * 1024,
};

static uint64_t product_tiles(const tb_problem *problem, uint64_t tile_m, uint64_t tile_n)
{
    const uint64_t *f = problem->field;
    uint64_t tiles_m = tb_ceil_div(f[TB_GEMM_M], tile_m), tiles_n = tb_ceil_div(f[TB_GEMM_N], tile_n);
    uint64_t all = tb_mul(tiles_m, tiles_n);
    if (!f[TB_GEMM_TRIANGLE] || all > UINT32_MAX)
        return all;
    tb_tile_triangle t =
        tb_tile_triangle_of(f[TB_GEMM_TRIANGLE] == TB_LOWER_C, tile_m, tile_n, tiles_m, tiles_n);
    return tb_tiles_before_line(t, t.lines - 1) + tb_line_tiles(t, t.lines - 1);
}

uint64_t tb_tile_count(const tb_problem *problem, uint64_t tile_m, uint64_t tile_n)
{
    return tb_mul(product_tiles(problem, tile_m, tile_n), problem->field[TB_GEMM_BATCH]);
}

static uint64_t side_along(const tb_gemm_tile *tile, size_t size)
{
    return size == TB_GEMM_M ? tile->m : tile->n;
}

uint64_t tb_tile_occupancy(const tb_device *device, const tb_gemm_tile *tile)
{
    uint64_t unit_bytes = device->ptx_arch == 90 ? HOPPER_LOCAL_BYTES : 2 * device->local_bytes;
    uint64_t threads = tb_round_up(tile->threads, 32);
    uint64_t by_registers = UNIT_REGISTERS / (threads * tb_round_up(tb_min(tile->registers, 255), 8));
    uint64_t by_memory = unit_bytes / (tile->local_bytes + 1024);
    return tb_max(1, tb_min(tb_min(by_registers, by_memory), tb_min(UNIT_THREADS / threads, UNIT_GROUPS)));
}

const char *tb_tiling_why_invalid(const tb_device *device, const tb_problem *problem,
                                  const tb_gemm_tile *tile)
{
    /* PoCL keeps every work-item's variables on one thread's stack, which larger groups can overflow. */
    if (tb_device_is_cpu(device) && tile->threads > 256)
        return "a CPU takes at most 256 work-items in a group";
    if (tile->threads > tb_device_group_limit(device))
        return "the work-group has more work-items than the device allows";
    if (tile->local_bytes > tb_device_local_limit(device))
        return "the work-group needs more local memory than the device has";
    if (tb_tile_count(problem, tile->m, tile->n) > INT32_MAX)
        return "the problem has more tiles than a launch can have";
    if (problem->field[TB_GEMM_BLOCK_TRIANGLE] &&
        TB_TRIANGLE_BLOCK % side_along(tile, tb_gemm_triangular_side(problem)))
        return "a tile must lie within one block of a block-triangular operand";
    return NULL;
}

static uint64_t step_count(const tb_problem *problem, const tb_gemm_tile *tile)
{
    return tb_max(1, tb_ceil_div(problem->field[TB_GEMM_K], tile->k));
}

/* The number of slices with which `tiles` tiles finish soonest, when `slots` work-groups run at once. Time
 * is measured as a length along k. */
static uint64_t best_slices(const tb_gemm_tile *tile, uint64_t tiles, uint64_t slots, uint64_t steps)
{
    uint64_t cost = (uint64_t)tile->params[TB_TILING_SPLIT_COST], depth = steps * tile->k;
    uint64_t cost_of_sum = tile->params[TB_TILING_FUSED] ? cost / FUSED_SUM_DIVISOR : 0;
    uint64_t most = tb_min(steps, depth / cost);
    if (cost_of_sum)
        most = tb_min(most, (uint64_t)sqrt((double)depth / (double)cost_of_sum));
    uint64_t best = 1, best_time = tb_mul(tb_ceil_div(tiles, slots), depth);
    for (uint64_t waves = 1; waves <= MAX_SPLIT_WAVES; waves++) {
        uint64_t slices = tb_min(waves * slots / tiles, most);
        if (slices < 2)
            continue;
        uint64_t slice_steps = tb_ceil_div(steps, slices);
        slices = tb_ceil_div(steps, slice_steps);
        uint64_t time =
            tb_ceil_div(tiles * slices, slots) * (slice_steps * tile->k + cost) + slices * cost_of_sum;
        if (time < best_time) {
            best = slices;
            best_time = time;
        }
    }
    return best;
}

/* The slices that keep a work-group well within a watchdog's time. Only a C of few tiles can have so long a
 * k, or the operands would not fit in memory. */
static uint64_t least_slices(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                             uint64_t tiles)
{
    const tb_type *type = tb_problem_type(problem);
    double flops =
        (type->is_complex ? 8.0 : 2.0) * (double)(tile->m * tile->n) * (double)problem->field[TB_GEMM_K];
    double needed = ceil(flops / tb_most_group_flops(device, problem));
    uint64_t most = MOST_FORCED_SCRATCH / tb_mul(tiles, tile->m * tile->n * type->accumulator->bytes);
    return (uint64_t)fmin(needed, (double)most);
}

/* Mirrors locate_tile() in cl/gemm/tiling.h. */
static bool has_bands_of_rows(const tb_problem *problem, const tb_gemm_tile *tile)
{
    if (problem->field[TB_GEMM_BLOCK_TRIANGLE])
        return tb_gemm_triangular_side(problem) == TB_GEMM_M;
    return (tile->m > tile->n) == (problem->field[TB_GEMM_TRIANGLE] != 0);
}

static void order_tiles(const tb_problem *problem, const tb_gemm_tile *tile, tb_gemm_schedule *s)
{
    bool are_rows = has_bands_of_rows(problem, tile);
    uint64_t lines = are_rows ? s->tiles_m : s->tiles_n, line_tiles = are_rows ? s->tiles_n : s->tiles_m;
    uint64_t band = tb_min((uint64_t)tile->params[TB_TILING_BAND], lines);
    s->band = tb_divisor_of(band);
    s->last_band = tb_divisor_of((lines - 1) % band + 1);
    s->band_tiles = tb_divisor_of(band * line_tiles);
    s->product_tiles = tb_divisor_of((s->whole_tiles + s->split_tiles) / problem->field[TB_GEMM_BATCH]);
}

/* With FUSED, only the last, partial wave of tiles is split. With a second launch, all tiles are split or
 * none, because only a plan's last launch may write to C. The last tiles of a block-triangular
 * product are short already. */
static void partition(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                      tb_gemm_schedule *s)
{
    uint64_t tiles = tb_tile_count(problem, tile->m, tile->n);
    uint64_t slots =
        tb_min(device->compute_units * (uint64_t)tile->params[TB_TILING_SPLIT], TB_CONTROL_COUNTERS);
    bool fused = tile->params[TB_TILING_FUSED];
    uint64_t candidates = !slots ? 0 : fused ? tiles % slots : tiles;
    if (problem->field[TB_GEMM_BLOCK_TRIANGLE] && tiles >= slots)
        candidates = 0;
    s->tiles_m = tb_ceil_div(problem->field[TB_GEMM_M], tile->m);
    s->tiles_n = tb_ceil_div(problem->field[TB_GEMM_N], tile->n);
    s->steps = step_count(problem, tile);
    s->slices = candidates ? best_slices(tile, candidates, slots, s->steps) : 1;
    uint64_t least = slots && tiles <= TB_CONTROL_COUNTERS ? least_slices(device, problem, tile, tiles) : 0;
    if (least > 1) {
        candidates = tiles;
        s->slices = tb_ceil_div(s->steps, tb_ceil_div(s->steps, tb_max(least, s->slices)));
    }
    s->steps_per_slice = tb_ceil_div(s->steps, s->slices);
    s->split_tiles = s->slices > 1 ? candidates : 0;
    s->whole_tiles = tiles - s->split_tiles;
    s->work_units = s->whole_tiles + s->split_tiles * s->slices;
    s->fused = fused && s->split_tiles;
}

/* Mirrors SUM_THREADS and SUM_VECTOR in cl/gemm/split_k.h. */
static tb_launch sum_launch(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                            tb_gemm_schedule *s)
{
    uint64_t threads = device->ptx_arch ? 256 : tb_min(tile->threads & -tile->threads, 64);
    uint64_t width = tb_min(16 / tb_problem_type(problem)->accumulator->bytes, tile->m & -tile->m);
    uint64_t vectors = tile->m / width * tb_min(tile->n, problem->field[TB_GEMM_N]);
    /* More work-items share a vector only while the device has room, and each still has a few slices to
     * add. */
    s->sum_threads = 1;
    while (s->sum_threads < tb_min(threads, 32) && 8 * s->sum_threads < s->slices &&
           s->split_tiles * vectors * s->sum_threads < device->compute_units * UNIT_THREADS / 4)
        s->sum_threads *= 2;
    s->sum_groups = tb_ceil_div(vectors * s->sum_threads, threads);
    return (tb_launch){TB_KERNEL_SUM_SLICES, s->split_tiles * s->sum_groups, threads};
}

static float added_accesses(const tb_problem *problem, tb_gemm_operand operand)
{
    return (float)TB_FULL_ALIGNMENT / (float)problem->field[TB_GEMM_ALIGN_A + operand] - 1;
}

static tb_tiling summarise(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                           const tb_gemm_schedule *s)
{
    const uint64_t *f = problem->field;
    return (tb_tiling){
        .tiles = (float)(s->whole_tiles + s->split_tiles),
        .fill = (float)f[TB_GEMM_M] / (float)(s->tiles_m * tile->m) * (float)f[TB_GEMM_N] /
                (float)(s->tiles_n * tile->n) * (float)tb_max(f[TB_GEMM_K], 1) / (float)(s->steps * tile->k),
        .work_units = (float)s->work_units,
        .steps = (float)(s->whole_tiles ? s->steps : s->steps_per_slice),
        .resident = (float)(device->compute_units * tb_tile_occupancy(device, tile)),
        .tail_work_units = (float)(s->whole_tiles ? s->split_tiles * s->slices : 0),
        .tail_steps = (float)s->steps_per_slice,
        .narrow_loads = (added_accesses(problem, TB_GEMM_A) * (float)tile->m +
                         added_accesses(problem, TB_GEMM_B) * (float)tile->n) /
                        (float)(tile->m + tile->n),
        .narrow_stores = added_accesses(problem, TB_GEMM_C),
    };
}

/* Triangles in the terms that the models were trained on. The lengths of a block-triangular product's units
 * fall evenly, which takes about as long as a third at full length and the rest at a quarter of it. */
static void allow_for_triangles(const tb_problem *problem, const tb_gemm_schedule *s, tb_tiling *t)
{
    const uint64_t *f = problem->field;
    if (f[TB_GEMM_TRIANGLE])
        t->fill *= (float)(s->tiles_m * s->tiles_n) / (float)s->product_tiles.value *
                   (0.5F + 0.5F / (float)f[TB_GEMM_M]);
    if (f[TB_GEMM_BLOCK_TRIANGLE] && !s->split_tiles &&
        f[tb_gemm_triangular_side(problem)] > TB_TRIANGLE_BLOCK) {
        t->tail_work_units = floorf(t->work_units * 2 / 3);
        t->tail_steps = t->steps / 4;
    }
}

tb_gemm_schedule *tb_tiling_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                                 tb_plan *plan)
{
    tb_gemm_schedule *s = (tb_gemm_schedule *)plan->schedule;
    plan->schedule_bytes = sizeof *s;
    partition(device, problem, tile, s);
    order_tiles(problem, tile, s);
    plan->launches[plan->launch_count++] = (tb_launch){TB_KERNEL_GEMM, s->work_units, tile->threads};
    if (s->split_tiles && !s->fused)
        plan->launches[plan->launch_count++] = sum_launch(device, problem, tile, s);
    plan->scratch_bytes =
        s->split_tiles * s->slices * tile->m * tile->n * tb_problem_type(problem)->accumulator->bytes;
    plan->uses_control = s->fused;
    plan->tiling = summarise(device, problem, tile, s);
    allow_for_triangles(problem, s, &plan->tiling);
    memcpy(plan->tile, (unsigned[]){tile->m, tile->n, tile->k}, sizeof plan->tile);
    return s;
}

bool tb_tiling_is_promising(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile)
{
    const uint64_t *f = problem->field;
    if (tile->k >= 4 * tb_max(f[TB_GEMM_K], 16))
        return false;
    if (!tb_device_is_cpu(device) && tile->threads % 32 != 0 && tb_device_group_limit(device) >= 32)
        return false;
    tb_gemm_schedule s;
    partition(device, problem, tile, &s);
    /* A long problem must not leave most of the device idle. */
    uint64_t most_work_units = tb_mul(tb_tile_count(problem, 64, 64), tb_ceil_div(f[TB_GEMM_K], 512));
    return 4 * s.work_units >= tb_min(device->compute_units, most_work_units);
}

void tb_tiling_shrink(const tb_device *device, const tb_problem *problem, int *tile_m, int *tile_n)
{
    uint64_t slices = tb_min(tb_ceil_div(problem->field[TB_GEMM_K] + 1, 1024), 16);
    while (*tile_m * *tile_n > 32 * 32 &&
           tb_mul(tb_tile_count(problem, *tile_m, *tile_n), slices) < tb_gpu_cores(device))
        *(*tile_m > *tile_n ? tile_m : tile_n) /= 2;
    if (problem->field[TB_GEMM_BLOCK_TRIANGLE])
        *tile_m = (int)tb_min(*tile_m, TB_TRIANGLE_BLOCK);
}

void tb_tiling_suggest(const tb_device *device, const tb_gemm_tile *tile, int *params)
{
    params[TB_TILING_BAND] = 8;
    params[TB_TILING_SPLIT] = (int)tb_ceil_div(tb_min(tb_tile_occupancy(device, tile), 4),
                                               (uint64_t)tb_gpu_row_of(device)->units_per_core);
    params[TB_TILING_SPLIT_COST] = 128;
    params[TB_TILING_FUSED] = device->ptx_arch >= 70;
}
