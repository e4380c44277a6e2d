/* Merging, with scripted times. */
#include "base/status.h"
#include "results/range.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/merge/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char order[2 * TB_MOST_PAIRED_ROUNDS + 1];
    double ms[2], drift;
} script;

static double scripted(int side, void *context)
{
    script *s = context;
    size_t calls = strlen(s->order);
    s->order[calls] = (char)('A' + side);
    return s->ms[side] + s->drift * (double)calls;
}

static void paired_timing_stops_at_a_lead_of_six(void **state)
{
    (void)state;
    script s = {.ms = {2, 1}};
    tb_paired_timing timing;
    tb_time_in_pairs(scripted, &s, &timing);
    assert_string_equal(s.order, "ABBABAABBAAB");
    assert_int_equal(timing.winner, 1);
    assert_float_equal(timing.ms[1], 1, 0);
}

static void a_drifting_clock_gives_a_tie_that_the_first_keeps(void **state)
{
    (void)state;
    script s = {.ms = {1, 1}, .drift = -0.01};
    tb_paired_timing timing;
    tb_time_in_pairs(scripted, &s, &timing);
    assert_string_equal(s.order, "ABBABAABBAABABBABAABABBAABBA");
    assert_true(timing.is_tie);
    assert_int_equal(timing.winner, 0);
}

static struct {
    tb_results sides[2], merged;
    tb_merge_counts counts;
    double ms[MADE_UP_CONFIGS];
    bool is_present;
    char *log;
} world;

static const tb_device *find_device(const tb_device *device, void *context)
{
    (void)context;
    return world.is_present ? device : NULL;
}

static double measure(const tb_problem *problem, const tb_config *config, void *context)
{
    (void)problem, (void)context;
    size_t index = 0;
    while (!tb_config_equal(config, made_up_config(index)))
        index++;
    assert_true(world.ms[index] > 0);
    return world.ms[index];
}

static void merge(int preferred)
{
    size_t bytes;
    free(world.log);
    tb_results_close(&world.merged);
    const tb_merge_timer timer = {find_device, measure, NULL, preferred, open_memstream(&world.log, &bytes)};
    assert_int_equal(tb_merge(world.sides, &timer, &world.merged, &world.counts), CLBLAS_SUCCESS);
    fclose(timer.log);
}

static int tear_down(void **state)
{
    (void)state;
    tb_results_close(&world.sides[0]);
    tb_results_close(&world.sides[1]);
    tb_results_close(&world.merged);
    free(world.log);
    memset(&world, 0, sizeof world);
    return 0;
}

static tb_section *add(int side, clblas_type type, size_t config)
{
    tb_device gpu = made_up_gpu(side ? " Test  GPU" : "Test GPU");
    return made_up_section(&world.sides[side], &gpu, made_up_gemm(type, 256, 256, 4096), config, 1 + side);
}

static bool leads(size_t section, size_t config)
{
    return tb_config_equal(&tb_section_best(&world.merged.sections[section])->config, made_up_config(config));
}

static void a_range_stays_with_the_config_that_it_was_measured_for(void **state)
{
    (void)state;
    tb_section *first = add(0, CLBLAS_F32, 0);
    tb_range range = tb_range_of(&first->problem);
    assert_true(tb_section_set_range(first, &range));
    add(1, CLBLAS_F32, 1);
    world.is_present = true;
    world.ms[0] = 1;
    world.ms[1] = 2;
    merge(-1);
    assert_true(leads(0, 0) && tb_section_range(&world.merged.sections[0], &range));
    world.ms[0] = 3;
    merge(-1);
    assert_true(leads(0, 1) && !tb_section_range(&world.merged.sections[0], &range));
}

/* A second search that only confirms a winner stores it for its own shape alone. */
static void of_one_winners_ranges_the_wider_stays(void **state)
{
    (void)state;
    const size_t m = (size_t)tb_op_field(made_up_gemm(CLBLAS_F32, 1, 1, 1).op, "m");
    for (int wide = 0; wide < 2; wide++)
        for (int side = 0; side < 2; side++) {
            tb_section *section = add(side, wide ? CLBLAS_F64 : CLBLAS_F32, 0);
            tb_range range = tb_range_of(&section->problem);
            range.most[m] += side == wide ? 100 : 0;
            assert_true(tb_section_set_range(section, &range));
        }
    merge(-1);
    assert_int_equal(world.merged.section_count, 2);
    for (size_t i = 0; i < 2; i++) {
        tb_range range;
        assert_true(tb_section_range(&world.merged.sections[i], &range));
        assert_int_equal(range.most[m], 356);
    }
}

