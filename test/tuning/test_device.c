/* `tuneblas tune` without a file, in whole runs on simulated times. */
#include "ops/gemm/gemm.h"
#include "platform/commands/this_process.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "test/tuning/simulation.h"
#include "tuning/device/run.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { BUILDERS = 8, SHAPES = 100 };

/* Of the latest run. */
static struct {
    char *printed;
    double start, seconds;
    int code;
} run;

static const char *wrong_family;
static uint64_t slowed[TB_MAX_POOL]; /* programs that take three times as long */
static size_t slowed_count;
static double interrupt_after = INFINITY;
static bool interrupts_peers;

/* Stands in front of the commands' own, which needs a device. */
void tb_race_peers(const tb_peer_request *request, double deadline, tb_peer_times *times)
{
    (void)request, (void)deadline;
    *times = (tb_peer_times){0};
    if (interrupts_peers)
        raise(SIGINT);
}

static int tear_down(void **state)
{
    (void)state;
    free(run.printed);
    run.printed = NULL;
    return 0;
}

static double least_ms(const tb_problem *problem)
{
    return 0.5 * tb_guess_ms(&simulation.device, problem);
}

static uint64_t program_hash(tb_config config)
{
    for (size_t i = 0; i < config.family->param_count; i++)
        config.values[i] *= !config.family->params[i].in_plan;
    return tb_hash_config(&config, 0);
}

/* Programs differ by up to 60% in no order, and a GEMM also pays for empty parts of tiles and waves. */
static double toy_ms(const tb_problem *problem, const tb_config *config)
{
    if (simulation.now > run.start + interrupt_after) {
        interrupt_after = INFINITY;
        raise(SIGINT);
    }
    if (!config)
        return least_ms(problem);
    if (wrong_family && !strcmp(config->family->name, wrong_family) && problem->op == &tb_gemm_op)
        return NAN;
    tb_plan plan;
    tb_config_plan(config, &simulation.device, problem, &plan);
    double waves = plan.tiling.work_units / (double)simulation.device.compute_units;
    double waste = problem->op == &tb_gemm_op ? sqrt(ceil(waves) / waves / plan.tiling.fill) : 1;
    for (size_t i = 0; i < slowed_count; i++)
        if (slowed[i] == program_hash(*config))
            return 3 * least_ms(problem) * waste;
    return least_ms(problem) * waste * (1 + 0.6 * (double)(program_hash(*config) % 1000) / 1000);
}

static double equal_ms(const tb_problem *problem, const tb_config *config)
{
    (void)config;
    return least_ms(problem);
}

static uint64_t bit_of(const char *name)
{
    size_t i = 0;
    while (strcmp(tb_ops[i]->name, name) != 0)
        i++;
    return UINT64_C(1) << i;
}

static void tune(uint64_t ops, size_t type_count, double budget, uint64_t builders)
{
    static unsigned runs;
    static const clblas_type types[] = {CLBLAS_F32, CLBLAS_F16};
    char *output = tb_format("%s", made_up_path("device.json"));
    tb_settings settings;
    tb_settings_init(&settings);
    settings.output = output;
    settings.budget = budget;
    settings.jobs = builders;
    settings.shard.count = 1;
    tear_down(NULL);
    tb_file_remove(output);
    run.start = simulation.now;
    simulation_capture_output();
    run.code = tb_tune_device("tune", &settings, &(tb_device_scope){ops, types, type_count});
    run.printed = simulation_captured_output();
    run.seconds = simulation.now - run.start;
    simulation_use_store(runs++ % 2 ? "/" : "/.");
    free(output);
}

static tb_choice choice_for(const tb_problem *problem)
{
    tb_choice choice;
    assert_int_equal(
        tb_select(&(tb_request){&simulation.device, problem, .scratch_limit = SIZE_MAX}, &choice, 1), 1);
    return choice;
}

/* The geometric mean of the library's times on shapes that no run draws. */
static double mean_ms(const tb_op *op)
{
    tb_random random = {12345};
    double sum = 0;
    for (int i = 0; i < SHAPES; i++) {
        tb_problem problem;
        tb_draw_shape(&random, op, CLBLAS_F32, tb_usual_shape_limits(tb_type_of(CLBLAS_F32)), &problem);
        tb_choice choice = choice_for(&problem);
        sum += log(toy_ms(&problem, &choice.config));
    }
    return exp(sum / SHAPES);
}

/* The program behind database/regenerate, on an empty database. */
static bool database_accepts(const char *name)
{
    char *command =
        tb_format("cd \"$TMPDIR\" && \"$BUILD/database/generate\" --results results --output tables %s "
                  ">generated && grep -q pool tables/toy-gpu-*-gemm.c",
                  name);
    int status = system(command); // NOLINT(cert-env33-c,bugprone-command-processor)
    free(command);
    return status == 0;
}

