/* The declarations and codes are those of the runtime's documented C interface. */
#include "bench/peers/cuda.h"

#include "base/array.h"

enum { CAPTURE_MODE_RELAXED = 2 };

void *tb_cuda_stream;

static struct {
    int (*set_device)(int index);
    int (*allocate)(void **address, size_t bytes);
    int (*release)(void *address);
    int (*copy)(void *to, const void *from, size_t bytes, int direction);
    int (*synchronize)(void);
    int (*create_stream)(void **stream);
    int (*begin_capture)(void *stream, int mode);
    int (*end_capture)(void *stream, void **captured);
    int (*instantiate)(void **graph, void *captured, unsigned long long flags);
    int (*destroy_captured)(void *captured);
    int (*launch)(void *graph, void *stream);
    int (*destroy_graph)(void *graph);
} cuda;

clblas_status tb_cuda_load(const tb_target *target)
{
    const tb_symbol symbols[] = {{"cudaSetDevice", &cuda.set_device},
                                 {"cudaMalloc", &cuda.allocate},
                                 {"cudaFree", &cuda.release},
                                 {"cudaMemcpy", &cuda.copy},
                                 {"cudaDeviceSynchronize", &cuda.synchronize},
                                 {"cudaStreamCreate", &cuda.create_stream},
                                 {"cudaStreamBeginCapture", &cuda.begin_capture},
                                 {"cudaStreamEndCapture", &cuda.end_capture},
                                 {"cudaGraphInstantiate", &cuda.instantiate},
                                 {"cudaGraphDestroy", &cuda.destroy_captured},
                                 {"cudaGraphLaunch", &cuda.launch},
                                 {"cudaGraphExecDestroy", &cuda.destroy_graph}};
    if (tb_cuda_stream)
        return CLBLAS_SUCCESS;
    if (!target->device.ptx_arch)
        return tb_fail(CLBLAS_UNSUPPORTED, "the device is not on NVIDIA's driver");
    clblas_status status = tb_load_library("libcudart.so.13", symbols, TB_COUNT(symbols), NULL);
    if (!status) /* NVIDIA's driver numbers its devices alike in both APIs */
        status = tb_check_code(cuda.set_device((int)target->device_index), "cudaSetDevice");
    return status ? status : tb_check_code(cuda.create_stream(&tb_cuda_stream), "cudaStreamCreate");
}

clblas_status tb_cuda_allocate(size_t bytes, void **address)
{
    return tb_check_code(cuda.allocate(address, bytes), "cudaMalloc");
}

void tb_cuda_release(void *address)
{
    cuda.release(address);
}

clblas_status tb_cuda_copy(void *to, const void *from, size_t bytes, int direction)
{
    return tb_check_code(cuda.copy(to, from, bytes, direction), "cudaMemcpy");
}

clblas_status tb_cuda_finish(void)
{
    return tb_check_code(cuda.synchronize(), "cudaDeviceSynchronize");
}

clblas_status tb_cuda_capture(clblas_status (*enqueue)(void *context), void *context, size_t count,
                              void **graph)
{
    clblas_status status =
        tb_check_code(cuda.begin_capture(tb_cuda_stream, CAPTURE_MODE_RELAXED), "cudaStreamBeginCapture");
    if (status)
        return status;
    for (size_t i = 0; i < count && !status; i++)
        status = enqueue(context);
    void *captured = NULL;
    int code = cuda.end_capture(tb_cuda_stream, &captured);
    if (!status && !(status = tb_check_code(code, "cudaStreamEndCapture")))
        status = tb_check_code(cuda.instantiate(graph, captured, 0), "cudaGraphInstantiate");
    if (captured)
        cuda.destroy_captured(captured);
    return status;
}

clblas_status tb_cuda_launch(void *graph)
{
    return tb_check_code(cuda.launch(graph, tb_cuda_stream), "cudaGraphLaunch");
}

void tb_cuda_release_graph(void **graph)
{
    if (*graph)
        cuda.destroy_graph(*graph);
    *graph = NULL;
}
