/* Decides which operands the hopper family repacks for speed. TMA needs two requests for 128 bytes that
 * straddle two cache lines, and the rate of requests then limits the main loop. */
#ifndef TB_GEMM_REALIGN_H
#define TB_GEMM_REALIGN_H

#include "ops/gemm/repack.h"

/* Call this after tb_tiling_plan(). It repacks the operands that the kernel cannot read in place. If the
 * estimate says that it saves time, it also repacks up to `most` operands whose columns straddle cache
 * lines. A `most` of 3 repacks those without asking the estimate, as the self-check needs. It assumes that
 * leading dimensions have no padding. `via_l1` marks an operand that TMA does not load. */
void tb_realign_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile, int most,
                     const bool via_l1[2], tb_plan *plan);

/* Whether every other column of an operand without padding starts in the middle of a 32-byte sector. */
bool tb_starts_within_sectors(const tb_problem *problem, tb_gemm_operand operand);

#endif