static void assert_each_gain_is_between_its_extremes(void)
{
    size_t rows = 0;
    for (const char *row = run.printed; (row = strstr(row, " search  ")); rows++) {
        char *rest;
        assert_true(strtoul(row + strlen(" search"), &rest, 10) > 0);
        double gain = strtod(rest, &rest);
        assert_true(strtoul(rest + 1, &rest, 10) > 0);
        double worst = strtod(rest, &rest), best = strtod(rest + 1, &rest);
        assert_true(worst > 0 && worst <= gain && gain <= best);
        assert_true(!strncmp(rest, "x  yes\n", 7) || !strncmp(rest, "x  no: ", 7));
        row = rest;
    }
    assert_true(rows > 0);
}

static void every_operation_has_a_spread_of_valid_shapes(void **state)
{
    (void)state;
    for (size_t i = 0; i < tb_op_count; i++) {
        const tb_spread *spread = tb_ops[i]->spread;
        assert_non_null(spread);
        unsigned percent = 0;
        for (size_t c = 0; c < spread->class_count; c++) {
            tb_random random = {0};
            tb_problem problem;
            const char *name = NULL;
            for (int draws = 0; draws < 1000 && name != spread->classes[c].name; draws++)
                name =
                    tb_draw_shape(&random, tb_ops[i], CLBLAS_F32, (tb_shape_limits){3e10, 384e6}, &problem);
            assert_string_equal(name, spread->classes[c].name);
            percent += spread->classes[c].percent;
        }
        assert_int_equal(percent, 100);
    }
}

static void a_run_makes_unseen_shapes_faster_by_what_it_says(void **state)
{
    (void)state;
    simulation_start(made_up_gpu("Toy GPU"), 0.8, toy_ms);
    double gemm_before = mean_ms(&tb_gemm_op), axpy_before = mean_ms(&tb_axpy_op);
    tune(bit_of("gemm") | bit_of("axpy") | bit_of("syrk"), 1, 60, BUILDERS);
    assert_int_equal(run.code, TB_EXIT_OK);
    assert_in_range(run.seconds, 54, 66);
    double said = strtod(run.printed + strlen("Tuned Toy GPU: gemm is "), NULL);
    assert_true(said > 1.1 && fabs(gemm_before / mean_ms(&tb_gemm_op) / said - 1) < 0.15);
    assert_true(mean_ms(&tb_axpy_op) < axpy_before);

    /* The model also serves an epilogue, the triangle of a syrk, and sizes far beyond its own. */
    static const size_t fields[] = {TB_GEMM_BIAS, TB_GEMM_ACTIVATION, TB_GEMM_TRIANGLE,
                                    TB_GEMM_BLOCK_TRIANGLE};
    for (size_t i = 0; i < TB_COUNT(fields); i++) {
        tb_problem problem = made_up_gemm(CLBLAS_F32, i % 2 ? 30000 : 777, i % 2 ? 30000 : 777, 600);
        problem.field[fields[i]] = 1;
        assert_contains(choice_for(&problem).reason, "the user's store: the model predicts");
    }
    assert_true(database_accepts("device.json"));
    tb_results contributed = {0};
    assert_int_equal(tb_results_read(&contributed, made_up_path("device.json")), CLBLAS_SUCCESS);
    assert_true(contributed.model_count == 1 && contributed.models[0].model);

    /* A second run has less time, and must not displace the first one's model by a worse one. */
    double first = mean_ms(&tb_gemm_op);
    tune(bit_of("gemm"), 1, 22, BUILDERS);
    assert_true(mean_ms(&tb_gemm_op) <= 1.01 * first);

    /* A run too short for a model finds faster configs, but the stored model would still be asked first. */
    for (const tb_model *model = contributed.models[0].model; slowed_count < model->pool_count;
         slowed_count++)
        slowed[slowed_count] = program_hash(model->pool[slowed_count].config);
    tb_results_close(&contributed);
    double third_before = mean_ms(&tb_gemm_op);
    tune(bit_of("gemm"), 1, 15, BUILDERS);
    assert_int_equal(!strncmp(run.printed, "Tuned", 5), mean_ms(&tb_gemm_op) < third_before);
    slowed_count = 0;
}

static void a_run_that_gains_nothing_stores_nothing(void **state)
{
    (void)state;
    simulation_start(made_up_gpu("Toy GPU"), 0.8, equal_ms);
    tune(bit_of("gemm") | bit_of("dot"), 1, 30, BUILDERS);
    assert_int_equal(run.code, TB_EXIT_OK);
    assert_contains(run.printed, "Nothing changed for Toy GPU: what the search found was not clearly faster");
    assert_null(strstr(run.printed, "Stored"));
    assert_false(tb_path_exists(made_up_path("device.json")));
}

static void a_family_with_wrong_answers_is_named_and_left_out(void **state)
{
    (void)state;
    simulation_start(made_up_gpu("Toy GPU"), 0.8, toy_ms);
    wrong_family = "skinny";
    tune(bit_of("gemm"), 1, 25, BUILDERS);
    wrong_family = NULL;
    assert_contains(run.printed, "FAILED, and left out: the family skinny of gemm in fp32: wrong result");
    char *file;
    size_t bytes;
    assert_int_equal(tb_file_read(made_up_path("device.json"), &file, &bytes), CLBLAS_SUCCESS);
    assert_null(strstr(file, "skinny"));
    free(file);
}

