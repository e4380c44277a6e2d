/* Where the budget goes, what is stored and what is said, in whole runs of the tuner on simulated times. */
#include "api/record.h"
#include "base/random.h"
#include "ops/gemm/gemm.h"
#include "platform/files.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "test/tuning/simulation.h"
#include "tuning/report/summary.h"
#include "tuning/tuner/tuner.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char RECORDING[] = "test/tuning/lists/first_release_recording.csv";

/* Of the latest run. */
static struct {
    tb_results trials;
    tb_summary summary;
    char *printed;
    double seconds;
} run;

static int tear_down(void **state)
{
    (void)state;
    tb_summary_close(&run.summary);
    tb_results_close(&run.trials);
    free(run.printed);
    memset(&run, 0, sizeof run);
    return 0;
}

static double least_ms(const tb_problem *problem)
{
    return 0.5 * tb_guess_ms(&simulation.device, problem);
}

/* Configs differ by up to 40%, in no order. */
static double scattered(const tb_problem *problem, const tb_config *config)
{
    return least_ms(problem) * (config ? 1 + 0.4 * (double)(tb_hash_config(config, 0) % 1000) / 1000 : 1);
}

static tb_config choice_for(const tb_problem *problem)
{
    return tb_library_choice(&simulation.device, problem);
}

static void tune(const char *list, double budget, uint64_t builders)
{
    char *shapes = tb_format("%s", list), *output = tb_format("%s", made_up_path("trials.json"));
    tb_settings settings;
    tb_settings_init(&settings);
    settings.shapes = shapes;
    settings.output = output;
    settings.budget = budget;
    settings.jobs = builders;
    settings.shard.count = 1;
    tear_down(NULL);
    double start = simulation.now;
    simulation_capture_output();
    int code = tb_tune_list("tune", &settings);
    run.printed = simulation_captured_output();
    run.seconds = simulation.now - start;
    assert_int_equal(code, TB_EXIT_OK);
    assert_int_equal(tb_results_read(&run.trials, output), CLBLAS_SUCCESS);
    tb_summary_open(&run.summary, &run.trials, simulation.device.name);
    fputs(run.printed, stdout);
    assert_true(run.seconds < 1.05 * budget + 1);
    size_t lines = 0;
    for (const char *c = run.printed; *c; c++)
        lines += *c == '\n';
    assert_in_range(lines, 1, 39);
    free(shapes);
    free(output);
}

/* Makes the library read what the latest run has stored. */
static void load_store(void)
{
    simulation_use_store("/");
}

static FILE *new_list(void)
{
    FILE *list = fopen(made_up_path("list.csv"), "w");
    fputs("operation,precision,m,n,k,batch,trans_a,count\n", list);
    return list;
}

static const char *close_list(FILE *list)
{
    fclose(list);
    return made_up_path("list.csv");
}

static size_t trials_of(uint64_t m, uint64_t n, uint64_t k)
{
    for (const tb_section *s = run.trials.sections; s < run.trials.sections + run.trials.section_count; s++)
        if (s->problem.field[TB_GEMM_M] == m && s->problem.field[TB_GEMM_N] == n &&
            s->problem.field[TB_GEMM_K] == k)
            return s->result_count;
    return 0;
}

static void assert_the_heaviest_five_are_searched(void)
{
    static const uint64_t sizes[][2] = {{50257, 768}, {3072, 768}, {768, 3072}, {2304, 768}, {768, 768}};
    for (size_t i = 0; i < TB_COUNT(sizes); i++)
        assert_in_range(trials_of(sizes[i][0], 1, sizes[i][1]), 10, SIZE_MAX);
}

static void the_heaviest_shapes_are_searched_however_slow_the_builds(void **state)
{
    (void)state;
    static const double build_seconds[] = {2, 8, 20};
    for (size_t i = 0; i < TB_COUNT(build_seconds); i++) {
        simulation_start(simulation_cpu(), build_seconds[i], scattered);
        tune(RECORDING, 60, 2);
        assert_the_heaviest_five_are_searched();
        assert_contains(run.printed, " GB/s ");
        assert_ptr_equal(strstr(run.printed, "The calls are 1."), run.printed);
    }
}

