/* The self-check passes right kernels, stops wrong ones, and keeps off the caller's queue. */
#include "cl/gemm/arguments.h"
#include "ops/gemm/verify.h"
#include "test/runtime/spy.h"
#include "test/support/gemm_draw.h"
#include "test/support/made_up.h"
#include "test/support/routines.h"

#include <string.h>
#include <unistd.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { DEADLOCK_SECONDS = 300, PLANNED_CONFIGS = 150 };

static void assert_caught(const tb_test_device *device, const tb_routine_case *test, tb_fault fault,
                          const char *kernel)
{
    clblas_release_context(NULL);
    tb_spy = (tb_spy_state){.fault = fault,
                            .faulty_builds = 1,
                            .faulty_kernel = kernel,
                            .watched = test->output,
                            .reuses_builds = true};
    tb_log_capture_start();
    tb_routine_reset(test);
    clblas_status status = tb_routine_call(test, device->queue, 0, NULL, NULL);
    const char *log = tb_log_capture_end();
    if (status || !strstr(log, "failed to pass its self-check") || tb_routine_check(test))
        fail_msg("%s with fault %d: %s\n%s", test->routine->name, fault, clblas_status_string(status), log);
    unsigned builds = tb_spy.builds, faulty_launches = tb_spy.faulty_launches;
    tb_assert_routine(test, device);
    assert_int_equal(tb_spy.builds, builds);
    assert_int_equal(tb_spy.faulty_launches, faulty_launches);
}

static void test_a_faulty_kernel_never_reaches_the_caller(void **state)
{
    for (const tb_tested_routine *routine = tb_routines; routine < tb_routines + tb_routine_count;
         routine++) {
        if (!routine->is_basic)
            continue;
        tb_routine_case test = tb_routine_open(routine, *state, 0);
        for (tb_fault fault = TB_FAULT_NONE + 1; fault < TB_FAULT_COUNT; fault++)
            assert_caught(*state, &test, fault, NULL);
        tb_routine_close(&test);
    }
}

static void test_a_kernel_that_only_later_calls_need_is_checked(void **state)
{
    tb_routine_case test = tb_routine_open(tb_routine_named("gemm"), *state, 0);
    /* These two leave the kernel out of a program whose config never launches it. */
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", "hopper,mma"));
    assert_caught(*state, &test, TB_FAULT_ONE_BIT, "sum_slices");
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", NULL));
    tb_routine_close(&test);
}

static void test_the_call_fails_if_no_kernel_is_right(void **state)
{
    const tb_test_device *device = *state;
    tb_routine_case test = tb_routine_open(tb_routine_named("gemm"), device, 0);
    tb_spy = (tb_spy_state){.fault = TB_FAULT_IDLE, .faulty_builds = 1000, .watched = test.output};
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", "builtin"));
    assert_refused(tb_routine_call(&test, device->queue, 0, NULL, NULL), CLBLAS_NO_KERNEL, "self-check");
    assert_true(tb_spy.builds > 1);
    assert_refused(tb_routine_call(&test, device->queue, 0, NULL, NULL), CLBLAS_NO_KERNEL, "has failed");
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", NULL));
    tb_routine_close(&test);
}

/* A program that is linked with -ffast-math reads subnormal numbers as 0, as some of the test data are. */
static void test_the_callers_floating_point_mode_rejects_no_kernel(void **state)
{
#ifdef __SSE__
    const tb_test_device *device = *state;
    enum { DENORMALS_ARE_ZERO = 0x40 };
    const clblas_permute_desc desc = {sizeof desc, CLBLAS_F16, .rank = 2, {64, 64}, {1, 64}, {1, 128}, {1}};
    unsigned usual = _mm_getcsr(), unusual = usual | DENORMALS_ARE_ZERO | _MM_FLUSH_ZERO_ON | _MM_ROUND_UP;
    tb_log_capture_start();
    _mm_setcsr(unusual);
    clblas_status status = clblas_prepare(CLBLAS_OP_PERMUTE, &desc, device->queue);
    unsigned afterwards = _mm_getcsr();
    _mm_setcsr(usual);
    assert_null(strstr(tb_log_capture_end(), "failed"));
    assert_success(status);
    assert_int_equal(afterwards & ~_MM_EXCEPT_MASK, unusual & ~_MM_EXCEPT_MASK);
#else
    (void)state;
    skip_because("the test sets the mode of an x86 processor");
#endif
}