static void the_budget_is_kept_however_slow_the_builds(void **state)
{
    (void)state;
    static const struct {
        double build_seconds, budget;
    } cases[] = {{1.5, 20}, {6, 20}, {30, 20}, {2, 300}};
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        simulation_start(simulation_cpu(), cases[i].build_seconds, toy_ms);
        tune(UINT64_MAX, 2, cases[i].budget, 2);
        assert_true(run.seconds <= 1.1 * cases[i].budget);
        assert_contains(run.printed, "To reach every operation, use --budget");
    }
}

static void a_slow_cpu_checks_as_many_families_as_it_can(void **state)
{
    (void)state;
    simulation_start(simulation_cpu(), 6, toy_ms);
    tune(bit_of("gemm"), 1, 60, 2);
    assert_contains(run.printed, "Not checked");
    assert_null(strstr(run.printed, "counting each type: 0."));
}

static void a_fast_host_reaches_every_operation(void **state)
{
    (void)state;
    simulation_start(made_up_gpu("Toy GPU"), 0.8, toy_ms);
    tune(~bit_of("gemm"), 1, 40, 14);
    assert_contains(run.printed, "Tuned Toy GPU");
    assert_null(strstr(run.printed, "Not reached"));
    assert_null(strstr(run.printed, "ran out"));
    assert_each_gain_is_between_its_extremes();

    /* A matrix-vector product far from every tuned shape is better off with its default. */
    tb_problem problem;
    assert_true(tb_problem_init_named(&problem, "gemv"));
    assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
    assert_int_equal(choice_for(&problem).source, CLBLAS_SOURCE_USER);
    problem.field[tb_op_field(problem.op, "m")] = 10;
    assert_int_equal(choice_for(&problem).source, CLBLAS_SOURCE_DEFAULT);
}

static int tune_until_interrupted(void *context, void *result)
{
    interrupt_after = *(double *)context;
    tune(bit_of("gemm") | bit_of("axpy"), 1, 40, BUILDERS);
    *(double *)result = run.seconds;
    return run.code != 128 + SIGINT || strstr(run.printed, "Stored");
}

/* An interrupt cannot be taken back, so the interrupted runs are in copies of this process. */
static void an_interrupted_run_resumes_with_the_time_that_was_left(void **state)
{
    (void)state;
    simulation_start(made_up_gpu("Toy GPU"), 0.8, toy_ms);
    double spent = 0, seconds = 0;
    for (int i = 0; i < 3; i++) {
        double after = 3 + 8 * i;
        assert_true(tb_run_in_copy(tune_until_interrupted, &after, &seconds, sizeof seconds));
        spent += seconds;
    }
    tune(bit_of("gemm") | bit_of("axpy"), 1, 40, BUILDERS);
    assert_in_range(spent + run.seconds, 36, 44);
    assert_contains(run.printed, "Tuned Toy GPU: gemm is");
}

static int tune_until_the_peers(void *context, void *result)
{
    (void)context;
    interrupts_peers = true;
    tune(bit_of("axpy"), 1, 10, BUILDERS);
    *(bool *)result = strstr(run.printed, "Stored") != NULL;
    return run.code != 128 + SIGINT;
}

static void an_interrupt_after_storing_leaves_nothing_to_resume(void **state)
{
    (void)state;
    simulation_start(made_up_gpu("Toy GPU"), 0.8, toy_ms);
    bool has_stored = false;
    assert_true(tb_run_in_copy(tune_until_the_peers, NULL, &has_stored, sizeof has_stored) && has_stored);
    tune(bit_of("axpy"), 1, 10, BUILDERS);
    assert_true(run.seconds > 2);
}

static void only_a_gain_beyond_noise_counts(void **state)
{
    (void)state;
    assert_false(tb_is_clear_gain(NULL, 0));
    assert_false(tb_is_clear_gain((double[]){0.5, 0.5}, 2));
    assert_false(tb_is_clear_gain((double[]){0.5, -0.4, 0.3, -0.2}, 4));
    assert_false(tb_is_clear_gain((double[]){0.005, 0.005, 0.005}, 3));
    assert_true(tb_is_clear_gain((double[]){0.05, 0.04, 0.06}, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_has_a_spread_of_valid_shapes),
        cmocka_unit_test(a_run_makes_unseen_shapes_faster_by_what_it_says),
        cmocka_unit_test(a_run_that_gains_nothing_stores_nothing),
        cmocka_unit_test(a_family_with_wrong_answers_is_named_and_left_out),
        cmocka_unit_test(the_budget_is_kept_however_slow_the_builds),
        cmocka_unit_test(a_slow_cpu_checks_as_many_families_as_it_can),
        cmocka_unit_test(a_fast_host_reaches_every_operation),
        cmocka_unit_test(an_interrupted_run_resumes_with_the_time_that_was_left),
        cmocka_unit_test(an_interrupt_after_storing_leaves_nothing_to_resume),
        cmocka_unit_test(only_a_gain_beyond_noise_counts),
    };
    return cmocka_run_group_tests(tests, NULL, tear_down);
}
