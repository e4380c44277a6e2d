/* A family is offered only where its assumptions about the device hold. The devices are made up. */
#include "ops/gemm/gemm.h"
#include "select/sources.h"
#include "test/support/device.h"
#include "test/support/made_up.h"

#include <string.h>

enum { CHOICES = 16 };

/* These include shipped shapes, shapes for the models, and one far from both. */
static const uint64_t shapes[][3] = {
    {4096, 4096, 4096}, {1024, 1024, 1024}, {3000, 5000, 700}, {200, 300, 40000}};

static const tb_family *family_named(const char *name)
{
    return tb_family_find(&tb_gemm_op, name);
}

static size_t choose(const tb_device *device, const tb_problem *problem, tb_choice choices[CHOICES])
{
    size_t count = tb_select(&(tb_request){device, problem, .scratch_limit = SIZE_MAX}, choices, CHOICES);
    assert_true(count > 0);
    return count;
}

static void assert_first(const tb_device *device, clblas_type type, const char *family)
{
    tb_choice choices[CHOICES];
    tb_problem problem = made_up_gemm(type, 4096, 4096, 4096);
    choose(device, &problem, choices);
    if (choices[0].config.family != family_named(family))
        fail_msg("%s, driver %s, type %d: %s is first, not %s (%s)", device->name, device->driver, type,
                 choices[0].config.family->name, family, choices[0].reason);
}

/* Neither among the choices and their fallbacks, nor in the tuner's search space. */
static void assert_never(const tb_device *device, clblas_type type, const char *family)
{
    const tb_device h100 = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 580);
    for (size_t i = 0; i < TB_COUNT(shapes); i++) {
        tb_choice choices[CHOICES];
        tb_problem problem = made_up_gemm(type, shapes[i][0], shapes[i][1], shapes[i][2]);
        for (size_t left = choose(device, &problem, choices); left-- > 0;)
            if (choices[left].config.family == family_named(family))
                fail_msg("%s, driver %s, type %d gets %s (%s)", device->name, device->driver, type, family,
                         choices[left].reason);
        for (size_t left = choose(&h100, &problem, choices); left-- > 0;)
            if (choices[left].config.family == family_named(family))
                assert_false(tb_config_is_promising(&choices[left].config, device, &problem));
    }
}

static void test_fp32_takes_the_fp64_unit_only_where_it_is_fast(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint64_t capability;
        bool for_fp32, for_fp64;
    } gpus[] = {
        {"NVIDIA H100 PCIe", 90, true, true},
        {"NVIDIA H100 80GB HBM3 MIG 1g.10gb", 90, true, true},
        {"NVIDIA H200", 90, true, true},
        {"NVIDIA GH200 480GB", 90, true, true},
        {"NVIDIA H20", 90, false, false},
        {"NVIDIA H20-3e", 90, false, false},
        {"NVIDIA H800", 90, false, false},
        {"NVIDIA Graphics Device", 90, false, false},
        {"NVIDIA A100-SXM4-80GB", 80, false, true},
        {"NVIDIA RTX A3000 Laptop GPU", 86, false, false},
        {"NVIDIA GeForce RTX 4090", 89, false, false},
        {"NVIDIA B200", 100, false, true},
        {"NVIDIA GeForce RTX 5090", 120, false, false},
    };
    static const clblas_type types[] = {CLBLAS_F32, CLBLAS_C32, CLBLAS_F64, CLBLAS_C64};
    for (size_t i = 0; i < TB_COUNT(gpus); i++) {
        tb_device device = made_up_nvidia(gpus[i].name, gpus[i].capability, 580);
        for (size_t t = 0; t < TB_COUNT(types); t++) {
            bool is_fast = tb_type_of(types[t])->is_double ? gpus[i].for_fp64 : gpus[i].for_fp32;
            assert_first(&device, types[t], is_fast ? "mma" : "portable");
            if (!is_fast)
                assert_never(&device, types[t], "mma");
        }
        assert_first(&device, CLBLAS_F16, gpus[i].capability == 90 ? "hopper" : "mma");
    }
}

/* The family that a device gets for `size` cubed, when its user's results say that `family` won at 512. */
static const char *with_own_result(const tb_device *device, clblas_type type, const char *family,
                                   uint64_t size)
{
    const tb_device h100 = made_up_nvidia("NVIDIA H100", 90, 580);
    tb_problem tuned = made_up_gemm(type, 512, 512, 512), problem = made_up_gemm(type, size, size, size);
    tb_results results = {0};
    tb_catalog catalog = {0};
    tb_config config;
    tb_family_default(family_named(family), &h100, &tuned, &config);
    assert_non_null(tb_section_add(made_up_section(&results, device, tuned, 0, 1), &config, 0.5));
    assert_success(tb_catalog_add(&catalog, &results));
    tb_catalog_sort(&catalog);
    const tb_sources sources = {.catalogs[TB_FROM_STORE] = &catalog};
    tb_choice choice;
    assert_int_equal(
        tb_select_from(&sources, &(tb_request){device, &problem, .scratch_limit = SIZE_MAX}, &choice, 1), 1);
    tb_catalog_close(&catalog);
    tb_results_close(&results);
    return choice.config.family->name;
}

