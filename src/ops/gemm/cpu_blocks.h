/* What the CPU families' plans share: dividing C into blocks and k into slices for the cores.
 * cl/gemm/cpu/operands.h explains X, Y and work units. */
#ifndef TB_GEMM_CPU_BLOCKS_H
#define TB_GEMM_CPU_BLOCKS_H

#include "base/sizes.h"
#include "cl/gemm/arguments.h"
#include "cl/gemm/cpu/schedule.h"
#include "core/single_launch.h"
#include "ops/gemm/gemm.h"

/* The parameters that start each of these families' tables. */
enum { TB_CPU_VECTOR_BYTES, TB_CPU_SWAP, TB_CPU_SPLIT_K, TB_CPU_PARAM_COUNT };

// clang-format off
#define TB_CPU_PARAMS \
    TB_VECTOR_BYTES_PARAM, \
    {"SWAP", TB_VALUES(0, 1), false, "0: X is A and Y is B; 1: the reverse"}, \
    {"SPLIT_K", TB_VALUES(0, 1), true, "1: k is split where that keeps the cores busier"}

#define TB_CPU_REQUIREMENTS {TB_NEEDS_CPU(true)}, TB_BASE_REQUIREMENTS(TB_GEMM_OPERAND_COUNT, tb_gemm_operands, tb_cpu_schedule)
// clang-format on

/* These kernels use unaligned loads and 64-bit indices throughout. */
#define TB_CPU_IGNORED_FIELDS                                                                                \
    (1U << TB_GEMM_ALIGN_A | 1U << TB_GEMM_ALIGN_B | 1U << TB_GEMM_ALIGN_C | 1U << TB_GEMM_WIDE |            \
     TB_GEMM_MATH_FIELDS)

typedef struct {
    uint64_t extent; /* X's rows or Y's columns */
    const tb_type *type;
    bool k_major;
    uint64_t tile;     /* how many of those a register tile has */
    double cycles;     /* to read or pack one element */
    double edge_waste; /* the most time that a partial tile wastes, in whole tiles */
} tb_cpu_operand;

/* A problem as one config divides it. Cycles are estimates, and only their ratios matter. */
typedef struct {
    tb_cpu_operand x, y;
    uint64_t most_row_tiles; /* in a block */
    uint64_t most_tiles;     /* in a block whose sums are kept in local memory between steps */
    uint64_t step_depth;
    double tile_cycles;  /* for one register tile and one k */
    double store_cycles; /* for one element of C */
    bool swap, may_split;
    bool splits_lines; /* a block of rows may end inside a cache line of C */
    bool sums_in_c;    /* if so, most_tiles does not apply unless k is split */
} tb_cpu_work;

/* Whether the CPU families handle the problem. On a CPU, trmm needs no block-triangular operand. */
static inline bool tb_cpu_handles(const tb_problem *problem)
{
    return !problem->field[TB_GEMM_BLOCK_TRIANGLE];
}

/* The elements along k that share a lane of a vector. ARM's dot product takes four of int8, and so needs less
 * local memory than is planned for it. */
static inline uint64_t tb_cpu_lane_depth(const tb_problem *problem)
{
    return tb_type_is_integer(tb_gemm_sum_type(problem)) ? 2 : 1;
}

/* What a slice or a step of k is a multiple of, unless it is the last. */
uint64_t tb_cpu_depth_multiple(const tb_problem *problem);

/* What converting one element to the accumulator type adds to the time of loading it. */
double tb_cpu_widening_cycles(const tb_type *type);

/* Fills in the sizes and layouts of X and Y, with all of k in one step. */
tb_cpu_work tb_cpu_operands(const tb_problem *problem, bool swap);

/* The same for a config's values, which also give may_split. */
tb_cpu_work tb_cpu_work_of(const tb_problem *problem, const int *values);

/* Finds the schedule with the lowest estimated time, and returns that estimate in cycles. */
double tb_cpu_partition(const tb_device *device, const tb_problem *problem, const tb_cpu_work *work,
                        tb_cpu_schedule *schedule);

void tb_cpu_plan(const tb_device *device, const tb_problem *problem, const tb_cpu_work *work,
                 const tb_cpu_schedule *schedule, tb_plan *plan);

/* AVX-512 and NEON have 32, and AVX2 and SSE have 16. The vendor's name tells SSE from NEON. */
int tb_cpu_vector_registers(const tb_device *device);

#endif
