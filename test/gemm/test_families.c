/* Every family computes every problem that it serves, with any legal config.
 *
 * A draw is one program (a variant and a config) and several problems. It depends only on the seed, the
 * family and its number, so TEST_SEED=S TEST_FAMILY=F TEST_FIRST=N TEST_DRAWS=1 repeats it.
 * Every fourth draw has quantised or mixed types, and with TEST_MIXED=1 all do.
 * TEST_PRECISION keeps to one type, TEST_SPLIT=1 to split fp32, and TEST_LARGEST caps the sizes, for
 * simulators. */
#include "test/support/gemm_draw.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_VARIANT_TRIES = 400, MOST_SHAPE_TRIES = 20, CPU_DRAWS = 5, GPU_DRAWS = 32 };
enum { CPU_SECONDS = 120, GPU_SECONDS = 20 };

typedef struct {
    tb_test_device *device;
    tb_random random;
    size_t largest;
    tb_problem variant, problem;
    tb_config config;
    tb_drawn_gemm call;
} trial;

static const tb_device *facts(const trial *t)
{
    return &t->device->target.device;
}

static void report_hang(int signal_number)
{
    static const char text[] = "not ok test_families: the draw above did not end\n";
    _exit(write(STDOUT_FILENO, text, sizeof text - 1) < 0 ? signal_number : EXIT_FAILURE);
}

static bool draw_program(trial *t, bool is_mixed)
{
    uint64_t precision = tb_test_setting("TEST_PRECISION", 0);
    for (int i = 0; i < MOST_VARIANT_TRIES; i++) {
        (is_mixed ? tb_draw_mixed_variant : tb_draw_variant)(&t->random, &t->variant);
        if (tb_test_setting("TEST_SPLIT", 0) && !t->variant.field[TB_GEMM_SPLIT_FP32])
            continue;
        if (precision && t->variant.field[TB_PRECISION] != precision)
            continue;
        tb_shape_kind kind = tb_random_below(&t->random, TB_SHAPE_CROWDED);
        if (tb_draw_gemm(&t->random, &t->variant, kind, t->largest, &t->call, &t->problem) &&
            tb_draw_config(&t->random, facts(t), &t->problem, false, &t->config))
            return true;
    }
    return false;
}

static bool draw_problem(trial *t, tb_shape_kind kind)
{
    for (int i = 0; i < MOST_SHAPE_TRIES; i++)
        if (tb_draw_gemm(&t->random, &t->variant, kind, t->largest, &t->call, &t->problem) &&
            tb_draw_config(&t->random, facts(t), &t->problem, true, &t->config))
            return true;
    return false;
}

static bool counters_are_zero(cl_command_queue queue)
{
    static const uint32_t zeros[TB_CONTROL_COUNTERS];
    uint32_t counters[TB_CONTROL_COUNTERS] = {0};
    tb_queue_state *queue_state;
    assert_success(tb_queue_state_open(queue, &queue_state));
    if (queue_state->control)
        assert_success(clEnqueueReadBuffer(queue, queue_state->control, CL_TRUE, 0, sizeof counters, counters,
                                           0, NULL, NULL));
    tb_queue_state_close(queue_state);
    return memcmp(counters, zeros, sizeof zeros) == 0;
}

static bool repeats_its_bits(const tb_gemm_case *test, const tb_config *config)
{
    size_t bytes = test->c.elements * test->c.type->bytes;
    void *again = tb_allocate(bytes, 1);
    tb_gemm_case_reset(test);
    bool same = !tb_run_config(test, config) &&
                !clEnqueueReadBuffer(test->device->queue, test->desc.c.buffer, CL_TRUE, 0, bytes, again, 0,
                                     NULL, NULL) &&
                memcmp(again, test->result, bytes) == 0;
    free(again);
    return same;
}

/* NULL if all is well. */
static const char *fault(tb_gemm_case *test, const tb_config *config)
{
    if (tb_run_config(test, config))
        return clblas_last_error();
    if (tb_gemm_case_check(test))
        return "the result is wrong";
    if (!repeats_its_bits(test, config))
        return "a second run gives other bits";
    return counters_are_zero(test->device->queue) ? NULL : "the counters are not left at zero";
}