static void test_a_first_call_returns_while_its_queue_is_held_up(void **state)
{
    const tb_test_device *device = *state;
    tb_routine_case test = tb_routine_open(tb_routine_named("gemm"), device, 0);
    cl_event gate = clCreateUserEvent(device->context, NULL);
    assert_success(clEnqueueMarkerWithWaitList(device->queue, 1, &gate, NULL));
    alarm(DEADLOCK_SECONDS);
    assert_success(tb_routine_call(&test, device->queue, 1, &gate, NULL));
    alarm(0);
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(tb_routine_check(&test), 0);
    clReleaseEvent(gate);
    tb_routine_close(&test);
}

/* Of a size that the family serves, with sizes that the alignment classes allow. */
static void draw_program(tb_random *random, const tb_device *device, bool is_mixed, tb_problem *problem,
                         tb_config *config)
{
    static const uint64_t sizes[] = {0, 8, 16, 64, 1000, 4096};
    for (int tries = 0; tries < 200; tries++) {
        (is_mixed ? tb_draw_mixed_variant : tb_draw_variant)(random, problem);
        for (size_t i = TB_GEMM_M; i <= TB_GEMM_K; i++)
            problem->field[i] = sizes[tb_random_below(random, TB_COUNT(sizes))];
        if (!tb_problem_complete(problem) && tb_draw_config(random, device, problem, false, config))
            return;
    }
    config->family = NULL;
}

/* SELF_CHECKS=100 tries so many random programs of each family that the device has, rather than one. Every
 * second one has quantised or mixed types. */
static void test_right_kernels_pass(void **state)
{
    const tb_test_device *device = *state;
    tb_random random = {tb_test_setting("TEST_SEED", 1)};
    uint64_t count = tb_test_setting("SELF_CHECKS", 1) * tb_gemm_op.family_count;
    tb_queue_state *queue_state;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    size_t refused = 0, checked = 0;
    for (size_t i = 0; i < count; i++) {
        char text[TB_CONFIG_TEXT_BYTES];
        tb_problem problem;
        tb_program *program;
        tb_config config = {.family = tb_gemm_op.families[i % tb_gemm_op.family_count]};
        if (config.family->sequence)
            continue;
        /* Compilers take minutes over some configs that no search would try. */
        for (int tries = 0; tries < 10000 && config.family; tries++) {
            draw_program(&random, &queue_state->context_state->device, i / tb_gemm_op.family_count % 2,
                         &problem, &config);
            if (config.family &&
                tb_config_is_promising(&config, &queue_state->context_state->device, &problem))
                break;
        }
        checked += config.family != NULL;
        if (config.family && tb_checked_program(queue_state->context_state, &config, &problem, &program) &&
            ++refused)
            print_message("%s %s: %s\n", config.family->name, tb_config_text(&config, text),
                          clblas_last_error());
    }
    tb_queue_state_close(queue_state);
    assert_true(checked > 0);
    assert_int_equal(refused, 0);
}

static const char *gap_in_samples(const tb_self_check *check)
{
    tb_sample samples[TB_MOST_SAMPLES];
    size_t count = tb_gemm_samples(check, samples);
    unsigned launched = 0, with_beta = 0, unused = tb_config_unused_kernels(check->config);
    unsigned wanted = 3 & ~unused;
    tb_plan callers;
    tb_config_plan(check->config, check->device, check->problem, &callers);
    for (unsigned i = 0; i < callers.launch_count; i++)
        wanted |= 1U << callers.launches[i].kernel;
    bool realigns = tb_family_param(check->config->family, "REALIGN") >= 0 &&
                    tb_gemm_block_length(check->problem) == 1,
         copies_both = false;
    /* The operand that is loaded through the L1 cache is never copied. */
    int via_l1_param = tb_family_param(check->config->family, "VIA_L1"),
        via_l1 = via_l1_param < 0 ? 0 : check->config->values[via_l1_param];
    for (const tb_sample *sample = samples; sample < samples + count; sample++) {
        tb_problem completed = sample->problem;
        if (tb_problem_complete(&completed) || !tb_problem_equal(&completed, &sample->problem))
            return "a sample's sizes do not suit its alignment classes";
        if (tb_gemm_op.bytes(&completed) > 64e6 || sample->plan.scratch_bytes > 128e6)
            return "a sample is not small";
        for (size_t axis = 0; axis < 3; axis++)
            if (sample->problem.field[TB_GEMM_M + axis] <= callers.tile[axis])
                return "a sample has only one tile or step";
        for (unsigned i = 0; i < sample->plan.launch_count; i++)
            launched |= 1U << sample->plan.launches[i].kernel;
        with_beta += sample->options.beta[0] != 0;
        const tb_gemm_schedule *schedule = (const tb_gemm_schedule *)sample->plan.schedule;
        copies_both |= (schedule->packed_a.ld || via_l1 == 1) && (schedule->packed_b.ld || via_l1 == 2);
    }
    if (realigns && !copies_both)
        return "no sample has both operands copied";
    bool can_fuse = tb_family_param(check->config->family, "FUSED") >= 0 && check->device->ptx_arch >= 70;
    if ((launched | wanted) & unused)
        return "a kernel is launched that the program leaves out";
    if (count < (can_fuse ? 5U : 3U) - (unused != 0) || with_beta == 0 || with_beta == count)
        return "a path has no sample";
    return (launched & wanted) == wanted ? NULL : "a kernel is never launched";
}

