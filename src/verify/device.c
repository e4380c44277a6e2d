#include "verify/device.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/compare.h"

#include <inttypes.h>
#include <stdio.h>

extern const char tb_cl_verify_pattern[];

enum { FILL, CHECK };
enum { MOST_ITEMS = 128 * 1024, GROUP_SIZE = 64 };

/* The mean squared error is taken over the start of a buffer. */
enum { MOST_SQUARED_ERRORS = 65536 };

static clblas_status create_buffer(cl_context context, size_t bytes, void *contents, cl_mem *buffer)
{
    cl_int status;
    *buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0), bytes,
                             contents, &status);
    return tb_check_cl(status, "clCreateBuffer");
}

clblas_status tb_test_allocate(tb_test_case *test, const tb_context_state *context_state)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < test->operand_count && !status; i++) {
        tb_test_operand *operand = &test->operands[i];
        uint64_t bytes = tb_mul(operand->pattern.total, operand->tensor.type->bytes);
        if (bytes > context_state->device.max_alloc_bytes)
            return tb_fail(CL_INVALID_BUFFER_SIZE,
                           "%s needs %" PRIu64 " bytes, and the device's largest buffer has %" PRIu64,
                           operand->tensor.name, bytes, context_state->device.max_alloc_bytes);
        status = create_buffer(context_state->context, bytes, NULL, &operand->tensor.buffer);
        *operand->in_desc = operand->tensor.buffer;
    }
    return status;
}

static clblas_status find_kernel(tb_context_state *context_state, int index, cl_kernel *kernel)
{
    static const char *const names[TB_MAX_KERNELS] = {"fill", "check"};
    tb_program_spec spec = {.source = tb_cl_verify_pattern, .kernels = names};
    snprintf(spec.options, sizeof spec.options, "-w -DSEGMENT=%d",
             tb_device_is_cpu(&context_state->device) ? 4096 : 8);
    tb_program *program = NULL;
    clblas_status status = tb_programs_get(&context_state->programs, &spec, &program);
    if (status)
        return status;
    if (!program->kernels[index])
        program->kernels[index] = clCreateKernel(program->handle, names[index], &status);
    *kernel = program->kernels[index];
    return tb_check_cl(status, "clCreateKernel");
}

/* Every launch has the same size, because some drivers compile again for each. */
static clblas_status launch(tb_queue_state *queue_state, int index, const tb_test_operand *operand,
                            cl_mem wrong_index)
{
    const tb_device *device = &queue_state->context_state->device;
    cl_kernel kernel = NULL;
    clblas_status status = find_kernel(queue_state->context_state, index, &kernel);
    if (status)
        return status;
    cl_mem table = index == FILL ? operand->device_table : operand->device_intervals;
    if ((status = clSetKernelArg(kernel, 0, sizeof(cl_mem), &operand->tensor.buffer)) ||
        (status = clSetKernelArg(kernel, 1, sizeof(cl_mem), &table)) ||
        (status = clSetKernelArg(kernel, 2, sizeof operand->pattern, &operand->pattern)) ||
        (index == CHECK && (status = clSetKernelArg(kernel, 3, sizeof(cl_mem), &wrong_index))))
        return tb_check_cl(status, "clSetKernelArg");
    bool is_cpu = tb_device_is_cpu(device);
    size_t items = is_cpu ? 256 : tb_min(device->compute_units * 1024, MOST_ITEMS);
    size_t group_size = is_cpu || tb_device_group_limit(device) < GROUP_SIZE ? 1 : GROUP_SIZE;
    return tb_check_cl(
        clEnqueueNDRangeKernel(queue_state->queue, kernel, 1, NULL, &items, &group_size, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
}

static clblas_status upload(tb_test_operand *operand, tb_queue_state *queue_state)
{
    cl_context context = queue_state->context_state->context;
    size_t entries = operand->table_length + 1; /* an empty buffer is not allowed */
    clblas_status status =
        create_buffer(context, entries * operand->tensor.type->bytes, operand->table, &operand->device_table);
    if (!status && operand->intervals)
        status = create_buffer(context, entries * operand->pattern.parts * sizeof(tb_interval),
                               operand->intervals, &operand->device_intervals);
    return status || operand->intervals ? status : launch(queue_state, FILL, operand, NULL);
}

clblas_status tb_test_load(tb_test_case *test, const tb_problem *problem, const tb_test_options *options,
                           tb_queue_state *queue_state)
{
    clblas_status status = tb_test_open(test, problem, options);
    if (status || (status = tb_test_allocate(test, queue_state->context_state)) ||
        (status = tb_test_compute(test)))
        return status;
    status =
        create_buffer(queue_state->context_state->context, sizeof(uint64_t), NULL, &test->device_wrong_index);
    for (size_t i = 0; i < test->operand_count && !status; i++)
        status = upload(&test->operands[i], queue_state);
    return status ? status : tb_test_reset(test, queue_state);
}

clblas_status tb_test_reset(const tb_test_case *test, tb_queue_state *queue_state)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < test->operand_count && !status; i++)
        if (test->operands[i].tensor.access & TB_WRITTEN)
            status = launch(queue_state, FILL, &test->operands[i], NULL);
    return status;
}

