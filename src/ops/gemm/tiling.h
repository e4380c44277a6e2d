/* What the GPU families' plans share: tiles, their order, and split-k. cl/gemm/tiling.h has a diagram. */
#ifndef TB_GEMM_TILING_H
#define TB_GEMM_TILING_H

#include "base/sizes.h"
#include "cl/gemm/arguments.h"
#include "ops/gemm/gemm.h"

/* The parameters that end each of these families' tables. */
enum { TB_TILING_BAND, TB_TILING_SPLIT, TB_TILING_SPLIT_COST, TB_TILING_FUSED };

// clang-format off
#define TB_TILING_PARAMS \
    {"BAND", TB_VALUES(1, 4, 8, 16), true, "tiles across a band that runs together and shares the cache"}, \
    {"SPLIT", TB_VALUES(0, 1, 2, 3, 4, 6, 8, 16), true, \
     "split k until each compute unit has this many work-groups; 0: never"}, \
    {"SPLIT_COST", TB_VALUES(16, 32, 64, 128, 256, 512, 1024), true, \
     "the assumed overhead of a slice, as a length along k; also the shortest slice"}, \
    {"FUSED", TB_VALUES(0, 1), true, "slices are added by 0: a second launch, 1: a tile's last work-group"}

/* FUSED orders work-groups with PTX's acquire and release atomics. */
#define TB_TILING_REQUIREMENTS \
    TB_BASE_REQUIREMENTS(TB_GEMM_OPERAND_COUNT, tb_gemm_operands, tb_gemm_schedule), \
    {TB_NEEDS_CAPABILITY("FUSED=1", 7, 0), .param = "FUSED"}
// clang-format on

/* Whether NVIDIA's tensor cores multiply the type as it is stored, with fp32 sums. A new type has no such
 * instruction until it is named here. */
static inline bool tb_has_16_bit_mma(const tb_problem *problem)
{
    clblas_type code = tb_problem_type(problem)->code;
    return (code == CLBLAS_F16 || code == CLBLAS_BF16) && !tb_gemm_is_mixed(problem);
}

/* Whether the tensor cores' sums of fp8 products are added to a second set of registers at this length. */
enum { TB_FP8_PROMOTE_K = 128 };

static inline bool tb_promotes_fp8(const tb_problem *problem)
{
    return tb_gemm_is_fp8(problem) && !problem->field[TB_GEMM_FAST_SUMS];
}

/* Indices into these families' kernel names. */
enum { TB_KERNEL_GEMM, TB_KERNEL_SUM_SLICES, TB_KERNEL_REPACK };

/* For a family's `unused_kernels` hook, from the values of TB_TILING_PARAMS. */
static inline unsigned tb_tiling_unused_kernels(const int *params)
{
    return params[TB_TILING_SPLIT] && !params[TB_TILING_FUSED] ? 0 : 1U << TB_KERNEL_SUM_SLICES;
}

typedef struct {
    uint64_t m, n, k;
    uint64_t threads; /* in a work-group */
    uint64_t local_bytes;
    uint64_t registers; /* 32-bit registers of each work-item, estimated */
    const int *params;  /* the values of TB_TILING_PARAMS */
} tb_gemm_tile;

/* Checks the work-group against the device's limits. Returns NULL if it fits, and otherwise why not. */
const char *tb_tiling_why_invalid(const tb_device *device, const tb_problem *problem,
                                  const tb_gemm_tile *tile);

/* False where the tile is far too large or small for the problem, or leaves most of the device idle. */
bool tb_tiling_is_promising(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile);

/* Halves the tile's longer side, down to 32 x 32, while the problem has too few work units for the device. */
void tb_tiling_shrink(const tb_device *device, const tb_problem *problem, int *tile_m, int *tile_n);

void tb_tiling_suggest(const tb_device *device, const tb_gemm_tile *tile, int *params);

uint64_t tb_tile_count(const tb_problem *problem, uint64_t tile_m, uint64_t tile_n);

/* Work-groups that one compute unit is expected to hold at once; at least 1. */
uint64_t tb_tile_occupancy(const tb_device *device, const tb_gemm_tile *tile);

/* Appends the main launch, and sum_slices where it is needed. The slices' sums take the start of the scratch,
 * so this comes before any other use of it. Returns the plan's schedule. */
tb_gemm_schedule *tb_tiling_plan(const tb_device *device, const tb_problem *problem, const tb_gemm_tile *tile,
                                 tb_plan *plan);

#endif
