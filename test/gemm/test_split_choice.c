/* Splitting fp32 is a permission: where it is chosen, how TUNEBLAS_MATH gives it, and the panels of a product
 * that exceeds the scratch limit. */
#include "base/options.h"
#include "ops/gemm/split_fp32.h"
#include "select/select.h"
#include "test/support/gemm_draw.h"
#include "test/support/made_up.h"

#include <string.h>

enum { MB = 1 << 20 };

static tb_problem split_gemm(clblas_type type, uint64_t m, uint64_t n, uint64_t k)
{
    tb_problem problem = made_up_gemm(type, m, n, k);
    problem.field[TB_GEMM_SPLIT_FP32] = 1;
    return problem;
}

static tb_config choose(const tb_device *device, tb_problem problem, size_t scratch_limit)
{
    tb_choice choice;
    assert_int_equal(tb_select(&(tb_request){device, &problem, .scratch_limit = scratch_limit}, &choice, 1),
                     1);
    assert_null(tb_config_why_invalid(&choice.config, device, &problem));
    return choice.config;
}

static void assert_splits(const tb_device *device, tb_problem problem, const char *family)
{
    tb_config config = choose(device, problem, 256 * MB);
    tb_plan plan;
    tb_config_plan(&config, device, &problem, &plan);
    assert_string_equal(config.family->name, family);
    assert_true(plan.scratch_bytes >=
                tb_gemm_bytes(&problem, TB_GEMM_A) + tb_gemm_bytes(&problem, TB_GEMM_B));
}

static void assert_stays_plain(const tb_device *device, tb_problem problem, size_t scratch_limit)
{
    tb_config permitted = choose(device, problem, scratch_limit);
    problem.field[TB_GEMM_SPLIT_FP32] = 0;
    tb_config plain = choose(device, problem, scratch_limit);
    assert_true(tb_config_equal(&permitted, &plain));
}

static void test_large_products_are_split(void **state)
{
    (void)state;
    const tb_device h100 = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 580),
                    old_h100 = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 535),
                    a100 = made_up_nvidia("NVIDIA A100-SXM4-80GB", 80, 535);
    static const clblas_type types[] = {CLBLAS_F32, CLBLAS_C32};
    for (size_t i = 0; i < TB_COUNT(types); i++) {
        assert_splits(&h100, split_gemm(types[i], 3000, 2999, 2001), "hopper");
        assert_splits(&old_h100, split_gemm(types[i], 3000, 2999, 2001), "mma");
        assert_splits(&a100, split_gemm(types[i], 3000, 2999, 2001), "mma");
        assert_string_equal(choose(&h100, split_gemm(types[i], 8192, 8192, 8192), 256 * MB).family->name,
                            "panels");
    }
}

static void test_plain_results_serve_where_splitting_does_not_pay(void **state)
{
    const tb_test_device *device = *state;
    const tb_device h100 = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 580),
                    geforce = made_up_nvidia("NVIDIA GeForce RTX 4090", 89, 580);
    tb_problem large = split_gemm(CLBLAS_F32, 8192, 8192, 8192);
    assert_stays_plain(&h100, split_gemm(CLBLAS_F32, 256, 256, 256), 256 * MB);
    assert_stays_plain(&h100, split_gemm(CLBLAS_F32, 14336, 8, 4096), 256 * MB);
    assert_stays_plain(&h100, large, 0);
    assert_stays_plain(&h100, large, MB);
    assert_stays_plain(&geforce, large, 256 * MB);
    if (!device->target.device.ptx_arch)
        assert_stays_plain(&device->target.device, large, 256 * MB);
    large.field[TB_GEMM_LISTED] = 1;
    assert_stays_plain(&h100, large, 256 * MB);
}

