/* Convolution against plain loops, through the public routines. */
#include "base/sizes.h"
#include "test/support/tensor_draw.h"

#include <pthread.h>
#include <string.h>

/* It would build a program for each random layer, and has a property test of its own. */
#define DISABLED "direct_cpu"

/* 3x3 filters on two 6x4 images of two groups. Its lines are whole vectors, so these tests share few
 * programs. */
static tb_tensor_call small_conv(clblas_image_layout layout)
{
    return (tb_tensor_call){
        CLBLAS_OP_CONV,
        .desc.conv = {sizeof(clblas_conv_desc), CLBLAS_F32, .activation = CLBLAS_ACTIVATION_RELU,
                      .filters = 8},
        .conv = {sizeof(clblas_conv),
                 layout,
                 2,
                 2,
                 2,
                 4,
                 {6, 4},
                 {3, 3},
                 {1, 1},
                 {1, 1},
                 {1, 1},
                 .pad_after = {1, 1}},
        .has_bias = true,
    };
}

static size_t scratch_of(const tb_test_device *device, tb_tensor_call call)
{
    clblas_choice choice = {.struct_size = sizeof choice};
    call.desc.conv.conv = &call.conv;
    assert_success(clblas_explain(call.operation, &call.desc.conv, device->queue, &choice));
    return choice.workspace_bytes;
}

static void limit(tb_tensor_call *call, size_t bytes)
{
    call->desc.conv.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
    call->desc.conv.workspace_bytes = bytes;
}

/* Limits from one output position's columns up, so that chunks cut every axis. The data pass needs those of
 * a whole image. */
static void random_geometry_in_any_scratch(void **state)
{
    tb_random random = {tb_test_setting("TEST_SEED", 1)};
    for (uint64_t i = 0; i < tb_test_setting("TEST_CALLS", 30); i++) {
        tb_tensor_variant kind = {CLBLAS_OP_CONV + i / 2 % 3, CLBLAS_F32,
                                  i % 2 ? CLBLAS_CHANNELS_FIRST : CLBLAS_CHANNELS_LAST, 1, .elements = 3000};
        tb_tensor_call call;
        tb_draw_tensor_call(&random, &kind, &call);
        /* Odd offsets give all calls one alignment class. */
        call.desc.conv.image_offset = call.desc.conv.weights_offset = call.desc.conv.output_offset = 1;
        call.has_bias = call.operation == CLBLAS_OP_CONV;
        call.has_residual = call.operation == CLBLAS_OP_CONV && tb_random_below(&random, 2);
        size_t least = 4 * call.conv.groups * call.conv.channels;
        clblas_conv_sizes sizes = {.struct_size = sizeof sizes};
        assert_success(clblas_conv_measure(&call.conv, &sizes));
        for (size_t a = 0; a < call.conv.rank; a++)
            least *=
                call.conv.filter[a] * (call.operation == CLBLAS_OP_CONV_BACKWARD_DATA ? sizes.output[a] : 1);
        limit(&call,
              least << tb_random_below(&random, call.operation == CLBLAS_OP_CONV_BACKWARD_DATA ? 3 : 10));
        assert_true(scratch_of(*state, call) <= call.desc.conv.workspace_bytes);
        tb_assert_tensor_call(*state, &call);
    }
}

static void other_types_and_activations(void **state)
{
    const tb_test_device *device = *state;
    static const clblas_type types[] = {CLBLAS_F16, CLBLAS_BF16, CLBLAS_F32, CLBLAS_F32, CLBLAS_F64};
    static const clblas_activation activations[] = {CLBLAS_ACTIVATION_GELU, CLBLAS_ACTIVATION_NONE,
                                                    CLBLAS_ACTIVATION_SILU, CLBLAS_ACTIVATION_GELU_TANH,
                                                    CLBLAS_ACTIVATION_RELU};
    for (size_t i = 0; i < TB_COUNT(types) - !device->target.device.fp64; i++) {
        tb_tensor_call call = small_conv(i % 2 ? CLBLAS_CHANNELS_FIRST : CLBLAS_CHANNELS_LAST);
        call.desc.conv.type = types[i];
        call.desc.conv.activation = activations[i];
        call.has_bias = i != 1;
        call.has_residual = i % 3 == 0;
        tb_assert_tensor_call(device, &call);
    }
}

