/* Pools, models and their files, on a toy GPU's times. */
#include "ops/gemm/gemm.h"
#include "select/sources.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/learn/boost.h"
#include "tuning/learn/candidates.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHAPES = 300, POOL = 8 };

static tb_device gpu;
static tb_results measured;
static tb_surveys surveys;
static double weights[SHAPES];

static int set_up(void **state)
{
    (void)state;
    gpu = made_up_gpu("Toy GPU");
    made_up_survey(&measured, &gpu, CLBLAS_F16, SHAPES, 1);
    tb_surveys_gather(&measured, POOL, &surveys);
    for (size_t i = 0; i < SHAPES; i++)
        weights[i] = 1;
    return surveys.count != 1;
}

static int tear_down(void **state)
{
    (void)state;
    tb_surveys_close(&surveys);
    tb_results_close(&measured);
    return 0;
}

static void a_pool_prefers_specialists_and_starts_without_scratch(void **state)
{
    (void)state;
    tb_config configs[] = {*made_up_config(MADE_UP_PLAIN), *made_up_config(0), *made_up_config(1),
                           *made_up_config(MADE_UP_PLAIN + 1), *made_up_config(MADE_UP_PLAIN + 2)};
    tb_timing first[] = {{0, 1.1}, {1, 3}, {2, 4}, {3, 1}, {4, 9}},
              second[] = {{0, 1.1}, {1, 3}, {2, 4}, {4, 1}};
    tb_problem deep = made_up_gemm(CLBLAS_F32, 256, 256, 4096);
    tb_survey_row rows[] = {{deep, first, 5}, {deep, second, 4}};
    const tb_survey survey = {
        .device = gpu, .configs = configs, .config_count = 5, .rows = rows, .row_count = 2};
    tb_config_pool pool;
    tb_config_pool_choose(&survey, weights, 2, &pool);
    assert_int_equal(pool.configs[0], 1);
    assert_int_equal(pool.configs[1], 0);
    tb_config_pool_choose(&survey, weights, 24, &pool);
    assert_int_equal(pool.count, 3);
    assert_true(tb_config_pool_best(&pool, &rows[0]) == 1 && tb_config_pool_best(&pool, &rows[1]) == 1);
}

static tb_config parsed(const char *text)
{
    tb_config config;
    assert_int_equal(tb_config_parse(&tb_gemm_op, text, &config), CLBLAS_SUCCESS);
    return config;
}

#define SMALL "portable TILE_M=16 TILE_N=16 TILE_K=8 "
#define LARGE "portable TILE_M=64 TILE_N=64 TILE_K=8 ITEM_M=4 ITEM_N=4 "

static void a_candidate_gets_the_settings_that_won_on_other_shapes(void **state)
{
    (void)state;
    tb_config configs[] = {parsed(LARGE "SPLIT=1"), parsed(SMALL "SPLIT=4 SPLIT_COST=64"),
                           parsed("portable TILE_K=4")};
    tb_timing cube[] = {{2, 9}, {0, 1}}, deep[] = {{1, 1}, {0, 1.2}, {2, 9}};
    tb_survey_row rows[] = {{made_up_gemm(CLBLAS_F32, 4096, 4096, 4096), cube, 2},
                            {made_up_gemm(CLBLAS_F32, 32, 32, 65536), deep, 3}};
    const tb_survey searches = {
        .device = gpu, .configs = configs, .config_count = 3, .rows = rows, .row_count = 2};
    const tb_config expected[] = {configs[0],
                                  parsed(LARGE),
                                  parsed(LARGE "SPLIT=4 SPLIT_COST=64"),
                                  configs[1],
                                  parsed(SMALL "SPLIT_COST=64"),
                                  parsed(SMALL "SPLIT=1")};
    tb_ranked_configs candidates = tb_candidates_rank(&searches, &(tb_shapes){0}, 2);
    assert_int_equal(candidates.count, TB_COUNT(expected));
    for (size_t i = 0; i < candidates.count; i++)
        assert_true(tb_config_equal(&candidates.items[i].config, &expected[i]));
    free(candidates.items);
}

static void a_split_tail_costs_only_its_own_steps(void **state)
{
    (void)state;
    enum { SPAN = 5, MEAN_STEPS = 7 };
    const tb_problem problem = made_up_gemm(CLBLAS_F32, 64, 64, 64);
    tb_plan plan = {1, .tiling = {.tiles = 85,
                                  .work_units = 160,
                                  .steps = 64,
                                  .resident = 80,
                                  .tail_work_units = 80,
                                  .tail_steps = 4}};
    double terms[TB_COST_TERMS];
    tb_cost_terms(&gpu, &problem, &plan, terms);
    assert_true(terms[SPAN] == 68 && terms[MEAN_STEPS] == 68);
}

