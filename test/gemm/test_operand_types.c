/* GEMM's quantised and mixed types: the formats, what is refused, and the edges that test_families does not
 * draw. */
#include "core/elements.h"
#include "test/support/gemm_draw.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static clblas_gemm_desc product_of(clblas_type a, clblas_type b, clblas_type c, size_t m, size_t n, size_t k)
{
    clblas_gemm_desc desc = tb_gemm_desc(c, m, n, k);
    desc.a_type = a;
    desc.b_type = b;
    desc.trans_a = CLBLAS_TRANS;
    desc.a.ld = desc.b.ld = k;
    desc.c.ld = m;
    return desc;
}

static void test_fp8_has_the_limits_of_its_specification(void **state)
{
    (void)state;
    const uint8_t e4m3[] = {0x01, 0x08, 0x38, 0xfe, 0x7f}, e5m2[] = {0x01, 0x04, 0x3c, 0xfb, 0x7c, 0x7d};
    const double e4m3_values[] = {0x1p-9, 0x1p-6, 1, -448}, e5m2_values[] = {0x1p-16, 0x1p-14, 1, -57344};
    for (size_t i = 0; i < TB_COUNT(e4m3_values); i++)
        assert_true(tb_get_e4m3(e4m3, i) == e4m3_values[i] && tb_get_e5m2(e5m2, i) == e5m2_values[i]);
    assert_true(isnan(tb_get_e4m3(e4m3, 4)) && isinf(tb_get_e5m2(e5m2, 4)) && isnan(tb_get_e5m2(e5m2, 5)));
}

static void test_fp8_rounds_to_nearest_even(void **state)
{
    (void)state;
    const tb_type *types[] = {tb_operand_type_of(CLBLAS_E4M3), tb_operand_type_of(CLBLAS_E5M2)};
    for (size_t t = 0; t < TB_COUNT(types); t++)
        for (uint8_t bits[] = {0, 1}, found[3]; isfinite(types[t]->get(bits, 1)); bits[0]++, bits[1]++) {
            double middle = (types[t]->get(bits, 0) + types[t]->get(bits, 1)) / 2;
            types[t]->put(found, 0, middle * 0.999);
            types[t]->put(found, 1, -middle * 1.001);
            types[t]->put(found, 2, middle);
            assert_memory_equal(found, ((uint8_t[]){bits[0], 0x80 | bits[1], bits[bits[0] % 2]}),
                                sizeof found);
        }
}

static void test_a_mix_has_one_spelling(void **state)
{
    (void)state;
    clblas_gemm_desc first = product_of(CLBLAS_Q4_0, CLBLAS_F16, CLBLAS_F32, 8, 8, 32), second = first,
                     third = first;
    second.type = CLBLAS_F16;
    second.b_type = 0;
    second.c_type = CLBLAS_F32;
    third.type = CLBLAS_Q4_0;
    third.a_type = 0;
    const tb_problem problems[] = {tb_problem_of(&first), tb_problem_of(&second), tb_problem_of(&third)};
    assert_true(tb_problem_equal(&problems[0], &problems[1]) && tb_problem_equal(&problems[0], &problems[2]));
    const clblas_gemm_desc int8 = product_of(0, 0, CLBLAS_I8, 8, 8, 32);
    const tb_problem exact = tb_problem_of(&int8);
    assert_int_equal(tb_gemm_c_type(&exact)->code, CLBLAS_I32);
}

static void test_only_distant_blocks_need_wide_indices(void **state)
{
    (void)state;
    static const size_t none[] = {0, 0, 0}, c_offsets[] = {0, 4096, 8192};
    size_t a_offsets[] = {0, 32, (size_t)1 << 30};
    clblas_gemm_desc desc = product_of(CLBLAS_Q4_0, 0, CLBLAS_F16, 4096, 1, 4096);
    desc.batch_mode = CLBLAS_BATCH_LISTED;
    desc.batch = 3;
    desc.a.offsets = a_offsets;
    desc.b.offsets = none;
    desc.c.offsets = c_offsets;
    assert_int_equal(tb_problem_of(&desc).field[TB_GEMM_WIDE], 0);
    a_offsets[0] = a_offsets[1] = a_offsets[2] *= 8;
    assert_int_equal(tb_problem_of(&desc).field[TB_GEMM_WIDE], sizeof(size_t) > 4);
}