static void test_every_config_of_a_panel_fits(void **state)
{
    (void)state;
    const tb_device h100 = made_up_nvidia("NVIDIA H100", 90, 580);
    tb_random random = {1};
    for (int i = 0; i < 200; i++) {
        uint64_t sizes[3];
        for (size_t s = 0; s < TB_COUNT(sizes); s++)
            sizes[s] = 257 + tb_random_below(&random, 1000 << tb_random_below(&random, 8));
        tb_problem panel = split_gemm(i % 2 ? CLBLAS_C32 : CLBLAS_F32, sizes[0], sizes[1], sizes[2]);
        size_t limit = (2 + tb_random_below(&random, 300)) * MB;
        assert_true(tb_split_fp32_cut(&panel, limit, 1));
        tb_config config = {.family = tb_family_find(&tb_gemm_op, i % 4 < 2 ? "hopper" : "mma")};
        tb_plan plan;
        assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", "4000000000"));
        assert_true(tb_draw_config(&random, &h100, &panel, false, &config));
        assert_success(clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", NULL));
        config.values[tb_family_param(config.family, "SPLIT")] = 0;
        tb_config_plan(&config, &h100, &panel, &plan);
        assert_in_range(plan.scratch_bytes, 0, limit);
    }
}

/* The limit leaves panels of 256 in every direction, so beta, the bias and the activation must each be
 * applied once, in the right place. */
static void test_panels_add_up(void **state)
{
    tb_config panels;
    assert_success(tb_config_parse(&tb_gemm_op, "panels", &panels));
    for (int i = 0; i < 2; i++) {
        clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 400, 320, 600);
        desc.math = CLBLAS_MATH_SPLIT;
        desc.layout = i ? CLBLAS_ROW_MAJOR : CLBLAS_COL_MAJOR;
        desc.trans_a = desc.trans_b = i ? CLBLAS_TRANS : CLBLAS_NO_TRANS;
        desc.alpha[0] = 2;
        desc.beta[0] = -3;
        desc.batch_mode = CLBLAS_BATCH_STRIDED;
        desc.batch = 2;
        desc.a.stride = desc.b.stride = desc.c.stride = 240000;
        desc.bias_mode = CLBLAS_BIAS_PER_ROW;
        desc.bias_stride = 400;
        desc.activation = CLBLAS_ACTIVATION_RELU;
        desc.workspace_mode = CLBLAS_WORKSPACE_LIMITED;
        desc.workspace_bytes = 600000;
        tb_gemm_case test;
        tb_gemm_case_open(&test, *state, &desc, TB_DATA_INTEGERS, 2);
        assert_success(tb_run_config(&test, &panels));
        assert_int_equal(tb_gemm_case_check(&test), 0);
        tb_gemm_case_close(&test);
    }
}

static bool may_split(clblas_type type, clblas_math math)
{
    clblas_gemm_desc desc = tb_gemm_desc(type, 8, 8, 8);
    desc.a.ld = desc.b.ld = desc.c.ld = 8;
    desc.math = math;
    return tb_problem_of(&desc).field[TB_GEMM_SPLIT_FP32];
}

static void test_the_option_replaces_only_the_default_mode(void **state)
{
    (void)state;
    assert_false(may_split(CLBLAS_F32, CLBLAS_MATH_DEFAULT));
    assert_true(may_split(CLBLAS_C32, CLBLAS_MATH_SPLIT));
    assert_success(clblas_set_option("TUNEBLAS_MATH", "split"));
    assert_true(may_split(CLBLAS_F32, CLBLAS_MATH_DEFAULT));
    assert_true(may_split(CLBLAS_C32, CLBLAS_MATH_DEFAULT));
    assert_false(may_split(CLBLAS_F32, CLBLAS_MATH_TF32));
    assert_false(may_split(CLBLAS_F64, CLBLAS_MATH_DEFAULT));
    assert_false(may_split(CLBLAS_F16, CLBLAS_MATH_DEFAULT));
    assert_refused(clblas_set_option("TUNEBLAS_MATH", "fast"), CLBLAS_INVALID_ARGUMENT,
                   "must be default or split");
    assert_success(clblas_set_option("TUNEBLAS_MATH", "default"));
    assert_false(may_split(CLBLAS_F32, CLBLAS_MATH_DEFAULT));
}

static void test_other_types_are_refused(void **state)
{
    const tb_test_device *device = *state;
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F16, 8, 8, 8);
    desc.math = CLBLAS_MATH_SPLIT;
    assert_refused(clblas_prepare(CLBLAS_OP_GEMM, &desc, device->queue), CLBLAS_INVALID_ARGUMENT,
                   "math is CLBLAS_MATH_SPLIT, but the type is fp16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_large_products_are_split),
        cmocka_unit_test(test_plain_results_serve_where_splitting_does_not_pay),
        cmocka_unit_test(test_every_config_of_a_panel_fits),
        cmocka_unit_test(test_panels_add_up),
        cmocka_unit_test(test_the_option_replaces_only_the_default_mode),
        cmocka_unit_test(test_other_types_are_refused),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
