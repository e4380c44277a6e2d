/* What clblas_gemm_ex() adds: complex scalars, batches, fp32 output, the epilogue, TF32 and workspaces. */
#include "test/support/gemm_case.h"

#include <string.h>

static void test_complex_scalars(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_C32, 21, 18, 11);
    memcpy(desc.alpha, (double[]){0, 2}, sizeof desc.alpha);
    memcpy(desc.beta, (double[]){0, -1}, sizeof desc.beta);
    tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
}

static void test_strided_batch_may_share_inputs(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 24, 20, 12);
    desc.batch_mode = CLBLAS_BATCH_STRIDED;
    desc.c.stride = 24 * 20;
    for (int shared = 0; shared < 4; shared++) {
        desc.batch = shared ? 5 : 3000;
        desc.a.stride = shared & 1 ? 0 : 24 * 12;
        desc.b.stride = shared & 2 ? 0 : 12 * 20;
        tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
    }
}

static void test_outputs_of_a_batch_may_interleave(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 24, 20, 12);
    desc.batch_mode = CLBLAS_BATCH_STRIDED;
    desc.batch = 3;
    desc.a.stride = 24 * 12;
    desc.c = (clblas_matrix){.ld = 3 * 24, .stride = 24};
    tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
}

static void test_lists_are_not_read_after_the_call(void **state)
{
    const tb_test_device *device = *state;
    size_t offsets[] = {1000, 0, 501};
    double alphas[] = {2, 0, 0, 0, -1, 0}, betas[] = {0, 0, 3, 0, 1, 0};
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 21, 19, 13);
    desc.batch_mode = CLBLAS_BATCH_LISTED;
    desc.batch = 3;
    desc.a.offsets = desc.b.offsets = desc.c.offsets = offsets;
    desc.alphas = alphas;
    desc.betas = betas;
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, 1);

    cl_event gate = clCreateUserEvent(device->context, NULL);
    assert_success(clblas_gemm_ex(&test.desc, device->queue, 1, &gate, NULL));
    memset(alphas, 0, sizeof alphas);
    memset(betas, 0, sizeof betas);
    offsets[0] = 0;
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_success(clFinish(device->queue));
    offsets[0] = 1000;
    assert_int_equal(tb_gemm_case_check(&test), 0);
    clReleaseEvent(gate);
    tb_gemm_case_close(&test);
}

static void test_fp32_output_keeps_the_sums_precision(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_BF16, 72, 40, 1024);
    desc.c_type = CLBLAS_F32;
    desc.beta[0] = 0.5;
    tb_assert_gemm(*state, &desc, TB_DATA_DECIMALS);
}

static void test_bias_follows_the_callers_layout(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F16, 72, 40, 32);
    desc.bias_offset = 3;
    desc.activation = CLBLAS_ACTIVATION_RELU;
    for (desc.layout = CLBLAS_ROW_MAJOR; desc.layout <= CLBLAS_COL_MAJOR; desc.layout++)
        for (desc.bias_mode = CLBLAS_BIAS_PER_ROW; desc.bias_mode <= CLBLAS_BIAS_PER_COLUMN; desc.bias_mode++)
            tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
}

static void test_gelu_comes_after_the_whole_sum(void **state)
{
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    desc.alpha[0] = 1.0 / 64;
    desc.beta[0] = 1;
    desc.bias_mode = CLBLAS_BIAS_PER_COLUMN;
    desc.activation = CLBLAS_ACTIVATION_GELU;
    tb_assert_gemm(*state, &desc, TB_DATA_DECIMALS);
}

/* Alpha spreads the arguments over the curved part of each function, and over both of its tails. */
static void test_activations_with_a_sigmoid(void **state)
{
    const tb_test_device *device = *state;
    static const clblas_type types[] = {CLBLAS_F32, CLBLAS_F64, CLBLAS_F16, CLBLAS_BF16};
    for (size_t i = 0; i < (device->target.device.ptx_arch ? 4U : 2U); i++) {
        clblas_gemm_desc desc = tb_gemm_desc(types[i], 256, 128, 16);
        desc.alpha[0] = 4;
        for (desc.activation = CLBLAS_ACTIVATION_GELU_TANH; desc.activation <= CLBLAS_ACTIVATION_SILU;
             desc.activation++)
            if (tb_device_has_type(&device->target.device, tb_type_of(types[i])))
                tb_assert_gemm(device, &desc, TB_DATA_DECIMALS);
    }
}

