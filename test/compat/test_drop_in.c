/* The drop-in's C functions for GEMM and tensors, which CLBlast's own tests do not call. */
#include "core/elements.h"
#include "ops/gemm/gemm.h"
#include "test/support/c_complex.h"
#include "test/support/gemm_case.h"
#include "tuning/cli/shapes.h"

#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ELEMENTS = 96, A = 0, B, C };

#define COLUMNS CLBlastLayoutColMajor
#define ROWS CLBlastLayoutRowMajor
#define NO CLBlastTransposeNo
#define YES CLBlastTransposeYes
#define PLAIN COLUMNS, NO, NO

/* Three buffers of small whole numbers, and what the third should hold. */
typedef struct {
    tb_test_device *device;
    const tb_type *type;
    cl_mem buffers[3];
    double complex values[3][ELEMENTS];
} operands;

static operands open_operands(void **state, clblas_type code)
{
    operands o = {.device = *state, .type = tb_type_of(code)};
    for (int i = A; i <= C; i++) {
        double complex raw[ELEMENTS];
        for (int j = 0; j < ELEMENTS; j++) {
            o.values[i][j] = (j * (i + 2)) % 7 - 3 + (o.type->is_complex ? (j + i) % 5 - 2 : 0) * I;
            tb_put_c(o.type, raw, j, o.values[i][j]);
        }
        o.buffers[i] = tb_test_buffer(o.device, ELEMENTS * o.type->bytes, raw);
    }
    return o;
}

static void close_operands(operands *o)
{
    for (int i = A; i <= C; i++)
        clReleaseMemObject(o->buffers[i]);
}

static void assert_output(const operands *o)
{
    double complex raw[ELEMENTS];
    assert_success(clEnqueueReadBuffer(o->device->queue, o->buffers[C], CL_TRUE, 0, ELEMENTS * o->type->bytes,
                                       raw, 0, NULL, NULL));
    for (int j = 0; j < ELEMENTS; j++)
        if (tb_get_c(o->type, raw, j) != o->values[C][j])
            fail_msg("%s: element %d is wrong", o->type->name, j);
}

/* A column-major 3x2x4 product with leading dimensions 5, 6 and 7. */
static void expect_product(operands *o, double complex alpha, size_t a, size_t b, double complex beta,
                           size_t c)
{
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 2; j++) {
            double complex sum = 0, *out = &o->values[C][c + 7 * j + i];
            for (size_t l = 0; l < 4; l++)
                sum += o->values[A][a + 5 * l + i] * o->values[B][b + 6 * j + l];
            *out = alpha * sum + beta * *out;
        }
}

/* These two precisions are where scalars need converting. */
static void half_scalars_are_converted(void **state)
{
    operands o = open_operands(state, CLBLAS_F16);
    const cl_half two = 0x4000, minus_one = 0xbc00;
    cl_event event = NULL;
    assert_success(CLBlastHgemm(PLAIN, 3, 2, 4, two, o.buffers[A], 1, 5, o.buffers[B], 2, 6, minus_one,
                                o.buffers[C], 3, 7, &o.device->queue, &event));
    assert_success(clWaitForEvents(1, &event));
    clReleaseEvent(event);
    expect_product(&o, 2, 1, 2, -1, 3);
    assert_output(&o);
    close_operands(&o);
}

