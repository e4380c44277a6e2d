#include "test/support/tensor_case.h"

#include "base/random.h"
#include "core/elements.h"
#include "test/support/c_complex.h"
#include "test/support/numbers.h"
#include "test/support/tensor_reference.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_ELEMENTS = 40, MOST_SHOWN = 3 };

typedef enum { RANDOM_BITS, SMALL_NUMBERS, NANS } contents;

static void open_operand(const tb_tensor_case *test, tb_tensor_operand *operand, contents kind,
                         tb_random *random)
{
    size_t bytes = operand->elements * test->type->bytes;
    if (!bytes)
        return;
    unsigned char *host = operand->host = tb_allocate(bytes, 1);
    for (size_t i = 0; i < bytes && kind != SMALL_NUMBERS; i++)
        host[i] = kind == NANS ? TB_NAN_BYTE : (unsigned char)tb_random_next(random);
    for (size_t i = 0; i < operand->elements && kind == SMALL_NUMBERS; i++) {
        double real = (double)tb_random_below(random, 15) - 7,
               imaginary = (double)tb_random_below(random, 15) - 7;
        tb_put_c(test->type, host, i, real + imaginary * I);
    }
    operand->buffer = tb_test_operand_buffer(test->device, bytes, host, kind == NANS);
}

static void bind(tb_tensor_case *test)
{
    tb_tensor_call *call = &test->call;
    bool is_adjoint = call->operation == CLBLAS_OP_COL2IM;
    if (call->operation == CLBLAS_OP_PERMUTE) {
        call->desc.permute.x = test->input.buffer;
        call->desc.permute.y = test->output.buffer;
    } else if (tb_is_conv_pass(call->operation)) {
        const tb_conv_tensors tensors = tb_conv_tensors_of(test);
        call->desc.conv.conv = &call->conv;
        call->desc.conv.image = tensors.image->buffer;
        call->desc.conv.weights = tensors.weights->buffer;
        call->desc.conv.bias = test->bias.buffer;
        call->desc.conv.output = tensors.output->buffer;
        call->desc.conv.residual = test->residual.buffer;
    } else {
        call->desc.im2col.conv = &call->conv;
        call->desc.im2col.image = is_adjoint ? test->output.buffer : test->input.buffer;
        call->desc.im2col.columns = is_adjoint ? test->input.buffer : test->output.buffer;
    }
}

void tb_tensor_case_open(tb_tensor_case *test, const tb_test_device *device, const tb_tensor_call *call,
                         uint64_t seed)
{
    tb_random random = {seed};
    /* All three descriptors start alike. */
    *test = (tb_tensor_case){.call = *call, .device = device, .type = tb_type_of(call->desc.permute.type)};
    tb_tensor_reference_measure(test);
    test->output.elements += GUARD_ELEMENTS;
    bool reads_output = call->operation == CLBLAS_OP_COL2IM
                            ? call->desc.im2col.beta != 0
                            : tb_is_conv_pass(call->operation) && call->desc.conv.beta != 0;
    open_operand(test, &test->input, tb_tensor_call_only_copies(call) ? RANDOM_BITS : SMALL_NUMBERS, &random);
    open_operand(test, &test->weights, SMALL_NUMBERS, &random);
    open_operand(test, &test->bias, SMALL_NUMBERS, &random);
    open_operand(test, &test->residual, SMALL_NUMBERS, &random);
    open_operand(test, &test->output, reads_output ? SMALL_NUMBERS : NANS, &random);
    bind(test);
    test->result = tb_allocate(test->output.elements, test->type->bytes);
    test->expected = tb_allocate(test->output.elements, test->type->bytes);
    memcpy(test->expected, test->output.host, test->output.elements * test->type->bytes);
    tb_tensor_reference_compute(test);
}

void tb_tensor_case_close(tb_tensor_case *test)
{
    tb_tensor_operand *operands[] = {&test->input, &test->weights, &test->bias, &test->residual,
                                     &test->output};
    for (size_t i = 0; i < TB_COUNT(operands); i++) {
        if (operands[i]->buffer)
            clReleaseMemObject(operands[i]->buffer);
        free(operands[i]->host);
    }
    free(test->expected);
    free(test->result);
}

void tb_tensor_case_reset(const tb_tensor_case *test)
{
    assert_success(clEnqueueWriteBuffer(test->device->queue, test->output.buffer, CL_TRUE, 0,
                                        test->output.elements * test->type->bytes, test->output.host, 0, NULL,
                                        NULL));
}

