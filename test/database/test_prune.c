/* Prices in a model's pool, on a made-up model whose two configs trade places at m = 1024, 4% apart. */
#include "select/sources.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/learn/prune.h"

#include <stdlib.h>
#include <string.h>

static void assert_choice(tb_results *results, const tb_device *gpu, uint64_t m, size_t config)
{
    char *text;
    tb_results copy = {0};
    tb_catalog catalog = {0};
    assert_int_equal(tb_results_text(results, &text), 0);
    assert_int_equal(tb_results_parse(&copy, "model.json", text, strlen(text)), 0);
    assert_int_equal(tb_catalog_add(&catalog, &copy), 0);
    tb_catalog_sort(&catalog);
    const tb_problem problem = made_up_gemm(CLBLAS_F32, m, 64, 64);
    tb_choice choice;
    assert_int_equal(tb_select_from(&(tb_sources){{&catalog}},
                                    &(tb_request){gpu, &problem, .scratch_limit = SIZE_MAX}, &choice, 1),
                     1);
    assert_true(tb_config_equal(&choice.config, made_up_config(config)));
    tb_catalog_close(&catalog);
    tb_results_close(&copy);
    free(text);
}

/* The survey has config 1 ahead of config 0 at 64 cubed, where the model predicts the reverse. */
static void a_price_counts_for_predictions_and_for_measurements(void **state)
{
    (void)state;
    const tb_device gpu = made_up_gpu("Toy GPU");
    static const struct {
        int percent;
        size_t predicted, measured;
    } cases[] = {{2, 1, 1}, {8, 0, 1}, {100, 0, 0}};
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        tb_results results = {0}, priced = {0};
        tb_surveys surveys;
        made_up_model(&results, &gpu, CLBLAS_F32);
        tb_surveys_gather(&results, SIZE_MAX, &surveys);
        results.models[0].model->pool[1].price_percent = cases[i].percent;
        assert_int_equal(tb_results_add_survey(&priced, surveys.items, results.models[0].model), 0);
        assert_choice(&priced, &gpu, 4096, cases[i].predicted);
        assert_choice(&priced, &gpu, 64, cases[i].measured);
        tb_surveys_close(&surveys);
        tb_results_close(&results);
        tb_results_close(&priced);
    }
}

/* The workload needs both programs. Doing without either costs 4% on one of the survey's two shapes. */
static void pruning_saves_a_build_only_within_the_allowed_loss(void **state)
{
    (void)state;
    const tb_device gpu = made_up_gpu("Toy GPU");
    tb_config configs[] = {*made_up_config(0), *made_up_config(1)};
    tb_timing small[] = {{0, 1}, {1, 1.04}}, large[] = {{0, 1.04}, {1, 1}};
    tb_survey_row rows[] = {{made_up_gemm(CLBLAS_F32, 64, 64, 64), small, 2},
                            {made_up_gemm(CLBLAS_F32, 4096, 64, 64), large, 2}};
    const tb_survey survey = {gpu, {"run", "2020"}, configs, 2, rows, 2};
    tb_shape shapes[] = {{.problem = made_up_gemm(CLBLAS_F32, 100, 64, 64)},
                         {.problem = made_up_gemm(CLBLAS_F32, 5000, 64, 64)}};
    for (int allows = 0; allows < 2; allows++) {
        tb_results results = {0}, pruned = {0};
        made_up_model(&results, &gpu, CLBLAS_F32);
        tb_model *model = results.models[0].model;
        tb_model_prune(model, &survey, &(tb_shapes){.items = shapes, .count = 2}, 1, allows ? 0.03 : 0.01,
                       stderr);
        assert_int_equal(model->pool[0].price_percent + model->pool[1].price_percent, allows ? 8 : 0);
        assert_int_equal(tb_results_add_survey(&pruned, &survey, model), 0);
        size_t only = model->pool[0].price_percent != 0;
        assert_choice(&pruned, &gpu, 100, allows ? only : 0);
        assert_choice(&pruned, &gpu, 5000, allows ? only : 1);
        tb_results_close(&results);
        tb_results_close(&pruned);
    }
}

/* Of three configs, the trees favour the second for small m by more than any price, although it gains
 * nothing. They favour the third for large m. Removing the second moves the third to its place in the pool.
 */
static void removing_a_config_leaves_the_others_their_predictions(void **state)
{
    (void)state;
    const tb_device gpu = made_up_gpu("Toy GPU");
    tb_config configs[] = {*made_up_config(0), *made_up_config(1), *made_up_config(2)};
    tb_timing small[] = {{0, 1}, {1, 1.2}, {2, 2}}, large[] = {{0, 2}, {1, 2}, {2, 1}};
    tb_survey_row rows[] = {{made_up_gemm(CLBLAS_F32, 64, 64, 64), small, 3},
                            {made_up_gemm(CLBLAS_F32, 4096, 64, 64), large, 3}};
    const tb_survey survey = {gpu, {"run", "2020"}, configs, 3, rows, 2};
    tb_model *model = tb_model_new(&rows[0].problem);
    for (; model->pool_count < 3; model->pool_count++)
        model->pool[model->pool_count] = (tb_pool_member){configs[model->pool_count], .cost = {1}};
    assert_true(tb_model_add_feature(model, "field:m") && tb_model_add_feature(model, "member"));
    enum { M_1024 = 512 * 26, SECOND = 512 * 16, HALF = -TB_LEAF_UNIT };
    const int16_t forest[] = {1, M_1024, 2, SECOND, 2, SECOND, 2, 0, 0, -HALF, 0, 0, 0, HALF, 0, 0, 0, HALF};
    assert_int_equal(tb_model_set_forest(model, forest, TB_COUNT(forest) / 2), 0);
    tb_shape shapes[] = {{.problem = made_up_gemm(CLBLAS_F32, 100, 64, 64)}, {.problem = rows[0].problem}};
    tb_model_prune(model, &survey, &(tb_shapes){.items = shapes, .count = 2}, 1, 0.01, stderr);
    assert_int_equal(model->pool_count, 2);
    tb_results pruned = {0};
    assert_int_equal(tb_results_add_survey(&pruned, &survey, model), 0);
    assert_choice(&pruned, &gpu, 100, 0);
    assert_choice(&pruned, &gpu, 5000, 2);
    tb_results_close(&pruned);
    tb_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_price_counts_for_predictions_and_for_measurements),
        cmocka_unit_test(pruning_saves_a_build_only_within_the_allowed_loss),
        cmocka_unit_test(removing_a_config_leaves_the_others_their_predictions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