static void lone_and_agreeing_entries_need_no_device(void **state)
{
    (void)state;
    add(0, CLBLAS_F32, 0);
    add(0, CLBLAS_F64, 1);
    tb_extra_set(&add(1, CLBLAS_F32, 0)->extra, "remark", json_true());
    add(1, CLBLAS_C32, 2);
    merge(-1);
    assert_int_equal(world.merged.section_count, 3);
    assert_true(leads(0, 0) && leads(1, 1) && leads(2, 2));
    assert_int_equal(world.counts.agreed, 1);
    assert_non_null(json_object_get(world.merged.sections[0].extra, "remark"));
    assert_string_equal(world.log, "");
}

static void of_agreeing_entries_the_fuller_or_more_current_stays(void **state)
{
    (void)state;
    add(0, CLBLAS_F32, 0)->results[0].revision--;
    add(1, CLBLAS_F32, 0);
    add(0, CLBLAS_F16, MADE_UP_PLAIN);
    tb_section_add(add(1, CLBLAS_F16, MADE_UP_PLAIN), made_up_config(0), 2);
    merge(-1);
    assert_int_equal(world.merged.section_count, 2);
    assert_int_equal(world.merged.sections[0].results[0].revision, made_up_config(0)->family->revision);
    assert_int_equal(world.merged.sections[1].result_count, 2);
}

static void the_race_decides_and_not_the_files_times(void **state)
{
    (void)state;
    add(0, CLBLAS_F32, 0)->results[0].time_ms = 0.001;
    add(1, CLBLAS_F32, 1);
    world.is_present = true;
    const struct {
        double first, second;
        size_t winner;
        const char *verdict;
    } cases[] = {{3, 2, 1, "the second wins: 6 to 0"},
                 {2, 3, 0, "the first wins: 6 to 0"},
                 {2, 2, 0, "tie"},
                 {INFINITY, 9, 1, "the first is illegal, wrong"},
                 {INFINITY, INFINITY, 0, "both"}};
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        world.ms[0] = cases[i].first;
        world.ms[1] = cases[i].second;
        merge(1);
        assert_int_equal(world.merged.section_count, 1);
        assert_true(leads(0, cases[i].winner));
        assert_non_null(strstr(world.log, cases[i].verdict));
        bool is_newer = strcmp(world.merged.sections[0].stamp.utc, world.sides[1].sections[0].stamp.utc) > 0;
        assert_int_equal(is_newer, isfinite(cases[i].second) != 0);
    }
}

static void each_amount_of_scratch_has_its_own_winner(void **state)
{
    (void)state;
    tb_section_add(add(0, CLBLAS_F32, MADE_UP_PLAIN), made_up_config(0), 2);
    add(1, CLBLAS_F32, 1);
    world.is_present = true;
    world.ms[MADE_UP_PLAIN] = 1;
    world.ms[1] = 2;
    world.ms[0] = 3;
    merge(-1);
    const tb_section *section = &world.merged.sections[0];
    assert_int_equal(section->result_count, 2);
    assert_true(leads(0, MADE_UP_PLAIN));
    assert_true(tb_config_equal(&section->results[1].config, made_up_config(1)));
}

static void an_absent_devices_conflict_needs_a_preference(void **state)
{
    (void)state;
    add(0, CLBLAS_F32, 0);
    add(1, CLBLAS_F32, 1);
    merge(-1);
    assert_int_equal(world.counts.unresolved, 1);
    assert_non_null(strstr(world.log, "absent device: gemm fp32 m=256 n=256 k=4096 on Test GPU"));
    for (int side = 0; side < 2; side++) {
        merge(side);
        assert_int_equal(world.counts.unresolved, 0);
        assert_int_equal(world.merged.section_count, 1);
        assert_true(leads(0, (size_t)side));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paired_timing_stops_at_a_lead_of_six),
        cmocka_unit_test(a_drifting_clock_gives_a_tie_that_the_first_keeps),
        cmocka_unit_test_teardown(a_range_stays_with_the_config_that_it_was_measured_for, tear_down),
        cmocka_unit_test_teardown(of_one_winners_ranges_the_wider_stays, tear_down),
        cmocka_unit_test_teardown(lone_and_agreeing_entries_need_no_device, tear_down),
        cmocka_unit_test_teardown(of_agreeing_entries_the_fuller_or_more_current_stays, tear_down),
        cmocka_unit_test_teardown(the_race_decides_and_not_the_files_times, tear_down),
        cmocka_unit_test_teardown(each_amount_of_scratch_has_its_own_winner, tear_down),
        cmocka_unit_test_teardown(an_absent_devices_conflict_needs_a_preference, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