clblas_status tb_tensor_case_run(const tb_tensor_case *test, cl_command_queue queue, cl_uint num_wait,
                                 const cl_event *wait_list, cl_event *event)
{
    const clblas_im2col_desc *d = &test->call.desc.im2col;
    switch (test->call.operation) {
    case CLBLAS_OP_IM2COL:
        return clblas_im2col(d->type, d->conv, d->image, d->image_offset, d->columns, d->columns_offset,
                             queue, num_wait, wait_list, event);
    case CLBLAS_OP_COL2IM:
        return clblas_col2im(d->type, d->conv, d->columns, d->columns_offset, d->beta, d->image,
                             d->image_offset, queue, num_wait, wait_list, event);
    case CLBLAS_OP_PERMUTE:
        return clblas_permute_ex(&test->call.desc.permute, queue, num_wait, wait_list, event);
    case CLBLAS_OP_CONV_BACKWARD_DATA:
        return clblas_conv_backward_data(&test->call.desc.conv, queue, num_wait, wait_list, event);
    case CLBLAS_OP_CONV_BACKWARD_WEIGHTS:
        return clblas_conv_backward_weights(&test->call.desc.conv, queue, num_wait, wait_list, event);
    default:
        return clblas_conv_forward(&test->call.desc.conv, queue, num_wait, wait_list, event);
    }
}

/* Computed zeros may have either sign, and only the smooth activations are inexact. */
static bool is_close(const tb_tensor_case *test, double complex found, double complex expected)
{
    bool is_inexact =
        tb_is_conv_pass(test->call.operation) && !tb_activation_is_exact(test->call.desc.conv.activation);
    double bound = is_inexact ? 2 * tb_unit_roundoff(test->type) * tb_modulus(expected) + 1e-5 : 0;
    return !tb_tensor_call_only_copies(&test->call) && tb_modulus(found - expected) <= bound;
}

size_t tb_tensor_case_check(tb_tensor_case *test)
{
    size_t bytes = test->type->bytes, wrong = 0;
    assert_success(clEnqueueReadBuffer(test->device->queue, test->output.buffer, CL_TRUE, 0,
                                       test->output.elements * bytes, test->result, 0, NULL, NULL));
    for (size_t i = 0; i < test->output.elements; i++) {
        if (!memcmp((char *)test->result + i * bytes, (char *)test->expected + i * bytes, bytes))
            continue;
        double complex found = tb_get_c(test->type, test->result, i);
        double complex expected = tb_get_c(test->type, test->expected, i);
        if (!is_close(test, found, expected) && wrong++ < MOST_SHOWN)
            printf("  element %zu is %g%+gi, not %g%+gi\n", i, creal(found), cimag(found), creal(expected),
                   cimag(expected));
    }
    return wrong;
}

void tb_assert_tensor_call(const tb_test_device *device, const tb_tensor_call *call)
{
    tb_tensor_case test;
    tb_tensor_case_open(&test, device, call, 1);
    assert_success(tb_tensor_case_run(&test, device->queue, 0, NULL, NULL));
    size_t wrong = tb_tensor_case_check(&test);
    if (wrong)
        tb_tensor_call_print(call);
    tb_tensor_case_close(&test);
    assert_int_equal(wrong, 0);
}

static void print_sizes(const char *name, const size_t *sizes, size_t count)
{
    printf(" %s=", name);
    for (size_t i = 0; i < count; i++)
        printf("%s%zu", i ? "," : "", sizes[i]);
}

void tb_tensor_call_print(const tb_tensor_call *call)
{
    const clblas_permute_desc *permute = &call->desc.permute;
    const clblas_conv *conv = &call->conv;
    printf("  operation=%d type=%d", (int)call->operation, (int)permute->type);
    if (call->operation == CLBLAS_OP_PERMUTE) {
        print_sizes("lengths", permute->lengths, permute->rank);
        print_sizes("x_strides", permute->x_strides, permute->rank);
        print_sizes("y_strides", permute->y_strides, permute->rank);
        printf(" offsets=%zu,%zu alpha=%g\n", permute->x_offset, permute->y_offset, permute->alpha[0]);
        return;
    }
    print_sizes("input", conv->input, conv->rank);
    print_sizes("filter", conv->filter, conv->rank);
    print_sizes("stride", conv->stride, conv->rank);
    print_sizes("dilation", conv->dilation, conv->rank);
    print_sizes("pad_before", conv->pad_before, conv->rank);
    print_sizes("pad_after", conv->pad_after, conv->rank);
    print_sizes("image_strides", conv->image_strides, conv->rank);
    if (tb_is_conv_pass(call->operation))
        printf(" filters=%zu beta=%g", call->desc.conv.filters, call->desc.conv.beta);
    printf(" layout=%d batch=%zu groups=%zu channels=%zu flip=%zu columns_ld=%zu\n", (int)conv->layout,
           conv->batch, conv->groups, conv->channels, conv->flip, conv->columns_ld);
}
