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

static bool limits_unrolling(const tb_device *device, const tb_problem *problem)
{
    return tb_k_pack(problem) > 1 && tb_gpu_row_of(device)->gemm.limits_int8_unrolling;
}

int tb_register_tile_depth(const tb_device *device, const tb_problem *problem, int inputs)
{
    return (limits_unrolling(device, problem) ? 2 : inputs) * tb_k_pack(problem);
}

int tb_register_tile_suggest(const tb_device *device, const tb_problem *problem, int *tile_m, int *tile_n)
{
    const tb_gemm_defaults *defaults = &tb_gpu_row_of(device)->gemm;
    int threads = tb_group_size_near(device, tb_device_is_cpu(device) ? 16 : defaults->threads);
    *tile_m = tb_power_covering(problem->field[TB_GEMM_M], 32, 128);
    *tile_n = tb_power_covering(problem->field[TB_GEMM_N], 32, 128);
    tb_tiling_shrink(device, problem, tile_m, tile_n);
    int sums = defaults->sums / (limits_unrolling(device, problem) ? 2 : tb_sum_registers(problem));
    while (*tile_m * *tile_n > sums * threads)
        *(*tile_m > *tile_n ? tile_m : tile_n) /= 2;
    return threads;
}

const char *tb_dot4_language(const tb_device *device, const tb_problem *problem, const int *values)
{
    (void)values;
    uint64_t version = tb_dot4_version(device, problem);
    return !version ? "-cl-std=CL1.2" : version < 30 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}