static void complex_gemm_in_every_form(void **state)
{
    operands o = open_operands(state, CLBLAS_C32);
    cl_mem a = o.buffers[A], b = o.buffers[B], c = o.buffers[C];
    cl_command_queue *queue = &o.device->queue;
    const cl_float2 s[] = {{{2, 1}}, {{0, -1}}, {{1, 3}}};
    assert_success(CLBlastCgemm(PLAIN, 3, 2, 4, s[0], a, 1, 5, b, 2, 6, s[1], c, 3, 7, queue, NULL));
    expect_product(&o, 2 + I, 1, 2, -I, 3);

    size_t bytes = SIZE_MAX;
    assert_success(CLBlastCGemmTempBufferSize(PLAIN, 3, 2, 4, 1, 5, 2, 6, 3, 7, queue, &bytes));
    cl_mem temp = tb_test_buffer(o.device, bytes ? bytes : 1, NULL);
    assert_success(
        CLBlastCgemmWithTempBuffer(PLAIN, 3, 2, 4, s[0], a, 1, 5, b, 2, 6, s[1], c, 3, 7, queue, NULL, temp));
    clReleaseMemObject(temp);
    expect_product(&o, 2 + I, 1, 2, -I, 3);

    assert_success(CLBlastCgemmStridedBatched(PLAIN, 3, 2, 4, s[0], a, 1, 5, 9, b, 2, 6, 0, s[1], c, 3, 7, 20,
                                              2, queue, NULL));
    expect_product(&o, 2 + I, 1, 2, -I, 3);
    expect_product(&o, 2 + I, 10, 2, -I, 23);

    assert_success(CLBlastCgemmBatched(PLAIN, 3, 2, 4, s, a, (size_t[]){8, 1}, 5, b, (size_t[]){2, 9}, 6,
                                       s + 1, c, (size_t[]){40, 3}, 7, 2, queue, NULL));
    expect_product(&o, 2 + I, 8, 2, -I, 40);
    expect_product(&o, -I, 1, 9, 1 + 3 * I, 3);
    assert_output(&o);
    close_operands(&o);
}

static void gemv_conjugates_with_any_increments(void **state)
{
    static const struct {
        CLBlastLayout layout;
        size_t x_inc, y_inc;
    } cases[] = {{COLUMNS, 1, 1}, {COLUMNS, 1, 3}, {COLUMNS, 2, 3}, {ROWS, 2, 3}};
    operands o = open_operands(state, CLBLAS_C32);
    for (size_t t = 0; t < TB_COUNT(cases); t++) {
        size_t x_inc = cases[t].x_inc, y_inc = cases[t].y_inc;
        assert_success(CLBlastCgemv(cases[t].layout, CLBlastTransposeConjugate, 4, 3, (cl_float2){{2, 1}},
                                    o.buffers[A], 1, 5, o.buffers[B], 2, x_inc, (cl_float2){{0, 1}},
                                    o.buffers[C], 3, y_inc, &o.device->queue, NULL));
        for (size_t j = 0; j < 3; j++) {
            double complex sum = 0, *y = &o.values[C][3 + j * y_inc];
            for (size_t i = 0; i < 4; i++)
                sum += conj(o.values[A][1 + (cases[t].layout == ROWS ? 5 * i + j : 5 * j + i)]) *
                       o.values[B][2 + i * x_inc];
            *y = (2 + I) * sum + I * *y;
        }
        assert_output(&o);
    }
    close_operands(&o);
}

static void omatcopy_scales_the_conjugate(void **state)
{
    operands o = open_operands(state, CLBLAS_C32);
    assert_success(CLBlastComatcopy(ROWS, CLBlastTransposeConjugate, 2, 3, (cl_float2){{2, 1}}, o.buffers[A],
                                    1, 5, o.buffers[C], 3, 4, &o.device->queue, NULL));
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; j < 3; j++)
            o.values[C][3 + 4 * j + i] = (2 + I) * conj(o.values[A][1 + 5 * i + j]);
    assert_output(&o);
    close_operands(&o);
}

/* One row of 5 under a flipped filter of 2, with dilation 2: tap t at output p meets element p + 2 (1 - t).
 */
#define ONE_ROW CLBlastKernelModeConvolution, 1, 1, 5, 1, 2, 0, 0, 1, 1, 1, 2

static void convolutions_flip_and_col2im_adds(void **state)
{
    operands o = open_operands(state, CLBLAS_F32);
    cl_mem a = o.buffers[A], c = o.buffers[C];
    cl_command_queue *queue = &o.device->queue;
    assert_success(CLBlastSim2col(ONE_ROW, a, 1, c, 2, queue, NULL));
    assert_success(CLBlastScol2im(ONE_ROW, a, 1, c, 20, queue, NULL));
    assert_success(CLBlastSconvgemm(ONE_ROW, 1, 1, a, 1, o.buffers[B], 3, c, 40, queue, NULL));
    for (size_t p = 0; p < 3; p++) {
        o.values[C][40 + p] = 0;
        for (size_t t = 0; t < 2; t++) {
            size_t met = p + 2 * (1 - t);
            o.values[C][2 + 3 * t + p] = o.values[A][1 + met];
            o.values[C][20 + met] += o.values[A][1 + 3 * t + p];
            o.values[C][40 + p] += o.values[A][1 + met] * o.values[B][3 + t];
        }
    }
    assert_output(&o);
    close_operands(&o);
}