/* A tensor map starts at the offset that the batch shares, so it is not enough that each matrix is aligned.
 */
static void test_listed_blocks_are_aligned_only_if_both_offsets_are(void **state)
{
    (void)state;
    static const size_t none[] = {0, 0}, c_offsets[] = {0, 64};
    size_t a_offsets[] = {256, 512};
    clblas_gemm_desc desc = product_of(CLBLAS_Q4_0, 0, CLBLAS_F16, 8, 8, 256);
    desc.batch_mode = CLBLAS_BATCH_LISTED;
    desc.batch = 2;
    desc.a.offsets = a_offsets;
    desc.b.offsets = none;
    desc.c.offsets = c_offsets;
    assert_int_equal(tb_problem_of(&desc).field[TB_GEMM_ALIGN_A], 16);
    desc.block_offset = 14;
    a_offsets[0] += 32;
    a_offsets[1] += 32;
    assert_int_equal(tb_problem_of(&desc).field[TB_GEMM_ALIGN_A], 2);
}

static clblas_status form(const clblas_gemm_desc *desc)
{
    tb_call call;
    return tb_call_form(&call, &tb_gemm_op, desc, NULL);
}

#define assert_invalid(good, change, words)                                                                  \
    do {                                                                                                     \
        clblas_gemm_desc bad = good;                                                                         \
        assert_refused(((change), form(&bad)), CLBLAS_INVALID_ARGUMENT, words);                              \
    } while (0)

static void test_refusals_of_blocks(void **state)
{
    (void)state;
    const clblas_gemm_desc q4 = product_of(CLBLAS_Q4_0, 0, CLBLAS_F16, 8, 8, 64);
    assert_success(form(&q4));
    assert_invalid(q4, bad.k = 48, "k is 48, but must be a multiple of 32, the length of a q4_0 block");
    assert_invalid(q4, bad.trans_a = CLBLAS_NO_TRANS, "q4_0 blocks must run along k");
    assert_invalid(q4, bad.layout = CLBLAS_ROW_MAJOR, "q4_0 blocks must run along k");
    assert_invalid(q4, bad.a.ld = 72, "a.ld is 72, but must be a multiple of 32");
    assert_invalid(q4, bad.a.offset = 18, "a.offset is 18");
    assert_invalid(q4, (bad.batch_mode = CLBLAS_BATCH_STRIDED, bad.batch = 2, bad.a.stride = 8),
                   "a.stride is 8");
    assert_invalid(q4, bad.block_offset = 7, "block_offset is 7, but must be even");
    assert_invalid(q4, (bad.a_type = 0, bad.block_offset = 2), "neither A nor B has blocks");
    assert_invalid(q4, bad.b_type = CLBLAS_Q8_0, "q4_0 and q8_0, which do not go together");
    assert_invalid(q4, bad.type = CLBLAS_F64, "q4_0 and fp64");
    assert_invalid(q4, bad.c_type = CLBLAS_BF16, "c_type is bf16, which q4_0 times fp16 cannot give");
    assert_invalid(q4, bad.c_type = CLBLAS_Q4_0, "c_type is q4_0");
    assert_invalid(q4, bad.a_scales.mode = CLBLAS_SCALES_TENSOR, "need 8-bit inputs");
    assert_invalid(q4, (bad.type = CLBLAS_F32, bad.math = CLBLAS_MATH_TF32), "needs fp32 inputs");
}

