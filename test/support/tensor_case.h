/* A call of im2col, col2im, permute or convolution with random operands, and its answer from plain host loops
 * that share no code with the library. */
#ifndef TB_TENSOR_CASE_H
#define TB_TENSOR_CASE_H

#include "test/support/device.h"

/* tb_tensor_case_open() sets the descriptor's buffers and its `conv` pointer. */
typedef struct {
    clblas_operation operation;
    union {
        clblas_im2col_desc im2col;
        clblas_permute_desc permute;
        clblas_conv_desc conv;
    } desc;
    clblas_conv conv;
    bool has_bias, has_residual;
} tb_tensor_call;

static inline bool tb_is_conv_pass(clblas_operation operation)
{
    return operation >= CLBLAS_OP_CONV && operation <= CLBLAS_OP_CONV_BACKWARD_WEIGHTS;
}

typedef struct {
    size_t elements;
    void *host;
    cl_mem buffer;
} tb_tensor_operand;

/* It holds pointers to its own members, so do not copy it. */
typedef struct {
    tb_tensor_call call; /* ready to run */
    const tb_test_device *device;
    const tb_type *type;
    /* `output` is what the call writes, and its host side is what it holds before. The tensor that a backward
     * pass writes has changed places with the convolution's output: see tb_conv_tensors_of(). */
    tb_tensor_operand input, weights, bias, residual, output;
    void *expected, *result;
} tb_tensor_case;

typedef struct {
    tb_tensor_operand *image, *weights, *output;
} tb_conv_tensors;

static inline tb_conv_tensors tb_conv_tensors_of(tb_tensor_case *test)
{
    if (test->call.operation == CLBLAS_OP_CONV_BACKWARD_DATA)
        return (tb_conv_tensors){&test->output, &test->weights, &test->input};
    if (test->call.operation == CLBLAS_OP_CONV_BACKWARD_WEIGHTS)
        return (tb_conv_tensors){&test->input, &test->output, &test->weights};
    return (tb_conv_tensors){&test->input, &test->weights, &test->output};
}

/* An input's buffer ends with its last element. Elements that are only copied are random bits, NaNs among
 * them; the others are small whole numbers, so that answers are exact. */
void tb_tensor_case_open(tb_tensor_case *test, const tb_test_device *device, const tb_tensor_call *call,
                         uint64_t seed);
void tb_tensor_case_close(tb_tensor_case *test);

/* Gives the output back what it held before a call. */
void tb_tensor_case_reset(const tb_tensor_case *test);

/* Through the public routine. */
clblas_status tb_tensor_case_run(const tb_tensor_case *test, cl_command_queue queue, cl_uint num_wait,
                                 const cl_event *wait_list, cl_event *event);

/* Reads the output on the device's queue. Counts its wrong elements, those in gaps and past its end too. */
size_t tb_tensor_case_check(tb_tensor_case *test);

/* Opens, runs, checks and closes a case. */
void tb_assert_tensor_call(const tb_test_device *device, const tb_tensor_call *call);

void tb_tensor_call_print(const tb_tensor_call *call);

#endif
