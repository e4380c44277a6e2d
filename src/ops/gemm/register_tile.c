#include "ops/gemm/register_tile.h"

#include "core/gpu_table.h"
#include "core/single_launch.h"

bool tb_register_tile_is_promising(const tb_device *device, const tb_problem *problem,
                                   const tb_gemm_tile *tile)
{
    const uint64_t *f = problem->field;
    if (tile->m >= 2 * tb_max(f[TB_GEMM_M], 8) || tile->n >= 2 * tb_max(f[TB_GEMM_N], 8))
        return false;
    if (2 * tile->m < tb_min(f[TB_GEMM_M], 32) || 2 * tile->n < tb_min(f[TB_GEMM_N], 16))
        return false;
    return tb_tiling_is_promising(device, problem, tile);
}

int tb_register_tile_suggest(const tb_device *device, const tb_problem *problem, int *tile_m, int *tile_n)
{
    const tb_gemm_defaults *defaults = &tb_gpu_row_of(device)->gemm;
    int threads = tb_group_size_near(device, tb_device_is_cpu(device) ? 16 : defaults->threads);
    *tile_m = tb_power_covering(problem->field[TB_GEMM_M], 32, 128);
    *tile_n = tb_power_covering(problem->field[TB_GEMM_N], 32, 128);
    tb_tiling_shrink(device, problem, tile_m, tile_n);
    while (*tile_m * *tile_n > defaults->sums / tb_sum_registers(problem) * threads)
        *(*tile_m > *tile_n ? tile_m : tile_n) /= 2;
    return threads;
}
