/* The order of the sources, and the order within one. */
#include "base/options.h"
#include "ops/gemm/gemm.h"
#include "platform/files.h"
#include "select/sources.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

static tb_device gpu;
static tb_results files[TB_CATALOG_COUNT];

static int set_up(void **state)
{
    (void)state;
    gpu = made_up_gpu("Test GPU");
    return clblas_set_option("TUNEBLAS_DISABLE", NULL);
}

static int tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < TB_CATALOG_COUNT; i++)
        tb_results_close(&files[i]);
    return 0;
}

static tb_problem cube(uint64_t size)
{
    return made_up_gemm(CLBLAS_F32, size, size, size);
}

static tb_section *add(tb_origin origin, tb_problem problem, size_t config, int day)
{
    return made_up_section(&files[origin], &gpu, problem, config, day);
}

static size_t select_all(tb_request request, tb_choice *choices, size_t most)
{
    tb_catalog catalogs[TB_CATALOG_COUNT] = {0};
    tb_sources sources;
    for (size_t i = 0; i < TB_CATALOG_COUNT; i++) {
        assert_int_equal(tb_catalog_add(&catalogs[i], &files[i]), CLBLAS_SUCCESS);
        tb_catalog_sort(&catalogs[i]);
        sources.catalogs[i] = &catalogs[i];
    }
    size_t count = tb_select_from(&sources, &request, choices, most);
    for (size_t i = 0; i < TB_CATALOG_COUNT; i++)
        tb_catalog_close(&catalogs[i]);
    return count;
}

static tb_choice choose_within(tb_problem problem, size_t scratch_limit)
{
    tb_choice choice;
    assert_int_equal(select_all((tb_request){&gpu, &problem, .scratch_limit = scratch_limit}, &choice, 1), 1);
    return choice;
}

static bool chooses(tb_problem problem, size_t config, clblas_source source)
{
    tb_choice choice = choose_within(problem, SIZE_MAX);
    return choice.source == source && tb_config_equal(&choice.config, made_up_config(config));
}

static void two_sizes_are_both_kept_and_chosen_by_shape(void **state)
{
    (void)state;
    add(TB_FROM_STORE, cube(64), 0, 1);
    add(TB_FROM_STORE, cube(1024), 1, 2);
    assert_true(chooses(cube(64), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(cube(100), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(cube(1024), 1, CLBLAS_SOURCE_USER));
    assert_true(chooses(cube(8000), 1, CLBLAS_SOURCE_USER));
    assert_non_null(strstr(choose_within(cube(64), 0).reason, "exact shape"));
    assert_non_null(strstr(choose_within(cube(8000), 0).reason, "nearest shape, gemm fp32 m=1024"));
}

static void the_user_beats_the_built_in_database_within_a_factor_of_two(void **state)
{
    (void)state;
    add(TB_FROM_STORE, cube(256), 0, 1);
    add(TB_FROM_BUILTIN, cube(512), 1, 2);
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 512, 512, 508), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(cube(512), 1, CLBLAS_SOURCE_BUILTIN));
    assert_true(chooses(cube(128), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 256, 256, 513), 1, CLBLAS_SOURCE_BUILTIN));
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 127, 256, 256), 1, CLBLAS_SOURCE_BUILTIN));
}

static tb_problem mixed(clblas_type precision, clblas_type a_type, clblas_type b_type)
{
    tb_problem problem = made_up_gemm(precision, 256, 256, 256);
    problem.field[TB_GEMM_TRANS_A] = 1;
    problem.field[TB_GEMM_A_TYPE] = a_type;
    problem.field[TB_GEMM_B_TYPE] = b_type;
    assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
    return problem;
}

