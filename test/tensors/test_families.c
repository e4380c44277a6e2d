/* Every family of im2col, col2im and permute computes every call that it serves, with any legal config.
 *
 * A draw is one program and many calls of random geometry. TEST_SEED=S TEST_FAMILY=F TEST_FIRST=N
 * TEST_DRAWS=1 repeats it. TEST_CALLS and TEST_ELEMENTS make draws smaller, for simulators. */

#include "ops/gemm/gemm.h"
#include "test/support/tensor_draw.h"
#include "verify/self_check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 2000, CPU_DRAWS = 6, GPU_DRAWS = 12 };

typedef struct {
    const tb_op *op;
    const tb_family *family;
} subject;

typedef struct {
    tb_test_device *device;
    const tb_op *op;
    tb_queue_state *queue_state;
    tb_device facts;
    tb_random random;
    tb_tensor_variant kind;
    tb_tensor_call call;
    tb_problem problem;
    tb_config config;
    tb_program_spec spec;
    bool is_wide;
} trial;

static void draw_values(trial *t, bool only_in_plan)
{
    const tb_family *family = t->config.family;
    for (size_t i = 0; i < family->param_count; i++)
        if (family->params[i].in_plan || !only_in_plan)
            t->config.values[i] =
                family->params[i].values[tb_random_below(&t->random, family->params[i].value_count)];
}

/* False if the config does not serve the call. */
static bool draw_call(trial *t, bool keeps_program, tb_program_spec *spec)
{
    tb_call formed;
    tb_draw_tensor_call(&t->random, &t->kind, &t->call);
    if (t->kind.operation != CLBLAS_OP_PERMUTE)
        t->call.desc.im2col.conv = &t->call.conv;
    assert_success(tb_call_form(&formed, t->op, &t->call.desc, NULL));
    t->problem = formed.problem;
    t->problem.field[tb_op_field(t->problem.op, "wide")] = t->is_wide;
    draw_values(t, keeps_program);
    if (tb_config_why_invalid(&t->config, &t->facts, &t->problem))
        return false;
    tb_config_program(&t->config, &t->facts, &t->problem, spec);
    return !keeps_program || !strcmp(spec->options, t->spec.options);
}

/* Successive draws take the types and layouts in turn. */
static bool draw_program(trial *t, const tb_op *op, uint64_t draw)
{
    const tb_type *type = &tb_types[draw % TB_TYPE_COUNT];
    t->op = op;
    t->kind = (tb_tensor_variant){
        .operation = op->code,
        .type = type->code,
        .layout = (draw + draw / TB_TYPE_COUNT) % 2 ? CLBLAS_CHANNELS_LAST : CLBLAS_CHANNELS_FIRST,
        .vector = tb_max(1, (TB_FULL_ALIGNMENT >> tb_random_below(&t->random, 3) * 2) / type->bytes),
        .elements = tb_test_setting("TEST_ELEMENTS", 40000),
    };
    t->is_wide = tb_random_below(&t->random, 4) == 0;
    for (int i = 0; i < MOST_TRIES; i++)
        if (draw_call(t, false, &t->spec))
            return true;
    return false;
}

/* Half of the plans are made for a device with no compute units to fill. They have the long loops that
 * otherwise only large problems get. */
static bool call_passes(trial *t, tb_program *program)
{
    tb_tensor_case test;
    tb_call call;
    tb_plan plan;
    tb_device device = t->facts;
    device.compute_units *= tb_random_below(&t->random, 2);
    tb_tensor_case_open(&test, t->device, &t->call, tb_random_next(&t->random));
    assert_success(tb_call_form(&call, t->op, &test.call.desc, t->device->context));
    tb_config_plan(&t->config, &device, &t->problem, &plan);
    tb_run_failure failure;
    assert_success(tb_run(t->queue_state, program, &plan, &call.arguments, &(tb_events){0}, &failure));
    size_t wrong = tb_tensor_case_check(&test);
    if (wrong) {
        char config[TB_CONFIG_TEXT_BYTES], problem[TB_PROBLEM_TEXT_BYTES];
        printf("  %zu wrong: %s | %s\n", wrong, tb_problem_text(&t->problem, problem),
               tb_config_text(&t->config, config));
        tb_tensor_call_print(&t->call);
    }
    tb_tensor_case_close(&test);
    return !wrong;
}

static bool program_passes(trial *t, size_t *calls)
{
    tb_program *program;
    tb_program_spec spec;
    print_message("test: %s\n", t->spec.options);
    tb_context_state *context_state = t->queue_state->context_state;
    assert_success(tb_test_setting("TEST_SELF_CHECK", 1)
                       ? tb_checked_program(context_state, &t->config, &t->problem, &program)
                       : tb_programs_get(&context_state->programs, &t->spec, &program));
    for (size_t done = 0, tries = 0; done < tb_test_setting("TEST_CALLS", 40) && tries < MOST_TRIES;
         tries++) {
        if (tries > 0 && !draw_call(t, true, &spec))
            continue;
        done++;
        ++*calls;
        if (!call_passes(t, program))
            return false;
    }
    return true;
}

static void test_family(void **state)
{
    const subject *s = *state;
    void *device;
    assert_int_equal(tb_test_device_setup(&device), 0);
    trial t = {.device = device, .config.family = s->family};
    assert_success(tb_queue_state_open(t.device->queue, &t.queue_state));
    /* Oclgrind is a CPU and a GPU at once, and so runs every family. */
    t.facts = t.queue_state->context_state->device;
    t.facts.type = t.facts.type & CL_DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_CPU : t.facts.type;
    uint64_t seed = tb_test_setting("TEST_SEED", 1), first = tb_test_setting("TEST_FIRST", 0);
    uint64_t draws = tb_test_setting(
        "TEST_DRAWS", tb_device_is_cpu(&t.queue_state->context_state->device) ? CPU_DRAWS : GPU_DRAWS);
    size_t calls = 0, failures = 0;
    for (uint64_t draw = first; draw < first + draws; draw++) {
        t.random = (tb_random){seed << 32 | draw << 8 | (unsigned char)s->family->name[1]};
        if (!draw_program(&t, s->op, draw) || program_passes(&t, &calls))
            continue;
        failures++;
        print_message("  repeat with TEST_SEED=%" PRIu64 " TEST_FAMILY=%s TEST_FIRST=%" PRIu64
                      " TEST_DRAWS=1\n",
                      seed, s->family->name, draw);
    }
    tb_queue_state_close(t.queue_state);
    tb_test_device_teardown(&device);
    if (calls == 0)
        skip_because("the family does not serve this device");
    print_message("# %s: %zu calls, %zu failures\n", s->family->name, calls, failures);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const char *only = getenv("TEST_FAMILY");
    const tb_op *const ops[] = {&tb_im2col_op, &tb_col2im_op, &tb_permute_op};
    size_t families = 1, count = 0;
    for (size_t i = 0; i < TB_COUNT(ops); i++)
        families += ops[i]->family_count;
    struct CMUnitTest tests[families];
    subject subjects[families];
    for (const tb_op *const *op = ops; op < ops + TB_COUNT(ops); op++)
        for (size_t i = 0; i < (*op)->family_count; i++) {
            subjects[count] = (subject){*op, (*op)->families[i]};
            tests[count] =
                (struct CMUnitTest){(*op)->families[i]->name, test_family, NULL, NULL, &subjects[count]};
            count += !only || !*only || !strcmp(only, tests[count].name);
        }
    return _cmocka_run_group_tests("families", tests, count, NULL, NULL);
}
