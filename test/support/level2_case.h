/* One call of a level-2 routine, with its operands on a device and its expected result from OpenBLAS in
 * double precision. The values are small integers, so the result is exact in any order of summation. Whatever
 * BLAS does not reference is NaN, and whatever it does not write must keep its bits. */
#ifndef TB_LEVEL2_CASE_H
#define TB_LEVEL2_CASE_H

#include "core/blas_matrix.h"
#include "core/elements.h"
#include "test/support/c_complex.h"
#include "test/support/device.h"

enum { TB_LEVEL2_COUNT = 25 };

extern const char *const tb_level2_names[TB_LEVEL2_COUNT];

/* A routine ignores what it lacks, and the matrix's structure and storage follow from its name. Only gemv
 * takes a batch other than 1. */
typedef struct {
    const char *routine;
    clblas_type type;
    tb_blas_matrix a;
    tb_vector x, y;
    clblas_scalar alpha, beta;
    size_t batch;
} tb_level2_call;

/* A column-major call on a lower triangle or a square, with increments and alpha of 1, beta 0, and lda n. */
tb_level2_call tb_level2_plain(const char *routine, clblas_type type, size_t n);

const tb_op *tb_level2_op(const tb_level2_call *call);

clblas_status tb_level2_enqueue(const tb_level2_call *call, cl_command_queue queue, cl_uint num_wait,
                                const cl_event *wait_list, cl_event *event);

/* The same call in the library's own form, for running it with a chosen config. */
clblas_status tb_level2_form(const tb_level2_call *call, cl_context context, tb_call *formed);

enum { TB_LEVEL2_A, TB_LEVEL2_X, TB_LEVEL2_Y, TB_LEVEL2_OPERANDS };

typedef struct {
    size_t length;          /* up to the last element that is referenced */
    double complex *values; /* NaN where nothing is referenced; for the output, what it should become */
} tb_level2_operand;

typedef struct {
    const tb_test_device *device;
    tb_level2_call call;
    tb_level2_operand operands[TB_LEVEL2_OPERANDS];
    size_t output, guard;
    cl_mem buffers[TB_LEVEL2_OPERANDS], scalars;
} tb_level2_case;

/* Completes a call whose leading dimension and strides are the padding to add to the least ones. */
tb_level2_call tb_level2_lay_out(tb_level2_call c);

/* Makes the operands of such a call. Each buffer has `guard` elements after the last that is referenced. */
void tb_level2_open(tb_level2_case *test, const tb_test_device *device, const tb_level2_call *call,
                    size_t guard, bool has_device_scalars, uint64_t seed);
void tb_level2_close(tb_level2_case *test);

/* Reads the output on the device's queue, and fails the test unless it is right. */
void tb_level2_check(const tb_level2_case *test);

#endif
