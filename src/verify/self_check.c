#include "verify/self_check.h"

#include "base/array.h"
#include "verify/compare.h"

#include <fenv.h>

typedef struct {
    tb_self_check check;
    tb_context_state *context_state;
    tb_queue_state *queue_state;
    tb_program *program;
} checker;

bool tb_self_check_fits(const tb_self_check *check, const tb_config *config, const tb_problem *problem)
{
    if (tb_config_why_invalid(config, check->device, problem) ||
        tb_config_unused_kernels(check->config) & ~tb_config_unused_kernels(config))
        return false;
    tb_program_spec checked, needed;
    tb_config_program(check->config, check->device, check->problem, &checked);
    tb_config_program(config, check->device, problem, &needed);
    return checked.source == needed.source && strcmp(checked.options, needed.options) == 0;
}

size_t tb_self_check_samples(const tb_self_check *check, tb_sample samples[TB_MOST_SAMPLES])
{
    const tb_verifier *verifier = check->problem->op->verifier;
    return verifier->samples ? verifier->samples(check, samples) : tb_shrunken_samples(check, samples);
}

size_t tb_shrunken_samples(const tb_self_check *check, tb_sample *samples)
{
    const tb_verifier *verifier = check->problem->op->verifier;
    const tb_test_options padded = {.alpha = {-2, 0.5}, .beta = {2, -1}, .is_padded = true, .flips = true};
    samples[0] = (tb_sample){"gaps and scalars", *check->problem, .options = padded};
    samples[1] = (tb_sample){"long ragged axes", *check->problem, .options = TB_PLAIN_OPTIONS};
    samples[1].options.has_device_scalars = true;
    /* With no compute units to fill, a plan keeps the long loops that large problems get. */
    tb_device device = *check->device;
    device.compute_units = 0;
    for (size_t i = 0; i < 2; i++) {
        verifier->shrink(&samples[i].problem, i == 0 ? TB_SHRINK_TINY : TB_SHRINK_RAGGED);
        if (!tb_self_check_fits(check, check->config, &samples[i].problem))
            return 0;
        tb_config_plan(check->config, &device, &samples[i].problem, &samples[i].plan);
    }
    return 2;
}

/* The operands are made and compared on the host, so that a first call waits for no second build. */
static clblas_status upload(tb_test_operand *operand, cl_context context)
{
    void *contents = malloc(tb_test_operand_bytes(operand));
    if (!contents)
        return tb_out_of_memory();
    tb_test_expand(operand, contents);
    cl_int status;
    *operand->in_desc = operand->tensor.buffer = clCreateBuffer(
        context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, tb_test_operand_bytes(operand), contents, &status);
    free(contents);
    return tb_check_cl(status, "clCreateBuffer");
}

static clblas_status drop_if_to_blame(const checker *c, clblas_status status)
{
    if (status && status != CL_OUT_OF_RESOURCES && tb_status_blames_kernel(status))
        c->program->dropped = true;
    return status;
}

static clblas_status run(const checker *c, const tb_test_case *test, const tb_plan *plan)
{
    tb_call call;
    tb_run_failure failure = TB_RUN_NO_MEMORY;
    /* A program that takes ranges of work-groups is checked on two of them. */
    tb_plan halved = *plan;
    for (unsigned i = 0; i < halved.launch_count; i++)
        halved.groups_at_once[i] = (halved.launches[i].groups + 1) / 2;
    clblas_status status = tb_call_form(&call, test->problem.op, test->desc, c->context_state->context);
    if (!status)
        status = tb_run(c->queue_state, c->program, &halved, &call.arguments, &(tb_events){0}, &failure);
    tb_call_close(&call);
    return failure == TB_RUN_NO_MEMORY ? status : drop_if_to_blame(c, status);
}

static clblas_status compare(const checker *c, const tb_test_operand *output)
{
    void *contents = malloc(tb_test_operand_bytes(output));
    if (!contents)
        return tb_out_of_memory();
    clblas_status status =
        drop_if_to_blame(c, tb_test_read(output, c->queue_state->queue, 0, output->pattern.total, contents));
    if (!status)
        status = tb_test_compare(output, contents, 0, output->pattern.total);
    free(contents);
    return status;
}

static clblas_status try_sample(const checker *c, const tb_sample *sample)
{
    tb_test_case test;
    clblas_status status = tb_test_open(&test, &sample->problem, &sample->options);
    if (!status)
        status = tb_test_compute(&test);
    for (size_t i = 0; i < test.operand_count && !status; i++)
        status = upload(&test.operands[i], c->context_state->context);
    if (!status)
        status = run(c, &test, &sample->plan);
    for (size_t i = 0; i < test.operand_count && !status; i++)
        if (test.operands[i].tensor.access & TB_WRITTEN)
            status = compare(c, &test.operands[i]);
    tb_test_close(&test);
    return status;
}

static clblas_status try_samples(const checker *c)
{
    tb_sample samples[TB_MOST_SAMPLES];
    size_t count = tb_self_check_samples(&c->check, samples);
    if (count == 0)
        return tb_fail(TB_WRONG_RESULT, "no small problem needs this program, so it cannot be trusted");
    for (size_t i = 0; i < count; i++) {
        char text[TB_PROBLEM_TEXT_BYTES];
        clblas_status status = try_sample(c, &samples[i]);
        if (status)
            return tb_fail(status, "%s, with %s: %s", tb_problem_text(&samples[i].problem, text),
                           samples[i].name, clblas_last_error());
    }
    return CLBLAS_SUCCESS;
}

static clblas_status check_program(tb_program *program, void *context)
{
    checker *c = context;
    c->program = program;
    clblas_status status = tb_queue_state_open_private(c->context_state, &c->queue_state);
    if (status)
        return status;
    /* The caller may flush subnormal numbers to 0 or round another way, which would spoil the reference. */
    fenv_t callers_mode;
    fegetenv(&callers_mode);
    fesetenv(FE_DFL_ENV);
    status = try_samples(c);
    fesetenv(&callers_mode);
    /* After an error, launches may still be under way. A queue that cannot finish them shows a kernel's
     * fault. */
    cl_int finished = status ? clFinish(c->queue_state->queue) : CL_SUCCESS;
    program->has_faulted = finished != CL_SUCCESS && finished != CL_OUT_OF_HOST_MEMORY;
    tb_queue_state_close(c->queue_state);
    return status;
}

clblas_status tb_checked_program(tb_context_state *context_state, const tb_config *config,
                                 const tb_problem *problem, tb_program **program)
{
    const tb_device *device = &context_state->device;
    checker c = {{device, config, problem}, .context_state = context_state};
    tb_program_spec spec;
    tb_config_call_program(config, device, problem, &spec);
    return tb_programs_get_checked(&context_state->programs, &spec, device, check_program, &c, program);
}