static tb_choice choose(tb_results *models, tb_problem problem, size_t scratch_limit)
{
    static tb_catalog catalog;
    if (models) {
        tb_catalog_close(&catalog);
        assert_int_equal(tb_catalog_add(&catalog, models), CLBLAS_SUCCESS);
        tb_catalog_sort(&catalog);
    }
    tb_choice choice;
    const tb_sources sources = {.catalogs[TB_FROM_BUILTIN] = &catalog};
    assert_int_equal(
        tb_select_from(&sources, &(tb_request){&gpu, &problem, .scratch_limit = scratch_limit}, &choice, 1),
        1);
    return choice;
}

static void a_written_model_chooses_by_its_trees(void **state)
{
    (void)state;
    tb_results models = {0};
    made_up_model(&models, &gpu, CLBLAS_F16);
    tb_choice low = choose(&models, made_up_gemm(CLBLAS_F16, 1024, 72, 72), 0);
    tb_choice high = choose(NULL, made_up_gemm(CLBLAS_F16, 1032, 72, 72), 0);
    tb_choice similar = choose(NULL, made_up_gemm(CLBLAS_BF16, 1032, 72, 72), 0);
    assert_true(tb_config_equal(&low.config, made_up_config(0)));
    assert_true(tb_config_equal(&high.config, made_up_config(1)));
    assert_true(tb_config_equal(&similar.config, made_up_config(1)));
    assert_non_null(strstr(low.reason, "the model predicts 10.616 GFLOPS"));

    /* The measurement outranks the model, and the fastest config measured is outside the pool. */
    tb_choice exact = choose(NULL, made_up_gemm(CLBLAS_F16, 64, 64, 64), 0);
    assert_true(tb_config_equal(&exact.config, made_up_config(1)));
    assert_non_null(strstr(exact.reason, "exact shape"));

    /* It does so with an epilogue too, but not with a transpose. */
    tb_problem variant = made_up_gemm(CLBLAS_BF16, 64, 64, 64);
    variant.field[TB_GEMM_BIAS] = variant.field[TB_GEMM_FP32_OUT] = 1;
    exact = choose(NULL, variant, 0);
    assert_true(tb_config_equal(&exact.config, made_up_config(1)));
    variant.field[TB_GEMM_TRANS_A] = 1;
    exact = choose(NULL, variant, 0);
    assert_true(tb_config_equal(&exact.config, made_up_config(0)));
    tb_results_close(&models);
}

static void a_mismatched_model_is_ignored_and_a_broken_one_refused(void **state)
{
    (void)state;
    static const struct {
        const char *old, *new_text, *message;
        bool is_error;
    } cases[] = {
        {"\"member\"", "\"later\"", "model.features[1]: an unknown feature", false},
        {"\"revision\":", "\"revision\":9", "another revision", false},
        {"\"cost\":[", "\"cost\":[0,", "cost terms", false},
        {"\"cost\":[1.0", "\"cost\":[-1", "model.pool[0].cost[0]", true},
        {"\"config\":0", "\"config\":3", "model.pool[0].config", true},
        {"\"forest\":[1,", "\"forest\":[3,", "model.forest: tree 0", true},
        {"\"forest\":[", "\"forest\":[1,0,", "cut short", true},
        {"\"forest\":[", "\"forest\":[0,1e9,", "model.forest[1]", true},
        {"\"measurements\":[[[16,", "\"measurements\":[[[32,", "measurements[0][0]", true},
        {"_units\":\"80", "_units\":\"0", "device_compute_units", true},
    };
    tb_results models = {0};
    made_up_model(&models, &gpu, CLBLAS_F16);
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        char *text = made_up_edit(&models, cases[i].old, cases[i].new_text);
        tb_results read = {0};
        assert_int_equal(tb_results_parse(&read, "m.json", text, strlen(text)),
                         cases[i].is_error ? CLBLAS_BAD_FILE : 0);
        assert_contains(cases[i].is_error ? clblas_last_error() : read.notes[0], cases[i].message);
        assert_true(cases[i].is_error || (!read.models[0].model && read.section_count == 1));
        tb_results_close(&read);
        free(text);
    }
    tb_results_close(&models);
}