/* Each is lighter than the fifth heaviest, but together they take most of the time. */
static void the_heaviest_shapes_are_searched_among_many_lighter_ones(void **state)
{
    (void)state;
    char *recording;
    size_t bytes;
    tb_random random = {1};
    assert_int_equal(tb_file_read(RECORDING, &recording, &bytes), CLBLAS_SUCCESS);
    FILE *list = fopen(made_up_path("list.csv"), "w");
    fputs(recording, list);
    free(recording);
    for (int i = 0; i < 13000; i++)
        fprintf(list, "gemm,32,%d,%d,%d,1,%d,%d\n", 1 + (int)tb_random_below(&random, 600),
                1 + (int)tb_random_below(&random, 600), 1 + (int)tb_random_below(&random, 600), i & 1,
                i >> 1 & 1);
    simulation_start(simulation_cpu(), 8, scattered);
    tune(close_list(list), 60, 2);
    assert_the_heaviest_five_are_searched();
}

static void a_long_log_gets_the_whole_budget_and_a_few_real_searches(void **state)
{
    (void)state;
    tb_random random = {2};
    FILE *list = new_list();
    for (int i = 0; i < 13200; i++)
        fprintf(list, "gemm,32,%.0f,%.0f,%.0f,1,%d,%.0f\n", exp2(12 * tb_random_unit(&random)),
                exp2(12 * tb_random_unit(&random)), exp2(12 * tb_random_unit(&random)), i & 1,
                exp2(6 * tb_random_unit(&random)));
    simulation_start(simulation_cpu(), 2, scattered);
    tune(close_list(list), 40, 2);
    size_t searched = 0;
    for (size_t i = 0; i < run.summary.count; i++)
        searched += run.summary.shapes[i].trials >= TB_LEAST_TRIALS;
    assert_true(run.seconds > 34);
    assert_true(searched >= 5 && 3 * searched >= 2 * run.summary.count);
    assert_true(simulation.set_ups < 1000);
    assert_contains(run.printed, "Not searched: ");
    assert_contains(run.printed, "Skipped as negligible: ");
}

static void the_budget_that_is_named_searches_every_shape(void **state)
{
    (void)state;
    FILE *list = new_list();
    for (int i = 0; i < 24; i++)
        fprintf(list, "gemm,32,%d,%d,%d,1,%d,2\n", 400 << i % 3, 1600 >> i % 3, 500 << i / 3 % 4, i / 12);
    simulation_start(simulation_cpu(), 2, scattered);
    tune(close_list(list), 10, 2);
    assert_true(run.summary.unsearched.shapes > 0 && run.summary.needed_budget > 10);
    char *advice = tb_format("would need about --budget %.0f.", run.summary.needed_budget);
    assert_contains(run.printed, advice);
    free(advice);
    simulation_start(simulation_cpu(), 2, scattered);
    tune(made_up_path("list.csv"), run.summary.needed_budget, 2);
    assert_true(run.summary.searched.shapes == 24);
}

static void a_heavy_group_does_not_wait_for_lighter_single_shapes(void **state)
{
    (void)state;
    FILE *list = new_list();
    for (int length = 130; length <= 250; length += 3)
        fprintf(list, "gemm,32,64,4,%d,32,0,60\ngemm,32,%d,4,64,32,1,60\n", length, length);
    fputs("gemm,32,2048,4,1024,1,0,400\ngemv,32,1024,1024,,,,300\n", list);
    simulation_start(simulation_cpu(), 9, scattered);
    tune(close_list(list), 50, 2);
    assert_true(run.summary.searched.shapes == 84);
}

static double hopper_leads(const tb_problem *problem, const tb_config *config)
{
    const char *family = config ? config->family->name : "hopper";
    return scattered(problem, config) * (!strcmp(family, "hopper") ? 1 : !strcmp(family, "mma") ? 2 : 12);
}

static void a_beaten_family_is_left_and_the_builders_are_kept_busy(void **state)
{
    (void)state;
    FILE *list = new_list();
    fputs("gemm,16,4096,4096,4096,1,0,1\ngemm,16,8192,2048,4096,1,0,1\n", list);
    simulation_start(made_up_nvidia("Test H100", 90, 580), 0.6, hopper_leads);
    tune(close_list(list), 15, 4);
    for (const tb_section *s = run.trials.sections; s < run.trials.sections + run.trials.section_count; s++) {
        size_t others = 0;
        for (size_t i = 0; i < s->result_count; i++)
            others += strcmp(s->results[i].config.family->name, "hopper") != 0;
        assert_true(others <= 16 && s->result_count > 5 * others);
    }
    assert_true(simulation.building > 0.7 * 4 * run.seconds);
}

