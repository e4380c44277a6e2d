/* A call's bits do not depend on which programs are built or cached. */
#include "api/entry.h"
#include "ops/dot/dot.h"
#include "test/support/device.h"
#include "test/support/made_up.h"
#include "verify/device.h"

enum { SEEDS = 8 };

/* Long sums, which another order of adding rounds differently. */
static void sum_with(const tb_test_device *device, const char *disabled, float sums[SEEDS])
{
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", disabled));
    tb_queue_state *queue_state;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    tb_problem problem;
    tb_problem_init(&problem, &tb_dot_op);
    problem.field[tb_op_field(&tb_dot_op, "n")] = 100003;
    assert_success(tb_problem_complete(&problem));
    for (size_t seed = 0; seed < SEEDS; seed++) {
        tb_test_case test;
        assert_success(
            tb_test_load(&test, &problem, &(tb_test_options){.alpha = {1}, .seed = seed}, queue_state));
        assert_success(tb_enqueue(&tb_dot_op, test.desc, device->queue, &(tb_events){0}));
        for (const tb_test_operand *o = test.operands; o < test.operands + test.operand_count; o++)
            if (o->tensor.access & TB_WRITTEN)
                assert_success(tb_test_read(o, device->queue, o->tensor.offset, 1, &sums[seed]));
        tb_test_close(&test);
    }
    tb_queue_state_close(queue_state);
}

static void test_another_ready_program_is_not_used(void **state)
{
    const tb_test_device *device = *state;
    if (!tb_device_is_cpu(&device->target.device))
        skip_because("dot has two families only on a CPU");
    float uncached[SEEDS], other[SEEDS], found[SEEDS];
    assert_success(clblas_set_option("TUNEBLAS_CACHE_DIR", made_up_path("cache")));
    assert_success(clblas_set_option("TUNEBLAS_CACHE_LIMIT", "100000000"));
    sum_with(device, "cache", uncached);
    clblas_release_context(NULL);

    /* The runner-up is then in memory and on disk, and the best is in neither. */
    sum_with(device, "cpu", other);
    assert_memory_not_equal(other, uncached, sizeof other);
    sum_with(device, "", found);
    assert_memory_equal(found, uncached, sizeof found);

    clblas_release_context(NULL);
    sum_with(device, "", found);
    assert_memory_equal(found, uncached, sizeof found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_another_ready_program_is_not_used)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
