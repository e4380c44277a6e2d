/* The yardstick for a call that is bound by memory: the driver's copy, reading and writing as many bytes in
 * all. Its test case is a permutation of one axis. */
#include "tuning/race/contender.h"

#include <math.h>

/* Levels 1 and 2 of BLAS stay within this in every type, and no device is bound by arithmetic there. */
static const double MOST_FLOPS_PER_BYTE = 2;

static bool substitute(tb_problem *problem)
{
    double bytes = problem->op->bytes(problem);
    if (problem->op->flops(problem) > MOST_FLOPS_PER_BYTE * bytes)
        return false;
    uint64_t length = (uint64_t)fmax(bytes / 2 / sizeof(float), 1);
    tb_problem_init(problem, &tb_permute_op);
    return !tb_permute_op.lists[0].set(problem, &length, 1) && !tb_problem_complete(problem);
}

static clblas_status enqueue(const tb_contender_call *call)
{
    const tb_tensor *from = &call->test->operands[0].tensor, *to = &call->test->operands[1].tensor;
    size_t bytes = call->type->bytes;
    return tb_check_cl(clEnqueueCopyBuffer(call->queue, from->buffer, to->buffer, from->offset * bytes,
                                           to->offset * bytes, call->test->output_elements * bytes, 0, NULL,
                                           NULL),
                       "clEnqueueCopyBuffer");
}

tb_contender tb_device_copy = {"copy", .substitute = substitute, .enqueue = enqueue};
