/* The device, its queues and its staging memory. OpenCL and libtuneblas are loaded only when it is opened.
 * One thread at a time holds the device, and only that thread uses what is declared here. */
#ifndef TUNEBLAS_CBLAS_DEVICE_H
#define TUNEBLAS_CBLAS_DEVICE_H

#include "bindings/cblas/call.h"

#define OFFLOAD_IMPORTS(X)                                                                                   \
    X(clGetPlatformIDs)                                                                                      \
    X(clGetDeviceIDs)                                                                                        \
    X(clGetDeviceInfo)                                                                                       \
    X(clCreateContext)                                                                                       \
    X(clCreateCommandQueue)                                                                                  \
    X(clCreateBuffer)                                                                                        \
    X(clReleaseMemObject)                                                                                    \
    X(clEnqueueMapBuffer)                                                                                    \
    X(clEnqueueWriteBuffer)                                                                                  \
    X(clEnqueueReadBuffer)                                                                                   \
    X(clFlush)                                                                                               \
    X(clFinish)                                                                                              \
    X(clWaitForEvents)                                                                                       \
    X(clReleaseEvent)                                                                                        \
    X(clblas_last_error)

enum {
    OFFLOAD_UPLOAD_SLOTS = 4,
    OFFLOAD_UPLOAD_BYTES = 8 << 20,
    OFFLOAD_DOWNLOAD_SLOTS = 3,
    OFFLOAD_DOWNLOAD_BYTES = 16 << 20
};

enum { OFFLOAD_UPLOAD_QUEUE, OFFLOAD_COMPUTE_QUEUE, OFFLOAD_DOWNLOAD_QUEUE, OFFLOAD_QUEUES };

typedef struct {
#define OFFLOAD_DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    OFFLOAD_IMPORTS(OFFLOAD_DECLARE)
#undef OFFLOAD_DECLARE
    char name[256];
    size_t memory_bytes, max_buffer_bytes;
    cl_context context;
    cl_command_queue queues[OFFLOAD_QUEUES];
    /* Pinned host memory, which the device reads and writes by itself. */
    char *upload_slots[OFFLOAD_UPLOAD_SLOTS], *download_slots[OFFLOAD_DOWNLOAD_SLOTS];
    char error[512]; /* the cause of the last failure */
} offload_device_state;

extern offload_device_state offload_device;

/* These two open the device once, and return whether that has worked. The first chooses it, and gives false
 * for a CPU unless `takes_cpu` is set. The second makes its context. */
bool offload_device_choose(bool takes_cpu);
bool offload_device_open(void);

clblas_status offload_device_enqueue(const offload_call *call, offload_launch *launch);

/* Returns the status, and keeps the cause if it is a failure. */
clblas_status offload_check(clblas_status status, const char *action);

#endif