static void a_mix_of_types_serves_the_mixes_of_the_same_sizes(void **state)
{
    (void)state;
    add(TB_FROM_STORE, mixed(CLBLAS_F16, CLBLAS_Q4_0, 0), 0, 1);
    add(TB_FROM_STORE, mixed(CLBLAS_F16, CLBLAS_E4M3, CLBLAS_E4M3), 1, 2);
    assert_true(chooses(mixed(CLBLAS_BF16, CLBLAS_Q4_0, 0), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(mixed(CLBLAS_F32, CLBLAS_Q4_0, CLBLAS_F16), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(mixed(CLBLAS_BF16, CLBLAS_E5M2, CLBLAS_E4M3), 1, CLBLAS_SOURCE_USER));
    const tb_problem others[] = {mixed(CLBLAS_F16, 0, 0), mixed(CLBLAS_F16, CLBLAS_Q8_0, 0),
                                 mixed(CLBLAS_F32, CLBLAS_Q4_0, 0), mixed(CLBLAS_F16, CLBLAS_I8, CLBLAS_I8)};
    for (size_t i = 0; i < TB_COUNT(others); i++)
        assert_int_equal(choose_within(others[i], SIZE_MAX).source, CLBLAS_SOURCE_DEFAULT);
}

static void a_built_in_quantised_entry_serves_only_similar_shapes(void **state)
{
    (void)state;
    tb_problem problem = mixed(CLBLAS_F16, CLBLAS_E4M3, CLBLAS_E4M3);
    add(TB_FROM_BUILTIN, problem, 1, 1);
    problem.field[TB_GEMM_N] = 192;
    assert_true(chooses(problem, 1, CLBLAS_SOURCE_BUILTIN));
    problem.field[TB_GEMM_TRANS_B] = 1;
    assert_int_equal(choose_within(problem, SIZE_MAX).source, CLBLAS_SOURCE_DEFAULT);
    problem.field[TB_GEMM_TRANS_B] = 0;
    problem.field[TB_GEMM_N] = 191;
    assert_int_equal(choose_within(problem, SIZE_MAX).source, CLBLAS_SOURCE_DEFAULT);
    problem.field[TB_GEMM_N] = 257;
    assert_int_equal(choose_within(problem, SIZE_MAX).source, CLBLAS_SOURCE_DEFAULT);
}

static void add_with_range(tb_problem problem, size_t config, uint64_t least_m, uint64_t most_m)
{
    tb_range range = tb_range_of(&problem);
    range.least[TB_GEMM_M] = least_m;
    range.most[TB_GEMM_M] = most_m;
    tb_section *section = add(TB_FROM_STORE, problem, config, 5);
    assert_true(tb_section_set_range(section, &range));
    tb_section_add(section, made_up_config(9), 2);
}

static void an_entry_with_a_range_serves_that_range_and_nothing_else(void **state)
{
    (void)state;
    add_with_range(cube(256), 0, 200, 1000);
    assert_true(chooses(cube(256), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 200, 256, 256), 0, CLBLAS_SOURCE_USER));
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 1000, 256, 256), 0, CLBLAS_SOURCE_USER));
    const tb_problem outside[] = {
        made_up_gemm(CLBLAS_F32, 196, 256, 256), made_up_gemm(CLBLAS_F32, 1004, 256, 256),
        made_up_gemm(CLBLAS_F32, 256, 260, 256), made_up_gemm(CLBLAS_F32, 257, 256, 256)};
    for (size_t i = 0; i < TB_COUNT(outside); i++)
        assert_int_equal(choose_within(outside[i], SIZE_MAX).source, CLBLAS_SOURCE_DEFAULT);
    /* The runner-up was timed on the tuned shape alone. */
    tb_choice choices[2];
    tb_problem inside = made_up_gemm(CLBLAS_F32, 300, 256, 256);
    select_all((tb_request){&gpu, &inside, .scratch_limit = SIZE_MAX}, choices, 2);
    assert_int_equal(choices[1].source, CLBLAS_SOURCE_DEFAULT);
}

