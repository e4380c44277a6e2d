/* A convolution's backward passes: that they are the adjoints of the forward one, and their edge cases. */
#include "core/elements.h"
#include "select/defaults.h"
#include "test/support/made_up.h"
#include "test/support/tensor_draw.h"

#include <math.h>
#include <string.h>

static const clblas_operation backward_passes[] = {CLBLAS_OP_CONV_BACKWARD_DATA,
                                                   CLBLAS_OP_CONV_BACKWARD_WEIGHTS};

/* 3x3 filters with a stride of 2, on two 7x6 images. Odd sizes give these tests one class of alignment. */
static tb_tensor_call small_layer(clblas_operation pass, clblas_image_layout layout)
{
    return (tb_tensor_call){
        pass,
        .desc.conv = {sizeof(clblas_conv_desc), CLBLAS_F32, .filters = 5, .image_offset = 1,
                      .weights_offset = 1, .output_offset = 1},
        .conv = {sizeof(clblas_conv),
                 layout,
                 2,
                 2,
                 1,
                 3,
                 {7, 6},
                 {3, 3},
                 {2, 2},
                 {1, 1},
                 {1, 1},
                 .pad_after = {1, 1}},
    };
}

static void run(tb_tensor_case *test)
{
    assert_success(tb_tensor_case_run(test, test->device->queue, 0, NULL, NULL));
    assert_success(clEnqueueReadBuffer(test->device->queue, test->output.buffer, CL_TRUE, 0,
                                       test->output.elements * test->type->bytes, test->result, 0, NULL,
                                       NULL));
}

/* The inner product of what a call has written with another tensor of that layout. The rest is still NaN. */
static double result_times(const tb_tensor_case *test, const tb_tensor_operand *other)
{
    double sum = 0;
    for (size_t i = 0; i < other->elements; i++) {
        double x = test->type->get(test->result, i);
        sum += isnan(x) ? 0 : x * test->type->get(other->host, i);
    }
    return sum;
}

/* <forward(x, w), y> = <x, data(y, w)> = <w, weights(x, y)>, from the library's own results. Whole numbers
 * make all three exact. */
static void both_are_adjoints_of_the_forward_pass(void **state)
{
    tb_random random = {tb_test_setting("TEST_SEED", 1)};
    size_t nonzero = 0, calls = tb_test_setting("TEST_CALLS", 8);
    for (uint64_t i = 0; i < calls; i++) {
        tb_tensor_variant kind = {CLBLAS_OP_CONV, CLBLAS_F32,
                                  i % 2 ? CLBLAS_CHANNELS_FIRST : CLBLAS_CHANNELS_LAST, 1, .elements = 3000};
        tb_tensor_call call;
        tb_draw_tensor_call(&random, &kind, &call);
        call.desc.conv.image_offset = call.desc.conv.weights_offset = call.desc.conv.output_offset = 1;
        tb_tensor_case forward, data, weights;
        tb_tensor_case_open(&forward, *state, &call, i);
        call.operation = CLBLAS_OP_CONV_BACKWARD_DATA;
        tb_tensor_case_open(&data, *state, &call, i + 1);
        call.operation = CLBLAS_OP_CONV_BACKWARD_WEIGHTS;
        tb_tensor_case_open(&weights, *state, &call, i + 2);
        const tb_tensor_operand *x = &forward.input, *w = &forward.weights, *y = &data.input;
        data.call.desc.conv.weights = w->buffer;
        weights.call.desc.conv.image = x->buffer;
        weights.call.desc.conv.output = y->buffer;

        run(&forward);
        run(&data);
        run(&weights);
        double product = result_times(&forward, y);
        bool agree = result_times(&data, x) == product && result_times(&weights, w) == product;
        if (!agree)
            tb_tensor_call_print(&call);
        assert_true(agree);
        nonzero += product != 0;
        tb_tensor_case_close(&forward);
        tb_tensor_case_close(&data);
        tb_tensor_case_close(&weights);
    }
    assert_true(2 * nonzero > calls);
}

static void a_transposed_convolution_takes_a_bias_and_an_activation(void **state)
{
    for (clblas_image_layout layout = CLBLAS_CHANNELS_FIRST; layout <= CLBLAS_CHANNELS_LAST; layout++) {
        tb_tensor_call call = small_layer(CLBLAS_OP_CONV_BACKWARD_DATA, layout);
        call.has_bias = true;
        call.desc.conv.activation = CLBLAS_ACTIVATION_RELU;
        call.desc.conv.beta = -2;
        tb_assert_tensor_call(*state, &call);
    }
}

