/* What the hopper families of GEMM and of convolution share. */
#ifndef TB_GEMM_HOPPER_H
#define TB_GEMM_HOPPER_H

#include "ops/gemm/tiling.h"

/* wgmma and sm_90a do not carry over to later GPUs. Before driver 555, the assembler encodes the strides of
 * tensormap.replace differently, and the kernel would access memory out of bounds. */
// clang-format off
#define TB_HOPPER_REQUIREMENTS \
    {.need = TB_NEED_EXACT_CAPABILITY, .value = 90, .text = "it needs an NVIDIA GPU of compute capability 9.0"}, \
    {TB_NEEDS_DRIVER(555)}
// clang-format on

/* The size of local_memory in cl/gemm/hopper/pipeline.h, where a stage has `a_lines` lines of A. */
uint64_t tb_hopper_local_bytes(uint64_t a_lines, uint64_t warpgroups, uint64_t stages, uint64_t shelves);

/* tb_tiling_plan() for persistent work-groups that keep their tensor maps in the control buffer. */
void tb_hopper_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                    tb_plan *out);

#endif