static double the_librarys_choice_is_best(const tb_problem *problem, const tb_config *config)
{
    tb_config usual = choice_for(problem);
    return least_ms(problem) * (config && !tb_config_equal(config, &usual) ? 1.2 : 1);
}

static void a_run_that_gains_nothing_says_so_and_stores_only_what_it_searched(void **state)
{
    (void)state;
    char store[TB_PATH_BYTES];
    simulation_start(simulation_cpu(), 8, the_librarys_choice_is_best);
    tune(RECORDING, 60, 2);
    assert_ptr_equal(strstr(run.printed, "Nothing was gained: "), run.printed);
    assert_null(strstr(run.printed, "winners"));
    tb_results stored = {0};
    assert_true(tb_store_folder(store));
    assert_int_equal(tb_results_read(&stored, store), CLBLAS_SUCCESS);
    assert_true(stored.section_count >= 5);
    for (const tb_section *s = stored.sections; s < stored.sections + stored.section_count; s++) {
        tb_range range, own = tb_range_of(&s->problem);
        assert_true(tb_section_trials(s) >= TB_LEAST_TRIALS && tb_section_range(s, &range));
        assert_memory_equal(&range, &own, sizeof range);
    }
    tb_results_close(&stored);

    simulation_start(simulation_cpu(), 45, the_librarys_choice_is_best);
    tune(RECORDING, 60, 2);
    assert_contains(run.printed, "Nothing was gained: no shape had enough trials");
    assert_contains(run.printed, "Nothing was stored.");
    assert_true(tb_store_folder(store) && !tb_path_exists(store));
}

static tb_problem attention(uint64_t length)
{
    tb_problem problem;
    tb_problem_init(&problem, &tb_gemm_op);
    const uint64_t sizes[] = {length, 4, 128, 32, 1};
    memcpy(&problem.field[TB_GEMM_M], sizes, sizeof sizes);
    assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
    return problem;
}

static double the_librarys_choice_is_slow(const tb_problem *problem, const tb_config *config)
{
    tb_config usual = choice_for(problem);
    return scattered(problem, config) * (config && tb_config_equal(config, &usual) ? 2 : 1);
}

static void one_search_serves_a_group_and_the_lengths_around_it(void **state)
{
    (void)state;
    FILE *list = new_list();
    for (int length = 520; length <= 1000; length += 7)
        fprintf(list, "gemm,32,%d,4,128,32,1,12\n", length);
    simulation_start(simulation_cpu(), 4, the_librarys_choice_is_slow);
    tune(close_list(list), 30, 2);
    assert_int_equal(run.trials.section_count, 1);
    assert_contains(run.printed, "m=996 n=4 k=128 batch=32 trans_a=1 +68 similar");
    assert_true(run.summary.before_ms > 1.5 * run.summary.after_ms);
    load_store();
    for (uint64_t length = 260; length <= 1992; length++) {
        tb_problem problem = attention(length);
        tb_config config = choice_for(&problem);
        assert_true(tb_config_equal(&config, &run.summary.shapes[0].best->config));
    }
}

/* The library chooses another family for the shortest of these, which takes a build to compare with. */
static void a_group_is_served_although_builds_are_slow(void **state)
{
    (void)state;
    FILE *list = new_list();
    for (int tokens = 17; tokens <= 32; tokens++)
        fprintf(list, "gemm,64,2048,%d,1024,1,0,12\n", tokens);
    simulation_start(simulation_cpu(), 9, the_librarys_choice_is_slow);
    tb_problem first = made_up_gemm(CLBLAS_F64, 2048, 17, 1024),
               last = made_up_gemm(CLBLAS_F64, 2048, 32, 1024);
    assert_ptr_not_equal(choice_for(&first).family, choice_for(&last).family);
    tune(close_list(list), 60, 2);
    load_store();
    tb_config shortest = choice_for(&first), longest = choice_for(&last);
    assert_true(run.summary.improved.shapes == 16 && tb_config_equal(&shortest, &longest));
}

/* Other configs gain on the library's at 512 cubed. They lose that quickly as m grows, and slowly as n grows
 * or k shrinks, so that those two are too much only together. */