static void test_refusals_of_8_bit_types(void **state)
{
    const tb_test_device *device = *state;
    const clblas_gemm_desc int8 = product_of(CLBLAS_I8, CLBLAS_I8, CLBLAS_I32, 8, 8, 64);
    assert_success(form(&int8));
    assert_invalid(int8, bad.a_type = 9, "a_type is 9, which is not a clblas_type");
    assert_invalid(int8, bad.b_type = CLBLAS_E4M3, "int8 and e4m3");
    assert_invalid(int8, bad.b_type = CLBLAS_F16, "int8 and fp16");
    assert_invalid(int8, bad.a_type = bad.b_type = 0, "int32 and int32");
    assert_invalid(int8, bad.a_type = bad.b_type = CLBLAS_E5M2, "c_type is int32");
    assert_invalid(int8, bad.c_type = CLBLAS_I8, "c_type is int8");
    assert_invalid(int8, bad.alpha[0] = 0.5, "alpha[0] is 0.5, but an int32 C needs a whole number");
    assert_invalid(int8, bad.beta[0] = NAN, "beta[0]");
    assert_invalid(int8, bad.activation = CLBLAS_ACTIVATION_GELU, "other than ReLU");
    assert_invalid(int8, bad.b_scales.mode = CLBLAS_SCALES_VECTOR, "a floating-point C");
    assert_invalid(int8, bad.b_scales.mode = 3, "b_scales.mode is 3");
    assert_invalid(int8, bad.a_scales.buffer = (cl_mem)&bad, "a_scales.buffer is given");
    assert_invalid(int8, bad.math = CLBLAS_MATH_FAST_SUMS, "needs fp8 inputs");
    assert_refused(clblas_scal(CLBLAS_I8, 1, clblas_real(1), NULL, 0, 1, device->queue, 0, NULL, NULL),
                   CLBLAS_INVALID_ARGUMENT, "type is int8, which only clblas_gemm_ex() takes");
    assert_refused(clblas_gemm(CLBLAS_E4M3, CLBLAS_COL_MAJOR, CLBLAS_TRANS, CLBLAS_NO_TRANS, 1, 1, 1, 1, NULL,
                               0, 1, NULL, 0, 1, 0, NULL, 0, 1, device->queue, 0, NULL, NULL),
                   CLBLAS_INVALID_ARGUMENT, "type is e4m3, which only clblas_gemm_ex() takes");
}

static clblas_status form_with_buffers(const tb_gemm_case *test, const clblas_gemm_desc *desc)
{
    tb_call call;
    clblas_status status = tb_call_form(&call, &tb_gemm_op, desc, test->device->context);
    tb_call_close(&call);
    return status;
}

/* With an odd seed, each input ends with its buffer. */
static void test_buffers_are_checked_to_the_last_byte(void **state)
{
    static const size_t a_offsets[] = {1024, 96}, b_offsets[] = {0, 0}, c_offsets[] = {0, 64};
    clblas_gemm_desc desc = product_of(CLBLAS_Q8_0, 0, CLBLAS_F32, 8, 8, 64);
    desc.batch_mode = CLBLAS_BATCH_LISTED;
    desc.batch = 2;
    desc.a.offsets = a_offsets;
    desc.b.offsets = b_offsets;
    desc.c.offsets = c_offsets;
    desc.block_offset = 6;
    tb_gemm_case test;
    tb_gemm_case_open(&test, *state, &desc, TB_DATA_INTEGERS, 1);
    assert_success(form_with_buffers(&test, &test.desc));
    desc = test.desc;
    desc.block_offset += 2;
    assert_refused(form_with_buffers(&test, &desc), CLBLAS_BUFFER_TOO_SMALL,
                   "a holds 1638 bytes, but the call needs 1640 (its blocks start at byte 110)");
    desc.block_offset = SIZE_MAX - 1;
    assert_refused(form_with_buffers(&test, &desc), CLBLAS_SIZE_OVERFLOW, "a, at offset");
    desc = test.desc;
    desc.c.buffer = desc.a.buffer;
    assert_refused(form_with_buffers(&test, &desc), CLBLAS_OUTPUT_OVERLAPS, "a");
    tb_gemm_case_close(&test);

    desc = product_of(CLBLAS_E4M3, CLBLAS_E4M3, CLBLAS_F32, 8, 9, 64);
    desc.b_scales.mode = CLBLAS_SCALES_VECTOR;
    tb_gemm_case_open(&test, *state, &desc, TB_DATA_INTEGERS, 1);
    desc = test.desc;
    desc.b_scales.offset = 1;
    assert_refused(form_with_buffers(&test, &desc), CLBLAS_BUFFER_TOO_SMALL, "b_scales holds 9 elements");
    desc.b_scales.buffer = NULL;
    assert_refused(form_with_buffers(&test, &desc), CL_INVALID_MEM_OBJECT, "b_scales is NULL");
    tb_gemm_case_close(&test);
}

