/* Kernels may not read a CL_MEM_WRITE_ONLY output, so the methods that keep partial results there must be
 * avoided. Most drivers let such a read pass, so these tests look at what was chosen. */
#include "api/sequence.h"
#include "ops/conv/conv.h"
#include "test/runtime/spy.h"
#include "test/support/gemm_draw.h"
#include "test/support/level3_case.h"
#include "test/support/tensor_case.h"

#include <string.h>

static int setup(void **state)
{
    return tb_test_device_setup(state) || clblas_set_option("TUNEBLAS_DISABLE", "builtin");
}

static const tb_test_device *with_outputs(void **state, bool are_write_only)
{
    tb_test_device *device = *state;
    device->has_write_only_outputs = are_write_only;
    return device;
}

/* The readable C comes first, so that a choice is remembered for the same problem. */
static void test_gemm_keeps_no_sums_in_c(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 192, 300, 600);
    desc.trans_b = CLBLAS_TRANS;
    desc.a.ld = desc.c.ld = desc.m;
    desc.b.ld = desc.n;
    const clblas_choice usual = tb_test_explain(*state, &desc);
    if (!strstr(usual.parameters, "SUMS_IN_C=1") || usual.workspace_bytes)
        skip_because("this device's default keeps no sums in C");
    for (int is_write_only = 0; is_write_only < 2; is_write_only++) {
        tb_log_capture_start();
        tb_assert_gemm(with_outputs(state, is_write_only), &desc, TB_DATA_INTEGERS);
        const char *log = tb_log_capture_end();
        assert_non_null(strstr(log, is_write_only ? "SUMS_IN_C=0" : "SUMS_IN_C=1"));
        assert_null(strstr(log, "STEP_K=16 "));
    }
}

static void test_panels_do_not_cut_k(void **state)
{
    tb_config panels;
    assert_success(tb_config_parse(&tb_gemm_op, "panels", &panels));
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 448, 300, 600);
    desc.trans_b = CLBLAS_TRANS;
    desc.math = CLBLAS_MATH_SPLIT;
    desc.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
    desc.workspace_bytes = 600000;
    tb_gemm_case test;
    tb_gemm_case_open(&test, with_outputs(state, true), &desc, TB_DATA_INTEGERS, 2);
    tb_log_capture_start();
    clblas_status status = tb_run_config(&test, &panels);
    assert_non_null(strstr(tb_log_capture_end(), "m=256 n=256 k=600"));
    assert_success(status);
    assert_int_equal(tb_gemm_case_check(&test), 0);
    tb_gemm_case_close(&test);
}

static void assert_level3_refused(void **state, const tb_level3_call *call, clblas_status status,
                                  const char *words)
{
    const tb_test_device *device = with_outputs(state, true);
    tb_level3_case test;
    tb_level3_open(&test, device, call, 0, 1);
    cl_event event = NULL;
    assert_refused(tb_level3_enqueue(&test.call, device->queue, 0, NULL, &event), status, words);
    assert_null(event);
    tb_level3_close(&test);
}

static void test_symm_is_one_product(void **state)
{
    const tb_level3_call call = tb_level3_plain(TB_SYMM, CLBLAS_F32, 600, 64, 0);
    tb_log_capture_start();
    tb_assert_level3(with_outputs(state, true), &call, 0, 1);
    assert_non_null(strstr(tb_log_capture_end(), "gemm fp32 m=600 n=64 k=600"));
    assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", "1000000"));
    assert_level3_refused(state, &call, CLBLAS_BUFFER_TOO_SMALL,
                          "at least 1459200 for an output that is CL_MEM_WRITE_ONLY");
    assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", NULL));
}

static void test_an_update_of_rank_2k_is_one_product(void **state)
{
    static const struct {
        tb_level3_routine routine;
        clblas_transpose trans;
        clblas_layout layout;
    } cases[] = {{TB_SYR2K, CLBLAS_NO_TRANS, CLBLAS_COL_MAJOR},
                 {TB_HER2K, CLBLAS_CONJ_TRANS, CLBLAS_COL_MAJOR},
                 {TB_HER2K, CLBLAS_CONJ_TRANS, CLBLAS_ROW_MAJOR}};
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        const bool is_complex = cases[i].routine == TB_HER2K;
        tb_level3_call call =
            tb_level3_plain(cases[i].routine, is_complex ? CLBLAS_C32 : CLBLAS_F32, 0, 40, 24);
        call.trans = cases[i].trans;
        call.layout = cases[i].layout;
        call.alpha = clblas_complex(2, is_complex ? -3 : 0);
        call.matrices[0].ld = call.matrices[1].offset = 4;
        tb_log_capture_start();
        tb_assert_level3(with_outputs(state, true), &call, 0, 1);
        assert_non_null(strstr(tb_log_capture_end(), "m=40 n=40 k=48"));
    }
}

