/* Problems and plans at sizes that no test could run. They need no device. */
#include "base/sizes.h"
#include "base/status.h"
#include "core/divisor.h"
#include "ops/permute/tile.h"

#include "base/random.h"
#include "test/support/test.h"

static tb_problem draw_permute(tb_random *random)
{
    tb_problem problem;
    uint64_t *f = problem.field, order[TB_PERMUTE_AXES] = {0},
             rank = 1 + tb_random_below(random, TB_PERMUTE_AXES);
    tb_problem_init(&problem, &tb_permute_op);
    f[TB_PRECISION] = tb_types[tb_random_below(random, TB_TYPE_COUNT)].code;
    f[TB_PERMUTE_SIZE + 1] = 1;
    for (size_t a = 0; a < rank; a++) {
        size_t other = tb_random_below(random, a + 1);
        order[a] = order[other];
        order[other] = a + 1;
        f[TB_PERMUTE_SIZE + a] =
            (1 + tb_random_below(random, UINT64_C(1) << tb_random_below(random, 32 / rank)))
            << tb_random_below(random, 2);
    }
    f[TB_PERMUTE_RANK] = rank;
    for (size_t a = 0; a < rank; a++)
        f[TB_PERMUTE_ORDER] = 10 * f[TB_PERMUTE_ORDER] + order[a];
    assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
    return problem;
}

/* Result files hold completed problems, and their readers complete them again. */
static void the_canonical_form_is_stable(void **state)
{
    (void)state;
    tb_random random = {1};
    for (int i = 0; i < 2000; i++) {
        tb_problem problem = draw_permute(&random), again = problem;
        assert_int_equal(tb_problem_complete(&again), CLBLAS_SUCCESS);
        assert_true(tb_problem_equal(&problem, &again));
        tb_permutation axes = tb_permutation_of(&problem);
        for (size_t k = 1; k < axes.rank; k++)
            assert_int_not_equal(axes.by_y[k], axes.by_y[k - 1] + 1);
    }
}

static void tiles_fit_and_cut_at_most_two_axes(void **state)
{
    (void)state;
    tb_random random = {2};
    for (int i = 0; i < 5000; i++) {
        tb_problem problem = draw_permute(&random);
        uint64_t bytes = tb_problem_type(&problem)->bytes, volume = 1, cuts = 0;
        tb_permute_tile_limits limits = {64 << tb_random_below(&random, 8),
                                         problem.field[TB_PERMUTE_ALIGN_X] / bytes,
                                         problem.field[TB_PERMUTE_ALIGN_Y] / bytes, 32, 128};
        tb_permutation axes = tb_permutation_of(&problem);
        tb_permute_tile tile = tb_permute_tile_choose(&problem, &limits);
        for (size_t a = 0; a < TB_PERMUTE_AXES; a++) {
            assert_in_range(tile.extents[a], 1, axes.lengths[a]);
            volume *= tile.extents[a];
            cuts += tile.extents[a] > 1 && tile.extents[a] < axes.lengths[a];
        }
        assert_in_range(volume, 1, limits.capacity);
        assert_in_range(cuts, 0, 2);
        assert_int_equal(tile.extents[0] % limits.vector_x, 0);
        assert_int_equal(tile.extents[axes.by_y[0]] % limits.vector_y, 0);
    }
}

static void multiplying_divides_exactly(void **state)
{
    (void)state;
    tb_random random = {3};
    for (int i = 0; i < 200000; i++) {
        uint32_t most = INT32_MAX, value = 1 + tb_random_below(&random, most >> tb_random_below(&random, 31));
        uint32_t dividends[] = {most, most - most % value, most - most % value - 1,
                                tb_random_below(&random, most)};
        tb_divisor by = tb_divisor_of(value);
        for (const uint32_t *n = dividends; n < dividends + TB_COUNT(dividends); n++)
            assert_int_equal(((uint32_t)((uint64_t)*n * by.magic >> 32) + *n) >> by.shift, *n / value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_canonical_form_is_stable),
        cmocka_unit_test(tiles_fit_and_cut_at_most_two_axes),
        cmocka_unit_test(multiplying_divides_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