static void write_operand(const tb_gemm_case *test, const tb_operand *operand, cl_mem buffer)
{
    assert_success(clEnqueueWriteBuffer(test->device->queue, buffer, CL_TRUE, 0, operand->elements,
                                        operand->host, 0, NULL, NULL));
}

/* The sums are odd and near 2^31, where floats lie 128 apart. One more term wraps round. */
static void test_int8_sums_are_exact_in_every_family(void **state)
{
    enum { M = 16, N = 2, K = 131072 + 16 };
    const clblas_gemm_desc desc = product_of(CLBLAS_I8, CLBLAS_I8, CLBLAS_I32, M, N, K);
    tb_gemm_case test;
    tb_gemm_case_open(&test, *state, &desc, TB_DATA_DECIMALS, 1);
    int8_t *a = memset(test.a.host, INT8_MIN, test.a.elements),
           *b = memset(test.b.host, INT8_MIN, test.b.elements);
    for (size_t i = 0; i < M; i++) {
        memset(a + i * K, 0, 11 + i);
        a[i * K] = 3;
    }
    b[0] = b[K] = 5;
    for (size_t i = 0; i < (size_t)M * N; i++) {
        double sum = 15 + 16384.0 * (double)(K - 11 - i % M);
        test.expected[i] = sum > INT32_MAX ? sum - 0x1p32 : sum;
    }
    write_operand(&test, &test.a, test.desc.a.buffer);
    write_operand(&test, &test.b, test.desc.b.buffer);
    tb_assert_every_family(&test);
    tb_gemm_case_close(&test);
}

static void test_scales_are_not_read_without_a_product(void **state)
{
    clblas_gemm_desc desc = product_of(CLBLAS_I8, CLBLAS_I8, CLBLAS_F32, 20, 9, 32);
    desc.alpha[0] = 0;
    desc.beta[0] = 2;
    tb_gemm_case test;
    tb_gemm_case_open(&test, *state, &desc, TB_DATA_INTEGERS, 1);
    test.desc.a_scales.mode = CLBLAS_SCALES_VECTOR;
    test.desc.b_scales.mode = CLBLAS_SCALES_TENSOR;
    tb_assert_every_family(&test);
    tb_gemm_case_close(&test);
}

/* These go through selection and the self-check. */
static void test_layers_through_the_api(void **state)
{
    clblas_gemm_desc q4 = tb_gemm_desc(CLBLAS_F32, 1, 70, 256);
    q4.layout = CLBLAS_ROW_MAJOR;
    q4.trans_b = CLBLAS_TRANS;
    q4.b_type = CLBLAS_Q4_0;
    q4.block_offset = 32;
    tb_assert_gemm(*state, &q4, TB_DATA_DECIMALS);
    clblas_gemm_desc fp8 = product_of(CLBLAS_E4M3, CLBLAS_E5M2, CLBLAS_BF16, 136, 72, 160);
    fp8.a_scales.mode = fp8.b_scales.mode = CLBLAS_SCALES_VECTOR;
    fp8.bias_mode = CLBLAS_BIAS_PER_ROW;
    tb_assert_gemm(*state, &fp8, TB_DATA_DECIMALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fp8_has_the_limits_of_its_specification),
        cmocka_unit_test(test_fp8_rounds_to_nearest_even),
        cmocka_unit_test(test_a_mix_has_one_spelling),
        cmocka_unit_test(test_only_distant_blocks_need_wide_indices),
        cmocka_unit_test(test_listed_blocks_are_aligned_only_if_both_offsets_are),
        cmocka_unit_test(test_refusals_of_blocks),
        cmocka_unit_test(test_refusals_of_8_bit_types),
        cmocka_unit_test(test_buffers_are_checked_to_the_last_byte),
        cmocka_unit_test(test_int8_sums_are_exact_in_every_family),
        cmocka_unit_test(test_scales_are_not_read_without_a_product),
        cmocka_unit_test(test_layers_through_the_api),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
