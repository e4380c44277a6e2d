/* Programs in which ptxas would read the fp64 tensor cores' sums too early. It shows only on a busy device.
 */
#include "test/support/gemm_draw.h"

static void test_sums_are_complete_when_read(void **state)
{
    tb_test_device *device = *state;
    if (device->target.device.ptx_arch != 90)
        skip_because("it needs compute capability 9.0");
    static const char *const configs[] = {
        "mma TILE_M=32 TILE_N=64 TILE_K=32 WARP_M=16 WARP_N=32 MMA_K=8 STAGES=3 AHEAD=1",
        "mma TILE_M=16 TILE_N=64 TILE_K=32 WARP_M=16 WARP_N=16 MMA_K=8 STAGES=2 AHEAD=1",
    };
    for (size_t i = 0; i < 2 * TB_COUNT(configs); i++) {
        clblas_gemm_desc desc = tb_gemm_desc(i % 2 ? CLBLAS_F64 : CLBLAS_F32, 512, 3072, 147);
        tb_config config;
        tb_gemm_case test;
        assert_success(tb_config_parse(&tb_gemm_op, configs[i / 2], &config));
        tb_gemm_case_open(&test, device, &desc, TB_DATA_INTEGERS, i);
        assert_success(tb_run_config(&test, &config));
        assert_int_equal(tb_gemm_case_check(&test), 0);
        tb_gemm_case_close(&test);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_sums_are_complete_when_read)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
