/* Seeded damage to every sort of file. Each must be refused with a message, or be safe to select from and to
 * rewrite. FUZZ_ROUNDS and FUZZ_SEED give a longer or another run. */
#include "base/random.h"
#include "ops/gemm/gemm.h"
#include "results/model_file.h"
#include "select/sources.h"
#include "test/support/device.h"
#include "test/support/made_up.h"

#include <stdlib.h>
#include <string.h>

static json_t *odd_value(tb_random *random)
{
    static const char *const values[] = {"null",
                                         "true",
                                         "[]",
                                         "{}",
                                         "[[]]",
                                         "0",
                                         "1",
                                         "2",
                                         "-1",
                                         "255",
                                         "32767",
                                         "-32768",
                                         "4294967296",
                                         "9223372036854775807",
                                         "1e308",
                                         "1e-320",
                                         "0.5",
                                         "\"\"",
                                         "\"0\"",
                                         "\"1\"",
                                         "\"3\"",
                                         "\"90\"",
                                         "\"6464\"",
                                         "\"16777216\"",
                                         "\"2147483648\"",
                                         "\"18446744073709551615\"",
                                         "\"%s%n\\u001b\"",
                                         "\"SM99999999999.\"",
                                         "\"CPU\""};
    return json_loads(values[tb_random_below(random, TB_COUNT(values))], JSON_DECODE_ANY, NULL);
}

/* Walks down at random, then replaces or removes what it has reached. */
static void damage_value(json_t *json, tb_random *random)
{
    size_t size = json_array_size(json) + json_object_size(json);
    if (size == 0)
        return;
    size_t index = tb_random_below(random, size);
    void *item = json_object_iter(json);
    for (size_t i = 0; item && i < index; i++)
        item = json_object_iter_next(json, item);
    json_t *child = item ? json_object_iter_value(item) : json_array_get(json, index);
    uint64_t action = tb_random_below(random, 8);
    if ((json_is_array(child) || json_is_object(child)) && tb_random_below(random, 8) > 0)
        damage_value(child, random);
    else if (action == 0 && item)
        json_object_del(json, json_object_iter_key(item));
    else if (action == 0)
        json_array_remove(json, index);
    else if (item)
        json_object_iter_set_new(json, item, odd_value(random));
    else
        json_array_set_new(json, index, odd_value(random));
}

/* Most keys are in the header, so nested parts are picked more often than their share. */
static char *damaged(const json_t *original, tb_random *random)
{
    static const char *const parts[] = {"results", "failed", "model", "measurements", "configs", "fields"};
    json_t *json = json_deep_copy(original);
    for (uint64_t left = 1 + tb_random_below(random, 3); left > 0; left--) {
        json_t *part = json_object_get(json, parts[tb_random_below(random, TB_COUNT(parts))]);
        damage_value(part ? part : json, random);
    }
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    if (tb_random_below(random, 16) == 0)
        text[tb_random_below(random, strlen(text))] = (char)tb_random_below(random, 256);
    return text;
}

static void assert_safe_to_use(tb_results *results)
{
    char *text;
    tb_results again = {0};
    if (!results->is_newer) {
        assert_int_equal(tb_results_text(results, &text), CLBLAS_SUCCESS);
        if (tb_results_parse(&again, "again.json", text, strlen(text)))
            fail_msg("%s", clblas_last_error());
        assert_int_equal(again.section_count, results->section_count);
        tb_results_close(&again);
        free(text);
    }
    tb_catalog catalog = {0};
    assert_int_equal(tb_catalog_add(&catalog, results), CLBLAS_SUCCESS);
    tb_catalog_sort(&catalog);
    const tb_device gpu = made_up_gpu("Test GPU");
    const tb_problem problem = made_up_gemm(CLBLAS_F32, 200, 300, 4000);
    tb_choice choices[4];
    size_t count =
        tb_select_from(&(tb_sources){.catalogs[TB_FROM_STORE] = &catalog},
                       &(tb_request){&gpu, &problem, .scratch_limit = SIZE_MAX}, choices, TB_COUNT(choices));
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++)
        assert_null(tb_config_why_invalid(&choices[i].config, &gpu, &problem));
    tb_catalog_close(&catalog);
}

