/* The public im2col, col2im and permute routines: their rules and their refusals. */
#include "core/elements.h"
#include "test/support/c_complex.h"
#include "test/support/tensor_draw.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static clblas_conv plain_conv(void)
{
    return (clblas_conv){
        sizeof(clblas_conv), CLBLAS_CHANNELS_FIRST, 2, 1, 1, 1, {3, 3}, {2, 2}, {1, 1}, {1, 1}, .flip = 0};
}

static void read_into(const tb_test_device *device, cl_mem buffer, size_t offset, size_t bytes, void *to)
{
    assert_success(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, offset, bytes, to, 0, NULL, NULL));
}

static void assert_holds(const tb_test_device *device, cl_mem buffer, const float *expected, size_t count)
{
    float found[32];
    read_into(device, buffer, 0, count * sizeof *found, found);
    for (size_t i = 0; i < count; i++)
        assert_true(found[i] == expected[i]);
}

/* The struct is also given at the size of its first release, which ends before `flip`. */
static void a_worked_example(void **state)
{
    const tb_test_device *device = *state;
    clblas_conv conv = plain_conv();
    cl_mem image = tb_test_buffer(device, sizeof(float[9]), (float[]){1, 2, 3, 4, 5, 6, 7, 8, 9});
    cl_mem columns = tb_test_buffer(device, sizeof(float[16]), NULL);
    conv.flip = 1;
    assert_success(clblas_im2col(CLBLAS_F32, &conv, image, 0, columns, 0, device->queue, 0, NULL, NULL));
    assert_holds(device, columns, (float[]){5, 6, 8, 9, 4, 5, 7, 8, 2, 3, 5, 6, 1, 2, 4, 5}, 16);
    conv.struct_size = offsetof(clblas_conv, flip);
    assert_success(clblas_im2col(CLBLAS_F32, &conv, image, 0, columns, 0, device->queue, 0, NULL, NULL));
    assert_holds(device, columns, (float[]){1, 2, 4, 5, 2, 3, 5, 6, 4, 5, 7, 8, 5, 6, 8, 9}, 16);
    assert_success(clblas_col2im(CLBLAS_F32, &conv, columns, 0, -1, image, 0, device->queue, 0, NULL, NULL));
    assert_holds(device, image, (float[]){0, 2, 0, 4, 15, 6, 0, 8, 0}, 9);
    clReleaseMemObject(image);
    clReleaseMemObject(columns);
}

static void sizes_are_told(void **state)
{
    (void)state;
    clblas_conv conv = {
        sizeof conv, CLBLAS_CHANNELS_LAST, 2, 2, 1, 3, {224, 100}, {7, 3}, {2, 1}, {1, 2}, {3, 0}, {3, 1},
        .flip = 0};
    clblas_conv_sizes sizes = {.struct_size = sizeof sizes};
    assert_success(clblas_conv_measure(&conv, &sizes));
    assert_memory_equal(sizes.output, ((size_t[]){112, 97, 1}), sizeof sizes.output);
    assert_int_equal(sizes.image_elements, 2 * 224 * 100 * 3);
    assert_int_equal(sizes.columns_elements, 2 * 112 * 97 * 63);
    conv.columns_ld = 64;
    assert_success(clblas_conv_measure(&conv, &sizes));
    assert_int_equal(sizes.columns_elements, 2 * 112 * 97 * 64 - 1);
    assert_refused(clblas_conv_measure(&conv, NULL), CLBLAS_INVALID_ARGUMENT, "sizes is NULL");
}

/* The inner product of the writer's output and the reader's input, over the elements that the writer has
 * written. */
static double inner_product(const tb_tensor_case *writer, const tb_tensor_case *reader)
{
    double sum = 0;
    for (size_t i = 0; i < reader->input.elements; i++) {
        double written = creal(tb_get_c(writer->type, writer->result, i));
        sum += isnan(written) ? 0 : written * creal(tb_get_c(reader->type, reader->input.host, i));
    }
    return sum;
}

