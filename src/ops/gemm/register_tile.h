/* What the families with a register tile share (cl/gemm/register_tile.h): portable and subgroup. */
#ifndef TB_GEMM_REGISTER_TILE_H
#define TB_GEMM_REGISTER_TILE_H

#include "ops/gemm/tiling.h"

/* The 32-bit registers of one sum. */
static inline int tb_sum_registers(const tb_problem *problem)
{
    return (int)tb_problem_type(problem)->accumulator->bytes / 4;
}

/* The elements along k that one register holds: int8 is multiplied in packs of four. */
static inline int tb_k_pack(const tb_problem *problem)
{
    return tb_type_is_integer(tb_gemm_sum_type(problem)) ? 4 : 1;
}

/* The version of OpenCL C in which the problem's kernels find dot4()'s built-in, or 0 where 1.2 will do. */
static inline uint64_t tb_dot4_version(const tb_device *device, const tb_problem *problem)
{
    return tb_k_pack(problem) > 1 && !device->ptx_arch ? device->integer_dot : 0;
}

/* The `language` hook of the families that use dot4(). */
const char *tb_dot4_language(const tb_device *device, const tb_problem *problem, const int *values);

/* False where a tile is twice as large as C, or far smaller than it need be. */
bool tb_register_tile_is_promising(const tb_device *device, const tb_problem *problem,
                                   const tb_gemm_tile *tile);

/* The default TILE_K, where a step would usually have so many inputs. */
int tb_register_tile_depth(const tb_device *device, const tb_problem *problem, int inputs);

/* The default tile: as large as the device's row in core/gpu_table.c allows, and small enough to give every
 * core some work. Returns the work-items that it should have. */
int tb_register_tile_suggest(const tb_device *device, const tb_problem *problem, int *tile_m, int *tile_n);

#endif
