/* Random legal configs of every family that level 3 runs on, the sequences and GEMM's triangular forms
 * included, on random problems. TEST_SEED, TEST_DRAWS, TEST_LARGEST, TEST_SPLIT and TEST_FAMILY choose the
 * draws. */
#include "api/dispatch.h"
#include "base/array.h"
#include "ops/gemm/gemm.h"
#include "ops/triangular/triangular.h"
#include "test/support/device.h"
#include "test/support/draw.h"
#include "tuning/util/memory.h"
#include "verify/compare.h"
#include "verify/device.h"

enum { MOST_TRIES = 20000, MOST_FAMILIES = 32, PROBLEMS_PER_CONFIG = 4 };

typedef struct {
    const tb_op *op;
    const tb_family *family;
} tested_family;

static const tb_test_device *device;

static void draw_sizes(tb_random *random, tb_problem *problem)
{
    size_t largest = tb_test_setting("TEST_LARGEST", tb_device_is_cpu(&device->target.device) ? 300 : 1100);
    const tb_op *op = problem->op;
    uint64_t multiple = one_in(random, 2) ? 8 : 1, *f = problem->field;
    for (size_t i = TB_PRECISION + 1; i < op->field_count; i++)
        if (strcmp(op->fields[i].name, "batch") == 0)
            f[i] = between(random, 1, 2);
        else if (op->fields[i].role == TB_FIELD_SIZE)
            f[i] =
                tb_round_up(between(random, 1, one_in(random, 3) ? tb_min(largest, 40) : largest), multiple);
    if (op == &tb_gemm_op && f[TB_GEMM_TRIANGLE])
        f[TB_GEMM_N] = f[TB_GEMM_M];
}

static void draw_gemm_variant(tb_random *random, uint64_t *f)
{
    f[TB_GEMM_TRANS_A] = between(random, 0, 2);
    f[TB_GEMM_TRANS_B] = between(random, 0, 2);
    f[TB_GEMM_DEVICE_SCALARS] = one_in(random, 2);
    f[TB_GEMM_FP32_OUT] = one_in(random, 4);
    if (one_in(random, 3))
        f[TB_GEMM_BLOCK_TRIANGLE] = between(random, TB_LOWER_A, TB_UPPER_B);
    else
        f[TB_GEMM_TRIANGLE] = between(random, TB_LOWER_C, TB_UPPER_C);
    f[TB_GEMM_HERMITIAN] = one_in(random, 2);
    f[TB_GEMM_SPLIT_FP32] = one_in(random, 2) || tb_test_setting("TEST_SPLIT", 0);
}

static bool draw_problem(tb_random *random, const tb_op *op, tb_problem *problem)
{
    tb_problem_init(problem, op);
    problem->field[TB_PRECISION] = tb_types[tb_random_below(random, TB_TYPE_COUNT)].code;
    if (op == &tb_gemm_op)
        draw_gemm_variant(random, problem->field);
    for (size_t i = TB_PRECISION + 1; i < op->field_count && op != &tb_gemm_op; i++)
        if (op->fields[i].role != TB_FIELD_SIZE)
            problem->field[i] = between(random, 0, op->fields[i].max);
    draw_sizes(random, problem);
    return tb_problem_complete(problem) == CLBLAS_SUCCESS;
}

/* GEMM has many legal configs that take minutes to build. Where promising ones are too rare to be drawn, the
 * default stands in. */
static bool draw_config(tb_random *random, const tested_family *t, tb_problem *problem, tb_config *config)
{
    const tb_device *facts = &device->target.device;
    for (int tries = 0; tries < 2 * MOST_TRIES; tries++) {
        if (!draw_problem(random, t->op, problem))
            continue;
        if (tries >= MOST_TRIES) {
            tb_family_default(t->family, facts, problem, config);
            if (config->family)
                return true;
        }
        *config = (tb_config){.family = t->family};
        for (size_t i = 0; i < t->family->param_count; i++)
            config->values[i] =
                t->family->params[i].values[tb_random_below(random, t->family->params[i].value_count)];
        if (t->op == &tb_gemm_op && !t->family->sequence ? tb_config_is_promising(config, facts, problem)
                                                         : !tb_config_why_invalid(config, facts, problem))
            return true;
    }
    return false;
}

/* Other sizes for the same config and variant. They may be the old ones. */
static void redraw_sizes(tb_random *random, const tb_config *config, tb_problem *problem)
{
    for (int tries = 0; tries < 100; tries++) {
        tb_problem other = *problem;
        draw_sizes(random, &other);
        if (!tb_problem_complete(&other) && !tb_config_why_invalid(config, &device->target.device, &other)) {
            *problem = other;
            return;
        }
    }
}

