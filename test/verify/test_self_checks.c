/* Every family passes its operation's self-check, with its default and with other legal configs, in every
 * type. This needs no edit for a new operation. TEST_SEED, TEST_DRAWS and TEST_FAMILY choose the draws. */
#include "base/random.h"
#include "test/support/device.h"
#include "verify/self_check.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 2000, MOST_FAMILIES = 256 };

typedef struct {
    const tb_op *op;
    const tb_family *family;
} tested_family;

static const tb_test_device *device;

/* Small values of the fields that programs are specialised on; `complete` refuses those that make no sense.
 */
static bool draw_problem(tb_random *random, const tb_op *op, const tb_type *type, tb_problem *problem)
{
    tb_problem_init(problem, op);
    problem->field[TB_PRECISION] = type->code;
    for (size_t i = TB_PRECISION + 1; i < op->field_count; i++)
        if (op->fields[i].role != TB_FIELD_SIZE && op->fields[i].max <= 16 && tb_random_below(random, 3))
            problem->field[i] = tb_random_below(random, op->fields[i].max + 1);
    if (tb_problem_complete(problem))
        return false;
    op->verifier->shrink(problem, tb_random_below(random, 4) ? TB_SHRINK_RAGGED : TB_SHRINK_MISALIGNED);
    return true;
}

static bool draw_config(tb_random *random, const tested_family *t, uint64_t draw, tb_problem *problem,
                        tb_config *config)
{
    const tb_device *facts = &device->target.device;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (!draw_problem(random, t->op, &tb_types[tb_random_below(random, TB_TYPE_COUNT)], problem))
            continue;
        tb_family_default(t->family, facts, problem, config);
        for (size_t i = 0; config->family && draw > 0 && i < t->family->param_count; i++)
            config->values[i] =
                t->family->params[i].values[tb_random_below(random, t->family->params[i].value_count)];
        if (config->family && (draw == 0 || tb_config_is_promising(config, facts, problem)))
            return true;
    }
    return false;
}

static void test_family(void **state)
{
    const tested_family *t = *state;
    tb_random random = {tb_test_setting("TEST_SEED", 1) + strlen(t->op->name) + 16 * strlen(t->family->name)};
    tb_queue_state *queue_state;
    size_t checked = 0, refused = 0;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    for (uint64_t draw = 0; draw < tb_test_setting("TEST_DRAWS", 3); draw++) {
        char problem_text[TB_PROBLEM_TEXT_BYTES], config_text[TB_CONFIG_TEXT_BYTES];
        tb_problem problem;
        tb_config config;
        tb_program *program;
        if (!draw_config(&random, t, draw, &problem, &config))
            continue;
        checked++;
        if (tb_checked_program(queue_state->context_state, &config, &problem, &program) && ++refused)
            print_message("%s, %s: %s\n", tb_problem_text(&problem, problem_text),
                          tb_config_text(&config, config_text), clblas_last_error());
    }
    tb_queue_state_close(queue_state);
    if (!checked)
        skip_because("the family does not serve this device");
    assert_int_equal(refused, 0);
}

static int set_up(void **state)
{
    int status = tb_test_device_setup(state);
    device = *state;
    *state = NULL; /* so that each test gets its own */
    return status;
}

static int tear_down(void **state)
{
    *state = (void *)device;
    return tb_test_device_teardown(state);
}

/* These have tests of their own, which do this and more. */
static bool is_tested_elsewhere(const tb_op *op)
{
    return op == &tb_gemm_op || op == &tb_im2col_op || op == &tb_col2im_op || op == &tb_permute_op ||
           op == &tb_conv_op;
}

int main(void)
{
    static struct CMUnitTest tests[MOST_FAMILIES];
    static tested_family families[MOST_FAMILIES];
    static char names[MOST_FAMILIES][64];
    const char *only = getenv("TEST_FAMILY");
    size_t count = 0;
    for (const tb_op *const *op = tb_ops; op < tb_ops + tb_op_count; op++)
        for (size_t i = 0; !is_tested_elsewhere(*op) && i < (*op)->family_count; i++) {
            const tb_family *family = (*op)->families[i];
            if (family->sequence || (only && *only && strcmp(only, family->name) != 0))
                continue;
            if (count == MOST_FAMILIES)
                return 1;
            families[count] = (tested_family){*op, family};
            snprintf(names[count], sizeof names[count], "%s_%s", (*op)->name, family->name);
            tests[count] = (struct CMUnitTest){names[count], test_family, NULL, NULL, &families[count]};
            count++;
        }
    return _cmocka_run_group_tests("families", tests, count, set_up, tear_down);
}
