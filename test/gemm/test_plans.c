/* Defaults and plans for made-up devices. Nothing here needs OpenCL. */
#include "ops/gemm/tiling.h"
#include "select/select.h"
#include "test/support/gemm_draw.h"
#include "test/support/made_up.h"

#include <math.h>
#include <string.h>

enum { PROBLEMS = 300, KIB = 1024 };

#define GPU(label, units, group, local, arch)                                                                \
    {                                                                                                        \
        .name = {label}, .type = CL_DEVICE_TYPE_GPU, .compute_units = (units), .max_group = (group),         \
        .max_group_x = (group), .local_bytes = (local)*KIB, .vector_width = 1, .ptx_arch = (arch), COMMON    \
    }
#define CPU(label, units, local, width)                                                                      \
    {                                                                                                        \
        .name = {label}, .type = CL_DEVICE_TYPE_CPU, .compute_units = (units), .max_group = 4096,            \
        .max_group_x = 4096, .local_bytes = (local)*KIB, .vector_width = (width), COMMON                     \
    }
#define COMMON                                                                                               \
    .driver = "580.0", .cache_bytes = 4 << 20, .global_bytes = 1ULL << 34, .max_alloc_bytes = 1ULL << 32,    \
    .fp64 = 1, .intel_sub_groups = 8 + 16

static const tb_device devices[] = {
    GPU("one work-item", 1, 1, 0, 0),  GPU("16 work-items", 2, 16, 1, 0),
    GPU("phone", 4, 64, 16, 0),        GPU("laptop", 24, 256, 32, 0),
    GPU("Pascal", 20, 1024, 48, 61),   GPU("Ampere", 82, 1024, 48, 86),
    GPU("Hopper", 132, 1024, 48, 90),  GPU("Blackwell", 170, 1024, 48, 120),
    GPU("H100 MIG", 16, 1024, 48, 90), GPU("vast H100", 5000, 1024, 48, 90),
    CPU("scalar", 1, 32, 1),           CPU("NEON", 8, 32, 4),
    CPU("AVX2", 16, 256, 8),           CPU("AVX-512", 192, 2048, 16),
};

static void draw_problem(tb_random *random, tb_problem *problem)
{
    static const uint64_t sizes[] = {1, 2, 7, 16, 33, 64, 100, 1000, 4096, 50176, 500000, 1 << 24};
    do {
        (tb_random_below(random, 3) ? tb_draw_variant : tb_draw_mixed_variant)(random, problem);
        for (size_t i = TB_GEMM_M; i <= TB_GEMM_K; i++)
            problem->field[i] = sizes[tb_random_below(random, TB_COUNT(sizes))];
        problem->field[TB_GEMM_BATCH] = tb_random_below(random, 3) ? 1 : sizes[tb_random_below(random, 8)];
        problem->field[TB_GEMM_ALIGN_A] = problem->field[TB_GEMM_ALIGN_B] = problem->field[TB_GEMM_ALIGN_C] =
            0;
    } while (tb_problem_complete(problem) || tb_gemm_op.bytes(problem) > 0x1p34);
}

/* A fused split takes a counter for each split tile, and each `hopper` work-group five tensor maps. */
static bool fits_control_buffer(const tb_plan *plan, const tb_family *family)
{
    if (tb_family_param(family, "FUSED") < 0)
        return true;
    const tb_gemm_schedule *schedule = (const tb_gemm_schedule *)plan->schedule;
    size_t map_bytes = 0;
    for (unsigned i = 0; i < plan->launch_count; i++)
        if (strcmp(family->name, "hopper") == 0 && plan->launches[i].kernel == TB_KERNEL_GEMM)
            map_bytes = plan->launches[i].groups * 5 * 128;
    return (!schedule->fused || schedule->split_tiles <= TB_CONTROL_COUNTERS) &&
           sizeof(uint32_t) * TB_CONTROL_COUNTERS + map_bytes <= TB_CONTROL_BYTES;
}

static const char *flaw(const tb_plan *plan, const tb_family *family, const tb_device *device)
{
    if (family->sequence)
        return plan->launch_count ? "the number of launches" : NULL;
    if (plan->launch_count < 1 || plan->launch_count > TB_MAX_LAUNCHES)
        return "the number of launches";
    for (const tb_launch *launch = plan->launches; launch < plan->launches + plan->launch_count; launch++) {
        if (launch->kernel >= TB_MAX_KERNELS || !family->kernels[launch->kernel])
            return "a kernel";
        if (launch->group_size < 1 || launch->group_size > tb_device_group_limit(device))
            return "a group size";
        if (launch->groups < 1 || launch->groups > SIZE_MAX / launch->group_size)
            return "a number of groups";
    }
    if (plan->schedule_bytes < 1 || plan->schedule_bytes > sizeof plan->schedule)
        return "the schedule's size";
    if (!fits_control_buffer(plan, family))
        return "the use of the control buffer";
    const tb_tiling *t = &plan->tiling;
    bool sane = t->tiles >= 1 && t->fill > 0 && t->fill <= 1.001F && t->work_units >= 1 && t->steps >= 0 &&
                t->resident >= 1 && isfinite(t->tiles + t->work_units + t->steps + t->resident);
    return sane ? NULL : "the tiling";
}

