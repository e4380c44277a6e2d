/* The types of GEMM's operands: a_t, b_t, and c_t for C and the bias. Each follows from a code in the table
 * of common/types.h. An A_TYPE or B_TYPE of 0 stands for PRECISION, which is also C_TYPE unless FP32_OUT or
 * INT32_OUT is set. Sums are acc_t, and the epilogue computes in value_t. */
#ifndef TB_CL_GEMM_OPERAND_TYPES_H
#define TB_CL_GEMM_OPERAND_TYPES_H

#include "common/blocks.h"
#include "common/index.h"

#if !A_TYPE
#undef A_TYPE
#define A_TYPE PRECISION
#endif

#if !B_TYPE
#undef B_TYPE
#define B_TYPE PRECISION
#endif

#if !defined C_TYPE && INT32_OUT
#define C_TYPE CODE_INT32
#elif !defined C_TYPE && FP32_OUT
#define C_TYPE 32
#elif !defined C_TYPE
#define C_TYPE PRECISION
#endif

#if !TYPE_IS_KNOWN(A_TYPE) || !TYPE_IS_KNOWN(B_TYPE) || !TYPE_IS_KNOWN(C_TYPE)
#error "A_TYPE, B_TYPE or C_TYPE is not a type in cl/common/types.h"
#elif A_TYPE == CODE_INT8 && !defined ACC_TYPE
#define ACC_TYPE CODE_INT32
#endif

#include "common/arithmetic.h"

#if TYPE_ACCUMULATOR(A_TYPE) != ACC_TYPE || TYPE_ACCUMULATOR(B_TYPE) != ACC_TYPE ||                          \
    (TYPE_ACCUMULATOR(C_TYPE) != ACC_TYPE && !IS_INTEGER)
#error "A_TYPE, B_TYPE and C_TYPE must have the same accumulator type"
#endif

/* Integer sums may be reordered, so a compiler for CPUs tries to vectorise the loop over k. LLVM 15 crashes
 * at that. */
#if IS_INTEGER && defined __clang__ && !PTX_ARCH
#undef NO_UNROLL
#define NO_UNROLL PRAGMA(clang loop unroll(disable) vectorize(disable) interleave(disable))
#endif

/* A value_t has the size of an acc_t, so an epilogue can keep one in a sum's place. */
typedef TYPE_STORAGE(TYPE_ACCUMULATOR(C_TYPE)) value_t;
#if IS_INTEGER && C_TYPE != CODE_INT32
#define value_as_sum(x) as_int(x)
#define sum_as_value(x) as_float(x)
#else
#define value_as_sum(x) (x)
#define sum_as_value(x) (x)
#endif

typedef TYPE_STORAGE(A_TYPE) a_t;
typedef TYPE_STORAGE(B_TYPE) b_t;
typedef TYPE_STORAGE(C_TYPE) c_t;

#define A_BYTES TYPE_BYTES(A_TYPE)
#define B_BYTES TYPE_BYTES(B_TYPE)
#define C_BYTES TYPE_BYTES(C_TYPE)

#define A_BLOCK TYPE_BLOCK(A_TYPE)
#define B_BLOCK TYPE_BLOCK(B_TYPE)
#define A_BLOCK_WORDS TYPE_BLOCK_WORDS(A_TYPE)
#define B_BLOCK_WORDS TYPE_BLOCK_WORDS(B_TYPE)

#define HAS_BLOCKS (A_BLOCK > 1 || B_BLOCK > 1)
#define WEIGHT_TYPE (A_BLOCK > 1 ? A_TYPE : B_TYPE)
#define WEIGHT_WORDS TYPE_BLOCK_WORDS(WEIGHT_TYPE)
#define IS_8_BIT (A_BYTES == 1)
#define IS_FP8 (IS_8_BIT && !IS_INTEGER)

#define widen_a(x) WIDEN(A_TYPE, x)
#define widen_b(x) WIDEN(B_TYPE, x)
#define widen_c(x) WIDEN(C_TYPE, x)
#define narrow_c(x) NARROW(C_TYPE, x)

/* Code that treats A and B alike is told which one it has. That is a constant once it is inlined. */
enum { OPERAND_A, OPERAND_B };

INLINE int input_type(const int operand)
{
    return operand == OPERAND_A ? A_TYPE : B_TYPE;
}

/* Where the block with this k starts in a line, and k's place in it. Other types have blocks of 1. */
INLINE index_t stored_k(const int operand, index_t k)
{
    return k / TYPE_BLOCK(input_type(operand)) * TYPE_BLOCK_WORDS(input_type(operand));
}

INLINE uint k_in_block(const int operand, index_t k)
{
    return k % TYPE_BLOCK(input_type(operand));
}

/* The address `offset` elements, or words of blocks, of that operand after `first`. */
INLINE global const void *input_address(const int operand, global const void *first, long offset)
{
    if (operand == OPERAND_A)
        return (global const a_t *)first + offset;
    return (global const b_t *)first + offset;
}

#endif