static bool passes(trial *t)
{
    char config[TB_CONFIG_TEXT_BYTES], problem[TB_PROBLEM_TEXT_BYTES];
    tb_gemm_case test;
    print_message("test: %s | %s\n", tb_problem_text(&t->problem, problem),
                  tb_config_text(&t->config, config));
    tb_plan plan;
    tb_config_plan(&t->config, facts(t), &t->problem, &plan);
    tb_test_device device = *t->device;
    device.has_write_only_outputs &= !plan.write_only_scratch_bytes;
    tb_gemm_case_open(&test, &device, &t->call.desc, t->call.data, tb_random_next(&t->random));
    test.wide = t->problem.field[TB_GEMM_WIDE];
    alarm(facts(t)->type & CL_DEVICE_TYPE_CPU ? CPU_SECONDS : GPU_SECONDS); /* simulators count as CPUs */
    const char *why = fault(&test, &t->config);
    alarm(0);
    if (why) {
        printf("  FAULT: %s\n  %s\n  %s %s\n", why, problem, t->config.family->name, config);
        tb_gemm_desc_print(&test.desc);
    }
    tb_gemm_case_close(&test);
    return !why;
}

static bool program_passes(trial *t, size_t *problems)
{
    static const tb_shape_kind kinds[] = {TB_SHAPE_TINY,   TB_SHAPE_TILES, TB_SHAPE_DEEP,
                                          TB_SHAPE_SKINNY, TB_SHAPE_TILES, TB_SHAPE_CROWDED};
    bool with_crowded = !tb_device_is_cpu(facts(t)) && tb_random_below(&t->random, 4) == 0;
    ++*problems;
    if (!passes(t))
        return false;
    for (size_t i = 0; i < TB_COUNT(kinds) - !with_crowded; i++) {
        if (!draw_problem(t, kinds[i]))
            continue;
        ++*problems;
        if (!passes(t))
            return false;
    }
    return true;
}

static void test_family(void **state)
{
    const tb_family *family = *state;
    void *device;
    assert_int_equal(tb_test_device_setup(&device), 0);
    trial t = {.device = device, .largest = tb_test_setting("TEST_LARGEST", SIZE_MAX)};
    uint64_t seed = tb_test_setting("TEST_SEED", 1), first = tb_test_setting("TEST_FIRST", 0);
    uint64_t draws = tb_test_setting("TEST_DRAWS", tb_device_is_cpu(facts(&t)) ? CPU_DRAWS : GPU_DRAWS);
    size_t programs = 0, problems = 0, failures = 0;
    for (uint64_t draw = first; draw < first + draws; draw++) {
        t.random = (tb_random){seed << 32 | draw};
        for (const char *letter = family->name; *letter; letter++)
            t.random.state = tb_random_next(&t.random) + *letter;
        t.config = (tb_config){.family = family};
        if (!draw_program(&t, draw % 4 == 3 || tb_test_setting("TEST_MIXED", 0)))
            continue;
        programs++;
        print_message("test: draw %" PRIu64 "\n", draw);
        if (program_passes(&t, &problems))
            continue;
        failures++;
        print_message("  repeat with TEST_SEED=%" PRIu64 " TEST_FAMILY=%s TEST_FIRST=%" PRIu64
                      " TEST_DRAWS=1\n\n",
                      seed, family->name, draw);
        tb_test_device_renew(t.device);
    }
    tb_test_device_teardown(&device);
    if (programs == 0) {
        print_message("# not run: %s: the family does not serve this device\n", family->name);
        skip();
    }
    print_message("# %s: %zu programs, %zu problems, %zu failures\n", family->name, programs, problems,
                  failures);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const char *only = getenv("TEST_FAMILY");
    struct CMUnitTest tests[tb_gemm_op.family_count];
    size_t count = 0;
    for (size_t i = 0; i < tb_gemm_op.family_count; i++) {
        const tb_family *family = tb_gemm_op.families[i];
        if (!only || !*only || strcmp(only, family->name) == 0)
            tests[count++] = (struct CMUnitTest){family->name, test_family, NULL, NULL, (void *)family};
    }
    if (count == 0) {
        tb_print(stderr, "TEST_FAMILY: there is no family \"%s\"\n", only);
        return TB_EXIT_USAGE;
    }
    signal(SIGALRM, report_hang);
    return _cmocka_run_group_tests("families", tests, count, NULL, NULL);
}