static void a_range_beats_a_model_but_not_a_built_in_entry_for_the_very_shape(void **state)
{
    (void)state;
    add_with_range(cube(64), 5, 32, 128);
    made_up_model(&files[TB_FROM_STORE], &gpu, CLBLAS_F32);
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 100, 64, 64), 5, CLBLAS_SOURCE_USER));
    tb_results_close(&files[TB_FROM_STORE]);
    add_with_range(cube(64), 5, 32, 128);
    add(TB_FROM_BUILTIN, made_up_gemm(CLBLAS_F32, 96, 64, 64), 6, 1);
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 100, 64, 64), 5, CLBLAS_SOURCE_USER));
    assert_true(chooses(made_up_gemm(CLBLAS_F32, 96, 64, 64), 6, CLBLAS_SOURCE_BUILTIN));
}

static void every_source_has_its_rank(void **state)
{
    (void)state;
    gpu.ptx_arch = 61;
    tb_device sibling = made_up_gpu("Sibling"), stranger = made_up_gpu("Stranger");
    sibling.ptx_arch = 61;
    stranger.ptx_arch = 90;
    made_up_section(&files[TB_FROM_BUILTIN], &stranger, cube(256), 8, 9);
    made_up_section(&files[TB_FROM_STORE], &sibling, cube(256), 9, 9);
    made_up_section(&files[TB_FROM_BUILTIN], &sibling, cube(256), 6, 7);
    add(TB_FROM_CALLS, cube(256), 5, 6)->kind = TB_SECTION_IMPORTED;
    add(TB_FROM_CALLS, cube(256), 4, 5)->results[0].revision--;
    add(TB_FROM_BUILTIN, cube(260), 3, 4);
    add(TB_FROM_STORE, cube(256), 2, 3);
    add(TB_FROM_VARIABLE, cube(256), 1, 2);
    add(TB_FROM_CALLS, cube(300), 0, 1);

    const clblas_source expected[] = {
        CLBLAS_SOURCE_USER, CLBLAS_SOURCE_USER,     CLBLAS_SOURCE_USER,         CLBLAS_SOURCE_BUILTIN,
        CLBLAS_SOURCE_USER, CLBLAS_SOURCE_IMPORTED, CLBLAS_SOURCE_ARCHITECTURE, CLBLAS_SOURCE_DEFAULT};
    tb_choice choices[8];
    tb_problem problem = cube(256);
    assert_int_equal(select_all((tb_request){&gpu, &problem, .scratch_limit = SIZE_MAX}, choices, 8), 8);
    for (size_t i = 0; i < 8; i++) {
        assert_int_equal(choices[i].source, expected[i]);
        assert_true(i == 7 || tb_config_equal(&choices[i].config, made_up_config(i)));
    }
}

static void the_newer_run_wins_whatever_its_time(void **state)
{
    (void)state;
    add(TB_FROM_STORE, cube(256), 0, 5)->results[0].time_ms = 9;
    add(TB_FROM_STORE, cube(256), 1, 4);
    add(TB_FROM_STORE, cube(256), 2, 6)->kind = TB_SECTION_SURVEYED;
    assert_true(chooses(cube(256), 0, CLBLAS_SOURCE_USER));
}

static void other_types_and_devices_say_nothing(void **state)
{
    (void)state;
    tb_device other = made_up_gpu("Other GPU");
    made_up_section(&files[TB_FROM_BUILTIN], &other, cube(256), 0, 1);
    add(TB_FROM_STORE, made_up_gemm(CLBLAS_F16, 256, 256, 256), 1, 1);
    assert_int_equal(choose_within(cube(256), SIZE_MAX).source, CLBLAS_SOURCE_DEFAULT);
}

static void a_scratch_limit_gives_the_best_entry_that_fits(void **state)
{
    (void)state;
    tb_problem deep = made_up_gemm(CLBLAS_F32, 256, 256, 4096);
    tb_section *section = add(TB_FROM_STORE, deep, MADE_UP_PLAIN, 1);
    size_t needed = section->results[0].scratch_bytes;
    tb_choice choice = choose_within(deep, 0);
    assert_int_equal(choice.source, CLBLAS_SOURCE_DEFAULT);
    tb_plan plan;
    tb_config_plan(&choice.config, &gpu, &deep, &plan);
    assert_int_equal(plan.scratch_bytes, 0);

    for (size_t i = MADE_UP_PLAIN + 1; i < MADE_UP_CONFIGS; i++)
        tb_section_add(section, made_up_config(i), 2);
    tb_section_add(section, made_up_config(0), 4);
    tb_section_add(section, made_up_config(1), 3);
    choice = choose_within(deep, needed);
    assert_true(tb_config_equal(&choice.config, made_up_config(MADE_UP_PLAIN)));
    choice = choose_within(deep, 0);
    assert_true(tb_config_equal(&choice.config, made_up_config(1)));
}