/* <im2col(x), y> = <x, col2im(y)>, exactly, on whole numbers. */
static void col2im_is_the_adjoint(void **state)
{
    const tb_test_device *device = *state;
    tb_random random = {tb_test_setting("TEST_SEED", 1)};
    for (size_t i = 0; i < 40; i++) {
        tb_tensor_variant kind = {CLBLAS_OP_COL2IM, CLBLAS_F32,
                                  i % 2 ? CLBLAS_CHANNELS_FIRST : CLBLAS_CHANNELS_LAST, 1, .elements = 5000};
        tb_tensor_call call;
        tb_tensor_case forward, adjoint;
        tb_draw_tensor_call(&random, &kind, &call);
        call.desc.im2col =
            (clblas_im2col_desc){sizeof call.desc.im2col, CLBLAS_F32, .image_offset = 1, .columns_offset = 3};
        tb_tensor_case_open(&adjoint, device, &call, i);
        call.operation = CLBLAS_OP_IM2COL;
        tb_tensor_case_open(&forward, device, &call, i);
        for (size_t j = 0; j < forward.input.elements; j++)
            ((float *)forward.input.host)[j] = (float)tb_random_below(&random, 9) - 4;
        assert_success(clEnqueueWriteBuffer(device->queue, forward.input.buffer, CL_TRUE, 0,
                                            forward.input.elements * sizeof(float), forward.input.host, 0,
                                            NULL, NULL));
        for (tb_tensor_case *test = &forward; test; test = test == &forward ? &adjoint : NULL) {
            assert_success(tb_tensor_case_run(test, device->queue, 0, NULL, NULL));
            read_into(device, test->output.buffer, 0, test->output.elements * sizeof(float), test->result);
        }
        assert_true(inner_product(&forward, &adjoint) == inner_product(&adjoint, &forward));
        tb_tensor_case_close(&forward);
        tb_tensor_case_close(&adjoint);
    }
}

#define assert_im2col_refused(change, code, words)                                                           \
    do {                                                                                                     \
        clblas_conv conv = plain_conv();                                                                     \
        cl_mem columns = buffers[1];                                                                         \
        change;                                                                                              \
        assert_refused(                                                                                      \
            clblas_im2col(CLBLAS_F32, &conv, buffers[0], 0, columns, 0, device->queue, 0, NULL, NULL), code, \
            words);                                                                                          \
    } while (0)

static void impossible_geometry_is_named(void **state)
{
    const tb_test_device *device = *state;
    cl_mem buffers[] = {tb_test_buffer(device, 400, NULL), tb_test_buffer(device, 400, NULL)};
    assert_im2col_refused(conv.struct_size = 0, CLBLAS_INVALID_ARGUMENT, "conv->struct_size is 0");
    assert_im2col_refused(conv.layout = 0, CLBLAS_INVALID_ARGUMENT, "layout is 0");
    assert_im2col_refused(conv.rank = 4, CLBLAS_INVALID_ARGUMENT, "rank is 4");
    assert_im2col_refused(conv.groups = 0, CLBLAS_INVALID_ARGUMENT, "groups is 0");
    assert_im2col_refused(conv.stride[1] = 0, CLBLAS_INVALID_ARGUMENT, "stride[1] is 0");
    assert_im2col_refused(conv.dilation[0] = 0, CLBLAS_INVALID_ARGUMENT, "dilation[0] is 0");
    assert_im2col_refused(conv.filter[0] = 0, CLBLAS_INVALID_ARGUMENT, "filter[0] is 0");
    assert_im2col_refused(conv.filter[1] = 4, CLBLAS_INVALID_ARGUMENT, "filter[1] is 4");
    assert_im2col_refused(conv.dilation[1] = 3, CLBLAS_INVALID_ARGUMENT, "covers 4");
    assert_im2col_refused(conv.dilation[1] = SIZE_MAX, CLBLAS_SIZE_OVERFLOW, "filter[1] overflows");
    assert_im2col_refused(conv.pad_after[0] = SIZE_MAX, CLBLAS_SIZE_OVERFLOW, "input[0] overflows");
    assert_im2col_refused(conv.batch = conv.channels = (size_t)1 << 32, CLBLAS_SIZE_OVERFLOW, "overflows");
    assert_im2col_refused(conv.columns_ld = 3, CLBLAS_INVALID_LEADING_DIMENSION, "columns_ld is 3");
    assert_im2col_refused(conv.batch = 7, CLBLAS_BUFFER_TOO_SMALL, "columns holds 100");
    assert_im2col_refused((conv.batch = 2, conv.columns_batch_stride = 15), CLBLAS_OUTPUT_OVERLAPS, "itself");
    assert_im2col_refused(columns = buffers[0], CLBLAS_OUTPUT_OVERLAPS, "columns overlaps image");
    assert_im2col_refused(columns = NULL, CL_INVALID_MEM_OBJECT, "columns is NULL");
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
}

static void assert_completes(cl_event event)
{
    assert_success(clWaitForEvents(1, &event));
    clReleaseEvent(event);
}