/* Rounding between the calls of a sequence would lose the last bits of these sums. */
static void sixteen_bits_are_rounded_once_in_any_scratch(void **state)
{
    tb_tensor_call call = small_layer(CLBLAS_OP_CONV_BACKWARD_WEIGHTS, CLBLAS_CHANNELS_LAST);
    call.desc.conv.type = CLBLAS_BF16;
    call.desc.conv.beta = 0.5;
    call.conv.batch = 50;
    tb_assert_tensor_call(*state, &call);
    /* The columns of all the images must fit, or else an implicit GEMM serves. */
    call.desc.conv.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
    call.desc.conv.workspace_bytes = 4096;
    call.desc.conv.conv = &call.conv;
    clblas_choice choice = {.struct_size = sizeof choice};
    const tb_test_device *device = *state;
    assert_success(clblas_explain(call.operation, &call.desc.conv, device->queue, &choice));
    assert_true(!tb_device_is_cpu(&device->target.device) || !strcmp(choice.family, "portable"));
}

/* On a CPU this is a sequence within a sequence, and both set scratch aside. */
static void no_scratch_limit_refuses_the_weights_gradient(void **state)
{
    const tb_test_device *device = *state;
    tb_tensor_call call = small_layer(CLBLAS_OP_CONV_BACKWARD_WEIGHTS, CLBLAS_CHANNELS_FIRST);
    clblas_conv_desc *desc = &call.desc.conv;
    desc->type = CLBLAS_BF16;
    desc->filters = 16;
    desc->conv = &call.conv;
    desc->workspace_mode = CLBLAS_WORKSPACE_LIMITED;
    call.conv = (clblas_conv){sizeof call.conv, CLBLAS_CHANNELS_FIRST, 2, 2, 1, 0, {5, 5}, {3, 3}, {1, 1},
                              {1, 1},           .flip = false};
    for (call.conv.channels = 9; call.conv.channels <= 12; call.conv.channels++)
        for (desc->workspace_bytes = 0; desc->workspace_bytes < 12000; desc->workspace_bytes += 16) {
            clblas_choice choice = {.struct_size = sizeof choice};
            assert_success(clblas_explain(call.operation, desc, device->queue, &choice));
            assert_true(choice.workspace_bytes <= desc->workspace_bytes);
        }
}

static void an_empty_sum_leaves_beta_times_the_old_value(void **state)
{
    for (size_t i = 0; i < 2 * TB_COUNT(backward_passes); i++) {
        tb_tensor_call call = small_layer(backward_passes[i / 2], CLBLAS_CHANNELS_LAST);
        *(call.operation == CLBLAS_OP_CONV_BACKWARD_DATA ? &call.desc.conv.filters : &call.conv.batch) = 0;
        call.desc.conv.beta = 0.5 * (double)(i % 2);
        tb_assert_tensor_call(*state, &call);
    }
}

/* Without scratch they are implicit GEMMs, whose indices must not wrap round. */
static void huge_strides_and_dilations_that_are_never_applied_are_harmless(void **state)
{
    for (size_t i = 0; i < TB_COUNT(backward_passes); i++) {
        tb_tensor_call call = small_layer(backward_passes[i], CLBLAS_CHANNELS_LAST);
        call.desc.conv.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
        call.conv.stride[0] = SIZE_MAX / 2 + 2;
        call.conv.filter[1] = 1;
        call.conv.dilation[1] = SIZE_MAX / 2 + 1;
        tb_assert_tensor_call(*state, &call);
    }
}

/* Thirds are rounded at every addition, so another order of the sums would show. */
static void the_weights_gradient_has_the_same_bits_every_time(void **state)
{
    tb_tensor_call call = small_layer(CLBLAS_OP_CONV_BACKWARD_WEIGHTS, CLBLAS_CHANNELS_LAST);
    call.conv.batch = 500;
    tb_tensor_case test;
    tb_tensor_case_open(&test, *state, &call, 1);
    for (float *x = test.input.host; x < (float *)test.input.host + test.input.elements; x++)
        *x /= 3;
    assert_success(clEnqueueWriteBuffer(test.device->queue, test.input.buffer, CL_TRUE, 0,
                                        test.input.elements * sizeof(float), test.input.host, 0, NULL, NULL));
    run(&test);
    memcpy(test.expected, test.result, test.output.elements * sizeof(float));
    for (int i = 0; i < 20; i++) {
        tb_tensor_case_reset(&test);
        run(&test);
        assert_memory_equal(test.result, test.expected, test.output.elements * sizeof(float));
    }
    tb_tensor_case_close(&test);
}

