/* Which operands Hopper's copy engine should find repacked. It needs two requests for 128 bytes that straddle
 * two cache lines, and its rate of requests then bounds a step. */
#ifndef TB_GEMM_REALIGN_H
#define TB_GEMM_REALIGN_H

#include "ops/gemm/repack.h"

/* Follows tb_tiling_plan(). Repacks what the kernel cannot read in place and, where that should save time, up
 * to `most` operands that straddle lines. Operands are taken to be tight. */
void tb_realign_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile, int most,
                     tb_plan *plan);

#endif
