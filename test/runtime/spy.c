#include "test/runtime/spy.h"

#include <dlfcn.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

tb_spy_state tb_spy;

int tb_spy_setup(void **state)
{
    tb_spy = (tb_spy_state){0};
    return tb_test_device_setup(state);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    tb_spy.builds++;
    if (tb_spy.failing_builds) {
        tb_spy.failing_builds--;
        return CL_BUILD_PROGRAM_FAILURE;
    }
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    if (++tb_spy.launches == tb_spy.failing_launch)
        return CL_OUT_OF_RESOURCES;
    if (tb_spy.group_limit && *local_work_size > tb_spy.group_limit)
        fail_msg("a group of %zu on a device that allows %zu", *local_work_size, tb_spy.group_limit);
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    tb_spy.markers++;
    return REAL(clEnqueueMarkerWithWaitList)(command_queue, num_events_in_wait_list, event_wait_list, event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    if (tb_spy.buffers_fail) {
        *errcode_ret = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    tb_spy.buffers++;
    tb_spy.buffer_bytes += size;
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}

static void make_up(cl_device_info name, void *value)
{
    if (name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    else if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        *(size_t *)value = tb_spy.group_limit;
    else if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        memcpy(value, (size_t[]){tb_spy.group_limit, tb_spy.y_and_z_limit, tb_spy.y_and_z_limit},
               sizeof(size_t[3]));
    else if (name == CL_DEVICE_LOCAL_MEM_SIZE)
        *(cl_ulong *)value = tb_spy.local_bytes;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    tb_spy.device_queries++;
    cl_int status =
        REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (!status && param_value && tb_spy.group_limit)
        make_up(param_name, param_value);
    if (!status && param_value && tb_spy.lacks_fp64 && param_name == CL_DEVICE_EXTENSIONS)
        *(char *)param_value = '\0';
    return status;
}

cl_int clReleaseContext(cl_context context)
{
    tb_spy.releases++;
    return REAL(clReleaseContext)(context);
}

cl_int clReleaseProgram(cl_program program)
{
    tb_spy.releases++;
    return REAL(clReleaseProgram)(program);
}
