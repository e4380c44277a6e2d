#include "tuning/timing/rotation.h"

#include "base/sizes.h"
#include "base/status.h"

/* Drivers' reports of the cache cannot be relied on: NVIDIA's leaves out the L2. */
enum { LEAST_TOTAL_BYTES = 256 << 20 };

bool tb_test_has_weights(const tb_test_case *test)
{
    for (size_t i = 0; i < test->operand_count; i++)
        if (test->operands[i].is_weights)
            return true;
    return false;
}

/* The count of operands if the call has no input that it leaves as it is. */
static size_t find_weights(const tb_test_case *test)
{
    size_t largest = test->operand_count;
    uint64_t most = 0;
    for (size_t i = 0; i < test->operand_count; i++) {
        const tb_tensor *tensor = &test->operands[i].tensor;
        if (test->operands[i].is_weights)
            return i;
        if (tensor->access == TB_READ && tb_tensor_count(tensor) > most) {
            largest = i;
            most = tb_tensor_count(tensor);
        }
    }
    return largest;
}

clblas_status tb_rotation_open(tb_rotation *rotation, const tb_test_case *test, tb_queue_state *queue_state)
{
    *rotation = (tb_rotation){test, .operand = find_weights(test)};
    if (rotation->operand == test->operand_count)
        return CLBLAS_SUCCESS;
    const tb_device *device = &queue_state->context_state->device;
    const tb_test_operand *weights = &test->operands[rotation->operand];
    size_t bytes = tb_test_operand_bytes(weights);
    uint64_t total = tb_min(tb_max(LEAST_TOTAL_BYTES, 2 * device->cache_bytes), device->global_bytes / 8);
    size_t wanted = bytes >= total ? 0 : tb_min(tb_ceil_div(total, bytes), TB_MOST_COPIES);
    while (rotation->count < wanted) {
        cl_int status;
        cl_mem copy =
            clCreateBuffer(queue_state->context_state->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
        if (status)
            return tb_check_cl(status, "clCreateBuffer");
        rotation->copies[rotation->count++] = copy;
        status =
            clEnqueueCopyBuffer(queue_state->queue, weights->tensor.buffer, copy, 0, 0, bytes, 0, NULL, NULL);
        if (status)
            return tb_check_cl(status, "clEnqueueCopyBuffer");
    }
    return tb_check_cl(clFinish(queue_state->queue), "clFinish");
}

void tb_rotation_close(tb_rotation *rotation)
{
    if (rotation->count) {
        const tb_test_operand *weights = &rotation->test->operands[rotation->operand];
        *weights->in_desc = weights->tensor.buffer;
    }
    for (size_t i = 0; i < rotation->count; i++)
        clReleaseMemObject(rotation->copies[i]);
    *rotation = (tb_rotation){0};
}

size_t tb_rotation_advance(tb_rotation *rotation)
{
    size_t index = rotation->next;
    if (rotation->count) {
        *rotation->test->operands[rotation->operand].in_desc = rotation->copies[index];
        rotation->next = (index + 1) % rotation->count;
    }
    return index;
}
