/* One GEMM with its operands on a device and its expected result, from OpenBLAS in double precision.
 *
 * Whatever a correct kernel does not read is NaN: the padding around the inputs, C where beta is 0, A and B
 * where alpha is 0. Whatever it must not write, before, between and after C's columns, is checked too. */
#ifndef TB_GEMM_CASE_H
#define TB_GEMM_CASE_H

#include "test/support/c_complex.h"
#include "test/support/device.h"
#include "test/support/numbers.h"
#include "verify/test_case.h"

/* Results on TB_DATA_DECIMALS are held to tb_error_bound(). On TB_DATA_INTEGERS, with whole scalars, they
 * must be exact, and so must an int32 C. */

/* An operand as it is stored: `lines` lines of `length` elements for each product. */
typedef struct {
    const tb_type *type;
    size_t length, lines;
    bool lines_are_rows; /* of op(X) */
    bool conjugated;
    size_t elements; /* in the buffer, which for blocks starts with block_offset bytes more than `host` */
    void *host;
} tb_operand;

typedef struct {
    const tb_test_device *device;
    clblas_gemm_desc desc; /* with buffers and leading dimensions filled in */
    bool wide;             /* tb_run_config() uses 64-bit indices even where they are not needed */
    tb_operand a, b, c, bias, a_scales, b_scales;
    double complex *expected; /* column-major without padding, product after product */
    double *bound;
    void *result; /* all of C's buffer, after tb_gemm_case_check() */
} tb_gemm_case;

/* A column-major product without transposes, with alpha 1 and beta 0. */
clblas_gemm_desc tb_gemm_desc(clblas_type type, size_t m, size_t n, size_t k);

/* A leading dimension of 0 becomes the least legal one. With an odd seed the inputs' buffers end with their
 * last element, for memory checkers; with an even one NaNs follow it. */
void tb_gemm_case_open(tb_gemm_case *test, const tb_test_device *device, const clblas_gemm_desc *given,
                       tb_data data, uint64_t seed);
void tb_gemm_case_close(tb_gemm_case *test);

/* Gives C its first contents again. */
void tb_gemm_case_reset(const tb_gemm_case *test);

/* Reads C on the device's queue and compares. Returns how many elements are wrong, and prints the first. */
size_t tb_gemm_case_check(tb_gemm_case *test);

/* Where element (row, column) of a product's op(X) lies in its buffer. */
size_t tb_operand_index(const tb_gemm_case *test, const tb_operand *operand, size_t product, size_t row,
                        size_t column);

void tb_gemm_desc_print(const clblas_gemm_desc *desc);

/* Runs the descriptor through clblas_gemm_ex(), and fails the test unless the result is right. */
void tb_assert_gemm(const tb_test_device *device, const clblas_gemm_desc *desc, tb_data data);

/* One small tile and a long k: a device with two or more compute units splits it, which takes scratch. */
clblas_gemm_desc tb_deep_gemm_desc(void);

/* An fp16 product for which a device's defaults choose its tensor cores: on Hopper, with tensor maps. Each
 * `number` gives another n. */
clblas_gemm_desc tb_tensor_gemm_desc(const tb_test_device *device, size_t number);

clblas_choice tb_test_explain(const tb_test_device *device, const clblas_gemm_desc *desc);

#endif
