/* fp32 on the fp16 tensor cores (cl/gemm/split_fp32.h): the launch that splits the operands, the panels that
 * fit a scratch limit, and where splitting pays. */
#ifndef TB_GEMM_SPLIT_FP32_H
#define TB_GEMM_SPLIT_FP32_H

#include "ops/gemm/tiling.h"

/* Call this after tb_tiling_plan(). It puts the splitting launch first, and appends the copies to the
 * scratch. `expands_a` is the kernel's EXPANDS_A. */
void tb_split_fp32_plan(const tb_problem *problem, const tb_gemm_tile *tile, bool expands_a, tb_plan *plan);

/* Whether any config's copies fit the limit, with some room left for split-k. */
bool tb_split_fp32_fits(const tb_problem *problem, size_t scratch_limit);

/* Makes the problem smaller, to the size of one of at least two equal panels, until it fits. Returns false if
 * it cannot be cut that far. The batch is cut first, and then whichever side is longest, with k's length
 * counted `k_weight` times. */
bool tb_split_fp32_cut(tb_problem *problem, size_t scratch_limit, uint64_t k_weight);

/* For tb_op's `advise`. */
tb_advice tb_split_fp32_advise(const tb_device *device, const tb_problem *problem, size_t scratch_limit);

#endif
