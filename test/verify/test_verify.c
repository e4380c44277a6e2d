/* Verifying passes right results of every operation, and finds any one wrong element or trampled guard. */
#include "api/entry.h"
#include "base/random.h"
#include "test/support/c_complex.h"
#include "test/support/device.h"
#include "tuning/util/memory.h"
#include "verify/blas_operands.h"
#include "verify/compare.h"
#include "verify/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    uint64_t value;
} setting;

static tb_problem problem_of(const tb_op *op, const setting *settings)
{
    tb_problem problem;
    tb_problem_init(&problem, op);
    for (; settings && settings->name; settings++)
        problem.field[tb_op_field(op, settings->name)] = settings->value;
    assert_success(tb_problem_complete(&problem));
    return problem;
}

static void assert_device_and_host_fill_alike(const tb_test_case *test, cl_command_queue queue)
{
    for (const tb_test_operand *o = test->operands; o < test->operands + test->operand_count; o++) {
        size_t bytes = tb_test_operand_bytes(o);
        char *contents = tb_allocate(2, bytes);
        assert_success(tb_test_read(o, queue, 0, o->pattern.total, contents));
        tb_test_expand(o, contents + bytes);
        assert_memory_equal(contents, contents + bytes, bytes);
        free(contents);
    }
}

static void write_element(const tb_test_operand *output, cl_command_queue queue, uint64_t position,
                          const void *element)
{
    size_t bytes = output->tensor.type->bytes;
    assert_success(clEnqueueWriteBuffer(queue, output->tensor.buffer, CL_TRUE, position * bytes, bytes,
                                        element, 0, NULL, NULL));
}

/* Spoils the elements around both ends of the output, and some others, one at a time. */
static void assert_each_change_is_found(const tb_test_case *test, const tb_test_operand *output,
                                        tb_queue_state *queue_state)
{
    const tb_type *type = output->tensor.type;
    uint64_t first = output->tensor.offset, span = tb_tensor_span(&output->tensor);
    tb_random random = {span};
    for (uint64_t i = 0; i < 12; i++) {
        uint64_t position = i < 2   ? first - i
                            : i < 4 ? first + span + 2 - i
                                    : first + tb_random_below(&random, span);
        double complex old, spoilt;
        assert_success(tb_test_read(output, queue_state->queue, position, 1, &old));
        tb_put_c(type, &spoilt, 0, 1.25 * tb_get_c(type, &old, 0) + 0.25);
        write_element(output, queue_state->queue, position, &spoilt);
        bool is_guard = tb_pattern_stretch(&output->pattern, position, position + 1).is_guard;
        assert_refused(tb_test_check(test, queue_state), TB_WRONG_RESULT,
                       is_guard ? "outside its output" : ", not ");
        write_element(output, queue_state->queue, position, &old);
    }
}

static void try_problem(const tb_test_device *device, const tb_problem *problem,
                        const tb_test_options *options)
{
    tb_queue_state *queue_state;
    tb_test_case test;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    assert_success(tb_test_load(&test, problem, options, queue_state));
    assert_int_equal(test.compared_elements, test.output_elements);
    assert_device_and_host_fill_alike(&test, device->queue);
    assert_refused(tb_test_check(&test, queue_state), TB_WRONG_RESULT, "element");
    assert_success(tb_enqueue(problem->op, test.desc, device->queue, &(tb_events){0}));
    assert_success(tb_test_check(&test, queue_state));
    for (size_t i = 0; i < test.operand_count; i++)
        if (test.operands[i].tensor.access & TB_WRITTEN)
            assert_each_change_is_found(&test, &test.operands[i], queue_state);
    tb_test_close(&test);
    tb_queue_state_close(queue_state);
}

static const tb_test_options padded = {
    .alpha = {0.75, -0.5}, .beta = {-1.25, 0.5}, .is_padded = true, .flips = true};

static void every_operation_is_verified(void **state)
{
    for (size_t i = 0; i < tb_op_count; i++) {
        tb_problem problem = problem_of(tb_ops[i], NULL);
        tb_ops[i]->verifier->shrink(&problem, TB_SHRINK_RAGGED);
        try_problem(*state, &problem, &padded);
    }
}

static void blocks_and_scales_are_verified(void **state)
{
    static const setting blocks[] = {{"m", 3}, {"n", 40}, {"k", 66048}, {"b_type", CLBLAS_Q8_0}, {0}};
    static const setting scaled[] = {{"m", 50},
                                     {"n", 40},
                                     {"k", 70},
                                     {"batch", 4},
                                     {"listed", 1},
                                     {"a_type", CLBLAS_I8},
                                     {"b_type", CLBLAS_I8},
                                     {"a_scales", 2},
                                     {"b_scales", 1},
                                     {0}};
    const tb_problem problems[] = {problem_of(&tb_gemm_op, blocks), problem_of(&tb_gemm_op, scaled)};
    for (size_t i = 0; i < TB_COUNT(problems); i++)
        try_problem(*state, &problems[i], &padded);
}

static void an_int32_output_may_not_be_off_by_one(void **state)
{
    (void)state;
    static const setting exact[] = {
        {"m", 5}, {"n", 4}, {"k", 9000}, {"a_type", CLBLAS_I8}, {"b_type", CLBLAS_I8}, {"int32_out", 1}, {0}};
    const tb_problem problem = problem_of(&tb_gemm_op, exact);
    tb_test_case test;
    assert_success(tb_test_open(&test, &problem, &padded));
    assert_success(tb_test_compute(&test));
    const tb_test_operand *c = &test.operands[2];
    for (uint64_t row = 0, at = c->tensor.offset; row < 5; row++, at++)
        for (int32_t error = -1; error <= 1; error++) {
            int32_t found = (int32_t)c->expected[row].value.re + error;
            assert_int_equal(tb_test_compare(c, &found, at, at + 1),
                             error ? TB_WRONG_RESULT : CLBLAS_SUCCESS);
        }
    tb_test_close(&test);
}

