/* Which programs calls need, on an H100 that is not here. */
#include "ops/gemm/gemm.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/prepare/all_calls.h"
#include "tuning/prepare/sweep.h"
#include "tuning/util/memory.h"

static void open_list(tb_program_list *list)
{
    tb_device h100 = made_up_nvidia("NVIDIA H100 80GB HBM3", 90, 580);
    h100.compute_units = 132;
    tb_program_list_init(list, &h100);
}

static void add_layers(tb_program_list *list, const char *path)
{
    tb_shapes shapes;
    assert_int_equal(tb_shapes_read_mixed(NULL, path, CLBLAS_F32, &shapes), 0);
    assert_int_equal(tb_shapes_sweep(&shapes, "n"), 0);
    assert_int_equal(shapes.count, 4 * 1200);
    for (size_t i = 0; i < shapes.count; i++)
        assert_int_equal(
            tb_program_list_add(list, &(tb_configured_problem){.problem = shapes.items[i].problem}), 0);
    tb_shapes_close(&shapes);
}

static const char *const models[] = {"bench/layers/gpt2.csv", "bench/layers/llama3_8b.csv"};

static void a_model_needs_few_programs_for_all_token_counts(void **state)
{
    (void)state;
    for (size_t i = 0; i < TB_COUNT(models); i++) {
        tb_program_list list;
        open_list(&list);
        add_layers(&list, models[i]);
        assert_in_range(list.count, 4, 12);
        tb_program_list_close(&list);
    }
}

static void all_that_a_type_can_choose_serves_any_model(void **state)
{
    (void)state;
    tb_program_list list;
    open_list(&list);
    tb_call_range range = {.fixed_fields = 1U << TB_GEMM_TRANS_B};
    tb_problem_init(&range.base, &tb_gemm_op);
    range.base.field[TB_PRECISION] = CLBLAS_F16;
    assert_true(tb_program_list_add_range(&list, &range) > 0);
    size_t count = list.count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *f = list.programs[i].call.problem.field;
        assert_true(!f[TB_GEMM_TRANS_B] && !f[TB_GEMM_BIAS] && f[TB_GEMM_ALIGN_A] == TB_FULL_ALIGNMENT);
    }
    for (size_t i = 0; i < TB_COUNT(models); i++)
        add_layers(&list, models[i]);
    assert_int_equal(list.count, count);
    tb_program_list_close(&list);
}

static void a_failed_program_brings_in_its_fallback(void **state)
{
    (void)state;
    tb_program_list list;
    open_list(&list);
    const tb_configured_problem call = {.problem = made_up_gemm(CLBLAS_F16, 1000, 1000, 1000)};
    for (size_t turn = 0; turn < 2; turn++) {
        assert_int_equal(tb_program_list_add(&list, &call), 0);
        assert_int_equal(tb_program_list_add(&list, &call), 0);
        assert_int_equal(list.count, turn + 1);
        tb_program_list_drop(&list, turn);
    }
    tb_program_list_close(&list);
}

static void a_sweep_follows_the_layout_and_the_alignment(void **state)
{
    (void)state;
    tb_shapes shapes = {0};
    *TB_APPEND(shapes.items, shapes.count) =
        (tb_shape){made_up_gemm(CLBLAS_F32, 4, 64, 64), .is_row_major = true};
    assert_int_equal(tb_shapes_sweep(&shapes, "N"), 0);
    assert_int_equal(shapes.count, 4);
    for (size_t i = 0; i < shapes.count; i++) {
        const tb_problem expected = made_up_gemm(CLBLAS_F32, i + 1, 64, 64);
        assert_true(tb_problem_equal(&shapes.items[i].problem, &expected));
    }
    tb_shapes_close(&shapes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_needs_few_programs_for_all_token_counts),
        cmocka_unit_test(all_that_a_type_can_choose_serves_any_model),
        cmocka_unit_test(a_failed_program_brings_in_its_fallback),
        cmocka_unit_test(a_sweep_follows_the_layout_and_the_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
