/* The error bounds of arithmetic, from which an operation's reference is put together. They leave out the
 * last rounding to the output's type, which the comparison allows for. */
#ifndef TB_BOUND_H
#define TB_BOUND_H

#include "verify/test_case.h"

/* A sum in double precision. Starts zeroed. */
typedef struct {
    tb_complex value;
    double magnitude; /* the sum of the terms' sizes, which rounding errors scale with */
    uint64_t terms;
    bool is_tf32;         /* the factors of each term may be rounded to TF32 */
    bool is_exact;        /* it is kept in integers */
    double product_error; /* a further error, relative to `magnitude`, of a narrow adder or split inputs */
} tb_sum;

/* A line of an operand along its first axis, from index 0 on. */
typedef struct {
    const tb_test_operand *operand;
    const uint64_t *index;
    bool is_conjugated;
} tb_line;

/* The relative error of a product whose two factors are rounded to TF32. */
#define TB_TF32_PRODUCT_ERROR 0x1p-10

/* The same where they are split: 2^-22 for each factor, and as much for their low parts' product. */
#define TB_SPLIT_PRODUCT_ERROR 0x1p-20

/* Tensor cores add fp8 products with about 14 bits. These are the errors of short and of long such sums. */
#define TB_FP8_SUM_ERROR 0x1p-12
#define TB_FAST_FP8_SUM_ERROR 0x1p-9

/* The relative error of one rounding to the type. */
double tb_unit_roundoff(const tb_type *type);

/* The error of storing an intermediate result of this size in the type, where it may be subnormal. */
double tb_storage_error(const tb_type *type, double size);

/* The error of a sum of so many terms, in unit roundoffs of the sum of their sizes. */
double tb_sum_error_factor(uint64_t terms);

void tb_sum_add(tb_sum *sum, tb_complex term);

/* Adds the dot product of two lines that have the same length and period. */
void tb_sum_add_dot(tb_sum *sum, tb_line x, tb_line y);

/* The same for their elements from `first` to just before `end`. */
void tb_sum_add_partial_dot(tb_sum *sum, tb_line x, tb_line y, uint64_t first, uint64_t end);

/* factor times the sum, where the terms may be added in any order. */
tb_expected tb_expect_sum(const tb_test_case *test, tb_complex factor, tb_sum sum);

/* e + factor times x. A factor of 0 adds nothing, even if x is NaN. If x alone is copied, no error is
 * allowed. */
tb_expected tb_expect_plus(const tb_test_case *test, tb_expected e, tb_complex factor, tb_complex x);

tb_expected tb_expect_activated(const tb_test_case *test, tb_expected e, clblas_activation activation);

#endif
