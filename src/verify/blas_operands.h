/* Test operands for BLAS routines: scalars, vectors, and matrices of which only a band is referenced. These
 * functions are for a verifier's `set_up` and `reference`. */
#ifndef TB_BLAS_OPERANDS_H
#define TB_BLAS_OPERANDS_H

#include "core/blas_arguments.h"
#include "verify/test_case.h"

/* Sets a scalar of the descriptor, on the device if the options ask for that. Returns the value that the call
 * will see. It may add an operand, so add the scalars last. */
tb_complex tb_test_add_scalar(tb_test_case *test, const char *name, const tb_type *type,
                              const double value[2], clblas_scalar *scalar);

/* Its axes are the elements, in the order of their addresses, and the batch. `vector` has its increment. */
tb_test_operand *tb_test_add_vector(tb_test_case *test, const tb_vector_use *use, uint64_t alignment,
                                    uint64_t period, tb_vector *vector);

/* A column-major matrix. Its element (i, j) is referenced if it lies at most `lower` below the diagonal and
 * at most `upper` above it. A packed matrix is square, and one of those is 0. */
typedef struct {
    tb_matrix_storage storage;
    uint64_t rows, columns, lower, upper;
    bool is_unit;                       /* the diagonal is not referenced */
    uint64_t ld;                        /* unless it is packed */
    uint64_t row_period, column_period; /* 0 for none */
} tb_test_matrix;

/* Adds the axes of such a matrix, and returns the elements from one matrix of the batch to the next. The axes
 * are the row, the column, the batch, and one whose index is 1 on the diagonal, which thus has values of its
 * own. */
uint64_t tb_test_add_matrix_axes(tb_test_operand *operand, const tb_test_matrix *matrix, uint64_t batch);

enum { TB_AXIS_ROW, TB_AXIS_COLUMN, TB_AXIS_BATCH, TB_AXIS_IS_DIAGONAL };
enum { TB_PERIOD_BATCH = 3 };

/* An element of such a matrix: 0 outside its band, and 1 on a unit diagonal. */
tb_complex tb_test_matrix_value(const tb_test_operand *operand, uint64_t row, uint64_t column,
                                uint64_t product);

/* Makes a triangular matrix well conditioned: a diagonal from 1 to 2 in size, which outweighs the rest. */
void tb_test_make_dominant(tb_test_operand *operand);

#endif
