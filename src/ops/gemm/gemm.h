/* The GEMM operation, in column-major form. */
#ifndef TB_GEMM_H
#define TB_GEMM_H

#include "base/sizes.h"
#include "cl/gemm/arguments.h"
#include "core/call.h"
#include "core/family.h"

/* A problem's fields, after TB_PRECISION; problem.c gives their meanings. */
enum {
    TB_GEMM_M = 1,
    TB_GEMM_N,
    TB_GEMM_K,
    TB_GEMM_BATCH,
    TB_GEMM_TRANS_A,
    TB_GEMM_TRANS_B,
    TB_GEMM_ALIGN_A,
    TB_GEMM_ALIGN_B,
    TB_GEMM_ALIGN_C,
    TB_GEMM_WIDE,
    TB_GEMM_TF32,
    TB_GEMM_FP32_OUT,
    TB_GEMM_BIAS,
    TB_GEMM_ACTIVATION,
    TB_GEMM_LISTED,
    TB_GEMM_TRIANGLE,
    TB_GEMM_HERMITIAN,
    TB_GEMM_BLOCK_TRIANGLE,
    TB_GEMM_DEVICE_SCALARS,
    TB_GEMM_SPLIT_FP32,
    TB_GEMM_A_TYPE,
    TB_GEMM_B_TYPE,
    TB_GEMM_INT32_OUT,
    TB_GEMM_A_SCALES,
    TB_GEMM_B_SCALES,
    TB_GEMM_FAST_SUMS,
    TB_GEMM_FIELD_COUNT
};

/* The fields that permit a cheaper product. A family that never takes one has these in its ignored_fields. */
#define TB_GEMM_MATH_FIELDS (1U << TB_GEMM_TF32 | 1U << TB_GEMM_SPLIT_FP32 | 1U << TB_GEMM_FAST_SUMS)

/* An operand's alignment class (base/sizes.h) covers its address, its leading dimension, its batch offsets
 * and the length of its stored columns. A vector of that size therefore lies wholly inside the matrix or
 * outside.
 */

static inline const tb_type *tb_gemm_c_type(const tb_problem *problem)
{
    if (problem->field[TB_GEMM_INT32_OUT])
        return tb_operand_type_of(CLBLAS_I32);
    return problem->field[TB_GEMM_FP32_OUT] ? tb_type_of(CLBLAS_F32) : tb_problem_type(problem);
}

typedef enum { TB_GEMM_A, TB_GEMM_B, TB_GEMM_C } tb_gemm_operand;
enum { TB_GEMM_BIAS_VECTOR = TB_GEMM_C + 1, TB_GEMM_ALPHA, TB_GEMM_BETA, TB_GEMM_OPERAND_COUNT };

/* No call has both scales and scalars on the device, so they take the same places. */
enum { TB_GEMM_A_SCALE_VECTOR = TB_GEMM_ALPHA, TB_GEMM_B_SCALE_VECTOR = TB_GEMM_BETA };

/* Each operand has its own type. The bias has C's. */
static inline const tb_type *tb_gemm_type(const tb_problem *problem, tb_gemm_operand operand)
{
    if (operand == TB_GEMM_C)
        return tb_gemm_c_type(problem);
    uint64_t code = problem->field[TB_GEMM_A_TYPE + operand];
    return code ? tb_operand_type_of(code) : tb_problem_type(problem);
}

static inline const tb_type *tb_gemm_sum_type(const tb_problem *problem)
{
    return tb_gemm_type(problem, TB_GEMM_A)->accumulator;
}

/* Whether A or B has another type than the problem's precision; operand_types.h lists the mixes. */
static inline bool tb_gemm_is_mixed(const tb_problem *problem)
{
    return problem->field[TB_GEMM_A_TYPE] || problem->field[TB_GEMM_B_TYPE];
}

/* Whether A and B have 8 bits, or one of them has blocks. */
static inline bool tb_gemm_is_quantised(const tb_problem *problem)
{
    return tb_type_is_quantised(tb_gemm_type(problem, TB_GEMM_A)) ||
           tb_type_is_quantised(tb_gemm_type(problem, TB_GEMM_B));
}

/* What k must be a multiple of. */
static inline unsigned tb_gemm_block_length(const tb_problem *problem)
{
    return tb_gemm_type(problem, TB_GEMM_A)->block_length * tb_gemm_type(problem, TB_GEMM_B)->block_length;
}

static inline bool tb_gemm_has_blocks(const tb_problem *problem)
{
    return tb_gemm_block_length(problem) > 1;
}

static inline bool tb_gemm_is_8_bit(const tb_problem *problem)
{
    return tb_gemm_type(problem, TB_GEMM_A)->bytes == 1;
}

static inline bool tb_gemm_is_fp8(const tb_problem *problem)
{
    return tb_gemm_is_8_bit(problem) && tb_gemm_type(problem, TB_GEMM_A)->code != CLBLAS_I8;
}

/* The bytes of `length` adjacent elements of an operand. */
static inline uint64_t tb_gemm_run_bytes(const tb_problem *problem, tb_gemm_operand operand, uint64_t length)
{
    const tb_type *type = tb_gemm_type(problem, operand);
    return length * type->bytes / type->block_length;
}

/* A matrix as it lies in memory: `columns` runs of `rows` adjacent elements. Blocks count as their 16-bit
 * words, here and in the offsets and strides that kernels get. */
typedef struct {
    uint64_t rows, columns;
    unsigned element_bytes;
} tb_gemm_storage;

tb_gemm_storage tb_gemm_stored(const tb_problem *problem, tb_gemm_operand operand);

/* What m, n or k must be a multiple of, for the problem's blocks and alignment classes. */
uint64_t tb_gemm_size_unit(const tb_problem *problem, size_t size);

/* Of one operand, over the whole batch. */
double tb_gemm_bytes(const tb_problem *problem, tb_gemm_operand operand);

/* Whether adjacent elements of A or B lie along k. */
static inline bool tb_gemm_is_k_major(const tb_problem *problem, tb_gemm_operand operand)
{
    return (problem->field[TB_GEMM_TRANS_A + operand] != 0) == (operand == TB_GEMM_A);
}

/* Whether the problem is of a form that clblas_gemm_ex() does not offer; see extended.h. */
static inline bool tb_gemm_is_extended(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return f[TB_GEMM_TRIANGLE] || f[TB_GEMM_BLOCK_TRIANGLE] || f[TB_GEMM_DEVICE_SCALARS];
}

/* The size along which a block-triangular operand's k varies: m for A, and n for B. */
static inline size_t tb_gemm_triangular_side(const tb_problem *problem)
{
    return problem->field[TB_GEMM_BLOCK_TRIANGLE] <= TB_UPPER_A ? TB_GEMM_M : TB_GEMM_N;
}

/* Turns a column-major problem into its row-major equivalent, or back. */
void tb_gemm_swap_layout(tb_problem *problem);

/* The column-major call for a problem, with alpha 1, beta 0 and no operands yet. */
void tb_gemm_describe(const tb_problem *problem, clblas_gemm_desc *desc);

clblas_status tb_gemm_form(const void *given, tb_call *call);

#endif