static bool is_first_config(const tb_config *config, void *context)
{
    (void)context;
    return tb_config_equal(config, made_up_config(0));
}

static void dropped_and_illegal_configs_give_way(void **state)
{
    (void)state;
    tb_problem problem = cube(256);
    tb_section_add(add(TB_FROM_STORE, problem, 0, 1), made_up_config(1), 2);
    tb_choice choice;
    assert_int_equal(
        select_all((tb_request){&gpu, &problem, SIZE_MAX, .has_failed = is_first_config}, &choice, 1), 1);
    assert_true(tb_config_equal(&choice.config, made_up_config(1)));

    gpu.max_group = 1;
    gpu.local_bytes = 0;
    choice = choose_within(problem, SIZE_MAX);
    assert_null(tb_config_why_invalid(&choice.config, &gpu, &problem));
}

static void exact_shapes_and_families_can_be_disabled(void **state)
{
    (void)state;
    add(TB_FROM_BUILTIN, cube(256), 0, 1);
    add(TB_FROM_BUILTIN, cube(2048), 1, 1);
    add(TB_FROM_STORE, cube(32), 2, 1);
    assert_int_equal(clblas_set_option("TUNEBLAS_DISABLE", "exact"), CLBLAS_SUCCESS);
    assert_true(chooses(cube(256), 1, CLBLAS_SOURCE_BUILTIN));
    assert_true(chooses(cube(32), 2, CLBLAS_SOURCE_USER));

    assert_int_equal(clblas_set_option("TUNEBLAS_DISABLE", "portable"), CLBLAS_SUCCESS);
    tb_problem problem = cube(256);
    tb_choice choice = {0};
    size_t count = select_all((tb_request){&gpu, &problem, .scratch_limit = SIZE_MAX}, &choice, 1);
    assert_true(count == 0 || choice.source == CLBLAS_SOURCE_DEFAULT);
}

static bool process_chooses(size_t config)
{
    tb_problem problem = cube(256);
    tb_choice choice;
    assert_int_equal(tb_select(&(tb_request){&gpu, &problem, .scratch_limit = SIZE_MAX}, &choice, 1), 1);
    return choice.source == CLBLAS_SOURCE_USER && tb_config_equal(&choice.config, made_up_config(config));
}