#define assert_pass_refused(pass, change, code, words)                                                       \
    do {                                                                                                     \
        clblas_conv_desc desc = test.call.desc.conv;                                                         \
        change;                                                                                              \
        assert_refused(clblas_conv_backward_##pass(&desc, queue, 0, NULL, NULL), code, words);               \
    } while (0)

static void mistakes_are_named(void **state)
{
    tb_tensor_call call = small_layer(CLBLAS_OP_CONV_BACKWARD_DATA, CLBLAS_CHANNELS_LAST);
    tb_tensor_case test;
    tb_tensor_case_open(&test, *state, &call, 1);
    cl_command_queue queue = test.device->queue;
    assert_refused(clblas_conv_backward_data(NULL, queue, 0, NULL, NULL), CLBLAS_INVALID_ARGUMENT,
                   "desc is NULL");
    assert_refused(clblas_prepare(CLBLAS_OP_CONV_BACKWARD_WEIGHTS, NULL, queue), CLBLAS_INVALID_ARGUMENT,
                   "desc is NULL");
    assert_pass_refused(data, desc.struct_size = 8, CLBLAS_INVALID_ARGUMENT, "struct_size is 8");
    assert_pass_refused(data, desc.residual = desc.output, CLBLAS_INVALID_ARGUMENT, "only the forward pass");
    assert_pass_refused(data, desc.output = desc.image, CLBLAS_OUTPUT_OVERLAPS, "image overlaps output");
    assert_pass_refused(data, desc.output_offset = 2, CLBLAS_BUFFER_TOO_SMALL, "output holds");
    assert_pass_refused(weights, desc.bias = desc.output, CLBLAS_INVALID_ARGUMENT, "bias is given");
    assert_pass_refused(weights, desc.activation = CLBLAS_ACTIVATION_RELU, CLBLAS_INVALID_ARGUMENT,
                        "activation is given");
    assert_pass_refused(weights, desc.weights = desc.image, CLBLAS_OUTPUT_OVERLAPS, "weights overlaps image");
    /* An image that is read may repeat its elements, but not one that is written. */
    test.call.conv.image_batch_stride = 1;
    assert_pass_refused(data, (void)0, CLBLAS_OUTPUT_OVERLAPS, "image");
    tb_tensor_case_close(&test);
}

/* On a CPU, that family is about ten times slower than the others. */
static void a_cpu_needs_no_portable_kernel_in_16_bits(void **state)
{
    (void)state;
    static const char *const layers[][2] = {
        {"n=8 c=512 k=512 h=7 w=7 pad_h=1 pad_w=1 pass=1", "dense_cpu"},
        {"n=8 c=64 k=128 h=56 w=56 stride_h=2 stride_w=2 pass=1 channels_last=1", "dense_cpu"},
        {"n=8 c=3 k=64 h=56 w=56 pass=2", "permuted"},
        {"n=8 c=3 k=64 h=56 w=56 pass=2 channels_last=1", "im2col_gemm"}};
    tb_device cpu = made_up_gpu("Toy CPU");
    cpu.type = CL_DEVICE_TYPE_CPU;
    cpu.vector_width = 8;
    for (size_t i = 0; i < TB_COUNT(layers); i++) {
        const tb_problem problem = made_up_layer(CLBLAS_BF16, layers[i][0]);
        tb_choice choice;
        assert_int_equal(
            tb_select_defaults(&(tb_request){&cpu, &problem, .scratch_limit = SIZE_MAX}, &choice, 0, 1), 1);
        assert_string_equal(choice.config.family->name, layers[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_are_adjoints_of_the_forward_pass),
        cmocka_unit_test(a_transposed_convolution_takes_a_bias_and_an_activation),
        cmocka_unit_test(sixteen_bits_are_rounded_once_in_any_scratch),
        cmocka_unit_test(no_scratch_limit_refuses_the_weights_gradient),
        cmocka_unit_test(an_empty_sum_leaves_beta_times_the_old_value),
        cmocka_unit_test(huge_strides_and_dilations_that_are_never_applied_are_harmless),
        cmocka_unit_test(the_weights_gradient_has_the_same_bits_every_time),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_cpu_needs_no_portable_kernel_in_16_bits),
    };
    /* It would build a program for each random layer, and has a property test of its own. */
    clblas_set_option("TUNEBLAS_DISABLE", "direct_cpu");
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