static double suited_to_one_shape(const tb_problem *problem, const tb_config *config)
{
    tb_config usual = choice_for(problem);
    const uint64_t *f = problem->field;
    double m = (double)f[TB_GEMM_M] / 512, n = (double)f[TB_GEMM_N] / 512, k = (double)f[TB_GEMM_K] / 512;
    double ratio = 0.8 * pow(fmax(m, 1), 2) * sqrt(fmax(n, 1) / fmin(k, 1));
    return least_ms(problem) * (config && !tb_config_equal(config, &usual) ? ratio : 1);
}

static void tuning_makes_no_nearby_shape_slower(void **state)
{
    (void)state;
    static const uint64_t sizes[] = {64, 256, 300, 370, 500, 512, 513, 600, 720, 1024, 4000};
    enum { SIZES = TB_COUNT(sizes) };
    FILE *list = new_list();
    fputs("gemm,32,512,512,512,1,0,1\n", list);
    simulation_start(simulation_cpu(), 1, suited_to_one_shape);
    tune(close_list(list), 10, 2);
    size_t faster = 0;
    tb_config *chosen = tb_allocate((size_t)SIZES * SIZES * SIZES, sizeof *chosen);
    for (int is_judging = 0; is_judging < 2; is_judging++) {
        simulation_use_store(is_judging ? "/empty" : "/");
        for (size_t i = 0; i < (size_t)SIZES * SIZES * SIZES; i++) {
            tb_problem problem = made_up_gemm(CLBLAS_F32, sizes[i % SIZES], sizes[i / SIZES % SIZES],
                                              sizes[i / SIZES / SIZES]);
            if (!is_judging) {
                chosen[i] = choice_for(&problem);
                continue;
            }
            assert_true(suited_to_one_shape(&problem, &chosen[i]) <= least_ms(&problem));
            faster += suited_to_one_shape(&problem, &chosen[i]) < least_ms(&problem);
        }
    }
    free(chosen);
    assert_true(faster > 20);
}

/* Each operation has sizes of its own, some of which cannot be moved alone. */
static void one_run_tunes_every_operation_and_finds_its_range(void **state)
{
    (void)state;
    char *path = tb_format("%s", made_up_path("all.csv"));
    assert_int_equal(clblas_set_option("TUNEBLAS_RECORD", path), CLBLAS_SUCCESS);
    for (size_t i = 0; i < tb_op_count; i++) {
        tb_problem problem;
        tb_problem_init(&problem, tb_ops[i]);
        assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
        tb_record(&problem);
    }
    assert_int_equal(clblas_set_option("TUNEBLAS_RECORD", NULL), CLBLAS_SUCCESS);
    simulation_start(made_up_gpu("Test GPU"), 1, the_librarys_choice_is_slow);
    tune(path, 40, 4);
    free(path);
    assert_int_equal(run.summary.count, tb_op_count);
    load_store();
    for (const tb_shape_report *shape = run.summary.shapes; shape < run.summary.shapes + tb_op_count;
         shape++) {
        const tb_problem *problem = &shape->section->problem;
        tb_config config = choice_for(problem);
        assert_true(tb_config_equal(&config, &shape->best->config));
        tb_range range;
        assert_true(tb_section_range(shape->section, &range));
        bool is_wider = false;
        for (size_t i = 0; i < problem->op->field_count; i++)
            is_wider |= problem->op->fields[i].role == TB_FIELD_SIZE && problem->op->fields[i].weight > 0 &&
                        range.least[i] < range.most[i];
        if (is_wider != (shape->best != shape->before))
            fail_msg("%s", problem->op->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heaviest_shapes_are_searched_however_slow_the_builds),
        cmocka_unit_test(the_heaviest_shapes_are_searched_among_many_lighter_ones),
        cmocka_unit_test(a_long_log_gets_the_whole_budget_and_a_few_real_searches),
        cmocka_unit_test(the_budget_that_is_named_searches_every_shape),
        cmocka_unit_test(a_heavy_group_does_not_wait_for_lighter_single_shapes),
        cmocka_unit_test(a_beaten_family_is_left_and_the_builders_are_kept_busy),
        cmocka_unit_test(a_run_that_gains_nothing_says_so_and_stores_only_what_it_searched),
        cmocka_unit_test(one_search_serves_a_group_and_the_lengths_around_it),
        cmocka_unit_test(a_group_is_served_although_builds_are_slow),
        cmocka_unit_test(tuning_makes_no_nearby_shape_slower),
        cmocka_unit_test(one_run_tunes_every_operation_and_finds_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, tear_down);
}
