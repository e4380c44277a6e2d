/* How layers of small groups are served. These tests need no device. */
#include "base/array.h"
#include "ops/conv/conv.h"
#include "select/sources.h"
#include "test/support/draw.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "verify/self_check.h"

#include <stdio.h>
#include <string.h>

#define DEPTHWISE "c=1 k=1 pad_h=1 pad_w=1 "

/* The source of the first choice for a layer, if the only result is the family's default on another. */
static clblas_source source_after_tuning(const char *family, const char *tuned, const char *called)
{
    const tb_device gpu = made_up_gpu("Toy GPU");
    const tb_problem measured = made_up_layer(CLBLAS_F32, tuned), problem = made_up_layer(CLBLAS_F32, called);
    tb_config config;
    tb_family_default(tb_family_find(&tb_conv_op, family), &gpu, &measured, &config);
    assert_null(tb_config_why_invalid(&config, &gpu, &problem));

    tb_results results = {0};
    tb_section *section =
        tb_results_add(&results, &gpu, &measured, &(tb_stamp){"run", "2020-01-01T00:00:00.000Z"});
    assert_non_null(tb_section_add(section, &config, 1));
    tb_catalog catalog = {0};
    assert_int_equal(tb_catalog_add(&catalog, &results), CLBLAS_SUCCESS);
    tb_catalog_sort(&catalog);
    tb_choice choice;
    const tb_request request = {&gpu, &problem, .scratch_limit = SIZE_MAX};
    assert_int_equal(tb_select_from(&(tb_sources){.catalogs[TB_FROM_CALLS] = &catalog}, &request, &choice, 1),
                     1);
    tb_catalog_close(&catalog);
    tb_results_close(&results);
    return choice.source;
}

static void a_result_serves_only_its_own_kind_of_layer(void **state)
{
    (void)state;
    assert_int_equal(source_after_tuning("portable", "n=8", "n=64 c=256"), CLBLAS_SOURCE_USER);
    assert_int_equal(source_after_tuning("portable", "n=8", DEPTHWISE "n=8 groups=64"),
                     CLBLAS_SOURCE_DEFAULT);
    assert_int_equal(source_after_tuning("direct", DEPTHWISE "n=8 groups=64", "n=8 c=8 k=8"),
                     CLBLAS_SOURCE_DEFAULT);
    assert_int_equal(source_after_tuning("direct", DEPTHWISE "n=8 groups=64", DEPTHWISE "n=6 groups=96"),
                     CLBLAS_SOURCE_USER);
    assert_int_equal(source_after_tuning("direct", DEPTHWISE "n=8 groups=64", DEPTHWISE "n=1 groups=64"),
                     CLBLAS_SOURCE_DEFAULT);
}

static tb_problem draw_layer(tb_random *random)
{
    static const clblas_type types[] = {CLBLAS_F16, CLBLAS_F32, CLBLAS_F64};
    int filter = (int)between(random, 1, 9), stride = (int)between(random, 1, 2);
    int side = filter + (int)between(random, 0, 120), pad = (int)between(random, 0, filter / 2);
    int channels = one_in(random, 3) ? (int)between(random, 2, 4) : 1, groups = (int)between(random, 2, 600);
    int batch = (int)between(random, 1, 64), pass = (int)between(random, 0, 2), is_last = one_in(random, 2);
    char text[TB_PROBLEM_TEXT_BYTES];
    snprintf(text, sizeof text,
             "n=%d groups=%d c=%d k=%d h=%d w=%d r=%d s=%d pad_h=%d pad_w=%d stride_h=%d stride_w=%d pass=%d "
             "channels_last=%d",
             batch, groups, channels, channels, side, side, filter, filter, pad, pad, stride, stride, pass,
             is_last);
    return made_up_layer(types[tb_random_below(random, TB_COUNT(types))], text);
}

/* A program without small problems to check it on would never be used. */
static void any_such_layer_has_a_direct_default_that_can_be_checked(void **state)
{
    (void)state;
    tb_device devices[] = {made_up_nvidia("Toy NVIDIA", 90, 580), made_up_gpu("Toy GPU"),
                           made_up_gpu("Toy CPU")};
    devices[2].type = CL_DEVICE_TYPE_CPU;
    devices[2].vector_width = 8;
    tb_random random = {1};
    for (size_t i = 0; i < 3000; i++) {
        const tb_problem problem = draw_layer(&random);
        const tb_device *device = &devices[i % TB_COUNT(devices)];
        tb_choice choice;
        tb_sample samples[TB_MOST_SAMPLES];
        char text[TB_PROBLEM_TEXT_BYTES];
        const tb_request request = {device, &problem, .scratch_limit = SIZE_MAX};
        assert_int_equal(tb_select_from(&(tb_sources){0}, &request, &choice, 1), 1);
        if (!strstr(choice.config.family->name, "direct") ||
            !tb_self_check_samples(&(tb_self_check){device, &choice.config, &problem}, samples))
            fail_msg("%s on %s: %s", tb_problem_text(&problem, text), device->name,
                     choice.config.family->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_serves_only_its_own_kind_of_layer),
        cmocka_unit_test(any_such_layer_has_a_direct_default_that_can_be_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
