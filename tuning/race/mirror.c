#include "tuning/race/mirror.h"

#include "base/sizes.h"

/* Copies pass through one block on the host, because touching fresh pages costs more than the copying. */
static char staging[16 << 20];

static clblas_status transfer(const tb_mirror *mirror, const tb_contender_call *call, size_t index,
                              int direction)
{
    const tb_test_operand *operand = &call->test->operands[index];
    cl_mem buffer = operand->tensor.buffer;
    size_t total = tb_test_operand_bytes(operand);
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t done = 0; done < total && !status; done += sizeof staging) {
        size_t bytes = tb_min(total - done, sizeof staging);
        char *theirs = (char *)mirror->buffers[index] + done;
        if (direction == TB_HOST_TO_PEER) {
            status = tb_check_cl(
                clEnqueueReadBuffer(call->queue, buffer, CL_TRUE, done, bytes, staging, 0, NULL, NULL),
                "clEnqueueReadBuffer");
            status = status ? status : mirror->memory->copy(theirs, staging, bytes, direction);
        } else if (!(status = mirror->memory->copy(staging, theirs, bytes, direction))) {
            status = tb_check_cl(
                clEnqueueWriteBuffer(call->queue, buffer, CL_TRUE, done, bytes, staging, 0, NULL, NULL),
                "clEnqueueWriteBuffer");
        }
    }
    return status;
}

static void *first_element(const tb_contender_call *call, size_t index, void *buffer)
{
    const tb_tensor *tensor = &call->test->operands[index].tensor;
    return (char *)buffer + tensor->offset * tensor->type->bytes;
}

static clblas_status add_operand(tb_mirror *mirror, tb_contender_call *call, size_t index)
{
    const tb_test_operand *operand = &call->test->operands[index];
    const tb_tensor *tensor = &operand->tensor;
    size_t bytes = tb_test_operand_bytes(operand);
    clblas_status status = mirror->memory->allocate(bytes, &mirror->buffers[index]);
    if (status || (status = transfer(mirror, call, index, TB_HOST_TO_PEER)))
        return status;
    call->operands[index] = first_element(call, index, mirror->buffers[index]);
    if (!(tensor->access & TB_READ) || !(tensor->access & TB_WRITTEN))
        return CLBLAS_SUCCESS;
    status = mirror->memory->allocate(bytes, &mirror->originals[index]);
    return status ? status
                  : mirror->memory->copy(mirror->originals[index], mirror->buffers[index], bytes,
                                         TB_PEER_TO_PEER);
}

clblas_status tb_mirror_open(tb_mirror *mirror, const tb_peer_memory *memory, tb_contender_call *call)
{
    *mirror = (tb_mirror){.memory = memory};
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < call->test->operand_count && !status; i++)
        status = add_operand(mirror, call, i);
    return status;
}

void tb_mirror_close(tb_mirror *mirror)
{
    for (size_t i = 0; i < TB_MAX_BUFFERS; i++) {
        if (mirror->buffers[i])
            mirror->memory->release(mirror->buffers[i]);
        if (mirror->originals[i])
            mirror->memory->release(mirror->originals[i]);
    }
    for (size_t i = 0; i < TB_MOST_COPIES && mirror->copies[i]; i++)
        mirror->memory->release(mirror->copies[i]);
    *mirror = (tb_mirror){0};
}

clblas_status tb_mirror_copy_weights(tb_mirror *mirror, const tb_rotation *rotation)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < rotation->count && !status; i++) {
        size_t bytes = tb_test_operand_bytes(&rotation->test->operands[rotation->operand]);
        if (!(status = mirror->memory->allocate(bytes, &mirror->copies[i])))
            status = mirror->memory->copy(mirror->copies[i], mirror->buffers[rotation->operand], bytes,
                                          TB_PEER_TO_PEER);
    }
    return status;
}

void tb_mirror_rotate(const tb_mirror *mirror, const tb_rotation *rotation, size_t index,
                      tb_contender_call *call)
{
    if (mirror->copies[index])
        call->operands[rotation->operand] = first_element(call, rotation->operand, mirror->copies[index]);
}

clblas_status tb_mirror_restore(const tb_mirror *mirror, const tb_contender_call *call)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < call->test->operand_count && !status; i++)
        if (mirror->originals[i])
            status = mirror->memory->copy(mirror->buffers[i], mirror->originals[i],
                                          tb_test_operand_bytes(&call->test->operands[i]), TB_PEER_TO_PEER);
    return status;
}

static clblas_status count_from_zero(const tb_mirror *mirror, void *address)
{
    cl_uint index = 0;
    clblas_status status = mirror->memory->copy(&index, address, sizeof index, TB_PEER_TO_HOST);
    index--;
    return status ? status : mirror->memory->copy(address, &index, sizeof index, TB_HOST_TO_PEER);
}

clblas_status tb_mirror_return_outputs(const tb_mirror *mirror, const tb_contender_call *call)
{
    clblas_status status = CLBLAS_SUCCESS;
    if (call->adaptor && call->adaptor->counts_from_one)
        status = count_from_zero(mirror, call->operands[call->test->operand_count - 1]);
    for (size_t i = 0; i < call->test->operand_count && !status; i++)
        if (call->test->operands[i].tensor.access & TB_WRITTEN)
            status = transfer(mirror, call, i, TB_PEER_TO_HOST);
    return status;
}
