/* A call's operands as nested JSON arrays, as they lie in memory. */
#include "tuning/profile/profile.h"

#include "tuning/util/memory.h"
#include "verify/device.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PRINTED = 1 << 20 };

static json_t *json_part(double part)
{
    return isfinite(part) ? json_real(part) : json_null();
}

/* The slowest axis is outermost. Axes of length 1 are left out, all but the fastest. */
static json_t *json_axis(const tb_tensor *tensor, const size_t *order, size_t rank, const void *data,
                         uint64_t index)
{
    if (rank == 0) {
        tb_complex value = tb_element_get(tensor->type, data, index);
        return tensor->type->is_complex
                   ? json_pack("{soso}", "re", json_part(value.re), "im", json_part(value.im))
                   : json_part(value.re);
    }
    size_t axis = order[rank - 1];
    if (tensor->lengths[axis] == 1 && rank > 1)
        return json_axis(tensor, order, rank - 1, data, index);
    json_t *array = json_array();
    for (uint64_t i = 0; i < tensor->lengths[axis]; i++)
        json_array_append_new(array,
                              json_axis(tensor, order, rank - 1, data, index + i * tensor->strides[axis]));
    return array;
}

/* An axis of length 1 may have any stride, and stays where it is. */
static json_t *json_tensor(const tb_tensor *tensor, const void *data)
{
    size_t order[TB_MAX_AXES] = {0};
    for (size_t a = 0; a < tensor->rank; a++) {
        size_t at = a;
        for (; at > 0 && tensor->lengths[a] > 1 && tensor->strides[order[at - 1]] > tensor->strides[a]; at--)
            order[at] = order[at - 1];
        order[at] = a;
    }
    if (tensor->offset_count < 2)
        return json_axis(tensor, order, tensor->rank, data, tensor->offset);
    json_t *matrices = json_array();
    for (size_t i = 0; i < tensor->offset_count; i++)
        json_array_append_new(
            matrices, json_axis(tensor, order, tensor->rank, data, tensor->offset + tensor->offsets[i]));
    return matrices;
}

static clblas_status add_tensor(const tb_test_operand *operand, const tb_tensor *tensor, const char *name,
                                cl_command_queue queue, json_t *tensors)
{
    if (tb_tensor_count(tensor) > MOST_PRINTED)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s has more than the %d elements that --print shows",
                       tensor->name, MOST_PRINTED);
    void *contents = tb_allocate(tb_test_operand_bytes(operand), 1);
    clblas_status status = tb_test_read(operand, queue, 0, operand->pattern.total, contents);
    if (!status)
        json_object_set_new(tensors, name, json_tensor(tensor, contents));
    free(contents);
    return status;
}

/* The call's own view of an operand has the fewest axes. */
static const tb_tensor *view_of(const tb_test_operand *operand, const tb_call *call)
{
    for (size_t i = 0; !call->is_empty && i < call->arguments.buffer_count; i++)
        if (call->operands[i].access && call->operands[i].buffer == operand->tensor.buffer)
            return &call->operands[i];
    return &operand->tensor;
}

clblas_status tb_profile_tensors(const tb_test_case *test, const tb_call *call, cl_command_queue queue,
                                 bool is_after, json_t *tensors)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < test->operand_count && !status; i++) {
        const tb_tensor *tensor = &test->operands[i].tensor;
        if (!(tensor->access & (is_after ? TB_WRITTEN : TB_READ)))
            continue;
        bool is_old_output = !is_after && (tensor->access & TB_WRITTEN);
        char *name = !is_old_output                       ? tb_format("%s", tensor->name)
                     : json_object_get(tensors, "before") ? tb_format("%s before", tensor->name)
                                                          : tb_format("before");
        status = add_tensor(&test->operands[i], view_of(&test->operands[i], call), name, queue, tensors);
        free(name);
    }
    return status;
}