static void test_a_measurement_on_the_device_overrides_only_speed(void **state)
{
    (void)state;
    tb_device unknown = made_up_nvidia("NVIDIA Graphics Device", 90, 580);
    assert_string_equal(with_own_result(&unknown, CLBLAS_F32, "mma", 512), "mma");
    assert_string_equal(with_own_result(&unknown, CLBLAS_F32, "mma", 600), "mma");
    assert_string_equal(with_own_result(&unknown, CLBLAS_F32, "mma", 8192), "portable");
    assert_string_equal(with_own_result(&unknown, CLBLAS_F16, "hopper", 512), "hopper");
    tb_device old = made_up_nvidia("NVIDIA H100", 90, 550);
    assert_string_not_equal(with_own_result(&old, CLBLAS_F16, "hopper", 512), "hopper");
}

static void test_old_drivers_and_other_architectures(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint64_t capability;
        unsigned driver;
        const char *first, *refused, *why;
    } cases[] = {
        {"NVIDIA H100 80GB HBM3", 90, 555, "hopper", "cpu", "needs a CPU"},
        {"NVIDIA H100 80GB HBM3", 90, 550, "mma", "hopper", "driver 555"},
        {"NVIDIA H800", 90, 545, "mma", "hopper", "driver 555"},
        {"NVIDIA H100 80GB HBM3", 90, 0, "portable", "hopper", "driver 555"},
        {"NVIDIA B200", 100, 580, "mma", "hopper", "capability 9.0"},
        {"NVIDIA A100-SXM4-40GB", 80, 470, "mma", "hopper", "capability 9.0"},
        {"NVIDIA A100-SXM4-40GB", 80, 460, "portable", "mma", "driver 470"},
        {"NVIDIA GeForce RTX 2080", 75, 580, "portable", "mma", "capability 8.0"},
    };
    const tb_problem problem = made_up_gemm(CLBLAS_F16, 4096, 4096, 4096);
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        tb_device device = made_up_nvidia(cases[i].name, cases[i].capability, cases[i].driver);
        assert_first(&device, CLBLAS_F16, cases[i].first);
        assert_never(&device, CLBLAS_F16, cases[i].refused);
        assert_never(&device, CLBLAS_BF16, cases[i].refused);
        assert_contains(tb_family_why_unavailable(family_named(cases[i].refused), &device, &problem),
                        cases[i].why);
    }
}

static const char *why_invalid_on(uint64_t capability, unsigned driver, const char *text)
{
    const tb_device device = made_up_nvidia("NVIDIA", capability, driver);
    const tb_problem problem = made_up_gemm(CLBLAS_F16, 4096, 4096, 4096);
    tb_config config;
    assert_success(tb_config_parse(&tb_gemm_op, text, &config));
    const char *why_invalid = tb_config_why_invalid(&config, &device, &problem);
    return why_invalid ? why_invalid : "";
}

static void test_requirements_of_some_configs(void **state)
{
    (void)state;
    static const char large[] = "mma TILE_M=128 TILE_N=128 TILE_K=64 WARP_M=64 WARP_N=64 MMA_K=16 STAGES=2";
    static const uint64_t others[] = {80, 86, 87, 89, 100, 120};
    assert_string_equal(why_invalid_on(90, 580, large), "");
    assert_contains(why_invalid_on(90, 535, large), "local memory");
    for (size_t i = 0; i < TB_COUNT(others); i++)
        assert_contains(why_invalid_on(others[i], 580, large), "local memory");
    assert_string_equal(why_invalid_on(61, 580, "portable FUSED=0"), "");
    assert_contains(why_invalid_on(61, 580, "portable FUSED=1"), "capability 7.0");
    assert_string_equal(why_invalid_on(70, 580, "portable FUSED=1"), "");
}

/* What is left of the H100's 16-bit pool without `hopper` was chosen for small shapes. */
static void test_an_old_driver_gets_the_default_for_a_large_shape(void **state)
{
    (void)state;
    const tb_device device = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 550);
    const tb_problem problem = made_up_gemm(CLBLAS_F16, 4000, 4096, 4200);
    tb_choice choices[CHOICES];
    choose(&device, &problem, choices);
    assert_int_equal(choices[0].source, CLBLAS_SOURCE_DEFAULT);
}

static struct {
    const char *profile, *extensions;
    size_t argument_bytes;
    bool lacks_compiler;
    cl_device_fp_config floats;
} embedded = {.floats = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST};