static void the_process_follows_its_options_and_skips_bad_files(void **state)
{
    (void)state;
    char path[TB_PATH_BYTES], *text;
    for (tb_origin origin = 0; origin < TB_FROM_BUILTIN; origin++)
        add(origin, cube(256), origin, 1);
    assert_false(process_chooses(TB_FROM_STORE));
    assert_int_equal(clblas_set_option("TUNEBLAS_STORE", made_up_path("new/store")), CLBLAS_SUCCESS);
    assert_int_equal(tb_store_add(&files[TB_FROM_CALLS], path), CLBLAS_SUCCESS);
    assert_true(process_chooses(TB_FROM_CALLS));
    assert_int_equal(remove(path), 0);
    assert_int_equal(tb_store_add(&files[TB_FROM_STORE], path), CLBLAS_SUCCESS);
    assert_int_equal(tb_file_write(made_up_path("new/store/a.json"), "{\"secti", 7), CLBLAS_SUCCESS);
    /* The store is read again when its option is set, even to the same folder. */
    assert_false(process_chooses(TB_FROM_STORE));
    assert_int_equal(clblas_set_option("TUNEBLAS_STORE", made_up_path("new/store")), CLBLAS_SUCCESS);
    assert_true(process_chooses(TB_FROM_STORE));
    assert_int_equal(clblas_set_option("TUNEBLAS_DISABLE", "store"), CLBLAS_SUCCESS);
    assert_false(process_chooses(TB_FROM_STORE));

    assert_int_equal(tb_results_write(&files[TB_FROM_VARIABLE], made_up_path("named.json")), CLBLAS_SUCCESS);
    text = tb_format("/missing::%s", made_up_path("named.json"));
    assert_int_equal(clblas_set_option("TUNEBLAS_RESULTS", text), CLBLAS_SUCCESS);
    free(text);
    assert_true(process_chooses(TB_FROM_VARIABLE));

    assert_int_equal(clblas_load_results(made_up_path("new/store")), CLBLAS_BAD_FILE);
    assert_non_null(strstr(clblas_last_error(), "a.json"));
    assert_int_equal(clblas_load_results(NULL), CLBLAS_INVALID_ARGUMENT);
    assert_true(process_chooses(TB_FROM_VARIABLE));

    uint64_t epoch = tb_settings_epoch();
    assert_int_equal(tb_results_text(&files[TB_FROM_CALLS], &text), CLBLAS_SUCCESS);
    assert_int_equal(clblas_load_results_from_memory(text, strlen(text)), CLBLAS_SUCCESS);
    free(text);
    assert_true(process_chooses(TB_FROM_CALLS));
    assert_int_not_equal(tb_settings_epoch(), epoch);
}

static void assert_reads_as(const tb_config *config, const char *text)
{
    tb_config expected;
    assert_int_equal(tb_config_parse(&tb_gemm_op, text, &expected), CLBLAS_SUCCESS);
    assert_true(tb_config_equal(config, &expected));
}

/* Every later version must pass this with the file as it is. */
static void a_file_of_format_1_still_serves(void **state)
{
    (void)state;
    tb_results *file = &files[TB_FROM_STORE];
    assert_int_equal(tb_results_read(file, "test/database/format_1.json"), CLBLAS_SUCCESS);
    assert_int_equal(file->section_count, 2);
    assert_int_equal(file->model_count, 1);
    assert_string_equal(file->sections[0].results[1].failure, "wrong at row 3, column 0");
    assert_true(file->sections[1].results[1].time_ms == 2);

    tb_problem problem = made_up_gemm(CLBLAS_F32, 256, 128, 4096);
    problem.field[TB_GEMM_TRANS_A] = 1;
    tb_choice choice = choose_within(problem, SIZE_MAX);
    assert_contains(choice.reason, "exact shape");
    assert_reads_as(
        &choice.config,
        "portable TILE_M=64 TILE_N=32 TILE_K=8 ITEM_M=4 ITEM_N=4 BUFFERS=1 SPLIT=2 SPLIT_COST=64");
    choice = choose_within(problem, 0);
    assert_reads_as(&choice.config, "portable TILE_M=32 TILE_N=32 TILE_K=16 ITEM_M=4 ITEM_N=2 BUFFERS=2");
    assert_int_equal(choose_within(made_up_gemm(CLBLAS_F16, 64, 64, 64), SIZE_MAX).source,
                     CLBLAS_SOURCE_USER);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(two_sizes_are_both_kept_and_chosen_by_shape),
        TEST(the_user_beats_the_built_in_database_within_a_factor_of_two),
        TEST(an_entry_with_a_range_serves_that_range_and_nothing_else),
        TEST(a_range_beats_a_model_but_not_a_built_in_entry_for_the_very_shape),
        TEST(every_source_has_its_rank),
        TEST(the_newer_run_wins_whatever_its_time),
        TEST(other_types_and_devices_say_nothing),
        TEST(a_mix_of_types_serves_the_mixes_of_the_same_sizes),
        TEST(a_built_in_quantised_entry_serves_only_similar_shapes),
        TEST(a_scratch_limit_gives_the_best_entry_that_fits),
        TEST(dropped_and_illegal_configs_give_way),
        TEST(exact_shapes_and_families_can_be_disabled),
        TEST(the_process_follows_its_options_and_skips_bad_files),
        TEST(a_file_of_format_1_still_serves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