static void one_by_one_filters_need_no_scratch(void **state)
{
    for (clblas_image_layout layout = CLBLAS_CHANNELS_FIRST; layout <= CLBLAS_CHANNELS_LAST; layout++) {
        tb_tensor_call call = small_conv(layout);
        for (size_t a = 0; a < 2; a++) {
            call.conv.filter[a] = 1;
            call.conv.pad_before[a] = call.conv.pad_after[a] = 0;
        }
        limit(&call, 0);
        tb_assert_tensor_call(*state, &call);
        /* A slice of a wider tensor's channels is still a matrix. An image with gaps between its rows is
         * not. */
        call.conv.image_strides[1] = layout == CLBLAS_CHANNELS_LAST ? 12 : 0;
        call.conv.image_batch_stride = layout == CLBLAS_CHANNELS_LAST ? 0 : 400;
        tb_assert_tensor_call(*state, &call);
        call.conv.image_strides[0] = layout == CLBLAS_CHANNELS_LAST ? 52 : 8;
        call.desc.conv.workspace_mode = CLBLAS_WORKSPACE_DEFAULT;
        tb_assert_tensor_call(*state, &call);
    }
}

static void the_residual_may_be_the_output(void **state)
{
    tb_tensor_call call = small_conv(CLBLAS_CHANNELS_LAST);
    call.has_residual = true;
    tb_tensor_case test;
    tb_tensor_case_open(&test, *state, &call, 1);
    assert_success(clEnqueueWriteBuffer(test.device->queue, test.output.buffer, CL_TRUE, 0,
                                        test.residual.elements * sizeof(float), test.residual.host, 0, NULL,
                                        NULL));
    test.call.desc.conv.residual = test.output.buffer;
    assert_success(tb_tensor_case_run(&test, test.device->queue, 0, NULL, NULL));
    assert_int_equal(tb_tensor_case_check(&test), 0);
    tb_tensor_case_close(&test);
}

/* The first release's descriptor ends before beta, and whatever follows it is not read. */
static void an_old_descriptor_has_no_residual(void **state)
{
    tb_tensor_call call = small_conv(CLBLAS_CHANNELS_LAST);
    tb_tensor_case test;
    tb_tensor_case_open(&test, *state, &call, 1);
    clblas_conv_desc *desc = &test.call.desc.conv;
    desc->struct_size = offsetof(clblas_conv_desc, beta);
    memset(&desc->beta, 0x55, sizeof *desc - desc->struct_size);
    assert_success(tb_tensor_case_run(&test, test.device->queue, 0, NULL, NULL));
    assert_int_equal(tb_tensor_case_check(&test), 0);
    tb_tensor_case_close(&test);
}

static void no_channels_leave_the_bias(void **state)
{
    tb_tensor_call call = small_conv(CLBLAS_CHANNELS_LAST);
    call.conv.channels = 0;
    tb_assert_tensor_call(*state, &call);
    call.conv.batch = 0;
    tb_assert_tensor_call(*state, &call);
}

static void a_supplied_workspace_of_the_explained_size_serves(void **state)
{
    tb_tensor_call call = small_conv(CLBLAS_CHANNELS_FIRST);
    /* Without these families, this pass stores its columns on every device. */
    call.operation = CLBLAS_OP_CONV_BACKWARD_DATA;
    clblas_set_option("TUNEBLAS_DISABLE", DISABLED ",direct,dense_cpu,mma");
    size_t bytes = scratch_of(*state, call);
    assert_true(bytes >= 2 * 2 * 4 * 9 * 24 * sizeof(float));
    call.desc.conv.workspace_mode = CLBLAS_WORKSPACE_SUPPLIED;
    call.desc.conv.workspace = tb_test_buffer(*state, bytes, NULL);
    call.desc.conv.workspace_bytes = bytes;
    tb_assert_tensor_call(*state, &call);
    clReleaseMemObject(call.desc.conv.workspace);
    clblas_set_option("TUNEBLAS_DISABLE", DISABLED);
}

typedef struct {
    tb_tensor_case test;
    cl_command_queue queue;
    cl_event gate, done;
    clblas_status status;
} caller;

static void *call_after_gate(void *argument)
{
    caller *c = argument;
    c->status = tb_tensor_case_run(&c->test, c->queue, 1, &c->gate, &c->done);
    return NULL;
}