static void train(const tb_survey *survey, tb_results *models)
{
    tb_config_pool pool;
    tb_model *model = NULL;
    tb_config_pool_choose(survey, weights, POOL, &pool);
    assert_int_equal(tb_model_fit(survey, &pool, (tb_forest_size){150, 24}, &model), CLBLAS_SUCCESS);
    assert_int_equal(model->tree_count, 150);
    assert_int_equal(tb_results_add_survey(models, survey, model), CLBLAS_SUCCESS);
    assert_memory_equal(models->models[0].model->nodes, model->nodes, model->node_count * sizeof(tb_node));
    assert_memory_equal(models->models[0].model->pool, model->pool, sizeof model->pool);
    tb_model_free(model);
}

enum { EXAMPLES = 2000 };

/* A step in one feature, and a slope in another that has more values than there are bins. */
static double target_of(size_t example)
{
    return (example % 2 ? 1 : -0.5) + (double)example / EXAMPLES;
}

static void derive_squared_error(const double *scores, float *gradients, float *curvatures, void *context)
{
    (void)context;
    for (size_t i = 0; i < EXAMPLES; i++) {
        gradients[i] = (float)(scores[i] - target_of(i));
        curvatures[i] = 1;
    }
}

static void the_library_predicts_what_the_trees_were_fitted_to(void **state)
{
    (void)state;
    static tb_candidate candidates[EXAMPLES];
    static const int16_t *features[EXAMPLES];
    static double scores[EXAMPLES];
    for (int i = 0; i < EXAMPLES; i++) {
        candidates[i] = (tb_candidate){.estimate_ms = 1, .features = {INT16_MIN, i % 2, 7, 16 * i - 9000}};
        features[i] = candidates[i].features;
    }
    tb_model *model = tb_model_new(&surveys.items[0].rows[0].problem);
    model->feature_count = 4;
    const tb_boosting boosting = {features, EXAMPLES, 60, 16, derive_squared_error, NULL};
    assert_int_equal(tb_boost(&boosting, model, scores), CLBLAS_SUCCESS);
    for (size_t i = 0; i < EXAMPLES; i++) {
        assert_float_equal(log2(tb_model_pick(model, &candidates[i], 1)->predicted_ms), scores[i], 1e-6);
        assert_float_equal(scores[i], target_of(i), 0.02);
    }
    tb_model_free(model);
}

static double score(const tb_section *section, const tb_pool_member *pool, size_t pool_count,
                    const tb_config *chosen)
{
    double best = INFINITY, ms = INFINITY;
    for (const tb_result *r = section->results; r < section->results + section->result_count; r++) {
        for (size_t i = 0; i < pool_count; i++)
            best = tb_config_equal(&r->config, &pool[i].config) ? fmin(best, r->time_ms) : best;
        ms = tb_config_equal(&r->config, chosen) ? r->time_ms : ms;
    }
    return best / ms;
}

static void a_fitted_model_generalises(void **state)
{
    (void)state;
    tb_results models = {0}, unseen = {0};
    train(&surveys.items[0], &models);
    const tb_model *model = models.models[0].model;
    choose(&models, made_up_gemm(CLBLAS_F16, 1, 1, 1), 0);
    made_up_survey(&unseen, &gpu, CLBLAS_F16, 200, 2);
    double sum = 0;
    for (const tb_section *s = unseen.sections; s < unseen.sections + unseen.section_count; s++) {
        tb_choice choice = choose(NULL, s->problem, SIZE_MAX);
        sum += score(s, model->pool, model->pool_count, &choice.config);
        choice = choose(NULL, s->problem, 0);
        assert_int_equal(choice.source, CLBLAS_SOURCE_BUILTIN);
    }
    assert_true(sum / 200 > 0.97);
    tb_results_close(&models);
    tb_results_close(&unseen);
}

static void a_models_file_rebuilds_the_same_model(void **state)
{
    (void)state;
    tb_results first = {0}, second = {0};
    tb_surveys kept;
    train(&surveys.items[0], &first);
    tb_surveys_gather(&first, POOL, &kept);
    train(&kept.items[0], &second);
    assert_true(json_equal(first.models[0].json, second.models[0].json));
    tb_surveys_close(&kept);
    tb_results_close(&first);
    tb_results_close(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_prefers_specialists_and_starts_without_scratch),
        cmocka_unit_test(a_candidate_gets_the_settings_that_won_on_other_shapes),
        cmocka_unit_test(a_split_tail_costs_only_its_own_steps),
        cmocka_unit_test(a_written_model_chooses_by_its_trees),
        cmocka_unit_test(a_mismatched_model_is_ignored_and_a_broken_one_refused),
        cmocka_unit_test(the_library_predicts_what_the_trees_were_fitted_to),
        cmocka_unit_test(a_fitted_model_generalises),
        cmocka_unit_test(a_models_file_rebuilds_the_same_model),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