static void fuzz(char *text)
{
    json_t *original = json_loads(text, 0, NULL);
    free(text);
    tb_random random = {tb_test_setting("FUZZ_SEED", 1) << 32};
    uint64_t rounds = tb_test_setting("FUZZ_ROUNDS", 1000), accepted = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        tb_results results = {0};
        text = damaged(original, &random);
        clblas_status status = tb_results_parse(&results, "fuzz.json", text, strlen(text));
        if (status) {
            assert_int_equal(status, CLBLAS_BAD_FILE);
            assert_contains(clblas_last_error(), "fuzz.json: ");
            assert_null(strchr(clblas_last_error(), '\x1b'));
        } else {
            assert_safe_to_use(&results);
            accepted++;
        }
        tb_results_close(&results);
        free(text);
    }
    assert_in_range(accepted, rounds / 20, rounds - rounds / 20);
    json_decref(original);
}

static void tuned_results(void **state)
{
    (void)state;
    tb_results results = {0};
    const tb_device gpu = made_up_gpu("Test GPU");
    tb_section *section = made_up_section(&results, &gpu, made_up_gemm(CLBLAS_F32, 256, 256, 4096), 0, 1);
    tb_section_add_failure(section, made_up_config(1), "wrong");
    tb_section_add(section, made_up_config(MADE_UP_PLAIN), 0.5);
    fuzz(made_up_edit(&results, "", ""));
    tb_results_close(&results);
}

static void models(void **state)
{
    (void)state;
    tb_results results = {0};
    const tb_device gpu = made_up_gpu("Test GPU");
    made_up_model(&results, &gpu, CLBLAS_F32);
    fuzz(made_up_edit(&results, "", ""));
    tb_results_close(&results);
}

/* Reading a model plans its configs, with device properties and sizes from the untrusted file. */
static void fuzz_families(const tb_device *device, const tb_op *op)
{
    tb_config configs[TB_MAX_POOL];
    tb_timing timings[TB_MAX_POOL];
    tb_survey_row row = {.timings = timings};
    tb_problem_init(&row.problem, op);
    row.problem.field[TB_PRECISION] = CLBLAS_F16;
    if (op == &tb_gemm_op)
        row.problem.field[TB_GEMM_N] = 8;
    assert_int_equal(tb_problem_complete(&row.problem), CLBLAS_SUCCESS);
    tb_model *model = tb_model_new(&row.problem);
    for (size_t i = 0; i < op->family_count; i++) {
        size_t at = row.timing_count;
        tb_family_default(op->families[i], device, &row.problem, &configs[at]);
        if (configs[at].family) {
            timings[row.timing_count++] = (tb_timing){at, 1};
            model->pool[model->pool_count++].config = configs[at];
        }
    }
    const tb_survey survey = {*device, {"run", "2020"}, configs, row.timing_count, &row, 1};
    tb_results results = {0};
    if (tb_results_add_survey(&results, &survey, model))
        fail_msg("%s: %s", op->name, clblas_last_error());
    fuzz(made_up_edit(&results, "", ""));
    tb_results_close(&results);
    tb_model_free(model);
}

static void models_of_every_family(void **state)
{
    (void)state;
    tb_device hopper = made_up_nvidia("Test GPU", 90, 580), cpu = made_up_gpu("Test GPU");
    cpu.type = CL_DEVICE_TYPE_CPU;
    cpu.vector_width = 8;
    cpu.local_bytes = 512 << 10;
    for (size_t i = 0; i < tb_op_count; i++) {
        fuzz_families(&hopper, tb_ops[i]);
        fuzz_families(&cpu, tb_ops[i]);
    }
}

static void clblast_results(void **state)
{
    (void)state;
    fuzz(made_up_clblast("xgemm_1", "\"clblast_device_architecture\": \"SM7.0\",", MADE_UP_XGEMM));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tuned_results), cmocka_unit_test(models),
                                       cmocka_unit_test(models_of_every_family),
                                       cmocka_unit_test(clblast_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
