/* An unknown type or an illegal parameter stops every family's kernel at an #error that names it. The checks
 * are the preprocessor's, so the device under test can compile those of any family. */
#include "ops/conv/conv.h"
#include "ops/gemm/gemm.h"
#include "test/support/device.h"
#include "test/support/made_up.h"
#include "tuning/util/memory.h"
#include "verify/test_case.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_BYTES = 1 << 20 };

/* The program of the family's default config, on a made-up device and for a problem that it serves. */
static bool find_program_for(tb_problem problem, const tb_family *family, tb_program_spec *spec)
{
    const tb_op *op = problem.op;
    tb_device devices[] = {made_up_nvidia("NVIDIA H100", 90, 580), made_up_gpu("CPU")};
    devices[1].type = CL_DEVICE_TYPE_CPU;
    devices[1].vector_width = 4;
    devices[1].intel_sub_groups = 8;

    assert_success(tb_problem_complete(&problem));
    if (problem.field[TB_PRECISION] != CLBLAS_F16)
        op->verifier->shrink(&problem, TB_SHRINK_RAGGED);
    if (op == &tb_gemm_op)
        problem = made_up_gemm(CLBLAS_F16, 16, 8, 256);
    for (size_t i = 0; i < TB_COUNT(devices); i++) {
        tb_config config;
        tb_family_default(family, &devices[i], &problem, &config);
        if (config.family) {
            tb_config_program(&config, &devices[i], &problem, spec);
            return true;
        }
    }
    return false;
}

/* A family may serve only some of its operation's routines, or only layers of 16 bits. */
static void find_program(const tb_op *op, const tb_family *family, tb_program_spec *spec)
{
    for (size_t i = 0; i <= op->routine_count; i++) {
        tb_problem problem;
        tb_problem_init_named(&problem, i ? op->routines[i - 1].name : op->name);
        if (find_program_for(problem, family, spec))
            return;
    }
    if (op == &tb_conv_op && find_program_for(made_up_layer(CLBLAS_F16, "channels_last=1 c=8"), family, spec))
        return;
    fail_msg("%s %s serves neither device", op->name, family->name);
}

/* To be freed. */
static char *options_with(const tb_program_spec *spec, const char *name, int value)
{
    char *flag = tb_format(" -D%s=", name);
    const char *start = strstr(spec->options, flag);
    assert_non_null(start);
    const char *old_value = start + strlen(flag);
    free(flag);
    return tb_format("%.*s%d%s", (int)(old_value - spec->options), spec->options, value,
                     old_value + strcspn(old_value, " "));
}

static void assert_first_error_names(const tb_test_device *device, const tb_family *family,
                                     const tb_program_spec *spec, const char *name, int value)
{
    static char log[LOG_BYTES];
    const char *source = spec->source;
    char *options = options_with(spec, name, value);

    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, NULL);
    cl_int status = clBuildProgram(program, 1, &device->target.id, options, NULL, NULL);
    assert_success(
        clGetProgramBuildInfo(program, device->target.id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    clReleaseProgram(program);
    free(options);
    /* Only an #error's message is in double quotes. */
    char *error = strstr(log, "error"), *message = error ? strchr(strtok(error, "\n"), '"') : NULL;
    if (status != CL_BUILD_PROGRAM_FAILURE || !message || !strstr(message, name))
        fail_msg("%s with %s=%d: %s", family->name, name, value, status ? log : "it compiles");
}

static void test_every_family_checks_its_type_and_parameters(void **state)
{
    if (((const tb_test_device *)*state)->target.device.ptx_arch)
        skip_because("NVIDIA's compiler goes on after an #error, and crashes on a negative size");
    for (const tb_op *const *op = tb_ops; op < tb_ops + tb_op_count; op++)
        for (size_t i = 0; i < (*op)->family_count; i++) {
            const tb_family *family = (*op)->families[i];
            if (family->sequence) /* it has no kernel */
                continue;
            tb_program_spec spec = {0};
            find_program(*op, family, &spec);
            assert_first_error_names(*state, family, &spec, "PRECISION", 48);
            for (const tb_param *param = family->params; param < family->params + family->param_count;
                 param++)
                if (!param->in_plan)
                    assert_first_error_names(*state, family, &spec, param->name, -1);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_family_checks_its_type_and_parameters)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