/* The bound without TF32 is tight enough to catch it. */
static void test_tf32_only_on_request(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 256, 256, 64);
    desc.math = CLBLAS_MATH_TF32;
    tb_assert_gemm(*state, &desc, TB_DATA_DECIMALS);
    desc.math = CLBLAS_MATH_DEFAULT;
    tb_assert_gemm(*state, &desc, TB_DATA_DECIMALS);
}

static void test_limits_on_the_workspace(void **state)
{
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    size_t wanted = tb_test_explain(*state, &desc).workspace_bytes;
    if (!wanted)
        skip_because("the device's config for a deep product needs no scratch");
    desc.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
    for (size_t i = 0; i < 3; i++) {
        desc.workspace_bytes = (size_t[]){wanted, wanted - 1, 0}[i];
        assert_in_range(tb_test_explain(*state, &desc).workspace_bytes, i ? 0 : wanted, desc.workspace_bytes);
        tb_assert_gemm(*state, &desc, TB_DATA_INTEGERS);
    }
    desc = tb_deep_gemm_desc();
    assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", "0"));
    size_t limited = tb_test_explain(*state, &desc).workspace_bytes;
    assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", NULL));
    assert_int_equal(limited, 0);
}

static size_t count_changed(const tb_test_device *device, cl_mem buffer, size_t offset, size_t bytes)
{
    unsigned char *copy = test_malloc(bytes);
    assert_success(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, offset, bytes, copy, 0, NULL, NULL));
    size_t changed = 0;
    for (size_t i = 0; i < bytes; i++)
        changed += copy[i] != TB_NAN_BYTE;
    test_free(copy);
    return changed;
}

static void test_a_supplied_workspace_is_used_up_to_its_size(void **state)
{
    const tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    size_t wanted = tb_test_explain(device, &desc).workspace_bytes;
    if (!wanted)
        skip_because("the device's config for a deep product needs no scratch");
    desc.workspace_mode = CLBLAS_WORKSPACE_SUPPLIED;
    desc.workspace_bytes = wanted;
    desc.workspace = tb_test_buffer(device, 2 * wanted, NULL);
    assert_success(clEnqueueFillBuffer(device->queue, desc.workspace, &(cl_uchar){TB_NAN_BYTE}, 1, 0,
                                       2 * wanted, 0, NULL, NULL));
    tb_assert_gemm(device, &desc, TB_DATA_INTEGERS);
    assert_int_not_equal(count_changed(device, desc.workspace, 0, wanted), 0);
    assert_int_equal(count_changed(device, desc.workspace, wanted, wanted), 0);
    clReleaseMemObject(desc.workspace);
}

static void test_a_newer_descriptor_with_a_zero_tail_is_accepted(void **state)
{
    const tb_test_device *device = *state;
    struct {
        clblas_gemm_desc known;
        size_t tail[3];
    } newer = {tb_gemm_desc(CLBLAS_F32, 24, 20, 12), {0}};
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, &newer.known, TB_DATA_INTEGERS, 1);
    newer.known = test.desc;
    newer.known.struct_size = sizeof newer;
    assert_success(clblas_gemm_ex(&newer.known, device->queue, 0, NULL, NULL));
    assert_int_equal(tb_gemm_case_check(&test), 0);
    newer.tail[2] = 1;
    assert_int_not_equal(clblas_gemm_ex(&newer.known, device->queue, 0, NULL, NULL), CLBLAS_SUCCESS);
    tb_gemm_case_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_complex_scalars),
        cmocka_unit_test(test_strided_batch_may_share_inputs),
        cmocka_unit_test(test_outputs_of_a_batch_may_interleave),
        cmocka_unit_test(test_lists_are_not_read_after_the_call),
        cmocka_unit_test(test_fp32_output_keeps_the_sums_precision),
        cmocka_unit_test(test_bias_follows_the_callers_layout),
        cmocka_unit_test(test_gelu_comes_after_the_whole_sum),
        cmocka_unit_test(test_activations_with_a_sigmoid),
        cmocka_unit_test(test_tf32_only_on_request),
        cmocka_unit_test(test_limits_on_the_workspace),
        cmocka_unit_test(test_a_supplied_workspace_is_used_up_to_its_size),
        cmocka_unit_test(test_a_newer_descriptor_with_a_zero_tail_is_accepted),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
