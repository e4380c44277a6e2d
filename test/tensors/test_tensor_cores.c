/* The defaults of convolution on NVIDIA's tensor cores, which need no device, and the permuted family. */
#include "api/dispatch.h"
#include "base/random.h"
#include "ops/conv/conv.h"
#include "select/defaults.h"
#include "test/support/device.h"
#include "test/support/made_up.h"
#include "tuning/cli/shapes.h"
#include "tuning/trial/job.h"
#include "verify/device.h"
#include "verify/self_check.h"

#include <string.h>

static tb_config default_config(const tb_device *device, const tb_problem *problem)
{
    tb_choice choice;
    assert_int_equal(
        tb_select_defaults(&(tb_request){device, problem, .scratch_limit = SIZE_MAX}, &choice, 0, 1), 1);
    return choice.config;
}

static void each_kind_of_layer_gets_its_family(void **state)
{
    (void)state;
    static const struct {
        uint64_t capability;
        clblas_type type;
        const char *layer, *family;
    } cases[] = {
        {90, CLBLAS_F16, "channels_last=1 n=32", "hopper"},
        {90, CLBLAS_BF16, "channels_last=1 n=32 pass=1 stride_h=2 stride_w=2", "hopper"},
        {90, CLBLAS_F16, "channels_last=1 n=32 pass=2 d=8 t=3", "hopper"},
        {90, CLBLAS_F16, "channels_last=1 n=32 r=1 s=1 k=512", "im2col_gemm"},
        {90, CLBLAS_F16, "channels_last=1 r=1 s=1", "hopper"},
        {90, CLBLAS_F16, "channels_last=1 n=32 c=3 r=7 s=7", "stem"},
        {90, CLBLAS_F16, "channels_last=1 n=32 c=3 r=16 s=16", "mma"},
        {90, CLBLAS_F16, "n=32", "permuted"},
        {90, CLBLAS_F16, "n=32 r=1 s=1 pass=2 k=256", "permuted"},
        {90, CLBLAS_F32, "n=32", "mma"},
        {80, CLBLAS_F16, "channels_last=1 n=32", "mma"},
        {80, CLBLAS_F32, "n=32", "portable"},
    };
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        const tb_device device = made_up_nvidia("NVIDIA H100", cases[i].capability, 580);
        const tb_problem problem = made_up_layer(cases[i].type, cases[i].layer);
        const char *chosen = default_config(&device, &problem).family->name;
        if (strcmp(chosen, cases[i].family) != 0)
            fail_msg("%s gets %s, not %s", cases[i].layer, chosen, cases[i].family);
    }
}

static tb_problem draw_layer(tb_random *random)
{
    static const clblas_type types[] = {CLBLAS_F16, CLBLAS_F16, CLBLAS_BF16, CLBLAS_F32, CLBLAS_F64};
    tb_problem problem;
    uint64_t *f = problem.field;
    tb_problem_init(&problem, &tb_conv_op);
    f[TB_PRECISION] = types[tb_random_below(random, TB_COUNT(types))];
    f[TB_CONV_TF32] = f[TB_PRECISION] == CLBLAS_F32 && tb_random_below(random, 2);
    f[TB_CONV_PASS] = tb_random_below(random, 3);
    f[TB_CONV_RESIDUAL] = f[TB_CONV_PASS] == TB_PASS_FORWARD && tb_random_below(random, 2);
    f[TB_IM2COL_CHANNELS_LAST] = tb_random_below(random, 2);
    f[TB_IM2COL_BATCH] = 1 + tb_random_below(random, 40);
    f[TB_IM2COL_GROUPS] = 1 + tb_random_below(random, 2);
    f[TB_IM2COL_CHANNELS] = (1 + tb_random_below(random, 5)) << tb_random_below(random, 7);
    f[TB_CONV_FILTERS] = (1 + tb_random_below(random, 5)) << tb_random_below(random, 7);
    for (size_t a = tb_random_below(random, 3); a < 3; a++) {
        f[TB_IM2COL_INPUT + a] = 7 + tb_random_below(random, 40);
        f[TB_IM2COL_FILTER + a] = 1 + tb_random_below(random, 5);
        f[TB_IM2COL_STRIDE + a] = 1 + tb_random_below(random, 2);
        f[TB_IM2COL_PAD + a] = tb_random_below(random, 3);
    }
    for (size_t a = 0, is_1x1 = !tb_random_below(random, 4); is_1x1 && a < 3; a++) {
        f[TB_IM2COL_FILTER + a] = f[TB_IM2COL_STRIDE + a] = 1;
        f[TB_IM2COL_PAD + a] = 0;
    }
    assert_success(tb_problem_complete(&problem));
    return problem;
}

