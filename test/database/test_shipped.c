/* The built-in database: it says what its result files say, and its configs compute the right answer. */
#include "base/hash_map.h"
#include "core/spread.h"
#include "ops/gemm/gemm.h"
#include "select/builtin.h"
#include "select/sources.h"
#include "test/support/gemm_draw.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

/* Each costs a build. SHIPPED_CONFIGS=1000 runs them all. */
enum { SAMPLED_CONFIGS = 8 };

static tb_catalog compiled;

static void load_compiled(void)
{
    if (!tb_builtin_tables[0])
        skip_because("the built-in database is empty");
    tb_catalog_close(&compiled);
    for (size_t i = 0; tb_builtin_tables[i]; i++) {
        assert_int_equal(tb_catalog_add_builtin(&compiled, tb_builtin_tables[i]), CLBLAS_SUCCESS);
        assert_int_equal(!compiled.tables[i].model, !tb_builtin_tables[i]->pool);
    }
    tb_catalog_sort(&compiled);
}

static void assert_same_choice(const tb_catalog *read, const tb_device *device, const tb_problem *problem,
                               size_t scratch_limit)
{
    const tb_request request = {device, problem, .scratch_limit = scratch_limit};
    tb_choice from_files, from_tables;
    assert_int_equal(
        tb_select_from(&(tb_sources){.catalogs[TB_FROM_BUILTIN] = read}, &request, &from_files, 1), 1);
    assert_int_equal(
        tb_select_from(&(tb_sources){.catalogs[TB_FROM_BUILTIN] = &compiled}, &request, &from_tables, 1), 1);
    if (scratch_limit > 0) {
        assert_true(tb_config_equal(&from_files.config, &from_tables.config));
        assert_string_equal(from_files.reason, from_tables.reason);
    }
    /* A problem without its permission is of another kind, which need not have results. */
    const tb_op *op = problem->op;
    if (scratch_limit > 0 && !(op->advise && op->advise(device, problem, scratch_limit).unused_permissions)) {
        assert_int_equal(from_tables.source, CLBLAS_SOURCE_BUILTIN);
        assert_string_equal(from_files.file, from_tables.file);
    }
    tb_plan plan;
    tb_config_plan(&from_tables.config, device, problem, &plan);
    assert_true(plan.scratch_bytes <= scratch_limit);
}

static void the_tables_choose_as_their_files_do(void **state)
{
    (void)state;
    load_compiled();
    tb_results files = {0};
    tb_catalog read = {0};
    assert_int_equal(tb_results_read(&files, "database/results"), CLBLAS_SUCCESS);
    assert_int_equal(tb_catalog_add(&read, &files), CLBLAS_SUCCESS);
    tb_catalog_sort(&read);
    tb_random random = {7};
    for (const tb_section *s = files.sections; s < files.sections + files.section_count; s++) {
        if (s->kind == TB_SECTION_IMPORTED || !tb_section_best(s))
            continue;
        assert_same_choice(&read, &s->device, &s->problem, SIZE_MAX);
        assert_same_choice(&read, &s->device, &s->problem, 0);
        if (s->kind == TB_SECTION_SURVEYED && s->problem.op == &tb_gemm_op) {
            tb_problem unseen;
            tb_draw_shape(&random, &tb_gemm_op, tb_problem_type(&s->problem)->code,
                          (tb_shape_limits){1e11, 384e6}, &unseen);
            unseen.field[TB_GEMM_TF32] = s->problem.field[TB_GEMM_TF32];
            unseen.field[TB_GEMM_SPLIT_FP32] = s->problem.field[TB_GEMM_SPLIT_FP32];
            assert_same_choice(&read, &s->device, &unseen, SIZE_MAX);
        }
    }
    tb_catalog_close(&read);
    tb_results_close(&files);
}

/* Where the config's way of splitting needs another device, its program can still run unsplit. */
static bool adapt(tb_config *config, const tb_device *device, const tb_problem *problem)
{
    for (size_t i = config->family->param_count; i-- > 0 && tb_config_why_invalid(config, device, problem);)
        if (config->family->params[i].in_plan)
            config->values[i] = config->family->params[i].values[0];
    return !tb_config_why_invalid(config, device, problem);
}