static void empty_calls_give_an_event(void **state)
{
    cl_command_queue queue = ((tb_test_device *)*state)->queue;
    clblas_conv conv = plain_conv();
    cl_event event;
    conv.batch = 0;
    assert_success(clblas_im2col(CLBLAS_F32, &conv, NULL, 0, NULL, 0, queue, 0, NULL, &event));
    assert_completes(event);
    assert_success(clblas_col2im(CLBLAS_F32, &conv, NULL, 0, 0, NULL, 0, queue, 0, NULL, &event));
    assert_completes(event);
    const size_t lengths[] = {3, 0}, strides[] = {0, 0};
    assert_success(clblas_permute_scale(CLBLAS_F32, 2, lengths, 1, NULL, 0, strides, NULL, 0, strides, queue,
                                        0, NULL, &event));
    assert_completes(event);
}

static clblas_permute_desc matrix_in(cl_mem buffer, size_t rows, size_t columns)
{
    return (clblas_permute_desc){sizeof(clblas_permute_desc),
                                 CLBLAS_F32,
                                 .rank = 2,
                                 {rows, columns},
                                 {columns, 1},
                                 {columns, 1},
                                 {1},
                                 .x = buffer,
                                 .y = buffer};
}

static void scaling_works_in_place_and_alpha_zero_reads_nothing(void **state)
{
    const tb_test_device *device = *state;
    cl_mem buffer = tb_test_buffer(device, sizeof(float[6]), (float[]){1, 2, 3, 4, 5, NAN});
    clblas_permute_desc desc = matrix_in(buffer, 1, 5);
    assert_success(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL));
    desc.alpha[0] = 3;
    assert_success(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL));
    assert_holds(device, buffer, (float[]){3, 6, 9, 12, 15}, 5);
    assert_success(clblas_permute_scale(CLBLAS_F32, 1, (size_t[]){3}, 0, NULL, 0, NULL, buffer, 1,
                                        (size_t[]){2}, device->queue, 0, NULL, NULL));
    assert_holds(device, buffer, (float[]){3, 0, 9, 0, 15, 0}, 6);
    clReleaseMemObject(buffer);
}

static void conjugation_keeps_infinities(void **state)
{
    const tb_test_device *device = *state;
    cl_mem buffer = tb_test_buffer(device, sizeof(float[4]), (float[]){1, INFINITY, INFINITY, 2});
    clblas_permute_desc desc = matrix_in(buffer, 1, 2);
    desc.type = CLBLAS_C32;
    desc.conjugate = CL_TRUE;
    assert_success(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL));
    assert_holds(device, buffer, (float[]){1, -INFINITY, INFINITY, -2}, 4);
    clReleaseMemObject(buffer);
}

static bool marks_twice(const clblas_permute_desc *desc)
{
    bool is_taken[256] = {false}, twice = false, is_same = true;
    size_t rows = desc->lengths[0], count = rows * desc->lengths[1];
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++) {
            size_t x = desc->x_offset + i % rows * desc->x_strides[0] + i / rows * desc->x_strides[1];
            size_t y = desc->y_offset + i % rows * desc->y_strides[0] + i / rows * desc->y_strides[1];
            is_same = is_same && x == y;
            twice = twice || (pass == 0 ? is_taken[y] : is_taken[x] && !is_same);
            is_taken[y] = true;
        }
    return twice;
}

/* Small random layouts in one buffer interleave in every way. */
static void exactly_the_overlaps_are_refused(void **state)
{
    const tb_test_device *device = *state;
    cl_mem buffer = tb_test_buffer(device, sizeof(float[256]), NULL);
    tb_random random = {1};
    size_t refused = 0;
    for (size_t i = 0; i < 2000; i++) {
        clblas_permute_desc desc = matrix_in(buffer, 1 + tb_random_below(&random, 3), 3);
        size_t *drawn[] = {&desc.x_offset,     &desc.y_offset, desc.x_strides,
                           desc.x_strides + 1, desc.y_strides, desc.y_strides + 1};
        for (size_t j = 0; j < TB_COUNT(drawn); j++)
            *drawn[j] = tb_random_below(&random, 13);
        clblas_status status = clblas_permute_ex(&desc, device->queue, 0, NULL, NULL);
        assert_int_equal(status, marks_twice(&desc) ? CLBLAS_OUTPUT_OVERLAPS : CLBLAS_SUCCESS);
        refused += status != CLBLAS_SUCCESS;
    }
    assert_in_range(refused, 200, 1800);
    clReleaseMemObject(buffer);
}

