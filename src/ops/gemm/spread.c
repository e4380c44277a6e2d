/* GEMM problems that look like the calls of real programs. */
#include "core/spread.h"
#include "base/status.h"
#include "ops/gemm/gemm.h"

enum { M = TB_GEMM_M, N = TB_GEMM_N, K = TB_GEMM_K, BATCH = TB_GEMM_BATCH };

static const tb_shape_class classes[] = {
    {"general", 16, {{M, 16, 16384}, {N, 16, 16384}, {K, 16, 16384}}, .ragged = 0.15},
    {"layer", 18, {{M, 512, 32768}, {N, 8, 8192}, {K, 256, 16384}}, .ragged = 0},
    {"square", 12, {{M, 200, 6000}, {N, 200, 6000}, {K, 128, 8192}}, .ragged = 0.1},
    {"skinny", 14, {{M, 256, 131072}, {N, 1, 48}, {K, 64, 16384}}, .ragged = 0.15},
    {"deep", 6, {{M, 8, 1024}, {N, 1, 512}, {K, 4096, 262144}}, .ragged = 0.15},
    {"flat", 4, {{M, 1024, 262144}, {N, 16, 2048}, {K, 8, 576}}, .ragged = 0.25},
    {"ragged", 12, {{M, 16, 8192}, {N, 16, 8192}, {K, 16, 8192}}, .ragged = 1},
    {"batched", 8, {{M, 8, 2048}, {N, 1, 2048}, {K, 16, 2048}, {BATCH, 2, 512}}, .ragged = 0.15},
    {"decimal", 6, {{M, 400, 8000}, {N, 400, 8000}, {K, 400, 8000}}, .unit = 200},
    {"large", 4, {{M, 1500, 16384}, {N, 1500, 16384}, {K, 512, 16384}}, .ragged = 0.1, .is_large = true},
};

/* m and n trade places a third of the time. */
static void draw(tb_random *random, const tb_shape_class *shapes, tb_problem *problem)
{
    uint64_t *f = problem->field;
    bool is_swapped = tb_random_below(random, 3) == 0;
    tb_draw_ranges(random, shapes, problem);
    if (is_swapped)
        tb_gemm_swap_layout(problem);
    /* NN and TN are the forward pass, NT the gradient of the weights; TT is rare. */
    uint64_t transposes = tb_random_below(random, 100);
    f[TB_GEMM_TRANS_A] = transposes >= 55;
    f[TB_GEMM_TRANS_B] = transposes < 22 || transposes >= 88;
}

/* It takes most of programs' time, gains most from tuning, and carries level 3 and convolution. */
const tb_spread tb_gemm_spread = {classes, TB_COUNT(classes), draw, .weight = 100, .has_model = true};
