#include "ops/gemm/realign.h"

#include "base/bits.h"

#include <math.h>

enum { SECTOR_BYTES = 32, REALIGN_ALWAYS = 3 };

/* Measured on an H100. The first two are the time of an aligned line of 128 bytes, and of each further
 * request for it, when every multiprocessor is loading. Then come wgmma's time for one element of the tile in
 * one step, the time to repack a byte, and the time of an extra launch. */
static const double LINE_NS = 0.85, EXTRA_REQUEST_NS = 2.05, SUM_NS = 0.0185, REPACKED_BYTE_NS = 0.00072,
                    LAUNCH_NS = 2500;

/* A problem's main loops, in steps of its tile. */
typedef struct {
    const tb_problem *problem;
    const tb_gemm_tile *tile;
    const bool *via_l1;
    double busiest_steps, mean_steps; /* of a multiprocessor */
} main_loops;

static uint64_t column_bytes(const tb_problem *problem, tb_gemm_operand operand)
{
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    return tb_round_up(stored.rows * stored.element_bytes, TB_FULL_ALIGNMENT);
}

bool tb_starts_within_sectors(const tb_problem *problem, tb_gemm_operand operand)
{
    return problem->field[TB_GEMM_ALIGN_A + operand] == TB_FULL_ALIGNMENT &&
           column_bytes(problem, operand) % SECTOR_BYTES;
}

/* The average requests beyond the first for 128 bytes of an operand. */
static double extra_requests(const main_loops *loops, tb_gemm_operand operand, tb_packing packing)
{
    uint64_t bytes = column_bytes(loops->problem, operand);
    if (tb_type_has_blocks(tb_gemm_type(loops->problem, operand))) /* these straddle lines in any case */
        return 0;
    if (loops->via_l1[operand] ||
        (packing != TB_IN_PLACE && (packing != TB_REPACKED || bytes > TB_SHORT_COLUMN_BYTES)))
        return 0;
    return bytes % SECTOR_BYTES ? 0.9 : bytes % 64 ? 0.5 : bytes % TB_CACHE_LINE_BYTES ? 0.25 : 0;
}

static double step_extra_requests(const main_loops *loops, const tb_packing packings[2])
{
    return (double)loops->tile->m * extra_requests(loops, TB_GEMM_A, packings[TB_GEMM_A]) +
           (double)loops->tile->n * extra_requests(loops, TB_GEMM_B, packings[TB_GEMM_B]);
}

/* The L2 cache limits the loads of all multiprocessors together, so idle ones leave more to the others. */
static double estimate_ns(const main_loops *loops, const tb_packing packings[2])
{
    const tb_gemm_tile *tile = loops->tile;
    double load_ns =
        (double)(tile->m + tile->n) * LINE_NS + step_extra_requests(loops, packings) * EXTRA_REQUEST_NS;
    double ns =
        fmax(loops->mean_steps * load_ns, loops->busiest_steps * (double)(tile->m * tile->n) * SUM_NS);
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_B; operand++)
        ns +=
            packings[operand] == TB_IN_PLACE ? 0 : tb_gemm_bytes(loops->problem, operand) * REPACKED_BYTE_NS;
    return ns + (packings[TB_GEMM_A] == TB_IN_PLACE && packings[TB_GEMM_B] == TB_IN_PLACE ? 0 : LAUNCH_NS);
}

void tb_realign_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile, int most,
                     const bool via_l1[2], tb_plan *plan)
{
    const tb_gemm_schedule *s = (const tb_gemm_schedule *)plan->schedule;
    const uint64_t units = device->compute_units;
    const main_loops loops = {problem, tile, via_l1,
                              .busiest_steps = (double)tb_ceil_div(s->whole_tiles, units) * (double)s->steps +
                                               (double)tb_ceil_div(s->split_tiles * s->slices, units) *
                                                   (double)s->steps_per_slice,
                              .mean_steps = plan->tiling.tiles * (double)s->steps / (double)units};
    bool k_major_only = problem->field[TB_GEMM_TF32] || tb_gemm_is_8_bit(problem);
    const tb_packing a = tb_least_packing(problem, TB_GEMM_A, k_major_only),
                     b = tb_least_packing(problem, TB_GEMM_B, k_major_only);
    const tb_packing more_a = a == TB_IN_PLACE ? TB_REALIGNED : a,
                     more_b = b == TB_IN_PLACE ? TB_REALIGNED : b;
    const tb_packing choices[4][2] = {{a, b}, {more_a, b}, {a, more_b}, {more_a, more_b}};
    const tb_packing *best = choices[0];
    double least_cost = INFINITY;
    for (int i = 0; i < 4 && tb_bit_count(i) <= most; i++) {
        double cost = most == REALIGN_ALWAYS ? step_extra_requests(&loops, choices[i])
                                             : estimate_ns(&loops, choices[i]);
        if (cost < least_cost) {
            best = choices[i];
            least_cost = cost;
        }
    }
    tb_repack_plan(problem, best[TB_GEMM_A], best[TB_GEMM_B], plan);
    plan->tiling.narrow_loads = (float)(step_extra_requests(&loops, best) / (double)(tile->m + tile->n));
}
