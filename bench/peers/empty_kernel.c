/* The yardstick for a call's overhead: the launch of a kernel that does nothing. */
#include "bench/peers/peers.h"

static cl_kernel kernel;

static clblas_status load(const tb_target *target, cl_context context)
{
    const char *source = "kernel void empty(void) {}";
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (status)
        return tb_check_cl(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &target->id, "", NULL, NULL);
    if (!status)
        kernel = clCreateKernel(program, "empty", &status);
    clReleaseProgram(program);
    return tb_check_cl(status, "building an empty kernel");
}

static clblas_status enqueue(const tb_contender_call *call)
{
    size_t one = 1;
    return tb_check_cl(clEnqueueNDRangeKernel(call->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL),
                       "clEnqueueNDRangeKernel");
}

tb_contender tb_empty_kernel = {"empty", .load = load, .enqueue = enqueue, .computes_nothing = true};