clblas_status tb_test_read_errors(const tb_test_operand *output, cl_command_queue queue, uint64_t most,
                                  tb_errors *errors)
{
    uint64_t count = tb_min(output->pattern.total, most);
    void *contents = malloc(count * output->tensor.type->bytes);
    if (!contents)
        return tb_out_of_memory();
    clblas_status status = tb_test_read(output, queue, 0, count, contents);
    if (!status)
        *errors = tb_test_errors(output, contents, count);
    free(contents);
    return status;
}

static clblas_status check_l2_norm(const tb_test_operand *output, cl_command_queue queue, double most)
{
    tb_errors errors = {0};
    clblas_status status = tb_test_read_errors(output, queue, MOST_SQUARED_ERRORS, &errors);
    return errors.mean_square <= most
               ? status
               : tb_fail(TB_WRONG_RESULT, "the mean squared error is %g, above max_l2_norm",
                         errors.mean_square);
}

/* The kernel finds a wrong element, and the host describes it. */
static clblas_status check_output(const tb_test_case *test, const tb_test_operand *output,
                                  tb_queue_state *queue_state)
{
    static const uint64_t none = 0;
    cl_command_queue queue = queue_state->queue;
    uint64_t wrong = 0;
    clblas_status status = tb_check_cl(
        clEnqueueWriteBuffer(queue, test->device_wrong_index, CL_FALSE, 0, sizeof none, &none, 0, NULL, NULL),
        "clEnqueueWriteBuffer");
    if (status || (status = launch(queue_state, CHECK, output, test->device_wrong_index)))
        return status;
    status =
        clEnqueueReadBuffer(queue, test->device_wrong_index, CL_TRUE, 0, sizeof wrong, &wrong, 0, NULL, NULL);
    if (status)
        return tb_check_cl(status, "clEnqueueReadBuffer");
    if (!wrong)
        return test->options.max_l2_norm > 0 ? check_l2_norm(output, queue, test->options.max_l2_norm)
                                             : CLBLAS_SUCCESS;
    uint64_t element[2] = {0}, position = tb_min(wrong, output->pattern.total) - 1;
    if ((status = tb_test_read(output, queue, position, 1, element)) ||
        (status = tb_test_compare(output, element, position, position + 1)))
        return status;
    return tb_fail(TB_WRONG_RESULT, "some element of %s is wrong", output->tensor.name);
}

clblas_status tb_test_check(const tb_test_case *test, tb_queue_state *queue_state)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < test->operand_count && !status; i++)
        if (test->operands[i].tensor.access & TB_WRITTEN)
            status = check_output(test, &test->operands[i], queue_state);
    return status;
}
