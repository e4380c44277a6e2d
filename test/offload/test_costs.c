/* The choice between host and device, on simulated machines. */
#include "bindings/cblas/costs.h"
#include "test/support/test.h"

#include <math.h>
#include <string.h>

typedef struct {
    double host_flops, device_flops, bytes_per_second, build_seconds;
} machine;

static const machine FAST_GPU = {1e12, 50e12, 20e9, 0.6}, WEAK_GPU = {1e12, 0.3e12, 10e9, 0.6};
static const double START_SECONDS = 0.5;

static offload_costs costs;

static int reset(void **state)
{
    (void)state;
    memset(&costs, 0, sizeof costs);
    costs.cores = 16;
    return 0;
}

static offload_work cube(double side)
{
    return (offload_work){1ULL << 40, (uint64_t)side * 0x9e3779b97f4a7c15, 0, 2 * pow(side, 3),
                          12 * side * side};
}

typedef struct {
    double seconds, host_seconds, device_seconds; /* as chosen, and on either side alone without set-up */
    int on_device;
} totals;

/* Makes the calls as session.c does, in a process that has not yet run this size on the device. */
static totals simulate(const machine *m, double side, int calls)
{
    offload_work work = cube(side);
    double host = work.flops / m->host_flops;
    double device = 60e-6 + work.flops / m->device_flops + 1.5 * work.bytes / m->bytes_per_second;
    totals sum = {0, calls * host, calls * device, 0};
    for (int i = 0; i < calls; i++) {
        offload_outcome outcome = offload_costs_choose(&costs, &work);
        double setup = 0;
        if (outcome == OFFLOAD_ON_DEVICE && !costs.is_started)
            offload_costs_start(&costs, 1, setup = START_SECONDS);
        if (outcome == OFFLOAD_ON_DEVICE && costs.profile.flops_per_second[0] == 0) {
            costs.profile.latency = 50e-6;
            costs.profile.bytes_per_second = m->bytes_per_second;
            costs.profile.flops_per_second[0] = m->device_flops;
            setup += m->build_seconds;
            outcome = offload_costs_choose(&costs, &work);
        }
        bool is_on_device = outcome == OFFLOAD_ON_DEVICE;
        double seconds = is_on_device ? setup + device + (sum.on_device++ ? 0 : m->build_seconds) : host;
        offload_costs_record(&costs, &work, outcome, seconds);
        sum.seconds += is_on_device ? seconds : setup + seconds;
    }
    return sum;
}

static void test_a_short_program_never_starts_the_device(void **state)
{
    (void)state;
    simulate(&FAST_GPU, 8192, 1);
    simulate(&FAST_GPU, 1024, 100);
    simulate(&FAST_GPU, 130, 1000000);
    assert_false(costs.is_started);
}

static void test_one_long_call_pays_for_the_start(void **state)
{
    (void)state;
    totals sum = simulate(&FAST_GPU, 20000, 1);
    assert_true(sum.on_device == 1 && sum.seconds < sum.host_seconds / 5);
}

static void test_every_size_ends_on_its_faster_side(void **state)
{
    const machine *machines[] = {&FAST_GPU, &WEAK_GPU, &(machine){2e9, 0.3e12, 5e9, 3}};
    for (size_t i = 0; i < 3; i++)
        for (int side = 128; side < 20000; side += side / 7) {
            reset(state);
            totals sum = simulate(machines[i], side, 20000);
            double setup = START_SECONDS + 2 * machines[i]->build_seconds;
            if (sum.seconds > 1.12 * fmin(sum.host_seconds, sum.device_seconds) + 3 * setup)
                fail_msg("machine %zu, side %d: %g s, against %g on the host and %g on the device", i, side,
                         sum.seconds, sum.host_seconds, sum.device_seconds);
        }
}

static void test_a_weak_device_is_measured_and_not_used(void **state)
{
    (void)state;
    assert_int_equal(simulate(&WEAK_GPU, 20000, 10).on_device, 0);
    assert_true(costs.is_started);
}

static void test_a_choice_is_revised_when_a_side_changes(void **state)
{
    (void)state;
    machine m = FAST_GPU;
    assert_in_range(simulate(&m, 4096, 100).on_device, 80, 100);
    m.device_flops /= 200;
    assert_in_range(simulate(&m, 4096, 100).on_device, 1, 3);
    m = FAST_GPU;
    m.build_seconds = 0;
    assert_in_range(simulate(&m, 4096, 2000).on_device, 1500, 2000);
}

static void test_a_stall_of_the_host_is_soon_forgotten(void **state)
{
    (void)state;
    machine m = FAST_GPU;
    m.host_flops /= 300;
    assert_true(simulate(&m, 256, 300).on_device > 0);
    assert_in_range(simulate(&FAST_GPU, 256, 2000).on_device, 1, 150);
}

static void test_short_calls_share_a_choice_and_still_pay_for_the_start(void **state)
{
    (void)state;
    offload_work work = cube(1024), long_work = cube(4096);
    simulate(&FAST_GPU, 4096, 2);
    assert_int_equal(offload_costs_allow_unchecked(&costs, &long_work, OFFLOAD_SETUP_IS_SLOW), 0);
    int calls = 0, choices = 0;
    for (offload_outcome outcome; (outcome = offload_costs_choose(&costs, &work)) != OFFLOAD_ON_DEVICE;
         choices++) {
        offload_costs_record(&costs, &work, outcome, work.flops / 2e12);
        calls += 1 + (int)offload_costs_allow_unchecked(&costs, &work, outcome);
    }
    assert_true(3 * choices < calls);
    reset(state);
    simulate(&FAST_GPU, 4096, 2);
    machine m = FAST_GPU;
    m.host_flops = 2e12;
    simulate(&m, 1024, calls - 10);
    assert_false(costs.is_started);
    simulate(&m, 1024, 20);
    assert_true(costs.is_started);
}

static void test_a_later_run_offloads_its_first_call_unless_the_device_differs(void **state)
{
    simulate(&FAST_GPU, 8192, 5);
    static offload_profile kept;
    kept = costs.profile;
    reset(state);
    costs.profile = kept;
    offload_work work = cube(8192);
    assert_int_equal(offload_costs_choose(&costs, &work), OFFLOAD_ON_DEVICE);
    offload_costs_start(&costs, 2, START_SECONDS);
    assert_true(costs.profile.flops_per_second[0] == 0);
}

static void test_more_shapes_than_entries_keep_working(void **state)
{
    (void)state;
    for (int side = 200; side < 200 + 3 * OFFLOAD_COST_ENTRIES; side++)
        simulate(&FAST_GPU, side, 1);
    assert_in_range(simulate(&FAST_GPU, 9000, 10).on_device, 9, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_a_short_program_never_starts_the_device, reset),
        cmocka_unit_test_setup(test_one_long_call_pays_for_the_start, reset),
        cmocka_unit_test_setup(test_every_size_ends_on_its_faster_side, reset),
        cmocka_unit_test_setup(test_a_weak_device_is_measured_and_not_used, reset),
        cmocka_unit_test_setup(test_a_choice_is_revised_when_a_side_changes, reset),
        cmocka_unit_test_setup(test_a_stall_of_the_host_is_soon_forgotten, reset),
        cmocka_unit_test_setup(test_short_calls_share_a_choice_and_still_pay_for_the_start, reset),
        cmocka_unit_test_setup(test_a_later_run_offloads_its_first_call_unless_the_device_differs, reset),
        cmocka_unit_test_setup(test_more_shapes_than_entries_keep_working, reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
