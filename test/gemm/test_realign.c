/* Operands whose columns straddle cache lines: hopper copies them, or loads them through the L1 cache. */
#include "test/support/gemm_draw.h"
#include "test/support/made_up.h"

enum { SIDE = 1416, DEPTH = 1032, LINED_LD = 1472 };

static void need_hopper(const tb_test_device *device)
{
    const tb_problem any = made_up_gemm(CLBLAS_F16, SIDE, SIDE, DEPTH);
    if (!tb_family_serves(tb_family_find(&tb_gemm_op, "hopper"), &device->target.device, &any))
        skip_because("it needs the hopper family");
}

/* The plan asks for both copies whatever the leading dimensions, and the kernels skip those not needed. */
static void test_only_straddling_operands_matter(void **state)
{
    tb_test_device *device = *state;
    need_hopper(device);
    tb_config config;
    assert_success(tb_config_parse(&tb_gemm_op, "hopper STAGES=4 REALIGN=2", &config));
    for (unsigned i = 0; i < 8; i++) {
        clblas_gemm_desc desc = tb_gemm_desc(i & 4 ? CLBLAS_F32 : CLBLAS_F16, SIDE, SIDE, DEPTH);
        desc.math = i & 4 ? CLBLAS_MATH_TF32 : CLBLAS_MATH_DEFAULT;
        desc.trans_a = i & 4 ? CLBLAS_TRANS : CLBLAS_NO_TRANS;
        desc.k += i & 4;
        desc.a.ld = i & 1 ? LINED_LD : 0;
        desc.b.ld = i & 2 ? LINED_LD : 0;
        tb_gemm_case test;
        tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, i);
        tb_problem problem = tb_problem_of(&test.desc);
        tb_plan plan;
        tb_config_plan(&config, &device->target.device, &problem, &plan);
        assert_true(plan.scratch_bytes >= (size_t)2 * SIDE * DEPTH * test.a.type->bytes);
        assert_success(tb_run_config(&test, &config));
        assert_int_equal(tb_gemm_case_check(&test), 0);
        tb_gemm_case_close(&test);
    }
}

/* Every size is an odd number of 16-byte vectors, so half of the columns start within a sector. */
static void test_either_operand_loads_through_l1(void **state)
{
    static const char *const configs[] = {
        "hopper TILE_M=192 WARPGROUPS=2 STAGES=4 VIA_L1=1 SPLIT=1 FUSED=1 SPLIT_COST=256",
        "hopper TILE_M=128 WARPGROUPS=3 STAGES=4 VIA_L1=2"};
    tb_test_device *device = *state;
    need_hopper(device);
    for (unsigned i = 0; i < 2 * TB_COUNT(configs); i++) {
        tb_config config;
        assert_success(tb_config_parse(&tb_gemm_op, configs[i / 2], &config));
        clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F16, SIDE, 424, DEPTH);
        desc.trans_a = i % 2 ? CLBLAS_TRANS : CLBLAS_NO_TRANS;
        desc.trans_b = i % 2 ? CLBLAS_NO_TRANS : CLBLAS_TRANS;
        tb_gemm_case test;
        tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, i);
        assert_success(tb_run_config(&test, &config));
        assert_int_equal(tb_gemm_case_check(&test), 0);
        tb_gemm_case_close(&test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_only_straddling_operands_matter),
                                       cmocka_unit_test(test_either_operand_loads_through_l1)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