/* Stands in for the driver. What it does not answer stays empty or zero. */
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    (void)device;
    const char *text = param_name == CL_DEVICE_PROFILE      ? embedded.profile
                       : param_name == CL_DEVICE_EXTENSIONS ? embedded.extensions
                                                            : "";
    if (param_value_size_ret)
        *param_value_size_ret = strlen(text);
    if (param_value && param_name == CL_DEVICE_MAX_PARAMETER_SIZE)
        memcpy(param_value, &embedded.argument_bytes, sizeof(size_t));
    else if (param_value && param_name == CL_DEVICE_SINGLE_FP_CONFIG)
        memcpy(param_value, &embedded.floats, sizeof embedded.floats);
    else if (param_value && param_name == CL_DEVICE_COMPILER_AVAILABLE)
        *(cl_bool *)param_value = !embedded.lacks_compiler;
    else if (param_value)
        strncpy(param_value, text, param_value_size);
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void *param_value, size_t *param_value_size_ret)
{
    (void)platform, (void)param_name;
    return clGetDeviceInfo(NULL, CL_DEVICE_NAME, param_value_size, param_value, param_value_size_ret);
}

static clblas_status support_of(const tb_op *op, const char *profile, const char *extensions,
                                size_t argument_bytes)
{
    embedded.profile = profile;
    embedded.extensions = extensions;
    embedded.argument_bytes = argument_bytes;
    tb_device device;
    tb_problem problem;
    assert_success(tb_device_query(NULL, &device));
    tb_problem_init(&problem, op);
    assert_success(tb_problem_complete(&problem));
    return tb_check_device_support(&device, &problem);
}

static void test_the_embedded_profile(void **state)
{
    (void)state;
    static const char *const names[] = {"gemm", "im2col", "col2im", "permute"};
    for (size_t i = 0; i < TB_COUNT(names); i++) {
        const tb_op *op = tb_op_find(names[i]);
        assert_success(support_of(op, "FULL_PROFILE", "", 1024));
        assert_success(support_of(op, "EMBEDDED_PROFILE", "cles_khr_int64", 1024));
        assert_refused(support_of(op, "EMBEDDED_PROFILE", "", 1024), CLBLAS_UNSUPPORTED, "64-bit integers");
        assert_refused(support_of(op, "EMBEDDED_PROFILE", "cles_khr_int64", 256), CLBLAS_UNSUPPORTED,
                       "kernel arguments");
    }
}

static void assert_every_operation_is_refused(const char *words)
{
    for (size_t i = 0; i < tb_op_count; i++)
        assert_refused(support_of(tb_ops[i], "EMBEDDED_PROFILE", "cles_khr_int64", 1024), CLBLAS_UNSUPPORTED,
                       words);
}

static void test_what_else_an_embedded_device_may_lack(void **state)
{
    (void)state;
    for (size_t i = 0; i < tb_op_count; i++)
        assert_success(support_of(tb_ops[i], "EMBEDDED_PROFILE", "cles_khr_int64", 1024));
    embedded.floats = CL_FP_INF_NAN | CL_FP_ROUND_TO_ZERO;
    assert_every_operation_is_refused("rounding to nearest");
    embedded.floats = CL_FP_ROUND_TO_NEAREST;
    assert_every_operation_is_refused("infinities");
    embedded.floats |= CL_FP_INF_NAN;
    embedded.lacks_compiler = true;
    assert_every_operation_is_refused("no compiler");
    embedded.lacks_compiler = false;
}

static void test_drivers_that_are_too_old(void **state)
{
    (void)state;
    const tb_problem problem = made_up_gemm(CLBLAS_F32, 64, 64, 64);
    tb_device device = made_up_gpu("llvmpipe (LLVM 15.0.6, 256 bits)");
    memcpy(device.driver, "22.3.6", sizeof "22.3.6");
    assert_refused(tb_check_device_support(&device, &problem), CLBLAS_UNSUPPORTED, "65,535 rounds");
    memcpy(device.driver, "25.0.7", sizeof "25.0.7");
    assert_success(tb_check_device_support(&device, &problem));
    memcpy(device.c_version, "OpenCL C 1.1 ", sizeof "OpenCL C 1.1 ");
    assert_refused(tb_check_device_support(&device, &problem), CLBLAS_UNSUPPORTED, "OpenCL C 1.2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fp32_takes_the_fp64_unit_only_where_it_is_fast),
        cmocka_unit_test(test_a_measurement_on_the_device_overrides_only_speed),
        cmocka_unit_test(test_old_drivers_and_other_architectures),
        cmocka_unit_test(test_requirements_of_some_configs),
        cmocka_unit_test(test_an_old_driver_gets_the_default_for_a_large_shape),
        cmocka_unit_test(test_the_embedded_profile),
        cmocka_unit_test(test_what_else_an_embedded_device_may_lack),
        cmocka_unit_test(test_drivers_that_are_too_old),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