static size_t assert_sound(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    char config_text[TB_CONFIG_TEXT_BYTES], problem_text[TB_PROBLEM_TEXT_BYTES];
    tb_plan plan;
    tb_config_plan(config, device, problem, &plan);
    const char *what = plan.scratch_bytes == SIZE_MAX ? NULL : flaw(&plan, config->family, device);
    if (what)
        fail_msg("%s is wrong on \"%s\": %s, %s %s", what, device->name,
                 tb_problem_text(problem, problem_text), config->family->name,
                 tb_config_text(config, config_text));
    return plan.scratch_bytes;
}

static void test_every_device_gets_a_config_with_and_without_scratch(void **state)
{
    (void)state;
    tb_random random = {1};
    for (size_t i = 0; i < PROBLEMS * TB_COUNT(devices); i++) {
        char text[TB_PROBLEM_TEXT_BYTES];
        tb_problem problem;
        tb_choice choice;
        draw_problem(&random, &problem);
        tb_request request = {
            .device = &devices[i / PROBLEMS], .problem = &problem, .scratch_limit = i % 2 << 28};
        if (tb_select(&request, &choice, 1) != 1)
            fail_msg("no config on \"%s\" for %s", request.device->name, tb_problem_text(&problem, text));
        assert_null(tb_config_why_invalid(&choice.config, request.device, &problem));
        assert_in_range(assert_sound(&choice.config, request.device, &problem), 0, request.scratch_limit);
    }
}

/* An illegal default would leave the product to slower families. */
static void test_mma_has_a_default_for_every_mix(void **state)
{
    (void)state;
    const tb_family *mma = tb_family_find(&tb_gemm_op, "mma");
    const tb_device gpus[] = {made_up_nvidia("NVIDIA H100", 90, 580), made_up_nvidia("GeForce", 86, 580)};
    tb_random random = {3};
    for (size_t i = 0; i < 8 * (size_t)PROBLEMS; i++) {
        char text[TB_PROBLEM_TEXT_BYTES];
        const tb_device *gpu = &gpus[i % 2];
        tb_problem problem;
        tb_config config;
        draw_problem(&random, &problem);
        tb_family_default(mma, gpu, &problem, &config);
        bool is_skinny = problem.field[TB_GEMM_M] <= 4 || problem.field[TB_GEMM_N] <= 4;
        if (!config.family && !is_skinny && tb_gemm_is_mixed(&problem) &&
            tb_family_serves(mma, gpu, &problem))
            fail_msg("mma has no default on \"%s\" for %s", gpu->name, tb_problem_text(&problem, text));
    }
}

static void test_legal_configs_have_sound_plans(void **state)
{
    (void)state;
    tb_random random = {2};
    size_t tried = 0;
    for (size_t i = 0; i < PROBLEMS / 10 * TB_COUNT(devices); i++) {
        const tb_device *device = &devices[i % TB_COUNT(devices)];
        tb_problem problem;
        draw_problem(&random, &problem);
        for (size_t family = 0; family < tb_gemm_op.family_count; family++) {
            tb_config config = {.family = tb_gemm_op.families[family]};
            if (!tb_draw_config(&random, device, &problem, false, &config))
                continue;
            assert_sound(&config, device, &problem);
            tried++;
        }
    }
    assert_true(tried > PROBLEMS / 2);
}

static void test_copies_that_outgrow_their_indices_never_fit(void **state)
{
    (void)state;
    static const tb_device hopper = GPU("Hopper", 132, 1024, 48, 90);
    tb_problem problem = made_up_gemm(CLBLAS_F32, 1 << 30, 1, 1);
    problem.field[TB_GEMM_TF32] = 1;
    tb_config config;
    assert_success(tb_config_parse(&tb_gemm_op, "hopper", &config));
    assert_null(tb_config_why_invalid(&config, &hopper, &problem));
    assert_true(assert_sound(&config, &hopper, &problem) == SIZE_MAX);
}

static void test_parameter_tables(void **state)
{
    (void)state;
    for (size_t i = 0; i < tb_gemm_op.family_count; i++) {
        const tb_family *family = tb_gemm_op.families[i];
        assert_in_range(family->param_count, 1, TB_MAX_PARAMS);
        for (const tb_param *param = family->params; param < family->params + family->param_count; param++) {
            assert_true(param->meaning && strlen(param->meaning) > 0);
            assert_int_equal(tb_family_param(family, param->name), param - family->params);
            for (size_t value = 1; value < param->value_count; value++)
                assert_true(param->values[value - 1] < param->values[value]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_device_gets_a_config_with_and_without_scratch),
        cmocka_unit_test(test_mma_has_a_default_for_every_mix),
        cmocka_unit_test(test_legal_configs_have_sound_plans),
        cmocka_unit_test(test_copies_that_outgrow_their_indices_never_fit),
        cmocka_unit_test(test_parameter_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
