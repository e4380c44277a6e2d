/* Every family of im2col, col2im, permute and convolution computes every call that it serves, with any legal
 * config.
 *
 * A draw is one program and many calls of random geometry. TEST_SEED=S TEST_FAMILY=F TEST_FIRST=N
 * TEST_DRAWS=1 repeats it. A family of convolution is named as in TEST_FAMILY=conv/portable. TEST_CALLS and
 * TEST_ELEMENTS make draws smaller, for simulators. On a CPU, TEST_SUMS allows an implicit GEMM more sums in
 * each work-item. */

#include "base/sizes.h"
#include "ops/conv/conv.h"
#include "test/support/tensor_draw.h"
#include "verify/self_check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 2000, TRIES_OF_A_KIND = 250, CPU_DRAWS = 6, CPU_CONV_DRAWS = 3, GPU_DRAWS = 12 };

typedef struct {
    const tb_op *op;
    const tb_family *family;
    char name[64];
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
    bool is_wide, has_bias;
    clblas_activation activation;
} trial;

static void draw_values(trial *t, bool only_in_plan)
{
    const tb_family *family = t->config.family;
    for (size_t i = 0; i < family->param_count; i++)
        if (family->params[i].in_plan || !only_in_plan)
            t->config.values[i] =
                family->params[i].values[tb_random_below(&t->random, family->params[i].value_count)];
}

/* An implicit GEMM's loads and stores are unrolled, and PoCL takes minutes to build many of them. */
static bool is_quick_to_build(const trial *t)
{
    const tb_family *family = t->config.family;
    if (t->op != &tb_conv_op || tb_family_param(family, "ITEM_M") < 0 || !tb_device_is_cpu(&t->facts))
        return true;
    uint64_t sizes[5];
    static const char *const names[] = {"ITEM_M", "ITEM_N", "TILE_M", "TILE_N", "TILE_K"};
    for (size_t i = 0; i < TB_COUNT(names); i++)
        sizes[i] = (uint64_t)t->config.values[tb_family_param(family, names[i])];
    uint64_t sums = sizes[0] * sizes[1], most = tb_test_setting("TEST_SUMS", 4);
    return sums <= most && sizes[4] <= most &&
           sums * sizes[4] * (sizes[2] + sizes[3]) <= 2 * most * sizes[2] * sizes[3];
}

/* A convolution's descriptor does not name its pass. */
static void form(const trial *t, const tb_tensor_call *given, cl_context context, tb_call *call)
{
    const tb_conv_pass_desc of_pass = tb_conv_pass(given->operation - CLBLAS_OP_CONV, &given->desc.conv);
    assert_success(
        tb_call_form(call, t->op, t->op == &tb_conv_op ? (const void *)&of_pass : &given->desc, context));
}

/* With no context, a buffer need only be other than NULL. */
static void draw_epilogue(trial *t)
{
    clblas_conv_desc *desc = &t->call.desc.conv;
    desc->conv = &t->call.conv;
    desc->activation = t->activation;
    t->call.has_bias = t->has_bias;
    t->call.has_residual = t->kind.operation == CLBLAS_OP_CONV && tb_random_below(&t->random, 2);
    desc->bias = t->call.has_bias ? (cl_mem)t : NULL;
    desc->residual = t->call.has_residual ? (cl_mem)t : NULL;
}

/* False if the config does not serve the call. */
static bool draw_call(trial *t, bool keeps_program, tb_program_spec *spec)
{
    tb_call formed;
    tb_draw_tensor_call(&t->random, &t->kind, &t->call);
    if (t->op == &tb_conv_op)
        draw_epilogue(t);
    else if (t->kind.operation != CLBLAS_OP_PERMUTE)
        t->call.desc.im2col.conv = &t->call.conv;
    form(t, &t->call, NULL, &formed);
    t->problem = formed.problem;
    t->problem.field[tb_op_field(t->problem.op, "wide")] = t->is_wide;
    do
        draw_values(t, keeps_program);
    while (!is_quick_to_build(t));
    if (tb_config_why_invalid(&t->config, &t->facts, &t->problem))
        return false;
    tb_config_call_program(&t->config, &t->facts, &t->problem, spec);
    return !keeps_program || !strcmp(spec->options, t->spec.options);
}