static void permute_mistakes_are_named(void **state)
{
    const tb_test_device *device = *state;
    cl_mem buffer = tb_test_buffer(device, 1 << 16, NULL);
    cl_mem part =
        clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){4096, 4096}, NULL);
    clblas_permute_desc desc = matrix_in(buffer, 33, 32);
    desc.y = part;
    assert_refused(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL), CLBLAS_BUFFER_TOO_SMALL,
                   "y holds 1024");
    desc.lengths[0] = 32;
    desc.x_offset = 1;
    assert_refused(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL), CLBLAS_OUTPUT_OVERLAPS,
                   "y overlaps x");
    desc.x_strides[0] = SIZE_MAX / 4;
    assert_refused(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL), CLBLAS_SIZE_OVERFLOW,
                   "x, at offset 1");
    desc.alpha[1] = 1;
    assert_refused(clblas_permute_ex(&desc, device->queue, 0, NULL, NULL), CLBLAS_INVALID_ARGUMENT,
                   "imaginary");
    const size_t ones[9] = {1};
    assert_refused(clblas_permute_scale(CLBLAS_F32, 9, ones, 1, buffer, 0, ones, part, 0, ones, device->queue,
                                        0, NULL, NULL),
                   CLBLAS_INVALID_ARGUMENT, "rank is 9");
    assert_refused(clblas_permute_scale(CLBLAS_F32, 1, NULL, 1, buffer, 0, ones, part, 0, ones, device->queue,
                                        0, NULL, NULL),
                   CLBLAS_INVALID_ARGUMENT, "lengths is NULL");
    clReleaseMemObject(part);
    clReleaseMemObject(buffer);
}

/* Columns of 2^31 elements and more, from a long signal; then a transposition of their two ends. */
static void outputs_past_two_to_the_31(void **state)
{
    enum { TAPS = 2050, OUTPUTS = 1 << 20, LENGTH = OUTPUTS + TAPS - 1 };
    const tb_test_device *device = *state;
    const size_t count = (size_t)TAPS * OUTPUTS;
    if (device->target.device.max_alloc_bytes < 2 * count ||
        (tb_device_is_cpu(&device->target.device) && !tb_test_setting("TEST_HUGE", 0)))
        skip_because("it needs a buffer of 4 GiB, and on a CPU TEST_HUGE=1");
    uint16_t *signal = tb_allocate(LENGTH, 2), *line = tb_allocate(OUTPUTS, 4);
    for (size_t i = 0; i < LENGTH; i++)
        signal[i] = (uint16_t)(i % 65521);
    clblas_conv conv = {sizeof conv, CLBLAS_CHANNELS_FIRST, 1, 1, 1, 1, {LENGTH}, {TAPS}, {1}, {1},
                        .flip = 0};
    cl_mem image = tb_test_buffer(device, 2 * LENGTH, signal),
           columns = tb_test_buffer(device, 2 * count, NULL),
           ends = tb_test_buffer(device, 4 * OUTPUTS, NULL);
    assert_success(clblas_im2col(CLBLAS_F16, &conv, image, 0, columns, 0, device->queue, 0, NULL, NULL));
    for (size_t tap = 1; tap < TAPS; tap += 512) {
        read_into(device, columns, 2 * tap * OUTPUTS, 2 * OUTPUTS, line);
        assert_memory_equal(line, signal + tap, 2 * OUTPUTS);
    }
    assert_success(clblas_permute_scale(CLBLAS_F16, 2, (size_t[]){2, OUTPUTS}, 1, columns, 0,
                                        (size_t[]){count - OUTPUTS, 1}, ends, 0, (size_t[]){1, 2},
                                        device->queue, 0, NULL, NULL));
    read_into(device, ends, 0, 4 * OUTPUTS, line);
    for (size_t i = 0; i < 2 * OUTPUTS; i++)
        assert_int_equal(line[i], signal[i / 2 + i % 2 * (TAPS - 1)]);
    clReleaseMemObject(image);
    clReleaseMemObject(columns);
    clReleaseMemObject(ends);
    free(signal);
    free(line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worked_example),
        cmocka_unit_test(sizes_are_told),
        cmocka_unit_test(col2im_is_the_adjoint),
        cmocka_unit_test(impossible_geometry_is_named),
        cmocka_unit_test(empty_calls_give_an_event),
        cmocka_unit_test(scaling_works_in_place_and_alpha_zero_reads_nothing),
        cmocka_unit_test(conjugation_keeps_infinities),
        cmocka_unit_test(exactly_the_overlaps_are_refused),
        cmocka_unit_test(permute_mistakes_are_named),
        cmocka_unit_test(outputs_past_two_to_the_31),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
