/* Test matrices for the routines of level 2, and sums along their rows. */
#ifndef TB_BLAS_MATRICES_H
#define TB_BLAS_MATRICES_H

#include "core/blas_matrix.h"
#include "verify/blas_operands.h"
#include "verify/bound.h"
#include "verify/self_check.h"

/* Rows and columns repeat with this period. */
enum { TB_PERIOD_MATRIX = 131 };

/* Adds a matrix operand and describes it as a caller would. A conjugated matrix is given as row-major. */
tb_test_operand *tb_test_add_matrix(tb_test_case *test, const tb_matrix_shape *shape, uint64_t batch,
                                    unsigned access, tb_blas_matrix *desc);

/* Adds a vector, whose increment is `padded_inc` if the test case is padded. */
tb_test_operand *tb_test_add_strided(tb_test_case *test, const tb_vector_use *use, ptrdiff_t padded_inc,
                                     uint64_t period, tb_vector *vector);

/* Converts a vector's index between BLAS's order and that of addresses, in either direction. */
static inline uint64_t tb_test_reorder(const tb_test_operand *operand, const tb_vector *vector,
                                       uint64_t index)
{
    return vector->inc < 0 ? operand->axes[0].length - 1 - index : index;
}

/* Element i of a vector, in BLAS's order. */
tb_complex tb_test_vector_value(const tb_test_operand *operand, const tb_vector *vector, uint64_t i,
                                uint64_t product);

/* Row i of op(A) times x. Unless A is general, the diagonal's term is left out. */
tb_sum tb_test_row_sum(const tb_test_operand *a, const tb_matrix_shape *shape, uint64_t i, uint64_t product,
                       const tb_complex *x);

/* Element (i, i) of op(A). */
tb_complex tb_test_diagonal(const tb_test_operand *a, const tb_matrix_shape *shape, uint64_t i);

/* For a verifier's `samples`: those of the problems that need the program under test. They are padded and
 * plain in turn. */
size_t tb_samples_of(const tb_self_check *check, const tb_problem *problems, size_t count,
                     tb_sample *samples);

#endif