static void outputs_that_repeat_between_margins_are_verified(void **state)
{
    static const setting layer[] = {{"n", 4},     {"c", 6},        {"h", 61},         {"w", 47}, {"pad_h", 3},
                                    {"pad_w", 2}, {"stride_h", 2}, {"dilation_w", 2}, {"r", 4},  {0}};
    const tb_op *ops[] = {&tb_im2col_op, &tb_col2im_op, &tb_conv_op};
    for (size_t i = 0; i < TB_COUNT(ops); i++) {
        tb_problem problem = problem_of(ops[i], layer);
        try_problem(*state, &problem, &padded);
    }
}

static void sums_longer_than_the_period_are_verified(void **state)
{
    tb_problem problem =
        problem_of(&tb_gemm_op, (setting[]){{"m", 2}, {"n", 3}, {"k", 140000}, {"precision", 64}, {0}});
    if (!((tb_test_device *)*state)->target.device.fp64)
        skip_because("the device has no double precision");
    try_problem(*state, &problem, &TB_PLAIN_OPTIONS);
}

static void a_listed_complex_batch_with_a_bias_is_verified(void **state)
{
    tb_problem problem = problem_of(&tb_gemm_op, (setting[]){{"m", 40},
                                                             {"n", 41},
                                                             {"k", 9},
                                                             {"batch", 5},
                                                             {"listed", 1},
                                                             {"bias", 2},
                                                             {"trans_a", 2},
                                                             {"precision", CLBLAS_C32},
                                                             {0}});
    try_problem(*state, &problem, &padded);
}

/* Where BLAS stores an element. */
static uint64_t place_of(const tb_test_matrix *m, uint64_t i, uint64_t j)
{
    if (m->storage == TB_STORAGE_PACKED)
        return m->upper ? i + j * (j + 1) / 2 : i + j * (2 * m->rows - j - 1) / 2;
    return j * m->ld + (m->storage == TB_STORAGE_BAND ? m->upper + i - j : i);
}

static tb_test_matrix matrix;
static uint64_t matrix_stride;

static clblas_status set_up_matrix(tb_test_case *test)
{
    static cl_mem unused;
    tb_test_operand *a = tb_test_add(test, "a", tb_problem_type(&test->problem), TB_READ, 4, &unused);
    matrix_stride = tb_test_add_matrix_axes(a, &matrix, 5);
    return CLBLAS_SUCCESS;
}

static void draw_matrix(tb_random *random)
{
    matrix = (tb_test_matrix){TB_STORAGE_FULL + tb_random_below(random, 3),
                              1 + tb_random_below(random, 20),
                              1 + tb_random_below(random, 20),
                              tb_random_below(random, 22),
                              tb_random_below(random, 22),
                              tb_random_below(random, 2),
                              .row_period = 3,
                              .column_period = 5};
    if (matrix.storage == TB_STORAGE_PACKED) {
        matrix.columns = matrix.rows;
        matrix.upper = matrix.upper % 2 * matrix.rows;
        matrix.lower = matrix.rows - matrix.upper;
    }
    matrix.ld = (matrix.storage == TB_STORAGE_BAND ? matrix.lower + matrix.upper + 1 : matrix.rows) +
                tb_random_below(random, 3);
}

static void only_the_band_of_a_matrix_holds_numbers(void **state)
{
    (void)state;
    static const tb_verifier verifier = {.set_up = set_up_matrix};
    static const tb_op op = {.verifier = &verifier};
    tb_random random = {14};
    for (int draw = 0; draw < 500; draw++) {
        tb_test_case test;
        draw_matrix(&random);
        assert_success(tb_test_open(&test, &(tb_problem){&op, {CLBLAS_F32}}, &TB_PLAIN_OPTIONS));
        assert_success(tb_test_compute(&test));
        const tb_test_operand *a = &test.operands[0];
        float *contents = tb_allocate(tb_test_operand_bytes(a), 1);
        tb_test_expand(a, contents);
        for (uint64_t e = 0; e < 5 * matrix.rows * matrix.columns; e++) {
            uint64_t i = e % matrix.rows, j = e / matrix.rows % matrix.columns,
                     product = e / matrix.rows / matrix.columns;
            if (i > j + matrix.lower || j > i + matrix.upper || (i == j && matrix.is_unit))
                continue;
            float *element = contents + a->tensor.offset + product * matrix_stride + place_of(&matrix, i, j);
            assert_true(*element == tb_test_matrix_value(a, i, j, product).re);
            *element = NAN;
        }
        for (uint64_t at = 0; at < a->pattern.total; at++)
            assert_true(isnan(contents[at]));
        free(contents);
        tb_test_close(&test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_is_verified),
        cmocka_unit_test(blocks_and_scales_are_verified),
        cmocka_unit_test(an_int32_output_may_not_be_off_by_one),
        cmocka_unit_test(only_the_band_of_a_matrix_holds_numbers),
        cmocka_unit_test(outputs_that_repeat_between_margins_are_verified),
        cmocka_unit_test(sums_longer_than_the_period_are_verified),
        cmocka_unit_test(a_listed_complex_batch_with_a_bias_is_verified),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