/* Ragged against every tile, but aligned, as most of the shapes that the configs won on are. */
static bool run_ragged(const tb_test_device *device, const tb_problem *kind, tb_config config, uint64_t key)
{
    static const size_t shapes[][3] = {{296, 139, 200}, {296, 3, 1064}, {8, 139, 1064}};
    for (size_t i = 0; i < TB_COUNT(shapes); i++) {
        clblas_gemm_desc desc =
            tb_gemm_desc(kind->field[TB_PRECISION], shapes[i][0], shapes[i][1], shapes[i][2]);
        desc.math = kind->field[TB_GEMM_SPLIT_FP32] ? CLBLAS_MATH_SPLIT : kind->field[TB_GEMM_TF32];
        desc.trans_a = key % 2 ? CLBLAS_TRANS : CLBLAS_NO_TRANS;
        tb_gemm_case test;
        tb_gemm_case_open(&test, device, &desc, TB_DATA_DECIMALS, key);
        tb_problem problem = tb_problem_of(&test.desc);
        tb_config adapted = config;
        bool is_legal = adapt(&adapted, &device->target.device, &problem);
        char text[TB_CONFIG_TEXT_BYTES];
        if (is_legal && (tb_run_config(&test, &adapted) || tb_gemm_case_check(&test)))
            fail_msg("%s %s: %s", config.family->name, tb_config_text(&adapted, text), clblas_last_error());
        tb_gemm_case_close(&test);
        if (is_legal)
            return true;
    }
    return false;
}

static void shipped_configs_match_the_reference(void **state)
{
    load_compiled();
    const tb_test_device *device = *state;
    uint64_t left = tb_test_setting("SHIPPED_CONFIGS", SAMPLED_CONFIGS), ran = 0;
    size_t most = 0;
    for (size_t i = 0; i < compiled.table_count; i++)
        most = compiled.tables[i].config_count > most ? compiled.tables[i].config_count : most;
    tb_hash_map tried = {0};
    for (size_t at = 0; at < most * compiled.table_count && ran < left; at++) {
        const tb_result_table *table = &compiled.tables[at % compiled.table_count];
        const tb_type *type = tb_problem_type(&table->kind);
        if (table->kind.op != &tb_gemm_op || !table->config_count ||
            !tb_device_has_type(&device->target.device, type))
            continue;
        const tb_config *config = &table->configs[at / compiled.table_count % table->config_count];
        uint64_t key = tb_hash_config(config, type->code + table->kind.field[TB_GEMM_TF32]);
        if (!tb_hash_map_get(&tried, key, NULL))
            ran += run_ragged(device, &table->kind, *config, key);
        tb_hash_map_put(&tried, key, 0);
    }
    tb_hash_map_close(&tried);
    assert_true(ran > 0);
}

static bool is_of_mma(const tb_config *config, void *context)
{
    (void)context;
    return config->family == tb_family_find(&tb_gemm_op, "mma");
}

static void a_pool_without_its_family_yields_to_the_defaults(void **state)
{
    (void)state;
    load_compiled();
    tb_device h100 = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 580);
    const tb_problem problem = made_up_gemm(CLBLAS_F32, 4000, 4000, 4000);
    const tb_sources sources = {.catalogs[TB_FROM_BUILTIN] = &compiled};
    tb_request request = {&h100, &problem, .scratch_limit = SIZE_MAX};
    tb_choice choice;
    assert_int_equal(tb_select_from(&sources, &request, &choice, 1), 1);
    assert_int_equal(choice.source, CLBLAS_SOURCE_BUILTIN);
    request.has_failed = is_of_mma;
    assert_int_equal(tb_select_from(&sources, &request, &choice, 1), 1);
    assert_int_equal(choice.source, CLBLAS_SOURCE_DEFAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tables_choose_as_their_files_do),
                                       cmocka_unit_test(shipped_configs_match_the_reference),
                                       cmocka_unit_test(a_pool_without_its_family_yields_to_the_defaults)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