#define GEMM(m, a, a_offset, lda, b, b_offset, ldb, c, c_offset, ldc)                                        \
    CLBlastSgemm(PLAIN, m, 2, 4, 1, a, a_offset, lda, b, b_offset, ldb, 0, c, c_offset, ldc, queue, NULL)
#define STRIDED(stride, batch)                                                                               \
    CLBlastSgemmStridedBatched(PLAIN, 3, 2, 4, 1, a, 0, 3, 0, b, 0, 4, 0, 0, c, 0, 3, stride, batch, queue,  \
                               NULL)
#define GEMV(x, x_inc, y, y_inc)                                                                             \
    CLBlastSgemv(ROWS, YES, 2, 3, 1, a, 0, 3, x, 0, x_inc, 0, y, 0, y_inc, queue, NULL)

static void refusals_have_clblasts_codes(void **state)
{
    operands o = open_operands(state, CLBLAS_F32);
    cl_mem a = o.buffers[A], b = o.buffers[B], c = o.buffers[C];
    cl_command_queue *queue = &o.device->queue;
    const CLBlastStatusCode pairs[][2] = {
        {GEMM(0, NULL, 0, 0, b, 0, 4, c, 0, 3), CLBlastInvalidLeadDimA},
        {GEMM(3, NULL, 0, 2, b, 0, 4, c, 0, 3), CLBlastInvalidLeadDimA},
        {GEMM(3, NULL, 0, 3, b, 0, 3, c, 0, 3), CLBlastInvalidMatrixA},
        {GEMM(3, a, ELEMENTS - 11, 3, b, 0, 3, c, 0, 3), CLBlastInsufficientMemoryA},
        {GEMM(3, a, ELEMENTS - 12, 3, b, 0, 3, c, 0, 2), CLBlastInvalidLeadDimB},
        {GEMM(3, a, 0, 3, NULL, 0, 4, c, 0, 2), CLBlastInvalidMatrixB},
        {GEMM(3, a, 0, 3, b, SIZE_MAX, 4, c, 0, 2), CLBlastInsufficientMemoryB},
        {GEMM(3, a, 0, 3, b, 0, 4, c, 0, 2), CLBlastInvalidLeadDimC},
        {GEMM(3, a, 0, 3, b, 0, 4, NULL, 0, 3), CLBlastInvalidMatrixC},
        {GEMM(3, a, 0, 3, b, 0, 4, c, 0, SIZE_MAX), CLBlastInsufficientMemoryC},
        {GEMM(3, c, 0, 3, b, 0, 4, c, 0, 3), CLBlastInvalidValue},
        {CLBlastSgemm(PLAIN, 3, 2, 4, 1, a, 0, 3, b, 0, 4, 0, c, 0, 3, NULL, NULL),
         CLBlastInvalidCommandQueue},
        {STRIDED(6, 0), CLBlastInvalidBatchCount},
        {STRIDED(0, 2), CLBlastInvalidDimension},
        {STRIDED(6, 17), CLBlastInsufficientMemoryC},
        {CLBlastSgemmBatched(PLAIN, 3, 2, 4, (float[]){1, 1}, a, (size_t[]){0, 0}, 3, b,
                             (size_t[]){ELEMENTS, 0}, 4, (float[]){0, 0}, c, (size_t[]){0, 6}, 3, 2, queue,
                             NULL),
         CLBlastInsufficientMemoryB},
        {GEMV(b, 0, c, 0), CLBlastInvalidIncrementX},
        {GEMV(NULL, 1, c, 0), CLBlastInvalidVectorX},
        {GEMV(b, ELEMENTS, c, 0), CLBlastInsufficientMemoryX},
        {GEMV(b, ELEMENTS - 1, c, 0), CLBlastInvalidIncrementY},
        {GEMV(b, 1, NULL, 1), CLBlastInvalidVectorY},
        {GEMV(b, 1, c, ELEMENTS / 2), CLBlastInsufficientMemoryY},
        {CLBlastSomatcopy(COLUMNS, YES, 2, 3, 1, a, 0, 2, c, 0, 2, queue, NULL), CLBlastInvalidLeadDimB},
        {CLBlastSim2col(CLBlastKernelModeConvolution, 1, 1, 5, 1, 2, 0, 0, 0, 1, 1, 2, a, 0, c, 0, queue,
                        NULL),
         CLBlastInvalidDimension},
        {CLBlastSim2col(ONE_ROW, a, 0, c, ELEMENTS - 5, queue, NULL), CLBlastInsufficientMemoryB},
        {CLBlastScol2im(ONE_ROW, a, 0, c, ELEMENTS - 4, queue, NULL), CLBlastInsufficientMemoryA},
        {CLBlastSconvgemm(ONE_ROW, 1, 0, a, 0, b, 0, c, 0, queue, NULL), CLBlastInvalidBatchCount},
        {CLBlastSconvgemm(ONE_ROW, 11, 3, a, 0, b, 0, c, 0, queue, NULL), CLBlastInsufficientMemoryC},
    };
    for (size_t i = 0; i < TB_COUNT(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            fail_msg("call %zu gave %d, not %d", i, pairs[i][0], pairs[i][1]);
    assert_output(&o);
    close_operands(&o);
}

static cl_uint references(cl_context context)
{
    cl_uint count = 0;
    assert_success(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void clear_cache_releases_the_context(void **state)
{
    tb_test_device_renew(*state);
    operands o = open_operands(state, CLBLAS_F32);
    cl_context context = o.device->context;
    cl_command_queue *queue = &o.device->queue;
    cl_uint before = references(context);
    assert_success(GEMM(3, o.buffers[A], 0, 5, o.buffers[B], 0, 6, o.buffers[C], 0, 7));
    expect_product(&o, 1, 0, 0, 0, 0);
    assert_output(&o);
    if (references(context) == before)
        skip_because("this driver does not count a program as a reference to its context");
    assert_success(CLBlastClearCache());
    for (int i = 0; i < 5000 && references(context) != before;
         i++) /* a driver frees events in its own time */
        usleep(1000);
    assert_int_equal(references(context), before);
    close_operands(&o);
}

/* The product is large enough for a GPU with fast fp16 to take up the permission. */
static void the_math_option_permits_splitting(void **state)
{
    enum { SIDE = 768 };
    tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, SIDE, SIDE, SIDE);
    desc.math = CLBLAS_MATH_SPLIT; /* for the bound */
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &desc, TB_DATA_DECIMALS, 1);
    char path[256];
    snprintf(path, sizeof path, "%s/calls-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_int_equal(close(mkstemp(path)), 0);
    assert_success(clblas_set_option("TUNEBLAS_RECORD", path));
    assert_success(clblas_set_option("TUNEBLAS_MATH", "split"));
    assert_success(CLBlastSgemm(PLAIN, SIDE, SIDE, SIDE, 1, test.desc.a.buffer, 0, SIDE, test.desc.b.buffer,
                                0, SIDE, 0, test.desc.c.buffer, 0, SIDE, &device->queue, NULL));
    assert_success(clblas_set_option("TUNEBLAS_MATH", NULL));
    assert_success(clblas_set_option("TUNEBLAS_RECORD", NULL));
    assert_int_equal(tb_gemm_case_check(&test), 0);
    tb_problem base;
    tb_problem_init(&base, &tb_gemm_op);
    tb_shapes recorded;
    assert_success(tb_shapes_read(path, &base, &recorded));
    assert_true(recorded.count > 0 && recorded.items[0].problem.field[TB_GEMM_SPLIT_FP32]);
    tb_shapes_close(&recorded);
    unlink(path);
    tb_gemm_case_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_scalars_are_converted),
        cmocka_unit_test(complex_gemm_in_every_form),
        cmocka_unit_test(gemv_conjugates_with_any_increments),
        cmocka_unit_test(omatcopy_scales_the_conjugate),
        cmocka_unit_test(convolutions_flip_and_col2im_adds),
        cmocka_unit_test(the_math_option_permits_splitting),
        cmocka_unit_test(refusals_have_clblasts_codes),
        cmocka_unit_test(clear_cache_releases_the_context),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
