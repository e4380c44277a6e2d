#include "ops/gemm/split_fp32.h"

#include "cl/gemm/split_layout.h"
#include "ops/gemm/repack.h"

#include <string.h>

extern const tb_family tb_gemm_panels;

enum { SCALE_BYTES = 2, LARGEST_TILE = 256, SPLIT_K_SHARE = 16 /* of the scratch limit */ };

static uint64_t block_count(const tb_problem *problem)
{
    return tb_ceil_div(problem->field[TB_GEMM_K],
                       TB_SPLIT_BLOCK / (tb_problem_type(problem)->is_complex ? 2 : 1));
}

/* Lays out an operand's copy and scales from `start` on, and returns their end. */
static uint64_t place_copy(const tb_problem *problem, tb_gemm_operand operand, uint64_t tile, bool expands,
                           uint64_t start, tb_gemm_matrix *copy)
{
    const uint64_t *f = problem->field, bytes = tb_problem_type(problem)->bytes;
    uint64_t lines = f[TB_GEMM_M + operand];
    start = tb_round_up(start, TB_CACHE_LINE_BYTES);
    copy->offset = start / bytes;
    copy->ld = tb_round_up(f[TB_GEMM_K], TB_CACHE_LINE_BYTES / bytes);
    copy->stride = tb_mul(copy->ld, lines * (1 + expands));
    uint64_t scale_bytes = tb_mul(block_count(problem) * SCALE_BYTES, tb_round_up(lines, tile));
    return tb_add(start, tb_mul(tb_add(tb_mul(copy->stride, bytes), scale_bytes), f[TB_GEMM_BATCH]));
}

void tb_split_fp32_plan(const tb_problem *problem, const tb_gemm_tile *tile, bool expands_a, tb_plan *plan)
{
    const uint64_t *f = problem->field;
    tb_gemm_schedule *s = (tb_gemm_schedule *)plan->schedule;
    uint64_t end = place_copy(problem, TB_GEMM_A, tile->m, expands_a, plan->scratch_bytes, &s->packed_a);
    end = place_copy(problem, TB_GEMM_B, tile->n, false, end, &s->packed_b);
    uint64_t line_groups =
        tb_ceil_div(f[TB_GEMM_M], TB_SPLIT_GROUP_LINES) + tb_ceil_div(f[TB_GEMM_N], TB_SPLIT_GROUP_LINES);
    uint64_t groups = tb_mul(tb_mul(line_groups, block_count(problem)), f[TB_GEMM_BATCH]);
    /* A tensor map addresses a product by 31 bits, in units of 16 bytes. */
    plan->scratch_bytes = groups > INT32_MAX || end / 16 > INT32_MAX ? SIZE_MAX : tb_min(end, SIZE_MAX);
    plan->tiling.narrow_loads = 0;
    memmove(plan->launches + 1, plan->launches, plan->launch_count++ * sizeof(tb_launch));
    plan->launches[0] = (tb_launch){TB_KERNEL_REPACK, groups, TB_SPLIT_THREADS};
}

bool tb_split_fp32_fits(const tb_problem *problem, size_t scratch_limit)
{
    tb_gemm_matrix unused;
    uint64_t end =
        place_copy(problem, TB_GEMM_A, LARGEST_TILE, tb_problem_type(problem)->is_complex, 0, &unused);
    return place_copy(problem, TB_GEMM_B, LARGEST_TILE, false, end, &unused) <=
           scratch_limit - scratch_limit / SPLIT_K_SHARE;
}

/* A triangle, of C or of an operand, is not cut. */
static bool can_cut(const tb_problem *problem, size_t size)
{
    const uint64_t *f = problem->field;
    if (f[size] <= LARGEST_TILE)
        return false;
    if (f[TB_GEMM_BLOCK_TRIANGLE])
        return size != TB_GEMM_K && size != tb_gemm_triangular_side(problem);
    return size == TB_GEMM_K || !f[TB_GEMM_TRIANGLE];
}

/* Each cut costs a pass over the one matrix that lacks the side, which is smallest for the longest side. 0 if
 * there is none to cut. */
static size_t size_to_cut(const tb_problem *panel, uint64_t k_weight)
{
    if (panel->field[TB_GEMM_BATCH] > 1)
        return TB_GEMM_BATCH;
    size_t best = 0;
    uint64_t longest = 0;
    for (size_t size = TB_GEMM_M; size <= TB_GEMM_K; size++) {
        uint64_t length = tb_mul(panel->field[size], size == TB_GEMM_K ? k_weight : 1);
        if (can_cut(panel, size) && length > longest) {
            best = size;
            longest = length;
        }
    }
    return best;
}

/* Sides stay multiples of the largest tile, which also keeps every operand's alignment. A listed batch's
 * table cannot be cut. */
bool tb_split_fp32_cut(tb_problem *problem, size_t scratch_limit, uint64_t k_weight)
{
    const tb_problem whole = *problem;
    do {
        size_t size = size_to_cut(problem, k_weight);
        if (!size || problem->field[TB_GEMM_LISTED])
            return false;
        uint64_t unit = size == TB_GEMM_BATCH ? 1 : LARGEST_TILE;
        uint64_t units = tb_ceil_div(whole.field[size], unit),
                 panel_units = tb_ceil_div(problem->field[size], unit);
        uint64_t count = tb_ceil_div(units, panel_units - 1 - panel_units / 16);
        problem->field[size] = tb_ceil_div(units, count) * unit;
    } while (!tb_split_fp32_fits(problem, scratch_limit));
    return true;
}

/* Three fp16 products outrun one in fp32 only on NVIDIA's data-centre GPUs. */
static bool has_fast_fp16(const tb_device *device)
{
    return device->ptx_arch == 80 || device->ptx_arch == 90 || device->ptx_arch == 100;
}

/* Measured on an H100, in order: the time that the fp16 tensor cores save on a flop, the time to split a byte
 * and read its copy, and the time of the extra launch. */
static const double SAVED_FLOP_NS = 12e-6, SPLIT_BYTE_NS = 0.0008, LAUNCH_NS = 2000;

/* So much of k gains nothing, because storing C takes that long. */
static const double IDLE_K = 32;

static bool pays(const tb_problem *problem)
{
    double bytes = tb_gemm_bytes(problem, TB_GEMM_A) + tb_gemm_bytes(problem, TB_GEMM_B);
    double flops = tb_gemm_op.flops(problem) * (1 - IDLE_K / (double)tb_max(problem->field[TB_GEMM_K], 1));
    return flops * SAVED_FLOP_NS > bytes * SPLIT_BYTE_NS + LAUNCH_NS;
}

tb_advice tb_split_fp32_advise(const tb_device *device, const tb_problem *problem, size_t scratch_limit)
{
    if (!problem->field[TB_GEMM_SPLIT_FP32])
        return (tb_advice){0};
    tb_problem panel = *problem;
    bool fits = tb_split_fp32_fits(problem, scratch_limit);
    if (!has_fast_fp16(device) || !(fits || tb_split_fp32_cut(&panel, scratch_limit, 1)) || !pays(&panel))
        return (tb_advice){.unused_permissions = TB_FIELD_BIT(TB_GEMM_SPLIT_FP32)};
    return (tb_advice){.first = fits ? NULL : &tb_gemm_panels};
}
