#include "ops/gemm/realign.h"

#include "base/bits.h"

#include <math.h>

/* Measured on an H100, in order: TMA's time for one request, wgmma's for one element of the tile in one
 * step, the time to repack a byte, and the time of an extra launch. */
static const double REQUEST_NS = 1.45, SUM_NS = 0.021, REPACKED_BYTE_NS = 0.00072, LAUNCH_NS = 2000;

/* The average TMA requests for 128 bytes of an operand. Columns that start on 32-byte sectors need fewer. */
static double line_cost(const tb_problem *problem, tb_gemm_operand operand, tb_packing packing)
{
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    uint64_t bytes = tb_round_up(stored.rows * stored.element_bytes, TB_FULL_ALIGNMENT);
    if (tb_type_has_blocks(tb_gemm_type(problem, operand)) || /* these straddle lines in any case */
        (packing != TB_IN_PLACE && (packing != TB_REPACKED || bytes > TB_SHORT_COLUMN_BYTES)))
        return 1;
    return bytes % 32 ? 1.9 : bytes % 64 ? 1.5 : bytes % TB_CACHE_LINE_BYTES ? 1.25 : 1;
}

static double step_requests(const tb_problem *problem, const tb_gemm_tile *tile, const tb_packing packings[2])
{
    return (double)tile->m * line_cost(problem, TB_GEMM_A, packings[TB_GEMM_A]) +
           (double)tile->n * line_cost(problem, TB_GEMM_B, packings[TB_GEMM_B]);
}

static double estimate_ns(const tb_problem *problem, const tb_gemm_tile *tile, double unit_steps,
                          const tb_packing packings[2])
{
    double ns = unit_steps * fmax(step_requests(problem, tile, packings) * REQUEST_NS,
                                  (double)(tile->m * tile->n) * SUM_NS);
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_B; operand++)
        ns += packings[operand] == TB_IN_PLACE ? 0 : tb_gemm_bytes(problem, operand) * REPACKED_BYTE_NS;
    return ns + (packings[TB_GEMM_A] == TB_IN_PLACE && packings[TB_GEMM_B] == TB_IN_PLACE ? 0 : LAUNCH_NS);
}

void tb_realign_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile, int most,
                     tb_plan *plan)
{
    const tb_gemm_schedule *s = (const tb_gemm_schedule *)plan->schedule;
    double unit_steps =
        plan->tiling.tiles * (double)s->steps / (double)tb_min(s->work_units, device->compute_units);
    bool k_major_only = problem->field[TB_GEMM_TF32] || tb_gemm_is_8_bit(problem);
    const tb_packing a = tb_least_packing(problem, TB_GEMM_A, k_major_only),
                     b = tb_least_packing(problem, TB_GEMM_B, k_major_only);
    const tb_packing more_a = a == TB_IN_PLACE ? TB_REALIGNED : a,
                     more_b = b == TB_IN_PLACE ? TB_REALIGNED : b;
    const tb_packing choices[4][2] = {{a, b}, {more_a, b}, {a, more_b}, {more_a, more_b}};
    const tb_packing *best = choices[0];
    double best_ns = INFINITY;
    for (int i = 0; i < 4 && tb_bit_count(i) <= most; i++) {
        double ns = estimate_ns(problem, tile, unit_steps, choices[i]);
        if (ns < best_ns) {
            best = choices[i];
            best_ns = ns;
        }
    }
    tb_repack_plan(problem, best[TB_GEMM_A], best[TB_GEMM_B], plan);
    plan->tiling.narrow_loads = (float)(step_requests(problem, tile, best) / (double)(tile->m + tile->n) - 1);
}
