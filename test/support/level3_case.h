/* One call of a level-3 routine, with its operands on a device and its expected result from OpenBLAS in
 * double precision. Whatever BLAS does not reference is NaN, and whatever it does not write must keep its
 * bits. */
#ifndef TB_LEVEL3_CASE_H
#define TB_LEVEL3_CASE_H

#include "test/support/c_complex.h"
#include "test/support/device.h"
#include "test/support/numbers.h"

typedef enum {
    TB_GEMMT,
    TB_SYRK,
    TB_HERK,
    TB_SYR2K,
    TB_HER2K,
    TB_SYMM,
    TB_HEMM,
    TB_TRMM,
    TB_TRSM,
    TB_LEVEL3_COUNT
} tb_level3_routine;

extern const char *const tb_level3_names[TB_LEVEL3_COUNT];

/* A routine ignores what it lacks. Only syrk and trsm take a batch other than 1. */
typedef struct {
    tb_level3_routine routine;
    clblas_type type;
    clblas_layout layout;
    clblas_side side;
    clblas_uplo uplo;
    clblas_transpose trans, trans_b;
    clblas_diag diag;
    size_t m, n, k, batch;
    clblas_scalar alpha, beta;
    clblas_matrix matrices[3]; /* A, B and C */
} tb_level3_call;

/* A column-major call on a lower triangle, with alpha 1, beta 0 and leading dimensions of 0. */
tb_level3_call tb_level3_plain(tb_level3_routine routine, clblas_type type, size_t m, size_t n, size_t k);

clblas_status tb_level3_enqueue(const tb_level3_call *call, cl_command_queue queue, cl_uint num_wait,
                                const cl_event *wait_list, cl_event *event);

typedef struct {
    size_t rows, columns, elements;
    double complex *values;
} tb_level3_operand;

typedef struct {
    const tb_test_device *device;
    tb_level3_call call;
    tb_level3_operand operands[3];
    size_t output;
    double complex *expected; /* all of the output's buffer */
    double *bounds;           /* -1 where it must not change */
    void *before;
} tb_level3_case;

enum { TB_ALPHA_ON_DEVICE = 1, TB_BETA_ON_DEVICE = 2 };

/* The given leading dimensions and strides are the padding to add to the least ones. */
void tb_level3_open(tb_level3_case *test, const tb_test_device *device, const tb_level3_call *given,
                    unsigned on_device, uint64_t seed);
void tb_level3_close(tb_level3_case *test);

/* Reads the output on the device's queue, and fails the test unless it is right. */
void tb_level3_check(const tb_level3_case *test);

/* Opens, runs, checks and closes. */
void tb_assert_level3(const tb_test_device *device, const tb_level3_call *call, unsigned on_device,
                      uint64_t seed);

#endif