static bool is_direct(const tb_family *family)
{
    return strstr(family->name, "direct");
}

/* Six successive draws take each pass in each layout. The types and the epilogues are random. */
static void draw_conv_kind(trial *t, uint64_t draw)
{
    static const clblas_type types[] = {CLBLAS_F32, CLBLAS_F16, CLBLAS_BF16, CLBLAS_F64};
    t->kind.operation = CLBLAS_OP_CONV + draw % 3;
    t->kind.layout = draw % 2 ? CLBLAS_CHANNELS_FIRST : CLBLAS_CHANNELS_LAST;
    t->kind.type = types[tb_random_below(&t->random, TB_COUNT(types))];
    t->kind.vector = tb_random_below(&t->random, 2) ? TB_FULL_ALIGNMENT / tb_type_of(t->kind.type)->bytes : 1;
    if (is_direct(t->config.family))
        tb_draw_small_groups(&t->random, &t->kind);
    bool has_epilogue = t->kind.operation != CLBLAS_OP_CONV_BACKWARD_WEIGHTS;
    t->has_bias = has_epilogue && tb_random_below(&t->random, 3);
    t->activation = has_epilogue ? tb_random_below(&t->random, CLBLAS_ACTIVATION_SILU + 1) : 0;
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
    for (int i = 0; i < MOST_TRIES; i++) {
        if (op == &tb_conv_op && i % TRIES_OF_A_KIND == 0)
            draw_conv_kind(t, draw);
        if (draw_call(t, false, &t->spec))
            return true;
    }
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
    form(t, &test.call, t->device->context, &call);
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
    uint64_t cpu_draws = s->op == &tb_conv_op ? CPU_CONV_DRAWS : CPU_DRAWS;
    uint64_t draws = tb_test_setting(
        "TEST_DRAWS", tb_device_is_cpu(&t.queue_state->context_state->device) ? cpu_draws : GPU_DRAWS);
    size_t calls = 0, failures = 0;
    for (uint64_t draw = first; draw < first + draws; draw++) {
        t.random = (tb_random){seed << 32 | draw << 8 | (unsigned char)s->family->name[1]};
        if (!draw_program(&t, s->op, draw) || program_passes(&t, &calls))
            continue;
        failures++;
        print_message("  repeat with TEST_SEED=%" PRIu64 " TEST_FAMILY=%s TEST_FIRST=%" PRIu64
                      " TEST_DRAWS=1\n",
                      seed, s->name, draw);
    }
    tb_queue_state_close(t.queue_state);
    tb_test_device_teardown(&device);
    if (calls == 0)
        skip_because("the family does not serve this device");
    print_message("# %s: %zu calls, %zu failures\n", s->name, calls, failures);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const char *only = getenv("TEST_FAMILY");
    const tb_op *const ops[] = {&tb_im2col_op, &tb_col2im_op, &tb_permute_op, &tb_conv_op};
    size_t families = 1, count = 0;
    for (size_t i = 0; i < TB_COUNT(ops); i++)
        families += ops[i]->family_count;
    struct CMUnitTest tests[families];
    subject subjects[families];
    for (const tb_op *const *op = ops; op < ops + TB_COUNT(ops); op++)
        for (size_t i = 0; i < (*op)->family_count; i++) {
            subject *s = &subjects[count];
            *s = (subject){*op, (*op)->families[i], ""};
            snprintf(s->name, sizeof s->name, "%s%s", *op == &tb_conv_op ? "conv/" : "", s->family->name);
            tests[count] = (struct CMUnitTest){s->name, test_family, NULL, NULL, s};
            count += !s->family->sequence && (!only || !*only || !strcmp(only, s->name));
        }
    return _cmocka_run_group_tests("families", tests, count, NULL, NULL);
}