/* A program without its samples would be refused or half checked, so this plans for devices that are not
 * here. */
static void assert_samples_reach_every_launch(bool is_mixed)
{
    static const tb_device devices[] = {
        {.type = CL_DEVICE_TYPE_GPU,
         .compute_units = 132,
         .max_group = 1024,
         .local_bytes = 49152,
         .driver = "580.0",
         .ptx_arch = 90},
        {.type = CL_DEVICE_TYPE_GPU,
         .compute_units = 1,
         .max_group = 256,
         .local_bytes = 32768,
         .intel_sub_groups = 8 + 16,
         .khronos_shuffles = 30},
        {.type = CL_DEVICE_TYPE_CPU,
         .compute_units = 1,
         .max_group = 4096,
         .local_bytes = 1 << 20,
         .vector_width = 16},
    };
    tb_random random = {2 + tb_test_setting("TEST_SEED", 1)};
    for (size_t family = 0; family < tb_gemm_op.family_count; family++) {
        if (tb_gemm_op.families[family]->sequence)
            continue;
        size_t planned = 0;
        for (size_t i = 0; i < tb_test_setting("TEST_DRAWS", PLANNED_CONFIGS) * TB_COUNT(devices); i++) {
            char text[TB_CONFIG_TEXT_BYTES], problem_text[TB_PROBLEM_TEXT_BYTES];
            tb_device device = devices[i % TB_COUNT(devices)];
            device.max_group_x = device.max_group;
            device.fp64 = 1;
            tb_problem problem;
            tb_config config = {.family = tb_gemm_op.families[family]};
            draw_program(&random, &device, is_mixed, &problem, &config);
            if (!config.family)
                continue;
            const char *gap =
                gap_in_samples(&(tb_self_check){.device = &device, .config = &config, .problem = &problem});
            if (gap)
                fail_msg("%s: %s %s for %s", gap, config.family->name, tb_config_text(&config, text),
                         tb_problem_text(&problem, problem_text));
            planned++;
        }
        assert_true(planned >= tb_test_setting("TEST_DRAWS", PLANNED_CONFIGS) / 2);
    }
}

static void test_samples_reach_every_launch_of_any_config(void **state)
{
    (void)state;
    assert_samples_reach_every_launch(false);
    assert_samples_reach_every_launch(true);
}

/* This config fits a small problem's local memory, whereas a sample has more rows and a longer k. */
static void test_samples_reach_every_launch_in_little_local_memory(void **state)
{
    (void)state;
    const tb_device cpu = {.type = CL_DEVICE_TYPE_CPU,
                           .compute_units = 1,
                           .max_group = 1,
                           .max_group_x = 1,
                           .local_bytes = 16384,
                           .vector_width = 16};
    tb_problem problem = made_up_gemm(CLBLAS_C32, 64, 8, 0);
    tb_config config;
    assert_success(tb_config_parse(
        &tb_gemm_op, "cpu VECTOR_BYTES=64 TILE_VECTORS=4 LOCAL_KB=16 SWAP=1 BLOCK_KB=768 STEP_K=1024",
        &config));
    assert_null(tb_config_why_invalid(&config, &cpu, &problem));
    assert_null(gap_in_samples(&(tb_self_check){.device = &cpu, .config = &config, .problem = &problem}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples_reach_every_launch_of_any_config),
        cmocka_unit_test(test_samples_reach_every_launch_in_little_local_memory),
        tb_spy_test(test_a_faulty_kernel_never_reaches_the_caller),
        tb_spy_test(test_a_kernel_that_only_later_calls_need_is_checked),
        tb_spy_test(test_the_call_fails_if_no_kernel_is_right),
        tb_spy_test(test_the_callers_floating_point_mode_rejects_no_kernel),
        tb_spy_test(test_a_first_call_returns_while_its_queue_is_held_up),
        tb_spy_test(test_right_kernels_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