/* The operands are made and compared on the host, which Oclgrind does not have to simulate. */
static void upload(tb_test_operand *operand, bool may_be_write_only)
{
    void *contents = tb_allocate(tb_test_operand_bytes(operand), 1);
    tb_test_expand(operand, contents);
    *operand->in_desc = operand->tensor.buffer =
        tb_test_operand_buffer(device, tb_test_operand_bytes(operand), contents,
                               operand->tensor.access == TB_WRITTEN && may_be_write_only);
    free(contents);
}

static clblas_status compare(const tb_test_operand *output)
{
    void *contents = tb_allocate(tb_test_operand_bytes(output), 1);
    assert_success(tb_test_read(output, device->queue, 0, output->pattern.total, contents));
    clblas_status status = tb_test_compare(output, contents, 0, output->pattern.total);
    free(contents);
    return status;
}

static clblas_status try_config(tb_queue_state *queue_state, const tb_config *config,
                                const tb_problem *problem, const tb_test_options *options)
{
    tb_context_state *context_state = queue_state->context_state;
    tb_test_case test;
    tb_prepared prepared;
    tb_call call;
    assert_success(tb_test_open(&test, problem, options));
    assert_success(tb_test_compute(&test));
    /* A config of GEMM may read C, which gemm/test_families allows for. */
    for (size_t i = 0; i < test.operand_count; i++)
        upload(&test.operands[i], !options->has_device_scalars && problem->op != &tb_gemm_op);
    assert_success(tb_call_form(&call, problem->op, test.desc, device->context));
    clblas_status status =
        tb_prepare_config(&context_state->programs, &context_state->device, config, &call.problem, &prepared);
    if (!status)
        status = tb_enqueue_prepared(queue_state, &prepared, &call);
    for (size_t i = 0; i < test.operand_count && !status; i++)
        if (test.operands[i].tensor.access & TB_WRITTEN)
            status = compare(&test.operands[i]);
    tb_call_close(&call);
    tb_test_close(&test);
    return status;
}

static void test_family(void **state)
{
    const tested_family *t = *state;
    tb_random random = {tb_test_setting("TEST_SEED", 1) * 1000 + strlen(t->op->name) +
                        (uint64_t)t->op->name[2] + 16 * strlen(t->family->name)};
    tb_queue_state *queue_state;
    size_t tried = 0, wrong = 0;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    for (uint64_t draw = 0; draw < tb_test_setting("TEST_DRAWS", 1); draw++) {
        tb_problem problem;
        tb_config config;
        if (!draw_config(&random, t, &problem, &config))
            continue;
        for (int i = 0; i < (t->family->sequence ? 1 : PROBLEMS_PER_CONFIG); i++, tried++) {
            char problem_text[TB_PROBLEM_TEXT_BYTES], config_text[TB_CONFIG_TEXT_BYTES];
            const tb_test_options options = {{-0.75, 0.5},
                                             {i % 2 ? 0 : 1.5, i % 2 ? 0 : -1},
                                             .seed = draw,
                                             .is_padded = i < 2,
                                             .has_device_scalars = i == 1};
            if (try_config(queue_state, &config, &problem, &options) && ++wrong)
                print_message("%s, %s: %s\n", tb_problem_text(&problem, problem_text),
                              tb_config_text(&config, config_text), clblas_last_error());
            redraw_sizes(&random, &config, &problem);
        }
    }
    tb_queue_state_close(queue_state);
    assert_int_not_equal(tried, 0);
    assert_int_equal(wrong, 0);
}

static bool serves_device(const tested_family *t)
{
    tb_random random = {1};
    tb_problem problem;
    for (int tries = 0; tries < MOST_TRIES; tries++)
        if (draw_problem(&random, t->op, &problem) &&
            tb_family_serves(t->family, &device->target.device, &problem))
            return true;
    return false;
}

int main(void)
{
    static const tb_op *const ops[] = {&tb_gemm_op, &tb_symm_op, &tb_symmetrize_op, &tb_trmm_op, &tb_trsm_op};
    static struct CMUnitTest tests[MOST_FAMILIES];
    static tested_family families[MOST_FAMILIES];
    static char names[MOST_FAMILIES][64];
    const char *only = getenv("TEST_FAMILY");
    void *state;
    size_t count = 0;
    if (tb_test_device_setup(&state))
        return 1;
    device = state;
    for (const tb_op *const *op = ops; op < ops + TB_COUNT(ops); op++)
        for (size_t i = 0; i < (*op)->family_count; i++) {
            families[count] = (tested_family){*op, (*op)->families[i]};
            if ((only && *only && strcmp(only, families[count].family->name) != 0) ||
                !serves_device(&families[count]))
                continue;
            snprintf(names[count], sizeof names[count], "%s_%s", (*op)->name, families[count].family->name);
            tests[count] = (struct CMUnitTest){names[count], test_family, NULL, NULL, &families[count]};
            count++;
        }
    int failed = _cmocka_run_group_tests("families", tests, count, NULL, NULL);
    return tb_test_device_teardown(&state) || failed || !count;
}