static void test_an_update_that_must_read_c_is_refused(void **state)
{
    const tb_test_device *device = with_outputs(state, true);
    const tb_level3_call call = tb_level3_plain(TB_HER2K, CLBLAS_C32, 0, 40, 24);
    tb_level3_case test;
    tb_level3_open(&test, device, &call, 0, 1);
    tb_level3_call with_device_alpha = test.call;
    with_device_alpha.alpha = (clblas_scalar){.buffer = test.call.matrices[0].buffer};
    assert_refused(tb_level3_enqueue(&with_device_alpha, device->queue, 0, NULL, NULL),
                   CLBLAS_INVALID_ARGUMENT, "c is CL_MEM_WRITE_ONLY, but her2k must read");
    tb_level3_close(&test);
}

static tb_tensor_call small_layer(clblas_operation pass, clblas_image_layout layout)
{
    return (tb_tensor_call){
        pass, .desc.conv = {sizeof(clblas_conv_desc), CLBLAS_F32, .filters = 5},
        .conv = {sizeof(clblas_conv), layout, 2, 2, 1, 3, {7, 6}, {3, 3}, {1, 1}, {1, 1}, .flip = false}};
}

/* Builds nothing. A walk of the sequence fails if one of its calls reads the output. */
static bool uses_columns(void **state, const tb_tensor_call *layer)
{
    const tb_test_device *device = with_outputs(state, true);
    tb_tensor_case test;
    tb_tensor_case_open(&test, device, layer, 1);
    const tb_conv_pass_desc desc = tb_conv_pass(layer->operation - CLBLAS_OP_CONV, &test.call.desc.conv);
    tb_queue_state *queue_state;
    tb_call call;
    tb_choice choice;
    tb_prepared prepared;
    tb_sequence_summary summary;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    assert_success(tb_call_form(&call, &tb_conv_op, &desc, device->context));
    assert_success(tb_dispatch_choose(queue_state->context_state, &call, &choice, &prepared));
    if (prepared.family->sequence)
        assert_success(tb_sequence_explain(queue_state->context_state, &prepared, &call, &summary));
    tb_call_close(&call);
    tb_queue_state_close(queue_state);
    tb_tensor_case_close(&test);
    return strcmp(prepared.family->name, "im2col_gemm") == 0;
}

static void test_a_convolution_adds_nothing_up_in_its_output(void **state)
{
    tb_tensor_call calls[] = {small_layer(CLBLAS_OP_CONV, CLBLAS_CHANNELS_LAST),
                              small_layer(CLBLAS_OP_CONV_BACKWARD_DATA, CLBLAS_CHANNELS_LAST),
                              small_layer(CLBLAS_OP_CONV_BACKWARD_WEIGHTS, CLBLAS_CHANNELS_FIRST),
                              small_layer(CLBLAS_OP_CONV_BACKWARD_WEIGHTS, CLBLAS_CHANNELS_LAST)};
    calls[0].has_residual = true;
    calls[1].has_bias = true;
    calls[3].desc.conv.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
    calls[3].desc.conv.workspace_bytes = 3000; /* the columns take 4320 */
    for (size_t i = 0; i < TB_COUNT(calls); i++)
        assert_false(uses_columns(state, &calls[i]));
    calls[3].desc.conv.workspace_bytes = 4400;
    assert_true(uses_columns(state, &calls[3]) ||
                !tb_device_is_cpu(&with_outputs(state, true)->target.device));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gemm_keeps_no_sums_in_c),
        cmocka_unit_test(test_panels_do_not_cut_k),
        cmocka_unit_test(test_symm_is_one_product),
        cmocka_unit_test(test_an_update_of_rank_2k_is_one_product),
        cmocka_unit_test(test_an_update_that_must_read_c_is_refused),
        cmocka_unit_test(test_a_convolution_adds_nothing_up_in_its_output),
    };
    return cmocka_run_group_tests(tests, setup, tb_test_device_teardown);
}