/* A program for which no small layer can be found would never be used. */
static void every_default_is_legal_and_can_be_checked(void **state)
{
    (void)state;
    static const char *const names[] = {"hopper", "mma", "stem"};
    tb_random random = {1};
    for (int i = 0; i < 1500; i++) {
        const tb_device device = made_up_nvidia("NVIDIA H100", i % 3 ? 90 : 80, 580);
        const tb_problem problem = draw_layer(&random);
        for (size_t n = 0; n < TB_COUNT(names); n++) {
            const tb_family *family = tb_family_find(&tb_conv_op, names[n]);
            char text[TB_PROBLEM_TEXT_BYTES];
            tb_sample samples[TB_MOST_SAMPLES];
            tb_config config;
            if (!tb_family_serves(family, &device, &problem))
                continue;
            tb_family_default(family, &device, &problem, &config);
            if (!config.family ||
                !tb_self_check_samples(&(tb_self_check){&device, &config, &problem}, samples))
                fail_msg("%s has no %s for %s", names[n], config.family ? "self-check" : "default",
                         tb_problem_text(&problem, text));
        }
    }
}

/* Each program costs a first call about a second. The layers that are plain GEMMs have programs of their
 * own, whichever operation serves them, and are counted apart. */
static void resnet_50_needs_few_programs(void **state)
{
    (void)state;
    const tb_device device = made_up_nvidia("NVIDIA H100", 90, 580);
    for (int is_16_bit = 0; is_16_bit < 2; is_16_bit++) {
        tb_problem base;
        tb_shapes layers;
        tb_problem_init(&base, &tb_conv_op);
        base.field[TB_PRECISION] = is_16_bit ? CLBLAS_F16 : CLBLAS_F32;
        base.field[TB_IM2COL_CHANNELS_LAST] = is_16_bit;
        assert_success(tb_shapes_read("bench/resnet50_conv.csv", &base, &layers));
        uint64_t keys[64];
        size_t count = 0, plain_count = 0;
        for (const tb_shape *layer = layers.items; layer < layers.items + layers.count; layer++) {
            const tb_config config = default_config(&device, &layer->problem);
            if (config.family->sequence || layer->problem.field[TB_IM2COL_BATCH] == 1)
                continue;
            size_t first = 0;
            keys[count] = tb_program_key(&config, &device, &layer->problem);
            while (keys[first] != keys[count])
                first++;
            plain_count += first == count && tb_conv_is_plain_gemm(&layer->problem);
            count += first == count;
        }
        tb_shapes_close(&layers);
        assert_in_range(count - plain_count, 1, 6);
        assert_in_range(plain_count, 0, 4);
    }
}

/* It is a sequence of other calls, so any device can run it. TEST_DRAWS=3 adds the backward passes. */
static void permuting_gives_the_right_result(void **state)
{
    static const char *const layers[] = {
        "n=2 c=8 k=16 groups=2 h=7 w=6 pad_h=1 stride_w=2 gapped=1 bias=1 activation=1 residual=1",
        "n=2 c=8 k=16 groups=2 h=7 w=6 pad_h=1 stride_w=2 gapped=1 pass=1",
        "n=2 c=8 k=16 groups=2 h=7 w=6 pad_h=1 stride_w=2 pass=2"};
    const tb_test_options options = {.alpha = {1}, .beta = {2}, .is_padded = true, .flips = true};
    tb_queue_state *queue_state;
    assert_success(tb_queue_state_open(((const tb_test_device *)*state)->queue, &queue_state));
    tb_context_state *context_state = queue_state->context_state;
    for (size_t i = 0; i < TB_COUNT(layers) && i < tb_test_setting("TEST_DRAWS", 1); i++) {
        const tb_problem problem = made_up_layer(CLBLAS_F16, layers[i]);
        const tb_config config = {tb_family_find(&tb_conv_op, "permuted"), {0}};
        tb_test_case test;
        tb_prepared prepared;
        tb_call call;
        assert_null(tb_config_why_invalid(&config, &context_state->device, &problem));
        assert_success(tb_test_load(&test, &problem, &options, queue_state));
        assert_success(tb_prepare_config(NULL, &context_state->device, &config, &problem, &prepared));
        assert_success(tb_call_form(&call, &tb_conv_op, test.desc, context_state->context));
        assert_success(tb_enqueue_prepared(queue_state, &prepared, &call));
        assert_success(tb_test_check(&test, queue_state));
        tb_call_close(&call);
        tb_test_close(&test);
    }
    tb_queue_state_close(queue_state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_layer_gets_its_family),
        cmocka_unit_test(every_default_is_legal_and_can_be_checked),
        cmocka_unit_test(resnet_50_needs_few_programs),
        cmocka_unit_test_setup_teardown(permuting_gives_the_right_result, tb_test_device_setup,
                                        tb_test_device_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
