/* Preloaded, this makes every build take four times as long, as on a busy host or a phone. PoCL compiles
 * again at a kernel's first launch, so that is stretched too. */
#include "platform/clock.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { SLOWDOWN = 4, NEW_KERNELS = 64 };

/* A first launch that takes longer than this has compiled. */
static const double LEAST_COMPILE_SECONDS = 0.05;

static cl_kernel not_launched[NEW_KERNELS];

static void stretch(double seconds)
{
    usleep((useconds_t)(1e6 * seconds * (SLOWDOWN - 1)));
}

static bool is_first_launch(cl_kernel kernel)
{
    bool is_first = false;
    for (size_t i = 0; i < NEW_KERNELS; i++) {
        if (not_launched[i] == kernel) {
            not_launched[i] = NULL;
            is_first = true;
        }
    }
    return is_first;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    double start = tb_now();
    cl_int status = NEXT(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
    stretch(tb_now() - start);
    return status;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    static unsigned count;
    return not_launched[count++ % NEW_KERNELS] = NEXT(clCreateKernel)(program, kernel_name, errcode_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    static __typeof__(clEnqueueNDRangeKernel) *enqueue;
    if (!enqueue)
        enqueue = NEXT(clEnqueueNDRangeKernel);
    bool is_first = is_first_launch(kernel);
    if (is_first)
        clFinish(command_queue);
    double start = tb_now();
    cl_int status = enqueue(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                            local_work_size, num_events_in_wait_list, event_wait_list, event);
    if (is_first) {
        clFinish(command_queue);
        if (tb_now() - start > LEAST_COMPILE_SECONDS)
            stretch(tb_now() - start);
    }
    return status;
}
