#include "bindings/cblas/rates.h"

#include "bindings/cblas/buffers.h"
#include "bindings/cblas/device.h"
#include "bindings/cblas/process.h"

#include <math.h>
#include <string.h>

/* The product has sides of SIDE, SIDE and SIDE / 4. That fills a large GPU, and is soon done on a small one.
 */
enum { SIDE = 2048, ROUNDS = 3 };

/* This byte, repeated, is an ordinary number in both precisions. */
enum { FILLING = 0x3f };

static offload_device_state *const device = &offload_device;

/* Copies through a slot of pinned memory, as a call does. Another slot stands in for the program's memory. */
static clblas_status time_upload(cl_mem memory, size_t offset, size_t bytes, double *best)
{
    offload_block block = {.data = device->download_slots[0],
                           .length = bytes,
                           .lines = 1,
                           .device_ld = bytes,
                           .element_bytes = 1};
    cl_command_queue queue = device->queues[OFFLOAD_COMPUTE_QUEUE];
    double start = offload_now();
    offload_block_gather(&block, 0, bytes, device->upload_slots[0]);
    clblas_status status = device->clEnqueueWriteBuffer(queue, memory, CL_TRUE, offset, bytes,
                                                        device->upload_slots[0], 0, NULL, NULL);
    if (!status)
        status = device->clFinish(queue);
    *best = fmin(*best, offload_now() - start);
    return offload_check(status, "an upload");
}

static clblas_status time_product(const offload_call *call, offload_launch *launch, double *best)
{
    double start = offload_now();
    clblas_status status = offload_device_enqueue(call, launch);
    if (!status)
        status = offload_check(device->clFinish(launch->queue), "a kernel");
    *best = fmin(*best, offload_now() - start);
    return status;
}

static clblas_status measure(const offload_call *call, cl_mem input, size_t input_bytes, cl_mem output,
                             offload_rates *rates)
{
    offload_launch launch = {.buffers = {input, input, output},
                             .lds = {call->m, call->k, call->m},
                             .queue = device->queues[OFFLOAD_COMPUTE_QUEUE]};
    size_t chunk = offload_min(input_bytes, OFFLOAD_UPLOAD_BYTES);
    double trip = INFINITY, upload = INFINITY, product = INFINITY;
    clblas_status status = CLBLAS_SUCCESS;
    memset(device->download_slots[0], FILLING, chunk);
    for (int round = 0; round < ROUNDS && !status; round++) {
        status = time_upload(input, 0, 1, &trip);
        for (size_t offset = 0; offset < input_bytes && !status; offset += chunk)
            status = time_upload(input, offset, chunk, &upload);
        if (!status)
            status = time_product(call, &launch, &product);
    }
    /* A call waits for an upload, a kernel and a download. */
    *rates = (offload_rates){3 * trip, (double)chunk / upload, offload_call_flops(call) / product};
    return status;
}

clblas_status offload_rates_measure(offload_symbol *gemm, offload_rates *rates)
{
    size_t side = SIDE, element_bytes = offload_element_bytes(gemm->function->type);
    while (side > 4 && side * side * element_bytes > offload_buffers_limit() / 2)
        side /= 2;
    offload_call call = {.symbol = gemm,
                         .layout = CLBLAS_COL_MAJOR,
                         .trans_a = CLBLAS_NO_TRANS,
                         .trans_b = CLBLAS_NO_TRANS,
                         .m = (int64_t)side,
                         .n = (int64_t)side,
                         .k = (int64_t)side / 4,
                         .alpha = {1}};
    size_t bytes[] = {side * side / 4 * element_bytes, side * side * element_bytes};
    cl_mem buffers[2] = {NULL};
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < 2 && !status; i++)
        buffers[i] = device->clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes[i], NULL, &status);
    if (!offload_check(status, "clCreateBuffer"))
        status = measure(&call, buffers[0], bytes[0], buffers[1], rates);
    for (size_t i = 0; i < 2; i++)
        if (buffers[i])
            device->clReleaseMemObject(buffers[i]);
    return status;
}