/* All their chunks pass through the same scratch. */
static void threads_share_an_out_of_order_queue(void **state)
{
    const tb_test_device *device = *state;
    cl_command_queue queue = tb_test_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!queue)
        skip_because("the device has no out-of-order queues");
    cl_event gate = clCreateUserEvent(device->context, NULL);
    caller callers[4];
    pthread_t threads[TB_COUNT(callers)];
    tb_tensor_call call = small_conv(CLBLAS_CHANNELS_LAST);
    limit(&call, 2000);
    for (size_t i = 0; i < TB_COUNT(callers); i++) {
        callers[i] = (caller){.queue = queue, .gate = gate};
        tb_tensor_case_open(&callers[i].test, device, &call, i);
    }
    for (size_t i = 0; i < TB_COUNT(callers); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_after_gate, &callers[i]), 0);
    for (size_t i = 0; i < TB_COUNT(callers); i++) {
        cl_int progress = CL_COMPLETE;
        pthread_join(threads[i], NULL);
        assert_success(callers[i].status);
        clGetEventInfo(callers[i].done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
        assert_true(progress > CL_RUNNING);
    }
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    for (size_t i = 0; i < TB_COUNT(callers); i++) {
        assert_success(clWaitForEvents(1, &callers[i].done));
        assert_int_equal(tb_tensor_case_check(&callers[i].test), 0);
        clReleaseEvent(callers[i].done);
        tb_tensor_case_close(&callers[i].test);
    }
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
}

#define assert_conv_refused(change, code, words)                                                             \
    do {                                                                                                     \
        clblas_conv_desc desc = test.call.desc.conv;                                                         \
        clblas_conv conv = test.call.conv;                                                                   \
        desc.conv = &conv;                                                                                   \
        change;                                                                                              \
        assert_refused(clblas_conv_forward(&desc, test.device->queue, 0, NULL, NULL), code, words);          \
    } while (0)

static void mistakes_are_named(void **state)
{
    tb_tensor_call call = small_conv(CLBLAS_CHANNELS_FIRST);
    tb_tensor_case test;
    tb_tensor_case_open(&test, *state, &call, 1);
    assert_conv_refused(desc.type = CLBLAS_C32, CLBLAS_INVALID_ARGUMENT, "must be real");
    assert_conv_refused(desc.activation = 9, CLBLAS_INVALID_ARGUMENT, "activation is 9");
    assert_conv_refused(desc.conv = NULL, CLBLAS_INVALID_ARGUMENT, "conv is NULL");
    assert_conv_refused(conv.columns_ld = 64, CLBLAS_INVALID_ARGUMENT, "strides for the columns");
    assert_conv_refused(desc.weights_offset = 1, CLBLAS_BUFFER_TOO_SMALL, "weights holds");
    assert_conv_refused(desc.bias_offset = 1, CLBLAS_BUFFER_TOO_SMALL, "bias holds");
    assert_conv_refused(desc.output = NULL, CL_INVALID_MEM_OBJECT, "output is NULL");
    assert_conv_refused(desc.image = desc.output, CLBLAS_OUTPUT_OVERLAPS, "output overlaps image");
    assert_conv_refused(desc.beta = 1, CLBLAS_INVALID_ARGUMENT, "give it as the residual");
    assert_conv_refused(desc.residual = desc.bias, CLBLAS_BUFFER_TOO_SMALL, "residual holds");
    assert_conv_refused((desc.residual = desc.output, desc.residual_offset = 1), CLBLAS_OUTPUT_OVERLAPS,
                        "output overlaps residual");
    assert_conv_refused(desc.filters = SIZE_MAX / 2, CLBLAS_SIZE_OVERFLOW, "weights");
    tb_tensor_case_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_geometry_in_any_scratch),
        cmocka_unit_test(other_types_and_activations),
        cmocka_unit_test(one_by_one_filters_need_no_scratch),
        cmocka_unit_test(the_residual_may_be_the_output),
        cmocka_unit_test(an_old_descriptor_has_no_residual),
        cmocka_unit_test(no_channels_leave_the_bias),
        cmocka_unit_test(a_supplied_workspace_of_the_explained_size_serves),
        cmocka_unit_test(threads_share_an_out_of_order_queue),
        cmocka_unit_test(mistakes_are_named),
    };
    clblas_set_option("TUNEBLAS_DISABLE", DISABLED);
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
